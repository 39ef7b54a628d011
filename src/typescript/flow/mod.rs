//! Builds the flow graph of a function, a static block, a namespace or a module.
//!
//! Of a closure, the graph has the uses of outer variables, at the point where it is made; a function
//! declaration is made where its block starts. Any operation or call may throw. A variable counts as unbound
//! where the compiler would call it unassigned.

mod conditions;
mod expressions;
pub(crate) mod jumps;
pub(crate) mod narrowing;
mod statements;

use oxc_semantic::SymbolId;

use super::syntax::{Node, Spanned};
use super::types::Types;
use crate::analysis::flow::{Event, Graph, Jump, NodeId};

pub(crate) type Flow = Graph<SymbolId>;

/// The graph of the code that runs in `frame`.
pub(crate) fn of<'p>(types: &Types<'p>, frame: Node<'p>) -> Flow {
    let mut builder = Builder {
        types,
        graph: Graph::new(),
        open: vec![NodeId::START],
        handler: NodeId::END,
        enclosures: Vec::new(),
    };
    match frame.callable() {
        Some(function) => {
            function.binders().iter().for_each(|it| builder.parameter(it));
            function.body.into_iter().for_each(|body| builder.code(body));
        }
        None if frame.statements().is_empty() => frame.children().for_each(|it| builder.code(it)),
        None => builder.block(&frame.statements()),
    }
    builder.go_to(NodeId::END);
    builder.graph
}

struct Builder<'t, 'p> {
    types: &'t Types<'p>,
    graph: Flow,
    /// The nodes that lead to whatever comes next. Empty in dead code.
    open: Vec<NodeId>,
    /// Where an exception goes.
    handler: NodeId,
    /// What a jump may leave, from the outside in.
    enclosures: Vec<Enclosure<'p>>,
}

/// A statement that jumps lead to, or a `try` with a `finally` that they pass.
struct Enclosure<'p> {
    statement: Node<'p>,
    /// Each with the statement that made it.
    jumps: Vec<(Jump, Node<'p>, NodeId)>,
}

impl Builder<'_, '_> {
    /// Adds a node after the open ones.
    fn emit(&mut self, at: impl Spanned, event: Event<SymbolId>) -> NodeId {
        let node = self.graph.add(at.range(), event);
        self.go_to(node);
        self.open.push(node);
        if matches!(event, Event::Operation | Event::Call) {
            self.graph.connect_error(node, self.handler);
        }
        node
    }

    fn emit_name(&mut self, name: Node<'_>, event: fn(SymbolId) -> Event<SymbolId>) {
        if let Some(symbol) = name.symbol() {
            self.emit(name, event(symbol.id));
        }
    }

    fn go_to(&mut self, target: NodeId) {
        for node in std::mem::take(&mut self.open) {
            self.graph.connect(node, target);
        }
    }

    /// Builds code that may be skipped.
    fn optionally(&mut self, build: impl FnOnce(&mut Self)) {
        let skipping = self.open.clone();
        build(self);
        self.open.extend(skipping);
    }
}
