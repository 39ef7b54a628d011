//! What TypeScript and JavaScript code means.

pub(crate) mod callers;
pub(crate) mod effects;
pub(crate) mod flow;
pub(crate) mod frameworks;
pub(crate) mod imports;
mod language;
pub(crate) mod libraries;
pub(crate) mod likeness;
mod module;
pub(crate) mod modules;
mod outline;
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

/// The grammar that tree-sitter reads a file with.
pub(crate) fn grammar(path: &crate::text::FilePath) -> tree_sitter::Language {
    match path.extension() {
        "ts" | "mts" | "cts" => tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into(),
        _ => tree_sitter_typescript::LANGUAGE_TSX.into(),
    }
}
