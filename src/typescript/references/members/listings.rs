//! Keys that come from listing an object. As long as they only look its members up, they follow a rename.

use oxc_ast::AstKind;

use super::escapes::{Exposure, exposure_by};
use super::handover::is_vague;
use super::host::host_callee;
use super::lookups::KeyedAccess;
use crate::typescript::Symbol;
use crate::typescript::effects::callees;
use crate::typescript::syntax::Node;
use crate::typescript::types::{Type, Types};

/// The object whose keys this variable takes in turn.
pub(super) fn listed_by<'p>(types: &Types<'p>, key: Node<'p>) -> Option<Node<'p>> {
    let symbol = key.symbol().filter(|it| !it.is_reassigned())?;
    let binder = symbol.binder()?;
    let holder = binder.node.parent().parent();
    let list = match holder.kind() {
        AstKind::ForInStatement(it) => return Some(holder.of(&it.right)),
        AstKind::ForOfStatement(it) => holder.of(&it.right),
        _ => holder.wrapped().passed()?.0.callee()?.unwrapped().receiver()?,
    };
    let listing = listing_behind(types, list)?;
    let first = binder.pattern.kind().as_array_pattern().and_then(|it| it.elements.first()?.as_ref());
    let taken = match host_callee(types, listing).as_str() {
        "Object.entries" => key.to(first?.node_id()),
        _ => binder.pattern,
    };
    listing.arguments().first().copied().filter(|_| taken.symbol() == Some(symbol))
}

/// The call that has listed the keys in `list`.
pub(super) fn listing_behind<'p>(types: &Types<'p>, list: Node<'p>) -> Option<Node<'p>> {
    let mut call = callees::value(types.program, list);
    while let Some(access) = call.callee()?.unwrapped().access()
        && matches!(access.name, Some("filter" | "slice" | "sort" | "toSorted" | "reverse"))
    {
        call = access.object.unwrapped();
    }
    (exposure_by(types, call.callee()?) == Some(Exposure::Listed)).then_some(call)
}

/// Whether the keys that this call or `for...in` lists are only counted, or used to look members up.
pub(super) fn only_indexes<'p>(types: &Types<'p>, listing: Node<'p>) -> bool {
    if listing.kind().as_for_in_statement().is_some() {
        return loop_variable(listing).is_some_and(|it| is_only_index(types, it));
    }
    let stored = listing.wrapped().parent().binder().and_then(|it| it.variable());
    let is_idle = |list: Node<'p>| {
        list.wrapped().accessed().is_some_and(|it| it.name == Some("length"))
            || host_callee(types, listing) != "Object.entries"
                && walked_by(list).is_some_and(|it| is_only_index(types, it))
    };
    match stored.filter(|it| !it.is_top_level()) {
        Some(list) => list.uses().all(is_idle),
        None => is_idle(listing),
    }
}

/// Whether two expressions read the same variable, or the same path from it.
pub(crate) fn is_same_reference<'p>(one: Node<'p>, other: Node<'p>) -> bool {
    let (one, other) = (one.unwrapped(), other.unwrapped());
    match one.access().zip(other.access()) {
        Some((own, theirs)) => {
            let has_same_key = if own.name.is_some() {
                own.name == theirs.name
            } else {
                is_same_reference(own.key, theirs.key)
            };
            has_same_key && is_same_reference(own.object, theirs.object)
        }
        None if one.is_this() => other.is_this() && one.this_frame() == other.this_frame(),
        None => one.is_name() && one.text() == other.text() && one.symbol() == other.symbol(),
    }
}

pub(super) fn parameter_of(function: Node<'_>, index: usize) -> Option<Symbol<'_>> {
    let binders = function.unwrapped().callable()?.binders();
    binders.get(index).or(binders.last().filter(|it| it.is_rest))?.variable()
}

/// What each turn of a loop declares.
pub(super) fn loop_pattern(statement: Node<'_>) -> Option<Node<'_>> {
    let left = match statement.kind() {
        AstKind::ForInStatement(it) => &it.left,
        AstKind::ForOfStatement(it) => &it.left,
        _ => return None,
    };
    let declaration = statement.to(left.node_id()).kind().as_variable_declaration()?;
    Some(statement.to(declaration.declarations.first()?.id.node_id()))
}

fn loop_variable(statement: Node<'_>) -> Option<Symbol<'_>> {
    loop_pattern(statement)?.symbol()
}

/// The variable that takes each element of a list in turn.
fn walked_by(list: Node<'_>) -> Option<Symbol<'_>> {
    let whole = list.wrapped();
    match whole.accessed() {
        Some(access) => parameter_of(*whole.parent().called()?.arguments().first()?, 0)
            .filter(|_| matches!(access.name, Some("forEach" | "every" | "some" | "map"))),
        None => loop_variable(whole.parent()),
    }
}

/// Whether a key is only ever used to look a member up, in the object or in another like it.
fn is_only_index<'p>(types: &Types<'p>, key: Symbol<'p>) -> bool {
    let indexed = |it: Node<'p>| Some(KeyedAccess::with_key(types, it)?.object.unwrapped());
    let Some(objects) = key.uses().map(indexed).collect::<Option<Vec<_>>>() else { return false };
    // Objects of one type have the member under one name. One type parameter may stand for two types.
    let kind = |object: Node<'p>| {
        let ty = types.filter(types.unnarrowed(object), &|it| !it.is_nullish());
        Some(ty).filter(|_| ty != Type::UNRESOLVED && !types.is_generic(ty) && !is_vague(types, ty))
    };
    let are_alike = |pair: &[Node<'p>]| {
        is_same_reference(pair[0], pair[1]) || kind(pair[0]).is_some_and(|it| Some(it) == kind(pair[1]))
    };
    let listed = key.uses().next().and_then(|it| listed_by(types, it)).map(Node::unwrapped);
    listed.into_iter().chain(objects).collect::<Vec<_>>().windows(2).all(are_alike)
}
