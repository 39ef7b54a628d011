//! The commands and their flags. The comments are the text of `--help`.

use std::num::{NonZeroU32, NonZeroU64};
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::repository::{AuditOptions, ExportOptions, TimeTravelOptions};
use super::services::{BotOptions, WebOptions};
use super::short_forms::ShortForm;
use crate::planner::Dialect;

/// Refactors Python and TypeScript without breaking them. Prints a diff, and writes only with --write.
#[derive(Parser)]
#[command(
    name = "resect",
    version,
    after_help = "Exit status: 0 done, 1 refused or UNSAFE, 2 bad call or invalid plan."
)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub(super) command: Command,
    /// The project's root, which files are then named from [default: the project around the working folder]
    #[arg(long, global = true, value_name = "DIR", display_order = 100)]
    pub(super) path: Option<PathBuf>,
    /// Print the result as JSON, failures included
    #[arg(long, global = true, display_order = 100)]
    pub(super) json: bool,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Run a plan: several refactorings that apply whole or not at all
    Apply {
        /// A JSON file, or - for standard input
        plan: PathBuf,
        #[command(flatten)]
        options: ApplyOptions,
    },
    #[command(flatten)]
    Short(Box<ShortForm>),
    /// List what remove-dead-code would remove without a question
    Unused {
        /// Look only in this file or folder
        below: Option<String>,
        /// Print the plan that removes it all
        #[arg(long)]
        plan: bool,
    },
    /// List the places that may mean a symbol, each as resolved, inferred or uncertain
    References {
        /// A file that has the symbol. FILE:LINE[:COLUMN], a dotted path or a unique name stands for this and NAME
        file: String,
        /// The symbol, bare or qualified: total, Cart.total
        name: String,
        /// A line where the name occurs, to pick among several symbols
        #[arg(long)]
        line: Option<u32>,
    },
    /// List the matches of a pattern, by what its names are bound to
    Search(super::patterns::Search),
    /// List the definitions of a file with their signatures, or the top-level ones of a folder
    Outline {
        /// A file or a folder, or the end of its path
        #[arg(value_name = "PATH")]
        place: String,
    },
    /// List the definitions of a name, and then of the names that it is a part of
    Find {
        /// Bare, qualified or a dotted path: total, Cart.total, shop.cart.Cart
        name: String,
        /// Only in this file or folder
        #[arg(long = "in", value_name = "PATH")]
        place: Option<String>,
        /// Only the name itself
        #[arg(long)]
        exact: bool,
    },
    /// Say what you want: it is planned, applied, verified and committed
    Refactor(Box<RefactorOptions>),
    /// Take back the last write, unless its files have changed since
    Undo,
    /// Run the project's checks on anyone's unified diff, in a copy: SAFE, UNSAFE or UNPROVEN
    VerifyDiff {
        /// A file, or - for standard input. It is not applied yet
        diff: PathBuf,
        #[command(flatten)]
        review: ReviewOptions,
        #[command(flatten)]
        gates: GateOptions,
    },
    /// Judge what has changed since a commit, by the project's checks and perhaps by a plan
    Audit(AuditOptions),
    /// Install a pre-commit hook that audits what is staged
    InstallHook {
        /// Set someone else's hook aside
        #[arg(long)]
        force: bool,
    },
    /// Refactor at an earlier commit, and replay the later ones onto it as a new branch
    TimeTravel(Box<TimeTravelOptions>),
    /// Turn the commits that are plain refactorings into samples for training a planner
    ExportSft(ExportOptions),
    /// Say which interpreter, test runners, checkers and confinement the gates would use
    Doctor,
    /// Serve an editor, on standard input and output
    Lsp {
        /// Some editors pass this to every server
        #[arg(long = "stdio", hide = true)]
        _stdio: bool,
        #[command(flatten)]
        model: ModelFlags,
    },
    /// Serve a coding agent by the Model Context Protocol, on standard input and output
    Mcp {
        /// Another folder that it may act in, besides --path and the client's roots (repeatable)
        #[arg(long, value_name = "DIR")]
        root: Vec<PathBuf>,
        #[command(flatten)]
        model: ModelFlags,
    },
    /// Serve a console for the browser
    Web(Box<WebOptions>),
    /// Turn a GitHub issue into a pull request
    Bot(Box<BotOptions>),
    /// Answer one event of a serverless platform, from standard input
    Handle,
    /// Print the script that completes commands and flags in a shell
    Completions { shell: clap_complete::Shell },
    /// Print the JSON Schema of a plan
    Schema,
    /// Describe or delete the project's index, which only saves time
    Cache {
        /// Say where it is and how large (the default)
        #[arg(long)]
        stats: bool,
        /// Delete it
        #[arg(long)]
        clear_cache: bool,
    },
}

#[derive(Args)]
pub(super) struct ApplyOptions {
    /// Change the files: all of them, or none
    #[arg(long)]
    pub(super) write: bool,
    /// Change the files and commit them, and nothing else
    #[arg(long)]
    pub(super) commit: bool,
    #[command(flatten)]
    pub(super) checks: CheckOptions,
}

