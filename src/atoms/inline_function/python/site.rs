//! One call, and what the code around it does with the result.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::callee::Callee;
use super::generators::Consumer;
use crate::python::effects::{Guard, LeadUp};
use crate::python::scopes::{ScopeId, ScopeKind};
use crate::python::syntax::nodes;
use crate::python::{Module, Program};
use crate::report::{Code, Refusal};
use crate::rewrite::python::{hoist, naming};
use crate::text::{Ranged, TextRange};

pub(super) struct Site<'p> {
    pub(super) module: &'p Module,
    pub(super) call: &'p ast::ExprCall,
    /// The call, with the `await` or `yield from` that runs it.
    pub(super) range: TextRange,
    /// Down to the expression at `range`.
    pub(super) path: Vec<AnyNodeRef<'p>>,
    pub(super) statement: AnyNodeRef<'p>,
    /// That of the statement.
    pub(super) scope: ScopeId,
    /// Those within the statement.
    pub(super) guards: Vec<Guard<'p>>,
    /// What takes the values of a generator, unless that is a `yield from`.
    pub(super) consumer: Option<Consumer<'p>>,
}

/// What becomes of the result.
#[derive(Clone, Copy)]
pub(super) enum Destination<'p> {
    Returned,
    Dropped,
    Assigned(&'p Expr),
    /// It is part of something larger.
    Operand,
}

impl<'p> Site<'p> {
    /// The call whose callee stands at `read`.
    pub(super) fn at(
        program: &Program,
        callee: &Callee<'p>,
        module: &'p Module,
        read: TextRange,
    ) -> Result<Self, Refusal> {
        let (name, mut path) = (callee.name(), module.tree().path_to_expression(read));
        path.pop();
        let call = path.last().and_then(|it| it.as_expr_call().copied()).filter(|it| it.func.range() == read);
        let (Some(call), Some(statement)) = (call, hoist::statement_of(&path)) else {
            let message =
                format!("`{name}` is used as a value here, so it has to stay; inline single calls instead");
            return Err(Refusal::new(Code::StillUsed, message).at(module.place(read)));
        };
        let parent = path.iter().rev().nth(1);
        let driver = match (callee.node.is_async, nodes::is_generator(callee.node)) {
            (false, false) => None,
            (true, false) => Some(("await", parent.is_some_and(|it| it.is_expr_await()))),
            (is_async, true) => {
                Some(("yield from", !is_async && parent.is_some_and(|it| it.is_expr_yield_from())))
            }
        };
        let is_generator = !callee.node.is_async && driver.is_some();
        let consumer = is_generator.then(|| Consumer::of(program, module, &mut path)).flatten();
        if let Some((keyword, is_there)) = driver.filter(|_| consumer.is_none()) {
            if !is_there {
                let message = format!(
                    "without `{keyword}`, this call does not run the body of `{name}` on the spot; keep the function"
                );
                return Err(Refusal::new(Code::ControlFlow, message).at(module.place(call)));
            }
            path.pop();
        }
        let range = path.last().map_or(call.range(), Ranged::range);
        let (scope, guards) = (naming::statement_scope(module, range), LeadUp::in_statement(&path).guards);
        Ok(Self { module, call, range, path, statement, scope, guards, consumer })
    }

    pub(super) fn destination(&self) -> Destination<'p> {
        match self.path[..] {
            [.., AnyNodeRef::StmtReturn(_), _] => Destination::Returned,
            [.., AnyNodeRef::StmtExpr(_), _] => Destination::Dropped,
            [.., AnyNodeRef::StmtAssign(it), _] if let [target] = &it.targets[..] => {
                Destination::Assigned(target)
            }
            _ => Destination::Operand,
        }
    }

    /// Whether statements can stand before the call's own, and run just when it does.
    pub(super) fn has_room(&self) -> bool {
        self.guards.is_empty() && self.module.scopes.scope(self.scope).kind != ScopeKind::Class
    }

    /// Whether the statement may run more than once in one run of its function.
    pub(super) fn is_in_loop(&self) -> bool {
        let mut own = self.path.iter().rev().take_while(|it| !it.is_stmt_function_def());
        own.any(|it| it.is_stmt_for() || it.is_stmt_while())
    }

    /// Whether the call mentions a variable called `name`.
    pub(super) fn mentions(&self, name: &str) -> bool {
        self.module.scopes.occurrences_in(self.call.range()).iter().any(|it| self.module.text(it) == name)
    }

    pub(super) fn refusal(&self, code: Code, message: impl Into<String>) -> Refusal {
        Refusal::new(code, message).at(self.module.place(self.call))
    }
}
