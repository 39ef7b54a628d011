//! Follows imports across files: which module a name is, and which definition.

mod entry_points;
mod environment;
mod locate;
mod lookalikes;
mod meaning;
mod roots;

pub(crate) use entry_points::{Certainty, EntryPoint};
pub(crate) use environment::Environment;
pub(crate) use locate::ModuleRef;
pub(super) use locate::Resolutions;
pub(crate) use meaning::{Meaning, Variable};
