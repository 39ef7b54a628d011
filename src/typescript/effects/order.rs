//! What runs before a piece of code, and what decides whether and how often it runs.

use oxc_ast::AstKind;

use super::{library, typed};
pub(crate) use crate::analysis::evaluation::GuardKind;
use crate::typescript::flow::jumps;
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::types::Types;

/// The way from the start of some code down to a node in it.
#[derive(Clone, Default)]
pub(crate) struct LeadUp<'p> {
    /// In the order in which it runs.
    pub(crate) earlier: Vec<Earlier<'p>>,
    /// From the outside in.
    pub(crate) guards: Vec<Guard<'p>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Earlier<'p> {
    Ran(Node<'p>),
    /// The target of an assignment, which is not written yet.
    Addressed(Node<'p>),
}

#[derive(Clone, Copy)]
pub(crate) struct Guard<'p> {
    pub(crate) kind: GuardKind,
    pub(crate) node: Node<'p>,
}

impl<'p> Earlier<'p> {
    pub(crate) fn node(self) -> Node<'p> {
        let (Self::Ran(node) | Self::Addressed(node)) = self;
        node
    }
}

impl<'p> LeadUp<'p> {
    pub(crate) fn within(types: &Types<'p>, top: Node<'p>, node: Node<'p>) -> Self {
        let mut lead = Self::default();
        let parts: Vec<_> = node.upward().take_while(|it| *it != top && *it != it.parent()).collect();
        parts.into_iter().rev().for_each(|it| lead.enter(types, it));
        lead
    }

    /// From the end of `start` to `node`, if that lies in a later part of what holds `start`.
    pub(crate) fn after(types: &Types<'p>, start: Node<'p>, node: Node<'p>) -> Option<Self> {
        let top = start.ancestors().find(|it| it.holds(node)).filter(|_| start.end() <= node.start())?;
        let mut lead = Self::default();
        for part in start.upward().take_while(|it| it.parent() != top) {
            lead.earlier
                .extend(part.parent().children().filter(|it| it.start() >= part.end()).map(Earlier::Ran));
        }
        let rest = Self::within(types, top, node);
        let is_ahead = |it: &Earlier<'p>| it.node().start() >= start.end() || it.node().holds(node);
        lead.earlier.extend(rest.earlier.into_iter().filter(is_ahead));
        lead.guards = rest.guards;
        Some(lead)
    }

    pub(crate) fn guard(&self, kinds: &[GuardKind]) -> Option<Guard<'p>> {
        self.guards.iter().copied().find(|it| kinds.contains(&it.kind))
    }

    pub(crate) fn repeats(&self) -> bool {
        self.guard(&[GuardKind::Repeated, GuardKind::Deferred]).is_some()
    }

    fn enter(&mut self, types: &Types<'p>, part: Node<'p>) {
        let node = part.parent();
        let before = || node.children().take_while(move |it| *it != part).filter(|it| !it.is_type());
        let is_first = before().next().is_none();
        let (earlier, guard): (Vec<_>, _) = match node.kind() {
            AstKind::IfStatement(_) | AstKind::ConditionalExpression(_) | AstKind::LogicalExpression(_) => {
                (before().take(1).collect(), (!is_first).then_some(GuardKind::Conditional))
            }
            AstKind::SwitchStatement(_) => {
                let reached = before().map(|it| {
                    if jumps::never_ends(it) { it.operand().filter(|it| !it.is_listed()) } else { Some(it) }
                });
                (reached.flatten().collect(), (!is_first).then_some(GuardKind::Conditional))
            }
            AstKind::TryStatement(_) => (
                before().collect(),
                Some(if is_first { GuardKind::Protected } else { GuardKind::Conditional }),
            ),
            AstKind::ForStatement(it) if it.init.as_ref().is_some_and(|it| it.node_id() == part.id) => {
                (Vec::new(), None)
            }
            AstKind::ForInStatement(it) if part.is(&it.right) => (Vec::new(), None),
            AstKind::ForOfStatement(it) if part.is(&it.right) => (Vec::new(), None),
            _ if node.is_loop() => (vec![node], Some(GuardKind::Repeated)),
            AstKind::AssignmentExpression(it) if part.is(&it.right) => {
                self.earlier.extend(before().map(Earlier::Addressed));
                (Vec::new(), it.operator.is_logical().then_some(GuardKind::Conditional))
            }
            AstKind::AssignmentExpression(_) if !part.is_expression() => {
                (vec![node], Some(GuardKind::Conditional))
            }
            AstKind::VariableDeclarator(it) if it.id.node_id() == part.id => {
                (vec![node], Some(GuardKind::Conditional))
            }
            AstKind::VariableDeclarator(_) => (Vec::new(), None),
            AstKind::Program(_) | AstKind::TSModuleBlock(_) => (before().collect(), None),
            _ if node.is_frame() => {
                match library::callback_of(node).filter(|&it| typed::calls_array_method(types, it)) {
                    Some(call) => (vec![call], Some(GuardKind::Repeated)),
                    None => (Vec::new(), Some(GuardKind::Deferred)),
                }
            }
            _ => {
                (before().collect(), (!is_first && may_short_circuit(node)).then_some(GuardKind::Conditional))
            }
        };
        self.earlier.extend(earlier.into_iter().map(Earlier::Ran));
        self.guards.extend(guard.map(|kind| Guard { kind, node }));
    }
}

/// Whether `link` is an access or a call that a `?.` at or before it can skip.
pub(crate) fn may_short_circuit(link: Node<'_>) -> bool {
    match (link.access(), link.kind()) {
        (Some(access), _) => access.is_optional || may_short_circuit(access.object),
        (_, AstKind::CallExpression(it)) => it.optional || may_short_circuit(link.of(&it.callee)),
        (_, AstKind::TSNonNullExpression(it)) => may_short_circuit(link.of(&it.expression)),
        _ => false,
    }
}
