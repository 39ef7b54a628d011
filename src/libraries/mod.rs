//! What libraries do with the code that they see, as data: a file for each package, keyed by resolved name.
//!
//! Invariant: a model lists all that a name does. Without one, the library may do anything, and a step asks.
//! Not here: how a name is resolved, and the grammars of queries, templates and migrations.

mod catalogue;
mod model;
mod outside;
pub(crate) mod python;
#[cfg(test)]
mod tests;
pub(crate) mod typescript;

pub(crate) use catalogue::Libraries;
pub(crate) use model::{FileRule, Model, Naming, Spelling};
pub(crate) use outside::OutsideName;

use crate::report::Refusal;
use crate::workspace::Snapshot;

/// Refused if the project's own models are faulty: without them a step could miss what they say.
pub(crate) fn require_valid(snapshot: &Snapshot) -> Result<(), Refusal> {
    python::Libraries::of(snapshot).require_valid()?;
    typescript::Libraries::of(snapshot).require_valid()
}
