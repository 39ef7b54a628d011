//! The ways in which a type can be called.

use std::rc::Rc;

use oxc_ast::AstKind;
use oxc_ast::ast::{FormalParameter, MethodDefinitionKind, TSTypePredicateName};

use super::shape::{Arity, Bindings, Element, Mutability, Shape};
use super::{Node, Type, Types};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Invocation {
    Call,
    New,
}

#[derive(Clone, Debug)]
pub(crate) struct Signature<'p> {
    /// A function or a signature; a class, if it has no constructor.
    pub(crate) node: Node<'p>,
    pub(crate) bindings: Bindings,
    /// Those that a call still has to fill.
    pub(crate) type_parameters: Vec<Node<'p>>,
    /// What a constructor makes, in terms of the type parameters.
    instance: Option<Type>,
    /// For an inherited constructor, what each base in turn is given, starting with the constructor's own class.
    inheritance: Vec<Bindings>,
}

/// `value is T`, or `asserts value`.
pub(crate) struct Predicate {
    /// The index of the parameter; `None` for `this`.
    pub(crate) subject: Option<usize>,
    pub(crate) ty: Option<Type>,
    pub(super) asserts: bool,
}

impl<'p> Signature<'p> {
    pub(crate) fn of(node: Node<'p>, bindings: Bindings) -> Self {
        Self {
            node,
            bindings,
            type_parameters: node.type_parameters().collect(),
            instance: None,
            inheritance: Vec::new(),
        }
    }

    pub(super) fn with(self, bindings: Bindings) -> Self {
        Self { bindings, ..self }
    }
}

