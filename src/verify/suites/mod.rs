//! Finds the project's test suites, runs one, and reads what it did: test by test, and statement by statement.

mod istanbul;
mod javascript;
mod python;
mod selection;

use std::collections::{BTreeMap, BTreeSet};

pub(super) use istanbul::FileCounts;
use serde::Deserialize;

use super::change::holds_tests;
use super::child::{Ending, Finished, Job};
use super::settings::Settings;
use super::tools::Bench;
use crate::report::Refusal;
use crate::text::FilePath;

/// Stands for a run that fails although no test does.
pub(super) const WHOLE_RUN: &str = "(the test run)";

pub(super) struct Suite {
    pub(super) name: String,
    job: Job,
    runner: Runner,
    /// The files that hold its tests.
    pub(super) files: Vec<FilePath>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Runner {
    Pytest,
    Unittest,
    Vitest,
    Jest,
    /// A command of the user's. If it starts pytest or unittest, the probe sees that.
    Other,
}

pub(super) struct Run {
    pub(super) finished: Finished,
    /// By an id that starts with the test's file or module.
    pub(super) tests: BTreeMap<String, Test>,
    /// What in the command may have left tests out.
    pub(super) narrowing: Option<String>,
    /// For Python: the lines that ran, in the files that were asked about.
    pub(super) lines: Option<BTreeMap<String, BTreeSet<u32>>>,
    pub(super) counts: Option<BTreeMap<String, FileCounts>>,
    /// Why there are no lines or counts, and what to do about it.
    pub(super) unmeasured: Option<String>,
    /// Files of the real project that were loaded.
    pub(super) originals: Vec<String>,
}

#[derive(Clone, Deserialize)]
pub(super) struct Test {
    pub(super) outcome: Outcome,
    #[serde(default)]
    pub(super) message: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Outcome {
    Skipped,
    Passed,
    Failed,
}

/// The suites that have a say in `paths`. Where one is missing, the error says why.
pub(super) fn detect(
    bench: &Bench<'_>,
    settings: &Settings,
    project: &[FilePath],
    paths: &[&FilePath],
) -> Result<Vec<Result<Suite, String>>, Refusal> {
    let tests = |of_python| {
        project
            .iter()
            .filter(|it| holds_tests(it) && it.is_python() == of_python)
            .cloned()
            .collect::<Vec<_>>()
    };
    if let Some(line) = &settings.test_command {
        let given = Job::of_line(line);
        let suite = javascript::of_command(bench, &given, tests(false))
            .unwrap_or_else(|| python::of_command(line, given, settings, tests(true)));
        return Ok(vec![Ok(suite)]);
    }
    // Any suite may read a data file.
    let has_data = paths.iter().any(|it| !it.is_code());
    let is_wanted = |of_python| {
        paths.iter().any(|it| it.is_code() && it.is_python() == of_python)
            || has_data && !tests(of_python).is_empty()
    };
    let mut suites = Vec::new();
    if is_wanted(true) {
        suites.push(python::detect(bench, settings, tests(true))?);
    }
    if is_wanted(false) {
        suites.extend(javascript::detect(bench, project, &tests(false)));
    }
    Ok(suites)
}

impl Suite {
    /// Runs what the shadow shows now. `measured` are the files whose coverage is wanted. With `only`, it runs the
    /// tests of those files, if the runner can be told so.
    pub(super) fn run(
        &self,
        bench: &Bench<'_>,
        measured: &[&FilePath],
        only: Option<&[FilePath]>,
    ) -> Result<Run, Refusal> {
        let mut run = match self.runner {
            Runner::Vitest | Runner::Jest => javascript::run(self, bench, measured, only)?,
            _ => python::run(self, bench, measured, only)?,
        };
        let finds_none = run.tests.is_empty()
            && (self.runner != Runner::Other && run.finished.ending == Ending::Status(5)
                || ["No test files found", "No tests found"]
                    .iter()
                    .any(|it| run.finished.output.contains(it)));
        let is_explained =
            run.failures().next().is_some() && matches!(run.finished.ending, Ending::Status(_));
        if !run.finished.succeeded() && !is_explained && !finds_none {
            run.tests.insert(
                WHOLE_RUN.to_owned(),
                Test { outcome: Outcome::Failed, message: run.finished.summary() },
            );
        }
        Ok(run)
    }

    /// For vitest, which needs a package of its own to measure.
    pub(super) fn coverage_provider(&self, bench: &Bench<'_>) -> Option<Result<String, String>> {
        (self.runner == Runner::Vitest)
            .then(|| javascript::vitest_provider(bench, &self.job.folder).map(str::to_owned))
    }
}

impl Run {
    fn new(finished: Finished) -> Self {
        let (tests, narrowing, lines, counts, unmeasured, originals) = Default::default();
        Self { finished, tests, narrowing, lines, counts, unmeasured, originals }
    }

    pub(super) fn failures(&self) -> impl Iterator<Item = &str> {
        self.tests.iter().filter(|it| it.1.outcome == Outcome::Failed).map(|it| it.0.as_str())
    }

    /// How many came to a result.
    pub(super) fn count(&self) -> usize {
        self.tests.iter().filter(|it| it.1.outcome != Outcome::Skipped && it.0 != WHOLE_RUN).count()
    }
}
