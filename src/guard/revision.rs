//! A file after a step, with what it was before.

use rayon::prelude::*;

use super::Step;
use crate::analysis::Analysed;
use crate::report::Place;
use crate::text::{AppliedFile, FilePath, Provenance, Source, TextRange, TextSize};

/// A module in one of the languages.
pub(super) trait Guarded: Analysed + Sync {
    type Program: Sync;

    /// `None` if the file is in another language, or cannot be read.
    fn of<'p>(program: &'p Self::Program, source: &Source) -> Option<&'p Self>;

    /// The variable's name that stands at `at`.
    fn name_at(&self, at: TextSize) -> Option<TextRange>;
}

pub(super) struct Revision<'p, M> {
    /// `None` for a created file.
    pub(super) former: Option<&'p M>,
    pub(super) module: &'p M,
    /// `None` if the step left the file alone.
    pub(super) edits: Option<&'p AppliedFile>,
}

impl<'p, M: Guarded> Revision<'p, M> {
    /// Of the files that the step has changed or created.
    pub(super) fn all(step: &Step<'p, M::Program>) -> Vec<Self> {
        let revisions = step.change.files.par_iter().filter_map(|file| {
            let former = file.before.as_deref().and_then(|source| M::of(step.before, source));
            Some(Self { former, module: M::of(step.after, file.after.as_ref()?)?, edits: Some(file) })
        });
        revisions.collect()
    }

    /// Where the text at `at` stood before the step, in place or as the original of a copy. `None` if the step wrote it.
    pub(super) fn stood_at(
        &self,
        before: impl Fn(&FilePath) -> Option<&'p M>,
        at: TextSize,
    ) -> Option<(&'p M, TextSize)> {
        match self.edits.map_or(Provenance::Kept(at), |edits| edits.provenance(at)) {
            Provenance::Kept(at) => Some((self.former?, at)),
            Provenance::Copied(path, at) => Some((before(path)?, at)),
            Provenance::Written => None,
        }
    }

    /// The place to show for `range`, which is in the text afterwards: its old self, or what it replaces.
    pub(super) fn place(&self, range: TextRange) -> Place {
        let Some((former, edits)) = self.former.zip(self.edits) else {
            return Place::new(self.module.source(), range);
        };
        let old = match edits.provenance(range.start()) {
            Provenance::Kept(at) => former.name_at(at).unwrap_or(TextRange::empty(at)),
            _ => edits.replaced_at(range.start()),
        };
        Place::new(former.source(), old)
    }
}

impl<M> Clone for Revision<'_, M> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<M> Copy for Revision<'_, M> {}
