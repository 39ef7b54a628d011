//! Checks a step's result independently of the atom that made it, so that a bug costs a refusal.
//!
//! The binding guard asks whether every name keeps its meaning, and the scope guard whether the instruction
//! explains every change. Both need files that parse. Only what a step makes worse counts against it.
//!
//! `allowed` declares what each action may change. `python` and `typescript` hold what a language adds to that.

mod allowed;
pub(crate) mod embedded;
pub(crate) mod fingerprints;
mod load_order;
mod pending;
mod python;
pub(crate) mod replay;
mod revision;
mod scope;
#[cfg(test)]
mod tests;
pub(crate) mod typescript;

pub(crate) use pending::PendingNames;

use self::allowed::AllowedChanges;
use self::python::{Revision, binding, compile};
use crate::analysis::Rebinding;
use crate::atoms::Past;
use crate::plan::Instruction;
use crate::python::Program;
use crate::report::Refusal;
use crate::text::AppliedChange;

/// A step that has been applied to the overlay.
pub(crate) struct Step<'p, P = Program> {
    pub(crate) instruction: &'p Instruction,
    pub(crate) before: &'p P,
    pub(crate) after: &'p P,
    pub(crate) change: &'p AppliedChange,
}

/// Answers with the names that are pending after the step.
pub(crate) fn check(
    step: &Step<'_>,
    past: &Past,
    rebindings: &[Rebinding],
    pending: &PendingNames,
) -> Result<PendingNames, Refusal> {
    let mut changed = Revision::all(step);
    // What moves without being text, or without having been Python, is not code of the project.
    changed.retain(|file| file.former.is_some() || file.edits.is_some_and(|edits| edits.before.is_none()));
    changed.iter().try_for_each(compile::require_parsing)?;
    let pending = binding::check(step, &changed, rebindings, pending)?;
    compile::require_compiling(step, &changed)?;
    scope::check(step, &changed, past)?;
    past.cycles.judge(step.instruction, load_order::check(step, rebindings))?;
    Ok(pending.with(load_order::pending_import(step)))
}

impl<'p, P> Step<'p, P> {
    fn allowed(&self) -> AllowedChanges<'p> {
        AllowedChanges::of(&self.instruction.action)
    }
}
