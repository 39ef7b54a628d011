//! Lets a step make a cycle of imports that a later step ends.
//!
//! A plan of several steps is first run leniently. If that leaves a cycle, it is run again with each step
//! avoiding or refusing its own.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::plan::Instruction;
use crate::report::Refusal;

/// By default, no step may make one.
#[derive(Default)]
pub(crate) struct Cycles {
    /// In a lenient run, the id of the step that nothing follows.
    last_step: Option<String>,
    was_tolerated: AtomicBool,
}

impl Cycles {
    pub(crate) fn tolerated_before(last: &Instruction) -> Self {
        Self { last_step: Some(last.id.clone()), ..Self::default() }
    }

    /// Whether `step` may keep the cycle that it has turned out to make.
    pub(crate) fn tolerate(&self, step: &Instruction) -> bool {
        let is_followed = self.last_step.as_ref().is_some_and(|last| *last != step.id);
        self.was_tolerated.fetch_or(is_followed, Ordering::Relaxed);
        is_followed
    }

    /// What becomes of the `verdict` of a check for cycles.
    pub(crate) fn judge(&self, step: &Instruction, verdict: Result<(), Refusal>) -> Result<(), Refusal> {
        verdict.or_else(|refusal| if self.tolerate(step) { Ok(()) } else { Err(refusal) })
    }

    /// Whether the result of the plan has yet to be checked.
    pub(crate) fn any_tolerated(&self) -> bool {
        self.was_tolerated.load(Ordering::Relaxed)
    }
}
