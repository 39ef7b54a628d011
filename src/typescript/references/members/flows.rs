//! Finds each place in a statement where a value goes from one type to another.

use oxc_ast::AstKind;
use oxc_ast::ast::Expression;

use super::escapes::Exposure;
use super::graph::{Graph, Mark};
use super::lookups::{KeyedAccess, is_open, spelled_key};
use crate::typescript::syntax::Node;
use crate::typescript::types::{Arity, Element, Invocation, Shape, Signature, Type};

impl<'p> Graph<'_, 'p> {
    pub(super) fn scan(&mut self, statement: Node<'p>) {
        self.visit_exports(statement);
        for node in statement.descendants() {
            self.visit(node);
            self.visit_modelled(node);
        }
        self.read_notes();
    }

    fn visit(&mut self, node: Node<'p>) {
        let types = self.types;
        let of = |it: &Expression<'p>| types.of_node(node.of(it));
        KeyedAccess::at(types, node).into_iter().for_each(|it| self.visit_lookup(it));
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
            AstKind::TSAsExpression(_) | AstKind::TSTypeAssertion(_) => self.visit_cast(node),
            AstKind::ObjectExpression(_) => self.visit_paired_classes(node),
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
            AstKind::ForInStatement(it) => self.expose_value(node.of(&it.right), Exposure::Listed, node),
            AstKind::WithStatement(it) => {
                let declared = self.declarations_in(of(&it.object));
                self.used_unseen(&declared, node.of(&it.object), "`with` makes a variable of it")
            }
            _ if self.visit_computed_key(node) => {}
            _ => self.visit_declaration(node),
        }
    }

    fn flow(&mut self, value: Option<Node<'p>>) {
        let value = value.filter(|&it| self.may_matter(it));
        if let Some((value, target)) = value.and_then(|it| Some((it, self.types.destination(it)?))) {
            self.relate_at(value, self.types.argument_type(value), target);
            if value.passed().is_none() {
                self.follow_if_hidden(value, target);
            }
        }
    }

    fn visit_cast(&mut self, cast: Node<'p>) {
        let (types, value) = (self.types, cast.unwrapped());
        let (from, to) = (types.of_node(value), types.of_node(cast));
        if !types.is_top(to) || types.alternatives(from).iter().any(|&it| !types.is_primitive(it)) {
            self.relate_at(value, from, to);
            self.follow_if_hidden(value, to);
        }
        let lists = types.list_element(from, None).zip(types.list_element(to, None));
        if let Some((_, keys)) = lists.filter(|it| is_open(types, types.resolve(it.0))) {
            let spelled =
                types.alternatives(keys).into_iter().filter_map(|it| types.literal_of(it)?.spelled_by);
            spelled.for_each(|key| self.taken_for_key(key, value));
        }
    }

    /// Of two classes that one object names, one may be set to stand in for the other.
    fn visit_paired_classes(&mut self, literal: Node<'p>) {
        let types = self.types;
        let names = literal.children().filter_map(Node::initializer).filter(|it| it.unwrapped().is_name());
        let classes: Vec<_> = names
            .filter_map(|it| {
                if let Shape::Class(class) = types.shape(types.of_node(it)) { Some(*class) } else { None }
            })
            .collect();
        for &class in classes.iter().filter(|_| classes.len() == 2) {
            self.mark_inside(types.own_type(class), &Mark::Enters);
        }
    }

    /// Whether a value is, or may hold, an object or the key itself.
    fn may_matter(&self, value: Node<'p>) -> bool {
        let types = self.types;
        let is_plain = |it: Type| {
            it.is_nullish()
                || types.is_primitive(it) && types.literal_of(it).is_none_or(|it| it.spelled_by.is_none())
        };
        if value.bare().is_literal() {
            spelled_key(value) == Some(self.name)
        } else {
            !types.alternatives(types.argument_type(value)).into_iter().all(is_plain)
        }
    }

    fn as_text(&mut self, value: Node<'p>) {
        let value = value.unwrapped();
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
            pairs.extend(signatures.iter().map(|it| {
                let this = types.this_parameter(it).or_else(|| types.prototype_this(it.node));
                (call.arguments().first().copied(), this)
            }));
        }
        for (object, this) in pairs.into_iter().filter_map(|it| it.0.zip(it.1)) {
            self.relate_at(object, types.of_node(object), this);
        }
    }

    fn visit_call(&mut self, call: Node<'p>) {
        let types = self.types;
        let is_idle = call.type_arguments().is_empty()
            && !call.operands().into_iter().any(|it| self.may_matter(it))
            && types.called_signature(call).is_none_or(|it| types.this_parameter(&it).is_none());
        if self.visit_known_call(call) {
            return;
        }
        self.visit_claims(call);
        if is_idle {
            return;
        }
        self.visit_tag(call);
        self.visit_keys_passed(call);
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
}
