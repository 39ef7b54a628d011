//! A preview that waits for the user's word: to apply it, to discard it, or to decide its uncertain sites otherwise.
//!
//! Invariant: what is applied is the outcome that was shown. A site is left unchanged until the user includes it.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use lsp_types::notification::Notification;
use lsp_types::{MessageType, Url};
use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::delivery::propose;
use super::edit::{Asking, Proposal};
use super::messages::without_links;
use super::places::{ShownPlace, relabelled};
use super::scratch::ScratchFile;
use super::server::Server;
use super::view::View;
use crate::engine::Outcome;
use crate::plan::Plan;
use crate::report::{Basis, Code, Decision, Group, Refusal, Report, Site};
use crate::text::{Diff, Source, counted};
use crate::workflows::Job;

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
    /// Group by group.
    pub(super) sites: Vec<ShownSite>,
    pub(super) groups: Vec<ShownGroup>,
    /// Whether `resect.trace` may decide some of the sites.
    #[serde(rename = "canTrace")]
    pub(super) can_trace: bool,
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
    pub(super) group: String,
    pub(super) included: bool,
    decided: bool,
    /// It is known that including it gives no edit.
    by_hand: bool,
    #[serde(flatten)]
    pub(super) place: ShownPlace,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct ShownGroup {
    pub(super) id: String,
    pub(super) count: usize,
    /// Their number, their receiver and the likely answer, or that the tests have decided them.
    pub(super) heading: String,
    pub(super) reason: String,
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
    /// The included sites, once those that `are_meant` have been included or left out.
    pub(super) fn included_after(&self, includes: bool, are_meant: impl Fn(&ShownSite) -> bool) -> Vec<&str> {
        let included =
            self.sites.iter().filter(|site| if are_meant(site) { includes } else { site.included });
        included.map(|site| site.site.as_str()).collect()
    }

    pub(super) fn sites_of<'a>(&'a self, group: &'a ShownGroup) -> impl Iterator<Item = &'a ShownSite> {
        self.sites.iter().filter(|site| site.group == group.id)
    }

    fn new(view: &View, proposal: &Proposal) -> Self {
        static PREVIEWS: AtomicU64 = AtomicU64::new(1);
        let groups = Group::all(&proposal.outcome.uncertain);
        let group = |(group, sites): &(Group, Vec<&Site>)| ShownGroup {
            id: group.id.clone(),
            count: group.count,
            heading: match sites.iter().all(|site| site.basis == Basis::Observation) {
                true => format!("{} observed in the tests, not proved", counted(group.count, "site")),
                false => without_links(&group.heading()),
            },
            reason: relabelled(view, &group.reason, &[]).0,
        };
        let site = |site: &Site| ShownSite {
            group: site.group.as_ref().map(|group| group.id.clone()).unwrap_or_default(),
            site: site.site.clone(),
            text: site.text.clone(),
            reason: relabelled(view, &site.reason, &[]).0,
            included: Proposal::choice(site) == Some(true),
            decided: Proposal::choice(site).is_some(),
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
            sites: groups.iter().flat_map(|(_, sites)| sites).copied().map(site).collect(),
            groups: groups.iter().map(group).collect(),
            can_trace: view.session.lock().settings.trusted
                && proposal.outcome.unobserved().next().is_some()
                && proposal.plan.instructions.iter().all(|step| step.observations.is_empty()),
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
    // Those about sites that a guess has included would mislead.
    let stands = |warning: &&String| !proposal.is_provisional() || !warning.ends_with("by hand");
    let warnings = outcome
        .warnings
        .iter()
        .filter(stands)
        .map(|warning| format!("Warning: {}", relabelled(view, warning, &[]).0));
    if proposal.is_provisional() {
        notes.push("There is no diff until the sites are decided.".to_owned());
        notes.extend(warnings);
        return notes;
    }
    match &outcome.verification {
        Some(checked) => notes.push(format!("{}: {}", checked.verdict, checked.reason)),
        None if proposal.needs_verdict(false) => {
            notes.push("Not verified yet: the project's checks run when you apply this.".to_owned());
        }
        None => {}
    }
    notes.extend(warnings);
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
        let (pending, included) = (self.take_preview(id, true).await?, FxHashSet::from_iter(included));
        let revise = move |_: &Job<'_>, plan: &mut Plan, sites: &[Site]| {
            let answer = |site: &Site| included.contains(&site.site);
            // An observation that the user lets stand stays one.
            let is_own = |site: &&Site| {
                site.basis != Basis::Observation || Proposal::choice(site) != Some(answer(site))
            };
            for step in &mut plan.instructions {
                let own = sites.iter().filter(|site| site.step == step.id).filter(is_own);
                let answers: Vec<_> = own.map(|site| (site.site.as_str(), answer(site))).collect();
                step.decide(&answers);
            }
            Ok(Vec::new())
        };
        Some(self.run_again(pending, revise).await)
    }

    /// Runs the tests, and then the plan again with what they have shown of the sites that are not included.
    pub(super) async fn trace(&self, id: Option<u64>) -> Option<Report> {
        let revise = |job: &Job<'_>, plan: &mut Plan, sites: &[Site]| {
            let shown: FxHashSet<_> = sites.iter().map(|site| &site.site).collect();
            plan.instructions
                .iter_mut()
                .for_each(|step| step.exclude_sites.retain(|entry| !shown.contains(entry)));
            job.observe(plan)
        };
        Some(self.run_again(self.take_preview(id, true).await?, revise).await)
    }

    /// `revise` is given the plan and its uncertain sites, and answers with warnings.
    async fn run_again(
        &self,
        Pending { view, proposal, file: _file, .. }: Pending,
        revise: impl FnOnce(&Job<'_>, &mut Plan, &[Site]) -> Result<Vec<String>, Refusal> + Send + 'static,
    ) -> Report {
        let Proposal { mut plan, comment, outcome: Outcome { uncertain, planning, .. }, asking, .. } =
            proposal;
        // Where sites are toggled one by one, the gates wait until the user applies the result.
        let is_final = view.editor.asks_first();
        let verifies = is_final && (asking == Asking::BeforeTheGates || self.wants_gates());
        let work = self.with_job(&view, verifies, move |view, job| {
            let warnings = revise(job, &mut plan, &uncertain)?;
            let mut proposal = if verifies {
                propose(view, job, plan, comment)
            } else {
                Proposal::new(view, plan, comment, asking)
            };
            if !verifies && proposal.open_sites().next().is_none() {
                proposal = proposal.checked(job);
            }
            proposal.outcome.warnings.extend(warnings);
            Ok(proposal)
        });
        match work.await {
            Ok(mut proposal) => {
                proposal.outcome.planning = planning;
                self.deliver(view, proposal, !is_final).await
            }
            Err(refusal) => self.refused(&view, refusal).await,
        }
    }

    async fn take_preview(&self, id: Option<u64>, is_needed: bool) -> Option<Pending> {
        let pending = self.session.lock().pending.take_if(|open| id.is_none_or(|id| id == open.shown.id));
        if pending.is_none() && is_needed {
            self.say(MessageType::WARNING, "this preview is no longer open; run the refactoring again").await;
        }
        pending
    }
}
