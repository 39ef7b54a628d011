//! Ties the members of two types, once a value goes from one to the other.

use std::collections::VecDeque;
use std::rc::Rc;

use super::contents::{is_method, known_keys};
use super::graph::{Graph, Mark};
use super::listings::{listed_by, listing_behind};
use super::lookups::is_open;
use super::spellings::is_universal;
use crate::analysis::Limit;
use crate::typescript::syntax::Node;
use crate::typescript::types::{
    Arity, Invocation, Lookup, Name, Note, Origin, Shape, Signature, Type, Verdict,
};

/// Deeper pairs of types are put off.
const EAGER_DEPTH: u32 = 5;
/// Plain data is cheap to follow, and settings nest deeper than that.
const EAGER_DATA_DEPTH: u32 = 24;
/// Methods lead to ever new types.
const EAGER_METHOD_DEPTH: u32 = 2;
/// Of the overloads of two functions.
const EAGER_PAIRS: usize = 16;
/// How many of the pairs that were put off are related.
const MOST_LATE_PAIRS: Limit = Limit::new(100);
/// The same, while there is a declaration of the same shape that they may tie in.
const MOST_LATE_PAIRS_FOR_A_TWIN: Limit = Limit::new(2000);

/// The pairs of types that are costly to relate, and so come last.
#[derive(Default)]
pub(super) struct Backlog<'p> {
    waiting: VecDeque<Pair<'p>>,
    done: usize,
    is_being_done: bool,
    is_abandoned: bool,
}

struct Pair<'p> {
    place: Node<'p>,
    source: Type,
    target: Type,
    /// Whether only some of their members are left.
    is_begun: bool,
}

impl Backlog<'_> {
    /// Whether two declarations that are not tied are known to be apart.
    pub(super) fn is_cleared(&self) -> bool {
        self.waiting.is_empty() && !self.is_abandoned
    }

    /// Says that there are pairs which were never looked for.
    pub(super) fn abandon(&mut self) {
        self.is_abandoned = true;
    }
}

