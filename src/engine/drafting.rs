//! Runs an atom on the user's terms: with the groups that the step decides, and the refusals that it accepts.

use super::groups;
use crate::atoms::{self, Programs};
use crate::plan::{Action, Instruction, Risk, Selector};
use crate::report::{Basis, Decision, Refusal, Site};
use crate::rewrite::{Choices, Draft, Past, Turn, Uncertain};

/// The draft, and the groups among those that the step names which it has.
pub(super) fn draft(
    programs: &Programs,
    step: &Instruction,
    past: &Past,
    uncertain: Uncertain,
) -> Result<(Draft, Vec<String>), Refusal> {
    let named = step.site_entries().filter_map(|(entry, includes)| match Selector::of(entry) {
        Selector::Group(id) => Some((id, includes)),
        _ => None,
    });
    let (named, mut choices, mut found): (Vec<_>, _, _) =
        (named.collect(), Choices::of(step, Uncertain::Ask), Vec::new());
    // A site's group depends on all the others, so they have to be seen first.
    if !named.is_empty() {
        for site in accepting(programs, Turn { step, past, choices: &choices })?.uncertain {
            let own = named.iter().find(|(id, _)| site.group.as_ref().is_some_and(|group| group.id == *id));
            if let Some(&(id, includes)) = own {
                found.push(id.to_owned());
                choices.grouped.insert(site.site, includes);
            }
        }
    }
    let is_tentative = uncertain == Uncertain::IncludeEdits;
    // To include a use of dead code is to say that it is not dead.
    let edits_no_site = matches!(step.action, Action::RemoveDeadCode(_));
    choices.otherwise = if is_tentative && edits_no_site { Uncertain::Ask } else { uncertain };
    let mut draft = match accepting(programs, Turn { step, past, choices: &choices }) {
        // The refusal may be due to the guess alone.
        Err(_) if is_tentative && choices.has_guessed() => {
            choices.otherwise = Uncertain::Ask;
            accepting(programs, Turn { step, past, choices: &choices })?
        }
        drafted => drafted?,
    };
    let is_guessed = |site: &Site| site.basis == Basis::Default;
    if is_tentative && draft.uncertain.iter().any(|site| is_guessed(site) && has_no_edit(site, &step.action))
    {
        draft.uncertain.iter_mut().filter(|site| is_guessed(site)).for_each(|site| site.decision = None);
    }
    Ok((draft, found))
}

/// As far as that shows before the guards have run, which this spares.
fn has_no_edit(Site { decision, place, .. }: &Site, action: &Action) -> bool {
    let lacks_name = |name: &&str| !place.source[place.range].contains(name.trim_start_matches('#'));
    *decision == Some(Decision::ByHand)
        || matches!(action, Action::RenameSymbol(_)) && action.subject_names().last().is_some_and(lacks_name)
}

fn accepting(programs: &Programs, turn: Turn<'_>) -> Result<Draft, Refusal> {
    let mut waived = Vec::<Refusal>::new();
    let mut draft = loop {
        let refusal = match Refusal::waiving(&waived, || atoms::apply(programs, turn)) {
            Ok(draft) => break draft,
            Err(refusal) => refusal,
        };
        if !Risk::of(refusal.code).is_some_and(|risk| turn.step.accept.contains(&risk)) {
            return Err(refusal);
        } else if !refusal.acceptable || waived.iter().any(|known| known.is_about_the_same(&refusal)) {
            let message =
                format!("{refusal}. This cannot be accepted, since resect has no edit that would work");
            return Err(Refusal { message, acceptable: false, ..refusal });
        }
        waived.push(refusal);
    };
    for refusal in waived {
        let place = refusal
            .locations
            .first()
            .map(|first| format!(" at {}", turn.past.original_place(first.place.clone())));
        let problem =
            refusal.message.rsplit_once("; ").map_or(&*refusal.message, |(problem, _advice)| problem);
        draft.warnings.push(format!(
            "went ahead in spite of {}{}: {problem}",
            refusal.code,
            place.unwrap_or_default()
        ));
    }
    groups::assign(&mut draft, turn.step);
    Ok(draft)
}
