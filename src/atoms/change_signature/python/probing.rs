//! Callers for which even a last parameter with a default is a change: they pass whatever the function takes.

use ruff_python_ast::{AnyNodeRef, Expr};

use super::Definition;
use crate::python::modules::Variable;
use crate::python::references::{Calls, Reference, is_introspective};
use crate::python::signature::Kind;
use crate::python::syntax::nodes;
use crate::python::types::{Function, Types, Value};
use crate::python::{Module, glance};
use crate::report::Place;

const PROBES: &str = "what gets the function here may find out what it takes, and pass the new parameter too";
const CATCHES: &str =
    "a caller that gets the function from here may pass a keyword that the new parameter would catch";

pub(super) fn doubts<'p>(
    types: &Types<'p>,
    definitions: &[Definition<'p>],
    found: &Calls<'p>,
) -> Vec<(Place, &'static str)> {
    let mut doubts = Vec::new();
    for &Definition { function: Function { module, node }, .. } in definitions {
        let decorators = node.decorator_list.iter().filter(|it| !types.is_transparent(module, it));
        let probing = decorators.filter(|it| probes(types, module, nodes::decorator_callee(it)));
        doubts.extend(probing.map(|it| (module.place(&it.expression), PROBES)));
    }
    let may_catch = definitions.iter().any(takes_from_keywords);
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
        |escape: &&Reference<'p>| definitions.iter().any(|it| it.function.node.name.range == escape.range);
    for escape in found.escapes.iter().filter(|it| !is_own_name(it)) {
        let reason = if may_catch { Some(CATCHES) } else { is_probed(escape).then_some(PROBES) };
        doubts.extend(reason.map(|reason| (escape.place(), reason)));
    }
    doubts
}

/// Whether a keyword that the body finds in its `**kwargs` now could go to a new parameter.
fn takes_from_keywords(definition: &Definition<'_>) -> bool {
    let Function { module, node } = definition.function;
    let kwargs = node.parameters.kwarg.as_ref().and_then(|it| Variable::at(module, &it.name));
    definition.change.added().any(|it| !it.is_absorbed && it.kind != Kind::PositionalOnly)
        && kwargs.is_some_and(|it| it.occurrences().any(|occurrence| occurrence.role.reads()))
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
