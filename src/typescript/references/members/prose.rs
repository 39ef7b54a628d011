//! Mentions of a member outside the tree: in documentation, in damaged code, in templates and components.

use oxc_syntax::identifier::is_identifier_part;

use super::Family;
use crate::report::{Grade, Place};
use crate::text::{TextRange, TextSize};
use crate::typescript::references::comments;
use crate::typescript::syntax::Node;
use crate::typescript::syntax::names::name_ranges;
use crate::typescript::types::{Type, Types};
use crate::typescript::{Module, Space, Spanned};
use crate::workspace::{FileKind, template_of};

pub(super) fn add<'p>(types: &Types<'p>, modules: &[&'p Module], name: &str, family: &mut Family<'p>) {
    let uncertain = |reason: &str| Grade::Uncertain(reason.to_owned());
    let owners: Vec<_> = family.declarations.iter().filter_map(|it| it.owner()).collect();
    let decorators: Vec<_> = owners
        .iter()
        .flat_map(|class| {
            class.kind().as_class().into_iter().flat_map(|it| &it.decorators).map(|it| class.to(it.node_id()))
        })
        .collect();
    for &module in modules {
        let template = template_of(&module.source);
        for hit in name_ranges(module.source.text(), name) {
            let is_in = |it: &Node<'p>| it.module == module && it.range().contains_range(hit);
            let grade = if module.scopes.damage_at(hit).is_some() {
                uncertain("this code does not parse")
            } else if is_linked(types, module, hit, family) {
                Grade::Resolved
            } else if module.is_in_unread_type(hit) {
                uncertain("this JSDoc type is not read, and may have it for a key")
            } else if template.is_some_and(|it| it.contains_range(hit)) {
                uncertain("the template may use it")
            } else if decorators.iter().any(is_in)
                && matches!(
                    module.node_at(hit),
                    oxc_ast::AstKind::TemplateElement(_) | oxc_ast::AstKind::StringLiteral(_)
                )
            {
                uncertain("a template in the class's decorator may use it")
            } else {
                continue;
            };
            family.prose.push((module.place(hit), grade));
        }
    }
    family.prose.retain(|(place, _)| {
        !family.sites.iter().any(|it| it.range == place.range && *it.node.module.path() == place.source.path)
    });
    let snapshot = &types.program.snapshot;
    let kinds = [(FileKind::Component, !name.starts_with('#')), (FileKind::Template, !decorators.is_empty())];
    for path in kinds.into_iter().filter(|it| it.1).flat_map(|it| snapshot.files_mentioning(it.0, &[name])) {
        let Ok(source) = snapshot.read(&path) else { continue };
        let places = name_ranges(source.text(), name).map(|it| Place::new(&source, it));
        family.prose.extend(places.map(|it| (it, uncertain("this file is not analysed, and may use it"))));
    }
}

/// `{@link Owner.name}`, `{@link Owner#name}`, or `{@link name}` in the owner.
fn is_linked<'p>(types: &Types<'p>, module: &'p Module, hit: TextRange, family: &Family<'p>) -> bool {
    let Some(comment) = module.scopes.documentation_at(hit.start()) else { return false };
    let before = module.text(TextRange::new(comment.start(), hit.start()));
    let lead = before.trim_end_matches(|it| is_identifier_part(it) || matches!(it, '.' | '#'));
    if !comments::LINKS.iter().any(|it| lead.trim_end().ends_with(it)) {
        return false;
    }
    let (name, at) = (module.text(hit), comment.end());
    let has_it = |ty: Type| {
        types
            .property(ty, name)
            .found()
            .is_some_and(|it| it.declarations.iter().any(|it| family.declarations.contains(it)))
    };
    let mut path =
        before[lead.len()..].split(['.', '#']).filter(|it| !matches!(*it, "" | "prototype" | "this"));
    let Some(first) = path.next() else {
        return module
            .scopes
            .lookup_at(at, name, Space::ALL)
            .is_none_or(|it| module.symbol(it).flags().is_enum_member())
            && enclosing_types(types, module, at).into_iter().any(has_it);
    };
    let Some(symbol) = module.scopes.lookup_at(at, first, Space::ALL).map(|it| module.symbol(it)) else {
        return false;
    };
    let instance =
        types.type_declaration(types.program.meaning(symbol, Space::TYPE)).map(|it| types.own_type(it));
    let rest: Vec<_> = path.collect();
    instance
        .into_iter()
        .chain([types.of_symbol(symbol)])
        .any(|start| has_it(rest.iter().fold(start, |ty, name| types.member(ty, name))))
}

fn enclosing_types<'p>(types: &Types<'p>, module: &'p Module, at: TextSize) -> Vec<Type> {
    use oxc_ast::AstKind;
    let each = Node::around(module, TextRange::empty(at)).upward().flat_map(|it| match it.kind() {
        AstKind::Class(_) => vec![types.own_type(it), types.of_node(it)],
        AstKind::TSInterfaceDeclaration(_) | AstKind::TSTypeAliasDeclaration(_) => vec![types.own_type(it)],
        _ => Vec::new(),
    });
    each.collect()
}
