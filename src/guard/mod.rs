//! Checks a step's result independently of the atom that made it, so that a bug costs a refusal.

mod load_order;

use crate::analysis::Rebinding;
use crate::atoms::Past;
use crate::plan::Instruction;
use crate::python::Program;
use crate::report::Refusal;
use crate::text::AppliedChange;

/// A step that has been applied to the overlay.
pub(crate) struct Step<'p> {
    pub(crate) instruction: &'p Instruction,
    pub(crate) before: &'p Program,
    pub(crate) after: &'p Program,
    pub(crate) change: &'p AppliedChange,
}

#[derive(Default)]
pub(crate) struct Debts;

impl Debts {
    pub(crate) fn require_paid(&self, _program: &Program) -> Result<(), Refusal> {
        Ok(())
    }
}

pub(crate) fn check(
    step: &Step<'_>,
    _: &Past,
    rebindings: &[Rebinding],
    _: &mut Debts,
) -> Result<(), Refusal> {
    load_order::check(step, rebindings)
}
