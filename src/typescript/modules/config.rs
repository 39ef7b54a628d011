//! What `tsconfig.json` and its kin say.

use std::sync::Arc;

use serde_json::{Map, Value};

use super::paths::{self, folder_of};
use crate::text::FilePath;
use crate::typescript::{Module, Program};

/// One configuration with all that it extends. Its paths are those of the workspace.
#[derive(Clone, Default)]
pub(crate) struct Config {
    options: Map<String, Value>,
    pub(crate) base_url: Option<FilePath>,
    aliases: Vec<(String, Vec<String>)>,
    /// The folder of the file that sets `paths`.
    alias_folder: FilePath,
    pub(super) root_dirs: Vec<FilePath>,
    pub(super) out_dirs: Vec<FilePath>,
    pub(super) root_dir: Option<FilePath>,
    /// What `files` and `include` name, up to their first wildcard.
    included: Option<Vec<FilePath>>,
    references: Vec<FilePath>,
    pub(crate) file: FilePath,
    /// That file, and those that it extends.
    bases: Vec<FilePath>,
}

impl Config {
    /// Whether a compiler option is on. Those that `strict` stands for follow it.
    pub(crate) fn is_on(&self, option: &str) -> bool {
        let is_strict = option.starts_with("strict")
            || matches!(option, "noImplicitAny" | "noImplicitThis" | "useUnknownInCatchVariables");
        let flag = |name: &str| self.options.get(name).and_then(Value::as_bool);
        // Since TypeScript 6, `strict` is on unless it is turned off.
        flag(option).unwrap_or_else(|| is_strict && flag("strict").unwrap_or(true))
    }

    pub(super) fn sets(&self, option: &str) -> bool {
        self.options.get(option).is_some_and(|it| !it.is_null())
    }

    pub(crate) fn text(&self, option: &str) -> Option<&str> {
        self.options.get(option)?.as_str()
    }

    pub(crate) fn list(&self, option: &str) -> impl Iterator<Item = &str> {
        strings(self.options.get(option))
    }

    /// Each pattern of `paths` with the patterns of the files that it stands for.
    pub(crate) fn aliases(&self) -> impl Iterator<Item = (&String, impl Iterator<Item = FilePath>)> {
        let base = self.base_url.as_ref().unwrap_or(&self.alias_folder);
        self.aliases
            .iter()
            .map(move |(pattern, targets)| (pattern, targets.iter().map(|it| self.path(base, it))))
    }

    /// A configuration without `include` leaves the folders that have their own to those.
    pub(super) fn shares_files_with(&self, other: &Self) -> bool {
        let reaches = |one: &Self, other: &Self| {
            other.included.is_some() && one.included.iter().flatten().any(|start| other.includes(start))
        };
        let is_whole = self.included.is_none() || other.included.is_none();
        is_whole && self.file.parent() == other.file.parent() || reaches(self, other) || reaches(other, self)
    }

    fn includes(&self, path: &FilePath) -> bool {
        let is_within = |folder: &FilePath| path == folder || path.below(folder).is_some();
        self.included
            .as_ref()
            .map_or_else(|| is_within(&folder_of(&self.file)), |it| it.iter().any(is_within))
    }

    fn path(&self, folder: &FilePath, spelled: &str) -> FilePath {
        match spelled.strip_prefix("${configDir}") {
            Some(rest) => paths::joined(&folder_of(&self.file), &format!(".{rest}")),
            None => paths::joined(folder, spelled),
        }
    }

