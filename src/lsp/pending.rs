//! A preview that waits for the user's word: to apply it, to discard it, or to decide its uncertain sites otherwise.
//!
//! Invariant: what is applied is the outcome that was shown. A site is left unchanged until the user includes it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use lsp_types::notification::Notification;
use lsp_types::{MessageType, Url};
use serde::{Deserialize, Serialize};

use super::delivery::propose;
use super::edit::{Asking, Proposal};
use super::messages::without_links;
use super::places::{ShownPlace, relabelled};
use super::scratch::ScratchFile;
use super::server::Server;
use super::view::View;
use crate::report::{Code, Decision, Refusal, Report, Site};
use crate::text::{Diff, Source};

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
    /// Who made the plan, the verdict and the warnings, a line each.
    pub(super) notes: Vec<String>,
    pub(super) sites: Vec<ShownSite>,
    pub(super) diff: String,
    /// Each before and after, for a plug-in that wants them.
    files: Vec<[Option<ShownFile>; 2]>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct ShownSite {
    pub(super) site: String,
    pub(super) text: String,
    pub(super) reason: String,
    pub(super) included: bool,
    decided: bool,
    /// It is known that including it gives no edit.
    by_hand: bool,
    #[serde(flatten)]
    pub(super) place: ShownPlace,
}

#[derive(Clone, Serialize, Deserialize)]
struct ShownFile {
    uri: Option<Url>,
    text: String,
}

impl Notification for Shown {
    type Params = Self;
    const METHOD: &str = "resect/showPreview";
}

impl Shown {
    /// The included sites, once `toggled` has changed sides.
    pub(super) fn included_after(&self, toggled: &ShownSite) -> Vec<String> {
        let included = self.sites.iter().filter(|site| site.included != (site.site == toggled.site));
        included.map(|site| site.site.clone()).collect()
    }

    fn new(view: &View, proposal: &Proposal) -> Self {
        static PREVIEWS: AtomicU64 = AtomicU64::new(1);
        let site = |site: &Site| ShownSite {
            site: site.site.clone(),
            text: site.text.clone(),
            reason: relabelled(view, &site.reason, &[]).0,
            included: proposal.choice(site) == Some(true),
            decided: proposal.choice(site).is_some(),
            by_hand: site.decision == Some(Decision::ByHand),
            place: ShownPlace::new(view, &site.place),
        };
        let file = |source: &Arc<Source>| ShownFile {
            uri: view.uri(&source.path).ok(),
            text: source.text().to_owned(),
        };
        let updates = if proposal.is_provisional() { &[] } else { &proposal.outcome.updates[..] };
        let wanted = updates.iter().filter(|_| view.editor.plugin.texts);
        Self {
            id: PREVIEWS.fetch_add(1, Ordering::Relaxed),
            summary: without_links(&proposal.plan.goal()),
            notes: notes(view, proposal).iter().map(|note| without_links(note)).collect(),
            sites: proposal.outcome.uncertain.iter().map(site).collect(),
            diff: Diff::of(updates).to_string(),
            files: wanted
                .map(|update| [&update.before, &update.after].map(|side| side.as_ref().map(file)))
                .collect(),
        }
    }
}

fn notes(view: &View, proposal: &Proposal) -> Vec<String> {
    let (outcome, mut notes) = (&proposal.outcome, Vec::new());
    let model = outcome.planning.as_ref().and_then(|planning| planning.model.as_ref());
    notes.extend(model.map(|model| format!("Planned by {model}.")));
    if proposal.is_provisional() {
        notes.push("There is no diff until the sites are decided.".to_owned());
        return notes;
    }
    match &outcome.verification {
        Some(checked) => notes.push(format!("{}: {}", checked.verdict, checked.reason)),
        None if proposal.needs_verdict(false) => {
            notes.push("Not verified yet: the project's checks run when you apply this.".to_owned());
        }
        None => {}
    }
    notes.extend(
        outcome.warnings.iter().map(|warning| format!("Warning: {}", relabelled(view, warning, &[]).0)),
    );
    notes.extend(outcome.inferred.iter().map(|site| {
        format!("Inferred, not proved: {}: {}", ShownPlace::new(view, &site.place).label, site.text)
    }));
    notes
}

impl Server {
    pub(super) async fn open_preview(&self, view: Arc<View>, proposal: Proposal) {
        let shown = Shown::new(&view, &proposal);
        let has_plugin = view.editor.plugin.previews || view.editor.asks_first();
        let file = match (!has_plugin).then(|| ScratchFile::new(&shown, view.editor.brand)).transpose() {
            Ok(file) => file,
            Err(error) => {
                let refusal = Refusal::new(Code::WriteFailed, format!("cannot write the preview: {error}"));
                return self.complain(&view, &refusal).await;
            }
        };
        let (uri, brand) = (file.as_ref().map(|file| file.uri.clone()), view.editor.brand);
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
        if applies && proposal.is_provisional() {
            self.open_preview(view, proposal).await;
            self.say(MessageType::WARNING, "decide the uncertain sites first").await;
            return None;
        }
        self.leave_scratch(file, &view).await;
        if applies { Some(self.apply(view, proposal, true).await) } else { None }
    }

    /// Runs the plan again with the sites in `included`, and without the others.
    pub(super) async fn decide(&self, id: Option<u64>, included: Vec<String>) -> Option<Report> {
        let Pending { view, proposal, file: _file, .. } = self.take_preview(id, true).await?;
        let Proposal { mut plan, comment, outcome, asking, .. } = proposal;
        for step in &mut plan.instructions {
            for Site { site, .. } in outcome.uncertain.iter().filter(|site| site.step == step.id) {
                step.include_sites.retain(|other| other != site);
                step.exclude_sites.retain(|other| other != site);
                let side =
                    if included.contains(site) { &mut step.include_sites } else { &mut step.exclude_sites };
                side.push(site.clone());
            }
        }
        // Where sites are toggled one by one, the gates wait until the user applies the result.
        let is_final = view.editor.asks_first();
        let verifies = is_final && (asking == Asking::BeforeTheGates || self.wants_gates());
        let work = self.with_job(&view, verifies, move |view, job| match verifies {
            true => Ok(propose(view, job, plan, comment)),
            false => Ok(Proposal::new(view, plan, comment, asking)),
        });
        Some(match work.await {
            Ok(mut proposal) => {
                proposal.outcome.planning = outcome.planning;
                self.deliver(view, proposal, !is_final).await
            }
            Err(refusal) => self.refused(&view, refusal).await,
        })
    }

    async fn take_preview(&self, id: Option<u64>, is_needed: bool) -> Option<Pending> {
        let pending = self.session.lock().pending.take_if(|open| id.is_none_or(|id| id == open.shown.id));
        if pending.is_none() && is_needed {
            self.say(MessageType::WARNING, "this preview is no longer open; run the refactoring again").await;
        }
        pending
    }
}
