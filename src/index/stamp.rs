//! Tells from a file's size and times that it has not changed, without reading it.

use std::fs::Metadata;
use std::time::{Duration, SystemTime};

use xxhash_rust::xxh3::xxh3_64;

/// Two equal stamps of one path mean equal content.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Stamp(pub(super) u64);

impl Stamp {
    /// To be taken before the file is read. `None` for a file so fresh that another write within the same
    /// tick of the file system's clock would leave its times as they are.
    pub(crate) fn of(metadata: &Metadata) -> Option<Self> {
        Self::at(metadata, SystemTime::now())
    }

    fn at(metadata: &Metadata, now: SystemTime) -> Option<Self> {
        let modified = metadata.modified().ok()?.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
        let (changed, inode) = change_time_and_inode(metadata).unwrap_or((modified, 0));
        let tick = Duration::from_millis(if changed.subsec_nanos() == 0 { 2100 } else { 50 });
        let age = now.duration_since(SystemTime::UNIX_EPOCH).ok()?.checked_sub(changed)?;
        let parts = [metadata.len(), modified.as_nanos() as u64, changed.as_nanos() as u64, inode];
        (age > tick).then(|| Self(xxh3_64(parts.map(u64::to_le_bytes).as_flattened())))
    }
}

/// Unlike the time of modification, no program can set these back.
#[cfg(unix)]
fn change_time_and_inode(metadata: &Metadata) -> Option<(Duration, u64)> {
    use std::os::unix::fs::MetadataExt;
    let changed = Duration::new(metadata.ctime().try_into().ok()?, metadata.ctime_nsec().try_into().ok()?);
    Some((changed, metadata.ino()))
}

#[cfg(not(unix))]
fn change_time_and_inode(_: &Metadata) -> Option<(Duration, u64)> {
    None
}

/// Waits until the file has a stamp.
#[cfg(test)]
pub(crate) fn settle(path: &std::path::Path) {
    while Stamp::of(&path.metadata().unwrap()).is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_written_within_the_tick_has_no_stamp() {
        let metadata = tempfile::tempfile().unwrap().metadata().unwrap();
        let written = metadata.modified().unwrap();
        assert_eq!(Stamp::at(&metadata, written + Duration::from_millis(5)), None);
        assert!(Stamp::at(&metadata, written + Duration::from_secs(60)).is_some());
    }

    #[cfg(unix)]
    #[test]
    fn a_rewrite_that_keeps_size_and_time_changes_the_stamp() {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, "old").unwrap();
        settle(file.path());
        let before = file.path().metadata().unwrap();
        std::fs::write(&file, "new").unwrap();
        file.as_file().set_modified(before.modified().unwrap()).unwrap();
        settle(file.path());
        assert_ne!(Stamp::of(&before), Stamp::of(&file.path().metadata().unwrap()));
    }
}
