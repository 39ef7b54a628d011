//! A preview that waits for the user's word: to apply it, to discard it, or to decide its uncertain sites otherwise.
//!
//! Invariant: what is applied is the outcome that was shown. A site is left unchanged until the user includes it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use lsp_types::notification::Notification;
use lsp_types::{MessageType, Range, Url};
use serde::{Deserialize, Serialize};

use super::delivery::propose;
use super::edit::Proposal;
use super::scratch::ScratchFile;
use super::server::Server;
use super::view::View;
use crate::report::{Code, Refusal, Report, Site};
use crate::text::Diff;

pub(super) struct Pending {
    pub(super) shown: Shown,
    /// For an editor without a plug-in.
    pub(super) file: Option<ScratchFile>,
    view: Arc<View>,
    proposal: Proposal,
}

/// The parameters of `resect/showPreview`.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Shown {
    pub(super) id: u64,
    pub(super) summary: String,
    /// The verdict, the warnings and who made the plan, a line each.
    pub(super) notes: Vec<String>,
    pub(super) sites: Vec<ShownSite>,
    pub(super) diff: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ShownSite {
    pub(super) site: String,
    pub(super) text: String,
    pub(super) reason: String,
    pub(super) included: bool,
    uri: Option<Url>,
    range: Range,
}

impl Notification for Shown {
    type Params = Self;
    const METHOD: &str = "resect/showPreview";
}

impl Shown {
    /// The included sites, once `toggled` has changed sides.
    pub(super) fn included_after(&self, toggled: &ShownSite) -> Vec<String> {
        self.sites
            .iter()
            .filter(|it| it.included != (it.site == toggled.site))
            .map(|it| it.site.clone())
            .collect()
    }

    fn new(view: &View, Proposal { plan, outcome, .. }: &Proposal) -> Self {
        static PREVIEWS: AtomicU64 = AtomicU64::new(1);
        let model =
            outcome.planning.iter().filter_map(|it| Some(format!("Planned by {}.", it.model.as_ref()?)));
        let verdict = outcome.verification.iter().map(|it| format!("{}: {}", it.verdict, it.reason));
        let inferred =
            outcome.inferred.iter().map(|it| format!("Inferred, not proved: {}: {}", it.site, it.text));
        let notes = model
            .chain(verdict)
            .chain(outcome.warnings.iter().map(|it| format!("Warning: {it}")))
            .chain(inferred);
        let site = |it: &Site| ShownSite {
            site: it.site.clone(),
            text: it.text.clone(),
            reason: it.reason.clone(),
            included: plan
                .instructions
                .iter()
                .any(|step| step.id == it.step && step.include_sites.contains(&it.site)),
            uri: view.uri(&it.place.source.path).ok(),
            range: view.range(&it.place.source, it.place.range),
        };
        let flat = |it: String| it.split_whitespace().collect::<Vec<_>>().join(" ");
        Self {
            id: PREVIEWS.fetch_add(1, Ordering::Relaxed),
            summary: flat(plan.goal()),
            notes: notes.map(flat).collect(),
            sites: outcome.uncertain.iter().map(site).collect(),
            diff: Diff::of(&outcome.updates).to_string(),
        }
    }
}

impl Server {
    pub(super) async fn open_preview(&self, view: Arc<View>, proposal: Proposal) {
        let (shown, plugin) = (Shown::new(&view, &proposal), view.editor.plugin);
        let file = (!plugin.previews && !plugin.refactor_preview)
            .then(|| ScratchFile::new(&shown, view.editor.brand));
        let file = match file.transpose() {
            Ok(file) => file,
            Err(error) => {
                return self
                    .complain(&Refusal::new(Code::WriteFailed, format!("cannot write the preview: {error}")))
                    .await;
            }
        };
        let (uri, brand) = (file.as_ref().map(|it| it.uri.clone()), view.editor.brand);
        let _replaced =
            self.session.lock().pending.replace(Pending { shown: shown.clone(), file, view, proposal });
        match uri {
            Some(uri) => self.show_scratch(uri, shown, brand),
            None => self.client.send_notification::<Shown>(shown).await,
        }
    }

    /// With no id, whichever preview is open.
    pub(super) async fn close_preview(&self, id: Option<u64>, applies: bool) -> Option<Report> {
        let Pending { view, proposal, file, .. } = self.take_preview(id, applies).await?;
        self.leave_scratch(file, &view).await;
        if applies { Some(self.apply(view, proposal).await) } else { None }
    }

    /// Runs the plan again with the sites in `included`, and without the others.
    pub(super) async fn decide(&self, id: Option<u64>, included: Vec<String>) -> Option<Report> {
        let Pending { view, proposal, file: _file, .. } = self.take_preview(id, true).await?;
        let Proposal { mut plan, comment, outcome, .. } = proposal;
        for step in &mut plan.instructions {
            let own = outcome.uncertain.iter().filter(|it| it.step == step.id).map(|it| it.site.clone());
            let (yes, no): (Vec<_>, Vec<_>) = own.partition(|it| included.contains(it));
            step.exclude_sites.retain(|it| !yes.contains(it) && !no.contains(it));
            step.exclude_sites.extend(no);
            step.include_sites = yes;
        }
        let work = self.with_job(&view, outcome.verification.is_some(), move |view, job| {
            Ok(propose(view, job, plan, comment))
        });
        Some(match work.await {
            Ok(mut proposal) => {
                proposal.outcome.planning = outcome.planning;
                let stays = view.editor.holds_previews();
                self.deliver(view, proposal, stays).await
            }
            Err(refusal) => self.refused(refusal).await,
        })
    }

    async fn take_preview(&self, id: Option<u64>, is_needed: bool) -> Option<Pending> {
        let pending = self.session.lock().pending.take_if(|it| id.is_none_or(|id| id == it.shown.id));
        if pending.is_none() && is_needed {
            self.say(MessageType::WARNING, "this preview is no longer open; run the refactoring again").await;
        }
        pending
    }
}
