//! A function that is handed on as a value is called with the old parameters, so it is wrapped in an arrow that has them.

use oxc_ast::AstKind;

use super::lists::{Edits, Piece};
use super::order::{Order, Slot};
use crate::atoms::typescript::Context;
use crate::report::{Code, Grade, Refusal};
use crate::typescript::syntax::{Node, names};
use crate::typescript::types::{Arity, Invocation, Types};
use crate::typescript::{Spanned, stdlib};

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
    if given.map_or(order.is_compatible(), |it| (0..=it).all(|count| order.suits(count))) {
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
        false => "it is used as a value, and may be called with the old parameters",
    };
    if !(can_wrap && is_only_called(&cx.types, value)
        || cx.decide(value.place(), &Grade::Uncertain(reason.to_owned())))
    {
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
    let bound = value
        .callee()
        .and_then(Node::receiver)
        .filter(|it| it.receiver().map(Node::text) == value.arguments().first().map(|it| it.text()));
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

/// The most arguments that the place of a function says it will be given. `None` if that is open.
fn count_given<'p>(types: &Types<'p>, value: Node<'p>) -> Option<usize> {
    if let Some((call, 0)) = value
        .passed()
        .filter(|it| it.0.callee().is_some_and(|it| matches!(it.text(), "setTimeout" | "setInterval")))
    {
        return Some(call.arguments().len().saturating_sub(2));
    }
    // A place that takes its type from the function itself tells nothing.
    let options = types.alternatives(types.upper_bound(types.expected(value)?));
    let signatures: Vec<_> =
        options.iter().flat_map(|&it| types.signatures(it, Invocation::Call).to_vec()).collect();
    let lists: Vec<_> = signatures.iter().map(|it| types.parameters(it)).collect();
    lists.iter().flatten().all(|it| it.arity != Arity::Rest).then(|| lists.iter().map(Vec::len).max())?
}

/// Whether the function that gets the value only calls it: it neither compares nor keeps it, and passes no `this`.
fn is_only_called<'p>(types: &Types<'p>, value: Node<'p>) -> bool {
    let Some((call, index)) = value.passed() else { return false };
    let is_steady = value.symbol().is_some_and(|it| !it.is_reassigned())
        || value.callee().is_some()
        || value.receiver().is_some_and(|it| it.symbol().is_some_and(|it| it.import().is_some()));
    is_steady
        && types.called_signature(call).is_some_and(|callee| {
            if stdlib::is_standard(callee.node.module) {
                let has_this = call.arguments().len() > index + 1
                    && !matches!(
                        call.callee().and_then(Node::last_name),
                        Some("reduce" | "reduceRight" | "then" | "setTimeout" | "setInterval")
                    );
                return !has_this
                    && !call.callee().and_then(Node::last_name).is_some_and(|it| {
                        it.contains("Listener")
                            || matches!(
                                it,
                                "add"
                                    | "set"
                                    | "push"
                                    | "has"
                                    | "delete"
                                    | "includes"
                                    | "indexOf"
                                    | "unshift"
                            )
                    });
            }
            let parameter = callee
                .node
                .callable()
                .filter(|it| it.body.is_some())
                .and_then(|it| it.binders().get(index).filter(|it| !it.is_rest)?.variable());
            parameter.is_some_and(|it| it.uses().all(|it| it.called().is_some()))
        })
}