#[derive(Args)]
pub(super) struct RefactorOptions {
    /// A sentence. `rename X to Y`, `move X to FILE`, `inline X`, `remove X` and the like need no model
    pub(super) intent: String,
    /// Only print the diff. The gates run only with --verify
    #[arg(long)]
    pub(super) dry_run: bool,
    /// Do not ask before committing a change that no test runs
    #[arg(long, short)]
    pub(super) yes: bool,
    /// More for the model to know
    #[arg(long, value_name = "TEXT")]
    pub(super) context: Option<String>,
    /// Files to show the model in full. FILE:LINE-LINE selects code
    #[arg(long, value_name = "FILE", num_args = 1.., value_delimiter = ',')]
    pub(super) files: Vec<String>,
    /// Delete the project's index first
    #[arg(long)]
    pub(super) clear_cache: bool,
    #[command(flatten)]
    pub(super) checks: CheckOptions,
    #[command(flatten)]
    pub(super) model: ModelFlags,
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Model")]
pub(super) struct ModelFlags {
    /// [default: RESECT_API_TYPE, or ollama]
    #[arg(long, value_name = "TYPE", ignore_case = true)]
    pub(super) api_type: Option<Dialect>,
    /// [default: RESECT_MODEL, or for Ollama qwen2.5-coder:7b]
    #[arg(long, value_name = "NAME")]
    pub(super) model: Option<String>,
    /// [default: RESECT_BASE_URL, or that of the API's maker; for Ollama http://localhost:11434]
    #[arg(long, visible_alias = "ollama", value_name = "URL")]
    pub(super) base_url: Option<String>,
    /// Other programs can read a command's arguments, so prefer RESECT_API_KEY
    #[arg(long, value_name = "KEY", allow_hyphen_values = true)]
    pub(super) api_key: Option<String>,
    /// How many plans to try [default: 3]
    #[arg(long, value_name = "N")]
    pub(super) max_attempts: Option<NonZeroU32>,
}

#[derive(Args)]
pub(super) struct CheckOptions {
    /// What to do with sites that may or may not mean the symbol [default: refuse and list them]
    #[arg(long, value_name = "CHOICE")]
    pub(super) uncertain: Option<Decision>,
    /// Run the project's formatter and import sorter on the changed files that they had left alone [default: with --verify]
    #[arg(long, overrides_with = "no_format")]
    pub(super) format: bool,
    /// Do not
    #[arg(long)]
    pub(super) no_format: bool,
    #[command(flatten)]
    pub(super) review: ReviewOptions,
    /// Run the project's checks on the change first, in a copy; the flags below imply it. On UNSAFE nothing is written
    #[arg(long, help_heading = GATES)]
    pub(super) verify: bool,
    /// Verify after each layer of the plan too, and stop at the first regression
    #[arg(long, help_heading = GATES)]
    pub(super) layers: bool,
    #[command(flatten)]
    pub(super) gates: GateOptions,
}

#[derive(Args)]
pub(super) struct ReviewOptions {
    /// Refuse a change to any file that no such pattern matches, as in .gitignore (repeatable)
    #[arg(long, value_name = "GLOB")]
    pub(super) scope: Vec<String>,
    /// Print a summary for a pull request
    #[arg(long, conflicts_with = "json")]
    pub(super) markdown: bool,
}

const GATES: &str = "Verification";

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = GATES)]
pub(super) struct GateOptions {
    /// Treat UNPROVEN as a failure
    #[arg(long)]
    pub(super) require_safe: bool,
    /// The command that runs the tests [default: the project's own, as found]
    #[arg(long, value_name = "COMMAND")]
    pub(super) test_cmd: Option<String>,
    /// More arguments for pytest
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    pub(super) pytest_args: Option<String>,
    /// What mypy is to check
    #[arg(long, value_name = "WORDS", allow_hyphen_values = true)]
    pub(super) mypy_target: Option<String>,
    /// Call each changed function before and after, and compare [default: for a plan, not for a diff]
    #[arg(long, overrides_with = "no_differential")]
    pub(super) differential: bool,
    /// Do not
    #[arg(long)]
    pub(super) no_differential: bool,
    /// How long each program may run [default: RESECT_TIMEOUT, or 600]
    #[arg(long, value_name = "SECONDS")]
    pub(super) timeout: Option<NonZeroU64>,
    /// Let a variable through to the gates that looks like a secret (repeatable) [also: RESECT_PASS_ENV]
    #[arg(long, value_name = "NAME", value_parser = variable_name)]
    pub(super) pass_env: Vec<String>,
    /// Do without bubblewrap, for tests that need the network or files outside the project
    #[arg(long)]
    pub(super) no_confine: bool,
}

/// A value here would end up in the shell's history and the list of processes.
fn variable_name(text: &str) -> Result<String, &'static str> {
    let is_name = !text.is_empty() && !text.contains('=');
    is_name.then(|| text.to_owned()).ok_or("give only the name of a variable that is set")
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Decision {
    /// Go through them group by group, on a terminal
    Ask,
    /// Run the project's tests in a copy, and decide those whose meaning the run shows
    Trace,
    /// Edit them all
    Include,
    /// Leave them all
    Skip,
}
