//! Remembers answers, and ends questions that go in a circle, too deep or on for too long.

use std::cell::{Cell, RefCell};
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::analysis::Limit;

/// How many answers may be worked out for one question from outside. Where functions without annotations call each
/// other all through a project, it would otherwise take them all, and still end in "anything".
const MOST_STEPS: Limit = Limit::new(1000);

/// `None` stands for an answer that is being worked out.
pub(super) struct Memo<K, V>(RefCell<FxHashMap<K, Option<V>>>);

/// For answers that may be given up, each with whether it was.
pub(super) type Inferences<K, V> = Memo<K, (V, bool)>;

/// What the running question from outside has used up.
#[derive(Default)]
pub(super) struct Effort {
    depth: Cell<usize>,
    steps: Cell<usize>,
}

impl Effort {
    pub(super) fn depth(&self) -> usize {
        self.depth.get()
    }

    /// From then on, the question gets the worst case for all that is not known yet.
    pub(super) fn is_spent(&self) -> bool {
        self.steps.get() > MOST_STEPS.get()
    }

    /// `None` if `ask` would lie deeper than `limit`.
    pub(super) fn deeper<T>(&self, limit: Limit, ask: impl FnOnce() -> T) -> Option<T> {
        if self.depth() >= limit.get() {
            self.give_up();
            return None;
        }
        Some(self.at_depth(self.depth() + 1, ask))
    }

    /// A question that starts at depth 0, or is put there, is one from outside and has its own steps.
    pub(super) fn at_depth<T>(&self, depth: usize, ask: impl FnOnce() -> T) -> T {
        let outer = self.depth.replace(depth);
        let outer_steps = (outer == 0 || depth == 0).then(|| self.steps.take());
        let answer = ask();
        self.depth.set(outer);
        outer_steps.into_iter().for_each(|steps| self.steps.set(steps));
        answer
    }

    /// Runs `ask` as a part of the running question, or else as a new one.
    pub(super) fn within<T>(&self, ask: impl FnOnce() -> T) -> T {
        self.at_depth(self.depth().max(1), ask)
    }

    /// `None` while the answer for `key` is being worked out.
    pub(super) fn infer<K: Clone + Eq + Hash, V: Clone>(
        &self,
        memo: &Inferences<K, V>,
        key: K,
        worst: fn() -> V,
        work_out: impl FnOnce() -> V,
    ) -> Option<V> {
        self.within(|| {
            if let Some(known) = memo.0.borrow().get(&key) {
                let (answer, was_given_up) = known.clone()?;
                // What rests on it can hardly be known either.
                if was_given_up {
                    self.give_up();
                }
                return Some(answer);
            } else if self.is_spent() {
                return Some(worst());
            }
            let before = self.steps.replace(self.steps.get() + 1);
            let (answer, is_given_up) = memo.get(key.clone(), || (work_out(), self.is_spent()))?;
            // Others had used up most of the steps, so it may well succeed when it is asked again.
            if is_given_up && before > MOST_STEPS.get() / 2 {
                memo.0.borrow_mut().remove(&key);
            }
            Some(answer)
        })
    }

    fn give_up(&self) {
        if self.depth() > 0 {
            self.steps.set(MOST_STEPS.get() + 1);
        }
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Memo<K, V> {
    pub(super) fn known(&self, key: &K) -> Option<V> {
        self.0.borrow().get(key)?.clone()
    }

    /// `None` while the answer for `key` is being worked out.
    pub(super) fn get(&self, key: K, compute: impl FnOnce() -> V) -> Option<V> {
        if let Some(known) = self.0.borrow().get(&key) {
            return known.clone();
        }
        self.0.borrow_mut().insert(key.clone(), None);
        let answer = compute();
        self.0.borrow_mut().insert(key, Some(answer.clone()));
        Some(answer)
    }
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}
