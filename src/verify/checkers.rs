//! The third gate: the project's linters and type checkers find nothing that they did not find before.

use std::collections::BTreeSet;

use super::change::{Change, Side};
use super::child::{Ending, Finished, Job};
use super::diagnostics::{self, Diagnostic};
use super::gates::{Log, Session, listed};
use super::settings::Settings;
use super::tools::Bench;
use crate::report::{Gate, Refusal, Verification};
use crate::text::{FilePath, counted};

/// Its name while there is no checker to name.
pub(super) const GATE: &str = "checkers";

/// The families of ruff's rules that are about layout, order and documentation alone.
const STYLE: [&str; 15] =
    ["E1", "E2", "E3", "E4", "E5", "W1", "W2", "W3", "W5", "I0", "D", "Q0", "COM", "RUF022", "RUF023"];

/// Settings that show a tool to be in use: a file, and what that has to hold.
type Sign = (&'static str, &'static str);

/// Each with its arguments.
const PYTHON_TOOLS: [(&str, &str, &[Sign]); 4] = [
    (
        "ruff",
        "check --no-cache --no-fix --output-format=concise .",
        &[("ruff.toml", ""), (".ruff.toml", ""), ("pyproject.toml", "[tool.ruff")],
    ),
    (
        "mypy",
        "--no-error-summary --no-pretty --show-error-codes --no-incremental",
        &[("mypy.ini", ""), (".mypy.ini", ""), ("pyproject.toml", "[tool.mypy"), ("setup.cfg", "[mypy")],
    ),
    ("pyright", "", &[("pyrightconfig.json", ""), ("pyproject.toml", "[tool.pyright")]),
    (
        "ty",
        "check --output-format=concise",
        &[("ty.toml", ""), ("pyproject.toml", "[tool.ty]"), ("pyproject.toml", "[tool.ty.")],
    ),
];

pub(super) struct Checker {
    pub(super) name: String,
    /// `None` if it is not installed.
    pub(super) job: Option<Job>,
}

pub(super) fn check(session: &Session<'_>, change: &Change<'_>, log: &mut Log<'_>) -> Result<(), Refusal> {
    let checkers = configured(session.bench()?, session.settings, &change.paths().collect::<Vec<_>>());
    if checkers.is_empty() {
        log.skipped(GATE, "the project has no linter or type checker set up for these files");
    }
    for Checker { name, job } in checkers {
        match job {
            _ if log.failure().is_some() => log.skipped(&name, super::gates::AFTER_A_FAILURE),
            Some(job) => compare(session, change, &name, &job, log)?,
            None => log.skipped(&name, "it is set up, but not installed"),
        }
    }
    Ok(())
}

/// Those that have a say in `paths`.
pub(super) fn configured(bench: &Bench<'_>, settings: &Settings, paths: &[&FilePath]) -> Vec<Checker> {
    let mut checkers = Vec::new();
    for (name, arguments, signs) in
        PYTHON_TOOLS.into_iter().filter(|_| paths.iter().any(|it| it.is_python() || !it.is_code()))
    {
        let texts = signs.iter().filter_map(|(file, sign)| bench.text(file).filter(|it| it.contains(sign)));
        let (text, target) =
            (texts.into_iter().next(), settings.mypy_target.clone().filter(|_| name == "mypy"));
        if text.is_some() || target.is_some() {
            let default = || {
                (name == "mypy" && !lists_own_files(&text.unwrap_or_default())).then(|| vec![".".to_owned()])
            };
            let target = target.or_else(default).unwrap_or_default();
            let job =
                bench.program(name).map(|it| Job::new(it).with(arguments.split_whitespace()).with(target));
            checkers.push(Checker { name: name.to_owned(), job });
        }
    }
    for folder in compiler_folders(bench, paths) {
        let settings = folder.join("tsconfig.json");
        let is_solution = bench.text(&settings).is_some_and(|it| it.contains("\"references\""));
        let arguments = if is_solution {
            ["--build", &settings, "--force"]
        } else {
            ["--project", &settings, "--noEmit"]
        };
        let job = bench
            .package_program(&folder, "tsc")
            .map(|it| Job::new(it).with(arguments).with(["--pretty", "false"]));
        checkers.push(Checker { name: format!("tsc {folder}").trim_end().to_owned(), job });
    }
    checkers.extend(
        settings.checks.iter().map(|line| Checker { name: line.clone(), job: Some(Job::of_line(line)) }),
    );
    checkers
}

