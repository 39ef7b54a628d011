//! The steps of a plan, one after the other, each checked by the guards.

use rustc_hash::FxHashSet;

use super::ahead::Ahead;

use super::round::{Findings, Round, State};
use super::{by_hand, named_sites};
use crate::analysis::interrupt;
use crate::analysis::language::Language;
use crate::atoms::Programs;
use crate::guard::PendingNames;
use crate::plan::{Instruction, Plan};
use crate::report::{Basis, Code, Location, Planning, Refusal, Site, Verification};
use crate::rewrite::{Cycles, Past, Uncertain, undrafted};
use crate::text::{AppliedChange, FileUpdate};
use crate::tidy;
use crate::workspace;

/// Far more than any step needs; it turns an atom's bug into a refusal.
const MOST_ROUNDS: usize = 200;

/// What came of a plan. Nothing has been written.
#[derive(Debug, Default)]
pub struct Outcome {
    /// Empty if the plan was refused.
    pub(crate) updates: Vec<FileUpdate>,
    /// What the plan itself came to, if the project's formatter has changed that.
    pub(crate) unformatted: Option<Vec<FileUpdate>>,
    pub refusal: Option<Refusal>,
    pub inferred: Vec<Site>,
    /// Those that stopped the plan, or else those that were decided.
    pub uncertain: Vec<Site>,
    /// Those that a run of the tests has decided, even if others have stopped the plan.
    pub observed: Vec<Site>,
    pub warnings: Vec<String>,
    pub outside: Vec<crate::report::OutsideChange>,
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
    /// The warnings so far.
    warned: FxHashSet<String>,
    /// The ids of the groups that the running step names and has.
    groups: Vec<String>,
}

/// `programs` makes those of the project as it is. `first` is made before the first step.
pub(super) fn run(
    programs: impl Fn() -> Programs,
    first: impl Fn() -> Option<AppliedChange>,
    plan: &Plan,
    uncertain: Uncertain,
) -> Outcome {
    let Run { state, mut outcome, .. } = attempt(&programs, &first, plan, uncertain);
    if outcome.refusal.is_some() {
        return outcome;
    }
    let asks = |step: &Instruction| {
        let mut bare = plan.clone();
        if let Some(step) = bare.step_mut(&step.id) {
            (step.include_sites, step.exclude_sites) = Default::default();
        }
        attempt(&programs, &first, &bare, Uncertain::Ask)
            .outcome
            .uncertain
            .into_iter()
            .map(|site| site.site)
            .collect()
    };
    let finished = interrupt::run(state.past.original.cancel(), || {
        named_sites::check(&state.past.original, plan, &outcome, asks)?;
        // Before the layout changes, which edits lines for other reasons.
        by_hand::note(&mut outcome, plan);
        tidy::apply(&programs(), &state.programs, &mut outcome.updates);
        Ok(())
    });
    if let Err(refusal) = finished {
        outcome.refuse(refusal);
    }
    outcome
}

fn attempt(
    programs: &dyn Fn() -> Programs,
    first: &dyn Fn() -> Option<AppliedChange>,
    plan: &Plan,
    uncertain: Uncertain,
) -> Run {
    let mut run = Run::new(programs(), first(), uncertain);
    let result = interrupt::run(run.state.past.original.clone().cancel(), || {
        let steps = plan.validated_steps()?;
        run.state.past.cycles = steps.last().map(|last| Cycles::tolerated_before(last)).unwrap_or_default();
        let lenient = run.steps(&steps);
        if run.state.past.cycles.any_tolerated() && (lenient.is_err() || run.leaves_cycle(&programs())) {
            run = Run::new(programs(), first(), uncertain);
            run.steps(&steps)?;
        } else {
            lenient?;
        }
        run.updates()
    });
    match result {
        Ok(updates) => run.outcome.updates = updates,
        Err(mut refusal) => {
            for location in &mut refusal.locations {
                let place =
                    run.state.past.original_place(undrafted(run.state.programs.snapshot(), &location.place));
                *location = Location::new(place.in_file(), location.label.clone());
            }
            run.outcome.outside.clear();
            run.outcome.refusal = Some(refusal);
        }
    }
    for site in
        run.outcome.inferred.iter_mut().chain(&mut run.outcome.uncertain).chain(&mut run.outcome.observed)
    {
        site.place = site.place.in_file();
    }
    run
}

