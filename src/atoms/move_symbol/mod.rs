//! Moves a top-level definition to another file, with the imports that it needs; every user follows.

pub(super) mod python;
pub(super) mod typescript;

use super::Offer;
use crate::plan::{Action, MoveSymbol};
use crate::text::FilePath;

fn offer(path: &FilePath, name: &str, file_name: &str) -> Offer {
    let step = MoveSymbol {
        source_file: path.to_string(),
        target_file: path.parent().unwrap_or_default().join(file_name).to_string(),
        symbol_name: name.to_owned(),
        ..MoveSymbol::default()
    };
    Offer { title: format!("Move `{name}` to {file_name}"), action: Action::MoveSymbol(step) }
}
