//! "Refactor anyway": the way past a refusal that the user can accept.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use lsp_types::{CodeAction, CodeActionKind, Command, MessageType, Url};
use serde_json::json;

use super::commands::ANYWAY;
use super::edit::Proposal;
use super::order::{Order, fingerprint};
use super::server::Server;
use super::view::View;
use crate::report::Report;

pub(super) const TITLE: &str = "Refactor anyway";

/// The last plan that was refused, with the refusal accepted.
pub(super) struct Refused {
    id: u64,
    goal: String,
    order: Order,
}

impl Refused {
    /// For the menu of the file that it was asked in, as long as that is unchanged.
    pub(super) fn action(&self, uri: &Url, fingerprint: &str) -> Option<CodeAction> {
        let title = format!("{TITLE}: {}", self.goal);
        let is_here =
            self.order.uri.as_ref() == Some(uri) && self.order.fingerprint.as_deref() == Some(fingerprint);
        is_here.then(|| CodeAction {
            command: Some(Command::new(title.clone(), ANYWAY.to_owned(), Some(vec![json!(self.id)]))),
            kind: Some(CodeActionKind::REFACTOR),
            title,
            ..CodeAction::default()
        })
    }
}

impl Server {
    /// If the proposal's refusal can be accepted, shows it with the way to do so, and answers true.
    pub(super) async fn offer_anyway(&self, view: &View, proposal: &Proposal) -> bool {
        static REFUSALS: AtomicU64 = AtomicU64::new(1);
        let Some(refusal) = &proposal.outcome.refusal else { return false };
        let Some(plan) = proposal.plan.accepting(refusal) else { return false };
        let (id, fingerprint) =
            (REFUSALS.fetch_add(1, Ordering::Relaxed), view.source().ok().map(|source| fingerprint(&source)));
        let order = Order {
            uri: view.uri(&view.path).ok(),
            fingerprint,
            plan: Some(json!(plan)),
            ..Order::default()
        };
        self.session.lock().refused = Some(Refused { id, goal: plan.goal(), order });
        self.complain_with(view, refusal, Some(id)).await;
        true
    }

    /// With no id, whichever refusal was the last.
    pub(super) async fn go_ahead(&self, id: Option<u64>) -> Option<Report> {
        let refused = self.session.lock().refused.take_if(|last| id.is_none_or(|id| id == last.id));
        let view = |order: &Order| View::take(&self.session, order.uri.as_ref()?).ok();
        let Some((view, order)): Option<(Arc<View>, _)> =
            refused.and_then(|Refused { order, .. }| Some((view(&order)?, order)))
        else {
            self.say(MessageType::WARNING, "no refusal is waiting to be accepted; run the refactoring again")
                .await;
            return None;
        };
        Some(self.carry_out(view, self.wants_gates(), |view| order.wish(view)).await)
    }
}
