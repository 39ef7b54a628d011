//! Looks for the tidiest version of the move that loads as the project did.

use ruff_python_ast::Stmt;

use super::deferral;
use super::draft::{self, Choices, Draft, Loading};
use super::moved_code::MovedCode;
use super::survey::Survey;
use crate::atoms::python::Context;
use crate::plan::Helpers;
use crate::python::imports::load_order::{self, Fault};
use crate::python::imports::{Importer, scripts};
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Role};
use crate::python::{Program, stdlib};
use crate::report::{Code, Refusal};
use crate::text::Change;

/// What taking helpers along costs, beside a [`super::deferral::Deferral`]: less than one import in a function.
const HELPERS_COST: usize = 2;

/// The most that deferring an import may cost which the move did not add: three imports in functions.
const MOST_OLD_COST: usize = 12;

/// More imports in functions are clutter, which one import in the middle of a file avoids.
const MOST_INNER_IMPORTS: usize = 3;

/// `start` creates the new files, which the program of `cx` lacks.
pub(super) fn best<'p>(cx: &Context<'_>, survey: &Survey<'p>, start: &Change) -> Result<Draft<'p>, Refusal> {
    let wider = super::helpers::taken_along(cx, survey).map(|moved| tidiest(cx, survey, &moved, start));
    match wider {
        Some(Ok(draft)) if draft.doubts.is_empty() => Ok(draft),
        Some(asked_for) if survey.helpers == Some(Helpers::Take) => asked_for,
        _ => tidiest(cx, survey, &survey.moved, start),
    }
}

fn tidiest<'p>(
    cx: &Context<'_>,
    survey: &Survey<'p>,
    moved: &MovedCode<'p>,
    start: &Change,
) -> Result<Draft<'p>, Refusal> {
    let moved = least_to_move(survey, moved)?;
    let (mut found, mut is_disturbed) = (None::<Result<Draft<'p>, Refusal>>, false);
    for loading in loadings() {
        let is_stuck = matches!(found, Some(Err(_)));
        // The untidy versions are tried only against the trouble that each is for.
        if loading.keeps_source && !is_disturbed || loading.needs_late && !is_stuck {
            continue;
        }
        let choices =
            Choices { moved: moved.clone(), deferred: Vec::new(), deferred_old: Vec::new(), loading };
        let (mut draft, after) = match without_cycles(cx, survey, choices, start) {
            Ok(result) => result,
            // Other versions differ only in how modules load, so they would be refused too.
            Err(refusal) if found.is_none() && refusal.code != Code::ImportCycle => return Err(refusal),
            Err(refusal) => {
                found.get_or_insert(Err(refusal));
                continue;
            }
        };
        let effect = load_order::disturbed_effect(cx.program, &after, &Importer::preview(&draft.change)?);
        is_disturbed |= effect.is_some();
        draft.doubts.extend(effect.map(|it| (it.place, it.reason)));
        if flaws(&draft) == (0, false, false) {
            return Ok(draft);
        } else if !matches!(&found, Some(Ok(best)) if flaws(best) <= flaws(&draft)) {
            found = Some(Ok(draft));
        }
    }
    found.unwrap_or_else(|| Err(Refusal::new(Code::Internal, "no version of the move was tried")))
}

/// The tidiest first.
fn loadings() -> [Loading; 7] {
    let in_place = Loading { in_place: true, ..Loading::default() };
    let at_definition = Loading { at_definition: true, ..in_place };
    [
        Loading::default(),
        in_place,
        Loading { keeps_source: true, ..in_place },
        at_definition,
        Loading { keeps_source: true, ..at_definition },
        Loading { needs_late: true, ..in_place },
        Loading { needs_late: true, ..at_definition },
    ]
}

fn flaws(draft: &Draft<'_>) -> (usize, bool, bool) {
    (draft.doubts.len(), draft.unpublishes, draft.inner_imports > MOST_INNER_IMPORTS)
}

/// What has to move in any case. A script cannot lend its definitions: importing it would run it again.
fn least_to_move<'p>(survey: &Survey<'p>, moved: &MovedCode<'p>) -> Result<MovedCode<'p>, Refusal> {
    let needs = moved.own_needs();
    let is_used = moved.variables.iter().any(|&own| moved.left_behind(own).next().is_some());
    if needs.is_empty() || !is_used || !scripts::is_script(survey.program, survey.source()) {
        return Ok(moved.clone());
    }
    if let Some(moved) = with_helpers(survey, moved, true) {
        return Ok(moved);
    }
    let holds_no_state = |moved: &MovedCode<'_>| {
        let is_plain = |it: &&Stmt| {
            it.is_function_def_stmt() || it.as_assign_stmt().is_some_and(|it| it.value.is_literal_expr())
        };
        let is_constant = |it: &Variable<'_>| it.bindings().count() == 1;
        moved.statements.iter().filter(|statement| !survey.moved.holds(**statement)).all(is_plain)
            && moved.variables.iter().all(is_constant)
    };
    if scripts::first_act(survey.program, survey.source()).is_none()
        && moved.with_all_needs().is_ok_and(|it| holds_no_state(&it))
    {
        return Ok(moved.clone());
    }
    let (source, target) = (survey.source().path(), survey.target.path());
    let message = format!(
        "{source} runs as a script, and in the cycle {source} -> {target} -> {source} it would run a second time; {}",
        advice(moved)
    );
    let bindings = needs.iter().filter_map(|need| need.bindings().next());
    Err(bindings.fold(Refusal::new(Code::ImportCycle, message), |refusal, it| {
        refusal.related(survey.source().place(it), "the moved code needs this")
    }))
}

