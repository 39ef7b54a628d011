//! Code further down in the source that changes what a `class` statement of the moved code does.

use ruff_python_ast::Expr;

use super::moved_code::MovedCode;
use crate::python::Program;
use crate::python::types::{SourceClass, Type, Types, Value};
use crate::report::Place;
use crate::text::Ranged;

const MAKERS: [&str; 4] = ["__new__", "__init__", "__init_subclass__", "__prepare__"];

/// Top-level assignments such as `Meta.__new__ = refuse`, to the metaclass or an ancestor of a moved class.
pub(super) fn replaced_later(moved: &MovedCode<'_>, program: &Program) -> Vec<Place> {
    let (module, types) = (moved.module, &Types::new(program));
    let definitions = moved.statements.iter().filter_map(|statement| statement.as_class_def_stmt());
    let mut found = Vec::new();
    for class in definitions.filter_map(|definition| SourceClass::of_node(module, definition)) {
        let later =
            module.tree().body().iter().filter(|it| it.start() > class.node.end() && !moved.holds(*it));
        let targets = later.filter_map(|it| it.as_assign_stmt()).flat_map(|it| &it.targets);
        for target in targets.filter_map(Expr::as_attribute_expr).filter(|it| MAKERS.contains(&&*it.attr)) {
            let metaclass = types.metaclass(class.into());
            let makers = metaclass.iter().flat_map(Type::values).filter_map(Value::class);
            let makers: Vec<_> = match &*target.attr {
                "__init_subclass__" => vec![class.into()],
                _ => makers.collect(),
            };
            let owners = types.of(module, &target.value);
            let mut owners = owners.values().iter().filter_map(Value::class);
            if owners.any(|owner| makers.iter().any(|&it| types.hierarchy(it).includes(owner))) {
                found.push(module.place(target));
            }
        }
    }
    found
}
