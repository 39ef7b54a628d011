//! What the server remembers: the editor, its folders, its buffers, and the project that each belongs to.
//!
//! Invariant: files are known by their real paths, so that one file under two spellings is one file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Url};

use super::document::Document;
use super::editor::Editor;
use super::file_moves::OwnMoves;
use super::pending::Pending;
use super::settings::Settings;
use crate::engine::Engine;
use crate::report::{Code, Refusal};
use crate::text::FilePath;
use crate::workflows::Defaults;
use crate::workspace::RealPath;
use crate::workspace::{Cancel, Workspace, root_around};

#[derive(Clone, Default)]
pub(super) struct SharedSession(Arc<Mutex<Session>>);

#[derive(Default)]
pub(super) struct Session {
    pub(super) editor: Editor,
    pub(super) settings: Settings,
    pub(super) defaults: Defaults,
    pub(super) own_moves: OwnMoves,
    /// The preview that waits for the user's word. A new one takes its place.
    pub(super) pending: Option<Pending>,
    pub(super) refused: Option<super::anyway::Refused>,
    /// Whether the user has asked for the gates on the next refactoring. It holds until one is applied.
    pub(super) verifies_next: bool,
    /// The work behind each progress that the user can cancel.
    pub(super) cancels: BTreeMap<String, Cancel>,
    folders: Vec<Arc<Project>>,
    /// The projects found around files that lie in no folder.
    strays: Vec<Arc<Project>>,
    documents: BTreeMap<PathBuf, Document>,
}

pub(super) struct Project {
    pub(super) workspace: Workspace,
    pub(super) engine: Engine,
    /// The root as the editor spells it, perhaps through a link.
    spelled_root: PathBuf,
}

impl SharedSession {
    pub(super) fn lock(&self) -> MutexGuard<'_, Session> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A preview refers to the session, which would keep its file and the indexes from being put away.
    pub(super) fn end(&self) {
        let _pending = self.lock().pending.take();
    }
}

impl Session {
    pub(super) fn wants_gates(&self) -> bool {
        self.settings.trusted && (self.settings.verify || self.verifies_next)
    }

    pub(super) fn wants_formatter(&self) -> bool {
        self.settings.trusted && self.settings.format
    }

    /// Whether a refactoring takes too long for a request that waits for its edit.
    pub(super) fn runs_tools(&self) -> bool {
        self.wants_gates() || self.wants_formatter()
    }

    /// The open file that an editor's name for it, absolute or from any folder, stands for.
    pub(super) fn uri_named(&self, name: &str) -> Option<Url> {
        let spelled = |it: &&Document| {
            spelled_path(&it.uri).is_ok_and(|it| it.ends_with(name.trim_start_matches("~/")))
        };
        self.documents.values().filter(spelled).map(|it| it.uri.clone()).min_by_key(|it| it.as_str().len())
    }

    pub(super) fn add_folder(&mut self, uri: &Url) {
        match spelled_path(uri).and_then(|root| self.open_project(root)) {
            Ok(project) => self.folders.push(project),
            Err(refusal) => tracing::warn!("left out the folder {uri}: {refusal}"),
        }
    }

    /// Gives the folder's project, to be dropped.
    pub(super) fn remove_folder(&mut self, uri: &Url) -> Option<Arc<Project>> {
        let root = spelled_path(uri).ok()?;
        let index = self.folders.iter().position(|project| project.spelled_root == root)?;
        Some(self.folders.remove(index))
    }

    pub(super) fn open(&mut self, item: TextDocumentItem) {
        if let Ok(path) = real_path(&item.uri) {
            let mut document = Document::new(item);
            document.compare_with(&path);
            self.documents.insert(path.clone(), document);
            self.share(&path);
        }
    }

    pub(super) fn change(&mut self, params: &DidChangeTextDocumentParams) {
        let uri = &params.text_document.uri;
        let Some((path, document)) = self.documents.iter_mut().find(|(_, it)| same_file(&it.uri, uri)) else {
            tracing::debug!("ignored a change to {uri}, which is not open");
            return;
        };
        document.version = params.text_document.version;
        params.content_changes.iter().for_each(|change| document.change(change, self.editor.columns));
        document.compare_with(path);
        let path = path.clone();
        self.share(&path);
    }

    pub(super) fn note_saved(&mut self, uri: &Url) {
        self.documents.values_mut().filter(|open| same_file(&open.uri, uri)).for_each(Document::note_saved);
    }

    /// Sets aside the buffers whose files have been deleted, and takes back those whose files have returned.
    pub(super) fn compare_with_disk(&mut self) {
        let mut changed = Vec::new();
        for (path, document) in &mut self.documents {
            let was_gone = document.is_gone;
            document.compare_with(path);
            changed.extend((document.is_gone != was_gone).then(|| path.clone()));
        }
        changed.iter().for_each(|path| self.share(path));
    }

    /// How many lines the editor still holds of a file that is gone.
    pub(super) fn lines_left_of(&self, real: &Path) -> Option<u32> {
        self.documents.get(real).map(Document::line_count)
    }

    pub(super) fn doubt_documents(&mut self) {
        self.documents.values_mut().for_each(|it| it.is_in_doubt = true);
    }

