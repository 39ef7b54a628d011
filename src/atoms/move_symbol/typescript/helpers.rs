//! The definitions that go along, because only the moved code uses them.

use super::moved_code::MovedCode;
use crate::atoms::typescript::Context;
use crate::plan::Helpers;
use crate::report::Grade;
use crate::typescript::libraries::Observer;
use crate::typescript::modules::{Exporter, Meaning};
use crate::typescript::references::{self, Reach};
use crate::typescript::scopes::{Form, TOP};
use crate::typescript::{Module, Space, Symbol};

/// `None` if there are none to take.
pub(super) fn taken_along<'p>(
    cx: &Context<'p>,
    moved: &MovedCode<'p>,
    target: &'p Module,
    choice: Option<Helpers>,
) -> Option<MovedCode<'p>> {
    let is_wanted = |helper: Symbol<'p>| choice == Some(Helpers::Take) || !cx.plan_names(helper.name());
    let all = closure(cx, moved, target, &is_wanted).filter(|_| choice != Some(Helpers::Leave))?;
    if choice == Some(Helpers::Take) || all.own_needs().next().is_none() {
        return Some(all);
    }
    closure(cx, moved, target, &|helper| all.symbols.contains(&helper) && !is_exported(helper))
}

pub(super) fn is_exported(symbol: Symbol<'_>) -> bool {
    symbol.module.scopes.links.exports_of(symbol.id).next().is_some()
}

/// The moved code with the most helpers that nothing else uses.
fn closure<'p>(
    cx: &Context<'p>,
    moved: &MovedCode<'p>,
    target: &'p Module,
    is_wanted: &dyn Fn(Symbol<'p>) -> bool,
) -> Option<MovedCode<'p>> {
    let mut left = Vec::new();
    loop {
        let mut all = moved.clone();
        while let Some(need) = { all.own_needs().find(|need| !left.contains(need)) } {
            match MovedCode::of(cx.program, need)
                .ok()
                .filter(|own| is_wanted(need) && own.is_inert(cx.program))
            {
                Some(more) => all.add(more),
                None => left.push(need),
            }
        }
        let helpers = &all.symbols[moved.symbols.len()..];
        let is_shared = |helper: &&Symbol<'p>| {
            helper.occurrences().any(|name| !all.holds(name.range) && name.form != Form::ExportShorthand)
        };
        let mut staying: Vec<_> = helpers.iter().filter(is_shared).collect();
        if staying.is_empty() {
            staying.extend(helpers.iter().filter(|&&helper| !is_free(cx, helper, target)));
        }
        if staying.is_empty() {
            return (!helpers.is_empty()).then_some(all);
        }
        left.extend(staying);
    }
}

/// Whether nothing can tell in which file it is.
fn is_free<'p>(cx: &Context<'p>, helper: Symbol<'p>, target: &'p Module) -> bool {
    let (program, source, name) = (cx.program, helper.module, helper.name());
    let is_imported = || {
        !source.scopes.links.is_ecmascript
            || program.is_entry_point(source.path())
            || program.exports_for_a_tool(source)
            || super::frameworks::is_found_in_place(program, helper, name, target)
            || source.scopes.links.exports_of(helper.id).any(|export| *export.name != *name)
            || !references::find(program, helper, Space::ALL, Reach::ThroughAliases).is_ok_and(|found| {
                found.outside.is_empty()
                    && found.exporters.iter().all(|exporter| exporter.module == source)
                    && found.sites.iter().all(|site| site.module == source && site.grade == Grade::Resolved)
            })
    };
    target.scopes.binding(TOP, name).is_none()
        && target.occurrences_spelling(&[name]).iter().all(|other| other.symbol.is_some())
        && program.export(Exporter::file(target), name, Space::ALL) == Meaning::Missing
        && !source.scopes.scope(TOP).is_dynamic
        && !program.is_used_by_jsx(helper, &[])
        && helper.definition().is_none_or(|definition| Observer::of_decorators(program, definition).is_none())
        && !(is_exported(helper) && is_imported())
}
