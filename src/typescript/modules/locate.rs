//! From a specifier to its file, as TypeScript and the bundlers find it.
//!
//! The rules of all module modes are tried together: a project that builds has no specifier that only a mode
//! other than its own resolves.

use std::hash::Hash;
use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use serde_json::Value;

use super::Config;
use super::paths::{self, folder_of};
use crate::text::FilePath;
use crate::typescript::scopes::{Request, RequestKind};
use crate::typescript::{Module, Program};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Located {
    /// Not always code: it may be a style sheet or JSON.
    pub(crate) path: FilePath,
    pub(crate) route: Route,
}

/// By which rule a specifier leads to its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    Relative,
    /// `paths` or `baseUrl`.
    Alias,
    /// The `imports` of `package.json`.
    Subpath,
    Package,
}

/// What one program has worked out about its files.
#[derive(Default)]
pub(crate) struct Resolutions {
    pub(super) json: Memo<FilePath, Option<Arc<Value>>>,
    pub(super) configs: Memo<FilePath, Arc<[Arc<Config>]>>,
    pub(super) package_folders: Memo<(FilePath, Box<str>), Option<FilePath>>,
    pub(super) settings_files: Memo<(), Arc<[FilePath]>>,
    pub(super) ambient_modules: Memo<Box<str>, Arc<[FilePath]>>,
    pub(super) library_files: Memo<FilePath, Arc<[FilePath]>>,
    pub(super) declaring: Memo<(FilePath, Box<str>), Arc<[FilePath]>>,
    pub(super) declaring_scripts: Memo<Box<str>, Arc<[FilePath]>>,
    pub(super) globals: Memo<Box<str>, Arc<[FilePath]>>,
    pub(super) package_aliases: Memo<FilePath, Arc<[String]>>,
    pub(super) variants: Memo<FilePath, Vec<FilePath>>,
    pub(super) mocks: Memo<(), Arc<[[FilePath; 2]]>>,
    pub(super) configs_with_aliases: Memo<(), Arc<[Arc<Config>]>>,
    pub(super) suffixes: Memo<FilePath, Arc<[String]>>,
    pub(super) libraries: std::sync::OnceLock<crate::libraries::typescript::Libraries>,
    pub(super) modelled: Memo<FilePath, Arc<[String]>>,
    located: Memo<(FilePath, Box<str>), Option<Located>>,
}

/// No lock is held while an answer is worked out, so that may ask for others.
pub(super) struct Memo<K, V>(DashMap<K, V, FxBuildHasher>);

impl Program {
    /// The file that `specifier` names in the file at `from`, which need not exist.
    pub(crate) fn locate(&self, from: &FilePath, specifier: &str) -> Option<Located> {
        let specifier = paths::split_query(specifier).0;
        let is_relative = paths::is_relative(specifier);
        let key = (if is_relative { folder_of(from) } else { from.clone() }, specifier.into());
        self.resolutions.located.get(&key, || {
            let plain = || self.locate_as_spelled(from, specifier);
            let suffixed = |suffix: &String| {
                if suffix.is_empty() {
                    return plain();
                }
                let (stem, ending) = paths::split_ending(specifier);
                let spellings = [format!("{stem}{suffix}{ending}"), format!("{specifier}/index{suffix}")];
                let mut found = spellings.iter().filter_map(|it| self.locate_as_spelled(from, it));
                found.find(|it| matches!(it.route, Route::Relative | Route::Alias))
            };
            self.module_suffixes(from).iter().find_map(suffixed).or_else(plain)
        })
    }

    fn locate_as_spelled(&self, from: &FilePath, specifier: &str) -> Option<Located> {
        let found = |route| move |path| Located { path, route };
        if paths::is_relative(specifier) {
            return self.beside(from, specifier).map(found(Route::Relative));
        }
        let configs = self.configs_for(from);
        let (own, others) = configs.split_at(configs.len().min(1));
        let aliased = |configs: &[Arc<Config>]| {
            configs.iter().find_map(|it| self.aliased(it, specifier)).map(found(Route::Alias))
        };
        let conditions: Vec<_> = configs.iter().flat_map(|it| it.list("customConditions")).collect();
        let route = if specifier.starts_with('#') { Route::Subpath } else { Route::Package };
        let packaged = || self.in_packages(&folder_of(from), specifier, &conditions).map(found(route));
        aliased(own).or_else(packaged).or_else(|| aliased(others))
    }

    pub(crate) fn locate_request(&self, from: &FilePath, request: &Request) -> Option<Located> {
        match request.kind {
            RequestKind::Path if request.specifier.starts_with('/') || request.specifier.contains(':') => {
                None
            }
            RequestKind::Path => self.locate(from, &format!("./{}", request.specifier)),
            _ => self.locate(from, &request.specifier),
        }
    }

