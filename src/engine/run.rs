//! The steps of a plan, one after the other, each checked by the guards.

use crate::atoms::{self, Context, Past, Uncertain};
use crate::guard::{self, Debts};
use crate::plan::{Instruction, Plan};
use crate::python::Program;
use crate::python::syntax::wrap;
use crate::report::{Code, Location, Refusal, Site};
use crate::text::{FileUpdate, History};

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
}

struct Run {
    program: Program,
    past: Past,
    debts: Debts,
    uncertain: Uncertain,
    outcome: Outcome,
}

pub(super) fn run(program: Program, plan: &Plan, uncertain: Uncertain) -> Outcome {
    let past = Past { original: program.snapshot.clone(), history: History::default() };
    let mut run = Run { program, past, debts: Debts::default(), uncertain, outcome: Outcome::default() };
    match run.steps(plan) {
        Ok(()) => run.outcome.updates = run.past.history.updates(),
        Err(mut refusal) => {
            for location in &mut refusal.locations {
                *location =
                    Location::new(run.past.original_place(location.place.clone()), location.label.clone());
            }
            run.outcome.refusal = Some(refusal);
        }
    }
    run.outcome
}

impl Run {
    fn steps(&mut self, plan: &Plan) -> Result<(), Refusal> {
        let steps = plan.validated_steps()?;
        self.program.environment().require_valid()?;
        for step in steps {
            self.step(step).map_err(|refusal| Refusal { step: Some(step.id.clone()), ..refusal })?;
        }
        self.debts.require_paid(&self.program)
    }

    fn step(&mut self, step: &Instruction) -> Result<(), Refusal> {
        for _ in 0..MOST_ROUNDS {
            if !self.round(step)? {
                return Ok(());
            }
        }
        Err(Refusal::new(Code::Internal, "this step does not come to an end; please report this"))
    }

    /// Runs the step's atom once, and answers whether it has more to do.
    fn round(&mut self, step: &Instruction) -> Result<bool, Refusal> {
        self.program.snapshot.check_cancelled()?;
        let mut cx = Context::new(&self.program, &self.past, step, self.uncertain);
        atoms::apply(&mut cx, &step.action)?;
        let draft = cx.draft;
        drop(cx.types);

        add_new(&mut self.outcome.inferred, draft.inferred);
        for warning in draft.warnings {
            if !self.outcome.warnings.contains(&warning) {
                self.outcome.warnings.push(warning);
            }
        }
        let (undecided, decided): (Vec<_>, Vec<_>) =
            draft.uncertain.into_iter().partition(|it| it.1 == Uncertain::Ask);
        if !undecided.is_empty() {
            self.outcome.uncertain = undecided.into_iter().map(|(site, _)| site).collect();
            return Err(uncertain_sites(&self.outcome.uncertain));
        }
        add_new(&mut self.outcome.uncertain, decided.into_iter().map(|(site, _)| site).collect());

        let change = draft.change.apply().map_err(|overlap| {
            let place = crate::report::Place::new(&overlap.source, overlap.range);
            Refusal::new(Code::Internal, "two edits of this step overlap; please report this").at(place)
        })?;
        let after = self.program.after(&change);
        let checked =
            guard::Step { instruction: step, before: &self.program, after: &after, change: &change };
        self.debts = guard::check(&checked, &self.past, &draft.rebindings, &self.debts)?;
        let wrapping =
            draft.wraps_long_lines.then(|| wrap::long_lines(&after, &change).apply().ok()).flatten();
        self.program = after;
        self.past.history.push(change);
        if let Some(wrapping) = wrapping.filter(|it| !it.files.is_empty()) {
            self.program = self.program.after(&wrapping);
            self.past.history.push(wrapping);
        }
        Ok(draft.runs_again)
    }
}

/// A later round of a step meets the same sites again.
fn add_new(known: &mut Vec<Site>, mut sites: Vec<Site>) {
    sites.retain(|site| !known.iter().any(|it| it.step == site.step && it.site == site.site));
    known.extend(sites);
}

fn uncertain_sites(sites: &[Site]) -> Refusal {
    let count = if sites.len() == 1 { "1 site".to_owned() } else { format!("{} sites", sites.len()) };
    let message = format!(
        "{count} may or may not mean this symbol; decide with `include_sites` and `exclude_sites`, or pass \
         `--uncertain include` or `--uncertain skip`"
    );
    sites.iter().fold(Refusal::new(Code::UncertainSites, message), |refusal, site| {
        refusal.related(site.place.clone(), &site.reason)
    })
}
