//! What the Python half of each atom is given.

pub(super) use crate::analysis::language::require_intact;
pub(super) use crate::rewrite::python::Context;

pub(super) type Cursor<'p> = super::Cursor<'p, crate::python::Module>;