impl<'p> Graph<'_, 'p> {
    /// The value of `place`, of type `source`, is taken as a `target`.
    pub(super) fn relate_at(&mut self, place: Node<'p>, source: Type, target: Type) {
        self.relate(place, source, target, 0);
    }

    /// Takes in what evaluating types has shown.
    pub(super) fn read_notes(&mut self) {
        for round in 1.. {
            let notes = self.types.take_notes();
            if notes.is_empty() {
                return;
            }
            for note in notes {
                match (note, self.spellings.first().map(|it| it.node)) {
                    (Note::Tie(one, other), _) => self.tie(one, &[other]),
                    (Note::Derived(name, by), _) => {
                        self.shown(&[name], by, "this type builds other names from it")
                    }
                    // Relating evaluates more types, so each round is a step deeper.
                    (Note::Comparison(source, target), Some(place))
                        if !self.types.is_opaque(source) && !self.types.is_opaque(target) =>
                    {
                        self.relate(place, source, target, round)
                    }
                    _ => {}
                }
            }
        }
    }

    /// Relates what was put off, as far as the limits allow.
    pub(super) fn catch_up(&mut self, start: Node<'p>) {
        if self.backlog.waiting.is_empty() {
            return;
        }
        let most = if self.has_twin(start) { MOST_LATE_PAIRS_FOR_A_TWIN } else { MOST_LATE_PAIRS }.get();
        self.backlog.is_being_done = true;
        while self.backlog.done < most
            && let Some(pair) = self.backlog.waiting.pop_front()
        {
            let known = self.related.len();
            match pair.is_begun {
                true => self.relate_members(pair.place, pair.source, pair.target, EAGER_DEPTH),
                false => self.relate(pair.place, pair.source, pair.target, EAGER_DEPTH),
            }
            self.read_notes();
            self.backlog.done += usize::from(pair.is_begun || self.related.len() > known);
        }
        self.backlog.is_being_done = false;
    }

    /// Relates the members of a type to those of one that it extends or implements.
    pub(super) fn relate_members(&mut self, place: Node<'p>, source: Type, target: Type, depth: u32) {
        let (types, is_late, mut is_partial) = (self.types, self.backlog.is_being_done, false);
        self.relate_own(place, source, target);
        for (name, is_method) in self.keys_to_relate(source, target).iter() {
            if *is_method && depth > EAGER_METHOD_DEPTH && !is_late {
                is_partial = true;
            } else if let Some((own, wanted)) =
                types.property(source, name).found().zip(types.property(target, name).found())
            {
                self.relate(place, types.content(&own), types.content(&wanted), depth + 1);
            }
        }
        for how in [Invocation::Call, Invocation::New] {
            let (own, wanted) = (types.signatures(source, how), types.signatures(target, how));
            let most = if is_late { usize::MAX } else { EAGER_PAIRS };
            is_partial |= own.len() * wanted.len() > most;
            for (own, wanted) in own.iter().flat_map(|own| wanted.iter().map(move |it| (own, it))).take(most)
            {
                self.relate_signatures(place, own, wanted, how, depth + 1);
            }
        }
        if is_partial {
            self.put_off(Pair { place, source, target, is_begun: true });
        }
        for key in [Type::STRING, Type::NUMBER] {
            let Some(wanted) = types.index_signature(target, key) else { continue };
            let names =
                types.list_element(source, None).map_or_else(|| known_keys(types, source), |_| Rc::default());
            let values =
                names.iter().map(|it| types.member(source, it)).chain(types.index_signature(source, key));
            values.for_each(|it| self.relate(place, it, wanted, depth + 1));
            break;
        }
    }

    fn relate_signatures(
        &mut self,
        place: Node<'p>,
        own: &Signature<'p>,
        wanted: &Signature<'p>,
        how: Invocation,
        depth: u32,
    ) {
        let types = self.types;
        let (taken, given) = (types.parameters(own), types.parameters(wanted));
        let takes_any_class =
            how == Invocation::New && given.first().is_some_and(|it| it.arity == Arity::Rest);
        let pairs = (0..taken.len().max(given.len()))
            .filter_map(|index| types.parameter_at(&given, index).zip(types.parameter_at(&taken, index)));
        let receivers = types.this_parameter(wanted).zip(types.this_parameter(own));
        let promised = |it| types.predicate(it).and_then(|it| it.ty);
        for (given, taken) in
            pairs.chain(receivers).chain(promised(wanted).and_then(|it| Some((promised(own)?, it))))
        {
            match takes_any_class && types.is_top(given) {
                true => self.mark_inside(taken, &Mark::Injected),
                false => self.relate(place, given, taken, depth),
            }
        }
        if types.result(wanted) != Type::VOID {
            self.relate(place, types.result(own), types.result(wanted), depth);
        }
    }

    /// Types without arguments come first: there is an end to them.
    fn put_off(&mut self, pair: Pair<'p>) {
        match [pair.source, pair.target].iter().all(|&it| self.types.constituents(it).is_empty()) {
            true => self.backlog.waiting.push_front(pair),
            false => self.backlog.waiting.push_back(pair),
        }
    }

    fn relate(&mut self, place: Node<'p>, source: Type, target: Type, depth: u32) {
        let types = self.types;
        if source == target {
            return;
        } else if depth > EAGER_DEPTH && (depth > EAGER_DATA_DEPTH || !self.is_data(source)) {
            return self.put_off(Pair { place, source, target, is_begun: false });
        }
        // What a type parameter stands for has come from a caller, with a type.
        let entry =
            if types.is_generic(types.resolve(source)) { Mark::Enters } else { Mark::Supplied(place) };
        let (source, target) = (types.upper_bound(source), types.upper_bound(target));
        let spelled = |ty: Type| types.literal_of(ty).and_then(|it| it.spelled_by);
        let is_plain = |ty: Type| {
            ty.is_nullish() || ty == Type::NEVER || types.is_primitive(ty) && spelled(ty).is_none()
        };
        if source == target || is_plain(source) && is_plain(target) {
            return;
        }
        // What happens to a key depends on its place, so that is not remembered.
        let has_key = |ty: Type| types.alternatives(ty).into_iter().any(|it| spelled(it).is_some());
        if !self.related.insert((source, target)) && !(depth == 0 && (has_key(source) || has_key(target))) {
            return;
        }
        match (types.shape(source), types.shape(target)) {
            (Shape::Union(list), _) => list.iter().for_each(|&it| self.relate(place, it, target, depth)),
            (_, Shape::Union(list)) if list.contains(&source) => {}
            (_, Shape::Union(list)) => self
                .targets_among(source, list)
                .into_iter()
                .for_each(|it| self.relate(place, source, it, depth)),
            _ if let Some(key) = spelled(source) => match spelled(target) {
                Some(other) => self.tie(key, &[other]),
                None if depth == 0 && (target == Type::STRING || types.is_top(target)) => {
                    self.shown(&[key], place, "its name is used as text here")
                }
                None => {}
            },
            _ if let Some(key) = spelled(target) => {
                if depth == 0 && source != Type::UNRESOLVED && is_open(types, source) {
                    self.taken_for_key(key, place);
                }
            }
            (_, Shape::Unresolved) => self.mark_inside(source, &Mark::Lost(place)),
            (Shape::Unresolved, _) => self.mark_inside(target, &entry),
            (_, Shape::Any(_) | Shape::Unknown | Shape::NonPrimitive | Shape::Empty) => {
                self.mark_inside(source, &Mark::Leaks)
            }
            (Shape::Any(Origin::Parsed), _) => {
                let inside = self.reachable(target);
                self.shown(&inside, place, "this data comes from outside, with the keys that it has there");
                self.note_parsed(&inside, place);
                self.mark(&inside, &Mark::Enters);
            }
            (Shape::Any(_) | Shape::Unknown | Shape::NonPrimitive | Shape::Empty, _) => {
                self.mark_inside(target, &entry)
            }
            _ if is_plain(source) || types.is_primitive(target) || is_plain(target) => {}
            (Shape::Tuple(own, _), Shape::Tuple(wanted, _))
                if own.iter().chain(wanted.iter()).all(|it| it.arity != Arity::Rest) =>
            {
                own.iter()
                    .zip(wanted.iter())
                    .for_each(|(own, wanted)| self.relate(place, own.ty, wanted.ty, depth + 1));
            }
            _ if let Some((own, wanted)) =
                types.list_element(source, None).zip(types.list_element(target, None)) =>
            {
                self.relate(place, own, wanted, depth + 1)
            }
            (_, Shape::Instance(base, wanted)) if let Some(own) = types.as_base(source, *base) => {
                types
                    .constituents(own)
                    .into_iter()
                    .zip(wanted.iter())
                    .for_each(|(own, &wanted)| self.relate(place, own, wanted, depth + 1));
                self.relate_own(place, source, target);
            }
            (Shape::Tuple(..) | Shape::Instance(..), Shape::Instance(_, wanted))
                if types.is_standard(target, &["Iterable", "ArrayLike", "ConcatArray"])
                    && types.iterated(source) != Type::UNRESOLVED =>
            {
                self.relate(place, types.iterated(source), wanted[0], depth + 1);
                self.relate_own(place, source, target);
            }
            (Shape::Instance(one, own), Shape::Instance(other, wanted))
                if !one.is_in_project() && !other.is_in_project() =>
            {
                own.iter()
                    .zip(wanted.iter())
                    .for_each(|(&own, &wanted)| self.relate(place, own, wanted, depth + 1));
            }
            // Each member of a union of classes would be held against each other, though one is seldom taken for its sibling.
            (Shape::Instance(one, _), Shape::Instance(other, _))
                if depth > 1 && [one, other].iter().all(|it| it.kind().as_class().is_some()) =>
            {
                self.relate_own(place, source, target);
                if !self.backlog.is_being_done {
                    self.related.remove(&(source, target));
                    self.put_off(Pair { place, source, target, is_begun: false });
                } else if types.assignable(source, target) != Verdict::No {
                    self.relate_members(place, source, target, depth);
                }
            }
            _ => self.relate_members(place, source, target, depth),
        }
    }

    /// The value of `place` is any text, or a list of such, and is taken for `key`.
    pub(super) fn taken_for_key(&mut self, key: Node<'p>, place: Node<'p>) {
        let types = self.types;
        let listing = listing_behind(types, place).and_then(|it| it.arguments().first().copied());
        let own = listing
            .or_else(|| listed_by(types, place.unwrapped()))
            .map(|it| self.declarations_in(types.of_node(it.unwrapped())));
        match own.filter(|it| !it.is_empty()) {
            Some(own) => self.tie(key, &own),
            None => self.used_unseen(&[key], place, "this text is taken for a key, and may be its name"),
        }
    }

    /// Whether it is the type of an object literal, or a list or a union with one.
    fn is_data(&self, ty: Type) -> bool {
        let types = self.types;
        let is_literal = |it: Type| matches!(types.shape(it), Shape::Object(node, _) if node.kind().as_object_expression().is_some());
        let elements = |it: Type| types.alternatives(types.list_element(it, None).unwrap_or(it));
        types.alternatives(ty).into_iter().flat_map(elements).any(is_literal)
    }

    /// The keys that two types share, each with whether it is a method. One from a shared declaration is left out.
    fn keys_to_relate(&mut self, source: Type, target: Type) -> Rc<[(Name, bool)]> {
        let types = self.types;
        // What a generic type declares is the same for all its arguments.
        let general =
            |ty: Type| if let Shape::Instance(it, _) = types.shape(ty) { types.own_type(*it) } else { ty };
        let (source, target) = (general(source), general(target));
        let shared = |name: &Name| {
            let (own, wanted) =
                (types.property(source, name).found()?, types.property(target, name).found()?);
            let is_method = is_method(&wanted.declarations);
            (!is_method || wanted.declarations != own.declarations).then(|| (name.clone(), is_method))
        };
        let keys = self.shared_keys.entry((source, target));
        keys.or_insert_with(|| known_keys(types, target).iter().filter_map(shared).collect()).clone()
    }

    /// Ties the member itself.
    fn relate_own(&mut self, place: Node<'p>, source: Type, target: Type) {
        let types = self.types;
        let declared = |graph: &mut Self, ty| {
            graph.declarations_in(ty).into_iter().filter(|it| !is_universal(*it)).collect::<Vec<_>>()
        };
        let (own, wanted) = (declared(self, source), declared(self, target));
        let (declarations, other) = match (own.first(), wanted.first()) {
            (Some(&first), Some(_)) => return self.tie(first, &[own, wanted].concat()),
            (Some(_), None) => (own, target),
            (None, Some(_)) => (wanted, source),
            (None, None) => return,
        };
        self.mark(&declarations[..1], &Mark::Holder(other));
        self.mark(&declarations, &Mark::Hidden);
        if matches!(types.property(other, self.name), Lookup::Unresolved) {
            self.mark(&declarations, &Mark::Lost(place));
        } else if types.index_signature(other, Type::STRING).is_some() {
            self.mark(&declarations, &Mark::Listed);
            if other == target && declarations.iter().any(|it| it.parent() == place.unwrapped()) {
                self.shown(&declarations, place, "it is an entry of a dictionary, whose keys are data");
            } else if other == source && types.list_element(source, None).is_none() {
                self.shown(
                    &declarations,
                    place,
                    "a dictionary, whose keys are data, is taken for an object that has it",
                );
            }
        }
    }

    /// The members of a union that a value of `source` may be taken as.
    fn targets_among(&self, source: Type, union: &[Type]) -> Vec<Type> {
        let types = self.types;
        let kin: Vec<_> = union
            .iter()
            .copied()
            .filter(|&it| {
                !it.is_nullish()
                    && (types.is_opaque(source) || types.is_primitive(it) == types.is_primitive(source))
            })
            .collect();
        if kin.len() < 2 || types.is_opaque(source) || types.is_primitive(source) {
            return kin;
        }
        let is_base = |it: &Type| matches!(types.shape(*it), Shape::Instance(base, _) if types.as_base(source, *base).is_some());
        if kin.iter().any(is_base) {
            return kin.into_iter().filter(is_base).collect();
        }
        let untagged: Vec<_> = kin
            .into_iter()
            .filter(|&it| {
                !types.differ_in_tag(source, it) && types.is_callable(it) == types.is_callable(source)
            })
            .collect();
        let fitting: Vec<_> = untagged
            .iter()
            .copied()
            .filter(|&it| untagged.len() < 2 || types.assignable(source, it) != Verdict::No)
            .collect();
        // A cast may go to a narrower type, and a union in a property may be split over several members.
        if fitting.is_empty() { untagged } else { fitting }
    }
}
