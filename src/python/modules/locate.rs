//! From a dotted name to a file, and back.

use std::hash::Hash;
use std::sync::OnceLock;

use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::python::scopes::Import;
use crate::python::syntax::names;
use crate::python::{Program, stdlib};
use crate::text::FilePath;
use crate::workspace::FileKind;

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
    /// For each top-level module and package anywhere in the project, the folders that hold one.
    holders: OnceLock<FxHashMap<String, Vec<FilePath>>>,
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
            folder.map(|folder| self.package_at(folder))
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
                self.resolutions.submodules.get(path.clone(), name, || self.find_in(&[path.parent()?], name))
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
        let own_root = self.import_root(path);
        let mut roots = self.search_path(importer);
        roots.retain(|root| path.below(root).is_some());
        // A folder that is merely near the importer is an import root only if no stated one will do.
        let stated = |root: &FilePath| root.file_name() == "src" || self.environment().roots.contains(root);
        let runs_beside = |root: &FilePath| *root == own_root && self.import_root(importer) == own_root;
        roots.sort_by_key(|root| (!stated(root), !runs_beside(root), !root.is_empty()));
        roots.push(own_root);
        roots.iter().find_map(|root| {
            let relative = path.below(root)?.rsplit_once('.')?.0;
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
        let holders = self.holders().get(name).filter(|_| importer.is_in_project());
        let mut elsewhere: Vec<_> = holders
            .into_iter()
            .flatten()
            .filter_map(|root| self.find_in(std::slice::from_ref(root), name))
            .collect();
        if installed.is_some() || near.is_some() {
            // A package of the project outranks its installed copy; a stray module does not outrank a library.
            elsewhere.retain(|found| matches!(found, ModuleRef::File(path) if path.stem() == "__init__"));
        }
        match (one_of(elsewhere), near, installed) {
            (Some(found), ..) | (_, None, Some(found)) | (.., Some(found @ ModuleRef::File(_))) => found,
            (_, Some(ModuleRef::Namespace(own)), Some(ModuleRef::Namespace(more))) => {
                ModuleRef::Namespace([own, more].concat())
            }
            (_, near, _) => near.unwrap_or_else(|| ModuleRef::Unknown(name.to_owned())),
        }
    }

    /// The folders that are likely on the import path when `importer` runs, likeliest first.
    fn search_path(&self, importer: &FilePath) -> Vec<FilePath> {
        let own = self.import_root(importer);
        let mut roots = vec![own.clone()];
        roots.extend(self.environment().roots.iter().cloned());
        for folder in std::iter::successors(Some(own), FilePath::parent) {
            if folder.is_empty() || self.init_file(&folder).is_none() {
                let sources = folder.join("src");
                let has_sources = self.snapshot.is_folder(&sources);
                roots.extend([Some(folder), has_sources.then_some(sources)].into_iter().flatten());
            }
        }
        let mut seen = FxHashSet::default();
        roots.retain(|root| seen.insert(root.clone()));
        roots
    }

    fn find_in(&self, folders: &[FilePath], name: &str) -> Option<ModuleRef> {
        let mut portions = Vec::new();
        for path in folders.iter().map(|folder| folder.join(name)) {
            if let Some(file) = self.init_file(&path).or_else(|| self.source_file(&path)) {
                return Some(ModuleRef::File(file));
            }
            if self.snapshot.is_folder(&path) {
                portions.push(path);
            }
        }
        (!portions.is_empty()).then_some(ModuleRef::Namespace(portions))
    }

    fn package_at(&self, folder: FilePath) -> ModuleRef {
        self.init_file(&folder).map_or_else(|| ModuleRef::Namespace(vec![folder]), ModuleRef::File)
    }

    fn init_file(&self, folder: &FilePath) -> Option<FilePath> {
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

    fn holders(&self) -> &FxHashMap<String, Vec<FilePath>> {
        self.resolutions.holders.get_or_init(|| {
            let mut files = self.snapshot.files_below(&FilePath::default());
            files.retain(|path| FileKind::of(path) == Some(FileKind::Python));
            fn folder_of(path: &str) -> (&str, &str) {
                path.rsplit_once('/').unwrap_or(("", path))
            }
            let is_init = |path: &&FilePath| path.stem() == "__init__";
            let packages: FxHashSet<_> = files.iter().filter(is_init).map(|path| folder_of(path).0).collect();
            let modules =
                files.iter().filter(|path| !is_init(path)).map(|path| (folder_of(path).0, path.stem()));
            let mut tops: Vec<_> = modules.chain(packages.iter().map(|package| folder_of(package))).collect();
            // Below `src`, a folder is a package even without an `__init__`.
            tops.extend(files.iter().filter_map(|path| {
                let end = path.find("/src/")? + "/src".len();
                Some((&path[..end], path[end + 1..].split_once('/')?.0))
            }));
            tops.retain(|(folder, _)| folder.is_empty() || !packages.contains(folder));
            tops.sort_unstable();
            tops.dedup();
            let mut holders: FxHashMap<String, Vec<FilePath>> = FxHashMap::default();
            for (folder, name) in tops {
                holders.entry(name.to_owned()).or_default().push(FilePath::new(folder));
            }
            holders
        })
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

fn one_of(mut candidates: Vec<ModuleRef>) -> Option<ModuleRef> {
    if candidates.len() > 1 { Some(ModuleRef::OneOf(candidates)) } else { candidates.pop() }
}
