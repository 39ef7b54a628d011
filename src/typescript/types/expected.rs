//! The type that the place of an expression asks for.

use oxc_ast::AstKind;
use oxc_ast::ast::{JSXElementName, LogicalOperator};

use super::calls::Stage;
use super::shape::Shape;
use super::signatures::{Invocation, Signature};
use super::{Node, Type, Types};
use crate::typescript::Spanned;

/// Who wants to know, which decides how much of a generic call may be looked at.
#[derive(Clone, Copy)]
enum Asker<'p> {
    /// The expression's own type is being worked out.
    Value,
    /// The parameters of this function are.
    Function(Node<'p>),
    /// Nothing is.
    Outsider,
}

impl<'p> Types<'p> {
    /// The type of the parameter, variable, property or result that the expression's value goes to, with the type
    /// arguments that the call ends up with. `None` if nothing is declared there.
    pub(crate) fn destination(&self, node: Node<'p>) -> Option<Type> {
        self.expect(node, Asker::Outsider)
    }

    /// The contextual type. Type parameters that are still to be inferred are slots in it.
    pub(crate) fn expected(&self, node: Node<'p>) -> Option<Type> {
        self.expect(node, Asker::Value)
    }

    /// The signature that a function expression is expected to have; as an error, `any` or an unresolved type.
    pub(super) fn expected_signature(&self, function: Node<'p>) -> Option<Result<Signature<'p>, Type>> {
        let options = self.alternatives(self.expect(function, Asker::Function(function))?);
        if options.contains(&Type::UNRESOLVED) {
            return Some(Err(Type::UNRESOLVED));
        }
        let count = function.header()?.parameters.items.len();
        let each = options.into_iter().flat_map(|it| self.alternatives(self.upper_bound(it)));
        let all: Vec<_> = each.flat_map(|it| self.signatures(it, Invocation::Call).to_vec()).collect();
        let signature = all.iter().find(|it| self.parameters(it).len() >= count).or(all.first())?;
        let own: Vec<_> = function.type_parameters().map(|it| self.make(Shape::Parameter(it))).collect();
        let signature = if own.is_empty() { signature.clone() } else { self.with_arguments(signature, &own) };
        let settled = signature.bindings.iter().map(|&(from, to)| (from, self.settled(to)));
        Some(Ok(Signature::with(signature.clone(), settled.collect())))
    }

    /// With what each slot falls back on.
    pub(super) fn settled(&self, ty: Type) -> Type {
        let fallbacks = self
            .variables(ty)
            .iter()
            .filter_map(|&it| match self.shape(it) {
                Shape::Slot(parameter) => {
                    let fallback = self
                        .default_of(*parameter)
                        .or_else(|| self.constraint(*parameter))
                        .unwrap_or(Type::UNKNOWN);
                    Some((it, if self.variables(fallback).is_empty() { fallback } else { Type::UNRESOLVED }))
                }
                _ => None,
            })
            .collect::<Vec<_>>();
        self.instantiate(ty, &fallbacks)
    }

    fn expect(&self, node: Node<'p>, asker: Asker<'p>) -> Option<Type> {
        let parent = node.parent();
        let outer = || self.expect(parent, asker);
        let written = |it: &oxc_ast::ast::TSType<'p>| {
            if it.is_const_type_reference() { outer() } else { Some(self.written(node.to(it.node_id()))) }
        };
        if matches!(node.kind(), AstKind::JSXOpeningElement(_)) {
            return self.expected_by_tag(node, asker);
        }
        if let Some(whole) = node.header().and_then(|it| it.whole) {
            return written(whole);
        }
        match parent.kind() {
            AstKind::VariableDeclarator(_)
            | AstKind::PropertyDefinition(_)
            | AstKind::AccessorProperty(_)
            | AstKind::FormalParameter(_) => {
                self.annotated(parent).filter(|_| parent.initializer() == Some(node))
            }
            AstKind::AssignmentPattern(it) if node.is(&it.right) => self.default_target(parent),
            AstKind::AssignmentExpression(it)
                if node.is(&it.right) && (it.operator.is_assign() || it.operator.is_logical()) =>
            {
                let target = parent.to(it.left.node_id());
                let is_evolving = target.symbol().is_some_and(|it| self.evolving(it).is_some());
                let is_declared_here = || {
                    target.member_name().zip(target.receiver()).is_some_and(|((name, _), object)| {
                        self.property(self.of_node(object), &name)
                            .found()
                            .is_some_and(|it| it.declarations.contains(&target))
                    })
                };
                (!is_evolving && !it.left.is_assignment_target_pattern() && !is_declared_here())
                    .then(|| self.unnarrowed(target))
            }
            AstKind::ReturnStatement(_) => self.expected_result(parent.enclosing_function()?, asker),
            AstKind::ArrowFunctionExpression(_) if node.is_arrow_body() => {
                self.expected_result(parent, asker)
            }
            AstKind::YieldExpression(it) if !it.delegate => {
                let function = parent.enclosing_function()?;
                let result = self.written(function.to(function.header()?.result?.node_id()));
                self.constituents(self.resolve(result)).first().copied()
            }
            AstKind::TSAsExpression(it) => written(&it.type_annotation),
            AstKind::TSTypeAssertion(it) => written(&it.type_annotation),
            AstKind::TSSatisfiesExpression(it) => written(&it.type_annotation),
            AstKind::AwaitExpression(_) => outer().map(|it| self.or_promised(it)),
            AstKind::ConditionalExpression(it) if node.is(&it.test) => None,
            AstKind::LogicalExpression(it) if it.operator == LogicalOperator::And && node.is(&it.left) => {
                None
            }
            AstKind::LogicalExpression(it) if it.operator != LogicalOperator::And && node.is(&it.right) => {
                outer().or_else(|| Some(self.of_node(node.of(&it.left))))
            }
            AstKind::SequenceExpression(it) if !it.expressions.last().is_some_and(|it| node.is(it)) => None,
            AstKind::ParenthesizedExpression(_)
            | AstKind::TSNonNullExpression(_)
            | AstKind::ChainExpression(_)
            | AstKind::ConditionalExpression(_)
            | AstKind::LogicalExpression(_)
            | AstKind::SequenceExpression(_)
            | AstKind::JSXExpressionContainer(_) => outer(),
            AstKind::ObjectProperty(_) | AstKind::JSXAttribute(_) if parent.initializer() == Some(node) => {
                let whole = self.expect(parent.parent(), asker)?;
                self.expected_property(
                    self.fitting(whole, parent.parent()),
                    self.declared_name(parent).as_deref(),
                )
            }
            AstKind::JSXElement(it) => self.expected_property(
                self.expect(node.to(it.opening_element.node_id()), asker)?,
                Some("children"),
            ),
            AstKind::SpreadElement(_) if parent.parent().kind().as_object_expression().is_some() => {
                self.expect(parent.parent(), asker)
            }
            AstKind::JSXSpreadAttribute(_) => self.expect(parent.parent(), asker),
            AstKind::ArrayExpression(it) => {
                let plain = it.elements.iter().take_while(|it| !it.is_spread());
                let index = plain.map(|it| it.node_id()).position(|id| id == node.id);
                self.across(outer()?, &|list| {
                    self.list_element(list, index)
                        .or_else(|| Some(self.iterated(list)).filter(|&it| it != Type::UNRESOLVED))
                })
            }
            AstKind::TemplateLiteral(_) if parent.parent().invoked().is_some() => {
                self.expected_by_call(parent.parent(), node, asker)
            }
            AstKind::CallExpression(_) | AstKind::NewExpression(_) => {
                self.expected_by_call(parent, node, asker)
            }
            _ => None,
        }
    }

