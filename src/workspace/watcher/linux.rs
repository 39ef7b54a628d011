//! An inotify watch on each listed folder.

use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use dashmap::DashMap;
use inotify::{EventMask, Inotify, WatchMask};
use rustc_hash::FxBuildHasher;

use super::Changes;
use crate::text::FilePath;
use crate::workspace::FileKind;
use crate::workspace::rules::IGNORE_FILE;

/// From `statfs(2)`: ext2 to ext4, XFS, Btrfs, tmpfs, overlayfs, F2FS, ZFS, bcachefs and eCryptfs. Network and
/// shared folders accept a watch, but say nothing of what another machine writes.
const LOCAL_FILE_SYSTEMS: [u32; 9] = [
    0xEF53,
    0x5846_5342,
    0x9123_683E,
    0x0102_1994,
    0x794C_7630,
    0xF2F5_2010,
    0x2FC1_2FC1,
    0xCA45_1A4E,
    0xF15F,
];

/// Past this many, looking at every file is as quick as following the changes.
const MOST_CHANGES: usize = 20_000;

pub(crate) struct Watcher {
    inotify: Inotify,
    /// By watch. A folder that moves keeps its watch, and gets its new path when it is read again.
    prefixes: DashMap<i32, FilePath, FxBuildHasher>,
    root: (u64, u64),
    has_gap: AtomicBool,
}

impl Watcher {
    pub(crate) fn new(root: &Path) -> Option<Self> {
        let file_system = rustix::fs::statfs(root).ok()?.f_type;
        LOCAL_FILE_SYSTEMS.contains(&(file_system as u32)).then_some(())?;
        let inotify = Inotify::init().ok()?;
        Some(Self {
            inotify,
            prefixes: DashMap::default(),
            root: identity(root)?,
            has_gap: AtomicBool::new(false),
        })
    }

    pub(crate) fn watch(&self, folder: &Path, prefix: &FilePath) {
        // A write through a memory map shows only when the file is closed.
        let writes = WatchMask::MODIFY | WatchMask::CLOSE_WRITE | WatchMask::ATTRIB;
        let names = WatchMask::CREATE | WatchMask::DELETE | WatchMask::MOVE;
        match self.inotify.watches().add(folder, writes | names | WatchMask::ONLYDIR | WatchMask::DONT_FOLLOW)
        {
            Ok(watch) => drop(self.prefixes.insert(watch.get_watch_descriptor_id(), prefix.clone())),
            Err(error) => {
                // The folder above reports when this one comes back or becomes readable.
                let is_out_of_reach = matches!(
                    error.kind(),
                    ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::PermissionDenied
                );
                self.has_gap.fetch_or(prefix.is_empty() || !is_out_of_reach, Ordering::Relaxed);
            }
        }
    }

    /// False once the limit on watches is reached, or another folder has taken the root's place.
    pub(crate) fn is_sound(&self, root: &Path) -> bool {
        !self.has_gap.load(Ordering::Relaxed) && identity(root) == Some(self.root)
    }

    pub(crate) fn drain(&mut self, changes: &mut Changes) {
        let mut buffer = [0; 4096];
        loop {
            match self.inotify.read_events(&mut buffer) {
                Ok(events) => events.for_each(|event| {
                    let name = event.name.and_then(|name| name.to_str());
                    self.note(event.wd.get_watch_descriptor_id(), event.mask, name, changes);
                }),
                Err(error) if error.kind() == ErrorKind::WouldBlock => return,
                Err(_) => return changes.paths = None,
            }
        }
    }

    fn note(&self, watch: i32, mask: EventMask, name: Option<&str>, changes: &mut Changes) {
        let is_flood = changes.paths.as_ref().is_some_and(|paths| paths.len() > MOST_CHANGES);
        if is_flood || mask.intersects(EventMask::Q_OVERFLOW | EventMask::UNMOUNT) {
            changes.paths = None;
        }
        // A new root may well get the inode number of the one that was removed.
        if mask.contains(EventMask::IGNORED) && self.prefixes.remove(&watch).is_some_and(|it| it.1.is_empty())
        {
            changes.paths = None;
        }
        let (Some(name), Some(paths), Some(prefix)) = (name, &mut changes.paths, self.prefixes.get(&watch))
        else {
            return;
        };
        let is_write = (EventMask::MODIFY | EventMask::CLOSE_WRITE | EventMask::ATTRIB).contains(mask);
        let is_searched = |file: FilePath| FileKind::of(&file).is_some() || file.may_be_script();
        if !is_write || name == IGNORE_FILE || is_searched(FilePath::new(name)) {
            paths.insert([&prefix, name].concat());
        }
    }
}

fn identity(folder: &Path) -> Option<(u64, u64)> {
    folder.metadata().ok().map(|metadata| (metadata.dev(), metadata.ino()))
}
