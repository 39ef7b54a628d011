//! Refactors at an earlier commit of a branch, and replays the later ones onto that, as a new branch.
//!
//! Invariant: until all is verified, only objects are written that nothing refers to.

mod carry;
mod publication;
mod replay;

use git2::{BranchType, Commit};

use self::publication::Publication;
use self::replay::Replayed;
use super::{Goal, Job, landing};
use crate::atoms::Uncertain;
use crate::engine::Outcome;
use crate::git::{self, Checkout, Version};
use crate::planner::ModelOptions;
use crate::report::{Code, Refusal, Status};
use crate::text::counted;

pub(crate) struct Request {
    pub(crate) branch: String,
    /// How many commits to go back.
    pub(crate) steps: usize,
    pub(crate) goal: Goal,
    pub(crate) model: ModelOptions,
    /// Whether the new branch may exist already.
    pub(crate) force: bool,
    pub(crate) push: bool,
    pub(crate) pull_request: bool,
}

impl Job<'_> {
    /// The outcome's change is that at the earlier commit, and its verification that of the new tip.
    pub(crate) fn time_travel(&self, request: &Request) -> Result<Outcome, Refusal> {
        let checkout = Checkout::with_commit(self.snapshot.root())?;
        let (start, later) = window(&checkout, request)?;
        let publication = Publication::prepare(&checkout, request, self.snapshot.cancel())?;
        checkout.git(["var", "GIT_COMMITTER_IDENT"], b"").map_err(|_| {
            Refusal::new(Code::InvalidCall, "git does not know who you are; set `user.name` and `user.email`")
        })?;

        (self.progress)(&format!("refactoring at {}", git::describe(&start)));
        let base = checkout.snapshot_at(self.snapshot, Some(&start.tree()?))?;
        let job = self.on(&base);
        let (mut outcome, plan) =
            job.reach(&request.goal, &request.model, &mut |it| job.try_plan(it, Uncertain::Ask));
        let Some(plan) = plan.filter(|_| outcome.status() == Status::Applied) else { return Ok(outcome) };
        if outcome.updates.is_empty() {
            return Err(Refusal::new(
                Code::NotApplicable,
                format!("the plan changes nothing at {}", git::describe(&start)),
            ));
        }
        let tree = checkout.tree_after(&start.tree()?, &outcome.updates)?;
        let mut tip = checkout.new_commit(&start, &tree, None, &landing::message(&plan, &outcome))?;

        let mut history = Vec::new();
        for original in &later {
            (self.progress)(&format!("replaying {}", git::describe(original)));
            let replayed = self.replay(&checkout, original, &tip, (&plan, &start, &base))?;
            tip = replayed.copy.clone();
            history.push(replayed);
        }
        if let Some(mut checked) = self.verify_history(&checkout, &history)? {
            outcome.verification = checked.verification.take().or(outcome.verification);
            if let Some(refusal) = checked.refusal {
                outcome.refuse(refusal);
            }
        }
        if outcome.status() == Status::Applied {
            self.snapshot.check_cancelled()?;
            publication.publish(&plan, [later.last().unwrap_or(&start).id(), tip.id()], &mut outcome)?;
        }
        Ok(outcome)
    }

    /// What the gates say of the new tip. If it is unsafe, that is said of the first commit that is.
    fn verify_history(
        &self,
        checkout: &Checkout,
        history: &[Replayed<'_>],
    ) -> Result<Option<Outcome>, Refusal> {
        let Some(tip) = history.last().filter(|_| self.checks.gates.is_some()) else { return Ok(None) };
        let mut outcome = self.verify_copy(checkout, tip)?;
        if outcome.status() != Status::Unsafe {
            return Ok(Some(outcome));
        }
        let (mut sound, mut broken) = (0, history.len() - 1);
        while sound < broken {
            let middle = (sound + broken) / 2;
            let earlier = self.verify_copy(checkout, &history[middle])?;
            match earlier.status() {
                Status::Unsafe => (broken, outcome) = (middle, earlier),
                _ => sound = middle + 1,
            }
        }
        let Some(verification) = &mut outcome.verification else { return Ok(Some(outcome)) };
        verification.reason =
            format!("at {}: {}", git::describe(&history[broken].original), verification.reason);
        Ok(Some(outcome))
    }

    /// The original commit is the baseline, so that its own faults are not blamed.
    fn verify_copy(
        &self,
        checkout: &Checkout,
        Replayed { original, copy, plan }: &Replayed<'_>,
    ) -> Result<Outcome, Refusal> {
        (self.progress)(&format!("verifying {}", git::describe(original)));
        let base = checkout.snapshot_at(self.snapshot, Some(&original.tree()?))?;
        let updates =
            checkout.difference(&base, Some(&original.tree()?), &Version::Tree(&copy.tree()?))?.updates;
        let outcome = self
            .on(&base)
            .checked(Outcome { updates, ..Outcome::default() }, plan.as_ref().map(|it| (it, Uncertain::Ask)));
        self.snapshot.check_cancelled().map(|()| outcome)
    }
}

/// The commit to refactor at, and those after it, oldest first.
fn window<'r>(
    checkout: &'r Checkout,
    Request { branch, steps, .. }: &Request,
) -> Result<(Commit<'r>, Vec<Commit<'r>>), Refusal> {
    let invalid = |message| Refusal::new(Code::InvalidCall, message);
    let found = checkout.repository.find_branch(branch, BranchType::Local);
    let mut start =
        found.map_err(|_| invalid(format!("there is no local branch `{branch}`")))?.get().peel_to_commit()?;
    let mut later = Vec::new();
    while later.len() < *steps {
        if start.parent_count() > 1 {
            let message = format!(
                "{} is a merge, which cannot be replayed; go back {} at most",
                git::describe(&start),
                counted(later.len(), "step")
            );
            return Err(Refusal::new(Code::NotApplicable, message));
        }
        let parent = start.parent(0).map_err(|_| {
            let cause = checkout.shallowness().map(|it| format!("; {it}")).unwrap_or_default();
            invalid(format!("`{branch}` goes back only {}{cause}", counted(later.len(), "step")))
        })?;
        later.push(std::mem::replace(&mut start, parent));
    }
    later.reverse();
    Ok((start, later))
}
