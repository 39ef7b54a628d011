//! Whether a value of one type can be given where another is wanted.

use super::properties::Lookup;
use super::shape::{Arity, Element, Mutability, Shape, Value};
use super::signatures::{Invocation, Signature};
use super::{Type, Types};
use crate::analysis::Limit;

/// How deep structures are compared. The rest may or may not fit.
const DEEPEST: Limit = Limit::new(5);
/// Type arguments can grow without end.
const MOST_NESTED: Limit = Limit::new(60);
/// Of the keys of two objects. With more, their tags are not known to differ.
const MOST_PAIRS: Limit = Limit::new(4000);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    No,
    Maybe,
    Yes,
}

impl From<bool> for Verdict {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl Verdict {
    pub(super) fn all(verdicts: impl IntoIterator<Item = Self>) -> Self {
        verdicts
            .into_iter()
            .try_fold(Self::Yes, |sum, it| (it != Self::No).then(|| sum.min(it)))
            .unwrap_or(Self::No)
    }

    pub(super) fn any(verdicts: impl IntoIterator<Item = Self>) -> Self {
        verdicts
            .into_iter()
            .try_fold(Self::No, |sum, it| (it != Self::Yes).then(|| sum.max(it)))
            .unwrap_or(Self::Yes)
    }
}

impl<'p> Types<'p> {
    pub(crate) fn assignable(&self, source: Type, target: Type) -> Verdict {
        if source == target && source != Type::UNRESOLVED {
            return Verdict::Yes;
        }
        let (source, target) = (self.resolve(source), self.resolve(target));
        match (self.shape(source), self.shape(target)) {
            (Shape::Never, _) | (_, Shape::Any(_) | Shape::Unknown) | (Shape::Undefined, Shape::Void) => {
                Verdict::Yes
            }
            (Shape::Unresolved | Shape::Slot(_), _) | (_, Shape::Unresolved | Shape::Slot(_)) => {
                Verdict::Maybe
            }
            (Shape::Any(_), _) => (target != Type::NEVER).into(),
            (Shape::Literal(own), Shape::Literal(other)) => self.same_value(&own.value, &other.value).into(),
            _ if source == target => Verdict::Yes,
            _ if self.nesting.get() as usize > MOST_NESTED.get() => Verdict::Maybe,
            _ => self.tables.relations.assuming((source, target), Verdict::Yes, || {
                self.nesting.set(self.nesting.get() + 1);
                let verdict = self.relate(source, target);
                self.nesting.set(self.nesting.get() - 1);
                verdict
            }),
        }
    }

    /// Whether two objects have a key with different literals, so that nothing is both.
    pub(crate) fn differ_in_tag(&self, left: Type, right: Type) -> bool {
        let tags = |ty: Type, name: &str| {
            let property = self.property(ty, name).found()?;
            // Only what is plainly written: inferring a type here could lead back to this question.
            let is_plain = |it: &super::Node<'p>| {
                it.annotation().is_some()
                    || it.initializer().is_some_and(|it| it.unwrapped().kind().is_literal())
            };
            property.declarations.iter().all(is_plain).then_some(())?;
            let all = self.alternatives(self.content(&property));
            (!all.is_empty() && all.iter().all(|&it| self.literal_of(it).is_some())).then_some(all)
        };
        let (Some(ours), Some(theirs)) = (self.keys(left), self.keys(right)) else { return false };
        ours.iter().filter(|it| ours.len() * theirs.len() < MOST_PAIRS.get() && theirs.contains(it)).any(
            |name| {
                tags(left, name).zip(tags(right, name)).is_some_and(|(ours, theirs)| {
                    !ours
                        .iter()
                        .any(|&one| theirs.iter().any(|&other| self.assignable(one, other) != Verdict::No))
                })
            },
        )
    }

    fn same_value(&self, own: &Value<'p>, other: &Value<'p>) -> bool {
        match (own, other) {
            (Value::EnumMember(member), Value::String(_) | Value::Number(_))
            | (Value::Number(_), Value::EnumMember(member)) => self
                .literal_of(self.enum_value(*member))
                .is_some_and(|it| it.value == *own || it.value == *other),
            _ => own == other,
        }
    }

