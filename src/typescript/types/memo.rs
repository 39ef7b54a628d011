//! Remembers answers, and ends questions that go in a circle, too deep or on for too long.

use std::cell::{Cell, RefCell};
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::Node;
use crate::analysis::{Gap, Gaps, Limit};

const DEEPEST: Limit = Limit::new(400);
/// For one question from outside.
const MOST_STEPS: Limit = Limit::new(100_000);

pub(super) struct Memo<K, V>(RefCell<FxHashMap<K, Entry<V>>>);

enum Entry<V> {
    /// With the depth at which it was asked.
    Open(usize),
    Done(V),
}

pub(super) struct Questions<'p> {
    gaps: &'p Gaps,
    /// The code of the project that the open questions are about.
    subject: Cell<Option<Node<'p>>>,
    /// One gap says it for all that are given up.
    has_gap: Cell<bool>,
    depth: Cell<usize>,
    steps: Cell<usize>,
    /// The depth of the outermost open question that an answer so far has run into.
    circle: Cell<usize>,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<'p> Questions<'p> {
    pub(super) fn new(gaps: &'p Gaps) -> Self {
        let (subject, has_gap, depth, steps) = Default::default();
        Self { gaps, subject, has_gap, depth, steps, circle: Cell::new(usize::MAX) }
    }

    /// Says where to ask the user if the next question is given up.
    pub(super) fn turn_to(&self, node: Node<'p>) {
        if self.depth.get() == 0 || self.subject.get().is_none() {
            self.subject.set(Some(node).filter(|it| it.is_in_project()).or(self.subject.get()));
        }
    }

    /// `in_circle` answers a question that is asked again before it is answered; `given_up` one that takes too much.
    pub(super) fn ask<K: Hash + Eq + Clone, V: Clone>(
        &self,
        memo: &Memo<K, V>,
        key: K,
        (in_circle, given_up): (V, V),
        answer: impl FnOnce() -> V,
    ) -> V {
        self.ask_until(memo, key, in_circle, Some(given_up), answer)
    }

    /// For a question that has no way to say "not known". Only the types that it asks for are given up.
    pub(super) fn insist<K: Hash + Eq + Clone, V: Clone + Default>(
        &self,
        memo: &Memo<K, V>,
        key: K,
        answer: impl FnOnce() -> V,
    ) -> V {
        self.ask_until(memo, key, V::default(), None, answer)
    }

    /// With whether the answer rests on no open question, and on none that was given up.
    pub(super) fn with_finality<V>(&self, answer: impl FnOnce() -> V) -> (V, bool) {
        let outer = self.circle.replace(usize::MAX);
        let value = answer();
        let own = self.circle.replace(self.circle.get().min(outer));
        (value, own == usize::MAX && !self.has_gap.get())
    }

    fn ask_until<K: Hash + Eq + Clone, V: Clone>(
        &self,
        memo: &Memo<K, V>,
        key: K,
        in_circle: V,
        given_up: Option<V>,
        answer: impl FnOnce() -> V,
    ) -> V {
        match memo.0.borrow().get(&key) {
            Some(Entry::Done(known)) => return known.clone(),
            Some(Entry::Open(depth)) => {
                self.circle.set(self.circle.get().min(*depth));
                return in_circle;
            }
            None => {}
        }
        crate::analysis::interrupt::check();
        let depth = self.depth.get();
        self.steps.set(if depth == 0 { 0 } else { self.steps.get() + 1 });
        if let Some(given_up) =
            given_up.filter(|_| depth > DEEPEST.get() || self.steps.get() > MOST_STEPS.get())
        {
            // Not all who ask take an unresolved type for the worst case.
            if let Some(subject) = self.subject.get().filter(|_| !self.has_gap.replace(true)) {
                let reason = "the types here are too involved to follow, and the step may depend on them";
                self.gaps.note(Gap::new(subject.place(), reason));
            }
            return given_up;
        }
        memo.0.borrow_mut().insert(key.clone(), Entry::Open(depth));
        let outer_circle = self.circle.replace(usize::MAX);
        self.depth.set(depth + 1);
        let value = answer();
        self.depth.set(depth);
        // An answer that rests on an open question may be better once that is answered.
        let is_provisional = self.circle.get() < depth;
        self.circle.set(if is_provisional { self.circle.get().min(outer_circle) } else { outer_circle });
        if is_provisional || depth > 0 && self.steps.get() > MOST_STEPS.get() {
            memo.0.borrow_mut().remove(&key);
        } else {
            memo.0.borrow_mut().insert(key, Entry::Done(value.clone()));
        }
        value
    }
}

impl<K: Hash + Eq + Clone, V: Clone> Memo<K, V> {
    /// For a question whose answer may be assumed while it is open. What rests on that is kept: recursive types would
    /// otherwise be compared once for each path through them.
    pub(super) fn assuming(&self, key: K, assumed: V, answer: impl FnOnce() -> V) -> V {
        self.get_or(key.clone(), || {
            self.0.borrow_mut().insert(key, Entry::Done(assumed));
            answer()
        })
    }

    /// For an answer that cannot lead back to its question.
    pub(super) fn get_or(&self, key: K, answer: impl FnOnce() -> V) -> V {
        if let Some(Entry::Done(known)) = self.0.borrow().get(&key) {
            return known.clone();
        }
        let value = answer();
        self.0.borrow_mut().insert(key, Entry::Done(value.clone()));
        value
    }
}
