//! From a dotted name to a file, and back.

use std::hash::Hash;

use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::roots::Roots;
use crate::python::scopes::{Import, ScopeId};
use crate::python::syntax::names;
use crate::python::{Program, stdlib};
use crate::text::{FilePath, mentions};

/// What a dotted module name leads to.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ModuleRef {
    /// A module or a package's `__init__`, in the project or installed.
    File(FilePath),
    /// A package without an `__init__`: its folders.
    Namespace(Vec<FilePath>),
    /// A module of the standard library.
    Standard(String),
    /// Not found: not installed, compiled, or missing.
    Unknown(String),
    /// Several folders of the project could be the import root that provides it.
    OneOf(Vec<ModuleRef>),
}

#[derive(Default)]
pub(crate) struct Resolutions {
    /// By the importer's folder and the top-level name.
    top_level: DashMap<(FilePath, String), ModuleRef>,
    /// By the importer and the level, and then the dotted name.
    imported: Answers<(FilePath, u32), ModuleRef>,
    /// By the package's `__init__`, and then the name.
    submodules: Answers<FilePath, Option<ModuleRef>>,
    pub(super) roots: Roots,
}

/// The check of load order asks the same of each use of a name.
struct Answers<K, V>(DashMap<K, FxHashMap<Box<str>, V>, FxBuildHasher>);

impl Program {
    /// The module that an import statement names: `a.b` of `import a.b` and of `from a.b import c`.
    pub(crate) fn imported_module(&self, importer: &FilePath, import: &Import) -> ModuleRef {
        self.find_module(importer, import.level, &import.module)
    }

    /// `level` is the number of leading dots.
    pub(crate) fn find_module(&self, importer: &FilePath, level: u32, dotted: &str) -> ModuleRef {
        self.resolutions
            .imported
            .get((importer.clone(), level), dotted, || self.locate(importer, level, dotted))
    }

    fn locate(&self, importer: &FilePath, level: u32, dotted: &str) -> ModuleRef {
        let mut parts = dotted.split('.').filter(|part| !part.is_empty());
        let start = if level > 0 {
            let folder = std::iter::successors(importer.parent(), FilePath::parent).nth(level as usize - 1);
            folder.map(|folder| self.package_at(folder, importer))
        } else {
            parts.next().map(|top| self.top_level_module(importer, top))
        };
        let found =
            start.and_then(|start| parts.try_fold(start, |package, part| self.submodule(&package, part)));
        found.unwrap_or_else(|| ModuleRef::Unknown(".".repeat(level as usize) + dotted))
    }

    pub(crate) fn submodule(&self, package: &ModuleRef, name: &str) -> Option<ModuleRef> {
        match package {
            ModuleRef::File(path) if path.stem() == "__init__" => {
                self.resolutions.submodules.get(path.clone(), name, || {
                    self.find_in(&[path.parent()?], name)
                        .or_else(|| self.find_in(&self.extended_path(path)?, name))
                })
            }
            ModuleRef::Namespace(folders) => self.find_in(folders, name),
            ModuleRef::Standard(package) => {
                Some(format!("{package}.{name}")).filter(|it| stdlib::has_module(it)).map(ModuleRef::Standard)
            }
            ModuleRef::OneOf(packages) => {
                one_of(packages.iter().filter_map(|it| self.submodule(it, name)).collect())
            }
            ModuleRef::File(_) | ModuleRef::Unknown(_) => None,
        }
    }

    /// The absolute name under which `importer` can import the project's file `path`.
    pub(crate) fn module_name(&self, path: &FilePath, importer: &FilePath) -> Option<String> {
        self.unmounted(path)
            .and_then(|place| self.name_at(&place, path, importer))
            .or_else(|| self.name_at(path, path, importer))
    }

