//! Works out type arguments by matching given types against wanted ones.

use rustc_hash::FxHashSet;

use super::relation::Verdict;
use super::shape::{Arity, Bindings, Element, Mutability, Shape};
use super::signatures::{Invocation, Signature};
use super::{Node, Type, Types};
use crate::analysis::Limit;
use crate::text::TextSize;
use crate::typescript::Spanned;

const DEEPEST: Limit = Limit::new(5);
const MOST_PAIRS: Limit = Limit::new(2000);

pub(super) struct Inference<'t, 'p> {
    types: &'t Types<'p>,
    parameters: Vec<Node<'p>>,
    outer: Bindings,
    candidates: Vec<Candidate>,
    seen: FxHashSet<(Type, Type, bool)>,
    is_contravariant: bool,
    depth: usize,
    /// How little the candidates that are found now count: only the lowest rank of a slot does.
    pub(super) rank: u8,
    /// The call, and the offset in it from which functions that take their types from it are left out.
    pub(super) waiting: Option<(Node<'p>, TextSize)>,
}

struct Candidate {
    slot: usize,
    ty: Type,
    rank: u8,
    is_contravariant: bool,
}

impl<'t, 'p> Inference<'t, 'p> {
    pub(super) fn new(types: &'t Types<'p>, parameters: Vec<Node<'p>>, outer: &Bindings) -> Self {
        let (candidates, seen, outer) = (Vec::new(), FxHashSet::default(), outer.clone());
        Self {
            types,
            parameters,
            outer,
            candidates,
            seen,
            is_contravariant: false,
            depth: 0,
            rank: 0,
            waiting: None,
        }
    }

    /// With a slot for each parameter.
    pub(super) fn open_bindings(&self) -> Bindings {
        self.bind(|_, parameter, _| self.types.make(Shape::Slot(parameter)))
    }

    /// For the `infer`s of a conditional type.
    pub(super) fn matched_bindings(&self) -> Bindings {
        self.bind(|slot, parameter, bound| {
            let (given, taken) = self.best(slot);
            let fallback = || {
                self.types.constraint(parameter).map_or(Type::UNKNOWN, |it| self.types.instantiate(it, bound))
            };
            match (given.is_empty(), taken.is_empty()) {
                (false, _) => self.types.union(given),
                (_, false) => self.types.intersection(taken),
                _ => fallback(),
            }
        })
    }

    /// For a call that gives `result`. Unless `is_final`, a parameter without candidates stays a slot.
    pub(super) fn call_bindings(&self, result: Type, is_final: bool) -> Bindings {
        let types = self.types;
        self.bind(|slot, parameter, bound| {
            let own = types.make(Shape::Slot(parameter));
            let constraint = types.constraint(parameter).map(|it| types.instantiate(it, bound));
            let (given, taken) = self.best(slot);
            if given.is_empty() && taken.is_empty() {
                let default = || types.default_of(parameter).map(|it| types.instantiate(it, bound));
                return if is_final { default().or(constraint).unwrap_or(Type::UNKNOWN) } else { own };
            }
            let is_bounded = types.keeps_literals(own);
            let is_result =
                result == own || matches!(types.shape(result), Shape::Union(list) if list.contains(&own));
            let settle = |it: Type| {
                if is_bounded {
                    types.regular(it)
                } else if is_result && is_final {
                    it
                } else {
                    types.widen(it)
                }
            };
            let given = types.common_supertype(&given.into_iter().map(settle).collect::<Vec<_>>());
            let inferred = match taken.first() {
                Some(&it) if given == Type::NEVER || types.assignable(given, it) == Verdict::No => it,
                _ => given,
            };
            constraint
                .filter(|&it| {
                    types.variables(it).is_empty()
                        && types.is_primitive(types.resolve(it))
                        && types.assignable(inferred, it) == Verdict::No
                })
                .unwrap_or(inferred)
        })
    }

