//! The library's way in and out: a plan is previewed on a workspace, and its outcome becomes a report.

use super::{Engine, Outcome};
use crate::atoms::Uncertain;
use crate::plan::Plan;
use crate::report::{Basis, ChangeKind, Code, FileChange, Group, Refusal, Report, Site, Status};
use crate::text::{Diff, FileUpdate};
use crate::workspace::{Cancel, Workspace};

impl Workspace {
    /// Works out what `plan` would do. Writes nothing.
    pub fn preview(&self, plan: &Plan, uncertain: Uncertain) -> Outcome {
        Engine::default().run(&self.snapshot(Cancel::default()), plan, uncertain)
    }
}

impl Outcome {
    pub fn report(&self) -> Report {
        let mut report = Report::new(self.refusal.clone(), self.verification.clone());
        report.changes = self.updates.iter().filter_map(file_change).collect();
        report.diff = Diff::of(&self.updates).to_string();
        report.inferred.clone_from(&self.inferred);
        report.uncertain = self.unobserved().cloned().collect();
        report.groups = Group::all(self.unobserved()).into_iter().map(|(group, _)| group).collect();
        report.observed.clone_from(&self.observed);
        report.warnings.clone_from(&self.warnings);
        report.outside.clone_from(&self.outside);
        report.planning.clone_from(&self.planning);
        report.commit.clone_from(&self.commit);
        report.branch.clone_from(&self.branch);
        report.pull_request.clone_from(&self.pull_request);
        report.written = self.written;
        report
    }

    /// The uncertain sites that no run of the tests has decided.
    pub(crate) fn unobserved(&self) -> impl Iterator<Item = &Site> {
        self.uncertain.iter().filter(|site| site.basis != Basis::Observation)
    }

    /// Whether it has stopped for the sites in [`Self::uncertain`].
    pub(crate) fn asks(&self) -> bool {
        self.refusal.as_ref().is_some_and(|refusal| refusal.code == Code::UncertainSites)
    }

    pub(crate) fn status(&self) -> Status {
        Status::of(self.refusal.as_ref(), self.verification.as_ref())
    }

    /// Withdraws the changes.
    pub(crate) fn refuse(&mut self, refusal: Refusal) {
        self.updates.clear();
        self.refusal = Some(refusal);
    }
}

impl From<Refusal> for Outcome {
    fn from(refusal: Refusal) -> Self {
        Self { refusal: Some(refusal), ..Self::default() }
    }
}

fn file_change(update: &FileUpdate) -> Option<FileChange> {
    let kind = match (&update.before, &update.after) {
        (None, _) => ChangeKind::Created,
        (_, None) => ChangeKind::Deleted,
        (Some(old), Some(new)) if old.path != new.path => ChangeKind::Renamed { from: old.path.to_string() },
        _ => ChangeKind::Modified,
    };
    Some(FileChange { path: update.path()?.to_string(), kind })
}
