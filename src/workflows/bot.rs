//! Turns a GitHub issue into a pull request, or into a comment that says why not.
//!
//! Invariant: nothing is cloned, run or posted for an author who is not one of the repository's own people.

use std::path::Path;

use git2::{Commit, Oid};

use super::summary::as_code;
use super::{Defaults, Job, Summary, landing};
use crate::atoms::Uncertain;
use crate::engine::{Engine, Outcome};
use crate::git::{Checkout, Remote};
use crate::github::{self, Github, Issue, PullRequest};
use crate::planner::{self, Intent};
use crate::report::{Code, Refusal, Status};
use crate::text::shortened;
use crate::verify::{self, Progress};
use crate::workspace::{Cancel, Workspace};

const TRUSTED: [&str; 3] = ["OWNER", "MEMBER", "COLLABORATOR"];

pub(crate) struct Bot<'a> {
    pub(crate) github: Github,
    pub(crate) issue: u64,
    /// By default, the repository's.
    pub(crate) base_branch: Option<String>,
    pub(crate) branch_prefix: String,
    pub(crate) failure_label: String,
    pub(crate) closes_on_failure: bool,
    pub(crate) git_name: String,
    pub(crate) git_email: String,
    pub(crate) defaults: Defaults,
    pub(crate) require_safe: bool,
    pub(crate) cancel: Cancel,
    pub(crate) progress: Progress<'a>,
}

