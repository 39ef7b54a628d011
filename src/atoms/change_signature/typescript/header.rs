//! The new parameters of one function or signature.

use oxc_ast::AstKind;
use oxc_ast::ast::TSType;

use super::documentation;
use super::order::{self, Order, Parameter, Slot};
use super::passing::Passing;
use crate::atoms::change_signature::SUPPLIED;
use crate::atoms::typescript::Context;
use crate::plan;
use crate::report::{Code, Refusal, Remedy};
use crate::rewrite::typescript::lists::Edits;
use crate::rewrite::{Item, Piece};
use crate::text::TextRange;
use crate::typescript::effects::Effects;
use crate::typescript::references::members::{Family, Risk};
use crate::typescript::syntax::{Node, names};
use crate::typescript::types::{Invocation, Type, Types};
use crate::typescript::{Space, Spanned, callers};

pub(super) fn rewrite<'s, 'p>(
    cx: &mut Context<'p>,
    edits: &mut Edits<'p>,
    passing: &mut Passing<'s, 'p>,
    order: &Order<'s>,
    function: Node<'p>,
) -> Result<(), Refusal> {
    let principal = passing.principal;
    let (module, Some(header)) = (function.module, function.header()) else { return Ok(()) };
    let old = order::parameters(function);
    let fixed = old.iter().filter(|it| !it.is_rest).count();
    if fixed < old.len() && fixed < order.old_count() && !order.is_compatible() {
        return require_forwarding(function, old[fixed]);
    }
    let beyond = (order.old_count()..old.len()).filter(|_| !order.drops_rest).map(Slot::Kept);
    let mut slots: Vec<_> = order.slots.iter().copied().chain(beyond).collect();
    // One that leaves out its last parameters goes on doing so, unless calls pass something new.
    let is_needed = |it: &Slot<'_>| match it {
        Slot::Kept(index) => *index < old.len(),
        Slot::New(new) => {
            fixed >= order.old_count() || new.any_value().is_some() && !is_typed_by_place(function)
        }
    };
    slots.truncate(slots.iter().rposition(is_needed).map_or(0, |it| it + 1));
    let is_changed = (0..old.len()).any(|index| order.change_of(index).is_some());
    if !is_changed && slots.iter().copied().eq((0..old.len()).map(Slot::Kept))
        || fixed < old.len() && fixed < order.old_count()
    {
        return Ok(());
    }
    require_no_arguments(function, order)?;
    let taken = passing.supplier.taken();
    for (_, &gone) in
        old.iter().enumerate().filter(|it| !slots.contains(&Slot::Kept(it.0)) && !taken.contains(&it.0))
    {
        require_unused(&cx.types, function, gone, &old, &slots)?;
    }
    require_same_defaults(cx, function, &old, &slots)?;

    let is_required = |it: &Slot<'_>| match *it {
        Slot::Kept(index) if order.change_of(index).is_some_and(|wanted| wanted.default.is_some()) => false,
        Slot::Kept(index) => old
            .get(index)
            .is_some_and(|it| !it.is_rest && !it.node.is_optional() && it.node.initializer().is_none()),
        Slot::New(new) => new.default.is_none(),
    };
    let required = slots.iter().rposition(is_required).map_or(0, |it| it + 1);
    let is_typed = !module.is_javascript() && !is_typed_by_place(function);
    let this = header.this.filter(|_| !module.is_javascript()).map(Spanned::range);
    let mut items: Vec<_> = this.map(|it| Item::kept(0, it)).into_iter().collect();
    for (position, slot) in slots.iter().enumerate() {
        let may_be_left_out = position >= required;
        items.push(match *slot {
            Slot::Kept(index) if let Some(own) = old.get(index) => Item {
                was: Some(index + usize::from(this.is_some())),
                pieces: passing
                    .changed(cx, order, (index, own.node), function, may_be_left_out)?
                    .unwrap_or_else(|| kept(own.node, may_be_left_out)),
            },
            Slot::Kept(index) => {
                let name = names::unused_name(
                    &format!("_{}", order.old_names[index].trim_start_matches('_')),
                    function.text(),
                );
                // An overload may not accept more than its implementation does.
                let ty = if function.is_function_overload() { "undefined" } else { "unknown" };
                Item::written(match (is_typed, may_be_left_out) {
                    (false, _) => name,
                    (true, true) => format!("{name}?: {ty}"),
                    (true, false) => format!("{name}: {ty}"),
                })
            }
            Slot::New(new) => {
                require_free(function, &new.name, &old, &slots)?;
                if function == principal
                    && !new.name.starts_with('_')
                    && ![&new.value, &new.default].iter().any(|text| text.as_deref() == Some(SUPPLIED))
                    && cx.program.config(module).is_on("noUnusedParameters")
                {
                    cx.warn(format!(
                        "`noUnusedParameters` rejects `{}` until the function uses it",
                        new.name
                    ));
                }
                let (given, importer) = (passing.given(cx, function), &mut *passing.importer);
                let supplier = passing.supplier;
                let is_typed = is_typed || function == principal && !module.is_javascript();
                let spelled = plan::Parameter {
                    r#type: new
                        .r#type
                        .as_ref()
                        .filter(|_| is_typed)
                        .map(|ty| {
                            if ty == SUPPLIED {
                                supplier.annotation(cx, importer, function)
                            } else {
                                given.annotation(importer, ty)
                            }
                        })
                        .transpose()?,
                    default: match &new.default {
                        Some(default) if default == SUPPLIED => Some(supplier.value(cx, importer, function)?),
                        Some(default) if header.body.is_some() => Some(given.value(importer, default)?),
                        other => other.clone(),
                    },
                    ..new.clone()
                };
                Item::written(written(function, &spelled, is_typed, may_be_left_out)?)
            }
        });
    }
    let list = header.parameters.range();
    if module.text(list).starts_with('(') {
        let ranges: Vec<_> = this.into_iter().chain(old.iter().map(|it| it.node.range())).collect();
        edits.relist(module, list.add_start(1.into()).sub_end(1.into()), &ranges, items);
    } else {
        // The one parameter of an arrow function had no parentheses.
        let text = |text: &str| Piece::Text(text.to_owned());
        let items: Vec<_> = items.into_iter().map(|item| item.pieces).collect();
        edits.replace(module, list, [vec![text("(")], items.join(&text(", ")), vec![text(")")]].concat());
    }
    if taken.is_empty() {
        documentation::follow(edits, function, &old, &slots);
    }
    Ok(())
}

