//! Writes a change that has passed its checks, commits it if asked, and takes it back.

use std::path::Path;

use super::Job;
use crate::engine::Outcome;
use crate::git::Checkout;
use crate::land::Writer;
use crate::plan::Plan;
use crate::report::{Code, Refusal, Report, Status, Verification};
use crate::text::shortened;

pub(crate) enum Landing {
    Preview,
    Write,
    Commit(Checkout),
}

impl Landing {
    /// Refused at once if a commit is wanted and cannot be had.
    pub(crate) fn new(root: &Path, writes: bool, commits: bool) -> Result<Self, Refusal> {
        Ok(match (writes, commits) {
            (_, true) => Self::Commit(Checkout::with_commit(root)?),
            (true, _) => Self::Write,
            _ => Self::Preview,
        })
    }
}

impl Job<'_> {
    /// Does nothing with an outcome that is refused or unsafe.
    pub(crate) fn land(&self, outcome: &mut Outcome, plan: &Plan, landing: &Landing) {
        if matches!(landing, Landing::Preview)
            || outcome.status() != Status::Applied
            || outcome.updates.is_empty()
        {
            return;
        }
        let commit = match landing {
            Landing::Commit(checkout) => Some((checkout, checkout.clean_files(&outcome.updates))),
            _ => None,
        };
        match self.write(outcome) {
            Ok(warnings) => outcome.warnings.extend(warnings),
            Err(refusal) => return outcome.refuse(refusal),
        }
        outcome.written = true;
        let Some((checkout, files)) = commit else { return };
        match files.and_then(|it| checkout.commit(it, &message(plan, outcome)).map_err(|it| it.message)) {
            Ok(id) => outcome.commit = Some(id),
            Err(why) => outcome.warnings.push(format!("the change is written but not committed: {why}")),
        }
    }

    fn write(&self, outcome: &Outcome) -> Result<Vec<String>, Refusal> {
        self.snapshot.check_cancelled()?;
        if !self.checks.allows_untested {
            require_tests_run(outcome, "nothing was written")?;
        }
        let took_long = outcome.verification.is_some()
            || outcome.planning.is_some()
            || !outcome.observed.is_empty()
            || self.checks.formats == Some(true);
        if took_long && self.snapshot.changed_on_disk() {
            return Err(Refusal::new(
                Code::FileChanged,
                "the project changed in the meantime, so nothing was written; run again",
            ));
        }
        Writer::new(self.snapshot.root()).write(&outcome.updates)
    }
}

/// Tests that could not be run are not the same as no tests. `result` says what follows.
pub(super) fn require_tests_run(outcome: &Outcome, result: &str) -> Result<(), Refusal> {
    let Some(obstacle) = outcome.verification.as_ref().and_then(|it| it.tests_not_run.as_ref()) else {
        return Ok(());
    };
    Err(Refusal::new(
        Code::NotProved,
        format!("the project's tests could not be run, so {result}: {obstacle}"),
    ))
}

pub(crate) fn is_untested(outcome: &Outcome) -> bool {
    outcome.status() == Status::Applied
        && outcome.verification.as_ref().is_some_and(Verification::is_untested)
}

pub(crate) fn require_tested(outcome: &mut Outcome, way_out: &str) {
    if is_untested(outcome) {
        outcome.refuse(Refusal::new(
            Code::NotProved,
            format!("no test runs any of this change, so nothing was written; {way_out}"),
        ));
    }
}

pub(crate) fn undo(root: &Path) -> Result<Report, Refusal> {
    let reverted = Writer::new(root).undo()?;
    let mut report = Report::new(None, None);
    (report.written, report.changes, report.warnings) =
        (!reverted.changes.is_empty(), reverted.changes, reverted.warnings);
    Ok(report)
}

pub(super) fn message(plan: &Plan, outcome: &Outcome) -> String {
    let subject = shortened(&plan.goal().split_whitespace().collect::<Vec<_>>().join(" "), 72);
    let steps = plan.instructions.iter().filter(|_| plan.summary.is_some() || plan.instructions.len() > 1);
    let steps: String = steps.map(|it| format!("- {}\n", it.action.describe())).collect();
    let verdict = outcome.verification.iter().map(|it| format!("{}: {}\n", it.verdict, it.reason));
    let model =
        outcome.planning.iter().filter_map(|it| Some(format!("Planned by {}.\n", it.model.as_ref()?)));
    format!("{subject}\n\n{steps}\n{}", verdict.chain(model).collect::<String>())
}
