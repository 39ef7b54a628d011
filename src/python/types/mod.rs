//! Infers what an expression may be, on demand and only as deep as a question needs.
//!
//! Invariant: a type lists everything that the expression may be. Where that is not known, it holds
//! [`Value::Unknown`] or [`Value::Foreign`] rather than a guess. Annotations are believed.

mod annotations;
mod callers;
mod calls;
mod classes;
mod containers;
mod decorators;
mod elsewhere;
mod expected;
mod expressions;
mod functions;
mod hooks;
mod members;
mod narrowing;
mod standard;
mod subclasses;
#[cfg(test)]
mod tests;
mod value;
mod variables;

use std::cell::{Cell, OnceCell, RefCell};
use std::hash::Hash;
use std::rc::Rc;

pub(crate) use classes::{Class, Hierarchy, SourceClass};
use compact_str::CompactString;
use containers::{Changes, Contents};
pub(crate) use functions::Function;
pub(crate) use hooks::Hook;
pub(crate) use members::{Definition, is_assigned_to, spellings};
pub(crate) use narrowing::tests_passed;
use ruff_python_ast::Expr;
use rustc_hash::FxHashMap;
pub(crate) use standard::overload_accepts;
pub(crate) use value::{Type, Value};

use super::modules::Variable;
use super::{Module, Program};
use crate::analysis::{Gap, Limit};

/// How many questions may wait on one another before a value is taken for one that cannot be seen.
const DEEPEST_VALUE: Limit = Limit::new(60);
/// Names and annotations are followed further, as all else rests on them. Beyond that lies a gap.
const DEEPEST_NAME: Limit = Limit::new(160);
pub(crate) struct Types<'p> {
    pub(crate) program: &'p Program,
    expressions: Memo<*const Expr, Type<'p>>,
    results: Memo<Function<'p>, Type<'p>>,
    named_types: Memo<Variable<'p>, Type<'p>>,
    hierarchies: Memo<Class<'p>, Rc<Hierarchy<'p>>>,
    subclasses: Memo<SourceClass<'p>, Rc<[SourceClass<'p>]>>,
    overriders: Memo<(SourceClass<'p>, CompactString), Rc<[SourceClass<'p>]>>,
    class_graph: OnceCell<subclasses::ClassGraph>,
    /// By a name and by where it is looked for: the places that may change what it holds.
    possible_changes: Memo<(CompactString, elsewhere::Sought), elsewhere::Mentions<'p>>,
    definitions: Memo<(SourceClass<'p>, CompactString), Rc<[Definition<'p>]>>,

    changed_members: Memo<(SourceClass<'p>, CompactString, Contents), Changes<'p>>,
    changed_globals: Memo<(Variable<'p>, Contents), Changes<'p>>,
    depth: Cell<usize>,
}

/// Remembers answers, and notices a question that depends on itself.
struct Memo<K, V>(RefCell<FxHashMap<K, Option<V>>>);

impl<'p> Types<'p> {
    pub(crate) fn new(program: &'p Program) -> Self {
        Self {
            program,
            expressions: Memo::default(),
            results: Memo::default(),
            named_types: Memo::default(),
            hierarchies: Memo::default(),
            subclasses: Memo::default(),
            overriders: Memo::default(),
            class_graph: OnceCell::new(),
            possible_changes: Memo::default(),
            definitions: Memo::default(),
            changed_members: Memo::default(),
            changed_globals: Memo::default(),
            depth: Cell::new(0),
        }
    }

    /// What `expression`, a node of `module`'s tree, may evaluate to.
    pub(crate) fn of(&self, module: &'p Module, expression: &'p Expr) -> Type<'p> {
        crate::analysis::stack::require_room();
        let ask = || {
            self.expressions
                .get(expression, || self.narrowed(module, expression))
                .unwrap_or_else(Type::unknown)
        };
        match expression {
            Expr::Name(_) | Expr::Attribute(_) => self.follow_name(module, expression, ask),
            // Unknown is an answer about where a value comes from, not about the expression that is asked for.
            _ if self.depth.get() == 0 => self.follow_name(module, expression, ask),
            _ => self.follow_value(ask),
        }
    }

    fn follow_value(&self, ask: impl FnOnce() -> Type<'p>) -> Type<'p> {
        self.deeper(DEEPEST_VALUE, ask).unwrap_or_else(Type::unseen)
    }

    fn follow_name(&self, module: &Module, name: &Expr, ask: impl FnOnce() -> Type<'p>) -> Type<'p> {
        self.deeper(DEEPEST_NAME, ask).unwrap_or_else(|| {
            let reason = "what this stands for lies behind too long a chain of other names";
            self.program.gaps.note(Gap::new(module.place(name), reason));
            Type::unseen()
        })
    }

    fn deeper<T>(&self, limit: Limit, ask: impl FnOnce() -> T) -> Option<T> {
        (self.depth.get() < limit.get()).then(|| self.at_depth(self.depth.get() + 1, ask))
    }

    fn at_depth<T>(&self, depth: usize, ask: impl FnOnce() -> T) -> T {
        let outer = self.depth.replace(depth);
        let answer = ask();
        self.depth.set(outer);
        answer
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Memo<K, V> {
    fn known(&self, key: &K) -> Option<V> {
        self.0.borrow().get(key)?.clone()
    }

    /// `None` while the answer for `key` is being worked out.
    fn get(&self, key: K, compute: impl FnOnce() -> V) -> Option<V> {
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
