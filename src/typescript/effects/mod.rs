//! What evaluating TypeScript code does: its effects ([`Effects::of`]), whether its value depends on when it
//! runs ([`Effects::changeable`]), and whether it may be copied ([`Effects::is_fresh`]). [`LeadUp`] says what
//! runs before it, and [`Effects::hazard`] whether two evaluations may change places.
//!
//! The policy:
//!
//! - Reading a member is a plain read, plus what a getter of the project does. An operator, a template, a spread
//!   and a built-in run the hooks that the project may have given their operands. A proxy may do anything.
//! - A call does what the functions that it may reach do. Some built-ins are known; any other library call,
//!   a callback, an `await` or a `yield` may do anything.
//! - "Anything" spares a variable that only its own function assigns, and a member that the project declares
//!   and assigns only in constructors.
//! - A `throw` is behaviour. Reading a member of `undefined` is a bug, unless a `try` of the same function
//!   waits for it.

pub(crate) mod callees;
mod calls;
mod copies;
mod hooks;
mod library;
mod lists;
mod members;
mod operators;
mod order;
mod reach;
mod sources;
mod stores;
mod trace;
mod traps;
pub(crate) mod typed;

pub(crate) use order::{Earlier, Guard, GuardKind, LeadUp, may_short_circuit};
pub(crate) use reach::texts_naming;

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::syntax::Node;
use super::types::Types;
use super::{Program, Symbol};
use crate::analysis::Limit;
use crate::analysis::evaluation::{self, Failure, Reach};
use crate::analysis::interrupt;

use trace::{Trace, Tracer};

pub(crate) type Footprint<'p> = evaluation::Footprint<Symbol<'p>>;
pub(crate) type Hazard<'p> = evaluation::Hazard<Symbol<'p>>;
pub(crate) type State<'p> = evaluation::State<Symbol<'p>>;

/// Code that reaches more functions than this may do anything.
const MOST_CALLEES: Limit = Limit::new(60);

/// Answers questions about effects, and remembers what it has read on the way.
pub(crate) struct Effects<'t, 'p> {
    pub(crate) types: &'t Types<'p>,
    pub(crate) program: &'p Program,
    members: members::Members<'t, 'p>,
    stores: stores::Stores<'t, 'p>,
    traps: traps::Traps<'t, 'p>,
    stand_ins: OnceCell<Vec<Node<'p>>>,
    functions: RefCell<FxHashMap<Node<'p>, Rc<Trace<'p>>>>,
}

impl<'t, 'p> Effects<'t, 'p> {
    pub(crate) fn new(types: &'t Types<'p>) -> Self {
        Self {
            types,
            program: types.program,
            members: members::Members::new(types),
            stores: stores::Stores::new(types),
            traps: traps::Traps::new(types),
            stand_ins: OnceCell::new(),
            functions: RefCell::default(),
        }
    }

    /// What an expression or a statement does, with all that it calls.
    pub(crate) fn of(&self, code: Node<'p>) -> Footprint<'p> {
        interrupt::check();
        let mut tracer = Tracer::new(self, None);
        tracer.code(code);
        self.with_callees(tracer.finish())
    }

    /// Whether a function of the project, or code that cannot be read, may run in the course of `code`.
    pub(crate) fn runs_functions(&self, code: Node<'p>) -> bool {
        let mut tracer = Tracer::new(self, None);
        tracer.code(code);
        let trace = tracer.finish();
        !trace.callees.is_empty() || trace.footprint.writes().contains(&State::Anything)
    }

    /// What `code` does on the paths that go on to what follows.
    pub(crate) fn of_earlier(&self, earlier: Earlier<'p>) -> Footprint<'p> {
        interrupt::check();
        let mut tracer = Tracer::new(self, Some(earlier.node()));
        match earlier {
            Earlier::Ran(code) => tracer.code(code),
            Earlier::Addressed(target) => tracer.address(target),
        }
        self.with_callees(tracer.finish())
    }

    /// What goes wrong if two evaluations change places.
    pub(crate) fn hazard(
        &self,
        a: &Footprint<'p>,
        b: &Footprint<'p>,
        is_protected: bool,
    ) -> Option<Hazard<'p>> {
        watched(a, is_protected).hazard(&watched(b, is_protected), is_protected, self)
    }

    /// Something that `code` reads and that other code may change. What the function of a variable does to it
    /// is left to the caller.
    pub(crate) fn changeable(&self, code: &Footprint<'p>) -> Option<State<'p>> {
        code.reads().iter().find(|it| self.may_change(it)).cloned()
    }

    fn with_callees(&self, trace: Trace<'p>) -> Footprint<'p> {
        let Trace { mut footprint, mut callees } = trace;
        let mut done = 0;
        while let Some(&function) = callees.get(done) {
            if done >= MOST_CALLEES.get() {
                footprint.add(&Footprint::opaque());
                break;
            }
            let known = self.functions.borrow().get(&function).cloned();
            let inner = known.unwrap_or_else(|| Rc::new(Tracer::function(self, function)));
            footprint.add(&inner.footprint);
            for &callee in &inner.callees {
                if !callees.contains(&callee) {
                    callees.push(callee);
                }
            }
            self.functions.borrow_mut().insert(function, inner);
            done += 1;
        }
        footprint
    }
}

/// Under a handler, every failure is behaviour.
pub(crate) fn watched<'p>(code: &Footprint<'p>, is_protected: bool) -> Footprint<'p> {
    let mut code = code.clone();
    if is_protected && code.failure == Failure::OnBug {
        code.failure = Failure::OnData;
    }
    code
}

/// For a message.
pub(crate) fn described(state: &State<'_>) -> String {
    match state {
        State::Variable(variable) | State::ContentsOf(variable) => format!("`{}`", variable.name()),
        State::Member(name, _) => format!("the member `{name}`"),
        State::Outside => "the world outside the program".to_owned(),
        _ => "the contents of an object".to_owned(),
    }
}