impl Run {
    fn new(mut programs: Programs, first: Option<AppliedChange>, uncertain: Uncertain) -> Self {
        let mut past = Past::new(programs.snapshot().clone());
        if let Some(change) = first {
            programs = programs.after(&change);
            past.history.push(change);
        }
        let state = State { programs, past, pending_names: PendingNames::default(), uncertain };
        Self { state, outcome: Outcome::default(), warned: FxHashSet::default(), groups: Vec::new() }
    }

    fn leaves_cycle(&self, before: &Programs) -> bool {
        let (after, change) = (&self.state.programs, AppliedChange::of(&self.state.past.history.updates()));
        after.python.has_new_cycle(&before.python, &change)
            || after.typescript.has_new_cycle(&before.typescript, &change)
    }

    fn steps(&mut self, steps: &[&Instruction]) -> Result<(), Refusal> {
        self.state.programs.python.environment().require_valid()?;
        crate::libraries::require_valid(self.state.programs.snapshot())?;
        self.state.past.subjects =
            steps.iter().flat_map(|step| step.action.subject_names()).map(str::to_owned).collect();
        let mut ahead = Ahead::new(steps);
        for (index, step) in steps.iter().enumerate() {
            self.state.past.round = 0;
            let first_round = ahead.take(index, &self.state);
            self.groups.clear();
            let done = self.state.find_quote(step).and_then(|()| self.step(step, first_round));
            self.state.past.quoted = None;
            // An old id would otherwise only show in a question that comes again.
            let is_drafted = done.as_ref().err().is_none_or(|refusal| refusal.code == Code::UncertainSites);
            let has_groups =
                if is_drafted { named_sites::require_groups(step, &self.groups) } else { Ok(()) };
            has_groups.and(done).map_err(|refusal| Refusal { step: Some(step.id.clone()), ..refusal })?;
        }
        self.state.pending_names.require_bound_in_typescript(&self.state.programs.typescript)?;
        self.state.pending_names.require_bound(&self.state.programs.python)
    }

    fn step(&mut self, step: &Instruction, mut prepared: Option<Round>) -> Result<(), Refusal> {
        for count in 0..MOST_ROUNDS {
            self.state.past.round = count;
            self.state.programs.snapshot().check_cancelled()?;
            let round = prepared.take().unwrap_or_else(|| self.state.round(&self.state.programs, step));
            self.note(round.findings);
            let mut advance = round.result?;
            let (parts, runs_again) = (std::mem::take(&mut advance.parts), advance.runs_again);
            self.state.advance(advance);
            // A part has the step's id and its decisions, so the user sees one step.
            parts.into_iter().try_for_each(|action| {
                self.step(&Instruction { action, selection_text: None, ..step.clone() }, None)
            })?;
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
        for change in findings.outside {
            if !self.outcome.outside.contains(&change) {
                self.outcome.outside.push(change);
            }
        }
        add_new(&mut self.outcome.inferred, findings.inferred);
        let observed = findings.decided.iter().filter(|site| site.basis == Basis::Observation);
        add_new(&mut self.outcome.observed, observed.cloned().collect());
        self.groups.extend(findings.groups);
        self.outcome
            .warnings
            .extend(findings.warnings.into_iter().filter(|warning| self.warned.insert(warning.clone())));
        if findings.undecided.is_empty() {
            add_new(&mut self.outcome.uncertain, findings.decided);
        } else {
            self.outcome.uncertain = findings.undecided;
        }
    }
}

/// A later round of a step meets the same sites again. Those of the step are the last that are `known`.
fn add_new(known: &mut Vec<Site>, mut sites: Vec<Site>) {
    let step = sites.first().map(|site| site.step.clone());
    let of_step = known.iter().rev().take_while(|site| Some(&site.step) == step.as_ref());
    let met: FxHashSet<_> = of_step.map(|site| &site.site).collect();
    sites.retain(|site| !met.contains(&site.site));
    known.extend(sites);
}
