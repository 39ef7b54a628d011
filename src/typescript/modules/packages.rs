//! What `package.json` adds to finding files: installed packages, those of a workspace, `exports` and `imports`.
//!
//! A package of the project is followed to its sources, also where it names what is built from them.

use std::sync::Arc;

use serde_json::Value;

use super::config::strings;
use super::paths::{self, folder_of};
use crate::text::FilePath;
use crate::typescript::Program;
use crate::workspace::RealPath;

const CONDITIONS: [&str; 4] = ["types", "import", "require", "node"];
const ENTRY_FIELDS: [&str; 4] = ["types", "typings", "module", "main"];
pub(super) const DEPENDENCY_FIELDS: [&str; 4] =
    ["dependencies", "devDependencies", "peerDependencies", "optionalDependencies"];
/// Those that may be named without `node:`. Node adds no more of them.
const NODE_MODULES: &str = "assert async_hooks buffer child_process cluster console constants crypto dgram \
    diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks process \
    punycode querystring readline repl stream string_decoder sys timers tls trace_events tty url util v8 vm wasi \
    worker_threads zlib";
const BUILD_FOLDERS: [&str; 4] = ["dist", "build", "lib", "out"];

impl Program {
    /// The folder and the content of the `package.json` that governs `path`.
    pub(crate) fn package_of(&self, path: &FilePath) -> Option<(FilePath, Arc<Value>)> {
        self.package_above(&folder_of(path))
    }

    /// Whether a bare specifier names something that is no part of the project, installed or not.
    pub(crate) fn is_dependency(&self, from: &FilePath, specifier: &str) -> bool {
        let name = paths::split_package(specifier).0;
        let folder = folder_of(from);
        match self.package_folder(&folder, name) {
            Some(folder) => !folder.is_in_project(),
            None => name.contains(':') || self.requirement(&folder, name).is_some(),
        }
    }

    /// Whether a manifest above the file lists the package. One that is merely installed may go at any time.
    pub(crate) fn depends_on(&self, from: &FilePath, package: &str) -> bool {
        self.requirement(&folder_of(from), package).is_some()
    }

    /// Whether the specifier leads nowhere that we can see, so that a bundler's settings may lead it anywhere.
    /// So may the project's own, if they cannot be read.
    pub(crate) fn is_mystery(&self, from: &FilePath, specifier: &str) -> bool {
        let located = || self.locate(from, specifier);
        !paths::is_relative(specifier)
            && !is_built_in(specifier)
            && (located().is_none() && !self.is_dependency(from, specifier)
                || located().is_none_or(|it| !it.path.is_in_project())
                    && self.unread_settings(from).is_some())
    }

    /// Whether the specifier goes into a package by a path that its `exports` do not offer.
    pub(crate) fn is_encapsulated(&self, from: &FilePath, specifier: &str) -> bool {
        let (name, rest) = paths::split_package(specifier);
        let has_exports = |package: &FilePath| {
            self.json(&package.join("package.json")).is_some_and(|it| it.get("exports").is_some())
        };
        let package =
            self.package_folder(&folder_of(from), name).filter(|it| !rest.is_empty() && has_exports(it));
        package.is_some_and(|package| {
            self.pick(&package, |conditions| self.exported(&package, rest, conditions), &CONDITIONS).is_none()
        })
    }

    /// The files that a package of the project offers under a name without a wildcard.
    pub(crate) fn entry_points(&self, package: &FilePath) -> Vec<FilePath> {
        let Some(json) = self.json(&package.join("package.json")) else { return Vec::new() };
        let mut named: Vec<_> = ENTRY_FIELDS.iter().filter_map(|it| json[it].as_str()).collect();
        leaves(&json["exports"], None, &mut named);
        let files = named.into_iter().map(|it| paths::joined(package, it));
        let mut found: Vec<_> =
            files.filter_map(|it| self.source_of(package, &it).or_else(|| self.file_for(&it))).collect();
        found.sort();
        found.dedup();
        found
    }

    pub(super) fn in_packages(
        &self,
        folder: &FilePath,
        specifier: &str,
        custom: &[&str],
    ) -> Option<FilePath> {
        let conditions = [custom, &CONDITIONS].concat();
        if specifier.starts_with('#') {
            let (package, json) = self.package_above(folder)?;
            let (target, rest) = paths::best_match(json["imports"].as_object()?.iter(), specifier)?;
            let own =
                self.pick(&package, |conditions| expanded(&package, target, rest, conditions), &conditions);
            // It may also stand for another package.
            let mut others = Vec::new();
            leaves(target, Some(&conditions), &mut others);
            others.retain(|it| !it.starts_with(['.', '#']));
            return own.or_else(|| self.in_packages(&package, &others.first()?.replace('*', rest), custom));
        }
        let (name, rest) = paths::split_package(specifier);
        let within = |name: &str| self.in_package(&self.package_folder(folder, name)?, rest, &conditions);
        let own = within(name);
        if own.as_ref().is_some_and(|it| it.is_in_project() || it.extension().contains("ts")) {
            return own;
        }
        within(&format!("@types/{}", name.trim_start_matches('@').replace('/', "__"))).or(own)
    }

