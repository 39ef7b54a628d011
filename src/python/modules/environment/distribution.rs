//! What the packaging settings in one folder install: those of the root, or of a member of a workspace.

use toml::Value;

use super::files::ProjectFiles;
use super::roots;
use crate::text::FilePath;
use crate::workspace::Snapshot;

pub(in crate::python::modules) const PACKAGING_FILES: [&str; 3] = ["pyproject.toml", "setup.cfg", "setup.py"];

const NAMES: [(&str, &str); 4] = [
    ("pyproject.toml", "project.name"),
    ("pyproject.toml", "tool.poetry.name"),
    ("setup.cfg", "metadata.name"),
    ("setup.py", "name"),
];

const MODULE_LISTS: [(&str, &str); 3] = [
    ("pyproject.toml", "tool.setuptools.py-modules"),
    ("setup.cfg", "options.py-modules"),
    ("setup.py", "py_modules"),
];

pub(in crate::python::modules) struct Distribution {
    /// The folders whose packages it installs.
    pub(in crate::python::modules) roots: Vec<FilePath>,
    pub(in crate::python::modules) mounts: Vec<Mount>,
    /// The top-level names that it is known to install.
    pub(in crate::python::modules) names: Vec<String>,
    /// Whether it is built into a package for others, rather than only listing what an application needs.
    pub(in crate::python::modules) is_built: bool,
    /// Whether its settings cannot be read in full, so that its modules may have any name.
    pub(in crate::python::modules) is_open: bool,
}

/// A package whose folder has another name than the package, or lies outside its parent's.
pub(in crate::python::modules) struct Mount {
    /// Where the folder would be without that setting.
    pub(in crate::python::modules) point: FilePath,
    pub(in crate::python::modules) folder: FilePath,
}

impl Distribution {
    pub(in crate::python::modules) fn read(snapshot: &Snapshot, home: &FilePath) -> Option<Self> {
        let present = PACKAGING_FILES.map(|it| home.join(it)).into_iter().filter(|it| snapshot.is_file(it));
        let is_unreadable =
            present.map(|it| snapshot.read(&it).is_err()).reduce(|one, other| one || other)?;
        let text = |file: &str| {
            let path = Some(home.join(file)).filter(|it| snapshot.is_file(it))?;
            Some(snapshot.read(&path).ok()?.text().to_owned())
        };
        let files = ProjectFiles::new(&text);
        let folder_at = |spelled: &str| snapshot.project_path(&home.join(spelled)).ok();

        let dirs = roots::package_dirs(&files);
        let is_faulty = files.faulty.get().is_some();
        let dirs: Vec<_> = dirs
            .iter()
            .filter_map(|(package, folder)| Some((package.as_str(), folder_at(folder)?)))
            .collect();
        let is_renamed = |(package, folder): &&(&str, FilePath)| {
            !package.is_empty() && !format!("/{folder}").ends_with(&format!("/{}", package.replace('.', "/")))
        };
        let mounts = dirs.iter().filter(is_renamed).map(|(package, folder)| Mount {
            point: usual_place(package, &dirs, home),
            folder: folder.clone(),
        });

        let mut roots: Vec<_> =
            roots::stated_by_tools(&files).iter().filter_map(|it| folder_at(it)).collect();
        if roots.is_empty() {
            let sources = home.join("src");
            roots.push(if snapshot.is_folder(&sources) { sources } else { home.clone() });
        }
        let own_name = NAMES.iter().find_map(|(file, key)| files.text(file, key));
        let listed = MODULE_LISTS.iter().flat_map(|(file, key)| files.list(file, key));
        let names = own_name.map(|it| it.to_lowercase().replace('-', "_")).into_iter();
        let is_computed = matches!(files.get("setup.py", "package_dir"), Some(Value::Boolean(_)));
        let is_off = |key| matches!(files.get("pyproject.toml", key), Some(Value::Boolean(false)));
        let is_built = (files.get("pyproject.toml", "build-system").is_some()
            || snapshot.is_file(&home.join("setup.py")))
            && !["tool.uv.package", "tool.poetry.package-mode"].into_iter().any(is_off);
        Some(Self {
            is_built: is_built || is_unreadable || is_faulty,
            roots,
            mounts: mounts.filter(|it| it.point != it.folder).collect(),
            names: names.chain(listed.map(str::to_owned)).collect(),
            is_open: is_unreadable || is_faulty || is_computed,
        })
    }
}

/// Where `package` would be by the entry for the nearest package above it.
fn usual_place(package: &str, dirs: &[(&str, FilePath)], home: &FilePath) -> FilePath {
    let above = dirs.iter().filter_map(|(outer, folder)| {
        let rest = if outer.is_empty() { package } else { package.strip_prefix(outer)?.strip_prefix('.')? };
        Some((folder, rest))
    });
    let (folder, rest) = above.min_by_key(|(_, rest)| rest.len()).unwrap_or((home, package));
    folder.join(&rest.replace('.', "/"))
}
