//! Editing imports and exports, and what loading a module does.

mod block;
pub(crate) mod cycles;
mod graph;
mod importer;
mod jsx;
mod list;
pub(crate) mod load_reads;
pub(crate) mod loading;
mod metadata;
mod sheet;
pub(crate) mod specifiers;
pub(crate) mod styles;

pub(crate) use importer::{Importer, Usage};
pub(crate) use sheet::{Binding, Entry, Position, Verb};
