//! Turns the operator or the loop test that guards an expression into a statement.

use oxc_ast::AstKind;
use oxc_ast::ast::{BinaryOperator, LogicalOperator};

use super::{Lines, Mover, Patch, Room, extent};
use crate::text::{Snippet, TextRange};
use crate::typescript::effects::{LeadUp, typed};
use crate::typescript::flow::narrowing::Path;
use crate::typescript::syntax::precedence::{Level, Phrase};
use crate::typescript::syntax::{Node, Spanned, layout};

/// What a statement does with its expression.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Effect,
    Result,
    /// That of an `if` without an `else`.
    Condition,
}

struct Unfolder<'a, 't, 'p> {
    mover: &'a Mover<'t, 'p>,
    value: Node<'p>,
    purpose: Purpose,
}

/// Takes away the outermost guard of `value`, if all its guards can go.
pub(crate) fn once<'p>(
    mover: &Mover<'_, 'p>,
    patch: &mut Patch<'p>,
    room: Room<'p>,
    value: Node<'p>,
) -> bool {
    let anchor = room.anchor;
    let (top, purpose) = match anchor.kind() {
        _ if anchor.is_arrow_body() => (Some(anchor), Purpose::Result),
        AstKind::ExpressionStatement(_) => (anchor.operand(), Purpose::Effect),
        AstKind::ReturnStatement(_) => (anchor.operand(), Purpose::Result),
        AstKind::IfStatement(it) if it.alternate.is_none() => (anchor.operand(), Purpose::Condition),
        AstKind::WhileStatement(it) => (Some(anchor.of(&it.test)), Purpose::Condition),
        AstKind::ForStatement(it) => (it.test.as_ref().map(|it| anchor.of(it)), Purpose::Condition),
        _ => return false,
    };
    let Some(top) = top.filter(|it| it.holds(value)) else { return false };
    let unfolder = Unfolder { mover, value, purpose };
    if anchor.is_loop() {
        return unfolder.is_free_in(top) && unfolder.open_loop(patch, anchor, top);
    }
    if unfolder.is_free_in(top)
        || !unfolder.can_free(top)
        || top.has_comments() && !unfolder.keeps_comments(top)
    {
        return false;
    }
    let lines = unfolder.unfolded(patch, anchor, top.bare());
    room.replace(patch, lines);
    true
}

impl<'p> Unfolder<'_, '_, 'p> {
    fn is_free_in(&self, expression: Node<'p>) -> bool {
        LeadUp::within(self.mover.types, expression, self.value).guards.is_empty()
    }

    fn can_free(&self, expression: Node<'p>) -> bool {
        let expression = expression.bare();
        match expression.kind() {
            _ if self.is_free_in(expression) => true,
            AstKind::ConditionalExpression(_) if self.purpose != Purpose::Condition => {
                expression.children().skip(1).any(|child| child.holds(self.value) && self.can_free(child))
            }
            AstKind::LogicalExpression(it) => {
                let (head, tail) = self.split(expression);
                let is_supported = match self.purpose {
                    _ if it.operator.is_coalesce() => false,
                    Purpose::Effect => true,
                    Purpose::Result => head.is_some_and(|it| {
                        self.is_boolean(it) || Path::of(it).is_some_and(|it| it.is_variable())
                    }),
                    Purpose::Condition => it.operator.is_and(),
                };
                let is_last = tail.end() == expression.end();
                is_supported && head.is_some() && (self.is_free_in(tail) || is_last && self.can_free(tail))
            }
            _ => false,
        }
    }

    /// Whether no comment stands between the operands that are to be parted.
    fn keeps_comments(&self, top: Node<'p>) -> bool {
        let (head, tail) = self.split(top.bare());
        let parts: Vec<_> = match head {
            Some(head) => vec![head.range(), tail.range().cover_offset(top.bare().end())],
            None => top.bare().children().map(Spanned::range).collect(),
        };
        layout::keeps_comments(top, &parts)
    }

    /// The operands of a chain of one operator that come before that with the value, and that one.
    fn split(&self, chain: Node<'p>) -> (Option<Node<'p>>, Node<'p>) {
        let Some(logical) = chain.kind().as_logical_expression() else { return (None, chain) };
        let (left, right) = (chain.of(&logical.left), chain.of(&logical.right));
        if right.holds(self.value) {
            (Some(left), right)
        } else if left.kind().as_logical_expression().is_some_and(|it| it.operator == logical.operator) {
            self.split(left)
        } else {
            (None, left)
        }
    }

