//! Facts about each file, in memory and in the user's cache folder.
//!
//! Facts are keyed by content, and a file is tied to its content by its [`Stamp`]. What the facts are is the
//! caller's business. Invariant: the answers are the same whatever state the cache is in.

mod database;
mod stamp;
#[cfg(test)]
mod tests;

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Once};

use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::Serialize;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use self::database::{Database, Row, Rows};
pub(crate) use self::stamp::Stamp;
#[cfg(test)]
pub(crate) use self::stamp::settle;
use crate::text::FilePath;

/// No larger file is held in memory.
pub(crate) const MOST_BYTES: u64 = 32 << 20;

/// A smaller project is read as fast as its index, and leaves nothing in the cache.
const FEWEST_FILES: usize = 200;

pub(crate) type Facts = Arc<[u8]>;

/// How facts are made.
#[derive(Clone, Copy)]
pub(crate) struct Recipe {
    /// Above 0. It changes whenever `compute` or the database's tables do.
    pub(crate) version: i32,
    /// May depend on the path's extension, and on nothing else of it.
    pub(crate) compute: fn(&FilePath, &[u8]) -> Facts,
}

pub(crate) struct Index {
    root: PathBuf,
    recipe: Recipe,
    database: Option<Database>,
    loaded: Once,
    files: DashMap<FilePath, Record, FxBuildHasher>,
    facts: DashMap<Content, Facts, FxBuildHasher>,
    unsaved: AtomicUsize,
    saving: Mutex<()>,
}

/// What the cache holds for one project.
#[derive(Debug, Serialize)]
pub(crate) struct Stats {
    /// Where the index is or would be. `None` if there is no cache folder outside the project.
    pub(crate) path: Option<PathBuf>,
    pub(crate) files: u32,
    pub(crate) bytes: u64,
}

/// The hash of a file's bytes and extension.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Content(u64);

#[derive(Clone, Copy)]
struct Record {
    stamp: Option<Stamp>,
    content: Content,
    is_saved: bool,
}

/// Where resect keeps what it can make again.
pub(crate) fn cache_folder() -> Option<PathBuf> {
    chosen_cache_folder()
        .or_else(|| Some(directories::ProjectDirs::from("", "", "resect")?.cache_dir().to_owned()))
}

pub(crate) fn chosen_cache_folder() -> Option<PathBuf> {
    std::path::absolute(std::env::var_os("RESECT_CACHE_DIR")?).ok()
}

/// `root` is a workspace's root. An unusable index counts no files.
pub(crate) fn stats(root: &Path) -> Stats {
    let database = database_of(root, cache_folder());
    Stats {
        files: database.as_ref().and_then(|it| it.count_files().ok()).unwrap_or(0),
        bytes: database.as_ref().and_then(|it| it.file.metadata().ok()).map_or(0, |it| it.len()),
        path: database.map(|it| it.file),
    }
}

/// Removes the index of the workspace at `root`, if there is one.
pub(crate) fn clear(root: &Path) -> io::Result<()> {
    database_of(root, cache_folder()).map_or(Ok(()), |database| database.remove())
}

/// Reads a file into `bytes`, and gives the stamp that it had before.
pub(crate) fn read_file(path: &Path, bytes: &mut Vec<u8>) -> io::Result<Option<Stamp>> {
    let mut file = File::open(path)?;
    let metadata = file.metadata()?;
    if metadata.len() > MOST_BYTES {
        let message = format!("it is larger than the limit of {} MiB", MOST_BYTES >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
    }
    let (stamp, size) = (Stamp::of(&metadata), metadata.len() as usize);
    // Asking for a byte too many shows the end of the file without a second call.
    bytes.resize(size + 1, 0);
    let count = file.read(bytes)?;
    bytes.truncate(count);
    if count != size {
        file.take(MOST_BYTES).read_to_end(bytes)?;
    }
    Ok(stamp)
}

impl Index {
    /// Without a `cache` folder the index lives in memory alone.
    pub(crate) fn new(root: &Path, cache: Option<PathBuf>, recipe: Recipe) -> Self {
        Self {
            root: root.to_owned(),
            recipe,
            database: database_of(root, cache),
            loaded: Once::new(),
            files: DashMap::default(),
            facts: DashMap::default(),
            unsaved: AtomicUsize::new(0),
            saving: Mutex::new(()),
        }
    }

    /// Reads the cache, once. Calling it ahead of [`Self::facts`] only saves time.
    pub(crate) fn load(&self) {
        self.loaded.call_once(|| {
            let rows = self.database.as_ref().map(|it| it.load(self.recipe.version)).unwrap_or_default();
            for (content, facts) in rows.facts {
                self.facts.insert(content, facts);
            }
            for Row { path, stamp, content } in rows.files {
                self.files.insert(path, Record { stamp: Some(stamp), content, is_saved: true });
            }
        });
    }

    /// The facts of the file as it is now. `scratch` is space to read it into.
    pub(crate) fn facts(&self, path: &FilePath, scratch: &mut Vec<u8>) -> io::Result<Facts> {
        self.load();
        let native = self.root.join(path.as_str());
        if let Some(Record { stamp: Some(stamp), content, .. }) = self.files.get(path).map(|it| *it)
            && Stamp::of(&native.metadata()?) == Some(stamp)
            && let Some(facts) = self.facts.get(&content)
        {
            return Ok(facts.clone());
        }
        let stamp = read_file(&native, scratch)?;
        let content = Content(xxh3_64_with_seed(scratch, xxh3_64(path.extension().as_bytes())));
        let known = self.facts.get(&content).map(|facts| facts.clone());
        let facts = known.unwrap_or_else(|| (self.recipe.compute)(path, scratch));
        self.files.insert(path.clone(), Record { stamp, content, is_saved: false });
        self.facts.insert(content, facts.clone());
        self.unsaved.fetch_add(1, Ordering::Relaxed);
        Ok(facts)
    }

    /// How many files were read since the last save.
    pub(crate) fn unsaved(&self) -> usize {
        self.unsaved.load(Ordering::Relaxed)
    }

    /// Forgets the files that no longer `exist`, and writes what is new to the cache.
    pub(crate) fn save(&self, exists: impl Fn(&FilePath) -> bool) {
        let _alone = self.saving.lock();
        if self.unsaved.swap(0, Ordering::Relaxed) == 0 {
            return;
        }
        let (mut rows, mut gone, mut in_use) = (Rows::default(), Vec::new(), FxHashSet::default());
        self.files.retain(|path, record| {
            if !exists(path) {
                gone.push(path.clone());
                return false;
            }
            in_use.insert(record.content);
            if let (Some(stamp), false) = (record.stamp, std::mem::replace(&mut record.is_saved, true)) {
                rows.files.push(Row { path: path.clone(), stamp, content: record.content });
            }
            true
        });
        self.facts.retain(|content, _| in_use.contains(content));
        let Some(database) = self.database.as_ref().filter(|_| self.files.len() >= FEWEST_FILES) else {
            return;
        };
        let facts =
            rows.files.iter().filter_map(|row| Some((row.content, self.facts.get(&row.content)?.clone())));
        rows.facts = facts.collect();
        // SQLite fills its pages best in the order of the keys.
        rows.facts.sort_unstable_by_key(|(content, _)| content.0.cast_signed());
        rows.files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        database.store(self.recipe.version, &rows, &gone);
    }
}

fn database_of(root: &Path, cache: Option<PathBuf>) -> Option<Database> {
    cache.filter(|cache| !cache.starts_with(root)).map(|cache| Database::of(&cache, root))
}
