//! What one request sees: a project and the editor's buffers as they were when the request arrived.

use std::collections::BTreeMap;
use std::sync::Arc;

use lsp_types::{Position, Range, Url};

use super::document::Document;
use super::editor::{Brand, Editor, Previewing};
use super::session::{Project, SharedSession};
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
        let mut session = shared.lock();
        let (project, path) = session.locate(uri)?;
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
            snapshot: project.workspace.snapshot(Cancel::default()),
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

    /// A file that the user has changed since the request arrived, or one of `edited` that the editor has
    /// closed, or has opened with another text.
    pub(super) fn outdated_file<'a>(&self, mut edited: impl Iterator<Item = &'a Source>) -> Option<FilePath> {
        let now = self.session.lock().documents_in(&self.project);
        let typed_in =
            now.iter().find(|(path, open)| self.version(path).is_some_and(|it| it != open.version));
        let replaced = edited.find(|source| match now.get(&source.path) {
            Some(open) => open.text() != source.text(),
            None => self.documents.contains_key(&source.path),
        });
        typed_in.map(|(path, _)| path).or(replaced.map(|source| &source.path)).cloned()
    }

    fn hidden_columns(&self, source: &Source, line: u32) -> u32 {
        self.documents.get(&source.path).map_or(0, |open| open.hidden_columns(line, self.editor.columns))
    }
}

/// A block cursor is sent as a selection of one character.
pub(super) fn may_be_cursor(selected: &str) -> bool {
    selected.chars().count() == 1 || selected == "\r\n"
}
