//! Whether a statement can run to its end, as the compiler judges that.

use oxc_ast::AstKind;
use oxc_ast::ast::{Expression, Statement, SwitchStatement, TSType};

use crate::typescript::syntax::{Node, nodes};
use crate::typescript::types::{Invocation, Type, Types, Verdict};

impl<'p> Types<'p> {
    pub(crate) fn completes(&self, node: Node<'p>) -> bool {
        let completes = |it: &Statement<'p>| self.completes(node.to(it.node_id()));
        let is_left = || jumps_to(node, false).next().is_some();
        let is_endless = |test: &Expression<'_>| node.of(test).is_true();
        let judge = || match node.kind() {
            AstKind::ExpressionStatement(it) => !self.never_returns(node.of(&it.expression)),
            AstKind::IfStatement(it) => {
                completes(&it.consequent) || it.alternate.as_ref().is_none_or(completes)
            }
            AstKind::WhileStatement(it) => !is_endless(&it.test) || is_left(),
            AstKind::ForStatement(it) => !it.test.as_ref().is_none_or(is_endless) || is_left(),
            AstKind::DoWhileStatement(it) => {
                !is_endless(&it.test) && (completes(&it.body) || jumps_to(node, true).next().is_some())
                    || is_left()
            }
            AstKind::LabeledStatement(it) => completes(&it.body) || is_left(),
            AstKind::SwitchStatement(it) => {
                it.cases.last().is_none_or(|it| self.completes(node.to(it.node_id())))
                    || is_left()
                    || it.cases.iter().all(|it| it.test.is_some()) && !self.is_exhaustive(node, it)
            }
            AstKind::TryStatement(it) => {
                it.finalizer.as_ref().is_none_or(|it| self.completes(node.to(it.node_id())))
                    && (self.completes(node.to(it.block.node_id()))
                        || it.handler.as_ref().is_some_and(|it| self.completes(node.to(it.body.node_id()))))
            }
            kind => nodes::statements_of(kind).is_none_or(|it| it.iter().rev().all(completes)),
        };
        match node.kind() {
            AstKind::ReturnStatement(_)
            | AstKind::ThrowStatement(_)
            | AstKind::BreakStatement(_)
            | AstKind::ContinueStatement(_) => false,
            kind if kind.is_statement() || nodes::statements_of(kind).is_some() => {
                self.questions.ask(&self.tables.completions, node, (true, true), judge)
            }
            _ => true,
        }
    }

    /// Whether the cases cover every value that the type allows.
    pub(super) fn is_exhaustive(&self, node: Node<'p>, switch: &SwitchStatement<'p>) -> bool {
        let cases: Vec<_> =
            switch.cases.iter().filter_map(|it| Some(self.of_node(node.of(it.test.as_ref()?)))).collect();
        let values = self.alternatives(self.upper_bound(self.of_node(node.of(&switch.discriminant))));
        values.into_iter().all(|it| {
            (self.literal_of(it).is_some() || it.is_nullish())
                && cases.iter().any(|&case| self.assignable(it, case) == Verdict::Yes)
        })
    }

    /// Whether the callee is a dotted name with a type that is written out, as the compiler demands for an effect
    /// on the flow of control.
    pub(super) fn is_explicit(&self, callee: Node<'p>) -> bool {
        match callee.kind() {
            AstKind::ThisExpression(_) => true,
            AstKind::ParenthesizedExpression(_) => self.is_explicit(callee.bare()),
            AstKind::StaticMemberExpression(it) => self.is_explicit(callee.of(&it.object)),
            AstKind::PrivateFieldExpression(it) => self.is_explicit(callee.of(&it.object)),
            AstKind::IdentifierReference(_) => {
                callee.symbol().and_then(|it| it.binder()).is_none_or(|it| it.written_type().is_some())
            }
            _ => false,
        }
    }

    /// Whether `callee` comes from another file that could not be read, and so may assert something.
    pub(crate) fn may_be_unread_assertion(&self, callee: Node<'p>) -> bool {
        let root = std::iter::successors(Some(callee.bare()), |it| Some(it.access()?.object.bare())).last();
        let is_foreign =
            root.is_some_and(|it| it.is_name() && it.symbol().is_none_or(|it| it.import().is_some()));
        is_foreign && self.unnarrowed(callee) == Type::UNRESOLVED
    }

    fn never_returns(&self, call: Node<'p>) -> bool {
        let Some(callee) = call.callee().filter(|&it| self.is_explicit(it)) else { return false };
        let signatures = self.signatures(self.unnarrowed(callee), Invocation::Call);
        let is_never = |it: Node<'p>| {
            it.header()
                .and_then(|it| it.result)
                .is_some_and(|it| matches!(it.type_annotation, TSType::TSNeverKeyword(_)))
        };
        callee.dotted_path().is_some_and(|it| it == "process.exit")
            || !signatures.is_empty() && signatures.iter().all(|it| is_never(it.node))
    }
}

/// The `break`s that leave `target`, or the `continue`s that go on with it.
pub(super) fn jumps_to(target: Node<'_>, goes_on: bool) -> impl Iterator<Item = Node<'_>> {
    target.descendants_outside(|it| it.is_function()).filter(move |jump| {
        let label = match jump.kind() {
            AstKind::BreakStatement(it) if !goes_on => &it.label,
            AstKind::ContinueStatement(it) if goes_on => &it.label,
            _ => return false,
        };
        let is_named = |it: Node<'_>| {
            it.kind()
                .as_labeled_statement()
                .zip(label.as_ref())
                .is_some_and(|(it, label)| it.label.name == label.name)
        };
        let ends_it = |it: &Node<'_>| match label {
            Some(_) => is_named(if goes_on { it.parent() } else { *it }),
            None => it.is_loop() || !goes_on && it.kind().as_switch_statement().is_some(),
        };
        jump.ancestors().find(ends_it) == Some(target)
    })
}