    pub(super) fn lacks_candidates(&self) -> bool {
        (0..self.parameters.len())
            .any(|slot| self.candidates.iter().all(|it| it.slot != slot || it.ty == Type::NEVER))
    }

    /// Learns what it can from `source` being given where `target` is wanted.
    pub(super) fn infer(&mut self, source: Type, target: Type) {
        let types = self.types;
        if !types.has_slots(target) || !self.seen.insert((source, target, self.is_contravariant)) {
            return;
        }
        if self.seen.len() > MOST_PAIRS.get() {
            return self.add_to_all(target, Type::UNRESOLVED);
        }
        match (types.shape(source), types.shape(target)) {
            (Shape::Slot(_), _) => return,
            (Shape::Function(node, _), _) if self.is_waiting(*node) => return,
            (_, Shape::Slot(parameter)) => return self.add(*parameter, source),
            (_, Shape::Alias(..)) if types.is_standard(target, &["NoInfer"]) => return,
            (Shape::Alias(own, given), Shape::Alias(other, wanted)) if own == other => {
                return self.pairwise(given, wanted);
            }
            _ => {}
        }
        let (whole, target) = (types.resolve(source), types.resolve(target));
        match (types.shape(whole), types.shape(target)) {
            (_, Shape::Slot(parameter)) => self.add(*parameter, source),
            (_, Shape::Union(list)) => self.infer_to_union(source, list),
            (Shape::Any(_) | Shape::Unresolved, _) => self.add_to_all(target, whole),
            (_, Shape::Intersection(list)) => list.iter().for_each(|&it| self.infer(source, it)),
            (Shape::Keyof(own), Shape::Keyof(wanted)) => self.infer(*own, *wanted),
            (Shape::Indexed(..), Shape::Indexed(..)) => {
                self.pairwise(&types.constituents(whole), &types.constituents(target))
            }
            (_, Shape::Conditional(..)) => self.infer_to_branches(source, target),
            (_, Shape::Keyof(_) | Shape::Indexed(..)) => {}
            (_, Shape::Template(..)) => self.add_to_all(target, Type::UNRESOLVED),
            (_, Shape::Mapped(node, bindings)) if types.is_generic(target) => {
                self.infer_to_mapped(source, *node, bindings)
            }
            (Shape::Union(list), _) => list.iter().for_each(|&it| self.infer(it, target)),
            _ if whole.is_nullish() || whole == Type::UNKNOWN => {}
            _ if types.upper_bound(whole) != whole => self.infer(types.upper_bound(whole), target),
            (_, Shape::Tuple(wanted, _)) => self.infer_to_tuple(whole, wanted),
            (_, Shape::Instance(declaration, wanted)) => {
                let is_list = types
                    .is_standard(target, &["Array", "ReadonlyArray", "Iterable", "ArrayLike", "ConcatArray"]);
                let promise = || {
                    types
                        .as_base(whole, types.standard_declaration("Promise")?)
                        .filter(|_| types.is_standard(target, &["PromiseLike"]))
                };
                if let Some(base) = types.as_base(whole, *declaration).or_else(promise) {
                    self.pairwise(&types.constituents(base), wanted);
                } else if let Some(element) = types.list_element(whole, None).filter(|_| is_list) {
                    self.infer(element, wanted[0]);
                } else if types.is_standard(target, &["Iterable"])
                    && types.property(whole, "[Symbol.iterator]").found().is_some()
                {
                    self.infer(types.iterated(whole), wanted[0]);
                } else {
                    self.by_structure(whole, target);
                }
            }
            _ => self.by_structure(whole, target),
        }
    }

