//! Keys as types: `keyof`, indexed access, mapped types and the elements of lists.

use oxc_ast::AstKind;
use oxc_ast::ast::{TSMappedType, TSMappedTypeModifierOperator};

use super::properties::{Content, Lookup, Property};
use super::resolve::rebound;
use super::shape::{Arity, Bindings, Element, Mutability, Name, Shape, Value};
use super::{Node, Type, Types};
use crate::analysis::Limit;

/// How many conditional types are looked through for the keys that are sure to be there.
const DEEPEST: Limit = Limit::new(3);

impl<'p> Types<'p> {
    /// The name of the property that a resolved literal type selects.
    pub(crate) fn key_name(&self, key: Type) -> Option<Name> {
        match &self.literal_of(key)?.value {
            Value::String(name) | Value::Number(name) => Some(name.clone()),
            Value::EnumMember(member) => self.key_name(self.enum_value(*member)),
            _ => None,
        }
    }

    /// A literal where that is certain; else `number`, or unresolved.
    pub(super) fn enum_value(&self, member: Node<'p>) -> Type {
        self.ask(&self.tables.enum_values, member, || {
            let Some(own) = member.kind().as_ts_enum_member() else { return Type::UNRESOLVED };
            if let Some(value) = &own.initializer {
                return self.regular(self.of_node(member.to(value.node_id())));
            }
            let siblings = member.parent().kind().as_ts_enum_body().map_or(&[][..], |it| &it.members);
            let index = siblings
                .iter()
                .take_while(|it| it.initializer.is_none())
                .position(|it| it.node_id() == member.id);
            index.map_or(Type::NUMBER, |it| self.literal(Value::Number(it.to_string().into()), false))
        })
    }

    pub(super) fn keyof(&self, object: Type) -> Type {
        let object = self.resolve(object);
        match self.shape(object) {
            Shape::Any(_) | Shape::Never => return self.union([Type::STRING, Type::NUMBER, Type::SYMBOL]),
            Shape::Mapped(node, bindings) if mapped(*node).is_some_and(|it| it.name_type.is_none()) => {
                return self.mapped_keys(*node, bindings);
            }
            _ if self.is_generic(object) => return self.make(Shape::Keyof(object)),
            _ => {}
        }
        let Some(names) = self.keys(object) else { return Type::UNRESOLVED };
        let named = names.iter().filter(|it| !it.starts_with(['[', '#'])).filter_map(|name| {
            let property = self.property(object, name).found()?;
            let first = property.declarations.first().copied();
            if self.traces(name) {
                property.declarations.windows(2).for_each(|pair| self.note_tie(pair[0], pair[1]));
            }
            (!first.is_some_and(Node::is_hidden)).then(|| self.string(name, false, first))
        });
        let indexed =
            [Type::STRING, Type::NUMBER].into_iter().filter(|&it| self.index_signature(object, it).is_some());
        self.union(named.chain(indexed))
    }

    /// `object[key]`.
    pub(crate) fn indexed(&self, object: Type, key: Type) -> Type {
        let (whole, index) = (self.resolve(object), self.resolve(key));
        if self.is_opaque(whole) && whole != Type::UNKNOWN {
            return whole;
        }
        if let Shape::Mapped(node, bindings) = self.shape(whole)
            && self.is_generic(index)
            && let Some(written) = mapped(*node).filter(|it| it.name_type.is_none())
            && written.optional != Some(TSMappedTypeModifierOperator::Minus)
        {
            let value = self.mapped_value(*node, bindings, key);
            return if written.optional.is_some() { self.or_undefined(value) } else { value };
        }
        if self.is_generic(whole) || self.is_generic(index) {
            // The key of a bounded parameter names a member of the bound.
            self.alternatives(index).into_iter().for_each(|it| self.tie_key(it, whole));
            return self.make(Shape::Indexed(object, key));
        }
        self.union(self.alternatives(index).into_iter().map(|key| {
            self.tie_key(key, whole);
            let by_signature =
                || self.index_signature(whole, self.without_literals(key)).unwrap_or(Type::UNRESOLVED);
            self.key_name(key).map_or_else(by_signature, |name| self.member(whole, &name))
        }))
    }

