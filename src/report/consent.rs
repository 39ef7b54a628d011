//! Lets a step go ahead in spite of a refusal that its user has accepted.
//!
//! A check that can do without its condition ends in [`Refusal::unless_accepted`]. The engine runs the atom, and if it
//! ends in such a refusal, and the step accepts its code, runs it again with that one refusal waived. So an atom that has
//! a safe way around a refusal still takes it, and no check has to be handed the step.

use std::cell::RefCell;

use super::{Code, Refusal};

thread_local! {
    static WAIVED: RefCell<Vec<Refusal>> = const { RefCell::new(Vec::new()) };
}

/// Puts back what was waived before, when work is cancelled too.
struct Restore(Vec<Refusal>);

impl Refusal {
    /// For a check after which the atom can go on, and write code that is well formed.
    pub(crate) fn unless_accepted(self) -> Result<(), Self> {
        let is_waived =
            WAIVED.with_borrow(|waived| waived.iter().any(|other| other.is_about_the_same(&self)));
        if is_waived { Ok(()) } else { Err(Self { acceptable: self.code.may_be_accepted(), ..self }) }
    }

    pub(crate) fn waiving<T>(waived: &[Self], work: impl FnOnce() -> T) -> T {
        let _restore = Restore(WAIVED.replace(waived.to_vec()));
        work()
    }

    pub(crate) fn is_about_the_same(&self, other: &Self) -> bool {
        let [own_place, other_place] = [self, other]
            .map(|refusal| refusal.locations.first().map(|first| (&first.path, first.place.range)));
        self.code == other.code && own_place == other_place
    }
}

impl Code {
    pub(crate) fn may_be_accepted(self) -> bool {
        matches!(
            self,
            Self::EvaluationOrder | Self::RepeatedEffect | Self::ControlFlow | Self::NameIsBehavior
        )
    }
}

impl Drop for Restore {
    fn drop(&mut self) {
        WAIVED.set(std::mem::take(&mut self.0));
    }
}