    /// The name of the file `path`, which imports find at `place`.
    fn name_at(&self, place: &FilePath, path: &FilePath, importer: &FilePath) -> Option<String> {
        let own_root = if place == path { self.import_root(path) } else { self.mount_root(place) };
        let members = self.member_roots(place);
        let mut roots = [self.search_path(importer), members.clone()].concat();
        roots.retain(|root| place.below(root).is_some());
        // A folder that is merely near the importer is an import root only if no stated one will do.
        let stated = |root: &FilePath| {
            root.file_name() == "src" || self.environment().roots.contains(root) || members.contains(root)
        };
        let runs_beside = |root: &FilePath| *root == own_root && self.import_root(importer) == own_root;
        roots.sort_by_key(|root| (!stated(root), !runs_beside(root), !root.is_empty()));
        roots.insert(if place == path { roots.len() } else { 0 }, own_root);
        roots.iter().find_map(|root| {
            let relative = place.below(root)?.rsplit_once('.')?.0;
            let dotted = relative.strip_suffix("/__init__").unwrap_or(relative).replace('/', ".");
            let is_spellable =
                dotted.split('.').all(|part| names::is_identifier(part) && !names::is_keyword(part));
            let leads_there = match self.find_module(importer, 0, &dotted) {
                ModuleRef::File(found) => found.trim_end_matches('i') == path.trim_end_matches('i'),
                _ => !self.snapshot.is_file(path),
            };
            (is_spellable && leads_there).then_some(dotted)
        })
    }

    /// The first folder above `path` that is not a regular package.
    pub(crate) fn import_root(&self, path: &FilePath) -> FilePath {
        let mut folders = std::iter::successors(path.parent(), FilePath::parent);
        folders.find(|folder| self.init_file(folder).is_none()).unwrap_or_default()
    }

    fn top_level_module(&self, importer: &FilePath, name: &str) -> ModuleRef {
        let key = (importer.parent().unwrap_or_default(), name.to_owned());
        let known = self.resolutions.top_level.get(&key).map(|found| found.clone());
        let found = known.unwrap_or_else(|| {
            let found = self.search(importer, name);
            self.resolutions.top_level.insert(key, found.clone());
            found
        });
        // `import json` in a `json.py` of a namespace package.
        if stdlib::has_module(name) && found == ModuleRef::File(importer.clone()) {
            return ModuleRef::Standard(name.to_owned());
        }
        found
    }

    fn search(&self, importer: &FilePath, name: &str) -> ModuleRef {
        let near =
            importer.is_in_project().then(|| self.find_in(&self.search_path(importer), name)).flatten();
        if let Some(found @ ModuleRef::File(_)) = near {
            return found;
        }
        if stdlib::has_module(name) {
            return ModuleRef::Standard(name.to_owned());
        }
        // The root may itself be the package.
        if self.snapshot.root().ends_with(name)
            && let Some(init) = self.init_file(&FilePath::default())
        {
            return ModuleRef::File(init);
        }
        let installed = self.find_in(&self.environment().site_packages, name);
        let holders = if importer.is_in_project() { self.holders(name) } else { &[] };
        let (mut portions, mut elsewhere) = (Vec::new(), Vec::new());
        for root in holders {
            match self.find_in(std::slice::from_ref(root), name) {
                Some(ModuleRef::Namespace(folders)) if self.is_shared_namespace(name) => {
                    portions.extend(folders)
                }
                // A package of the project outranks its installed copy; a stray module does not outrank a library.
                Some(found) => {
                    let is_package = matches!(&found, ModuleRef::File(path) if path.stem() == "__init__");
                    let counts =
                        is_package || installed.is_none() && near.is_none() || self.installs(root, name);
                    elsewhere.extend(counts.then_some(found));
                }
                None => {}
            }
        }
        if let Some(found) = one_of(elsewhere) {
            return found;
        }
        let folders_of = |module| match module {
            Some(ModuleRef::Namespace(folders)) => folders,
            _ => Vec::new(),
        };
        if let Some(found @ ModuleRef::File(_)) = installed {
            return found;
        }
        namespace([folders_of(near), portions, folders_of(installed)].concat())
            .unwrap_or_else(|| ModuleRef::Unknown(name.to_owned()))
    }

