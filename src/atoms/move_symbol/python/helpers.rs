//! The definitions that go along, because only the moved code uses them.

use super::moved_code::MovedCode;
use super::survey::Survey;
use super::{homes, hooks};
use crate::atoms::python::Context;
use crate::plan::Helpers;
use crate::python::imports::{load_effects, stars};
use crate::python::modules::Variable;
use crate::python::{pytest, stdlib};

/// `None` if there are none to take.
pub(super) fn taken_along<'p>(cx: &Context<'_>, survey: &Survey<'p>) -> Option<MovedCode<'p>> {
    let is_wanted =
        |helper: Variable<'p>| survey.helpers == Some(Helpers::Take) || !cx.plan_names(helper.name());
    let all = closure(survey, &is_wanted).filter(|_| survey.helpers != Some(Helpers::Leave))?;
    if survey.helpers == Some(Helpers::Take) || all.own_needs().is_empty() {
        return Some(all);
    }
    closure(survey, &|helper| {
        all.variables.contains(&helper) && !stars::is_starred(helper.module, helper.name())
    })
}

/// The moved code with the most helpers that nothing else uses.
fn closure<'p>(survey: &Survey<'p>, is_wanted: &dyn Fn(Variable<'p>) -> bool) -> Option<MovedCode<'p>> {
    let (mut left, mut free) = (Vec::new(), Vec::new());
    loop {
        let mut all = survey.moved.clone();
        while let Some(need) = all.own_needs().into_iter().find(|need| !left.contains(need)) {
            match MovedCode::of(need).ok().filter(|_| is_wanted(need)) {
                Some(more) => all.add(more),
                None => left.push(need),
            }
        }
        let helpers = &all.variables[survey.moved.variables.len()..];
        let shared: Vec<_> =
            helpers.iter().filter(|&&helper| all.left_behind(helper).next().is_some()).collect();
        // The search of the project comes last, and is made once for each.
        let is_tied = |helper: &&Variable<'p>| {
            if !free.contains(*helper) && is_free(survey, **helper) {
                free.push(**helper);
            }
            !free.contains(*helper)
        };
        let staying: Vec<_> =
            if shared.is_empty() { helpers.iter().filter(is_tied).collect() } else { shared };
        if staying.is_empty() {
            return (!helpers.is_empty()).then_some(all);
        }
        left.extend(staying);
    }
}

/// Whether nothing can tell in which file it is.
fn is_free<'p>(survey: &Survey<'p>, helper: Variable<'p>) -> bool {
    let (program, source, name) = (survey.program, helper.module, helper.name());
    let is_published = source.path().stem() == "__init__" && stars::is_starred(source, name);
    let is_inert = |own: &MovedCode<'p>| {
        own.variables.len() == 1
            && own
                .statements
                .iter()
                .all(|statement| load_effects::of_statement(program, source, statement).is_empty())
            && own
                .needs()
                .iter()
                .all(|(need, _)| !stdlib::is_module_attribute(need.name()) && need.name() != "globals")
    };
    !is_published
        && !pytest::is_discovered(source, name)
        && Survey::of(program, source, survey.target, &[name], false).is_ok_and(|own| {
            own.users.is_empty()
                && own.hidden_use.is_none()
                && is_inert(&own.moved)
                && own.star_users().is_ok_and(|users| users.is_empty())
                && homes::ties(&own).is_empty()
                && hooks::replaced_later(&own.moved, program).is_empty()
        })
}
