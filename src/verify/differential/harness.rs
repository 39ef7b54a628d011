//! Has a child process carry out the calls of one side.

use std::collections::BTreeMap;
use std::fs;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::{Pair, driver};
use crate::plan::Action;
use crate::report::Refusal;
use crate::text::FilePath;
use crate::typescript::Program;
use crate::verify::change::{Change, Side};
use crate::verify::child::{Job, find_program};
use crate::verify::gates::Session;
use crate::verify::suites::{Suite, Task};

const FOR_PYTHON: &str = include_str!("../probes/run_calls.py");
const FOR_NODE: [(&str, &str); 5] = [
    ("scripts/run_calls.cjs", include_str!("../probes/run_calls.cjs")),
    ("scripts/compile.cjs", include_str!("../probes/compile.cjs")),
    ("scripts/io_guard.cjs", include_str!("../probes/io_guard.cjs")),
    ("scripts/loader.cjs", include_str!("../probes/loader.cjs")),
    ("scripts/show.cjs", include_str!("../probes/show.cjs")),
];

/// For calls that the child cannot interrupt itself.
const PATIENCE: Duration = Duration::from_secs(30);
const PATIENCE_FOR_EACH: Duration = Duration::from_secs(3);

/// One line of the child's report, which has one for each function.
#[derive(Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Answer {
    Skip(String),
    /// Why its module could not be loaded.
    Unloaded(String),
    /// What each call did. `None` for one that says nothing: the old function does not take such an input.
    Outcomes(Vec<Option<String>>),
}

/// An answer for each of `pairs`, which are in one language and one project. With a suite, the calls are made in its
/// runner, after all that sets its tests up.
pub(super) fn run(
    session: &Session<'_>,
    change: &Change<'_>,
    side: Side,
    pairs: &[Pair<'_>],
    suite: Option<&Suite>,
) -> Result<Vec<Answer>, Refusal> {
    let Some(first) = pairs.first() else { return Ok(Vec::new()) };
    (session.progress)(if side == Side::Before {
        "calling the changed functions as they were"
    } else {
        "calling the changed functions"
    });
    let (bench, in_python) = (session.showing(change, side)?, first.symbol.source.path.is_python());
    let shadow = &bench.runner.shadow;
    let (script, job) = if in_python {
        let (script, folder) = (
            shadow.provide("scripts/run_calls.py", FOR_PYTHON)?,
            bench.python_project_of(&first.symbol.source.path),
        );
        let job = bench.python(&folder)?.map(|it| Job { folder, ..Job::new(&it.program) });
        (script, job.map(|it| bench.for_python(it, None)).transpose()?)
    } else {
        let scripts =
            FOR_NODE.iter().map(|(name, text)| shadow.provide(name, text)).collect::<Result<Vec<_>, _>>()?;
        (
            scripts[0].clone(),
            find_program("node", &[]).map(|it| Job::new(it).with(["--max-old-space-size=1024"])),
        )
    };
    let Some(job) = job else {
        return Ok(vec![Answer::Skip("no interpreter was found".to_owned()); pairs.len()]);
    };

    let calls: Vec<_> = pairs.iter().map(|it| &it.calls[side as usize]).collect();
    let files =
        calls.iter().flat_map(|it| it.names.values()).filter(|_| !in_python).map(|it| FilePath::new(it));
    let imports = imports(&change.programs(side).typescript, files.collect());
    let steps = change.plan.into_iter().flat_map(|it| &it.instructions);
    let split = steps
        .filter_map(|it| if let Action::SplitClass(it) = &it.action { Some(&it.class_name) } else { None });
    let split: Vec<_> = split.flat_map(|it| [it.clone(), change.renames.applied_to(it)]).collect();

    let driver =
        suite.filter(|_| !in_python).map(|it| driver::of(change.programs(side).snapshot(), it, &calls));
    let (files, only) = driver.unwrap_or_default();

    let mut answers = Vec::new();
    // A call that ends the process costs only its own function.
    while answers.len() < calls.len() {
        let (rest, results) = (&calls[answers.len()..], shadow.fresh_folder()?.join("results.jsonl"));
        let task = json!({"root": bench.runner.root(), "results": results, "is_new": side == Side::After, "opaque": split, "imports": imports, "functions": rest});
        let limit = PATIENCE + PATIENCE_FOR_EACH * rest.len() as u32;
        let task = shadow.provide("calls.json", task.to_string())?;
        let finished = match suite {
            Some(suite) => {
                suite
                    .run(
                        bench,
                        &Task {
                            watched_names: None,
                            counters: Some(&files),
                            only: only.as_slice(),
                            calls: Some([&script, &task]),
                        },
                    )?
                    .finished
            }
            None => {
                bench.runner.run(&Job { time_limit: Some(limit), ..job.clone() }.with([&script, &task]))?
            }
        };
        let lost = || {
            Answer::Skip(format!(
                "the process that ran it ended: {}",
                finished.summary().lines().next().unwrap_or_default()
            ))
        };
        match fs::read_to_string(results) {
            Ok(lines) => answers.extend(
                lines.lines().map_while(|it| serde_json::from_str(&bench.runner.without_root(it)).ok()),
            ),
            Err(_) => answers.resize_with(calls.len(), lost),
        }
        answers.extend((answers.len() < calls.len()).then(lost));
    }
    Ok(answers)
}

/// For each file that `pending` may load, the file of the project that each of its specifiers names.
fn imports(program: &Program, mut pending: Vec<FilePath>) -> BTreeMap<String, BTreeMap<String, String>> {
    let mut all = BTreeMap::new();
    while let Some(path) = pending.pop() {
        let Some(module) = (!all.contains_key(path.as_str())).then(|| program.module(&path).ok()).flatten()
        else {
            continue;
        };
        let located = module.scopes.links.requests.iter().filter_map(|request| {
            let found = program.locate_request(&path, request)?.path;
            (found.is_in_project() && found.is_typescript() && !found.contains(".d."))
                .then(|| (request.specifier.to_string(), found.to_string()))
        });
        let located: BTreeMap<_, _> = located.collect();
        pending.extend(located.values().map(|it| FilePath::new(it)));
        all.insert(path.to_string(), located);
    }
    all
}
