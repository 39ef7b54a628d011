//! What is known about callees and context managers, as far as it changes the paths through their user.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};

use crate::python::modules::Meaning;
use crate::python::syntax::nodes;
use crate::python::{Module, Program};
use crate::text::{Ranged, TextRange};

/// Builtins that are done with an iterable, and with their `key`, when they return.
const CONSUMERS: [&str; 14] = [
    "all",
    "any",
    "bytearray",
    "bytes",
    "dict",
    "frozenset",
    "list",
    "max",
    "min",
    "next",
    "set",
    "sorted",
    "sum",
    "tuple",
];

/// Context managers that let every exception through; a name that ends in a dot stands for a module.
const TRANSPARENT_MANAGERS: [&str; 17] = [
    "open",
    "memoryview",
    "io.",
    "os.",
    "gzip.",
    "socket.",
    "subprocess.",
    "tarfile.",
    "tempfile.",
    "threading.",
    "zipfile.",
    "contextlib.closing",
    "contextlib.nullcontext",
    "contextlib.redirect_stdout",
    "decimal.localcontext",
    "unittest.mock.patch",
    "warnings.catch_warnings",
];

/// Whether the call sees its caller's variables: `locals()`, or `eval` without a namespace.
pub(crate) fn reads_variables_by_name(program: &Program, module: &Module, call: &ast::ExprCall) -> bool {
    let arguments = &call.arguments;
    let sees_caller = match nodes::last_name(&call.func) {
        Some("locals" | "vars" | "dir") => arguments.is_empty(),
        Some("eval" | "exec") => {
            arguments.find_argument_value("globals", 1).is_none_or(Expr::is_none_literal_expr)
        }
        _ => false,
    };
    sees_caller
        && program
            .library_name(module, &call.func)
            .is_some_and(|it| !it.trim_start_matches("builtins.").contains('.'))
}

/// The generator expressions and key functions that cannot run once `call` has returned.
pub(super) fn consumed_closures(program: &Program, module: &Module, call: &ast::ExprCall) -> Vec<TextRange> {
    let iterable = call.arguments.args.first().filter(|it| it.is_generator_expr());
    let key = call.arguments.find_keyword("key").map(|it| &it.value).filter(|it| it.is_lambda_expr());
    let closures: Vec<_> = iterable.into_iter().chain(key).map(Ranged::range).collect();
    let consumes = || match &*call.func {
        Expr::Attribute(method) => matches!(method.attr.as_str(), "join" | "extend" | "update" | "sort"),
        callee => program.library_name(module, callee).is_some_and(|it| CONSUMERS.contains(&it.as_str())),
    };
    if !closures.is_empty() && consumes() { closures } else { Vec::new() }
}

pub(super) fn never_returns(program: &Program, module: &Module, statement: &Expr) -> bool {
    let Expr::Call(call) = statement else { return false };
    matches!(nodes::last_name(&call.func), Some("exit" | "_exit" | "abort"))
        && matches!(
            program.library_name(module, &call.func).as_deref(),
            Some("sys.exit" | "os._exit" | "os.abort")
        )
}

/// Whether the code after a `with` may run although its body raised.
pub(super) fn may_swallow(program: &Program, module: &Module, manager: &Expr) -> bool {
    let Expr::Call(call) = manager else { return true };
    if let Some(name) = program.library_name(module, &call.func) {
        let covers = |known: &&str| name == *known || known.ends_with('.') && name.starts_with(known);
        return !TRANSPARENT_MANAGERS.iter().any(covers);
    }
    let Some(Meaning::Variable(callee)) = program.meaning_of(module, &call.func) else { return true };
    callee.bindings().any(|binding| match callee.module.tree().path_to(binding.range).pop() {
        Some(AnyNodeRef::StmtFunctionDef(function)) => generator_may_swallow(function),
        Some(AnyNodeRef::StmtClassDef(class)) => class_may_swallow(class),
        _ => true,
    })
}

fn generator_may_swallow(function: &ast::StmtFunctionDef) -> bool {
    let mut catches =
        !nodes::has_decorator(&function.decorator_list, &["contextmanager", "asynccontextmanager"]);
    nodes::walk_own_code(&function.body, &mut |node| {
        catches |= matches!(
            node,
            AnyNodeRef::ExceptHandlerExceptHandler(_) | AnyNodeRef::StmtWith(_) | AnyNodeRef::StmtReturn(_)
        );
    });
    catches
}

fn class_may_swallow(class: &ast::StmtClassDef) -> bool {
    let methods = class.body.iter().filter_map(Stmt::as_function_def_stmt);
    let mut exits =
        methods.filter(|method| matches!(method.name.as_str(), "__exit__" | "__aexit__")).peekable();
    let mut swallows = exits.peek().is_none();
    for exit in exits {
        nodes::walk_own_code(&exit.body, &mut |node| {
            if let AnyNodeRef::StmtReturn(ast::StmtReturn { value: Some(value), .. }) = node {
                swallows |= !value.is_none_literal_expr() && !ast::helpers::is_const_false(value);
            }
        });
    }
    swallows
}
