//! Whether a context manager may swallow an exception, so that the code after its `with` runs all the same.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use crate::python::Module;
use crate::python::stdlib::Item;
use crate::python::syntax::nodes;
use crate::python::types::{Class, Function, SourceClass, Types, Value};
use crate::workspace::FileKind;
use ruff_python_ast::helpers::map_callable;

/// Library functions whose managers let every exception through, although their types do not say so.
const TRANSPARENT: [&str; 6] = [
    "open",
    "contextlib.closing",
    "contextlib.redirect_stderr",
    "contextlib.redirect_stdout",
    "tempfile.NamedTemporaryFile",
    "tempfile.TemporaryFile",
];

pub(super) fn may_swallow<'p>(
    types: &Types<'p>,
    module: &'p Module,
    manager: &'p Expr,
    is_async: bool,
) -> bool {
    if let Expr::Call(call) = manager {
        if types.program.library_name(module, &call.func).is_some_and(|name| {
            TRANSPARENT.contains(&name.as_str())
                || types
                    .program
                    .environment()
                    .libraries
                    .find(&name)
                    .is_some_and(|model| model.passes_exceptions)
        }) {
            return false;
        }
        let callee = types.of(module, &call.func);
        let is_transparent = |it: &Value<'p>| matches!(it, Value::Function(function, _) if is_generator_manager(types, *function) && !catches(function.node));
        if callee.is_known() && callee.values().iter().all(is_transparent) {
            return false;
        }
    }
    let exit = if is_async { "__aexit__" } else { "__exit__" };
    let instances = types.of(module, manager);
    if !instances.is_known() {
        return true;
    }
    instances.values().iter().any(|value| {
        match value.class().and_then(|it| types.definers(it, exit).into_iter().next()) {
            Some(Class::Standard(class)) => {
                !matches!(class.member(exit), Some(Item::Function(it)) if it.ends_with("=None"))
            }
            Some(Class::Source(class)) => {
                may_answer_true(class, exit)
                    || types.subclasses(class).iter().any(|&it| may_answer_true(it, exit))
            }
            None => true,
        }
    })
}

/// Whether `manager` may be one of the project's that swallows exceptions.
pub(crate) fn may_be_own_handler<'p>(types: &Types<'p>, module: &'p Module, manager: &'p Expr) -> bool {
    let callees = manager.as_call_expr().map(|call| types.of(module, &call.func)).unwrap_or_default();
    let instances = types.of(module, manager);
    let is_handler = |value: &Value<'p>| match value {
        Value::Function(function, _) => is_generator_handler(types, *function),
        Value::Instance(Class::Source(class), _) if class.module.path().is_in_project() => {
            types.hierarchy(*class).sources().chain(types.subclasses(*class).iter().copied()).any(swallows)
        }
        _ => false,
    };
    let is_untyped = instances.values().contains(&Value::Unknown)
        && types.program.library_name(module, map_callable(manager)).is_none();
    callees.values().iter().chain(instances.values()).any(is_handler) || is_untyped && has_handlers(types)
}

/// Whether the project defines any manager that swallows exceptions.
fn has_handlers(types: &Types<'_>) -> bool {
    const WORDS: [&str; 4] = ["__exit__", "__aexit__", "contextmanager", "asynccontextmanager"];
    let files = types.program.snapshot.files_mentioning(FileKind::Python, &WORDS);
    files.iter().filter_map(|path| types.program.module(path).ok()).any(|module| {
        nodes::contains(module.tree().root(), |node| match node {
            AnyNodeRef::StmtClassDef(class) => SourceClass::of_node(module, class).is_some_and(swallows),
            AnyNodeRef::StmtFunctionDef(node) => is_generator_handler(types, Function { module, node }),
            _ => false,
        })
    })
}

fn swallows(class: SourceClass<'_>) -> bool {
    ["__exit__", "__aexit__"].iter().any(|exit| may_answer_true(class, exit))
}

fn is_generator_handler<'p>(types: &Types<'p>, function: Function<'p>) -> bool {
    function.module.path().is_in_project() && is_generator_manager(types, function) && catches(function.node)
}

fn is_generator_manager(types: &Types<'_>, function: Function<'_>) -> bool {
    function.node.decorator_list.iter().any(|decorator| {
        let name = types.program.library_name(function.module, nodes::decorator_callee(decorator));
        matches!(name.as_deref(), Some("contextlib.contextmanager" | "contextlib.asynccontextmanager"))
    })
}

fn catches(function: &ast::StmtFunctionDef) -> bool {
    let mut catches = false;
    nodes::walk_own_code(&function.body, &mut |node| {
        catches |= match node {
            AnyNodeRef::ExceptHandlerExceptHandler(it) => {
                !it.body.last().is_some_and(|last| last.is_raise_stmt())
            }
            _ => node.is_stmt_with() || node.is_stmt_return(),
        };
    });
    catches
}

fn may_answer_true(class: SourceClass<'_>, exit: &str) -> bool {
    let Some(variable) = class.member_variable(exit) else { return false };
    let mut answers = Function::all_of(variable).count() != variable.bindings().count();
    for method in Function::all_of(variable) {
        nodes::walk_own_code(&method.node.body, &mut |node| {
            if let AnyNodeRef::StmtReturn(ast::StmtReturn { value: Some(value), .. }) = node {
                answers |= !value.is_none_literal_expr() && !ast::helpers::is_const_false(value);
            }
        });
    }
    answers
}
