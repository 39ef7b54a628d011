//! What an expression may be: a union of values.

use std::hash::BuildHasher;
use std::rc::Rc;

use super::{Class, Function, SourceClass};
use crate::analysis::Limit;
use crate::python::modules::{ModuleRef, Variable};
use crate::python::stdlib::StandardClass;
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

/// Beyond so many alternatives, what an instance contains is left out. No class is: callers look for theirs.
const WIDEST: Limit = Limit::new(64);

/// Empty for an expression that never has a value.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Type<'p>(Vec<Value<'p>>);

/// Gathers a union, in which no value stands twice.
#[derive(Default)]
struct Union<'p> {
    values: Vec<Value<'p>>,
    /// Once they are many: for each outline, the places of the values that have it.
    places: FxHashMap<u64, SmallVec<[u32; 2]>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Value<'p> {
    /// Of the class or a subclass, with type arguments where they are known. A tuple has one for each
    /// position, or one and then an empty type if its length is open.
    Instance(Class<'p>, Rc<[Type<'p>]>),
    /// The class or a subclass.
    Class(Class<'p>),
    /// With the receiver that it is bound to.
    Function(Function<'p>, Option<Rc<Value<'p>>>),
    /// A function of the standard library: its overloads, and for a method its receiver and the type
    /// arguments of its class.
    Standard(&'static str, Option<(Rc<Value<'p>>, Rc<[Type<'p>]>)>),
    /// `super()` in a method of the class.
    Super(SourceClass<'p>),
    Module(ModuleRef),
    None,
    /// What `pytest.raises` hands out, with the exception that is its `value`.
    Caught(Type<'p>),
    /// A type variable, or `Self`, with what is known of it if nothing is put in its place.
    Placeholder(Option<Variable<'p>>, Type<'p>),
    /// Anything.
    Unknown,
    /// Anything, and made by code or from data that cannot be seen.
    Foreign,
}

impl<'p> Type<'p> {
    pub(crate) fn unknown() -> Self {
        Value::Unknown.into()
    }

    /// For a search that gave up.
    pub(super) fn unseen() -> Self {
        Self(vec![Value::Unknown, Value::Foreign])
    }

    /// An instance of a class of the standard library, given as `module:Class`.
    pub(super) fn standard(path: &str, arguments: impl Into<Rc<[Type<'p>]>>) -> Self {
        StandardClass::find(path)
            .map_or(Value::Unknown, |class| Value::Instance(Class::Standard(class), arguments.into()))
            .into()
    }

    pub(crate) fn list_of(element: Self) -> Self {
        Self::standard(":list", [element])
    }

    pub(crate) fn values(&self) -> &[Value<'p>] {
        &self.0
    }

    /// Whether the values are all that it may be.
    pub(crate) fn is_known(&self) -> bool {
        !self.0.is_empty() && !self.0.iter().any(|value| matches!(value, Value::Unknown | Value::Foreign))
    }

    #[must_use]
    pub(super) fn or(self, other: impl Into<Self>) -> Self {
        [self, other.into()].into_iter().collect()
    }

    pub(super) fn flat_map(&self, each: impl FnMut(&Value<'p>) -> Self) -> Self {
        self.0.iter().map(each).collect()
    }

    #[must_use]
    pub(super) fn filter(&self, mut keep: impl FnMut(&Value<'p>) -> bool) -> Self {
        Self(self.0.iter().filter(|value| keep(value)).cloned().collect())
    }

    /// For a result that can only be empty because something was missed.
    #[must_use]
    pub(super) fn or_unknown(self) -> Self {
        if self.0.is_empty() { Self::unknown() } else { self }
    }

    /// Puts what `known` gives in the place of each placeholder. The others stay.
    #[must_use]
    pub(super) fn substitute(&self, known: &impl Fn(Option<Variable<'p>>, &Self) -> Option<Self>) -> Self {
        if !self.has_placeholder() {
            return self.clone();
        }
        self.flat_map(|value| match value {
            Value::Placeholder(key, bound) => known(*key, bound).unwrap_or_else(|| value.clone().into()),
            Value::Instance(class, arguments) if !arguments.is_empty() => {
                Value::Instance(*class, arguments.iter().map(|it| it.substitute(known)).collect()).into()
            }
            _ => value.clone().into(),
        })
    }

    fn has_placeholder(&self) -> bool {
        self.0.iter().any(|value| match value {
            Value::Instance(_, arguments) => arguments.iter().any(Self::has_placeholder),
            other => matches!(other, Value::Placeholder(..)),
        })
    }

    /// Without placeholders.
    #[must_use]
    pub(super) fn concrete(&self) -> Self {
        self.substitute(&|_, bound| Some(bound.clone()))
    }
}

impl<'p> Value<'p> {
    pub(super) fn instance(class: Class<'p>) -> Self {
        Self::Instance(class, Rc::default())
    }

    /// The class of an instance, or the class itself.
    pub(crate) fn class(&self) -> Option<Class<'p>> {
        match self {
            Self::Instance(class, _) | Self::Class(class) => Some(*class),
            _ => None,
        }
    }

    /// Like [`Self::class`], with `super()` for an instance of the class that it is written in.
    pub(crate) fn class_or_super(&self) -> Option<Class<'p>> {
        if let Self::Super(class) = self { Some((*class).into()) } else { self.class() }
    }

    /// What is left when an operation on this value cannot be followed.
    pub(super) fn opaque(&self) -> Type<'p> {
        match self {
            Self::None => Type::default(),
            Self::Foreign | Self::Caught(_) => Self::Foreign.into(),
            _ => Type::unknown(),
        }
    }
}

impl<'p> From<Value<'p>> for Type<'p> {
    fn from(value: Value<'p>) -> Self {
        Self(vec![value])
    }
}

impl<'p> Union<'p> {
    /// Fewer values are quicker to compare than to hash.
    const MANY: usize = 12;

    fn add(&mut self, value: Value<'p>) {
        if self.contains(&value) {
            return;
        }
        match value {
            Value::Instance(class, contents) if !contents.is_empty() && self.values.len() >= WIDEST.get() => {
                let vague = Value::Instance(class, contents.iter().map(|_| Type::unseen()).collect());
                if !self.contains(&vague) {
                    self.push(vague);
                }
            }
            other => self.push(other),
        }
    }

    fn contains(&mut self, value: &Value<'p>) -> bool {
        if self.values.len() < Self::MANY {
            return self.values.contains(value);
        }
        if self.places.is_empty() {
            std::mem::take(&mut self.values).into_iter().for_each(|known| self.index(known));
        }
        let places = self.places.get(&outline(value));
        places.into_iter().flatten().any(|&place| self.values[place as usize] == *value)
    }

    fn push(&mut self, value: Value<'p>) {
        if self.places.is_empty() { self.values.push(value) } else { self.index(value) }
    }

    fn index(&mut self, value: Value<'p>) {
        self.places.entry(outline(&value)).or_default().push(self.values.len() as u32);
        self.values.push(value);
    }
}

/// The same for equal values. It does not look deep, since contents can be large.
fn outline(value: &Value<'_>) -> u64 {
    match value {
        Value::Instance(class, contents) => {
            FxBuildHasher.hash_one((class, contents.iter().map(|part| part.0.len()).sum::<usize>()))
        }
        Value::Class(class) => FxBuildHasher.hash_one(class),
        Value::Function(function, receiver) => {
            FxBuildHasher.hash_one((function, receiver.as_deref().map(outline)))
        }
        other => FxBuildHasher.hash_one(std::mem::discriminant(other)),
    }
}

impl<'p> FromIterator<Value<'p>> for Type<'p> {
    fn from_iter<I: IntoIterator<Item = Value<'p>>>(values: I) -> Self {
        values.into_iter().map(Self::from).collect()
    }
}

impl FromIterator<Self> for Type<'_> {
    fn from_iter<I: IntoIterator<Item = Self>>(types: I) -> Self {
        let mut union = Union::default();
        for Self(values) in types {
            match union.values.is_empty() {
                true => union.values = values,
                false => values.into_iter().for_each(|value| union.add(value)),
            }
        }
        Self(union.values)
    }
}
