//! What the outcome of a condition says about one reference.

use oxc_ast::AstKind;
use oxc_ast::ast::{BinaryOperator, LogicalOperator};

use super::narrowing::{self, FactFinder, FactKind, Path};
use crate::typescript::effects::callees::{self, Verdict};
use crate::typescript::syntax::{Node, Spanned};

impl<'p> FactFinder<'_, 'p> {
    /// `outcome` is `None` where the way here may have taken either.
    pub(super) fn test(&mut self, test: Node<'p>, outcome: Option<bool>) {
        match test.kind() {
            AstKind::ParenthesizedExpression(_)
            | AstKind::TSNonNullExpression(_)
            | AstKind::ChainExpression(_) => {
                test.operand().into_iter().for_each(|it| self.test(it, outcome));
            }
            AstKind::UnaryExpression(it) if it.operator.is_not() => {
                self.test(test.of(&it.argument), outcome.map(|it| !it))
            }
            AstKind::LogicalExpression(it) => {
                let both = outcome.filter(|&outcome| outcome == (it.operator == LogicalOperator::And));
                let known = self.facts.len();
                self.test(test.of(&it.left), both);
                self.test(test.of(&it.right), both);
                // One test whose outcome is open says nothing.
                if both.is_none() && outcome.is_some() && self.facts.len() == known + 1 {
                    self.facts.pop();
                }
            }
            AstKind::SequenceExpression(it) => {
                it.expressions.last().into_iter().for_each(|it| self.test(test.of(it), outcome))
            }
            AstKind::AssignmentExpression(it) => {
                self.test(test.to(it.left.node_id()), outcome);
                self.test(test.of(&it.right), outcome);
            }
            AstKind::BinaryExpression(it) if it.operator.is_equality() => {
                let is_equal =
                    matches!(it.operator, BinaryOperator::Equality | BinaryOperator::StrictEquality);
                let (left, right) = (test.of(&it.left).bare(), test.of(&it.right).bare());
                self.comparison(test, left, right, outcome.map(|it| it == is_equal));
                self.comparison(test, right, left, outcome.map(|it| it == is_equal));
            }
            AstKind::BinaryExpression(it) if it.operator.is_instance_of() => {
                self.looked_at(test, test.of(&it.left), FactKind::Guarded)
            }
            AstKind::BinaryExpression(it) if it.operator.is_in() => {
                self.looked_at(test, test.of(&it.right), FactKind::Guarded)
            }
            AstKind::PrivateInExpression(it) => self.looked_at(test, test.of(&it.right), FactKind::Guarded),
            AstKind::CallExpression(it) => {
                if outcome != Some(false) {
                    self.optional_links(test.of(&it.callee), test, test);
                }
                self.predicate(test, Verdict::Predicate);
            }
            _ => {
                let is_false = outcome == Some(false);
                self.looked_at(test, test, if is_false { FactKind::Absent } else { FactKind::Present });
                if let Some(value) = self.aliased(test).filter(|it| Path::of(*it).is_none()) {
                    self.through(test, |this| this.test(value, outcome));
                }
            }
        }
    }

    pub(super) fn switch(&mut self, statement: Node<'p>) {
        let Some(switch) = statement.kind().as_switch_statement() else { return };
        let subject = statement.of(&switch.discriminant).bare();
        if subject.is_true() {
            switch
                .cases
                .iter()
                .filter_map(|it| it.test.as_ref())
                .for_each(|it| self.test(statement.of(it), None));
        } else {
            self.looked_at(statement, typeof_operand(subject).unwrap_or(subject), FactKind::Compared);
        }
    }

    /// Notes what a call that is a statement asserts.
    pub(super) fn assertion(&mut self, call: Node<'p>) {
        let known = self.facts.len();
        call.arguments().into_iter().take(1).for_each(|it| self.test(it, Some(true)));
        if self.facts.len() > known && !callees::may_give(self.types, call, Verdict::Assertion) {
            self.facts.truncate(known);
        }
        self.predicate(call, Verdict::Assertion);
    }

    /// Notes that the reference is present if `chain` has gone on past a `?.` behind it.
    pub(super) fn optional_links(&mut self, chain: Node<'p>, user: Node<'p>, test: Node<'p>) {
        let is_optional = user.access().map_or_else(
            || user.kind().as_call_expression().is_some_and(|it| it.optional),
            |it| it.is_optional,
        );
        if is_optional && Path::of(chain).as_ref() == Some(&self.path) {
            self.note(FactKind::Present, test, chain);
        } else if let Some(inner) = chain.access().map(|it| it.object).or(chain.callee()) {
            self.optional_links(inner, chain, test);
        }
    }

    fn predicate(&mut self, call: Node<'p>, verdict: Verdict) {
        let receiver = call.callee().map(Node::bare).and_then(Node::access).map(|it| it.object);
        for subject in call.arguments().into_iter().chain(receiver) {
            let is_ours = Path::of(subject).is_some_and(|it| it.beyond(&self.path).is_some_and(|it| it <= 1));
            if is_ours && callees::may_give(self.types, call, verdict) {
                self.looked_at(call, subject, FactKind::Guarded);
            }
        }
    }

    fn comparison(&mut self, test: Node<'p>, side: Node<'p>, other: Node<'p>, is_equal: Option<bool>) {
        let presence = if is_equal == Some(true) { FactKind::Absent } else { FactKind::Present };
        match typeof_operand(side) {
            Some(operand) if other.member_name().is_some_and(|it| it.0 == "undefined") => {
                self.looked_at(test, operand, presence)
            }
            Some(operand) => self.looked_at(test, operand, FactKind::Compared),
            None if other.is_nullish() => self.looked_at(test, side, presence),
            None if matches!(other.kind(), AstKind::BooleanLiteral(_)) && Path::of(side).is_none() => {
                self.test(side, None)
            }
            None => self.looked_at(test, side, FactKind::Compared),
        }
    }

    /// `test` finds out something of the `kind` about `subject`.
    fn looked_at(&mut self, test: Node<'p>, subject: Node<'p>, kind: FactKind) {
        let subject = match subject.bare().kind() {
            AstKind::AssignmentExpression(it) => subject.to(it.left.node_id()),
            AstKind::ChainExpression(it) => subject.to(it.expression.node_id()),
            _ => subject.bare(),
        };
        match Path::of(subject).and_then(|it| it.beyond(&self.path)) {
            Some(0) => return self.note(kind, test, subject),
            Some(1) => self.note(FactKind::Discriminated, test, subject),
            _ => {}
        }
        if let Some(inner) =
            subject.access().map(|it| it.object).or(subject.callee()).filter(|_| kind != FactKind::Absent)
        {
            self.optional_links(inner, subject, test);
        }
        let Some((symbol, binder)) = subject.symbol().and_then(|symbol| Some((symbol, symbol.binder()?)))
        else {
            return;
        };
        let depth = binder.value.and_then(Path::of).and_then(|it| it.beyond(&self.path));
        let is_member =
            depth == Some(usize::from(binder.variable().is_some())) && narrowing::is_constant(self.reference);
        let is_sibling =
            self.reference.symbol().and_then(|it| it.binder()).is_some_and(|it| it.node == binder.node);
        if (is_member || is_sibling) && !symbol.is_reassigned() {
            self.through(subject, |this| {
                this.note(FactKind::Discriminated, binder.node, binder.value.unwrap_or(subject))
            });
        }
    }

    /// The value of a constant that stands for a condition.
    fn aliased(&self, name: Node<'p>) -> Option<Node<'p>> {
        let symbol = name.symbol().filter(|it| it.flags().is_const_variable())?;
        symbol.only_value().filter(|it| it.end() <= name.start())
    }

    fn through(&mut self, alias: Node<'p>, search: impl FnOnce(&mut Self)) {
        let outer = self.alias;
        self.alias = outer.or(Some(alias));
        search(self);
        self.alias = outer;
    }
}

fn typeof_operand(node: Node<'_>) -> Option<Node<'_>> {
    node.kind().as_unary_expression().filter(|it| it.operator.is_typeof()).map(|it| node.of(&it.argument))
}
