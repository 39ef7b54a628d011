//! What functions return, and what `this` is in them.

use oxc_ast::AstKind;
use oxc_ast::ast::{MethodDefinitionKind, PropertyKind, TSMethodSignatureKind};

use super::shape::{Origin, Shape};
use super::{Node, Type, Types};
use crate::typescript::stdlib;

impl<'p> Types<'p> {
    /// [`Self::keeping_origin`] for a result that is written, perhaps as a promise.
    fn result_keeping_origin(&self, function: Node<'p>, written: Type) -> Type {
        let is_top = || {
            self.is_top(written)
                || self.is_standard(written, &["Promise"])
                    && self.constituents(written).iter().all(|&it| self.is_top(it))
        };
        let is_asked = self.traced.is_some() && function.is_in_project() && is_top();
        let Some(own) = is_asked.then(|| function.callable()).flatten() else { return written };
        self.questions.turn_to(function);
        let given = self.ask(&self.tables.results, function, || {
            let mut results = own.results().into_iter().map(|it| self.awaited(self.of_node(it)));
            results.find(|&it| matches!(self.shape(it), Shape::Any(Origin::Parsed))).unwrap_or(written)
        });
        match self.shape(given) {
            Shape::Any(Origin::Parsed) if self.is_top(written) => given,
            Shape::Any(Origin::Parsed) => self.promise(given),
            _ => written,
        }
    }

    /// As it is written or inferred, in terms of the function's own type parameters.
    pub(crate) fn return_type(&self, function: Node<'p>) -> Type {
        let Some(header) = function.header() else { return Type::UNRESOLVED };
        // Node's types declare these anew, with another result.
        let name = function.kind().as_function().and_then(|it| it.name());
        if stdlib::is_standard(function.module)
            && name.is_some_and(|it| it == "setTimeout" || it == "setInterval")
        {
            return Type::UNRESOLVED;
        }
        if let Some(result) = header.result {
            return self.result_keeping_origin(function, self.written(function.to(result.node_id())));
        }
        self.questions.turn_to(function);
        self.ask(&self.tables.results, function, || {
            if header.whole.is_some() {
                let signature = self.expected_signature(function).and_then(Result::ok);
                return signature.map_or(Type::UNRESOLVED, |it| self.result(&it));
            }
            let Some(body) = header.body.map(|it| function.to(it)) else { return Type::ANY };
            let value = self.returned(function, body, header.is_async);
            if !header.is_generator {
                return if header.is_async { self.promise(value) } else { value };
            }
            let yields = body.own_code().filter_map(|it| it.kind().as_yield_expression()).map(|it| {
                let operand = it.argument.as_ref().map_or(Type::UNDEFINED, |it| self.of_node(body.of(it)));
                if it.delegate {
                    self.iterated_by(operand, &["[Symbol.asyncIterator]", "[Symbol.iterator]"])
                } else {
                    operand
                }
            });
            let yielded = self.best_common(yields);
            let yielded = if self.literal_of(yielded).is_some() { self.widen(yielded) } else { yielded };
            self.standard(
                if header.is_async { "AsyncGenerator" } else { "Generator" },
                &[yielded, value, Type::UNKNOWN],
            )
        })
    }

    /// Whether some parameter of the function, or of one that it returns at once, takes its type from around it.
    pub(crate) fn is_context_sensitive(&self, function: Node<'p>) -> bool {
        let Some(header) = function.header().filter(|it| it.body.is_some() && it.type_parameters.is_none())
        else {
            return false;
        };
        let parameters = header.parameters;
        let is_bare = parameters.items.iter().any(|it| it.type_annotation.is_none())
            || parameters.rest.as_ref().is_some_and(|it| it.type_annotation.is_none());
        let body =
            header.body.map(|it| function.to(it)).filter(|it| it.is_arrow_body() && header.result.is_none());
        let uses_this = || {
            function.kind().as_function().is_some()
                && header.this.is_none()
                && function.descendants().any(|it| it.is_this() && it.this_frame() == function)
        };
        function.is_expression()
            && function.parent().kind().as_method_definition().is_none()
            && (is_bare || uses_this() || body.is_some_and(|it| self.holds_context_sensitive(it)))
    }

