//! What the gates would use in a project, and what they would miss.

use std::collections::BTreeSet;

use serde::Serialize;

use super::child::{Job, find_program};
use super::settings::{Options, Settings};
use super::tools::Bench;
use super::{checkers, suites};
use crate::engine::Engine;
use crate::report::Refusal;
use crate::text::FilePath;
use crate::workspace::Snapshot;

#[derive(Serialize)]
pub(crate) struct Finding {
    pub(crate) name: &'static str,
    pub(crate) found: bool,
    pub(crate) detail: String,
}

pub(crate) fn doctor(
    engine: &Engine,
    snapshot: &Snapshot,
    options: &Options,
) -> Result<Vec<Finding>, Refusal> {
    let (programs, settings) = (engine.programs(snapshot), Settings::new(snapshot, options, None)?);
    let (bench, files) = (Bench::new(&programs, &settings)?, snapshot.files_below(&FilePath::default()));
    let code: Vec<_> = files.iter().filter(|it| FilePath::is_code(it)).collect();
    let mut findings = Vec::new();
    let mut add = |name, result: Result<String, String>| {
        findings.push(Finding { name, found: result.is_ok(), detail: result.unwrap_or_else(|lack| lack) });
    };
    let projects: BTreeSet<_> =
        code.iter().filter(|it| it.is_python()).map(|it| bench.python_project_of(it)).collect();
    let mut pythons = Vec::new();
    for folder in &projects {
        let python = bench.python(folder)?.map(|it| format!("{} ({})", it.program.display(), it.version));
        if !pythons.contains(&python) {
            pythons.push(python.clone());
            add("python", python.ok_or("none was found".to_owned()));
        }
    }
    if code.iter().any(|it| it.is_typescript()) {
        let node = find_program("node", &[])
            .map(|it| bench.runner.run(&Job::new(&it).with(["--version"])).map(|run| (it, run)))
            .transpose()?;
        add(
            "node",
            node.map(|(path, run)| format!("{} ({})", path.display(), run.output.trim()))
                .ok_or("none was found".to_owned()),
        );
    }
    for suite in suites::detect(&bench, &settings, &files, &code, &Vec::new)? {
        add("tests", suite.map(|it| it.name).map_err(|it| it.reason));
    }
    let checkers = checkers::configured(&bench, &settings, &code)?;
    if checkers.is_empty() {
        add("checker", Err("no linter or type checker is set up".to_owned()));
    }
    for checker in checkers {
        add(
            "checker",
            checker
                .job
                .map(|_| checker.name.clone())
                .ok_or(format!("{} is set up, but not installed", checker.name)),
        );
    }
    add(
        "confinement",
        bench
            .runner
            .sandbox
            .as_ref()
            .map(|it| format!("bubblewrap ({})", it.program.display()))
            .map_err(Clone::clone),
    );
    Ok(findings)
}
