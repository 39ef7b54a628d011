//! The command line. Results go to stdout; refusals, notes and logs to stderr.

mod apply;
mod arguments;
mod cache;
mod diagnostics;
mod gates;
mod output;
mod process;
mod refactor;
mod settings;
mod short_forms;
mod summary;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::process::ExitCode;

use arguments::{Arguments, Command};
use clap::Parser;

use crate::land::Writer;
use crate::plan::Plan;
use crate::report::{Code, Refusal};
use crate::workspace::Workspace;

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() && asks_for_json() => {
            let text = error.to_string();
            let message = text.trim_start_matches("error: ").split("\n\nUsage:").next().unwrap_or_default();
            return output::refusal(bad_call(message.trim_end()), true);
        }
        Err(error) => error.exit(),
    };
    let json = arguments.json;
    process::run(|| run(arguments)).unwrap_or_else(|refusal| output::refusal(refusal, json))
}

fn run(Arguments { command, path: given, json }: Arguments) -> Result<ExitCode, Refusal> {
    let path = given.as_deref().unwrap_or(Path::new("."));
    match command {
        Command::Apply { plan, options } => {
            apply::run(&recovered(path)?, &apply::read_plan(&plan)?, &options, json)
        }
        Command::Short(form) => {
            let (plan, options) = form.into_plan()?;
            apply::run(&recovered(path)?, &plan, &options, json)
        }
        Command::Refactor(options) => refactor::run(&recovered(path)?, &options, json),
        Command::Undo => apply::undo(open(path)?.root(), json),
        Command::VerifyDiff { diff, review, gates } => {
            gates::verify_diff(&recovered(path)?, &diff, &review, &gates, json)
        }
        Command::Doctor => gates::doctor(&recovered(path)?, json),
        Command::Lsp { model, .. } => crate::lsp::serve(settings::for_server(&model)?),
        Command::Mcp { root, model } => {
            let roots = given.iter().chain(&root).map(|it| Ok(open(it)?.root().to_owned()));
            crate::mcp::serve(roots.collect::<Result<_, Refusal>>()?, settings::for_server(&model)?)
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

/// For arguments that do not parse.
fn asks_for_json() -> bool {
    std::env::args_os().take_while(|argument| argument != "--").any(|argument| argument == "--json")
}

fn bad_call(message: impl Into<String>) -> Refusal {
    Refusal::new(Code::InvalidCall, message)
}
