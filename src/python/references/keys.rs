//! Strings that spell a member's name, and that a lookup by a computed name may be given.

use ruff_python_ast::AnyNodeRef;

use super::members::Search;
use super::reflection::{self, Lookup, may_be_computed};
use super::strings::{Owner, Quoted};
use super::{Form, References, fields};
use crate::python::Module;
use crate::python::glance;
use crate::python::syntax::names;
use crate::text::TextRange;

/// How a string has the name.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Alone,
    /// It makes an item of a container.
    Key,
    /// It only picks one out.
    Index,
    /// It is a part of `a.b`.
    Dotted,
}

pub(super) fn add<'p>(
    search: &Search<'_, 'p>,
    strings: &[(&'p Module, TextRange, Quoted<'p>)],
    found: &mut References<'p>,
) {
    let (types, family) = (search.types, search.family);
    let strings: Vec<_> = strings
        .iter()
        .filter_map(|(module, word, quoted)| Some((*module, *word, shape(module, *word, quoted)?)))
        .collect();
    if strings.is_empty() {
        return;
    }
    let ancestors = family.heirs.iter().flat_map(|&it| types.hierarchy(it).sources().collect::<Vec<_>>());
    let mut homes: Vec<_> = ancestors.map(|it| it.module).chain(strings.iter().map(|it| it.0)).collect();
    let has = |wanted| strings.iter().any(|it| it.2 == wanted);
    if has(Shape::Alone) || has(Shape::Dotted) {
        let may_matter = |text: &str, hit| {
            may_be_computed(text, hit)
                && (has(Shape::Alone) || &text[hit] == "attrgetter" || text.contains("split"))
        };
        homes.extend(
            types.program.modules_where(&["getattr", "setattr", "attrgetter", "methodcaller"], may_matter),
        );
    }
    homes.sort_by_key(|module| module.path());
    homes.dedup();
    let lookups: Vec<_> = homes.into_iter().flat_map(reflection::lookups).collect();
    for &(module, word, shape) in &strings {
        let is_given = |lookup: &&Lookup<'p>| {
            let is_fit = match shape {
                Shape::Index => lookup.may_make_keys(module, word),
                Shape::Dotted => follows_paths(lookup),
                Shape::Alone | Shape::Key => true,
            };
            is_fit && lookup.may_be_given(types, module, word) && lookup.may_find(types, &family.name)
        };
        let sure = lookups.iter().filter(|it| search.surely_may_own(&it.owner_type(types))).find(is_given);
        let is_open = |it: &&Lookup<'p>| {
            (matches!(shape, Shape::Alone | Shape::Dotted) || it.module == module)
                && !it.owner_type(types).is_known()
        };
        let reason = match sure.or_else(|| lookups.iter().filter(is_open).find(is_given)) {
            Some(lookup) => format!("{} looks attributes up by string", lookup.place()),
            None if shape != Shape::Dotted && fields::is_declared_field(search) => {
                "the class's base or metaclass may look the field up by this string".to_owned()
            }
            None => continue,
        };
        found.doubt(module, word, Form::String, reason);
    }
}

fn shape(module: &Module, word: TextRange, quoted: &Quoted<'_>) -> Option<Shape> {
    let path = || module.tree().path_to(word);
    match quoted {
        Quoted::Alone => Some(Shape::Alone),
        Quoted::KeyOf(_) => Some(Shape::Key),
        Quoted::KeyInto(_) => {
            let is_stored =
                path().iter().any(|it| it.as_expr_subscript().is_some_and(|it| it.ctx.is_store()));
            Some(if is_stored { Shape::Key } else { Shape::Index })
        }
        Quoted::Path { .. } | Quoted::Prose if !module.scopes.is_in_docstring(word) => match path().pop()? {
            AnyNodeRef::StringLiteral(it) => {
                it.value.split('.').all(names::is_identifier).then_some(Shape::Dotted)
            }
            _ => None,
        },
        _ => None,
    }
}

/// Whether it takes a dotted path, or its module splits one.
fn follows_paths(lookup: &Lookup<'_>) -> bool {
    let is_getter = matches!(lookup.owner, Owner::Anything)
        && crate::text::mentions(lookup.module.text(lookup.range), "attrgetter");
    is_getter || glance::spells(lookup.module.source.text(), &["split(\".\"", "split('.'"])
}
