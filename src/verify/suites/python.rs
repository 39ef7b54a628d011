//! pytest, unittest, and any command that starts them. A probe in each Python process reports what happens there.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde::Deserialize;
use serde_json::json;

use super::{Run, Runner, Suite, Test, selection};
use crate::report::Refusal;
use crate::text::{FilePath, mentions};
use crate::verify::child::Job;
use crate::verify::settings::Settings;
use crate::verify::tools::Bench;

const PROBES: [(&str, &str); 3] = [
    ("probe/sitecustomize.py", include_str!("../probes/sitecustomize.py")),
    ("probe/resect_probe.py", include_str!("../probes/resect_probe.py")),
    ("probe/resect_pytest.py", include_str!("../probes/resect_pytest.py")),
];

/// One line of a probe's report.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Record {
    Test(String, Test),
    /// What a runner was given.
    Arguments(Vec<String>),
    Lines(BTreeMap<String, BTreeSet<u32>>),
    NoCoverage(String),
    Originals(Vec<String>),
}

pub(super) fn detect(
    bench: &Bench<'_>,
    settings: &Settings,
    mut files: Vec<FilePath>,
) -> Result<Result<Suite, String>, Refusal> {
    let Some(python) = bench.python()? else {
        return Ok(Err("no Python interpreter was found to run tests with".to_owned()));
    };
    let uses =
        |word| files.iter().filter(|it| bench.text(it).is_some_and(|text| mentions(&text, word))).count();
    let (runner, name, arguments) = match () {
        () if python.has("pytest") => (Runner::Pytest, "pytest", settings.pytest_arguments.clone()),
        () if files.is_empty() => return Ok(Err("the project has no Python tests".to_owned())),
        () if uses("TestCase") == files.len() && uses("pytest") == 0 => {
            (Runner::Unittest, "unittest", Vec::new())
        }
        () => return Ok(Err(format!("pytest is not installed; run {}", python.install("pytest")))),
    };
    files.sort();
    let job = Job::new(&python.program).with(["-m", name]).with(arguments);
    Ok(Ok(Suite { name: name.to_owned(), job, runner, files }))
}

pub(super) fn of_command(line: &str, job: Job, settings: &Settings, files: Vec<FilePath>) -> Suite {
    let is_pytest = job.words.iter().any(|it| it.to_string_lossy().ends_with("pytest"));
    let job = if is_pytest { job.with(&settings.pytest_arguments) } else { job };
    Suite { name: line.to_owned(), job, runner: Runner::Other, files }
}

pub(super) fn run(
    suite: &Suite,
    bench: &Bench<'_>,
    measured: &[&FilePath],
    only: Option<&[FilePath]>,
) -> Result<Run, Refusal> {
    let (runner, results) = (&bench.runner, bench.runner.shadow.fresh_folder()?);
    let probes =
        PROBES.iter().map(|(name, text)| runner.shadow.provide(name, text)).collect::<Result<Vec<_>, _>>()?;
    let task = json!({
        "results": results,
        "root": runner.root(),
        "original": runner.sandbox.is_err().then_some(&runner.shadow.root),
        "measured": measured.iter().filter(|it| it.is_python()).map(|it| it.as_str()).collect::<Vec<_>>(),
        "unittest": suite.runner != Runner::Pytest,
    });
    runner.shadow.provide("probe/task.json", task.to_string())?;
    let files = match suite.runner {
        Runner::Unittest => only.unwrap_or(&suite.files),
        Runner::Pytest => only.unwrap_or_default(),
        _ => &[],
    };
    let plugins =
        std::env::var("PYTEST_PLUGINS").map_or(String::new(), |it| format!("{it},")) + "resect_pytest";
    let job = suite.job.clone().with(files.iter().map(|it| it.as_str())).setting("PYTEST_PLUGINS", plugins);
    let mut run = Run::new(runner.run(&bench.with_python_path(job, probes[0].parent()))?);

    let reports = fs::read_dir(results)
        .into_iter()
        .flatten()
        .flatten()
        .filter_map(|it| fs::read_to_string(it.path()).ok());
    let all: Vec<_> = suite.files.iter().map(FilePath::as_str).collect();
    let mut interpreter = None;
    for record in reports.collect::<String>().lines().filter_map(|it| serde_json::from_str(it).ok()) {
        match record {
            // Setting up, calling and tearing down are reported apart. The worst counts.
            Record::Test(id, _)
                if run.tests.get(&id).is_some_and(|it| it.outcome == super::Outcome::Failed) => {}
            Record::Test(id, test) => {
                drop(run.tests.insert(id, Test { message: runner.without_root(&test.message), ..test }))
            }
            Record::Arguments(words) => run.narrowing = run.narrowing.or(selection::narrowing(&words, &all)),
            Record::Lines(files) => {
                let known = run.lines.get_or_insert_default();
                files.into_iter().for_each(|(path, lines)| known.entry(path).or_default().extend(lines));
            }
            Record::NoCoverage(program) => interpreter = Some(program),
            Record::Originals(files) => run.originals.extend(files),
        }
    }
    run.unmeasured = run.lines.is_none().then(|| match interpreter {
        Some(program) => format!("coverage.py is not installed; run `{program} -m pip install coverage`"),
        None => format!("`{}` gave no coverage", suite.name),
    });
    Ok(run)
}
