//! What holds in any language.

mod rebinding;

pub(crate) use rebinding::Rebinding;
