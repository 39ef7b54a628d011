//! What it takes for a new file to be a module, and what it would hide.

use super::Address;
use crate::python::modules::ModuleRef;
use crate::python::scopes::{Import, ScopeId};
use crate::python::syntax::names;
use crate::python::{Module, Program, stdlib};
use crate::report::{Code, Refusal};
use crate::text::FilePath;

pub(crate) fn is_module_name(name: &str) -> bool {
    names::is_identifier(name) && !names::is_keyword(name)
}

/// The `__init__.py` files that the new folders above `path` need, if code from the file `origin` goes there.
/// A project that does without them gets none.
pub(crate) fn missing_inits(program: &Program, path: &FilePath, origin: &FilePath) -> Vec<FilePath> {
    let snapshot = &program.snapshot;
    let is_package = |folder: &FilePath| snapshot.is_file(&folder.join("__init__.py"));
    let is_root = |folder: &FilePath| {
        folder.is_empty() || folder.file_name() == "src" || program.environment().roots.contains(folder)
    };
    let folders = std::iter::successors(path.parent(), FilePath::parent);
    let new: Vec<_> = folders
        .take_while(|it| !is_root(it) && !snapshot.is_folder(it) && is_module_name(it.file_name()))
        .collect();
    let above = new.last().and_then(FilePath::parent).unwrap_or_default();
    let home = origin.parent().unwrap_or_default();
    let is_wanted = is_package(&above) || is_root(&above) && (is_package(&home) || is_root(&home));
    new.iter().filter(|_| is_wanted).map(|folder| folder.join("__init__.py")).collect()
}

/// The refusal for a new module at `path`, without its extension, if it takes the place of another.
pub(crate) fn hidden_module(
    before: &Program,
    after: &Program,
    path: &FilePath,
) -> Result<Option<Refusal>, Refusal> {
    let file = FilePath::new(&format!("{path}.py"));
    let root = after.import_root(&file);
    let Some(top) = path.below(&root).and_then(|it| it.split('/').next()) else { return Ok(None) };
    let top_path = root.join(top);
    let is_new = |module: &ModuleRef| matches!(module, ModuleRef::File(it) if it.below(&top_path).is_some() || it.trim_end_matches('i') == format!("{top_path}.py"));
    let refusal = |what: &str| {
        Refusal::new(
            Code::NameCollision,
            format!("{top_path} would hide {what} `{top}`; choose another name"),
        )
    };
    for module in before.modules_mentioning(&[top])? {
        for import in module
            .scopes
            .imports
            .iter()
            .filter(|it| it.level == 0 && Address::of(it).parts().next() == Some(top))
        {
            let was = before.find_module(module.path(), 0, top);
            let is_known = !matches!(was, ModuleRef::Namespace(_));
            if is_known && !is_new(&was) && is_new(&after.find_module(module.path(), 0, top)) {
                return Ok(Some(
                    refusal("the module").related(module.place(import.imported), "imported here"),
                ));
            }
        }
    }
    // The standard library imports its own modules, whether or not the project does.
    let probe = FilePath::new("_.py");
    let hides = stdlib::has_module(top)
        && !is_new(&before.find_module(&probe, 0, top))
        && is_new(&after.find_module(&probe, 0, top));
    Ok(hides.then(|| refusal("the standard module")))
}

/// Refuses a new module at `path`, without its extension, if loading it would overwrite a variable of its
/// package. `is_own` accepts the imports of the package that may bind the name.
pub(crate) fn require_unbound_in_package(
    program: &Program,
    path: &FilePath,
    is_own: impl Fn(&Module, &Import) -> bool,
) -> Result<(), Refusal> {
    let (name, init) = (path.file_name(), path.parent().unwrap_or_default().join("__init__.py"));
    let Ok(package) = program.module(&init) else { return Ok(()) };
    let mut bindings =
        package.scopes.bound_in(ScopeId::MODULE, name).into_iter().flat_map(|it| package.scopes.bindings(it));
    bindings.find(|it| !package.scopes.import_of(it).is_some_and(|it| is_own(package, it))).map_or(
        Ok(()),
        |binding| {
            let message =
                format!("loading the module would overwrite `{name}` in {init}; choose another name");
            Err(Refusal::new(Code::NameCollision, message).at(package.place(binding)))
        },
    )
}
