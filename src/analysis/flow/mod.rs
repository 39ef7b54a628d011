//! The control flow of one body of code, as a graph of what it does to its variables.
//!
//! A question about one variable starts at that variable's own nodes where it can, so that its cost does not grow
//! with the rest of the body. Answers hold for every path of the graph, whether or not the program can take it.
//! Not here: what a language's constructs mean; its `flow` module builds the graph.

mod region;
#[cfg(test)]
mod tests;

pub(crate) use region::{Exit, Region};

use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::interrupt;
use crate::text::{TextRange, TextSize};

/// `V` identifies a variable. Code that runs on several ways out, such as a `finally` block, has nodes for
/// each of them.
pub(crate) struct Graph<V> {
    nodes: Vec<Node<V>>,
    by_event: FxHashMap<Event<V>, Vec<NodeId>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NodeId(usize);

struct NodeSet(Vec<bool>);

/// What happens at a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Event<V> {
    /// Nothing: paths part or meet here.
    Pass,
    Read(V),
    Write(V),
    /// The variable loses its value.
    Unbind(V),
    /// A closure is made that may read the variable at any later time.
    Capture(V),
    /// A closure is made that may write the variable at any later time.
    CaptureWrite(V),
    /// Variables are looked up by computed names.
    ReadAll,
    /// An operator, a lookup or the like. It may fail.
    Operation,
    /// A call or a suspension: any code may run.
    Call,
    /// A jump starts, or goes on after a clean-up block.
    Jump(Jump),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Jump {
    Return,
    Break,
    Continue,
}

/// Where the value that a variable has at some point may come from.
#[derive(Debug, Default, PartialEq, Eq)]
pub(crate) struct Reaching {
    /// The names that were written, in source order.
    pub(crate) writes: Vec<TextRange>,
    /// On some path the body has given it no value, or has taken the value away.
    pub(crate) may_be_unbound: bool,
}

struct Node<V> {
    range: TextRange,
    event: Event<V>,
    next: Vec<NodeId>,
    /// Where an exception goes from here.
    on_error: Option<NodeId>,
    previous: Vec<NodeId>,
}

/// What a search does at a node.
enum Visit {
    /// Note the node, and go no further on this path.
    Found,
    Stop,
    Go,
}

#[derive(Clone, Copy)]
enum Direction {
    Forward,
    /// Forward, as if nothing failed.
    Onward,
    Backward,
}

impl NodeId {
    pub(crate) const START: Self = Self(0);
    /// Returns and uncaught exceptions end here.
    pub(crate) const END: Self = Self(1);
}

impl NodeSet {
    fn contains(&self, id: NodeId) -> bool {
        self.0[id.0]
    }
}

impl<V: Copy + Eq + Hash> Graph<V> {
    pub(crate) fn new() -> Self {
        let mut graph = Self { nodes: Vec::new(), by_event: FxHashMap::default() };
        let outside_every_region = TextRange::up_to(TextSize::new(u32::MAX));
        for _ in [NodeId::START, NodeId::END] {
            graph.add(outside_every_region, Event::Pass);
        }
        graph
    }

    pub(crate) fn add(&mut self, range: TextRange, event: Event<V>) -> NodeId {
        interrupt::check();
        let id = NodeId(self.nodes.len());
        self.by_event.entry(event).or_default().push(id);
        self.nodes.push(Node { range, event, next: Vec::new(), on_error: None, previous: Vec::new() });
        id
    }

    pub(crate) fn connect(&mut self, from: NodeId, to: NodeId) {
        self.nodes[from.0].next.push(to);
        self.nodes[to.0].previous.push(from);
    }

    pub(crate) fn connect_error(&mut self, from: NodeId, to: NodeId) {
        self.nodes[from.0].on_error = Some(to);
        self.nodes[to.0].previous.push(from);
    }

    /// The code at `range`: one expression, or statements of one block. A name is a region too.
    pub(crate) fn region(&self, range: TextRange) -> Region<'_, V> {
        Region::new(self, range)
    }

    fn node(&self, id: NodeId) -> &Node<V> {
        &self.nodes[id.0]
    }

