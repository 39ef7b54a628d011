//! What becomes of a function that is passed as an argument.

use crate::typescript::references::foreign_callee;
use crate::typescript::syntax::Node;
use crate::typescript::types::{Arity, Invocation, Signature, Type, Types};
use crate::typescript::{Symbol, stdlib};

/// The most arguments that a function in this place will be given, there or where it is passed on. `None` if that is
/// open.
pub(crate) fn count_given<'p>(types: &Types<'p>, value: Node<'p>) -> Option<usize> {
    let (mut most, mut places, mut done) = (0, vec![value], 0);
    while let Some(&place) = places.get(done) {
        done += 1;
        let timer = place.passed().filter(|&(call, index)| {
            index == 0 && matches!(foreign_callee(types.program, call).as_str(), "setTimeout" | "setInterval")
        });
        most = most.max(match timer {
            Some((call, _)) => call.arguments().len().saturating_sub(2),
            // A place that takes its type from the function itself tells nothing.
            None => most_arguments(types, types.expected(place)?)?,
        });
        let uses = receiving_parameter(types, place).into_iter().flat_map(Symbol::uses).map(Node::wrapped);
        let onward: Vec<_> =
            uses.filter(|usage| usage.passed().is_some() && !places.contains(usage)).collect();
        places.extend(onward);
    }
    Some(most)
}

/// How many arguments a function of this type may be called with. `None` if that is open.
pub(super) fn most_arguments(types: &Types<'_>, function: Type) -> Option<usize> {
    let options = types.alternatives(types.upper_bound(function));
    let signatures: Vec<_> =
        options.iter().flat_map(|&option| types.signatures(option, Invocation::Call).to_vec()).collect();
    let lists: Vec<_> = signatures.iter().map(|signature| types.parameters(signature)).collect();
    lists.iter().flatten().all(|it| it.arity != Arity::Rest).then(|| lists.iter().map(Vec::len).max())?
}

/// The parameter that an argument goes to, in a function whose code can be read.
fn receiving_parameter<'p>(types: &Types<'p>, argument: Node<'p>) -> Option<Symbol<'p>> {
    let (call, index) = argument.passed()?;
    let function =
        types.called_signature(call)?.node.callable().filter(|function| function.body.is_some())?;
    function.binders().get(index).filter(|parameter| !parameter.is_rest)?.variable()
}

/// Whether the function that gets the value only calls it: it neither compares nor keeps it, and passes no `this`.
pub(crate) fn is_only_called<'p>(types: &Types<'p>, argument: Node<'p>) -> bool {
    let (Some((call, index)), value) = (argument.passed(), argument.bare()) else { return false };
    let is_steady = value.symbol().is_some_and(|symbol| !symbol.is_reassigned())
        || value.callee().is_some()
        || value
            .receiver()
            .is_some_and(|receiver| receiver.bare().symbol().is_some_and(|symbol| symbol.import().is_some()));
    let Some(callee) = types.called_signature(call).filter(|_| is_steady) else { return false };
    if !stdlib::is_standard(callee.node.module) {
        return receiving_parameter(types, argument)
            .is_some_and(|it| it.uses().all(|read| read.called().is_some()));
    }
    let name = call.callee().and_then(Node::last_name).unwrap_or_default();
    let has_this = call.arguments().len() > index + 1
        && !matches!(name, "reduce" | "reduceRight" | "then" | "setTimeout" | "setInterval");
    // A list or a set takes a function as it takes any element: by a type parameter.
    let declared = types.parameter_at(&types.parameters(&Signature::of(callee.node, [].into())), index);
    let is_element = declared.is_none_or(|it| types.is_generic(types.resolve(it)) || types.is_top(it));
    !has_this && !is_element && !name.contains("Listener")
}
