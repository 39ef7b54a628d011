//! A function that is handed on as a value is called with the old parameters, so it is wrapped in an arrow that has them.

use oxc_ast::AstKind;

use super::order::{Order, Slot};
use super::passing::Passing;
use crate::atoms::typescript::Context;
use crate::report::{Code, Refusal};
use crate::rewrite::Piece;
use crate::rewrite::typescript::lists::Edits;
use crate::rewrite::typescript::refusal;
use crate::typescript::Spanned;
use crate::typescript::callers::{count_given, is_only_called};
use crate::typescript::frameworks::names::model_of_call;
use crate::typescript::references::members::is_same_reference;
use crate::typescript::syntax::{Node, names};
use crate::typescript::types::Invocation;

pub(super) fn adapt<'s, 'p>(
    cx: &mut Context<'p>,
    edits: &mut Edits<'p>,
    passing: &mut Passing<'s, 'p>,
    order: &Order<'s>,
    value: Node<'p>,
) -> Result<(), Refusal> {
    let (holder, order) = (value.parent(), &passing.order_at(cx, order, value)?);
    let given = match holder.kind() {
        AstKind::JSXOpeningElement(_) => Some(1),
        AstKind::TaggedTemplateExpression(_) => Some(holder.operands().len()),
        _ => count_given(&cx.types, value),
    };
    let call = value.passed().and_then(|(call, _)| model_of_call(&cx.types, call));
    let is_counted = call.is_some_and(|model| model.counts_parameters);
    let given = given.map(|count| if is_counted { order.old_count() } else { count });
    if !(is_counted && order.slots.len() != order.old_count())
        && given.is_some_and(|it| (0..=it).all(|count| order.suits(count)))
    {
        return Ok(());
    }
    let can_wrap = given.is_some()
        && (passing.supplier.is_alike_everywhere() || order.is_compatible())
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
        return Err(refusal(
            Code::NotApplicable,
            value,
            "cannot be wrapped here, since nothing tells what it will be given; wrap it by hand first",
        ));
    }
    let passed = order.arrange(given.unwrap_or_default().min(order.old_count()));
    let used = passed
        .iter()
        .filter_map(|it| if let Some(Slot::Kept(index)) = it { Some(index + 1) } else { None })
        .max()
        .unwrap_or(0);
    let used = if is_counted { order.old_count() } else { used };
    let name = |index: usize| {
        let mark = if passed.contains(&Some(Slot::Kept(index))) { "" } else { "_" };
        let values = order
            .slots
            .iter()
            .filter_map(|slot| if let Slot::New(new) = slot { order.value_of(new) } else { None });
        let taken: Vec<_> = values.chain([value.text()]).collect();
        names::unused_name(&format!("{mark}{}", order.old_names[index]), &taken.join(" "))
    };
    let mut arguments = Vec::new();
    for slot in &passed {
        arguments.push(match *slot {
            Some(Slot::Kept(index))
                if let Some((_, wanted)) = order.refilled.iter().find(|(own, _)| *own == index) =>
            {
                format!(
                    "{0} === undefined ? {1} : {0}",
                    name(index),
                    passing.argument(cx, order, wanted, value)?
                )
            }
            Some(Slot::Kept(index)) => name(index),
            Some(Slot::New(new)) => passing.argument(cx, order, new, value)?,
            None => "undefined".to_owned(),
        });
    }
    let key = if holder.kind().as_object_property().is_some_and(|property| property.shorthand) {
        format!("{}: ", value.text())
    } else {
        String::new()
    };
    let is_operand = matches!(holder.kind(), AstKind::LogicalExpression(_));
    let (open, close) = if is_operand { ("(", ")") } else { ("", "") };
    let this = value.bare().arguments().first().copied();
    let bound = value.bare().callee().and_then(|callee| callee.bare().receiver()).filter(|it| {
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
