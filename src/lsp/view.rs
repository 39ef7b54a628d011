//! What one request sees: a project and the editor's buffers as they were when the request arrived.

use std::collections::BTreeMap;
use std::sync::Arc;

use lsp_types::{Position, Range, Url};

use super::document::Document;
use super::editor::{Brand, Editor};
use super::session::{Project, SharedSession};
use super::settings::Previewing;
use crate::report::{Code, Refusal};
use crate::text::{self, FilePath, Source, TextRange, TextSize};
use crate::workspace::{Cancel, Snapshot};

pub(super) struct View {
    pub(super) session: SharedSession,
    pub(super) editor: Editor,
    pub(super) previewing: Previewing,
    pub(super) project: Arc<Project>,
    /// The file or folder that the request is about.
    pub(super) path: FilePath,
    pub(super) snapshot: Snapshot,
    documents: BTreeMap<FilePath, Document>,
}

impl View {
    /// Must be taken before a handler's first `await`, or later changes would get in.
    pub(super) fn take(shared: &SharedSession, uri: &Url) -> Result<Arc<Self>, Refusal> {
        let (project, path) = shared.lock().locate(uri)?;
        Self::of(shared, project, path, Cancel::default())
    }

    /// For the same request, with the project as it is now.
    pub(super) fn again(&self) -> Result<Arc<Self>, Refusal> {
        Self::of(&self.session, self.project.clone(), self.path.clone(), self.snapshot.cancel().clone())
    }

    fn of(
        shared: &SharedSession,
        project: Arc<Project>,
        path: FilePath,
        cancel: Cancel,
    ) -> Result<Arc<Self>, Refusal> {
        let mut session = shared.lock();
        session.compare_with_disk();
        let documents = session.documents_in(&project);
        if let Some((path, _)) = documents.iter().find(|it| it.1.is_in_doubt) {
            let message =
                format!("an edit to {path} may have been too large to read; close it and open it again");
            return Err(Refusal::new(Code::UnreadableFile, message));
        }
        Ok(Arc::new(Self {
            previewing: session.settings.preview,
            session: shared.clone(),
            editor: session.editor.clone(),
            snapshot: project.workspace.snapshot(cancel),
            documents,
            project,
            path,
        }))
    }

    /// Refused for a library's file.
    pub(super) fn source(&self) -> Result<Arc<Source>, Refusal> {
        self.snapshot.read_file(&self.snapshot.project_path(&self.path)?)
    }

    pub(super) fn offset(&self, source: &Source, position: Position) -> TextSize {
        let column = position.character.saturating_sub(self.hidden_columns(source, position.line));
        source.offset(text::Position { line: position.line, column }, self.editor.columns)
    }

    pub(super) fn selection(&self, source: &Source, range: Range) -> TextRange {
        let (start, end) = (self.offset(source, range.start), self.offset(source, range.end));
        let range = TextRange::new(start.min(end), start.max(end));
        // In Helix every cursor is a block.
        if self.editor.brand == Brand::Helix && may_be_cursor(&source[range]) {
            TextRange::empty(range.start())
        } else {
            range
        }
    }

    pub(super) fn range(&self, source: &Source, range: TextRange) -> Range {
        let position = |at| {
            let text::Position { line, column } = source.position(at, self.editor.columns);
            Position::new(line, column + self.hidden_columns(source, line))
        };
        Range::new(position(range.start()), position(range.end()))
    }

    pub(super) fn uri(&self, path: &FilePath) -> Result<Url, Refusal> {
        self.documents.get(path).map_or_else(|| self.project.uri_of(path), |open| Ok(open.uri.clone()))
    }

    /// `None` if the file is not open.
    pub(super) fn version(&self, path: &FilePath) -> Option<i32> {
        self.documents.get(path).map(|open| open.version)
    }

    /// The files that may have another text in `now`: the user has typed in them, opened them or closed them.
    pub(super) fn buffers_changed_in<'a>(&'a self, now: &'a Self) -> impl Iterator<Item = &'a FilePath> {
        let opened = now.documents.keys().filter(|path| !self.documents.contains_key(*path));
        let changed = self
            .documents
            .iter()
            .filter(|(path, then)| now.documents.get(*path).is_none_or(|open| open.text() != then.text()));
        changed.map(|(path, _)| path).chain(opened)
    }

    fn hidden_columns(&self, source: &Source, line: u32) -> u32 {
        self.documents.get(&source.path).map_or(0, |open| open.hidden_columns(line, self.editor.columns))
    }
}

/// A block cursor is sent as a selection of one character.
pub(super) fn may_be_cursor(selected: &str) -> bool {
    selected.chars().count() == 1 || selected == "\r\n"
}