    /// Notes that a traced literal is used as a key of `object`.
    pub(crate) fn tie_key(&self, key: Type, object: Type) {
        let Some(literal) = self.literal_of(key) else { return };
        if let (Some(spelling), Value::String(name)) = (literal.spelled_by, &literal.value) {
            let property = self.property(object, name).found();
            property.iter().flat_map(|it| &it.declarations).for_each(|&it| self.note_tie(spelling, it));
        }
    }

    /// The element of an array, but not of a tuple.
    pub(crate) fn array_element(&self, ty: Type) -> Option<Type> {
        let ty = self.resolve(ty);
        let Shape::Instance(_, arguments) = self.shape(ty) else { return None };
        self.is_standard(ty, &["Array", "ReadonlyArray"]).then(|| arguments[0])
    }

    /// The element of an array or a tuple at `index`, or at any index.
    pub(crate) fn list_element(&self, ty: Type, index: Option<usize>) -> Option<Type> {
        let elements = match self.shape(self.resolve(ty)) {
            Shape::Tuple(elements, _) => elements,
            Shape::Mapped(node, bindings) => return self.array_element(self.mapped_list(*node, bindings)?),
            _ => return self.array_element(ty),
        };
        let one = |it: &Element| match it.arity {
            Arity::Required => it.ty,
            Arity::Optional => self.or_undefined(it.ty),
            Arity::Rest => self.iterated(it.ty),
        };
        let fixed = elements.iter().take_while(|it| it.arity != Arity::Rest).count();
        match index {
            Some(index) if index < fixed => Some(one(&elements[index])),
            Some(_) if fixed == elements.len() => None,
            Some(_) => Some(self.union(elements[fixed..].iter().map(one))),
            None => Some(self.union(elements.iter().map(one))),
        }
    }

    /// What `for ... of` gives for a value of this type.
    pub(crate) fn iterated(&self, ty: Type) -> Type {
        // A tuple may spread itself.
        let elements = || self.iterated_by(ty, &["[Symbol.iterator]"]);
        self.questions.ask(&self.tables.iterated, ty, (Type::UNRESOLVED, Type::UNRESOLVED), elements)
    }

    /// As `for await` and `yield*` may, before each element is awaited.
    pub(crate) fn iterated_either_way(&self, ty: Type) -> Type {
        self.iterated_by(ty, &["[Symbol.asyncIterator]", "[Symbol.iterator]"])
    }

    pub(super) fn iterated_by(&self, ty: Type, methods: &[&str]) -> Type {
        self.union(self.alternatives(self.upper_bound(ty)).into_iter().filter(|it| !it.is_nullish()).map(
            |it| {
                if let Some(element) = self.list_element(it, None) {
                    return element;
                } else if self.is_opaque(it) {
                    return it;
                }
                let Some(method) = methods.iter().find_map(|name| self.property(it, name).found()) else {
                    return Type::UNRESOLVED;
                };
                let iterator = self.result_of_any_call(self.content(&method));
                let base = ["Iterator", "AsyncIterator"]
                    .into_iter()
                    .find_map(|name| self.as_base(iterator, self.standard_declaration(name)?));
                base.map_or(Type::UNRESOLVED, |it| self.constituents(it)[0])
            },
        ))
    }

    /// The resolved keys that a mapped type runs over.
    pub(super) fn mapped_keys(&self, node: Node<'p>, bindings: &Bindings) -> Type {
        self.constraint(node).map_or(Type::UNRESOLVED, |it| self.resolve(self.instantiate(it, bindings)))
    }

    /// The type whose members a mapped type stands for, as `T` in `[K in keyof T]` and in `Pick`.
    pub(super) fn mapped_model(&self, node: Node<'p>) -> Option<Type> {
        let keys = self.constraint(node)?;
        let keys = if let Shape::Parameter(it) = self.shape(keys) { self.constraint(*it)? } else { keys };
        match self.shape(keys) {
            Shape::Keyof(model) if !matches!(self.shape(*model), Shape::Any(_)) => Some(*model),
            _ => None,
        }
    }

