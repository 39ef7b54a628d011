//! What evaluating some code touches, and what goes wrong if two evaluations change places.
//!
//! `V` is the language's handle for a variable.

/// What a piece of code reads and writes, and how it may end.
#[derive(Clone, Debug)]
pub(crate) struct Footprint<V> {
    reads: Vec<State<V>>,
    writes: Vec<State<V>>,
    pub(crate) failure: Failure,

    /// It may return, break or continue, so that what follows does not run.
    pub(crate) jumps: bool,
}

/// Something that code can read or write.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum State<V> {
    Variable(V),
    /// The member of that name, in the objects of the class that the variable holds, or else in any.
    Member(String, Option<V>),
    /// A member whose name is computed.
    AnyMember,
    /// The elements of any container that may be shared.
    Contents,
    /// The elements of a container that only this variable holds.
    ContentsOf(V),
    /// How far a value that may be an iterator has got.
    Progress,
    /// Files, the terminal, the clock.
    Outside,
    /// Whatever code that cannot be read has within reach.
    Anything,
    /// Whatever the code that resumes a generator or a coroutine has within reach.
    Caller,
}

/// When code raises.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Failure {
    Never,
    /// Only on a value of the wrong type, as `a + b` and `a.b` do. A working program does not rely on it.
    OnBug,
    /// On some values of the right type, as `a[b]` and `a / b` do. That is behaviour.
    OnData,
}

/// Why two evaluations must keep their order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Hazard<V> {
    /// One writes what the other reads or writes.
    Shared(State<V>),
    /// One may raise, and it shows whether the other has run by then.
    Failure,
}

/// What code that cannot be read has within reach.
pub(crate) trait Reach<V> {
    fn may_read(&self, state: &State<V>) -> bool;
    fn may_write(&self, state: &State<V>) -> bool;
    /// Whether anything may write it, even code that nothing calls, such as that of a script.
    fn may_change(&self, state: &State<V>) -> bool;
    /// Whether one object may belong to both classes.
    fn are_related(&self, a: &V, b: &V) -> bool;
}

impl<V> Default for Footprint<V> {
    fn default() -> Self {
        Self { reads: Vec::new(), writes: Vec::new(), failure: Failure::Never, jumps: false }
    }
}

impl<V: Clone + PartialEq> Footprint<V> {
    /// That of code that cannot be read.
    pub(crate) fn opaque() -> Self {
        let anything = vec![State::Anything];
        Self { reads: anything.clone(), writes: anything, failure: Failure::OnData, jumps: false }
    }

    pub(crate) fn reads(&self) -> &[State<V>] {
        &self.reads
    }

    pub(crate) fn writes(&self) -> &[State<V>] {
        &self.writes
    }

    pub(crate) fn read(&mut self, state: State<V>) {
        if !self.reads.contains(&state) {
            self.reads.push(state);
        }
    }

    pub(crate) fn write(&mut self, state: State<V>) {
        if !self.writes.contains(&state) {
            self.writes.push(state);
        }
    }

    pub(crate) fn may_fail(&mut self, failure: Failure) {
        self.failure = self.failure.max(failure);
    }

    pub(crate) fn add(&mut self, other: &Self) {
        other.reads.iter().for_each(|state| self.read(state.clone()));
        other.writes.iter().for_each(|state| self.write(state.clone()));
        self.may_fail(other.failure);

        self.jumps |= other.jumps;
    }

    /// Leaves out the state that `keep` rejects.
    pub(crate) fn retain(&mut self, keep: impl Fn(&State<V>) -> bool) {
        self.reads.retain(&keep);
        self.writes.retain(&keep);
    }

    /// Whether it does the same at any time.
    pub(crate) fn is_constant(&self) -> bool {
        self.reads.is_empty() && self.may_be_skipped()
    }

