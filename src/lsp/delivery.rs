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
use super::messages::{self, Answer};
use super::order::Wish;
use super::places::ShownPlace;
use super::server::Server;
use super::view::View;
use super::work;
use crate::engine::Outcome;
use crate::plan::Plan;
use crate::planner::{Intent, ModelOptions, does_nothing};
use crate::report::{Decision, Place, Refusal, Report, Status, Verdict, Verification};
use crate::workflows::{Checks, Job};

enum ShowVerdict {}

impl Notification for ShowVerdict {
    type Params = Value;
    const METHOD: &str = "resect/showVerdict";
}

enum ShowStatus {}

impl Notification for ShowStatus {
    type Params = Value;
    const METHOD: &str = "resect/status";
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
            Wish::Intent(intent) => Ok(pursue(view, job, intent, &model)),
        });
        match proposal.await {
            Ok(proposal) => self.deliver(view, proposal, false).await,
            Err(refusal) => self.refused(&view, refusal).await,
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
        let mut checks = self.session.lock().defaults.checks(verifies);
        checks.formats = self.session.lock().wants_formatter().then_some(true);
        let job = move |view: &View| {
            let progress = &|doing: &str| _ = shown.as_ref().map(|sender| sender.send(doing.to_owned()));
            work(view, &Job { engine: &view.project.engine, snapshot: &view.snapshot, checks, progress })
        };
        let result = work::run(&self.client, None, view.clone(), job).await;
        if let Some(showing) = showing {
            // An editor that has not answered by then is not showing it.
            let _ = tokio::time::timeout(Duration::from_secs(1), showing).await;
        }
        result
    }

    /// `stays_in_preview` keeps it there even if it would no longer get one.
    pub(super) async fn deliver(
        &self,
        view: Arc<View>,
        proposal: Proposal,
        stays_in_preview: bool,
    ) -> Report {
        let report = proposal.outcome.report();
        let has_questions = proposal.waits(&view) && proposal.open_sites().next().is_some();
        if self.offer_anyway(&view, &proposal).await
            || !has_questions && !self.has_passed(&view, &proposal.outcome).await
        {
            return report;
        }
        if stays_in_preview || proposal.waits(&view) {
            self.open_preview(view, proposal).await;
        } else if report.changes.is_empty() {
            let notes = [&["nothing to change".to_owned()], &report.warnings[..]].concat();
            self.say_with_places(&view, MessageType::INFO, &messages::list(notes), &[]).await;
        } else {
            return self.apply(view, proposal, false).await;
        }
        report
    }

    /// A preview has shown the warnings already.
    pub(super) async fn apply(&self, view: Arc<View>, mut proposal: Proposal, was_previewed: bool) -> Report {
        if proposal.needs_verdict(self.wants_gates()) {
            // What has been shown is what is applied.
            let verified = move |_: &View, job: &Job<'_>| {
                let formats = if was_previewed { Some(false) } else { job.checks.formats };
                Ok(proposal.checked(&Job { checks: Checks { formats, ..job.checks.clone() }, ..*job }))
            };
            proposal = match self.with_job(&view, true, verified).await {
                Ok(checked) => checked,
                Err(refusal) => return self.refused(&view, refusal).await,
            };
            if !self.has_passed(&view, &proposal.outcome).await {
                return proposal.outcome.report();
            }
        }
        let (report, goal, is_marked) =
            (proposal.outcome.report(), proposal.plan.goal(), proposal.is_marked(&view));
        let by_hand = report.uncertain.iter().filter(|site| site.decision == Some(Decision::ByHand));
        let by_hand: Vec<_> = by_hand.map(|site| proposal.place_afterwards(site)).collect();
        let mut answer =
            match work::run(&self.client, None, view.clone(), move |view| proposal.edit(view)).await {
                Ok(answer) => answer,
                Err(refusal) => return self.refused(&view, refusal).await,
            };
        let model = report.planning.as_ref().and_then(|planning| planning.model.as_ref());
        if let Some(model) = model.filter(|_| is_marked) {
            self.say(MessageType::INFO, &format!("{model} plans: {goal}")).await;
        }
        answer.warnings.retain(|_| !was_previewed);
        let Some(edit) = self.present(&view, Ok(answer)).await else { return report };
        let label = (report.verification.iter())
            .fold(goal, |goal, Verification { verdict, reason, .. }| format!("{goal}: {verdict}: {reason}"));
        let params = ApplyWorkspaceEditParams { label: Some(messages::one_line(&label)), edit };
        if self.client.send_request::<ApplyWorkspaceEdit>(params).await.is_ok_and(|reply| reply.applied) {
            if report.verification.is_some() {
                self.set_verifies_next(false).await;
            }
            self.lead_to(&view, by_hand).await;
        } else if !is_marked {
            // Where the editor has asked, that is the user's own choice.
            self.say(MessageType::WARNING, "the editor has not applied the change").await;
        }
        report
    }

    pub(super) async fn refused(&self, view: &View, refusal: Refusal) -> Report {
        self.complain(view, &refusal).await;
        refusal.into()
    }

    pub(super) async fn set_verifies_next(&self, verifies_next: bool) {
        self.session.lock().verifies_next = verifies_next;
        if self.session.lock().editor.plugin.status {
            self.client.send_notification::<ShowStatus>(json!({"verifiesNext": verifies_next})).await;
        }
    }

    /// Opens the first of the sites that have to be changed by hand, and names them all.
    async fn lead_to(&self, view: &View, places: Vec<Place>) {
        let Some(first) = places.first() else { return };
        if let ShownPlace { uri: Some(uri), range, .. } = ShownPlace::new(view, first)
            && view.editor.shows_documents
        {
            self.show(uri, Some(range)).await;
        }
        let sites = messages::list(places.iter().map(Place::to_string).collect());
        let warnings = vec![format!("the rest is done; now change {sites} by hand")];
        self.present(view, Ok(Answer { value: (), warnings, places })).await;
    }

    /// Shows the verdict and the refusal, where there are any.
    async fn has_passed(&self, view: &View, outcome: &Outcome) -> bool {
        if let Some(verification) = &outcome.verification {
            self.show_verdict(view, verification).await;
        }
        if let Some(refusal) = &outcome.refusal {
            self.complain(view, refusal).await;
        }
        outcome.status() == Status::Applied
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

/// A plan that has been through the job's checks, unless it has sites to be decided first.
pub(super) fn propose(view: &View, job: &Job<'_>, plan: Plan, comment: Option<Place>) -> Proposal {
    let asking = if job.checks.gates.is_some() { Asking::BeforeTheGates } else { Asking::AlsoInAPreview };
    let proposal = Proposal::new(view, plan, comment, asking);
    if proposal.open_sites().next().is_some() { proposal } else { proposal.checked(job) }
}

fn pursue(view: &View, job: &Job<'_>, intent: Intent, model: &ModelOptions) -> Proposal {
    let (intent, mut last) = (Intent { leaves_sites_to_user: true, ..intent }, None);
    let (outcome, _) = job.pursue(&intent, model, &mut |plan| {
        let comment = intent.comment.clone().filter(|_| !does_nothing(plan));
        std::mem::take(&mut last.insert(propose(view, job, plan.clone(), comment)).outcome)
    });
    let nothing = Plan { instructions: Vec::new(), summary: None };
    let mut proposal = last.unwrap_or_else(|| Proposal::new(view, nothing, None, Asking::InTheEdit));
    proposal.outcome = outcome;
    proposal
}
