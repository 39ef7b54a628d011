//! What flows into a stretch of code, and out of it.

use super::{Direction, Event, Graph, Jump, Node, NodeId, Reaching, Visit};
use crate::text::TextRange;

pub(crate) struct Region<'g, V> {
    graph: &'g Graph<V>,
    range: TextRange,
    entries: Vec<NodeId>,
    edges_out: Vec<Edge>,
}

/// A way out of a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    Jump(Jump),
    /// Past its last statement, or with its value.
    End,
    Error,
}

#[derive(Clone, Copy)]
struct Edge {
    exit: Exit,
    from: NodeId,
    to: NodeId,
}

impl<'g, V: Copy + Eq> Region<'g, V> {
    pub(super) fn new(graph: &'g Graph<V>, range: TextRange) -> Self {
        let holds = |id: &NodeId| range.contains_range(graph.node(*id).range);
        let mut entries: Vec<_> =
            graph.ids().filter(holds).filter(|&id| !graph.node(id).previous.iter().all(holds)).collect();
        if entries.is_empty() {
            // Nothing leads to dead code, but it still starts somewhere.
            entries.extend(graph.ids().find(holds));
        }
        let mut edges_out = Vec::new();
        graph.search(entries.clone(), Direction::Forward, |from, node| {
            if !holds(&from) {
                return Visit::Stop;
            }
            let exit = if let Event::Jump(jump) = node.event { Exit::Jump(jump) } else { Exit::End };
            let onward = node.next.iter().map(|&to| Edge { exit, from, to });
            let failing = node.on_error.map(|to| Edge { exit: Exit::Error, from, to });
            edges_out.extend(onward.chain(failing).filter(|edge| !holds(&edge.to)));
            Visit::Go
        });
        Self { graph, range, entries, edges_out }
    }

    pub(crate) fn has_exit(&self, exit: Exit) -> bool {
        self.edges(exit).next().is_some()
    }

    /// Whether more of this body may run after the region has raised.
    pub(crate) fn has_handler(&self) -> bool {
        self.edges(Exit::Error).any(|edge| edge.to != NodeId::END)
    }

    /// The definitions that hold when the region starts. Closures that write are not among them.
    pub(crate) fn reaching(&self, variable: V) -> Reaching {
        let before = self.entries.iter().flat_map(|&entry| &self.graph.node(entry).previous);
        self.graph.reaching(variable, before.copied().filter(|&id| !self.holds(self.graph.node(id))))
    }

    pub(crate) fn reaching_exit(&self, variable: V, exit: Exit) -> Reaching {
        self.graph.reaching(variable, self.edges(exit).map(|edge| edge.from))
    }

    /// Whether the region may read the value that the variable had before it.
    pub(crate) fn reads_incoming(&self, variable: V) -> bool {
        !self.search_inside(self.entries.clone(), |_, node| node.event.seek_read(variable)).is_empty()
    }

    /// Whether the variable may leave by `exit` with the value that it came in with.
    pub(crate) fn passes_through(&self, variable: V, exit: Exit) -> bool {
        let mut passes = false;
        self.search_inside(self.entries.clone(), |id, node| {
            if node.event.changes(variable) {
                return Visit::Stop;
            }
            passes |= self.edges(exit).any(|edge| edge.from == id);
            Visit::Go
        });
        passes
    }

    /// Whether the region may change the variable and then leave by `exit`.
    pub(crate) fn changes_before(&self, variable: V, exit: Exit) -> bool {
        !self.edges_after_change(variable, exit).is_empty()
    }

    /// Whether the region may change the variable, and leave by `exit` for code that reads it.
    pub(crate) fn hands_on(&self, variable: V, exit: Exit) -> bool {
        self.graph.is_live(variable, self.edges_after_change(variable, exit).iter().map(|edge| edge.to))
    }

    pub(crate) fn is_live_after(&self, variable: V, exit: Exit) -> bool {
        self.graph.is_live(variable, self.edges(exit).map(|edge| edge.to))
    }

    /// Whether anything, the region's own next run included, may change the variable afterwards.
    pub(crate) fn is_changed_later(&self, variable: V) -> bool {
        let changes = |event: Event<V>| event.changes(variable) || event == Event::CaptureWrite(variable);
        self.meets(self.edges_out.iter().map(|edge| edge.to), Direction::Forward, |node| changes(node.event))
    }

    /// Whether `event` may have happened outside the region by the time it starts.
    pub(crate) fn follows(&self, event: Event<V>) -> bool {
        self.meets(self.entries.clone(), Direction::Backward, |node| node.event == event && !self.holds(node))
    }

    pub(crate) fn contains(&self, event: Event<V>) -> bool {
        self.graph.nodes.iter().any(|node| node.event == event && self.holds(node))
    }

    /// Whether the region reads the variable before it calls anything, and where no handler would catch
    /// the failure. If it has no value then, the program fails all the same when it is read earlier.
    pub(crate) fn needs_at_once(&self, variable: V) -> bool {
        let obstacle = |node: &Node<V>| !self.holds(node) || Self::excuses(node, variable);
        self.graph.comes_first(self.entries.clone(), |node| node.event == Event::Read(variable), obstacle)
    }

    /// The same of the code that follows `exit`.
    pub(crate) fn is_needed_right_after(&self, variable: V, exit: Exit) -> bool {
        let after = self.edges(exit).map(|edge| edge.to);
        let obstacle = |node: &Node<V>| Self::excuses(node, variable);
        self.graph.comes_first(after, |node| node.event == Event::Read(variable), obstacle)
    }

    /// Whether the variable gets a value after the region before anything is called.
    pub(crate) fn is_written_right_after(&self, variable: V) -> bool {
        let after = self.edges(Exit::End).map(|edge| edge.to);
        self.graph.comes_first(after, |node| node.event == Event::Write(variable), |_| false)
    }

    /// Whether the program can get past `node` although the variable had no value.
    fn excuses(node: &Node<V>, variable: V) -> bool {
        node.event.changes(variable)
            || node.event == Event::Read(variable) && node.on_error != Some(NodeId::END)
    }

    fn holds(&self, node: &Node<V>) -> bool {
        self.range.contains_range(node.range)
    }

    fn edges(&self, exit: Exit) -> impl Iterator<Item = Edge> {
        self.edges_out.iter().copied().filter(move |edge| edge.exit == exit)
    }

    fn edges_after_change(&self, variable: V, exit: Exit) -> Vec<Edge> {
        let changes = self.graph.ids().filter(|&id| self.graph.node(id).event.changes(variable));
        let mut edges = Vec::new();
        self.search_inside(changes, |id, _| {
            edges.extend(self.edges(exit).filter(|edge| edge.from == id));
            Visit::Go
        });
        edges
    }

    fn search_inside(
        &self,
        from: impl IntoIterator<Item = NodeId>,
        mut visit: impl FnMut(NodeId, &Node<V>) -> Visit,
    ) -> Vec<NodeId> {
        let inside = |id, node: &Node<V>| if self.holds(node) { visit(id, node) } else { Visit::Stop };
        self.graph.search(from, Direction::Forward, inside)
    }

    fn meets(
        &self,
        from: impl IntoIterator<Item = NodeId>,
        direction: Direction,
        wanted: impl Fn(&Node<V>) -> bool,
    ) -> bool {
        let visit = |_, node: &Node<V>| if wanted(node) { Visit::Found } else { Visit::Go };
        !self.graph.search(from, direction, visit).is_empty()
    }
}
