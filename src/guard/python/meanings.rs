//! What a variable, an import or a word means in one version of the project.

use crate::python::imports::{Address, paths};
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::{Import, Role, ScopeId};
use crate::python::{Module, Program};
use crate::text::{FilePath, TextRange, TextSize, word_ranges};

pub(in crate::guard) fn followed<'p>(program: &'p Program, meaning: Meaning<'p>) -> Meaning<'p> {
    settled(program, meaning, &mut Vec::new())
}

pub(in crate::guard) fn of_variable<'p>(program: &'p Program, variable: Variable<'p>) -> Meaning<'p> {
    let meaning = followed(program, Meaning::Variable(variable));
    match (&meaning, variable.imports().next()) {
        (Meaning::Unknown(_) | Meaning::Unbound, Some(import)) => of_import(program, variable.module, import),
        _ => meaning,
    }
}

/// The member or the whole module that an import names.
pub(in crate::guard) fn of_import<'p>(
    program: &'p Program,
    module: &'p Module,
    import: &Import,
) -> Meaning<'p> {
    let (path, address) = (module.path(), Address::of(import));
    let member = match (program.imported_module(path, import), &import.member) {
        (ModuleRef::Unknown(_), _) if is_missing(program, path, &address) => return Meaning::Unbound,
        (_, Some(member)) if !import.is_star() => address.child(member),
        (from, _) => return Meaning::Module(from),
    };
    match followed(program, program.imported(module, import)) {
        Meaning::Unbound if has_file(program, path, &member) == Some(true) => {
            Meaning::Unknown(member.to_string())
        }
        meaning => meaning,
    }
}

/// `None` unless the word at `at` is imported, or is part of a path that goes through modules.
pub(in crate::guard) fn of_word<'p>(
    program: &'p Program,
    module: &'p Module,
    at: TextSize,
) -> Option<Meaning<'p>> {
    if let Some(import) = module.scopes.imports.iter().find(|it| it.imported.start() == at) {
        return Some(of_import(program, module, import));
    }
    let root = paths::root_of(module, at).filter(|it| it.role.reads() || it.role == Role::Export)?;
    if root.range.start() == at {
        return Some(of_variable(program, Variable { module, id: root.symbol }));
    }
    let link = paths::in_code(program, module, root).into_iter().find(|it| it.range.start() == at)?;
    Some(followed(program, link.meaning))
}

/// Each use of `name` in the file, with its meaning.
pub(in crate::guard) fn of_name<'p>(
    program: &'p Program,
    module: &'p Module,
    name: &'p str,
) -> impl Iterator<Item = (TextRange, Meaning<'p>)> {
    word_ranges(module.source.text(), name)
        .filter_map(move |it| Some((it, of_word(program, module, it.start())?)))
}

/// Whether the variable has a value of its own, rather than one that is imported or built in.
pub(in crate::guard) fn is_definition(variable: Variable<'_>) -> bool {
    variable.bindings().any(|it| variable.module.scopes.import_of(it).is_none())
}

/// For messages.
pub(in crate::guard) fn described(meaning: &Meaning<'_>) -> String {
    match meaning {
        Meaning::Variable(it) if it.scope() == ScopeId::MODULE => {
            format!("`{}` of {}", it.name(), it.module.path())
        }
        Meaning::Variable(it) => {
            let owner = it.module.scopes.qualified_name(&it.module.source, it.scope());
            let of_owner = if owner.is_empty() { owner } else { format!(" of `{owner}`") };
            format!("the local `{}`{of_owner}", it.name())
        }
        Meaning::Module(ModuleRef::File(path)) => format!("the module {path}"),
        Meaning::Module(ModuleRef::Standard(name) | ModuleRef::Unknown(name)) | Meaning::Unknown(name) => {
            format!("`{name}`")
        }
        Meaning::Module(_) => "a package".to_owned(),
        Meaning::Standard { module, name } if module == "builtins" => format!("the builtin `{name}`"),
        Meaning::Standard { module, name } => format!("`{module}.{name}`"),
        Meaning::Unbound => "nothing".to_owned(),
    }
}

/// Follows imports, also those of a variable that has several which end in the same place. `forks` are such
/// variables on the way here.
fn settled<'p>(program: &'p Program, meaning: Meaning<'p>, forks: &mut Vec<Variable<'p>>) -> Meaning<'p> {
    let meaning = program.follow(meaning);
    let Meaning::Variable(variable) = meaning else { return meaning };
    if forks.contains(&variable) || is_definition(variable) {
        return meaning;
    }
    forks.push(variable);
    let mut ends =
        variable.imports().map(|it| settled(program, program.imported(variable.module, it), forks));
    let end = ends.next().filter(|first| ends.all(|it| it == *first));
    drop(ends);
    forks.pop();
    end.unwrap_or(meaning)
}

fn is_missing(program: &Program, importer: &FilePath, address: &Address) -> bool {
    has_file(program, importer, address) == Some(false)
}

/// Whether some file, such as a compiled one, provides a module that cannot be read. `None` unless `address`
/// leads into a package of the project.
fn has_file(program: &Program, importer: &FilePath, address: &Address) -> Option<bool> {
    let (package, name) = address.split_last()?;
    let folder = match package.resolve(program, importer) {
        ModuleRef::Unknown(_) => return has_file(program, importer, &package),
        ModuleRef::File(init) if init.stem() == "__init__" => init.parent(),
        ModuleRef::Namespace(folders) if address.level > 0 => folders.into_iter().next(),
        _ => None,
    };
    let folder = folder.filter(FilePath::is_in_project)?;
    let stem = folder.join(&format!("{name}."));
    Some(program.snapshot.files_below(&folder).iter().any(|it| it.starts_with(stem.as_str())))
}
