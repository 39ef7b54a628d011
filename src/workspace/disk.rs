//! What is known of the disk from one snapshot to the next.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::excerpts::Excerpts;
use super::listing::{Listing, apart};
use super::rules::Rules;
use super::settings::Memo;
use super::sources::Sources;
use super::walk::Walk;
use super::watcher::{Changes, Watcher};
use super::{filter, lock};
use crate::index::Index;
use crate::text::FilePath;

/// Reading fewer files again after a restart costs less than writing the index.
const WORTH_SAVING: usize = 32;

pub(super) struct Disk {
    pub(super) root: PathBuf,
    pub(super) index: Index,
    /// For installed packages, by absolute path.
    pub(super) library_index: Index,
    pub(super) sources: Sources,
    pub(super) excerpts: Excerpts,
    pub(super) settings: Memo,
    stays_open: bool,
    readers: AtomicUsize,
    tracker: Mutex<Tracker>,
}

struct Tracker {
    watcher: Option<Watcher>,
    latest: Option<Arc<Listing>>,
    /// Since `latest` was read.
    changes: Changes,
}

impl Disk {
    pub(super) fn new(root: PathBuf, cache: Option<PathBuf>, stays_open: bool) -> Self {
        let watcher = stays_open.then(|| Watcher::new(&root)).flatten();
        Self {
            index: Index::new(&root, cache, filter::RECIPE),
            library_index: Index::new(&root, None, filter::RECIPE),
            sources: Sources::default(),
            excerpts: Excerpts::default(),
            settings: Memo::default(),
            stays_open,
            readers: AtomicUsize::new(0),
            tracker: Mutex::new(Tracker { watcher, latest: None, changes: Changes::default() }),
            root,
        }
    }

    pub(super) fn native(&self, path: &FilePath) -> PathBuf {
        self.root.join(path.as_str())
    }

    /// The files as they are now.
    pub(super) fn listing(&self) -> Arc<Listing> {
        let mut tracker = lock(&self.tracker);
        let rules = tracker.catch_up(&self.root);
        if let Some(listing) = tracker.unchanged(&rules) {
            return listing;
        }
        let (earlier, changes) =
            (tracker.latest.take(), std::mem::replace(&mut tracker.changes, Changes::none()));
        let walk = Walk {
            root: &self.root,
            reads_ignore_files: true,
            watcher: tracker.watcher.as_ref(),
            changes: &changes,
        };
        let read_tree = || walk.folder(&FilePath::default(), &rules, earlier.as_ref().map(|it| &it.tree));
        let (_, tree) = apart(|| rayon::join(|| self.index.load(), read_tree));
        tracker.latest.insert(Arc::new(Listing::new(tree))).clone()
    }

    /// The files as they are now, if that takes neither reading nor waiting.
    pub(super) fn listing_if_ready(&self) -> Option<Arc<Listing>> {
        let mut tracker = self.tracker.try_lock().ok().filter(|it| it.watcher.is_some())?;
        let rules = tracker.catch_up(&self.root);
        tracker.unchanged(&rules)
    }

    pub(super) fn enter(&self) {
        self.readers.fetch_add(1, Ordering::Relaxed);
    }

    /// A server writes its index between requests.
    pub(super) fn leave(self: &Arc<Self>) {
        let is_idle = self.readers.fetch_sub(1, Ordering::Relaxed) == 1;
        if is_idle && self.stays_open && self.index.unsaved() >= WORTH_SAVING {
            let disk = self.clone();
            std::thread::Builder::new().spawn(move || disk.save_index()).ok();
        }
    }

    pub(super) fn save_index(&self) {
        if let Some(listing) = self.tracker.try_lock().ok().and_then(|tracker| tracker.latest.clone()) {
            self.index.save(|path| listing.contains(path));
        }
    }
}

impl Tracker {
    /// Takes in the watcher's events. The ignore files above the root are not watched, so they are read.
    fn catch_up(&mut self, root: &Path) -> Rules {
        if self.watcher.take_if(|watcher| !watcher.is_sound(root)).is_some() {
            tracing::warn!(
                "cannot watch all of {}; checking each file's size and time instead",
                root.display()
            );
        }
        match &mut self.watcher {
            Some(watcher) => watcher.drain(&mut self.changes),
            None => self.changes = Changes::default(),
        }
        Rules::above(root, self.latest.as_ref().map_or(&Rules::default(), |it| it.tree.inherited()))
    }

    fn unchanged(&self, rules: &Rules) -> Option<Arc<Listing>> {
        self.latest.clone().filter(|latest| !self.changes.reach_below("") && latest.tree.inherited() == rules)
    }
}
