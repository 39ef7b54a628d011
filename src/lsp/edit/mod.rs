//! Runs a plan and turns its outcome into a `WorkspaceEdit` that this editor applies rightly.

mod files;
mod text;

use std::collections::HashMap;

use lsp_types::{DocumentChangeOperation, DocumentChanges, OneOf, TextDocumentEdit, WorkspaceEdit};

use super::messages::Answer;
use super::view::View;
use crate::atoms::Uncertain;
use crate::engine::Outcome;
use crate::plan::Plan;
use crate::report::{Code, Refusal, Site};

/// What came of a plan, for an editor.
pub(super) struct Proposal<'v> {
    view: &'v View,
    pub(super) outcome: Outcome,
    /// What the plan was told to do with uncertain sites.
    pub(super) uncertain: Uncertain,
    /// The uncertain sites that the user is to confirm. Each has an edit of its own.
    doubts: Vec<Site>,
}

impl<'v> Proposal<'v> {
    /// The plan is refused if it has an uncertain site that the editor cannot ask about.
    pub(super) fn new(view: &'v View, plan: &Plan) -> Self {
        let run = |uncertain| view.project.engine.run(&view.snapshot, plan, uncertain);
        if view.editor.confirms {
            let outcome = run(Uncertain::Include);
            let doubts: Vec<_> =
                outcome.uncertain.iter().filter(|it| !is_decided(it, plan)).cloned().collect();
            let has_edit = |site| outcome.updates.iter().any(|update| text::has_edit_of(update, site));
            if doubts.iter().all(has_edit) {
                return Self { view, outcome, uncertain: Uncertain::Include, doubts };
            }
        }
        Self { view, outcome: run(Uncertain::Ask), uncertain: Uncertain::Ask, doubts: Vec::new() }
    }

    /// The changes to text, and after them those to the set of files.
    pub(super) fn edit(&self) -> Result<Answer<WorkspaceEdit>, Refusal> {
        self.edit_with(|| files::operations(self.view, &self.outcome.updates))
    }

    /// The changes to text alone, at the paths that the files have now.
    pub(super) fn edit_in_place(&self) -> Result<Answer<WorkspaceEdit>, Refusal> {
        self.edit_with(|| Ok(Vec::new()))
    }

    fn edit_with(
        &self,
        file_operations: impl FnOnce() -> Result<Vec<DocumentChangeOperation>, Refusal>,
    ) -> Result<Answer<WorkspaceEdit>, Refusal> {
        let Outcome { updates, refusal, warnings, .. } = &self.outcome;
        refusal.clone().map_or(Ok(()), Err)?;
        let mut entries = Vec::new();
        for update in updates {
            entries.extend(text::entries(self.view, update, &self.doubts)?);
        }
        // Editors check versions only in part, and may stop halfway.
        if let Some(path) = self.view.outdated_file(updates.iter().filter_map(|it| it.before.as_deref())) {
            return Err(outdated(&path));
        }
        if self.view.snapshot.changed_on_disk() {
            return Err(outdated("a file on disk"));
        }
        let operations = file_operations()?;
        let value = if self.view.editor.takes_versions {
            let changes = entries.into_iter().map(DocumentChangeOperation::Edit).chain(operations);
            let annotations: HashMap<_, _> = self.doubts.iter().map(text::annotation).collect();
            WorkspaceEdit {
                changes: None,
                document_changes: Some(DocumentChanges::Operations(changes.collect())),
                change_annotations: (!annotations.is_empty()).then_some(annotations),
            }
        } else {
            unversioned(entries)
        };
        Ok(Answer { value, warnings: warnings.clone() })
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

pub(super) fn outdated(path: &str) -> Refusal {
    Refusal::new(Code::Cancelled, format!("{path} has changed in the meantime; try again"))
}

fn is_decided(site: &Site, plan: &Plan) -> bool {
    let mut steps = plan.instructions.iter().filter(|step| step.id == site.step);
    steps.any(|step| step.include_sites.contains(&site.site) || step.exclude_sites.contains(&site.site))
}

fn unversioned(entries: Vec<TextDocumentEdit>) -> WorkspaceEdit {
    let plain = |edit| match edit {
        OneOf::Left(edit) => edit,
        OneOf::Right(lsp_types::AnnotatedTextEdit { text_edit, .. }) => text_edit,
    };
    let changes =
        entries.into_iter().map(|it| (it.text_document.uri, it.edits.into_iter().map(plain).collect()));
    WorkspaceEdit::new(changes.collect())
}
