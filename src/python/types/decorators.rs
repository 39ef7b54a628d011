//! Which function is handed a definition when a decorator is applied to it.

use ruff_python_ast::{self as ast, Expr};

use super::{Function, Types, Value};
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::syntax::nodes;

impl<'p> Types<'p> {
    /// For `@retry` that is `retry`, and for `@retry(3)` the functions that it returns. `None` unless all
    /// are known, and written with `def`.
    pub(crate) fn decorating(
        &self,
        module: &'p Module,
        decorator: &'p ast::Decorator,
    ) -> Option<Vec<Function<'p>>> {
        let callee = self.of(module, nodes::decorator_callee(decorator));
        let each = callee.values().iter().map(|value| match *value {
            Value::Function(factory, _) if decorator.expression.is_call_expr() => returned_functions(factory),
            Value::Function(function, _) => Some(vec![function]),
            _ => None,
        });
        Some(each.collect::<Option<Vec<_>>>()?.concat()).filter(|it| !it.is_empty())
    }
}

/// `None` unless each `return` names a function.
fn returned_functions(factory: Function<'_>) -> Option<Vec<Function<'_>>> {
    let mut returned = Vec::new();
    nodes::walk_own_code(&factory.node.body, &mut |node| {
        returned.extend(node.as_stmt_return().map(|it| it.value.as_deref()));
    });
    let function =
        |value: Option<&Expr>| Function::all_of(Variable::at(factory.module, value?.as_name_expr()?)?).next();
    returned.into_iter().map(function).collect()
}
