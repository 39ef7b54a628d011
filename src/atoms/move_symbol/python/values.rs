//! Whether code that runs as its module loads would see other values after the move.

use ruff_python_ast::Stmt;

use super::moved_code::MovedCode;
use crate::python::Program;
use crate::python::imports::{load_effects, load_order, paths};
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::{Binder, Occurrence, Role, ScopeId};
use crate::report::{Code, Refusal};
use crate::text::{Ranged, TextRange};

impl<'p> MovedCode<'p> {
    /// Refuses if code between or after the statements sees values that the move would change.
    pub(super) fn require_same_values(&self, program: &'p Program) -> Result<(), Refusal> {
        let module = self.module;
        let refuse = |read: &Occurrence, write: TextRange| {
            let message = format!(
                "`{}` is read as the module loads and changed further down, so after the move it would be read with another value; reorder them first",
                module.text(read)
            );
            Refusal::new(Code::EvaluationOrder, message)
                .at(module.place(read))
                .related(module.place(write), "changed here")
                .unless_accepted()
        };
        let is_early = |it: &&Occurrence| it.role.reads() && load_order::runs_on_load(program, module, it);
        let rebinding = |read: &Occurrence| {
            let mut later = module
                .scopes
                .occurrences_of(read.symbol)
                .filter(|it| it.scope == ScopeId::MODULE && it.start() > read.start());
            later
                .find(|it| {
                    it.role == Role::Delete || it.role.binds() && module.scopes.import_of(it).is_none()
                })
                .map(Ranged::range)
        };
        for &variable in &self.variables {
            for read in self.left_behind(variable).filter(is_early) {
                rebinding(read).map_or(Ok(()), |write| refuse(read, write))?;
            }
            if let Some((read, write)) = self.read_between_bindings(program, variable) {
                return refuse(read, write);
            }
        }
        for (variable, uses) in self.needs() {
            let Some(read) = uses.into_iter().find(is_early) else { continue };
            let changes = |it: &&'p Stmt| {
                load_effects::of_statement(program, module, it)
                    .contains(&load_effects::Target::State(variable))
            };
            let holder = self.statements.iter().find(|it| it.range().contains_range(read.range));
            let computes = holder
                .is_some_and(|it| !it.is_function_def_stmt() && !it.is_class_def_stmt() && !changes(it));
            let mut later =
                module.tree().body().iter().filter(|statement| {
                    computes && statement.start() > read.start() && !self.holds(*statement)
                });
            rebinding(read)
                .or_else(|| later.find(changes).map(Ranged::range))
                .map_or(Ok(()), |write| refuse(read, write))?;
        }
        self.require_same_state_elsewhere(program)
    }

    /// Refuses if the code computes something from an object of another module that a statement which stays changes.
    fn require_same_state_elsewhere(&self, program: &'p Program) -> Result<(), Refusal> {
        let module = self.module;
        let computes = |it: &&Occurrence| {
            let path = module.tree().path_to(it.range);
            it.role.reads()
                && load_order::runs_on_load(program, module, it)
                && path.iter().all(|node| !node.is_decorator())
                && path.iter().any(|it| it.is_stmt_assign() || it.is_stmt_ann_assign() || it.is_expr_call())
        };
        let reads: Vec<_> = self.occurrences().filter(computes).collect();
        for statement in module.tree().body().iter().filter(|it| !reads.is_empty() && !self.holds(*it)) {
            // What a definition registers about itself is the business of the load order.
            let is_definition = statement.is_function_def_stmt() || statement.is_class_def_stmt();
            let targets = if is_definition {
                Vec::new()
            } else {
                load_effects::of_statement(program, module, statement)
            };
            for target in targets {
                let load_effects::Target::State(state) = target else { continue };
                let sees_it = |read: &&&Occurrence| {
                    paths::in_code(program, module, read)
                        .iter()
                        .any(|it| matches!(it.meaning, Meaning::Variable(it) if leads_to(it, state)))
                };
                if let Some(read) = reads.iter().filter(|_| state.module != module).find(sees_it) {
                    let message = format!(
                        "this is computed from `{}`, which {} changes as it loads, so after the move it could get another value; keep them together",
                        state.name(),
                        module.path()
                    );
                    Refusal::new(Code::EvaluationOrder, message)
                        .at(module.place(*read))
                        .related(module.place(statement), "changed here")
                        .unless_accepted()?;
                }
            }
        }
        Ok(())
    }

    /// A read in a function that code between two bindings of `variable` may call, and the later binding.
    fn read_between_bindings(
        &self,
        program: &'p Program,
        variable: Variable<'p>,
    ) -> Option<(&'p Occurrence, TextRange)> {
        let (module, mut bindings) =
            (self.module, variable.bindings().filter(|binding| binding.scope == ScopeId::MODULE));
        let (first, last) = (bindings.next()?, bindings.next_back()?);
        let is_early = |it: &Occurrence| load_order::runs_on_load(program, module, it);
        let may_call = |it: &Occurrence| {
            let is_defined_here =
                |it: &Occurrence| matches!(it.role, Role::Bind(Binder::Function | Binder::Class));
            it.role.reads()
                && !self.holds(it)
                && is_early(it)
                && module.scopes.bindings(it.symbol).any(is_defined_here)
        };
        module.scopes.occurrences_in(first.range.cover(last.range)).iter().find(|it| may_call(it))?;
        Some((variable.occurrences().find(|it| it.role.reads() && !is_early(it))?, last.range))
    }
}

/// Whether `named` is `state`, or a function beside it that uses it.
fn leads_to(named: Variable<'_>, state: Variable<'_>) -> bool {
    let functions = named.module.tree().body().iter().filter_map(Stmt::as_function_def_stmt);
    let mut own = functions.filter(|it| named.module == state.module && it.name.as_str() == named.name());
    named == state
        || own.any(|function| state.occurrences().any(|it| function.range.contains_range(it.range)))
}
