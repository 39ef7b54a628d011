//! Rewrites of TypeScript code. Moved code must run as it did, and the compiler must still
//! see the types that it saw: those that tests narrow (`narrowed`), and those that a place gives (`context`).

mod context;
pub(crate) mod definitions;
pub(crate) mod dialect;
pub(crate) mod directives;
pub(crate) mod given;
mod hoist;
mod lines;
pub(crate) mod lists;
mod methods;
mod naming;
mod narrowed;
mod patch;
mod patches;
pub(crate) mod pins;
mod queries;
pub(crate) mod room;
pub(crate) mod selection;
mod sink;
mod spelled;
mod tested;
mod transplant;
mod typing;
pub(crate) mod unfold;
mod users;

pub(crate) use context::{Dependence, has_context};

pub(crate) use lines::{Lines, extent, guarded_extent, without_leading_comments};
pub(crate) use naming::Names;
pub(crate) use narrowed::concerned;
pub(crate) use patch::{Assertion, Patch};
pub(crate) use patches::Patches;
pub(crate) use room::Room;
pub(crate) use sink::Use;
pub(crate) use spelled::{RECURSION, holds_open_list, is_tail_recursion, makes_unique_symbol};
pub(crate) use transplant::rename;
pub(crate) use typing::Breadth;
pub(crate) use users::Users;

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::analysis::interrupt;
use crate::report::{Code, Refusal};
use crate::text::TextRange;
use crate::typescript::effects::Effects;
use crate::typescript::flow::narrowing::{self, Fact};
use crate::typescript::imports::Importer;
use crate::typescript::syntax::Node;
use crate::typescript::syntax::layout::{self, Habits};
use crate::typescript::types::Types;
use crate::typescript::{Module, Program};

pub(crate) type Context<'p> = super::Context<'p, Program>;

/// The analyses that one step consults, and the imports that it comes to need.
pub(crate) struct Mover<'t, 'p> {
    pub(crate) program: &'p Program,
    pub(crate) types: &'t Types<'p>,
    pub(crate) effects: Effects<'t, 'p>,
    pub(crate) importer: RefCell<Importer<'p>>,
    habits: RefCell<FxHashMap<&'p Module, Habits<'p>>>,
    facts: RefCell<FxHashMap<Node<'p>, Vec<Fact<'p>>>>,
    silences: RefCell<narrowing::Silences<'p>>,
}

impl<'t, 'p> Mover<'t, 'p> {
    pub(crate) fn new(types: &'t Types<'p>) -> Self {
        let (program, effects) = (types.program, Effects::new(types));
        let (habits, facts, silences) = Default::default();
        Self { program, types, effects, importer: Importer::new(program).into(), habits, facts, silences }
    }

    /// [`narrowing::facts`], which each of a step's sites may ask for again.
    pub(crate) fn facts(&self, reference: Node<'p>) -> Vec<Fact<'p>> {
        self.facts
            .borrow_mut()
            .entry(reference)
            .or_insert_with(|| self.silences.borrow_mut().facts_at(self.types, reference, reference))
            .clone()
    }

    pub(crate) fn lines(&self, module: &'p Module) -> Lines<'p> {
        Lines::new(*self.habits.borrow_mut().entry(module).or_insert_with(|| module.habits()))
    }

    /// Deletes statements or members. Each range holds its definition and the comments that go with it.
    pub(crate) fn remove(&self, patch: &mut Patch<'p>, parts: &[(Node<'p>, TextRange)]) {
        let is_top = |it: Node<'p>| it.parent().parent() == it.parent();
        let joins_neighbours =
            |it: Node<'p>| lines::continues(&it.module.source.text()[extent(it).end().to_usize()..]);
        match *parts {
            [(only, range)] if only.is_listed() && (!is_top(only) || joins_neighbours(only)) => {
                room::replace_range(patch, only, range, self.lines(only.module));
            }
            // The importer knows what else goes from the top of the file, and keeps it a module.
            [(first, _), ..] if is_top(first) => parts
                .iter()
                .for_each(|part| self.importer.borrow_mut().remove_statement(first.module, part.1)),
            _ => {
                let ranges: Vec<_> = parts.iter().map(|part| part.1).collect();
                layout::removal_ranges(patch.module, &ranges)
                    .into_iter()
                    .for_each(|it| patch.write_text(it, ""));
            }
        }
    }

    /// Runs `work` with one whose imports go to `importer`.
    pub(crate) fn borrowing<T>(
        types: &'t Types<'p>,
        importer: &mut Importer<'p>,
        work: impl FnOnce(&Self) -> T,
    ) -> T {
        let mover = Self::new(types);
        std::mem::swap(&mut *mover.importer.borrow_mut(), importer);
        let result = work(&mover);
        *importer = mover.importer.into_inner();
        result
    }

    /// Tries one way to do the job. If it fails, it leaves no edit and no import behind.
    pub(crate) fn attempt<T>(
        &self,
        patch: &mut Patch<'p>,
        way: impl FnOnce(&mut Patch<'p>) -> Result<T, Refusal>,
    ) -> Result<T, Refusal> {
        interrupt::check();
        let before = (patch.clone(), self.importer.borrow().clone());
        way(patch).inspect_err(|_| (*patch, *self.importer.borrow_mut()) = before)
    }
}

/// A refusal that starts with the code that it is about.
pub(crate) fn refusal(code: Code, about: Node<'_>, problem: impl std::fmt::Display) -> Refusal {
    Refusal::new(code, format!("{} {problem}", about.excerpt())).at(about.place())
}
