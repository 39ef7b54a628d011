//! What one class, interface, enum or literal declares itself, and what it inherits from.

use std::rc::Rc;

use oxc_ast::AstKind;
use oxc_ast::ast::{ClassElement, MethodDefinitionKind, PropertyKey};
use rustc_hash::FxHashMap;

use super::shape::{Name, Shape};
use super::signatures::Invocation;
use super::{Node, Type, Types};
use crate::typescript::effects::callees;

#[derive(Default)]
pub(crate) struct Members<'p> {
    /// In the order of their first declarations.
    pub(crate) names: Vec<Name>,
    by_name: FxHashMap<Name, Vec<Node<'p>>>,
    /// Signatures, constructors, spreads, and members whose key is no constant.
    pub(crate) unnamed: Vec<Node<'p>>,
}

impl<'p> Members<'p> {
    pub(crate) fn named(&self, name: &str) -> &[Node<'p>] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node<'p>> {
        self.names.iter().flat_map(|it| self.named(it)).copied()
    }

    fn add(&mut self, name: Name, node: Node<'p>) {
        let names = &mut self.names;
        let list = self.by_name.entry(name).or_insert_with_key(|name| {
            names.push(name.clone());
            Vec::new()
        });
        list.push(node);
    }
}

impl<'p> Types<'p> {
    pub(crate) fn members(&self, owner: Node<'p>, is_static: bool) -> Rc<Members<'p>> {
        self.questions.insist(&self.tables.members, (owner, is_static), || {
            let mut members = Members::default();
            for node in children(owner).into_iter().filter(|it| it.is_static() == is_static) {
                match self.declared_name(node) {
                    Some(name) => members.add(name, node),
                    None => members.unnamed.push(node),
                }
            }
            if owner.module.is_javascript() && !is_static {
                let class = owner.kind().as_class().map(|_| owner);
                let own = class
                    .into_iter()
                    .flat_map(Node::descendants)
                    .filter(|it| is_assigned_to_this(*it, owner));
                let assigned = self.assigned_members(owner).into_iter().chain(own);
                for (node, (name, _)) in assigned.filter_map(|it| Some((it, it.member_name()?))) {
                    if members
                        .named(&name)
                        .first()
                        .is_none_or(|it| it.receiver().is_some() || it.parent() == node.parent())
                    {
                        members.add(name.into(), node);
                    }
                }
            }
            Rc::new(members)
        })
    }

    /// What one declaration of a class or an interface extends, in terms of its own type parameters.
    pub(crate) fn bases(&self, declaration: Node<'p>) -> Vec<Type> {
        match declaration.kind() {
            AstKind::TSInterfaceDeclaration(it) => {
                it.extends.iter().map(|it| self.written(declaration.to(it.node_id()))).collect()
            }
            AstKind::Class(it) if it.heritage.is_some() => {
                vec![self.ask(&self.tables.base_classes, declaration, || self.base_class(declaration))]
            }
            AstKind::Function(_) => self.prototype_bases(declaration),
            _ => Vec::new(),
        }
    }

    /// The type of the expression after `extends`.
    pub(crate) fn base_constructor(&self, class: Node<'p>) -> Option<Type> {
        Some(self.of_node(class.to(class.kind().as_class()?.heritage_expression()?.node_id())))
    }

    /// The direct bases of an instance, with its type arguments.
    pub(crate) fn supertypes(&self, instance: Type, this: Type) -> Vec<Type> {
        let Shape::Instance(declaration, arguments) = self.shape(instance) else { return Vec::new() };
        let parts = self.parts(*declaration);
        let each = parts.iter().flat_map(|&part| {
            let bindings = self.bindings(part, arguments, Some(this));
            self.bases(part).into_iter().map(move |it| self.instantiate(it, &bindings))
        });
        each.collect()
    }

    /// `ty` as an instance of `base`, if it is one by declaration.
    pub(crate) fn as_base(&self, ty: Type, base: Node<'p>) -> Option<Type> {
        let ty = self.resolve(ty);
        self.questions.insist(&self.tables.as_base, (ty, base), || match self.shape(ty) {
            Shape::Instance(own, _) if *own == base => Some(ty),
            Shape::Instance(..) => self.supertypes(ty, ty).into_iter().find_map(|it| self.as_base(it, base)),
            Shape::Intersection(list) => list.iter().find_map(|&it| self.as_base(it, base)),
            Shape::Parameter(it) => self.as_base(self.constraint(*it)?, base),
            _ => None,
        })
    }

    /// The name under which a member is looked up. A well-known symbol is `[Symbol.name]`.
    pub(crate) fn declared_name(&self, member: Node<'p>) -> Option<Name> {
        if member.kind().as_method_definition().is_some_and(|it| it.kind == MethodDefinitionKind::Constructor)
        {
            return None;
        }
        match member.member_name() {
            Some((name, _)) => Some(name.into()),
            None => self.computed_name(member.to(member.key().map(PropertyKey::node_id)?)),
        }
    }

    pub(super) fn computed_name(&self, key: Node<'p>) -> Option<Name> {
        if let Some(path) = callees::global_path(key).filter(|it| it.starts_with("Symbol.")) {
            return Some(format!("[{path}]").into());
        }
        match self.resolve(self.of_node(key)) {
            Type::SYMBOL => Some(format!("[{}]", key.last_name()?).into()),
            other => self.key_name(other),
        }
    }

    fn base_class(&self, class: Node<'p>) -> Type {
        let Some(constructor) = self.base_constructor(class) else { return Type::UNRESOLVED };
        let arguments: Vec<_> = class.type_arguments().into_iter().map(|it| self.written(it)).collect();
        if let Shape::Class(base) = self.shape(self.resolve(constructor)) {
            return self.applied(self.parts(*base)[0], &arguments);
        }
        let parts = match self.shape(self.upper_bound(constructor)) {
            Shape::Intersection(list) => list.to_vec(),
            _ => vec![constructor],
        };
        let instances = parts.into_iter().filter_map(|part| {
            let signatures = self.signatures(part, Invocation::New);
            let fitting = signatures
                .iter()
                .find(|it| it.type_parameters.len() == arguments.len())
                .or(signatures.first())?;
            Some(self.result(&self.with_arguments(fitting, &arguments)))
        });
        Some(self.intersection(instances)).filter(|&it| it != Type::UNKNOWN).unwrap_or(Type::UNRESOLVED)
    }
}

fn children(owner: Node<'_>) -> Vec<Node<'_>> {
    let ids: Vec<_> = match owner.kind() {
        AstKind::Class(it) => it.body.body.iter().flat_map(with_parameter_properties).collect(),
        AstKind::TSInterfaceDeclaration(it) => it.body.body.iter().map(|it| it.node_id()).collect(),
        AstKind::TSTypeLiteral(it) => it.members.iter().map(|it| it.node_id()).collect(),
        AstKind::TSEnumDeclaration(it) => it.body.members.iter().map(|it| it.node_id()).collect(),
        AstKind::ObjectExpression(it) => it.properties.iter().map(|it| it.node_id()).collect(),
        AstKind::JSXOpeningElement(it) => it.attributes.iter().map(|it| it.node_id()).collect(),
        _ => Vec::new(),
    };
    ids.into_iter().map(|it| owner.to(it)).collect()
}

fn with_parameter_properties(element: &ClassElement<'_>) -> Vec<oxc_semantic::NodeId> {
    let mut ids = vec![element.node_id()];
    if let ClassElement::MethodDefinition(it) = element {
        ids.extend(it.value.params.items.iter().filter(|it| it.has_modifier()).map(|it| it.node_id()));
    }
    ids
}

/// In JavaScript, `this.name = value` declares a member.
fn is_assigned_to_this<'p>(node: Node<'p>, class: Node<'p>) -> bool {
    node.kind().as_static_member_expression().is_some_and(|it| node.of(&it.object).bare().is_this())
        && node.parent().kind().as_assignment_expression().is_some_and(|it| it.left.node_id() == node.id)
        && super::functions::this_holder(node)
            .is_some_and(|it| !it.is_static() && it.parent().parent() == class)
}
