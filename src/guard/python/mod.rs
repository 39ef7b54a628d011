//! The guards' part for Python.

pub(super) mod binding;
pub(super) mod compile;
pub(super) mod meanings;
