//! What is known about callees, as far as it changes the paths through their user.

use ruff_python_ast::{self as ast, Expr};

use crate::python::modules::Meaning;
use crate::python::scopes::{Binder, Role, SymbolId};
use crate::python::syntax::{nodes, skim};
use crate::python::types::Function;
use crate::python::{Module, Program, references};
use crate::text::{Ranged, TextRange, mentions};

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

/// The variables that query strings name, as `"age > @floor"` does, each with the place in `code` that holds the
/// string or reads it.
pub(crate) fn queried_variables(module: &Module, code: TextRange) -> Vec<(SymbolId, TextRange)> {
    let scopes = &module.scopes;
    let mut names = references::names_in_query_strings(module, code);
    for read in scopes.occurrences_in(code).iter().filter(|it| it.role.reads()) {
        let assignments = scopes.bindings(read.symbol).filter(|it| {
            it.role == Role::Bind(Binder::Assignment)
                && module.text(scopes.scope(it.scope).body).contains('@')
        });
        for value in assignments.filter_map(|it| nodes::assigned_value(&module.tree().path_to(it.range))) {
            let is_text =
                value.is_string_literal_expr() || value.is_f_string_expr() || value.is_bin_op_expr();
            let held =
                references::names_in_query_strings(module, value.range()).into_iter().filter(|_| is_text);
            names.extend(held.map(|(name, _)| (name, read.range)));
        }
    }
    let variable = |(name, at)| Some((scopes.lookup(&module.source, scopes.scope_at(at), name)?, at));
    names.into_iter().filter_map(variable).collect()
}

/// Whether the call gets at its caller's variables through a frame, itself or in the function that it names.
pub(crate) fn reads_frame_locals(program: &Program, module: &Module, call: &ast::ExprCall) -> bool {
    let reads_locals =
        |function: Function<'_>| nodes::names_any(function.node, &["f_locals", "getargvalues"]);
    match program.meaning_of(module, &call.func) {
        Some(Meaning::Variable(callee)) if callee.module.path().is_in_project() => {
            mentions(callee.module.source.text(), "f_locals") && Function::all_of(callee).any(reads_locals)
        }
        _ => {
            inspects_stack(program, module, call)
                && Function::around(module, call.range()).is_some_and(reads_locals)
        }
    }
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

/// Whether the project may define a function of that name, which may keep what it is given.
pub(crate) fn may_be_own_method(program: &Program, name: &str) -> bool {
    !program.files_passing(&[name], |text, hit| skim::may_follow(text, hit, "def")).is_empty()
}

/// The generator expressions and key functions that cannot run once `call` has returned.
pub(super) fn consumed_closures(program: &Program, module: &Module, call: &ast::ExprCall) -> Vec<TextRange> {
    let iterable = call.arguments.args.first().filter(|it| it.is_generator_expr());
    let key = call.arguments.find_keyword("key").map(|it| &it.value).filter(|it| it.is_lambda_expr());
    let closures: Vec<_> = iterable.into_iter().chain(key).map(Ranged::range).collect();
    let consumes = || match &*call.func {
        Expr::Attribute(method) => {
            matches!(method.attr.as_str(), "join" | "extend" | "update" | "sort")
                && (method.value.is_literal_expr() || !may_be_own_method(program, &method.attr))
        }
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
