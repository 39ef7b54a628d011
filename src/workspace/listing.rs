//! One version of the list of files, with the word filters of each kind of file once they are asked for.

use std::sync::{Arc, LazyLock, OnceLock};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::FileKind;
use super::search::Filters;
use super::walk::{File, Folder, Node};
use crate::index::Index;
use crate::text::FilePath;

pub(super) struct Listing {
    pub(super) tree: Arc<Folder>,
    /// The folders that the user may not read.
    pub(super) forbidden: Vec<FilePath>,
    pub(super) links: Vec<FilePath>,
    /// `.env` and its like, whether or not git ignores them.
    pub(super) variable_files: Vec<FilePath>,
    files: Vec<(FilePath, Arc<File>)>,
    filters: [OnceLock<Filters>; FileKind::ALL.len()],
}

impl Listing {
    pub(super) fn new(tree: Arc<Folder>) -> Self {
        let (mut files, mut forbidden, mut links, mut variable_files) = (vec![], vec![], vec![], vec![]);
        tree.visit(&mut |path, node| {
            if path.ends_with(".env") || path.file_name().starts_with(".env.") {
                variable_files.push(path.clone());
            }
            match node {
                Node::File(file) => files.push((path.clone(), file.clone())),
                Node::Folder(folder) if folder.is_forbidden => forbidden.push(path.clone()),
                Node::Link => links.push(path.clone()),
                Node::Folder(_) | Node::Unlisted => {}
            }
        });
        Self { tree, forbidden, links, variable_files, files, filters: Default::default() }
    }

    pub(super) fn contains(&self, path: &FilePath) -> bool {
        self.file(path).is_some()
    }

    pub(super) fn is_ignored(&self, path: &FilePath) -> bool {
        self.file(path).is_some_and(|it| it.is_ignored)
    }

    fn file(&self, path: &FilePath) -> Option<&File> {
        Some(&self.files[self.files.binary_search_by(|(file, _)| file.cmp(path)).ok()?].1)
    }

    pub(super) fn files_below(&self, folder: &FilePath) -> impl Iterator<Item = &FilePath> {
        let prefix = folder.join("");
        let start = self.files.partition_point(|(path, _)| *path < prefix);
        self.files[start..]
            .iter()
            .map(|(path, _)| path)
            .take_while(move |path| path.starts_with(prefix.as_str()))
    }

    /// `base` is the folder that was walked, as the index knows it.
    pub(super) fn filters(&self, kind: FileKind, index: &Index, base: &FilePath) -> &Filters {
        self.filters[kind as usize].get_or_init(|| {
            let files: Vec<_> = self.files.iter().filter(|(_, file)| file.kind == Some(kind)).collect();
            let filter = |scratch: &mut Vec<u8>, (path, file): &(FilePath, Arc<File>)| {
                let path = if base.is_empty() { path.clone() } else { base.join(path) };
                let facts = file.facts.get_or_init(|| index.facts(&path, scratch).ok()).clone();
                (path, facts)
            };
            Filters::new(apart(|| files.into_par_iter().map_init(Vec::new, filter).collect()))
        })
    }
}

/// Runs parallel work on threads of its own, while the caller only waits.
///
/// In the shared pool, background work would hold up requests. And a caller that holds a lock must not
/// take other jobs while it waits, as a pool's thread would: one of them may want that lock.
pub(super) fn apart<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    static POOL: LazyLock<Option<ThreadPool>> = LazyLock::new(|| {
        // The walk recurses as deep as folders nest.
        ThreadPoolBuilder::new().num_threads(rayon::current_num_threads()).stack_size(64 << 20).build().ok()
    });
    let Some(pool) = &*POOL else { return work() };
    if rayon::current_thread_index().is_none() {
        return pool.install(work);
    }
    let result = std::thread::scope(|scope| scope.spawn(|| pool.install(work)).join());
    result.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
