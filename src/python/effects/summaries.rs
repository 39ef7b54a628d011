//! What a function does to the world outside it, with all that it calls.

use std::cell::RefCell;
use std::collections::VecDeque;

use ruff_python_ast::{Decorator, Stmt};
use rustc_hash::{FxHashMap, FxHashSet};

use super::footprint::{Trace, Tracer};
use super::{Effects, Footprint, State, acting};
use crate::analysis::Limit;
use crate::analysis::evaluation::Failure;
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::syntax::nodes;
use crate::python::types::Function;

/// A call that may reach more functions than this counts as doing anything.
const MOST_CALLEES: Limit = Limit::new(100);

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
    /// only what it is seen to write counts, and not that it fills a cache.
    Guessed,
    /// A generator that a value of unknown type may be. Only what it is seen to read and write counts.
    Resumed,
}

#[derive(Default)]
pub(super) struct Summaries<'p>(RefCell<FxHashMap<Callee<'p>, Trace<'p>>>);

impl<'p> Effects<'_, 'p> {
    pub(super) fn with_callees(&self, module: &'p Module, trace: Trace<'p>) -> Footprint<'p> {
        let Trace { own: mut footprint, callees, mut suspicions } = trace;
        let (mut waiting, mut seen, mut examined) =
            (VecDeque::from(callees), FxHashSet::default(), Vec::new());
        loop {
            let is_opaque = footprint.writes().contains(&State::Anything);
            // Nearest first: what they plainly write is known even if the rest is cut off.
            let next = match waiting.pop_front() {
                Some(callee) if is_opaque && callee.kind == CalleeKind::Guessed || !seen.insert(callee) => {
                    continue;
                }
                Some(_) if seen.len() > MOST_CALLEES.get() => {
                    footprint.add(&Footprint::opaque());
                    return footprint;
                }
                Some(callee) => {
                    let known = self.summaries.0.borrow().get(&callee).cloned();
                    known.unwrap_or_else(|| self.summarize(callee))
                }
                None => match suspicions.pop().filter(|_| !is_opaque) {
                    Some(suspicion) if examined.contains(&suspicion) => continue,
                    Some(suspicion) => {
                        let found = self.examine(module, &suspicion);
                        examined.push(suspicion);
                        found
                    }
                    None => return footprint,
                },
            };
            footprint.add(&next.own);
            waiting.extend(next.callees);
            suspicions.extend(next.suspicions);
        }
    }

    fn summarize(&self, callee: Callee<'p>) -> Trace<'p> {
        let Function { module, node } = callee.function;
        let mut trace = match callee.kind {
            CalleeKind::Called | CalleeKind::Constructor if !acting::answers_once(node) => {
                self.all_of(callee)
            }
            kind => self.seen_of(callee.function, kind),
        };
        trace.own.jumps = false;
        trace.own.retain(|state| match state {
            State::Variable(it) | State::ContentsOf(it) => {
                let scope = it.module.scopes.scope(it.scope());
                it.module != module || scope.parent.is_none() || !node.range.contains_range(scope.range)
            }
            _ => true,
        });
        self.summaries.0.borrow_mut().insert(callee, trace.clone());
        trace
    }

    fn all_of(&self, Callee { function: Function { module, node }, kind }: Callee<'p>) -> Trace<'p> {
        let mut tracer = Tracer { is_called: true, ..Tracer::new(self, module) };
        if kind == CalleeKind::Constructor {
            tracer.newborn =
                nodes::positional(&node.parameters).next().and_then(|it| Variable::at(module, it.name()));
        }
        node.body.iter().for_each(|statement| tracer.code(statement.into()));
        let is_transparent = |decorator: &'p Decorator| {
            nodes::last_name(&decorator.expression).is_some_and(|it| TRANSPARENT.contains(&it))
                && self.types.is_transparent(module, decorator)
        };
        if !node.decorator_list.iter().all(is_transparent) {
            tracer.opaque();
        }
        tracer.finish()
    }

    /// What the function is seen to do. Unknown code counts only where it is called for nothing but its effect.
    fn seen_of(&self, Function { module, node }: Function<'p>, kind: CalleeKind) -> Trace<'p> {
        let trace_of = |statement: &'p Stmt| {
            let mut tracer = Tracer {
                is_called: true,
                is_guessed: kind != CalleeKind::Resumed,
                ..Tracer::new(self, module)
            };
            tracer.code(statement.into());
            tracer.finish()
        };
        let is_plain =
            |state: &&State<'p>| !matches!(state, State::Anything | State::Caller | State::Progress);
        let is_resumed = kind == CalleeKind::Resumed;
        let statements: Vec<_> =
            if is_resumed { node.body.iter().collect() } else { acting::statements(node).collect() };
        let (mut own, mut callees) = (Footprint::default(), Vec::new());
        own.may_fail(Failure::OnBug);
        for statement in statements {
            let trace = trace_of(statement);
            trace.own.writes().iter().filter(is_plain).for_each(|state| own.write(state.clone()));
            trace
                .own
                .reads()
                .iter()
                .filter(|it| is_resumed && is_plain(it))
                .for_each(|state| own.read(state.clone()));

            callees.extend(trace.callees);
            nodes::walk_own_code(std::slice::from_ref(statement), &mut |inner| {
                for step in nodes::blocks(inner)
                    .into_iter()
                    .flatten()
                    .chain(inner.ptr_eq(statement.into()).then_some(statement))
                {
                    if step.as_expr_stmt().is_some_and(|it| it.value.is_call_expr()) {
                        let call = trace_of(step);
                        if call.own.writes().contains(&State::Anything) {
                            own.write(State::Outside);
                        }
                        callees.extend(call.callees);
                    }
                }
            });
        }
        callees.retain(|callee| callee.kind == CalleeKind::Called);
        callees.iter_mut().for_each(|callee| callee.kind = CalleeKind::Guessed);
        Trace { own, callees, suspicions: Vec::new() }
    }
}