    /// Whether two specifiers in `module` name one module.
    pub(crate) fn is_same_module(&self, module: &Module, one: &str, other: &str) -> bool {
        let located = |it| self.locate(module.path(), it).map(|it| (it.path, it.route == Route::Package));
        let is_one_file =
            || located(one).is_some_and(|it| it.0.is_in_project() && Some(it) == located(other));
        one == other || paths::split_query(one).1 == paths::split_query(other).1 && is_one_file()
    }

    /// The file that `path` stands for, with an ending added or swapped, or as a folder.
    pub(crate) fn file_for(&self, path: &FilePath) -> Option<FilePath> {
        let path = self.true_path(path);
        self.with_ending(&path).or_else(|| self.entry_of(&path))
    }

    /// The declaration file beside a JavaScript file, or the other way round.
    pub(crate) fn twin_of(&self, path: &FilePath) -> Option<FilePath> {
        let (stem, ending) = paths::split_ending(path);
        let pairs = [(".js", ".d.ts"), (".jsx", ".d.ts"), (".mjs", ".d.mts"), (".cjs", ".d.cts")];
        let others = pairs.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).filter(|it| it.0 == ending);
        others.map(|it| FilePath::new(&format!("{stem}{}", it.1))).find(|it| self.snapshot.is_file(it))
    }

    /// The name under which the workspace knows `path`: absolute outside the root and in `node_modules`.
    pub(super) fn true_path(&self, path: &FilePath) -> FilePath {
        let is_installed = path.split('/').any(|it| it == "node_modules");
        let is_above = path.split('/').next() == Some("..");
        if path.is_in_project() && !is_installed && !is_above {
            return path.clone();
        }
        let root = FilePath::from_native(self.snapshot.root()).unwrap_or_default();
        let absolute = if path.is_in_project() { paths::joined(&root, path) } else { path.clone() };
        let inside = if absolute == root { Some("") } else { absolute.below(&root) };
        inside
            .filter(|it| !it.split('/').any(|it| it == "node_modules"))
            .map_or(absolute.clone(), FilePath::new)
    }

    /// `folder` and those that hold it, beyond the root too.
    pub(super) fn folders_above(&self, folder: &FilePath) -> impl Iterator<Item = FilePath> {
        std::iter::successors(Some(folder.clone()), |folder| match folder.parent() {
            Some(parent) if folder.is_in_project() => Some(parent),
            _ => {
                let parent = self.true_path(&paths::joined(folder, ".."));
                (parent.as_str() != "/" && !parent.starts_with("/..") && !parent.starts_with(".."))
                    .then_some(parent)
            }
        })
    }

    pub(super) fn with_ending(&self, path: &FilePath) -> Option<FilePath> {
        let (stem, ending) = paths::split_ending(path);
        let swapped: &[&str] = match ending {
            ".js" | ".jsx" => &[".ts", ".tsx", ".d.ts", ending, ".jsx"],
            ".mjs" => &[".mts", ".d.mts", ".mjs"],
            ".cjs" => &[".cts", ".d.cts", ".cjs"],
            "" => &[],
            _ => &[ending],
        };
        let added = [".ts", ".tsx", ".d.ts", ".js", ".jsx", "", ".mts", ".mjs", ".cts", ".cjs", ".json"];
        let swapped = swapped.iter().map(|it| format!("{stem}{it}"));
        let candidates = swapped.chain(added.iter().map(|it| format!("{path}{it}")));
        candidates.map(|it| FilePath::new(&it)).find(|it| self.snapshot.is_file(it))
    }

    fn beside(&self, from: &FilePath, specifier: &str) -> Option<FilePath> {
        let path = paths::joined(&folder_of(from), specifier);
        if matches!(specifier.rsplit('/').next(), Some("" | "." | "..")) {
            return self.entry_of(&self.true_path(&path));
        }
        self.file_for(&path).or_else(|| {
            let config = self.configs_for(from).into_iter().next()?;
            let mut rests = config.root_dirs.iter().filter_map(|root| path.below(root));
            rests.find_map(|rest| config.root_dirs.iter().find_map(|root| self.file_for(&root.join(rest))))
        })
    }

    pub(super) fn aliased(&self, config: &Config, specifier: &str) -> Option<FilePath> {
        let by_pattern = paths::best_match(config.aliases(), specifier).and_then(|(mut targets, rest)| {
            targets.find_map(|it| self.file_for(&paths::joined("", &it.replacen('*', rest, 1))))
        });
        by_pattern.or_else(|| self.file_for(&paths::joined(config.base_url.as_ref()?, specifier)))
    }
}

impl<K: Hash + Eq + Clone, V: Clone> Memo<K, V> {
    pub(super) fn get(&self, key: &K, work_out: impl FnOnce() -> V) -> V {
        if let Some(known) = self.0.get(key) {
            return known.clone();
        }
        let answer = work_out();
        self.0.entry(key.clone()).or_insert(answer).clone()
    }
}

impl<K: Hash + Eq, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(DashMap::default())
    }
}
