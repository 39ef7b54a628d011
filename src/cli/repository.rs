//! The commands that work on a repository's history. The comments of their flags are the text of `--help`.

use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgGroup, Args};
use indicatif::{ProgressBar, ProgressFinish};
use serde_json::json;

use super::apply::read_plan;
use super::arguments::{GateOptions, ModelFlags};
use super::{bad_call, diagnostics, output, settings, with_job};
use crate::git::Checkout;
use crate::report::{Refusal, Status};
use crate::text::{counted, printable};
use crate::workflows::audit::{self, Audit};
use crate::workflows::samples::{self, Export, Format};
use crate::workflows::{Checks, Goal, Summary, time_travel};
use crate::workspace::Workspace;

#[derive(Args)]
pub(super) struct AuditOptions {
    /// The commit to compare with [default: HEAD]
    #[arg(long, value_name = "REF")]
    base_ref: Option<String>,
    /// Judge what is staged, and not the working tree
    #[arg(long)]
    staged: bool,
    /// Fail on any change that this plan does not make
    #[arg(long, value_name = "FILE")]
    plan: Option<PathBuf>,
    /// Also write the report there, as JSON
    #[arg(long, value_name = "FILE")]
    json_output: Option<PathBuf>,
    #[command(flatten)]
    gates: GateOptions,
}

#[derive(Args)]
#[command(group(ArgGroup::new("goal").required(true)))]
pub(super) struct TimeTravelOptions {
    /// A local branch. It stays as it is
    #[arg(long)]
    branch: String,
    /// How many commits to go back
    #[arg(long, value_name = "N")]
    steps: usize,
    /// What to do there, in a sentence
    #[arg(long, value_name = "TEXT", group = "goal")]
    intent: Option<String>,
    /// What to do there, as a plan
    #[arg(long, value_name = "FILE", group = "goal")]
    plan: Option<PathBuf>,
    /// Push the new branch, resect-time-travel/BRANCH
    #[arg(long)]
    push: bool,
    /// Push it, and open a pull request for review. Needs GITHUB_TOKEN
    #[arg(long)]
    pr: bool,
    /// Replace that branch if it exists
    #[arg(long)]
    force: bool,
    /// Do not run the project's checks
    #[arg(long, conflicts_with = "require_safe")]
    skip_verify: bool,
    #[command(flatten)]
    gates: GateOptions,
    #[command(flatten)]
    model: ModelFlags,
}

#[derive(Args)]
pub(super) struct ExportOptions {
    /// How many commits to look at, from HEAD back
    #[arg(long, value_name = "N")]
    steps: NonZeroUsize,
    /// Gets one sample a line, in JSON
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    #[arg(long, default_value = "openai")]
    format: Format,
    /// Show only the files that the plan names
    #[arg(long)]
    no_repo_map: bool,
}

pub(super) fn audit(workspace: &Workspace, options: AuditOptions, json: bool) -> Result<ExitCode, Refusal> {
    let AuditOptions { base_ref, staged, plan, json_output, gates } = options;
    json_output.as_deref().map(require_folder).transpose()?;
    let own_files = plan.iter().chain(&json_output).cloned().collect();
    let plan = plan.as_deref().map(read_plan).transpose()?;
    let request = audit::Request { base_ref, is_staged: staged, plan, own_files };
    let audit = with_job(workspace, settings::checks(&gates, true)?, |job| job.audit(request))?;
    json_output.map(|it| save(&it, &format!("{:#}\n", json!(audit)))).transpose()?;
    let status = output::exit_code(if audit.ok { Status::Applied } else { Status::Unsafe });
    Ok(if json { output::json(&audit, status) } else { output::lines(status, audit_lines(&audit)) })
}

