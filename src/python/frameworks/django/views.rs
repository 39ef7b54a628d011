//! Which value is the request that Django passes to a view.

use ruff_python_ast::Expr;

use crate::libraries::python::{Grammar, Model};
use crate::python::Module;
use crate::python::frameworks::{Lineage, Sighting};
use crate::python::modules::Variable;
use crate::python::syntax::nodes;
use crate::python::types::{Class, Function, Types, Value};
use crate::text::Ranged;

/// The first parameter of a view, or the `request` of a view's class.
pub(super) fn is_request<'p>(types: &Types<'p>, module: &'p Module, value: &'p Expr) -> bool {
    match value {
        Expr::Attribute(read) if read.attr.as_str() == "request" => {
            types.of(module, &read.value).values().iter().all(|owner| {
                matches!(owner, Value::Instance(Class::Source(class), _)
                    if Lineage::of(types, *class).has(Grammar::View)
                        && types.definers(*class, "request").iter().all(|it| it.in_project().is_none()))
            })
        }
        Expr::Name(name) => {
            Variable::at(module, name).and_then(first_parameter_of).is_some_and(|view| match view.owner() {
                Some(class) => Lineage::of(types, class)
                    .with(Grammar::View)
                    .is_some_and(|it| it.uses_member(view.name())),
                None => is_view(types, view),
            })
        }
        _ => false,
    }
}

fn first_parameter_of(variable: Variable<'_>) -> Option<Function<'_>> {
    let binding = variable.bindings().next().filter(|_| variable.bindings().count() == 1)?;
    let function = Function::around(variable.module, binding.range)?;
    let first =
        nodes::positional(&function.node.parameters).nth(usize::from(function.receiver().is_some()))?;
    (first.name().range() == binding.range).then_some(function)
}

/// A decorator of the project's may put anything first.
fn is_view<'p>(types: &Types<'p>, function: Function<'p>) -> bool {
    let passes_request = |model: &Model| model.by_position == 1 && model.by_keyword;
    let decorators = Sighting::decorators(types, function);
    let mut routes = function.variable().into_iter().flat_map(|own| Sighting::handovers(types, own));
    decorators.len() == function.node.decorator_list.len()
        && (decorators.iter().any(|seen| passes_request(seen.model))
            || routes.any(|seen| passes_request(seen.model)))
}