impl<'p> Types<'p> {
    /// In the order in which a call tries them. A union has none.
    pub(crate) fn signatures(&self, ty: Type, how: Invocation) -> Rc<[Signature<'p>]> {
        let ty = self.upper_bound(ty);
        let declared = |owner: Node<'p>, bindings: Bindings| {
            let members = self.members(owner, false);
            let own = members.unnamed.iter().filter(|it| match it.kind() {
                AstKind::TSCallSignatureDeclaration(_) => how == Invocation::Call,
                AstKind::TSConstructSignatureDeclaration(_) => how == Invocation::New,
                _ => false,
            });
            own.map(|&it| Signature::of(it, bindings.clone())).collect::<Vec<_>>()
        };
        self.questions.insist(&self.tables.signatures, (ty, how), || match self.shape(ty) {
            Shape::Function(node, bindings)
                if matches!(node.kind(), AstKind::TSConstructorType(_)) == (how == Invocation::New) =>
            {
                [Signature::of(*node, bindings.clone())].into()
            }
            Shape::Function(node, _) if self.constructed_by(*node).is_some() => {
                self.constructors(*node).into()
            }
            Shape::Object(node, bindings) => declared(*node, bindings.clone()).into(),
            Shape::Instance(node, arguments) => {
                let parts = self.parts(*node);
                let own =
                    parts.iter().rev().flat_map(|&it| declared(it, self.bindings(it, arguments, Some(ty))));
                own.chain(
                    self.supertypes(ty, ty).into_iter().flat_map(|it| self.signatures(it, how).to_vec()),
                )
                .collect()
            }
            Shape::Intersection(list) => {
                list.iter().flat_map(|&it| self.signatures(it, how).to_vec()).collect()
            }
            Shape::Class(class) if how == Invocation::New => self.constructors(*class).into(),
            _ => Rc::from([]),
        })
    }

    pub(crate) fn is_callable(&self, ty: Type) -> bool {
        !self.signatures(ty, Invocation::Call).is_empty() || !self.signatures(ty, Invocation::New).is_empty()
    }

    /// A type that is written in the signature, as its callers see it.
    pub(crate) fn seen_from(&self, signature: &Signature<'p>, ty: Type) -> Type {
        let own = signature.inheritance.iter().fold(ty, |ty, step| self.instantiate(ty, step));
        self.instantiate(own, &signature.bindings)
    }

    pub(super) fn with_arguments(&self, signature: &Signature<'p>, arguments: &[Type]) -> Signature<'p> {
        let mut bindings = signature.bindings.to_vec();
        for (index, &parameter) in signature.type_parameters.iter().enumerate() {
            let default =
                || self.default_of(parameter).map_or(Type::UNKNOWN, |it| self.instantiate(it, &bindings));
            let argument = arguments.get(index).copied().unwrap_or_else(default);
            bindings.insert(0, (self.make(Shape::Parameter(parameter)), argument));
        }
        self.with_bindings(signature, bindings.into())
    }

    pub(super) fn with_bindings(&self, signature: &Signature<'p>, bindings: Bindings) -> Signature<'p> {
        Signature { bindings, type_parameters: Vec::new(), ..signature.clone() }
    }

    /// With `stand_in` for each of its own type parameters.
    pub(crate) fn erased(&self, signature: &Signature<'p>, stand_in: Type) -> Signature<'p> {
        self.with_arguments(signature, &vec![stand_in; signature.type_parameters.len()])
    }

    /// The parameters as a tuple's elements, with a tuple in the place of `...rest` spelled out.
    pub(crate) fn parameters(&self, signature: &Signature<'p>) -> Vec<Element> {
        let Some(header) = signature.node.header() else { return Vec::new() };
        let ty = |id| self.seen_from(signature, self.declared(signature.node.to(id)));
        let items = &header.parameters.items;
        let is_lenient = signature.node.module.is_javascript() && !signature.node.is_jsdoc();
        let is_required = |it: &FormalParameter<'p>| {
            !it.optional
                && it.initializer.is_none()
                && (!is_lenient || signature.node.to(it.node_id()).is_required_by_jsdoc())
        };
        let required = items.iter().rposition(is_required).map_or(0, |it| it + 1);
        let each = items.iter().enumerate().map(|(index, it)| match index < required {
            true if it.initializer.is_some() => {
                Element { ty: self.or_undefined(ty(it.node_id())), arity: Arity::Required }
            }
            true => Element { ty: ty(it.node_id()), arity: Arity::Required },
            false => Element { ty: ty(it.node_id()), arity: Arity::Optional },
        });
        let mut elements: Vec<_> = each.collect();
        if let Some(rest) = &header.parameters.rest {
            match self.shape(self.resolve(ty(rest.node_id()))) {
                Shape::Tuple(inner, _) => elements.extend(inner.iter()),
                _ => elements.push(Element { ty: ty(rest.node_id()), arity: Arity::Rest }),
            }
        }
        elements
    }

    /// The parameter that the argument at `index` goes to.
    pub(crate) fn parameter_at(&self, parameters: &[Element], index: usize) -> Option<Type> {
        let fixed = parameters.iter().take_while(|it| it.arity != Arity::Rest).count();
        match parameters.get(index.min(fixed))? {
            Element { ty, arity: Arity::Required } => Some(*ty),
            Element { ty, arity: Arity::Optional } => Some(self.or_undefined(*ty)),
            Element { ty, .. } => {
                let lists = self.alternatives(self.upper_bound(*ty));
                let own = lists.into_iter().filter_map(|it| {
                    if self.is_opaque(it) { Some(it) } else { self.list_element(it, Some(index - fixed)) }
                });
                Some(self.union(own.chain(parameters[fixed + 1..].iter().map(|it| it.ty))))
            }
        }
    }

    /// The parameters from `index` on, as a tuple or an array.
    pub(super) fn parameters_from(&self, parameters: &[Element], index: usize) -> Type {
        let fixed = parameters.iter().take_while(|it| it.arity != Arity::Rest).count();
        match &parameters[index.min(fixed)..] {
            [Element { ty, arity: Arity::Rest }] => *ty,
            rest => self.make(Shape::Tuple(rest.into(), Mutability::Mutable)),
        }
    }

    pub(crate) fn this_parameter(&self, signature: &Signature<'p>) -> Option<Type> {
        Some(self.seen_from(
            signature,
            self.annotated(signature.node.to(signature.node.header()?.this?.node_id()))?,
        ))
    }

    pub(crate) fn result(&self, signature: &Signature<'p>) -> Type {
        match signature.instance {
            Some(instance) => self.instantiate(instance, &signature.bindings),
            None => self.seen_from(signature, self.return_type(signature.node)),
        }
    }

    /// What a call gives whatever its arguments are.
    pub(super) fn result_of_any_call(&self, function: Type) -> Type {
        let signatures = self.signatures(function, Invocation::Call);
        signatures.first().map_or(Type::UNRESOLVED, |it| self.result(&self.erased(it, Type::UNRESOLVED)))
    }

    pub(crate) fn predicate(&self, signature: &Signature<'p>) -> Option<Predicate> {
        let (node, header) = (signature.node, signature.node.header()?);
        let Some(result) = header.result else {
            let (index, ty) = self.inferred_predicate(node)?;
            return Some(Predicate {
                subject: Some(index),
                ty: Some(self.seen_from(signature, ty)),
                asserts: false,
            });
        };
        let written = node.to(result.type_annotation.node_id()).kind().as_ts_type_predicate()?;
        let subject = match &written.parameter_name {
            TSTypePredicateName::This(_) => None,
            TSTypePredicateName::Identifier(name) => Some(
                header
                    .parameters
                    .items
                    .iter()
                    .position(|it| it.pattern.get_identifier_name() == Some(name.name))?,
            ),
        };
        let ty = written
            .type_annotation
            .as_ref()
            .map(|it| self.seen_from(signature, self.written(node.to(it.node_id()))));
        Some(Predicate { subject, ty, asserts: written.asserts })
    }

    fn constructors(&self, class: Node<'p>) -> Vec<Signature<'p>> {
        let is_constructor = |it: &&Node<'p>| {
            it.kind().as_method_definition().is_some_and(|it| it.kind == MethodDefinitionKind::Constructor)
        };
        let mut own: Vec<_> = self
            .members(class, false)
            .unnamed
            .iter()
            .filter(is_constructor)
            .filter_map(|it| it.initializer())
            .collect();
        if own.len() > 1 {
            own.retain(|it| it.header().is_some_and(|it| it.body.is_none()));
        }
        let mut inherited = Vec::new();
        if let Some(base) = self.base_constructor(class).filter(|_| own.is_empty()) {
            let arguments: Vec<_> = class.type_arguments().into_iter().map(|it| self.written(it)).collect();
            inherited.extend(
                self.signatures(base, Invocation::New).iter().map(|it| self.with_arguments(it, &arguments)),
            );
        }
        if own.is_empty() && inherited.is_empty() {
            own.push(class);
        }
        let all = own.into_iter().map(|it| Signature::of(it, Rc::from([]))).chain(inherited);
        let each = all.map(|mut it| {
            it.inheritance.push(std::mem::take(&mut it.bindings));
            Signature {
                type_parameters: class.type_parameters().collect(),
                instance: Some(self.own_type(class)),
                ..it
            }
        });
        each.collect()
    }
}
