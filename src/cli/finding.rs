//! `resect outline` and `resect find`: where the definitions are.

use std::process::ExitCode;

use super::output;
use crate::planner::listing::{self, Breadth, Listed};
use crate::report::Refusal;
use crate::workflows::Checks;
use crate::workspace::Workspace;

pub(super) fn outline(workspace: &Workspace, place: &str, json: bool) -> Result<ExitCode, Refusal> {
    let listed = super::with_job(workspace, Checks::default(), |job| listing::outline(job.snapshot, place))?;
    Ok(show(&listed, listing::by_file(&listed), json))
}

pub(super) fn find(
    workspace: &Workspace,
    name: &str,
    place: Option<String>,
    is_exact: bool,
    json: bool,
) -> Result<ExitCode, Refusal> {
    let breadth = if is_exact { Breadth::Exact } else { Breadth::Partial };
    let listed = super::with_job(workspace, Checks::default(), |job| {
        listing::find(job.snapshot, name, place.as_deref(), breadth)
    })?;
    Ok(show(&listed, listed.iter().map(ToString::to_string).collect(), json))
}

fn show(listed: &[Listed], lines: Vec<String>, json: bool) -> ExitCode {
    if json {
        return output::json(&serde_json::json!({"definitions": listed}), ExitCode::SUCCESS);
    }
    if listed.is_empty() {
        output::tell("No definition was found.");
    }
    output::lines(ExitCode::SUCCESS, lines)
}
