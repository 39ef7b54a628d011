//! Strings that spell a member's name, and that a lookup by a computed name may be given.

use std::cell::LazyCell;

use ruff_python_ast::AnyNodeRef;

use super::members::Search;
use super::reflection::{self, Lookup, may_be_computed};
use super::strings::{Owner, Quoted};
use super::{Form, References, fields};
use crate::python::Module;
use crate::python::frameworks::Lineage;
use crate::python::syntax::names;
use crate::python::{frameworks, glance};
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
    // A model says which strings its library looks up.
    let is_plain = family.heirs.iter().all(|&heir| Lineage::of(types, heir).is_plain());
    let ancestors = family.heirs.iter().flat_map(|&heir| types.hierarchy(heir).sources().collect::<Vec<_>>());
    let ancestors = ancestors.filter(|ancestor| !is_plain || ancestor.module.path().is_in_project());
    let mut homes: Vec<_> = ancestors.map(|it| it.module).chain(strings.iter().map(|it| it.0)).collect();
    homes.sort_by_key(|module| module.path());
    homes.dedup();
    let has = |wanted| strings.iter().any(|it| it.2 == wanted);
    let getters = ["getattr", "setattr", "attrgetter", "methodcaller"];
    let may_take_path = |text: &str, hit| {
        may_be_computed(text, hit) && (&text[hit] == "attrgetter" || text.contains("split"))
    };
    let mut further = match (has(Shape::Alone), has(Shape::Dotted)) {
        (true, _) => types.program.files_passing(&getters, may_be_computed),
        (_, true) => types.program.files_passing(&getters, may_take_path),
        _ => Vec::new(),
    };
    further.retain(|path| homes.binary_search_by_key(&path, |home| home.path()).is_err());
    // One lookup is enough for a question, so each file is analysed only if those before it have none.
    let files: Vec<_> = homes
        .iter()
        .map(|home| home.path())
        .chain(&further)
        .map(|path| {
            LazyCell::new(move || types.program.module(path).map(reflection::lookups).unwrap_or_default())
        })
        .collect();
    for &(module, word, shape) in &strings {
        let is_given = |lookup: &&Lookup<'p>| {
            let is_fit = match shape {
                Shape::Index => lookup.may_make_keys(module, word),
                Shape::Dotted => follows_paths(lookup),
                Shape::Alone | Shape::Key => true,
            };
            is_fit && lookup.may_be_given(types, module, word) && lookup.may_find(types, &family.name)
        };
        let may_be_on_it = |lookup: &&Lookup<'p>| {
            let (owner, is_near) = (lookup.owner_type(types), lookup.module == module);
            search.surely_may_own(&owner)
                || (is_near || matches!(shape, Shape::Alone | Shape::Dotted)) && !owner.is_known()
        };
        let reason = match files.iter().flat_map(|lookups| lookups.iter()).filter(may_be_on_it).find(is_given)
        {
            Some(lookup) => format!("{} looks attributes up by string", lookup.place()),
            None if shape == Shape::Dotted => continue,
            None if is_plain && frameworks::may_name_member(types, family, module, word)
                || !is_plain && fields::is_declared_field(search) =>
            {
                "the class's base or metaclass may look the member up by this string".to_owned()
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
