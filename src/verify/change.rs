//! The change that is verified: the project before and after it, and which statements differ.

use std::sync::OnceLock;

use elsa::sync::FrozenMap;
use rayon::prelude::*;

use super::coverage_map::{CoverageMap, Matching, Statement};
use super::renames::Renames;
use super::shadow::Overlay;
use super::{Subject, reach};
use crate::atoms::Programs;
use crate::engine::{Outcome, file_content};
use crate::plan::{Action, Plan};
use crate::report::Refusal;
use crate::text::{AppliedChange, FilePath, FileUpdate, Source};
use crate::workspace::Snapshot;

pub(super) struct Change<'a> {
    pub(super) plan: Option<&'a Plan>,
    pub(super) outcome: &'a Outcome,
    pub(super) before: Programs,
    pub(super) after: Programs,
    pub(super) files: Vec<File<'a>>,
    pub(super) renames: Renames,
    /// Of the files that it leaves alone.
    maps: FrozenMap<FilePath, Box<CoverageMap>>,
    reach: OnceLock<Vec<FilePath>>,
}

pub(super) struct File<'a> {
    pub(super) update: &'a FileUpdate,
    /// Empty where the file is not there, or is no code.
    pub(super) old: CoverageMap,
    pub(super) new: CoverageMap,
    pub(super) matching: Matching,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Side {
    Before,
    After,
}

impl<'a> Change<'a> {
    pub(super) fn new(subject: Subject<'a>) -> Self {
        let (outcome, plan) = (subject.outcome, subject.plan.map(|it| it.0));
        let before = subject.engine.programs(subject.snapshot);
        let after = before.after(&AppliedChange::of(&outcome.updates));
        let file = |update: &'a FileUpdate| {
            let [old, new] =
                [(&before, &update.before), (&after, &update.after)].map(|(programs, source)| {
                    let absent = || CoverageMap::empty(&update.path().cloned().unwrap_or_default());
                    source.as_ref().map_or_else(absent, |it| CoverageMap::of(programs, &it.path))
                });
            File { update, matching: Matching::new(&old.statements, &new.statements), old, new }
        };
        let (files, renames) =
            (outcome.updates.par_iter().map(file).collect(), Renames::new(plan, &outcome.updates));
        Self { plan, outcome, renames, before, after, files, maps: FrozenMap::new(), reach: OnceLock::new() }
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

    /// What stands in place of the project's files on one side.
    pub(super) fn overlay(&self, side: Side) -> Result<Overlay, Refusal> {
        let mut overlay: Overlay = self.paths().map(|it| (it.clone(), None)).collect();
        for source in self.sources(side) {
            overlay.insert(source.path.clone(), Some(file_content(source)?));
        }
        Ok(overlay)
    }

    /// Of any file.
    pub(super) fn map_of(&self, side: Side, path: &FilePath) -> &CoverageMap {
        let unchanged = || {
            let read = || self.maps.insert(path.clone(), Box::new(CoverageMap::of(&self.after, path)));
            self.maps.get(path).unwrap_or_else(read)
        };
        self.file_at(side, path).map_or_else(unchanged, |it| it.map_of(side))
    }

    /// The changed files, and those that may load one of them afterwards. Sorted.
    pub(super) fn reach(&self) -> &[FilePath] {
        self.reach.get_or_init(|| reach::of(self))
    }

    /// Whether the engine has made it, and has proved that it keeps behaviour.
    pub(super) fn is_proved(&self) -> bool {
        self.plan.is_some_and(|plan| plan.instructions.iter().all(|step| step.accept.is_empty()))
            && !self.has_step(|it| matches!(it, Action::ReplaceCall(_)))
    }

    pub(super) fn has_step(&self, is_it: impl Fn(&Action) -> bool) -> bool {
        self.plan.is_some_and(|it| it.instructions.iter().any(|it| is_it(&it.action)))
    }
}

impl<'a> File<'a> {
    pub(super) fn source(&self, side: Side) -> Option<&'a Source> {
        if side == Side::Before { self.update.before.as_deref() } else { self.update.after.as_deref() }
    }

    pub(super) fn map_of(&self, side: Side) -> &CoverageMap {
        if side == Side::Before { &self.old } else { &self.new }
    }

    /// The statements that only this side has, each with its index.
    pub(super) fn differing(&self, side: Side) -> impl Iterator<Item = (usize, &Statement)> {
        let indices = if side == Side::Before { &self.matching.deleted } else { &self.matching.added };
        indices.iter().map(move |&it| (it, &self.map_of(side).statements[it]))
    }
}

impl Side {
    pub(super) const BOTH: [Self; 2] = [Self::Before, Self::After];
}

/// Whether a runner takes tests from a file of this name.
pub(super) fn holds_tests(path: &FilePath) -> bool {
    let stem = path.stem();
    if path.is_python() {
        return path.is_code()
            && (stem.starts_with("test_")
                || stem.starts_with("tests_")
                || stem.ends_with("_test")
                || stem == "tests");
    }
    let in_folder = |name: &str| path.split('/').rev().skip(1).any(|it| it == name);
    path.is_typescript()
        && path.is_code()
        && !stem.ends_with(".d")
        && ([".test", ".spec"].iter().any(|it| stem.ends_with(it))
            || in_folder("__tests__")
            || path.parent().is_some_and(|it| it.file_name() == "test"))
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