    /// What a default in a pattern stands in for.
    fn default_target(&self, default: Node<'p>) -> Option<Type> {
        let property = default.parent();
        self.expected_property(self.declared(property.parent()), Some(&self.declared_name(property)?))
    }

    fn expected_by_call(&self, call: Node<'p>, argument: Node<'p>, asker: Asker<'p>) -> Option<Type> {
        let index = call.operands().iter().position(|&it| it == argument)?;
        let stage = match asker {
            Asker::Value => Stage::Before(index),
            Asker::Function(function) => Stage::Function(function.start()),
            Asker::Outsider => Stage::Done,
        };
        let Some(signature) = self.call_at(call, stage) else {
            let callee = self.upper_bound(self.of_node(call.invoked()?));
            return Some(if matches!(self.shape(callee), Shape::Any(_)) { callee } else { Type::UNRESOLVED });
        };
        self.parameter_at(&self.parameters(&signature), index)
    }

    fn expected_by_tag(&self, tag: Node<'p>, asker: Asker<'p>) -> Option<Type> {
        match &tag.kind().as_jsx_opening_element()?.name {
            JSXElementName::Identifier(name) => {
                Some(self.member(self.jsx_type(tag.module, "IntrinsicElements"), &name.name))
            }
            _ => self.expected_by_call(tag, tag, asker),
        }
    }

