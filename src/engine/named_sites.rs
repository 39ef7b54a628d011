//! Refuses a plan that names a site or a group which its step does not have, or does not treat as it says.
//!
//! A site that was uncertain once and is proved now passes, as long as the step does with it what the plan asks.

use std::cell::LazyCell;

use rustc_hash::FxHashSet;

use super::{Outcome, by_hand};
use crate::plan::{Instruction, Plan, Selector};
use crate::report::{Code, Place, Refusal};
use crate::text::{Columns, Position, word_around};
use crate::workspace::Snapshot;

/// `asks` gives the sites that a step would ask about if it decided none. One answer may do away with another's question.
pub(super) fn check(
    snapshot: &Snapshot,
    plan: &Plan,
    outcome: &Outcome,
    asks: impl Fn(&Instruction) -> Vec<String>,
) -> Result<(), Refusal> {
    for step in plan.instructions.iter().filter(|step| step.site_entries().next().is_some()) {
        let own = outcome.uncertain.iter().chain(&outcome.inferred).filter(|site| site.step == step.id);
        let (met, asked): (FxHashSet<_>, _) =
            (own.map(|site| site.site.as_str()).collect(), LazyCell::new(|| asks(step)));
        for (entry, includes) in step.site_entries().filter(|(entry, _)| !met.contains(entry)) {
            let Selector::Site { path, line, column } = Selector::of(entry) else { continue };
            let place = word_at(snapshot, path, line, column);
            let is_edited =
                place.as_ref().is_some_and(|place| by_hand::is_edited(&outcome.updates, place, &step.action));
            let is_mention = place
                .as_ref()
                .is_some_and(|place| step.action.subject_names().contains(&&place.source[place.range]));
            let refusal = match place {
                Some(place) if is_edited && !includes => {
                    let message =
                        format!("{entry} is proved to mean this symbol, so it cannot be left as it is");
                    Refusal::new(Code::NotApplicable, message).at(place)
                }
                _ if is_edited || is_mention && !includes || asked.iter().any(|site| site == entry) => {
                    continue;
                }
                _ => Refusal::new(
                    Code::InvalidSelection,
                    format!(
                        "{entry} is not one of this step's sites; spell a site as the report does, with columns from 0"
                    ),
                ),
            };
            return Err(Refusal { step: Some(step.id.clone()), ..refusal });
        }
    }
    Ok(())
}

/// `found` are the ids of the groups that the step has met.
pub(super) fn require_groups(step: &Instruction, found: &[String]) -> Result<(), Refusal> {
    let is_unknown = |entry: &&str| matches!(Selector::of(entry), Selector::Group(id) if !found.iter().any(|known| known == id));
    step.site_entries().map(|(entry, _)| entry).find(is_unknown).map_or(Ok(()), |entry| {
        let message = format!(
            "{entry} is not one of this step's groups; a group gets another id when its sites change"
        );
        Err(Refusal::new(Code::InvalidSelection, message))
    })
}

/// The word that starts exactly there.
fn word_at(snapshot: &Snapshot, path: &str, line: u32, column: u32) -> Option<Place> {
    let source = snapshot.read_file(&snapshot.project_path(path).ok()?).ok()?;
    let position = Position { line: line.checked_sub(1)?, column };
    let word = word_around(source.text(), source.offset(position, Columns::CodePoints));
    (!word.is_empty() && source.position(word.start(), Columns::CodePoints) == position)
        .then(|| Place::new(&source, word))
}
