//! A function that is handed on as a value is called with the old parameters, so it is wrapped in an arrow that has them.

use oxc_ast::AstKind;

use super::order::{Order, Slot};
use crate::atoms::typescript::Context;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::lists::{Edits, Piece};
use crate::typescript::references::foreign_callee;
use crate::typescript::references::members::is_same_reference;
use crate::typescript::syntax::{Node, names};
use crate::typescript::types::{Arity, Invocation, Signature, Type, Types};
use crate::typescript::{Spanned, Symbol, stdlib};

pub(super) fn adapt<'p>(
    cx: &mut Context<'p>,
    edits: &mut Edits<'p>,
    order: &Order<'_>,
    value: Node<'p>,
) -> Result<(), Refusal> {
    let holder = value.parent();
    let given = match holder.kind() {
        AstKind::JSXOpeningElement(_) => Some(1),
        AstKind::TaggedTemplateExpression(_) => Some(holder.operands().len()),
        _ => count_given(&cx.types, value),
    };
    if given.is_some_and(|it| (0..=it).all(|count| order.suits(count))) {
        return Ok(());
    }
    let can_wrap = given.is_some()
        && holder.invoked() != Some(value)
        && value.accessed().is_none()
        && !matches!(holder.kind(), AstKind::Decorator(_));
    let reason = match can_wrap {
        true => {
            "it is called from here on with the old parameters; a wrapper would have them, but is another function"
        }
        false if order.is_compatible() => {
            "it is used as a value, and may be given an argument that the new parameter would catch"
        }
        false => "it is used as a value, and may be called with the old parameters",
    };
    if !(can_wrap && is_only_called(&cx.types, value) || cx.ask(value.place(), reason)) {
        return Ok(());
    } else if !can_wrap {
        let message = format!(
            "{} cannot be wrapped here, since nothing tells what it will be given; wrap it by hand first",
            value.excerpt()
        );
        return Err(Refusal::new(Code::NotApplicable, message).at(value.place()));
    }
    let passed = order.arrange(given.unwrap_or_default().min(order.old_count()));
    let used = passed
        .iter()
        .filter_map(|it| if let Some(Slot::Kept(index)) = it { Some(index + 1) } else { None })
        .max()
        .unwrap_or(0);
    let name = |index: usize| {
        let mark = if passed.contains(&Some(Slot::Kept(index))) { "" } else { "_" };
        names::unused_name(&format!("{mark}{}", order.old_names[index]), value.text())
    };
    let arguments: Vec<_> = passed
        .iter()
        .map(|slot| match slot {
            Some(Slot::Kept(index)) => name(*index),
            Some(Slot::New(new)) => new.value.clone().unwrap_or_default(),
            None => "undefined".to_owned(),
        })
        .collect();
    let key = if holder.kind().as_object_property().is_some_and(|it| it.shorthand) {
        format!("{}: ", value.text())
    } else {
        String::new()
    };
    let is_operand = matches!(holder.kind(), AstKind::LogicalExpression(_));
    let (open, close) = if is_operand { ("(", ")") } else { ("", "") };
    let this = value.bare().arguments().first().copied();
    let bound = value.bare().callee().and_then(|it| it.bare().receiver()).filter(|it| {
        it.bare().receiver().zip(this).is_some_and(|(object, this)| is_same_reference(object, this))
    });
    // The type of what `reduce` gathers came from the function's first parameter.
    let is_reducer =
        value.passed().and_then(|it| it.0.callee()?.last_name()).is_some_and(|it| it.starts_with("reduce"));
    let gathered = cx
        .types
        .signatures(cx.types.of_node(value), Invocation::Call)
        .first()
        .filter(|_| is_reducer && !value.module.is_javascript())
        .and_then(|it| cx.types.print(cx.types.parameters(it).first()?.ty, value.module, value.start()));
    let mut parameters: Vec<_> = (0..used).map(name).collect();
    if let Some((first, ty)) = parameters.first_mut().zip(gathered) {
        *first = format!("{first}: {}", ty.text);
    }
    let pieces = vec![
        Piece::Text(format!("{key}{open}({}) => ", parameters.join(", "))),
        Piece::Copy(bound.unwrap_or(value).range()),
        Piece::Text(format!("({}){close}", arguments.join(", "))),
    ];
    edits.replace(value.module, value.range(), pieces);
    Ok(())
}

/// The most arguments that a function in this place will be given, there or where it is passed on. `None` if that is
/// open.
fn count_given<'p>(types: &Types<'p>, value: Node<'p>) -> Option<usize> {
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
        let onward: Vec<_> = uses.filter(|it| it.passed().is_some() && !places.contains(it)).collect();
        places.extend(onward);
    }
    Some(most)
}

/// How many arguments a function of this type may be called with. `None` if that is open.
pub(super) fn most_arguments(types: &Types<'_>, function: Type) -> Option<usize> {
    let options = types.alternatives(types.upper_bound(function));
    let signatures: Vec<_> =
        options.iter().flat_map(|&it| types.signatures(it, Invocation::Call).to_vec()).collect();
    let lists: Vec<_> = signatures.iter().map(|it| types.parameters(it)).collect();
    lists.iter().flatten().all(|it| it.arity != Arity::Rest).then(|| lists.iter().map(Vec::len).max())?
}

/// The parameter that an argument goes to, in a function whose code can be read.
fn receiving_parameter<'p>(types: &Types<'p>, argument: Node<'p>) -> Option<Symbol<'p>> {
    let (call, index) = argument.passed()?;
    let function = types.called_signature(call)?.node.callable().filter(|it| it.body.is_some())?;
    function.binders().get(index).filter(|it| !it.is_rest)?.variable()
}

/// Whether the function that gets the value only calls it: it neither compares nor keeps it, and passes no `this`.
fn is_only_called<'p>(types: &Types<'p>, argument: Node<'p>) -> bool {
    let (Some((call, index)), value) = (argument.passed(), argument.bare()) else { return false };
    let is_steady = value.symbol().is_some_and(|it| !it.is_reassigned())
        || value.callee().is_some()
        || value.receiver().is_some_and(|it| it.bare().symbol().is_some_and(|it| it.import().is_some()));
    let Some(callee) = types.called_signature(call).filter(|_| is_steady) else { return false };
    if !stdlib::is_standard(callee.node.module) {
        return receiving_parameter(types, argument)
            .is_some_and(|it| it.uses().all(|it| it.called().is_some()));
    }
    let name = call.callee().and_then(Node::last_name).unwrap_or_default();
    let has_this = call.arguments().len() > index + 1
        && !matches!(name, "reduce" | "reduceRight" | "then" | "setTimeout" | "setInterval");
    // A list or a set takes a function as it takes any element: by a type parameter.
    let declared = types.parameter_at(&types.parameters(&Signature::of(callee.node, [].into())), index);
    let is_element = declared.is_none_or(|it| types.is_generic(types.resolve(it)) || types.is_top(it));
    !has_this && !is_element && !name.contains("Listener")
}
