//! Drops one imported name, or every import of a module.

pub(super) mod python;
pub(super) mod typescript;