/// A new parameter would catch an argument that the function is given, and has so far left out.
pub(super) fn require_all_named<'p>(
    types: &Types<'p>,
    function: Node<'p>,
    order: &Order<'_>,
) -> Result<(), Refusal> {
    let is_longer = |place: Type| {
        let signatures = types.signatures(types.non_nullish(place), Invocation::Call);
        signatures.iter().any(|signature| types.parameters(signature).len() > order.old_count())
    };
    if order.slots.iter().any(|it| matches!(it, Slot::New(_)))
        && types.expected(function).is_some_and(is_longer)
    {
        let message =
            "by its type it is given more arguments than it names; write those parameters out first";
        return Err(Refusal::new(Code::NotApplicable, message).at(function.place()));
    }
    Ok(())
}

/// Whether the function's parameters take their types from where it stands.
fn is_typed_by_place(function: Node<'_>) -> bool {
    let is_bare = |it: &Parameter<'_>| it.node.annotation().is_none() && it.node.initializer().is_none();
    function.is_expression() && order::parameters(function).iter().any(is_bare)
}

/// Before a required parameter, `a?: T` has to be `a: T | undefined`.
fn kept(parameter: Node<'_>, may_be_left_out: bool) -> Vec<Piece> {
    let Some(own) = parameter.kind().as_formal_parameter().filter(|it| it.optional && !may_be_left_out)
    else {
        return vec![Piece::Copy(parameter.range())];
    };
    let head =
        parameter.module.text(TextRange::new(parameter.start(), own.pattern.end())).trim_end_matches('?');
    let name = Piece::Copy(TextRange::at(parameter.start(), crate::text::offset(head.len())));
    let Some(ty) = parameter.annotation() else { return vec![name] };
    let (open, close) = match parameter.to(ty.node_id()).kind() {
        AstKind::TSAnyKeyword(_) | AstKind::TSUnknownKeyword(_) => ("", ""),
        _ if ty.is_maybe_undefined() => ("", ""),
        AstKind::TSFunctionType(_) | AstKind::TSConstructorType(_) | AstKind::TSConditionalType(_) => {
            ("(", ") | undefined")
        }
        _ => ("", " | undefined"),
    };
    vec![name, Piece::Text(format!(": {open}")), Piece::Copy(ty.range()), Piece::Text(close.to_owned())]
}

