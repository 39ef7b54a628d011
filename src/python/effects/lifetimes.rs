//! Objects whose end a program can notice. CPython frees one as soon as its last variable goes, so such a
//! variable must live as long as it did.

use ruff_python_ast::{AnyNodeRef, Expr};

use crate::python::Module;
use crate::python::scopes::{Binder, Occurrence, Role};
use crate::python::syntax::nodes;
use crate::python::types::{Class, Function, SourceClass, Types, Value};
use crate::text::{Ranged, mentions};

/// Whether `binding` assigns a new object that does something when it is freed, or must not be freed early.
pub(crate) fn keeps_alive<'p>(types: &Types<'p>, module: &'p Module, binding: &Occurrence) -> bool {
    let value = module.tree().path_to(binding.range).into_iter().rev().find_map(|node| match node {
        AnyNodeRef::StmtAssign(it) => Some(&*it.value),
        AnyNodeRef::StmtAnnAssign(it) => it.value.as_deref(),
        _ => None,
    });
    binding.role == Role::Bind(Binder::Assignment)
        && value.is_some_and(|it| has_noticed_end(types, module, it))
}

/// Whether `value` opens a file only to read it, so that it does not matter when it is closed.
pub(crate) fn is_file_to_read(value: &Expr) -> bool {
    value.as_call_expr().filter(|call| nodes::last_name(&call.func) == Some("open")).is_some_and(|call| {
        let mode = call.arguments.find_argument_value("mode", 1);
        mode.is_none_or(|it| nodes::string_value(it).is_some_and(|text| !text.contains(['w', 'a', 'x', '+'])))
    })
}

/// Whether `value` makes such an object.
pub(crate) fn has_noticed_end<'p>(types: &Types<'p>, module: &'p Module, value: &'p Expr) -> bool {
    let Expr::Call(call) = value else { return false };
    if let Some(name) = types.program.library_name(module, &call.func) {
        return name == "open" || name.starts_with("tempfile.") || name.ends_with("create_task");
    }
    let has_finalizer = |it: &Value<'p>| {
        it.class().is_some_and(|class| {
            types.definers(class, "__del__").iter().any(|definer| definer.source().is_some())
        })
    };
    let cleans_up_when_closed = |callee: &Value<'p>| {
        let Value::Function(function, _) = callee else { return false };

        nodes::is_generator(function.node)
            && nodes::contains(function.node, |it| it.is_stmt_try() || it.is_stmt_with())
    };
    let function = Function::around(module, call.range());
    let may_be_watched = |class: SourceClass<'p>| {
        class.module == module || function.is_none_or(|it| mentions(module.text(it.node), "weakref"))
    };
    let is_referable = |it: &Value<'p>| it.class().and_then(Class::source).is_some_and(may_be_watched);
    let made = types.of(module, value);
    mentions(module.source.text(), "weakref") && made.values().iter().any(is_referable)
        || made.values().iter().any(has_finalizer)
        || types.of(module, &call.func).values().iter().any(cleans_up_when_closed)
}