    /// Whether the expression is, or directly holds, such a function.
    pub(super) fn holds_context_sensitive(&self, node: Node<'p>) -> bool {
        let any = |ids: &mut dyn Iterator<Item = oxc_semantic::NodeId>| {
            ids.map(|id| node.to(id)).any(|it| self.holds_context_sensitive(it))
        };
        match node.kind() {
            AstKind::ObjectExpression(it) => any(&mut it.properties.iter().map(|it| it.node_id())),
            AstKind::JSXOpeningElement(it) => any(&mut it.attributes.iter().map(|it| it.node_id())),
            AstKind::ArrayExpression(it) => any(&mut it.elements.iter().map(|it| it.node_id())),
            AstKind::ConditionalExpression(it) => {
                any(&mut [&it.consequent, &it.alternate].into_iter().map(|it| it.node_id()))
            }
            AstKind::LogicalExpression(it) => {
                any(&mut [&it.left, &it.right].into_iter().map(|it| it.node_id()))
            }
            AstKind::ParenthesizedExpression(it) => self.holds_context_sensitive(node.of(&it.expression)),
            AstKind::JSXExpressionContainer(it) => {
                self.holds_context_sensitive(node.to(it.expression.node_id()))
            }
            AstKind::ObjectProperty(_) | AstKind::JSXAttribute(_) => {
                node.initializer().is_some_and(|it| self.holds_context_sensitive(it))
            }
            _ => self.is_context_sensitive(node),
        }
    }

    /// Before any narrowing.
    pub(crate) fn this_at(&self, place: Node<'p>) -> Type {
        let Some(holder) = this_holder(place) else { return Type::UNDEFINED };
        let function =
            holder.initializer().filter(|_| holder.kind().as_method_definition().is_some()).unwrap_or(holder);
        if let Some(written) =
            function.header().and_then(|it| self.annotated(function.to(it.this?.node_id())))
        {
            return written;
        }
        if !holder.is_function() {
            let class = holder.parent().parent();
            return self.make(if holder.is_static() { Shape::Class(class) } else { Shape::Parameter(class) });
        }
        let expected = self
            .prototype_this(holder)
            .or_else(|| self.this_parameter(&self.expected_signature(holder)?.ok()?));
        expected.unwrap_or_else(|| match holder.parent().kind() {
            AstKind::ObjectProperty(_) => {
                let literal = holder.parent().parent();
                let wanted = self.expected(literal).filter(|&it| !self.has_slots(it) && !self.is_top(it));
                wanted.map_or_else(|| self.of_node(literal), |it| self.non_nullish(it))
            }
            AstKind::AssignmentExpression(it)
                if let Some(object) = holder.to(it.left.node_id()).receiver() =>
            {
                self.of_node(object)
            }
            _ if holder.module.is_javascript() => Type::ANY,
            _ => Type::UNRESOLVED,
        })
    }

    pub(super) fn super_at(&self, place: Node<'p>) -> Type {
        let Some(member) = this_holder(place).filter(|it| !it.is_function()) else { return Type::UNRESOLVED };
        let class = member.parent().parent();
        let base = if member.is_static() || place.called().is_some() {
            self.base_constructor(class)
        } else {
            self.bases(class).pop()
        };
        base.unwrap_or(Type::UNRESOLVED)
    }

    fn returned(&self, function: Node<'p>, body: Node<'p>, is_async: bool) -> Type {
        let (mut values, mut may_give_nothing) = (vec![body], false);
        if !body.is_arrow_body() {
            let statements: Vec<_> =
                function.callable().into_iter().flat_map(|it| it.return_statements()).collect();
            values = statements.iter().filter_map(|it| it.operand()).collect();
            may_give_nothing = values.len() < statements.len() || self.completes(body);
        }
        if values.is_empty() {
            let is_method = matches!(function.parent().kind(), AstKind::MethodDefinition(_));
            return if may_give_nothing || is_method || !function.is_expression() {
                Type::VOID
            } else {
                Type::NEVER
            };
        }
        let own_name = super::names::declared_symbol(function);
        let is_recursion = |it: &Node<'p>| {
            own_name.is_some() && it.bare().callee().is_some_and(|it| it.bare().symbol() == own_name)
        };
        let each = values
            .iter()
            .filter(|it| !is_recursion(it))
            .map(|&it| if is_async { self.awaited(self.of_node(it)) } else { self.of_node(it) });
        let ty = self.best_common(each.chain(may_give_nothing.then_some(Type::UNDEFINED)));
        match self.literal_of(ty) {
            Some(_) if self.expected(values[0]).is_some_and(|it| self.wants_literal(it, ty)) => {
                self.regular(ty)
            }
            Some(_) => self.widen(ty),
            None => ty,
        }
    }
}

/// The class member or the function that gives `this` its meaning at `place`.
pub(crate) fn this_holder(place: Node<'_>) -> Option<Node<'_>> {
    let frame = place.this_frame();
    match frame.kind() {
        AstKind::Program(_) | AstKind::TSModuleBlock(_) => None,
        AstKind::Function(_) if frame.parent().kind().as_method_definition().is_some() => {
            Some(frame.parent())
        }
        _ => Some(frame),
    }
}

pub(super) fn is_getter(member: Node<'_>) -> bool {
    match member.kind() {
        AstKind::MethodDefinition(it) => it.kind == MethodDefinitionKind::Get,
        AstKind::TSMethodSignature(it) => it.kind == TSMethodSignatureKind::Get,
        AstKind::ObjectProperty(it) => it.kind == PropertyKind::Get,
        _ => false,
    }
}
