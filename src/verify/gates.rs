//! The gates, cheapest first, and what they share while one change is verified.

use std::cell::OnceCell;
use std::time::Instant;

use super::baselines::Baselines;
use super::builds::Builds;
use super::change::{Change, Side};
use super::settings::{GateListener, Settings};
use super::tools::Bench;
use super::{Progress, checkers, coverage, differential, imports, masking, syntax, testing};
use crate::report::{Gate, GateStatus, Refusal, Verification};
use crate::secrets::Secrets;

pub(super) struct Session<'a> {
    /// The whole change. Layers are parts of it.
    pub(super) change: &'a Change<'a>,
    pub(super) settings: &'a Settings,
    pub(super) progress: Progress<'a>,
    pub(super) baselines: Baselines,
    pub(super) builds: Builds,
    bench: OnceCell<Bench<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Syntax,
    Imports,
    Checkers,
    /// With the coverage that they reach.
    Tests,
    Differential,
}

/// Where a gate notes what it finds.
pub(super) struct Log<'v> {
    pub(super) verification: &'v mut Verification,
    since: Instant,
    listener: Option<(GateListener, Secrets)>,
}

impl<'a> Session<'a> {
    pub(super) fn new(change: &'a Change<'a>, settings: &'a Settings, progress: Progress<'a>) -> Self {
        let (baselines, builds, bench) = Default::default();
        Self { change, settings, progress, baselines, builds, bench }
    }

    /// It is set up when it is first needed.
    pub(super) fn bench(&self) -> Result<&Bench<'a>, Refusal> {
        if let Some(bench) = self.bench.get() {
            return Ok(bench);
        }
        (self.progress)("copying the project");
        let bench = Bench::new(&self.change.before, self.settings)?;
        Ok(self.bench.get_or_init(|| bench))
    }

    /// The bench, with one side of `change` in the shadow.
    pub(super) fn showing(&self, change: &Change<'_>, side: Side) -> Result<&Bench<'a>, Refusal> {
        let (bench, overlay) = (self.bench()?, change.overlay(side)?);
        bench.runner.shadow.show(&self.builds.added_to(overlay, self)?)?;
        Ok(bench)
    }

    /// Does `work` on one side of `change`, and again if it has needed a large file that was not copied.
    pub(super) fn run<T>(
        &self,
        change: &Change<'_>,
        side: Side,
        work: impl Fn(&Bench<'a>) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        loop {
            let bench = self.showing(change, side)?;
            let result = work(bench)?;
            if !bench.runner.shadow.fill_in() {
                return Ok(result);
            }
            (self.progress)("copying the large files that were read");
        }
    }

    /// Removes the shadow. Answers whether it was confined, and how many seconds other programs took.
    pub(super) fn close(self) -> (bool, f64) {
        let runner = self.bench.get().map(|it| &it.runner);
        runner.map_or((false, 0.0), |it| (it.sandbox.is_ok(), it.time_spent.get().as_secs_f64()))
    }
}

impl Kind {
    const ALL: [Self; 5] = [Self::Syntax, Self::Imports, Self::Checkers, Self::Tests, Self::Differential];

    pub(super) fn run(
        self,
        session: &Session<'_>,
        change: &Change<'_>,
        log: &mut Log<'_>,
    ) -> Result<(), Refusal> {
        match self {
            Self::Syntax => syntax::check(change, log),
            Self::Imports => imports::check(session, change, log)?,
            Self::Checkers => checkers::check(session, change, log)?,
            Self::Tests => testing::check(session, change, log)?,
            Self::Differential => differential::check(session, change, log)?,
        }
        Ok(())
    }

    fn names(self) -> &'static [&'static str] {
        match self {
            Self::Syntax => &[syntax::GATE],
            Self::Imports => &[imports::GATE],
            Self::Checkers => &[checkers::GATE],
            Self::Tests => &[testing::GATE, coverage::GATE, coverage::USERS_GATE],
            Self::Differential => &[differential::GATE],
        }
    }
}

/// Runs the gates up to the first that fails, and answers that.
pub(super) fn run_all(
    session: &Session<'_>,
    verification: &mut Verification,
) -> Result<Option<Kind>, Refusal> {
    let listener =
        session.settings.on_gate.clone().map(|it| (it, masking::secrets_of(session.change.snapshot())));
    let (mut log, mut failed) = (Log { listener, ..Log::new(verification) }, None);
    for kind in Kind::ALL {
        if failed.is_some() {
            kind.names().iter().for_each(|name| log.skipped(name, AFTER_A_FAILURE));
        } else if session.settings.quick && kind == Kind::Tests {
            log.unproved(testing::GATE, &[format!("no checker or test was run, since {ONLY_QUICK}")]);
        } else if session.settings.quick && !matches!(kind, Kind::Syntax | Kind::Imports) {
            kind.names().iter().for_each(|name| log.skipped(name, ONLY_QUICK));
        } else {
            kind.run(session, session.change, &mut log)?;
            failed = log.failure().map(|_| kind);
        }
    }
    Ok(failed)
}

const ONLY_QUICK: &str = "only the quick gates were asked for";
const MOST_LISTED: usize = 20;
pub(super) const AFTER_A_FAILURE: &str = "an earlier gate has failed";

impl<'v> Log<'v> {
    pub(super) fn new(verification: &'v mut Verification) -> Self {
        Self { verification, since: Instant::now(), listener: None }
    }

    pub(super) fn passed(&mut self, gate: &str, detail: impl Into<String>) {
        self.add(gate, GateStatus::Passed, detail.into());
    }

    pub(super) fn failed(&mut self, gate: &str, detail: impl Into<String>) {
        self.add(gate, GateStatus::Failed, detail.into());
    }

    /// For a gate that SAFE does not need.
    pub(super) fn skipped(&mut self, gate: &str, detail: impl Into<String>) {
        self.add(gate, GateStatus::Skipped, detail.into());
    }

    /// For a gate that has found no fault, and has not shown that there is none. Each reason starts with a sentence.
    pub(super) fn unproved(&mut self, gate: &str, reasons: &[String]) {
        self.verification
            .unproved
            .extend(reasons.iter().take(MOST_LISTED).filter_map(|it| Some(it.lines().next()?.to_owned())));
        self.skipped(gate, listed(reasons));
    }

    /// Fails the gate if there are `faults`.
    pub(super) fn judged(&mut self, gate: &str, faults: &[String], otherwise: impl Into<String>) {
        if faults.is_empty() { self.passed(gate, otherwise) } else { self.failed(gate, listed(faults)) }
    }

    pub(super) fn failure(&self) -> Option<&Gate> {
        self.verification.failure()
    }

    fn add(&mut self, gate: &str, status: GateStatus, detail: String) {
        let seconds = std::mem::replace(&mut self.since, Instant::now()).elapsed().as_secs_f64();
        let gate = Gate { name: gate.to_owned(), status, detail, seconds };
        self.listener
            .iter()
            .for_each(|(tell, secrets)| tell(&Gate { detail: secrets.masked(&gate.detail), ..gate.clone() }));
        self.verification.gates.push(gate);
    }
}

/// One to a line, and no more than a person reads.
pub(super) fn listed(items: &[String]) -> String {
    let rest = (items.len() > MOST_LISTED).then(|| format!("and {} more", items.len() - MOST_LISTED));
    items.iter().take(MOST_LISTED).cloned().chain(rest).collect::<Vec<_>>().join("\n")
}
