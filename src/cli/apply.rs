//! Runs a plan, lands it if asked, and shows what came of it.

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use super::arguments::{ApplyOptions, CheckOptions};
use super::{bad_call, diagnostics, output, progress, questions, read_input};
use crate::atoms::Uncertain;
use crate::engine::{Engine, Outcome};
use crate::plan::Plan;
use crate::report::{Audience, Refusal};
use crate::text::counted;
use crate::verify::{self, Subject};
use crate::workflows::{self, Job, Landing, Summary};
use crate::workspace::{Cancel, Workspace, narrow_root_warning};

const MOST_PLAN_BYTES: usize = 8 << 20;

pub(super) fn read_plan(path: &Path) -> Result<Plan, Refusal> {
    let json = std::io::read_to_string(&read_input(path, "plan", MOST_PLAN_BYTES)?[..]);
    Plan::from_json(
        &json.map_err(|error| bad_call(format!("cannot read the plan {}: {error}", path.display())))?,
    )
}

/// `audience` is `None` for someone who has written the plan.
pub(super) fn run(
    workspace: &Workspace,
    plan: &Plan,
    options: &ApplyOptions,
    audience: Option<Audience>,
    json: bool,
) -> Result<ExitCode, Refusal> {
    let (started, flags) = (Instant::now(), &options.checks);
    let landing = Landing::new(workspace.root(), options.write, options.commit)?;
    let (engine, snapshot) = (&Engine::default(), &workspace.snapshot(Cancel::default()));
    let job =
        Job { engine, snapshot, checks: flags.checks(flags.asks_for_gates())?, progress: &output::progress };
    if job.checks.gates.is_some() || flags.format || flags.uncertain() == Uncertain::Trace {
        snapshot.cancel().on_signals();
    }
    let mut outcome = questions::try_plan(&job, plan, flags);
    if let Some((refusal, audience)) = outcome.refusal.as_mut().zip(audience) {
        refusal.message = refusal.message_for(audience);
    }
    if let Some(refusal) = outcome.refusal.as_mut().filter(|refusal| refusal.acceptable && !json) {
        let code = refusal.code;
        refusal.message += &match audience {
            Some(_) => format!(", or go ahead with `--accept {code}`"),
            None => format!(", or go ahead with `\"accept\": [\"{code}\"]`"),
        };
    }
    tracing::info!(files = outcome.updates.len(), elapsed = ?started.elapsed(), "ran the plan");
    let summary = summary(&job, &outcome, Some(plan), flags);
    job.land(&mut outcome, plan, &landing);
    Ok(show(&job, outcome, Some(plan), summary, flags, json))
}

pub(super) fn references(
    workspace: &Workspace,
    file: &str,
    name: &str,
    line: Option<u32>,
    json: bool,
) -> Result<ExitCode, Refusal> {
    let sites = super::with_job(workspace, workflows::Checks::default(), |job| {
        progress::during("Finding references", || job.references(file, name, line))
    })?;
    if json {
        return Ok(output::json(&serde_json::json!({"sites": sites}), ExitCode::SUCCESS));
    }
    Ok(output::lines(
        ExitCode::SUCCESS,
        sites.iter().map(|it| format!("{:9} {}  {}", it.grade, it.site, it.text)),
    ))
}

pub(super) fn unused(
    workspace: &Workspace,
    below: Option<&str>,
    as_plan: bool,
    json: bool,
) -> Result<ExitCode, Refusal> {
    let (found, plan) = super::with_job(workspace, workflows::Checks::default(), |job| {
        progress::during("Finding unused code", || job.unused(below))
    })?;
    Ok(match (as_plan, json) {
        (true, _) => output::json(&plan, ExitCode::SUCCESS),
        (_, true) => output::json(&serde_json::json!({"unused": found}), ExitCode::SUCCESS),
        _ => output::lines(
            ExitCode::SUCCESS,
            found.iter().map(|own| format!("{:8} {}  {}", own.kind, own.site, own.name)),
        ),
    })
}

pub(super) fn undo(root: &Path, json: bool) -> Result<ExitCode, Refusal> {
    let report = workflows::undo(root)?;
    if json {
        return Ok(output::report(&report));
    }
    report.warnings.iter().for_each(|it| output::tell(&diagnostics::warning(it)));
    let status = output::lines(ExitCode::SUCCESS, report.changes.iter().map(|it| it.path.clone()));
    output::tell(&format!("Took back the change to {}.", counted(report.changes.len(), "file")));
    Ok(status)
}

/// To be made before the files change.
pub(super) fn summary(
    job: &Job<'_>,
    outcome: &Outcome,
    plan: Option<&Plan>,
    flags: &CheckOptions,
) -> Option<Summary> {
    let subject = Subject {
        engine: job.engine,
        snapshot: job.snapshot,
        outcome,
        plan: plan.map(|it| (it, flags.uncertain())),
    };
    let unverified = || flags.review.markdown.then(|| Summary::unverified(&verify::review(subject)));
    outcome.verification.as_ref().map(Summary::of).or_else(unverified)
}

pub(super) fn show(
    job: &Job<'_>,
    mut outcome: Outcome,
    plan: Option<&Plan>,
    summary: Option<Summary>,
    flags: &CheckOptions,
    json: bool,
) -> ExitCode {
    outcome.warnings.extend(narrow_root_warning(job.snapshot.root()));
    if json {
        return output::report(&outcome.report());
    }
    // To name the step helps only where there are several.
    if let Some(refusal) =
        outcome.refusal.as_mut().filter(|_| plan.is_some_and(|it| it.instructions.len() == 1))
    {
        refusal.step = None;
    }
    output::outcome(&outcome, summary.as_ref(), flags.review.markdown)
}
