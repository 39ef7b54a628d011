//! A name that a framework makes of the code, and that the outside knows.

use crate::report::Place;

/// Each language lists those of a file, pinned or not, so that the verdict can tell which of them a diff changes.
#[derive(Clone)]
pub(crate) struct OutsideName {
    /// In the framework's words: `column`, `query key`, `URL`.
    pub(crate) kind: String,
    /// As the outside spells it.
    pub(crate) name: String,
    /// What it is made of.
    pub(crate) place: Place,
}