/// A draft after which every module can still be imported first, and the project after it.
fn without_cycles<'p>(
    cx: &Context<'_>,
    survey: &Survey<'p>,
    mut choices: Choices<'p>,
    start: &Change,
) -> Result<(Draft<'p>, Program), Refusal> {
    let mut first_refusal = None;
    loop {
        choices.moved.require_same_values(survey.program)?;
        let mut draft = draft::write(survey, &choices, start)?;
        let change = Importer::preview(&draft.change)?;
        let after = cx.program.after(&change);
        let Some(fault) =
            load_order::new_fault(cx.program, &after, &change).filter(|_| !cx.tolerates_cycle())
        else {
            draft.warnings.extend(surprises(survey, &choices, &draft));
            return Ok((draft, after));
        };
        let refusal = first_refusal.take().unwrap_or_else(|| fault.refusal(&advice(&survey.moved)));
        if !avoid(survey, &mut choices, &draft, &fault) {
            return Err(refusal);
        }
        first_refusal = Some(refusal);
    }
}

/// What the user did not ask for.
fn surprises(survey: &Survey<'_>, choices: &Choices<'_>, draft: &Draft<'_>) -> Vec<String> {
    let (source, target, name) = (survey.source().path(), survey.target.path(), choices.moved.name());
    let helpers: Vec<_> =
        choices.moved.variables[choices.moved.named..].iter().map(|it| format!("`{}`", it.name())).collect();
    let needs_source = draft.edges.iter().any(|it| it.importer == survey.target && it.loaded == *source);
    let mut warnings = Vec::new();
    if !helpers.is_empty() {
        warnings.push(format!("{} moved too, since only the moved code uses it", helpers.join(", ")));
    }
    if choices.loading.at_definition && needs_source {
        warnings.push(format!("{source} and {target} now import each other, so the import in {source} has to stay where the definition was"));
    }
    if choices.loading.needs_late {
        warnings.push(format!(
            "{target} is now part of a cycle, so the imports above `{name}` have to stay there"
        ));
    }
    warnings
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
        .filter_map(|edge| Some((cost(edge)?, edge)))
        .min_by_key(|it| it.0);
    let needs_source = draft
        .edges
        .iter()
        .filter(is_on_cycle)
        .any(|edge| edge.importer == survey.target && edge.loaded == *survey.source().path());
    if needs_source
        && cheapest.is_none_or(|it| it.0 > HELPERS_COST)
        && let Some(moved) = with_helpers(survey, &choices.moved, cheapest.is_none())
    {
        choices.moved = moved;
        return true;
    }
    choices.deferred.extend(cheapest.map(|(_, edge)| (edge.importer, edge.loaded.clone())));
    cheapest.is_some() || avoid_old_import(survey, choices, fault)
}

/// Chooses an import that was there before, if it hardly has to run as its file loads.
fn avoid_old_import<'p>(survey: &Survey<'p>, choices: &mut Choices<'p>, fault: &Fault<'_>) -> bool {
    let costs = fault.steps().filter_map(|(importer, loaded)| {
        let step = (survey.program.module(importer).ok()?, loaded.clone());
        let deferrals = deferral::of_imports(survey, &choices.moved, step.0, loaded)?;
        let cost: usize = deferrals.iter().map(|it| it.1.cost()).sum();
        (cost <= MOST_OLD_COST && !choices.deferred_old.contains(&step)).then_some((cost, step))
    });
    let cheapest = costs.min_by_key(|it| it.0).map(|it| it.1);
    choices.deferred_old.extend(cheapest.clone());
    cheapest.is_some()
}

/// The moved code with all that it needs from the source, if nothing else uses that. Public names go only if `any` may.
fn with_helpers<'p>(survey: &Survey<'p>, moved: &MovedCode<'p>, any: bool) -> Option<MovedCode<'p>> {
    let all = moved.with_all_needs().ok().filter(|_| survey.helpers != Some(Helpers::Leave))?;
    let helpers = &all.variables[moved.variables.len()..];
    let is_private = |it: &Variable<'p>| {
        any || it.name().starts_with('_') || it.bindings().all(|it| it.role == Role::Bind(Binder::TypeAlias))
    };
    let can_go =
        !helpers.is_empty() && helpers.iter().all(|it| is_private(it) && all.owns(survey.program, *it));
    // `getLogger(__name__)` would be another logger there.
    let reads_name = all.needs().iter().any(|(need, uses)| {
        stdlib::is_module_attribute(need.name()) && uses.iter().any(|usage| !moved.holds(*usage))
    });
    (can_go && (any || !reads_name) && survey.require_room(&all).is_ok()).then_some(all)
}

fn advice(moved: &MovedCode<'_>) -> String {
    let needs = moved
        .with_all_needs()
        .map_or_else(|_| moved.own_needs(), |all| all.variables[moved.variables.len()..].to_vec());
    let names: Vec<_> = needs.iter().take(12).map(|need| format!("`{}`", need.name())).collect();
    match names.len() {
        0 => "choose a file that does not import this one's users or what it needs".to_owned(),
        shown => format!(
            "{}{} would have to move too; move that first",
            names.join(", "),
            if shown < needs.len() { " and more" } else { "" }
        ),
    }
}
