//! Looks a property up in any type.

use std::rc::Rc;

use oxc_ast::AstKind;

use super::shape::{Arity, Bindings, Mutability, Shape, Value};
use super::{Node, Type, Types};
use crate::typescript::Spanned;

#[derive(Clone)]
pub(crate) enum Lookup<'p> {
    Found(Rc<Property<'p>>),
    Absent,
    /// The type, or a base of it, is not known.
    Unresolved,
}

#[derive(Clone)]
pub(crate) struct Property<'p> {
    /// The members, or the literal keys of a mapped type, that declare it. An overridden one is not among them.
    pub(crate) declarations: Vec<Node<'p>>,
    pub(crate) is_optional: bool,
    pub(crate) is_readonly: bool,
    /// Whether a part of the type that is not known may have it too.
    pub(crate) is_partial: bool,
    pub(super) content: Content<'p>,
}

/// The type of a property, worked out only when it is asked for.
#[derive(Clone)]
pub(super) enum Content<'p> {
    Known(Type),
    Declared(Node<'p>, Bindings),
    Union(Rc<[Self]>),
    Intersection(Rc<[Self]>),
    /// Without `undefined`.
    Defined(Box<Self>),
}

impl<'p> Lookup<'p> {
    pub(crate) fn found(self) -> Option<Rc<Property<'p>>> {
        match self {
            Self::Found(it) => Some(it),
            _ => None,
        }
    }

    fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        match self {
            Self::Found(_) => self,
            Self::Absent => other(),
            Self::Unresolved => other().found().map_or(self, Self::Found),
        }
    }

    fn known(ty: Type) -> Self {
        let content = Content::Known(ty);
        Property {
            declarations: Vec::new(),
            is_optional: false,
            is_readonly: false,
            is_partial: false,
            content,
        }
        .into()
    }

    /// One property for those of the members of a union or an intersection.
    fn merged(lookups: impl Iterator<Item = Self>, is_union: bool) -> Self {
        let lookups: Vec<_> = lookups.collect();
        let is_partial = lookups.iter().any(|it| matches!(it, Self::Unresolved));
        let mut found: Vec<_> = lookups.into_iter().filter_map(Self::found).collect();
        found.dedup_by(|one, other| Rc::ptr_eq(one, other));
        match &found[..] {
            [] => return if is_partial { Self::Unresolved } else { Self::Absent },
            [only] if !is_partial => return Self::Found(only.clone()),
            _ => {}
        }
        let holds = |flag: fn(&Rc<Property<'p>>) -> bool| {
            if is_union { found.iter().any(flag) } else { found.iter().all(flag) }
        };
        let contents = found.iter().map(|it| it.content.clone()).collect();
        let property = Property {
            declarations: found.iter().flat_map(|it| it.declarations.iter().copied()).collect(),
            is_optional: holds(|it| it.is_optional),
            is_readonly: holds(|it| it.is_readonly),
            is_partial: is_partial || found.iter().any(|it| it.is_partial),
            content: if is_union { Content::Union(contents) } else { Content::Intersection(contents) },
        };
        property.into()
    }
}

impl<'p> From<Property<'p>> for Lookup<'p> {
    fn from(property: Property<'p>) -> Self {
        Self::Found(Rc::new(property))
    }
}