    /// Where the package `name` is, seen from `folder`.
    pub(super) fn package_folder(&self, folder: &FilePath, name: &str) -> Option<FilePath> {
        self.resolutions.package_folders.get(&(folder.clone(), name.into()), || {
            let itself =
                self.package_above(folder).filter(|it| it.1["name"] == name && it.1.get("exports").is_some());
            let installed = |above: FilePath| {
                let native = self.snapshot.root().join(above.join("node_modules").join(name).as_str());
                let real = native.is_dir().then(|| native.real().ok())??;
                Some(self.true_path(&FilePath::from_native(&real)?))
            };
            let found = itself.map(|it| it.0).or_else(|| self.folders_above(folder).find_map(installed));
            // The link to a package of the workspace may be missing, or lead to where it was before a move.
            let is_there =
                |it: &FilePath| !it.is_in_project() || it.is_empty() || self.snapshot.is_folder(it);
            match found.filter(is_there) {
                Some(copy) if !copy.is_in_project() => self.original_of(folder, name).or(Some(copy)),
                Some(own) => Some(own),
                None => self
                    .original_of(folder, name)
                    .or_else(|| self.own_package(name).filter(|_| folder.is_in_project())),
            }
        })
    }

    /// The names under which other packages of the project depend on the one in `package`.
    pub(super) fn aliases_of(&self, package: &FilePath) -> Arc<[String]> {
        self.resolutions.package_aliases.get(package, || {
            let mut names = Vec::new();
            for file in self.settings_files().iter().filter(|it| it.file_name() == "package.json") {
                let Some(json) = self.json(file) else { continue };
                let listed = DEPENDENCY_FIELDS.iter().filter_map(|it| json[it].as_object()).flatten();
                let local = listed.filter(|(_, range)| range.as_str().is_some_and(|it| it.contains(':')));
                let is_it =
                    |name: &&String| self.original_of(&folder_of(file), name).as_ref() == Some(package);
                names.extend(local.map(|(name, _)| name).filter(is_it).cloned());
            }
            names.into()
        })
    }

    /// The package of the project that a manifest asks for under `name`. What is installed may be a copy of it.
    fn original_of(&self, folder: &FilePath, name: &str) -> Option<FilePath> {
        let (home, range) = folder.is_in_project().then(|| self.requirement(folder, name)).flatten()?;
        match range.split_once(':')? {
            ("workspace", path) if paths::is_relative(path) => Some(paths::joined(&home, path)),
            ("workspace", range) => self.own_package(range.rsplit_once('@').map_or(name, |(name, _)| name)),
            ("file" | "link" | "portal", path) => Some(self.true_path(&paths::joined(&home, path))),
            _ => None,
        }
        .filter(|it| it.is_in_project() && self.snapshot.is_file(&it.join("package.json")))
    }

    /// The folder of the nearest manifest that depends on `name`, and what it asks for.
    fn requirement(&self, folder: &FilePath, name: &str) -> Option<(FilePath, String)> {
        self.folders_above(folder).find_map(|home| {
            let json = self.json(&home.join("package.json"))?;
            let range = DEPENDENCY_FIELDS.iter().find_map(|it| json[it].get(name))?;
            Some((home, range.as_str().unwrap_or_default().to_owned()))
        })
    }

    /// The file that a folder stands for.
    pub(super) fn entry_of(&self, folder: &FilePath) -> Option<FilePath> {
        let index = |folder: &FilePath| self.with_ending(&folder.join("index"));
        let named = self.json(&folder.join("package.json")).and_then(|json| {
            let fields = ENTRY_FIELDS.iter().flat_map(|it| strings(json.get(it)));
            fields.map(|it| paths::joined(folder, it)).find_map(|it| {
                self.source_of(folder, &it).or_else(|| self.with_ending(&it)).or_else(|| index(&it))
            })
        });
        named.or_else(|| index(folder))
    }

    fn package_above(&self, folder: &FilePath) -> Option<(FilePath, Arc<Value>)> {
        self.folders_above(folder).find_map(|it| Some((it.clone(), self.json(&it.join("package.json"))?)))
    }

    fn own_package(&self, name: &str) -> Option<FilePath> {
        let is_it = |file: &&FilePath| {
            file.file_name() == "package.json" && self.json(file).is_some_and(|it| it["name"] == name)
        };
        self.settings_files().iter().find(is_it).map(folder_of)
    }

    fn in_package(&self, package: &FilePath, rest: &str, conditions: &[&str]) -> Option<FilePath> {
        let exported = self.pick(package, |conditions| self.exported(package, rest, conditions), conditions);
        exported.or_else(|| self.versioned(package, rest)).or_else(|| match rest {
            "" => self.entry_of(package).or_else(|| self.file_for(&package.join("src/index"))),
            _ => {
                let path = paths::joined(package, rest);
                self.source_of(package, &path).or_else(|| self.file_for(&path))
            }
        })
    }

