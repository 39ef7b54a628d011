//! `resect/preview`: any plan as an edit and a report, for plug-ins that ask the user for names.

use lsp_types::{Url, WorkspaceEdit};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::edit::{Asking, Proposal};
use super::view::View;
use crate::engine::Outcome;
use crate::plan::Plan;
use crate::report::{Refusal, Report};

#[derive(Deserialize)]
pub(super) struct PreviewParams {
    pub(super) plan: Value,
    /// A file or folder of the project that the plan is for.
    pub(super) uri: Option<Url>,
}

#[derive(Serialize)]
pub(super) struct Preview {
    edit: Option<WorkspaceEdit>,
    report: Report,
}

impl Preview {
    pub(super) fn of(view: &View, plan: Value) -> Result<Self, Refusal> {
        let proposal = Proposal::new(view, Plan::from_value(plan)?, None, Asking::InTheEdit);
        let edit = proposal.outcome.refusal.is_none().then(|| proposal.edit(view)).transpose()?;
        Ok(Self { edit: edit.map(|it| it.value), report: proposal.outcome.report() })
    }

    pub(super) fn refused(refusal: Refusal) -> Self {
        Self { edit: None, report: Outcome::from(refusal).report() }
    }
}
