//! Finds the root of the project around a file or a folder.

use std::path::Path;

/// Files that stand in the root of a project.
pub(crate) const PROJECT_FILES: [&str; 5] =
    ["resect.toml", "pyproject.toml", "setup.py", "setup.cfg", "package.json"];

/// The folder with resect's settings or the repository, whichever is nearer; or else the project that another
/// settings file marks; or else the folder that holds the outermost package. An installed library has none.
pub(crate) fn root_around(path: &Path) -> Option<&Path> {
    if path.iter().any(|part| part == "site-packages" || part == "dist-packages" || part == "node_modules") {
        return None;
    }
    let home = std::env::home_dir();
    let folders = || path.ancestors().filter(|folder| folder.is_dir());
    // A repository of the whole home folder holds settings, not a program.
    let marked = |marks: &[&str]| {
        let mut below_home = folders().take_while(|&folder| Some(folder) != home.as_deref());
        below_home.find(|folder| marks.iter().any(|mark| folder.join(mark).exists()))
    };
    marked(&["resect.toml", ".git", ".hg"])
        .or_else(|| marked(&["pnpm-workspace.yaml", "package-lock.json", "yarn.lock"]))
        .or_else(|| marked(&PROJECT_FILES))
        .or_else(|| marked(&["tsconfig.json", "jsconfig.json"]))
        .or_else(|| folders().find(|folder| !folder.join("__init__.py").exists()))
}

/// References outside a root that `--path` has set are missed without a trace.
pub(crate) fn narrow_root_warning(root: &Path) -> Option<String> {
    let holds = |folder: &Path, names: &[&str]| names.iter().any(|name| folder.join(name).exists());
    let is_project = |folder: &&Path| holds(folder, &PROJECT_FILES);
    let is_own = |folder: &&Path| holds(folder, &[".git"]);
    let has_workspaces = |folder: &&Path| {
        let manifest = std::fs::read_to_string(folder.join("package.json")).unwrap_or_default();
        holds(folder, &["pnpm-workspace.yaml"]) || manifest.contains("\"workspaces\"")
    };
    let monorepo = root.ancestors().find(has_workspaces).filter(|_| holds(root, &["package.json"]));
    if is_project(&root) && monorepo.is_none() || is_own(&root) {
        return None;
    }
    let above_packages = root.ancestors().find(|folder| !holds(folder, &["__init__.py"]));
    let wider = monorepo
        .or_else(|| root.ancestors().find(is_project))
        .or(above_packages)
        .filter(|wider| *wider != root)?;
    let wider = wider.display();
    Some(format!("the root is only a part of {wider}, and the rest was not searched; pass `--path {wider}`"))
}
