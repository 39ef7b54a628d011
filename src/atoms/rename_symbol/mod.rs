//! Renames a symbol, with every reference in the project.

pub(super) mod python;
pub(super) mod typescript;
pub(super) mod with_file;
