//! One project's facts in one SQLite file.
//!
//! It is only a cache: nobody waits for a lock, nothing is synced, and a damaged file is thrown away.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{fs, io};

use rusqlite::{Connection, ErrorCode, OpenFlags, TransactionBehavior, params};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{Content, Facts, Stamp};
use crate::text::FilePath;

/// The cache keeps the indexes that were written last.
pub(super) const MOST_PROJECTS: usize = 32;

const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS facts (content INTEGER PRIMARY KEY, checksum INTEGER NOT NULL, facts BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp INTEGER NOT NULL, content INTEGER NOT NULL)
        WITHOUT ROWID;";

pub(super) struct Database {
    pub(super) file: PathBuf,
}

pub(super) struct Row {
    pub(super) path: FilePath,
    pub(super) stamp: Stamp,
    pub(super) content: Content,
}

#[derive(Default)]
pub(super) struct Rows {
    pub(super) files: Vec<Row>,
    pub(super) facts: Vec<(Content, Facts)>,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error("it is damaged, or of another version")]
    Unusable,
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
}

impl Database {
    pub(super) fn of(cache: &Path, root: &Path) -> Self {
        let name = format!("{:016x}.sqlite", xxh3_64(root.as_os_str().as_encoded_bytes()));
        Self { file: cache.join("index").join(name) }
    }

    /// No rows if the file is missing, busy or unusable.
    pub(super) fn load(&self, version: i32) -> Rows {
        if !self.file.exists() {
            return Rows::default();
        }
        self.read(version).inspect_err(|failure| self.recover(failure)).unwrap_or_default()
    }

    pub(super) fn store(&self, version: i32, rows: &Rows, gone: &[FilePath]) {
        let is_new = !self.file.exists();
        if let Err(failure) = self.write(version, rows, gone) {
            self.recover(&failure);
        } else if is_new {
            self.evict_oldest();
        }
    }

    pub(super) fn count_files(&self) -> Result<u32, Failure> {
        let connection = self.connect(OpenFlags::empty())?;
        Ok(connection.query_row("SELECT count(*) FROM files", [], |row| row.get(0))?)
    }

    pub(super) fn remove(&self) -> io::Result<()> {
        [self.file.with_extension("sqlite-journal"), self.file.clone()].iter().try_for_each(|file| {
            fs::remove_file(file).or_else(|error| if file.exists() { Err(error) } else { Ok(()) })
        })
    }

    fn connect(&self, flags: OpenFlags) -> rusqlite::Result<Connection> {
        let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(&self.file, flags)?;
        connection.busy_timeout(Duration::ZERO)?;
        connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA cache_size = -256")?;
        Ok(connection)
    }

    fn read(&self, version: i32) -> Result<Rows, Failure> {
        let mut connection = self.connect(OpenFlags::empty())?;
        let transaction = connection.transaction()?;
        let mut rows = Rows::default();
        if is_blank(&transaction, version)? {
            return Ok(rows);
        }
        let mut facts = transaction.prepare("SELECT content, checksum, facts FROM facts")?;
        let mut facts = facts.query([])?;
        while let Some(row) = facts.next()? {
            let content = Content(row.get::<_, i64>(0)?.cast_unsigned());
            let bytes = row.get_ref(2)?.as_blob().map_err(|_| Failure::Unusable)?;
            if row.get::<_, i64>(1)? != checksum(content, bytes) {
                return Err(Failure::Unusable);
            }
            rows.facts.push((content, bytes.into()));
        }
        let mut files = transaction.prepare("SELECT path, stamp, content FROM files")?;
        let mut files = files.query([])?;
        while let Some(row) = files.next()? {
            rows.files.push(Row {
                path: FilePath::new(row.get_ref(0)?.as_str().map_err(|_| Failure::Unusable)?),
                stamp: Stamp(row.get::<_, i64>(1)?.cast_unsigned()),
                content: Content(row.get::<_, i64>(2)?.cast_unsigned()),
            });
        }
        Ok(rows)
    }

    fn write(&self, version: i32, rows: &Rows, gone: &[FilePath]) -> Result<(), Failure> {
        self.file.parent().map(fs::create_dir_all).transpose()?;
        let mut connection = self.connect(OpenFlags::SQLITE_OPEN_CREATE)?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if is_blank(&transaction, version)? {
            transaction.execute_batch(SCHEMA)?;
            transaction.pragma_update(None, "user_version", version)?;
        }
        {
            let mut insert = transaction.prepare("INSERT OR IGNORE INTO facts VALUES (?, ?, ?)")?;
            for (content, facts) in &rows.facts {
                insert.execute(params![content.0.cast_signed(), checksum(*content, facts), &**facts])?;
            }
            let mut insert = transaction.prepare("INSERT OR REPLACE INTO files VALUES (?, ?, ?)")?;
            for Row { path, stamp, content } in &rows.files {
                insert.execute(params![path.as_str(), stamp.0.cast_signed(), content.0.cast_signed()])?;
            }
            let mut delete = transaction.prepare("DELETE FROM files WHERE path = ?")?;
            for path in gone {
                delete.execute([path.as_str()])?;
            }
        }
        transaction.execute("DELETE FROM facts WHERE content NOT IN (SELECT content FROM files)", [])?;
        Ok(transaction.commit()?)
    }

    fn recover(&self, failure: &Failure) {
        tracing::debug!("bypassing the index {}: {failure}", self.file.display());
        let is_busy = matches!(failure, Failure::Sqlite(error)
            if matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked)));
        if !is_busy {
            self.remove().ok();
        }
    }

    fn evict_oldest(&self) {
        let entries = self.file.parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten();
        let mut indexes: Vec<(SystemTime, PathBuf)> = entries
            .flatten()
            .filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())))
            .filter(|(_, file)| is_index(file) && *file != self.file)
            .collect();
        indexes.sort();
        for (_, file) in indexes.into_iter().rev().skip(MOST_PROJECTS - 1) {
            Self { file }.remove().ok();
        }
    }
}

/// The user may have named a cache folder that holds other things too.
fn is_index(file: &Path) -> bool {
    let stem = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".sqlite"));
    stem.is_some_and(|stem| stem.len() == 16 && u64::from_str_radix(stem, 16).is_ok())
}

fn is_blank(connection: &Connection, version: i32) -> Result<bool, Failure> {
    match connection.pragma_query_value(None, "user_version", |row| row.get::<_, i32>(0))? {
        0 => Ok(true),
        found if found == version => Ok(false),
        _ => Err(Failure::Unusable),
    }
}

/// SQLite does not notice damage inside a value, and wrong facts would hide a reference.
fn checksum(content: Content, facts: &[u8]) -> i64 {
    xxh3_64_with_seed(facts, content.0).cast_signed()
}
