//! Tries what the user has not picked yet, for a moment only, so that a menu and an input box can say what would be refused.
//!
//! A trial that has not ended in time tells nothing.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use super::messages;
use super::order::{Order, Wish};
use super::view::View;
use crate::atoms::Uncertain;
use crate::engine::Engine;
use crate::plan::Action;
use crate::report::{Code, Refusal};
use crate::workspace::Snapshot;

/// A trial that is cancelled may take a while to notice, and editors ask at each move of the cursor.
const MOST_RUNNING: usize = 16;
/// The share of the time that a request gets which nobody has asked for.
const UNPROMPTED_SHARE: u32 = 3;

/// A menu is shown far more often than an entry is picked, so it leaves the rest of a large project alone.
const WIDEST_SEARCH_FOR_A_MENU: usize = 40;

static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// Counts in [`RUNNING`] until it is dropped, by a panic too.
struct Slot;

/// For each action, why it would be refused.
pub(super) fn objections(view: &View, actions: Vec<Action>, is_unprompted: bool) -> Vec<Option<Refusal>> {
    let patience = patience(view) / if is_unprompted { UNPROMPTED_SHARE } else { 1 };
    side_by_side(view, actions, (patience, WIDEST_SEARCH_FOR_A_MENU), Engine::objection)
}

/// Why the order would be refused with these answers.
pub(super) fn fault_of(view: &View, order: Order) -> Option<String> {
    let refusal = match order.wish(view) {
        Ok(Wish::Intent(_)) => None,
        Ok(Wish::Plan(plan)) => plan.validated_steps().err().or_else(|| {
            let run = |engine: &Engine, snapshot: &Snapshot, plan| {
                engine.run(snapshot, &plan, Uncertain::Ask).refusal
            };
            side_by_side(view, vec![plan.clone()], (patience(view), usize::MAX), run).pop().flatten()
        }),
        Err(refusal) => Some(refusal),
    };
    refusal
        .filter(|refusal| refusal.code != Code::UncertainSites)
        .map(|refusal| messages::reason(view, &refusal))
}

fn patience(view: &View) -> Duration {
    Duration::from_millis(view.session.lock().settings.check_within_ms)
}

fn side_by_side<T: Send + 'static>(
    view: &View,
    subjects: Vec<T>,
    (patience, widest_search): (Duration, usize),
    trial: fn(&Engine, &Snapshot, T) -> Option<Refusal>,
) -> Vec<Option<Refusal>> {
    let (started, (sender, results)) = (Instant::now(), mpsc::channel());
    let (mut refusals, mut running) = (vec![None; subjects.len()], Vec::new());
    for (index, subject) in subjects.into_iter().enumerate().filter(|_| !patience.is_zero()) {
        let Some(slot) = Slot::take() else { break };
        let (project, snapshot, sender) =
            (view.project.clone(), view.snapshot.for_trial(widest_search), sender.clone());
        running.push(snapshot.cancel().on_drop());
        tokio::task::spawn_blocking(move || {
            let refusal =
                trial(&project.engine, &snapshot, subject).filter(|_| !snapshot.cancel().is_cancelled());
            drop(slot);
            sender.send((index, refusal)).ok();
        });
    }
    drop(sender);
    while let Ok((index, refusal)) = results.recv_timeout(patience.saturating_sub(started.elapsed())) {
        refusals[index] = refusal;
    }
    refusals
}

impl Slot {
    fn take() -> Option<Self> {
        let slot = Self;
        (RUNNING.fetch_add(1, Ordering::Relaxed) < MOST_RUNNING).then_some(slot)
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        RUNNING.fetch_sub(1, Ordering::Relaxed);
    }
}
