//! The steps of a plan, one after the other, each checked by the guards.

use super::ahead::Ahead;
use super::round::{Findings, Round, State};
use crate::atoms::{Past, Programs, Uncertain};
use crate::guard::Debts;
use crate::plan::{Instruction, Plan};
use crate::report::{Code, Location, Place, Planning, Refusal, Site, Verification};
use crate::text::{AppliedChange, AppliedFile, FileUpdate, History, TextRange};
use crate::workspace::Snapshot;

/// Far more than any step needs; it turns an atom's bug into a refusal.
const MOST_ROUNDS: usize = 200;

/// What came of a plan. Nothing has been written.
#[derive(Debug, Default)]
pub struct Outcome {
    /// Empty if the plan was refused.
    pub(crate) updates: Vec<FileUpdate>,
    pub refusal: Option<Refusal>,
    pub inferred: Vec<Site>,
    /// Those that stopped the plan, or else those that were decided.
    pub uncertain: Vec<Site>,
    pub warnings: Vec<String>,
    pub(crate) verification: Option<Verification>,
    pub(crate) planning: Option<Planning>,
    pub(crate) written: bool,
    pub(crate) commit: Option<String>,
    pub(crate) branch: Option<String>,
    pub(crate) pull_request: Option<String>,
}

struct Run {
    state: State,
    outcome: Outcome,
}

pub(super) fn run(
    mut programs: Programs,
    first: Option<AppliedChange>,
    plan: &Plan,
    uncertain: Uncertain,
) -> Outcome {
    let mut past = Past { original: programs.snapshot().clone(), history: History::default() };
    if let Some(change) = first {
        programs = programs.after(&change);
        past.history.push(change);
    }
    let state = State { programs, past, debts: Debts::default(), uncertain };
    let mut run = Run { state, outcome: Outcome::default() };
    match run.steps(plan) {
        Ok(()) => run.outcome.updates = run.state.past.history.updates(),
        Err(mut refusal) => {
            for location in &mut refusal.locations {
                let place =
                    run.state.past.original_place(undrafted(run.state.programs.snapshot(), &location.place));
                *location = Location::new(place, location.label.clone());
            }
            run.outcome.refusal = Some(refusal);
        }
    }
    let unsearched = run.state.past.original.unsearched_folders().iter();
    run.outcome
        .warnings
        .extend(unsearched.map(|it| format!("{it} may not be read, and so was not searched")));
    run.outcome
}

impl Run {
    fn steps(&mut self, plan: &Plan) -> Result<(), Refusal> {
        let steps = plan.validated_steps()?;
        self.state.programs.python.environment().require_valid()?;
        let mut ahead = Ahead::new(&steps);
        for (index, step) in steps.iter().enumerate() {
            let first_round = ahead.take(index, &self.state);
            self.step(step, first_round)
                .map_err(|refusal| Refusal { step: Some(step.id.clone()), ..refusal })?;
        }
        self.state.debts.require_paid_in_typescript(&self.state.programs.typescript)?;
        self.state.debts.require_paid(&self.state.programs.python)
    }

    fn step(&mut self, step: &Instruction, mut prepared: Option<Round>) -> Result<(), Refusal> {
        for _ in 0..MOST_ROUNDS {
            self.state.programs.snapshot().check_cancelled()?;
            let round = prepared.take().unwrap_or_else(|| self.state.round(&self.state.programs, step));
            self.note(round.findings);
            let advance = round.result?;
            let runs_again = advance.runs_again;
            self.state.advance(advance);
            if !runs_again {
                return Ok(());
            }
        }
        Err(Refusal::new(Code::Internal, "this step does not come to an end; please report this"))
    }

    fn note(&mut self, findings: Findings) {
        add_new(&mut self.outcome.inferred, findings.inferred);
        for warning in findings.warnings {
            if !self.outcome.warnings.contains(&warning) {
                self.outcome.warnings.push(warning);
            }
        }
        if findings.undecided.is_empty() {
            add_new(&mut self.outcome.uncertain, findings.decided);
        } else {
            self.outcome.uncertain = findings.undecided;
        }
    }
}

/// A refused step may point into the text that it would have made. This is the same place as the file is.
fn undrafted(snapshot: &Snapshot, place: &Place) -> Place {
    let current = snapshot.read(&place.source.path).ok().filter(|it| it.text() != place.source.text());
    let same = current.and_then(|current| {
        let start = AppliedFile::of(&FileUpdate::between(Some(place.source.clone()), Some(current.clone())))
            .follow(place.range.start())
            .ok()?;
        let is_whole = current.text()[start.to_usize()..].starts_with(&place.source[place.range]);
        Some(Place::new(&current, TextRange::at(start, if is_whole { place.range.len() } else { 0.into() })))
    });
    same.unwrap_or_else(|| place.clone())
}

/// A later round of a step meets the same sites again.
fn add_new(known: &mut Vec<Site>, mut sites: Vec<Site>) {
    sites.retain(|site| !known.iter().any(|it| it.step == site.step && it.site == site.site));
    known.extend(sites);
}
