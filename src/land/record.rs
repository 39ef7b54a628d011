//! One write as the journal keeps it: each path with all that it held before, and holds after.
//!
//! This is a stored format. A later release must still read it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::engine::file_content;
use crate::report::{Code, Refusal};
use crate::text::{FileUpdate, Source};
use crate::workspace::RealPath;

pub(super) const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    pub(super) journal_version: u32,
    pub(super) files: Vec<Entry>,
    /// Those that the write makes, outermost first.
    pub(super) new_folders: Vec<PathBuf>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Entry {
    /// From the root, without links.
    pub(super) path: PathBuf,
    old: Option<State>,
    new: Option<State>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct State {
    content: Content,
    /// `None` for a new file, which gets the user's usual mode.
    pub(super) access: Option<Access>,
}

/// Text where it can be, so that a person can get a file back from the journal.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Content {
    Text(String),
    Bytes(Vec<u8>),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) struct Access {
    pub(super) mode: u32,
    pub(super) user: u32,
    pub(super) group: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Old,
    New,
}

impl Record {
    pub(super) fn of(root: &Path, updates: &[FileUpdate]) -> Result<Self, Refusal> {
        let mut entries = BTreeMap::<PathBuf, Entry>::new();
        for FileUpdate { before, after, .. } in updates {
            let stays = before.as_ref().zip(after.as_ref()).is_some_and(|(old, new)| old.path == new.path);
            let (mut was, mut access) = (None, None);
            if let Some(old) = before {
                if !stays && root.join(&*old.path).is_symlink() {
                    return Err(linked(old, "is a symbolic link, which could point elsewhere after a move"));
                }
                let path = real_path(root, old)?;
                access = Access::of(&root.join(&path));
                entries.entry(path.clone()).or_default().old = Some(State::new(file_content(old)?, access));
                was = Some(path);
            }
            if let Some(new) = after {
                let state = State::new(file_content(new)?, access);
                let entry =
                    entries.entry(was.filter(|_| stays).unwrap_or(new.path.as_str().into())).or_default();
                if entry.new.as_ref().is_some_and(|it| it.bytes() != state.bytes()) {
                    return Err(linked(new, "is a link to a file that the plan changes in another way"));
                }
                entry.new = Some(state);
            }
        }
        let above = entries.keys().flat_map(|path| path.ancestors().skip(1));
        let mut new_folders: Vec<_> =
            above.filter(|it| !root.join(it).exists()).map(Path::to_owned).collect();
        new_folders.sort();
        new_folders.dedup();
        let files = entries.into_iter().map(|(path, entry)| Entry { path, ..entry }).collect();
        Ok(Self { journal_version: VERSION, files, new_folders })
    }
}

impl Entry {
    pub(super) fn state(&self, side: Side) -> Option<&State> {
        if side == Side::Old { self.old.as_ref() } else { self.new.as_ref() }
    }

    pub(super) fn is_on_disk(&self, root: &Path, side: Side) -> bool {
        self.found(root).as_deref() == self.state(side).map(State::bytes)
    }

    /// A file with hard links is overwritten in place, so a kill can leave the start of either side.
    pub(super) fn is_torn(&self, root: &Path) -> bool {
        let starts =
            |found: Vec<u8>| self.old.iter().chain(&self.new).any(|it| it.bytes().starts_with(&found));
        has_hard_links(&root.join(&self.path)) && self.found(root).is_some_and(starts)
    }

    /// Where names ignore case, a file does not count under another spelling than its own.
    fn found(&self, root: &Path) -> Option<Vec<u8>> {
        let path = root.join(&self.path);
        fs::read(path.real().ok().filter(|real| *real == path)?).ok()
    }
}

impl State {
    fn new(bytes: Vec<u8>, access: Option<Access>) -> Self {
        let content =
            String::from_utf8(bytes).map_or_else(|it| Content::Bytes(it.into_bytes()), Content::Text);
        Self { content, access }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        match &self.content {
            Content::Text(text) => text.as_bytes(),
            Content::Bytes(bytes) => bytes,
        }
    }
}

impl Side {
    pub(super) fn other(self) -> Self {
        if self == Self::Old { Self::New } else { Self::Old }
    }
}

#[cfg(unix)]
impl Access {
    pub(super) fn of(path: &Path) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        path.metadata().ok().map(|it| Self { mode: it.mode(), user: it.uid(), group: it.gid() })
    }

    pub(super) fn give_to(self, file: &fs::File) -> std::io::Result<()> {
        use std::os::unix::fs::{PermissionsExt, fchown};
        // Only root may give a file away. Anyone else keeps at least its group, if they belong to it.
        let _ =
            fchown(file, Some(self.user), Some(self.group)).or_else(|_| fchown(file, None, Some(self.group)));
        file.set_permissions(fs::Permissions::from_mode(self.mode))
    }
}

#[cfg(not(unix))]
impl Access {
    pub(super) fn of(_: &Path) -> Option<Self> {
        None
    }

    pub(super) fn give_to(self, _: &fs::File) -> std::io::Result<()> {
        Ok(())
    }
}

#[cfg(unix)]
pub(super) fn has_hard_links(path: &Path) -> bool {
    path.metadata().is_ok_and(|it| std::os::unix::fs::MetadataExt::nlink(&it) > 1)
}

#[cfg(not(unix))]
pub(super) fn has_hard_links(_: &Path) -> bool {
    false
}

/// The file behind any links, which are thereby kept.
fn real_path(root: &Path, source: &Source) -> Result<PathBuf, Refusal> {
    let spelled = Path::new(source.path.as_str());
    let real = root.join(spelled).real().map_err(|_| super::changed(spelled))?;
    real.strip_prefix(root).map(Path::to_owned).map_err(|_| {
        let message =
            format!("{} is a link to a file outside the project, which is never written", source.path);
        Refusal::new(Code::OutsideProject, message)
    })
}

fn linked(source: &Source, fault: &str) -> Refusal {
    Refusal::new(Code::WriteFailed, format!("{} {fault}; replace the link by a file first", source.path))
}