fn written(
    function: Node<'_>,
    new: &plan::Parameter,
    is_typed: bool,
    may_be_left_out: bool,
) -> Result<String, Refusal> {
    let (name, has_body) = (&new.name, function.header().is_some_and(|header| header.body.is_some()));
    let literal = new.default.as_deref().or(new.any_value()).unwrap_or_default();
    let default = new.default.as_ref().filter(|_| has_body).map_or_else(String::new, |it| format!(" = {it}"));
    if !is_typed
        || new.r#type.is_none()
            && !default.is_empty()
            && (type_of_literal(literal).is_some() || !plan::is_typescript_literal(literal))
    {
        return Ok(format!("{name}{default}"));
    }
    let ty = new.r#type.as_deref().or_else(|| type_of_literal(literal)).ok_or_else(|| {
        Refusal::new(
            Code::NotApplicable,
            format!("`{literal}` does not tell the type of `{name}`; {}", Remedy::GIVE_A_TYPE),
        )
        .at(function.place())
    })?;
    let literals = [&new.default, &new.value];
    let missing = ["null", "undefined"].into_iter().find(|word| {
        literals.iter().any(|it| it.as_deref() == Some(*word))
            && !matches!(ty, "any" | "unknown")
            && !ty.split('|').any(|option| option.trim() == *word)
    });
    let is_joined = missing.is_some() || new.default.is_some() && !has_body && !may_be_left_out;
    let ty = if is_joined && (ty.contains("=>") || ty.contains(" extends ")) {
        format!("({ty})")
    } else {
        ty.to_owned()
    };
    let ty = missing.map_or_else(|| ty.clone(), |it| format!("{ty} | {it}"));
    Ok(match new.default.is_some() && !has_body {
        true if may_be_left_out => format!("{name}?: {ty}"),
        true if missing != Some("undefined") => format!("{name}: {ty} | undefined"),
        _ => format!("{name}: {ty}{default}"),
    })
}

fn type_of_literal(literal: &str) -> Option<&'static str> {
    match literal.trim_start_matches(['-', '+']).chars().next()? {
        '"' | '\'' | '`' => Some("string"),
        '0'..='9' | '.' => Some(if literal.ends_with('n') { "bigint" } else { "number" }),
        _ => matches!(literal, "true" | "false").then_some("boolean"),
    }
}

/// An override that takes `...args` can stay if it only hands them on.
fn require_forwarding(function: Node<'_>, rest: Parameter<'_>) -> Result<(), Refusal> {
    let uses = rest.node.binder().and_then(|it| it.variable()).map(|it| it.uses().collect::<Vec<_>>());
    let own_name = callers::name_of(function).map(|it| function.module.text(it));
    let is_handed_on = |it: &Node<'_>| {
        it.wrapped()
            .parent()
            .passed()
            .is_some_and(|(call, index)| index == 0 && call.callee().and_then(Node::last_name) == own_name)
    };
    let is_loose = rest.node.annotation().is_none_or(|it| match it.without_parenthesized() {
        TSType::TSArrayType(list) => matches!(
            list.element_type.without_parenthesized(),
            TSType::TSAnyKeyword(_) | TSType::TSUnknownKeyword(_)
        ),
        TSType::TSTypeReference(it) => function.module.text(&it.type_name) == "Parameters",
        _ => false,
    });
    if order::parameters(function).len() == 1
        && is_loose
        && uses.is_some_and(|usage| usage.iter().all(is_handed_on))
    {
        return Ok(());
    }
    let message = format!(
        "another definition takes these arguments as {}, so it cannot follow; spell its parameters out first",
        rest.node.excerpt()
    );
    Err(Refusal::new(Code::NotApplicable, message).at(rest.node.place()))
}

