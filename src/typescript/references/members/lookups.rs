//! Members that are reached by a key which is only known when the program runs.

use oxc_ast::AstKind;
use oxc_ast::ast::BinaryOperator;

use super::assignments::assigned_to;
use super::graph::{Graph, Mark};
use super::host::host_name;
use super::listings::{is_same_reference, listed_by};
use super::proxies;
use crate::typescript::effects::callees;
use crate::typescript::syntax::Node;
use crate::typescript::types::{Lookup, Shape, Type, Types, Value, Verdict};

const ENUM_KEY: &str = "the value of an enum's member is its key here";
const OPEN_KEY: &str = "this computed key may be its name";

/// `object[key]`, `key in object`, or a call such as `Reflect.get(object, key)`.
#[derive(Clone, Copy)]
pub(super) struct KeyedAccess<'p> {
    pub(super) node: Node<'p>,
    pub(super) object: Node<'p>,
    pub(super) key: Node<'p>,
}

impl<'p> KeyedAccess<'p> {
    pub(super) fn at(types: &Types<'p>, node: Node<'p>) -> Option<Self> {
        let (object, key) = match node.kind() {
            AstKind::ComputedMemberExpression(it) => (node.of(&it.object), node.of(&it.expression)),
            AstKind::BinaryExpression(it) if it.operator == BinaryOperator::In => {
                (node.of(&it.right), node.of(&it.left))
            }
            AstKind::CallExpression(it) => match (node.of(&it.callee).unwrapped(), &node.arguments()[..]) {
                (callee, &[key]) if tests_own_key(callee) => (callee.receiver()?, key),
                (callee, &[object, key, ..]) if takes_key(types, callee) => (object, key),
                _ => return None,
            },
            _ => return None,
        };
        Some(Self { node, object, key })
    }

    pub(super) fn with_key(types: &Types<'p>, key: Node<'p>) -> Option<Self> {
        Self::at(types, key.wrapped().parent()).filter(|it| it.key == key.wrapped())
    }

    pub(super) fn with_object(types: &Types<'p>, object: Node<'p>) -> Option<Self> {
        let holder = object.wrapped().parent();
        let mut candidates = [holder].into_iter().chain(holder.called()).filter_map(|it| Self::at(types, it));
        candidates.find(|it| it.object == object.wrapped())
    }
}

