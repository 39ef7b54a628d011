//! What evaluating Python code does. Three separate questions can be asked of an expression: has it
//! effects ([`Effects::of`], then `effect()`), does its value depend on when it runs
//! ([`Effects::changeable`]), and may it be copied ([`Effects::freshness`]). [`LeadUp`] says what runs
//! before it, and [`Effects::hazard`] whether two evaluations may change places.
//!
//! Attribute reads, subscripts and operators can all run code. The policy:
//!
//! - They are plain reads, plus whatever the project's properties and special methods of that name do.
//! - A call does what the functions that it may reach do. Some builtins are known; any other library
//!   call, a callback, an `await` or a `yield` may do anything.
//! - "Anything" spares what nobody can write: a variable that only its own scope assigns, a container that
//!   only one variable holds, and an attribute that the project sets only while it constructs the object.
//! - A failure on bad data (`a[b]`, `a / b`, `int(a)`) is behaviour. One on a wrong type (`a.b`, `a + b`) is
//!   a bug, unless a handler in the same function waits for it.

mod calls;
mod footprint;
mod handlers;
mod library;
mod members;
mod order;
mod reach;
mod summaries;
mod values;

pub(crate) use handlers::{Handlers, is_miss_expected};
pub(crate) use order::{Earlier, Guard, GuardKind, LeadUp};
pub(crate) use values::{Freshness, Usage};

use ruff_python_ast::{self as ast, AnyNodeRef};

use super::modules::Variable;
use super::types::Types;
use super::{Module, Program};
use crate::analysis::evaluation::{self, Failure, Reach};
use footprint::Tracer;

pub(crate) type Footprint<'p> = evaluation::Footprint<Variable<'p>>;
pub(crate) type Hazard<'p> = evaluation::Hazard<Variable<'p>>;
pub(crate) type State<'p> = evaluation::State<Variable<'p>>;

/// Answers questions about effects, and remembers what it has read on the way.
pub(crate) struct Effects<'t, 'p> {
    types: &'t Types<'p>,
    members: members::Members<'p>,
    summaries: summaries::Summaries<'p>,
    /// What a failed lookup or division counts as.
    miss: Failure,
}

impl<'t, 'p> Effects<'t, 'p> {
    pub(crate) fn new(types: &'t Types<'p>) -> Self {
        Self {
            types,
            members: members::Members::new(types.program),
            summaries: summaries::Summaries::default(),
            miss: Failure::OnData,
        }
    }

    /// For code in which a failed lookup or division is a bug, since nothing catches it.
    pub(crate) fn without_misses(types: &'t Types<'p>) -> Self {
        Self { miss: Failure::OnBug, ..Self::new(types) }
    }

    /// What an expression or a statement does, with all that it calls.
    pub(crate) fn of(&self, module: &'p Module, node: impl Into<AnyNodeRef<'p>>) -> Footprint<'p> {
        self.of_earlier(module, Earlier::Ran(node.into()))
    }

    pub(crate) fn of_earlier(&self, module: &'p Module, earlier: Earlier<'p>) -> Footprint<'p> {
        let mut tracer = Tracer::new(self, module);
        tracer.earlier(earlier);
        self.with_callees(tracer.finish())
    }

    /// What looking up a method does, apart from evaluating its receiver.
    pub(crate) fn of_lookup(&self, module: &'p Module, method: &'p ast::ExprAttribute) -> Footprint<'p> {
        let mut tracer = Tracer::new(self, module);
        tracer.attribute(method, true);
        self.with_callees(tracer.finish())
    }

    /// What goes wrong if two evaluations change places.
    pub(crate) fn hazard(
        &self,
        a: &Footprint<'p>,
        b: &Footprint<'p>,
        around: Handlers,
    ) -> Option<Hazard<'p>> {
        around.watching(a).hazard(&around.watching(b), around != Handlers::None, self)
    }

    /// Something that `code` reads and that other code may change. What the scope of a variable does to
    /// it is left to the caller.
    pub(crate) fn changeable(&self, code: &Footprint<'p>) -> Option<State<'p>> {
        code.reads()
            .iter()
            .find(|state| matches!(state, State::ContentsOf(_)) || self.may_write(state))
            .cloned()
    }

    fn program(&self) -> &'p Program {
        self.types.program
    }
}
