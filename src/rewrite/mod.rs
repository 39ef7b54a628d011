//! What atoms are made of: the context of a step, and rewrites that keep the meaning of code.
//!
//! Not here: what code means, which `python` and `typescript` tell, and what any one action does.

mod choices;
mod context;
mod cycles;
mod edits;
mod outside;
mod past;
pub(crate) mod python;
pub(crate) mod typescript;

pub(crate) use choices::Choices;
pub use choices::Uncertain;
pub(crate) use context::{Context, Draft, Turn};
pub(crate) use cycles::Cycles;
pub(crate) use edits::{Item, NestedEdits, Piece};
pub(crate) use past::{Past, Selection, undrafted};
