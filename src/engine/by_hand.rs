//! Finds the sites that were included and have got no edit, such as `getattr(self, f"draw_{kind}")`.

use super::Outcome;
use crate::plan::{Action, Plan};
use crate::report::{Decision, Place};
use crate::text::{FileUpdate, TextEdit, TextRange, offset};

/// Marks them, and warns of each.
pub(super) fn note(Outcome { uncertain, updates, warnings, .. }: &mut Outcome, plan: &Plan) {
    for site in uncertain {
        let lacks_edit = || {
            let step = plan.instructions.iter().find(|step| step.id == site.step);
            step.is_some_and(|step| !is_edited(updates, &site.place, &step.action))
        };
        if site.decision == Some(Decision::Included) && lacks_edit() {
            site.decision = Some(Decision::ByHand);
        }
        if site.decision == Some(Decision::ByHand) {
            warnings.push(format!("{} has no edit that resect could make; change it by hand", site.site));
        }
    }
}

pub(super) fn is_edited(updates: &[FileUpdate], place: &Place, action: &Action) -> bool {
    updates.iter().any(|update| edits(update, place, action))
}

fn edits(update: &FileUpdate, place: &Place, action: &Action) -> bool {
    if update.before.as_ref().is_none_or(|before| before.path != place.source.path) {
        return false;
    }
    let surroundings = with_qualifier_and_arguments(place);
    let is_for_it = |edit: &TextEdit| match action {
        Action::RenameSymbol(_) | Action::MoveFile(_) => edit.range.intersect(place.range).is_some(),
        // Code that is only taken away arrives in the other file as it was.
        Action::MoveSymbol(_) if edit.text.is_empty() && edit.range.contains_range(place.range) => false,
        _ => edit.range.intersect(surroundings).is_some(),
    };
    update.edits.iter().any(is_for_it)
}

/// A call's site is its name, and its edit may be on either side of that.
fn with_qualifier_and_arguments(Place { source, range }: &Place) -> TextRange {
    let (rest, mut depth) = (&source.text()[range.end().to_usize()..], 0);
    let line_length = (source.line_end(range.end()) - range.end()).to_usize();
    let end = rest.char_indices().find(|&(at, character)| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        at >= line_length && depth <= 0
    });
    TextRange::new(
        source.line_start(range.start()),
        range.end() + offset(end.map_or(rest.len(), |end| end.0)),
    )
}
