//! What the project says about itself, and where its libraries are. Reads files and runs nothing.

mod distribution;
mod files;
mod installed;
mod own;
mod roots;
mod setup_script;
#[cfg(test)]
mod tests;
mod version;

use std::path::{Path, PathBuf};

use ruff_python_ast::PythonVersion;

pub(super) use self::distribution::{Distribution, PACKAGING_FILES};
use self::files::ProjectFiles;
use self::installed::Installation;
use self::own::OwnSettings;
use crate::report::Refusal;
use crate::text::FilePath;
use crate::workspace::{SettingsReader, Snapshot};

const DEFAULT_LINE_LENGTH: usize = 88;

/// Formatters come first: they decide where lines break, and linters only where they may not.
const LINE_LENGTHS: [(&str, &str); 14] = [
    (".ruff.toml", "line-length"),
    ("ruff.toml", "line-length"),
    ("pyproject.toml", "tool.ruff.line-length"),
    ("pyproject.toml", "tool.black.line-length"),
    (".isort.cfg", "settings.line-length"),
    (".isort.cfg", "isort.line-length"),
    ("pyproject.toml", "tool.isort.line-length"),
    ("setup.cfg", "isort.line-length"),
    ("tox.ini", "isort.line-length"),
    (".flake8", "flake8.max-line-length"),
    ("setup.cfg", "flake8.max-line-length"),
    ("tox.ini", "flake8.max-line-length"),
    ("setup.cfg", "pycodestyle.max-line-length"),
    ("tox.ini", "pycodestyle.max-line-length"),
];

const MYPY_SETTINGS: [(&str, &str); 4] =
    [("mypy.ini", "mypy"), (".mypy.ini", "mypy"), ("pyproject.toml", "tool.mypy"), ("setup.cfg", "mypy")];

#[derive(Clone)]
pub(crate) struct Environment {
    /// The oldest Python that the code must run on.
    pub(crate) version: PythonVersion,
    /// The same, but the latest if nothing states one: no code is blamed for a guess.
    pub(crate) known_version: PythonVersion,
    /// The folder of its virtual or conda environment.
    pub(crate) prefix: Option<PathBuf>,
    /// Folders below the root that the project's settings put on the import path.
    pub(crate) roots: Vec<FilePath>,
    /// Absolute folders of installed packages.
    pub(crate) site_packages: Vec<FilePath>,
    pub(crate) line_length: usize,
    /// Whether mypy is set to reject a function that lacks some.
    pub(crate) requires_annotations: bool,
    pub(crate) libraries: crate::libraries::python::Libraries,
    fault: Option<Refusal>,
}

impl Environment {
    pub(crate) fn detect(snapshot: &Snapshot) -> Self {
        snapshot.settings(|reader| {
            let active = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(std::env::var_os);
            Self::read(reader, &active.map(PathBuf::from).collect::<Vec<_>>())
        })
    }

    /// Refused if resect's own settings are faulty: without them it could miss references.
    pub(crate) fn require_valid(&self) -> Result<(), Refusal> {
        self.fault.clone().map_or(Ok(()), Err)
    }

    /// `active` are the environments that the shell has activated.
    fn read(reader: &SettingsReader, active: &[PathBuf]) -> Self {
        let text = |file: &str| reader.text(file);
        let files = ProjectFiles::new(&text);
        let (own, fault) = match OwnSettings::read(reader) {
            Ok(own) => (own, None),
            Err(fault) => (OwnSettings::default(), Some(fault)),
        };
        let installed = Installation::find(reader, active).unwrap_or_default();
        let stated = own.roots.into_iter().chain(roots::stated_by_tools(&files));
        let mut roots = Vec::new();
        for folder in stated.filter_map(|it| reader.folder(it)).chain(installed.editable) {
            let root = folder.strip_prefix(reader.root()).ok().and_then(FilePath::from_native);
            roots.extend(root.filter(|root| !root.is_empty() && !roots.contains(root)));
        }
        let by_tools = || LINE_LENGTHS.iter().find_map(|(file, key)| files.number(file, key));
        let version = version::required(&files).or(installed.version);
        let version = version.map(|it| it.clamp(PythonVersion::lowest(), PythonVersion::latest_preview()));
        Self {
            version: version.unwrap_or(PythonVersion::PY310),
            known_version: version.unwrap_or(PythonVersion::latest()),
            prefix: installed.prefix,
            roots,
            site_packages: installed
                .libraries
                .iter()
                .map(Path::new)
                .filter_map(FilePath::from_native)
                .collect(),
            line_length: own.line_length.or_else(by_tools).map_or(DEFAULT_LINE_LENGTH, |it| it.get().into()),
            requires_annotations: MYPY_SETTINGS.iter().any(|(file, table)| {
                ["strict", "disallow-untyped-defs", "disallow-incomplete-defs"]
                    .iter()
                    .any(|it| files.is_on(file, &format!("{table}.{it}")))
            }),
            libraries: crate::libraries::python::Libraries::read(reader),
            fault,
        }
    }
}
