//! Which names a step can give another meaning from afar, and which unchanged files may feel that.
//!
//! An import that spells none of these names leads where it did. What it finds there may be another import,
//! but that one is checked in its own file.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::analysis::Rebinding;
use crate::guard::Step;
use crate::guard::python::Revision;
use crate::python::Module;
use crate::python::imports::{paths, stars};
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::{Binder, Import, Role, ScopeId};
use crate::text::{FilePath, mentions};
use crate::workspace::FileKind;

#[derive(Default)]
pub(super) struct Impact<'p> {
    /// Top-level names that come or go, and the names of modules that do.
    names: FxHashSet<String>,
    /// Those of them that other files may rely on.
    leads: Vec<(String, Reach<'p>)>,
}

/// Which of the files that mention a name are worth a look.
#[derive(Clone, Copy)]
enum Reach<'p> {
    All,
    /// Those that name this module too, or have a star import.
    UsersOf(&'p Module),
    StarImporters,
}

impl<'p> Impact<'p> {
    pub(super) fn new(step: &Step<'p>, changed: &[Revision<'p>], rebindings: &[Rebinding]) -> Self {
        let mut impact = Self::default();
        for rebinding in rebindings {
            if let Rebinding::TopLevel { name, .. } = rebinding {
                impact.follow(name, Reach::All);
            }
        }
        for file in changed {
            match file.former {
                Some(former) => impact.compare(step, former, file.module),
                None => drop(impact.names.insert(paths::last_name(file.module.path()))),
            }
        }
        let (old, new): (Vec<_>, Vec<_>) = changed
            .iter()
            .filter_map(|it| Some((it.former?.path(), it.module.path())).filter(|(old, new)| old != new))
            .unzip();
        [old, new].iter().filter_map(|it| common_name(it)).for_each(|name| impact.follow(&name, Reach::All));
        let deleted = step.change.files.iter().filter(|it| it.after.is_none()).flat_map(|it| &it.before);
        deleted.for_each(|it| impact.follow(&paths::last_name(&it.path), Reach::All));
        impact
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    pub(super) fn is_on(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub(super) fn is_on_import(&self, import: &Import) -> bool {
        import.module.split('.').chain(import.member.as_deref()).any(|it| self.is_on(it))
    }

    /// The unchanged files in which a name may mean something else now.
    pub(super) fn bystanders(&self, step: &Step<'p>) -> Vec<Revision<'p>> {
        let mut words: Vec<_> = self.leads.iter().map(|it| it.0.as_str()).collect();
        words.sort_unstable();
        words.dedup();
        if words.is_empty() {
            return Vec::new();
        }
        let snapshot = &step.before.snapshot;
        let mut files = snapshot.files_mentioning(FileKind::Python, &words);
        files.retain(|it| step.change.from(it).is_none());
        let revision = |path: &FilePath| {
            let source = snapshot.read(path).ok()?;
            let text = source.text();
            self.leads.iter().find(|(name, reach)| mentions(text, name) && reach.covers(path, text))?;
            let former = Some(step.before.module(path).ok()?);
            Some(Revision { former, module: step.after.module(path).ok()?, edits: None })
        };
        files.par_iter().filter_map(revision).collect()
    }

    fn compare(&mut self, step: &Step<'p>, former: &'p Module, module: &'p Module) {
        for gone in globals_lacking_in(former, module) {
            let defines =
                gone.bindings().any(|it| matches!(it.role, Role::Bind(Binder::Function | Binder::Class)));
            self.follow(gone.name(), if defines { Reach::All } else { Reach::UsersOf(former) });
        }
        for name in globals_lacking_in(module, former).map(Variable::name) {
            // It may hide a submodule, or what a star import brought in.
            let hidden = step.before.module_attribute(&ModuleRef::File(former.path().clone()), name);
            if !matches!(hidden, Meaning::Unbound | Meaning::Unknown(_)) {
                self.follow(name, Reach::UsersOf(former));
            } else if stars::is_starred(module, name) {
                self.follow(name, Reach::StarImporters);
            } else {
                self.names.insert(name.to_owned());
            }
        }
        if stars(former).count() != stars(module).count() {
            self.follow(&paths::last_name(former.path()), Reach::All);
        }
    }

    fn follow(&mut self, name: &str, reach: Reach<'p>) {
        let is_covered = |(known, reach): &(String, Reach<'_>)| known == name && matches!(reach, Reach::All);
        if !self.leads.iter().any(is_covered) {
            self.names.insert(name.to_owned());
            self.leads.push((name.to_owned(), reach));
        }
    }
}

impl Reach<'_> {
    fn covers(self, path: &FilePath, text: &str) -> bool {
        match self {
            Self::All => true,
            Self::UsersOf(owner) => {
                // Bare dots name a package without a word.
                let package = owner.path().parent().filter(|_| owner.path().stem() == "__init__");
                mentions(text, &paths::last_name(owner.path()))
                    || package.is_some_and(|it| path.below(&it).is_some())
                    || stars::has_star_import(text)
            }
            Self::StarImporters => stars::has_star_import(text),
        }
    }
}

pub(super) fn stars(module: &Module) -> impl Iterator<Item = &Import> {
    module.scopes.imports.iter().filter(|it| it.is_star())
}

/// The globals that `module` binds or lists in `__all__`, and `other` does not.
fn globals_lacking_in<'p>(module: &'p Module, other: &'p Module) -> impl Iterator<Item = Variable<'p>> {
    let variables = module.scopes.symbols().map(move |id| Variable { module, id });
    variables.filter(|it| it.scope() == ScopeId::MODULE).filter(move |it| {
        let theirs = other.scopes.symbol_in(ScopeId::MODULE, it.name());
        module.scopes.is_bound(it.id) && !theirs.is_some_and(|id| other.scopes.is_bound(id))
            || it.is_exported() && !theirs.is_some_and(|id| Variable { module: other, id }.is_exported())
    })
}

/// The last name of the module, or of the innermost package, that `files` make up.
fn common_name(files: &[&FilePath]) -> Option<String> {
    let first = files.first()?;
    if files.iter().all(|it| it.trim_end_matches('i') == first.trim_end_matches('i')) {
        return Some(paths::last_name(first));
    }
    let mut folders = std::iter::successors(first.parent(), FilePath::parent);
    Some(folders.find(|folder| files.iter().all(|it| it.below(folder).is_some()))?.file_name().to_owned())
}
