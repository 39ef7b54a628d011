//! File operations that happen together: staged beside their targets, then committed or undone.

use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::report::{Code, Refusal};

pub(super) enum Operation {
    Remove {
        path: PathBuf,
    },
    /// With the owner and the mode of the file `like`.
    Create {
        path: PathBuf,
        content: Vec<u8>,
        like: Option<PathBuf>,
    },
    Replace {
        path: PathBuf,
        content: Vec<u8>,
    },
}

/// Dropping it removes whatever was staged and not committed.
pub(super) struct Transaction<'a> {
    root: &'a Path,
    steps: Vec<Step>,
    /// Outermost first.
    new_folders: Vec<PathBuf>,
}

struct Step {
    path: PathBuf,
    /// What is to be at `path`.
    new: Option<TempPath>,
    /// What is at `path` now.
    backup: Option<TempPath>,
    /// A file with hard links is overwritten, because a rename would part it from its other names.
    in_place: bool,
}

impl<'a> Transaction<'a> {
    pub(super) fn new(root: &'a Path) -> Self {
        Self { root, steps: Vec::new(), new_folders: Vec::new() }
    }

    pub(super) fn stage(&mut self, operation: Operation) -> Result<(), Refusal> {
        let (Operation::Remove { path } | Operation::Create { path, .. } | Operation::Replace { path, .. }) =
            &operation;
        let step = self.step(&operation, path).map_err(|error| self.failure(path, &error, &[]))?;
        self.steps.push(step);
        Ok(())
    }

    pub(super) fn commit(mut self) -> Result<(), Refusal> {
        let mut done = Vec::new();
        for mut step in std::mem::take(&mut self.steps) {
            let (path, result) = (step.path.clone(), step.commit());
            // A rename that fails has done nothing, but an overwrite may have done half.
            if result.is_ok() || step.in_place {
                done.push(step);
            }
            if let Err(error) = result {
                let stuck: Vec<_> = done.into_iter().rev().filter_map(|step| step.undo().err()).collect();
                return Err(self.failure(&path, &error, &stuck));
            }
        }
        self.new_folders.clear();
        Ok(())
    }

    fn step(&mut self, operation: &Operation, path: &Path) -> io::Result<Step> {
        let copy = || staged(path, ".old", &fs::read(path)?, Some(path));
        let mut step = Step { path: path.to_owned(), new: None, backup: None, in_place: false };
        match operation {
            Operation::Remove { .. } => step.backup = Some(copy()?),
            Operation::Create { content, like, .. } => {
                self.create_folders_above(path)?;
                step.new = Some(staged(path, ".new", content, like.as_deref())?);
            }
            Operation::Replace { content, .. } => {
                step.in_place = has_hard_links(&path.metadata()?);
                step.backup = Some(copy()?);
                step.new = Some(staged(path, ".new", content, Some(path))?);
            }
        }
        Ok(step)
    }

    fn create_folders_above(&mut self, path: &Path) -> io::Result<()> {
        let missing: Vec<_> = path.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
        for folder in missing.into_iter().rev() {
            fs::create_dir(folder)?;
            self.new_folders.push(folder.to_owned());
        }
        Ok(())
    }

    /// `stuck` tells of the files that could not be restored.
    fn failure(&self, path: &Path, error: &io::Error, stuck: &[String]) -> Refusal {
        let path = path.strip_prefix(self.root).unwrap_or(path).display();
        let state = if stuck.is_empty() { "nothing was changed".to_owned() } else { stuck.join("; ") };
        match error.kind() {
            io::ErrorKind::AlreadyExists => Refusal::new(
                Code::FileExists,
                format!("{path} exists already and is never overwritten; {state}"),
            ),
            _ => Refusal::new(Code::WriteFailed, format!("cannot write {path}: {error}; {state}")),
        }
    }
}

impl Drop for Transaction<'_> {
    fn drop(&mut self) {
        self.steps.clear();
        for folder in self.new_folders.iter().rev() {
            // It fails only if something else has come to live there.
            let _ = fs::remove_dir(folder);
        }
    }
}

impl Step {
    fn commit(&mut self) -> io::Result<()> {
        match self.new.take() {
            None => fs::remove_file(&self.path),
            Some(new) if self.in_place => fs::write(&self.path, fs::read(new)?),
            Some(new) if self.backup.is_some() => Ok(new.persist(&self.path)?),
            Some(new) => Ok(new.persist_noclobber(&self.path)?),
        }
    }

    /// If it fails, the backup stays and the error says where.
    fn undo(self) -> Result<(), String> {
        let path = self.path.display();
        let Some(mut backup) = self.backup else {
            return fs::remove_file(&self.path).map_err(|error| format!("cannot remove {path}: {error}"));
        };
        let restored = match self.in_place {
            true => fs::read(&backup).and_then(|content| fs::write(&self.path, content)),
            false => fs::rename(&backup, &self.path),
        };
        backup.disable_cleanup(restored.is_err());
        restored.map_err(|error| format!("cannot restore {path} from {}: {error}", backup.display()))
    }
}

/// A hidden file beside `path`, named so that it can be told apart if the process is killed.
fn staged(path: &Path, suffix: &str, content: &[u8], like: Option<&Path>) -> io::Result<TempPath> {
    // Cut short, since the name may be as long as a name can be.
    let prefix = format!(".resect-{:.50}-", path.file_name().unwrap_or_default().to_string_lossy());
    // Not `tempfile_in`: a new file is to get the user's usual mode, not a private one.
    let mut staged = tempfile::Builder::new()
        .prefix(&prefix)
        .suffix(suffix)
        .make_in(path.parent().unwrap_or(path), |path| File::create_new(path))?;
    if let Some(like) = like {
        let metadata = like.metadata()?;
        copy_owner(&metadata, staged.as_file());
        staged.as_file().set_permissions(metadata.permissions())?;
    }
    staged.write_all(content)?;
    Ok(staged.into_temp_path())
}

#[cfg(unix)]
fn has_hard_links(metadata: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::nlink(metadata) > 1
}

#[cfg(not(unix))]
fn has_hard_links(_: &Metadata) -> bool {
    false
}

#[cfg(unix)]
fn copy_owner(from: &Metadata, to: &File) {
    use std::os::unix::fs::{MetadataExt, fchown};
    // Only root may give a file away. Anyone else keeps at least its group, if they belong to it.
    let _ = fchown(to, Some(from.uid()), Some(from.gid())).or_else(|_| fchown(to, None, Some(from.gid())));
}

#[cfg(not(unix))]
fn copy_owner(_: &Metadata, _: &File) {}
