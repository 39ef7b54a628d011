//! What the TypeScript half of each atom is given.

pub(super) use crate::analysis::language::require_intact;
pub(super) use crate::rewrite::typescript::Context;

pub(super) type Cursor<'p> = super::Cursor<'p, crate::typescript::Module>;
