//! Work that may take long, and how its result gets to the user: as an edit that the server asks the editor to apply,
//! as a preview, or as a message.
//!
//! All of it must run in a task of its own: tower-lsp panics if the editor answers a request that nobody awaits.

use std::sync::Arc;
use std::time::Duration;

use lsp_types::notification::Notification;
use lsp_types::request::ApplyWorkspaceEdit;
use lsp_types::{ApplyWorkspaceEditParams, MessageType};
use serde_json::{Value, json};

use super::edit::{Asking, Proposal};
use super::order::Wish;
use super::server::Server;
use super::view::View;
use super::{messages, work};
use crate::engine::Outcome;
use crate::plan::Plan;
use crate::planner::does_nothing;
use crate::report::{Place, Refusal, Report, Status, Verdict, Verification};
use crate::workflows::{Checks, Job};

enum ShowVerdict {}

impl Notification for ShowVerdict {
    type Params = Value;
    const METHOD: &str = "resect/showVerdict";
}

impl Server {
    pub(super) async fn carry_out(
        &self,
        view: Arc<View>,
        verifies: bool,
        wish: impl FnOnce(&View) -> Result<Wish, Refusal> + Send + 'static,
    ) -> Report {
        let model = self.settings().model.over(&self.session.lock().defaults.model);
        let proposal = self.with_job(&view, verifies, move |view, job| match wish(view)? {
            Wish::Plan(plan) => Ok(propose(view, job, plan, None)),
            Wish::Intent(intent) => {
                let mut last = None;
                let (outcome, _) = job.pursue(&intent, &model, &mut |plan| {
                    let comment = intent.comment.clone().filter(|_| !does_nothing(plan));
                    std::mem::take(&mut last.insert(propose(view, job, plan.clone(), comment)).outcome)
                });
                let nothing = || {
                    Proposal::new(
                        view,
                        Plan { instructions: Vec::new(), summary: None },
                        None,
                        Asking::InTheEdit,
                    )
                };
                let mut proposal = last.unwrap_or_else(nothing);
                proposal.outcome = outcome;
                Ok(proposal)
            }
        });
        match proposal.await {
            Ok(proposal) => self.deliver(view, proposal, false).await,
            Err(refusal) => self.refused(refusal).await,
        }
    }

    /// With progress that the user can cancel.
    pub(super) async fn with_job<T: Send + 'static>(
        &self,
        view: &Arc<View>,
        verifies: bool,
        work: impl FnOnce(&View, &Job<'_>) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let title = if verifies { "Verifying" } else { "Refactoring" };
        let (shown, showing) = view
            .editor
            .shows_progress
            .then(|| work::show_progress(self.client.clone(), title, Some(view)))
            .unzip();
        let checks = Checks {
            gates: verifies.then(|| self.session.lock().defaults.gates.clone()),
            ..Checks::default()
        };
        let job = move |view: &View| {
            let progress = &|doing: &str| _ = shown.as_ref().map(|it| it.send(doing.to_owned()));
            work(view, &Job { engine: &view.project.engine, snapshot: &view.snapshot, checks, progress })
        };
        let result = work::run(&self.client, None, view.clone(), job).await;
        if let Some(showing) = showing {
            // An editor that has not answered by then is not showing it.
            let _ = tokio::time::timeout(Duration::from_secs(1), showing).await;
        }
        result
    }

    /// `was_previewed` keeps it in a preview even if it would no longer get one.
    pub(super) async fn deliver(&self, view: Arc<View>, proposal: Proposal, was_previewed: bool) -> Report {
        let Outcome { refusal, verification, updates, warnings, .. } = &proposal.outcome;
        let report = proposal.outcome.report();
        if let Some(verification) = verification {
            self.show_verdict(&view, verification).await;
        }
        match refusal {
            Some(refusal) => self.complain(refusal).await,
            None if report.status != Status::Applied => {}
            None if was_previewed || proposal.waits(&view) => self.open_preview(view, proposal).await,
            None if updates.is_empty() => {
                self.say(
                    MessageType::INFO,
                    &[&["nothing to change".to_owned()], &warnings[..]].concat().join("; "),
                )
                .await;
            }
            None => return self.apply(view, proposal).await,
        }
        report
    }

    pub(super) async fn apply(&self, view: Arc<View>, proposal: Proposal) -> Report {
        let (report, goal, is_marked) =
            (proposal.outcome.report(), proposal.plan.goal(), proposal.is_marked(&view));
        let answer = match work::run(&self.client, None, view, move |view| proposal.edit(view)).await {
            Ok(answer) => answer,
            Err(refusal) => return self.refused(refusal).await,
        };
        if let Some(model) = report.planning.as_ref().and_then(|it| it.model.as_ref()).filter(|_| is_marked) {
            self.say(MessageType::INFO, &format!("{model} plans: {goal}")).await;
        }
        let Some(edit) = self.present(Ok(answer)).await else { return report };
        let label = report
            .verification
            .iter()
            .fold(goal, |goal, it| format!("{goal}: {}: {}", it.verdict, it.reason));
        let params = ApplyWorkspaceEditParams { label: Some(messages::one_line(&label)), edit };
        // From a preview, that is the user's own choice.
        if !self.client.send_request::<ApplyWorkspaceEdit>(params).await.is_ok_and(|it| it.applied)
            && !is_marked
        {
            self.say(MessageType::WARNING, "the editor has not applied the change").await;
        }
        report
    }

    pub(super) async fn refused(&self, refusal: Refusal) -> Report {
        self.complain(&refusal).await;
        refusal.into()
    }

    async fn show_verdict(&self, view: &View, Verification { verdict, reason, gates, .. }: &Verification) {
        for gate in gates {
            self.client
                .log_message(MessageType::INFO, format!("{} ({:?}): {}", gate.name, gate.status, gate.detail))
                .await;
        }
        let (kind, text) = match verdict {
            Verdict::Unsafe => (MessageType::ERROR, format!("UNSAFE, so nothing was changed: {reason}")),
            Verdict::Unproven => (MessageType::WARNING, format!("{verdict}: {reason}")),
            Verdict::Safe => (MessageType::INFO, format!("{verdict}: {reason}")),
        };
        if view.editor.plugin.verdicts {
            let params = json!({"verdict": verdict, "message": messages::one_line(&text), "gates": gates});
            self.client.send_notification::<ShowVerdict>(params).await;
        } else {
            self.say(kind, &text).await;
        }
    }
}

/// A plan that has been through the job's checks.
pub(super) fn propose(view: &View, job: &Job<'_>, plan: Plan, comment: Option<Place>) -> Proposal {
    let mut proposal = Proposal::new(view, plan, comment, Asking::AlsoInAPreview);
    proposal.outcome = job.checked(proposal.outcome, Some((&proposal.plan, proposal.uncertain)));
    proposal
}