    fn unfolded(&self, patch: &Patch<'p>, anchor: Node<'p>, top: Node<'p>) -> Lines<'p> {
        let lines = || self.mover.lines(top.module);
        let outcome = |phrase: Phrase| {
            let mut lines = lines();
            match anchor.kind() {
                AstKind::IfStatement(it) => {
                    let body = TextRange::new(it.consequent.start(), extent(anchor).end());
                    let rest =
                        top.module.copy(body).reindented(top.module.source.indentation(anchor.start()), "");
                    lines.push(Snippet::from("if (").then(phrase.code).then(") ").then(rest));
                }
                _ if self.purpose == Purpose::Result => lines.give_back(phrase),
                _ => lines.statement(phrase.statement()),
            }
            lines
        };
        let branch = |test: Phrase, body: Lines<'p>| {
            Snippet::from("if (").then(test.code).then(") ").then(body.block())
        };
        let mut all = lines();
        if let Some(it) = top.kind().as_conditional_expression() {
            let [test, yes, no] =
                [&it.test, &it.consequent, &it.alternate].map(|it| patch.phrase(top.of(it)));
            if self.purpose == Purpose::Result {
                all.push(branch(test, outcome(yes)));
                all.extend(outcome(no));
            } else {
                all.push(branch(test, outcome(yes)).then(" else ").then(outcome(no).block()));
            }
        } else if let (Some(it), (Some(head), first)) = (top.kind().as_logical_expression(), self.split(top))
        {
            let is_and = it.operator == LogicalOperator::And;
            let is_last = first.end() == top.end();
            let tail = if is_last {
                patch.phrase(first)
            } else {
                Phrase::new(patch.code(first.range().cover_offset(top.end())), Level::of(top))
            };
            let test = |is_true| if is_true { patch.phrase(head) } else { negated(patch, head) };
            if self.purpose == Purpose::Result {
                let short = if self.is_boolean(head) {
                    Phrase::name(if is_and { "false" } else { "true" })
                } else {
                    patch.phrase(head)
                };
                all.push(branch(test(!is_and), outcome(short)));
                all.extend(outcome(tail));
            } else {
                all.push(branch(test(is_and), outcome(tail)));
            }
        }
        all
    }

    /// Moves the test into the body.
    fn open_loop(&self, patch: &mut Patch<'p>, statement: Node<'p>, test: Node<'p>) -> bool {
        let Some(body) = statement.children().last() else { return false };
        let is_block = matches!(body.kind(), AstKind::BlockStatement(_));
        let declared = |it: Node<'p>| {
            it.symbol().is_some()
                && !it.is_name()
                && test.descendants().any(|name| name.is_name() && name.text() == it.text())
        };
        if body.descendants().any(declared) || is_block && body.statements().is_empty() {
            return false;
        }
        let mut lines = self.mover.lines(test.module);
        lines.statement(Snippet::from("if (").then(negated(patch, test).code).then(") break"));
        Room { anchor: body.statements().first().copied().unwrap_or(body) }.insert(patch, lines);
        patch.write_text(
            test,
            if matches!(statement.kind(), AstKind::WhileStatement(_)) { "true" } else { "" },
        );
        true
    }

    fn is_boolean(&self, test: Node<'p>) -> bool {
        match test.bare().kind() {
            AstKind::UnaryExpression(it) => it.operator.is_not(),
            AstKind::BinaryExpression(it) => {
                it.operator.is_equality() || it.operator.is_compare() || it.operator.is_relational()
            }
            AstKind::LogicalExpression(_) => test.bare().children().all(|child| self.is_boolean(child)),
            _ => typed::is_boolean(self.mover.types, test),
        }
    }
}

pub(crate) fn negated<'p>(patch: &Patch<'p>, test: Node<'p>) -> Phrase {
    let test = test.bare();
    match test.kind() {
        AstKind::UnaryExpression(it) if it.operator.is_not() => patch.phrase(test.of(&it.argument)),
        AstKind::BinaryExpression(it)
            if let Some(inverse) = it.operator.equality_inverse_operator().map(BinaryOperator::as_str) =>
        {
            let between = TextRange::new(it.left.end(), it.right.start());
            let mut flipped = patch.clone();
            flipped
                .write_indented(between, test.module.copy(between).replaced(it.operator.as_str(), inverse));
            flipped.phrase(test)
        }
        _ => patch.phrase(test).negated(),
    }
}
