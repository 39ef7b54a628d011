//! `resect refactor`: from a sentence to a commit.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use super::arguments::RefactorOptions;
use super::{apply, cache, output, questions, settings};
use crate::engine::{Engine, Outcome};
use crate::planner::Intent;
use crate::report::Refusal;
use crate::text::{Diff, printable};
use crate::workflows::{self, Job, Landing};
use crate::workspace::{Cancel, Workspace};

pub(super) fn run(workspace: &Workspace, options: &RefactorOptions, json: bool) -> Result<ExitCode, Refusal> {
    let flags = &options.checks;
    let landing = Landing::new(workspace.root(), false, !options.dry_run)?;
    let model = settings::model(&options.model, flags.gates.timeout)?;
    if options.clear_cache {
        cache::clear(workspace.root())?;
    }
    let (engine, snapshot) = (&Engine::default(), &workspace.snapshot(Cancel::default()));
    let checks =
        flags.checks(!options.dry_run || flags.verify || flags.layers || flags.gates.require_safe)?;
    let mut job = Job { engine, snapshot, checks, progress: &output::progress };
    let mut intent =
        Intent { text: options.intent.clone(), context: options.context.clone(), ..Intent::default() };
    workflows::read_files(snapshot, &options.files, &mut intent)?;

    snapshot.cancel().on_signals();
    let (mut outcome, plan) = job.pursue(&intent, &model, &mut |plan| questions::try_plan(&job, plan, flags));
    let summary = apply::summary(&job, &outcome, plan.as_ref(), flags);
    let is_asked = !options.dry_run && workflows::is_untested(&outcome);
    job.checks.allows_untested = options.yes || is_asked && is_confirmed(&outcome);
    if is_asked && !job.checks.allows_untested {
        workflows::require_tested(&mut outcome, "look at it with `--dry-run`, and pass `--yes` to commit it");
    }
    if let Some(plan) = &plan {
        job.land(&mut outcome, plan, &landing);
    }
    Ok(apply::show(&job, outcome, plan.as_ref(), summary, flags, json))
}

fn is_confirmed(outcome: &Outcome) -> bool {
    if !io::stdin().is_terminal() || !io::stderr().is_terminal() {
        return false;
    }
    Diff::of(&outcome.updates).to_string().lines().for_each(|it| output::tell(&printable(it)));
    output::tell("No test runs any of this change. Commit it all the same? [y/N]");
    let mut answer = String::new();
    io::stdin().read_line(&mut answer).is_ok() && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}
