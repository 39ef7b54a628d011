//! A module that nothing imports is there for code that loads it in another way, and knows its names.

use super::{Form, References};
use crate::python::frameworks::{Aspect, files};
use crate::python::glance::Glance;
use crate::python::imports::strings::{self, Purpose};
use crate::python::imports::{load_effects, paths};
use crate::python::libraries::Observer;
use crate::python::modules::{ModuleRef, Variable};
use crate::python::scopes::Import;
use crate::python::types::Types;
use crate::python::{Module, Program, libraries, pytest};
use crate::text::{Ranged, TextRange};

/// `globals` are the symbol and the variables that import it.
pub(super) fn add<'p>(program: &'p Program, globals: &[Variable<'p>], found: &mut References<'p>) {
    for global in
        globals.iter().filter(|global| files::is_looked_for(program, global.module.path(), global.name()))
    {
        let end = global.bindings().next().map(Ranged::end).unwrap_or_default();
        let reason = format!("a framework or a tool looks for `{}` in this file", global.name());
        found.doubt(global.module, TextRange::empty(end), Form::Indirect, reason);
    }
    let &[global] = globals else { return };
    let (home, name) = (global.module, global.name());
    if name.starts_with('_')
        || home.path().stem() == "__init__"
        || found.sites.iter().any(|site| site.module != home)
    {
        return;
    }
    let doubt = match naming_string(program, home) {
        Some((module, path)) => {
            Some((module, path, format!("what loads the module by this path may look for its `{name}`")))
        }
        None if !found.outside_python.is_empty() => None,
        None => library_import(program, global).map(|import| {
            (
                home,
                import,
                format!("nothing imports this file or reads `{name}`, so this library may look for it"),
            )
        }),
    };
    if let Some((module, range, reason)) = doubt.filter(|_| !paths::is_imported(program, home)) {
        found.doubt(module, range, Form::Indirect, reason);
    }
}

/// A dotted path of `home` that is handed on, as that of settings is. What the project itself loads is followed.
fn naming_string<'p>(program: &'p Program, home: &Module) -> Option<(&'p Module, TextRange)> {
    let stem = paths::last_name(home.path());
    let is_handed_on = |module: &Module, word: &TextRange| {
        strings::dotted(module, &stem)
            .iter()
            .any(|string| string.purpose == Purpose::Unknown && string.names.last() == Some(word))
    };
    program
        .modules_passing(&[&stem], |text, hit| Glance::at(text, hit).ends_quoted_path())
        .into_iter()
        .find_map(|module| {
            Some((
                module,
                strings::naming(program, module, home).into_iter().find(|word| is_handed_on(module, word))?,
            ))
        })
}

/// What shows that the file is written for a library, as a migration is, if nothing there reads `global`.
fn library_import(program: &Program, global: Variable<'_>) -> Option<TextRange> {
    let home = global.module;
    let is_of_library = |import: &&Import| {
        import.level == 0
            && !libraries::is_known(program, &import.module)
            && match program.imported_module(home.path(), import) {
                ModuleRef::File(path) => !path.is_in_project(),
                other => matches!(other, ModuleRef::Unknown(_)),
            }
    };
    let is_unread = !global.occurrences().any(|name| name.role.reads()) && global.imports().next().is_none();
    let import = home
        .scopes
        .imports
        .iter()
        .filter(|_| is_unread && !pytest::is_test_file(home.path()))
        .find(is_of_library)?;
    // A model says what its library looks for, in a file that it finds and in what it registers.
    let is_described = || {
        let observer = Observer::of_variable(&Types::new(program), global, Aspect::Presence);
        files::finding(program, home.path()).is_some()
            || observer.is_some_and(|observer| observer.library.is_described)
    };
    (!load_effects::is_run_directly(program, home) && !is_described()).then_some(import.imported)
}