fn require_no_arguments(function: Node<'_>, order: &Order<'_>) -> Result<(), Refusal> {
    let mut uses = function
        .descendants()
        .filter(|inner| inner.is_name() && inner.text() == "arguments" && inner.this_frame() == function);
    let takes_more = function.module.is_javascript()
        || function.kind().as_function().is_some_and(|function| function.params.rest.is_some());
    uses.next().filter(|_| takes_more || !order.is_compatible()).map_or(Ok(()), |it| {
        Err(Refusal::new(
            Code::NotApplicable,
            "`arguments` would see the new positions; use the parameters instead first",
        )
        .at(it.place()))
    })
}

fn require_unused<'p>(
    types: &Types<'p>,
    function: Node<'p>,
    gone: Parameter<'p>,
    old: &[Parameter<'p>],
    slots: &[Slot<'_>],
) -> Result<(), Refusal> {
    let stays = |node: Node<'p>| {
        old.iter().enumerate().all(|(index, it)| !it.node.holds(node) || slots.contains(&Slot::Kept(index)))
    };
    let used = |place: crate::report::Place, what: &str| {
        let message = format!("{what} is still used, so it cannot be removed; keep it in the list");
        Err(Refusal::new(Code::StillUsed, message).at(place).related(gone.node.place(), "this would go"))
    };
    let variables = gone
        .node
        .descendants()
        .filter(|inner| inner.kind().as_binding_identifier().is_some())
        .filter_map(Node::symbol);
    let mut uses = variables
        .flat_map(|variable| variable.uses())
        .filter(|&it| stays(it) && !is_dropped_argument(it, function, slots));
    if let Some(read) = uses.next() {
        return used(read.place(), &read.excerpt());
    }
    if let Some((name, range)) = gone
        .node
        .member_name()
        .filter(|_| gone.node.kind().as_formal_parameter().is_some_and(|it| it.has_modifier()))
    {
        let family = Family::of(&Types::tracing(types.program, &name), function.module, range)?;
        let other = family.sites.iter().find(|site| site.node != gone.node).map(|site| site.place());
        if let Some(place) = other.or(family.doubts.first().map(|it| it.node.place())) {
            return used(place, &format!("the property `{name}`"));
        }
    }
    // Calls would infer `unknown` for it.
    let result = function.header().and_then(|header| header.result).map(|it| function.to(it.node_id()));
    let mentions =
        |code: Node<'p>, name: &str| code.descendants().any(|inner| inner.is_name() && inner.text() == name);
    for name in
        function.type_parameters().filter_map(|it| Some(it.kind().as_ts_type_parameter()?.name.name.as_str()))
    {
        if result.is_some_and(|it| mentions(it, name))
            && mentions(gone.node, name)
            && !old.iter().any(|it| stays(it.node) && mentions(it.node, name))
        {
            return used(
                gone.node.place(),
                &format!("the type of {}, from which `{name}` is inferred,", gone.node.excerpt()),
            );
        }
    }
    match gone.node.initializer().filter(|&value| !Effects::new(types).of(value).may_be_skipped()) {
        Some(default) => Refusal::new(
            Code::RepeatedEffect,
            format!("the default {} may have an effect, which would be lost", default.excerpt()),
        )
        .at(default.place())
        .unless_accepted(),
        None => Ok(()),
    }
}

