//! Runs a plan and turns its outcome into a `WorkspaceEdit` that this editor applies rightly.

mod files;
mod text;

use std::collections::HashMap;

use lsp_types::{DocumentChangeOperation, DocumentChanges, OneOf, TextDocumentEdit, WorkspaceEdit};

use super::editor::Previewing;
use super::messages::Answer;
use super::view::View;
use crate::atoms::Uncertain;
use crate::engine::Outcome;
use crate::plan::Plan;
use crate::report::{Code, Place, Refusal, Site, Status};

/// What came of a plan, for an editor.
pub(super) struct Proposal {
    pub(super) plan: Plan,
    /// The comment that asked for the plan.
    pub(super) comment: Option<Place>,
    pub(super) outcome: Outcome,
    /// What the plan was told to do with uncertain sites.
    pub(super) uncertain: Uncertain,
    /// The uncertain sites that the user is to confirm. Each has an edit of its own.
    doubts: Vec<Site>,
}

/// Where the user can be asked about uncertain sites.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Asking {
    /// The editor waits for the edit, so only an annotation can ask.
    InTheEdit,
    AlsoInAPreview,
}

impl Proposal {
    /// The plan is refused if it has an uncertain site that the editor cannot ask about.
    pub(super) fn new(view: &View, plan: Plan, comment: Option<Place>, asking: Asking) -> Self {
        let run =
            |uncertain| view.project.engine.run_without(&view.snapshot, comment.as_ref(), &plan, uncertain);
        let (editor, may_wait) = (&view.editor, asking == Asking::AlsoInAPreview);
        let prefers_preview = may_wait && editor.holds_previews() && view.previewing != Previewing::Never;
        if editor.confirms && !prefers_preview {
            let outcome = run(Uncertain::Include);
            let doubts: Vec<_> = undecided(&outcome, &plan).cloned().collect();
            let has_edit = |site| outcome.updates.iter().any(|update| text::has_edit_of(update, site));
            if doubts.iter().all(has_edit) {
                return Self { plan, comment, outcome, uncertain: Uncertain::Include, doubts };
            }
        }
        let lists_sites = may_wait && (editor.holds_previews() || editor.plugin.refactor_preview);
        let uncertain = if lists_sites { Uncertain::Skip } else { Uncertain::Ask };
        Self { outcome: run(uncertain), plan, comment, uncertain, doubts: Vec::new() }
    }

    /// Whether it must wait for the user's word on a preview that the server has shown.
    pub(super) fn waits(&self, view: &View) -> bool {
        let has_open_sites =
            self.uncertain == Uncertain::Skip && undecided(&self.outcome, &self.plan).next().is_some();
        let has_diff =
            !self.outcome.updates.is_empty() && view.editor.holds_previews() && self.deserves_preview(view);
        self.outcome.status() == Status::Applied && (has_open_sites || has_diff)
    }

    /// The changes to text, and after them those to the set of files.
    pub(super) fn edit(&self, view: &View) -> Result<Answer<WorkspaceEdit>, Refusal> {
        self.edit_with(view, self.is_marked(view), || files::operations(view, &self.outcome.updates))
    }

    /// The changes to text alone, at the paths that the files have now.
    pub(super) fn edit_in_place(&self, view: &View) -> Result<Answer<WorkspaceEdit>, Refusal> {
        self.edit_with(view, false, || Ok(Vec::new()))
    }

    /// Whether the edit asks the editor for a preview of its own.
    pub(super) fn is_marked(&self, view: &View) -> bool {
        // An unknown editor may put a bare question, which is not worth it for every rename.
        let is_wanted = view.editor.plugin.refactor_preview
            || view.previewing == Previewing::Always
            || self.is_from_a_model();
        view.editor.confirms && !view.editor.holds_previews() && is_wanted && self.deserves_preview(view)
    }

    fn deserves_preview(&self, view: &View) -> bool {
        match view.previewing {
            Previewing::Auto => {
                self.outcome.updates.len() > 1 || !self.outcome.uncertain.is_empty() || self.is_from_a_model()
            }
            choice => choice == Previewing::Always,
        }
    }

    fn is_from_a_model(&self) -> bool {
        self.outcome.planning.as_ref().is_some_and(|it| it.model.is_some())
    }

    fn edit_with(
        &self,
        view: &View,
        is_marked: bool,
        file_operations: impl FnOnce() -> Result<Vec<DocumentChangeOperation>, Refusal>,
    ) -> Result<Answer<WorkspaceEdit>, Refusal> {
        let Outcome { updates, refusal, warnings, .. } = &self.outcome;
        refusal.clone().map_or(Ok(()), Err)?;
        let mut entries = Vec::new();
        for update in updates {
            entries.extend(text::entries(view, update, &self.doubts)?);
        }
        // Editors check versions only in part, and may stop halfway.
        if let Some(path) = view.outdated_file(updates.iter().filter_map(|it| it.before.as_deref())) {
            return Err(outdated(&path));
        }
        if view.snapshot.changed_on_disk() {
            return Err(outdated("a file on disk"));
        }
        let operations = file_operations()?;
        let value = if view.editor.takes_versions {
            let mut annotations: HashMap<_, _> = self.doubts.iter().map(text::annotation).collect();
            if let Some(first) = entries.first_mut().filter(|_| is_marked && annotations.is_empty()) {
                annotations.extend([text::mark(first, self.plan.goal())]);
            }
            let changes = entries.into_iter().map(DocumentChangeOperation::Edit).chain(operations);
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

fn undecided<'a>(outcome: &'a Outcome, plan: &Plan) -> impl Iterator<Item = &'a Site> {
    outcome.uncertain.iter().filter(|it| !is_decided(it, plan))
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
