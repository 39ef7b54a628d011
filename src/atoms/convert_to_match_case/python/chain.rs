//! The branches that a selection stands for.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};

use crate::python::Module;
use crate::python::syntax::{nodes, precedence};
use crate::report::{Code, Refusal};
use crate::text::{Ranged, TextLen, TextRange};

/// One `if` statement, or several in a row of which at most one can take a branch.
pub(super) struct Chain<'p> {
    pub(super) range: TextRange,
    /// Never empty.
    pub(super) branches: Vec<Branch<'p>>,
}

pub(super) struct Branch<'p> {
    /// From the keyword to the end of the test.
    pub(super) header: TextRange,
    /// `None` for `else`.
    pub(super) test: Option<&'p Expr>,
    pub(super) body: &'p [Stmt],
}

impl<'p> Chain<'p> {
    /// A selection that holds part of a chain's headers stands for all of the chain.
    pub(super) fn selected(module: &'p Module, selection: TextRange) -> Result<Self, Refusal> {
        let invalid =
            |message: &str, at: TextRange| Refusal::new(Code::InvalidSelection, message).at(module.place(at));
        let first = first_selected(module, selection).ok_or_else(|| {
            invalid("these lines hold no `if`; select the chain, from its first test", selection)
        })?;
        let rest = module.tree().block_of(first.range).map_or(&[][..], |(block, index)| &block[index + 1..]);
        let rest: Vec<_> = rest.iter().take_while(|it| it.start() < selection.end()).collect();
        let count = rest.iter().rposition(|it| it.is_if_stmt()).map_or(0, |last| last + 1);
        let mut chain = Self { range: first.range, branches: branches(module, first) };
        for statement in &rest[..count] {
            let leaves = |it: &Branch<'_>| it.test.is_some() && ends_in_jump(it.body);
            let next =
                statement.as_if_stmt().filter(|_| chain.branches.iter().all(leaves)).ok_or_else(|| {
                    invalid(
                        "this may run after a branch above it, and `match` takes only one; select one chain",
                        statement.range(),
                    )
                })?;
            chain.range = chain.range.cover(next.range);
            chain.branches.extend(branches(module, next));
        }
        Ok(chain)
    }

    pub(super) fn tests(&self) -> impl Iterator<Item = &'p Expr> {
        self.branches.iter().filter_map(|it| it.test)
    }
}

/// The first `if` statement with a header that the selection touches.
fn first_selected(module: &Module, selection: TextRange) -> Option<&ast::StmtIf> {
    let touches = |range: TextRange| range.intersect(selection).is_some();
    let mut found = None;
    nodes::walk(module.tree().root(), &mut |node| {
        if let AnyNodeRef::StmtIf(it) = node
            && found.is_none()
            && touches(it.range)
            && branches(module, it).iter().any(|it| touches(it.header))
        {
            found = Some(it);
        }
        found.is_none() && touches(node.range()) && !node.is_expression()
    });
    found
}

fn branches<'p>(module: &Module, statement: &'p ast::StmtIf) -> Vec<Branch<'p>> {
    let clauses = statement.elif_else_clauses.iter().map(|it| (it.start(), it.test.as_ref(), &it.body));
    let all = [(statement.start(), Some(&*statement.test), &statement.body)].into_iter().chain(clauses);
    all.map(|(start, test, body)| {
        let end = test
            .map_or(start + "else".text_len(), |it| precedence::with_parentheses(module, it.range()).end());
        Branch { header: TextRange::new(start, end), test, body }
    })
    .collect()
}

fn ends_in_jump(body: &[Stmt]) -> bool {
    matches!(body.last(), Some(Stmt::Return(_) | Stmt::Raise(_) | Stmt::Break(_) | Stmt::Continue(_)))
}
