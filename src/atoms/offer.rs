//! The refactorings that make sense at a selection, as an editor's menu lists them.

use crate::analysis::Analysed;
use crate::plan::Action;

use crate::report::Place;
use crate::text::{TextRange, TextSize};

/// One entry of the menu. Making it looks at one file only, so its atom may still refuse it.
pub(crate) struct Offer {
    pub(crate) title: String,
    pub(crate) action: Action,
}

/// What an atom's `offers` looks at.
pub(crate) struct Cursor<'p, M> {
    pub(crate) module: &'p M,
    /// Without white space at its ends; empty for a bare cursor.
    pub(crate) range: TextRange,
}

impl<'p, M: Analysed> Cursor<'p, M> {
    pub(crate) fn new(module: &'p M, range: TextRange) -> Self {
        Self { module, range: module.source().trimmed(range) }
    }

    pub(crate) fn file(&self) -> String {
        self.module.source().path.to_string()
    }

    /// The first and the last line of the selection, and then their columns.
    pub(crate) fn bounds(&self) -> (u32, u32, Option<u32>, Option<u32>) {
        let [start, end] = [self.range.start(), self.range.end()].map(|at| self.line_and_column(at));
        (start.0, end.0, Some(start.1), Some(end.1))
    }

    /// As a plan counts them.
    pub(crate) fn line_and_column(&self, at: TextSize) -> (u32, u32) {
        Place::new(self.module.source(), TextRange::empty(at)).line_and_column()
    }
}