    fn ids(&self) -> impl Iterator<Item = NodeId> + use<V> {
        (0..self.nodes.len()).map(NodeId)
    }

    /// The nodes at which one of `events` happens.
    fn at<const N: usize>(&self, events: [Event<V>; N]) -> impl Iterator<Item = NodeId> {
        events.into_iter().filter_map(|event| self.by_event.get(&event)).flatten().copied()
    }

    fn changes_of(&self, variable: V) -> impl Iterator<Item = NodeId> {
        self.at([Event::Write(variable), Event::Unbind(variable)])
    }

    /// The nodes that paths from `from` come to, as long as they meet only nodes that are `is_open`.
    fn flood(
        &self,
        from: impl IntoIterator<Item = NodeId>,
        direction: Direction,
        is_open: impl Fn(&Node<V>) -> bool,
    ) -> NodeSet {
        let mut flooded = vec![false; self.nodes.len()];
        self.search(from, direction, |id, node| {
            flooded[id.0] = is_open(node);
            if flooded[id.0] { Visit::Go } else { Visit::Stop }
        });
        NodeSet(flooded)
    }

    /// The nodes that `visit` finds, starting with those of `from` themselves.
    fn search(
        &self,
        from: impl IntoIterator<Item = NodeId>,
        direction: Direction,
        mut visit: impl FnMut(NodeId, &Node<V>) -> Visit,
    ) -> Vec<NodeId> {
        interrupt::check();
        let mut pending: Vec<_> = from.into_iter().collect();
        let (mut seen, mut found) = (vec![false; self.nodes.len()], Vec::new());
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut seen[id.0], true) {
                continue;
            }
            #[cfg(test)]
            tests::count_visit();
            let node = self.node(id);
            match (visit(id, node), direction) {
                (Visit::Found, _) => found.push(id),
                (Visit::Stop, _) => {}
                (Visit::Go, Direction::Forward) => pending.extend(node.next.iter().chain(&node.on_error)),
                (Visit::Go, Direction::Onward) => pending.extend(&node.next),
                (Visit::Go, Direction::Backward) => pending.extend(&node.previous),
            }
        }
        found
    }

    /// The definitions that hold just after the nodes of `from`.
    fn reaching(&self, variable: V, from: impl IntoIterator<Item = NodeId>) -> Reaching {
        let found = self.search(from, Direction::Backward, |id, node| {
            if id == NodeId::START || node.event.changes(variable) { Visit::Found } else { Visit::Go }
        });
        let (writes, others): (Vec<_>, Vec<_>) =
            found.into_iter().map(|id| self.node(id)).partition(|node| node.event == Event::Write(variable));
        let mut writes: Vec<_> = writes.into_iter().map(|node| node.range).collect();
        writes.sort_by_key(|range| range.start());
        writes.dedup();
        Reaching { writes, may_be_unbound: !others.is_empty() }
    }

    /// The nodes just before which the variable has a value that may be read, on a path that stays `within` some code.
    fn live_range(&self, variable: V, within: impl Fn(&Node<V>) -> bool) -> NodeSet {
        let reads = self.at([
            Event::Read(variable),
            Event::ReadAll,
            Event::Capture(variable),
            Event::CaptureWrite(variable),
        ]);
        self.flood(reads, Direction::Backward, |node| within(node) && !node.event.changes(variable))
    }

    /// Whether every path comes to an `awaited` node before it calls anything, ends or meets an `obstacle`.
    fn comes_first(
        &self,
        from: impl IntoIterator<Item = NodeId>,
        awaited: impl Fn(&Node<V>) -> bool,
        obstacle: impl Fn(&Node<V>) -> bool,
    ) -> bool {
        let earlier = self.search(from, Direction::Onward, |_, node| {
            if node.event == Event::Call || node.next.is_empty() || obstacle(node) {
                Visit::Found
            } else if awaited(node) {
                Visit::Stop
            } else {
                Visit::Go
            }
        });
        earlier.is_empty()
    }
}

impl<V: Copy + Eq> Event<V> {
    fn changes(self, variable: V) -> bool {
        self == Self::Write(variable) || self == Self::Unbind(variable)
    }
}
