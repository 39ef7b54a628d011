//! Callers for which even a last parameter with a default is a change: they pass whatever the function takes.

use ruff_python_ast::{AnyNodeRef, Expr};

use crate::python::references::{Calls, Reference, is_introspective};

use crate::python::syntax::nodes;
use crate::python::types::{Function, Types, Value};
use crate::python::{Module, glance};
use crate::report::Place;

const PROBES: &str = "what gets the function here may find out what it takes, and pass the new parameter too";
const CATCHES: &str =
    "a caller that gets the function from here may pass a keyword that the new parameter would catch";

/// `may_catch` says that the new parameter could take a keyword that `**kwargs` gets now.
pub(crate) fn doubts<'p>(
    types: &Types<'p>,
    functions: &[Function<'p>],
    may_catch: bool,
    found: &Calls<'p>,
) -> Vec<(Place, &'static str)> {
    let mut doubts = Vec::new();
    for &Function { module, node } in functions {
        let decorators = node.decorator_list.iter().filter(|it| !types.is_transparent(module, it));
        let probing = decorators.filter(|it| probes(types, module, nodes::decorator_callee(it)));
        doubts.extend(probing.map(|it| (module.place(&it.expression), PROBES)));
    }

    let is_probed = |escape: &Reference<'p>| {
        let module = escape.module;
        match module
            .tree()
            .path_to(escape.range)
            .into_iter()
            .rev()
            .find(|node| node.is_expr_call() || node.is_statement())
        {
            Some(AnyNodeRef::ExprCall(call)) => probes(types, module, &call.func),
            _ => is_probing(module.source.text()),
        }
    };
    let is_own_name =
        |escape: &&Reference<'p>| functions.iter().any(|function| function.node.name.range == escape.range);
    for escape in found.escapes.iter().filter(|it| !is_own_name(it)) {
        let reason = if may_catch { Some(CATCHES) } else { is_probed(escape).then_some(PROBES) };
        doubts.extend(reason.map(|reason| (escape.place(), reason)));
    }
    doubts
}

/// Whether the module of `taker`, which may keep the function for later, reads signatures or tries calls out.
fn probes<'p>(types: &Types<'p>, module: &'p Module, taker: &'p Expr) -> bool {
    let homes = types.of(module, taker);
    let mut homes = homes.values().iter().map(|value| match value {
        Value::Function(function, _) => function.module,
        other => other.class().and_then(|it| it.source()).map_or(module, |class| class.module),
    });
    homes.any(|home| is_probing(home.source.text()))
}

fn is_probing(code: &str) -> bool {
    let reads_signatures =
        is_introspective(code) && glance::spells(code, &["import inspect", "from inspect", ".__code__"]);
    reads_signatures || code.contains("TypeError") && glance::spells(code, &["except TypeError:"])
}