    fn relate(&self, source: Type, target: Type) -> Verdict {
        let is_object = !self.is_primitive(source) && !source.is_nullish() && source != Type::UNKNOWN;
        match (self.shape(source), self.shape(target)) {
            (Shape::Union(list), _) => Verdict::all(list.iter().map(|&it| self.assignable(it, target))),
            (_, Shape::Intersection(list)) => {
                Verdict::all(list.iter().map(|&it| self.assignable(source, it)))
            }
            (_, Shape::Union(list)) if list.contains(&source) => Verdict::Yes,
            (Shape::Parameter(it), _) => {
                self.assignable(self.constraint(*it).unwrap_or(Type::UNKNOWN), target)
            }
            (_, Shape::Union(list)) if !self.is_generic(source) => {
                Verdict::any(list.iter().map(|&it| self.assignable(source, it)))
            }
            (Shape::Intersection(list), _) => {
                match Verdict::any(list.iter().map(|&it| self.assignable(it, target))) {
                    verdict
                        if verdict == Verdict::Yes
                            || self.is_primitive(target)
                            || target.is_nullish()
                            || matches!(self.shape(target), Shape::Never | Shape::Void)
                            || self.is_generic(target) =>
                    {
                        verdict
                    }
                    _ if matches!(self.shape(target), Shape::Union(_)) => {
                        self.assignable(self.upper_bound(source), target).min(Verdict::Maybe)
                    }
                    _ => self.by_structure(source, target),
                }
            }
            (Shape::Keyof(_) | Shape::Indexed(..) | Shape::Conditional(..), _) => {
                self.assignable(self.upper_bound(source), target).max(Verdict::Maybe)
            }
            (_, Shape::Keyof(object)) => {
                self.assignable(source, self.keyof(self.upper_bound(*object))).min(Verdict::Yes)
            }
            (_, Shape::Indexed(..) | Shape::Conditional(..) | Shape::Union(_)) => Verdict::Maybe,
            (_, Shape::Parameter(_) | Shape::Never) | (Shape::Unknown, _) => Verdict::No,
            (Shape::Literal(it), Shape::String | Shape::Number | Shape::BigInt) => match &it.value {
                Value::EnumMember(member) => self.assignable(self.enum_value(*member), target),
                value => (self.base_of(value) == target).into(),
            },
            (Shape::Template(..), Shape::String) => Verdict::Yes,
            (Shape::Number, Shape::Literal(it)) if matches!(it.value, Value::EnumMember(_)) => Verdict::Maybe,
            (Shape::Literal(_) | Shape::Template(..), Shape::Template(..)) => {
                self.assignable(source, Type::STRING).min(Verdict::Maybe)
            }
            _ if source.is_nullish() || target.is_nullish() || self.is_primitive(target) => Verdict::No,
            (_, Shape::Empty) => Verdict::Yes,
            (_, Shape::NonPrimitive) => is_object.into(),
            _ if self.is_standard(target, &["Object"]) => Verdict::Yes,
            _ if self.is_standard(target, &["Function", "CallableFunction"]) => {
                self.is_callable(source).into()
            }
            (Shape::Tuple(own, from), Shape::Tuple(wanted, to)) => {
                Verdict::from(*from == Mutability::Mutable || from == to).min(self.tuple_fits(own, wanted))
            }
            (Shape::Mapped(node, bindings), Shape::Tuple(..)) => {
                self.mapped_list(*node, bindings).map_or(Verdict::Maybe, |it| self.assignable(it, target))
            }
            (_, Shape::Tuple(..)) => Verdict::No,
            _ if self.is_generic(target) => Verdict::Maybe,
            (_, Shape::Instance(declaration, wanted)) => {
                if let Some((element, own)) = self.array_element(target).zip(self.list_element(source, None))
                {
                    let is_readonly = self.is_standard(source, &["ReadonlyArray"])
                        || matches!(self.shape(source), Shape::Tuple(_, Mutability::Readonly));
                    return Verdict::from(!is_readonly || self.is_standard(target, &["ReadonlyArray"]))
                        .min(self.assignable(own, element));
                }
                let Some(base) = self.as_base(source, *declaration) else {
                    let is_list = self.list_element(source, None).is_some();
                    return match wanted.first() {
                        Some(&element)
                            if is_list
                                && self.is_standard(target, &["Iterable", "ArrayLike", "ConcatArray"]) =>
                        {
                            self.assignable(self.iterated(source), element)
                        }
                        _ => self.by_structure(source, target),
                    };
                };
                let arguments = self.constituents(base).into_iter().zip(wanted.iter());
                let is_apart = |(own, &wanted): (Type, &Type)| {
                    self.assignable(own, wanted).max(self.assignable(wanted, own)) == Verdict::No
                };
                match Verdict::all(arguments.clone().map(|(own, &wanted)| self.assignable(own, wanted))) {
                    // The parameter may be one that the type only takes in.
                    Verdict::No
                        if !crate::typescript::stdlib::is_standard(declaration.module)
                            && !arguments.clone().any(is_apart) =>
                    {
                        self.by_structure(base, target)
                    }
                    verdict => verdict,
                }
            }
            _ => self.by_structure(source, target),
        }
    }

