//! What the atoms that move an evaluation share: up into a statement of its own, or down to where it is used.

pub(super) mod hoist;
pub(super) mod naming;
pub(super) mod sink;
pub(super) mod transplant;
pub(super) mod unfold;
pub(super) mod users;

use ruff_python_ast::AnyNodeRef;

use crate::python::Module;
use crate::python::syntax::precedence;
use crate::report::Refusal;
use crate::text::{Ranged, Snippet, TextRange};

use super::Context;

/// The nodes from the module down to the expression at `range`, or to whatever else holds it.
pub(super) fn path_to_expression(module: &Module, range: TextRange) -> Vec<AnyNodeRef<'_>> {
    let mut path = module.tree().path_to(range);
    if let Some(depth) = path.iter().rposition(|node| node.is_expression() && node.range() == range) {
        path.truncate(depth + 1);
    }
    path
}

/// `code`, which was copied from `from` in `module`, at the left margin.
pub(super) fn unindented(module: &Module, from: impl Ranged, code: Snippet) -> Snippet {
    code.reindented(module.source.indentation(from.start()), "")
}

/// Puts the expression `code`, written at the left margin, in the place of the one at `range`.
pub(super) fn substitute(
    cx: &mut Context<'_>,
    module: &Module,
    range: TextRange,
    code: Snippet,
) -> Result<(), Refusal> {
    let code = code.reindented("", module.source.indentation(range.start()));
    let (range, code) = precedence::fit(module, range, code, cx.program.environment().version)?;
    cx.draft.change.replace(&module.source, range, code);
    Ok(())
}

/// The first line of some code, short enough for a message.
pub(super) fn excerpt(module: &Module, node: impl Ranged) -> String {
    let text = module.text(node);
    let line: String = text.chars().take_while(|it| !matches!(it, '\n' | '\r')).take(40).collect();
    if line.len() < text.len() { format!("`{line}...`") } else { format!("`{line}`") }
}
