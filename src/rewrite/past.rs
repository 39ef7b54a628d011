//! Carries positions between the project before a plan, which they refer to, and the project at a step.

use std::sync::Arc;

use super::Cycles;
use crate::report::{Code, Place, Refusal};
use crate::text::{AppliedFile, Columns, FilePath, FileUpdate, History, Position, Source, TextRange};
use crate::workspace::Snapshot;

/// The project before the plan, which positions refer to, and the steps since.
pub(crate) struct Past {
    pub(crate) original: Snapshot,
    pub(crate) history: History,
    pub(crate) cycles: Cycles,
    /// How often the running action has run already.
    pub(crate) round: usize,
    /// What the steps of the plan name.
    pub(crate) subjects: Vec<String>,
    /// The code that the running step quotes, and how many changes had been made when it was found.
    pub(crate) quoted: Option<(Place, usize)>,
}

/// Lines, and perhaps columns, as a plan gives them.
#[derive(Clone, Copy)]
pub(crate) struct Selection {
    pub(crate) start: (u32, Option<u32>),
    pub(crate) end: (u32, Option<u32>),
}

/// `LINE[:COLUMN][-LINE[:COLUMN]]`
impl std::str::FromStr for Selection {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let point = |text: &str| match text.split_once(':') {
            Some((line, column)) => Some((line.parse().ok()?, Some(column.parse().ok()?))),
            None => Some((text.parse().ok()?, None)),
        };
        let (start, end) = text.split_once('-').unwrap_or((text, text));
        let (start, end) = point(start).zip(point(end)).ok_or("expected 12, 12-15 or 12:8-12:20")?;
        Ok(Self { start, end })
    }
}

impl Selection {
    /// That of a step which only quotes its code.
    pub(crate) const NONE: Self = Self { start: (0, None), end: (0, None) };
}

impl Past {
    pub(crate) fn new(original: Snapshot) -> Self {
        Self {
            original,
            history: History::default(),
            cycles: Cycles::default(),
            round: 0,
            subjects: Vec::new(),
            quoted: None,
        }
    }

    /// Where the text that `selection` named before the plan is now, without white space at its ends.
    pub(crate) fn selected(&self, path: &FilePath, selection: Selection) -> Result<TextRange, Refusal> {
        let invalid = |message: String| Refusal::new(Code::InvalidSelection, message);
        if let Some((place, changes)) = &self.quoted {
            let now = self.history.follow_since(*changes, &place.source.path, place.range);
            return now.map(|(_, range)| range).ok_or_else(|| invalid("the quoted code is gone".to_owned()));
        }
        let was = self.history.original_path(path).ok_or_else(|| {
            invalid(format!(
                "positions refer to files as they were before the plan, and {path} is new; use a name"
            ))
        })?;
        let code = self.original.read(&was)?;
        let source = code.file();
        let offset = |(line, column): (u32, Option<u32>), default: u32| {
            let line = line.checked_sub(1).filter(|&line| line < source.line_count());
            let line = line
                .ok_or_else(|| invalid(format!("{was} has only {} lines", source.text().lines().count())))?;
            Ok::<_, Refusal>(
                source.offset(Position { line, column: column.unwrap_or(default) }, Columns::CodePoints),
            )
        };
        let (start, end) = (offset(selection.start, 0)?, offset(selection.end, u32::MAX)?);
        if end < start {
            return Err(invalid("the selection ends before it starts".to_owned()));
        }
        let range = code.range_in_code(TextRange::new(start, end)).map(|it| code.trimmed(it));
        let range = range.ok_or_else(|| invalid(format!("these lines of {was} hold no code")))?;
        match self.history.follow(&was, range) {
            Some((now, range)) if now == *path => Ok(range),
            _ => Err(invalid("an earlier step removed or moved this code; run this step first".to_owned())
                .at(Place::new(&code, range))),
        }
    }

    /// The same place before the plan, unless a step wrote it.
    pub(crate) fn original_place(&self, place: Place) -> Place {
        if is_withheld(&place) {
            return place;
        }
        let original = self.original.read(&place.source.path);
        if let Some(source) =
            original.ok().filter(|it| it.path == place.source.path && it.text() == place.source.text())
        {
            return Place::new(&source, place.range);
        }
        let traced = (!place.source.holds_embedded_code())
            .then(|| self.history.trace_back(&place.source.path, place.range.start()))
            .flatten();
        let original = traced.and_then(|(path, start)| {
            let source = self.original.read(&path).ok().filter(|it| it.path == path)?;
            let rest = source.text().get(start.to_usize()..)?;
            let length =
                if rest.starts_with(&place.source[place.range]) { place.range.len() } else { 0.into() };
            Some(Place::new(&source, TextRange::at(start, length)))
        });
        original.unwrap_or(place)
    }
}

/// A step may point into the text that it would have made. This is the same place as the file is.
pub(crate) fn undrafted(snapshot: &Snapshot, place: &Place) -> Place {
    if is_withheld(place) {
        return place.clone();
    }
    let is_drafted =
        |current: &Arc<Source>| ![current, current.file()].iter().any(|it| it.text() == place.source.text());
    let current =
        snapshot.read(&place.source.path).ok().filter(|it| it.path == place.source.path).filter(is_drafted);
    let same = current.and_then(|current| {
        let start = AppliedFile::of(&FileUpdate::between(Some(place.source.clone()), Some(current.clone())))
            .follow(place.range.start())
            .ok()?;
        let is_whole = current.text()[start.to_usize()..].starts_with(&place.source[place.range]);
        Some(Place::new(&current, TextRange::at(start, if is_whole { place.range.len() } else { 0.into() })))
    });
    same.unwrap_or_else(|| place.clone())
}

/// A place that comes without its file's text must not be given it: the file may hold secrets.
fn is_withheld(place: &Place) -> bool {
    place.source.text().is_empty()
}
