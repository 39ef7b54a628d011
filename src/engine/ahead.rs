//! Runs steps in parallel, ahead of their turn.
//!
//! Invariant: a result is used only if no step in between changed anything that it read, so the outcome is
//! that of running the steps one by one. Which steps are tried is only a matter of speed.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use rustc_hash::{FxHashMap, FxHashSet};

use super::STACK_BYTES;
use super::round::{Round, State};
use crate::analysis::interrupt;
use crate::guard::PendingNames;
use crate::plan::{Action, Instruction};
use crate::workspace::Reads;

/// How many steps are tried at once for each worker. More would waste more work when one is refused.
const STEPS_PER_WORKER: usize = 4;
/// How many steps are looked through for those. Without a bound, each turn would look at the rest of the plan.
const LOOKAHEAD: usize = 256;

pub(super) struct Ahead<'a> {
    /// In the order of their turns.
    steps: &'a [&'a Instruction],
    trials: FxHashMap<usize, Trial>,
    /// Each step is tried once at most.
    tried: Vec<bool>,
    /// For each step, the first turn at which all that it depends on is done.
    ready_from: Vec<usize>,
}

/// The first round of a step, with what it rests on.
struct Trial {
    round: Round,
    reads: Arc<Reads>,
    /// How many changes had been made by then.
    changes: usize,
    pending_names: PendingNames,
}

impl<'a> Ahead<'a> {
    pub(super) fn new(steps: &'a [&'a Instruction]) -> Self {
        let turns: FxHashMap<_, _> = steps.iter().map(|step| &step.id).zip(0..).collect();
        let after_all =
            |ids: &[String]| ids.iter().filter_map(|id| turns.get(id)).max().map_or(0, |last| last + 1);
        let ready_from = steps.iter().map(|step| after_all(&step.depends_on)).collect();
        Self { steps, trials: FxHashMap::default(), tried: vec![false; steps.len()], ready_from }
    }

    /// The first round of the step whose turn it is, if one has been run that still holds.
    pub(super) fn take(&mut self, turn: usize, state: &State) -> Option<Round> {
        let workers = rayon::current_num_threads();
        if workers > 1 && !self.tried[turn] {
            let ready = self.ready(turn, workers * STEPS_PER_WORKER);
            if ready.len() > 1 {
                self.try_all(&ready, state, workers);
            }
        }
        let Trial { round, reads, changes, pending_names } = self.trials.remove(&turn)?;
        let holds = pending_names == state.pending_names
            && state.past.history.steps()[changes..].iter().all(|it| reads.outlast(it));
        tracing::debug!(step = self.steps[turn].id, holds, "ran ahead");
        holds.then_some(round)
    }

    /// The untried steps that wait for no other, and are the first to work on their file.
    fn ready(&self, turn: usize, limit: usize) -> Vec<usize> {
        let (mut files, mut ready) = (FxHashSet::default(), Vec::new());
        for (index, step) in self.steps.iter().enumerate().skip(turn).take(LOOKAHEAD) {
            let is_first = step.action.target_file().is_some_and(|it| files.insert(it));
            if is_first
                && step.selection_text.is_none()
                && !self.tried[index]
                && self.ready_from[index] <= turn
            {
                ready.push(index);
            }
            // Nothing outlasts a move of files.
            if ready.len() == limit || matches!(step.action, Action::MoveFile(_)) {
                break;
            }
        }
        ready
    }

    /// On threads of their own: in the shared pool, a step that waits for its parallel parts could pick up
    /// another step that needs what the first is still computing.
    fn try_all(&mut self, ready: &[usize], state: &State, workers: usize) {
        let (steps, next) = (self.steps, AtomicUsize::new(0));
        let work = || {
            let indices = std::iter::from_fn(|| ready.get(next.fetch_add(1, Ordering::Relaxed)));
            let trials = indices.map(|&index| (index, Trial::run(state, steps[index])));
            interrupt::run(state.programs.snapshot().cancel(), || Ok(trials.collect::<Vec<_>>()))
                .unwrap_or_default()
        };
        // A step whose thread cannot start, or panics, is left to run in its turn.
        thread::scope(|scope| {
            let spawn = |_| thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).ok();
            let threads: Vec<_> = (0..workers.min(ready.len())).filter_map(spawn).collect();
            self.trials.extend(threads.into_iter().filter_map(|it| it.join().ok()).flatten());
        });
        ready.iter().for_each(|&index| self.tried[index] = true);
    }
}

impl Trial {
    fn run(state: &State, step: &Instruction) -> Self {
        let reads = Arc::new(Reads::default());
        let mut round = state.round(&state.programs.recording(reads.clone()), step);
        if let Ok(advance) = &mut round.result {
            advance.programs = None;
        }
        Self {
            round,
            reads,
            changes: state.past.history.steps().len(),
            pending_names: state.pending_names.clone(),
        }
    }
}