    pub(super) fn close(&mut self, uri: &Url) {
        let closed: Vec<_> = self.documents.extract_if(.., |_, it| same_file(&it.uri, uri)).collect();
        closed.iter().for_each(|(path, _)| self.share(path));
    }

    /// The project of a file or folder, with its path there. Of nested folders the outermost counts, since
    /// it sees every reference.
    pub(super) fn locate(&mut self, uri: &Url) -> Result<(Arc<Project>, FilePath), Refusal> {
        let path = real_path(uri)?;
        let outermost = |projects: &[Arc<Project>]| {
            let holders = projects.iter().filter_map(|it| Some((it.clone(), it.path_of(&path)?)));
            holders.max_by_key(|(_, path)| path.len())
        };
        if let Some(found) = outermost(&self.folders) {
            return Ok(found);
        }
        let root = root_around(&path).ok_or_else(|| outside(uri))?;
        let project = match self.strays.iter().find(|it| it.workspace.root() == root) {
            Some(known) => known.clone(),
            None => {
                let spelled = spelled_path(uri)?;
                let same = spelled.ancestors().find(|it| it.real().is_ok_and(|it| it == root));
                let project = self.open_project(same.unwrap_or(root).to_owned())?;
                self.strays.push(project.clone());
                project
            }
        };
        outermost(&[project]).ok_or_else(|| outside(uri))
    }

    /// What a request that names no file is about: the first folder, or else an open file.
    pub(super) fn default_uri(&self) -> Option<Url> {
        let folder = self.folders.first().and_then(|it| it.uri_of(&FilePath::default()).ok());
        folder.or_else(|| self.documents.values().next().map(|it| it.uri.clone()))
    }

    pub(super) fn documents_in(&self, project: &Project) -> BTreeMap<FilePath, Document> {
        let present = self.documents.iter().filter(|(_, open)| !open.is_gone);
        present.filter_map(|(path, open)| Some((project.path_of(path)?, open.clone()))).collect()
    }

    fn open_project(&self, spelled_root: PathBuf) -> Result<Arc<Project>, Refusal> {
        tracing::info!("opening the project at {}", spelled_root.display());
        let workspace = Workspace::watched(&spelled_root)?;
        let project = Project { workspace, engine: Engine::default(), spelled_root };
        for (path, document) in self.documents_in(&project) {
            project.workspace.set_buffer(path, document.text());
        }
        Ok(Arc::new(project))
    }

    /// Tells the projects that hold a file what the editor has of it.
    fn share(&self, real: &Path) {
        for project in self.folders.iter().chain(&self.strays) {
            match (project.path_of(real), self.documents.get(real).filter(|open| !open.is_gone)) {
                (Some(path), Some(document)) => project.workspace.set_buffer(path, document.text()),
                (Some(path), None) => project.workspace.close_buffer(&path),
                (None, _) => {}
            }
        }
    }
}

impl Project {
    pub(super) fn path_of(&self, real: &Path) -> Option<FilePath> {
        FilePath::from_native(real.strip_prefix(self.workspace.root()).ok()?)
    }

    pub(super) fn uri_of(&self, path: &FilePath) -> Result<Url, Refusal> {
        Url::from_file_path(self.spelled_root.join(path.as_str()))
            .map_err(|()| Refusal::new(Code::OutsideProject, format!("{path} has no address in the editor")))
    }
}

/// The path without links. Its last parts need not exist.
pub(super) fn real_path(uri: &Url) -> Result<PathBuf, Refusal> {
    let path = spelled_path(uri)?;
    let real = path.ancestors().find_map(|existing| {
        let mut real = existing.real().ok()?;
        real.extend(path.strip_prefix(existing).ok()?);
        Some(real)
    });
    Ok(real.unwrap_or(path))
}

/// The scheme comes first: `to_file_path` would take `git:/a.py`, an old version, for the file itself.
fn spelled_path(uri: &Url) -> Result<PathBuf, Refusal> {
    let path = (uri.scheme() == "file").then(|| uri.to_file_path().ok()).flatten();
    path.ok_or_else(|| Refusal::new(Code::OutsideProject, format!("{uri} is not a file; save it first")))
}

/// Escapes may be spelled in either case.
fn same_file(a: &Url, b: &Url) -> bool {
    a == b || spelled_path(a).is_ok_and(|a| spelled_path(b).is_ok_and(|b| a == b))
}

fn outside(uri: &Url) -> Refusal {
    Refusal::new(Code::OutsideProject, format!("{uri} belongs to no project; open its folder first"))
}

#[cfg(all(test, windows))]
mod tests {
    use super::*;

    #[test]
    fn windows_editors_spell_a_drive_in_several_ways() {
        let folder = tempfile::tempdir().unwrap();
        let usual = Url::from_file_path(folder.path().real().unwrap().join(r"src\a b.py")).unwrap();
        let (drive, rest) = usual.path()[1..].split_once(':').unwrap();
        let of_vscode = Url::parse(&format!("file:///{}%3A{rest}", drive.to_lowercase())).unwrap();
        assert!(same_file(&usual, &of_vscode));
        let project = Session::default().open_project(folder.path().real().unwrap()).unwrap();
        let path = project.path_of(&real_path(&of_vscode).unwrap()).unwrap();
        assert_eq!((path.as_str(), project.uri_of(&path).unwrap()), ("src/a b.py", usual));
    }
}
