//! What the frameworks that have a model make of a project's code.
//!
//! No package is named here: the models say who does what, and these files hold the grammars.

pub(crate) mod decorators;
pub(crate) mod files;
pub(crate) mod generated;
mod listing;
pub(crate) mod names;
pub(crate) mod namings;
pub(crate) mod queries;
pub(crate) mod rules;
pub(crate) mod scanning;
pub(crate) mod settings;
pub(crate) mod stores;
pub(crate) mod styles;

pub(crate) use listing::{outside_keys, outside_names};

use oxc_ast::AstKind;
use oxc_semantic::NodeId;

use super::Module;
use super::syntax::Node;
use super::syntax::names::name_ranges;
use crate::text::TextRange;

/// Every node of the file.
pub(crate) fn nodes(module: &Module) -> impl Iterator<Item = Node<'_>> {
    Node::new(module, NodeId::ROOT).descendants()
}

/// The value of a string, or of a template without holes.
pub(crate) fn text_of(value: Node<'_>) -> Option<&str> {
    match value.unwrapped().kind() {
        AstKind::StringLiteral(string) => Some(string.value.as_str()),
        AstKind::TemplateLiteral(template) => Some(template.single_quasi()?.as_str()),
        _ => None,
    }
}

/// What an object literal spells out under `key`.
pub(crate) fn option<'p>(object: Node<'p>, key: &str) -> Option<Node<'p>> {
    object.kind().as_object_expression()?;
    let property = object.children().find(|property| is_named(*property, key))?;
    Some(property.initializer()?.unwrapped())
}

pub(crate) fn is_named(member: Node<'_>, name: &str) -> bool {
    member.member_name().is_some_and(|(own, _)| own == name)
}

/// Where `name` is a word of a string or a template, each with that. A specifier does not count.
pub(crate) fn in_strings<'p>(module: &'p Module, name: &str) -> Vec<(TextRange, Node<'p>)> {
    let is_code = |hit: &TextRange| {
        module.scopes.occurrence_reaching(*hit).is_some()
            || module.scopes.links.requests.iter().any(|request| request.range.contains_range(*hit))
    };
    let string_at = |hit: TextRange| {
        let node = Node::around(module, hit);
        match node.kind() {
            AstKind::StringLiteral(_) => Some((hit, node)),
            AstKind::TemplateElement(_) => Some((hit, node.parent())),
            _ => None,
        }
    };
    name_ranges(module.source.text(), name).filter(|hit| !is_code(hit)).filter_map(string_at).collect()
}

/// The call that is given `part`, alone or inside literals, and the index of that argument.
pub(crate) fn call_given(part: Node<'_>) -> Option<(Node<'_>, usize)> {
    part.upward().take_while(|outer| !outer.is_function() && !outer.is_listed()).find_map(Node::passed)
}
