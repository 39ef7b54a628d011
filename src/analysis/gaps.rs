//! Keeps "gave up" apart from "not there".
//!
//! A search that stops early either answers with the worst case, or names its [`Gap`]. A gap that reaches a
//! program's [`Gaps`] becomes a question of the step that is running, whichever atom that is.

use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use crate::report::{Code, Place, Refusal};
use crate::text::FilePath;
use crate::workspace::start_of;

/// Where a search stopped looking. The reason is for the user, and says what may lie beyond.
#[derive(Clone, Debug)]
pub(crate) struct Gap {
    pub(crate) place: Place,
    pub(crate) reason: String,
}

/// The gaps of the searches that a step rests on, in the project as it is and in the step's drafts of it.
#[derive(Clone, Default)]
pub(crate) struct Gaps(Arc<Mutex<Vec<Gap>>>);

/// How far a search goes: a depth, or a number of files or steps.
#[derive(Clone, Copy)]
pub(crate) struct Limit(usize);

impl Gap {
    pub(crate) fn new(place: Place, reason: impl Into<String>) -> Self {
        Self { place, reason: reason.into() }
    }

    fn position(&self) -> (&str, u32) {
        (&self.place.source.path, self.place.range.start().into())
    }
}

impl Gaps {
    pub(crate) fn note(&self, gap: Gap) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).push(gap);
    }

    /// For a module that could not be had. One of the project that is there, and cannot be read, is a gap.
    pub(crate) fn note_failure(&self, path: &FilePath, failure: &Refusal) {
        if failure.code == Code::UnreadableFile && path.is_in_project() {
            self.note(Gap::new(start_of(path), format!("it may use this, but {failure}")));
        }
    }

    /// One for each place, in an order that does not depend on which thread came first.
    pub(crate) fn all(&self) -> Vec<Gap> {
        let mut gaps = self.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        gaps.sort_by(|a, b| (a.position(), &a.reason).cmp(&(b.position(), &b.reason)));
        gaps.dedup_by(|a, b| a.position() == b.position());
        gaps
    }
}

/// Leaves out a module that cannot be read, which [`Gaps::note_failure`] has noted.
pub(crate) fn if_readable<Module>(module: Result<Module, Refusal>) -> Option<Result<Module, Refusal>> {
    Some(module).filter(|it| !it.as_ref().is_err_and(|it| it.code == Code::UnreadableFile))
}

impl Limit {
    pub(crate) const fn new(usual: usize) -> Self {
        Self(usual)
    }

    /// `RESECT_SEARCH_LIMIT` lowers all limits, so that a test can show that no edit rests on one.
    pub(crate) fn get(self) -> usize {
        static CEILING: LazyLock<Option<usize>> =
            LazyLock::new(|| std::env::var("RESECT_SEARCH_LIMIT").ok()?.parse().ok());
        CEILING.map_or(self.0, |ceiling| ceiling.min(self.0))
    }
}
