//! Finds each place in a statement where a value goes from one type to another.

use oxc_ast::AstKind;
use oxc_ast::ast::{ComputedMemberExpression, Expression};

use super::graph::{Graph, Mark};
use crate::typescript::syntax::{Node, nodes};
use crate::typescript::types::{Shape, Type};
use crate::typescript::{Space, Spanned};

impl<'p> Graph<'_, 'p> {
    pub(super) fn scan(&mut self, statement: Node<'p>) {
        for node in statement.descendants() {
            self.visit(node);
        }
        self.read_notes();
    }

    /// Relates each written type argument to what its parameter extends.
    pub(super) fn relate_type_arguments(&mut self, reference: Node<'p>) {
        let types = self.types;
        let (Shape::Instance(declaration, arguments) | Shape::Alias(declaration, arguments)) =
            types.shape(types.written(reference))
        else {
            return;
        };
        let parameters: Vec<_> = declaration.type_parameters().collect();
        let bindings: Vec<_> = parameters
            .iter()
            .map(|&it| types.make(Shape::Parameter(it)))
            .zip(arguments.iter().copied())
            .collect();
        for (&parameter, &argument) in parameters.iter().zip(arguments.iter()) {
            self.relate_to_bound(
                reference,
                argument,
                types.constraint(parameter).map(|it| types.instantiate(it, &bindings)),
            );
        }
    }

    fn relate_to_bound(&mut self, place: Node<'p>, argument: Type, bound: Option<Type>) {
        let types = self.types;
        // A key that only has to be some string is not used as text by that.
        if let Some(bound) =
            bound.filter(|&it| !types.alternatives(it).contains(&Type::STRING) && !types.is_top(it))
        {
            self.relate_at(place, argument, bound);
        }
    }

    fn visit(&mut self, node: Node<'p>) {
        let types = self.types;
        let of = |it: &Expression<'p>| types.of_node(node.of(it));
        match node.kind() {
            AstKind::VariableDeclarator(_) | AstKind::PropertyDefinition(_) | AstKind::FormalParameter(_) => {
                self.flow(node.initializer())
            }
            AstKind::AssignmentExpression(it) => self.flow(Some(node.of(&it.right))),
            AstKind::AssignmentPattern(it) => self.flow(Some(node.of(&it.right))),
            AstKind::ReturnStatement(_) => self.flow(node.operand()),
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
                self.compare(of(&it.left), of(&it.right))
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
            AstKind::Class(_) | AstKind::TSInterfaceDeclaration(_) => self.visit_heritage(node),
            AstKind::TSTypeReference(it) if it.type_arguments.is_some() => self.relate_type_arguments(node),
            AstKind::Function(it) if it.body.is_none() => self.visit_overload(node),
            AstKind::MethodDefinition(_) | AstKind::ObjectProperty(_)
                if node.key().is_some_and(|it| node.module.text(it).starts_with("Symbol.")) =>
            {
                self.visit_iterator(node)
            }
            _ => {}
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

    fn visit_call(&mut self, call: Node<'p>) {
        let types = self.types;
        let is_idle = call.type_arguments().is_empty()
            && call.parent().kind().as_await_expression().is_none()
            && !call.operands().into_iter().any(|it| self.may_matter(it));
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
        if let Some((this, object)) =
            types.this_parameter(&resolved).zip(call.invoked().and_then(Node::receiver))
        {
            self.relate_at(object, types.of_node(object), this);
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
        let pattern = key.symbol().and_then(|it| it.only_value()).map_or(key, Node::unwrapped);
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
        } else if let Some(matches) = matches_pattern(pattern, self.name) {
            if matches {
                self.used_unseen(&declared, node, "this computed key may be its name");
            }
        } else if keys.iter().any(is_open) && !super::escapes::is_own_key(key) {
            self.mark(&declared, &Mark::LookedUp(node));
        }
    }

    fn visit_heritage(&mut self, declaration: Node<'p>) {
        let types = self.types;
        let own = types.own_type(declaration);
        let written = declaration
            .kind()
            .as_class()
            .into_iter()
            .flat_map(|it| &it.implements)
            .map(|it| types.written(declaration.to(it.node_id())));
        for base in types.bases(declaration).into_iter().chain(written) {
            self.relate_members(declaration, own, types.resolve(base), 0);
        }
    }

    /// The implementation gets what the callers of an overload pass.
    fn visit_overload(&mut self, overload: Node<'p>) {
        let (types, member) = (self.types, overload.parent());
        let implementation = match overload.kind().as_function().and_then(|it| it.id.as_ref()) {
            Some(name) => overload
                .module
                .declared_by(name)
                .and_then(|it| it.declarations(Space::VALUE).last())
                .map(|it| overload.to(it.node)),
            None => member.owner().zip(member.member_name()).and_then(|(class, (name, _))| {
                types.members(class, member.is_static()).named(&name).last()?.initializer()
            }),
        };
        if let Some(body) = implementation.filter(|it| it.header().is_some_and(|it| it.body.is_some())) {
            self.relate_at(overload, types.of_node(body), types.of_node(overload));
        }
    }

    /// The language calls `next` on what `[Symbol.iterator]` returns.
    fn visit_iterator(&mut self, member: Node<'p>) {
        let types = self.types;
        let protocol = match member.key().map(|it| member.module.text(it)) {
            Some("Symbol.iterator") => "Iterator",
            Some("Symbol.asyncIterator") => "AsyncIterator",
            _ => return,
        };
        if let Some(function) = member.initializer().filter(|it| it.is_function()) {
            self.relate_at(member, types.return_type(function), types.standard(protocol, &[Type::NEVER; 3]));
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
