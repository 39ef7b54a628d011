//! Files that one specifier may lead to: by the platform, by a condition, or in a test that mocks the module.
//!
//! Each importer may get any of them, so they have to export the same names and to lie side by side.

use std::sync::Arc;

use serde_json::Value;

use super::packages::leaves;
use super::paths::{self, folder_of};
use super::{Exporter, Meaning};
use crate::text::FilePath;
use crate::typescript::{Module, Program, Space};

/// What React Native's bundler tries, whatever `tsconfig.json` says.
const PLATFORMS: [&str; 5] = ["", ".native", ".ios", ".android", ".web"];
const MOCKS: &str = "__mocks__";
const SNAPSHOTS: &str = "__snapshots__";

impl Program {
    /// The other files of the project that may be loaded in place of `path`, and its declaration file.
    pub(crate) fn twins_of(&self, path: &FilePath) -> Vec<FilePath> {
        let mut found: Vec<_> = self.twin_of(path).into_iter().chain(self.variants_of(path)).collect();
        found.dedup();
        found
    }

    /// The other files of the project that may be loaded in place of `path`.
    pub(crate) fn variants_of(&self, path: &FilePath) -> Vec<FilePath> {
        let is_own = path.is_in_project() && path.is_typescript();
        if is_own { self.resolutions.variants.get(path, || self.find_variants(path)) } else { Vec::new() }
    }

    /// Whether a variant of the file may export `name`.
    pub(crate) fn is_in_variant(&self, path: &FilePath, name: &str) -> bool {
        let lacks_it = |it: &Module| self.export(Exporter::file(it), name, Space::ALL) == Meaning::Missing;
        !self.variants_of(path).iter().all(|it| self.module(it).is_ok_and(lacks_it))
    }

    fn find_variants(&self, path: &FilePath) -> Vec<FilePath> {
        let folder = folder_of(path);
        let mocked = if folder.file_name() == MOCKS { folder_of(&folder) } else { folder.join(MOCKS) };
        let stand_in = self.code_file(&mocked.join(paths::split_ending(path.file_name()).0));
        let mut found: Vec<_> = self.for_platforms(path).into_iter().chain(stand_in).collect();
        found.extend(self.under_other_conditions(path));
        found.extend(self.under_other_configs(path));
        let mocks = self.mocks_by_specifier();
        found.extend(mocks.iter().filter(|pair| pair.contains(path)).flatten().cloned());
        let declarations = self.twin_of(path);
        found.retain(|it| it != path && Some(it) != declarations.as_ref());
        found.sort();
        found.dedup();
        found
    }

    /// The files that are found by the name of `from`, each with where it has to be once that is at `to`.
    pub(crate) fn companions(&self, from: &FilePath, to: &FilePath) -> Vec<(FilePath, FilePath)> {
        if !from.is_typescript() {
            return Vec::new();
        }
        let renamed = |path: &FilePath, old: &str, new: &str| {
            Some((path.clone(), FilePath::new(&format!("{new}{}", path.strip_prefix(old)?))))
        };
        let in_folder = |name: &str, path: &FilePath| folder_of(path).join(name).join(path.file_name());
        let [old, new] = [from, to].map(|it| paths::split_ending(it).0);
        let mut found: Vec<_> =
            self.twin_of(from).and_then(|it| renamed(&it, old, new)).into_iter().collect();

        // A file that goes from one platform to another takes none along.
        let suffix = self.suffix_of(from);
        if let Some((old, new)) =
            old.strip_suffix(&suffix).zip(new.strip_suffix(&suffix)).filter(|_| self.suffix_of(to) == suffix)
        {
            found.extend(
                self.for_platforms(from)
                    .iter()
                    .filter(|it| *it != from)
                    .filter_map(|it| renamed(it, old, new)),
            );
        }
        let [old_mock, new_mock] = [from, to].map(|it| in_folder(MOCKS, it));
        let [old, new] = [&old_mock, &new_mock].map(|it| paths::split_ending(it).0);
        found.extend(self.code_file(&FilePath::new(old)).and_then(|it| renamed(&it, old, new)));
        let [old, new] = [from, to].map(|it| FilePath::new(&format!("{}.snap", in_folder(SNAPSHOTS, it))));
        found.extend(self.snapshot.is_file(&old).then_some((old, new)));
        found.sort();
        found.dedup();
        found
    }

    /// The path by which specifiers name the file: without the suffix of its platform.
    pub(crate) fn without_suffix(&self, path: &FilePath) -> FilePath {
        let (stem, ending) = paths::split_ending(path);
        FilePath::new(&format!("{}{ending}", stem.strip_suffix(&self.suffix_of(path)).unwrap_or(stem)))
    }

    /// `moduleSuffixes` of all configurations that may apply to the file, in the order in which they are tried.
    pub(super) fn module_suffixes(&self, path: &FilePath) -> Arc<[String]> {
        self.resolutions.suffixes.get(&folder_of(path), || {
            let configs = self.configs_for(path);
            let mut found: Vec<_> = configs.iter().flat_map(|it| it.list("moduleSuffixes")).collect();
            let is_native =
                |(_, json): (FilePath, Arc<Value>)| json["dependencies"].get("react-native").is_some();
            if path.is_in_project() && self.package_of(path).is_some_and(is_native) {
                found.extend(PLATFORMS);
            }
            found.into_iter().map(str::to_owned).collect()
        })
    }

