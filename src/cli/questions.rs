//! `--uncertain ask`: goes through the groups of uncertain sites on a terminal.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use super::arguments::{CheckOptions, Decision};
use super::{diagnostics, output, progress};
use crate::atoms::Uncertain;
use crate::engine::Outcome;
use crate::plan::Plan;
use crate::report::{Group, Site};
use crate::text::printable;
use crate::workflows::Job;

const HELP: &str = "y - edit them\nn - leave them as they are\ns - decide them one by one\nl - list them all\n\
    t - run the tests, and let them decide what they can\nq - give up, and change nothing";

/// How a round of questions has ended.
enum Ending {
    Answered,
    WantsTrace,
    GivenUp,
}

/// Tries a plan as the flags say. Without a terminal to ask on, uncertain sites refuse it.
pub(super) fn try_plan(job: &Job<'_>, plan: &Plan, flags: &CheckOptions) -> Outcome {
    let attempt = |plan: &Plan, uncertain| progress::during(&plan.goal(), || job.try_plan(plan, uncertain));
    let can_ask =
        flags.uncertain == Some(Decision::Ask) && io::stdin().is_terminal() && io::stderr().is_terminal();
    if !can_ask {
        return attempt(plan, flags.uncertain());
    }
    let (mut plan, mut warnings) = (plan.clone(), Vec::new());
    loop {
        let mut outcome = attempt(&plan, Uncertain::Ask);
        match if outcome.asks() { ask(job, &outcome, &mut plan) } else { Ending::GivenUp } {
            Ending::Answered => {}
            Ending::WantsTrace => {
                job.snapshot.cancel().on_signals();
                match progress::during("Tracing", || job.observe(&mut plan)) {
                    Ok(found) => warnings = found,
                    Err(refusal) => return refusal.into(),
                }
                warnings.iter().for_each(|warning| output::tell(&diagnostics::warning(warning)));
            }
            Ending::GivenUp => {
                outcome.warnings.extend(warnings);
                return outcome;
            }
        }
    }
}

/// Writes the answers into `plan`.
fn ask(job: &Job<'_>, outcome: &Outcome, plan: &mut Plan) -> Ending {
    let groups = Group::all(&outcome.uncertain);
    for (index, (group, sites)) in groups.iter().enumerate() {
        output::tell(&format!("\n{}", diagnostics::group(group, sites)));
        let question = format!(
            "({}/{}) Edit {}",
            index + 1,
            groups.len(),
            if sites.len() == 1 { "this site" } else { "these sites" }
        );
        let answers = loop {
            match answer(job, &question, "ynsltq") {
                letter @ ('y' | 'n') => {
                    break sites.iter().map(|site| (site.site.as_str(), letter == 'y')).collect();
                }
                's' => match sites.iter().map(|site| ask_about_one(job, site)).collect::<Option<Vec<_>>>() {
                    Some(answers) => break answers,
                    None => return Ending::GivenUp,
                },
                'l' => sites.iter().for_each(|site| output::tell(&diagnostics::site_line(site))),
                't' => return Ending::WantsTrace,
                _ => return Ending::GivenUp,
            }
        };
        plan.step_mut(&group.step).into_iter().for_each(|step| step.decide(&answers));
    }
    if groups.is_empty() { Ending::GivenUp } else { Ending::Answered }
}

fn ask_about_one<'a>(job: &Job<'_>, site: &'a Site) -> Option<(&'a str, bool)> {
    output::tell(&format!("{}\n    {}", diagnostics::site_line(site), printable(&site.reason)));
    let letter = answer(job, "Edit this site", "ynq");
    (letter != 'q').then_some((&site.site, letter == 'y'))
}

/// One of `letters`. There is no default, so that no site is edited by a stray Enter. The end of input gives up.
fn answer(job: &Job<'_>, question: &str, letters: &str) -> char {
    loop {
        let choices: Vec<_> = letters.chars().map(String::from).collect();
        let _ = write!(io::stderr(), "{question} [{},?]? ", choices.join(","));
        let Some(line) = read_line(job) else { return 'q' };
        match line.trim().to_lowercase().chars().next() {
            Some(letter) if letters.contains(letter) => return letter,
            _ => HELP
                .lines()
                .filter(|line| line.starts_with(|first| letters.contains(first)))
                .for_each(output::tell),
        }
    }
}

/// On a thread, since Ctrl-C may by now only cancel the job, which ends no read.
fn read_line(job: &Job<'_>) -> Option<String> {
    let (sender, lines) = mpsc::channel();
    std::thread::spawn(move || sender.send(io::stdin().lines().next()));
    while !job.snapshot.cancel().is_cancelled() {
        match lines.recv_timeout(Duration::from_millis(100)) {
            Err(RecvTimeoutError::Timeout) => {}
            line => return line.ok()??.ok(),
        }
    }
    None
}
