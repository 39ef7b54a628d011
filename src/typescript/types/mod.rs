//! The types of expressions, inferred on demand and only as deep as a question needs.
//!
//! It follows the compiler's rules in `strict` mode. Where it cannot, the answer is [`Type::UNRESOLVED`], never a
//! guess. It reports no errors: code is taken to be well typed.

mod calls;
mod expected;
mod expressions;
mod functions;
mod inference;
mod instantiate;
mod jsdoc;
mod keys;
mod listing;
mod literals;
mod members;
mod memo;
mod names;
mod narrowing;
mod print;
mod properties;
pub(crate) mod prototypes;
mod relation;
mod resolve;
mod shape;
mod signatures;
#[cfg(test)]
mod tests;
mod variables;
mod written;

use std::cell::{Cell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

use super::syntax::Node;
use super::{Module, Program, Symbol};
pub(crate) use functions::this_holder;
use memo::{Memo, Questions};

pub(crate) use properties::Lookup;
pub(crate) use relation::Verdict;
pub(crate) use shape::{Arity, Element, Name, Origin, Shape, Type, Value};
pub(crate) use signatures::{Invocation, Signature};

pub(crate) struct Types<'p> {
    pub(crate) program: &'p Program,
    interner: shape::Interner<'p>,
    questions: Questions<'p>,
    tables: Box<Tables<'p>>,
    /// How many structures are being compared, one inside the other.
    comparing: Cell<u32>,
    /// The same, for all kinds of type.
    nesting: Cell<u32>,
    /// The name of a member whose every spelling is told apart.
    traced: Option<Name>,
    notes: RefCell<Vec<Note<'p>>>,
    /// The conditional and mapped types whose upper bounds are being worked out.
    unfolding: RefCell<Vec<Node<'p>>>,
}

/// What evaluating types has shown about the traced name.
pub(crate) enum Note<'p> {
    /// These two spell the same key.
    Tie(Node<'p>, Node<'p>),
    /// A conditional type found that the first may fit the second.
    Comparison(Type, Type),
    /// The name that the first spells is worked into another text by the second.
    Derived(Node<'p>, Node<'p>),
}

#[derive(Default)]
struct Tables<'p> {
    written: Memo<Node<'p>, Type>,
    expressions: Memo<Node<'p>, Type>,
    declared: Memo<Node<'p>, Type>,
    symbols: Memo<Symbol<'p>, Type>,
    results: Memo<Node<'p>, Type>,
    predicates: Memo<Node<'p>, Option<(usize, Type)>>,
    enum_values: Memo<Node<'p>, Type>,
    base_classes: Memo<Node<'p>, Type>,
    completions: Memo<Node<'p>, bool>,
    overloads: Memo<Node<'p>, Option<calls::Choice<'p>>>,
    calls: Memo<(Node<'p>, calls::Stage), Option<Signature<'p>>>,
    standard: Memo<&'static str, Option<Node<'p>>>,
    parts: Memo<Node<'p>, Rc<[Node<'p>]>>,
    members: Memo<(Node<'p>, bool), Rc<members::Members<'p>>>,
    outer_parameters: Memo<Node<'p>, Rc<[Type]>>,
    variables: Memo<Type, Rc<[Type]>>,
    resolved: Memo<Type, Type>,
    bounds: Memo<Type, Type>,
    awaited: Memo<Type, Type>,
    iterated: Memo<Type, Type>,
    as_base: Memo<(Type, Node<'p>), Option<Type>>,
    properties: Memo<(Type, Name), Lookup<'p>>,
    lookups: Memo<(Type, Name, Type), Lookup<'p>>,
    keys: Memo<Type, Option<Rc<[Name]>>>,
    index_signatures: Memo<(Type, Type), Option<Type>>,
    signatures: Memo<(Type, Invocation), Rc<[Signature<'p>]>>,
    relations: Memo<(Type, Type), Verdict>,
    habits: Memo<&'p Module, super::syntax::layout::Habits<'p>>,
    surveys: Memo<&'p Module, Rc<narrowing::Survey<'p>>>,
    walked: narrowing::Walked<'p>,
}

impl<'p> Types<'p> {
    pub(crate) fn new(program: &'p Program) -> Self {
        let (interner, tables, comparing, nesting, notes) = Default::default();
        Self {
            program,
            interner,
            questions: Questions::new(&program.gaps),
            tables,
            comparing,
            nesting,
            traced: None,
            notes,
            unfolding: RefCell::default(),
        }
    }

    /// Types in which each string that spells `name` has a literal type of its own, and leaves [`Note`]s.
    pub(crate) fn tracing(program: &'p Program, name: &str) -> Self {
        Self { traced: Some(name.into()), ..Self::new(program) }
    }

    /// Those that were left since the last call.
    pub(crate) fn take_notes(&self) -> Vec<Note<'p>> {
        self.notes.take()
    }

    fn ask<K: Hash + Eq + Clone>(&self, memo: &Memo<K, Type>, key: K, answer: impl FnOnce() -> Type) -> Type {
        self.questions.ask(memo, key, (Type::UNRESOLVED, Type::UNRESOLVED), answer)
    }

    fn traces(&self, name: &str) -> bool {
        self.traced.as_deref() == Some(name)
    }

    fn note_tie(&self, one: Node<'p>, other: Node<'p>) {
        self.notes.borrow_mut().push(Note::Tie(one, other));
    }

    fn note_comparison(&self, source: Type, target: Type) {
        if self.traced.is_some() && source != target {
            self.notes.borrow_mut().push(Note::Comparison(source, target));
        }
    }

    fn note_derived(&self, text: Type, by: Node<'p>) {
        let spellings = self.alternatives(text).into_iter().filter_map(|it| self.literal_of(it)?.spelled_by);
        let notes: Vec<_> = spellings.map(|it| Note::Derived(it, by)).collect();
        self.notes.borrow_mut().extend(notes);
    }
}
