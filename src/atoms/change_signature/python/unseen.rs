//! Callers that cannot be edited: Python itself, libraries, decorators, and whoever is handed the function.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::{Definition, Work, callbacks};
use crate::atoms::python::Context;
use crate::libraries::python::Grammar;
use crate::python::callers::{constructors, decorators, probing};
use crate::python::frameworks::{Aspect, Sighting, requests};
use crate::python::libraries::Observer;
use crate::python::modules::Variable;
use crate::python::references::{self, Calls, Reference};
use crate::python::signature::{Kind, Signature};
use crate::python::syntax::{names, nodes};
use crate::python::types::Function;
use crate::python::{conventions, pytest};
use crate::report::{Code, Place, Refusal};
use crate::text::{Ranged, TextRange};

/// Refuses if Python or a library calls the function with the old parameters.
pub(super) fn require_own<'p>(
    cx: &Context<'p>,
    function: Function<'p>,
    found: &Calls<'p>,
) -> Result<(), Refusal> {
    let (name, owner) = (function.name(), function.owner());
    let is_special = names::is_dunder(name) && !matches!(name, "__init__" | "__new__");
    let library =
        found.overridden.first().copied().or_else(|| conventions::any_dispatcher(&cx.types, owner?, name));
    let (code, caller) = match library {
        _ if is_special || function.is_property() => (Code::NameIsBehavior, "Python".to_owned()),
        Some(class) => (Code::LibrarySymbol, format!("the library of `{}`", class.name())),
        None => return Ok(()),
    };
    let message = format!(
        "{caller} calls `{name}` with the parameters that it has now; only add parameters with a default, at the end"
    );
    Refusal::new(code, message).at(function.module.place(&function.node.name)).unless_accepted()
}

/// Asks about each place from which the function may be called unseen, if the change can matter to it.
pub(super) fn settle<'p>(
    cx: &mut Context<'p>,
    work: &mut Work<'_, 'p>,
    definitions: &[Definition<'p>],
    found: &Calls<'p>,
) -> Result<(), Refusal> {
    let named = &definitions[0];
    if named.change.is_compatible() && named.change.added().next().is_some() {
        let functions: Vec<_> = definitions.iter().map(|definition| definition.function).collect();
        let may_catch = definitions.iter().any(takes_from_keywords);
        for (place, reason) in probing::doubts(&cx.types, &functions, may_catch, found) {
            cx.ask_unless_it_breaks(place, reason)?;
        }
    }
    let observer = definitions.iter().find_map(|definition| observer_of(cx, definition));
    if let Some(observer) = &observer {
        cx.ask_unless_it_breaks(observer.place(), &observer.reason("its parameters"))?;
    }
    let is_asked = |place: &Place| {
        observer.as_ref().is_some_and(|observer| {
            *observer.module.path() == place.source.path && observer.range.contains_range(place.range)
        })
    };
    if named.change.spares_calls() {
        return Ok(());
    }
    let indifferent = indifferent(cx, named);
    let is_spared = |module, range| {
        indifferent.iter().any(|seen| seen.module == module && seen.range.contains_range(range))
    };
    let is_handed_over = |escape: &Reference<'p>| {
        indifferent.iter().any(|seen| seen.module == escape.module && seen.is_given(escape.range))
    };
    let escapes = || found.escapes.iter().filter(|it| !is_plain_mock(it) && !is_handed_over(it));
    for definition in definitions {
        let removed = definition.change.removed().next().map(|parameter| parameter.name.as_str());
        for (range, reason) in decorators::doubts(&cx.types, definition.function, removed) {
            let place = definition.function.module.place(range);
            if !is_asked(&place) && !is_spared(definition.function.module, range) {
                cx.ask_unless_it_breaks(place, &reason)?;
            }
        }
    }
    if named.change.is_compatible() {
        // Old calls go on working, but a stand-in would be passed the new value.
        let mut stand_ins = escapes().filter(|it| is_replacement(it));
        return stand_ins.try_for_each(|it| callbacks::settle(cx, work, definitions, it));
    }
    require_own(cx, named.function, found)?;
    for escape in escapes() {
        callbacks::settle(cx, work, definitions, escape)?;
    }
    let mut frameworks: Vec<_> = definitions.iter().flat_map(|it| framework_doubts(cx, it)).collect();
    frameworks.retain(|(place, _)| !is_asked(place));
    frameworks.sort_by_cached_key(|(place, _)| place.to_string());
    frameworks.dedup_by_key(|(place, _)| place.to_string());
    for (place, reason) in found.outside_python.iter().chain(&frameworks) {
        cx.ask_unless_it_breaks(place.clone(), reason)?;
    }
    found.warnings.iter().for_each(|warning| cx.warn(warning));
    Ok(())
}

