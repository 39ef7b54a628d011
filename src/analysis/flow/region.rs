//! What flows into a stretch of code, and out of it.

use std::cell::OnceCell;
use std::hash::Hash;

use super::{Direction, Event, Graph, Jump, Node, NodeId, NodeSet, Reaching, Visit};
use crate::text::TextRange;

pub(crate) struct Region<'g, V> {
    graph: &'g Graph<V>,
    range: TextRange,
    entries: Vec<NodeId>,
    outlets: Vec<Outlet>,
    /// What may have run by the time it starts.
    earlier: OnceCell<NodeSet>,
    /// What may run once it is left.
    later: OnceCell<NodeSet>,
}

/// A way out of a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Exit {
    Jump(Jump),
    /// Past its last statement, or with its value.
    End,
    Error,
}

/// The edges that leave a region in one way, for one node.
struct Outlet {
    exit: Exit,
    from: Vec<NodeId>,
    to: NodeId,
    /// The nodes of the region that lead to it.
    upstream: OnceCell<NodeSet>,
}

impl<'g, V: Copy + Eq + Hash> Region<'g, V> {
    pub(super) fn new(graph: &'g Graph<V>, range: TextRange) -> Self {
        let holds = |id: &NodeId| range.contains_range(graph.node(*id).range);
        let mut entries: Vec<_> =
            graph.ids().filter(holds).filter(|&id| !graph.node(id).previous.iter().all(holds)).collect();
        if entries.is_empty() {
            // Nothing leads to dead code, but it still starts somewhere.
            entries.extend(graph.ids().find(holds));
        }
        let mut outlets: Vec<Outlet> = Vec::new();
        graph.search(entries.clone(), Direction::Forward, |from, node| {
            if !holds(&from) {
                return Visit::Stop;
            }
            let exit = if let Event::Jump(jump) = node.event { Exit::Jump(jump) } else { Exit::End };
            let onward = node.next.iter().map(|&to| (exit, to));
            for (exit, to) in
                onward.chain(node.on_error.map(|to| (Exit::Error, to))).filter(|(_, to)| !holds(to))
            {
                match outlets.iter_mut().find(|outlet| (outlet.exit, outlet.to) == (exit, to)) {
                    Some(outlet) => outlet.from.push(from),
                    None => outlets.push(Outlet { exit, from: vec![from], to, upstream: OnceCell::new() }),
                }
            }
            Visit::Go
        });
        Self { graph, range, entries, outlets, earlier: OnceCell::new(), later: OnceCell::new() }
    }

    pub(crate) fn has_exit(&self, exit: Exit) -> bool {
        self.outlets(exit).next().is_some()
    }

    /// Whether more of this body may run after the region has raised.
    pub(crate) fn has_handler(&self) -> bool {
        self.outlets(Exit::Error).any(|outlet| outlet.to != NodeId::END)
    }

    /// The definitions that hold when the region starts. Closures that write are not among them.
    pub(crate) fn reaching(&self, variable: V) -> Reaching {
        if !self.graph.changes_of(variable).any(|id| self.earlier().contains(id)) {
            return Reaching { writes: Vec::new(), may_be_unbound: self.earlier().contains(NodeId::START) };
        }
        let before = self.entries.iter().flat_map(|&entry| &self.graph.node(entry).previous);
        self.graph.reaching(variable, before.copied().filter(|&id| !self.holds(self.graph.node(id))))
    }

    pub(crate) fn reaching_exit(&self, variable: V, exit: Exit) -> Reaching {
        self.graph.reaching(variable, self.outlets(exit).flat_map(|outlet| &outlet.from).copied())
    }

    /// Whether the region may read the value that the variable had before it.
    pub(crate) fn reads_incoming(&self, variable: V) -> bool {
        let live = self.graph.live_range(variable, |node| self.holds(node));
        self.entries.iter().any(|&entry| live.contains(entry))
    }

