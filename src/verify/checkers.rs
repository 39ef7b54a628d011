//! The third gate: the project's linters and type checkers find nothing that they did not find before.

use std::collections::BTreeSet;

use super::change::{Change, Side, serves_tests};
use super::child::{Ending, Finished, Job};
use super::diagnostics::{self, Diagnostic};
use super::gates::{Log, Session, listed};
use super::packages;
use super::settings::Settings;
use super::tools::{Bench, folders_above};
use crate::report::{Gate, GateStatus, Refusal, Verification};
use crate::text::{FilePath, counted};

/// Its name while there is no checker to name.
pub(super) const GATE: &str = "checkers";

/// The families of ruff's rules that are about layout, order and documentation alone.
const STYLE: [&str; 15] =
    ["E1", "E2", "E3", "E4", "E5", "W1", "W2", "W3", "W5", "I0", "D", "Q0", "COM", "RUF022", "RUF023"];

/// Settings that show a tool to be in use: a file, and what that has to hold.
type Sign = (&'static str, &'static str);

const PYRIGHT_SIGNS: [Sign; 2] = [("pyrightconfig.json", ""), ("pyproject.toml", "[tool.pyright")];

/// Each with the programs that can stand for it, and their arguments.
const PYTHON_TOOLS: [(&[&str], &str, &[Sign]); 6] = [
    (
        &["ruff"],
        "check --no-cache --no-fix --output-format=concise .",
        &[("ruff.toml", ""), (".ruff.toml", ""), ("pyproject.toml", "[tool.ruff")],
    ),
    (
        &["mypy"],
        "--no-error-summary --no-pretty --show-error-codes --no-incremental",
        &[("mypy.ini", ""), (".mypy.ini", ""), ("pyproject.toml", "[tool.mypy"), ("setup.cfg", "[mypy")],
    ),
    (&["basedpyright"], "", &[("pyproject.toml", "[tool.basedpyright")]),
    (&["pyright", "basedpyright"], "", &PYRIGHT_SIGNS),
    (
        &["pyrefly"],
        "check --output-format=min-text",
        &[("pyrefly.toml", ""), ("pyproject.toml", "[tool.pyrefly")],
    ),
    (
        &["ty"],
        "check --output-format=concise",
        &[("ty.toml", ""), ("pyproject.toml", "[tool.ty]"), ("pyproject.toml", "[tool.ty.")],
    ),
];

pub(super) struct Checker {
    pub(super) name: String,
    /// `None` if it is not installed.
    pub(super) job: Option<Job>,
    /// Whether it leaves out the projects that depend on one with an error.
    stops_at_errors: bool,
}

pub(super) fn check(session: &Session<'_>, change: &Change<'_>, log: &mut Log<'_>) -> Result<(), Refusal> {
    let checkers = of_change(session, change)?;
    if checkers.is_empty() {
        log.skipped(GATE, "the project has no linter or type checker set up for these files");
    }
    for checker @ Checker { name, job, .. } in &checkers {
        match job {
            _ if log.failure().is_some() => log.skipped(name, super::gates::AFTER_A_FAILURE),
            Some(job) => compare(session, change, checker, job, log)?,
            None => log.unproved(name, &[format!("{name} is set up, but not installed")]),
        }
    }
    Ok(())
}

/// Whether a gate has shown that the change draws no new error from the TypeScript compiler.
pub(super) fn has_checked_types(verification: &Verification) -> bool {
    let mut compilers = verification.gates.iter().filter(|it| is_compiler(&it.name)).peekable();
    compilers.peek().is_some() && compilers.all(|it| it.status == GateStatus::Passed)
}

fn of_change(session: &Session<'_>, change: &Change<'_>) -> Result<Vec<Checker>, Refusal> {
    let typescript = &change.before.typescript;
    let settings =
        || typescript.settings_files().iter().filter(|it| it.file_name() == "tsconfig.json").count();
    // The types of a changed file also reach those that other settings compile.
    let is_shared = change.paths().any(FilePath::is_typescript) && settings() > 1;
    let users = if is_shared { packages::affected_files(change) } else { Vec::new() };
    configured(session.bench()?, session.settings, &change.paths().chain(&users).collect::<Vec<_>>())
}

