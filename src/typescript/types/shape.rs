//! What a type is made of. Types are interned, and stay as they were written until [`Types::resolve`] looks in.

use std::cell::RefCell;
use std::rc::Rc;

use elsa::FrozenVec;
use rustc_hash::FxHashMap;

use super::{Node, Types};
use crate::typescript::modules::Meaning;

/// Valid in the [`Types`] that made it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Type(u32);

/// What type parameters stand for. One that is not listed stands for itself.
pub(crate) type Bindings = Rc<[(Type, Type)]>;
pub(crate) type Name = Rc<str>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shape<'p> {
    /// Inference gave up. The compiler knows a type here; we do not.
    Unresolved,
    Any(Origin),
    Unknown,
    Never,
    Void,
    Undefined,
    Null,
    String,
    Number,
    BigInt,
    Symbol,
    /// `object`.
    NonPrimitive,
    /// `{}`.
    Empty,
    Literal(Literal<'p>),
    Union(Rc<[Type]>),
    /// Overloads are an intersection of functions.
    Intersection(Rc<[Type]>),
    /// Of a class or an interface, by its first declaration.
    Instance(Node<'p>, Rc<[Type]>),
    /// A type alias, or an enum.
    Alias(Node<'p>, Rc<[Type]>),
    /// The constructor with its static members.
    Class(Node<'p>),
    /// A module, a namespace or an enum as a value.
    Namespace(Meaning<'p>),
    /// A type literal, an object literal or the attributes of a JSX tag.
    Object(Node<'p>, Bindings),
    /// What `...rest` leaves of an object.
    Without(Type, Rc<[Name]>),
    Function(Node<'p>, Bindings),
    Tuple(Rc<[Element]>, Mutability),
    Mapped(Node<'p>, Bindings),
    Conditional(Node<'p>, Bindings),
    Template(Node<'p>, Bindings),
    Keyof(Type),
    Indexed(Type, Type),
    /// A type parameter, the key of a mapped type, or the `this` type of a class or an interface.
    Parameter(Node<'p>),
    /// A type parameter that is being inferred.
    Slot(Node<'p>),
}

/// Where an `any` comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) enum Origin {
    Project,
    Library,
    /// Data that was read from outside, as by `JSON.parse`.
    Parsed,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Literal<'p> {
    pub(crate) value: Value<'p>,
    /// Whether a mutable variable widens it.
    pub(crate) is_fresh: bool,
    /// The string or the member that spells it. Kept only for the name that is being traced.
    pub(crate) spelled_by: Option<Node<'p>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value<'p> {
    String(Name),
    /// As JavaScript prints it.
    Number(Name),
    BigInt(Name),
    Boolean(bool),
    EnumMember(Node<'p>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Element {
    /// For a rest element, the array or tuple that is spread.
    pub(crate) ty: Type,
    pub(crate) arity: Arity,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Arity {
    Required,
    Optional,
    Rest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Mutability {
    Mutable,
    Readonly,
}

pub(super) struct Interner<'p> {
    shapes: FrozenVec<Box<Shape<'p>>>,
    ids: RefCell<FxHashMap<Shape<'p>, Type>>,
}

impl Type {
    pub(crate) const UNRESOLVED: Self = Self(0);
    pub(crate) const ANY: Self = Self(1);
    pub(crate) const UNKNOWN: Self = Self(2);
    pub(crate) const NEVER: Self = Self(3);
    pub(crate) const VOID: Self = Self(4);
    pub(crate) const UNDEFINED: Self = Self(5);
    pub(crate) const NULL: Self = Self(6);
    pub(crate) const STRING: Self = Self(7);
    pub(crate) const NUMBER: Self = Self(8);
    pub(crate) const BIGINT: Self = Self(9);
    pub(crate) const SYMBOL: Self = Self(10);
    pub(crate) const NON_PRIMITIVE: Self = Self(11);
    pub(crate) const EMPTY: Self = Self(12);
    pub(crate) const TRUE: Self = Self(13);
    pub(crate) const FALSE: Self = Self(14);
    pub(crate) const BOOLEAN: Self = Self(15);

    pub(crate) fn is_nullish(self) -> bool {
        matches!(self, Self::UNDEFINED | Self::NULL | Self::VOID)
    }
}

impl Default for Interner<'_> {
    /// Holds the constants of [`Type`], in their order.
    fn default() -> Self {
        use Shape::{
            Any, BigInt, Empty, Never, NonPrimitive, Null, Number, Symbol, Undefined, Unknown, Unresolved,
            Void,
        };
        let interner = Self { shapes: FrozenVec::new(), ids: RefCell::default() };
        let truth =
            |it| Shape::Literal(Literal { value: Value::Boolean(it), is_fresh: false, spelled_by: None });
        let special = [Unresolved, Any(Origin::Project), Unknown, Never, Void, Undefined, Null];
        let plain = [Shape::String, Number, BigInt, Symbol, NonPrimitive, Empty, truth(true), truth(false)];
        for shape in special.into_iter().chain(plain).chain([Shape::Union([Type::TRUE, Type::FALSE].into())])
        {
            interner.intern(shape);
        }
        interner
    }
}

impl<'p> Interner<'p> {
    fn intern(&self, shape: Shape<'p>) -> Type {
        *self.ids.borrow_mut().entry(shape).or_insert_with_key(|shape| {
            self.shapes.push(Box::new(shape.clone()));
            Type(self.shapes.len() as u32 - 1)
        })
    }
}

impl<'p> Types<'p> {
    /// As it was written: an alias is still an alias.
    pub(crate) fn shape(&self, ty: Type) -> &Shape<'p> {
        &self.interner.shapes[ty.0 as usize]
    }

    pub(crate) fn make(&self, shape: Shape<'p>) -> Type {
        self.interner.intern(shape)
    }

    pub(crate) fn union(&self, types: impl IntoIterator<Item = Type>) -> Type {
        let mut members = Vec::new();
        for ty in types {
            match self.shape(ty) {
                Shape::Never => {}
                Shape::Union(inner) => members.extend(inner.iter()),
                _ => members.push(ty),
            }
        }
        if let [only] = members[..] {
            return only;
        }
        let strength = |ty: &Type| match self.shape(*ty) {
            Shape::Any(origin) => 3 + *origin as u8,
            Shape::Unresolved => 2,
            Shape::Unknown => 1,
            _ => 0,
        };
        if let Some(top) = members.iter().copied().max_by_key(strength).filter(|it| strength(it) > 0) {
            return top;
        }
        let mut all: rustc_hash::FxHashSet<Type> = members.iter().copied().collect();
        let is_covered = |ty: Type| {
            self.literal_of(ty).is_some_and(|it| {
                it.is_fresh && all.contains(&self.regular(ty))
                    || !matches!(it.value, Value::EnumMember(_)) && all.contains(&self.base_of(&it.value))
            })
        };
        members.retain(|&it| !is_covered(it));
        members.retain(|it| all.remove(it));
        match members[..] {
            [] => Type::NEVER,
            [only] => only,
            [Type::FALSE, Type::TRUE] => Type::BOOLEAN,
            _ => self.make(Shape::Union(members.into())),
        }
    }

    pub(crate) fn intersection(&self, types: impl IntoIterator<Item = Type>) -> Type {
        let mut members = Vec::new();
        for ty in types {
            let parts = match self.shape(ty) {
                Shape::Never | Shape::Any(_) => return ty,
                Shape::Unknown => continue,
                Shape::Intersection(inner) => &inner[..],
                _ => std::slice::from_ref(&ty),
            };
            for part in parts {
                if !members.contains(part) {
                    members.push(*part);
                }
            }
        }
        match members[..] {
            [] => Type::UNKNOWN,
            [only] => only,
            _ => self.make(Shape::Intersection(members.into())),
        }
    }

    pub(crate) fn or_undefined(&self, ty: Type) -> Type {
        self.union([ty, Type::UNDEFINED])
    }

    pub(crate) fn array(&self, element: Type) -> Type {
        self.standard("Array", &[element])
    }

    pub(crate) fn promise(&self, value: Type) -> Type {
        self.standard("Promise", &[value])
    }

    pub(super) fn literal(&self, value: Value<'p>, is_fresh: bool) -> Type {
        self.make(Shape::Literal(Literal { value, is_fresh, spelled_by: None }))
    }

    pub(super) fn string(&self, text: &str, is_fresh: bool, node: Option<Node<'p>>) -> Type {
        let spelled_by = node.filter(|_| self.traces(text));
        self.make(Shape::Literal(Literal { value: Value::String(text.into()), is_fresh, spelled_by }))
    }

    pub(crate) fn literal_of(&self, ty: Type) -> Option<&Literal<'p>> {
        match self.shape(ty) {
            Shape::Literal(it) => Some(it),
            _ => None,
        }
    }

    /// The type of a variable that can be assigned and starts with a value of `ty`.
    pub(crate) fn widen(&self, ty: Type) -> Type {
        self.map_literals(ty, &|own, it| if it.is_fresh { self.base_of(&it.value) } else { own })
    }

    /// With `string` for `"a"`, and so on.
    pub(crate) fn without_literals(&self, ty: Type) -> Type {
        self.map_literals(ty, &|_, it| self.base_of(&it.value))
    }

    /// With literals that no variable widens.
    pub(crate) fn regular(&self, ty: Type) -> Type {
        self.map_literals(ty, &|_, it| self.make(Shape::Literal(Literal { is_fresh: false, ..it.clone() })))
    }

    pub(super) fn base_of(&self, value: &Value<'p>) -> Type {
        match value {
            Value::String(_) => Type::STRING,
            Value::Number(_) => Type::NUMBER,
            Value::BigInt(_) => Type::BIGINT,
            Value::Boolean(_) => Type::BOOLEAN,
            Value::EnumMember(it) => self.own_type(it.parent().parent()),
        }
    }

    fn map_literals(&self, ty: Type, change: &dyn Fn(Type, &Literal<'p>) -> Type) -> Type {
        match self.shape(ty) {
            Shape::Literal(it) => change(ty, it),
            Shape::Union(members) => self.union(members.iter().map(|&it| self.map_literals(it, change))),
            _ => ty,
        }
    }
}
