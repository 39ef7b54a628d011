//! What operators do with operands that are objects.

use oxc_ast::AstKind;
use oxc_ast::ast::BinaryOperator;

use super::trace::Tracer;
use super::{callees, typed};
use crate::typescript::syntax::Node;
use crate::typescript::types::Type;

impl<'p> Tracer<'_, '_, 'p> {
    /// What an operator does with its operands, once they have been evaluated.
    pub(super) fn operate(&mut self, operation: Node<'p>) {
        let operands: Vec<_> = operation.children().collect();
        match (operation.kind(), &operands[..]) {
            (AstKind::BinaryExpression(it), &[key, object]) if it.operator.is_in() => {
                self.convert(key);
                self.look_into(object, None);
            }
            (AstKind::BinaryExpression(it), &[value, class]) if it.operator.is_instance_of() => {
                if callees::global_path(class).is_none() {
                    self.run_hook(class, "[Symbol.hasInstance]");
                }
                self.touch(value, Some("__proto__"));
            }
            (AstKind::BinaryExpression(it), _) if it.operator.is_equality() => {
                let is_loose = matches!(it.operator, BinaryOperator::Equality | BinaryOperator::Inequality);
                if is_loose && !operands.iter().any(|it| it.bare().is_nullish()) {
                    operands.into_iter().for_each(|it| self.compute(it));
                }
            }
            (AstKind::BinaryExpression(it), _) if it.operator == BinaryOperator::Addition => {
                operands.into_iter().for_each(|it| self.show(it));
            }
            (AstKind::AssignmentExpression(it), _) if it.operator.is_assign() || it.operator.is_logical() => {
            }
            (AstKind::UnaryExpression(it), _)
                if !it.operator.is_arithmetic() && !it.operator.is_bitwise() => {}
            (AstKind::BinaryExpression(it), _) if !it.operator.is_compare() => {
                // The compiler lets only a number or `any` stand here.
                let types = self.effects.types;
                let is_unchecked =
                    |it: &Node<'p>| it.module.is_javascript() || typed::held(types, *it) != Type::UNRESOLVED;
                operands.into_iter().filter(is_unchecked).for_each(|it| self.compute(it));
            }
            _ => operands.into_iter().for_each(|it| self.compute(it)),
        }
    }

    /// Notes that a value becomes part of a text.
    pub(super) fn show(&mut self, value: Node<'p>) {
        self.inspect(value);
        self.convert(value);
    }

    /// Notes that it becomes a number, as a date does.
    fn compute(&mut self, value: Node<'p>) {
        let types = self.effects.types;
        if !types.is_opaque(types.resolve(types.of_node(value))) {
            self.inspect(value);
        }
        self.convert(value);
    }
}