/// What sees a class may read the parameters of its constructor.
fn observer_of<'p>(cx: &Context<'p>, definition: &Definition<'p>) -> Option<Observer<'p>> {
    let function = definition.function;
    let aspect = if only_order_changes(cx, definition) { Aspect::ParameterOrder } else { Aspect::Signature };
    let constructed = function.owner().filter(|_| matches!(function.name(), "__init__" | "__new__"));
    Observer::of_function(&cx.types, function, aspect)
        .or_else(|| Observer::of_class(&cx.types, constructed?, aspect))
}

/// Whether the parameters only change places, and the dependencies that fill them run in the order that they did.
fn only_order_changes<'p>(cx: &Context<'p>, definition: &Definition<'p>) -> bool {
    let order = |list: &Signature| {
        requests::dependencies(&cx.types, definition.function, list.iter().map(|it| it.name.as_str()))
    };
    let change = &definition.change;
    change.only_reorders() && order(&change.old) == order(&change.new)
}

/// Where a library gets the function that passes by keyword whatever changes its place.
fn indifferent<'p>(cx: &Context<'p>, definition: &Definition<'p>) -> Vec<Sighting<'p>> {
    let (function, change) = (definition.function, &definition.change);
    let variable = function.variable().filter(|_| function.owner().is_none());
    let Some(variable) = variable.filter(|_| only_order_changes(cx, definition)) else { return Vec::new() };
    let fixed = change.old.iter().zip(change.new.iter()).take_while(|(old, new)| old == new).count();
    // Without a named part, a URL's groups are passed by position.
    let names_parts =
        |route: &Sighting<'p>| route.first_string().is_some_and(|url| url.value.to_str().contains('>'));
    let mut all = Sighting::decorators(&cx.types, function);
    let handovers = Sighting::handovers(&cx.types, variable).into_iter();
    all.extend(handovers.filter(|seen| seen.model.invokes));
    all.retain(|seen| {
        seen.model.by_keyword
            && seen.model.by_position <= fixed
            && (!seen.is(Grammar::Route) || names_parts(seen))
    });
    all
}

/// Whether something else may be put in the function's place here: by a binding, a store or a patch.
fn is_replacement(escape: &Reference<'_>) -> bool {
    match escape.module.tree().path_to(escape.range).pop() {
        Some(AnyNodeRef::ExprName(it)) => !it.ctx.is_load(),
        Some(AnyNodeRef::ExprAttribute(it)) => !it.ctx.is_load(),
        Some(AnyNodeRef::StringLiteral(_) | AnyNodeRef::Keyword(_)) => true,
        Some(AnyNodeRef::ExprCall(it)) => {
            matches!(nodes::last_name(&it.func), Some("setattr" | "__setattr__"))
        }
        Some(AnyNodeRef::ExprSubscript(it)) => it.ctx.is_store(),
        _ => false,
    }
}

