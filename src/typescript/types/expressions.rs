//! The type of each kind of expression.

use std::rc::Rc;

use oxc_ast::AstKind;
use oxc_ast::ast::{BinaryOperator, Expression, LogicalOperator, TSType, UnaryOperator};

use super::relation::Verdict;
use super::shape::{Origin, Shape, Value};
use super::{Lookup, Node, Type, Types};
use crate::typescript::Space;
use crate::typescript::modules::Meaning;

impl<'p> Types<'p> {
    /// With narrowing. A literal's type is fresh: [`Self::widen`] gives that of a `let` that starts with it.
    pub(crate) fn of_node(&self, node: Node<'p>) -> Type {
        self.questions.turn_to(node);
        self.ask(&self.tables.expressions, node, || self.compute(node))
    }

    /// The type that a name or a member access has before any narrowing.
    pub(crate) fn unnarrowed(&self, node: Node<'p>) -> Type {
        match node.kind() {
            AstKind::IdentifierReference(it) => match (self.entity(node, Space::VALUE), it.name.as_str()) {
                (Meaning::Global, "undefined") => Type::UNDEFINED,
                (Meaning::Global, "arguments") => self.standard("IArguments", &[]),
                (entity, _) => self.of_entity(entity),
            },
            AstKind::ThisExpression(_) => self.this_at(node),
            AstKind::ComputedMemberExpression(it) => {
                let (object, key) = (self.of_node(node.of(&it.object)), node.of(&it.expression));
                self.unchecked(node, self.element_read(object, key), object, || self.of_node(key))
            }
            AstKind::TSQualifiedName(it) => {
                self.member(self.of_node(node.to(it.left.node_id())), &it.right.name)
            }
            _ => match node.receiver().zip(node.member_name()) {
                Some((object, (name, _))) if object.bare().text() == "globalThis" => {
                    self.of_entity(self.global(&name, Space::VALUE))
                }
                Some((object, (name, _))) => {
                    let object = self.of_node(object);
                    self.unchecked(node, self.member(object, &name), object, || {
                        self.string(&name, false, None)
                    })
                }
                None => self.of_node(node),
            },
        }
    }

    /// One type for several values, without the members that others cover.
    pub(super) fn best_common(&self, types: impl IntoIterator<Item = Type>) -> Type {
        let union = self.union(types);
        let Shape::Union(members) = self.shape(union) else { return union };
        let is_object = |it: Type| !self.is_primitive(self.resolve(it)) && !it.is_nullish();
        let is_literal = |it: Type| matches!(self.shape(it), Shape::Object(node, _) if node.kind().as_object_expression().is_some());
        let mut kept = members.to_vec();
        kept.retain(|&it| it != Type::UNDEFINED || !members.contains(&Type::VOID));
        for &own in members.iter().rev().filter(|&&it| is_object(it) && members.len() <= 12) {
            let covers = |other: Type| match is_literal(own) && is_literal(other) {
                true => self.keys(own) == self.keys(other) && self.assignable(own, other) == Verdict::Yes,
                false if matches!(self.shape(own), Shape::Instance(it, _) if it.kind().as_class().is_some()) => {
                    matches!(self.shape(self.resolve(other)), Shape::Instance(base, _) if self.as_base(own, *base).is_some())
                        && self.assignable(own, other) == Verdict::Yes
                }
                false => {
                    is_object(other)
                        && !is_literal(other)
                        && other != Type::EMPTY
                        && self.assignable(own, other) == Verdict::Yes
                }
            };
            if kept.iter().any(|&other| other != own && covers(other)) {
                self.note_comparison(own, self.union(kept.iter().copied().filter(|&it| it != own)));
                kept.retain(|&it| it != own);
            }
        }
        self.union(kept)
    }

