//! What `from module import *` passes on, and to whom.

use super::paths;
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::{Exports, Import, ScopeId};
use crate::python::{Module, Program};
use crate::report::Refusal;
use crate::text::Ranged;
use crate::workspace::FileKind;

/// Whether `from owner import *` binds `name`, given that `owner` does.
pub(crate) fn is_starred(owner: &Module, name: &str) -> bool {
    let symbol = owner.scopes.symbol_in(ScopeId::MODULE, name);
    symbol.is_some_and(|id| Variable { module: owner, id }.is_exported())
        || !name.starts_with('_') && owner.scopes.exports != Exports::Listed
}

/// The star imports that take `name` from `owner`, whether or not it is used.
pub(crate) fn importers<'p>(
    program: &'p Program,
    owner: &Module,
    name: &str,
) -> Result<Vec<(&'p Module, &'p Import)>, Refusal> {
    if !is_starred(owner, name) {
        return Ok(Vec::new());
    }
    let path = owner.path();
    let mut files = program.snapshot.files_mentioning(FileKind::Python, &[&paths::last_name(path)]);
    // Bare dots name a package without a word.
    files.extend(
        path.parent()
            .filter(|_| path.stem() == "__init__")
            .iter()
            .flat_map(|it| program.snapshot.files_below(it)),
    );
    files.sort();
    files.dedup();
    files.retain(|file| {
        program.snapshot.read(file).is_ok_and(|it| it.is_python() && has_star_import(it.text()))
    });
    let imports = program
        .modules(&files)?
        .into_iter()
        .flat_map(|module| module.scopes.imports.iter().map(move |it| (module, it)));
    Ok(imports
        .filter(|(module, it)| {
            it.is_star() && paths::is_file(&program.imported_module(module.path(), it), path)
        })
        .collect())
}

/// Judging by the text alone.
pub(crate) fn has_star_import(text: &str) -> bool {
    text.match_indices('*')
        .any(|(at, _)| text[..at].trim_end_matches([' ', '\t', '\\', '\r', '\n']).ends_with("import"))
}

/// The variable of another file that would get a new value through star imports, if `owner` bound `name` to
/// `meaning`.
pub(crate) fn captured<'p>(
    program: &'p Program,
    owner: &'p Module,
    name: &str,
    meaning: &Meaning<'p>,
) -> Result<Option<Variable<'p>>, Refusal> {
    let (mut owners, mut next) = (vec![owner], 0);
    while let Some(&owner) = owners.get(next) {
        next += 1;
        for (module, star) in importers(program, owner, name)? {
            let variable = module.scopes.symbol_in(ScopeId::MODULE, name).map(|id| Variable { module, id });
            match variable {
                _ if owners.contains(&module) => {}
                Some(it) if is_bound_after(it, star) => {}
                Some(it) if means_another(program, it, meaning) => return Ok(Some(it)),
                _ => owners.push(module),
            }
        }
    }
    Ok(None)
}

/// Whether the global is known to mean something, and not `meaning`.
pub(crate) fn means_another<'p>(program: &'p Program, variable: Variable<'p>, meaning: &Meaning<'p>) -> bool {
    let old = program.meaning(variable);
    let is_open =
        matches!(old, Meaning::Unbound | Meaning::Unknown(_) | Meaning::Module(ModuleRef::Unknown(_)));
    old != *meaning && (!is_open || variable.bindings().next().is_some())
}

/// Whether the file binds the global itself, before it uses what `star` brings.
pub(super) fn is_bound_after(variable: Variable<'_>, star: &Import) -> bool {
    let mut later = variable.occurrences().filter(|it| it.start() > star.statement.end());
    let first = later.find(|it| it.scope == ScopeId::MODULE);
    first.is_some_and(|it| it.role.binds() && !it.role.reads() && !it.conditional)
        && !variable.occurrences().any(|it| it.may_fall_through)
}