    /// Whether nobody could tell if it did not run.
    pub(crate) fn may_be_skipped(&self) -> bool {
        self.writes.is_empty() && self.failure < Failure::OnData
    }

    /// What goes wrong if the two change places. Where a handler stands around them (`is_handled`), the
    /// function goes on after a failure, so that its own variables show how far it got.
    pub(crate) fn hazard(&self, other: &Self, is_handled: bool, reach: &impl Reach<V>) -> Option<Hazard<V>> {
        let shows = |code: &Self| {
            let outlives =
                |state: &State<V>| *state != State::Progress && (is_handled || reach.may_read(state));
            code.failure == Failure::OnData || code.writes.iter().any(outlives)
        };
        let cuts_short = |a: &Self, b: &Self| a.failure == Failure::OnData && shows(b);
        let shared = self.changes(other, reach).or_else(|| other.changes(self, reach));
        let fails = cuts_short(self, other) || cuts_short(other, self);
        shared.map(Hazard::Shared).or(fails.then_some(Hazard::Failure))
    }

    /// Something that this code writes and `other` touches.
    pub(crate) fn changes(&self, other: &Self, reach: &impl Reach<V>) -> Option<State<V>> {
        self.writes.iter().find_map(|written| {
            other.reads.iter().chain(&other.writes).find_map(|touched| {
                let (meets, state) = match (written, touched) {
                    (State::Anything, _) => (reach.may_write(touched), touched),
                    (State::Caller, _) => (reach.may_change(touched), touched),
                    (_, State::Anything) => (reach.may_read(written), written),
                    (State::AnyMember, State::Member(..)) => (true, touched),
                    (State::Member(..), State::AnyMember) => (true, written),
                    (State::Member(name, class), State::Member(other_name, other_class)) => {
                        let mut classes = class.iter().zip(other_class);
                        (name == other_name && classes.all(|(a, b)| reach.are_related(a, b)), written)
                    }
                    _ => (written == touched, written),
                };
                meets.then(|| state.clone())
            })
        })
    }
}

/// How a construct changes whether, how often and when the code inside it runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum GuardKind {
    /// It runs once or not at all.
    Conditional,
    /// It runs any number of times.
    Repeated,
    /// It runs any number of times, at any later time.
    Deferred,
    /// It runs where a `try` or a `with` sees what it raises.
    Protected,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Capital letters are globals that some function assigns.
    struct Globals;

    impl Reach<char> for Globals {
        fn may_read(&self, state: &State<char>) -> bool {
            !matches!(state, State::Variable(name) if name.is_lowercase())
        }

        fn may_write(&self, state: &State<char>) -> bool {
            self.may_read(state)
        }

        fn may_change(&self, state: &State<char>) -> bool {
            self.may_read(state)
        }

        fn are_related(&self, a: &char, b: &char) -> bool {
            a == b
        }
    }

    fn reading(name: char) -> Footprint<char> {
        Footprint { reads: vec![State::Variable(name)], ..Footprint::default() }
    }

    fn writing(name: char) -> Footprint<char> {
        Footprint { writes: vec![State::Variable(name)], ..Footprint::default() }
    }

    #[test]
    fn unknown_code_reaches_globals_but_not_locals() {
        let unknown = Footprint::opaque();
        assert_eq!(reading('a').hazard(&unknown, false, &Globals), None);
        assert_eq!(
            reading('A').hazard(&unknown, false, &Globals),
            Some(Hazard::Shared(State::Variable('A')))
        );
    }

    #[test]
    fn a_failure_passes_a_local_assignment_only_without_a_handler() {
        let lookup = Footprint { failure: Failure::OnData, ..reading('a') };
        assert_eq!(lookup.hazard(&writing('b'), false, &Globals), None);
        assert_eq!(lookup.hazard(&writing('b'), true, &Globals), Some(Hazard::Failure));
        assert_eq!(lookup.hazard(&writing('B'), false, &Globals), Some(Hazard::Failure));
    }
}
