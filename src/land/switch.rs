//! Puts one side of a record on disk.
//!
//! Whatever can fail for lack of space or of rights happens first, on copies beside the targets. What is left are
//! renames. It goes by what the files hold, so it can take over from a run that was killed at any point.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::record::{Access, Entry, Record, Side, State, has_hard_links};

pub(super) struct Failure {
    pub(super) path: PathBuf,
    pub(super) cause: Cause,
}

pub(super) enum Cause {
    /// It does not hold what it should.
    Edited,
    Io(io::Error),
}

/// Changes every file, each of which must hold the other side.
pub(super) fn all(root: &Path, record: &Record, to: Side) -> Result<(), Failure> {
    let require_ready = |entry: &Entry| {
        let path = root.join(&entry.path);
        let cause = match path.symlink_metadata() {
            Ok(_) if entry.state(to.other()).is_none() && !entry.is_on_disk(root, to.other()) => {
                Cause::Io(io::ErrorKind::AlreadyExists.into())
            }
            _ if !entry.is_on_disk(root, to.other()) => Cause::Edited,
            Ok(it) if it.permissions().readonly() => Cause::Io(io::Error::other("it is read-only")),
            _ => return Ok(()),
        };
        Err(Failure { path: entry.path.clone(), cause })
    };
    // As late as can be, to leave an editor the least time to save in between.
    change(root, record.files.iter().collect(), to, || record.files.iter().try_for_each(require_ready))
}

/// Changes the files that hold the other side, or a part of one.
pub(super) fn rest(root: &Path, record: &Record, to: Side) -> Result<(), Failure> {
    unstage(root, &record.files);
    let is_due =
        |it: &&Entry| !it.is_on_disk(root, to) && (it.is_on_disk(root, to.other()) || it.is_torn(root));
    change(root, record.files.iter().filter(is_due).collect(), to, || Ok(()))
}

pub(super) fn unstage<'a>(root: &Path, entries: impl IntoIterator<Item = &'a Entry>) {
    for entry in entries {
        // Most have no staged copy by now.
        let _ = fs::remove_file(staged_path(root, entry));
    }
}

fn change(
    root: &Path,
    mut entries: Vec<&Entry>,
    to: Side,
    require_ready: impl FnOnce() -> Result<(), Failure>,
) -> Result<(), Failure> {
    // Where names ignore case, a removal may free the path of a new file.
    entries.sort_by_key(|it| it.state(to).is_some());
    let each = |act: &dyn Fn(&Entry) -> io::Result<()>| {
        entries.iter().try_for_each(|it| {
            act(it).map_err(|error| Failure { path: it.path.clone(), cause: Cause::Io(error) })
        })
    };
    let result = each(&|it| it.state(to).map_or(Ok(()), |state| stage(root, it, state, to)))
        .and_then(|()| require_ready())
        .and_then(|()| each(&|it| swap_in(root, it, to)));
    result.inspect_err(|_| unstage(root, entries.iter().copied()))
}

fn stage(root: &Path, entry: &Entry, state: &State, to: Side) -> io::Result<()> {
    let path = staged_path(root, entry);
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = File::create_new(&path)?;
    // A mode that the write did not change is the user's, who may have changed it since.
    let is_unchanged = entry.state(to.other()).is_some_and(|it| it.access == state.access);
    let access = is_unchanged.then(|| Access::of(&root.join(&entry.path))).flatten().or(state.access);
    access.map_or(Ok(()), |it| it.give_to(&file))?;
    file.write_all(state.bytes())?;
    file.sync_data()
}

fn swap_in(root: &Path, entry: &Entry, to: Side) -> io::Result<()> {
    let (path, staged) = (root.join(&entry.path), staged_path(root, entry));
    match (entry.state(to.other()), entry.state(to)) {
        (_, None) => fs::remove_file(path),
        (None, _) => Ok(tempfile::TempPath::try_from_path(staged)?.persist_noclobber(path)?),
        // A rename would part it from its other names. The staged copy has only held the space.
        (_, Some(state)) if has_hard_links(&path) => {
            fs::remove_file(staged).and_then(|()| fs::write(path, state.bytes()))
        }
        _ => fs::rename(staged, path),
    }
}

/// Not made from the file's own name, which may be as long as a name can be.
fn staged_path(root: &Path, entry: &Entry) -> PathBuf {
    let hash = xxh3_64(entry.path.as_os_str().as_encoded_bytes());
    root.join(&entry.path).with_file_name(format!(".resect-{hash:x}.staged"))
}
