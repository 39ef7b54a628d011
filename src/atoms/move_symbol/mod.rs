//! Moves a top-level definition to another file, with the imports that it needs; every user follows.

pub(super) mod python;
pub(super) mod typescript;

use super::Offer;
use crate::plan::{Action, MoveSymbol};
use crate::text::FilePath;

/// For a new file that holds `name`, which `source` holds now.
pub(crate) fn file_name_for(source: &FilePath, name: &str) -> String {
    match source.is_typescript() {
        true => format!("{name}{}", crate::typescript::modules::paths::split_ending(source.file_name()).1),
        false => format!("{}.{}", crate::text::snake_case(name).trim_matches('_'), source.extension()),
    }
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
