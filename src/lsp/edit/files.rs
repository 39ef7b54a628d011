//! Deleting, renaming and creating files, in an order in which none lands on another.
//!
//! Editors truncate or overwrite a target that exists, or fail halfway without a word, so the disk is
//! checked here.

use std::collections::BTreeMap;
use std::path::Path;

use lsp_types::{
    CreateFile, DeleteFile, DocumentChangeOperation, OneOf, OptionalVersionedTextDocumentIdentifier,
    Position, Range, RenameFile, RenameFileOptions, ResourceOp, ResourceOperationKind, TextDocumentEdit,
    TextEdit,
};

use crate::lsp::editor::Brand;
use crate::lsp::view::View;
use crate::report::{Code, Refusal};
use crate::text::{FilePath, FileUpdate, Source};

pub(super) fn operations(
    view: &View,
    updates: &[FileUpdate],
) -> Result<Vec<DocumentChangeOperation>, Refusal> {
    let mut script = Script { view, operations: Vec::new(), exists: BTreeMap::new() };
    let (mut moves, mut created) = (Vec::new(), Vec::new());
    for update in updates {
        match (&update.before, &update.after) {
            (Some(old), None) => script.delete(&old.path)?,
            (Some(old), Some(new)) if old.path != new.path => moves.push((&old.path, &new.path)),
            (None, Some(new)) => created.push(new),
            _ => {}
        }
    }
    let mut pending = moves.clone();
    while !pending.is_empty() {
        let (from, to) = pending.remove(pending.iter().position(|(_, to)| !script.exists(to)).unwrap_or(0));
        script.rename(from, to)?;
    }
    created.into_iter().try_for_each(|source| script.create_with_text(source))?;

    let root = view.snapshot.root();
    let moves = moves.into_iter().map(|(from, to)| (root.join(from.as_str()), root.join(to.as_str())));
    view.session.lock().own_moves.remember(moves);
    Ok(script.operations)
}

struct Script<'a> {
    view: &'a View,
    operations: Vec<DocumentChangeOperation>,
    /// Where the operations so far overrule the disk.
    exists: BTreeMap<FilePath, bool>,
}

impl Script<'_> {
    fn delete(&mut self, path: &FilePath) -> Result<(), Refusal> {
        self.vacate(path)?;
        let delete = DeleteFile { uri: self.view.uri(path)?, options: None };
        self.push(ResourceOperationKind::Delete, ResourceOp::Delete(delete))
    }

    fn rename(&mut self, from: &FilePath, to: &FilePath) -> Result<(), Refusal> {
        // Helix makes folders for a new file, but not for a renamed one.
        let needs_folder = self.view.editor.brand == Brand::Helix
            && !self.view.snapshot.root().join(to.as_str()).parent().is_some_and(Path::is_dir);
        if needs_folder { self.create(to) } else { self.occupy(to) }?;
        self.vacate(from)?;
        let rename = RenameFile {
            old_uri: self.view.uri(from)?,
            new_uri: self.view.project.uri_of(to)?,
            options: needs_folder
                .then_some(RenameFileOptions { overwrite: Some(true), ignore_if_exists: None }),
            annotation_id: None,
        };
        self.push(ResourceOperationKind::Rename, ResourceOp::Rename(rename))
    }

    fn create(&mut self, path: &FilePath) -> Result<(), Refusal> {
        self.occupy(path)?;
        let create = CreateFile { uri: self.view.project.uri_of(path)?, options: None, annotation_id: None };
        self.push(ResourceOperationKind::Create, ResourceOp::Create(create))
    }

    fn create_with_text(&mut self, source: &Source) -> Result<(), Refusal> {
        self.create(&source.path)?;
        if !source.text().is_empty() {
            // An insertion would leave Neovim a blank line at the end, and the text of a file that once was there.
            let left =
                self.view.session.lock().lines_left_of(&self.view.snapshot.root().join(source.path.as_str()));
            let all = Range::new(Position::new(0, 0), Position::new(left.unwrap_or(1), 0));
            let uri = self.view.project.uri_of(&source.path)?;
            self.operations.push(DocumentChangeOperation::Edit(TextDocumentEdit {
                text_document: OptionalVersionedTextDocumentIdentifier { uri, version: None },
                edits: vec![OneOf::Left(TextEdit::new(all, source.text().to_owned()))],
            }));
        }
        Ok(())
    }

    fn push(&mut self, kind: ResourceOperationKind, operation: ResourceOp) -> Result<(), Refusal> {
        if !self.view.editor.file_operations.contains(&kind) {
            let message =
                "this editor cannot create, rename or delete files for a server; use the command line";
            return Err(Refusal::new(Code::NotApplicable, message));
        }
        self.operations.push(DocumentChangeOperation::Op(operation));
        Ok(())
    }

    fn occupy(&mut self, path: &FilePath) -> Result<(), Refusal> {
        if self.exists(path) {
            return Err(Refusal::new(
                Code::FileExists,
                format!("{path} would be overwritten; move it away first"),
            ));
        }
        self.exists.insert(path.clone(), true);
        Ok(())
    }

    fn vacate(&mut self, path: &FilePath) -> Result<(), Refusal> {
        if !self.exists(path) {
            return Err(Refusal::new(Code::FileNotFound, format!("{path} is not on disk; save it first")));
        }
        self.exists.insert(path.clone(), false);
        Ok(())
    }

    fn exists(&self, path: &FilePath) -> bool {
        let on_disk = || self.view.snapshot.root().join(path.as_str()).symlink_metadata().is_ok();
        self.exists.get(path).copied().unwrap_or_else(on_disk)
    }
}
