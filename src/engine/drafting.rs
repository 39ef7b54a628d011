//! Runs an atom on the user's terms: with the groups that the step decides, and the refusals that it accepts.

use super::groups;
use crate::atoms::{self, Programs};
use crate::plan::{Instruction, Risk, Selector};
use crate::report::Refusal;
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
    choices.otherwise = uncertain;
    Ok((accepting(programs, Turn { step, past, choices: &choices })?, found))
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
