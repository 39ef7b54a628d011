//! Moves methods into a new class that the old one inherits from.
//!
//! Inheritance keeps one object with one state, so no caller, subclass or override has to change.

mod python;
pub(super) mod typescript;

use super::{Context, Cursor, Offer, require_usable_name};
use crate::plan::{Action, SplitClass};
use crate::report::Refusal;

pub(super) fn apply(cx: &mut Context<'_>, step: &SplitClass) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    require_usable_name(&step.new_class_name)?;
    let subject = cx.subject(module, &step.class_name, step.line, step.column)?;
    let near = cx.pointed_at(module, step.line, step.column)?;
    python::split(cx, &subject, near, step)
}

pub(super) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    python::proposal(cursor).map(offer).into_iter().collect()
}

fn offer(step: SplitClass) -> Offer {
    let title = match &step.methods_to_move[..] {
        [only] => format!("Move `{only}` to a new base class"),
        several => format!("Move {} methods to a new base class", several.len()),
    };
    Offer { title, action: Action::SplitClass(step) }
}
