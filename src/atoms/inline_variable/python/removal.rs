//! Removes the assignment, and takes the comment at its end to where the value went.

use super::{Definition, declarations};
use crate::python::Module;
use crate::python::syntax::{layout, precedence};
use crate::rewrite::python::hoist;
use crate::rewrite::python::sink::Use;
use crate::text::{Change, Ranged, Snippet, TextRange};

/// A value that `must_run` stays as a statement.
pub(super) fn remove(
    change: &mut Change,
    definition: &Definition<'_>,
    first_use: Option<&Use<'_>>,
    must_run: bool,
) {
    let (module, statement) = (definition.variable.module, definition.statement.range());
    let mut statements: Vec<_> = declarations(definition.variable).collect();
    let comment =
        comment_after(module, statement).filter(|_| layout::has_own_lines(&module.source, statement));
    if must_run {
        let value = precedence::with_parentheses(module, definition.value.range());
        change.delete(&module.source, TextRange::new(statement.start(), value.start()));
    } else {
        statements.push(statement);
        if let Some((comment, to)) = comment.zip(first_use) {
            move_comment(change, module.copy(comment), to);
        }
    }
    layout::remove_statements(change, module, &statements);
}

/// For a use that cannot hold the comments inside `value`.
pub(super) fn keep_inner_comments(change: &mut Change, module: &Module, value: TextRange, to: &Use<'_>) {
    module
        .scopes
        .comments_in(value)
        .iter()
        .for_each(|comment| move_comment(change, module.copy(comment), to));
}

fn comment_after(module: &Module, code: TextRange) -> Option<TextRange> {
    let rest = TextRange::new(code.end(), module.source.line_end(code.end()));
    module.tree().comments().find(|comment| rest.contains_range(*comment))
}

/// A comment for a tool only works at the end of its line; any other goes above the statement.
fn move_comment(change: &mut Change, comment: Snippet, to: &Use<'_>) {
    let source = &to.module.source;
    let text = comment.to_string();
    let is_directive = ["noqa", "type:", "pragma", "pylint:", "pyright:"].iter().any(|it| text.contains(it));
    let end = source.line_end(to.end());
    let is_open = to.module.tree().tokens().iter().any(|it| it.start() == end && it.kind().is_any_newline());
    if is_directive && is_open {
        return change.insert(source, end, Snippet::from("  ").then(comment));
    }
    let start = hoist::statement_of(&to.path).map_or(to.start(), |it| it.start());
    let line = Snippet::from(source.indentation(start)).then(comment).then("\n");
    change.insert(source, source.line_start(start), line);
}
