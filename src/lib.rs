//! Refactors Python without breaking it.
//!
//! Each module uses only those declared above it.

mod text;

pub mod plan;
pub mod report;

mod index;
mod workspace;

mod analysis;
mod python;

mod atoms;

mod guard;

mod engine;

mod land;

pub mod cli;

pub use atoms::Uncertain;
pub use engine::Outcome;
pub use workspace::Workspace;
