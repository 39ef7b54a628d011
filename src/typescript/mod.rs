//! What TypeScript and JavaScript code means.

pub(crate) mod effects;
pub(crate) mod flow;
pub(crate) mod imports;
mod module;
pub(crate) mod modules;
mod program;
pub(crate) mod references;
pub(crate) mod scopes;
pub(crate) mod stdlib;
pub(crate) mod syntax;
pub(crate) mod types;

pub(crate) use module::Module;
pub(crate) use program::{ModuleCache, Program};
pub(crate) use scopes::{Space, Symbol};
pub(crate) use syntax::Spanned;