    fn find_in(&self, folders: &[FilePath], name: &str) -> Option<ModuleRef> {
        let mut portions = Vec::new();
        for path in folders.iter().map(|folder| folder.join(name)) {
            if let Some(file) = self.init_file(&path).or_else(|| self.source_file(&path)) {
                return Some(ModuleRef::File(file));
            }
            match self.mounted_at(&path) {
                Some(folder) if let Some(init) = self.init_file(&folder) => {
                    return Some(ModuleRef::File(init));
                }
                Some(folder) => portions.push(folder),
                None if self.snapshot.is_folder(&path) => portions.push(path),
                None => {}
            }
        }
        namespace(portions)
    }

    /// The package in which a relative import starts. A namespace package has its other folders too.
    fn package_at(&self, folder: FilePath, importer: &FilePath) -> ModuleRef {
        if let Some(init) = self.init_file(&folder) {
            return ModuleRef::File(init);
        }
        let members = self.member_roots(&folder);
        let roots = members.iter().chain(&self.environment().roots);
        let mut names = roots.filter_map(|root| folder.below(root)).map(|it| it.replace('/', "."));
        let whole = names.find_map(|dotted| match self.find_module(importer, 0, &dotted) {
            ModuleRef::Namespace(folders) if folders.contains(&folder) => Some(folders),
            _ => None,
        });
        let others = whole.into_iter().flatten().filter(|it| *it != folder);
        ModuleRef::Namespace(std::iter::once(folder.clone()).chain(others).collect())
    }

    /// The folders of the same name under the other roots, if the package adds them to its `__path__`, as it
    /// does by `pkgutil.extend_path` or `declare_namespace`.
    fn extended_path(&self, init: &FilePath) -> Option<Vec<FilePath>> {
        let source = self.snapshot.read(init).ok()?;
        let spells = |word| mentions(source.text(), word);
        if !(spells("extend_path") || spells("declare_namespace")) {
            return None;
        }
        let scopes = &self.module(init).ok()?.scopes;
        if !spells("declare_namespace") && scopes.bound_in(ScopeId::MODULE, "__path__").is_none() {
            return None;
        }
        let (folder, environment) = (init.parent()?, self.environment());
        let package = folder.below(&self.import_root(init))?;
        let roots = self.holders(package.split('/').next()?).iter();
        Some(
            roots
                .chain(&environment.roots)
                .chain(&environment.site_packages)
                .map(|it| it.join(package))
                .collect(),
        )
    }

    pub(super) fn init_file(&self, folder: &FilePath) -> Option<FilePath> {
        self.source_file(&folder.join("__init__"))
    }

    /// The project's code says more than its stubs; a library's stubs say more than its code.
    fn source_file(&self, stem: &FilePath) -> Option<FilePath> {
        let extensions = if stem.is_in_project() { ["py", "pyi"] } else { ["pyi", "py"] };
        extensions
            .iter()
            .map(|it| FilePath::new(&format!("{stem}.{it}")))
            .find(|path| self.snapshot.is_file(path))
    }
}

impl<K: Eq + Hash, V: Clone> Answers<K, V> {
    /// No lock is held while one is worked out.
    fn get(&self, key: K, name: &str, find: impl FnOnce() -> V) -> V {
        let known = self.0.get(&key).and_then(|it| it.get(name).cloned());
        known.unwrap_or_else(|| {
            let found = find();
            self.0.entry(key).or_default().insert(name.into(), found.clone());
            found
        })
    }
}

impl<K: Eq + Hash, V> Default for Answers<K, V> {
    fn default() -> Self {
        Self(DashMap::default())
    }
}

fn one_of(candidates: Vec<ModuleRef>) -> Option<ModuleRef> {
    let mut candidates = without_repeats(candidates);
    if candidates.len() > 1 { Some(ModuleRef::OneOf(candidates)) } else { candidates.pop() }
}

fn namespace(portions: Vec<FilePath>) -> Option<ModuleRef> {
    (!portions.is_empty()).then(|| ModuleRef::Namespace(without_repeats(portions)))
}

pub(super) fn without_repeats<T: Clone + Eq + Hash>(mut items: Vec<T>) -> Vec<T> {
    if items.len() > 1 {
        let mut seen = FxHashSet::default();
        items.retain(|item| seen.insert(item.clone()));
    }
    items
}
