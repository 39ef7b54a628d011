//! Finds each place in a statement where a value goes from one type to another.

use oxc_ast::AstKind;
use oxc_ast::ast::{ComputedMemberExpression, Expression};

use super::graph::{Graph, Mark};
use crate::typescript::Spanned;
use crate::typescript::syntax::{Node, nodes};
use crate::typescript::types::{Arity, Element, Invocation, Shape, Signature, Type, Value};

const ENUM_KEY: &str = "the value of an enum's member is its key here";

impl<'p> Graph<'_, 'p> {
    pub(super) fn scan(&mut self, statement: Node<'p>) {
        for node in statement.descendants() {
            self.visit(node);
        }
        self.read_notes();
    }

    fn visit(&mut self, node: Node<'p>) {
        let types = self.types;
        let of = |it: &Expression<'p>| types.of_node(node.of(it));
        match node.kind() {
            AstKind::VariableDeclarator(_)
            | AstKind::PropertyDefinition(_)
            | AstKind::AccessorProperty(_)
            | AstKind::FormalParameter(_) => self.flow(node.initializer()),
            AstKind::AssignmentExpression(it) => {
                self.flow(Some(node.of(&it.right)));
                self.visit_assignment(node.to(it.left.node_id()))
            }
            AstKind::ForOfStatement(it) => self.visit_assignment(node.to(it.left.node_id())),
            AstKind::AssignmentPattern(it) => {
                let (default, pattern) = (node.of(&it.right), node.to(it.left.node_id()));
                self.relate_at(default, types.of_node(default), types.declared(pattern));
                self.flow(Some(default))
            }
            AstKind::ReturnStatement(_) => {
                self.flow(node.operand());
                self.visit_generator_result(node)
            }
            AstKind::YieldExpression(it)
                if let Some(inner) = it.argument.as_ref().filter(|_| it.delegate) =>
            {
                self.visit_delegation(node.of(inner))
            }
            AstKind::ArrowFunctionExpression(it) => self.flow(it.get_expression().map(|it| node.of(it))),
            AstKind::YieldExpression(it) => self.flow(it.argument.as_ref().map(|it| node.of(it))),
            AstKind::ThrowStatement(it) => self.relate_at(node, of(&it.argument), Type::UNKNOWN),
            AstKind::TSSatisfiesExpression(it) => self.flow(Some(node.of(&it.expression))),
            AstKind::TSAsExpression(_) | AstKind::TSTypeAssertion(_) => {
                let (from, to) = (types.of_node(node.unwrapped()), types.of_node(node));
                if !types.is_top(to) || types.alternatives(from).iter().any(|&it| !types.is_primitive(it)) {
                    self.relate_at(node.unwrapped(), from, to);
                }
            }
            AstKind::JSXExpressionContainer(it) if node.parent().kind().as_jsx_element().is_some() => {
                self.flow(Some(node.to(it.expression.node_id())).filter(|it| it.is_expression()));
            }
            AstKind::CallExpression(_)
            | AstKind::NewExpression(_)
            | AstKind::TaggedTemplateExpression(_)
            | AstKind::JSXOpeningElement(_) => self.visit_call(node),
            AstKind::BinaryExpression(it) if it.operator.is_equality() => {
                self.compare(of(&it.left), of(&it.right));
                self.compare_objects(node, of(&it.left), of(&it.right))
            }
            AstKind::BinaryExpression(it) if it.operator.is_arithmetic() => {
                [&it.left, &it.right].into_iter().for_each(|it| self.as_text(node.of(it)))
            }
            AstKind::TemplateLiteral(it) => it.expressions.iter().for_each(|it| self.as_text(node.of(it))),
            AstKind::SwitchStatement(it) => {
                it.cases
                    .iter()
                    .filter_map(|it| it.test.as_ref())
                    .for_each(|case| self.compare(of(&it.discriminant), of(case)));
            }
            AstKind::ComputedMemberExpression(it) if nodes::string_value(&it.expression).is_none() => {
                self.visit_lookup(node, it)
            }
            AstKind::ForInStatement(it) => self.visit_enumeration(node, node.of(&it.right)),
            _ if node.key().is_some_and(|it| {
                it.is_member_expression()
                    && self.is_enum_value(types.resolve(types.of_node(node.to(it.node_id()))))
            }) =>
            {
                let declared = if node.kind().as_binding_property().is_some() {
                    self.declarations_in(types.declared(node.parent()))
                } else {
                    vec![node]
                };
                self.used_unseen(&declared, node, ENUM_KEY)
            }
            _ => self.visit_declaration(node),
        }
    }

    fn flow(&mut self, value: Option<Node<'p>>) {
        let value = value.filter(|&it| self.may_matter(it));
        if let Some((value, target)) = value.and_then(|it| Some((it, self.types.destination(it)?))) {
            self.relate_at(value, self.types.argument_type(value), target);
        }
    }

    /// Whether a value is, or may hold, an object or the key itself.
    fn may_matter(&self, value: Node<'p>) -> bool {
        let types = self.types;
        let is_plain = |it: Type| {
            it.is_nullish()
                || types.is_primitive(it) && types.literal_of(it).is_none_or(|it| it.spelled_by.is_none())
        };
        if value.is_literal() {
            value.text().contains(self.name)
        } else {
            !types.alternatives(types.argument_type(value)).into_iter().all(is_plain)
        }
    }

    fn as_text(&mut self, value: Node<'p>) {
        if value.is_name() || value.access().is_some() {
            self.relate_at(value, self.types.of_node(value), Type::STRING);
        }
    }

    /// Keys that are compared are one key.
    fn compare(&mut self, left: Type, right: Type) {
        let types = self.types;
        let keys = |ty: Type| {
            types
                .alternatives(types.upper_bound(ty))
                .into_iter()
                .filter_map(|it| types.literal_of(it)?.spelled_by)
                .collect::<Vec<_>>()
        };
        let others = keys(right);
        keys(left).into_iter().for_each(|it| self.tie(it, &others));
    }

    /// Objects that are compared may be one object, and the compiler wants their types to overlap.
    fn compare_objects(&mut self, place: Node<'p>, left: Type, right: Type) {
        let types = self.types;
        let is_object = |ty: Type| {
            let ty = types.resolve(types.non_nullish(ty));
            matches!(types.shape(ty), Shape::Object(..) | Shape::Instance(..))
        };
        if is_object(left) && is_object(right) {
            self.relate_at(place, left, right);
        }
    }

    /// The type arguments of the written result of the generator around `place`: what it yields, returns and is sent.
    fn generator_types(&self, place: Node<'p>) -> Vec<Type> {
        let result = place
            .enclosing_function()
            .and_then(Node::header)
            .filter(|it| it.is_generator)
            .and_then(|it| it.result);
        result
            .map(|it| self.types.constituents(self.types.resolve(self.types.written(place.to(it.node_id())))))
            .unwrap_or_default()
    }

    fn visit_generator_result(&mut self, statement: Node<'p>) {
        if let Some((value, &wanted)) = statement.operand().zip(self.generator_types(statement).get(1)) {
            self.relate_at(value, self.types.of_node(value), wanted);
        }
    }

    /// `yield* inner`.
    fn visit_delegation(&mut self, inner: Node<'p>) {
        let (types, outer) = (self.types, self.generator_types(inner));
        let given = types.resolve(types.of_node(inner));
        if let Some(&wanted) = outer.first() {
            self.relate_at(inner, types.awaited(types.iterated_either_way(given)), wanted);
        }
        if let Some((&sent, &wanted)) = outer.get(2).zip(types.constituents(given).get(2)) {
            self.relate_at(inner, sent, wanted);
        }
    }

    /// The elements of a spread argument reach the parameters after its own too.
    fn visit_spreads(&mut self, call: Node<'p>, parameters: &[Element]) {
        let (types, mut index) = (self.types, 0);
        for argument in call.arguments() {
            let spread = argument
                .kind()
                .as_spread_element()
                .map(|it| types.resolve(types.of_node(argument.of(&it.argument))));
            let values = match spread.map(|it| types.shape(it)) {
                Some(Shape::Tuple(elements, _)) if elements.iter().all(|it| it.arity != Arity::Rest) => {
                    elements.iter().map(|it| it.ty).collect()
                }
                Some(_) => vec![types.argument_type(argument); parameters.len().saturating_sub(index).max(1)],
                None => vec![types.argument_type(argument)],
            };
            for value in values {
                types
                    .parameter_at(parameters, index)
                    .into_iter()
                    .for_each(|it| self.relate_at(argument, value, it));
                index += 1;
            }
        }
    }

    /// The object that a function is called on, or that `call`, `apply` or `bind` give it, has to fit its `this`.
    fn visit_receiver(&mut self, call: Node<'p>, signature: &Signature<'p>) {
        let types = self.types;
        let Some(receiver) = call.invoked().and_then(|it| it.unwrapped().receiver()) else { return };
        let mut pairs = vec![(Some(receiver), types.this_parameter(signature))];
        if matches!(call.callee().and_then(Node::last_name), Some("call" | "apply" | "bind")) {
            let signatures = types.signatures(types.non_nullish(types.of_node(receiver)), Invocation::Call);
            pairs.extend(
                signatures.iter().map(|it| (call.arguments().first().copied(), types.this_parameter(it))),
            );
        }
        for (object, this) in pairs.into_iter().filter_map(|it| it.0.zip(it.1)) {
            self.relate_at(object, types.of_node(object), this);
        }
    }

    fn visit_call(&mut self, call: Node<'p>) {
        let types = self.types;
        let is_idle = call.type_arguments().is_empty()
            && call.parent().kind().as_await_expression().is_none()
            && !call.operands().into_iter().any(|it| self.may_matter(it))
            && types.called_signature(call).is_none_or(|it| types.this_parameter(&it).is_none());
        if self.visit_known_call(call) || is_idle {
            return;
        }
        call.operands().into_iter().for_each(|it| self.flow(Some(it)));
        self.visit_handover(call);
        let Some((open, resolved)) = types.called_signature(call).zip(types.resolved_call(call)) else {
            return;
        };
        for parameter in open.node.type_parameters().chain(open.type_parameters.iter().copied()) {
            let argument = types.seen_from(&resolved, types.make(Shape::Parameter(parameter)));
            self.relate_to_bound(
                call,
                argument,
                types.constraint(parameter).map(|it| types.seen_from(&resolved, it)),
            );
        }
        self.visit_receiver(call, &resolved);
        if call.arguments().iter().any(|it| it.kind().as_spread_element().is_some()) {
            self.visit_spreads(call, &types.parameters(&resolved));
        }
        let guard = open.node.header().and_then(|it| it.result).and_then(|_| types.predicate(&resolved));
        if let Some((argument, kind)) =
            guard.and_then(|it| Some((*call.arguments().get(it.subject?)?, it.ty?)))
        {
            let given = types.argument_type(argument);
            if types.is_opaque(types.resolve(given)) {
                self.relate_at(argument, given, kind);
            }
        }
    }

    /// Whether it is a member of an enum, with the name as its value.
    fn is_enum_value(&self, key: Type) -> bool {
        let types = self.types;
        types.literal_of(key).is_some_and(|it| matches!(it.value, Value::EnumMember(_)))
            && types.key_name(key).is_some_and(|it| *it == *self.name)
    }

    /// `object[key]`.
    fn visit_lookup(&mut self, node: Node<'p>, lookup: &ComputedMemberExpression<'p>) {
        let (types, key) = (self.types, node.of(&lookup.expression).unwrapped());
        let object = node.of(&lookup.object).unwrapped();
        let declared = self.declarations_in(types.of_node(object));
        let Some(first) = declared.first().filter(|it| it.is_in_project()) else { return };
        let keys = types.alternatives(types.upper_bound(types.of_node(key)));
        keys.iter().for_each(|&it| types.tie_key(it, types.of_node(object)));
        let is_open = |it: &Type| {
            *it == Type::STRING || types.is_opaque(*it) || matches!(types.shape(*it), Shape::Template(..))
        };
        let may_name_it = |it: &Type| is_open(it) || types.key_name(*it).is_some_and(|it| *it == *self.name);
        let pattern = key.symbol().and_then(|it| it.only_value()).map_or(key, Node::unwrapped);
        if node.called().is_some()
            && keys.iter().any(may_name_it)
            && matches_pattern(pattern, self.name).is_none()
        {
            self.mark(&declared, &Mark::CalledByKey(node));
        }
        if first.kind().as_ts_enum_member().is_some() {
            if keys.iter().any(|&it| {
                is_open(&it) || types.assignable(it, Type::NUMBER) == crate::typescript::types::Verdict::Yes
            }) {
                self.shown(
                    &declared,
                    node,
                    "the enum's members are looked up by, or turned into, their names here",
                );
            }
        } else if keys.iter().any(|&it| self.is_enum_value(it)) {
            self.used_unseen(&declared, node, ENUM_KEY);
        } else if let Some(matches) = matches_pattern(pattern, self.name) {
            if matches {
                self.used_unseen(&declared, node, "this computed key may be its name");
            }
        } else if keys.iter().any(is_open) && !super::escapes::is_own_key(key) {
            self.mark(&declared, &Mark::LookedUp(node));
        }
    }
}

/// Whether a key that is put together may come to `name`. `None` if no part of it is fixed.
fn matches_pattern(key: Node<'_>, name: &str) -> Option<bool> {
    let text = |it: &Expression<'_>| nodes::string_value(it).map_or_else(String::new, |it| it.0.to_owned());
    let (start, end) = match key.kind() {
        AstKind::TemplateLiteral(it) if !it.expressions.is_empty() => {
            (it.quasis.first()?.value.raw.to_string(), it.quasis.last()?.value.raw.to_string())
        }
        AstKind::BinaryExpression(it) => {
            let first = key.descendants().filter(|it| it.start() == key.start()).last()?;
            (
                first.kind().as_string_literal().map_or_else(String::new, |it| it.value.to_string()),
                text(&it.right),
            )
        }
        _ => return None,
    };
    (!start.is_empty() || !end.is_empty()).then(|| name.starts_with(&start) && name.ends_with(&end))
}