    /// Whether the variable may leave by `exit` with the value that it came in with.
    pub(crate) fn passes_through(&self, variable: V, exit: Exit) -> bool {
        let keeps = |node: &Node<V>| self.holds(node) && !node.event.changes(variable);
        let kept = self.graph.flood(self.entries.clone(), Direction::Forward, keeps);
        self.outlets(exit).flat_map(|outlet| &outlet.from).any(|&id| kept.contains(id))
    }

    /// Whether the region may change the variable and then leave by `exit`.
    pub(crate) fn changes_before(&self, variable: V, exit: Exit) -> bool {
        self.outlets_after_change(variable, exit).next().is_some()
    }

    /// Whether the region may change the variable, and leave by `exit` for code that reads it.
    pub(crate) fn hands_on(&self, variable: V, exit: Exit) -> bool {
        self.is_live_beyond(variable, self.outlets_after_change(variable, exit))
    }

    pub(crate) fn is_live_after(&self, variable: V, exit: Exit) -> bool {
        self.is_live_beyond(variable, self.outlets(exit))
    }

    /// Whether anything, the region's own next run included, may change the variable afterwards.
    pub(crate) fn is_changed_later(&self, variable: V) -> bool {
        let targets = self.outlets.iter().map(|outlet| outlet.to);
        let later = self.later.get_or_init(|| self.graph.flood(targets, Direction::Forward, |_| true));
        self.graph
            .changes_of(variable)
            .chain(self.graph.at([Event::CaptureWrite(variable)]))
            .any(|id| later.contains(id))
    }

    /// Whether `event` may have happened outside the region by the time it starts.
    pub(crate) fn follows(&self, event: Event<V>) -> bool {
        self.graph.at([event]).any(|id| !self.holds(self.graph.node(id)) && self.earlier().contains(id))
    }

    pub(crate) fn contains(&self, event: Event<V>) -> bool {
        self.graph.at([event]).any(|id| self.holds(self.graph.node(id)))
    }

    /// Whether the region reads the variable before it calls anything, and where no handler would catch
    /// the failure. If it has no value then, the program fails all the same when it is read earlier.
    pub(crate) fn needs_at_once(&self, variable: V) -> bool {
        let obstacle = |node: &Node<V>| !self.holds(node) || Self::excuses(node, variable);
        self.graph.comes_first(self.entries.clone(), |node| node.event == Event::Read(variable), obstacle)
    }

    /// The same of the code that follows `exit`.
    pub(crate) fn is_needed_right_after(&self, variable: V, exit: Exit) -> bool {
        let after = self.outlets(exit).map(|outlet| outlet.to);
        let obstacle = |node: &Node<V>| Self::excuses(node, variable);
        self.graph.comes_first(after, |node| node.event == Event::Read(variable), obstacle)
    }

    /// Whether the variable gets a value after the region before anything is called.
    pub(crate) fn is_written_right_after(&self, variable: V) -> bool {
        let after = self.outlets(Exit::End).map(|outlet| outlet.to);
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

    fn outlets(&self, exit: Exit) -> impl Iterator<Item = &Outlet> {
        self.outlets.iter().filter(move |outlet| outlet.exit == exit)
    }

    fn outlets_after_change(&self, variable: V, exit: Exit) -> impl Iterator<Item = &Outlet> {
        self.outlets(exit).filter(move |outlet| {
            let find = || self.graph.flood(outlet.from.clone(), Direction::Backward, |node| self.holds(node));
            self.graph.changes_of(variable).any(|id| outlet.upstream.get_or_init(find).contains(id))
        })
    }

    fn is_live_beyond<'o>(&self, variable: V, outlets: impl Iterator<Item = &'o Outlet>) -> bool {
        let live = OnceCell::new();
        let mut targets = outlets.map(|outlet| outlet.to).filter(|&to| to != NodeId::END);
        targets.any(|to| live.get_or_init(|| self.graph.live_range(variable, |_| true)).contains(to))
    }

    fn earlier(&self) -> &NodeSet {
        self.earlier.get_or_init(|| self.graph.flood(self.entries.clone(), Direction::Backward, |_| true))
    }
}
