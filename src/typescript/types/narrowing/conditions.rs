//! What each kind of test says about the path.

use oxc_ast::AstKind;
use oxc_ast::ast::{BinaryExpression, BinaryOperator, LogicalOperator, SwitchStatement, UnaryOperator};

use super::{Walk, holds_one};
use crate::typescript::Spanned;
use crate::typescript::syntax::Node;
use crate::typescript::types::signatures::Predicate;
use crate::typescript::types::{Invocation, Lookup, Name, Shape, Type};

/// The compiler itself follows a condition through no more constants than this.
const ALIAS_DEPTH: u32 = 5;

impl<'p> Walk<'_, 'p> {
    /// The type once `test` has come out as `truth`.
    pub(super) fn when(&self, test: Node<'p>, truth: bool) -> Type {
        match test.kind() {
            AstKind::BooleanLiteral(it) if it.value != truth => Type::NEVER,
            _ if !holds_one(&self.mentions, test.range()) => self.after(test),
            AstKind::ParenthesizedExpression(it) => self.when(test.of(&it.expression), truth),
            AstKind::UnaryExpression(it) if it.operator.is_not() => self.when(test.of(&it.argument), !truth),
            AstKind::LogicalExpression(it) => {
                let (left, right) = (test.of(&it.left), self.when(test.of(&it.right), truth));
                match it.operator {
                    LogicalOperator::Coalesce => {
                        self.join([self.narrow(self.if_missing(left, false), left, truth, 0), right])
                    }
                    operator if (operator == LogicalOperator::And) == truth => right,
                    _ => self.join([self.when(left, truth), right]),
                }
            }
            _ => self.narrow(self.after(test), test, truth, 0),
        }
    }

    /// The type once `value` has turned out to be, or not to be, `null` or `undefined`.
    pub(super) fn if_missing(&self, value: Node<'p>, is_missing: bool) -> Type {
        self.compared(
            self.after(value),
            value,
            self.types.union([Type::NULL, Type::UNDEFINED]),
            is_missing,
            true,
        )
    }

    /// The type when the case with `test` is picked, or none is.
    pub(super) fn matched(
        &self,
        statement: Node<'p>,
        switch: &SwitchStatement<'p>,
        test: Option<Node<'p>>,
    ) -> Type {
        let subject = statement.of(&switch.discriminant);
        let is_chain = subject.is_true();
        let judge = |ty, case: Node<'p>, truth| {
            if is_chain {
                self.narrow(ty, case, truth, 0)
            } else {
                self.equal(ty, subject, case, truth, false)
            }
        };
        let tests = switch.cases.iter().filter_map(|it| Some(statement.of(it.test.as_ref()?)));
        let failed = tests.take_while(|&it| Some(it) != test).filter(|_| is_chain || test.is_none());
        let rest = failed.fold(self.after(subject), |ty, case| judge(ty, case, false));
        test.map_or(rest, |it| judge(rest, it, true))
    }

    /// The type after a statement that may call an assertion.
    pub(super) fn asserted(&self, call: Node<'p>) -> Type {
        let (types, ty) = (self.types, self.after(call));
        let Some(callee) = call.callee().filter(|&it| types.is_explicit(it) && self.is_mentioned_in(call))
        else {
            return ty;
        };
        let function = types.unnarrowed(callee);
        let is_assertion = |it: &Predicate| it.asserts;
        if !types.signatures(function, Invocation::Call).iter().any(|it| {
            it.node.header().is_some_and(|it| it.result.is_some())
                && types.predicate(it).is_some_and(|it| is_assertion(&it))
        }) {
            let is_open = || {
                types.resolve(ty) == Type::UNKNOWN || types.alternatives(types.without_literals(ty)).len() > 2
            };
            let would_narrow =
                |it: &Node<'p>| self.narrow(ty, *it, true, 0) != ty || self.is_at(*it) && is_open();
            let may_assert = function == Type::UNRESOLVED
                && types.may_be_unread_assertion(callee)
                && call.arguments().first().is_some_and(would_narrow);
            return if may_assert { Type::UNRESOLVED } else { ty };
        }
        match types.resolved_call(call).and_then(|it| types.predicate(&it)).filter(is_assertion) {
            Some(Predicate { ty: None, subject: Some(index), .. }) => {
                call.arguments().get(index).map_or(ty, |&it| self.narrow(ty, it, true, 0))
            }
            Some(predicate) => self.by_predicate(ty, call, &predicate, true),
            None => ty,
        }
    }

    /// In the arguments and keys of `a?.b(...)`, `a` is there.
    pub(super) fn in_chain(&self, node: Node<'p>, ty: Type) -> Type {
        let link = node.parent();
        let head = link.callee().or_else(|| link.receiver()).filter(|&it| it != node);
        if head.is_some() && self.is_checked_by(link) { self.types.non_nullish(ty) } else { ty }
    }

    pub(super) fn is_at(&self, node: Node<'p>) -> bool {
        match node.bare().kind() {
            AstKind::AssignmentExpression(it) if it.operator.is_assign() => {
                self.is_at(node.to(it.left.node_id()))
            }
            _ => self.types.path_of(node).is_some_and(|it| it == self.path),
        }
    }

    /// Whether an argument or the receiver of the call has to do with the path.
    fn is_mentioned_in(&self, call: Node<'p>) -> bool {
        let is_near = |it: &Node<'p>| !it.is_function() && holds_one(&self.mentions, it.range());
        call.arguments().iter().any(is_near)
            || call.callee().and_then(Node::receiver).is_some_and(|it| self.is_at(it))
    }

    /// Whether the expression is a chain with a `?.` directly after the path, or before its end.
    fn is_checked_by(&self, chain: Node<'p>) -> bool {
        let (inner, is_optional) = match chain.kind() {
            AstKind::ChainExpression(it) => (chain.to(it.expression.node_id()), false),
            AstKind::CallExpression(it) => (chain.of(&it.callee), it.optional),
            _ if let Some(access) = chain.access() => (access.object, access.is_optional),
            _ => return false,
        };
        is_optional && self.is_at(inner) || self.is_checked_by(inner)
    }

    /// The property of the path that `node` reads, itself or through a constant.
    fn tag_read_by(&self, node: Node<'p>) -> Option<Name> {
        let node = node.unwrapped();
        if let Some(pattern) = self.pattern.and_then(|it| it.kind().as_object_pattern()) {
            let symbol = node.symbol().filter(|it| !it.is_reassigned())?;
            let own =
                pattern.properties.iter().find(|it| node.to(it.value.node_id()).symbol() == Some(symbol))?;
            return own.key.static_name().map(Name::from);
        }
        if let Some(access) = node.access() {
            return access.name.filter(|_| self.is_at(access.object)).map(Name::from);
        }
        let symbol = node.symbol().filter(|it| it.flags().is_const_variable() && self.writes.is_empty())?;
        let binder = symbol.binder().filter(|it| it.written_type().is_none())?;
        let Some(pattern) = binder.pattern.kind().as_object_pattern() else {
            return self.tag_read_by(binder.value.filter(|it| it.bare().access().is_some())?);
        };
        let own = pattern
            .properties
            .iter()
            .find(|it| it.value.get_identifier_name().is_some_and(|it| it == symbol.name()))?;
        self.is_at(binder.value?).then(|| own.key.static_name().map(Name::from))?
    }

    /// Narrows the path itself, or the union that it is by the property that `subject` reads.
    fn by(&self, ty: Type, subject: Node<'p>, narrow: &dyn Fn(Type) -> Type) -> Type {
        let types = self.types;
        if self.is_at(subject) {
            return narrow(ty);
        }
        let Some(name) = self.tag_read_by(subject) else { return ty };
        // The last alternative of a tagged union can be ruled out too.
        let tagged = types.alternatives(types.upper_bound(self.declared)).into_iter().filter(|&it| {
            let tags = types.alternatives(types.member(it, &name));
            !it.is_nullish() && tags.iter().any(|&it| types.literal_of(it).is_some())
        });
        if types.alternatives(types.upper_bound(ty)).len() < 2 && tagged.count() < 2 {
            return ty;
        }
        let tag = |object: Type| match types.property(object, &name) {
            Lookup::Found(it) => types.content(&it),
            _ if object.is_nullish() => Type::UNDEFINED,
            _ => types.member(ty, &name),
        };
        types.narrow_each(ty, &|object| if narrow(tag(object)) == Type::NEVER { Type::NEVER } else { object })
    }

    fn narrow(&self, ty: Type, test: Node<'p>, truth: bool, aliases: u32) -> Type {
        let (types, test) = (self.types, test.bare());
        let inner =
            |ty, it: &oxc_ast::ast::Expression<'p>, truth| self.narrow(ty, test.of(it), truth, aliases);
        let ty = if truth && self.is_checked_by(test) { types.non_nullish(ty) } else { ty };
        match test.kind() {
            _ if ty == Type::NEVER || ty == Type::UNRESOLVED => ty,
            AstKind::UnaryExpression(it) if it.operator.is_not() => inner(ty, &it.argument, !truth),
            AstKind::LogicalExpression(it) if it.operator != LogicalOperator::Coalesce => {
                let goes_on = it.operator == LogicalOperator::And;
                let both = inner(inner(ty, &it.left, goes_on), &it.right, truth);
                if goes_on == truth { both } else { self.join([inner(ty, &it.left, truth), both]) }
            }
            AstKind::SequenceExpression(it) => it.expressions.last().map_or(ty, |it| inner(ty, it, truth)),
            AstKind::BinaryExpression(it) => self.by_operator(ty, test, it, truth),
            AstKind::PrivateInExpression(it) if self.is_at(test.of(&it.right)) => {
                let class = test.ancestors().find(|it| it.kind().as_class().is_some());
                class.map_or(ty, |it| {
                    types.keep_kind(
                        ty,
                        types.applied(types.parts(it)[0], &vec![Type::ANY; it.type_parameters().count()]),
                        truth,
                        true,
                    )
                })
            }
            AstKind::ChainExpression(it) if test.to(it.expression.node_id()).callee().is_some() => {
                self.by_call(ty, test.to(it.expression.node_id()), truth)
            }
            AstKind::CallExpression(_) => self.by_call(ty, test, truth),
            AstKind::IdentifierReference(_)
                if let Some(value) = self.condition_in(test).filter(|_| aliases < ALIAS_DEPTH) =>
            {
                self.narrow(ty, value, truth, aliases + 1)
            }
            _ => self.by(ty, test, &|it| if truth { types.truthy(it) } else { types.falsy(it) }),
        }
    }

    /// The condition that a constant holds, if what it says of the path is still so.
    fn condition_in(&self, name: Node<'p>) -> Option<Node<'p>> {
        let symbol = name.symbol().filter(|it| {
            it.flags().is_const_variable() && Some(*it) != self.path.root && self.writes.is_empty()
        })?;
        let value = symbol.own_binder().filter(|it| it.written_type().is_none())?.value?;
        let root = self.path.root.map_or_else(|| self.types.this_at(name), |it| self.types.of_symbol(it));
        let is_fixed = self.path.names.iter().try_fold(root, |object, name| {
            self.types
                .property(object, name)
                .found()
                .filter(|it| it.is_readonly)
                .map(|it| self.types.content(&it))
        });
        is_fixed.and(Some(value))
    }

    fn by_operator(&self, ty: Type, test: Node<'p>, binary: &BinaryExpression<'p>, truth: bool) -> Type {
        let (types, left, right) = (self.types, test.of(&binary.left), test.of(&binary.right));
        match binary.operator {
            BinaryOperator::Instanceof => {
                let ty = if truth && self.is_checked_by(left) { types.non_nullish(ty) } else { ty };
                if self.is_at(left) { types.keep_instances(ty, types.of_node(right), truth) } else { ty }
            }
            BinaryOperator::In if self.is_at(right) => {
                types.keep_with_key(ty, types.resolve(types.of_node(left)), truth)
            }
            operator if operator.is_equality() => {
                let is_equal =
                    truth == matches!(operator, BinaryOperator::Equality | BinaryOperator::StrictEquality);
                let is_loose = matches!(operator, BinaryOperator::Equality | BinaryOperator::Inequality);
                self.equal(self.equal(ty, left, right, is_equal, is_loose), right, left, is_equal, is_loose)
            }
            _ => ty,
        }
    }

    fn equal(&self, ty: Type, subject: Node<'p>, other: Node<'p>, is_equal: bool, is_loose: bool) -> Type {
        let (types, subject) = (self.types, subject.bare());
        match (subject.kind(), other.bare().kind()) {
            _ if !holds_one(&self.mentions, subject.range()) => ty,
            (AstKind::UnaryExpression(it), _) if it.operator == UnaryOperator::Typeof => {
                let (operand, Some((kind, _))) = (subject.of(&it.argument), other.bare().member_name())
                else {
                    return ty;
                };
                let ty = if self.is_checked_by(operand) && (kind != "undefined") == is_equal {
                    types.non_nullish(ty)
                } else {
                    ty
                };
                self.by(ty, operand, &|it| types.keep_typeof(it, &kind, is_equal))
            }
            (AstKind::CallExpression(_), AstKind::BooleanLiteral(it)) => {
                self.narrow(ty, subject, it.value == is_equal, 0)
            }
            _ if self.is_at(subject)
                || self.is_checked_by(subject)
                || self.tag_read_by(subject).is_some() =>
            {
                self.compared(ty, subject, types.of_node(other), is_equal, is_loose)
            }
            _ => ty,
        }
    }

    fn compared(&self, ty: Type, subject: Node<'p>, value: Type, is_equal: bool, is_loose: bool) -> Type {
        let (types, values) = (self.types, self.types.alternatives(value));
        let is_absence = |it: &Type| *it == Type::UNDEFINED || is_loose && it.is_nullish();
        let is_present = if is_equal {
            !values.iter().any(|it| is_absence(it) || types.is_opaque(*it))
        } else {
            values.iter().all(is_absence)
        };
        let ty = if is_present && self.is_checked_by(subject) { types.non_nullish(ty) } else { ty };
        self.by(ty, subject, &|it| types.keep_equal(it, value, is_equal, is_loose))
    }

    fn by_call(&self, ty: Type, call: Node<'p>, truth: bool) -> Type {
        let types = self.types;
        let is_subject =
            |it: &Node<'p>| self.is_at(*it) || self.is_checked_by(*it) || self.tag_read_by(*it).is_some();
        let (Some(callee), is_argument) = (call.callee(), call.arguments().iter().any(is_subject)) else {
            return ty;
        };
        if !is_argument && !callee.receiver().is_some_and(|it| self.is_at(it)) {
            return ty;
        }
        let function = types.non_nullish(types.of_node(callee));
        if function == Type::UNRESOLVED && is_argument {
            // It may be a predicate.
            return if matches!(types.shape(types.resolve(ty)), Shape::Union(_) | Shape::Unknown) {
                Type::UNRESOLVED
            } else {
                ty
            };
        }
        let may_narrow =
            types.signatures(function, Invocation::Call).iter().any(|it| types.predicate(it).is_some());
        let predicate = may_narrow.then(|| types.predicate(&types.resolved_call(call)?)).flatten();
        predicate.filter(|it| !it.asserts).map_or(ty, |it| self.by_predicate(ty, call, &it, truth))
    }

    fn by_predicate(&self, ty: Type, call: Node<'p>, predicate: &Predicate, truth: bool) -> Type {
        let subject = predicate
            .subject
            .map_or_else(|| call.callee()?.receiver(), |index| call.arguments().get(index).copied());
        let Some((subject, kind)) = subject.zip(predicate.ty) else { return ty };
        let ty = if truth && self.is_checked_by(subject) { self.types.non_nullish(ty) } else { ty };
        self.by(ty, subject, &|it| self.types.keep_kind(it, kind, truth, false))
    }
}
