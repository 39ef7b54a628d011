//! The last resort: the call stays, and a function literal takes the place of the name.

use oxc_ast::AstKind;
use oxc_ast::ast::TSTypePredicateName;

use super::callee::{Callee, Site};
use super::expansion;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{Mover, Patch, dialect, refusal};
use crate::text::{Snippet, TextRange};
use crate::typescript::syntax::precedence::{Level, Phrase};
use crate::typescript::syntax::{Node, Spanned, names};

pub(super) fn write<'p>(
    mover: &Mover<'_, 'p>,
    patch: &mut Patch<'p>,
    callee: &Callee<'p>,
    site: &Site<'p>,
) -> Result<(), Refusal> {
    let (function, call, node) = (callee.function, site.call, callee.function.node);
    callee.require_same_this(site)?;
    expansion::require_same_narrowing(mover, callee, site)?;
    let is_typed = mover.is_checked(call.module);
    let annotation = node.grouped().parent().binder().and_then(|it| it.written_type()).filter(|_| is_typed);
    let mut copy = Patch::bound_for(node.module, call.module);
    let parts: Vec<_> = node
        .children()
        .filter(|child| *child != callee.name && child.kind().as_ts_this_parameter().is_none())
        .collect();
    parts.iter().try_for_each(|part| expansion::adopt(mover, &mut copy, callee, site, *part, false))?;
    if let Some(it) = function.returns.filter(|it| {
        it.kind()
            .as_ts_type_predicate()
            .is_some_and(|it| it.asserts || matches!(it.parameter_name, TSTypePredicateName::This(_)))
    }) {
        return Err(refusal(
            Code::NotApplicable,
            it,
            "works only for a function with a name; keep the function",
        ));
    }

    if annotation.is_none() {
        mover.annotate_parameters(&mut copy, node, site.read)?;
    }

    let own = node.to(function.parameters.node_id());
    let mut parameters: Vec<_> = own.children().map(|child| copy.code(child)).collect();
    let needs_function = function.is_generator
        || callee
            .uses_of_call()
            .any(|it| !it.is_this() && it.this_frame() == node && it.kind().as_super().is_none());
    let uses_this = callee.uses_of_call().any(Node::is_this);
    if let Some(receiver) = site.receiver.filter(|receiver| {
        uses_this && (needs_function || !site.is_on_this()) || !mover.effects.of(*receiver).may_be_skipped()
    }) {
        if let Some(it) = callee.uses_of_call().find(|it| !it.is_this()) {
            return Err(refusal(
                Code::NameCapture,
                it,
                "would see the receiver among the arguments; keep the method",
            ));
        }
        let name = names::unused_name("self", node.text());
        callee.uses_of_call().for_each(|it| copy.replace(it, Phrase::name(&name)));
        let ty = is_typed
            .then(|| {
                mover
                    .spell(mover.type_of_receiver(receiver), call)
                    .ok_or_else(|| expansion::unspellable(receiver))
            })
            .transpose()?;
        parameters = own.children().map(|child| copy.code(child)).collect();
        parameters.insert(0, dialect::parameter(name, ty, call.module));
        let value = if site.is_on_this() { "this".into() } else { patch.phrase(receiver).item() };
        let at = call.arguments().first().map_or(call.end() - crate::text::TextSize::new(1), |it| it.start());
        patch.write_text(
            TextRange::empty(at),
            value.then(if call.arguments().is_empty() { "" } else { ", " }),
        );
    }

    let variables: Vec<_> = function.type_variables().into_iter().map(|it| copy.code(it)).collect();
    let comma = if call.module.path().extension() == "ts" { "" } else { "," };
    let generics = if variables.is_empty() {
        Snippet::new()
    } else {
        Snippet::from("<").then(Snippet::join(variables, ", ")).then(comma).then(">")
    };
    let keyword = match (needs_function, function.is_generator) {
        (_, true) => "function* ",
        (true, _) => "function ",
        _ => "",
    };
    let returns = function.returns.map_or_else(Snippet::new, |it| Snippet::from(": ").then(copy.code(it)));
    let body = match callee.body.kind() {
        AstKind::FunctionBody(_) => copy.code(callee.body),
        _ => copy.phrase(callee.body).fitted(callee.body),
    };
    let code = Snippet::from(if function.is_async { "async " } else { "" })
        .then(keyword)
        .then(generics)
        .then(Snippet::join(parameters, ", ").parenthesized());
    let code = code.then(returns).then(if needs_function { " " } else { " => " }).then(body);
    let mut phrase = Phrase::new(expansion::indented_for(mover, code, callee, site), Level::Assignment);
    if let Some(annotation) = annotation {
        phrase = dialect::cast(phrase, mover.copy_type(annotation, call)?, call.module);
    }
    patch.replace(site.read, phrase);
    Ok(())
}
