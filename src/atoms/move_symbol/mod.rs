//! Moves a top-level definition to another file, with the imports that it needs; every user follows.

mod python;
pub(super) mod typescript;

use super::{Context, Cursor, Offer};
use crate::plan::{Action, MoveSymbol};
use crate::report::Refusal;
use crate::text::FilePath;

pub(super) fn apply(cx: &mut Context<'_>, step: &MoveSymbol) -> Result<(), Refusal> {
    python::relocate(cx, step)
}

/// On the name of a top-level definition: a new file beside this one, named after it.
pub(super) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let Some((name, stem)) = python::movable_at(cursor) else { return Vec::new() };
    let path = cursor.module.path();
    vec![offer(path, name, &format!("{stem}.{}", path.extension()))]
}

fn offer(path: &FilePath, name: &str, file_name: &str) -> Offer {
    let step = MoveSymbol {
        source_file: path.to_string(),
        target_file: path.parent().unwrap_or_default().join(file_name).to_string(),
        symbol_name: name.to_owned(),
        ..MoveSymbol::default()
    };
    Offer { title: format!("Move `{name}` to {file_name}"), action: Action::MoveSymbol(step) }
}
