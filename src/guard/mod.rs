//! Checks a step's result independently of the atom that made it, so that a bug costs a refusal.
//!
//! The binding guard asks whether every name keeps its meaning, and the scope guard whether the instruction
//! explains every change. Both need files that parse. Only what a step makes worse counts against it.

pub(crate) mod embedded;
pub(crate) mod fingerprints;
mod load_order;
mod pairs;
mod pending;
mod python;
pub(crate) mod replay;
mod scope;
#[cfg(test)]
mod tests;
pub(crate) mod typescript;

pub(crate) use pending::PendingNames;
use rayon::prelude::*;

use self::python::{binding, compile};
use crate::analysis::Rebinding;
use crate::atoms::Past;
use crate::plan::Instruction;
use crate::python::{Module, Program};
use crate::report::{Place, Refusal};
use crate::text::{AppliedChange, AppliedFile, Provenance, Source, TextRange};

/// A step that has been applied to the overlay.
pub(crate) struct Step<'p, P = Program> {
    pub(crate) instruction: &'p Instruction,
    pub(crate) before: &'p P,
    pub(crate) after: &'p P,
    pub(crate) change: &'p AppliedChange,
}

/// A Python file that exists after the step, with what it was before.
#[derive(Clone, Copy)]
struct Revision<'p> {
    /// `None` for a created file.
    former: Option<&'p Module>,
    module: &'p Module,
    /// `None` if the step left the file alone.
    edits: Option<&'p AppliedFile>,
}

/// Answers with the names that are pending after the step.
pub(crate) fn check(
    step: &Step<'_>,
    past: &Past,
    rebindings: &[Rebinding],
    pending: &PendingNames,
) -> Result<PendingNames, Refusal> {
    let changed = step.revisions();
    changed.iter().try_for_each(compile::require_parsing)?;
    let pending = binding::check(step, &changed, rebindings, pending)?;
    compile::require_compiling(step, &changed)?;
    scope::check(step, &changed, past)?;
    load_order::check(step, rebindings)?;
    Ok(pending.with(load_order::pending_import(step)))
}

impl<'p> Step<'p> {
    fn revisions(&self) -> Vec<Revision<'p>> {
        let revisions = self.change.files.par_iter().filter_map(|file| {
            let former = file.before.as_deref().and_then(|it| python_module(self.before, it));
            Some(Revision {
                former,
                module: python_module(self.after, file.after.as_ref()?)?,
                edits: Some(file),
            })
        });
        // What moves without being text, or without having been Python, is not code of the project.
        revisions.filter(|it| it.former.is_some() || it.edits.is_some_and(|it| it.before.is_none())).collect()
    }
}

impl Revision<'_> {
    /// The place to show for `range`, which is in the text afterwards: its old self, or what it replaces.
    fn place(&self, range: TextRange) -> Place {
        let (Some(former), Some(edits)) = (self.former, self.edits) else { return self.module.place(range) };
        let old = match edits.provenance(range.start()) {
            Provenance::Kept(at) => {
                former.scopes.occurrence_at(at).map_or(TextRange::empty(at), |it| it.range)
            }
            _ => edits.replaced_at(range.start()),
        };
        former.place(old)
    }
}

fn python_module<'p>(program: &'p Program, source: &Source) -> Option<&'p Module> {
    source.is_python().then(|| program.module(&source.path).ok())?
}
