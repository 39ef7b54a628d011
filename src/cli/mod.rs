//! The command line. Results go to stdout; refusals, notes and logs to stderr.

mod apply;
mod arguments;
mod cache;
mod diagnostics;
mod examples;
mod finding;
mod gates;
mod output;
mod patterns;
mod position;
mod process;
mod progress;
mod questions;
mod refactor;
mod repository;
mod restructuring;
mod services;
mod settings;
mod short_forms;
mod targets;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use arguments::{Arguments, Command};
use clap::FromArgMatches;
use position::Position;

use crate::engine::Engine;
use crate::land::Writer;
use crate::plan::Plan;
use crate::report::{Audience, Code, Refusal};
use crate::workflows::{Checks, Job};
use crate::workspace::{Cancel, Workspace};

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let work = || run(parsed(targets::spelled_out(std::env::args_os().collect())?)?);
    process::run(work).unwrap_or_else(|refusal| output::refusal(refusal, asks_for_json()))
}

/// Ends the process for `--help`, and for a bad call that wants no JSON.
fn parsed(words: Vec<std::ffi::OsString>) -> Result<Arguments, Refusal> {
    match examples::command()
        .try_get_matches_from(words)
        .and_then(|matches| Arguments::from_arg_matches(&matches))
    {
        Ok(arguments) => Ok(arguments),
        Err(error) if error.use_stderr() && asks_for_json() => {
            let text = error.to_string();
            let message = text.trim_start_matches("error: ").split("\n\nUsage:").next().unwrap_or_default();
            Err(bad_call(message.trim_end()))
        }
        Err(error) => error.exit(),
    }
}

fn run(Arguments { command, path: given, json }: Arguments) -> Result<ExitCode, Refusal> {
    let position = Position::find(given.as_deref())?;
    let path = position.root.as_path();
    match command {
        Command::Apply { plan, options } => {
            apply::run(&recovered(path)?, &position.plan(apply::read_plan(&plan)?), &options, None, json)
        }
        Command::Short(form) => {
            let (plan, options) = form.into_plan()?;
            let mut plan = position.plan(plan);
            plan.instructions.iter_mut().for_each(|step| targets::into_folder(&mut step.action, path));
            apply::run(&recovered(path)?, &plan, &options, Some(Audience::Terminal), json)
        }
        Command::Unused { below, plan } => {
            apply::unused(&recovered(path)?, below.map(|below| position.file(&below)).as_deref(), plan, json)
        }
        Command::References { file, name, line } => {
            apply::references(&recovered(path)?, &position.file(&file), &name, line, json)
        }
        Command::Outline { place } => finding::outline(&recovered(path)?, &position.file(&place), json),
        Command::Find { name, place, exact } => {
            finding::find(&recovered(path)?, &name, place.map(|place| position.file(&place)), exact, json)
        }
        Command::Refactor(mut options) => {
            options.files = options.files.iter().map(|it| position.file(it)).collect();
            refactor::run(&recovered(path)?, &options, json)
        }
        Command::Search(wish) => patterns::search(&recovered(path)?, wish, json),
        Command::Undo => apply::undo(open(path)?.root(), json),
        Command::VerifyDiff { diff, review, gates } => {
            gates::verify_diff(&recovered(path)?, &diff, &review, &gates, json)
        }
        Command::Audit(options) => repository::audit(&open(path)?, options, json),
        Command::InstallHook { force } => repository::install_hook(open(path)?.root(), force, json),
        Command::TimeTravel(options) => repository::time_travel(&open(path)?, *options, json),
        Command::ExportSft(options) => repository::export(&open(path)?, &options, json),
        Command::Doctor => gates::doctor(&recovered(path)?, json),
        Command::Lsp { model, .. } => crate::lsp::serve(settings::for_server(&model)?),
        Command::Mcp { root, model } => {
            crate::mcp::serve(roots(given.iter().chain(&root))?, settings::for_server(&model)?)
        }
        Command::Web(options) => services::web(given, *options),
        Command::Bot(options) => services::bot(&options, json),
        Command::Handle => Ok(services::handle()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut examples::command(), "resect", &mut script);
            Ok(output::print(ExitCode::SUCCESS, |stdout| stdout.write_all(&script)))
        }
        Command::Schema => Ok(output::json(Plan::schema(), ExitCode::SUCCESS)),
        Command::Cache { stats: _, clear_cache } => cache::run(open(path)?.root(), clear_cache, json),
    }
}

/// The project, without the half of a write that was killed.
fn recovered(root: &Path) -> Result<Workspace, Refusal> {
    let workspace = open(root)?;
    Writer::new(workspace.root()).recover()?.iter().for_each(|it| output::tell(&diagnostics::warning(it)));
    Ok(workspace)
}

fn open(root: &Path) -> Result<Workspace, Refusal> {
    if !root.is_dir() {
        return Err(bad_call(format!(
            "{} is not a folder; `--path` takes the project's root",
            root.display()
        )));
    }
    Workspace::open(root)
}

fn roots(folders: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<Vec<PathBuf>, Refusal> {
    folders.into_iter().map(|it| Ok(open(it.as_ref())?.root().to_owned())).collect()
}

/// Work that Ctrl-C ends in good order.
fn with_job<T>(workspace: &Workspace, checks: Checks, work: impl FnOnce(&Job<'_>) -> T) -> T {
    let snapshot = &workspace.snapshot(Cancel::default());
    snapshot.cancel().on_signals();
    work(&Job { engine: &Engine::default(), snapshot, checks, progress: &output::progress })
}

/// A file, or standard input for `-`.
fn read_input(path: &Path, what: &str, most: usize) -> Result<Vec<u8>, Refusal> {
    let mut bytes = Vec::new();
    let mut read = |input: &mut dyn Read| input.take(most as u64 + 1).read_to_end(&mut bytes);
    match if path == "-" { read(&mut io::stdin()) } else { File::open(path).and_then(|mut it| read(&mut it)) }
    {
        Ok(length) if length > most => {
            Err(bad_call(format!("the {what} is larger than the limit of {} MiB", most >> 20)))
        }
        Ok(_) => Ok(bytes),
        Err(error) => Err(bad_call(format!("cannot read the {what} {}: {error}", path.display()))),
    }
}

/// Even if the arguments do not parse.
fn asks_for_json() -> bool {
    std::env::args_os().take_while(|argument| argument != "--").any(|argument| argument == "--json")
}

fn bad_call(message: impl Into<String>) -> Refusal {
    Refusal::new(Code::InvalidCall, message)
}
