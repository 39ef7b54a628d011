//! A generator's body at a call whose values are all taken on the spot: each `yield` becomes what the taker
//! does with one value.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, OperatorPrecedence, Stmt};

use super::expansion::Expansion;
use crate::python::flow::exits;
use crate::python::syntax::{layout, nodes, precedence};
use crate::python::{Module, Program};
use crate::report::{Code, Refusal};
use crate::rewrite::python::unfold::clause;
use crate::rewrite::python::{self as rewrite, hoist, loops};
use crate::text::{Ranged, Snippet, TextRange};

/// The body of a loop with more lines than this is not written once for each of several `yield`s.
const LONGEST_REPEATED: usize = 4;

#[derive(Clone, Copy)]
pub(super) enum Consumer<'p> {
    Loop(&'p ast::StmtFor),
    /// A list can take the place of the call.
    Collector,
    /// The comprehension at this range, which has to become a loop first.
    Comprehension(TextRange),
}

impl<'p> Consumer<'p> {
    /// That of the call at the end of `path`. A `list(...)` around it becomes the new end.
    pub(super) fn of(program: &Program, module: &Module, path: &mut Vec<AnyNodeRef<'p>>) -> Option<Self> {
        match path[..] {
            [.., AnyNodeRef::StmtFor(each), _] if !each.is_async => Some(Self::Loop(each)),
            [.., whole, AnyNodeRef::Comprehension(each), call] if each.iter.range() == call.range() => {
                Some(Self::Comprehension(whole.range()))
            }
            [.., AnyNodeRef::ExprCall(call), _, _] if loops::is_drained(program, module, path) => {
                if nodes::last_name(&call.func) == Some("list") {
                    path.truncate(path.len() - 2);
                }
                Some(Self::Collector)
            }
            _ => None,
        }
    }
}

/// Makes each `yield` add to the list `name`.
pub(super) fn collect(expansion: &mut Expansion<'_, '_>, name: &str) -> Result<(), Refusal> {
    for (statement, value) in yields(expansion)? {
        let method = if value.is_yield_expr() { "append" } else { "extend" };
        let argument = precedence::as_operand(yielded(expansion, value), OperatorPrecedence::Lambda);
        expansion.replace_statement(
            statement,
            Snippet::from(format!("{name}.{method}")).then(argument.parenthesized()),
        );
    }
    Ok(())
}

/// Makes each `yield` run the body of the caller's loop.
pub(super) fn fuse(expansion: &mut Expansion<'_, '_>, each: &ast::StmtFor) -> Result<(), Refusal> {
    let (home, module) = (expansion.callee.module, expansion.site.module);
    let (yields, body) = (yields(expansion)?, loop_body(module, each));
    let continues = each.body.iter().any(|it| nodes::contains(it, |it| it.is_stmt_continue()));
    let fits = each.orelse.is_empty()
        && !exits::has_break(&each.body)
        && (yields.len() == 1 || body.to_string().lines().count() <= LONGEST_REPEATED);
    for (statement, value) in yields {
        let path = home.tree().path_to(statement);
        let mut own = path.iter().rev().take_while(|node| !node.is_stmt_function_def());
        let is_guarded = own.any(|it| it.is_stmt_try() || it.is_stmt_with());
        if !fits || is_guarded || continues && value.is_yield_expr() && !ends_turn(&path) {
            return Err(stuck(expansion, statement));
        }
        let (target, code) = (
            rewrite::unindented(module, &*each.target, module.copy(&*each.target)),
            yielded(expansion, value),
        );
        let turn = if !value.is_yield_expr() {
            clause(
                module,
                Snippet::from("for ").then(target).then(" in ").then(precedence::as_value(code)),
                body.clone(),
            )
        } else if target.to_string() == code.to_string() {
            body.clone()
        } else {
            hoist::assignment(module, target, code).then("\n").then(body.clone())
        };
        expansion.replace_statement(statement, turn);
    }
    Ok(())
}

/// The statements that yield, each with its `yield` or `yield from`.
fn yields<'p>(expansion: &Expansion<'_, 'p>) -> Result<Vec<(TextRange, &'p Expr)>, Refusal> {
    let (home, mut found) = (expansion.callee.module, Vec::new());
    nodes::walk_own_code(expansion.callee.body, &mut |node| {
        if node.is_expr_yield() || node.is_expr_yield_from() {
            found.push(node.range());
        }
    });
    let statement = |range| match home.tree().path_to_expression(range)[..] {
        [.., AnyNodeRef::StmtExpr(it), _] if layout::has_own_lines(&home.source, it.range) => {
            Ok((it.range, &*it.value))
        }
        _ => Err(stuck(expansion, range)),
    };
    found.into_iter().map(statement).collect()
}

fn yielded(expansion: &Expansion<'_, '_>, suspension: &Expr) -> Snippet {
    match suspension {
        Expr::YieldFrom(ast::ExprYieldFrom { value, .. })
        | Expr::Yield(ast::ExprYield { value: Some(value), .. }) => expansion.value(value),
        _ => "None".into(),
    }
}

/// With its comments, at the left margin.
fn loop_body(module: &Module, each: &ast::StmtFor) -> Snippet {
    let start = each.body.first().map_or(each.end(), Ranged::start);
    let above = TextRange::new(each.iter.end(), start);
    let comments = module.tree().comments().filter(|it| above.contains_range(*it)).map(|it| module.copy(it));
    let statements = TextRange::new(start, module.source.line_end(each.end()));
    Snippet::join(comments.chain([rewrite::unindented(module, statements, module.copy(statements))]), "\n")
}

/// Whether the statement at the end of `path` is the last that a turn of the loop around it runs.
fn ends_turn(path: &[AnyNodeRef<'_>]) -> bool {
    let is_last =
        |block: &[Stmt], inner: AnyNodeRef<'_>| block.last().is_some_and(|it| it.range() == inner.range());
    for pair in path.windows(2).rev().filter(|it| it[1].is_statement()) {
        let blocks = nodes::blocks(pair[0]);
        if !blocks.first().is_some_and(|it| is_last(it, pair[1])) || pair[0].is_stmt_function_def() {
            return false;
        } else if pair[0].is_stmt_for() || pair[0].is_stmt_while() {
            return true;
        }
    }
    false
}

fn stuck(expansion: &Expansion<'_, '_>, at: TextRange) -> Refusal {
    let message = format!(
        "the code that takes the values of `{}` cannot stand in the place of its `yield`; keep the function",
        expansion.callee.name()
    );
    expansion.site.refusal(Code::ControlFlow, message).related(expansion.callee.module.place(at), "this one")
}