    fn compute(&self, node: Node<'p>) -> Type {
        let of = |it: &Expression<'p>| self.of_node(node.of(it));
        let cast = |value: &Expression<'p>, to: &TSType<'p>| match to.is_const_type_reference() {
            true => self.regular(of(value)),
            false => self.keeping_origin(self.written(node.to(to.node_id())), Some(node.of(value))),
        };
        match node.kind() {
            AstKind::BooleanLiteral(it) => self.literal(Value::Boolean(it.value), true),
            AstKind::NullLiteral(_) => Type::NULL,
            AstKind::NumericLiteral(it) => self.literal(Value::Number(it.value.to_string().into()), true),
            AstKind::BigIntLiteral(it) => self.literal(Value::BigInt(it.value.as_str().into()), true),
            AstKind::StringLiteral(it) => self.string(&it.value, true, Some(node)),
            AstKind::RegExpLiteral(_) => self.standard("RegExp", &[]),
            AstKind::TemplateLiteral(_) if node.parent().kind().as_tagged_template_expression().is_some() => {
                self.standard("TemplateStringsArray", &[])
            }
            AstKind::TemplateLiteral(it) => match it.single_quasi() {
                Some(text) => self.string(&text, true, Some(node)),
                None if self.is_constant_context(node) => Type::UNRESOLVED,
                None => Type::STRING,
            },
            AstKind::IdentifierReference(_)
            | AstKind::ThisExpression(_)
            | AstKind::StaticMemberExpression(_)
            | AstKind::PrivateFieldExpression(_)
            | AstKind::ComputedMemberExpression(_) => self.narrowed(node),
            AstKind::TSQualifiedName(_) | AstKind::JSXMemberExpression(_) => self.unnarrowed(node),
            AstKind::Super(_) => self.super_at(node),
            AstKind::ArrayExpression(it) => self.array_literal(node, it),
            AstKind::ObjectExpression(_) | AstKind::JSXOpeningElement(_) => {
                self.make(Shape::Object(node, Rc::from([])))
            }
            AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) => {
                self.make(Shape::Function(node, Rc::from([])))
            }
            AstKind::Class(_) => self.make(Shape::Class(node)),
            AstKind::JSXElement(_) | AstKind::JSXFragment(_) => self.jsx_type(node.module, "Element"),
            AstKind::JSXExpressionContainer(it) => self.of_node(node.to(it.expression.node_id())),
            AstKind::CallExpression(it) if it.is_require_call() && node.module.is_javascript() => {
                self.of_entity(self.imported(node))
            }
            AstKind::CallExpression(_) | AstKind::NewExpression(_) | AstKind::TaggedTemplateExpression(_) => {
                self.call_result(node)
            }
            AstKind::ImportExpression(_) => self.promise(self.of_entity(self.imported(node))),
            AstKind::AwaitExpression(it) => self.awaited(of(&it.argument)),
            AstKind::ChainExpression(it) => {
                let end = node.to(it.expression.node_id());
                if self.may_stop_early(end) {
                    self.or_undefined(self.of_node(end))
                } else {
                    self.of_node(end)
                }
            }
            AstKind::ParenthesizedExpression(it) => of(&it.expression),
            AstKind::TSSatisfiesExpression(it) => of(&it.expression),
            AstKind::TSAsExpression(it) => cast(&it.expression, &it.type_annotation),
            AstKind::TSTypeAssertion(it) => cast(&it.expression, &it.type_annotation),
            AstKind::TSNonNullExpression(it) => self.non_nullish(of(&it.expression)),
            AstKind::SequenceExpression(it) => it.expressions.last().map_or(Type::UNRESOLVED, of),
            AstKind::ConditionalExpression(it) => self.best_common([of(&it.consequent), of(&it.alternate)]),
            AstKind::LogicalExpression(it) => self.logical(it.operator, of(&it.left), &|| of(&it.right)),
            AstKind::PrivateInExpression(_) => Type::BOOLEAN,
            AstKind::UpdateExpression(it) => {
                self.arithmetic(&[self.unnarrowed(node.to(it.argument.node_id()))])
            }
            AstKind::UnaryExpression(it) => match (it.operator, &it.argument) {
                (UnaryOperator::UnaryNegation, Expression::NumericLiteral(it)) => {
                    self.literal(Value::Number((0.0 - it.value).to_string().into()), true)
                }
                (UnaryOperator::UnaryPlus, _) => Type::NUMBER,
                (UnaryOperator::UnaryNegation | UnaryOperator::BitwiseNot, value) => {
                    self.arithmetic(&[of(value)])
                }
                (UnaryOperator::Typeof, _) => {
                    let names = [
                        "string",
                        "number",
                        "bigint",
                        "boolean",
                        "symbol",
                        "undefined",
                        "object",
                        "function",
                    ];
                    self.union(names.map(|it| self.string(it, false, None)))
                }
                (UnaryOperator::Void, _) => Type::UNDEFINED,
                (UnaryOperator::LogicalNot | UnaryOperator::Delete, _) => Type::BOOLEAN,
            },
            AstKind::BinaryExpression(it) => self.binary(it.operator, &|| [of(&it.left), of(&it.right)]),
            AstKind::AssignmentExpression(it) => {
                let old = || self.unnarrowed(node.to(it.left.node_id()));
                match (it.operator.to_logical_operator(), it.operator.to_binary_operator()) {
                    (Some(operator), _) => self.logical(operator, old(), &|| of(&it.right)),
                    (_, Some(operator)) => self.binary(operator, &|| [old(), of(&it.right)]),
                    _ => of(&it.right),
                }
            }
            _ => Type::UNRESOLVED,
        }
    }

    /// An `any` that is written for a value from outside still tells where that comes from.
    pub(super) fn keeping_origin(&self, written: Type, value: Option<Node<'p>>) -> Type {
        let given =
            value.filter(|_| self.traced.is_some() && self.is_top(written)).map(|it| self.of_node(it));
        given
            .filter(|&it| matches!(self.shape(it), Shape::Any(Origin::Library | Origin::Parsed)))
            .unwrap_or(written)
    }

    /// Under `noUncheckedIndexedAccess`, what is read from an array or by an index signature may be missing.
    pub(super) fn unchecked(
        &self,
        read: Node<'p>,
        found: Type,
        object: Type,
        key: impl FnOnce() -> Type,
    ) -> Type {
        if !self.program.config(read.module).is_on("noUncheckedIndexedAccess")
            || read.is_target() && !read.is_updated()
        {
            return found;
        }
        let objects = self.alternatives(self.upper_bound(self.non_nullish(object)));
        let may_miss = |key: Type| match self.key_name(key) {
            Some(name) => objects.iter().any(|it| matches!(self.property(*it, &name), Lookup::Absent)),
            None => key == Type::NUMBER || key == Type::STRING,
        };
        if self.alternatives(key()).into_iter().any(may_miss) { self.or_undefined(found) } else { found }
    }

    fn element_read(&self, object: Type, key: Node<'p>) -> Type {
        // `T[K]` is no `NonNullable<T>[K]`.
        let plain = self.filter(object, &|it| !it.is_nullish());
        let (object, index) = (self.non_nullish(object), self.of_node(key));
        if self.resolve(index) == Type::SYMBOL
            || key.bare().receiver().is_some_and(|it| it.bare().text() == "Symbol")
        {
            return self.computed_name(key.bare()).map_or(Type::UNRESOLVED, |it| self.member(object, &it));
        }
        let is_any = matches!(self.shape(self.resolve(index)), Shape::Any(_));
        let is_plain_key = |it: &Type| *it == Type::NUMBER || *it == Type::STRING;
        let is_keyed = self.is_generic(self.resolve(index))
            && (matches!(self.shape(self.resolve(plain)), Shape::Mapped(..))
                || !self.alternatives(self.upper_bound(index)).iter().all(is_plain_key));
        match is_keyed {
            true => self.indexed(plain, index),
            false => self.indexed(
                self.upper_bound(object),
                if is_any { Type::NUMBER } else { self.upper_bound(index) },
            ),
        }
    }

    /// Whether a `?.` in this chain meets something that may be missing.
    fn may_stop_early(&self, link: Node<'p>) -> bool {
        let (inner, is_optional) = match link.kind() {
            AstKind::CallExpression(it) => (link.of(&it.callee), it.optional),
            AstKind::TSNonNullExpression(it) => (link.of(&it.expression), false),
            _ if let Some(access) = link.access() => (access.object, access.is_optional),
            _ => return false,
        };
        is_optional
            && self.alternatives(self.upper_bound(self.of_node(inner))).iter().any(|it| it.is_nullish())
            || self.may_stop_early(inner)
    }

    fn logical(&self, operator: LogicalOperator, left: Type, right: &dyn Fn() -> Type) -> Type {
        let is_sure = |rest: Type| rest == Type::NEVER && !self.is_generic(self.resolve(left));
        match operator {
            LogicalOperator::Coalesce
                if is_sure(self.filter(left, &|it| it.is_nullish() || self.is_opaque(it))) =>
            {
                left
            }
            LogicalOperator::Or if is_sure(self.falsy(left)) => left,
            LogicalOperator::Coalesce => self.best_common([self.non_nullish(left), right()]),
            LogicalOperator::Or if self.falsy(left) == Type::NEVER => left,
            LogicalOperator::Or => self.best_common([self.truthy(left), right()]),
            LogicalOperator::And => {
                let falsy = self.alternatives(self.falsy(left)).into_iter().map(|it| match it {
                    Type::STRING => self.string("", false, None),
                    Type::NUMBER => self.literal(Value::Number("0".into()), false),
                    _ if self.is_generic(it) => Type::NEVER,
                    _ => it,
                });
                self.union(falsy.chain([right()]))
            }
        }
    }

    fn binary(&self, operator: BinaryOperator, operands: &dyn Fn() -> [Type; 2]) -> Type {
        if operator.is_equality() || operator.is_compare() || operator.is_relational() {
            return Type::BOOLEAN;
        }
        let operands = operands();
        let is =
            |ty: Type, base| !self.is_opaque(self.resolve(ty)) && self.assignable(ty, base) == Verdict::Yes;
        match operator {
            BinaryOperator::Addition if operands.iter().any(|&it| is(it, Type::STRING)) => Type::STRING,
            BinaryOperator::Addition => {
                let shared = [Type::NUMBER, Type::BIGINT]
                    .into_iter()
                    .find(|&base| operands.iter().all(|&it| is(it, base)));
                let any = operands.into_iter().find(|&it| matches!(self.shape(it), Shape::Any(_)));
                shared.or(any.filter(|_| !operands.contains(&Type::UNRESOLVED))).unwrap_or(Type::UNRESOLVED)
            }
            _ => self.arithmetic(&operands),
        }
    }

    fn arithmetic(&self, operands: &[Type]) -> Type {
        let is_big = |it: &Type| {
            !self.is_opaque(self.resolve(*it)) && self.assignable(*it, Type::BIGINT) == Verdict::Yes
        };
        match () {
            () if operands.iter().all(|&it| it == Type::UNRESOLVED) => Type::UNRESOLVED,
            () if operands.iter().any(is_big) => Type::BIGINT,
            () => Type::NUMBER,
        }
    }
}
