//! How a CommonJS module hands on what it requires: whole, name by name, or under a name of its own.

use oxc_ast::AstKind;
use oxc_ast::ast::{AssignmentTarget, CallExpression, Expression};
use oxc_semantic::NodeId;

use super::Exporter;
use crate::text::TextSize;
use crate::typescript::Module;
use crate::typescript::scopes::{Exported, Imported, Request, RequestKind, Role, TOP};
use crate::typescript::syntax::Spanned;

/// The request whose module the expression `node` is, if that is a call of `require`.
pub(crate) fn required(module: &Module, node: NodeId) -> Option<&Request> {
    let is_it = |it: &&Request| it.node == node || module.with_wrappers(it.node).node_id() == node;
    requires(module).find(is_it)
}

/// The requests all of whose exports the module has too, each with where it takes them. The last comes first,
/// as it overrides the others.
pub(super) fn stars(Exporter { module, scope }: Exporter<'_>) -> Vec<(TextSize, &Request)> {
    let links = &module.scopes.links;
    if scope != TOP || !links.is_commonjs || links.is_ecmascript {
        return Vec::new();
    }
    let held = links.imports.iter().filter(|it| it.imported == Imported::Namespace).flat_map(|import| {
        let reads = module.symbol(import.symbol).occurrences().filter(|it| it.role == Role::Read);
        reads.map(|read| (read.node, &links.requests[import.request]))
    });
    let objects = requires(module).map(|it| (it.node, it)).chain(held);
    let passed_on = objects.filter(|&(node, _)| is_merged_into_exports(module, node));
    let mut found: Vec<_> = passed_on.map(|(node, request)| (module.node(node).start(), request)).collect();
    found.sort_by_key(|&(at, _)| std::cmp::Reverse(at));
    found
}

/// Whether the module exports the value of `node`, or all its members.
pub(crate) fn is_handed_on(module: &Module, node: NodeId) -> bool {
    let (links, value) = (&module.scopes.links, module.with_wrappers(node));
    let is_it = |target: &Exported| match *target {
        Exported::Value(it) => it == value.node_id() && required(module, it).is_some(),
        Exported::Local(_, range) => range == value.range(),
        _ => false,
    };
    links.is_commonjs
        && !links.is_ecmascript
        && (is_merged_into_exports(module, node) || links.exports.iter().any(|it| is_it(&it.target)))
}

fn requires(module: &Module) -> impl Iterator<Item = &Request> {
    module.scopes.links.requests.iter().filter(|it| it.kind == RequestKind::Require)
}

/// `module.exports = value`, `module.exports = { ...value }`, `Object.assign(exports, value)`, and what the
/// compiler writes for `export *`.
fn is_merged_into_exports(module: &Module, node: NodeId) -> bool {
    let value = module.with_wrappers(node);
    match module.parent(value.node_id()) {
        AstKind::AssignmentExpression(it) if it.operator.is_assign() && it.right.range() == value.range() => {
            matches!(&it.left, AssignmentTarget::StaticMemberExpression(target)
                if target.property.name == "exports" && is_global(module, &target.object, "module"))
        }
        AstKind::SpreadElement(it) => {
            matches!(module.parent(it.node_id()), AstKind::ObjectExpression(object) if is_merged_into_exports(module, object.node_id()))
        }
        AstKind::CallExpression(call) if call.callee.range() != value.range() => {
            let gets_exports = |index: usize| {
                argument(call, index).is_some_and(|it| it.range() != value.range() && is_exports(module, it))
            };
            match call.callee.get_inner_expression() {
                Expression::StaticMemberExpression(it)
                    if it.property.name == "assign" && is_global(module, &it.object, "Object") =>
                {
                    gets_exports(0) || is_merged_into_exports(module, call.node_id())
                }
                _ => call.callee_name() == Some("__exportStar") && gets_exports(1),
            }
        }
        _ => false,
    }
}

fn argument<'a>(call: &'a CallExpression<'a>, index: usize) -> Option<&'a Expression<'a>> {
    call.arguments.get(index)?.as_expression()
}

fn is_exports(module: &Module, expression: &Expression<'_>) -> bool {
    match expression.get_inner_expression() {
        Expression::StaticMemberExpression(it) => {
            it.property.name == "exports" && is_global(module, &it.object, "module")
        }
        other => is_global(module, other, "exports"),
    }
}

fn is_global(module: &Module, expression: &Expression<'_>, name: &str) -> bool {
    matches!(expression.get_inner_expression(), Expression::Identifier(it) if it.name == name && module.symbol_of(it).is_none())
}
