//! Runs a plan, lands it if asked, and shows what came of it.

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;
use std::{fs, io};

use super::arguments::{ApplyOptions, Decision};
use super::{bad_call, output};
use crate::atoms::Uncertain;
use crate::land;
use crate::plan::Plan;
use crate::report::Refusal;
use crate::workspace::{PROJECT_FILES, Workspace};

pub(super) fn read_plan(path: &Path) -> Result<Plan, Refusal> {
    let json = if path == "-" { io::read_to_string(io::stdin()) } else { fs::read_to_string(path) };
    Plan::from_json(
        &json.map_err(|error| bad_call(format!("cannot read the plan {}: {error}", path.display())))?,
    )
}

pub(super) fn run(workspace: &Workspace, plan: &Plan, options: &ApplyOptions, json: bool) -> ExitCode {
    let uncertain = match options.uncertain {
        None => Uncertain::Ask,
        Some(Decision::Include) => Uncertain::Include,
        Some(Decision::Skip) => Uncertain::Skip,
    };
    let started = Instant::now();
    let mut outcome = workspace.preview(plan, uncertain);
    tracing::info!(files = outcome.updates.len(), elapsed = ?started.elapsed(), "ran the plan");
    outcome.warnings.extend(narrow_root_warning(workspace.root()));
    if options.write {
        match land::write(workspace.root(), &outcome.updates) {
            Ok(warnings) => outcome.warnings.extend(warnings),
            Err(refusal) => outcome.refuse(refusal),
        }
    }
    let written = options.write && !outcome.updates.is_empty();
    if json {
        let mut report = outcome.report();
        report.written = written;
        return output::report(&report);
    }
    // To name the step helps only where there are several.
    if let (Some(refusal), [_]) = (&mut outcome.refusal, &plan.instructions[..]) {
        refusal.step = None;
    }
    output::outcome(&outcome, written)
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
