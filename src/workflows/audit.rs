//! Judges what has changed since a commit: by the gates, and by a plan if there is one. It writes nothing.

use std::path::PathBuf;

use serde::Serialize;

use super::Job;
use crate::atoms::Uncertain;
use crate::engine::Outcome;
use crate::git::{Checkout, Difference, Version};
use crate::guard::fingerprints::{self, ChangedFile};
use crate::guard::replay::{self, Deviations};
use crate::plan::Plan;
use crate::report::{Code, Recommendation, Refusal, Verdict, Verification};
use crate::text::{FileUpdate, last_characters};
use crate::verify::{self, Subject};
use crate::workspace::RealPath;

const MOST_OUTPUT: usize = 4000;

#[derive(Default)]
pub(crate) struct Request {
    /// `HEAD` by default.
    pub(crate) base_ref: Option<String>,
    pub(crate) is_staged: bool,
    pub(crate) plan: Option<Plan>,
    /// The audit's own input and output, which are no part of the change unless the base has them.
    pub(crate) own_files: Vec<PathBuf>,
}

#[derive(Serialize)]
pub(crate) struct Audit {
    pub(crate) ok: bool,
    repo_root: String,
    base_ref: String,
    /// `None` before the first commit.
    base_commit: Option<String>,
    plan: Option<Plan>,
    pub(crate) files: Vec<ChangedFile>,
    pub(crate) scope_violations: Vec<String>,
    /// What the plan would change and the change does not.
    pub(crate) not_made: Vec<String>,
    pub(crate) verification: Gates,
}

#[derive(Serialize)]
pub(crate) struct Gates {
    ok: bool,
    /// The gate that has failed.
    stage: Option<String>,
    /// What its program printed, on both streams.
    stdout: String,
    /// What the gate made of that.
    stderr: String,
    #[serde(flatten)]
    pub(crate) verdict: Verification,
}