    /// By `typesVersions`, taking its first range for the one that applies.
    fn versioned(&self, package: &FilePath, rest: &str) -> Option<FilePath> {
        let json = self.json(&package.join("package.json")).filter(|_| !rest.is_empty())?;
        let (_, patterns) = json["typesVersions"].as_object()?.iter().find(|it| !it.0.starts_with('<'))?;
        let (targets, star) = paths::best_match(patterns.as_object()?.iter(), rest)?;
        strings(Some(targets))
            .map(|it| paths::joined(package, &it.replace('*', star)))
            .find_map(|it| self.source_of(package, &it).or_else(|| self.file_for(&it)))
    }

    /// What `exports` gives for the subpath `rest`, in its order.
    pub(super) fn exported(
        &self,
        package: &FilePath,
        rest: &str,
        conditions: Option<&[&str]>,
    ) -> Vec<FilePath> {
        let Some(json) = self.json(&package.join("package.json")) else { return Vec::new() };
        let subpath = if rest.is_empty() { ".".to_owned() } else { format!("./{rest}") };
        let target = match json["exports"].as_object().filter(|it| it.keys().any(|it| it.starts_with('.'))) {
            Some(subpaths) => paths::best_match(subpaths.iter(), &subpath),
            None => rest.is_empty().then_some((&json["exports"], "")),
        };
        target.map(|(target, star)| expanded(package, target, star, conditions)).unwrap_or_default()
    }

    /// The first of the targets that exists, or a source among those of any condition.
    fn pick(
        &self,
        package: &FilePath,
        targets: impl Fn(Option<&[&str]>) -> Vec<FilePath>,
        conditions: &[&str],
    ) -> Option<FilePath> {
        let chosen = targets(Some(conditions));
        let is_source = |it: &FilePath| matches!(paths::split_ending(it).1, ".ts" | ".tsx" | ".mts" | ".cts");
        let source =
            |it: &FilePath| self.with_ending(it).filter(is_source).or_else(|| self.source_of(package, it));
        let own = package.is_in_project().then(|| chosen.iter().chain(&targets(None)).find_map(source));
        // The compiler goes on to the next condition until one has types.
        let files = || chosen.iter().filter_map(|it| self.with_ending(it));
        own.flatten()
            .or_else(|| files().find(|file| file.extension().contains("ts")))
            .or_else(|| files().next())
    }

    /// The file of the project from which `built` is made.
    pub(super) fn source_of(&self, package: &FilePath, built: &FilePath) -> Option<FilePath> {
        let inside = built.below(package).filter(|_| package.is_in_project())?;
        let configs = self.configs_in(package);
        let by_config = configs.iter().flat_map(|config| {
            let rests = config.out_dirs.iter().filter_map(|it| built.below(it));
            rests.map(|rest| (config.root_dir.clone(), rest))
        });
        // Bundlers add a folder for each format: `dist/esm/index.js`.
        let first = inside.split_once('/').filter(|it| BUILD_FOLDERS.contains(&it.0)).map(|it| it.1);
        let second = first.and_then(|it| it.split_once('/')).map(|it| it.1);
        let is_written_by_hand = |it: &FilePath| matches!(paths::split_ending(it).1, ".ts" | ".tsx");
        if self.with_ending(built).is_some_and(|it| is_written_by_hand(&it)) {
            return None;
        }
        let by_habit = first.into_iter().chain(second).map(|rest| (Some(package.join("src")), rest));
        by_config.chain(by_habit).find_map(|(root, rest)| {
            let roots = root.map_or_else(|| vec![package.join("src"), package.clone()], |it| vec![it]);
            roots.iter().find_map(|root| self.with_ending(&root.join(paths::split_ending(rest).0)))
        })
    }
}

pub(crate) fn is_built_in(specifier: &str) -> bool {
    specifier.starts_with("node:")
        || NODE_MODULES.split(' ').any(|it| it == paths::split_package(specifier).0)
}

fn expanded(package: &FilePath, target: &Value, star: &str, conditions: Option<&[&str]>) -> Vec<FilePath> {
    let mut found = Vec::new();
    leaves(target, conditions, &mut found);
    found.iter().map(|it| paths::joined(package, &it.replace('*', star))).collect()
}

/// The paths in a target of `exports` or `imports` that `conditions` select; without conditions, all.
pub(crate) fn leaves<'a>(target: &'a Value, conditions: Option<&[&str]>, found: &mut Vec<&'a str>) {
    match target {
        Value::String(path) => found.push(path),
        Value::Array(several) => several.iter().for_each(|it| leaves(it, conditions, found)),
        Value::Object(branches) => {
            let holds = |name: &str| name == "default" || conditions.is_none_or(|it| it.contains(&name));
            branches.iter().filter(|it| holds(it.0)).for_each(|it| leaves(it.1, conditions, found));
        }
        _ => {}
    }
}
