//! Finds all that shares the function's parameters, rewrites each list, then rearranges each call. Arguments go by
//! position, so one [`Order`] serves them all.

mod calls;
mod documentation;
mod escapes;
mod header;

mod doubts;
mod order;
mod passing;
mod supplied;
mod supplier;

use super::Variant;
use super::values::Values;
use crate::atoms::Offer;
use crate::atoms::typescript::{Context, Cursor, require_intact};
use crate::plan::{self, ChangeSignature};
use crate::report::Refusal;
use crate::rewrite::typescript::lists::Edits;
use crate::typescript::frameworks::files;
use crate::typescript::imports::Importer;
use crate::typescript::libraries::Observer;
use crate::typescript::references::Subject;
use crate::typescript::syntax::Node;
use crate::typescript::{Spanned, callers};
use order::Order;
use passing::Passing;
pub(in crate::atoms) use supplier::Supplier;

pub(in crate::atoms) fn apply(cx: &mut Context<'_>, step: &ChangeSignature) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    let subject = cx.subject(module, &step.function_name, step.line, step.column)?;
    let (mut edits, mut importer) = (Edits::default(), Importer::new(cx.program));
    let (found, principal) = find(cx, subject)?;
    change(
        cx,
        (&mut edits, &mut importer),
        (subject, found, principal),
        &step.parameters,
        &supplier::Planned,
    )?;
    edits.write(&mut cx.draft.change, &mut importer);
    importer.finish(&mut cx.draft.change);
    Ok(())
}

/// All that shares the parameters of `subject`, and the definition among that whose parameters a plan names.
pub(in crate::atoms) fn find<'p>(
    cx: &Context<'p>,
    subject: Subject<'p>,
) -> Result<(callers::Callers<'p>, Node<'p>), Refusal> {
    let found = callers::of(&cx.types, subject)?;
    doubts::principal(&found, subject).map(|principal| (found, principal))
}

/// The parameters of `function`, as a plan keeps them.
pub(in crate::atoms) fn kept(function: Node<'_>) -> Vec<(Node<'_>, plan::Parameter)> {
    let name = |parameter: Node<'_>| {
        let first = parameter.descendants().find_map(|inner| inner.kind().as_binding_identifier());
        first.map(|name| name.name.to_string()).unwrap_or_default()
    };
    order::parameters(function)
        .iter()
        .map(|own| (own.node, plan::Parameter { name: name(own.node), ..plan::Parameter::default() }))
        .collect()
}

/// Gives the function that was found these parameters.
pub(in crate::atoms) fn change<'p>(
    cx: &mut Context<'p>,
    (edits, importer): (&mut Edits<'p>, &mut Importer<'p>),
    (subject, mut found, principal): (Subject<'p>, callers::Callers<'p>, Node<'p>),
    parameters: &[plan::Parameter],
    supplier: &dyn Supplier<'p>,
) -> Result<(), Refusal> {
    let order = Order::planned(&cx.types, principal, parameters)?;
    header::require_all_named(&cx.types, principal, &order)?;
    doubts::settle(&mut found, cx, &order)?;
    ask_about_outside_callers(cx, subject, &found.definitions);

    if !order.is_compatible() && crate::rewrite::typescript::directives::is_server_action(principal) {
        cx.ask(
            subject.place(),
            "this is a server action, which pages that are open already call with the old parameters",
        );
    }
    found.definitions.iter().for_each(|&function| supplied::ask_about(cx, function, &order));
    let mut passing = Passing { importer, values: Values::new(parameters), supplier, principal };
    for &definition in &found.definitions {
        require_intact(definition.module, definition.range())?;
        header::rewrite(cx, edits, &mut passing, &order, definition)?;
    }
    for &value in &found.escapes {
        escapes::adapt(cx, edits, &mut passing, &order, value)?;
    }
    calls::rewrite(cx, edits, &mut passing, &order, &found.calls)?;
    passing.values.require_used(cx)
}

/// A library that sees the definition, and a tool that loads its file, may know its parameters.
fn ask_about_outside_callers<'p>(cx: &mut Context<'p>, subject: Subject<'p>, definitions: &[Node<'p>]) {
    let (program, module) = (cx.program, subject.module());
    let is_exported = match subject {
        Subject::Variable(symbol, _) => module.scopes.links.exports_of(symbol.id).next().is_some(),
        other => matches!(other, Subject::Export(..)),
    };
    if let Some(observer) = definitions.iter().find_map(|&function| Observer::of_function(program, function))
    {
        cx.ask(observer.place(), observer.reason("its parameters"));
    } else if let Subject::Variable(symbol, _) = subject
        && let Some(framework) = files::looking_up(program, symbol)
    {
        cx.ask(subject.place(), format!("{framework} calls this with the old parameters"));
    } else if is_exported && program.exports_for_a_tool(module) {
        let reason = "no code imports this file, so what loads it may call this with the old parameters";
        cx.ask(subject.place(), reason);
    }
}

/// The changes that need no typed input, for a cursor on a parameter.
pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    variants_at(cursor).map_or_else(Vec::new, |(name, variants)| super::offers_for(cursor, name, variants))
}

fn variants_at(cursor: &Cursor<'_>) -> Option<(crate::text::TextRange, Vec<Variant>)> {
    let parameter = Node::around(cursor.module, cursor.range)
        .upward()
        .find(|outer| outer.kind().as_formal_parameter().is_some())?;
    let function = parameter.parent().parent();
    let old = order::parameters(function);
    let index = old.iter().position(|it| it.node == parameter)?;
    let names: Vec<_> = old.iter().map(|it| it.name.map(str::to_owned)).collect::<Option<_>>()?;
    let (name, mut variants) = (&names[index], Vec::new());
    let is_property = parameter.kind().as_formal_parameter().is_some_and(|it| it.has_modifier());
    if !is_property
        && parameter.binder()?.variable()?.uses().next().is_none()
        && function.header()?.body.is_some()
    {
        let mut rest = names.clone();
        rest.remove(index);
        variants.push((format!("Remove unused parameter `{name}`"), rest));
    }
    for (side, other) in [("left", index.checked_sub(1)), ("right", Some(index + 1))] {
        if let Some(other) = other.filter(|&it| old.get(it).is_some_and(|it| !it.is_rest)) {
            let mut swapped = names.clone();
            swapped.swap(index, other);
            variants.push((format!("Move `{name}` {side}"), swapped));
        }
    }
    Some((callers::name_of(function)?, variants))
}
