//! Lays out what a plan wrote as its author would have: sorted lists of imports, and lines broken and joined as the
//! project's formatter has them. It runs nothing of the project's.
//!
//! Invariant: it comes after the guards, so it checks for itself that the code is the same. What the author laid out in a
//! way of their own stays as it is.

mod excerpt;
mod hunks;
mod imports;
mod layout;
mod python;
pub(crate) mod settings;
mod typescript;

pub(crate) use hunks::token_edits;

use crate::atoms::Programs;
use crate::text::{FileUpdate, Source};

pub(crate) fn apply(before: &Programs, after: &Programs, updates: &mut [FileUpdate]) {
    let is_edited_code = |update: &&mut FileUpdate| {
        !update.edits.is_empty() && update.after.as_deref().is_some_and(|source| !source.path.embeds_code())
    };
    let (mut python, mut typescript) = (Vec::new(), Vec::new());
    for update in updates.iter_mut().filter(is_edited_code) {
        if update.after.as_deref().is_some_and(Source::is_python) {
            imports::sort_python(&before.python, &after.python, update);
            python.push(update);
        } else if update.path().is_some_and(|path| path.is_typescript()) {
            imports::sort_typescript(&after.typescript, update);
            typescript.push(update);
        }
    }
    let settings = settings::Settings::new(before);
    layout::arrange(
        &mut python,
        |source| python::Ruff::new(&settings, before.python.environment(), source),
        |source| before.python.module(&source.path).map(python::blocks).unwrap_or_default(),
    );
    layout::arrange(
        &mut typescript,
        |source| typescript::Prettier::new(&settings, source),
        |source| before.typescript.module(&source.path).map(typescript::blocks).unwrap_or_default(),
    );
}
