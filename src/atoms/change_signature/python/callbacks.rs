//! A function that is handed on as a value. If all that gets the value can be read and only calls it, the change
//! may not matter, or a lambda with the old parameters stands in for it. Elsewhere the lambda needs consent.

use ruff_python_ast::{AnyNodeRef, Expr};

use super::arrangement::{Arrangement, Origin};
use super::{Definition, Work};
use crate::atoms::python::Context;
use crate::python::Module;
use crate::python::callers::callbacks;
use crate::python::modules::Variable;
use crate::python::references::Reference;
use crate::python::scopes::ScopeKind;
use crate::python::signature::{Feed, Form, Kind, Signature};
use crate::python::syntax::precedence;
use crate::python::types::{Types, Value};
use crate::report::{Grade, Refusal};
use crate::text::{Ranged, Snippet};

pub(super) fn settle<'p>(
    cx: &mut Context<'p>,
    work: &mut Work<'_, 'p>,
    definitions: &[Definition<'p>],
    escape: &Reference<'p>,
) -> Result<(), Refusal> {
    let (module, Grade::Uncertain(reason)) = (escape.module, &escape.grade) else { return Ok(()) };
    let Some(value) =
        handed_on(&cx.types, definitions, escape).filter(|_| work.supplier.is_alike_everywhere())
    else {
        return cx.ask_unless_it_breaks(escape.place(), reason);
    };
    let definitions = &work.definitions_at(cx, definitions, module.place(value))?;
    // A lambda reads the name when it is called, and by then a loop may have bound it again.
    let is_bound_once = root(module, value).is_some_and(|it| it.bindings().all(|it| !it.conditional));
    let calls = callbacks::calls_of(&cx.types, module, value.range(), is_bound_once);
    let changes: Vec<_> = definitions.iter().map(|definition| &definition.change).collect();
    let is_spared = |call: &Vec<Form>| {
        !call.contains(&Form::Unpacked)
            && Arrangement::all(call, changes[0], &changes).first().is_some_and(|it| it.is_unchanged(call))
    };
    if calls.as_ref().is_some_and(|calls| calls.iter().all(is_spared)) {
        return Ok(());
    }
    let Some((parameters, arrangement)) = adapter(module, value, definitions, calls.as_deref()) else {
        return cx.ask_unless_it_breaks(escape.place(), reason);
    };
    let grade = match calls {
        Some(_) => Grade::Inferred(
            "what gets the function here only calls it, so a lambda keeps the old parameters".to_owned(),
        ),
        None => escape.grade.clone(),
    };
    if cx.decide(escape.place(), &grade) {
        let arrangement = work.spelled(cx, arrangement, module, value.range())?;
        let code = lambda(module, value, &definitions[0].change.old, &parameters, &arrangement);
        let (range, code) = precedence::fit(module, value.range(), code, cx.program.environment().version)?;
        work.edits.replace(module, range, code);
    }
    Ok(())
}

/// The expression at the escape, if it is surely the function, with its receiver if it has one.
fn handed_on<'p>(
    types: &Types<'p>,
    definitions: &[Definition<'p>],
    escape: &Reference<'p>,
) -> Option<&'p Expr> {
    let [.., parent, own] = escape.module.tree().path_to(escape.range)[..] else { return None };
    let is_read = own.expr_name().map(|it| it.ctx).or(own.expr_attribute().map(|it| it.ctx))?.is_load();
    let value = precedence::expression_at(escape.module, own.range())?;
    let is_ours = |it: &Value<'p>| match it {
        Value::Function(function, receiver) => {
            receiver.is_some() == function.receiver().is_some()
                && definitions.iter().any(|definition| definition.function == *function)
        }
        _ => false,
    };
    let found = types.of(escape.module, value);
    let is_value = is_read && !matches!(parent, AnyNodeRef::Decorator(_) | AnyNodeRef::ExprAttribute(_));
    (is_value && found.is_known() && found.values().iter().all(is_ours)).then_some(value)
}

/// The parameters and the call of a lambda that can take the place of `value`.
/// If all its `calls` are known, it only has to suit those.
fn adapter(
    module: &Module,
    value: &Expr,
    definitions: &[Definition<'_>],
    calls: Option<&[Vec<Form>]>,
) -> Option<(Vec<String>, Arrangement)> {
    let (change, name) = (&definitions[0].change, root(module, value)?);
    let is_steady = name.bindings().count() <= 1
        && module.scopes.scope(module.scopes.scope_at(value.range())).kind != ScopeKind::Class
        && !change.old.has(name.name());
    let is_plain = change.old.iter().all(|it| it.kind == Kind::Either)
        && definitions.iter().all(|it| it.change.old == change.old && !it.function.node.is_async);
    let parameters = old_parameters(&change.old, calls).filter(|_| is_steady && is_plain)?;
    let arrangement =
        Arrangement::all(&vec![Form::Positional; parameters.len()], change, &[]).into_iter().next()?;
    let is_hidden = |origin: &Origin| matches!(origin, Origin::Literal(text) if text.split('.').next().is_some_and(|root| change.old.has(root)));
    (!arrangement.0.iter().any(|(origin, _)| is_hidden(origin))).then_some((parameters, arrangement))
}

fn lambda(
    module: &Module,
    value: &Expr,
    old: &Signature,
    parameters: &[String],
    arrangement: &Arrangement,
) -> Snippet {
    let arguments = arrangement.0.iter().map(|(origin, form)| {
        let passed = match origin {
            Origin::Argument(index) => &old.0[*index].name,
            Origin::Literal(text) => text,
        };
        if let Form::Keyword(name) = form { format!("{name}={passed}") } else { passed.clone() }
    });
    let header = format!("lambda {}", parameters.join(", "));
    let callee = Snippet::from(header.trim_end()).then(": ").then(module.copy(value));
    callee.then(Snippet::join(arguments, ", ").parenthesized())
}

/// As a lambda writes them. A default that is no literal cannot be repeated, so each call must pass its
/// parameter, or none may pass that one or a later one.
fn old_parameters(old: &Signature, calls: Option<&[Vec<Form>]>) -> Option<Vec<String>> {
    let feeds: Option<Vec<_>> = calls.and_then(|calls| calls.iter().map(|call| old.bind(call)).collect());
    let feeds = feeds.filter(|it| it.iter().flatten().all(|it| matches!(it, Feed::Parameter(_))));
    let passing =
        |name: &str| Some(feeds.as_ref()?.iter().filter(|it| it.contains(&Feed::Parameter(name))).count());
    let count = old
        .iter()
        .rposition(|it| it.default.is_none() || passing(&it.name) != Some(0))
        .map_or(0, |it| it + 1);
    let is_always_passed = |name: &str| feeds.is_some() && passing(name) == feeds.as_ref().map(Vec::len);
    let required =
        old.iter().rposition(|it| it.default.is_none() || is_always_passed(&it.name)).map_or(0, |it| it + 1);
    let written = old.iter().take(count).enumerate().map(|(index, it)| match index < required {
        true => (it.default.is_none() || is_always_passed(&it.name)).then(|| it.name.clone()),
        false => Some(format!("{}={}", it.name, it.literal_default()?)),
    });
    written.collect()
}

fn root<'p>(module: &'p Module, value: &Expr) -> Option<Variable<'p>> {
    Variable::at(module, value.as_attribute_expr().map_or(value, |it| &it.value).as_name_expr()?)
}
