//! Looks for the tidiest version of the move that loads as the project did.

use super::cargo::Cargo;
use super::draft::{self, Choices, Draft, Loading};
use super::survey::Survey;
use crate::python::Program;
use crate::python::imports::Importer;
use crate::python::imports::load_order::{self, Fault};
use crate::python::scopes::{Binder, Role};
use crate::report::{Code, Refusal};
use crate::text::Change;

/// What taking helpers along costs, beside a [`super::deferral::Deferral`]: less than one import in a function.
const HELPERS_COST: usize = 2;

/// `before` is the project without the new files, which `start` creates.
pub(super) fn best<'p>(before: &Program, survey: &Survey<'p>, start: &Change) -> Result<Draft<'p>, Refusal> {
    let cargo = first_cargo(survey)?;
    let mut fallback = None;
    let mut refusal = None;
    for loading in [Loading::Sorted, Loading::InPlace, Loading::KeepsSource, Loading::ThroughSource] {
        // The last two are for effects; they are no way around a cycle.
        if fallback.is_none() && loading > Loading::InPlace {
            break;
        }
        let choices = Choices { cargo: cargo.clone(), deferred: Vec::new(), loading };
        let (mut draft, after) = match without_cycles(before, survey, choices, start) {
            Ok(found) => found,
            Err(error) if error.code == Code::ImportCycle => {
                refusal.get_or_insert(error);
                continue;
            }
            Err(error) => return Err(error),
        };
        match load_order::disturbed_effect(before, &after, &Importer::preview(&draft.change)?) {
            None => return Ok(draft),
            Some(effect) => draft.doubts.push((effect.place, effect.reason)),
        }
        fallback.get_or_insert(draft);
    }
    fallback.ok_or_else(|| {
        refusal.unwrap_or_else(|| Refusal::new(Code::Internal, "no version of the move was drafted"))
    })
}

/// What has to move in any case. A script cannot lend its definitions: importing it would run it again.
fn first_cargo<'p>(survey: &Survey<'p>) -> Result<Cargo<'p>, Refusal> {
    let cargo = &survey.cargo;
    let needs = cargo.own_needs();
    let is_used = cargo.left_behind(cargo.variables[0]).next().is_some();
    if needs.is_empty() || !is_used || !survey.is_script() {
        return Ok(cargo.clone());
    }
    if let Some(cargo) = with_helpers(survey, cargo, true) {
        return Ok(cargo);
    }
    let holds_no_state = |cargo: &Cargo<'_>| {
        let is_plain = |it: &&ruff_python_ast::Stmt| {
            it.is_function_def_stmt() || it.as_assign_stmt().is_some_and(|it| it.value.is_literal_expr())
        };
        let is_constant = |it: &crate::python::modules::Variable<'_>| it.bindings().count() == 1;
        cargo.statements.iter().filter(|it| !survey.cargo.holds(**it)).all(is_plain)
            && cargo.variables.iter().all(is_constant)
    };
    if !survey.acts_on_world() && cargo.with_all_needs().is_ok_and(|it| holds_no_state(&it)) {
        return Ok(cargo.clone());
    }
    let (source, target) = (survey.source().path(), survey.target.path());
    let message = format!(
        "{source} runs as a script, and in the cycle {source} -> {target} -> {source} it would run a second time; {}",
        advice(cargo)
    );
    let bindings = needs.iter().filter_map(|it| it.bindings().next());
    Err(bindings.fold(Refusal::new(Code::ImportCycle, message), |refusal, it| {
        refusal.related(survey.source().place(it), "the moved code needs this")
    }))
}

/// A draft after which every module can still be imported first, and the project after it.
fn without_cycles<'p>(
    before: &Program,
    survey: &Survey<'p>,
    mut choices: Choices<'p>,
    start: &Change,
) -> Result<(Draft<'p>, Program), Refusal> {
    let mut first_refusal = None;
    loop {
        choices.cargo.require_same_values(survey.program)?;
        let mut draft = draft::write(survey, &choices, start)?;
        let change = Importer::preview(&draft.change)?;
        let after = before.after(&change);
        let Some(fault) = load_order::new_fault(before, &after, &change) else {
            let helpers: Vec<_> =
                choices.cargo.variables[1..].iter().map(|it| format!("`{}`", it.name())).collect();
            if !helpers.is_empty() {
                draft.warnings.push(format!(
                    "{} moved too, since only `{}` uses it",
                    helpers.join(", "),
                    choices.cargo.name()
                ));
            }
            return Ok((draft, after));
        };
        let refusal = first_refusal.take().unwrap_or_else(|| fault.refusal(&advice(&survey.cargo)));
        if !avoid(survey, &mut choices, &draft, &fault) {
            return Err(refusal);
        }
        first_refusal = Some(refusal);
    }
}

/// Chooses the cheapest way to do without one new import on the cycle. False if there is none left.
fn avoid<'p>(survey: &Survey<'p>, choices: &mut Choices<'p>, draft: &Draft<'p>, fault: &Fault<'_>) -> bool {
    let is_on_cycle = |edge: &&draft::Edge<'p>| fault.passes(edge.importer.path(), &edge.loaded);
    let is_open = |edge: &&draft::Edge<'p>| {
        !choices.deferred.iter().any(|it| it.0 == edge.importer && it.1 == edge.loaded)
    };
    let cost = |edge: &draft::Edge<'p>| {
        let same = draft.edges.iter().filter(|it| it.importer == edge.importer && it.loaded == edge.loaded);
        same.map(|it| it.cost).sum::<Option<usize>>()
    };
    let cheapest = draft
        .edges
        .iter()
        .filter(is_on_cycle)
        .filter(is_open)
        .filter_map(|it| Some((cost(it)?, it)))
        .min_by_key(|it| it.0);
    let needs_source = draft
        .edges
        .iter()
        .filter(is_on_cycle)
        .any(|it| it.importer == survey.target && it.loaded == *survey.source().path());
    if needs_source
        && cheapest.is_none_or(|it| it.0 > HELPERS_COST)
        && let Some(cargo) = with_helpers(survey, &choices.cargo, cheapest.is_none())
    {
        choices.cargo = cargo;
        return true;
    }
    choices.deferred.extend(cheapest.map(|(_, edge)| (edge.importer, edge.loaded.clone())));
    cheapest.is_some()
}

/// The cargo with all that it needs from the source, if nothing else uses that. Public names go only if `any` may.
fn with_helpers<'p>(survey: &Survey<'p>, cargo: &Cargo<'p>, any: bool) -> Option<Cargo<'p>> {
    let all = cargo.with_all_needs().ok()?;
    let helpers = &all.variables[cargo.variables.len()..];
    let is_private = |it: &crate::python::modules::Variable<'p>| {
        any || it.name().starts_with('_') || it.bindings().all(|it| it.role == Role::Bind(Binder::TypeAlias))
    };
    let can_go =
        !helpers.is_empty() && helpers.iter().all(|it| is_private(it) && all.owns(survey.program, *it));
    (can_go && survey.require_room(&all).is_ok()).then_some(all)
}

fn advice(cargo: &Cargo<'_>) -> String {
    let needs = cargo
        .with_all_needs()
        .map_or_else(|_| cargo.own_needs(), |all| all.variables[cargo.variables.len()..].to_vec());
    let names: Vec<_> = needs.iter().take(12).map(|it| format!("`{}`", it.name())).collect();
    match names.len() {
        0 => "choose a file that does not import this one's users or what it needs".to_owned(),
        shown => format!(
            "{}{} would have to move too; move that first",
            names.join(", "),
            if shown < needs.len() { " and more" } else { "" }
        ),
    }
}
