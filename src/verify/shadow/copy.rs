//! Copies the project's files, and puts the copy right again after programs have run in it.

use std::fs::{self, DirEntry, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Overlay;
use super::folder::{PREFIX, remove};
use super::packages::FOLDER as PACKAGES;
use crate::workspace::RealPath;
use crate::workspace::{ENVIRONMENT_MARKERS, is_foreign};

pub(super) struct Copy {
    root: PathBuf,
    tree: PathBuf,
    /// What belongs in the tree, by its relative path.
    entries: FxHashMap<PathBuf, Entry>,
    /// Whether anything can have changed it since it was made.
    is_used: bool,
}

#[derive(Clone, PartialEq)]
enum Entry {
    Folder,
    /// An environment or `node_modules`. What is in it is not ours to put right.
    Foreign,
    Link(PathBuf),
    /// With the length and the time of the copy.
    File(u64, Option<SystemTime>),
}

impl Copy {
    /// Also answers the foreign folders, which it leaves out.
    pub(super) fn new(root: &Path, tree: &Path) -> io::Result<(Self, Vec<PathBuf>)> {
        let mut copy = Self {
            root: root.to_owned(),
            tree: tree.to_owned(),
            entries: FxHashMap::default(),
            is_used: false,
        };
        copy.entries = copy.folder(Path::new(""))?.into_iter().collect();
        let foreign =
            copy.entries.iter().filter(|it| *it.1 == Entry::Foreign).map(|it| it.0.clone()).collect();
        Ok((copy, foreign))
    }

    pub(super) fn show(&mut self, overlay: &Overlay) -> io::Result<()> {
        if std::mem::replace(&mut self.is_used, true) {
            self.restore()?;
        }
        // Removals come first, since a file may give way to a folder.
        for path in overlay.iter().filter(|it| it.1.is_none()).map(|it| self.tree.join(it.0.as_str())) {
            remove(&path)
                .or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })?;
            // An empty folder would still be a package to Python.
            path.ancestors().skip(1).take_while(|it| *it != self.tree).all(|it| fs::remove_dir(it).is_ok());
        }
        for (name, content) in overlay.iter().filter_map(|(name, content)| Some((name, content.as_ref()?))) {
            let path = self.tree.join(name.as_str());
            let permissions = path.metadata().map(|it| it.permissions());
            remove(&path).or_else(|_| path.parent().map_or(Ok(()), fs::create_dir_all))?;
            fs::write(&path, content)?;
            permissions.map_or(Ok(()), |it| fs::set_permissions(&path, it))?;
            if let Some(entry) = self.entries.get_mut(Path::new(name.as_str())) {
                *entry = Entry::File(0, None);
            }
        }
        Ok(())
    }

    fn folder(&self, relative: &Path) -> io::Result<Vec<(PathBuf, Entry)>> {
        fs::create_dir(self.tree.join(relative))?;
        let listed: Vec<_> = fs::read_dir(self.root.join(relative)).into_iter().flatten().flatten().collect();
        let copied = listed.par_iter().map(|it| match self.entry(it, relative.join(it.file_name())) {
            // What the user cannot read, their tests cannot either.
            Err(error) if matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::NotFound) => {
                Ok(Vec::new())
            }
            copied => copied,
        });
        Ok(copied.collect::<io::Result<Vec<_>>>()?.into_iter().flatten().collect())
    }

    fn entry(&self, entry: &DirEntry, relative: PathBuf) -> io::Result<Vec<(PathBuf, Entry)>> {
        let (name, kind, path) = (entry.file_name(), entry.file_type()?, entry.path());
        let name = name.to_string_lossy();
        let holds = |marker: &&str| !kind.is_file() && path.join(marker).exists();
        let copied = match () {
            () if name == PACKAGES && path.is_dir() || ENVIRONMENT_MARKERS.iter().any(holds) => {
                Entry::Foreign
            }
            () if is_foreign(&name) || name.starts_with(PREFIX) || holds(&"CACHEDIR.TAG") => {
                return Ok(Vec::new());
            }
            () if kind.is_dir() => {
                return Ok([self.folder(&relative)?, vec![(relative, Entry::Folder)]].concat());
            }
            () if kind.is_file() => self.file(&relative)?,
            () if kind.is_symlink()
                && let Some(target) = link_target(&self.root, &relative) =>
            {
                link(&target, &self.tree.join(&relative))?;
                Entry::Link(target)
            }
            () => return Ok(Vec::new()),
        };
        Ok(vec![(relative, copied)])
    }

    fn file(&self, relative: &Path) -> io::Result<Entry> {
        let to = self.tree.join(relative);
        fs::copy(self.root.join(relative), &to)?;
        Ok(stamp(&to.metadata()?))
    }

    fn restore(&mut self) -> io::Result<()> {
        let intact: rustc_hash::FxHashSet<_> = self.weed(Path::new(""))?.into_iter().collect();
        let mut lost: Vec<_> = self.entries.keys().filter(|it| !intact.contains(*it)).cloned().collect();
        lost.sort();
        for relative in lost {
            match &self.entries[&relative] {
                Entry::Folder | Entry::Foreign => fs::create_dir_all(self.tree.join(&relative))?,
                Entry::Link(target) => link(target, &self.tree.join(&relative))?,
                Entry::File(..) => drop(self.entries.insert(relative.clone(), self.file(&relative)?)),
            }
        }
        Ok(())
    }

    /// Removes what does not belong below a folder, and answers what does.
    fn weed(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let listed = fs::read_dir(self.tree.join(folder))?.collect::<io::Result<Vec<_>>>()?;
        let kept = listed.par_iter().map(|entry| {
            let (relative, metadata) = (folder.join(entry.file_name()), entry.metadata()?);
            match self.entries.get(&relative) {
                Some(Entry::Folder) if metadata.is_dir() => {
                    Ok([self.weed(&relative)?, vec![relative]].concat())
                }
                Some(Entry::Foreign) => Ok(vec![relative]),
                Some(Entry::Link(target)) if fs::read_link(entry.path()).is_ok_and(|it| it == *target) => {
                    Ok(vec![relative])
                }
                Some(file) if metadata.is_file() && *file == stamp(&metadata) => Ok(vec![relative]),
                _ => remove(&entry.path()).map(|()| Vec::new()),
            }
        });
        Ok(kept.collect::<io::Result<Vec<_>>>()?.concat())
    }
}

/// Where the copy of the link at `relative` has to point. One into the project stays inside the copy, wherever that
/// is mounted. `None` if it leads nowhere, or to a folder from which the project can be reached.
pub(super) fn link_target(root: &Path, relative: &Path) -> Option<PathBuf> {
    let real = root.join(relative).real().ok()?;
    match real.strip_prefix(root) {
        Ok(inside) => {
            let up = relative.components().skip(1).map(|_| Component::ParentDir);
            Some([Component::CurDir].into_iter().chain(up).chain(inside.components()).collect())
        }
        Err(_) => (!root.starts_with(&real)).then_some(real),
    }
}

#[cfg(unix)]
pub(super) fn link(target: &Path, at: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

#[cfg(windows)]
pub(super) fn link(target: &Path, at: &Path) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if at.with_file_name("").join(target).is_file() {
        symlink_file(target, at)
    } else {
        symlink_dir(target, at)
    }
}

fn stamp(metadata: &Metadata) -> Entry {
    Entry::File(metadata.len(), metadata.modified().ok())
}
