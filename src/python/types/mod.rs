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
mod memo;
mod narrowing;
mod queries;
mod standard;
mod subclasses;
mod supplied;
#[cfg(test)]
mod tests;
mod value;
mod variables;

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

pub(crate) use classes::{Class, Hierarchy, SourceClass};
use compact_str::CompactString;
use containers::{Changes, Contents};
pub(crate) use functions::Function;
pub(crate) use hooks::Hook;
pub(crate) use members::{Definition, is_assigned_to, spellings};
use memo::{Effort, Inferences, Memo};
pub(crate) use narrowing::tests_passed;
use ruff_python_ast::Expr;
pub(crate) use standard::overload_accepts;
pub(super) use subclasses::ClassGraph;
pub(crate) use value::{Type, Value};

use super::frameworks::Lineage;
use super::modules::Variable;
use super::references::Passing;
use super::{Module, Program};
use crate::analysis::{Gap, Limit};

/// How many questions may wait on one another before a value is taken for one that cannot be seen.
const DEEPEST_VALUE: Limit = Limit::new(60);
/// Names and annotations are followed further, as all else rests on them. Beyond that lies a gap.
const DEEPEST_NAME: Limit = Limit::new(160);

pub(crate) struct Types<'p> {
    pub(crate) program: &'p Program,
    expressions: Inferences<*const Expr, Type<'p>>,
    results: Inferences<Function<'p>, Type<'p>>,
    /// `None` for a function whose calls are not all in sight.
    calls: Memo<Function<'p>, Option<Rc<[Passing<'p>]>>>,
    named_types: Inferences<Variable<'p>, Type<'p>>,
    hierarchies: Memo<Class<'p>, Rc<Hierarchy<'p>>>,
    subclasses: Memo<SourceClass<'p>, Rc<[SourceClass<'p>]>>,
    /// The subclasses, and the other ancestors that those have, file by file.
    kin_below: Memo<SourceClass<'p>, Rc<[Class<'p>]>>,
    overriders: Memo<(SourceClass<'p>, CompactString), Rc<[SourceClass<'p>]>>,
    candidates_below: Memo<SourceClass<'p>, Rc<[subclasses::Candidate]>>,
    class_graph: OnceCell<Arc<ClassGraph>>,
    /// By a name and by where it is looked for: the files that may change what it holds.
    possible_changes: Memo<(CompactString, elsewhere::Sought), Rc<[elsewhere::Suspect<'p>]>>,
    definitions: Memo<(SourceClass<'p>, CompactString), Rc<[Definition<'p>]>>,
    changed_members: Inferences<(SourceClass<'p>, CompactString, Contents), Changes<'p>>,
    changed_globals: Inferences<(Variable<'p>, Contents), Changes<'p>>,
    lineages: Memo<SourceClass<'p>, Lineage<'p>>,
    /// The modules that may declare a relation between Django's models.
    relation_modules: OnceCell<Vec<&'p Module>>,
    effort: Effort,
}

impl<'p> Types<'p> {
    pub(crate) fn new(program: &'p Program) -> Self {
        Self {
            program,
            expressions: Memo::default(),
            results: Memo::default(),
            calls: Memo::default(),
            named_types: Memo::default(),
            hierarchies: Memo::default(),
            subclasses: Memo::default(),
            kin_below: Memo::default(),
            overriders: Memo::default(),
            candidates_below: Memo::default(),
            class_graph: OnceCell::new(),
            possible_changes: Memo::default(),
            definitions: Memo::default(),
            changed_members: Memo::default(),
            changed_globals: Memo::default(),
            lineages: Memo::default(),
            relation_modules: OnceCell::new(),
            effort: Effort::default(),
        }
    }

    /// What `expression`, a node of `module`'s tree, may evaluate to.
    pub(crate) fn of(&self, module: &'p Module, expression: &'p Expr) -> Type<'p> {
        crate::analysis::stack::require_room();
        let work_out = || self.narrowed(module, expression);
        let ask = || self.infer(&self.expressions, expression, work_out);
        match expression {
            Expr::Name(_) | Expr::Attribute(_) => self.follow_name(module, expression, ask),
            // Unknown is an answer about where a value comes from, not about the expression that is asked for.
            _ if self.effort.depth() == 0 => self.follow_name(module, expression, ask),
            _ => self.follow_value(ask),
        }
    }

    fn infer<K: Clone + Eq + std::hash::Hash>(
        &self,
        memo: &Inferences<K, Type<'p>>,
        key: K,
        work_out: impl FnOnce() -> Type<'p>,
    ) -> Type<'p> {
        self.effort.infer(memo, key, Type::unseen, work_out).unwrap_or_else(Type::unknown)
    }

    fn follow_value(&self, ask: impl FnOnce() -> Type<'p>) -> Type<'p> {
        let answer = (!self.effort.is_spent()).then(|| self.effort.deeper(DEEPEST_VALUE, ask));
        answer.flatten().unwrap_or_else(Type::unseen)
    }

    fn follow_name(&self, module: &Module, name: &Expr, ask: impl FnOnce() -> Type<'p>) -> Type<'p> {
        self.effort.deeper(DEEPEST_NAME, ask).unwrap_or_else(|| {
            let reason = "what this stands for lies behind too long a chain of other names";
            self.program.gaps.note(Gap::new(module.place(name), reason));
            Type::unseen()
        })
    }
}
