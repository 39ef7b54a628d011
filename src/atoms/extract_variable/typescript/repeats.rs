//! Equal expressions further on, for which the variable can stand.

use crate::rewrite::typescript::{Dependence, Mover, Use, selection};
use crate::typescript::effects::LeadUp;
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::{Space, Symbol, effects, likeness};

/// The code in `scope` that spells what `value` does, with the same variables and the same type.
pub(super) fn equal<'p>(mover: &Mover<'_, 'p>, scope: Node<'p>, value: Node<'p>) -> Vec<Node<'p>> {
    let is_own = |symbol: Symbol<'p>| value.range().contains_range(symbol.place().range);
    let alike = likeness::repeats(mover.program, scope, &[value.bare()]).into_iter().filter(|repeat| {
        !value.is_name() && repeat.pairs.iter().all(|&(one, two)| one == two || is_own(one))
    });
    let uses_call = value.descendants().any(Node::depends_on_call);
    let fits = |other: &Node<'p>| {
        selection::require_value(*other).is_ok()
            && other.called().is_none()
            && !effects::may_short_circuit(*other)
            && (!uses_call || other.this_frame() == value.this_frame())
            && mover.require_unspelled(*other).is_ok()
            && mover.require_no_narrowing(*other).is_ok()
            && (other.is_literal()
                || mover.dependence(*other, false) == Dependence::None
                    && mover.has_type(*other, mover.types.of_node(value)))
    };
    alike.map(|repeat| repeat.nodes[0]).filter(fits).collect()
}

/// Those after `start`, in its block, that have the value which `value` has there.
pub(super) fn after<'p>(
    mover: &Mover<'_, 'p>,
    start: Node<'p>,
    value: Node<'p>,
    name: &str,
) -> Vec<Node<'p>> {
    let Some(statement) = start.upward().find(|outer| outer.is_listed()) else { return Vec::new() };
    let found = |at: Node<'p>| at.module.scopes.lookup_at(at.start(), name, Space::VALUE);
    let has_same_value = |other: &Node<'p>| {
        let usage = || Some(Use { node: *other, lead: LeadUp::after(mover.types, start, *other)? });
        // It is evaluated in both places now.
        other.start() >= start.end()
            && found(*other) == found(value)
            && usage().zip(usage()).is_some_and(|uses| mover.sink(value, &<[_; 2]>::from(uses)).is_ok())
    };
    equal(mover, statement.parent(), value).into_iter().filter(has_same_value).collect()
}
