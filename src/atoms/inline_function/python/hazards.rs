//! What works differently in the caller's frame than in one of its own, and has no remedy.

use ruff_python_ast::AnyNodeRef;

use super::Round;
use super::expansion::Expansion;
use crate::atoms::python::Context;
use crate::python::effects::lifetimes;
use crate::python::glance;
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Occurrence, Role, ScopeId};
use crate::python::types::Function;
use crate::report::{Code, Refusal};
use crate::rewrite::python::{excerpt, refusal, transplant};
use crate::text::{Ranged, TextRange, mentions};

/// Where in the callee the trouble is, and what it is.
type Hazard = (Code, TextRange, &'static str);

/// `code` is what the call becomes.
pub(super) fn check<'p>(
    cx: &Context<'p>,
    round: &mut Round<'p>,
    expansion: &Expansion<'_, 'p>,
    code: &str,
) -> Result<(), Refusal> {
    let (callee, site) = (expansion.callee, expansion.site);
    let hazard = needs_own_class(expansion)
        .or_else(|| needs_own_variables(expansion))
        .or_else(|| needs_own_name(expansion))
        .or_else(|| changes_kind(expansion, code))
        .or_else(|| needs_own_frame(cx, expansion));
    if let Some((code, at, problem)) = hazard {
        let message = format!("{} {problem}; keep `{}`", excerpt(callee.module, at), callee.name());
        return Err(site.refusal(code, message).related(callee.module.place(at), "this one"));
    }
    if !expansion.has_variables() || site.scope == ScopeId::MODULE {
        return Ok(());
    }
    let find = || transplant::introspection(cx.program, site.module, site.scope);
    round.introspections.entry((site.module, site.scope)).or_insert_with(find).map_or(Ok(()), |call| {
        refusal(
            Code::NameIsBehavior,
            site.module,
            call,
            format!("would see the variables of `{}`; keep the function", callee.name()),
        )
        .unless_accepted()
    })
}

/// `super()` and `__class__` mean the class that they are written in, and the first parameter.
fn needs_own_class(expansion: &Expansion<'_, '_>) -> Option<Hazard> {
    let (callee, site) = (expansion.callee, expansion.site);
    let tied =
        callee.body.iter().find_map(transplant::bare_super).or_else(|| read_of(expansion, &["__class__"]))?;
    let own = Function::around(callee.module, callee.node.name.range);
    let caller = Function::around(site.module, site.range)
        .filter(|it| it.scope() == Some(site.module.scopes.scope_at(site.range)));
    let receiver = own.and_then(Function::receiver).and_then(|it| Variable::at(callee.module, &it.name));
    let passed =
        expansion.substituted.iter().find(|it| it.parameter == receiver).map(|it| it.code.to_string());
    let is_same = caller.and_then(Function::owner) == own.and_then(Function::owner)
        && caller.and_then(Function::receiver).is_some_and(|it| Some(it.name.as_str()) == passed.as_deref());
    (!is_same).then_some((
        Code::NameCapture,
        tied,
        "works only in a method of its own class, on that method's receiver",
    ))
}

/// Each call starts with new variables; the turns of a loop do not.
fn needs_own_variables(expansion: &Expansion<'_, '_>) -> Option<Hazard> {
    let captured = expansion.capture().filter(|_| expansion.site.is_in_loop());
    let captured = captured.map(|at| {
        (
            Code::NameCapture,
            at,
            "is a new variable for the closure of each call, but the turns of a loop would share one",
        )
    });
    let probed =
        read_of(expansion, &["NameError", "UnboundLocalError"]).filter(|_| expansion.has_variables());
    captured.or(probed.map(|at| {
        (Code::NameCapture, at, "may wait for a variable that an earlier call would have left assigned")
    }))
}

/// A function or class that is given another name shows it.
fn needs_own_name(expansion: &Expansion<'_, '_>) -> Option<Hazard> {
    let (home, module) = (expansion.callee.module, expansion.site.module);
    let reads_names = [home, module]
        .iter()
        .any(|it| mentions(it.source.text(), "__name__") && glance::spells(it.source.text(), &[".__name__"]));
    let is_handed_out = |at| {
        matches!(
            home.tree().path_to(at)[..],
            [.., AnyNodeRef::StmtReturn(_) | AnyNodeRef::ExprAttribute(_), _]
        )
    };
    let mut definitions = expansion.callee.occurrences().iter().filter(|it| match it.role {
        Role::Bind(Binder::Function) => {
            reads_names && home.scopes.occurrences_of(it.symbol).any(|it| is_handed_out(it.range))
        }
        role => role == Role::Bind(Binder::Class),
    });
    let renamed = definitions.find(|name| expansion.edits.replaces(name.range))?;
    Some((
        Code::NameCollision,
        renamed.range,
        "is a name that the caller uses, and a definition shows its name",
    ))
}

/// Without its `yield` a function is no generator, and without its `await` a generator is not asynchronous.
fn changes_kind(expansion: &Expansion<'_, '_>, code: &str) -> Option<Hazard> {
    let site = expansion.site;
    let is_lost = match site.path.last()? {
        AnyNodeRef::ExprYieldFrom(_) => !mentions(code, "yield"),
        AnyNodeRef::ExprAwait(_) => {
            site.path.iter().any(|it| it.is_expr_generator()) && !mentions(code, "await")
        }
        _ => false,
    };
    is_lost.then_some((
        Code::ControlFlow,
        expansion.callee.node.name.range,
        "would not suspend here, which changes the kind of the code around the call",
    ))
}

fn needs_own_frame<'p>(cx: &Context<'p>, expansion: &Expansion<'_, 'p>) -> Option<Hazard> {
    let (callee, site) = (expansion.callee, expansion.site);
    if let Some(at) = read_of(expansion, &["globals"]).filter(|_| site.module != callee.module) {
        return Some((Code::NameIsBehavior, at, "would give the variables of another module"));
    }
    let is_shared = |it: &&Occurrence| {
        it.role == Role::Nonlocal && callee.module.scopes.symbol(it.symbol).scope == callee.scope
    };
    if let Some(declared) =
        callee.occurrences().iter().find(is_shared).filter(|_| site.scope == ScopeId::MODULE)
    {
        return Some((
            Code::NameCapture,
            declared.range,
            "is declared `nonlocal`, and would have no function around it",
        ));
    }
    let is_done_with = |local: Variable<'p>| {
        local.occurrences().any(|occurrence| match callee.module.tree().path_to(occurrence.range)[..] {
            [.., AnyNodeRef::ExprAttribute(method), _] => matches!(method.attr.as_str(), "close" | "cleanup"),
            [
                ..,
                AnyNodeRef::StmtReturn(_)
                | AnyNodeRef::WithItem(_)
                | AnyNodeRef::ExprAwait(_)
                | AnyNodeRef::StmtFor(_),
                _,
            ] => true,
            _ => false,
        })
    };
    let is_last = site.statement.is_stmt_return();
    let mut bindings =
        callee.locals().filter(|local| !is_last && !is_done_with(*local)).flat_map(Variable::bindings);
    let lingering = bindings.find(|binding| lifetimes::keeps_alive(&cx.types, callee.module, binding))?;
    Some((
        Code::EvaluationOrder,
        lingering.range,
        "is freed when the call ends, and would live on in the caller",
    ))
}

/// Where the body reads one of `names`.
fn read_of(expansion: &Expansion<'_, '_>, names: &[&str]) -> Option<TextRange> {
    let callee = expansion.callee;
    callee.occurrences().iter().find(|it| names.contains(&callee.module.text(*it))).map(Ranged::range)
}
