//! A nested function is handed the variables that it closed over, if each has at the call what it had when it was read.

use ruff_python_ast::AnyNodeRef;

use super::{Needs, Passed, Work};
use crate::atoms::python::Context;
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::results::{Certain, Results};
use crate::python::scopes::{Binder, Occurrence, Role, ScopeId, ScopeKind};
use crate::python::syntax::nodes;
use crate::python::types::Function;
use crate::report::{Code, Refusal};
use crate::rewrite::python::{definitions, hoist, refusal};
use crate::text::{Ranged, TextRange};

pub(super) struct Closure<'p> {
    variables: Vec<Variable<'p>>,
}

impl<'p> Closure<'p> {
    pub(super) fn of(function: Function<'p>, reads: &[(&'p Module, TextRange)]) -> Result<Self, Refusal> {
        let (Function { module, node }, mut variables) = (function, Vec::new());
        for name in module.scopes.occurrences_in(node.range) {
            let variable = Variable { module, id: name.symbol };
            let is_outer = !node.range.contains_range(module.scopes.scope(variable.scope()).range);
            if !is_outer
                || !matches!(variable.scope_kind(), ScopeKind::Function)
                || Some(variable) == function.variable()
            {
                continue;
            } else if node.body.first().is_none_or(|first| name.start() < first.start()) {
                return Err(refusal(
                    Code::NameCapture,
                    module,
                    name,
                    "is read when the function is defined; pass it at each call first",
                ));
            } else if let Some(write) =
                variable.occurrences().find(|other| matches!(other.role, Role::Nonlocal | Role::Delete))
            {
                return Err(refusal(
                    Code::NameCapture,
                    module,
                    write,
                    "is shared, and a parameter would be a copy; return its new value first",
                ));
            } else if !variables.contains(&variable) {
                variables.push(variable);
            }
        }
        let runs_later = node.is_async
            || nodes::is_generator(node)
            || node.body.iter().any(|statement| {
                nodes::contains(statement, |inner| {
                    inner.is_expr_lambda()
                        || inner.is_expr_generator()
                        || inner.is_stmt_function_def()
                        || inner.is_stmt_class_def()
                })
            });
        for (&variable, &(_, read)) in
            variables.iter().flat_map(|variable| reads.iter().map(move |read| (variable, read)))
        {
            let problem = if node.range.contains_range(read) {
                None
            } else if !is_bound_at(variable, read) {
                Some("may have no value yet")
            } else if (runs_later || definitions::call_of(module, read).is_none())
                && !is_steady_after(variable, read)
            {
                Some("may change before the function reads it")
            } else {
                None
            };
            let scopes = &module.scopes;
            let is_hidden =
                scopes.lookup(&module.source, scopes.scope_at(read), variable.name()) != Some(variable.id);
            if let Some(problem) = problem.or(is_hidden.then_some("means another variable")) {
                let message = format!(
                    "`{}` would be passed here, where it {problem}; keep the function nested",
                    variable.name()
                );
                return Err(Refusal::new(Code::NameCapture, message).at(module.place(read)));
            }
        }
        Ok(Self { variables })
    }
}

impl<'p> Needs<'p> for Closure<'p> {
    fn write_parameters(&self, cx: &mut Context<'p>, work: &mut Work<'p>) -> Result<(), Refusal> {
        work.transplant(|variable| self.variables.contains(&variable))?;
        let mut new = Vec::new();
        for &variable in &self.variables {
            work.rename(cx, variable, variable.name());
            new.push(work.parameter(variable.name(), annotation(cx, work, variable)));
        }
        if !new.is_empty() {
            definitions::lead_parameters(&mut work.patches, work.function, new, None);
        }
        Ok(())
    }

    fn arguments(
        &self,
        _: &mut Context<'p>,
        _: &Work<'p>,
        _: &'p Module,
        _: TextRange,
    ) -> Result<Passed, Refusal> {
        Ok(Passed {
            first: self.variables.iter().map(|variable| variable.name().into()).collect(),
            dropped: 0,
        })
    }
}

/// The one that is written for the variable, or that of its only value.
fn annotation<'p>(cx: &Context<'p>, work: &Work<'p>, variable: Variable<'p>) -> Option<String> {
    let (module, path) = (variable.module, variable.module.tree().path_to(variable.bindings().next()?.range));
    let written = match path[..] {
        [.., AnyNodeRef::ParameterWithDefault(_), AnyNodeRef::Parameter(parameter)] => parameter.annotation(),
        [.., AnyNodeRef::StmtAnnAssign(statement), _] => Some(&*statement.annotation),
        _ => None,
    };
    let Some(written) = written else {
        let value = nodes::assigned_value(&path).filter(|_| variable.bindings().count() == 1)?;
        let Certain::Builtin(name) = Results::new(&cx.types).expression(module, value)? else { return None };
        return Some(name.to_owned()).filter(|name| name != "None");
    };
    let is_ready = |name: &Occurrence| {
        let own = Variable { module, id: name.symbol };
        own.scope() == ScopeId::MODULE
            && own.bindings().all(|binding| binding.start() < work.top.start())
            && !crate::python::imports::load_order::is_for_types(own)
    };
    // Its test may have narrowed a union by the time of the call.
    let is_single = !nodes::names_any(written, &["Optional", "Union"]) && !written.is_bin_op_expr();
    (is_single && module.scopes.occurrences_in(written.range()).iter().all(is_ready))
        .then(|| module.text(written).to_owned())
}

/// Whether some binding of the variable runs on every way to `read`.
fn is_bound_at(variable: Variable<'_>, read: TextRange) -> bool {
    let tree = variable.module.tree();
    variable.bindings().any(|binding| {
        let Some(statement) = hoist::statement_of(&tree.path_to(binding.range)) else { return false };
        let is_inside = nodes::blocks(statement)
            .first()
            .is_some_and(|body| body.iter().any(|inner| inner.range().contains_range(read)));
        let is_later = tree.block_of(statement.range()).is_some_and(|(block, index)| {
            block[index + 1..].iter().any(|later| later.range().contains_range(read))
        });
        match binding.role {
            Role::Bind(Binder::Parameter) => true,
            Role::Bind(Binder::Assignment | Binder::Function | Binder::Class | Binder::Import(_)) => is_later,
            Role::Bind(Binder::With) => is_inside || is_later,
            Role::Bind(Binder::Loop) => is_inside,
            _ => false,
        }
    }) && variable.bindings().all(|binding| binding.role != Role::Bind(Binder::Except))
}

/// Whether nothing binds the variable again once `read` has run.
fn is_steady_after(variable: Variable<'_>, read: TextRange) -> bool {
    let path = variable.module.tree().path_to(read);
    let home = variable.module.scopes.scope(variable.scope()).range;
    let outermost_loop = path
        .iter()
        .find(|node| (node.is_stmt_for() || node.is_stmt_while()) && home.contains_range(node.range()));
    let limit =
        outermost_loop.copied().or(hoist::statement_of(&path)).map_or(read, |node| node.range()).start();
    variable.occurrences().all(|mention| mention.role == Role::Read || mention.start() < limit)
}
