//! What the project's calls put into a parameter. Calls are matched by the function's name alone, which errs on
//! the safe side.

use std::cell::RefCell;
use std::rc::Rc;

use ruff_python_ast::{AnyNodeRef, Expr};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Effects;
use super::members::is_constructor;
use crate::analysis::Limit;
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Role};
use crate::python::syntax::{nodes, skim};
use crate::python::types::Function;
use crate::text::{FilePath, word_ranges};

/// Once this many files have been searched for callers, a parameter may hold anything.
const MOST_FILES: Limit = Limit::new(64);

type Given<'p> = (&'p Module, &'p Expr);

#[derive(Default)]
pub(super) struct Arguments<'p> {
    searched: RefCell<FxHashSet<FilePath>>,
    given: RefCell<FxHashMap<Variable<'p>, Option<Rc<[Given<'p>]>>>>,
}

impl<'p> Effects<'_, 'p> {
    /// Whether `value` is a variable that may be given an expression which passes `test`.
    pub(super) fn may_be_given(
        &self,
        module: &'p Module,
        value: &Expr,
        test: impl Fn(&'p Module, &'p Expr) -> bool,
    ) -> bool {
        let variable = value.as_name_expr().and_then(|name| Variable::at(module, name));
        variable.is_some_and(|it| {
            self.given(it).is_none_or(|all| all.iter().any(|&(module, value)| test(module, value)))
        })
    }

    /// The expressions whose values get into `variable`, through any number of calls and other variables. `None`
    /// if there are too many callers to tell.
    pub(super) fn given(&self, variable: Variable<'p>) -> Option<Rc<[Given<'p>]>> {
        if let Some(known) = self.arguments.given.borrow().get(&variable) {
            return known.clone();
        }
        let found = self.search_given(variable);
        self.arguments.given.borrow_mut().insert(variable, found.clone());
        found
    }

    fn search_given(&self, variable: Variable<'p>) -> Option<Rc<[Given<'p>]>> {
        let (mut variables, mut next, mut found) = (vec![variable], 0, Vec::new());
        while let Some(&variable) = variables.get(next) {
            next += 1;
            let (module, known) = (variable.module, found.len());
            for binding in variable.bindings() {
                let path = module.tree().path_to(binding.range);
                match path.iter().rev().find(|it| it.is_stmt_function_def() || it.is_expr_lambda()) {
                    Some(&AnyNodeRef::StmtFunctionDef(node))
                        if binding.role == Role::Bind(Binder::Parameter) =>
                    {
                        found.extend(self.arguments_for(Function { module, node }, variable.name())?);
                    }
                    _ => found.extend(nodes::assigned_value(&path).map(|value| (module, value))),
                }
            }
            for &(module, value) in &found[known..] {
                let other = value.as_name_expr().and_then(|name| Variable::at(module, name));
                variables.extend(other.filter(|it| !variables.contains(it)));
            }
        }
        Some(found.into())
    }

    fn arguments_for(&self, function: Function<'p>, parameter: &str) -> Option<Vec<Given<'p>>> {
        let receiver = function.receiver();
        if receiver.is_some_and(|it| it.name.as_str() == parameter) {
            return Some(Vec::new());
        }
        let name = function
            .owner()
            .filter(|_| is_constructor(function.node))
            .map_or(function.name(), |it| it.name());
        let files = self
            .members
            .files(name, |text, hit| skim::skip_closers(&text[hit.end().to_usize()..]).starts_with('('));
        let mut searched = self.arguments.searched.borrow_mut();
        if searched.len() + files.iter().filter(|it| !searched.contains(*it)).count() > MOST_FILES.get() {
            return None;
        }
        searched.extend(files.iter().cloned());
        let mut found = Vec::new();
        for module in self.program().modules(&files).ok()? {
            for hit in word_ranges(module.source.text(), name) {
                if let [
                    ..,
                    AnyNodeRef::ExprCall(call),
                    AnyNodeRef::ExprName(_) | AnyNodeRef::ExprAttribute(_),
                ] = module.tree().path_to(hit)[..]
                {
                    found.extend(
                        function
                            .argument_for(parameter, &call.arguments, receiver.is_some())
                            .map(|it| (module, it)),
                    );
                }
            }
        }
        Some(found)
    }
}
