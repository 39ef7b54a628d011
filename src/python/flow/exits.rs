//! How the statements of a body end.

use ruff_python_ast::{self as ast, AnyNodeRef, Stmt};

use crate::python::syntax::nodes;

pub(crate) fn has_return(statements: &[Stmt]) -> bool {
    let mut found = false;
    nodes::walk_own_code(statements, &mut |node| found |= node.is_stmt_return());
    found
}

/// Whether the end of `statements` is never reached, unless a `with` swallows an exception.
pub(crate) fn leaves(statements: &[Stmt]) -> bool {
    statements.iter().any(|statement| match statement {
        Stmt::Return(_) | Stmt::Raise(_) => true,
        Stmt::If(it) => {
            let clauses = &it.elif_else_clauses;
            clauses.last().is_some_and(|it| it.test.is_none())
                && leaves(&it.body)
                && clauses.iter().all(|it| leaves(&it.body))
        }
        Stmt::Match(it) => is_exhaustive(it) && it.cases.iter().all(|case| leaves(&case.body)),
        Stmt::With(it) => leaves(&it.body) && !may_swallow(it),
        Stmt::While(it) => is_endless(it) && !has_break(&it.body),
        Stmt::For(it) => leaves(&it.orelse) && !has_break(&it.body),
        Stmt::Try(it) => {
            let handled = it.handlers.iter().all(|ast::ExceptHandler::ExceptHandler(it)| leaves(&it.body));
            handled && (leaves(&it.body) || leaves(&it.orelse))
        }
        _ => false,
    })
}

pub(crate) fn is_endless(each: &ast::StmtWhile) -> bool {
    each.test.as_boolean_literal_expr().is_some_and(|it| it.value)
}

pub(crate) fn is_exhaustive(choice: &ast::StmtMatch) -> bool {
    choice.cases.iter().any(|case| case.guard.is_none() && case.pattern.is_irrefutable())
}

/// Whether the `with` may go on after an exception. Files and locks do not.
pub(crate) fn may_swallow(block: &ast::StmtWith) -> bool {
    !block.items.iter().all(|item| {
        let name = nodes::last_name(ast::helpers::map_callable(&item.context_expr)).unwrap_or_default();
        name == "open" || name.to_lowercase().rsplit('_').next() == Some("lock")
    })
}

/// Whether the loop with this body has a `break` of its own.
pub(crate) fn has_break(body: &[Stmt]) -> bool {
    let mut found = false;
    for statement in body {
        nodes::walk(statement, &mut |node| {
            found |= node.is_stmt_break();
            match node {
                AnyNodeRef::StmtFor(ast::StmtFor { orelse, .. })
                | AnyNodeRef::StmtWhile(ast::StmtWhile { orelse, .. }) => {
                    found |= has_break(orelse);
                    false
                }
                _ => true,
            }
        });
    }
    found
}
