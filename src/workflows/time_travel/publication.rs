//! Gives the new history its branch, here and on the remote, and its pull request: all of them, or none.

use git2::Oid;

use super::Request;
use crate::engine::Outcome;
use crate::git::{Checkout, Remote};
use crate::github::{self, Github, PullRequest};
use crate::plan::Plan;
use crate::report::{Code, Refusal};
use crate::text::{counted, shortened};
use crate::workflows::Summary;
use crate::workflows::summary::as_code;
use crate::workspace::Cancel;

const PREFIX: &str = "resect-time-travel";

pub(super) struct Publication<'a> {
    checkout: &'a Checkout,
    request: &'a Request,
    branch: String,
    reference: String,
    /// Where that branch stands so far.
    former: Option<Oid>,
    remote: Option<(Remote, Option<Oid>)>,
    github: Option<Github>,
}

impl<'a> Publication<'a> {
    /// Refuses before any work what would fail after it.
    pub(super) fn prepare(
        checkout: &'a Checkout,
        request: &'a Request,
        cancel: &Cancel,
    ) -> Result<Self, Refusal> {
        let branch = format!("{PREFIX}/{}", request.branch);
        let reference = format!("refs/heads/{branch}");
        let taken = |message| Err(Refusal::new(Code::FileExists, message));
        if let Some(folder) = checkout.user_of(&reference)? {
            return taken(format!(
                "`{branch}` is checked out in {}; switch to another branch there",
                folder.display()
            ));
        }
        let former = checkout.repository.refname_to_id(&reference).ok();
        let remote = (request.push || request.pull_request)
            .then(|| Remote::of_branch(checkout, &request.branch))
            .transpose()?;
        let github = remote
            .as_ref()
            .filter(|_| request.pull_request)
            .map(|it| Github::of_remote(&it.url, cancel))
            .transpose()?;
        let remote =
            remote.map(|it| it.look_up(checkout, &reference).map(|former| (it, former))).transpose()?;
        if !request.force && (former.is_some() || remote.as_ref().is_some_and(|it| it.1.is_some())) {
            let place = if former.is_some() { "" } else { " on the remote" };
            return taken(format!("the branch `{branch}` exists{place}; `--force` replaces it"));
        }
        Ok(Self { checkout, request, branch, reference, former, remote, github })
    }

    pub(super) fn publish(
        self,
        plan: &Plan,
        [old_tip, tip]: [Oid; 2],
        outcome: &mut Outcome,
    ) -> Result<(), Refusal> {
        let (checkout, reference) = (self.checkout, &self.reference);
        checkout.move_reference(reference, self.former, Some(tip))?;
        if let Some((remote, former)) = &self.remote {
            let pushed = remote.push(checkout, reference, *former, Some(tip)).and_then(|()| {
                let proposed = self.propose(plan, remote, [old_tip, tip], outcome);
                proposed.map_err(|it| it.despite(remote.push(checkout, reference, Some(tip), *former)))
            });
            outcome.pull_request = pushed
                .map_err(|it| it.despite(checkout.move_reference(reference, Some(tip), self.former)))?;
        }
        (outcome.commit, outcome.branch) = (Some(tip.to_string()), Some(self.branch));
        Ok(())
    }

    fn propose(
        &self,
        plan: &Plan,
        remote: &Remote,
        [old_tip, tip]: [Oid; 2],
        outcome: &Outcome,
    ) -> Result<Option<String>, Refusal> {
        let (Some(github), base) = (&self.github, &self.request.branch) else { return Ok(None) };
        let (lease, update) =
            (format!("--force-with-lease={base}:{old_tip}"), format!("{tip}:refs/heads/{base}"));
        let line = |words: &[&str]| {
            // shlex would quote the `=`.
            let quoted = words.iter().map(|word| {
                word.split('=')
                    .map(|it| shlex::try_quote(it).unwrap_or_default())
                    .collect::<Vec<_>>()
                    .join("=")
            });
            as_code(&quoted.collect::<Vec<_>>().join(" "))
        };
        let body = format!(
            "**For review only: do not merge.** This is {} with a refactoring put in before its last {}.\n\n\
             To adopt it, which rewrites the history of that branch:\n\n1. {}\n2. {}\n\n{}",
            as_code(base),
            counted(self.request.steps, "commit"),
            line(&["git", "fetch", &remote.name, &self.branch]),
            line(&["git", "push", &lease, &remote.name, &update]),
            outcome
                .verification
                .as_ref()
                .map_or("The gates were not run.".to_owned(), |it| Summary::of(it).markdown()),
        );
        let title = github::without_mentions(&format!("Review: {}", shortened(&plan.goal(), 100)));
        github.propose(&PullRequest { head: &self.branch, base, title: &title, body: &body }).map(Some)
    }
}
