//! Calls in doctests.

use ruff_python_ast::ModExpression;
use ruff_python_parser::{Parsed, parse_expression_range};

use super::Definition;
use super::arrangement::Arrangement;
use super::site::Site;
use crate::atoms::python::Context;
use crate::python::Module;
use crate::python::references::Reference;
use crate::python::syntax::nodes::{self, MethodKind};
use crate::rewrite::python::list_edits::Edits;
use crate::text::{Ranged, TextRange, offset};

/// An example has no types to go by, so arguments that call something keep their order.
pub(super) fn follow<'p>(
    cx: &mut Context<'p>,
    edits: &mut Edits<'p>,
    callee: &Definition<'p>,
    name: &Reference<'p>,
) {
    let module = name.module;
    let Some(parsed) = parse_call(module, name.range) else { return };
    let Some(call) = parsed.expr().as_call_expr() else { return };
    let before = module.text(TextRange::up_to(name.start()));
    let passes_receiver = MethodKind::of(callee.function.node) == MethodKind::Instance
        && callee.function.owner().is_some_and(|it| before.ends_with(&format!("{}.", it.name())));
    let site = Site::new(&call.arguments, parsed.tokens(), passes_receiver);
    let Some(site) = site.filter(|it| callee.change.old.bind(&it.forms).is_some()) else { return };
    let acts = |index| {
        let mut acts = false;
        nodes::walk(site.node(index), &mut |node| {
            acts |= node.is_expr_call() || node.is_expr_named();
            !node.is_expr_lambda()
        });
        acts
    };
    let is_literal = |index: usize| site.arguments[index].value().is_literal_expr();
    let clashes = |(a, b)| (acts(a) || acts(b)) && !is_literal(a) && !is_literal(b);
    let options = Arrangement::all(&site.forms, &callee.change, &[]);
    match options.iter().find(|option| !option.swaps().any(clashes)).or(options.first()) {
        Some(chosen) if chosen.is_unchanged(&site.forms) => {}
        Some(chosen) if cx.decide(name.place(), &name.grade) => edits.relist(site.relisted(module, chosen)),
        Some(_) => {}
        None => cx.warn(format!("the example at {} still uses the old signature", name.place())),
    }
}

/// The call of the name at `name`, with the positions that it has in the file.
fn parse_call(module: &Module, name: TextRange) -> Option<Parsed<ModExpression>> {
    let (before, after) = module.source.text().split_at(name.end().to_usize());
    let mut lines = after.strip_prefix('(').map(|_| after.split_inclusive('\n'))?;
    let mut text = format!("{before}{}", lines.next()?);
    text.extend(
        lines.take_while(|it| it.trim_start().starts_with("...")).map(|line| line.replacen("...", "   ", 1)),
    );
    let mut ends = text[before.len()..].match_indices(')').map(|(at, _)| name.end() + offset(at + 1));
    ends.find_map(|end| parse_expression_range(&text, TextRange::new(name.start(), end)).ok())
}
