//! The outline of a TypeScript or JavaScript file. It is made with the scopes, which keep it.
//!
//! A function can stand in any expression, and goes where that goes. So only the statements of the file and of its
//! namespaces, and the members of their classes, stand alone.

use oxc_ast::AstKind;
use oxc_ast::ast::{BindingIdentifier, Expression, PropertyKey, PropertyKind};
use oxc_semantic::{AstNodes, NodeId};
use rustc_hash::FxHashMap;

use super::scopes::{Links, Scopes};
use super::syntax::{Spanned, nodes};
use crate::analysis::outline::{Item, Kind, Outline};
use crate::text::TextSize;

pub(super) fn build(tree: &AstNodes<'_>, scopes: &Scopes) -> Outline {
    let (mut items, mut indices) = (Vec::<Item>::new(), FxHashMap::<NodeId, usize>::default());
    for node in tree.iter().skip(1) {
        let (id, mut node) = (node.id(), node.kind());
        let has_members = |owner: NodeId| {
            let owner = indices.get(&owner).map(|&index| items[index]);
            owner.is_some_and(|owner| {
                owner.stands_alone && matches!(owner.kind, Kind::Class | Kind::Namespace)
            })
        };
        let stands_alone = match tree.parent_kind(id) {
            AstKind::Program(_) => true,
            body @ (AstKind::ClassBody(_) | AstKind::TSModuleBlock(_)) => {
                has_members(tree.parent_id(body.node_id()))
            }
            // `namespace A.B` is one in another.
            AstKind::TSNamespaceDeclaration(outer) => {
                matches!(node, AstKind::TSNamespaceDeclaration(_)) && has_members(outer.node_id())
            }
            _ => false,
        };
        let whole = node;
        node = match node {
            AstKind::ExportDeclaration(export) if stands_alone => tree.kind(export.declaration.node_id()),
            AstKind::ExportDefaultDeclaration(export) if stands_alone => {
                tree.kind(export.declaration.node_id())
            }
            _ => node,
        };
        let Some(item) = definition(node).or_else(|| stands_alone.then(|| statement(node, &scopes.links)))
        else {
            continue;
        };
        let range = whole.range();
        let is_function =
            |outer: AstKind<'_>| matches!(outer, AstKind::Function(_) | AstKind::ArrowFunctionExpression(_));
        let is_local = tree.ancestor_kinds(id).any(is_function);
        let is_in_jsdoc = scopes.has_jsdoc && scopes.documentation_at(range.start()).is_some();
        if is_local && item.kind == Kind::Variable || is_in_jsdoc || indices.contains_key(&id) {
            continue;
        }
        let holder = tree.ancestor_ids(id).find_map(|outer| indices.get(&outer).copied());
        let item = Item { range, holder, is_local, stands_alone, ..item };
        match node {
            AstKind::VariableDeclarator(variable) if item.name.is_none() => {
                let names = variable.id.get_binding_identifiers().into_iter();
                items.extend(names.map(|name| Item { name: Some(name.range()), ..item }));
            }
            _ => {
                indices.insert(node.node_id(), items.len());
                items.push(item);
            }
        }
    }
    items.shrink_to_fit();
    Outline { items }
}

fn definition(node: AstKind<'_>) -> Option<Item> {
    let id = |name: &BindingIdentifier<'_>| name.range();
    let holding = |name, value: Option<&Expression<'_>>| match value.and_then(function_body) {
        Some(body) => (Kind::Function, name, Some(body)),
        None => (Kind::Variable, name, None),
    };
    let key = |key: &PropertyKey<'_>| match key {
        PropertyKey::StringLiteral(_) => Some(nodes::unquoted(key.range())),
        _ => (key.is_identifier() || matches!(key, PropertyKey::NumericLiteral(_))).then(|| key.range()),
    };
    let (kind, name, body) = match node {
        AstKind::Function(it) if it.is_declaration() => {
            (Kind::Function, it.id.as_ref().map(id), it.body.as_ref().map(|body| body.span.start()))
        }
        AstKind::Class(it) if it.is_declaration() => {
            (Kind::Class, it.id.as_ref().map(id), Some(it.body.span.start()))
        }
        AstKind::TSNamespaceDeclaration(it) => (Kind::Namespace, Some(id(&it.id)), Some(it.body.start())),
        AstKind::TSInterfaceDeclaration(it) => (Kind::Type, Some(id(&it.id)), Some(it.body.span.start())),
        AstKind::TSEnumDeclaration(it) => (Kind::Type, Some(id(&it.id)), Some(it.body.span.start())),
        AstKind::TSTypeAliasDeclaration(it) => (Kind::Type, Some(id(&it.id)), None),
        AstKind::MethodDefinition(it) => {
            (Kind::Function, key(&it.key), it.value.body.as_ref().map(|body| body.span.start()))
        }
        AstKind::TSMethodSignature(it) => (Kind::Function, key(&it.key), None),
        AstKind::ObjectProperty(it) if it.method || it.kind != PropertyKind::Init => {
            holding(key(&it.key), Some(&it.value))
        }
        AstKind::VariableDeclarator(it) => holding(it.id.get_binding_identifier().map(id), it.init.as_ref()),
        AstKind::PropertyDefinition(it) => holding(key(&it.key), it.value.as_ref()),
        AstKind::AccessorProperty(it) => holding(key(&it.key), None),
        AstKind::TSPropertySignature(it) => holding(key(&it.key), None),
        _ => return None,
    };
    Some(Item { body_start: body.unwrap_or(node.end()), ..Item::new(kind, node.range(), name) })
}

fn function_body(value: &Expression<'_>) -> Option<TextSize> {
    match value.without_parentheses() {
        Expression::ArrowFunctionExpression(arrow) => Some(arrow.body.start()),
        Expression::FunctionExpression(function) => Some(function.body.as_ref()?.span.start()),
        _ => None,
    }
}

fn statement(node: AstKind<'_>, links: &Links) -> Item {
    let is_request =
        |value: &Expression<'_>| links.requests.iter().any(|request| request.holder == value.range());
    let variables = node.as_variable_declaration().map_or(&[][..], |statement| &statement.declarations);
    let only_links = match node {
        AstKind::VariableDeclaration(_) => {
            variables.iter().all(|variable| variable.init.as_ref().is_some_and(is_request))
        }
        AstKind::ExpressionStatement(it) => it.expression.is_require_call(),
        AstKind::ImportDeclaration(_)
        | AstKind::ExportFromDeclaration(_)
        | AstKind::ExportAllDeclaration(_)
        | AstKind::ExportNamedDeclaration(_)
        | AstKind::TSImportEqualsDeclaration(_)
        | AstKind::Directive(_)
        | AstKind::Hashbang(_) => true,
        _ => false,
    };
    let first = variables.iter().flat_map(|variable| variable.id.get_binding_identifiers()).next();
    Item::new(
        if only_links { Kind::Linkage } else { Kind::Statement },
        node.range(),
        first.map(|name| name.range()),
    )
}