/// Whether a mock is patched in here that takes any arguments, and that nobody asks about them.
fn is_plain_mock(escape: &Reference<'_>) -> bool {
    let (module, path) = (escape.module, escape.module.tree().path_to(escape.range));
    let [.., holder, AnyNodeRef::ExprCall(patch), _, _, AnyNodeRef::StringLiteral(name)] = path[..] else {
        return false;
    };
    let test_at = |at| Function::around(module, at).filter(|function| function.name().starts_with("test"));
    // A test's mock can get to the file's helpers, but not to another test.
    let is_never_checked = || {
        let Some(test) = test_at(escape.range) else { return false };
        references::mock_checks(module).all(|check| test_at(check).is_some_and(|other| other != test))
    };
    let is_nameless = matches!(holder, AnyNodeRef::WithItem(item) if item.optional_vars.is_none());
    let only_returns = |call: &ast::ExprCall| {
        call.arguments.keywords.iter().all(|keyword| keyword.arg.as_deref() == Some("return_value"))
    };
    let is_plain = |replacement: &Expr| {
        replacement.as_call_expr().is_some_and(|mock| {
            matches!(nodes::last_name(&mock.func), Some("Mock" | "MagicMock" | "AsyncMock"))
                && mock.arguments.args.is_empty()
                && only_returns(mock)
        })
    };
    let callee = nodes::dotted_name(&patch.func).unwrap_or_default();
    (is_nameless || is_never_checked())
        && callee.split('.').any(|part| part == "patch")
        && only_returns(patch)
        && patch.arguments.args.iter().filter(|argument| argument.start() > name.end()).all(is_plain)
}

fn framework_doubts<'p>(cx: &Context<'p>, definition: &Definition<'p>) -> Vec<(Place, String)> {
    let function @ Function { module, node } = definition.function;
    let mut doubts = constructors::doubts(&cx.types, definition.function);
    let constructed = function.owner().filter(|_| matches!(function.name(), "__init__" | "__new__"));
    let (called, is_member) =
        constructed.map_or((function.name(), function.owner().is_some()), |it| (it.name(), false));
    let generated = references::generated_calls(cx.program, called, is_member).into_iter();
    doubts.extend(
        generated.map(|(module, range)| (module.place(range), "this string may be run as code".to_owned())),
    );
    if pytest::is_called_by_pytest(module, node) {
        let reason = "pytest calls it, and sets up a fixture for each parameter, in their order";
        doubts.push((module.place(&node.name), reason.to_owned()));
    }
    let hidden = function.owner().and_then(|it| cx.types.hierarchy(it).hidden_base);
    if let Some((home, base)) = hidden.filter(|_| !names::is_class_private(&node.name)) {
        doubts.push((home.place(base), format!("this base cannot be read, and may call `{}`", node.name)));
    }
    doubts
}

/// Asks where an override does more with its `*args` or `**kwargs` than pass them on to the same method.
pub(super) fn settle_variadics(
    cx: &mut Context<'_>,
    definition: &Definition<'_>,
    found: &Calls<'_>,
) -> Result<(), Refusal> {
    let Function { module, node } = definition.function;
    if definition.change.absorbed_part().spares_calls() {
        return Ok(());
    }
    let is_passed_on = |read: TextRange| match module.tree().path_to(read)[..] {
        [.., AnyNodeRef::ExprCall(call), _, AnyNodeRef::ExprStarred(_) | AnyNodeRef::Keyword(_), _] => {
            found.calls.iter().any(|it| std::ptr::eq(it.node, call))
                || definition.function.name() == "__new__" && nodes::last_name(&call.func) == Some("__new__")
        }
        _ => false,
    };
    let variadics = node.parameters.vararg.iter().chain(&node.parameters.kwarg);
    let reads =
        variadics.filter_map(|it| Variable::at(module, &it.name)).flat_map(|it| it.occurrences().skip(1));
    reads.filter(|read| !is_passed_on(read.range)).try_for_each(|read| {
        cx.ask_unless_it_breaks(
            module.place(read),
            &format!("`{}` will hold other arguments than it does now", module.text(read)),
        )
    })
}

/// Whether a keyword that the body finds in its `**kwargs` now could go to a new parameter.
fn takes_from_keywords(definition: &Definition<'_>) -> bool {
    let Function { module, node } = definition.function;
    let kwargs = node.parameters.kwarg.as_ref().and_then(|it| Variable::at(module, &it.name));
    definition.change.added().any(|it| !it.is_absorbed && it.kind != Kind::PositionalOnly)
        && kwargs.is_some_and(|it| it.occurrences().any(|occurrence| occurrence.role.reads()))
}