    fn suffix_of(&self, path: &FilePath) -> String {
        let (stem, suffixes) = (paths::split_ending(path).0, self.module_suffixes(path));
        suffixes
            .iter()
            .filter(|it| stem.ends_with(*it))
            .max_by_key(|it| it.len())
            .cloned()
            .unwrap_or_default()
    }

    /// The file itself included, if there are any.
    fn for_platforms(&self, path: &FilePath) -> Vec<FilePath> {
        let (base, suffixes) = (self.without_suffix(path), self.module_suffixes(path));
        let stem = paths::split_ending(&base).0;
        let suffixes = suffixes.iter().map(String::as_str).chain(suffixes.first().map(|_| ""));
        suffixes.filter_map(|suffix| self.code_file(&FilePath::new(&format!("{stem}{suffix}")))).collect()
    }

    /// What the entries of `package.json` that can lead to the file lead to otherwise.
    fn under_other_conditions(&self, path: &FilePath) -> Vec<FilePath> {
        let Some((package, json)) = self.package_of(path).filter(|it| it.0.is_in_project()) else {
            return Vec::new();
        };
        let file_for = |spelled: &str| {
            let named = paths::joined(&package, spelled);
            self.source_of(&package, &named).or_else(|| self.code_file(&named))
        };
        let stem = paths::split_ending(path).0;
        let mut found = Vec::new();
        for targets in alternatives(&json).iter().filter(|it| it.len() > 1) {
            // What a wildcard stands for is an end of the path, short of what follows the wildcard.
            let stars = |pattern: &str| {
                let Some((_, after)) = pattern.split_once('*') else { return vec![""] };
                let start = stem.strip_suffix(paths::split_ending(after).0);
                std::iter::successors(start, |it| Some(it.split_once('/')?.1)).collect()
            };
            let leads_there = |pattern: &&str| {
                stars(pattern)
                    .into_iter()
                    .find(|star| file_for(&pattern.replace('*', star)).as_ref() == Some(path))
            };
            if let Some(star) = targets.iter().find_map(leads_there) {
                found.extend(targets.iter().filter_map(|it| file_for(&it.replace('*', star))));
            }
        }
        // What is built is ignored, and follows by itself.
        found.retain(|it| it.is_in_project() && !self.snapshot.is_ignored(it));
        found
    }

    /// What an alias for the file leads to in the other configurations that compile the same code.
    fn under_other_configs(&self, path: &FilePath) -> Vec<FilePath> {
        let (configs, stem) = (self.configs_with_aliases(), paths::split_ending(path).0);
        let mut found = Vec::new();
        for own in configs.iter() {
            let rivals =
                configs.iter().filter(|other| other.file != own.file && other.shares_files_with(own));
            for (pattern, target) in
                own.aliases().flat_map(|(pattern, targets)| targets.map(move |target| (pattern, target)))
            {
                let spellings = [path.as_str(), stem, stem.trim_end_matches("/index")];
                let Some(rest) =
                    spellings.into_iter().filter_map(|spelled| paths::matched(&target, spelled)).next_back()
                else {
                    continue;
                };
                let specifier = pattern.replacen('*', rest, 1);
                if self.aliased(own, &specifier).as_ref() == Some(path) {
                    found.extend(rivals.clone().filter_map(|other| self.aliased(other, &specifier)));
                }
            }
        }
        found.retain(|file| file.is_in_project() && file.is_typescript());
        found
    }

    /// The files in a `__mocks__` folder that stand in for a package or an alias of the project, each with its original.
    fn mocks_by_specifier(&self) -> Arc<[[FilePath; 2]]> {
        self.resolutions.mocks.get(&(), || {
            let files = self.snapshot.files_below(&FilePath::default()).into_iter();
            let pairs =
                files.filter(|file| file.contains(MOCKS) && file.is_typescript()).filter_map(|mock| {
                    let specifier = paths::split_ending(mock.split_once(MOCKS)?.1.strip_prefix('/')?)
                        .0
                        .trim_end_matches("/index");
                    let original = self.locate(&mock, specifier)?.path;
                    (original.is_in_project() && original != mock).then_some([mock, original])
                });
            pairs.collect()
        })
    }

    fn code_file(&self, stem: &FilePath) -> Option<FilePath> {
        self.with_ending(stem).filter(|it| it.is_typescript())
    }
}

/// The groups of paths in a manifest of which a condition, or the kind of tool, picks one.
fn alternatives(manifest: &Value) -> Vec<Vec<&str>> {
    let entries = |field: &str| match manifest[field].as_object() {
        Some(subpaths) if subpaths.keys().any(|it| it.starts_with(['.', '#'])) => subpaths.values().collect(),
        _ => vec![&manifest[field]],
    };
    let paths_of = |entry| {
        let mut paths = Vec::new();
        leaves(entry, None, &mut paths);
        paths
    };
    let mut groups: Vec<_> = entries("exports").into_iter().chain(entries("imports")).map(paths_of).collect();
    groups.push(
        ["main", "module", "browser", "react-native", "types"]
            .iter()
            .filter_map(|it| manifest[it].as_str())
            .collect(),
    );
    let replaced = manifest["browser"].as_object().into_iter().flatten();
    groups.extend(replaced.filter_map(|(file, stand_in)| Some(vec![file.as_str(), stand_in.as_str()?])));
    groups
}
