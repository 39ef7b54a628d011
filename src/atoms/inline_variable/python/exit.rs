//! A value that must stay in its `try` or `with`, and is only returned afterwards: the `return` comes to it.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{self as ast, AnyNodeRef, Stmt};

use super::Definition;
use crate::python::Module;
use crate::python::syntax::{layout, nodes};
use crate::rewrite::python::sink::Use;
use crate::text::{Change, Ranged, Snippet, TextRange};

pub(super) struct Exit<'p> {
    module: &'p Module,
    assignment: TextRange,
    statement: TextRange,
    /// Whether it is all of the `else` clause of the `try`.
    is_else: bool,
}

impl<'p> Exit<'p> {
    /// `uses` are sure to find the variable assigned, so no handler leads to them.
    pub(super) fn of(definition: &Definition<'p>, uses: &[Use<'p>]) -> Option<Self> {
        let ([only], module) = (uses, definition.variable.module) else { return None };
        let [.., AnyNodeRef::StmtReturn(exit), _] = only.path[..] else { return None };
        let (assignment, statement) = (definition.statement.range(), exit.range);
        let holder = module
            .tree()
            .path_to(assignment)
            .into_iter()
            .rfind(|it| it.is_statement() && it.range() != assignment)?;
        let (body, otherwise, clean_up): (_, &[Stmt], &[Stmt]) = match holder {
            AnyNodeRef::StmtTry(ast::StmtTry { body, orelse, finalbody, is_star: false, .. }) => {
                (body, orelse, finalbody)
            }
            AnyNodeRef::StmtWith(it) => (&it.body, &[], &[]),
            _ => return None,
        };
        let (block, index) = module.tree().block_of(holder.range())?;
        let next = match otherwise {
            [] => block.get(index + 1)?,
            [only] => only,
            _ => return None,
        };
        let stands_apart = |range| layout::has_own_lines(&module.source, range);
        let passed = TextRange::empty(module.source.line_end(statement.end()))
            .cover_offset(if otherwise.is_empty() { statement.start() } else { assignment.end() });
        let has_comment = module.tree().comments().any(|it| passed.contains_range(it));
        let jumps =
            clean_up.iter().any(|it| nodes::contains(it, |it| it.is_stmt_break() || it.is_stmt_continue()));
        (body.last()?.range() == assignment
            && next.range() == statement
            && stands_apart(assignment)
            && stands_apart(statement)
            && !has_comment
            && !jumps)
            .then_some(Self { module, assignment, statement, is_else: !otherwise.is_empty() })
    }

    pub(super) fn pull_in(&self, change: &mut Change) {
        let (module, source) = (self.module, &self.module.source);
        let line =
            Snippet::from(source.indentation(self.assignment.start())).then(module.copy(self.statement));
        change.insert(source, source.next_line_start(self.assignment.end()), line.then("\n"));
        let keyword = module
            .tree()
            .tokens()
            .before(self.statement.start())
            .iter()
            .rfind(|it| it.kind() == TokenKind::Else);
        match keyword.filter(|_| self.is_else) {
            Some(keyword) => change.delete(source, source.full_lines(keyword.range().cover(self.statement))),
            None => layout::remove_statements(change, module, &[self.statement]),
        }
    }
}
