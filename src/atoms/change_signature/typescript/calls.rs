//! Rearranges the arguments of each call.

use oxc_ast::AstKind;

use super::order::{Order, Slot};
use super::passing::Passing;

use crate::analysis::Gap;
use crate::atoms::typescript::Context;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::lists::Edits;
use crate::rewrite::typescript::refusal;
use crate::rewrite::{Item, Piece};
use crate::text::{TextRange, TextSize};
use crate::typescript::Spanned;
use crate::typescript::callers::{self, Call};
use crate::typescript::effects::{Effects, LeadUp};
use crate::typescript::flow::jumps;
use crate::typescript::syntax::{Node, names};
use crate::typescript::types::{Shape, Types};

pub(super) fn rewrite<'s, 'p>(
    cx: &Context<'p>,
    edits: &mut Edits<'p>,
    passing: &mut Passing<'s, 'p>,
    order: &Order<'s>,
    calls: &[Call<'p>],
) -> Result<(), Refusal> {
    let effects = Effects::new(&cx.types);
    let mut taken = String::new();
    for &call in calls {
        let arguments = call.arguments();
        let order = &passing.order_at(cx, order, call.node.callee().unwrap_or(call.node))?;
        let Some(passed) = arrangement(order, call, &arguments)? else {
            if let Some(spread) = overlong_spread(&cx.types, order, &arguments) {
                let reason = "this may spread an argument that the new parameter would catch";
                cx.program.gaps.note(Gap::new(spread.place(), reason));
            }
            continue;
        };
        // What the supplied argument is made of is evaluated in its place.
        let parts = || {
            passing
                .supplier
                .taken()
                .iter()
                .filter(|&&index| index < arguments.len())
                .map(|&index| Some(Slot::Kept(index)))
        };
        let evaluated: Vec<_> = passed
            .iter()
            .flat_map(|&slot| if let Some(Slot::New(_)) = slot { parts().collect() } else { vec![slot] })
            .collect();
        let held = hold_overtaken(&effects, edits, (&order.old_names, &mut taken), &arguments, &evaluated)?;
        let given = arguments.clone();
        let (module, all) =
            (call.node.module, if call.skipped == 0 { arguments } else { call.node.arguments() });
        let mut own = Vec::new();
        for slot in &passed {
            own.push(match *slot {
                Some(Slot::Kept(index)) => {
                    let (was, argument) = (Some(index + call.skipped), all[index + call.skipped]);
                    let pieces = passing.guarded(cx, order, (index, argument), call.node)?;
                    let constant =
                        held.iter().find(|(own, _)| *own == index).map(|(_, name)| Piece::Text(name.clone()));
                    let piece = |piece: Piece| {
                        constant.clone().filter(|_| matches!(piece, Piece::Copy(_))).unwrap_or(piece)
                    };
                    Item {
                        was,
                        pieces: pieces
                            .unwrap_or(vec![Piece::Copy(argument.range())])
                            .into_iter()
                            .map(piece)
                            .collect(),
                    }
                }
                Some(Slot::New(_)) if !passing.supplier.is_alike_everywhere() => {
                    let constant = |piece: &Piece| {
                        held.iter().find(|(index, _)| *piece == Piece::Copy(given[*index].range()))
                    };
                    let pieces = passing.supplier.argument(cx, passing.importer, call.node, &given)?;
                    if pieces.is_empty() && passed.last() == Some(slot) {
                        continue;
                    }
                    let pieces = pieces
                        .into_iter()
                        .map(|piece| constant(&piece).map_or(piece, |(_, name)| Piece::Text(name.clone())));
                    Some(Item { was: None, pieces: pieces.collect() })
                        .filter(|item| !item.pieces.is_empty())
                        .unwrap_or(Item::written("undefined"))
                }
                Some(Slot::New(new)) => Item::written(passing.argument(cx, order, new, call.node)?),
                None => Item::written("undefined"),
            });
        }
        let this = (0..call.skipped).map(|index| {
            all.get(index).map_or_else(|| Item::written("undefined"), |it| Item::kept(index, it.range()))
        });
        let items: Vec<_> = this.chain(own).collect();
        let ranges: Vec<_> = all.iter().map(|it| it.range()).collect();
        match inside_brackets(call.node) {
            Some(inside) => edits.relist(module, inside, &ranges, items),
            None => {
                let texts = items
                    .into_iter()
                    .flat_map(|item| item.pieces)
                    .filter_map(|it| if let Piece::Text(text) = it { Some(text) } else { None });
                edits.replace(
                    module,
                    TextRange::empty(call.node.end()),
                    vec![Piece::Text(format!("({})", texts.collect::<Vec<_>>().join(", ")))],
                );
            }
        }
    }
    Ok(())
}

/// A spread whose type does not keep it within the old parameters, where new ones follow those.
fn overlong_spread<'p>(types: &Types<'p>, order: &Order<'_>, arguments: &[Node<'p>]) -> Option<Node<'p>> {
    let is_open = |it: &Node<'p>| {
        it.kind().as_spread_element().is_some_and(|spread| {
            !matches!(types.shape(types.resolve(types.of_node(it.of(&spread.argument)))), Shape::Tuple(..))
        })
    };
    arguments.iter().copied().filter(|_| order.is_compatible()).find(is_open)
}

