//! What holds in any language.

pub(crate) mod evaluation;
pub(crate) mod flow;
mod rebinding;

pub(crate) use rebinding::Rebinding;
