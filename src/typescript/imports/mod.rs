//! Editing imports and exports, and what loading a module does.

mod block;
pub(crate) mod cycles;
mod file_edits;
mod graph;
mod importer;
mod jsx;
mod list;
pub(crate) mod load_reads;
pub(crate) mod loading;
mod metadata;
pub(crate) mod specifiers;
pub(crate) mod styles;

pub(crate) use file_edits::{Binding, Entry, Position, Verb};
pub(crate) use importer::{Importer, Usage};
