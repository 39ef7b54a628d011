//! What a function does to the world outside it, with all that it calls.

use std::cell::RefCell;

use ruff_python_ast::Stmt;
use rustc_hash::FxHashMap;

use super::footprint::{Trace, Tracer};
use super::{Effects, Footprint, State};
use crate::analysis::evaluation::Failure;
use crate::python::modules::Variable;
use crate::python::syntax::nodes;
use crate::python::types::Function;
use crate::text::mentions;

/// A call that may reach more functions than this counts as doing anything.
const MOST_CALLEES: usize = 60;

/// Decorators that leave what a call does as it is.
const TRANSPARENT: [&str; 9] = [
    "abstractmethod",
    "cached_property",
    "classmethod",
    "final",
    "overload",
    "override",
    "property",
    "setter",
    "staticmethod",
];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Callee<'p> {
    pub(super) function: Function<'p>,
    pub(super) kind: CalleeKind,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum CalleeKind {
    Called,
    /// It sets up an object that nobody has seen yet.
    Constructor,
    /// A special method that a value of unknown type may have. Nearly all such values have another, so
    /// only what it plainly writes each time counts.
    Guessed,
    /// A generator that a value of unknown type may be. Only what it plainly writes counts.
    Resumed,
}

#[derive(Default)]
pub(super) struct Summaries<'p>(RefCell<FxHashMap<Callee<'p>, Trace<'p>>>);

impl<'p> Effects<'_, 'p> {
    pub(super) fn with_callees(&self, trace: Trace<'p>) -> Footprint<'p> {
        let Trace { own: mut footprint, callees: mut waiting } = trace;
        let mut seen = Vec::new();
        while let Some(callee) = waiting.pop() {
            if seen.contains(&callee) {
                continue;
            }
            if seen.len() == MOST_CALLEES {
                footprint.add(&Footprint::opaque());
                break;
            }
            seen.push(callee);
            let known = self.summaries.0.borrow().get(&callee).cloned();
            let summary = known.unwrap_or_else(|| self.summarize(callee));
            footprint.add(&summary.own);
            // Nearest first: what they plainly write is known even if the rest is cut off.
            waiting.splice(..0, summary.callees);
        }
        footprint
    }

    fn summarize(&self, callee: Callee<'p>) -> Trace<'p> {
        let Function { module, node } = callee.function;
        let mut tracer = Tracer::new(self, module);
        tracer.is_called = true;
        if callee.kind == CalleeKind::Constructor {
            tracer.newborn =
                nodes::positional(&node.parameters).next().and_then(|it| Variable::at(module, it.name()));
        }
        // A `__getattr__` that stores the attribute only fills a cache.
        let is_cache = node.name.as_str() == "__getattr__" && mentions(module.text(node), "setattr");
        let is_simple = |it: &Stmt| nodes::blocks(it.into()).is_empty();
        let counts = |it: &&Stmt| !is_cache && (callee.kind != CalleeKind::Guessed || is_simple(it));
        node.body.iter().filter(counts).for_each(|statement| tracer.code(statement.into()));
        let mut decorators = node.decorator_list.iter().map(|it| nodes::last_name(&it.expression));
        if !decorators.all(|name| name.is_some_and(|it| TRANSPARENT.contains(&it))) {
            tracer.opaque();
        }
        let mut trace = tracer.finish();
        trace.own.jumps = false;
        trace.own.retain(|state| match state {
            State::Variable(it) | State::ContentsOf(it) => {
                let scope = it.module.scopes.scope(it.scope());
                it.module != module || scope.parent.is_none() || !node.range.contains_range(scope.range)
            }
            _ => true,
        });
        if matches!(callee.kind, CalleeKind::Guessed | CalleeKind::Resumed) {
            let mut writes = Footprint::default();
            let plain = trace
                .own
                .writes()
                .iter()
                .filter(|it| !matches!(it, State::Anything | State::Caller | State::Progress));
            plain.for_each(|state| writes.write(state.clone()));
            writes.may_fail(Failure::OnBug);
            trace = Trace { own: writes, callees: Vec::new() };
        }
        self.summaries.0.borrow_mut().insert(callee, trace.clone());
        trace
    }
}
