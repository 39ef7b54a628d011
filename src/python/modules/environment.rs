//! What the project says about itself, and where its libraries are. Reads files and runs nothing.

use ruff_python_ast::PythonVersion;

use crate::text::FilePath;
use crate::workspace::Snapshot;

pub(crate) struct Environment {
    /// The oldest Python that the code must run on.
    pub(crate) version: PythonVersion,
    /// Folders of the project that its settings put on the import path.
    pub(crate) roots: Vec<FilePath>,
    /// Absolute folders of installed packages.
    pub(crate) site_packages: Vec<FilePath>,
    pub(crate) line_length: usize,
}

impl Environment {
    pub(crate) fn detect(_snapshot: &Snapshot) -> Self {
        Self { version: PythonVersion::PY310, roots: Vec::new(), site_packages: Vec::new(), line_length: 88 }
    }
}
