//! Adds an import to a file's import block.

pub(super) mod python;
pub(super) mod typescript;