    /// Lays the file over what has been read so far.
    fn read(&mut self, file: &FilePath, json: Option<&Value>) {
        self.bases.push(file.clone());
        let Some(json) = json else { return };
        let folder = folder_of(file);
        for (name, value) in json["compilerOptions"].as_object().into_iter().flatten() {
            let folders = || strings(Some(value)).map(|it| self.path(&folder, it));
            match name.as_str() {
                "baseUrl" => self.base_url = folders().last(),
                "rootDir" => self.root_dir = folders().last(),
                "rootDirs" => self.root_dirs = folders().collect(),
                "outDir" | "declarationDir" => self.out_dirs.extend(folders().collect::<Vec<_>>()),
                "paths" => {
                    let entries = value.as_object().into_iter().flatten();
                    let owned = |targets| strings(Some(targets)).map(str::to_owned).collect();
                    self.aliases =
                        entries.map(|(pattern, targets)| (pattern.clone(), owned(targets))).collect();
                    self.alias_folder = folder.clone();
                }
                _ => drop(self.options.insert(name.clone(), value.clone())),
            }
        }
        if json.get("files").or(json.get("include")).is_some() {
            let patterns = strings(json.get("files")).chain(strings(json.get("include")));
            let starts = patterns
                .map(|it| it.split_once('*').map_or(it, |it| it.0.rsplit_once('/').unzip().0.unwrap_or(".")));
            self.included = Some(starts.map(|it| self.path(&folder, it)).collect());
        }
        let references =
            json["references"].as_array().into_iter().flatten().filter_map(|it| it["path"].as_str());
        let file_of =
            |path: FilePath| if path.extension() == "json" { path } else { path.join("tsconfig.json") };
        self.references = references.map(|it| file_of(paths::joined(&folder, it))).collect();
    }
}

impl Program {
    /// The configuration that compiles the module.
    pub(crate) fn config(&self, module: &Module) -> Arc<Config> {
        self.configs_for(module.path()).into_iter().next().unwrap_or_default()
    }

    /// Those that may apply to a file, likeliest first. Tests and scripts often lie outside every `include`.
    pub(crate) fn configs_for(&self, path: &FilePath) -> Vec<Arc<Config>> {
        if !path.is_in_project() {
            return Vec::new();
        }
        let mut configs: Vec<_> =
            self.folders_above(&folder_of(path)).flat_map(|it| self.configs_in(&it).to_vec()).collect();
        if let Some(index) = configs.iter().position(|it| it.includes(path)) {
            configs[..=index].rotate_right(1);
        }
        configs
    }

    /// Those in any folder of the project.
    pub(crate) fn all_configs(&self) -> Vec<Arc<Config>> {
        let mut folders: Vec<_> = self
            .settings_files()
            .iter()
            .filter(|it| it.file_name() != "package.json")
            .map(folder_of)
            .collect();
        folders.dedup();
        folders.iter().flat_map(|it| self.configs_in(it).to_vec()).collect()
    }

    /// Each `package.json`, `tsconfig*.json` and `jsconfig.json` of the project.
    pub(crate) fn settings_files(&self) -> Arc<[FilePath]> {
        self.resolutions.settings_files.get(&(), || {
            let is_settings = |name: &str| {
                name == "package.json" || name.starts_with("tsconfig") || name == "jsconfig.json"
            };
            let files = self.snapshot.files_below(&FilePath::default()).into_iter();
            files.filter(|it| it.ends_with(".json") && is_settings(it.file_name())).collect()
        })
    }

    /// The configurations in `folder`, each after those that it refers to there.
    pub(super) fn configs_in(&self, folder: &FilePath) -> Arc<[Arc<Config>]> {
        self.resolutions.configs.get(folder, || {
            let read = |file| self.read_config(file);
            let names = ["tsconfig.json", "jsconfig.json", "tsconfig.build.json", "tsconfig.base.json"];
            let with_references = |config: Arc<Config>| {
                let is_own = |it: &&FilePath| it.file_name() != "tsconfig.json" || folder_of(it) == *folder;
                let referred: Vec<_> =
                    config.references.iter().filter(is_own).cloned().filter_map(read).collect();
                referred.into_iter().chain([config])
            };
            names.into_iter().filter_map(|it| read(folder.join(it))).flat_map(with_references).collect()
        })
    }

    /// Those under any name, whether or not another refers to them.
    pub(super) fn configs_with_aliases(&self) -> Arc<[Arc<Config>]> {
        self.resolutions.configs_with_aliases.get(&(), || {
            let files = self.settings_files();
            let configs = files
                .iter()
                .filter(|file| file.file_name() != "package.json")
                .filter_map(|file| self.read_config(file.clone()));
            configs.filter(|config| !config.aliases.is_empty()).collect()
        })
    }

