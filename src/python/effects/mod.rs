//! What evaluating Python code does. Three separate questions can be asked of an expression: has it
//! effects ([`Effects::of`]), does its value depend on when it runs
//! ([`Effects::changeable`]), and may it be copied ([`Effects::freshness`]). [`LeadUp`] says what runs
//! before it, and [`Effects::hazard`] whether two evaluations may change places.
//!
//! Attribute reads, subscripts and operators can all run code. The policy:
//!
//! - They are plain reads, plus whatever the project's properties and special methods of that name do. So
//!   are builtins, with the special methods that they call on their arguments and on the elements of those.
//! - A call does what the functions that it may reach do. Some builtins are known; any other library
//!   call, a callback, an `await` or a `yield` may do anything.
//! - "Anything" spares what nobody can write: a variable that only its own scope assigns, a container that
//!   only one variable holds, and an attribute that the project sets only in objects of other classes, or
//!   only where no call leads: in a constructor, a test or a script.
//! - A failure on bad data (`a[b]`, `a / b`, `int(a)`) is behaviour. One on a wrong type (`a.b`, `a + b`) is
//!   a bug, unless a handler in the same function waits for it.

mod acting;
mod arguments;
mod calls;
mod copies;
mod footprint;
mod handlers;
mod implicit;
mod library;
pub(crate) mod lifetimes;
mod members;
mod operators;
mod order;
mod reach;
mod scalar_subclasses;
mod self_filling;
mod stores;
mod summaries;
mod suspicions;
mod values;

pub(crate) use copies::{Freshness, Usage};
pub(crate) use handlers::{Handlers, Waiting, expected_misses};
pub(crate) use order::{Earlier, Guard, GuardKind, LeadUp};

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use ruff_python_ast::{self as ast, AnyNodeRef};
use rustc_hash::FxHashMap;

use super::modules::Variable;
use super::types::{SourceClass, Types};
use super::{Module, Program};
use crate::analysis::evaluation::{self, Reach};
use crate::analysis::interrupt;
use footprint::Tracer;

pub(crate) type Footprint<'p> = evaluation::Footprint<Variable<'p>>;
pub(crate) type Hazard<'p> = evaluation::Hazard<Variable<'p>>;
pub(crate) type State<'p> = evaluation::State<Variable<'p>>;

/// Answers questions about effects, and remembers what it has read on the way.
pub(crate) struct Effects<'t, 'p> {
    types: &'t Types<'p>,
    members: members::Members<'p>,
    stores: RefCell<FxHashMap<String, Rc<[stores::Store<'p>]>>>,
    summaries: summaries::Summaries<'p>,
    arguments: arguments::Arguments<'p>,
    sorts: RefCell<FxHashMap<Variable<'p>, values::Sort>>,
    has_defaultdict: OnceCell<bool>,
    scalar_subclasses: OnceCell<Vec<SourceClass<'p>>>,
    /// The errors of failed lookups and divisions that count as behaviour; `None` for all.
    expected: Option<Vec<&'static str>>,
    /// The variable whose value is an element of a container, and so is not that container.
    element: Option<Variable<'p>>,
    /// The variable whose value is being moved.
    moved: Option<Variable<'p>>,
}

impl<'t, 'p> Effects<'t, 'p> {
    pub(crate) fn new(types: &'t Types<'p>) -> Self {
        Self {
            types,
            members: members::Members::new(types.program),
            stores: RefCell::default(),
            summaries: summaries::Summaries::default(),
            arguments: arguments::Arguments::default(),
            sorts: RefCell::default(),
            has_defaultdict: OnceCell::new(),
            scalar_subclasses: OnceCell::new(),
            expected: None,
            element: None,
            moved: None,
        }
    }

    /// For code in which a failed lookup or division is a bug, unless its error is one of those `expected`.
    pub(crate) fn expecting(types: &'t Types<'p>, expected: Vec<&'static str>) -> Self {
        Self { expected: Some(expected), ..Self::new(types) }
    }

    /// For code in which every failed lookup or division is a bug.
    pub(crate) fn without_misses(types: &'t Types<'p>) -> Self {
        Self::expecting(types, Vec::new())
    }

    /// For moving `value`, which `variable` holds: a change to `rows[0]` is none to `rows`.
    pub(crate) fn about(self, variable: Variable<'p>, value: &ast::Expr) -> Self {
        Self { element: values::is_element(value).then_some(variable), moved: Some(variable), ..self }
    }

    /// What an expression or a statement does, with all that it calls.
    pub(crate) fn of(&self, module: &'p Module, node: impl Into<AnyNodeRef<'p>>) -> Footprint<'p> {
        self.of_earlier(module, Earlier::Ran(node.into()))
    }

    pub(crate) fn of_earlier(&self, module: &'p Module, earlier: Earlier<'p>) -> Footprint<'p> {
        interrupt::check();
        let mut tracer = Tracer::new(self, module);
        tracer.earlier(earlier);
        let mut footprint = self.with_callees(module, tracer.finish());
        self.resume_arguments(&mut footprint);
        footprint
    }

    /// What looking up a method does, apart from evaluating its receiver.
    pub(crate) fn of_lookup(&self, module: &'p Module, method: &'p ast::ExprAttribute) -> Footprint<'p> {
        let mut tracer = Tracer::new(self, module);
        tracer.attribute(method, true);
        self.with_callees(module, tracer.finish())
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
            .find(|state| matches!(state, State::ContentsOf(_)) || self.may_change(state))
            .cloned()
    }

    pub(crate) fn program(&self) -> &'p Program {
        self.types.program
    }
}
