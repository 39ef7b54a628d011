//! What is known about callees, as far as it changes the paths through their user.

use ruff_python_ast::{self as ast, Expr};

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

/// Whether the result of the call depends on how deep the stack is.
pub(crate) fn inspects_stack(program: &Program, module: &Module, call: &ast::ExprCall) -> bool {
    matches!(
        program.library_name(module, &call.func).as_deref(),
        Some(
            "sys._getframe"
                | "inspect.currentframe"
                | "inspect.stack"
                | "traceback.extract_stack"
                | "traceback.format_stack"
        )
    )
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
