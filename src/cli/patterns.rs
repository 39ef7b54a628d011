//! `resect search` and `resect rewrite-pattern`. The comments are the text of `--help`.

use std::collections::BTreeMap;
use std::process::ExitCode;

use clap::Args;

use super::arguments::ApplyOptions;
use super::short_forms::Decisions;
use super::{output, progress};
use crate::plan::{Action, Language, Plan, RewritePattern};
use crate::report::Refusal;
use crate::workflows::Checks;
use crate::workspace::Workspace;

#[derive(Args)]
pub(super) struct Search {
    /// An expression with full dotted names and holes: $x, and $$rest for any arguments
    #[arg(allow_hyphen_values = true)]
    pattern: String,
    /// Without it, both
    #[arg(long, value_enum)]
    language: Option<Language>,
    #[command(flatten)]
    scope: Scope,
}

#[derive(Args)]
pub(super) struct Rewrite {
    #[arg(value_enum)]
    language: Language,
    /// An expression with full dotted names and holes: $x, and $$rest for any arguments
    pattern: String,
    /// What to write for each match, with the same holes
    replacement: String,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    options: ApplyOptions,
    #[command(flatten)]
    decisions: Decisions,
}

#[derive(Args)]
struct Scope {
    /// Only these files, as a glob from the project's root (repeatable)
    #[arg(long, value_name = "GLOB")]
    files: Vec<String>,
    /// In TypeScript, the package or ./path/from/root that a name comes from (repeatable)
    #[arg(long = "import", value_name = "NAME=MODULE", value_parser = name_and_module)]
    imports: Vec<(String, String)>,
}

impl Rewrite {
    pub(super) fn plan(self) -> (Plan, ApplyOptions) {
        let Self { language, pattern, replacement, scope: Scope { files, imports }, options, decisions } =
            self;
        let step =
            RewritePattern { pattern, replacement, language, files, imports: imports.into_iter().collect() };
        (decisions.plan(Action::RewritePattern(step)), options)
    }
}

pub(super) fn search(workspace: &Workspace, wish: Search, json: bool) -> Result<ExitCode, Refusal> {
    let imports: BTreeMap<_, _> = wish.scope.imports.into_iter().collect();
    let matches = super::with_job(workspace, Checks::default(), |job| {
        progress::during("Searching", || {
            job.search(&wish.pattern, wish.language, &wish.scope.files, &imports)
        })
    })?;
    Ok(match json {
        true => output::json(&serde_json::json!({ "matches": matches }), ExitCode::SUCCESS),
        false => output::lines(
            ExitCode::SUCCESS,
            matches.iter().map(|found| format!("{}  {}", found.site, found.text)),
        ),
    })
}

fn name_and_module(text: &str) -> Result<(String, String), &'static str> {
    let (name, module) = text.split_once('=').ok_or("expected NAME=MODULE")?;
    Ok((name.to_owned(), module.to_owned()))
}
