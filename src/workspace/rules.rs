//! Which files are not the project's: environments, tools' folders, and what git is told to ignore.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::settings::read_text;

pub(super) const IGNORE_FILE: &str = ".gitignore";

/// A folder that holds one of these is an environment, whatever it is called.
pub(crate) const ENVIRONMENT_MARKERS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];

/// The ignore files that apply in one folder, innermost first.
#[derive(Clone, Default)]
pub(super) struct Rules(Option<Arc<Layer>>);

struct Layer {
    text: String,
    patterns: Gitignore,
    outer: Rules,
}

/// Names that only tools give. `venv`, `env` and `build` are not among them: packages have those too.
pub(crate) fn is_foreign(name: &str) -> bool {
    match name.strip_prefix('.') {
        Some("git" | "hg" | "svn" | "jj" | "bzr") => true,
        Some("venv" | "tox" | "nox" | "eggs" | "direnv" | "pixi" | "ipynb_checkpoints") => true,
        Some("mypy_cache" | "pytest_cache" | "ruff_cache" | "pytype" | "pyre" | "hypothesis") => true,
        _ => matches!(
            name,
            "site-packages" | "dist-packages" | "node_modules" | "__pycache__" | "__pypackages__"
        ),
    }
}

/// Whether holding `name` shows that `folder` is an environment, or setuptools' copy of the sources.
pub(super) fn marks_as_generated(folder: &Path, name: &str) -> bool {
    ENVIRONMENT_MARKERS.contains(&name) || (name.starts_with("bdist.") && folder.ends_with("build"))
}

impl Rules {
    /// What the repository around `root` says before the root's own `.gitignore` does.
    pub(super) fn above(root: &Path, earlier: &Self) -> Self {
        let Some(top) = root.ancestors().find(|folder| folder.join(".git").exists()) else {
            return Self::default();
        };
        let between = || root.ancestors().take_while(|folder| folder.starts_with(top));
        let mut files: Vec<(&Path, PathBuf)> =
            between().skip(1).map(|it| (it, it.join(IGNORE_FILE))).collect();
        files.push((top, top.join(".git/info/exclude")));
        let rules = files
            .iter()
            .rev()
            .fold(Self::default(), |rules, (folder, file)| rules.with(folder, file, earlier));
        // A project that its surroundings ignore, as a home folder under git does, stands alone.
        let is_ignored =
            between().take_while(|folder| *folder != top).any(|folder| rules.ignores(folder, true));
        if is_ignored { Self::default() } else { rules }
    }

    /// These rules and those of `file`. If `earlier` has the same, they are shared, and so compare equal.
    pub(super) fn with(&self, folder: &Path, file: &Path, earlier: &Self) -> Self {
        let Some(text) = read_text(file) else { return self.clone() };
        let is_same = |layer: &&Arc<Layer>| {
            layer.outer == *self && layer.patterns.path() == folder && layer.text == text
        };
        if let Some(layer) = earlier.layers().find(is_same) {
            return Self(Some(layer.clone()));
        }
        let mut builder = GitignoreBuilder::new(folder);
        for line in text.lines() {
            // Git too passes over a pattern that it cannot read.
            builder.add_line(None, line).ok();
        }
        match builder.build() {
            Ok(patterns) => Self(Some(Arc::new(Layer { text, patterns, outer: self.clone() }))),
            Err(_) => self.clone(),
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    pub(super) fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let layers =
            self.layers().filter(|layer| layer.patterns.path().as_os_str().len() < path.as_os_str().len());
        let mut verdicts = layers.map(|layer| layer.patterns.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    fn layers(&self) -> impl Iterator<Item = &Arc<Layer>> {
        std::iter::successors(self.0.as_ref(), |layer| layer.outer.0.as_ref())
    }
}

impl PartialEq for Rules {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }
}
