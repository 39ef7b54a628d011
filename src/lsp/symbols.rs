//! The requests about the symbol at a position: its name, its references, renaming it.

use lsp_types::{Location, Position, PrepareRenameResponse};

use super::messages::{self, Answer};
use super::view::View;
use crate::engine::Pointer;
use crate::plan::{Action, Plan, RenameSymbol};
use crate::report::{Code, Grade, Place, Refusal};
use crate::text::word_around;

pub(super) fn prepare_rename(
    view: &View,
    position: Position,
) -> Result<Option<PrepareRenameResponse>, Refusal> {
    let name = match unless_blank(name_at(view, position)) {
        // VS Code would hand the rename to another server. So it goes on, and is refused once it has a name.
        Err(_) if view.editor.plugin.refactor_preview => {
            let source = view.source()?;
            Some(Place::new(&source, word_around(source.text(), view.offset(&source, position))))
        }
        name => name?,
    };
    Ok(name.map(|Place { source, range }| PrepareRenameResponse::RangeWithPlaceholder {
        range: view.range(&source, range),
        placeholder: source[range].to_owned(),
    }))
}

pub(super) fn rename(view: &View, position: Position, new_name: &str) -> Result<Plan, Refusal> {
    let name = name_at(view, position)?;
    let (line, column) = name.line_and_column();
    let step = RenameSymbol {
        target_file: view.path.to_string(),
        old_name: name.source[name.range].to_owned(),
        new_name: new_name.trim().to_owned(),
        line: Some(line),
        column: Some(column),
    };
    Ok(Plan::single(Action::RenameSymbol(step)))
}

/// A location cannot say that it is uncertain, so such sites are named in a warning instead.
pub(super) fn references(
    view: &View,
    position: Position,
    with_definitions: bool,
) -> Result<Answer<Vec<Location>>, Refusal> {
    let at = view.offset(&*view.source()?, position);
    let sites = unless_blank(view.project.engine.references(&view.snapshot, &view.path, Pointer::At(at)))?;
    let (mut value, mut uncertain) = (Vec::new(), Vec::new());
    for (place, grade, defines) in sites.unwrap_or_default() {
        if matches!(grade, Grade::Uncertain(_)) {
            uncertain.push(place.to_string());
        } else if with_definitions || !defines {
            let place = place.in_file();
            value.push(Location::new(view.uri(&place.source.path)?, view.range(&place.source, place.range)));
        }
    }
    let warning = (!uncertain.is_empty())
        .then(|| format!("these may be references too: {}", messages::list(uncertain)));
    Ok(Answer { value, warnings: warning.into_iter().collect() })
}

fn name_at(view: &View, position: Position) -> Result<Place, Refusal> {
    view.project.engine.name_at(&view.snapshot, &view.path, view.offset(&*view.source()?, position))
}

/// That there is no symbol of ours at a position is an answer, and one that editors put into words.
fn unless_blank<T>(result: Result<T, Refusal>) -> Result<Option<T>, Refusal> {
    match result {
        Err(refusal) if matches!(refusal.code, Code::SymbolNotFound | Code::Unsupported) => Ok(None),
        other => other.map(Some),
    }
}
