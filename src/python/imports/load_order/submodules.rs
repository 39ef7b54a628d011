//! `package.module.name` works without an import of the module, for as long as other code loads it.

use super::former_path;
use super::sequence::Disturbance;
use super::trace::origin_of;
use crate::python::imports::paths;
use crate::python::modules::{ModuleRef, Variable};
use crate::python::{Module, Program};
use crate::text::{AppliedChange, FilePath, TextRange};

/// A path through a submodule that only an import which `change` removes has loaded.
pub(super) fn no_longer_loaded(
    before: &Program,
    after: &Program,
    change: &AppliedChange,
) -> Option<Disturbance> {
    dropped_imports(before, after, change).into_iter().find_map(|path| {
        let readers = after.modules_mentioning(&[&paths::last_name(path)]).ok()?;
        readers.into_iter().find_map(|reader| {
            let range = implicit_read(after, reader, path)?;
            let former = before.module(&former_path(change, reader.path())?).ok()?;
            let (file, start) = origin_of(change, reader.path(), range.start())?;
            let place = before.module(&file).ok()?.place(TextRange::at(start, range.len()));
            let reason = format!("this relies on other code to import {path}, which none would");
            (loads(before, former, path) && !loads(after, reader, path))
                .then_some(Disturbance { place, reason })
        })
    })
}

/// A submodule on a path in `module` that starts with the names `dotted`, if nothing there is seen to import it.
pub(crate) fn unloaded_use<'p>(program: &'p Program, module: &'p Module, dotted: &str) -> Option<TextRange> {
    let is_loaded = |submodule: &ModuleRef| match submodule {
        ModuleRef::File(path) if path.is_in_project() => {
            imported(program, module).any(|it| it == path) || loads(program, module, path)
        }
        ModuleRef::Standard(name) if name != "os.path" => {
            let mut imports = module.scopes.imports.iter();
            imports.any(|it| {
                format!("{}.{}.", it.module, it.member.as_deref().unwrap_or_default())
                    .starts_with(&format!("{name}."))
            })
        }
        _ => true,
    };
    let names: Vec<_> = dotted.split('.').collect();
    let mut roots = module.scopes.occurrences().iter().filter(|root| {
        paths::names_from(module, root.range)
            .map(|it| module.text(it))
            .take(names.len())
            .eq(names.iter().copied())
    });
    roots.find_map(|root| {
        let links = paths::in_code(program, module, root);
        links.windows(2).find_map(|pair| {
            let submodule = paths::submodule(program, pair[0].module()?, module.text(pair[1].range))?;
            (!is_loaded(&submodule)).then_some(pair[1].range)
        })
    })
}

/// The project's files that some file imported, and no longer does.
fn dropped_imports<'p>(before: &'p Program, after: &Program, change: &AppliedChange) -> Vec<&'p FilePath> {
    let pairs = change.files.iter().filter_map(|file| {
        Some((
            before.module(&file.before.as_ref()?.path).ok()?,
            after.module(&file.after.as_ref()?.path).ok()?,
        ))
    });
    let mut dropped = Vec::new();
    for (was, is) in pairs {
        let kept: Vec<_> = imported(after, is).collect();
        dropped.extend(imported(before, was).filter(|it| !kept.contains(it) && after.snapshot.is_file(it)));
    }
    dropped.sort();
    dropped.dedup();
    dropped
}

/// Where `reader` reaches the file `path` through its package, without importing it.
fn implicit_read<'p>(program: &'p Program, reader: &'p Module, path: &FilePath) -> Option<TextRange> {
    if imported(program, reader).any(|it| it == path) {
        return None;
    }
    reader.scopes.occurrences().iter().filter(|it| it.role.reads()).find_map(|root| {
        // In its package's `__init__`, a loaded module is a global.
        let is_bound = Variable { module: reader, id: root.symbol }.bindings().next().is_some();
        let mut links = paths::in_code(program, reader, root).into_iter().skip(usize::from(is_bound));
        links.find(|it| it.module().is_some_and(|it| paths::is_file(it, path))).map(|it| it.range)
    })
}

fn imported<'p>(program: &'p Program, module: &'p Module) -> impl Iterator<Item = &'p FilePath> {
    let imports = module.scopes.imports.iter().filter(|it| !it.for_types_only);
    imports.filter_map(move |it| paths::loaded_file(program, module, it)).map(Module::path)
}

/// Whether importing `entry` loads the file `path`.
fn loads<'p>(program: &'p Program, entry: &'p Module, path: &FilePath) -> bool {
    super::loaded_by(program, entry).iter().any(|it| it.path() == path)
}
