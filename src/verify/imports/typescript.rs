//! Which of a TypeScript file's imports resolve.

use super::{Import, Standing};
use crate::report::Refusal;
use crate::text::{FilePath, TextRange};
use crate::typescript::modules::{Exporter, Meaning, is_built_in, paths};
use crate::typescript::scopes::{Exported, Imported, Request, RequestKind};
use crate::typescript::{Module, Program, Space};
use crate::verify::change::{Change, Side};

/// The files that import a changed one, also through re-exports.
pub(super) fn affected(change: &Change<'_>) -> Result<Vec<FilePath>, Refusal> {
    let may_lose_exports = |path: &FilePath| {
        let names = |side| {
            let program = &change.programs(side).typescript;
            Some(program.export_names(Exporter::file(program.module(path).ok()?)))
        };
        match (names(Side::Before), names(Side::After)) {
            (Some(old), Some(new)) => old.iter().any(|it| !new.contains(it)),
            _ => true,
        }
    };
    let is_gone = |path: &FilePath| !change.after.snapshot().is_file(path);
    let mut pending: Vec<_> = change.sources(Side::Before).map(|it| it.path.clone()).collect();
    pending.retain(|it| {
        if it.is_typescript() { may_lose_exports(it) } else { is_gone(it) && it.extension() != "py" }
    });
    let mut found = Vec::new();
    while !pending.is_empty() {
        let requesters = change.before.typescript.requesters(&std::mem::take(&mut pending))?;
        let is_new = |path: &FilePath| !found.contains(path);
        let barrels = requesters.iter().filter(|it| it.request.kind == RequestKind::Reexport);
        pending.extend(barrels.map(|it| it.module.path().clone()).filter(is_new));
        found.extend(requesters.iter().map(|it| it.module.path().clone()));
    }
    found.sort();
    found.dedup();
    Ok(found)
}

pub(super) fn imports(program: &Program, module: &Module) -> Vec<Import> {
    let links = &module.scopes.links;
    let import = |request: &Request, range: TextRange, name: Option<&str>, standing| Import {
        place: module.place(range),
        module: request.specifier.to_string(),
        name: name.map(str::to_owned),
        standing,
    };
    let loads = |it: &&Request| {
        use RequestKind::{Dynamic, Import, Reexport, Require, Type};
        matches!(it.kind, Import | Reexport | Require | Dynamic | Type)
    };
    let modules = links
        .requests
        .iter()
        .filter(loads)
        .map(|it| import(it, it.range, None, standing(program, module, it)));
    let imported = links.imports.iter().filter_map(|it| match &it.imported {
        Imported::Name(name, _) => Some((it.request, &**name, it.local)),
        Imported::Namespace => None,
    });
    let passed_on = links.exports.iter().filter_map(|it| match &it.target {
        Exported::From(request, name, range) => Some((*request, &**name, *range)),
        _ => None,
    });
    let names = imported.chain(passed_on).filter_map(|(request, name, range)| {
        let request = &links.requests[request];
        let exporter = program.requested(module, request).filter(|it| it.module.path().is_in_project())?;
        let is_missing = program.export(exporter, name, Space::ALL) == Meaning::Missing;
        Some(import(
            request,
            range,
            Some(name),
            if is_missing { Standing::Broken } else { Standing::InProject },
        ))
    });
    modules.chain(names).collect()
}

/// Whether something that our resolver does not follow may provide a module: a package that is installed, or an alias
/// in the settings of a bundler or a test runner.
pub(super) fn is_provided(change: &Change<'_>, import: &Import) -> bool {
    let (snapshot, specifier) = (change.after.snapshot(), import.module.as_str());
    let first = specifier.split('/').next().unwrap_or(specifier);
    let package = paths::split_package(specifier).0;
    let file = snapshot.root().join(import.place.source.path.as_str());
    let is_installed = file.ancestors().any(|it| it.join("node_modules").join(package).exists());
    let settings = snapshot
        .files_below(&FilePath::default())
        .into_iter()
        .filter(|it| it.file_name().contains(".config."));
    let mut texts = settings.filter_map(|it| snapshot.read(&it).ok());
    is_installed
        || texts.any(|it| ['"', '\'', '^'].iter().any(|mark| it.text().contains(&format!("{mark}{first}"))))
}

fn standing(program: &Program, module: &Module, request: &Request) -> Standing {
    let specifier = &*request.specifier;
    let is_built_in = specifier.contains(':') || is_built_in(specifier);
    match program.locate_request(module.path(), request) {
        Some(found) if found.path.is_in_project() => Standing::InProject,
        Some(_) => Standing::Fine,
        None if specifier.starts_with('.') => Standing::Broken,
        None if is_built_in || request.is_type_only || request.kind == RequestKind::Type => Standing::Fine,
        None if program.requested(module, request).is_some() => Standing::Fine,
        None => Standing::Unknown,
    }
}
