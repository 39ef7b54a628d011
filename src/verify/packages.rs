//! The npm packages of a project: their scripts, and which of them depend on a change.

use std::sync::Arc;

use serde_json::Value;

use super::change::Change;
use super::child::Job;
use super::tools::folders_above;
use crate::atoms::Programs;
use crate::text::FilePath;

#[derive(Clone)]
pub(super) struct Package {
    pub(super) folder: FilePath,
    /// Null if the folder has none.
    pub(super) manifest: Arc<Value>,
}

impl Package {
    pub(super) fn in_folder(programs: &Programs, folder: &FilePath) -> Self {
        Self {
            folder: folder.clone(),
            manifest: programs.typescript.json(&folder.join("package.json")).unwrap_or_default(),
        }
    }

    pub(super) fn all(programs: &Programs) -> Vec<Self> {
        let files = programs.typescript.settings_files();
        let folders = files.iter().filter(|it| it.file_name() == "package.json").filter_map(FilePath::parent);
        folders.map(|it| Self::in_folder(programs, &it)).collect()
    }

    /// The innermost one that holds `path`.
    pub(super) fn around<'a>(all: &'a [Self], path: &FilePath) -> Option<&'a Self> {
        folders_above(path).find_map(|folder| all.iter().find(|it| it.folder == folder))
    }

    pub(super) fn depends_on(&self, name: &str) -> bool {
        ["dependencies", "devDependencies", "peerDependencies"]
            .iter()
            .any(|it| self.manifest[it][name].is_string())
    }

    pub(super) fn script(&self, name: &str) -> Option<&str> {
        self.manifest["scripts"][name].as_str().filter(|it| !it.trim().is_empty())
    }

    /// Runs a script as a package manager does, with those before and after it, but installs nothing first.
    pub(super) fn job(&self, programs: &Programs, script: &str) -> Option<Job> {
        self.script(script)?;
        let names = [format!("pre{script}"), script.to_owned(), format!("post{script}")];
        let parts: Vec<_> =
            names.iter().filter_map(|it| self.script(it)).map(|it| format!("({it})")).collect();
        // With Plug'n'Play, only Yarn can find a package.
        let has_no_modules = folders_above(&self.folder.join("any"))
            .any(|it| programs.snapshot().is_file(&it.join(".pnp.cjs")));
        let job = match () {
            () if has_no_modules => Job::new("yarn").with(["run", script]),
            () => Job::in_shell(&parts.join(" && ")),
        };
        let field = |name: &str| self.manifest[name].as_str().unwrap_or_default();
        let job = job.setting("npm_lifecycle_event", script).setting("npm_package_name", field("name"));
        Some(Job { folder: self.folder.clone(), ..job.setting("npm_package_version", field("version")) })
    }

    /// The files that may import it by its name.
    pub(super) fn importers(&self, programs: &Programs) -> Vec<FilePath> {
        let Some(name) = self.manifest["name"].as_str() else { return Vec::new() };
        let word = name.rsplit(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or(name);
        let quoted = ['"', '\''].map(|quote| [format!("{quote}{name}{quote}"), format!("{quote}{name}/")]);
        let mut files = programs.typescript.files_mentioning(&[word]);
        files.retain(|path| {
            programs
                .snapshot()
                .read(path)
                .is_ok_and(|source| quoted.iter().flatten().any(|it| source.text().contains(it)))
        });
        files
    }
}

/// The packages with a changed file, and then those that depend on one of these, and so on.
pub(super) fn affected(change: &Change<'_>) -> Vec<Package> {
    let (all, mut found) = (Package::all(&change.before), Vec::<Package>::new());
    let mut pending: Vec<_> =
        change.paths().filter(|it| !it.is_python()).filter_map(|it| Package::around(&all, it)).collect();
    while let Some(package) = pending.pop() {
        if found.iter().any(|it| it.folder == package.folder) {
            continue;
        }
        found.push(package.clone());
        if let Some(name) = package.manifest["name"].as_str().filter(|_| all.len() > 1) {
            pending.extend(all.iter().filter(|it| it.depends_on(name)));
            pending
                .extend(package.importers(&change.before).iter().filter_map(|it| Package::around(&all, it)));
        }
    }
    found
}

/// The files that may load a changed one, and the manifests of the packages that depend on it.
pub(super) fn affected_files(change: &Change<'_>) -> Vec<FilePath> {
    let manifests = affected(change).into_iter().map(|it| it.folder.join("package.json"));
    change.reach().iter().cloned().chain(manifests).collect()
}
