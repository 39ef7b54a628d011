//! The binding guard: after a step, each name means what it meant before, or what became of that.
//!
//! A name is traced to where it stood before the step, and its two meanings are compared. A name that the
//! step wrote has only to resolve. Not here: members, which rest on inference and grading.

mod impact;
mod lineage;
mod paths;
mod variables;
mod verdicts;

use self::impact::Impact;
use self::lineage::Lineage;
use crate::analysis::Rebinding;
use crate::guard::Step;
use crate::guard::allowed::AllowedChanges;
use crate::guard::pending::{PendingName, PendingNames};
use crate::guard::python::Revision;
use crate::report::Refusal;

/// The check of one file.
struct Review<'a, 'p> {
    step: &'a Step<'p>,
    allowed: &'a AllowedChanges<'p>,
    lineage: &'a Lineage<'p>,
    impact: &'a Impact<'p>,
    pending: &'a PendingNames,
    file: Revision<'p>,
    left_unbound: Vec<PendingName>,
}

pub(in crate::guard) fn check<'p>(
    step: &Step<'p>,
    changed: &[Revision<'p>],
    rebindings: &'p [Rebinding],
    pending: &PendingNames,
) -> Result<PendingNames, Refusal> {
    let (lineage, impact) =
        (&Lineage::new(step, changed, rebindings), &Impact::new(step, changed, rebindings));
    let files = [changed, &impact.bystanders(step)].concat();
    step.after.snapshot.check_cancelled()?;
    let allowed = &step.allowed();
    pending.after(step.change, &files, |&file| {
        let mut review = Review { step, allowed, lineage, impact, pending, file, left_unbound: Vec::new() };
        review.variables()?;
        review.imports()?;
        review.dotted_paths()?;
        Ok(review.left_unbound)
    })
}

impl Review<'_, '_> {
    /// Whether the file has more than other words in its old places. If not, only the names that the step
    /// has an impact on can have changed their meaning.
    fn is_rewritten(&self) -> bool {
        self.file.edits.is_some() && (self.file.module.has_tree() || !self.is_in_place())
    }

    fn is_in_place(&self) -> bool {
        self.file.former.is_some_and(|it| it.path() == self.file.module.path())
    }
}
