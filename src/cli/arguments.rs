//! The commands and their flags. The comments are the text of `--help`.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::short_forms::ShortForm;

/// Refactors Python and TypeScript without breaking them. Prints a diff, and writes only with --write.
#[derive(Parser)]
#[command(
    name = "resect",
    version,
    after_help = "Exit status: 0 done, 1 refused, 2 bad call or invalid plan."
)]
pub(super) struct Arguments {
    #[command(subcommand)]
    pub(super) command: Command,
    /// The project's root, which the paths of its files are relative to
    #[arg(long, global = true, value_name = "DIR", default_value = ".", display_order = 100)]
    pub(super) path: PathBuf,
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
    Short(ShortForm),
    /// Serve an editor, on standard input and output
    Lsp {
        /// Some editors pass this to every server
        #[arg(long = "stdio", hide = true)]
        _stdio: bool,
    },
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
    /// What to do with sites that may or may not mean the symbol [default: refuse and list them]
    #[arg(long, value_name = "CHOICE")]
    pub(super) uncertain: Option<Decision>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Decision {
    Include,
    Skip,
}
