//! The files of a project: on disk, in the editor's buffers, and as a plan has changed them so far.
//!
//! A [`Snapshot`] lays the plan and the buffers over a `View`, which is the disk as one request sees it. What
//! outlasts a request is in `Disk`: the listing, a filter of each file's words, and the text read last.

mod buffers;
mod disk;
mod embedded;
mod encoding;
mod excerpts;
mod filter;
mod kind;
mod listing;
mod own_settings;
mod paths;
mod planned_words;
mod reads;
mod root;
mod rules;
mod search;
mod settings;
mod snapshot;
mod sources;
#[cfg(test)]
mod tests;
mod tracked;
mod unseen;
mod view;
mod walk;
mod watcher;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ropey::Rope;

use self::buffers::Buffers;
use self::disk::Disk;
pub(crate) use self::embedded::{cells_of, has_separate_scripts, in_file, template_of};
pub(crate) use self::encoding::{character_outside_codec, decode_any};
pub(crate) use self::excerpts::Excerpter;
pub(crate) use self::kind::FileKind;
pub(crate) use self::own_settings::{faulty_settings, own_settings};
pub(crate) use self::paths::RealPath;
pub(crate) use self::reads::Reads;
pub(crate) use self::root::{PROJECT_FILES, narrow_root_warning, root_around};
pub(crate) use self::rules::{ENVIRONMENT_MARKERS, is_foreign};
pub(crate) use self::search::Test;
pub(crate) use self::settings::SettingsReader;
pub(crate) use self::snapshot::{Files, Snapshot};
pub(crate) use self::unseen::start_of;
use self::view::View;
use crate::index;
use crate::report::{Code, Refusal};
use crate::text::FilePath;

/// One project root, with the editor's unsaved buffers. Dropping it writes the index.
pub struct Workspace {
    disk: Arc<Disk>,
    buffers: Buffers,
}

/// Asks running work to stop.
#[derive(Clone, Default)]
pub(crate) struct Cancel(Arc<AtomicBool>);

/// For work behind a future, since a server cancels a request by dropping that.
pub(crate) struct CancelOnDrop(Option<Cancel>);

impl Workspace {
    pub fn open(root: &Path) -> Result<Self, Refusal> {
        Self::new(root, index::cache_folder(), false)
    }

    /// A workspace that stays open: it watches the disk and fills the index in the background.
    pub(crate) fn watched(root: &Path) -> Result<Self, Refusal> {
        let workspace = Self::new(root, index::cache_folder(), true)?;
        let view = View::new(workspace.disk.clone());
        let prepare = move || {
            for kind in FileKind::ALL {
                view.filters(kind);
            }
        };
        // Without the thread, the first search does the same work.
        std::thread::Builder::new().spawn(prepare).ok();
        Ok(workspace)
    }

    pub(crate) fn root(&self) -> &Path {
        &self.disk.root
    }

    /// From now on `text` stands for the file.
    pub(crate) fn set_buffer(&self, path: FilePath, text: Rope) {
        self.buffers.set(self.root(), path, text);
    }

    pub(crate) fn close_buffer(&self, path: &FilePath) {
        self.buffers.close(path);
    }

    /// The buffers as they are now, over the disk. Instant: the disk is looked at when it is first needed.
    pub(crate) fn snapshot(&self, cancel: Cancel) -> Snapshot {
        Snapshot::new(View::new(self.disk.clone()), self.buffers.frozen(), cancel)
    }

    pub(crate) fn new(root: &Path, cache: Option<PathBuf>, stays_open: bool) -> Result<Self, Refusal> {
        let root = root.real().map_err(|error| {
            Refusal::new(
                Code::FileNotFound,
                format!("the project at {} cannot be opened: {error}", root.display()),
            )
        })?;
        Ok(Self { disk: Arc::new(Disk::new(root, cache, stays_open)), buffers: Buffers::default() })
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        self.disk.save_index();
    }
}

impl Cancel {
    pub(crate) fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Lets Ctrl-C and its like cancel, where they would have ended the process.
    pub(crate) fn on_signals(&self) {
        #[cfg(unix)]
        signal_hook::flag::register(signal_hook::consts::SIGHUP, self.0.clone()).ok();
        for &signal in signal_hook::consts::TERM_SIGNALS {
            signal_hook::flag::register(signal, self.0.clone()).ok();
        }
    }

    pub(crate) fn on_drop(&self) -> CancelOnDrop {
        CancelOnDrop(Some(self.clone()))
    }

    pub(crate) fn refusal() -> Refusal {
        Refusal::new(Code::Cancelled, "the request was cancelled")
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}

impl CancelOnDrop {
    pub(crate) fn disarm(mut self) {
        self.0 = None;
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.iter().for_each(Cancel::cancel);
    }
}

/// A panic costs one answer. What these locks guard is whole at every point where one can happen.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.clear_poison();
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