    /// `[K in keyof T]` goes through unions and lists and leaves primitives. `None` if there is no more to it.
    pub(super) fn map_over(&self, node: Node<'p>, bindings: &Bindings) -> Option<Type> {
        let &Shape::Keyof(parameter) = self.shape(self.constraint(node)?) else { return None };
        matches!(self.shape(parameter), Shape::Parameter(_)).then_some(())?;
        let model = self.resolve(self.instantiate(parameter, bindings));
        let written = mapped(node)?;
        let is_readonly =
            |was: bool| written.readonly.map_or(was, |it| it != TSMappedTypeModifierOperator::Minus);
        match self.shape(model) {
            Shape::Union(members) => Some(self.union(
                members.iter().map(|&it| self.make(Shape::Mapped(node, rebound(bindings, parameter, it)))),
            )),
            Shape::Unresolved | Shape::Never => Some(model),
            _ if self.is_primitive(model) || model.is_nullish() => Some(model),
            _ if written.name_type.is_some() => None,
            Shape::Tuple(elements, was) if elements.iter().all(|it| it.arity != Arity::Rest) => {
                let each = elements.iter().enumerate().map(|(index, it)| Element {
                    ty: self.mapped_value(node, bindings, self.string(&index.to_string(), false, None)),
                    arity: written.optional.map_or(it.arity, |it| match it {
                        TSMappedTypeModifierOperator::Minus => Arity::Required,
                        _ => Arity::Optional,
                    }),
                });
                let mutability = if is_readonly(*was == Mutability::Readonly) {
                    Mutability::Readonly
                } else {
                    Mutability::Mutable
                };
                Some(self.make(Shape::Tuple(each.collect(), mutability)))
            }
            _ => {
                self.list_element(model, None)?;
                let list = self.array(self.mapped_value(node, bindings, Type::NUMBER));
                Some(if is_readonly(self.is_standard(model, &["ReadonlyArray"])) {
                    self.readonly(list)
                } else {
                    list
                })
            }
        }
    }

    /// The array that a mapped type is, if it runs over a type parameter that stands for one.
    pub(super) fn mapped_list(&self, node: Node<'p>, bindings: &Bindings) -> Option<Type> {
        let &Shape::Keyof(model) = self.shape(self.mapped_keys(node, bindings)) else { return None };
        // In `T extends Partial<T>`, the bound leads back here.
        self.unfold(node, || self.list_element(self.upper_bound(model), None))??;
        Some(self.array(self.mapped_value(node, bindings, Type::NUMBER)))
    }

    pub(super) fn mapped_value(&self, node: Node<'p>, bindings: &Bindings, key: Type) -> Type {
        let value = mapped(node).and_then(|it| it.type_annotation.as_ref());
        let bindings = rebound(bindings, self.make(Shape::Parameter(node)), key);
        value.map_or(Type::ANY, |it| self.instantiate(self.written(node.to(it.node_id())), &bindings))
    }

    /// Each key of the result with the key that it is made from. Of a generic type, those that are sure to be there.
    pub(super) fn mapped_entries(&self, node: Node<'p>, bindings: &Bindings) -> Vec<(Type, Type)> {
        let mut keys = self.mapped_keys(node, bindings);
        let model = self.mapped_model(node).map(|it| self.upper_bound(self.instantiate(it, bindings)));
        let is_whole = self.constraint(node).is_some_and(|it| matches!(self.shape(it), Shape::Keyof(_)));
        if self.is_generic(keys) {
            keys = self.sure_keys(keys, 0);
        }
        let mut keys = self.alternatives(keys);
        if let Some(model) = model.filter(|_| is_whole && keys.contains(&Type::STRING)) {
            // An index signature swallows the named keys in `keyof`, but not here.
            let names = self.keys(model).unwrap_or_default();
            keys.extend(names.iter().map(|it| self.string(it, false, None)));
        }
        let Some(renaming) = mapped(node).and_then(|it| it.name_type.as_ref()) else {
            return keys.into_iter().map(|it| (it, it)).collect();
        };
        let (own, renaming) = (self.make(Shape::Parameter(node)), self.written(node.to(renaming.node_id())));
        let renamed = keys.into_iter().flat_map(|key| {
            let names = self.alternatives(self.instantiate(renaming, &rebound(bindings, own, key)));
            names.into_iter().map(move |it| (it, key))
        });
        renamed.collect()
    }

