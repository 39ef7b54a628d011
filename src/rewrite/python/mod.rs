//! Rewrites of Python code. Most move an evaluation: up into a statement of its own, or down to where it is used.

pub(crate) mod definitions;
pub(crate) mod given;
pub(crate) mod hoist;
pub(crate) mod list_edits;
pub(crate) mod lists;
pub(crate) mod loops;
pub(crate) mod members;
pub(crate) mod naming;
pub(crate) mod outside;
pub(crate) mod patches;
pub(crate) mod room;
pub(crate) mod sink;
pub(crate) mod transplant;

pub(crate) mod unfold;
pub(crate) mod users;

use ruff_python_ast::{AnyNodeRef, CmpOp, Expr};

use crate::python::syntax::{nodes, precedence};
use crate::python::{Module, Program};
use crate::report::{Code, Refusal};
use crate::text::{Ranged, Snippet, TextRange};

pub(crate) type Context<'p> = super::Context<'p, Program>;

/// `code`, which was copied from `from` in `module`, at the left margin.
pub(crate) fn unindented(module: &Module, from: impl Ranged, code: Snippet) -> Snippet {
    code.reindented(module.source.indentation(from.start()), "")
}

/// Puts the expression `code`, written at the left margin, in the place of the one at `range`.
pub(crate) fn substitute(
    cx: &mut Context<'_>,
    module: &Module,
    range: TextRange,
    code: Snippet,
) -> Result<(), Refusal> {
    if code.to_string().contains(":=")
        && module.tree().path_to(range).iter().any(|node| node.is_comprehension())
        && module.scopes.scope_at(range) == naming::statement_scope(module, range)
    {
        let message =
            "Python allows no `:=` in the iterable of a comprehension; give it a statement of its own first";
        return Err(Refusal::new(Code::NotApplicable, message).at(module.place(range)));
    }
    let code = code.reindented("", module.source.indentation(range.start()));
    let (range, code) = precedence::fit(module, range, code, cx.program.environment().version)?;
    cx.draft.change.replace(&module.source, range, code);
    Ok(())
}

/// The first line of some code, short enough for a message.
pub(crate) fn excerpt(module: &Module, node: impl Ranged) -> String {
    let text = module.text(node);
    let line: String = text.chars().take_while(|letter| !matches!(letter, '\n' | '\r')).take(40).collect();
    if line.len() < text.len() { format!("`{line}...`") } else { format!("`{line}`") }
}

/// A refusal that starts with the code that it is about.
pub(crate) fn refusal(
    code: Code,
    module: &Module,
    about: impl Ranged,
    problem: impl std::fmt::Display,
) -> Refusal {
    Refusal::new(code, format!("{} {problem}", excerpt(module, about.range()))).at(module.place(about))
}

/// Whether the expression at the end of `path` is compared by identity with something other than `None`.
pub(crate) fn is_compared_by_identity(path: &[AnyNodeRef<'_>]) -> bool {
    let [.., AnyNodeRef::ExprCompare(it), _] = path else { return false };
    it.ops.iter().any(|operator| matches!(operator, CmpOp::Is | CmpOp::IsNot))
        && !matches!(&*it.comparators, [Expr::NoneLiteral(_)])
}

/// Whether Python would warn that the literal `value` makes no sense at the end of `path`.
pub(crate) fn is_misplaced_literal(value: &Expr, path: &[AnyNodeRef<'_>]) -> bool {
    let is_singleton =
        matches!(value, Expr::NoneLiteral(_) | Expr::BooleanLiteral(_) | Expr::EllipsisLiteral(_));
    let is_constant = nodes::find(value, |it| it.is_expr_name()).is_none();
    match path {
        [.., AnyNodeRef::ExprCompare(it), _]
            if it.ops.iter().any(|operator| matches!(operator, CmpOp::Is | CmpOp::IsNot)) =>
        {
            !is_singleton && (is_constant || value.is_tuple_expr())
        }
        [.., AnyNodeRef::ExprCall(_), _] => is_constant && !value.is_lambda_expr(),
        [.., AnyNodeRef::ExprSubscript(it), read] => {
            it.value.range() == read.range() && (is_singleton || value.is_number_literal_expr())
        }
        _ => false,
    }
}
