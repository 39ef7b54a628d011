//! The temporary folder of one shadow. It goes with its owner, or else when the next one is made.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use rayon::prelude::*;

use crate::workspace::RealPath;

pub(super) const PREFIX: &str = "resect-shadow-";
/// Held by the owner. The system lets go of it when a process dies, however that happens.
const LOCK: &str = "lock";

static OWNED: AtomicUsize = AtomicUsize::new(0);

pub(super) struct Folder {
    path: PathBuf,
    _lock: File,
}

impl Folder {
    pub(super) fn new() -> io::Result<Self> {
        let parent = std::env::temp_dir().real()?;
        sweep(&parent);
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir_in(parent)?;
        // It gets its name once it is held, so that no sweep finds it free.
        let unnamed = folder.path().join("new");
        let lock = File::create(&unnamed)?;
        lock.lock()?;
        fs::rename(unnamed, folder.path().join(LOCK))?;
        OWNED.fetch_add(1, Ordering::SeqCst);
        Ok(Self { path: folder.keep(), _lock: lock })
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        discard(&self.path);
        OWNED.fetch_sub(1, Ordering::SeqCst);
    }
}

/// Gives cancelled runs some time to end their programs and remove their shadows, before the process ends.
pub(crate) fn wait_for_removal() {
    let deadline = Instant::now() + Duration::from_secs(5);
    while OWNED.load(Ordering::SeqCst) > 0 && Instant::now() < deadline {
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Removes a file, a link or a folder, even one that a test has made read-only.
pub(super) fn remove(path: &Path) -> io::Result<()> {
    if !path.symlink_metadata()?.is_dir() {
        return fs::remove_file(path);
    }
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    let entries = fs::read_dir(path)?.collect::<io::Result<Vec<_>>>()?;
    entries.par_iter().try_for_each(|entry| match entry.file_type()?.is_dir() {
        true => remove(&entry.path()),
        false => fs::remove_file(entry.path()),
    })?;
    fs::remove_dir(path)
}

fn sweep(parent: &Path) {
    let entries = fs::read_dir(parent).into_iter().flatten().flatten();
    for entry in entries.filter(|it| it.file_name().to_string_lossy().starts_with(PREFIX)) {
        let is_folder = entry.file_type().is_ok_and(|it| it.is_dir());
        let abandoned =
            File::open(entry.path().join(LOCK)).ok().filter(|it| is_folder && it.try_lock().is_ok());
        if abandoned.is_some() {
            discard(&entry.path());
        }
    }
}

/// The lock goes last, so that a removal that is cut short is taken up by a sweep.
fn discard(folder: &Path) {
    let contents = ["tree", "scratch"].map(|it| folder.join(it));
    let removed =
        contents.iter().map(PathBuf::as_path).chain([folder]).filter(|it| it.exists()).try_for_each(remove);
    if let Err(error) = removed {
        tracing::warn!("cannot remove {}: {error}", folder.display());
    }
}