impl Job<'_> {
    pub(crate) fn audit(&self, request: Request) -> Result<Audit, Refusal> {
        request.plan.iter().try_for_each(|it| it.validated_steps().map(drop))?;
        let checkout = Checkout::open(self.snapshot.root())?;
        let base_ref = request.base_ref.unwrap_or_else(|| "HEAD".to_owned());
        let is_unborn = base_ref == "HEAD"
            && checkout.repository.head().is_err_and(|it| it.code() == git2::ErrorCode::UnbornBranch);
        let commit = (!is_unborn).then(|| checkout.find_commit(&base_ref)).transpose()?;
        let tree = commit.as_ref().map(git2::Commit::tree).transpose()?;
        let base = checkout.snapshot_at(self.snapshot, tree.as_ref())?;
        let version = if request.is_staged { Version::Staged } else { Version::Working };
        let Difference { mut updates, special } = checkout.difference(&base, tree.as_ref(), &version)?;
        let own: Vec<_> = request.own_files.iter().filter_map(|it| it.real().ok()).collect();
        updates.retain(|it| {
            it.before.is_some() || !it.path().is_some_and(|it| own.contains(&base.root().join(it.as_str())))
        });

        let job = self.on(&base);
        let special: Vec<_> =
            special.iter().map(|(old, new)| ChangedFile::new(old.as_ref(), new.as_ref())).collect();
        let mut files = fingerprints::changed_files(&job.engine.programs(&base), &updates);
        let replayed = request.plan.as_ref().map(|it| job.deviations(it, &updates)).transpose()?;
        let followed = request.plan.as_ref().zip(replayed.as_ref().filter(|it| it.0.count() == 0));
        // The sites that the plan leaves in doubt are those of the change too.
        let (inferred, uncertain) =
            followed.map(|(_, it)| (it.2.inferred.clone(), it.2.uncertain.clone())).unwrap_or_default();
        let outcome = Outcome { updates, inferred, uncertain, ..Outcome::default() };
        let verification = job.gates(&outcome, followed.map(|(plan, it)| (plan, it.1)), &special)?;
        let Deviations { mut unexplained, unmade } = replayed.map(|it| it.0).unwrap_or_default();
        unexplained.extend(
            special.iter().filter(|_| request.plan.is_some()).map(|it| format!("{}: <file>", it.path)),
        );
        files.extend(special);
        files.sort_by(|a, b| a.path.cmp(&b.path));
        files.dedup_by(|a, b| a.path == b.path);
        Ok(Audit {
            ok: verification.ok && unexplained.is_empty(),
            repo_root: checkout.top.display().to_string(),
            base_ref,
            base_commit: commit.map(|it| it.id().to_string()),
            plan: request.plan,
            files,
            scope_violations: unexplained,
            not_made: unmade,
            verification,
        })
    }

    /// Whoever applied the plan may have taken or left all the sites that it does not decide.
    fn deviations(
        &self,
        plan: &Plan,
        made: &[FileUpdate],
    ) -> Result<(Deviations, Uncertain, Outcome), Refusal> {
        let programs = self.engine.programs(self.snapshot);
        let replay = |choice| {
            let mut outcome = self.engine.run(self.snapshot, plan, choice);
            outcome.refusal.take().map_or_else(
                || Ok((replay::compare(&programs, &outcome.updates, made), choice, outcome)),
                Err,
            )
        };
        let replayed = match replay(Uncertain::Ask) {
            Err(refusal) if refusal.code == Code::UncertainSites => [Uncertain::Include, Uncertain::Skip]
                .into_iter()
                .flat_map(replay)
                .min_by_key(|it| it.0.count())
                .ok_or(refusal),
            replayed => replayed,
        };
        replayed.or_else(|refusal| {
            self.snapshot.check_cancelled()?;
            let mut found = replay::compare(&programs, &[], made);
            found.unexplained.insert(0, format!("<plan>: it does not apply to the base: {refusal}"));
            Ok((found, Uncertain::Ask, Outcome::default()))
        })
    }

    fn gates(
        &self,
        outcome: &Outcome,
        plan: Option<(&Plan, Uncertain)>,
        special: &[ChangedFile],
    ) -> Result<Gates, Refusal> {
        let mut verdict = match self.checks.gates.as_ref().filter(|_| !outcome.updates.is_empty()) {
            Some(options) => verify::verify(
                Subject { engine: self.engine, snapshot: self.snapshot, outcome, plan },
                options,
                self.progress,
            )?,
            None => Verification {
                verdict: Verdict::Safe,
                reason: "nothing has changed".to_owned(),
                recommendation: Recommendation::Commit,
                ..Verification::default()
            },
        };
        for ChangedFile { path, .. } in special {
            verdict.unproved.push(format!("{path} changes as a link, a submodule, a mode or a file over the limits, which the gates do not see"));
            verify::conclude(&mut verdict);
        }
        verdict
            .gates
            .iter_mut()
            .for_each(|it| it.detail = last_characters(&it.detail, MOST_OUTPUT).to_owned());
        Ok(Gates {
            ok: verdict.verdict == Verdict::Safe
                || verdict.verdict == Verdict::Unproven
                    && !self.checks.require_safe
                    && verdict.tests_not_run.is_none(),
            stage: verdict.failure().map(|it| it.name.clone()),
            stdout: last_characters(&verdict.tool_output, MOST_OUTPUT).to_owned(),
            stderr: verdict.failure().map(|it| it.detail.clone()).unwrap_or_default(),
            verdict,
        })
    }
}

impl Audit {
    /// In one sentence.
    pub(crate) fn failure(&self) -> Option<String> {
        let Verification { verdict, reason, tests_not_run, .. } = &self.verification.verdict;
        let reason = tests_not_run
            .as_ref()
            .map_or(reason.clone(), |it| format!("the project's tests could not be run: {it}"));
        let unexplained = self.scope_violations.first().map(|it| format!("the plan does not explain {it}"));
        unexplained.or_else(|| (!self.ok).then(|| format!("{verdict}: {reason}")))
    }
}
