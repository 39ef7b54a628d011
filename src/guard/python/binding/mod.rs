//! The binding guard: after a step, each name means what it meant before, or what became of that.
//!
//! A name is traced to where it stood before the step, and its two meanings are compared. A name that the
//! step wrote has only to resolve. Not here: members, which rest on inference and grading.

mod impact;
mod lineage;
mod paths;
mod variables;
mod verdicts;

use rayon::prelude::*;

use self::impact::Impact;
use self::lineage::Lineage;
use crate::analysis::Rebinding;
use crate::guard::pending::{PendingName, PendingNames};
use crate::guard::{Revision, Step};
use crate::report::Refusal;

/// The check of one file.
struct Review<'a, 'p> {
    step: &'a Step<'p>,
    lineage: &'a Lineage<'p>,
    impact: &'a Impact<'p>,
    pending: &'a PendingNames,
    file: Revision<'p>,
    incurred: Vec<PendingName>,
}

pub(in crate::guard) fn check<'p>(
    step: &Step<'p>,
    changed: &[Revision<'p>],
    rebindings: &'p [Rebinding],
    pending: &PendingNames,
) -> Result<PendingNames, Refusal> {
    let (lineage, impact) = (Lineage::new(step, changed, rebindings), Impact::new(step, changed, rebindings));
    let files = [changed, &impact.bystanders(step)].concat();
    step.after.snapshot.check_cancelled()?;
    let review = |&file| {
        let mut review =
            Review { step, lineage: &lineage, impact: &impact, pending, file, incurred: Vec::new() };
        review.variables()?;
        review.imports()?;
        review.dotted_paths()?;
        Ok(review.incurred)
    };
    // Collected first, so that the refusal does not depend on which thread is faster.
    let verdicts: Vec<Result<_, Refusal>> = files.par_iter().map(review).collect();
    let incurred = verdicts.into_iter().collect::<Result<Vec<_>, _>>()?;
    Ok(pending.after(step.change, incurred.into_iter().flatten()))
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
