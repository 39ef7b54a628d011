//! Finds the project's test suites, runs one, and reads what it did: test by test, and statement by statement.

mod javascript;
mod probes;
mod python;
mod records;
mod selection;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::change::holds_tests;
use super::child::{Ending, Finished, Job};
use super::instrument::{Instrumented, Statements};
use super::settings::Settings;
use super::tools::Bench;
use super::trace::Sighting;
use crate::report::Refusal;
use crate::text::FilePath;

/// Stands for a run that fails although no test does.
pub(super) const WHOLE_RUN: &str = "(the test run)";

pub(super) struct Suite {
    pub(super) name: String,
    pub(super) job: Job,
    runner: Runner,
    /// The files that hold its tests.
    pub(super) files: Vec<FilePath>,
}

/// Why there is no suite for a changed file.
pub(super) struct Lack {
    pub(super) reason: String,
    pub(super) has_tests: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Runner {
    Pytest,
    Unittest,
    Django,
    /// A package's own script. Whatever it leaves out, the project does.
    Script,
    /// A command of the user's.
    Given,
}

/// What one run is to do.
#[derive(Default)]
pub(super) struct Task<'a> {
    /// Files that the runners are to see in place of the shadow's. Linters and builds in the same command do not.
    pub(super) counters: Option<&'a Instrumented>,
    /// The test files to run, if the runner can be told so. With none, it runs all.
    pub(super) only: &'a [FilePath],
    /// A script and its input. It runs in place of the tests, once they are set up.
    pub(super) calls: Option<[&'a Path; 2]>,
    /// For a trace: the symbol's own name, and the one that it has in this run.
    pub(super) watched_names: Option<[&'a str; 2]>,
}

pub(super) struct Run {
    pub(super) finished: Finished,
    /// By an id that starts with the test's file or module.
    pub(super) tests: BTreeMap<String, Test>,
    /// What in the command may have left tests out.
    pub(super) narrowing: Option<String>,
    /// What ran in a test that passed, or outside any test.
    pub(super) ran: Statements,
    /// Files of the real project that were loaded.
    pub(super) originals: Vec<String>,
    /// What the watched sites have met, by their numbers.
    pub(super) sightings: Vec<(usize, Sighting)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Test {
    pub(super) outcome: Outcome,
    #[serde(default)]
    pub(super) message: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Outcome {
    /// Also one that is expected to fail.
    Skipped,
    Passed,
    Failed,
}

/// The suites that have a say in the `changed` files. `users` gives the files that depend on those.
pub(super) fn detect(
    bench: &Bench<'_>,
    settings: &Settings,
    project: &[FilePath],
    changed: &[&FilePath],
    users: &dyn Fn() -> Vec<FilePath>,
) -> Result<Vec<Result<Suite, Lack>>, Refusal> {
    let tests: Vec<_> = project.iter().filter(|it| holds_tests(it)).cloned().collect();
    if let Some(line) = &settings.test_command {
        return Ok(vec![Ok(given(line, settings, tests))]);
    }
    let (mut suites, users) = (Vec::new(), std::cell::LazyCell::new(users));
    for is_python in [true, false] {
        let speaks = |it: &FilePath| if is_python { it.is_python() } else { it.is_typescript() };
        let home = |it: &FilePath| {
            if is_python { bench.python_project_of(it) } else { javascript::home_of(bench, it) }
        };
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        tests
            .iter()
            .filter(|it| speaks(it))
            .for_each(|it| groups.entry(home(it)).or_default().push(it.clone()));
        let mut wanted: BTreeSet<_> = changed.iter().filter(|it| speaks(it)).map(|it| home(it)).collect();
        // Any suite may read a data file.
        if changed.iter().any(|it| !it.is_python() && !it.is_typescript()) {
            let data = changed.iter().filter(|it| !it.is_python() && !it.is_typescript()).map(|it| home(it));
            let near: Vec<_> = data.filter(|it| groups.contains_key(it)).collect();
            wanted.extend(if near.is_empty() { groups.keys().cloned().collect() } else { near });
        }
        if !wanted.is_empty() && groups.keys().any(|it| !wanted.contains(it)) {
            let is_user = |it: &&FilePath| {
                speaks(it) && holds_tests(it) || !is_python && it.file_name() == "package.json"
            };
            wanted.extend(users.iter().filter(is_user).map(home).filter(|it| groups.contains_key(it)));
        }
        // A package without tests of its own may have them elsewhere.
        if wanted.iter().any(|it| groups.contains_key(it)) {
            wanted.retain(|it| groups.contains_key(it));
        }
        let others: Vec<_> = groups.keys().cloned().collect();
        for folder in wanted {
            let files = groups.remove(&folder).unwrap_or_default();
            suites.push(match is_python {
                true => python::detect(bench, settings, folder, files, &others)?,
                false => javascript::detect(bench, folder, files),
            });
        }
    }
    Ok(suites)
}

fn given(line: &str, settings: &Settings, files: Vec<FilePath>) -> Suite {
    let job = Job::of_line(line);
    let is_pytest = job.words.iter().any(|it| it.to_string_lossy().ends_with("pytest"));
    let words: Vec<_> = line.split_whitespace().filter(|it| *it != "run").collect();
    let runner = if matches!(words[..], ["npm" | "pnpm" | "yarn" | "bun", "test"]) {
        Runner::Script
    } else {
        Runner::Given
    };
    Suite {
        name: line.to_owned(),
        job: if is_pytest { job.with(&settings.pytest_arguments) } else { job },
        runner,
        files,
    }
}

impl Suite {
    /// Runs what the shadow shows now.
    pub(super) fn run(&self, bench: &Bench<'_>, task: &Task<'_>) -> Result<Run, Refusal> {
        let results = bench.runner.shadow.fresh_folder()?;
        let job = python::with_files(self, task.only);
        let mut run = Run::new(bench.runner.run(&probes::attach(bench, self, job, task, &results)?)?);
        records::read(&results, self, bench, task, &mut run);
        let says_so =
            ["No test files found", "No tests found"].iter().any(|it| run.finished.output.contains(it));
        let has_status = self.runner != Runner::Script && run.finished.ending == Ending::Status(5);
        let finds_none = run.tests.is_empty() && (says_so || has_status);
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

    pub(super) fn is_django(&self) -> bool {
        self.runner == Runner::Django
    }
}

impl Run {
    pub(super) fn new(finished: Finished) -> Self {
        let (tests, narrowing, ran, originals, sightings) = Default::default();
        Self { finished, tests, narrowing, ran, originals, sightings }
    }

    pub(super) fn failures(&self) -> impl Iterator<Item = &str> {
        self.tests.iter().filter(|it| it.1.outcome == Outcome::Failed).map(|it| it.0.as_str())
    }

    /// How many came to a result.
    pub(super) fn count(&self) -> usize {
        self.tests.iter().filter(|it| it.1.outcome != Outcome::Skipped && it.0 != WHOLE_RUN).count()
    }
}

fn name_in(runner: &str, folder: &FilePath) -> String {
    if folder.is_empty() { runner.to_owned() } else { format!("{runner} in {folder}") }
}
