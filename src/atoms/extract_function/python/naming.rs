//! Whether the new function's name is free, and means nothing special, at its home.

use super::home::Home;
use super::selected::Selected;
use crate::python::modules::Meaning;
use crate::python::pytest;
use crate::python::scopes::ScopeId;
use crate::python::syntax::names;
use crate::python::types::Types;
use crate::report::{Code, Refusal};
use crate::rewrite::python::members::{self, taken};

pub(super) fn require_free<'p>(
    types: &Types<'p>,
    selected: &Selected<'p>,
    home: &Home<'p>,
    name: &str,
) -> Result<(), Refusal> {
    let (module, name) = (selected.module, &*names::normalized(name));
    let is_collected =
        home.scope == ScopeId::MODULE || home.method.is_some_and(|it| it.class.name().starts_with("Test"));
    if is_collected && pytest::is_discovered(module, name) {
        let message = format!("a test runner would call `{name}` because of its name; choose another");
        return Err(Refusal::new(Code::NameIsBehavior, message).at(module.place(selected.range)));
    }
    match home.method {
        Some(method) => {
            members::require_free(types, method.class, name)?;
            members::require_unnoticed(types, method.class, name)
        }
        None => require_free_variable(types, selected, home.scope, name),
    }
}

fn require_free_variable<'p>(
    types: &Types<'p>,
    selected: &Selected<'p>,
    home: ScopeId,
    name: &str,
) -> Result<(), Refusal> {
    let (module, scopes) = (selected.module, &selected.module.scopes);
    if scopes.mangled(&module.source, selected.scope, name) != scopes.mangled(&module.source, home, name) {
        let message =
            format!("the class would mangle `{name}` in the call; choose a name with fewer underscores");
        return Err(Refusal::new(Code::InvalidName, message).at(module.place(selected.range)));
    }
    let in_sight =
        [selected.scope, home].into_iter().find_map(|scope| scopes.lookup(&module.source, scope, name));
    if let Some(symbol) = in_sight {
        let mut occurrences = scopes.bindings(symbol).chain(scopes.occurrences_of(symbol));
        return Err(taken(name, occurrences.next().map(|it| module.place(it))));
    }
    let is_star_imported = home == ScopeId::MODULE
        && !matches!(
            types.program.unbound_name(module, name),
            Meaning::Unbound | Meaning::Standard { .. } | Meaning::Unknown(_)
        );
    if is_star_imported { Err(taken(name, None)) } else { Ok(()) }
}
