//! Writes results to stdout and messages to stderr, and gives the exit status.

use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use serde::Serialize;

use super::diagnostics;
use crate::engine::Outcome;
use crate::report::{Refusal, Report, Status};
use crate::text::{Diff, counted, printable};
use crate::workflows::Summary;

const REFUSED: u8 = 1;
const BAD_CALL: u8 = 2;

pub(super) fn refusal(refusal: Refusal, json: bool) -> ExitCode {
    if json { report(&refusal.into()) } else { outcome(&refusal.into(), None, false) }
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

/// With the summary of its gates, if they ran.
pub(super) fn verified(result: &Outcome, json: bool) -> ExitCode {
    if json {
        report(&result.report())
    } else {
        outcome(result, result.verification.as_ref().map(Summary::of).as_ref(), false)
    }
}

/// For a person: the diff, and beside it all that the diff does not tell. As Markdown, the summary takes its place.
pub(super) fn outcome(outcome: &Outcome, summary: Option<&Summary>, as_markdown: bool) -> ExitCode {
    let state = outcome.status();
    if let Some(planning) = outcome.planning.as_ref().filter(|it| it.attempts > 0) {
        let by_model =
            |it| format!("Planned by {it}, in {}.", counted(planning.attempts as usize, "attempt"));
        tell(&printable(&planning.model.as_ref().map_or("No model was used.".to_owned(), by_model)));
    }
    let is_refused = outcome.refusal.is_some() && outcome.verification.is_none();
    let status = match summary.filter(|_| as_markdown && !is_refused) {
        Some(summary) => print(exit_code(state), |stdout| stdout.write_all(summary.markdown().as_bytes())),
        None => print(exit_code(state), |stdout| write_diff(stdout, &Diff::of(&outcome.updates))),
    };
    if outcome.asks() {
        diagnostics::questions(outcome).iter().for_each(|note| tell(note));
    } else if !is_refused {
        diagnostics::notes(outcome).iter().for_each(|note| tell(note));
        summary.iter().filter(|_| !as_markdown).for_each(|it| tell(&it.text()));
    }
    let commit =
        outcome.commit.as_ref().map(|id| format!(", and committed that as {id:.10}")).unwrap_or_default();
    tell(&match (&outcome.refusal, outcome.updates.len(), outcome.written) {
        (Some(refusal), ..) => diagnostics::refusal(refusal),
        _ if state == Status::Unsafe => "Nothing was written.".to_owned(),
        _ if let Some(branch) = &outcome.branch => {
            let (tip, address) =
                (outcome.commit.as_deref().unwrap_or_default(), outcome.pull_request.as_deref());
            printable(&format!(
                "Made the branch {branch}, at {tip:.10}.{}",
                address.map(|it| format!(" Review it at {it}")).unwrap_or_default()
            ))
        }
        (_, 0, _) => "Nothing to change.".to_owned(),
        (_, files, true) => format!("Changed {}{commit}.", counted(files, "file")),
        (_, files, false) if outcome.planning.is_some() => {
            format!("Would change {}.", counted(files, "file"))
        }
        (_, files, false) => format!("Would change {}. Add --write to do so.", counted(files, "file")),
    });
    status
}

pub(super) fn lines(status: ExitCode, lines: impl IntoIterator<Item = String>) -> ExitCode {
    print(status, |stdout| lines.into_iter().try_for_each(|it| writeln!(stdout, "{}", printable(&it))))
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

pub(super) fn tell(message: &str) {
    // If stderr is closed, there is nowhere left to say so.
    super::progress::aside(|| _ = writeln!(anstream::stderr(), "{message}"));
}

pub(super) fn progress(doing: &str) {
    tell(&format!("{}…", printable(doing)));
}

pub(super) fn exit_code(status: Status) -> ExitCode {
    match status {
        Status::Applied => ExitCode::SUCCESS,
        Status::Refused | Status::Unsafe => ExitCode::from(REFUSED),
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
            writeln!(stdout, "{style}{}{style:#}", printable(line))?;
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
