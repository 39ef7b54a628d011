//! Files that stand for large ignored ones. They have the right length, take no room, and tell whether they were used.

use std::fs::{self, File, FileTimes};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

/// A time of access that is no later than that of the last change is updated by each kind of mount but `noatime`.
fn long_ago() -> SystemTime {
    SystemTime::UNIX_EPOCH + Duration::from_secs(1_000_000_000)
}

pub(super) fn create(path: &Path, length: u64) -> io::Result<()> {
    let file = File::create(path)?;
    file.set_len(length)?;
    file.set_times(FileTimes::new().set_accessed(long_ago()).set_modified(long_ago()))
}

/// Whether it was read or written. One that is gone may have been read first.
pub(super) fn was_used(path: &Path) -> bool {
    !path.metadata().is_ok_and(|it| {
        [it.accessed(), it.modified()].iter().all(|it| it.as_ref().is_ok_and(|it| *it == long_ago()))
    })
}

pub(super) fn can_tell_use(folder: &Path) -> io::Result<bool> {
    let trial = tempfile::NamedTempFile::new_in(folder)?;
    create(trial.path(), 1)?;
    fs::read(trial.path())?;
    Ok(was_used(trial.path()))
}
