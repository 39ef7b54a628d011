//! Array literals, and when a literal inside an object, an array or a result keeps its exact type.

use oxc_ast::AstKind;
use oxc_ast::ast::{ArrayExpression, ArrayExpressionElement};

use super::shape::{Arity, Element, Mutability, Shape};
use super::{Node, Type, Types};

impl<'p> Types<'p> {
    /// The type of a value as a property, an element or a result has it.
    pub(super) fn stored(&self, value: Node<'p>) -> Type {
        let ty = self.of_node(value);
        if self.widen(ty) == ty {
            return ty;
        }
        match self.is_constant_context(value)
            || self.expected(value).is_some_and(|it| self.wants_literal(it, ty))
        {
            true => self.regular(ty),
            false => self.widen(ty),
        }
    }

    /// Whether a place of type `expected` tells literals such as those in `ty` apart.
    pub(super) fn wants_literal(&self, expected: Type, ty: Type) -> bool {
        let base = self.alternatives(self.without_literals(ty));
        self.alternatives(expected).into_iter().any(|it| match self.shape(it) {
            Shape::Literal(literal) => {
                self.alternatives(self.base_of(&literal.value)).iter().any(|it| base.contains(it))
            }
            Shape::Template(..) | Shape::Keyof(_) => base.contains(&Type::STRING),
            _ => self.is_generic(it) && self.keeps_literals(it),
        })
    }

    /// Whether a type parameter takes a literal as it is.
    pub(super) fn keeps_literals(&self, variable: Type) -> bool {
        self.is_const_parameter(variable)
            || self.alternatives(self.upper_bound(variable)).iter().any(|&it| self.is_primitive(it))
    }

    /// Whether `as const` or a `const` type parameter reaches the expression.
    pub(super) fn is_constant_context(&self, node: Node<'p>) -> bool {
        let parent = node.parent();
        match parent.kind() {
            AstKind::TSAsExpression(it) => it.type_annotation.is_const_type_reference(),
            AstKind::TSTypeAssertion(it) => it.type_annotation.is_const_type_reference(),
            AstKind::ParenthesizedExpression(_)
            | AstKind::ArrayExpression(_)
            | AstKind::SpreadElement(_)
            | AstKind::ObjectProperty(_)
            | AstKind::ObjectExpression(_) => self.is_constant_context(parent),
            AstKind::CallExpression(_) | AstKind::NewExpression(_) => {
                self.expected(node).is_some_and(|it| self.is_const_parameter(it))
            }
            _ => false,
        }
    }

    pub(super) fn array_literal(&self, node: Node<'p>, array: &ArrayExpression<'p>) -> Type {
        let each = array.elements.iter().map(|it| match it {
            ArrayExpressionElement::SpreadElement(it) => {
                Element { ty: self.of_node(node.of(&it.argument)), arity: Arity::Rest }
            }
            ArrayExpressionElement::Elision(_) => Element { ty: Type::UNDEFINED, arity: Arity::Required },
            other => Element { ty: self.stored(node.to(other.node_id())), arity: Arity::Required },
        });
        let elements: Vec<_> = each.collect();
        let is_tuple = |it: Type| matches!(self.shape(it), Shape::Tuple(..));
        let is_taken_apart = match node.parent().kind() {
            AstKind::VariableDeclarator(it) => it.id.is_array_pattern() && it.type_annotation.is_none(),
            AstKind::AssignmentExpression(it) => it.left.is_assignment_target_pattern(),
            _ => false,
        };
        if self.is_constant_context(node) {
            self.make(Shape::Tuple(elements.into(), Mutability::Readonly))
        } else if is_taken_apart
            || self.expected(node).is_some_and(|it| {
                self.alternatives(it).into_iter().any(|it| {
                    is_tuple(it) || self.alternatives(self.upper_bound(it)).into_iter().any(is_tuple)
                })
            })
        {
            self.make(Shape::Tuple(elements.into(), Mutability::Mutable))
        } else {
            self.array(self.best_common(
                elements.iter().map(|it| if it.arity == Arity::Rest { self.iterated(it.ty) } else { it.ty }),
            ))
        }
    }

    fn is_const_parameter(&self, ty: Type) -> bool {
        matches!(self.shape(ty), Shape::Slot(it) if it.kind().as_ts_type_parameter().is_some_and(|it| it.r#const))
    }
}
