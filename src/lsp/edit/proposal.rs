//! What came of a plan, and what the user has yet to be asked about it.
//!
//! Invariant: the gates run only once no site is open, so a verdict is for exactly the edit that is applied.

use std::sync::Arc;

use super::text;
use crate::atoms::Uncertain;
use crate::engine::Outcome;
use crate::lsp::settings::Previewing;
use crate::lsp::view::View;
use crate::plan::Plan;
use crate::report::{Basis, Code, Decision, Place, Site, Status};
use crate::workflows::Job;
use crate::workspace::Reads;

pub(in crate::lsp) struct Proposal {
    pub(in crate::lsp) plan: Plan,
    /// The comment that asked for the plan.
    pub(in crate::lsp) comment: Option<Place>,
    pub(in crate::lsp) outcome: Outcome,
    pub(in crate::lsp) asking: Asking,
    /// What the plan was told to do with the sites that it does not decide.
    pub(super) uncertain: Uncertain,
    /// What the outcome rests on.
    pub(super) reads: Arc<Reads>,
    /// The uncertain sites that the editor is to confirm. Each has an edit of its own.
    pub(super) doubts: Vec<Site>,
}

/// Where the user can be asked about uncertain sites.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::lsp) enum Asking {
    /// The editor waits for the edit, so only an annotation can ask.
    InTheEdit,
    /// The same, but the editor goes on whatever the answer is. So what cannot be asked is left.
    OrNotAtAll,
    AlsoInAPreview,
    /// Only in a preview, since an annotation is answered after the verdict.
    BeforeTheGates,
}

impl Proposal {
    /// The plan is refused if it has an uncertain site that the editor cannot ask about.
    pub(in crate::lsp) fn new(view: &View, plan: Plan, comment: Option<Place>, asking: Asking) -> Self {
        let (outcome, uncertain, reads, doubts) = Default::default();
        let mut proposal = Self { plan, comment, outcome, asking, uncertain, reads, doubts };
        let (editor, may_wait) = (&view.editor, proposal.may_wait(view));
        let annotates = match asking {
            Asking::InTheEdit => true,
            Asking::OrNotAtAll => !editor.asks_first(),
            Asking::AlsoInAPreview => {
                !may_wait || view.previewing == Previewing::Never && !editor.asks_first()
            }
            Asking::BeforeTheGates => false,
        };
        if annotates && editor.confirms {
            proposal.run(view, Uncertain::IncludeEdits);
            let doubts: Vec<_> = proposal.open_sites().cloned().collect();
            let has_edit =
                |site| proposal.outcome.updates.iter().any(|update| text::has_edit_of(update, site));
            let can_do_without = may_wait || asking == Asking::OrNotAtAll;
            match &proposal.outcome.refusal {
                None if doubts.iter().all(has_edit) => return Self { doubts, ..proposal },
                // A guard's refusal may be due to the guess alone.
                Some(_)
                    if !can_do_without
                        && proposal.outcome.uncertain.iter().all(|site| site.decision.is_none()) =>
                {
                    return proposal;
                }
                _ => {}
            }
        }
        let guess = match asking {
            // That tells which sites have no edit.
            _ if may_wait && editor.asks_first() => Uncertain::Include,
            _ if may_wait => Uncertain::Skip,
            Asking::OrNotAtAll => Uncertain::Skip,
            _ => Uncertain::Ask,
        };
        proposal.run(view, guess);
        // The refusal may be due to the guess alone.
        if may_wait && proposal.outcome.status() == Status::Refused {
            proposal.run(view, Uncertain::Ask);
        }
        proposal
    }

    /// With its verdict, if the job has gates.
    #[must_use]
    pub(in crate::lsp) fn checked(mut self, job: &Job<'_>) -> Self {
        self.outcome = job.checked(self.outcome, Some((&self.plan, self.uncertain)));
        self
    }

    /// Whether it has yet to pass the gates. The user may have asked for them since it was made.
    pub(in crate::lsp) fn needs_verdict(&self, wants_gates: bool) -> bool {
        (self.asking == Asking::BeforeTheGates || wants_gates && self.doubts.is_empty())
            && self.outcome.verification.is_none()
    }

    /// The uncertain sites that the user has not decided, and that the edit does not ask about.
    pub(in crate::lsp) fn open_sites(&self) -> impl Iterator<Item = &Site> {
        let refusal = self.outcome.refusal.as_ref();
        let matter =
            self.doubts.is_empty() && refusal.is_none_or(|refusal| refusal.code == Code::UncertainSites);
        self.outcome.uncertain.iter().filter(move |site| matter && Self::choice(site).is_none())
    }

    /// Whether the plan includes the site, if it says.
    pub(in crate::lsp) fn choice(site: &Site) -> Option<bool> {
        (site.basis != Basis::Default).then_some(site.decision != Some(Decision::Left))
    }

    /// Whether the outcome is only good for asking, since it does not leave the open sites as they are.
    pub(in crate::lsp) fn is_provisional(&self) -> bool {
        self.uncertain != Uncertain::Skip && self.open_sites().next().is_some()
    }

    /// Whether it must wait for the user's word on a preview that the server has shown.
    pub(in crate::lsp) fn waits(&self, view: &View) -> bool {
        let has_diff = self.outcome.status() == Status::Applied
            && view.editor.holds_previews()
            && self.deserves_preview(view);
        self.may_wait(view) && (has_diff || self.open_sites().next().is_some())
    }

    /// Whether the edit asks the editor to have it confirmed as a whole.
    pub(in crate::lsp) fn is_marked(&self, view: &View) -> bool {
        // An unknown editor may put a bare question, which is not worth it for every rename.
        let is_wanted = view.editor.plugin.refactor_preview
            || view.previewing == Previewing::Always
            || self.is_from_a_model();
        view.editor.confirms && !view.editor.holds_previews() && is_wanted && self.deserves_preview(view)
    }

    /// Where a site is once the edit has been applied.
    pub(in crate::lsp) fn place_afterwards(&self, Site { place, .. }: &Site) -> Place {
        let update = self
            .outcome
            .updates
            .iter()
            .find(|update| update.before.as_ref().is_some_and(|before| before.path == place.source.path));
        update.and_then(|update| place.after(update)).unwrap_or_else(|| place.clone())
    }

    /// What the plan comes to in `view`, and what that rests on.
    pub(super) fn outcome_in(&self, view: &View) -> (Outcome, Arc<Reads>) {
        let reads = Arc::new(Reads::default());
        let snapshot = view.snapshot.recording(reads.clone());
        (view.project.engine.run_without(&snapshot, self.comment.as_ref(), &self.plan, self.uncertain), reads)
    }

    fn run(&mut self, view: &View, uncertain: Uncertain) {
        self.uncertain = uncertain;
        (self.outcome, self.reads) = self.outcome_in(view);
    }

    fn may_wait(&self, view: &View) -> bool {
        matches!(self.asking, Asking::AlsoInAPreview | Asking::BeforeTheGates)
            && (view.editor.holds_previews() || view.editor.asks_first())
    }

    fn deserves_preview(&self, view: &View) -> bool {
        let Outcome { updates, uncertain, .. } = &self.outcome;
        !updates.is_empty()
            && match view.previewing {
                Previewing::Auto => updates.len() > 1 || !uncertain.is_empty() || self.is_from_a_model(),
                choice => choice == Previewing::Always,
            }
    }

    fn is_from_a_model(&self) -> bool {
        self.outcome.planning.as_ref().is_some_and(|planning| planning.model.is_some())
    }
}
