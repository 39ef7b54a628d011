//! The commands that run the gates, or say what they would use.

use std::path::Path;
use std::process::ExitCode;

use super::arguments::{GateOptions, ReviewOptions};
use super::{output, read_input, settings};
use crate::engine::Engine;
use crate::report::{Refusal, Status, Verdict};
use crate::verify::{self, Subject};
use crate::workflows::Summary;
use crate::workspace::{Cancel, Workspace};

const MOST_DIFF_BYTES: usize = 64 << 20;

pub(super) fn verify_diff(
    workspace: &Workspace,
    file: &Path,
    review: &ReviewOptions,
    flags: &GateOptions,
    json: bool,
) -> Result<ExitCode, Refusal> {
    let diff = read_input(file, "diff", MOST_DIFF_BYTES)?;
    let cancel = Cancel::default();
    let snapshot = workspace.snapshot(cancel.clone());
    let outcome = verify::read_diff(&snapshot, &diff)?;
    verify::require_scope(&outcome, &review.scope)?;
    cancel.on_signals();
    let subject = Subject { engine: &Engine::default(), snapshot: &snapshot, outcome: &outcome, plan: None };
    let verification = verify::verify(subject, &settings::gates(flags)?, &output::progress)?;
    let status = output::exit_code(match verification.verdict {
        Verdict::Unsafe => Status::Unsafe,
        Verdict::Unproven if flags.require_safe => Status::Refused,
        _ => Status::Applied,
    });
    let summary = Summary::of(&verification);
    Ok(match json {
        true => output::json(&verification, status),
        false => output::print(status, |stdout| {
            writeln!(stdout, "{}", if review.markdown { summary.markdown() } else { summary.text() })
        }),
    })
}

pub(super) fn doctor(workspace: &Workspace, json: bool) -> Result<ExitCode, Refusal> {
    let cancel = Cancel::default();
    cancel.on_signals();
    let findings = verify::doctor(
        &Engine::default(),
        &workspace.snapshot(cancel),
        &settings::gates(&GateOptions::default())?,
    )?;
    if json {
        return Ok(output::json(&findings, ExitCode::SUCCESS));
    }
    let lines = findings
        .iter()
        .map(|it| format!("{:8}{:12} {}", if it.found { "found" } else { "missing" }, it.name, it.detail));
    Ok(output::lines(ExitCode::SUCCESS, lines))
}