    fn read_config(&self, file: FilePath) -> Option<Arc<Config>> {
        let mut config = Config { file: file.clone(), ..Config::default() };
        self.snapshot.is_file(&file).then(|| {
            self.with_bases(&file).iter().rev().for_each(|(file, json)| config.read(file, json.as_deref()));
            Arc::new(config)
        })
    }

    /// A file of JSON, which may hold comments and trailing commas.
    pub(crate) fn json(&self, file: &FilePath) -> Option<Arc<Value>> {
        self.resolutions.json.get(file, || {
            let file = self.true_path(file);
            let source = self.snapshot.is_file(&file).then(|| self.snapshot.read(&file).ok())??;
            parse_with_comments(source.text()).map(Arc::new)
        })
    }

    /// The settings above `path` that are there and cannot be read, so that a specifier in it may lead anywhere.
    pub(super) fn unread_settings(&self, path: &FilePath) -> Option<FilePath> {
        let folders = std::iter::successors(path.parent(), FilePath::parent);
        let own = folders
            .flat_map(|folder| ["tsconfig.json", "jsconfig.json", "package.json"].map(|it| folder.join(it)));
        let mut files = own.chain(self.configs_for(path).into_iter().flat_map(|it| it.bases.clone()));
        files.find(|it| self.snapshot.is_file(it) && self.json(it).is_none())
    }

    /// The file and all that it extends, each once, and before those that it overrides.
    fn with_bases(&self, file: &FilePath) -> Vec<(FilePath, Option<Arc<Value>>)> {
        let (mut found, mut pending) = (Vec::<(FilePath, _)>::new(), vec![file.clone()]);
        while let Some(file) = pending.pop() {
            if found.iter().all(|(known, _)| *known != file) {
                let json = self.json(&file);
                let bases = strings(json.as_ref().and_then(|it| it.get("extends")));
                pending.extend(bases.filter_map(|it| self.extended(&folder_of(&file), it)));
                found.push((file, json));
            }
        }
        found
    }

    fn extended(&self, folder: &FilePath, specifier: &str) -> Option<FilePath> {
        let path = if paths::is_relative(specifier) {
            paths::joined(folder, specifier)
        } else {
            let (name, rest) = paths::split_package(specifier);
            let package = self.package_folder(folder, name)?;
            let exported = self.exported(&package, rest, Some(&["require", "node"])).into_iter().next();
            exported.unwrap_or_else(|| paths::joined(&package, rest))
        };
        let candidates = [path.clone(), FilePath::new(&format!("{path}.json")), path.join("tsconfig.json")];
        candidates.into_iter().find(|it| self.snapshot.is_file(&self.true_path(it)))
    }
}

/// A string, or those in a list.
pub(super) fn strings(value: Option<&Value>) -> impl Iterator<Item = &str> {
    let items = value.map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
    items.into_iter().flatten().filter_map(Value::as_str)
}

/// No more lenient than the compiler: settings that it rejects are a doubt, and not a guess.
fn parse_with_comments(text: &str) -> Option<Value> {
    let options = jsonc_parser::ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..Default::default()
    };
    // An empty file gives `None`.
    jsonc_parser::parse_to_serde_value(text, &options).ok()?
}

#[cfg(test)]
mod tests {
    use super::parse_with_comments;

    #[test]
    fn comments_and_trailing_commas_go_and_strings_stay() {
        let text = r#"{"a": ["src/**/*", "\\", "\"//",], /* b */ "c": 1, // d
}"#;
        assert_eq!(
            parse_with_comments(text),
            Some(serde_json::json!({"a": ["src/**/*", "\\", "\"//"], "c": 1}))
        );
        assert_eq!(["", "{a: 1}", r#"{"a": 1 "b": 2}"#, "{"].map(parse_with_comments), [const { None }; 4]);
    }
}
