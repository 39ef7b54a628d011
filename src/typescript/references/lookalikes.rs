//! The places that take a name from a module that is not found, or from a library that may be its exporter.

use std::cell::LazyCell;

use super::{Form, References, namespaces};
use crate::text::TextRange;
use crate::typescript::modules::{Exporter, Meaning};
use crate::typescript::scopes::{Exported, Imported, Occurrence, Request, RequestKind, TOP};
use crate::typescript::{Module, Program, Space};

pub(super) fn add<'p>(
    program: &'p Program,
    module: &'p Module,
    name: &str,
    exporters: &[Exporter<'p>],
    found: &mut References<'p>,
) {
    let spellings = LazyCell::new(|| module.occurrences_spelling(&[name]));
    for (index, request) in module.scopes.links.requests.iter().enumerate() {
        let mut sites = taken_by_name(module, index, name, || &spellings);
        if sites.is_empty() && matches!(request.kind, RequestKind::Import | RequestKind::Reexport) {
            continue;
        }
        let is_own =
            program.locate(module.path(), &request.specifier).is_some_and(|it| it.path.is_in_project());
        let reason = match is_own {
            true if sites.is_empty() => None,
            true => behind_stars(program, module, request, name, exporters),
            // Any module may have a default export, so its path has to be like ours.
            false
                if name == "default"
                    && !exporters.iter().any(|home| {
                        program.is_lookalike(module.path(), &request.specifier, home.module.path())
                    }) =>
            {
                None
            }
            false => doubt_about(program, module, request, exporters),
        };
        let Some(reason) = reason else { continue };
        for (range, form) in namespaces::named_in(module, request, name) {
            if sites.iter().all(|(known, _)| *known != range) {
                sites.push((range, form));
            }
        }
        sites.into_iter().for_each(|(range, form)| found.doubt(module, range, form, &reason));
    }
}

/// In the imports and exports of the request at `index`, and after the objects that it binds.
fn taken_by_name<'s>(
    module: &Module,
    index: usize,
    name: &str,
    spellings: impl Fn() -> &'s [&'s Occurrence],
) -> Vec<(TextRange, Form)> {
    let (links, mut found) = (&module.scopes.links, Vec::new());
    for import in links.imports.iter().filter(|it| it.request == index) {
        match &import.imported {
            Imported::Name(imported, range) if **imported == *name => {
                found.push(range.map_or((import.local, Form::Indirect), |spelled| (spelled, Form::Specifier)))
            }
            Imported::Name(..) => {}
            Imported::Namespace => {
                let members = spellings()
                    .iter()
                    .filter(|it| it.symbol == Some(import.symbol))
                    .filter_map(|it| module.scopes.members_after(it).first());
                found.extend(members.filter(|it| module.text(**it) == name).map(|it| (*it, Form::Member)));
            }
        }
    }
    for export in &links.exports {
        if let Exported::From(request, imported, range) = &export.target
            && *request == index
            && **imported == *name
        {
            found.push((*range, Form::Specifier));
        }
    }
    found
}

/// Why a request that does not lead into the project may yet lead to one of `exporters`.
fn doubt_about(
    program: &Program,
    module: &Module,
    request: &Request,
    exporters: &[Exporter<'_>],
) -> Option<String> {
    let (from, specifier) = (module.path(), &*request.specifier);
    let mut homes = exporters.iter().filter(|it| it.scope == TOP).map(|it| it.module.path()).peekable();
    homes.peek()?;
    let reason = match homes.find(|it| program.is_lookalike(from, specifier, it)) {
        Some(home) => format!("`{specifier}` does not lead into the project, and may yet be {home}"),
        None if program.is_mystery(from, specifier) => {
            format!("`{specifier}` was not found, and may be a module that exports it")
        }
        None => return None,
    };
    // A `declare module` block of the project says what it is.
    let is_declared = program.requested(module, request).is_some_and(|it| it.module.path().is_in_project());
    (!is_declared).then_some(reason)
}

/// The same for the modules whose exports a barrel of the project hands on, if nothing else gives it `name`.
fn behind_stars<'p>(
    program: &'p Program,
    module: &Module,
    request: &Request,
    name: &str,
    exporters: &[Exporter<'p>],
) -> Option<String> {
    let barrel = program
        .requested(module, request)
        .filter(|it| program.export(*it, name, Space::ALL) == Meaning::Unknown)?;
    let (mut barrels, mut done) = (vec![barrel], 0);
    while let Some(&barrel) = barrels.get(done) {
        for star in barrel.passed_on() {
            match program.requested(barrel.module, star).filter(|it| it.module.path().is_in_project()) {
                Some(next) if !barrels.contains(&next) => barrels.push(next),
                None if let Some(reason) = doubt_about(program, barrel.module, star, exporters) => {
                    return Some(reason);
                }
                _ => {}
            }
        }
        done += 1;
    }
    None
}
