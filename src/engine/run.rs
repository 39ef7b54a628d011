//! The steps of a plan, one after the other, each checked by the guards.

use super::ahead::Ahead;
use super::by_hand;
use super::round::{Findings, Round, State};
use crate::atoms::{Past, Programs, Uncertain, undrafted};
use crate::guard::PendingNames;
use crate::plan::{Instruction, Plan};
use crate::report::{Code, Location, Planning, Refusal, Site, Verification};
use crate::text::{AppliedChange, FileUpdate, History};
use crate::workspace;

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
    let state = State { programs, past, debts: PendingNames::default(), uncertain };
    let mut run = Run { state, outcome: Outcome::default() };
    match run.steps(plan).and_then(|()| run.updates()) {
        Ok(updates) => run.outcome.updates = updates,
        Err(mut refusal) => {
            for location in &mut refusal.locations {
                let place =
                    run.state.past.original_place(undrafted(run.state.programs.snapshot(), &location.place));
                *location = Location::new(place.in_file(), location.label.clone());
            }
            run.outcome.refusal = Some(refusal);
        }
    }
    for site in run.outcome.inferred.iter_mut().chain(&mut run.outcome.uncertain) {
        site.place = site.place.in_file();
    }
    if run.outcome.refusal.is_none() {
        by_hand::note(&mut run.outcome, plan);
    }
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
        self.state.debts.require_bound_in_typescript(&self.state.programs.typescript)?;
        self.state.debts.require_bound(&self.state.programs.python)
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

    fn updates(&self) -> Result<Vec<FileUpdate>, Refusal> {
        self.state.past.history.updates().into_iter().map(workspace::in_file).collect()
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

/// A later round of a step meets the same sites again.
fn add_new(known: &mut Vec<Site>, mut sites: Vec<Site>) {
    sites.retain(|site| !known.iter().any(|it| it.step == site.step && it.site == site.site));
    known.extend(sites);
}
