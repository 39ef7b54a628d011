//! The expression that a range selects.

use oxc_ast::AstKind;

use super::refusal;
use crate::report::{Code, Refusal};
use crate::text::TextRange;
use crate::typescript::Module;
use crate::typescript::scopes::RequestKind;
use crate::typescript::syntax::{Node, Spanned};

/// Without its parentheses. `None` unless the range is exactly one expression.
pub(crate) fn expression_at(module: &Module, range: TextRange) -> Option<Node<'_>> {
    let exact = Node::around(module, range).upward().take_while(|outer| outer.range() == range);
    exact.filter(|it| it.is_expression()).last().map(Node::bare)
}

/// Refuses an expression that is not simply evaluated for its value.
pub(crate) fn require_value(expression: Node<'_>) -> Result<(), Refusal> {
    let parent = expression.grouped().parent();
    let is_header = |it: Node<'_>| {
        matches!(
            it.kind(),
            AstKind::ImportDeclaration(_)
                | AstKind::ExportFromDeclaration(_)
                | AstKind::ExportAllDeclaration(_)
        ) || matches!(
            it.kind(),
            AstKind::ExportSpecifier(_) | AstKind::TSImportEqualsDeclaration(_) | AstKind::TSEnumMember(_)
        ) || is_ambient_block(it)
    };
    let is_key = |key: TextRange, is_computed: bool| {
        key == expression.range() && !is_computed && !expression.is_name()
    };
    let problem = match parent.kind() {
        _ if expression.is_in_type() => "is part of a type",
        _ if expression.is_target() => "is assigned or deleted here, not read",
        _ if expression.ancestors().any(is_header) => {
            "is read by the compiler, which takes no variable or call there"
        }
        AstKind::Directive(_) => "is a directive",
        AstKind::ObjectProperty(it)
            if is_key(it.key.range(), it.computed) || it.method || it.kind.is_accessor() =>
        {
            "is no value by itself"
        }
        AstKind::BindingProperty(it) if is_key(it.key.range(), it.computed) => "is no value by itself",
        AstKind::PropertyDefinition(it) if it.key.range() == expression.range() => "is the name of a member",
        AstKind::MethodDefinition(_) => "is part of a method's definition",
        AstKind::TaggedTemplateExpression(it) if it.quasi.node_id() == expression.id => "belongs to its tag",
        AstKind::JSXOpeningElement(_) | AstKind::JSXClosingElement(_) | AstKind::JSXMemberExpression(_) => {
            "is a tag"
        }
        AstKind::JSXAttribute(_)
            if expression.text().contains(['&', '\\', '\n']) && expression.is_literal() =>
        {
            "would be read differently outside JSX"
        }
        AstKind::UnaryExpression(it)
            if it.operator.is_typeof() && expression.is_name() && expression.symbol().is_none() =>
        {
            "may not exist, which only `typeof` can find out"
        }
        AstKind::ImportExpression(_) if expression.is_literal() => {
            "names a module, which the compiler must see"
        }
        _ if parent
            .callee()
            .is_some_and(|callee| callee.bare().is_name() && callee.bare().text() == "require") =>
        {
            "names a module, which the compiler must see"
        }
        _ if is_in_request(expression) => "is read by a tool that runs before the code does",
        _ if expression.is_name() && expression.text() == "eval"
            || expression.callee().is_some_and(|callee| matches!(callee.kind(), AstKind::Super(_))) =>
        {
            "works only where it stands"
        }
        _ => return Ok(()),
    };
    Err(refusal(
        Code::InvalidSelection,
        expression,
        format!("{problem}; select an expression that is evaluated"),
    ))
}

/// Whether it is the specifier of a module, or a part of a call that a test runner lifts above the rest of its file.
fn is_in_request(expression: Node<'_>) -> bool {
    expression.module.scopes.links.requests.iter().any(|request| {
        let is_lifted = || {
            request.kind == RequestKind::Mock
                && request.holder.contains_range(expression.range())
                && expression.to(request.node).frame() == expression.frame()
        };
        expression.is_literal() && expression.range().contains_range(request.range) || is_lifted()
    })
}

/// `declare global`, `declare module` and `declare namespace`, which hold no code.
pub(crate) fn is_ambient_block(node: Node<'_>) -> bool {
    match node.kind() {
        AstKind::TSNamespaceDeclaration(it) => it.declare,
        kind => matches!(kind, AstKind::TSExternalModuleDeclaration(_) | AstKind::TSGlobalDeclaration(_)),
    }
}