    fn expected_result(&self, function: Node<'p>, asker: Asker<'p>) -> Option<Type> {
        let header = function.header().filter(|it| !it.is_generator)?;
        let result = match (header.result, asker) {
            (Some(result), _) => self.written(function.to(result.node_id())),
            _ if let Some(call) = function.called() => self.expect(call, asker)?,
            _ => {
                let asker = match asker {
                    Asker::Outsider => asker,
                    _ if self.is_context_sensitive(function) => Asker::Function(function),
                    _ => Asker::Value,
                };
                self.across(self.expect(function, asker)?, &|it| {
                    self.signatures(it, Invocation::Call).first().map(|it| self.result(it))
                })?
            }
        };
        Some(if header.is_async { self.or_promised(self.awaited(result)) } else { result })
    }

    fn or_promised(&self, ty: Type) -> Type {
        self.union([ty, self.standard("PromiseLike", &[ty])])
    }

    fn expected_property(&self, whole: Type, name: Option<&str>) -> Option<Type> {
        self.across(whole, &|object| match name.map(|it| self.property(object, it)) {
            Some(super::Lookup::Found(it)) => Some(self.content(&it)),
            Some(super::Lookup::Unresolved) => Some(Type::UNRESOLVED),
            _ => self
                .index_signature(object, Type::STRING)
                .or_else(|| self.index_signature(object, Type::NUMBER).filter(|_| name.is_none())),
        })
    }

    /// The union of what `part` finds in each object that `whole` may be.
    fn across(&self, whole: Type, part: &dyn Fn(Type) -> Option<Type>) -> Option<Type> {
        let options = self
            .alternatives(self.upper_bound(whole))
            .into_iter()
            .filter(|&it| !self.is_primitive(it) && !it.is_nullish());
        let parts: Vec<_> =
            options.filter_map(|it| if self.is_opaque(it) { Some(it) } else { part(it) }).collect();
        (!parts.is_empty()).then(|| self.union(parts))
    }

    /// The members of a union that the tags spelled out in an object literal allow.
    pub(crate) fn fitting(&self, union: Type, literal: Node<'p>) -> Type {
        if self.alternatives(union).len() < 2 {
            return union;
        }
        let members = self.members(literal, false);
        let tags = members.names.iter().filter_map(|name| {
            let value = members.named(name).first()?.initializer()?;
            let is_plain = value.is_literal() || value.access().is_some_and(|it| it.object.is_name());
            Some((name, is_plain.then(|| self.of_node(value)).filter(|&it| self.literal_of(it).is_some())?))
        });
        let tags: Vec<_> = tags.collect();
        let allows = |object: Type| {
            tags.iter().all(|(name, tag)| {
                self.property(object, name)
                    .found()
                    .is_none_or(|it| self.assignable(*tag, self.content(&it)) != super::Verdict::No)
            })
        };
        Some(self.filter(union, &allows)).filter(|&it| it != Type::NEVER).unwrap_or(union)
    }
}
