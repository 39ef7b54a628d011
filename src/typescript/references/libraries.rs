//! The functions and classes whose name a library may read, since it decorates them, is their base or is handed them.

use super::exposure::{names_a_function, value_of};
use super::{Form, Reference, References};
use crate::typescript::libraries::{self, Observer};
use crate::typescript::scopes::Role;
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::types::{Invocation, Types};
use crate::typescript::{Space, Symbol};

/// Adds one question at most to `found`, the references of `symbol`.
pub(crate) fn add_library_readers<'p>(types: &Types<'p>, symbol: Symbol<'p>, found: &mut References<'p>) {
    let program = types.program;
    let class = symbol.definition().and_then(libraries::class_of);
    if let Some(observer) = class.and_then(|class| Observer::of_class(program, class)) {
        return found.doubt(
            symbol.module,
            observer.node().range(),
            Form::Indirect,
            observer.reason("its name"),
        );
    } else if class.is_none() && !symbol.nodes(Space::VALUE).any(names_a_function) {
        return;
    }
    // A function that is declared to be a callback is only called.
    let is_callback = |argument: Node<'p>| {
        let wanted = types.expected(argument).filter(|_| class.is_none()).map(|ty| types.non_nullish(ty));
        wanted.is_some_and(|ty| {
            types
                .alternatives(types.upper_bound(ty))
                .into_iter()
                .any(|option| !types.signatures(option, Invocation::Call).is_empty())
        })
    };
    let handover = found.sites.iter().filter(|site| may_be_argument(site)).find_map(|site| {
        let value = value_of(site).wrapped();
        let argument = if value.parent().kind().as_array_expression().is_some() {
            value.parent().wrapped()
        } else {
            value
        };
        let callee = argument.passed()?.0.callee()?;
        let reads_names =
            |package: &String| !program.package_model(package).is_some_and(|model| model.ignores_names);
        Some((
            callee,
            libraries::behind(program, callee).filter(reads_names).filter(|_| !is_callback(value))?,
        ))
    });
    if let Some((callee, package)) = handover {
        let reason = format!("the library `{package}` gets `{}` here, and may go by its name", symbol.name());
        found.doubt(callee.module, callee.range(), Form::Indirect, reason);
    }
}

/// This only spares the parsing of most files.
fn may_be_argument(site: &Reference<'_>) -> bool {
    let next = site.module.source.text()[site.range.end().to_usize()..].trim_start();
    matches!(site.form, Form::Name | Form::Member)
        && site.occurrence().is_none_or(|name| name.role == Role::Read)
        && !next.starts_with(['(', '.', '<', ';', '='])
}