    fn tuple_fits(&self, own: &[Element], wanted: &[Element]) -> Verdict {
        let count = |list: &[Element], arity| list.iter().filter(|it| it.arity == arity).count();
        let Some(rest) = wanted.iter().position(|it| it.arity == Arity::Rest) else {
            let fits = count(own, Arity::Rest) == 0
                && own.len() <= wanted.len()
                && count(own, Arity::Required) >= count(wanted, Arity::Required);
            return if fits {
                Verdict::all(own.iter().zip(wanted).map(|(own, wanted)| self.assignable(own.ty, wanted.ty)))
            } else {
                Verdict::No
            };
        };
        if count(own, Arity::Required) < count(wanted, Arity::Required) {
            return Verdict::No;
        }
        let tail = wanted.len() - rest - 1;
        Verdict::all(own.iter().enumerate().map(|(index, it)| {
            let from_end = own.len() - index;
            let target = match () {
                () if index < rest => wanted[index].ty,
                () if from_end <= tail => wanted[wanted.len() - from_end].ty,
                () => self.iterated(wanted[rest].ty),
            };
            self.assignable(if it.arity == Arity::Rest { self.iterated(it.ty) } else { it.ty }, target)
        }))
    }

    fn by_structure(&self, source: Type, target: Type) -> Verdict {
        let Some(keys) = self.keys(target) else { return Verdict::Maybe };
        let (mut verdict, mut pairs) = (Verdict::Yes, Vec::new());
        for name in keys.iter() {
            let Some(wanted) = self.property(target, name).found() else { continue };
            match self.property(source, name) {
                Lookup::Found(own) => {
                    let is_hidden =
                        own.declarations.iter().chain(&wanted.declarations).any(|it| it.is_hidden());
                    let is_private = wanted
                        .declarations
                        .iter()
                        .any(|it| it.accessibility().is_some_and(|it| it.is_private()));
                    if own.is_optional && !wanted.is_optional
                        || is_hidden
                            && (is_private || !wanted.declarations.iter().any(|it| it.is_hidden()))
                            && own.declarations != wanted.declarations
                    {
                        return Verdict::No;
                    }
                    pairs.push((own, wanted));
                }
                Lookup::Absent if !wanted.is_optional => return Verdict::No,
                Lookup::Absent => {}
                Lookup::Unresolved => verdict = Verdict::Maybe,
            }
        }
        let is_weak = !keys.is_empty()
            && pairs.is_empty()
            && verdict == Verdict::Yes
            && self.index_signature(target, Type::STRING).is_none();
        if is_weak
            && (self.is_callable(source) || self.keys(source).is_some_and(|it| !it.is_empty()))
            && !self.is_callable(target)
        {
            return Verdict::No;
        }
        let depth = self.comparing.get();
        if depth as usize >= DEEPEST.get() {
            return verdict.min(Verdict::Maybe);
        }
        self.comparing.set(depth + 1);
        // Data first: it is cheaper than methods, and more often differs.
        pairs.sort_by_key(|it| it.1.declarations.first().is_some_and(|it| it.annotation().is_none()));
        let properties = pairs.iter().map(|(own, wanted)| {
            match own.declarations == wanted.declarations
                && depth > 1
                && own.declarations.iter().any(|it| it.annotation().is_none())
            {
                // Comparing the methods of one generic class leads to ever new types.
                true if self.content(own) == self.content(wanted) => Verdict::Yes,
                true => Verdict::Maybe,
                false => self.assignable(self.content(own), self.content(wanted)),
            }
        });
        let calls = [Invocation::Call, Invocation::New].into_iter().map(|how| {
            let own = self.signatures(source, how);
            Verdict::all(
                self.signatures(target, how)
                    .iter()
                    .map(|wanted| Verdict::any(own.iter().map(|it| self.signature_fits(it, wanted)))),
            )
        });
        let verdict = Verdict::all(
            calls
                .chain(properties)
                .chain(std::iter::once_with(|| self.fits_index(source, target)))
                .chain([verdict]),
        );
        self.comparing.set(depth);
        verdict
    }

