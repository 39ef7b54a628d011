//! The flow of expressions, patterns and declarations.

use oxc_ast::AstKind;

use super::Builder;
use crate::analysis::flow::Event;
use crate::text::TextRange;
use crate::typescript::syntax::{Binder, Node, Spanned};

impl<'p> Builder<'_, 'p> {
    pub(super) fn code(&mut self, node: Node<'p>) {
        match node.kind() {
            _ if node.is_type() => {
                node.descendants().filter(|it| it.is_name()).for_each(|it| self.emit_name(it, Event::Read));
            }
            AstKind::FunctionBody(_) => self.block(&node.statements()),
            AstKind::IdentifierReference(_) if node.is_target() => self.emit_name(node, Event::Write),
            AstKind::IdentifierReference(_) => self.emit_name(node, Event::Read),
            AstKind::BindingIdentifier(_) => self.emit_name(node, Event::Write),
            AstKind::Function(it) if it.is_declaration() => self.statement(node),
            _ if node.is_frame() => self.captures(node, None),
            AstKind::VariableDeclarator(_) => node.binder().iter().for_each(|it| self.declarator(it)),
            AstKind::AssignmentExpression(it) => {
                let (target, value) = (node.to(it.left.node_id()), node.of(&it.right));
                self.assignment(target.unwrapped(), Some(value), it.operator.is_logical());
            }
            AstKind::UpdateExpression(it) => {
                self.assignment(node.to(it.argument.node_id()).unwrapped(), None, false)
            }
            AstKind::LogicalExpression(it) => {
                self.emit(node, Event::Pass);
                self.code(node.of(&it.left));
                self.optionally(|this| this.code(node.of(&it.right)));
                self.emit(node, Event::Pass);
            }
            AstKind::ConditionalExpression(it) => {
                self.emit(node, Event::Pass);
                self.code(node.of(&it.test));
                let tested = self.open.clone();
                self.code(node.of(&it.consequent));
                let taken = std::mem::replace(&mut self.open, tested);
                self.code(node.of(&it.alternate));
                self.open.extend(taken);
                self.emit(node, Event::Pass);
            }
            AstKind::ChainExpression(_) => {
                self.emit(node, Event::Pass);
                self.optionally(|this| node.children().for_each(|it| this.code(it)));
                self.emit(node, Event::Pass);
            }
            AstKind::AssignmentPattern(_)
            | AstKind::AssignmentTargetWithDefault(_)
            | AstKind::AssignmentTargetPropertyIdentifier(_) => {
                self.optionally(|this| node.children().skip(1).for_each(|it| this.code(it)));
                node.children().take(1).for_each(|it| self.code(it));
            }
            kind => {
                if matches!(kind, AstKind::ObjectPattern(_) | AstKind::ArrayPattern(_)) {
                    self.emit(node, Event::Operation);
                }
                node.children().for_each(|it| self.code(it));
                let runs_code = node.callee().is_some()
                    || matches!(
                        kind,
                        AstKind::AwaitExpression(_) | AstKind::YieldExpression(_) | AstKind::SpreadElement(_)
                    );
                if runs_code {
                    self.emit(node, Event::Call);
                } else if node.access().is_some() || converts(kind) {
                    self.emit(node, Event::Operation);
                } else if node.is_expression() {
                    self.emit(node, Event::Pass);
                }
            }
        }
    }

    pub(super) fn parameter(&mut self, parameter: &Binder<'p>) {
        self.optionally(|this| parameter.value.into_iter().for_each(|it| this.code(it)));
        self.code(parameter.pattern);
    }

    /// Notes what a closure does with outer variables: where each stands, or else `at`.
    pub(super) fn captures(&mut self, closure: Node<'p>, at: Option<TextRange>) {
        for name in closure.descendants().filter(|it| it.is_name()) {
            let Some(symbol) = name.symbol().filter(|it| !closure.holds(it.frame())) else { continue };
            let event = if name.is_target() { Event::CaptureWrite } else { Event::Capture };
            self.emit(at.unwrap_or(name.range()), event(symbol.id));
        }
    }

    fn declarator(&mut self, declarator: &Binder<'p>) {
        declarator.annotation.into_iter().for_each(|it| self.code(it.parent()));
        declarator.value.into_iter().for_each(|it| self.code(it));
        if declarator.value.is_some() {
            self.code(declarator.pattern);
        } else if declarator.is_var() {
            // It keeps the value that it has.
        } else if may_stay_unassigned(declarator) {
            self.code(declarator.pattern);
        } else {
            self.emit_name(declarator.pattern, Event::Unbind);
        }
    }

    fn assignment(&mut self, target: Node<'p>, value: Option<Node<'p>>, is_conditional: bool) {
        if target.access().is_some() {
            self.code(target);
        } else if target.is_updated() {
            self.emit_name(target, Event::Read);
        }
        let rest = |this: &mut Self| {
            value.into_iter().for_each(|it| this.code(it));
            match target.access() {
                Some(_) => drop(this.emit(target.parent(), Event::Operation)),
                None => this.code(target),
            }
        };
        if is_conditional { self.optionally(rest) } else { rest(self) }
    }
}

/// Whether the compiler lets the variable be read before it is assigned.
fn may_stay_unassigned(declarator: &Binder<'_>) -> bool {
    let is_definite = declarator.node.kind().as_variable_declarator().is_some_and(|it| it.definite);
    is_definite || declarator.written_type().is_none_or(Node::admits_undefined)
}

/// Whether it makes a text or a number of its operands, which runs their code and may throw.
fn converts(operation: AstKind<'_>) -> bool {
    match operation {
        AstKind::TemplateLiteral(it) => !it.expressions.is_empty(),
        AstKind::UnaryExpression(it) => {
            (it.operator.is_arithmetic() || it.operator.is_bitwise())
                && !it.argument.without_parentheses().is_literal()
        }
        _ => matches!(operation, AstKind::BinaryExpression(_)),
    }
}
