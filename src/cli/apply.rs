//! Runs a plan, lands it if asked, and shows what came of it.

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;
use std::{fs, io};

use super::arguments::{ApplyOptions, Decision, GateOptions};
use super::summary::Summary;
use super::{bad_call, gates, output};
use crate::atoms::Uncertain;
use crate::engine::Engine;
use crate::land;
use crate::plan::Plan;
use crate::report::{Code, Refusal, Verdict};
use crate::verify::{self, Subject};
use crate::workspace::{Cancel, PROJECT_FILES, Workspace};

pub(super) fn read_plan(path: &Path) -> Result<Plan, Refusal> {
    let json = if path == "-" { io::read_to_string(io::stdin()) } else { fs::read_to_string(path) };
    Plan::from_json(
        &json.map_err(|error| bad_call(format!("cannot read the plan {}: {error}", path.display())))?,
    )
}

pub(super) fn run(
    workspace: &Workspace,
    plan: &Plan,
    options: &ApplyOptions,
    json: bool,
) -> Result<ExitCode, Refusal> {
    let uncertain = match options.uncertain {
        None => Uncertain::Ask,
        Some(Decision::Include) => Uncertain::Include,
        Some(Decision::Skip) => Uncertain::Skip,
    };
    let (started, engine, cancel) = (Instant::now(), Engine::default(), Cancel::default());
    let snapshot = workspace.snapshot(cancel.clone());
    let mut outcome = engine.run(&snapshot, plan, uncertain);
    tracing::info!(files = outcome.updates.len(), elapsed = ?started.elapsed(), "ran the plan");
    outcome.warnings.extend(narrow_root_warning(workspace.root()));
    verify::require_scope(&outcome, &options.review.scope)?;

    let subject =
        Subject { engine: &engine, snapshot: &snapshot, outcome: &outcome, plan: Some((plan, uncertain)) };
    let wants_gates = options.verify || options.layers || options.gates != GateOptions::default();
    let is_checked = wants_gates && !outcome.updates.is_empty();
    let verification =
        is_checked.then(|| gates::run(subject, &options.gates, options.layers, &cancel)).transpose()?;
    let summary = match &verification {
        Some(verification) => Some(Summary::of(verification)),
        None => options.review.markdown.then(|| Summary::unverified(&verify::review(subject))),
    };
    let verdict = verification.as_ref().map(|it| it.verdict);
    if let Some(verification) =
        verification.as_ref().filter(|_| options.gates.require_safe && verdict == Some(Verdict::Unproven))
    {
        outcome.refuse(Refusal::new(
            Code::NotProved,
            format!("the change is not proved safe: {}", verification.reason),
        ));
    }
    outcome.verification = verification;

    let writes = options.write && verdict != Some(Verdict::Unsafe);
    if writes && is_checked && snapshot.changed_on_disk() {
        outcome.refuse(Refusal::new(
            Code::FileChanged,
            "the project changed while it was verified, so nothing was written; run again",
        ));
    } else if writes {
        match land::write(workspace.root(), &outcome.updates) {
            Ok(warnings) => outcome.warnings.extend(warnings),
            Err(refusal) => outcome.refuse(refusal),
        }
    }
    let written = writes && !outcome.updates.is_empty();
    if json {
        let mut report = outcome.report();
        report.written = written;
        return Ok(output::report(&report));
    }
    // To name the step helps only where there are several.
    if let (Some(refusal), [_]) = (&mut outcome.refusal, &plan.instructions[..]) {
        refusal.step = None;
    }
    Ok(output::outcome(&outcome, summary.as_ref(), options.review.markdown, written))
}

/// The root defaults to the working folder, and references outside it are missed without a trace.
fn narrow_root_warning(root: &Path) -> Option<String> {
    let holds = |folder: &Path, names: &[&str]| names.iter().any(|name| folder.join(name).exists());
    let is_project = |folder: &&Path| holds(folder, &PROJECT_FILES);
    let is_own = |folder: &&Path| holds(folder, &[".git"]);
    let has_workspaces = |folder: &&Path| {
        let manifest = std::fs::read_to_string(folder.join("package.json")).unwrap_or_default();
        holds(folder, &["pnpm-workspace.yaml"]) || manifest.contains("\"workspaces\"")
    };
    let monorepo = root.ancestors().find(has_workspaces).filter(|_| holds(root, &["package.json"]));
    if is_project(&root) && monorepo.is_none() || is_own(&root) {
        return None;
    }
    let above_packages = root.ancestors().find(|folder| !holds(folder, &["__init__.py"]));
    let wider = monorepo
        .or_else(|| root.ancestors().find(is_project))
        .or(above_packages)
        .filter(|wider| *wider != root)?;
    let wider = wider.display();
    Some(format!("the root is only a part of {wider}, and the rest was not searched; pass `--path {wider}`"))
}
