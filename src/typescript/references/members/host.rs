//! Tells the functions of the host by their names. Most calls are told apart sooner by their types.

use crate::typescript::references::foreign_name;
use crate::typescript::syntax::Node;
use crate::typescript::types::{Invocation, Types};

/// The [`foreign_name`] of a value that may be a function from outside the project.
pub(super) fn host_name<'p>(types: &Types<'p>, function: Node<'p>) -> String {
    let value = function.unwrapped();
    let may_be_foreign = || {
        let ty = types.resolve(types.non_nullish(types.of_node(value)));
        let has_no_code = |how| {
            let signatures = types.signatures(ty, how);
            signatures.first().is_some_and(|it| it.node.header().is_some_and(|it| it.body.is_none()))
        };
        types.is_opaque(ty) || has_no_code(Invocation::Call) || has_no_code(Invocation::New)
    };
    match (value.is_name() || value.access().is_some()) && may_be_foreign() {
        true => foreign_name(types.program, value),
        false => String::new(),
    }
}

/// The same for what a call or a `new` calls.
pub(super) fn host_callee<'p>(types: &Types<'p>, call: Node<'p>) -> String {
    call.callee().map(|it| host_name(types, it)).unwrap_or_default()
}
