//! A refusal is data: a stable code, what would break and what to do, and the places involved.

use std::sync::Arc;

use serde::Serialize;

use crate::text::{AppliedFile, Columns, FileUpdate, Overlap, Ranged, Source, TextRange, shortened};

const LONGEST_LINE: usize = 200;

#[derive(Clone, Debug, Serialize, thiserror::Error)]
#[error("{message}")]
pub struct Refusal {
    /// The id of the step that was refused.
    pub step: Option<String>,
    pub code: Code,
    pub message: String,
    /// The first is where the trouble is; the others explain it.
    pub locations: Vec<Location>,
    /// Whether the step would go on if it had this code in `accept`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub acceptable: bool,
}

/// Why a plan was refused. The names are stable.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Code {
    /// The plan is not well formed.
    InvalidPlan,
    /// The command's arguments or settings are wrong.
    InvalidCall,
    /// A path leaves the project, or lies in an environment.
    OutsideProject,
    FileNotFound,
    FileExists,
    UnreadableFile,
    /// The file's declared encoding cannot hold the new text.
    UnencodableText,
    /// A file changed between being read and being written.
    FileChanged,
    WriteFailed,
    SyntaxError,
    SymbolNotFound,
    AmbiguousSymbol,
    /// The positions do not select what the action needs.
    InvalidSelection,
    /// The action does not apply to this kind of symbol or code.
    NotApplicable,
    /// The new name is a reserved word, or has a meaning of its own.
    InvalidName,
    /// The new name is taken.
    NameCollision,
    /// A name would come to mean something else.
    NameCapture,
    UnboundName,
    /// The language, a library or a framework knows the symbol by its name.
    NameIsBehavior,
    /// The symbol belongs to a library, or overrides one that does.
    LibrarySymbol,
    UncertainSites,
    /// Something would run more often, or less often.
    RepeatedEffect,
    /// Something would run in another order, or see other values.
    EvaluationOrder,
    /// A jump, an exception or a suspension would end somewhere else.
    ControlFlow,
    StillUsed,
    ImportCycle,
    /// The project's language version lacks what the result needs.
    LanguageVersion,
    /// The edit changes code that the plan does not explain.
    ScopeViolation,
    /// The gates have not shown the change to be safe, and that was required.
    NotProved,
    /// The command needs a git repository with a commit.
    NoRepository,
    /// Git could not read or change the repository, or reach its remote.
    GitFailed,
    /// A later commit cannot be replayed on the refactoring.
    Conflict,
    GithubFailed,
    /// Whoever asks may not.
    NotAllowed,
    /// Another run in the same project has not ended.
    Busy,
    NothingToUndo,
    /// No model answers at the endpoint, or it does not accept the key.
    ModelUnavailable,
    /// The model gave no usable answer.
    ModelFailed,
    /// The intent can mean several things. The message is a question.
    AmbiguousIntent,
    Cancelled,
    /// Not built.
    Unsupported,
    /// A bug in resect.
    Internal,
}

#[derive(Clone, Debug, Serialize)]
pub struct Location {
    pub path: String,
    /// From 1.
    pub line: u32,
    /// In code points, from 0.
    pub column: u32,
    /// What happens here.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub label: String,
    #[serde(skip)]
    pub(crate) place: Place,
}

/// A range in one version of a file.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub(crate) source: Arc<Source>,
    pub(crate) range: TextRange,
}

impl Refusal {
    pub(crate) fn new(code: Code, message: impl Into<String>) -> Self {
        Self { step: None, code, message: message.into(), locations: Vec::new(), acceptable: false }
    }

    /// For a panic.
    pub(crate) fn bug(cause: impl std::fmt::Display) -> Self {
        Self::new(Code::Internal, format!("resect has a bug ({cause}); please report this"))
    }

    #[must_use]
    pub(crate) fn at(self, place: Place) -> Self {
        self.related(place, "")
    }

    /// Adds it if what was done before the failure could not be taken back.
    #[must_use]
    pub(crate) fn despite(self, taken_back: Result<(), Self>) -> Self {
        let Err(cause) = taken_back else { return self };
        Self { message: format!("{self}. What was done could not be taken back: {cause}"), ..self }
    }

    #[must_use]
    pub(crate) fn related(mut self, place: Place, label: impl Into<String>) -> Self {
        self.locations.push(Location::new(place, label.into()));
        self
    }
}

impl From<Overlap> for Refusal {
    fn from(overlap: Overlap) -> Self {
        Self::new(Code::Internal, "two edits of this step overlap; please report this")
            .at(Place::new(&overlap.source, overlap.range))
    }
}

/// As the report spells it.
impl std::fmt::Display for Code {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(formatter)
    }
}

impl Location {
    pub(crate) fn new(place: Place, label: String) -> Self {
        let (line, column) = place.line_and_column();
        Self { path: place.source.path.to_string(), line, column, label, place }
    }
}

impl Place {
    pub(crate) fn new(source: &Arc<Source>, range: impl Ranged) -> Self {
        Self { source: source.clone(), range: range.range() }
    }

    /// As plans and reports count them.
    pub(crate) fn line_and_column(&self) -> (u32, u32) {
        let Self { source, range } = self.in_file();
        let position = source.position(range.start(), Columns::CodePoints);
        (position.line + 1, position.column)
    }

    /// For embedded code, the same place in the whole file.
    pub(crate) fn in_file(&self) -> Self {
        Self::new(self.source.file(), self.source.range_in_file(self.range))
    }

    /// The same place after `update` of its file, or the start of what replaced it. `None` if the file is deleted.
    pub(crate) fn after(&self, update: &FileUpdate) -> Option<Self> {
        let after = update.after.as_ref()?;
        let start = AppliedFile::of(update).follow(self.range.start()).unwrap_or_else(TextRange::start);
        let is_whole = after.text().get(start.to_usize()..)?.starts_with(&self.source[self.range]);
        Some(Self::new(after, TextRange::at(start, if is_whole { self.range.len() } else { 0.into() })))
    }

    /// Its line, as the user sees it: that of a notebook's cell, and not of its JSON.
    pub(crate) fn line_text(&self) -> String {
        let Self { source, range } = if self.source.path.is_python() { self.clone() } else { self.in_file() };
        shortened(source.line_text(range.start()).trim(), LONGEST_LINE)
    }
}

/// `path:line:column`, the form that `include_sites` takes.
impl std::fmt::Display for Place {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (line, column) = self.line_and_column();
        write!(formatter, "{}:{line}:{column}", self.source.path)
    }
}
