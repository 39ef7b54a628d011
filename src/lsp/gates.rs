//! Refactorings that pass the gates first. They take too long for a request that waits for an edit, so the server
//! asks the editor to apply it afterwards.

use lsp_types::request::ApplyWorkspaceEdit;
use lsp_types::{ApplyWorkspaceEditParams, MessageType, WorkspaceEdit};
use serde::Deserialize;
use tower_lsp::Client;

use super::actions::Ticket;
use super::edit::Proposal;
use super::preview::PreviewParams;
use super::view::View;
use super::{messages, work};
use crate::plan::Plan;
use crate::report::{Refusal, Report, Verdict};
use crate::verify::{self, Options, Progress, Subject};

pub(super) const VERIFY: &str = "resect.verify";
pub(super) const VERIFY_NEXT: &str = "resect.verifyNext";

/// The argument of [`VERIFY`].
#[derive(Deserialize)]
#[serde(untagged, expecting = "the argument of a code action, or an object with a `plan`")]
pub(super) enum Order {
    Action(Box<Ticket>),
    Plan(PreviewParams),
}

/// Must run in a task of its own, which no cancellation drops while it waits for the editor.
pub(super) async fn verify_and_apply(
    client: Client,
    mut view: View,
    plan: impl FnOnce(&View) -> Result<Plan, Refusal> + Send + 'static,
) -> Report {
    const TITLE: &str = "Verifying";
    view.session.lock().verifies_next = false;
    let progress = std::mem::take(&mut view.editor.shows_progress)
        .then(|| work::show_progress(client.clone(), TITLE, Some(&view)));
    let job = move |view: &View| {
        verified(view, &plan(view)?, &|doing| drop(progress.as_ref().map(|it| it.send(doing.to_owned()))))
    };
    let (report, edit) =
        work::run(&client, TITLE, view, job).await.unwrap_or_else(|refusal| (refusal.into(), None));
    let (kind, mut text) = match (&report.refusal, &report.verification) {
        (Some(refusal), _) => (MessageType::WARNING, messages::explain(refusal)),
        (_, None) => (MessageType::INFO, "nothing to change".to_owned()),
        (_, Some(it)) if it.verdict == Verdict::Unsafe => {
            (MessageType::ERROR, format!("UNSAFE, so nothing was changed: {}", it.reason))
        }
        (_, Some(it)) => (
            if it.verdict == Verdict::Safe { MessageType::INFO } else { MessageType::WARNING },
            format!("{}: {}", it.verdict, it.reason),
        ),
    };
    for gate in report.verification.iter().flat_map(|it| &it.gates) {
        client
            .log_message(MessageType::INFO, format!("{} ({:?}): {}", gate.name, gate.status, gate.detail))
            .await;
    }
    if let Some(edit) = edit {
        let label = Some(messages::one_line(&text));
        let answer =
            client.send_request::<ApplyWorkspaceEdit>(ApplyWorkspaceEditParams { label, edit }).await;
        text.extend(report.warnings.iter().map(|it| format!("; {it}")));
        text.push_str(if answer.is_ok_and(|it| it.applied) {
            ""
        } else {
            "; the editor has not applied the change"
        });
    }
    client.show_message(kind, messages::one_line(&text)).await;
    report
}

fn verified(
    view: &View,
    plan: &Plan,
    progress: Progress<'_>,
) -> Result<(Report, Option<WorkspaceEdit>), Refusal> {
    let mut proposal = Proposal::new(view, plan);
    if proposal.outcome.updates.is_empty() {
        return Ok((proposal.outcome.report(), None));
    }
    let (engine, snapshot) = (&view.project.engine, &view.snapshot);
    let subject =
        Subject { engine, snapshot, outcome: &proposal.outcome, plan: Some((plan, proposal.uncertain)) };
    let verification = verify::verify(subject, &Options::default(), progress)?;
    let edit = (verification.verdict != Verdict::Unsafe).then(|| proposal.edit()).transpose()?;
    proposal.outcome.verification = Some(verification);
    Ok((proposal.outcome.report(), edit.map(|it| it.value)))
}
