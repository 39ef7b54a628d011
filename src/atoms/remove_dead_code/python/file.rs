//! `whole_file`: a module is dead if nothing imports it, names it or finds it by its place.

use crate::atoms::python::Context;
use crate::atoms::remove_dead_code::{kept_file, naming_file};
use crate::python::frameworks::Aspect;
use crate::python::imports::{computed, load_effects, paths, strings};
use crate::python::libraries::Observer;
use crate::python::modules::{ModuleRef, Variable};
use crate::python::scopes::{Import, ScopeId};
use crate::python::{Module, Program, pytest};
use crate::report::{Code, Place, Refusal};
use crate::text::{FilePath, TextRange};

pub(super) fn remove<'p>(cx: &mut Context<'p>, module: &'p Module) -> Result<(), Refusal> {
    let (program, path, start) = (cx.program, module.path(), module.place(TextRange::default()));
    if let Some((user, import)) = importers(program, module)?.first() {
        return Err(kept_file(path, Code::StillUsed, "it is imported here", user.place(import.imported)));
    } else if matches!(path.stem(), "__init__" | "__main__" | "conftest")
        || module.is_stub()
        || pytest::holds_tests(module)
    {
        kept_file(path, Code::NameIsBehavior, "Python or a tool finds it by its name", start.clone())
            .unless_accepted()?;
    } else if load_effects::is_run_directly(program, module) || path.embeds_code() {
        kept_file(path, Code::NameIsBehavior, "it is there to be run", start.clone()).unless_accepted()?;
    }
    let mut doubts = loaders(cx, module)?;
    doubts.extend(
        Observer::first_in(&cx.types, module, Aspect::Presence)
            .map(|observer| (observer.place(), observer.reason("the module that it is in"))),
    );
    let effect = load_effects::outward(program, module).into_iter().next();
    doubts.extend(effect.map(|effect| {
        (module.place(effect), "this has an effect, for which something may load the file".to_owned())
    }));
    if doubts.is_empty() && may_be_found_by_place(program, module) {
        doubts.push((start, "a tool or a framework may find this file by its name or its place".to_owned()));
    }
    for (place, reason) in doubts {
        if cx.ask(place.clone(), &reason) {
            return Err(kept_file(path, Code::StillUsed, &reason, place));
        }
    }
    if !path.stem().starts_with('_')
        && program.snapshot.is_file(&path.parent().unwrap_or_default().join("__init__.py"))
    {
        cx.warn(format!("{path} is a public module of its package; code outside the project may use it"));
    }
    [module]
        .into_iter()
        .chain(program.twin(module))
        .for_each(|file| cx.draft.change.delete_file(&file.source));
    Ok(())
}

pub(in crate::atoms) fn importers<'p>(
    program: &'p Program,
    module: &'p Module,
) -> Result<Vec<(&'p Module, &'p Import)>, Refusal> {
    let others = program.modules_mentioning(&[&paths::last_name(module.path())])?.into_iter();
    let others = others.filter(|&other| other != module && program.twin(module) != Some(other));
    let imports = others.flat_map(|other| other.scopes.imports.iter().map(move |import| (other, import)));
    let loads_it = |&(other, import): &(&'p Module, &'p Import)| {
        paths::loaded_file(program, other, import)
            .is_some_and(|loaded| loaded.path().trim_end_matches('i') == module.path().as_str())
            || matches!(program.imported_module(other.path(), import), ModuleRef::OneOf(options) if options.iter().any(|option| paths::is_file(option, module.path())))
    };
    Ok(imports.filter(loads_it).collect())
}

/// The places that may load the module without an import statement, each with the reason.
pub(in crate::atoms) fn loaders<'p>(
    cx: &Context<'p>,
    module: &'p Module,
) -> Result<Vec<(Place, String)>, Refusal> {
    let (program, path, name) = (cx.program, module.path(), paths::last_name(module.path()));
    let mut places = naming_file(program, path)?;
    // `{% url "name" %}` names a route.
    for (word, tag) in crate::python::frameworks::templates::words_in_tags(program, &name) {
        if tag.keyword(word.source.text()) == "url" {
            places.retain(|place| place.source.path != word.source.path || place.range != word.range);
        }
    }
    for other in program.modules_mentioning(&[&name])?.into_iter().filter(|&other| other != module) {
        places.extend(strings::naming(program, other, module).into_iter().map(|range| other.place(range)));
        let is_package = other.path().stem() == "__init__" && other.path().parent() == path.parent();
        let listed = other.scopes.symbol_in(ScopeId::MODULE, &name).map(|id| Variable { module: other, id });
        let listed = listed
            .filter(|own| is_package && own.is_exported())
            .and_then(|own| own.occurrences().next_back());
        places.extend(listed.map(|entry| other.place(entry)));
        let is_lost = |import: &&Import| {
            import.module.rsplit('.').next() == Some(&name)
                && matches!(program.imported_module(other.path(), import), ModuleRef::Unknown(_))
        };
        places.extend(other.scopes.imports.iter().filter(is_lost).map(|import| other.place(import.imported)));
    }
    let words = [&strings::LOADERS[..], &computed::LISTERS[..]].concat();
    let computing = program.modules_mentioning(&words)?.into_iter().filter(|&other| other != module);
    places.extend(
        computing.filter_map(|other| Some(other.place(computed::import_of(program, other, module)?))),
    );
    places.dedup_by_key(|place| (place.source.path.clone(), place.line_and_column().0));
    Ok(places.into_iter().map(|place| (place, format!("this may load {path}"))).collect())
}

/// Settings and hooks lie alone in a folder, hold only values, or are written for a library.
pub(super) fn may_be_found_by_place(program: &Program, module: &Module) -> bool {
    let (path, folder) = (module.path(), module.path().parent().unwrap_or_default());
    let is_of_library = |import: &Import| match program.imported_module(path, import) {
        ModuleRef::File(file) => !file.is_in_project(),
        other => matches!(other, ModuleRef::Unknown(_)),
    };
    let is_imported = |other: &FilePath| {
        other.parent().as_ref() == Some(&folder)
            && other.extension() == "py"
            && other.stem() != "__init__"
            && program.module(other).is_ok_and(|other| paths::is_imported(program, other))
    };
    !crate::python::imports::is_module_name(path.stem())
        || module.scopes.imports.iter().any(is_of_library)
        || !module
            .tree()
            .body()
            .iter()
            .any(|statement| statement.is_function_def_stmt() || statement.is_class_def_stmt())
        || !program.snapshot.files_below(&folder).iter().any(is_imported)
}