    fn fits_index(&self, source: Type, target: Type) -> Verdict {
        let Some(wanted) = self.index_signature(target, Type::STRING) else { return Verdict::Yes };
        match (self.index_signature(source, Type::STRING), self.shape(source)) {
            (Some(own), _) => self.assignable(own, wanted),
            _ if self.is_primitive(source) => Verdict::No,
            _ if matches!(self.shape(wanted), Shape::Any(_)) => Verdict::Yes,
            (
                _,
                Shape::Instance(..)
                | Shape::Class(_)
                | Shape::Function(..)
                | Shape::Tuple(..)
                | Shape::NonPrimitive,
            ) => Verdict::No,
            _ => self.keys(source).map_or(Verdict::Maybe, |keys| {
                Verdict::all(
                    keys.iter().map(|it| self.assignable(self.non_nullish(self.member(source, it)), wanted)),
                )
            }),
        }
    }

    fn signature_fits(&self, own: &Signature<'p>, wanted: &Signature<'p>) -> Verdict {
        // `<T>() => T extends A ? 1 : 2` is how programs ask whether two types are identical.
        let is_probe = |it: &Signature<'p>| {
            it.node.header().is_some_and(|it| it.parameters.is_empty())
                && !it.type_parameters.is_empty()
                && matches!(self.shape(self.result(it)), Shape::Conditional(..))
        };
        if is_probe(own) && is_probe(wanted) {
            return Verdict::Maybe;
        }
        let (own, wanted) = (self.erased(own, Type::ANY), self.erased(wanted, Type::ANY));
        let (taken, given) = (self.parameters(&own), self.parameters(&wanted));
        let needed = taken.iter().filter(|it| it.arity == Arity::Required).count();
        if needed > given.len() && given.iter().all(|it| it.arity != Arity::Rest) {
            return Verdict::No;
        }
        let is_method = |it: &Signature<'p>| !matches!(it.node.kind(), oxc_ast::AstKind::TSFunctionType(_));
        let parameters = (0..taken.len())
            .filter_map(|index| self.parameter_at(&taken, index).zip(self.parameter_at(&given, index)));
        let parameters = parameters.map(|(taken, given)| match self.assignable(given, taken) {
            Verdict::No if is_method(&wanted) => self.assignable(taken, given),
            verdict => verdict,
        });
        let result = std::iter::once_with(|| match self.predicate(&wanted).filter(|it| !it.asserts) {
            Some(_) => self.predicate(&own).is_some().into(),
            None if self.result(&wanted) == Type::VOID => Verdict::Yes,
            None => self.assignable(self.result(&own), self.result(&wanted)),
        });
        Verdict::all(parameters.chain(result))
    }
}
