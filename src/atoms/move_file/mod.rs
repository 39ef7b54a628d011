//! Moves or renames a module or a package; its own imports and every importer follow.

mod computed_paths;
mod globs;
mod links;
mod mentions;
pub(super) mod python;
mod spelled_paths;
pub(super) mod typescript;

use std::collections::BTreeSet;

use crate::plan::MoveFile;
use crate::report::{Code, Refusal};
use crate::text::FilePath;
use crate::workspace::Snapshot;

/// A file or a folder, and its new path.
#[derive(Clone)]
struct Relocation {
    from: FilePath,
    to: FilePath,
    is_folder: bool,
}

/// Why a file that nothing imports or names is uncertain.
const UNCLAIMED: &str =
    "nothing imports or names this file, so a tool or a framework may find it by its name or its place";
/// Why a test whose new name is none is uncertain.
const LOST_TEST: &str = "a test runner finds this file by its name, and may not find it by the new one";

impl Relocation {
    fn of(snapshot: &Snapshot, step: &MoveFile) -> Result<Self, Refusal> {
        let (from, to) =
            (snapshot.project_path(&step.source_file)?, snapshot.project_path(&step.target_file)?);
        let is_folder = snapshot.is_folder(&from);
        if !is_folder {
            snapshot.read_opaque(&from)?;
        }
        if from == to || to.below(&from).is_some() && from.is_empty() {
            return Err(Refusal::new(
                Code::NotApplicable,
                format!("`{}` cannot be moved to `{to}`; give another path", step.source_file),
            ));
        }
        let holders = snapshot
            .files_below(&from)
            .into_iter()
            .flat_map(|it| std::iter::successors(it.parent(), FilePath::parent));
        let inner: BTreeSet<_> =
            holders.filter(|it| it.below(&from).is_some()).chain([from.clone()]).collect();
        if let Some(repository) =
            inner.iter().find(|it| snapshot.root().join(it.join(".git").as_str()).exists())
        {
            let message =
                format!("{repository} is a submodule or another repository, which only `git mv` can move");
            return Err(Refusal::new(Code::NotApplicable, message));
        }
        // Where names ignore case, another file may hold the place under a spelling of its own.
        let is_twin = |path: &FilePath| {
            let beside = || snapshot.files_below(&path.parent().unwrap_or_default()).into_iter();
            snapshot.root().join(path.as_str()).is_file()
                && beside().any(|it| it != from && it.to_lowercase() == path.to_lowercase())
        };
        let mut above = std::iter::successors(Some(to.clone()), FilePath::parent);
        if let Some(taken) = above
            .find(|it| snapshot.is_file(it) || is_twin(it))
            .or_else(|| snapshot.is_folder(&to).then(|| to.clone()))
        {
            return Err(Refusal::new(
                Code::FileExists,
                format!("{taken} exists already; give the whole new path, and one that is free"),
            ));
        }
        Ok(Self { from, to, is_folder })
    }

    /// Where `path` is afterwards, if it is the file or the folder, or lies in it.
    fn moved(&self, path: &FilePath) -> Option<FilePath> {
        if *path == self.from {
            return Some(self.to.clone());
        }
        path.below(&self.from).map(|rest| self.to.join(rest))
    }

    /// Where `path` is afterwards, whether or not it moves.
    fn place_of(&self, path: &FilePath) -> FilePath {
        self.moved(path).unwrap_or_else(|| path.clone())
    }
}
