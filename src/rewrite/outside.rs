//! What a step does about the names that the outside knows: it keeps them, changes them, or asks.

use super::Context;
use crate::analysis::language::Language;
use crate::plan::Outside;
use crate::report::{OutsideChange, Place};

impl<L: Language> Context<'_, L> {
    /// Whether the step has to pin them. If not, it lets their uses follow and calls [`Self::changes_outside`].
    pub(crate) fn keeps_outside(&self) -> bool {
        self.step.action.outside() == Outside::Keep
    }

    /// Lists a change in the report. `kind` is the framework's word, such as `column`.
    pub(crate) fn changes_outside(&mut self, kind: &str, old: &str, new: &str) {
        if old != new {
            self.draft.outside.push(OutsideChange { kind: kind.into(), old: old.into(), new: new.into() });
        }
    }

    /// For a name that cannot be pinned: it changes if the step allows that, or once the user has decided `place`.
    pub(crate) fn cannot_pin(&mut self, place: Place, kind: &str, old: &str, new: &str) {
        if self.keeps_outside() && old != new {
            self.ask(place, format!("the {kind} `{old}` would become `{new}`"));
        }
        self.changes_outside(kind, old, new);
    }
}
