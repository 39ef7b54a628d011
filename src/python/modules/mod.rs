//! Follows imports across files: which module a name is, and which definition.

mod environment;
mod locate;
mod meaning;

pub(crate) use environment::Environment;
pub(crate) use locate::ModuleRef;
pub(super) use locate::Resolutions;
pub(crate) use meaning::{Meaning, Variable};
