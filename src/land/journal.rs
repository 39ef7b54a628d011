//! The records of one project's writes, outside the project: `pending.json` while the files may be half changed,
//! and then `1.json`, `2.json` and so on, for undo.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_128;

use super::record::{Record, VERSION};

const PENDING: &str = "pending.json";
const MOST_KEPT: usize = 20;
/// After this long without a write, a project's records go.
const SHELF_LIFE: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Only one process at a time holds a project's journal.
pub(super) struct Journal {
    folder: PathBuf,
    _lock: File,
}

/// Where the journal of `root` is. Whoever moves the cache wants nothing written to the usual places.
pub(super) fn folder_of(root: &Path) -> Option<PathBuf> {
    let chosen = crate::index::chosen_cache_folder().filter(|it| !it.starts_with(root));
    let home = chosen.or_else(|| {
        let folders = directories::ProjectDirs::from("", "", "resect")?;
        Some(folders.state_dir().unwrap_or(folders.data_local_dir()).to_owned())
    })?;
    Some(home.join("journals").join(format!("{:032x}", xxh3_128(root.as_os_str().as_encoded_bytes()))))
}

pub(super) fn has_pending(folder: &Path) -> bool {
    folder.join(PENDING).exists()
}

impl Journal {
    pub(super) fn open(folder: &Path) -> io::Result<Self> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(folder)?;
        let lock = File::create(folder.join("lock"))?;
        lock.lock()?;
        Ok(Self { folder: folder.to_owned(), _lock: lock })
    }

    pub(super) fn pending(&self) -> io::Result<Option<Record>> {
        has_pending(&self.folder).then(|| read(&self.folder.join(PENDING))).transpose()
    }

    pub(super) fn latest_first(&self) -> io::Result<impl Iterator<Item = io::Result<Record>>> {
        Ok(self.numbers()?.into_iter().rev().map(|it| read(&self.numbered(it))))
    }

    pub(super) fn forget_last(&self) -> io::Result<()> {
        self.numbers()?.last().map_or(Ok(()), |&it| fs::remove_file(self.numbered(it)))
    }

    pub(super) fn begin(&self, record: &Record) -> io::Result<()> {
        let draft = self.folder.join("draft");
        let mut file = File::create(&draft)?;
        file.write_all(&serde_json::to_vec(record)?)?;
        file.sync_data()?;
        fs::rename(draft, self.folder.join(PENDING))
    }

    /// Makes the last write pending again, so that a kill from here on ends with it reverted.
    pub(super) fn reopen_last(&self) -> io::Result<()> {
        self.numbers()?.last().map_or(Ok(()), |&it| fs::rename(self.numbered(it), self.folder.join(PENDING)))
    }

    /// The pending write is on disk.
    pub(super) fn finish(&self) -> io::Result<()> {
        let numbers = self.numbers()?;
        fs::rename(self.folder.join(PENDING), self.numbered(numbers.last().map_or(1, |it| it + 1)))?;
        // What cannot be cleared away now only takes up space.
        for &number in numbers.iter().rev().skip(MOST_KEPT - 1) {
            let _ = fs::remove_file(self.numbered(number));
        }
        let others =
            self.folder.parent().and_then(|it| fs::read_dir(it).ok()).into_iter().flatten().flatten();
        let age = |it: &fs::DirEntry| it.metadata().ok()?.modified().ok()?.elapsed().ok();
        for stale in others.filter(|it| age(it) > Some(SHELF_LIFE) && !has_pending(&it.path())) {
            let _ = fs::remove_dir_all(stale.path());
        }
        Ok(())
    }

    /// Nothing of the pending write is on disk.
    pub(super) fn discard(&self) -> io::Result<()> {
        fs::remove_file(self.folder.join(PENDING))
    }

    /// Keeps the pending record for a person to read, and answers where.
    pub(super) fn set_aside(&self) -> io::Result<PathBuf> {
        let path = self.folder.join("interrupted.json");
        fs::rename(self.folder.join(PENDING), &path).map(|()| path)
    }

    fn numbered(&self, number: u64) -> PathBuf {
        self.folder.join(format!("{number}.json"))
    }

    fn numbers(&self) -> io::Result<Vec<u64>> {
        let number = |it: fs::DirEntry| it.file_name().to_str()?.strip_suffix(".json")?.parse().ok();
        let mut numbers: Vec<_> = fs::read_dir(&self.folder)?.flatten().filter_map(number).collect();
        numbers.sort_unstable();
        Ok(numbers)
    }
}

fn read(path: &Path) -> io::Result<Record> {
    let unusable = |why: String| io::Error::other(format!("{} {why}; move it away to go on", path.display()));
    match serde_json::from_slice::<Record>(&fs::read(path)?) {
        Ok(record) if record.journal_version <= VERSION => Ok(record),
        Ok(_) => Err(unusable("is from a later release of resect".to_owned())),
        Err(error) => Err(unusable(format!("is damaged ({error})"))),
    }
}