impl Bot<'_> {
    pub(crate) fn run(&self) -> Result<Outcome, Refusal> {
        let branch = format!("{}/issue-{}", self.branch_prefix.trim_end_matches('/'), self.issue);
        if !git2::Reference::is_valid_name(&format!("refs/heads/{branch}")) {
            return Err(Refusal::new(
                Code::InvalidCall,
                format!("`{branch}` cannot be the name of a branch"),
            ));
        }
        let remote = Remote::with_token(self.github.clone_url()?, self.github.token.clone());
        let issue = self.github.issue(self.issue)?;
        self.require_allowed(&issue)?;
        // Tests that run without a sandbox could else read the token from this process.
        #[cfg(target_os = "linux")]
        rustix::process::set_dumpable_behavior(rustix::process::DumpableBehavior::NotDumpable).ok();
        let folder = tempfile::Builder::new().prefix("resect-bot-").tempdir();
        let folder = folder
            .map_err(|it| Refusal::new(Code::WriteFailed, format!("cannot make a temporary folder: {it}")));
        let attempt = folder.and_then(|it| self.attempt(&issue, &remote, &branch, it.path()));
        let mut outcome = attempt.unwrap_or_else(Outcome::from);
        if outcome.status() != Status::Applied && !self.cancel.is_cancelled() {
            let unreported = self.report_failure(&outcome).err();
            outcome.warnings.extend(unreported.map(|it| format!("the issue could not be told: {it}")));
        }
        Ok(outcome)
    }

    fn require_allowed(&self, issue: &Issue) -> Result<(), Refusal> {
        let refuse =
            |code, why| Err(Refusal::new(code, format!("#{} {why}, so nothing was done", self.issue)));
        match issue.author_association.as_deref() {
            role if !role.is_some_and(|it| TRUSTED.contains(&it)) => {
                refuse(Code::NotAllowed, "is not by an owner, a member or a collaborator")
            }
            _ if issue.pull_request.is_some() => refuse(Code::NotApplicable, "is a pull request"),
            _ if issue.state.as_deref() == Some("closed") => refuse(Code::NotApplicable, "is closed"),
            _ => Ok(()),
        }
    }

    fn attempt(
        &self,
        issue: &Issue,
        remote: &Remote,
        branch: &str,
        folder: &Path,
    ) -> Result<Outcome, Refusal> {
        let base = self.base_branch.clone().map_or_else(|| self.github.default_branch(), Ok)?;
        (self.progress)(&format!("cloning {base}"));
        remote.clone_into(folder, &base)?;
        let (workspace, reference) = (Workspace::new(folder, None, false)?, format!("refs/heads/{branch}"));
        let checkout = Checkout::with_commit(workspace.root())?;
        let former = remote.look_up(&checkout, &reference)?;
        former.map(|it| self.require_own(&checkout, remote, &reference, it)).transpose()?;

        let installing = verify::install_locked(
            &workspace.snapshot(self.cancel.clone()),
            &self.defaults.gates,
            self.progress,
        )?;
        let (engine, snapshot) = (&Engine::default(), &workspace.snapshot(self.cancel.clone()));
        let checks = super::Checks { require_safe: self.require_safe, ..self.defaults.checks(true) };
        let job = Job { engine, snapshot, checks, progress: self.progress };
        let (mut outcome, plan) = job
            .pursue(&intent(&job, issue), &self.defaults.model, &mut |it| job.try_plan(it, Uncertain::Ask));
        outcome.warnings.extend(installing);
        if let (Status::Applied, Err(refusal)) =
            (outcome.status(), landing::require_tests_run(&outcome, "nothing was pushed"))
        {
            outcome.refuse(refusal);
        }
        let Some(plan) = plan.filter(|_| outcome.status() == Status::Applied) else { return Ok(outcome) };
        let Some(verification) = &outcome.verification else {
            return Err(Refusal::new(
                Code::NotApplicable,
                format!("the plan changes nothing: {}", plan.goal()),
            ));
        };

        let head: Commit<'_> = checkout.find_commit("HEAD")?;
        let message = github::without_mentions(&landing::message(&plan, &outcome));
        let tree = checkout.tree_after(&head.tree()?, &outcome.updates)?;
        let commit =
            checkout.new_commit(&head, &tree, Some([&self.git_name, &self.git_email]), &message)?.id();
        snapshot.check_cancelled()?;
        (self.progress)(&format!("pushing {branch}"));
        remote.push(&checkout, &reference, former, Some(commit))?;
        let title = message.lines().next().unwrap_or_default();
        let body = format!("Closes #{}\n\n{}", self.issue, Summary::of(verification).markdown());
        let proposed = self.github.propose(&PullRequest { head: branch, base: &base, title, body: &body });
        outcome.pull_request = Some(
            proposed.map_err(|it| it.despite(remote.push(&checkout, &reference, Some(commit), former)))?,
        );
        (outcome.commit, outcome.branch) = (Some(commit.to_string()), Some(branch.to_owned()));
        Ok(outcome)
    }

    /// A rerun replaces the branch, and must not take a person's commits with it.
    fn require_own(
        &self,
        checkout: &Checkout,
        remote: &Remote,
        reference: &str,
        tip: Oid,
    ) -> Result<(), Refusal> {
        remote.fetch(checkout, reference)?;
        match checkout.repository.find_commit(tip)?.committer().email_bytes() == self.git_email.as_bytes() {
            true => Ok(()),
            false => Err(Refusal::new(
                Code::Conflict,
                format!("someone else has committed to {reference}; delete that branch to start again"),
            )),
        }
    }

    fn report_failure(&self, outcome: &Outcome) -> Result<(), Refusal> {
        let refusal = outcome.refusal.iter().flat_map(|it| {
            let places = it.locations.iter().take(20).map(|it| format!("{} {}", it.place, it.label));
            [it.message.clone()].into_iter().chain(places)
        });
        let reasons: String = refusal
            .chain(outcome.warnings.iter().cloned())
            .map(|it| format!("- {}\n", as_code(&shortened(it.trim(), 4000))))
            .collect();
        let gates = outcome.verification.as_ref().map(|it| Summary::of(it).markdown()).unwrap_or_default();
        self.github.comment(
            self.issue,
            &format!("resect has made no change for this issue.\n\n{reasons}\n{gates}"),
        )?;
        self.github.label(self.issue, &self.failure_label)?;
        if self.closes_on_failure { self.github.close(self.issue) } else { Ok(()) }
    }
}

/// The title, with the body as its context, unless only the body is a plain command.
fn intent(job: &Job<'_>, issue: &Issue) -> Intent {
    let body = issue.body.as_deref().map(str::trim).filter(|it| !it.is_empty()).map(|it| shortened(it, 8000));
    let of_title = Intent { text: issue.title.clone(), context: body.clone(), ..Intent::default() };
    let of_body = body.map(|text| Intent { text, ..Intent::default() });
    // A body may quote JSON without being meant as a plan.
    let is_plain = |intent: &Intent| match planner::commands::read(job.engine, job.snapshot, intent) {
        Ok(action) => action.is_some(),
        Err(refusal) => refusal.code != Code::InvalidPlan,
    };
    of_body.filter(|it| !is_plain(&of_title) && is_plain(it)).unwrap_or(of_title)
}
