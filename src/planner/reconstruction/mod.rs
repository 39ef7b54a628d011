//! Finds a plan that gives a change which someone has made by hand.
//!
//! Steps are guessed from the text, and each is kept if it brings the files nearer to their known end. A guess may be
//! wrong: a plan counts only if its result has the same nodes as the change.

mod guesses;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use self::guesses::Gap;
use crate::atoms::Uncertain;
use crate::engine::Engine;
use crate::guard::replay;
use crate::plan::{Action, Instruction, Plan};
use crate::text::{AppliedChange, FileUpdate, Source, all_words};
use crate::workspace::Snapshot;

/// A change that needs more is no plain refactoring.
const MOST_TRIALS: usize = 60;
const MOST_FILES: usize = 500;

pub(crate) fn plan_of(engine: &Engine, base: &Snapshot, made: &[FileUpdate]) -> Option<Plan> {
    (made.len() <= MOST_FILES).then_some(())?;
    let (programs, mut plan) = (engine.programs(base), Plan { instructions: Vec::new(), summary: None });
    let goal = programs.after(&AppliedChange::of(made));
    let (mut reached, mut trials) = (Vec::new(), 0);
    for guess in guesses::KINDS {
        let now = programs.after(&AppliedChange::of(&reached));
        for action in guess(&Gap::new(&now, &goal, &reached, made)) {
            trials += 1;
            (trials <= MOST_TRIALS && base.check_cancelled().is_ok()).then_some(())?;
            let is_sweeping = matches!(&action, Action::AddTypeHints(it) if it.function_name.is_none());
            plan.instructions.push(Instruction::new((plan.instructions.len() + 1).to_string(), action));
            let outcome = engine.run(base, &plan, Uncertain::Ask);
            let overshoots = is_sweeping && has_surplus(&reached, &outcome.updates, made);
            match outcome.refusal.is_none()
                && !overshoots
                && distance(&outcome.updates, made) < distance(&reached, made)
            {
                true => reached = outcome.updates,
                false => drop(plan.instructions.pop()),
            }
        }
    }
    (!plan.instructions.is_empty() && replay::compare(&programs, &reached, made).count() == 0).then_some(plan)
}

/// Whether the way from `earlier` to `later` has a word that is not on the way to `made`.
fn has_surplus(earlier: &[FileUpdate], later: &[FileUpdate], made: &[FileUpdate]) -> bool {
    distance(earlier, later) + distance(later, made) > distance(earlier, made)
}

/// How many words, in whatever order, each file has after one change and lacks after the other.
fn distance(one: &[FileUpdate], other: &[FileUpdate]) -> usize {
    let sources = || one.iter().chain(other).flat_map(|it| [&it.before, &it.after]).flatten();
    let apart = sources().map(|it| &it.path).collect::<BTreeSet<_>>().into_iter().map(|path| {
        let was = replay::original([one, other], path);
        let mut surplus = FxHashMap::<&str, isize>::default();
        for (updates, weight) in [(one, 1), (other, -1)] {
            let source = replay::version(updates, path).unwrap_or(was);
            // A file without words still differs from none.
            *surplus.entry("").or_default() += weight * isize::from(source.is_some());
            let text = source.map_or("", Source::text);
            all_words(text).for_each(|word| *surplus.entry(&text[word]).or_default() += weight);
        }
        surplus.values().map(|it| it.unsigned_abs()).sum::<usize>()
    });
    apart.sum()
}