impl<'p> Types<'p> {
    /// In a union it is enough that one member has it.
    pub(crate) fn property(&self, ty: Type, name: &str) -> Lookup<'p> {
        let ty = self.resolve(ty);
        let unresolved = (Lookup::Unresolved, Lookup::Unresolved);
        self.questions.ask(&self.tables.properties, (ty, name.into()), unresolved, || {
            self.look_up(ty, name, ty).or_else(|| match self.shape(ty) {
                Shape::Unknown
                | Shape::Never
                | Shape::Undefined
                | Shape::Null
                | Shape::Void
                | Shape::Union(_) => Lookup::Absent,
                _ if self.is_opaque(ty) => Lookup::Unresolved,
                _ => self.look_up(self.standard("Object", &[]), name, ty),
            })
        })
    }

    /// What reading the property gives.
    pub(crate) fn content(&self, property: &Property<'p>) -> Type {
        let ty = self.force(&property.content);
        if property.is_optional { self.or_undefined(ty) } else { ty }
    }

    /// The type of `object.name`.
    pub(crate) fn member(&self, object: Type, name: &str) -> Type {
        let each = self.alternatives(object).into_iter().filter(|it| !it.is_nullish()).map(|part| match self.property(part, name) {
            Lookup::Found(it) if !it.is_partial => self.content(&it),
            _ if matches!(self.shape(self.upper_bound(part)), Shape::Any(_)) => self.upper_bound(part),
            Lookup::Absent => {
                let key = if name.parse::<f64>().is_ok() { Type::NUMBER } else { Type::STRING };
                // Object literals in one union have each other's keys, as `undefined`.
                let is_literal = matches!(self.shape(part), Shape::Object(it, _) if it.kind().as_object_expression().is_some());
                let missing = if is_literal && self.resolve(object) != part { Type::UNDEFINED } else { Type::UNRESOLVED };
                self.index_signature(part, key).unwrap_or(missing)
            }
            _ => Type::UNRESOLVED,
        });
        self.union(each)
    }

    /// Any, unknown or unresolved.
    pub(crate) fn is_opaque(&self, ty: Type) -> bool {
        matches!(self.shape(ty), Shape::Any(_) | Shape::Unknown | Shape::Unresolved)
    }

    /// Any or unknown.
    pub(crate) fn is_top(&self, ty: Type) -> bool {
        matches!(self.shape(ty), Shape::Any(_) | Shape::Unknown)
    }

    /// Of a resolved type that is no union. `null` and `undefined` do not count.
    pub(crate) fn is_primitive(&self, ty: Type) -> bool {
        matches!(
            self.shape(ty),
            Shape::String
                | Shape::Number
                | Shape::BigInt
                | Shape::Symbol
                | Shape::Literal(_)
                | Shape::Template(..)
        )
    }

    /// The type whose members a primitive, a function, a tuple or a type parameter has.
    pub(super) fn apparent(&self, ty: Type) -> Option<Type> {
        let name = match self.shape(ty) {
            Shape::String | Shape::Template(..) => "String",
            Shape::Number => "Number",
            Shape::BigInt => "BigInt",
            Shape::Symbol => "Symbol",
            Shape::Function(..) | Shape::Class(_) => "CallableFunction",
            Shape::Literal(it) => match &it.value {
                Value::Boolean(_) => "Boolean",
                Value::EnumMember(member) => return Some(self.enum_value(*member)),
                other => return self.apparent(self.base_of(other)),
            },
            Shape::Tuple(_, mutability) => {
                let array = self.array(self.list_element(ty, None)?);
                return Some(if *mutability == Mutability::Readonly { self.readonly(array) } else { array });
            }
            _ => return Some(self.upper_bound(ty)).filter(|&it| it != ty),
        };
        Some(self.standard(name, &[]))
    }

    fn force(&self, content: &Content<'p>) -> Type {
        match content {
            Content::Known(ty) => *ty,
            Content::Declared(node, bindings) => self.instantiate(self.declared(*node), bindings),
            Content::Union(all) => self.union(all.iter().map(|it| self.force(it))),
            Content::Intersection(all) => {
                let parts: Vec<_> = all.iter().map(|it| self.force(it)).collect();
                let narrowest = parts.iter().find(|&&own| {
                    parts.iter().all(|&it| {
                        it == own || matches!(self.shape(it), Shape::Union(list) if list.contains(&own))
                    })
                });
                narrowest.copied().unwrap_or_else(|| self.intersection(parts))
            }
            Content::Defined(inner) => self.filter(self.force(inner), &|it| it != Type::UNDEFINED),
        }
    }

    fn look_up(&self, ty: Type, name: &str, this: Type) -> Lookup<'p> {
        let ty = self.resolve(ty);
        let unresolved = (Lookup::Unresolved, Lookup::Unresolved);
        let apparent = || self.apparent(ty).map_or(Lookup::Absent, |it| self.look_up(it, name, this));
        self.questions.ask(&self.tables.lookups, (ty, name.into(), this), unresolved, || {
            match self.shape(ty) {
                Shape::Any(_) | Shape::Unresolved => Lookup::Unresolved,
                Shape::Union(list) => Lookup::merged(list.iter().map(|&it| self.property(it, name)), true),
                Shape::Intersection(list) => {
                    Lookup::merged(list.iter().map(|&it| self.look_up(it, name, this)), false)
                }
                Shape::Instance(node, arguments) => {
                    let parts = self.parts(*node);
                    // The overloads of a later declaration come first.
                    let own = parts.iter().rev().map(|&it| {
                        self.declared_in(it, false, name, &|| self.bindings(it, arguments, Some(this)))
                    });
                    let inherited = || {
                        self.supertypes(ty, this)
                            .into_iter()
                            .fold(Lookup::Absent, |found, it| found.or_else(|| self.look_up(it, name, this)))
                    };
                    Lookup::merged(own, false).or_else(inherited).or_else(|| self.function_member(ty, name))
                }
                Shape::Class(node) if name == "prototype" => {
                    Lookup::known(self.applied(self.parts(*node)[0], &[Type::ANY; 8]))
                }
                Shape::Class(node) => self.declared_in(*node, true, name, &|| Rc::from([])).or_else(|| {
                    self.base_constructor(*node).map_or_else(apparent, |it| self.look_up(it, name, it))
                }),
                Shape::Namespace(entity) => match self.namespace_member(*entity, name) {
                    Some((ty, declarations)) => Property {
                        declarations,
                        is_optional: false,
                        is_readonly: true,
                        is_partial: false,
                        content: Content::Known(ty),
                    }
                    .into(),
                    None => Lookup::Absent,
                },
                Shape::Object(node, bindings) => {
                    self.literal_property(*node, bindings, name).or_else(|| self.function_member(ty, name))
                }
                Shape::Without(_, gone) if gone.iter().any(|it| **it == *name) => Lookup::Absent,
                Shape::Without(object, _) => self.look_up(*object, name, *object),
                Shape::Mapped(node, bindings) if let Some(list) = self.mapped_list(*node, bindings) => {
                    self.look_up(list, name, list)
                }
                Shape::Mapped(node, bindings) => self.mapped_property(*node, bindings, name),
                Shape::Tuple(elements, _) => match name.parse() {
                    Ok(index) => self.list_element(ty, Some(index)).map_or(Lookup::Absent, Lookup::known),
                    _ if name == "length" && elements.iter().all(|it| it.arity == Arity::Required) => {
                        Lookup::known(self.literal(Value::Number(elements.len().to_string().into()), false))
                    }
                    _ => apparent(),
                },
                Shape::Function(node, _)
                    if name == "prototype"
                        && let Some(instance) = self.constructed_by(*node) =>
                {
                    Lookup::known(instance)
                }
                Shape::Function(node, _) => {
                    self.expando(*node, name).map_or_else(apparent, |it| self.one_of(&[it], &Rc::from([])))
                }
                _ => apparent(),
            }
        })
    }

    /// `call`, `bind` and so on, of an object that can be called.
    fn function_member(&self, ty: Type, name: &str) -> Lookup<'p> {
        let is_member = matches!(name, "call" | "apply" | "bind" | "name" | "length" | "prototype");
        match is_member && self.is_callable(ty) {
            true => self.look_up(self.standard("CallableFunction", &[]), name, ty),
            false => Lookup::Absent,
        }
    }

    /// `name` in `function.name = value`, which declares it.
    fn expando(&self, function: Node<'p>, name: &str) -> Option<Node<'p>> {
        let own = match (function.kind(), function.parent().kind()) {
            (AstKind::Function(it), _) if it.is_declaration() => it.id.as_ref(),
            (_, AstKind::VariableDeclarator(it)) if it.type_annotation.is_none() => {
                it.id.get_binding_identifier()
            }
            _ => None,
        };
        let uses = function.module.declared_by(own?)?.occurrences().map(|it| function.to(it.node).parent());
        uses.filter(|it| it.kind().as_static_member_expression().is_some_and(|it| it.property.name == name))
            .find(|it| {
                it.parent()
                    .kind()
                    .as_assignment_expression()
                    .is_some_and(|assignment| assignment.left.node_id() == it.id)
            })
    }

    fn declared_in(
        &self,
        owner: Node<'p>,
        is_static: bool,
        name: &str,
        bindings: &dyn Fn() -> Bindings,
    ) -> Lookup<'p> {
        match self.members(owner, is_static).named(name) {
            [] => Lookup::Absent,
            nodes => self.one_of(nodes, &bindings()),
        }
    }

    /// The property that overloads, a pair of accessors, or several assignments declare together.
    fn one_of(&self, nodes: &[Node<'p>], bindings: &Bindings) -> Lookup<'p> {
        let is_implementation =
            |it: &Node<'p>| it.initializer().and_then(Node::header).is_some_and(|it| it.body.is_some());
        let each = |list: &mut dyn Iterator<Item = &Node<'p>>| {
            list.map(|&it| Content::Declared(it, bindings.clone())).collect()
        };
        let content = match nodes.iter().find(|it| super::functions::is_getter(**it)) {
            Some(&getter) => Content::Declared(getter, bindings.clone()),
            None if nodes[0].receiver().is_some() => Content::Union(each(&mut nodes.iter())),
            None if nodes.iter().all(is_implementation) => {
                Content::Declared(nodes[nodes.len() - 1], bindings.clone())
            }
            None => Content::Intersection(each(&mut nodes.iter().filter(|it| !is_implementation(it)))),
        };
        let is_readonly = nodes[0].is_readonly() || nodes.iter().all(|it| super::functions::is_getter(*it));
        Property {
            declarations: nodes.to_vec(),
            is_optional: nodes[0].is_optional(),
            is_readonly,
            is_partial: false,
            content,
        }
        .into()
    }

    /// In an object literal or a JSX tag, a later spread wins unless it may lack the key.
    fn literal_property(&self, literal: Node<'p>, bindings: &Bindings, name: &str) -> Lookup<'p> {
        let mut found = self.declared_in(literal, false, name, &|| bindings.clone());
        let own = self.members(literal, false).named(name).last().map(|it| it.start());
        for (at, spread) in self.spreads(literal, bindings) {
            let is_later = own.is_none_or(|it| it < at);
            let is_certain = self
                .alternatives(spread)
                .into_iter()
                .all(|it| self.property(it, name).found().is_some_and(|it| !it.is_optional));
            let theirs = Lookup::merged(
                self.alternatives(spread).into_iter().map(|it| self.look_up(it, name, it)),
                true,
            );
            found = match (found, theirs) {
                (Lookup::Found(old), Lookup::Found(new)) => {
                    let content = match (is_later, is_certain) {
                        (false, _) => old.content.clone(),
                        (true, true) => new.content.clone(),
                        (true, false) => Content::Union(Rc::new([
                            old.content.clone(),
                            Content::Defined(Box::new(new.content.clone())),
                        ])),
                    };
                    let declarations = [&old.declarations[..], &new.declarations[..]].concat();
                    Property {
                        declarations,
                        content,
                        is_optional: old.is_optional && !is_certain,
                        ..(*old).clone()
                    }
                    .into()
                }
                (_, Lookup::Found(new)) => {
                    Property { is_optional: !is_certain, is_readonly: false, ..(*new).clone() }.into()
                }
                (found, theirs) => found.or_else(|| theirs),
            };
        }
        found.or_else(|| match literal.parent().kind() {
            AstKind::JSXElement(it) if name == "children" && !it.children.is_empty() => {
                Lookup::known(Type::UNRESOLVED)
            }
            _ => Lookup::Absent,
        })
    }
}
