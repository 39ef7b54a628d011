//! Finds the project's virtual or conda environment, and the packages in it.

use std::path::{Path, PathBuf};

use ruff_python_ast::PythonVersion;

use super::files::parse_ini;
use super::version;
use crate::workspace::{ENVIRONMENT_MARKERS, SettingsReader};

#[derive(Default)]
pub(super) struct Installation {
    pub(super) version: Option<PythonVersion>,
    /// Absolute, as are the others.
    pub(super) prefix: Option<PathBuf>,
    pub(super) libraries: Vec<PathBuf>,
    /// The project's own folders that `.pth` files put on the import path.
    pub(super) editable: Vec<PathBuf>,
}

impl Installation {
    /// An environment in the project outranks an `active` one elsewhere, which may be another project's.
    pub(super) fn find(reader: &SettingsReader, active: &[PathBuf]) -> Option<Self> {
        let active = active.iter().filter(|it| !it.as_os_str().is_empty()).filter_map(|it| reader.folder(it));
        let (inside, outside): (Vec<_>, Vec<_>) = active.partition(|it| it.starts_with(reader.root()));
        let mut names = reader.names_in("");
        names.retain(|name| reader.root().join(name).is_dir());
        names.sort_by_key(|name| (name != ".venv", name != "venv"));
        names.push(String::new());
        let is_environment =
            |name: &&String| ENVIRONMENT_MARKERS.iter().any(|marker| reader.holds(name, marker));
        let local = names.iter().filter(is_environment).filter_map(|name| reader.folder(name));
        inside.into_iter().chain(local).chain(outside).find_map(|prefix| Self::at(reader, &prefix))
    }

    fn at(reader: &SettingsReader, prefix: &Path) -> Option<Self> {
        let settings = parse_ini(&reader.text(prefix.join("pyvenv.cfg")).unwrap_or_default());
        let setting = |key: &str| settings.get(key)?.as_str();
        let stated = ["version", "version_info"].into_iter().find_map(|key| version::leading(setting(key)?));
        let stated = stated.or_else(|| conda_version(reader, prefix));
        let mut found = site_packages(reader, prefix, stated);
        let version = stated.or(found.first()?.0);
        if setting("include_system_site_packages").is_some_and(|it| it.eq_ignore_ascii_case("true")) {
            // `home` holds the interpreter: in `bin`, or on Windows in the prefix itself.
            let bases = setting("home").into_iter().flat_map(|home| Path::new(home).ancestors().take(2));
            found.extend(bases.flat_map(|base| site_packages(reader, base, version)));
        }
        let mut installation = Self { version, prefix: Some(prefix.to_owned()), ..Self::default() };
        for (_, folder) in found {
            installation.add_site(reader, folder);
        }
        Some(installation)
    }

    /// As Python's `site` does: each line of a `.pth` file that names a folder adds it.
    fn add_site(&mut self, reader: &SettingsReader, site: PathBuf) {
        if self.libraries.contains(&site) {
            return;
        }
        self.libraries.push(site.clone());
        let names = reader.names_in(&site).into_iter().filter(|name| name.ends_with(".pth"));
        for text in names.filter_map(|name| reader.text(site.join(name))) {
            let paths = text
                .lines()
                .map(str::trim_end)
                .filter(|it| !it.starts_with('#') && !it.starts_with("import "));
            for folder in paths.filter_map(|path| reader.folder(site.join(path))) {
                if folder.starts_with(reader.root()) && !folder.starts_with(&site) {
                    self.editable.push(folder);
                } else if !reader.root().starts_with(&folder) && !self.libraries.contains(&folder) {
                    self.libraries.push(folder);
                }
            }
        }
    }
}

/// Each with the version in its path. Folders of another version than `wanted` are left out.
fn site_packages(
    reader: &SettingsReader,
    prefix: &Path,
    wanted: Option<PythonVersion>,
) -> Vec<(Option<PythonVersion>, PathBuf)> {
    let mut found = Vec::new();
    for lib in ["lib", "lib64"].map(|lib| prefix.join(lib)) {
        for name in reader.names_in(&lib) {
            let version =
                name.strip_prefix("python").or(name.strip_prefix("pypy")).and_then(version::leading);
            if version.is_some() && (wanted.is_none() || version == wanted) {
                found.extend(reader.folder(lib.join(name).join("site-packages")).map(|it| (version, it)));
            }
        }
    }
    found.extend(reader.folder(prefix.join("Lib/site-packages")).map(|it| (None, it)));
    found
}

fn conda_version(reader: &SettingsReader, prefix: &Path) -> Option<PythonVersion> {
    let packages = reader.names_in(prefix.join("conda-meta"));
    packages.iter().find_map(|name| version::leading(name.strip_prefix("python-")?))
}
