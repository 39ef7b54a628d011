//! Answers one event of a serverless platform, as an API gateway wants it answered.

use std::num::NonZeroU32;
use std::path::PathBuf;

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Checks, Defaults, Goal, Job, Landing, audit, require_tested};
use crate::atoms::Uncertain;
use crate::engine::Engine;
use crate::land::Writer;
use crate::plan::Plan;
use crate::planner::ModelOptions;
use crate::report::{Code, Refusal, Report, Status};
use crate::verify::Progress;
use crate::workspace::{Cancel, Workspace};

/// An unknown field is an error: a misspelled `dry_run` would commit, and no event may name a model's endpoint.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Payload {
    #[serde(default)]
    action: Action,
    repo_path: PathBuf,
    intent: Option<String>,
    plan: Option<Value>,
    #[serde(default)]
    dry_run: bool,
    /// Runs the gates in a dry run too.
    #[serde(default)]
    verify: bool,
    #[serde(default)]
    allow_untested: bool,
    max_attempts: Option<NonZeroU32>,
    base_ref: Option<String>,
}

#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Action {
    #[default]
    Refactor,
    Audit,
}

/// The response, whatever goes wrong.
pub(crate) fn handle(event: &[u8], defaults: &Defaults, cancel: Cancel, progress: Progress<'_>) -> Value {
    payload(event).and_then(|it| answer(it, defaults, cancel, progress)).unwrap_or_else(refused)
}

pub(crate) fn refused(refusal: Refusal) -> Value {
    of_report(&refusal.into())
}

fn payload(event: &[u8]) -> Result<Payload, Refusal> {
    let invalid = |what: &str, cause: &dyn std::fmt::Display| {
        Refusal::new(Code::InvalidCall, format!("{what}: {cause}"))
    };
    let parsed = |json: &[u8], what| {
        serde_json::from_slice::<Value>(json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json))
            .map_err(|it| invalid(what, &it))
    };
    let event = parsed(event, "the event is not JSON")?;
    let payload = match event.get("body") {
        Some(Value::String(body)) if event["isBase64Encoded"] == true => parsed(
            &STANDARD.decode(body.trim()).map_err(|it| invalid("the body is not base64", &it))?,
            "the body is not JSON",
        )?,
        Some(Value::String(body)) => parsed(body.as_bytes(), "the body is not JSON")?,
        Some(body) => body.clone(),
        None => event,
    };
    if !payload.is_object() {
        return Err(invalid("the payload is not valid", &"it must be an object with `repo_path`"));
    }
    serde_json::from_value(payload).map_err(|it| invalid("the payload is not valid", &it))
}

fn answer(
    payload: Payload,
    defaults: &Defaults,
    cancel: Cancel,
    progress: Progress<'_>,
) -> Result<Value, Refusal> {
    let Payload { action, repo_path, intent, plan, dry_run, verify, allow_untested, max_attempts, base_ref } =
        payload;
    if !repo_path.is_dir() {
        let message = format!(
            "`repo_path` {} is no folder where the handler runs; it cannot see the caller's disk, so mount or clone the repository there",
            repo_path.display()
        );
        return Err(Refusal::new(Code::InvalidCall, message));
    }
    let (workspace, plan) = (Workspace::open(&repo_path)?, plan.map(Plan::from_field).transpose()?);
    let recovery =
        if action == Action::Audit { Vec::new() } else { Writer::new(workspace.root()).recover()? };
    let checks = Checks {
        allows_untested: allow_untested,
        ..defaults.checks(action == Action::Audit || verify || !dry_run)
    };
    let job = Job { engine: &Engine::default(), snapshot: &workspace.snapshot(cancel), checks, progress };
    if action == Action::Audit {
        let audit = job.audit(audit::Request { base_ref, plan, ..audit::Request::default() })?;
        return Ok(response(if audit.ok { 200 } else { 422 }, audit.failure(), json!(audit)));
    }
    let (goal, landing) = (Goal::new(intent, plan)?, Landing::new(workspace.root(), false, !dry_run)?);
    let model = ModelOptions { max_attempts, ..ModelOptions::default() }.over(&defaults.model);
    let (mut outcome, plan) = job.reach(&goal, &model, &mut |it| job.try_plan(it, Uncertain::Ask));
    if !dry_run && !allow_untested {
        require_tested(&mut outcome, "look at it with `dry_run`, and pass `allow_untested` to commit it");
    }
    plan.inspect(|it| job.land(&mut outcome, it, &landing));
    outcome.warnings.extend(recovery);
    Ok(of_report(&outcome.report()))
}

fn of_report(report: &Report) -> Value {
    let verdict = report.verification.as_ref().filter(|_| report.status == Status::Unsafe);
    let error = report
        .refusal
        .as_ref()
        .map(Refusal::to_string)
        .or(verdict.map(|it| format!("{}: {}", it.verdict, it.reason)));
    response(report.http_status(), error, json!(report))
}

fn response(status: u16, error: Option<String>, mut body: Value) -> Value {
    (body["ok"], body["error"]) = (json!(error.is_none()), json!(error));
    json!({"statusCode": status, "headers": {"Content-Type": "application/json"}, "body": body.to_string()})
}
