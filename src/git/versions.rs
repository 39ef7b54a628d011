//! Shows the project as it is in a commit, without checking that out.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use git2::{FileMode, ObjectType, Tree, TreeWalkResult};

use super::{Checkout, Version, is_unwatched};
use crate::report::Refusal;
use crate::text::FilePath;
use crate::workspace::{Files, Snapshot, decode_any, is_foreign};

impl Checkout {
    /// `tree` laid over the working tree, which lends its environment, links, submodules and ignored files.
    pub(crate) fn snapshot_at(
        &self,
        working: &Snapshot,
        tree: Option<&Tree<'_>>,
    ) -> Result<Snapshot, Refusal> {
        let diff = self.diff(tree, &Version::Working)?;
        let files = diff.deltas().flat_map(|it| [it.old_file(), it.new_file()]);
        let mut paths: BTreeSet<_> = files.filter_map(|it| self.in_project(it.path()?)).collect();
        let index = self.repository.index()?;
        let unwatched = index.iter().filter(is_unwatched).filter_map(|it| String::from_utf8(it.path).ok());
        paths.extend(unwatched.filter_map(|it| self.in_project(Path::new(&it))));
        let listed = working.files_below(&FilePath::default());
        // What is ignored now may not have been then.
        if let Some(tree) = tree.filter(|_| paths.iter().any(|it| it.file_name() == ".gitignore")) {
            paths.extend(self.tracked(tree)?.into_iter().filter(|it| listed.binary_search(it).is_err()));
        }
        let mut files = Files::new();
        for path in paths {
            working.check_cancelled()?;
            match tree.and_then(|it| it.get_path(&self.prefix().join(path.as_str())).ok()) {
                Some(it)
                    if it.kind() == Some(ObjectType::Blob) && it.filemode() != i32::from(FileMode::Link) =>
                {
                    let source = decode_any(&path, self.repository.find_blob(it.id())?.content());
                    files.insert(path, Some(Arc::new(source)));
                }
                _ if listed.binary_search(&path).is_ok() => drop(files.insert(path, None)),
                _ => {}
            }
        }
        Ok(working.with_saved(files))
    }

    /// `None` for a file outside the project, or of a tool.
    pub(super) fn in_project(&self, from_top: &Path) -> Option<FilePath> {
        FilePath::from_native(from_top.strip_prefix(self.prefix()).ok()?)
            .filter(|it| !it.split('/').any(is_foreign))
    }

    fn tracked(&self, tree: &Tree<'_>) -> Result<Vec<FilePath>, Refusal> {
        let mut paths = Vec::new();
        tree.walk(git2::TreeWalkMode::PreOrder, |folder, entry| {
            let name = entry.name().ok().filter(|_| entry.kind() == Some(ObjectType::Blob));
            paths.extend(name.and_then(|it| self.in_project(&Path::new(folder).join(it))));
            TreeWalkResult::Ok
        })?;
        Ok(paths)
    }
}
