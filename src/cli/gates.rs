//! The commands that run the gates, or say what they would use.

use std::io::Read;
use std::path::Path;
use std::process::ExitCode;
use std::{fs, io};

use super::arguments::{GateOptions, ReviewOptions};
use super::diagnostics::printable;
use super::summary::Summary;
use super::{bad_call, output, process};
use crate::engine::Engine;
use crate::report::{Refusal, Status, Verdict, Verification};
use crate::verify::{self, Options, Subject};
use crate::workspace::{Cancel, Workspace};

/// `cancel` is that of the subject's snapshot.
pub(super) fn run(
    subject: Subject<'_>,
    flags: &GateOptions,
    by_layers: bool,
    cancel: &Cancel,
) -> Result<Verification, Refusal> {
    cancel.on_signals();
    verify::verify(subject, &Options { by_layers, ..options(flags)? }, &|doing| {
        output::tell(&format!("{}…", printable(doing)))
    })
}

pub(super) fn verify_diff(
    workspace: &Workspace,
    file: &Path,
    review: &ReviewOptions,
    flags: &GateOptions,
    json: bool,
) -> Result<ExitCode, Refusal> {
    let mut diff = Vec::new();
    let read = if file == "-" {
        io::stdin().read_to_end(&mut diff).map(drop)
    } else {
        fs::read(file).map(|it| diff = it)
    };
    read.map_err(|error| bad_call(format!("cannot read the diff {}: {error}", file.display())))?;
    let cancel = Cancel::default();
    let snapshot = workspace.snapshot(cancel.clone());
    let outcome = verify::read_diff(&snapshot, &diff)?;
    verify::require_scope(&outcome, &review.scope)?;
    let subject = Subject { engine: &Engine::default(), snapshot: &snapshot, outcome: &outcome, plan: None };
    let verification = run(subject, flags, false, &cancel)?;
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
    let findings =
        verify::doctor(&Engine::default(), &workspace.snapshot(cancel), &options(&GateOptions::default())?)?;
    if json {
        return Ok(output::json(&findings, ExitCode::SUCCESS));
    }
    Ok(output::print(ExitCode::SUCCESS, |stdout| {
        let mut lines = findings.iter();
        lines.try_for_each(|it| {
            writeln!(
                stdout,
                "{:8}{:12} {}",
                if it.found { "found" } else { "missing" },
                it.name,
                printable(&it.detail)
            )
        })
    }))
}

fn options(flags: &GateOptions) -> Result<Options, Refusal> {
    Ok(Options {
        test_command: flags.test_cmd.clone(),
        pytest_arguments: flags.pytest_args.clone(),
        mypy_target: flags.mypy_target.clone(),
        timeout_seconds: flags
            .timeout
            .or(process::setting("RESECT_TIMEOUT", "a number of seconds from 1 up")?),
        differential: (flags.differential || flags.no_differential).then_some(flags.differential),
        by_layers: false,
        unconfined: flags.no_confine,
    })
}
