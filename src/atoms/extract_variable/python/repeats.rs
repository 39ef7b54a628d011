//! Equal expressions further on, for which the variable can stand.

use ruff_python_ast::{AnyNodeRef, Expr};

use crate::atoms::python::Context;
use crate::plan::ExtractVariable;
use crate::python::effects::{Effects, LeadUp};
use crate::python::modules::Variable;
use crate::python::{Module, likeness};
use crate::report::Refusal;
use crate::rewrite::python as rewrite;
use crate::rewrite::python::definitions;
use crate::rewrite::python::sink::{Use, Value};
use crate::text::{Ranged, TextLen, TextRange};

/// The code in `scope` that spells what `value` does, with the same variables.
pub(super) fn equal<'p>(
    cx: &Context<'p>,
    module: &'p Module,
    scope: AnyNodeRef<'p>,
    value: &'p Expr,
) -> Vec<TextRange> {
    let is_own =
        |variable: Variable<'p>| value.range().contains_range(module.scopes.scope(variable.scope()).range);
    let alike = likeness::repeats(cx.program, module, scope, &[value.into()]).into_iter().filter(|repeat| {
        !value.is_name_expr() && repeat.pairs.iter().all(|&(one, two)| one == two || is_own(one))
    });
    alike
        .map(|repeat| repeat.range)
        .filter(|&range| {
            super::selected(module, range).is_ok() && definitions::annotation_around(module, range).is_none()
        })
        .collect()
}

/// Those after `statement`, in its block, that have the value which `value` has there.
pub(super) fn after<'p>(
    cx: &Context<'p>,
    module: &'p Module,
    value: &'p Expr,
    statement: AnyNodeRef<'p>,
) -> Vec<TextRange> {
    let Some((block, index)) = module.tree().block_of(statement.range()) else { return Vec::new() };
    let scope = module
        .tree()
        .path_to(TextRange::new(statement.start(), block[block.len() - 1].end()))
        .pop()
        .unwrap_or(statement);
    let effects = Effects::new(&cx.types);
    let has_same_value = |&range: &TextRange| {
        let path = module.tree().path_to_expression(range);
        let usage =
            || Some(Use { module, lead: LeadUp::in_block(&block[index..], &path)?, path: path.clone() });
        // It is evaluated in both places now.
        let uses = usage().zip(usage()).filter(|_| range.start() >= statement.end());
        uses.is_some_and(|uses| {
            Value::of(&effects, module, value).sink(&effects, &<[_; 2]>::from(uses), "").is_ok()
        })
    };
    equal(cx, module, scope, value).into_iter().filter(has_same_value).collect()
}

/// `statement` is the new assignment.
pub(super) fn replace<'p>(
    cx: &mut Context<'p>,
    step: &ExtractVariable,
    module: &'p Module,
    value: &'p Expr,
    statement: AnyNodeRef<'p>,
) -> Result<(), Refusal> {
    let (scopes, name) = (&module.scopes, step.variable_name.as_str());
    let found = |range| scopes.lookup(&module.source, scopes.scope_at(range), name);
    let mut in_sight =
        after(cx, module, value, statement).into_iter().filter(|&range| found(range) == found(value.range()));
    in_sight.try_for_each(|range| {
        rewrite::substitute(cx, module, range, module.copy(TextRange::at(statement.start(), name.text_len())))
    })
}