/// Whether a read is itself an argument that goes, of a recursive call or of one through `super`.
fn is_dropped_argument(read: Node<'_>, function: Node<'_>, slots: &[Slot<'_>]) -> bool {
    let Some((callee, index)) =
        read.wrapped().passed().and_then(|(call, index)| Some((call.callee()?.unwrapped(), index)))
    else {
        return false;
    };
    let own = callers::name_of(function).map(|it| function.module.text(it));
    let is_own = match callee.receiver().map(Node::unwrapped) {
        Some(object) => {
            function.parent().key().is_some()
                && (object.is_this() && object.this_frame() == function || object.text() == "super")
        }
        None => callee.symbol().is_some_and(|symbol| {
            Some(symbol.place().range) == callers::name_of(function) || symbol.definition() == Some(function)
        }),
    };
    is_own && callee.last_name() == own && !slots.contains(&Slot::Kept(index))
}

/// Defaults are evaluated from left to right, and may read the parameters before them.
fn require_same_defaults<'p>(
    cx: &mut Context<'p>,
    function: Node<'p>,
    old: &[Parameter<'p>],
    slots: &[Slot<'_>],
) -> Result<(), Refusal> {
    let kept: Vec<_> = slots
        .iter()
        .filter_map(|it| if let Slot::Kept(index) = it { Some(old.get(*index)?.node) } else { None })
        .collect();
    let pairs = kept
        .iter()
        .enumerate()
        .flat_map(|(index, &first)| kept[index + 1..].iter().map(move |&second| (first, second)));
    let (effects, mut moves_properties) = (Effects::new(&cx.types), false);
    for (first, second) in pairs.filter(|(first, second)| second.start() < first.start()) {
        let reads = first.own_code().any(|it| {
            it.is_name() && it.symbol().is_some_and(|it| second.range().contains_range(it.place().range))
        });
        let interferes = || {
            first.initializer().zip(second.initializer()).is_some_and(|(one, other)| {
                effects.hazard(&effects.of(one), &effects.of(other), false).is_some()
            })
        };
        if reads || interferes() {
            let message = format!(
                "the default of {} depends on {}, which would come after it; keep their order",
                first.excerpt(),
                second.excerpt()
            );
            return Err(Refusal::new(Code::EvaluationOrder, message).at(first.place()));
        }
        moves_properties |= [first, second]
            .iter()
            .all(|it| it.kind().as_formal_parameter().is_some_and(|it| it.has_modifier()));
    }
    for property in kept.iter().filter(|_| moves_properties).take(1) {
        let Some((name, range)) = property.member_name() else { continue };
        let family = Family::of(&Types::tracing(cx.program, &name), function.module, range)?;
        for doubt in family.doubts.iter().filter(|it| it.risk == Risk::Keys) {
            cx.ask(doubt.node.place(), "this shows the object's properties, whose order would change");
        }
    }
    Ok(())
}

fn require_free(
    function: Node<'_>,
    name: &str,
    old: &[Parameter<'_>],
    slots: &[Slot<'_>],
) -> Result<(), Refusal> {
    let (module, scopes) = (function.module, &function.module.scopes);
    let is_gone = |range: TextRange| {
        old.iter()
            .enumerate()
            .any(|(index, it)| it.node.range().contains_range(range) && !slots.contains(&Slot::Kept(index)))
    };
    let inside = function
        .header()
        .map_or(function.range(), |it| TextRange::new(it.parameters.start(), function.end()));
    for other in scopes
        .occurrences_in(inside)
        .iter()
        .filter(|it| module.text(it.range) == name && it.space.meets(Space::VALUE) && !is_gone(it.range))
    {
        let home = other.symbol.map(|symbol| scopes.scope(scopes.declared(symbol).scope));
        let (code, fault) = match home {
            Some(scope) if scope.node == function.id => (Code::NameCollision, "has a variable"),
            Some(scope) if inside.contains_range(scope.range) => continue,
            _ => (Code::NameCapture, "uses an outer"),
        };
        return Err(Refusal::new(
            code,
            format!("the function {fault} `{name}`; choose another name for the parameter"),
        )
        .at(module.place(other.range)));
    }
    Ok(())
}
