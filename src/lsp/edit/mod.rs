//! Runs a plan and turns its outcome into a `WorkspaceEdit` that this editor applies rightly.

mod files;
mod freshness;
mod proposal;
mod text;

use std::collections::HashMap;

use lsp_types::{
    AnnotatedTextEdit, ChangeAnnotation, DocumentChangeOperation, DocumentChanges, OneOf, ResourceOp,
    TextDocumentEdit, WorkspaceEdit,
};

pub(super) use self::freshness::outdated;
pub(super) use self::proposal::{Asking, Proposal};
use super::messages::Answer;
use super::view::View;
use crate::report::Refusal;

/// The annotation of an edit that needs confirmation as a whole.
const WHOLE: &str = "preview";

impl Proposal {
    /// The changes to text, and after them those to the set of files.
    pub(super) fn edit(&self, view: &View) -> Result<Answer<WorkspaceEdit>, Refusal> {
        self.edit_with(view, self.is_marked(view), |now| files::operations(now, &self.outcome.updates))
    }

    /// The changes to text alone, at the paths that the files have now.
    pub(super) fn edit_in_place(&self, view: &View) -> Result<Answer<WorkspaceEdit>, Refusal> {
        self.edit_with(view, false, |_| Ok(Vec::new()))
    }

    fn edit_with(
        &self,
        view: &View,
        is_marked: bool,
        file_operations: impl FnOnce(&View) -> Result<Vec<DocumentChangeOperation>, Refusal>,
    ) -> Result<Answer<WorkspaceEdit>, Refusal> {
        self.outcome.refusal.clone().map_or(Ok(()), Err)?;
        // Editors check versions only in part, and may stop halfway.
        let (now, mut entries) = (self.still_holds(view)?, Vec::new());
        for update in &self.outcome.updates {
            entries.extend(text::entries(&now, update, &self.doubts)?);
        }
        let operations = file_operations(&now)?;
        let edit = if view.editor.takes_versions {
            let mut annotations: HashMap<_, _> =
                self.doubts.iter().map(|site| text::annotation(view, site)).collect();
            let mut changes: Vec<_> =
                entries.into_iter().map(DocumentChangeOperation::Edit).chain(operations).collect();
            if is_marked {
                changes.iter_mut().for_each(mark);
                let (label, needs_confirmation) = (self.plan.goal(), Some(true));
                annotations.insert(
                    WHOLE.to_owned(),
                    ChangeAnnotation { label, needs_confirmation, description: None },
                );
            }
            WorkspaceEdit {
                changes: None,
                document_changes: Some(DocumentChanges::Operations(changes)),
                change_annotations: (!annotations.is_empty()).then_some(annotations),
            }
        } else {
            unversioned(entries)
        };
        Ok(Answer { warnings: self.outcome.warnings.clone(), ..Answer::plain(edit) })
    }
}

/// Changes nothing. Unlike `null` or an error, it does not make the editor turn to another server.
pub(super) fn empty(takes_versions: bool) -> WorkspaceEdit {
    if takes_versions {
        WorkspaceEdit { document_changes: Some(DocumentChanges::Edits(Vec::new())), ..Default::default() }
    } else {
        unversioned(Vec::new())
    }
}

/// Every part is marked, so that a no leaves nothing to be applied.
fn mark(change: &mut DocumentChangeOperation) {
    let id = || WHOLE.to_owned();
    match change {
        DocumentChangeOperation::Op(ResourceOp::Create(create)) => create.annotation_id = Some(id()),
        DocumentChangeOperation::Op(ResourceOp::Rename(rename)) => rename.annotation_id = Some(id()),
        DocumentChangeOperation::Op(ResourceOp::Delete(delete)) => {
            let (recursive, ignore_if_not_exists, annotation_id) = (None, None, Some(id()));
            delete.options =
                Some(lsp_types::DeleteFileOptions { recursive, ignore_if_not_exists, annotation_id });
        }
        DocumentChangeOperation::Edit(entry) => {
            for edit in &mut entry.edits {
                if let OneOf::Left(plain) = edit {
                    *edit = OneOf::Right(AnnotatedTextEdit {
                        text_edit: std::mem::take(plain),
                        annotation_id: id(),
                    });
                }
            }
        }
    }
}

fn unversioned(entries: Vec<TextDocumentEdit>) -> WorkspaceEdit {
    let plain = |edit| match edit {
        OneOf::Left(edit) => edit,
        OneOf::Right(AnnotatedTextEdit { text_edit, .. }) => text_edit,
    };
    let changes = entries
        .into_iter()
        .map(|entry| (entry.text_document.uri, entry.edits.into_iter().map(plain).collect()));
    WorkspaceEdit::new(changes.collect())
}
