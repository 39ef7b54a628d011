//! Places as a person reads them in an editor. Reports count columns from 0 and in code points, as no editor does.

use lsp_types::{Range, Url};
use serde::{Deserialize, Serialize};

use super::view::View;
use crate::report::Place;
use crate::text::{Columns, Position, TextRange};

/// How many words a path in a text may have.
const MOST_WORDS: usize = 4;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ShownPlace {
    /// `path:line:column`, as the editor counts when it is told to go there.
    pub(super) label: String,
    pub(super) uri: Option<Url>,
    pub(super) range: Range,
}

impl ShownPlace {
    pub(super) fn new(view: &View, place: &Place) -> Self {
        let Place { source, range } = place.in_file();
        let Position { line, column } = source.position(range.start(), view.editor.shown_columns());
        Self {
            label: format!("{}:{}:{}", source.path, line + 1, column + 1),
            uri: view.uri(&source.path).ok(),
            range: view.range(&source, range),
        }
    }
}

/// `text` with the editor's label for each place that it spells as a report does, and those places. Any that is not
/// among `known` is looked up in the project.
pub(super) fn relabelled(view: &View, text: &str, known: &[Place]) -> (String, Vec<ShownPlace>) {
    let (mut shown, mut places, mut done) = (String::new(), Vec::new(), 0);
    for (colon, _) in text.match_indices(':') {
        let Some((position, length)) = position_at(&text[colon..]).filter(|_| colon >= done) else {
            continue;
        };
        let head = &text[done..colon + length];
        let candidates = known.iter().cloned().chain(looked_up(view, &text[done..colon], position));
        // Of equally long ones, the first.
        let spelled = candidates.filter_map(|place| Some((head.strip_suffix(&place.to_string())?, place)));
        if let Some((lead, place)) = spelled.min_by_key(|(lead, _)| lead.len()) {
            let place = ShownPlace::new(view, &place);
            shown.extend([lead, &place.label]);
            places.push(place);
            done = colon + length;
        }
    }
    (shown + &text[done..], places)
}

/// Reads `:line:column`, and gives its length too.
fn position_at(text: &str) -> Option<(Position, usize)> {
    let (line, rest) = text.strip_prefix(':')?.split_once(':')?;
    let column = rest.split(|character: char| !character.is_ascii_digit()).next()?;
    let position = Position { line: line.parse::<u32>().ok()?.checked_sub(1)?, column: column.parse().ok()? };
    Some((position, line.len() + column.len() + 2))
}

/// In the file whose path `text` ends with.
fn looked_up(view: &View, text: &str, position: Position) -> Option<Place> {
    let starts = text.rmatch_indices([' ', '(']).map(|(at, _)| at + 1).chain([0]);
    let mut paths =
        starts.take(MOST_WORDS).filter_map(|start| view.snapshot.project_path(&text[start..]).ok());
    let source = paths.find_map(|path| view.snapshot.read_file(&path).ok())?;
    Some(Place::new(&source, TextRange::empty(source.offset(position, Columns::CodePoints))))
}