impl<'p> Graph<'_, 'p> {
    pub(super) fn visit_lookup(&mut self, lookup: KeyedAccess<'p>) {
        if spelled_key(lookup.key).is_none() {
            let (types, object) = (self.types, lookup.object.unwrapped());
            self.look_up(lookup, types.of_node(object), &|it| it);
        }
    }

    /// `[key]` in a pattern or in an object literal. `false` if it is neither.
    pub(super) fn visit_computed_key(&mut self, property: Node<'p>) -> bool {
        let (types, holder) = (self.types, property.parent());
        let Some(key) = computed_key(property) else { return false };
        let objects = match holder.kind() {
            AstKind::ObjectPattern(_) => vec![types.declared(holder)],
            AstKind::ObjectAssignmentTarget(_) => vec![assigned_to(types, holder)],
            _ if self.is_enum_value(types.resolve(types.of_node(key))) => {
                self.used_unseen(&[property], property, ENUM_KEY);
                return true;
            }
            AstKind::ObjectExpression(_) if types.declared_name(property).is_none() => {
                let spread = types.spreads(holder, &[]).into_iter().map(|it| it.1);
                spread.chain(types.destination(holder)).collect()
            }
            _ => return false,
        };
        for ty in objects {
            self.look_up(KeyedAccess { node: property, object: holder, key }, ty, &|it| it);
        }
        true
    }

    /// The object is of type `ty`. `given` tells what the caller has passed, for a parameter.
    pub(super) fn look_up(
        &mut self,
        lookup: KeyedAccess<'p>,
        ty: Type,
        given: &dyn Fn(Node<'p>) -> Node<'p>,
    ) {
        let (types, node) = (self.types, lookup.node);
        let declared = self.declarations_in(ty);
        let Some(first) = declared.first().filter(|it| it.is_in_project()) else { return };
        let written = lookup.key.unwrapped();
        let own_keys = key_types(types, written);
        own_keys.iter().for_each(|&it| types.tie_key(it, ty));
        let value = callees::value(types.program, written);
        let key = callees::value(types.program, given(value));
        let keys: Vec<_> = outcomes(key).into_iter().flat_map(|it| key_types(types, it)).collect();
        let names_it = |key: &Type| types.key_name(*key).is_some_and(|it| *it == *self.name);
        let is_open = |key: &Type| is_open(types, *key);
        if first.kind().as_ts_enum_member().is_some() {
            if keys.iter().any(|it| is_open(it) || types.assignable(*it, Type::NUMBER) == Verdict::Yes) {
                self.shown(
                    &declared,
                    node,
                    "the enum's members are looked up by, or turned into, their names here",
                );
            }
            return;
        } else if keys.iter().any(|&it| self.is_enum_value(it)) {
            return self.used_unseen(&declared, node, ENUM_KEY);
        } else if let Some(matches) = matches_pattern(key, self.name) {
            return self.used_unseen(if matches { &declared } else { &[] }, node, OPEN_KEY);
        } else if !keys.iter().any(|it| is_open(it) || names_it(it)) {
            return;
        }
        let follows = match listed_by(types, value) {
            Some(listed) if is_same_reference(listed, lookup.object) => true,
            Some(listed) => {
                match self.may_list(types.of_node(given(listed.unwrapped()).unwrapped()), &declared) {
                    Verdict::No => return,
                    verdict => verdict == Verdict::Yes,
                }
            }
            // A string that spells the name follows only if its type has kept it apart from other text.
            None => {
                !own_keys.iter().any(is_open)
                    || is_keyof(types, types.of_node(value))
                    || proxies::is_forwarded(types, lookup)
            }
        };
        if !follows {
            self.mark(&declared, &Mark::LookedUp(node));
            self.used_unseen(&declared, node, OPEN_KEY);
        } else if node.called().is_some() {
            self.mark(&declared, &Mark::ReadUnnamed(node));
        }
    }

    /// Whether the name is among the keys of `listed`: for sure as one of `declared`, perhaps as other text, or not.
    fn may_list(&mut self, listed: Type, declared: &[Node<'p>]) -> Verdict {
        let (types, bound) = (self.types, self.types.upper_bound(listed));
        match types.property(bound, self.name) {
            Lookup::Found(own) if own.declarations.iter().any(|it| declared.contains(it)) => Verdict::Yes,
            Lookup::Absent if !super::handover::is_vague(types, listed) => Verdict::No,
            _ => Verdict::Maybe,
        }
    }

    /// Whether it is a member of an enum, with the name as its value.
    fn is_enum_value(&self, key: Type) -> bool {
        let types = self.types;
        types.literal_of(key).is_some_and(|it| matches!(it.value, Value::EnumMember(_)))
            && types.key_name(key).is_some_and(|it| *it == *self.name)
    }
}

/// The expression between the brackets of a property's key, unless it is a string.
pub(super) fn computed_key(property: Node<'_>) -> Option<Node<'_>> {
    let key = property.of(property.key()?.as_expression()?);
    (!key.unwrapped().is_literal()).then_some(key)
}

/// The text of a key that is a plain string.
pub(super) fn spelled_key(key: Node<'_>) -> Option<&str> {
    match key.unwrapped().kind() {
        AstKind::StringLiteral(it) => Some(it.value.as_str()),
        AstKind::TemplateLiteral(it) => Some(it.single_quasi()?.as_str()),
        _ => None,
    }
}

/// Whether a key of this resolved type may be any text.
pub(super) fn is_open(types: &Types<'_>, key: Type) -> bool {
    match types.shape(key) {
        Shape::Intersection(parts) => parts.iter().any(|&it| is_open(types, it)),
        shape => matches!(shape, Shape::String | Shape::Template(..) | Shape::Empty) || types.is_opaque(key),
    }
}

fn key_types<'p>(types: &Types<'p>, key: Node<'p>) -> Vec<Type> {
    types.alternatives(types.upper_bound(types.of_node(key)))
}

/// The expressions of which this one has the value of one.
fn outcomes(value: Node<'_>) -> Vec<Node<'_>> {
    let value = value.unwrapped();
    let parts = match value.kind() {
        AstKind::ConditionalExpression(it) => vec![value.of(&it.consequent), value.of(&it.alternate)],
        AstKind::LogicalExpression(it) if it.operator.is_and() => vec![value.of(&it.right)],
        AstKind::LogicalExpression(it) => vec![value.of(&it.left), value.of(&it.right)],
        _ if let Some(function) = value.callee().and_then(|it| it.unwrapped().callable()) => {
            function.results()
        }
        _ => return vec![value],
    };
    parts.into_iter().flat_map(outcomes).collect()
}

/// Whether it is some of the keys of a type parameter. Each caller then spells its key as one of the real type.
fn is_keyof(types: &Types<'_>, key: Type) -> bool {
    let (mut waiting, mut seen) = (vec![key], Vec::new());
    while let Some(ty) = waiting.pop() {
        match types.shape(ty) {
            _ if seen.contains(&ty) => {}
            Shape::Keyof(model) if types.is_generic(types.resolve(*model)) => return true,
            Shape::Parameter(it) => waiting.extend(types.constraint(*it)),
            Shape::Intersection(parts) => waiting.extend(parts.iter()),
            Shape::Alias(_, arguments) if types.is_standard(ty, &["Extract", "Exclude"]) => {
                waiting.extend(arguments.first())
            }
            Shape::Alias(..) => waiting.push(types.resolve(ty)),
            _ => {}
        }
        seen.push(ty);
    }
    false
}

fn tests_own_key(callee: Node<'_>) -> bool {
    matches!(callee.last_name(), Some("hasOwnProperty" | "propertyIsEnumerable"))
}

/// Whether the call takes an object and then a key.
fn takes_key<'p>(types: &Types<'p>, callee: Node<'p>) -> bool {
    let name = host_name(types, callee);
    match (name.split_once('.'), callee.access()) {
        (Some(("Reflect", own)), _) => !matches!(own, "apply" | "construct" | "setPrototypeOf"),
        (Some(("Object", "hasOwn" | "defineProperty" | "getOwnPropertyDescriptor")), _) => true,
        (_, Some(access)) if access.name == Some("call") => {
            tests_own_key(callees::value(types.program, access.object))
        }
        (_, access) => access.is_some_and(|it| it.name == Some("spyOn")),
    }
}

/// Whether a key that is put together may come to `name`. `None` if no part of it is fixed.
fn matches_pattern(key: Node<'_>, name: &str) -> Option<bool> {
    let (start, end) = match key.kind() {
        AstKind::TemplateLiteral(it) if !it.expressions.is_empty() => {
            (it.quasis.first()?.value.raw.as_str(), it.quasis.last()?.value.raw.as_str())
        }
        AstKind::BinaryExpression(it) if it.operator == BinaryOperator::Addition => {
            let left = |it: &Node<'_>| Some(key.of(&it.kind().as_binary_expression()?.left).unwrapped());
            let first = std::iter::successors(Some(key), left).last()?;
            (spelled_key(first).unwrap_or_default(), spelled_key(key.of(&it.right)).unwrap_or_default())
        }
        _ => return None,
    };
    (!start.is_empty() || !end.is_empty()).then(|| name.starts_with(start) && name.ends_with(end))
}
