//! Finds each place where a declaration requires one type to fit another, though no value flows there.

use std::rc::Rc;

use oxc_ast::AstKind;

use super::assignments::is_setter;
use super::contents::known_keys;
use super::graph::Graph;

use crate::typescript::syntax::Node;
use crate::typescript::types::{Invocation, Shape, Signature, Type, Types};

impl<'p> Graph<'_, 'p> {
    pub(super) fn visit_declaration(&mut self, node: Node<'p>) {
        let types = self.types;
        match node.kind() {
            AstKind::Class(_) | AstKind::TSInterfaceDeclaration(_) => self.visit_heritage(node),
            AstKind::TSTypeLiteral(it)
                if it
                    .members
                    .iter()
                    .any(|it| node.to(it.node_id()).kind().as_ts_index_signature().is_some()) =>
            {
                self.visit_entries(node, types.written(node))
            }
            AstKind::TSTypeReference(it) if it.type_arguments.is_some() => self.relate_type_arguments(node),
            AstKind::TSImportType(it) if it.type_arguments.is_some() => self.relate_type_arguments(node),
            AstKind::TSInstantiationExpression(it) => {
                let arguments: Vec<_> =
                    it.type_arguments.params.iter().map(|it| types.written(node.to(it.node_id()))).collect();
                let function = types.of_node(node.of(&it.expression));
                match types.shape(types.resolve(function)) {
                    Shape::Class(class) => self.relate_to_parameters(node, *class, &arguments),
                    _ => types
                        .signatures(function, Invocation::Call)
                        .iter()
                        .for_each(|it| self.relate_to_parameters(node, it.node, &arguments)),
                }
            }
            AstKind::TSTypeParameter(it) if let Some(default) = &it.default => {
                self.relate_to_bound(node, types.written(node.to(default.node_id())), types.constraint(node))
            }
            AstKind::TSTypePredicate(_) => self.visit_predicate(node.parent().parent()),
            AstKind::Function(it) if it.body.is_none() => self.visit_overload(node),
            _ if is_setter(node) => self.visit_setter(node),
            AstKind::MethodDefinition(_) | AstKind::ObjectProperty(_) => self.visit_iterator(node),
            _ => {}
        }
    }

    /// Relates each written type argument to what its parameter extends.
    pub(super) fn relate_type_arguments(&mut self, reference: Node<'p>) {
        let types = self.types;
        if let Shape::Instance(declaration, arguments) | Shape::Alias(declaration, arguments) =
            types.shape(types.written(reference))
        {
            self.relate_to_parameters(reference, *declaration, arguments);
        }
    }

    fn relate_to_parameters(&mut self, reference: Node<'p>, declaration: Node<'p>, arguments: &[Type]) {
        let types = self.types;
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

    pub(super) fn relate_to_bound(&mut self, place: Node<'p>, argument: Type, bound: Option<Type>) {
        let types = self.types;
        // A key that only has to be some string is not used as text by that.
        if let Some(bound) =
            bound.filter(|&it| !types.alternatives(it).contains(&Type::STRING) && !types.is_top(it))
        {
            self.relate_at(place, argument, bound);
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
        self.visit_entries(declaration, own);
        self.visit_statics(declaration);
        if declaration.kind().as_class().is_some() {
            [own, types.of_node(declaration)]
                .into_iter()
                .for_each(|it| self.follow_into_bases(declaration, it));
        }
        for base in types.bases(declaration).into_iter().chain(written) {
            self.relate_members(declaration, own, types.resolve(base), 0);
            if let Shape::Instance(generic, arguments) | Shape::Alias(generic, arguments) = types.shape(base)
            {
                self.relate_to_parameters(declaration, *generic, arguments);
            }
        }
    }

    /// The implementation gets what the callers of an overload pass.
    fn visit_overload(&mut self, overload: Node<'p>) {
        let types = self.types;
        if let Some(body) = implementation_of(types, overload) {
            self.relate_at(overload, types.of_node(body), types.of_node(overload));
        }
    }

    /// The language calls `next` on what `[Symbol.iterator]` returns.
    fn visit_iterator(&mut self, member: Node<'p>) {
        let types = self.types;
        let protocol = match types.declared_name(member).as_deref() {
            Some("[Symbol.iterator]") => "Iterator",
            Some("[Symbol.asyncIterator]") => "AsyncIterator",
            _ => return,
        };
        if let Some(function) = member.initializer().map(Node::unwrapped).filter(|it| it.is_function()) {
            self.relate_at(member, types.return_type(function), types.standard(protocol, &[Type::NEVER; 3]));
        }
    }

    /// Each member has to fit the index signature beside it.
    fn visit_entries(&mut self, declaration: Node<'p>, own: Type) {
        let types = self.types;
        let Some(entry) = types.index_signature(own, Type::STRING).filter(|&it| !types.is_top(it)) else {
            return;
        };
        for name in known_keys(types, own).iter() {
            self.relate_at(declaration, types.member(own, name), entry);
        }
    }

    /// A static member has to fit the one that it overrides.
    fn visit_statics(&mut self, class: Node<'p>) {
        let types = self.types;
        let Some(base) = types.base_constructor(class) else { return };
        for name in &types.members(class, true).names {
            if let Some(wanted) = types.property(base, name).found() {
                self.relate_at(class, types.member(types.of_node(class), name), types.content(&wanted));
            }
        }
    }

    /// A getter without a written type has that of its setter.
    fn visit_setter(&mut self, setter: Node<'p>) {
        let types = self.types;
        let Some((owner, (name, _))) = setter.owner().zip(setter.member_name()) else { return };
        for &getter in types.members(owner, setter.is_static()).named(&name) {
            if getter.initializer().and_then(Node::header).is_some_and(|it| it.result.is_none()) {
                self.relate_at(getter, types.declared(getter), types.declared(setter));
            }
        }
    }

    /// What a predicate promises has to fit its parameter.
    fn visit_predicate(&mut self, function: Node<'p>) {
        let types = self.types;
        let signature = Signature::of(function, Rc::from([]));
        let Some(predicate) = types.predicate(&signature) else { return };
        let declared = predicate.subject.and_then(|it| types.parameter_at(&types.parameters(&signature), it));
        if let Some((promised, declared)) = predicate.ty.zip(declared.filter(|&it| !types.is_top(it))) {
            self.relate_at(function, promised, declared);
        }
    }
}

/// The function with a body that a signature belongs to.
pub(super) fn implementation_of<'p>(types: &Types<'p>, signature: Node<'p>) -> Option<Node<'p>> {
    let has_body = |it: &Node<'p>| it.header().is_some_and(|it| it.body.is_some());
    let last = || match &signature.kind().as_function()?.id {
        Some(name) => signature.module.declared_by(name)?.definition(),
        None => {
            let member = signature.parent();
            let is_same = |it: &Node<'p>| {
                it.is_static() == member.is_static()
                    && types.declared_name(*it) == types.declared_name(member)
            };
            member.parent().children().filter(is_same).filter_map(Node::initializer).find(has_body)
        }
    };
    Some(signature).filter(has_body).or_else(last).filter(has_body)
}
