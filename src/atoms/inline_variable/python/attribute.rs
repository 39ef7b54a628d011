//! An attribute that `__init__` sets to a constant, and that nothing else sets.

use ruff_python_ast::AnyNodeRef;

use super::ADVICE;
use crate::atoms::change_signature::python::is_constant;
use crate::atoms::python::Context;
use crate::plan::InlineVariable;
use crate::python::effects::Effects;
use crate::python::imports::Importer;
use crate::python::references;
use crate::python::references::{Family, References, Subject};
use crate::python::syntax::{layout, nodes};
use crate::report::{Code, Place, Refusal};
use crate::rewrite::python as rewrite;
use crate::rewrite::python::transplant::Transplant;
use crate::rewrite::python::users::Users;
use crate::rewrite::python::{members, refusal};
use crate::text::Ranged;

pub(super) fn inline<'p>(
    cx: &mut Context<'p>,
    step: &InlineVariable,
    subject: &Subject<'p>,
) -> Result<(), Refusal> {
    let (home, place) = (subject.module(), subject.place(&cx.types));
    let path = home.tree().path_to(place.range);
    let (Subject::Member { class, name }, [.., AnyNodeRef::StmtFunctionDef(setter), statement, _]) =
        (subject, &path[..])
    else {
        return Err(unsteady(step, place));
    };
    let value = nodes::assigned_value(&path)
        .filter(|value| setter.name.as_str() == "__init__" && is_constant(cx, home, value))
        .ok_or_else(|| unsteady(step, place.clone()))?;
    members::require_plain_attribute(&cx.types, *class, name)?;
    let users = if step.only_this_use {
        Users::only(super::one_read(cx, step, subject)?)
    } else {
        Users::find(cx, subject, &place)?
    };
    let mut shown = References::default();
    if !step.only_this_use {
        references::exposures(&cx.types, subject, Some(&Family::of(&cx.types, *class, name)?), &mut shown)?;
    }
    for site in &shown.sites {
        cx.ask_unless_it_breaks(
            site.place(),
            &format!("this may see the attributes of the object, and would miss `{name}`"),
        )?;
    }
    let mut importer = Importer::new(cx.program);
    for &(module, range) in &users.reads {
        let path = module.tree().path_to_expression(range);
        let receiver = path.last().and_then(|read| read.expr_attribute()).map(|read| &*read.value);
        let is_early =
            module == home && setter.range.contains_range(range) && range.start() < statement.end();
        if is_early
            || rewrite::is_misplaced_literal(value, &path)
            || receiver.is_none_or(|own| !Effects::without_misses(&cx.types).of(module, own).may_be_skipped())
        {
            return Err(refusal(
                Code::RepeatedEffect,
                module,
                range,
                format!("cannot simply become the value; {ADVICE}"),
            ));
        }
        let code = Transplant { home, module, at: range }.expression(&mut importer, value.range())?;
        rewrite::substitute(cx, module, range, code)?;
    }
    if !step.only_this_use {
        // A constructor that did nothing else goes too, unless a base has one that would run in its place.
        let is_idle = setter.body.len() == 1
            && setter.parameters.len() == 1
            && cx.types.definers(*class, "__init__").len() == 1
            && cx.types.subclasses(*class).is_empty();
        layout::remove_statements(
            &mut cx.draft.change,
            home,
            &[if is_idle { setter.range } else { statement.range() }],
        );
    }
    importer.write(&mut cx.draft.change)
}

fn unsteady(step: &InlineVariable, place: Place) -> Refusal {
    let message = format!(
        "`{}` is an attribute that `__init__` does not simply set to a constant, so no one value stands for it",
        step.variable_name
    );
    Refusal::new(Code::NotApplicable, message).at(place)
}
