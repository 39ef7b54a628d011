//! What the calls of a function pass to it, where all of them are in sight.

use std::rc::Rc;

use ruff_python_ast::{self as ast, Expr};

use super::{Function, Type, Types};
use crate::python::modules::Variable;
use crate::python::references::{Passing, closed_calls};

impl<'p> Types<'p> {
    /// `None` unless every call is in sight, and shows its argument for the parameter.
    pub(super) fn passed_by_callers(
        &self,
        function: Function<'p>,
        parameter: &ast::Parameter,
    ) -> Option<Type<'p>> {
        let (home, name) = (function.module, parameter.name.as_str());
        let (own, default) =
            (Variable::at(home, &parameter.name)?, function.node.parameters.find(name)?.default());
        let passed =
            |&(module, arguments, bound): &Passing<'p>| match function.argument_for(name, arguments, bound) {
                // A recursive call that hands the parameter on adds nothing.
                Some(Expr::Name(given))
                    if Variable::at(module, given) == Some(own) && own.bindings().count() == 1 =>
                {
                    Some(Type::default())
                }
                Some(given) => Some(self.of(module, given)),
                None => Some(self.of(home, default?)),
            };
        let calls = self.calls.get(function, || closed_calls(self, function).map(Rc::from))??;
        let found: Type<'p> = calls.iter().map(passed).collect::<Option<_>>()?;
        Some(found.or_unknown())
    }
}
