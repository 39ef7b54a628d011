//! A constant of the module or the class is evaluated once, as that loads. So it may read only other constants.

use ruff_python_ast::Expr;

use crate::analysis::evaluation::Failure;
use crate::atoms::extract_function::warn_of_repeats;
use crate::atoms::python::Context;
use crate::plan::{ExtractVariable, Scope};
use crate::python::Module;
use crate::python::effects::{Effects, LeadUp};
use crate::python::imports::load_order;
use crate::python::modules::Variable;
use crate::python::scopes::ScopeId;
use crate::python::syntax::layout;
use crate::python::types::{Function, SourceClass};
use crate::report::{Code, Refusal};
use crate::rewrite::python as rewrite;
use crate::rewrite::python::sink::{Use, Value};
use crate::rewrite::python::{definitions, hoist, members, refusal};
use crate::text::{Ranged, Snippet, TextRange};

const ADVICE: &str = "extract a local variable instead";

pub(super) fn extract<'p>(
    cx: &mut Context<'p>,
    step: &ExtractVariable,
    module: &'p Module,
    value: &'p Expr,
) -> Result<(), Refusal> {
    let (range, name, scopes, types) =
        (value.range(), step.variable_name.as_str(), &module.scopes, cx.types.clone());
    let (top, mut last) = (definitions::top_statement(module, range), None::<TextRange>);
    for read in scopes.occurrences_in(range) {
        let variable = Variable { module, id: read.symbol };
        if variable.scope() == ScopeId::MODULE
            && variable.bindings().count() <= 1
            && !load_order::is_for_types(variable)
            && !variable.is_rebound_by_function()
        {
            last = variable
                .bindings()
                .map(|binding| definitions::top_statement(module, binding.range))
                .chain(last)
                .max_by_key(Ranged::start);
        } else if !range.contains_range(scopes.scope(variable.scope()).range) {
            return Err(refusal(
                Code::UnboundName,
                module,
                read,
                format!("has no steady value as the module loads; {ADVICE}"),
            ));
        }
    }
    let effects = Effects::new(&types);
    let own = Value::of(&effects, module, value);
    if own.footprint.failure == Failure::OnData
        || !own.footprint.may_be_skipped()
        || effects.changeable(&own.footprint).is_some()
    {
        refusal(
            Code::EvaluationOrder,
            module,
            value,
            format!("may fail or be different as the module loads; {ADVICE}"),
        )
        .unless_accepted()?;
    }
    let shares = |at: TextRange| {
        let path = module.tree().path_to_expression(at);
        let usage = || Use { module, lead: LeadUp::along(&path[1..]), path: path.clone() };
        own.sink(&effects, &[usage(), usage()], ADVICE)
    };
    shares(range)?;
    let (later, binding) = (
        last.filter(|last| last.start() >= top.start()),
        hoist::assignment(module, name, hoist::copy_value(module, range)),
    );
    let class = SourceClass::around(module, range).filter(|_| step.scope == Some(Scope::Class));
    let spelled = |at: TextRange| match class {
        None => Some(name.to_owned()).filter(|_| {
            scopes.lookup(&module.source, scopes.scope_at(at), name).is_none()
                && (at == range || at.start() > later.unwrap_or(top).start())
        }),
        Some(class) => {
            let method = Function::around(module, at).filter(|method| {
                method.owner() == Some(class)
                    && method.node.body.first().is_some_and(|first| first.start() <= at.start())
            })?;
            let receiver = method
                .receiver()
                .and_then(|first| Variable::at(module, &first.name))
                .filter(|first| first.bindings().count() == 1);
            Some(format!("{}.{name}", receiver.map_or(class.name(), Variable::name)))
        }
    };
    let read = spelled(range).filter(|_| class.is_some() == (step.scope == Some(Scope::Class)));
    let read = read.ok_or_else(|| {
        refusal(
            Code::NotApplicable,
            module,
            value,
            format!(
                "stands where `{name}` could not be read: outside a method, or below a variable of that name"
            ),
        )
    })?;
    let change = &mut cx.draft.change;
    match (class, later) {
        (Some(_), Some(_)) => {
            return Err(refusal(
                Code::UnboundName,
                module,
                value,
                "reads a name that is bound after the class; extract it into the module instead",
            ));
        }
        (Some(class), None) => {
            members::require_free(&types, class, name)?;
            members::require_unnoticed(&types, class, name)?;
            members::require_plain_attribute(&types, class, name)?;
            if !effects.is_data(module, value) {
                return Err(refusal(
                    Code::NameIsBehavior,
                    module,
                    value,
                    "may be a function or a descriptor, which a class would bind; extract it into the module instead",
                ));
            }
            definitions::add_members(change, class, vec![binding], Vec::new());
        }
        (None, _) => {
            definitions::require_free_global(module, name)?;
            let above = module.tree().body().iter().rfind(|statement| {
                later.map_or(statement.end() <= top.start(), |later| statement.range() == later)
            });
            match (
                above.filter(|statement| statement.is_assign_stmt() || statement.is_ann_assign_stmt()),
                later,
            ) {
                (Some(field), _) => change.insert(
                    &module.source,
                    module.source.line_end(field.end()),
                    Snippet::from("\n").then(binding),
                ),
                (None, Some(later)) => layout::insert_definition_after(change, module, later, binding),
                (None, None) => layout::insert_definition_before(change, module, top, binding),
            }
        }
    }
    rewrite::substitute(cx, module, range, read.into())?;
    let equal = super::repeats::equal(cx, module, module.tree().root(), value).into_iter();
    let repeats: Vec<_> =
        equal.filter(|&at| shares(at).is_ok()).filter_map(|at| Some((at, spelled(at)?))).collect();
    warn_of_repeats(cx, if step.duplicates { 0 } else { repeats.len() });
    repeats
        .into_iter()
        .filter(|_| step.duplicates)
        .try_for_each(|(at, code)| rewrite::substitute(cx, module, at, code.into()))
}