/// The root, and the folder nearest to each file, if they have a `tsconfig.json`.
fn compiler_folders(bench: &Bench<'_>, paths: &[&FilePath]) -> BTreeSet<FilePath> {
    let has_settings = |it: &FilePath| bench.text(&it.join("tsconfig.json")).is_some();
    let folders = paths.iter().filter(|it| !it.is_python()).flat_map(|path| {
        let nearest = std::iter::successors(path.parent(), FilePath::parent).find(has_settings);
        nearest.into_iter().chain(Some(FilePath::default()).filter(has_settings))
    });
    folders.collect()
}

fn lists_own_files(mypy_settings: &str) -> bool {
    let section =
        mypy_settings.lines().skip_while(|it| !matches!(it.trim(), "[mypy]" | "[tool.mypy]")).skip(1);
    let mut keys =
        section.take_while(|it| !it.starts_with('[')).filter_map(|it| Some(it.split_once('=')?.0.trim()));
    keys.any(|it| matches!(it, "files" | "packages" | "modules"))
}

/// How a part of a change fails the checker that has `failed` on the whole. A fault of another kind does not count,
/// since a later step mends it, as with an import before its use.
pub(super) fn same_failure(
    session: &Session<'_>,
    part: &Change<'_>,
    failed: &Gate,
) -> Result<Option<String>, Refusal> {
    let mut scratch = Verification::default();
    let mut log = Log::new(&mut scratch);
    let checkers = configured(session.bench()?, session.settings, &part.paths().collect::<Vec<_>>());
    for job in checkers.iter().filter(|it| it.name == failed.name).filter_map(|it| it.job.as_ref()) {
        compare(session, part, &failed.name, job, &mut log)?;
    }
    let lasting = diagnostics::read(&failed.detail);
    let lasts = |fault: &Diagnostic| lasting.iter().any(|it| it.rule() == fault.rule());
    Ok(log
        .failure()
        .map(|it| it.detail.clone())
        .filter(|it| lasting.is_empty() || diagnostics::read(it).iter().any(lasts)))
}

fn compare(
    session: &Session<'_>,
    change: &Change<'_>,
    name: &str,
    job: &Job,
    log: &mut Log<'_>,
) -> Result<(), Refusal> {
    let run = |side| session.showing(change, side)?.runner.run(job);
    (session.progress)(&format!("running {name}"));
    let after = run(Side::After)?;
    if after.succeeded() {
        log.passed(name, "no diagnostics");
        return Ok(());
    }
    (session.progress)(&format!("running {name} without the change"));
    let before = run(Side::Before)?;
    let [old, new] = [&before, &after].map(|it| diagnostics::read(&it.output));
    let is_whole = |it: &Finished| matches!(it.ending, Ending::Status(_)) && !it.is_cut;
    // A checker that stops at an old fault has not looked at the rest.
    let has_stopped = name == "mypy" && before.ending == Ending::Status(2)
        || name.starts_with("tsc") && old.iter().any(stops_the_compiler);
    if new.is_empty() && is_whole(&after) && before.succeeded() {
        log.failed(name, after.summary());
    } else if new.is_empty() || !is_whole(&before) || !is_whole(&after) || has_stopped {
        log.unproved(
            name,
            &[format!("{name} gives no usable result, with or without the change: {}", after.summary())],
        );
    } else {
        let known = old.len();
        let (style, faults): (Vec<_>, Vec<_>) = diagnostics::introduced(change, old, new)
            .into_iter()
            .partition(|it| name == "ruff" && is_style(it));
        let [style, faults] =
            [style, faults].map(|all| all.iter().map(Diagnostic::to_string).collect::<Vec<_>>());
        log.verification.warnings.extend((!style.is_empty()).then(|| format!("{name}: {}", listed(&style))));
        log.judged(name, &faults, format!("nothing new but style; {} before", counted(known, "diagnostic")));
    }
    if log.failure().is_some() {
        log.verification.tool_output = after.output;
    }
    Ok(())
}

fn is_style(diagnostic: &Diagnostic) -> bool {
    let rule = diagnostic.rule();
    // `D` must not take in `DTZ` and its like.
    let is_of = |family: &&str| {
        rule.strip_prefix(family).is_some_and(|rest| rest.chars().all(|it| it.is_ascii_digit()))
    };
    STYLE.iter().any(is_of)
}

/// After an error of syntax or in its settings, tsc checks no types.
fn stops_the_compiler(diagnostic: &Diagnostic) -> bool {
    let number = diagnostic.rule().strip_prefix("TS").and_then(|it| it.parse::<u32>().ok());
    matches!(number, Some(1000..=1199 | 5000..=5999))
}