/// Those that have a say in `paths`.
pub(super) fn configured(
    bench: &Bench<'_>,
    settings: &Settings,
    paths: &[&FilePath],
) -> Result<Vec<Checker>, Refusal> {
    let above = paths.iter().filter(|it| !it.is_typescript()).flat_map(|it| folders_above(it));
    let (folders, mut checkers): (BTreeSet<_>, _) =
        (above.filter(|it| !serves_tests(&it.join("any"))).collect(), Vec::new());
    for (folder, (programs, arguments, signs)) in
        folders.iter().flat_map(|it| PYTHON_TOOLS.map(|tool| (it, tool)))
    {
        let is_mypy = programs == ["mypy"];
        let text = signs
            .iter()
            .find_map(|(file, sign)| bench.text(&folder.join(file)).filter(|it| it.contains(sign)));
        let target = settings.mypy_target.clone().filter(|_| is_mypy && folder.is_empty());
        if text.is_none() && target.is_none() {
            continue;
        }
        let default =
            || (is_mypy && !lists_own_files(&text.unwrap_or_default())).then(|| vec![".".to_owned()]);
        let plain = bench.activated(Job { folder: folder.clone(), ..Job::default() })?;
        let found = programs.iter().find_map(|name| Some((*name, bench.program(&plain, name)?)));
        let name =
            format!("{} {folder}", found.as_ref().map_or(programs[0], |it| it.0)).trim_end().to_owned();
        let target = target.or_else(default).unwrap_or_default();
        let job = found.map(|it| plain.with([it.1]).with(arguments.split_whitespace()).with(target));
        if checkers.iter().all(|it: &Checker| it.name != name) {
            checkers.push(Checker { name, job, stops_at_errors: false });
        }
    }
    checkers.extend(compiler_folders(bench, paths).iter().filter_map(|it| compiler(bench, it)));
    for line in &settings.checks {
        checkers.push(Checker {
            name: line.clone(),
            job: Some(bench.activated(Job::of_line(line))?),
            stops_at_errors: false,
        });
    }
    Ok(checkers)
}

/// `None` if the project has the settings only for an editor or a bundler.
fn compiler(bench: &Bench<'_>, folder: &FilePath) -> Option<Checker> {
    let settings = folder.join("tsconfig.json");
    let is_solution = bench.text(&settings).is_some_and(|it| it.contains("\"references\""));
    let arguments =
        if is_solution { ["--build", &settings, "--force"] } else { ["--project", &settings, "--noEmit"] };
    let is_wanted = |name| folders_above(&settings).any(|it| bench.package(&it).depends_on(name));
    // vue-tsc is tsc, and also reads components.
    let name = if is_wanted("vue-tsc") { "vue-tsc" } else { "tsc" };
    let program = bench.package_program(folder, name);
    (program.is_some() || is_wanted("typescript")).then_some(())?;
    let version = bench.installed(folder, "typescript/package.json").and_then(|it| {
        let manifest: serde_json::Value = serde_json::from_slice(&std::fs::read(it).ok()?).ok()?;
        manifest["version"]
            .as_str()?
            .split('.')
            .take(2)
            .map(|it| it.parse().ok())
            .collect::<Option<Vec<u32>>>()
    });
    Some(Checker {
        name: format!("{name} {folder}").trim_end().to_owned(),
        job: program.map(|it| Job::new(it).with(arguments).with(["--pretty", "false"])),
        stops_at_errors: is_solution && version.is_none_or(|it| it[..] < [5, 6][..]),
    })
}

fn is_compiler(name: &str) -> bool {
    matches!(name.split(' ').next(), Some("tsc" | "vue-tsc"))
}

/// The root, and the folder nearest to each file, if they have a `tsconfig.json`.
fn compiler_folders(bench: &Bench<'_>, paths: &[&FilePath]) -> BTreeSet<FilePath> {
    let has_settings = |it: &FilePath| bench.text(&it.join("tsconfig.json")).is_some();
    let folders = paths.iter().filter(|it| !it.is_python()).flat_map(|path| {
        folders_above(path)
            .find(has_settings)
            .into_iter()
            .chain(Some(FilePath::default()).filter(has_settings))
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
    for checker in of_change(session, part)?.iter().filter(|it| it.name == failed.name) {
        checker.job.iter().try_for_each(|job| compare(session, part, checker, job, &mut log))?;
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
    Checker { name, stops_at_errors, .. }: &Checker,
    job: &Job,
    log: &mut Log<'_>,
) -> Result<(), Refusal> {
    let run = |side| session.run(change, side, |bench| bench.runner.run(job));
    (session.progress)(&format!("running {name}"));
    let after = run(Side::After)?;
    if after.succeeded() {
        log.passed(name, "no diagnostics");
        return Ok(());
    } else if after.ending == Ending::TimedOut {
        log.unproved(name, &[format!("{name}: {}", after.summary())]);
        return Ok(());
    }
    (session.progress)(&format!("running {name} without the change"));
    let before = run(Side::Before)?;
    let [old, new] = [&before, &after].map(|it| diagnostics::read_in(&job.folder, &it.output));
    let is_whole = |it: &Finished| matches!(it.ending, Ending::Status(_)) && !it.is_cut;
    let tool = name.split(' ').next().unwrap_or(name);
    // A checker that stops at an old fault has not looked at the rest.
    let has_stopped = tool == "mypy" && before.ending == Ending::Status(2)
        || is_compiler(name) && old.iter().any(stops_the_compiler)
        || *stops_at_errors && !before.succeeded();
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
            .partition(|it| tool == "ruff" && is_style(it));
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
