//! What git knows of a working tree: the files that it tracks, and those that a sparse checkout leaves out.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use git2::{IndexEntryExtendedFlag, ObjectType, Oid, Repository, TreeWalkMode, TreeWalkResult};

use crate::index::Stamp;
use crate::text::FilePath;

/// The index is read only when an ignored file is met.
pub(super) struct Tracked {
    pub(super) top: PathBuf,
    index: OnceLock<IndexFile>,
}

struct IndexFile {
    path: PathBuf,
    /// `None` if there is no such file.
    stamp: Option<Option<Stamp>>,
    /// From the top, sorted.
    files: Vec<String>,
}

struct Entry {
    path: String,
    blob: Oid,
    may_be_left_out: bool,
}

impl Tracked {
    /// `earlier`, if what it has answered still holds.
    pub(super) fn of(top: &Path, earlier: Option<&Arc<Self>>) -> Arc<Self> {
        let is_unchanged =
            |index: &IndexFile| index.stamp != Some(None) && index.stamp == stamp_of(&index.path);
        let same = earlier.filter(|it| it.top == top && it.index.get().is_none_or(is_unchanged));
        same.cloned().unwrap_or_else(|| Arc::new(Self { top: top.to_owned(), index: OnceLock::new() }))
    }

    /// Whether it is a tracked file, or a folder that holds one.
    pub(super) fn holds(&self, native: &Path, is_folder: bool) -> bool {
        let Some(path) = native.strip_prefix(&self.top).ok().and_then(FilePath::from_native) else {
            return false;
        };
        let files = &self.index.get_or_init(|| self.read_index()).files;
        let wanted = if is_folder { path.join("") } else { path };
        let next = files.get(files.partition_point(|it| **it < *wanted));
        next.is_some_and(|it| **it == *wanted || is_folder && it.starts_with(wanted.as_str()))
    }

    /// The files below `root` that a sparse checkout keeps off the disk.
    pub(super) fn left_out(&self, root: &Path) -> Vec<(FilePath, Oid)> {
        let own = self.top.join(".git");
        if own.is_dir() && !own.join("info/sparse-checkout").exists() {
            return Vec::new();
        }
        let sparse = self.repository().filter(|it| it.path().join("info/sparse-checkout").exists());
        let absent = sparse.iter().flat_map(entries).filter(|it| it.may_be_left_out).filter_map(|entry| {
            let native = Some(self.top.join(entry.path)).filter(|it| it.symlink_metadata().is_err())?;
            Some((FilePath::from_native(native.strip_prefix(root).ok()?)?, entry.blob))
        });
        absent.collect()
    }

    pub(super) fn repository(&self) -> Option<Repository> {
        Repository::open(&self.top).ok()
    }

    fn read_index(&self) -> IndexFile {
        let repository = self.repository();
        let path = repository
            .as_ref()
            .map_or_else(|| self.top.join(".git"), |it| it.path().to_owned())
            .join("index");
        let stamp = stamp_of(&path);
        let mut files: Vec<_> = repository.iter().flat_map(entries).map(|it| it.path).collect();
        files.sort_unstable();
        IndexFile { path, stamp, files }
    }
}

fn stamp_of(file: &Path) -> Option<Option<Stamp>> {
    file.metadata().ok().map(|it| Stamp::of(&it))
}

/// libgit2 reads neither a sparse nor a split index. The last commit then stands in for it.
fn entries(repository: &Repository) -> Vec<Entry> {
    if let Ok(index) = repository.index() {
        let entries = index.iter().filter_map(|it| {
            let may_be_left_out =
                IndexEntryExtendedFlag::from_bits_truncate(it.flags_extended).is_skip_worktree();
            Some(Entry { path: String::from_utf8(it.path).ok()?, blob: it.id, may_be_left_out })
        });
        return entries.collect();
    }
    let mut committed = Vec::new();
    let walked = repository.head().and_then(|it| it.peel_to_tree()).and_then(|tree| {
        tree.walk(TreeWalkMode::PreOrder, |folder, entry| {
            let name = entry.name().ok().filter(|_| entry.kind() == Some(ObjectType::Blob));
            committed.extend(name.map(|it| Entry {
                path: [folder, it].concat(),
                blob: entry.id(),
                may_be_left_out: true,
            }));
            TreeWalkResult::Ok
        })
    });
    walked.unwrap_or_else(|error| tracing::warn!("cannot tell which files git tracks: {error}"));
    committed
}
