//! Whether the new name is free wherever the old one stands.

use rayon::prelude::*;

use super::Renaming;
use crate::report::{Code, Refusal};
use crate::typescript::modules::{Exporter, Meaning};
use crate::typescript::references::{Form, Reference, Subject};
use crate::typescript::scopes::{self, Role, ScopeKind};
use crate::typescript::syntax::names;
use crate::typescript::{Program, Space, Symbol};

/// No module or namespace that hands the symbol out has something else under the new name.
pub(super) fn require_free_exports<'p>(
    program: &'p Program,
    exporters: &[Exporter<'p>],
    new_name: &str,
) -> Result<(), Refusal> {
    for &exporter in exporters {
        let owner = match exporter.module.scopes.scope(exporter.scope).kind {
            ScopeKind::Members(owner) => Meaning::Symbol(exporter.module.symbol(owner)),
            _ => Meaning::Module(exporter),
        };
        let (own, other) =
            (exporter.exports_named(new_name).next(), program.member(owner, new_name, Space::ALL).symbol());
        if let Some(place) = own.map(|it| exporter.module.place(it.range)).or(other.map(Symbol::place)) {
            let message =
                format!("{} exports a `{new_name}` already; choose another name", exporter.module.path());
            return Err(Refusal::new(Code::NameCollision, message).at(place));
        }
    }
    Ok(())
}

/// Refuses if the name is not free where the symbol is declared. Answers with the imports for which it is not.
pub(super) fn settle<'p>(renaming: &Renaming<'_, 'p>) -> Result<Vec<Symbol<'p>>, Refusal> {
    let symbol_at = |site: &Reference<'p>| Some(site.module.symbol(site.occurrence()?.symbol?));
    let mut symbols = Vec::new();
    for symbol in renaming.sites.iter().filter_map(symbol_at) {
        if !symbols.contains(&symbol) {
            symbols.push(symbol);
        }
    }
    let verdicts: Vec<_> = symbols.into_par_iter().map(|it| (it, require_free(renaming, it))).collect();
    let mut aliased = Vec::new();
    for (symbol, verdict) in verdicts {
        let is_importer = symbol.import().is_some()
            && !matches!(renaming.subject, Subject::Variable(it, _) if it == symbol);
        match verdict {
            Err(_) if is_importer => aliased.push(symbol),
            result => result?,
        }
    }
    if let Subject::Variable(symbol, _) = renaming.subject
        && renaming.program.is_global(symbol)
    {
        require_free_global(renaming, symbol)?;
    }
    Ok(aliased)
}

fn require_free(renaming: &Renaming<'_, '_>, symbol: Symbol<'_>) -> Result<(), Refusal> {
    let (module, scopes, name) = (symbol.module, &symbol.module.scopes, renaming.new_name);
    let home = scopes.scope(symbol.scope());
    if let Some(other) = scopes.binding(symbol.scope(), name) {
        let message = format!("`{name}` is taken in this scope; choose another name");
        return Err(Refusal::new(Code::NameCollision, message).at(module.symbol(other).place()));
    }
    if renaming.program.is_used_by_jsx(symbol, &[])
        || renaming.program.jsx_factories(module).iter().any(|it| it == name)
            && module.jsx().any(|it| home.range.contains_range(it))
    {
        let message =
            format!("the JSX in {} is compiled to calls of that name; choose another", module.path());
        return Err(Refusal::new(Code::NameCapture, message).at(symbol.place()));
    }
    let is_inside = |other| scopes.outward(scopes.declared(other).scope).any(|it| it == symbol.scope());
    for site in renaming.sites.iter().filter(|it| it.module == module && it.form == Form::Name) {
        let Some(used) = site.occurrence().filter(|it| it.symbol == Some(symbol.id)) else { continue };
        if used.form == scopes::Form::Tag && names::is_intrinsic_tag(name) {
            let message = format!(
                "JSX would take `<{name}>` for an element of the host; start the name with a capital"
            );
            return Err(Refusal::new(Code::InvalidName, message).at(site.place()));
        }
        // A `var` is also declared in the blocks that it stands in.
        let scope =
            if used.role == Role::Declaration { scopes.scope_at(used.range.start()) } else { used.scope };
        let is_hoisted = used.role != Role::Declaration || symbol.flags().is_function_scoped_declaration();
        if let Some(other) = scopes
            .lookup(scope, used.range.start(), name, used.space & renaming.space)
            .filter(|&it| is_hoisted && is_inside(it))
        {
            let message = format!("an inner `{name}` would take over this use; choose another name");
            return Err(Refusal::new(Code::NameCapture, message)
                .at(site.place())
                .related(module.symbol(other).place(), "it would mean this"));
        }
    }
    let spaces = if symbol.import().is_some() { Space::ALL } else { renaming.space };
    let would_be_caught = |it: &&scopes::Occurrence| {
        module.text(it.range) == name
            && home.range.contains_range(it.range)
            && it.space.meets(spaces)
            && it.symbol.is_none_or(|it| !is_inside(it))
            && it.role != Role::Declaration
            && scopes.sees(it.scope, it.range.start(), symbol.id)
    };
    match module.occurrences_spelling(&[name]).into_iter().find(would_be_caught) {
        Some(caught) => {
            let message = format!("this `{name}` would come to mean the renamed symbol; choose another name");
            Err(Refusal::new(Code::NameCapture, message)
                .at(module.place(caught.range))
                .related(symbol.place(), "it would mean this"))
        }
        None => Ok(()),
    }
}

fn require_free_global(renaming: &Renaming<'_, '_>, symbol: Symbol<'_>) -> Result<(), Refusal> {
    let name = renaming.new_name;
    let other = renaming.program.globals(name).first().map(|it| it.place());
    if other.is_none() && !renaming.program.is_known_global(name) {
        return Ok(());
    }
    let message = format!(
        "{} is a script, whose names are global, and there is a global `{name}` already; choose another name",
        symbol.module.path()
    );
    Err(Refusal::new(Code::NameCollision, message).at(other.unwrap_or_else(|| symbol.place())))
}
