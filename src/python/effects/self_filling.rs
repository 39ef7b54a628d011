//! Mappings that a mere lookup changes.

use ruff_python_ast::{AnyNodeRef, Expr};

use super::Effects;
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::types::{Function, Value};
use crate::text::{FilePath, Ranged, word_ranges};

impl<'p> Effects<'_, 'p> {
    /// Whether looking up a missing key adds it.
    pub(super) fn fills_itself(&self, module: &'p Module, value: &'p Expr) -> bool {
        self.is_defaultdict(module, value)
            || parameter_of(module, value).is_some_and(|(function, name)| {
                self.makers().iter().any(|path| self.passes_defaultdict(path, function, name))
            })
    }

    fn is_defaultdict(&self, module: &'p Module, value: &'p Expr) -> bool {
        let found = self.types.of(module, value);
        let mut classes = found.values().iter().filter_map(Value::class);
        classes.any(|it| self.types.hierarchy(it).includes_standard("collections:defaultdict"))
    }

    fn makers(&self) -> &[FilePath] {
        self.defaultdict_files.get_or_init(|| self.program().files_where(&["defaultdict"], |_, _| true))
    }

    /// Calls are matched by the function's name alone, which errs on the safe side.
    fn passes_defaultdict(&self, path: &FilePath, function: Function<'p>, parameter: &str) -> bool {
        let program = self.program();
        let Ok(source) = program.snapshot.read(path) else { return false };
        word_ranges(source.text(), function.name()).any(|hit| {
            let Ok(module) = program.module(path) else { return false };
            let call = module.tree().path_to(hit).into_iter().rev().find_map(AnyNodeRef::expr_call);
            call.filter(|it| it.func.end() == hit.end())
                .and_then(|it| function.argument_for(parameter, &it.arguments, function.receiver().is_some()))
                .is_some_and(|it| self.is_defaultdict(module, it))
        })
    }
}

fn parameter_of<'p>(module: &'p Module, value: &'p Expr) -> Option<(Function<'p>, &'p str)> {
    let variable = Variable::at(module, value.as_name_expr()?)?;
    let function = Function::around(module, variable.bindings().next()?.range)?;
    let is_parameter = function.node.parameters.includes(variable.name());
    is_parameter.then(|| (function, variable.name()))
}