    fn bind(&self, mut value: impl FnMut(usize, Node<'p>, &[(Type, Type)]) -> Type) -> Bindings {
        let mut bound = self.outer.to_vec();
        for (slot, &parameter) in self.parameters.iter().enumerate() {
            let ty = value(slot, parameter, &bound);
            bound.insert(0, (self.types.make(Shape::Parameter(parameter)), ty));
        }
        bound.into()
    }

    /// The candidates of the best rank: those that the slot is given, and those that it is given to.
    fn best(&self, slot: usize) -> (Vec<Type>, Vec<Type>) {
        let own = || self.candidates.iter().filter(|it| it.slot == slot);
        let rank = own().map(|it| it.rank).min();
        let side = |side: bool| {
            own().filter(|it| Some(it.rank) == rank && it.is_contravariant == side).map(|it| it.ty).collect()
        };
        (side(false), side(true))
    }

    fn add(&mut self, parameter: Node<'p>, ty: Type) {
        if let Some(slot) =
            self.parameters.iter().position(|&it| it == parameter).filter(|_| !self.types.has_slots(ty))
        {
            let rank = self.rank + u8::from(ty == Type::UNRESOLVED || ty == Type::NEVER);
            self.candidates.push(Candidate { slot, ty, rank, is_contravariant: self.is_contravariant });
        }
    }

    fn add_to_all(&mut self, target: Type, ty: Type) {
        for &variable in self.types.variables(target).iter() {
            if let Shape::Slot(parameter) = self.types.shape(variable) {
                self.ranked(1, |it| it.add(*parameter, ty));
            }
        }
    }

    fn ranked(&mut self, lower_by: u8, infer: impl FnOnce(&mut Self)) {
        let rank = self.rank;
        self.rank = rank.saturating_add(lower_by).min(200);
        infer(self);
        self.rank = rank;
    }

    /// A conditional type may be recursive, and what its branches tell counts for less.
    fn infer_to_branches(&mut self, source: Type, target: Type) {
        if self.depth >= DEEPEST.get() {
            return self.add_to_all(target, Type::UNRESOLVED);
        }
        self.depth += 2;
        self.ranked(1, |it| {
            it.types.branches(target).into_iter().for_each(|branch| it.infer(source, branch))
        });
        self.depth -= 2;
    }

    fn pairwise(&mut self, sources: &[Type], targets: &[Type]) {
        sources.iter().zip(targets).for_each(|(&source, &target)| self.infer(source, target));
    }

    fn is_waiting(&self, function: Node<'p>) -> bool {
        self.waiting.is_some_and(|(call, from)| {
            call.holds(function) && function.end() > from && self.types.is_context_sensitive(function)
        })
    }

    fn infer_to_union(&mut self, source: Type, targets: &[Type]) {
        let types = self.types;
        let (open, closed): (Vec<Type>, Vec<Type>) = targets.iter().partition(|&&it| types.has_slots(it));
        let (bare, shaped): (Vec<Type>, Vec<Type>) =
            open.iter().partition(|&&it| matches!(types.shape(it), Shape::Slot(_)));
        let is_taken = |it: Type| {
            closed.contains(&it)
                || closed.contains(&types.without_literals(it))
                || it == Type::UNDEFINED && closed.contains(&Type::VOID)
        };
        let rest = types.filter(source, &|it| !is_taken(it));
        let mut matched = Vec::new();
        for own in types.alternatives(rest) {
            let same = |it: &&Type| matches!(types.shape(**it), Shape::Instance(declaration, _) if types.as_base(own, *declaration).is_some());
            let (before, exact) = (self.candidates.len(), shaped.iter().find(same).copied());
            shaped
                .iter()
                .filter(|&&it| exact.is_none_or(|exact| exact == it))
                .for_each(|&it| self.infer(own, it));
            let is_later = matches!(types.shape(own), Shape::Function(node, _) if self.is_waiting(*node));
            if (self.candidates.len() > before || exact.is_some() || is_later) && !types.is_opaque(own) {
                matched.push(own);
            }
        }
        let unmatched = types.filter(rest, &|it| !matched.contains(&it));
        for slot in bare {
            match unmatched {
                Type::NEVER => self.ranked(1, |it| it.infer(source, slot)),
                _ => self.infer(unmatched, slot),
            }
        }
    }

    fn infer_to_mapped(&mut self, source: Type, node: Node<'p>, bindings: &Bindings) {
        let types = self.types;
        let keys = types.mapped_keys(node, bindings);
        let value = types.mapped_value(node, bindings, types.make(Shape::Parameter(node)));
        match types.shape(keys) {
            Shape::Keyof(model) if matches!(types.shape(value), Shape::Indexed(object, _) if object == model) =>
            {
                self.ranked(1, |it| it.infer(source, *model));
            }
            // The model would have to be worked out backwards from each property.
            Shape::Keyof(model) => self.add_to_all(*model, Type::UNRESOLVED),
            _ => {
                self.ranked(1, |it| it.infer(types.keyof(source), keys));
                self.infer(self.values_of(types.resolve(source)), value);
            }
        }
    }

    fn infer_to_tuple(&mut self, source: Type, wanted: &[Element]) {
        let types = self.types;
        let Shape::Tuple(own, _) = types.shape(source) else {
            let Some(element) = types.array_element(source) else { return };
            return wanted
                .iter()
                .for_each(|it| self.infer(if it.arity == Arity::Rest { source } else { element }, it.ty));
        };
        let is_fixed = |it: &(&Element, &Element)| it.0.arity != Arity::Rest && it.1.arity != Arity::Rest;
        let head = own.iter().zip(wanted).take_while(is_fixed).count();
        let tail = own[head..].iter().rev().zip(wanted[head..].iter().rev()).take_while(is_fixed).count();
        let ends =
            own.iter().zip(wanted).take(head).chain(own.iter().rev().zip(wanted.iter().rev()).take(tail));
        ends.for_each(|(own, wanted)| self.infer(own.ty, wanted.ty));
        let middle =
            types.resolve(types.make(Shape::Tuple(own[head..own.len() - tail].into(), Mutability::Mutable)));
        match &wanted[head..wanted.len() - tail] {
            [Element { ty, arity: Arity::Rest }] => self.infer(middle, *ty),
            several => several
                .iter()
                .filter(|it| it.arity == Arity::Rest)
                .for_each(|it| self.add_to_all(it.ty, Type::UNRESOLVED)),
        }
    }

    fn by_structure(&mut self, source: Type, target: Type) {
        let types = self.types;
        let keys = types.keys(target).unwrap_or_default();
        let lacks = |one: Type, other: Type| {
            types.keys(other).unwrap_or_default().iter().any(|name| {
                types.property(other, name).found().is_some_and(|it| !it.is_optional)
                    && matches!(types.property(one, name), super::Lookup::Absent)
            })
        };
        // A result is matched against a wider type, and an argument against a wider parameter.
        let is_unrelated = || lacks(source, target) && (self.rank == 0 || lacks(target, source));
        if is_unrelated() || types.differ_in_tag(source, target) {
            return;
        }
        if self.depth >= DEEPEST.get() || types.keys(target).is_none() {
            self.add_to_all(target, Type::UNRESOLVED);
        }
        if self.depth >= DEEPEST.get() {
            return;
        }
        self.depth += 1;
        for name in keys.iter() {
            let Some((own, wanted)) =
                types.property(source, name).found().zip(types.property(target, name).found())
            else {
                continue;
            };
            let wanted = types.content(&wanted);
            if types.has_slots(wanted) {
                self.infer(types.content(&own), wanted);
            }
        }
        for how in [Invocation::Call, Invocation::New] {
            let (own, wanted) = (types.signatures(source, how), types.signatures(target, how));
            own.iter()
                .rev()
                .zip(wanted.iter().rev())
                .for_each(|(own, wanted)| self.infer_from_signature(own, wanted));
        }
        if let Some(wanted) = types.index_signature(target, Type::STRING).filter(|&it| types.has_slots(it)) {
            self.infer(self.values_of(source), wanted);
        } else if let Some((own, wanted)) =
            types.index_signature(source, Type::NUMBER).zip(types.index_signature(target, Type::NUMBER))
        {
            self.infer(own, wanted);
        }
        self.depth -= 1;
    }

    fn values_of(&self, object: Type) -> Type {
        let types = self.types;
        let named = || {
            types
                .keys(object)
                .map_or(Type::UNRESOLVED, |keys| types.union(keys.iter().map(|it| types.member(object, it))))
        };
        types.index_signature(object, Type::STRING).unwrap_or_else(named)
    }

    fn infer_from_signature(&mut self, own: &Signature<'p>, wanted: &Signature<'p>) {
        let types = self.types;
        let wanted = types.erased(wanted, Type::ANY);
        let given = types.parameters(&wanted);
        let own = self.in_context(own, &given);
        // Parameters without a type take theirs from `wanted`, and so tell nothing.
        if !types.is_context_sensitive(own.node) || !self.waiting.is_some_and(|it| it.0.holds(own.node)) {
            let taken = types.parameters(&own);
            self.is_contravariant ^= true;
            for (index, it) in given.iter().enumerate() {
                match it.arity {
                    Arity::Rest => self.infer(types.parameters_from(&taken, index), it.ty),
                    _ => {
                        let pair = types.parameter_at(&taken, index).zip(types.parameter_at(&given, index));
                        pair.into_iter().for_each(|(taken, given)| self.infer(taken, given));
                    }
                }
            }
            self.is_contravariant ^= true;
        }
        if let Some((own, wanted)) =
            types.predicate(&wanted).and_then(|wanted| types.predicate(&own)?.ty.zip(wanted.ty))
        {
            self.infer(own, wanted);
        } else if types.has_slots(types.result(&wanted)) {
            self.infer(types.result(&own), types.result(&wanted));
        }
    }

    /// A generic function, with the type arguments that it gets when it is called with `given`.
    fn in_context(&self, function: &Signature<'p>, given: &[Element]) -> Signature<'p> {
        let types = self.types;
        if function.type_parameters.is_empty() {
            return function.clone();
        }
        let known = self.call_bindings(Type::NEVER, false);
        let so_far: Vec<_> = self
            .parameters
            .iter()
            .map(|&it| {
                (types.make(Shape::Slot(it)), types.instantiate(types.make(Shape::Parameter(it)), &known))
            })
            .collect();
        let mut inner = Inference::new(types, function.type_parameters.clone(), &function.bindings);
        inner.depth = self.depth;
        let taken = types.parameters(&types.with_bindings(function, inner.open_bindings()));
        given
            .iter()
            .zip(&taken)
            .for_each(|(given, taken)| inner.infer(types.instantiate(given.ty, &so_far), taken.ty));
        let bindings = inner.call_bindings(Type::NEVER, false);
        let settled = bindings
            .iter()
            .map(|&(from, to)| (from, if types.has_slots(to) { Type::UNRESOLVED } else { to }));
        types.with_bindings(function, settled.collect())
    }
}

impl Types<'_> {
    /// The leftmost candidate that the others fit, as the compiler picks it.
    fn common_supertype(&self, candidates: &[Type]) -> Type {
        let is_literal = |it: Type| {
            self.literal_of(it).is_some()
                || matches!(self.shape(it), Shape::Object(node, _) if node.kind().as_object_expression().is_some())
        };
        if candidates.len() < 2
            || candidates.iter().any(|&it| self.is_opaque(it))
            || candidates.iter().all(|&it| is_literal(it))
        {
            return self.union(candidates.iter().copied());
        }
        let nullish = candidates.iter().flat_map(|&it| self.alternatives(it)).filter(|it| it.is_nullish());
        let present = candidates.iter().map(|&it| self.filter(it, &|it| !it.is_nullish()));
        let best = present.fold(Type::NEVER, |best, it| match self.assignable(best, it) {
            Verdict::Yes if self.assignable(it, best) != Verdict::Yes || is_literal(best) => it,
            _ => best,
        });
        self.union(std::iter::once(best).chain(nullish))
    }
}