/// `None` if the call stays as it is.
fn arrangement<'s>(
    order: &Order<'s>,
    call: Call<'_>,
    arguments: &[Node<'_>],
) -> Result<Option<Vec<Option<Slot<'s>>>>, Refusal> {
    let is_spread = |it: &Node<'_>| matches!(it.kind(), AstKind::SpreadElement(_));
    let Some(first) = arguments.iter().position(is_spread).filter(|&it| it < order.old_count()) else {
        return Ok((!order.suits(arguments.len())).then(|| order.arrange(arguments.len())));
    };
    // The positions from the spread on must end the new list as they ended the old one.
    let tail: Vec<_> = (first..order.old_count()).map(Slot::Kept).collect();
    let spread = arguments[first];
    let is_own_rest =
        spread.children().next().and_then(|child| child.unwrapped().symbol()?.binder()).is_some_and(|it| {
            it.is_rest
                && first == 0
                && callers::name_of(it.node.parent().parent()).map(|name| it.node.module.text(name))
                    == call.node.callee().and_then(Node::last_name)
        });
    if order.is_compatible() || is_own_rest {
        return Ok(None);
    } else if !order.slots.ends_with(&tail)
        || order.drops_rest
        || order.refilled.iter().any(|(index, _)| *index >= first)
    {
        return Err(refusal(
            Code::NotApplicable,
            spread,
            "hides which value goes to which parameter; pass them one by one first",
        ));
    }
    let mut passed = order.arrange(order.old_count());
    passed.truncate(order.slots.len() - tail.len());
    passed.extend((first..arguments.len()).map(|it| Some(Slot::Kept(it))));
    Ok(Some(passed))
}

