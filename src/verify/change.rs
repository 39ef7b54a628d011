//! The change that is verified: the project before and after it, and which statements differ.

use rayon::prelude::*;

use super::Subject;
use super::outline::{self, Outline, Statement};
use super::renames::Renames;
use crate::atoms::Programs;
use crate::plan::Plan;
use crate::text::{AppliedChange, FilePath, FileUpdate, Source};
use crate::workspace::Snapshot;

pub(super) struct Change<'a> {
    pub(super) plan: Option<&'a Plan>,
    pub(super) before: Programs,
    pub(super) after: Programs,
    pub(super) files: Vec<File<'a>>,
    pub(super) renames: Renames,
}

pub(super) struct File<'a> {
    pub(super) update: &'a FileUpdate,
    /// Empty where the file is not there, or is no code.
    pub(super) old: Outline,
    pub(super) new: Outline,
    /// Indices of the statements that the other side lacks.
    deleted: Vec<usize>,
    added: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Before,
    After,
}

impl<'a> Change<'a> {
    pub(super) fn new(subject: Subject<'a>) -> Self {
        let (updates, plan) = (&subject.outcome.updates, subject.plan.map(|it| it.0));
        let before = subject.engine.programs(subject.snapshot);
        let after = before.after(&AppliedChange::of(updates));
        let file = |update: &'a FileUpdate| {
            let [old, new] =
                [(&before, &update.before), (&after, &update.after)].map(|(programs, source)| {
                    source
                        .as_ref()
                        .filter(|it| it.path.is_code())
                        .map(|it| Outline::of(programs, &it.path))
                        .unwrap_or_default()
                });
            let (deleted, added) = outline::unmatched(&old.statements, &new.statements);
            File { update, old, new, deleted, added }
        };
        let files = updates.par_iter().map(file).collect();
        Self { plan, renames: Renames::new(plan, updates), before, after, files }
    }

    pub(super) fn programs(&self, side: Side) -> &Programs {
        if side == Side::Before { &self.before } else { &self.after }
    }

    pub(super) fn snapshot(&self) -> &Snapshot {
        self.before.snapshot()
    }

    /// The changed files that exist on one side.
    pub(super) fn sources(&self, side: Side) -> impl Iterator<Item = &'a Source> {
        self.files.iter().filter_map(move |it| it.source(side))
    }

    /// Their paths on either side.
    pub(super) fn paths(&self) -> impl Iterator<Item = &'a FilePath> {
        self.sources(Side::Before).chain(self.sources(Side::After)).map(|it| &it.path)
    }

    /// The file that is at `path` on one side.
    pub(super) fn file_at(&self, side: Side, path: &str) -> Option<&File<'a>> {
        self.files.iter().find(|it| it.source(side).is_some_and(|it| it.path.as_str() == path))
    }
}

impl<'a> File<'a> {
    pub(super) fn source(&self, side: Side) -> Option<&'a Source> {
        if side == Side::Before { self.update.before.as_deref() } else { self.update.after.as_deref() }
    }

    pub(super) fn outline(&self, side: Side) -> &Outline {
        if side == Side::Before { &self.old } else { &self.new }
    }

    /// The statements that only this side has.
    pub(super) fn differing(&self, side: Side) -> impl Iterator<Item = &Statement> {
        let indices = if side == Side::Before { &self.deleted } else { &self.added };
        indices.iter().map(move |&it| &self.outline(side).statements[it])
    }
}

impl Side {
    pub(super) const BOTH: [Self; 2] = [Self::Before, Self::After];
}

/// Whether a runner takes tests from a file of this name.
pub(super) fn holds_tests(path: &FilePath) -> bool {
    let stem = path.stem();
    if path.is_python() {
        return stem.starts_with("test_") || stem.ends_with("_test") || stem == "tests";
    }
    path.is_typescript()
        && (stem.ends_with(".test") || stem.ends_with(".spec") || path.contains("__tests__/"))
}

/// Whether it holds tests, or helps them.
pub(super) fn serves_tests(path: &FilePath) -> bool {
    let is_their_folder =
        |it: &str| matches!(it, "test" | "tests" | "__tests__" | "__mocks__" | "spec" | "e2e");
    holds_tests(path) || sets_tests_up(path) || path.split('/').rev().skip(1).any(is_their_folder)
}

/// Whether it is code that decides which tests run, and how.
pub(super) fn sets_tests_up(path: &FilePath) -> bool {
    let name = path.file_name();
    matches!(name, "conftest.py" | "sitecustomize.py" | "usercustomize.py" | "noxfile.py")
        || path.is_typescript()
            && (["vitest.", "vite.config", "jest.", "babel.config", "setupTests."]
                .iter()
                .any(|it| name.starts_with(it))
                || path.contains("__mocks__/"))
}
