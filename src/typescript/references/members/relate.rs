//! Ties the members of two types, once a value goes from one to the other.

use std::rc::Rc;

use super::graph::{Graph, Mark};
use super::spellings::is_universal;
use crate::typescript::syntax::Node;
use crate::typescript::types::{Arity, Invocation, Lookup, Name, Note, Origin, Shape, Type, Verdict};

const DEEPEST: u32 = 5;
/// Plain data is cheap to follow, and settings nest deeper than that.
const DEEPEST_DATA: u32 = 24;
/// Of the overloads of two functions.
const MOST_PAIRS: usize = 24;
/// The most types that are looked through for the members inside a value.
const MOST_PARTS: usize = 200;

impl<'p> Graph<'_, 'p> {
    /// The value of `place`, of type `source`, is taken as a `target`.
    pub(super) fn relate_at(&mut self, place: Node<'p>, source: Type, target: Type) {
        self.relate(place, source, target, 0);
    }

    /// Takes in what evaluating types has shown.
    pub(super) fn read_notes(&mut self) {
        // Relating evaluates more types. Recursive ones could go on for ever.
        for _ in 0..DEEPEST {
            for note in self.types.take_notes() {
                match note {
                    Note::Tie(one, other) => self.tie(one, &[other]),
                    Note::Derived(name, by) => {
                        self.shown(&[name], by, "this type builds other names from it")
                    }
                    Note::Comparison(source, target) => {
                        if let Some(place) = self
                            .spellings
                            .first()
                            .map(|it| it.node)
                            .filter(|_| !self.types.is_opaque(source) && !self.types.is_opaque(target))
                        {
                            self.relate(place, source, target, 1);
                        }
                    }
                }
            }
        }
    }

    /// Relates the members of a type to those of one that it extends or implements.
    pub(super) fn relate_members(&mut self, place: Node<'p>, source: Type, target: Type, depth: u32) {
        let types = self.types;
        self.relate_own(place, source, target);
        for name in self.keys_to_relate(source, target, depth) {
            let Some((own, wanted)) =
                types.property(source, &name).found().zip(types.property(target, &name).found())
            else {
                continue;
            };
            if own.declarations != wanted.declarations || !is_method(&wanted.declarations) {
                self.relate(place, types.content(&own), types.content(&wanted), depth + 1);
            }
        }
        for how in [Invocation::Call, Invocation::New] {
            let (own, wanted) = (types.signatures(source, how), types.signatures(target, how));
            for (own, wanted) in
                own.iter().flat_map(|own| wanted.iter().take(4).map(move |it| (own, it))).take(MOST_PAIRS)
            {
                let (taken, given) = (types.parameters(own), types.parameters(wanted));
                let pairs = (0..taken.len().max(given.len())).filter_map(|index| {
                    types.parameter_at(&given, index).zip(types.parameter_at(&taken, index))
                });
                let receivers = types.this_parameter(wanted).zip(types.this_parameter(own));
                let promised = |it| types.predicate(it).and_then(|it| it.ty);
                let pairs =
                    pairs.chain(receivers).chain(promised(wanted).and_then(|it| Some((promised(own)?, it))));
                pairs.for_each(|(given, taken)| self.relate(place, given, taken, depth + 1));
                if types.result(wanted) != Type::VOID {
                    self.relate(place, types.result(own), types.result(wanted), depth + 1);
                }
            }
        }
        for key in [Type::STRING, Type::NUMBER] {
            let Some(wanted) = types.index_signature(target, key) else { continue };
            let names =
                types.keys(source).filter(|_| types.list_element(source, None).is_none()).unwrap_or_default();
            let values =
                names.iter().map(|it| types.member(source, it)).chain(types.index_signature(source, key));
            values.for_each(|it| self.relate(place, it, wanted, depth + 1));
            break;
        }
    }

    /// The declarations of the name in a value of this type and in the data that it holds.
    pub(super) fn reachable(&mut self, ty: Type) -> Rc<[Node<'p>]> {
        let types = self.types;
        if let Some(known) = self.reachable.get(&ty) {
            return known.clone();
        }
        let (mut found, mut parts, mut done) = (Vec::new(), types.alternatives(types.upper_bound(ty)), 0);
        while let Some(&part) = parts.get(done).filter(|_| done < MOST_PARTS) {
            done += 1;
            let inner = match types.shape(part) {
                _ if types.is_opaque(part) || types.is_primitive(part) || part.is_nullish() => continue,
                Shape::Function(..) => continue,
                Shape::Namespace(_) | Shape::Class(_) => {
                    found.extend(
                        types
                            .property(part, self.name)
                            .found()
                            .iter()
                            .flat_map(|it| &it.declarations)
                            .filter(|it| !is_universal(**it)),
                    );
                    continue;
                }
                Shape::Instance(node, arguments) if !node.is_in_project() => arguments.to_vec(),
                Shape::Tuple(..) => types.constituents(part),
                _ => {
                    let own = types.property(part, self.name).found();
                    found.extend(own.iter().flat_map(|it| &it.declarations).filter(|it| !is_universal(**it)));
                    let general = if let Shape::Instance(it, _) = types.shape(part) {
                        types.own_type(*it)
                    } else {
                        part
                    };
                    let is_data = |name: &&Name| {
                        types.property(general, name).found().is_some_and(|it| {
                            !is_method(&it.declarations)
                                && it.declarations.iter().all(|it| {
                                    is_stored(*it) && !it.initializer().is_some_and(Node::is_function)
                                })
                        })
                    };
                    let keys = types.keys(general).unwrap_or_default();
                    let data = keys.iter().filter(is_data).filter_map(|it| types.property(part, it).found());
                    data.map(|it| types.content(&it))
                        .chain(types.index_signature(part, Type::STRING))
                        .collect()
                }
            };
            for more in inner.into_iter().flat_map(|it| types.alternatives(types.upper_bound(it))) {
                if !parts.contains(&more) {
                    parts.push(more);
                }
            }
        }
        self.reachable.entry(ty).or_insert(found.into()).clone()
    }

    fn relate(&mut self, place: Node<'p>, source: Type, target: Type, depth: u32) {
        let types = self.types;
        if source == target || depth > DEEPEST && (depth > DEEPEST_DATA || !self.is_data(source)) {
            return;
        }
        let (source, target) = (types.upper_bound(source), types.upper_bound(target));
        let spelled = |ty: Type| types.literal_of(ty).and_then(|it| it.spelled_by);
        let is_plain = |ty: Type| {
            ty.is_nullish() || ty == Type::NEVER || types.is_primitive(ty) && spelled(ty).is_none()
        };
        if source == target || is_plain(source) && is_plain(target) || !self.related.insert((source, target))
        {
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
            (_, Shape::Unresolved) => self.mark_inside(source, &Mark::Lost),
            (Shape::Unresolved, _) => self.mark_inside(target, &Mark::Enters),
            (_, Shape::Any(_) | Shape::Unknown | Shape::NonPrimitive | Shape::Empty) => {
                self.mark_inside(source, &Mark::Leaks)
            }
            (Shape::Any(Origin::Parsed), _) => {
                let inside = self.reachable(target);
                self.shown(&inside, place, "this data comes from outside, with the keys that it has there");
                self.mark(&inside, &Mark::Enters);
            }
            (Shape::Any(_) | Shape::Unknown | Shape::NonPrimitive | Shape::Empty, _) => {
                self.mark_inside(target, &Mark::Enters)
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
                self.relate_own(place, source, target)
            }
            _ => self.relate_members(place, source, target, depth),
        }
    }

    /// Whether it is the type of an object literal, or a list or a union with one.
    fn is_data(&self, ty: Type) -> bool {
        let types = self.types;
        let is_literal = |it: Type| matches!(types.shape(it), Shape::Object(node, _) if node.kind().as_object_expression().is_some());
        let elements = |it: Type| types.alternatives(types.list_element(it, None).unwrap_or(it));
        types.alternatives(ty).into_iter().flat_map(elements).any(is_literal)
    }

    /// The keys that two types share. Methods lead to ever new types, so they are left out deep inside a value, and
    /// where the two have them from one declaration.
    fn keys_to_relate(&self, source: Type, target: Type, depth: u32) -> Vec<Name> {
        let types = self.types;
        // What a generic type declares is the same for all its arguments.
        let general =
            |ty: Type| if let Shape::Instance(it, _) = types.shape(ty) { types.own_type(*it) } else { ty };
        let (source, target) = (general(source), general(target));
        let keys = self.shared_keys.borrow().get(&(source, target, depth < 3)).cloned();
        keys.unwrap_or_else(|| {
            let matters = |name: &&Name| {
                let Some(own) = types.property(source, name).found() else { return false };
                types.property(target, name).found().is_some_and(|it| {
                    !is_method(&it.declarations) || depth < 3 && it.declarations != own.declarations
                })
            };
            let keys: Vec<_> =
                types.keys(target).unwrap_or_default().iter().filter(matters).cloned().collect();
            self.shared_keys.borrow_mut().insert((source, target, depth < 3), keys.clone());
            keys
        })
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
        if matches!(types.property(other, self.name), Lookup::Unresolved) {
            self.mark(&declarations, &Mark::Lost);
        } else if types.index_signature(other, Type::STRING).is_some() {
            self.mark(&declarations, &Mark::Listed);
            if other == target && declarations.iter().any(|it| it.parent() == place.unwrapped()) {
                self.shown(&declarations, place, "it is an entry of a dictionary, whose keys are data");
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

    fn mark_inside(&mut self, ty: Type, mark: &Mark<'p>) {
        let inside = self.reachable(ty);
        self.mark(&inside, mark);
    }
}

/// A member without a written type counts too if it only gives a method another name.
fn is_method(declarations: &[Node<'_>]) -> bool {
    let is_alias = |it: &Node<'_>| {
        it.kind().as_property_definition().is_some()
            && it.initializer().is_some_and(|it| it.is_function() || it.receiver().is_some_and(Node::is_this))
    };
    !declarations.is_empty()
        && declarations.iter().all(|it| {
            it.annotation().is_none()
                && (it.header().is_some() || it.kind().as_method_definition().is_some() || is_alias(it))
        })
}

/// Whether it is a property that an object has itself, and that printing or copying the object shows.
pub(super) fn is_stored(declaration: Node<'_>) -> bool {
    use oxc_ast::AstKind;
    !matches!(
        declaration.kind(),
        AstKind::MethodDefinition(_) | AstKind::TSMethodSignature(_) | AstKind::AccessorProperty(_)
    ) && !declaration.key().is_some_and(|it| it.is_private_identifier())
}