    pub(super) fn mapped_property(&self, node: Node<'p>, bindings: &Bindings, name: &str) -> Lookup<'p> {
        let entries = self.mapped_entries(node, bindings);
        let own: Vec<_> = entries.iter().filter(|it| self.key_name(it.0).as_deref() == Some(name)).collect();
        let (Some(&&(_, key)), Some(written)) = (own.first(), mapped(node)) else {
            let is_open = entries.iter().any(|it| it.0 == Type::UNRESOLVED || self.is_generic(it.0));
            // An index signature has swallowed the key, as in `Omit` of a dictionary, but the values still have it.
            let is_swallowed = || {
                let model = self.mapped_model(node).map(|model| self.instantiate(model, bindings));
                entries.iter().any(|entry| entry.0 == Type::STRING)
                    && model.is_some_and(|model| self.property(model, name).found().is_some())
            };
            return if is_open || is_swallowed() { Lookup::Unresolved } else { Lookup::Absent };
        };
        let model = self.mapped_model(node).map(|it| self.instantiate(it, bindings));
        model.inspect(|&it| self.tie_key(key, it));
        let original =
            model.zip(self.key_name(key)).and_then(|(model, key)| self.property(model, &key).found());
        let flag = |modifier: Option<_>, was: bool| {
            modifier.map_or(was, |it| it != TSMappedTypeModifierOperator::Minus)
        };
        let is_optional = flag(written.optional, original.as_ref().is_some_and(|it| it.is_optional));
        let is_readonly = flag(written.readonly, original.as_ref().is_some_and(|it| it.is_readonly));
        let is_same_name = self.key_name(key).as_deref() == Some(name);
        let mut declarations =
            original.filter(|_| is_same_name).map(|it| it.declarations.clone()).unwrap_or_default();
        declarations.extend(own.iter().filter_map(|it| self.literal_of(it.0)?.spelled_by));
        let value = Content::Known(self.mapped_value(node, bindings, key));
        let content = match written.optional {
            Some(TSMappedTypeModifierOperator::Minus) => Content::Defined(Box::new(value)),
            _ => value,
        };
        Property { declarations, is_optional, is_readonly, content, is_partial: false }.into()
    }

    /// The keys that a generic set of keys holds for every argument.
    fn sure_keys(&self, keys: Type, depth: usize) -> Type {
        match self.shape(keys) {
            _ if !self.is_generic(keys) => keys,
            Shape::Keyof(object) if !self.is_generic(self.upper_bound(*object)) => {
                self.keyof(self.upper_bound(*object))
            }
            Shape::Union(list) => self.union(list.iter().map(|&it| self.sure_keys(it, depth))),
            Shape::Parameter(_) => {
                self.filter(self.upper_bound(keys), &|it| it == Type::STRING || it == Type::NUMBER)
            }
            Shape::Conditional(node, bindings) if depth < DEEPEST.get() => {
                let bounded = bindings.iter().map(|&(from, to)| match self.shape(self.resolve(to)) {
                    Shape::Keyof(_) => (from, self.sure_keys(self.resolve(to), depth + 1)),
                    _ => (from, to),
                });
                let keys = self.resolve(self.make(Shape::Conditional(*node, bounded.collect())));
                if self.is_generic(keys) { Type::UNRESOLVED } else { keys }
            }
            _ => Type::UNRESOLVED,
        }
    }
}

fn mapped(node: Node<'_>) -> Option<&TSMappedType<'_>> {
    match node.kind() {
        AstKind::TSMappedType(it) => Some(it),
        _ => None,
    }
}
