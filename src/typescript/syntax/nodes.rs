//! Finding nodes, and looking through the syntax that changes no value.

use oxc_ast::AstKind;
use oxc_ast::ast::{Expression, Statement};
use oxc_semantic::NodeId;
use oxc_span::GetSpan;

use super::{Spanned, jsdoc};
use crate::analysis::interrupt;
use crate::text::{TextRange, TextSize};
use crate::typescript::Module;

impl Module {
    /// The nodes that hold `range`, from the program down.
    pub(crate) fn path_to(&self, range: TextRange) -> Vec<AstKind<'_>> {
        interrupt::check();
        let mut path = vec![self.node(NodeId::ROOT)];
        let body = &self.ast().body;
        let first = body.partition_point(|it| it.end() < range.end());
        let is_in_jsdoc = self.scopes.has_jsdoc && jsdoc::is_commented(self.ast(), range);
        let made = if is_in_jsdoc { self.jsdoc_statements() } else { &[] };
        // The decorators of an exported class may stand before the statement's range.
        for statement in
            made.iter().filter(|it| it.range().contains_range(range)).chain(body[first..].iter().take(2))
        {
            let inner = self
                .descendants(self.narrowed_to(statement.node_id(), range))
                .filter(|it| it.range().contains_range(range));
            if let Some(deepest) =
                inner.reduce(|best, it| if it.range().len() <= best.range().len() { it } else { best })
            {
                path = std::iter::once(deepest).chain(self.ancestors(deepest.node_id())).collect();
                path.reverse();
                break;
            }
        }
        path
    }

    /// The member of a long class, or the statement of a long function, that holds `range`, found by bisecting. Else
    /// `outer` itself.
    fn narrowed_to(&self, outer: NodeId, range: TextRange) -> NodeId {
        fn reaching<T: GetSpan>(items: &[T], range: TextRange) -> Option<&T> {
            items.get(items.partition_point(|item| item.end() < range.end()))
        }
        let inner = match self.node(outer) {
            AstKind::ExportDeclaration(export) => Some(export.declaration.node_id()),
            AstKind::ExportDefaultDeclaration(export) => Some(export.declaration.node_id()),
            AstKind::Class(class) => reaching(&class.body.body, range).map(|member| member.node_id()),
            AstKind::MethodDefinition(method) => Some(method.value.node_id()),
            AstKind::Function(function) => function
                .body
                .as_ref()
                .and_then(|body| reaching(&body.statements, range))
                .map(|inner| inner.node_id()),
            _ => None,
        };
        // Nodes that stand for JSDoc lie outside their parents, and an empty range may touch two statements.
        let is_plain = !self.scopes.has_jsdoc && !range.is_empty();
        let holder = inner.filter(|&inner| is_plain && self.node(inner).range().contains_range(range));
        holder.map_or(outer, |inner| self.narrowed_to(inner, range))
    }

    /// The innermost node that holds `range`.
    pub(crate) fn node_at(&self, range: TextRange) -> AstKind<'_> {
        self.path_to(range).pop().unwrap_or_else(|| self.node(NodeId::ROOT))
    }

    /// The node and all below it, each before its children.
    pub(crate) fn descendants(&self, id: NodeId) -> impl Iterator<Item = AstKind<'_>> {
        let nodes = self.nodes();
        let later = (id.index() + 1..nodes.len()).map(NodeId::from_usize);
        // Ids are handed out from the top down, so the first node with an earlier parent is outside.
        let below = later.take_while(move |&it| nodes.parent_id(it) >= id);
        std::iter::once(id).chain(below).map(|it| nodes.kind(it))
    }

    /// The outermost expression that is the node with only parentheses, `!` and casts around it.
    pub(crate) fn with_wrappers(&self, id: NodeId) -> AstKind<'_> {
        self.ancestors(id).take_while(|it| is_wrapper(*it)).last().unwrap_or_else(|| self.node(id))
    }

    pub(crate) fn is_in_comment(&self, at: TextSize) -> bool {
        self.semantic().is_inside_comment(at.into())
    }
}

/// Whether the node has the value of the expression in it.
pub(crate) fn is_wrapper(node: AstKind<'_>) -> bool {
    matches!(
        node,
        AstKind::ParenthesizedExpression(_)
            | AstKind::TSNonNullExpression(_)
            | AstKind::TSAsExpression(_)
            | AstKind::TSSatisfiesExpression(_)
            | AstKind::TSTypeAssertion(_)
    )
}

/// The list of statements that `node` holds directly.
pub(crate) fn statements_of<'a>(node: AstKind<'a>) -> Option<&'a [Statement<'a>]> {
    Some(match node {
        AstKind::Program(it) => jsdoc::split_body(it).0,
        AstKind::BlockStatement(it) => &it.body,
        AstKind::FunctionBody(it) => &it.statements,
        AstKind::StaticBlock(it) => &it.body,
        AstKind::SwitchCase(it) => &it.consequent,
        AstKind::TSModuleBlock(it) => &it.body,
        _ => return None,
    })
}

/// `a.b.c`, if the expression is only that.
pub(crate) fn dotted_name(expression: &Expression<'_>) -> Option<String> {
    match expression.without_parentheses() {
        Expression::Identifier(it) => Some(it.name.to_string()),
        Expression::ThisExpression(_) => Some("this".to_owned()),
        Expression::ImportMeta(_) => Some("import.meta".to_owned()),
        Expression::StaticMemberExpression(it) => {
            Some(format!("{}.{}", dotted_name(&it.object)?, it.property.name))
        }
        _ => None,
    }
}

/// The value of a string, or of a template without holes, and its range without the quotes.
pub(crate) fn string_value<'a>(expression: &Expression<'a>) -> Option<(&'a str, TextRange)> {
    let expression = expression.without_parentheses();
    let value = match expression {
        Expression::StringLiteral(it) => it.value,
        Expression::TemplateLiteral(it) if it.expressions.is_empty() => it.quasis.first()?.value.cooked?,
        _ => return None,
    };
    Some((value.as_str(), unquoted(expression.range())))
}

pub(crate) fn unquoted(string: TextRange) -> TextRange {
    string.add_start(1.into()).sub_end(1.into())
}