fn audit_lines(audit: &Audit) -> Vec<String> {
    let files = audit.files.iter().map(|it| {
        let origin = it.origin.as_ref().map(|it| format!("{it} -> ")).unwrap_or_default();
        let nodes = it.parse_error.clone().unwrap_or_else(|| it.changed_nodes.join(", "));
        format!("{} {origin}{}{}{nodes}", it.status, it.path, if nodes.is_empty() { "" } else { ": " })
    });
    let sections = [
        ("Changed", files.collect()),
        ("Not explained by the plan", audit.scope_violations.clone()),
        ("Planned, but not made", audit.not_made.clone()),
    ];
    let sections = sections.into_iter().filter(|it| !it.1.is_empty());
    let mut lines: Vec<_> = sections
        .flat_map(|(title, items)| {
            [title.to_owned()].into_iter().chain(items.into_iter().map(|it| format!("  {it}")))
        })
        .collect();
    let verdict = &audit.verification.verdict;
    match audit.failure() {
        None => lines.extend([format!("{}: {}", verdict.verdict, verdict.reason), "Audit passed".to_owned()]),
        Some(failure) => {
            lines.extend(Summary::of(verdict).text().lines().map(str::to_owned));
            lines.push(format!("Audit failed: {failure}"));
        }
    }
    lines
}

pub(super) fn install_hook(root: &Path, force: bool, json: bool) -> Result<ExitCode, Refusal> {
    let checkout = Checkout::open(root)?;
    let installed = checkout.install_hook(force)?;
    let [hook, replaced] =
        [Some(&installed.hook), installed.replaced.as_ref()].map(|it| it.map(|it| it.display().to_string()));
    if ![&checkout.top, checkout.repository.commondir()].iter().any(|it| installed.hook.starts_with(it)) {
        output::tell(&diagnostics::warning(
            "core.hooksPath is outside this repository, so others may run the hook too",
        ));
    }
    if json {
        return Ok(output::json(&json!({"hook": hook, "replaced": replaced}), ExitCode::SUCCESS));
    }
    let lines = replaced.map(|it| format!("The former hook is now {it}")).into_iter();
    Ok(output::lines(ExitCode::SUCCESS, lines.chain(hook.map(|it| format!("Installed {it}")))))
}

pub(super) fn time_travel(
    workspace: &Workspace,
    options: TimeTravelOptions,
    json: bool,
) -> Result<ExitCode, Refusal> {
    let TimeTravelOptions { branch, steps, intent, plan, push, pr, force, skip_verify, gates, model } =
        options;
    let goal = Goal::new(intent, plan.as_deref().map(read_plan).transpose()?)?;
    let model = settings::model(&model, gates.timeout)?;
    let request = time_travel::Request { branch, steps, goal, model, force, push, pull_request: pr };
    let outcome =
        with_job(workspace, settings::checks(&gates, !skip_verify)?, |job| job.time_travel(&request))?;
    Ok(output::verified(&outcome, json))
}

pub(super) fn export(
    workspace: &Workspace,
    options: &ExportOptions,
    json: bool,
) -> Result<ExitCode, Refusal> {
    require_folder(&options.output)?;
    let request = samples::Request {
        steps: options.steps.get(),
        format: options.format,
        has_map: !options.no_repo_map,
    };
    let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
    let advance = move |done: usize, all: usize| {
        bar.set_length(all as u64);
        bar.set_position(done as u64);
    };
    let Export { samples, skipped, warning } =
        with_job(workspace, Checks::default(), move |job| job.export_samples(&request, &advance))?;
    save(&options.output, &samples.iter().map(|it| format!("{it}\n")).collect::<String>())?;
    warning.inspect(|it| output::tell(&diagnostics::warning(it)));
    if json {
        return Ok(output::json(&json!({"samples": samples.len(), "skipped": skipped}), ExitCode::SUCCESS));
    }
    let reasons: Vec<_> =
        skipped.iter().map(|(reason, count)| format!("{count} {reason:?}").to_lowercase()).collect();
    let written = format!("Wrote {} to {}.", counted(samples.len(), "sample"), options.output.display());
    let skipped = format!("Skipped {}: {}.", counted(skipped.values().sum(), "commit"), reasons.join(", "));
    Ok(output::lines(ExitCode::SUCCESS, [written].into_iter().chain(reasons.first().map(|_| skipped))))
}

/// Before the work, which would be lost.
fn require_folder(file: &Path) -> Result<(), Refusal> {
    match file.parent().is_some_and(|it| it == "" || it.is_dir()) && !file.is_dir() {
        true => Ok(()),
        false => Err(bad_call(format!(
            "cannot write {}: it must be a file in a folder that exists",
            file.display()
        ))),
    }
}

fn save(file: &Path, text: &str) -> Result<(), Refusal> {
    fs::write(file, text)
        .map_err(|error| bad_call(printable(&format!("cannot write {}: {error}", file.display()))))
}