/// Gives a constant to each argument that a later one must not overtake, and answers their indices and names.
fn hold_overtaken<'p>(
    effects: &Effects<'_, 'p>,
    edits: &mut Edits<'p>,
    (stems, taken): (&[String], &mut String),
    arguments: &[Node<'p>],
    passed: &[Option<Slot<'_>>],
) -> Result<Vec<(usize, String)>, Refusal> {
    let kept: Vec<_> = passed
        .iter()
        .filter_map(|it| if let Some(Slot::Kept(index)) = it { Some(*index) } else { None })
        .collect();
    if let Some((_, lost)) = arguments
        .iter()
        .enumerate()
        .find(|(index, it)| !kept.contains(index) && !effects.of(**it).may_be_skipped())
    {
        refusal(
            Code::RepeatedEffect,
            *lost,
            "may have an effect, which would be lost; give it a statement of its own first",
        )
        .unless_accepted()?;
    }
    let clash = |one: usize, other: usize| {
        effects
            .hazard(
                &effects.of(arguments[one]),
                &effects.of(arguments[other]),
                jumps::is_protected(arguments[one]),
            )
            .is_some()
    };
    let position = |index: usize| kept.iter().position(|&it| it == index);
    let mut held: Vec<(usize, usize)> = Vec::new();
    for index in (0..arguments.len()).rev().filter(|it| kept.contains(it)) {
        let overtakes = |later: &usize| {
            kept.contains(later)
                && (position(*later) < position(index) || held.iter().any(|it| it.0 == *later))
        };
        held.extend(
            (index + 1..arguments.len())
                .filter(overtakes)
                .find(|&later| clash(index, later))
                .map(|later| (index, later)),
        );
    }
    let (mut named, mut pieces, mut anchor) = (Vec::new(), Vec::new(), None);
    for &(index, later) in held.iter().rev() {
        let (value, later) = (arguments[index], arguments[later]);
        let statement = statement_before(effects, value, arguments).ok_or_else(|| {
            refusal(
                Code::EvaluationOrder,
                later,
                format!(
                    "would run before {}, and one may affect the other; give the first a variable",
                    value.excerpt()
                ),
            )
            .related(value.place(), "this runs first now")
        })?;
        let source = &value.module.source;
        let spelled: Vec<_> = value
            .module
            .scopes
            .occurrences
            .iter()
            .map(|occurrence| &source[occurrence.range])
            .chain([taken.as_str()])
            .collect();
        let name = names::unused_name(
            stems.get(index).map_or("value", |it| it.trim_start_matches('_')),
            &spelled.join(" "),
        );
        taken.extend([" ", &name]);
        let end = format!("{}\n{}", value.module.habits().semicolon, source.indentation(statement.start()));
        pieces.extend([
            Piece::Text(format!("const {name} = ")),
            Piece::Copy(value.range()),
            Piece::Text(end),
        ]);
        named.push((index, name));
        anchor = Some(statement);
    }
    if let Some(statement) = anchor {
        edits.prepend(statement, pieces);
    }
    Ok(named)
}

/// The statement before which an argument can be evaluated with the same value, effects and type.
fn statement_before<'p>(
    effects: &Effects<'_, 'p>,
    value: Node<'p>,
    siblings: &[Node<'p>],
) -> Option<Node<'p>> {
    let statement =
        value.ancestors().take_while(|outer| !outer.is_frame()).find(|outer| outer.is_listed())?;
    let is_simple =
        matches!(
            statement.kind(),
            AstKind::ExpressionStatement(_)
                | AstKind::ReturnStatement(_)
                | AstKind::ThrowStatement(_)
                | AstKind::IfStatement(_)
        ) || statement.kind().as_variable_declaration().is_some_and(|it| it.declarations.len() == 1);
    let is_typed_by_place = |it: Node<'p>| {
        it.is_function()
            || matches!(
                it.kind(),
                AstKind::ObjectExpression(_)
                    | AstKind::ArrayExpression(_)
                    | AstKind::ConditionalExpression(_)
                    | AstKind::SpreadElement(_)
            )
            || it.callee().is_some()
                && effects.types.called_signature(it).is_none_or(|it| !it.type_parameters.is_empty())
    };
    let (lead, own) = (LeadUp::within(effects.types, statement, value), effects.of(value));
    let is_free =
        lead.earlier.iter().filter(|step| !siblings.contains(&step.node())).all(|step| {
            effects.hazard(&own, &effects.of_earlier(*step), jumps::is_protected(value)).is_none()
        });
    let is_placed = statement.module.source.opens_line(statement.start())
        && !statement.text().starts_with(['(', '[', '`'])
        && statement.parent().kind().as_switch_case().is_none();
    (is_simple
        && is_placed
        && is_free
        && lead.guards.is_empty()
        && (value.module.is_javascript() || !is_typed_by_place(value.unwrapped())))
    .then_some(statement)
}

/// `None` for a `new` without parentheses.
fn inside_brackets(call: Node<'_>) -> Option<TextRange> {
    let (module, one) = (call.module, TextSize::new(1));
    let Some(callee) = call.callee() else { return Some(call.range().add_start(one).sub_end(one)) };
    let head = call.type_arguments().last().map_or(callee.end(), |it| it.end());
    let rest = module
        .text(TextRange::new(head, call.end()))
        .match_indices('(')
        .map(|it| head + crate::text::offset(it.0));
    rest.into_iter()
        .find(|&at| !module.is_in_comment(at))
        .map(|open| TextRange::new(open + one, call.end() - one))
}
