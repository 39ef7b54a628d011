//! Reads what the probes and the runners have written about one run.

use std::fs;
use std::path::Path;

use serde::Deserialize;

use super::{Outcome, Run, Runner, Suite, Task, Test, selection};
use crate::verify::tools::Bench;
use crate::verify::trace::Sighting;

/// One line of a probe's report.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Record {
    Test(String, Test),
    /// The test that was running, if any, and the number of a counter.
    Ran(Option<String>, usize),
    /// What a runner was given, in which folder.
    Arguments {
        folder: String,
        words: Vec<String>,
        is_python: bool,
    },
    Originals(Vec<String>),
    Saw(usize, Sighting),
}

/// jest's report, which vitest writes too.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Results {
    test_results: Vec<FileResults>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct FileResults {
    name: String,
    status: String,
    #[serde(default)]
    message: String,
    assertion_results: Vec<Assertion>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Assertion {
    full_name: String,
    status: String,
    failure_messages: Option<Vec<String>>,
}

pub(super) fn read(results: &Path, suite: &Suite, bench: &Bench<'_>, task: &Task<'_>, run: &mut Run) {
    let relative = |text: &str| bench.runner.without_root(text);
    let mut files: Vec<_> =
        fs::read_dir(results).into_iter().flatten().flatten().map(|it| it.path()).collect();
    files.sort();
    let mut hits = Vec::new();
    for text in files.iter().filter_map(|it| fs::read_to_string(it).ok()) {
        if let Ok(Results { test_results }) = serde_json::from_str(&text) {
            test_results.into_iter().for_each(|it| add_results(run, it, &relative));
            continue;
        }
        for record in text.lines().filter_map(|it| serde_json::from_str(it).ok()) {
            match record {
                // Setting up, calling and tearing down are reported apart. The worst counts.
                Record::Test(id, test) => {
                    let (id, message) = (relative(&id), relative(&test.message));
                    if run.tests.get(&id).is_none_or(|it| it.outcome != Outcome::Failed) {
                        run.tests.insert(id, Test { message, ..test });
                    }
                }
                Record::Ran(test, number) => hits.push((test.map(|it| relative(&it)), number)),
                Record::Arguments { folder, words, is_python } if suite.runner != Runner::Script => {
                    let folder = relative(&format!("{folder}/"));
                    let own = suite.files.iter().filter(|it| it.is_python() == is_python);
                    let own: Vec<_> = own.filter_map(|it| it.below(folder.trim_end_matches('/'))).collect();
                    // Ours leave out only the projects that have suites of their own.
                    let is_ours = |word: &String| {
                        suite.runner == Runner::Pytest
                            && word.starts_with("--ignore=")
                            && !bench.settings.pytest_arguments.contains(word)
                            && suite.job.words.iter().any(|it| **word == *it)
                    };
                    let words: Vec<_> = words.into_iter().filter(|it| !is_ours(it)).collect();
                    run.narrowing = run.narrowing.take().or(selection::narrowing(&words, &own));
                }
                Record::Arguments { .. } => {}
                Record::Saw(number, sighting) => run.sightings.push((number, sighting)),
                Record::Originals(files) => run.originals.extend(files),
            }
        }
    }
    let vouches = |test: &Option<String>| {
        test.as_ref().and_then(|it| run.tests.get(it)).is_none_or(|it| it.outcome == Outcome::Passed)
    };
    let numbers = hits.iter().filter(|it| vouches(&it.0)).map(|it| it.1);
    run.ran = task.counters.map(|it| it.statements(numbers)).unwrap_or_default();
}

fn add_results(run: &mut Run, file: FileResults, relative: &dyn Fn(&str) -> String) {
    let name = relative(&file.name);
    let brief = |text: &str| {
        let plain = relative(&anstream::adapter::strip_str(text).to_string());
        let lines = plain.lines().map(str::trim).filter(|it| !it.is_empty() && !it.contains("node_modules"));
        lines.take(6).collect::<Vec<_>>().join("\n")
    };
    if file.status == "failed" && file.assertion_results.iter().all(|it| it.status != "failed") {
        run.tests.insert(name.clone(), Test { outcome: Outcome::Failed, message: brief(&file.message) });
    }
    for assertion in file.assertion_results {
        let outcome = match assertion.status.as_str() {
            "passed" => Outcome::Passed,
            "failed" => Outcome::Failed,
            _ => Outcome::Skipped,
        };
        // Two tests may have one title.
        let first = format!("{name}::{}", assertion.full_name.trim());
        let mut ids = std::iter::once(first.clone()).chain((2..).map(|it| format!("{first} ({it})")));
        let id = ids.find(|it| !run.tests.contains_key(it)).unwrap_or_default();
        run.tests.insert(
            id,
            Test { outcome, message: brief(&assertion.failure_messages.unwrap_or_default().concat()) },
        );
    }
}
