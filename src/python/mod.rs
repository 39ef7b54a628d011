//! What Python code means.

pub(crate) mod callers;
pub(crate) mod class_observers;
pub(crate) mod conventions;
pub(crate) mod effects;
mod facts;
pub(crate) mod flow;
pub(crate) mod frameworks;
pub(crate) mod glance;
pub(crate) mod imports;
mod language;
pub(crate) mod libraries;
pub(crate) mod likeness;
mod module;
pub(crate) mod modules;
mod outline;
pub(crate) mod patterns;
mod planned;
mod program;
pub(crate) mod pytest;
pub(crate) mod references;
pub(crate) mod results;
pub(crate) mod scopes;
pub(crate) mod signature;
pub(crate) mod stdlib;
pub(crate) mod syntax;
pub(crate) mod types;

pub(crate) use language::require_python;
pub(crate) use module::Module;
pub(crate) use program::{Cache, Program};
