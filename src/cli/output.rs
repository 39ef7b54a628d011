//! Writes results to stdout and messages to stderr, and gives the exit status.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use serde::Serialize;

use super::diagnostics::{self, counted};
use crate::engine::Outcome;
use crate::report::{Refusal, Report, Status};
use crate::text::Diff;

const REFUSED: u8 = 1;
const BAD_CALL: u8 = 2;

pub(super) fn refusal(refusal: Refusal, json: bool) -> ExitCode {
    if json { report(&refusal.into()) } else { outcome(&refusal.into(), false) }
}

pub(super) fn report(report: &Report) -> ExitCode {
    json(report, exit_code(report.status))
}

pub(super) fn json(value: &impl Serialize, status: ExitCode) -> ExitCode {
    print(status, |stdout| {
        serde_json::to_writer_pretty(&mut *stdout, value)?;
        writeln!(stdout)
    })
}

/// For a person: the diff, and beside it all that the diff does not tell.
pub(super) fn outcome(outcome: &Outcome, written: bool) -> ExitCode {
    if let Some(refusal) = &outcome.refusal {
        tell(&diagnostics::refusal(refusal));
        return exit_code(Report::from(refusal.clone()).status);
    }
    let status = print(ExitCode::SUCCESS, |stdout| write_diff(stdout, &Diff::of(&outcome.updates)));
    diagnostics::notes(outcome).iter().for_each(|note| tell(note));
    tell(&match (outcome.updates.len(), written) {
        (0, _) => "Nothing to change.".to_owned(),
        (files, true) => format!("Changed {}.", counted(files, "file")),
        (files, false) => format!("Would change {}. Add --write to do so.", counted(files, "file")),
    });
    status
}

/// Gives `status`, unless the output was lost. A reader that has left, as `head` does, has lost nothing.
pub(super) fn print(status: ExitCode, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> ExitCode {
    let mut stdout = io::BufWriter::new(io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            tell(&format!("error: cannot write the output: {error}"));
            ExitCode::from(BAD_CALL)
        }
        _ => status,
    }
}

fn tell(message: &str) {
    // If stderr is closed, there is nowhere left to say so.
    let _ = writeln!(anstream::stderr(), "{message}");
}

fn exit_code(status: Status) -> ExitCode {
    match status {
        Status::Applied => ExitCode::SUCCESS,
        Status::Refused => ExitCode::from(REFUSED),
        Status::Invalid => ExitCode::from(BAD_CALL),
    }
}

fn write_diff(stdout: &mut dyn Write, diff: &Diff) -> io::Result<()> {
    let has_colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    if !has_colour && !io::stdout().is_terminal() {
        return stdout.write_all(&diff.to_bytes());
    }
    for file in &diff.files {
        let header = file.header.lines().map(|line| (Style::new().bold(), line));
        for (style, line) in header.chain(file.hunks.lines().map(|line| (line_style(line), line))) {
            let style = if has_colour { style } else { Style::new() };
            writeln!(stdout, "{style}{}{style:#}", diagnostics::printable(line))?;
        }
    }
    Ok(())
}

fn line_style(line: &str) -> Style {
    match line.chars().next() {
        Some('+') => AnsiColor::Green.on_default(),
        Some('-') => AnsiColor::Red.on_default(),
        Some('@') => AnsiColor::Cyan.on_default(),
        _ => Style::new(),
    }
}
