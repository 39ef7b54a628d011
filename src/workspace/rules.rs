//! Which files are not the project's: environments, tools' folders, and what git is told to ignore.
//!
//! An ignored file counts all the same if git tracks it, or if it is a module among other sources.

use std::fs::FileType;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::settings::read_text;
use super::tracked::Tracked;
use super::{FileKind, PROJECT_FILES};
use crate::text::FilePath;

pub(super) const IGNORE_FILE: &str = ".gitignore";

/// A folder that holds one of these is an environment, whatever it is called.
pub(crate) const ENVIRONMENT_MARKERS: [&str; 2] = ["pyvenv.cfg", "conda-meta"];

/// Ignored folders of these names hold what a tool has made, even among sources.
const OUTPUT_FOLDERS: [&str; 9] =
    ["_build", "build", "coverage", "dist", "out", "static", "target", "tmp", "vendor"];

/// What applies in one folder.
#[derive(Clone, Default)]
pub(super) struct Rules {
    /// The ignore files, innermost first.
    innermost: Option<Arc<Layer>>,
    tracked: Option<Arc<Tracked>>,
    /// Inside an ignored folder: the modules that count there.
    in_ignored: Option<Languages>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Standing {
    Listed,
    /// Listed although git ignores it. In a folder, only tracked files and the modules of these languages count.
    Ignored(Languages),
    Unlisted,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Languages {
    python: bool,
    typescript: bool,
}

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
        let rules =
            files.iter().rev().fold(Self::default().in_repository(top, earlier), |rules, (folder, file)| {
                rules.with(folder, file, earlier)
            });
        // A project that its surroundings ignore, as a home folder under git does, stands alone.
        let is_ignored =
            between().take_while(|folder| *folder != top).any(|folder| rules.ignores(folder, true));
        if is_ignored { Self::default() } else { rules }
    }

    /// These rules, where `top` is the top of the working tree.
    pub(super) fn in_repository(self, top: &Path, earlier: &Self) -> Self {
        Self { tracked: Some(Tracked::of(top, earlier.tracked.as_ref())), ..self }
    }

    pub(super) fn tracked(&self) -> Option<&Tracked> {
        self.tracked.as_deref()
    }

    /// What a folder of this standing inherits.
    pub(super) fn inside(&self, standing: Standing) -> Self {
        let in_ignored = if let Standing::Ignored(languages) = standing { Some(languages) } else { None };
        Self { in_ignored, ..self.clone() }
    }

    /// For each of the entries of `folder`.
    pub(super) fn standings(
        &self,
        folder: &Path,
        is_root: bool,
        entries: &[(String, FileType)],
    ) -> Vec<Standing> {
        let is_tracked =
            |name: &str, is_folder| self.tracked().is_some_and(|it| it.holds(&folder.join(name), is_folder));
        let is_ignored = |(name, kind): &(String, FileType)| {
            let matches = self.in_ignored.is_some()
                || self.innermost.is_some() && self.ignores(&folder.join(name), kind.is_dir());
            matches && (kind.is_dir() || !is_tracked(name, false))
        };
        let ignored: Vec<_> = entries.iter().map(|it| !is_foreign(&it.0) && is_ignored(it)).collect();
        let holds = |name: &str| entries.iter().any(|it| it.0 == name);
        let has_sources = |kind| {
            let mut kept = entries.iter().zip(&ignored).filter(|(_, is_ignored)| !**is_ignored);
            is_root || kept.any(|((name, _), _)| FileKind::of(&FilePath::new(name)) == Some(kind))
        };
        let mut sources = self.in_ignored.filter(|it| *it != Languages::default());
        let standing = |((name, kind), &is_ignored): (&(String, FileType), &bool)| {
            if !is_ignored {
                return if is_foreign(name) { Standing::Unlisted } else { Standing::Listed };
            }
            let languages = *sources.get_or_insert_with(|| Languages {
                python: has_sources(FileKind::Python),
                typescript: has_sources(FileKind::TypeScript),
            });
            let is_source = match FileKind::of(&FilePath::new(name)) {
                _ if name.starts_with('.') => false,
                // Beside a project's settings, an ignored folder is where its tools write.
                _ if kind.is_dir() => {
                    languages != Languages::default()
                        && !is_root
                        && !OUTPUT_FOLDERS.contains(&name.as_str())
                        && !PROJECT_FILES.into_iter().any(holds)
                }
                Some(FileKind::Python) => languages.python,
                Some(FileKind::TypeScript) => languages.typescript && !is_compiled(name, holds),
                _ => false,
            };
            match () {
                () if is_source => Standing::Ignored(languages),
                () if kind.is_dir() && is_tracked(name, true) => Standing::Ignored(Languages::default()),
                () => Standing::Unlisted,
            }
        };
        entries.iter().zip(&ignored).map(standing).collect()
    }

    /// These rules and those of `file`. If `earlier` has the same, they are shared, and so compare equal.
    pub(super) fn with(&self, folder: &Path, file: &Path, earlier: &Self) -> Self {
        let Some(text) = read_text(file) else { return self.clone() };
        let is_same = |layer: &&Arc<Layer>| {
            layer.outer == *self && layer.patterns.path() == folder && layer.text == text
        };
        if let Some(layer) = earlier.layers().find(is_same) {
            return Self { innermost: Some(layer.clone()), ..self.clone() };
        }
        let mut builder = GitignoreBuilder::new(folder);
        for line in text.lines() {
            // Git too passes over a pattern that it cannot read.
            builder.add_line(None, line).ok();
        }
        match builder.build() {
            Ok(patterns) => Self {
                innermost: Some(Arc::new(Layer { text, patterns, outer: self.clone() })),
                ..self.clone()
            },
            Err(_) => self.clone(),
        }
    }

    fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let layers =
            self.layers().filter(|layer| layer.patterns.path().as_os_str().len() < path.as_os_str().len());
        let mut verdicts = layers.map(|layer| layer.patterns.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }

    fn layers(&self) -> impl Iterator<Item = &Arc<Layer>> {
        std::iter::successors(self.innermost.as_ref(), |layer| layer.outer.innermost.as_ref())
    }
}

impl PartialEq for Rules {
    fn eq(&self, other: &Self) -> bool {
        let [own, other] = [self, other].map(|it| {
            (it.innermost.as_ref().map(Arc::as_ptr), it.tracked.as_ref().map(Arc::as_ptr), it.in_ignored)
        });
        own == other
    }
}

/// Whether a compiler or a minifier has made the file of another beside it.
fn is_compiled(name: &str, is_beside: impl Fn(&str) -> bool) -> bool {
    let endings = [".d.ts", ".d.mts", ".d.cts", ".js", ".jsx", ".mjs", ".cjs"];
    let stem = endings.iter().find_map(|it| name.strip_suffix(it));
    stem.is_some_and(|stem| {
        stem.ends_with(".min")
            || [".ts", ".tsx", ".mts", ".cts"].iter().any(|it| is_beside(&[stem, it].concat()))
    })
}
