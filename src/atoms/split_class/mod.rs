//! Moves methods into a new class that the old one inherits from.
//!
//! Inheritance keeps one object with one state, so no caller, subclass or override has to change.

pub(super) mod python;
pub(super) mod typescript;

use super::Offer;
use crate::plan::{Action, SplitClass};

fn offer(step: SplitClass) -> Offer {
    let title = match &step.methods_to_move[..] {
        [only] => format!("Move `{only}` to a new base class"),
        several => format!("Move {} methods to a new base class", several.len()),
    };
    Offer { title, action: Action::SplitClass(step) }
}
