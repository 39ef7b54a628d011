//! Copies the project's files, and puts the copy right again after programs have run in it.

use std::fs::{self, DirEntry, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::folder::{PREFIX, remove};
use super::packages::FOLDER as PACKAGES;
use super::{Overlay, placeholders};
use crate::text::FilePath;
use crate::workspace::{ENVIRONMENT_MARKERS, RealPath, is_foreign};

const MOST_IGNORED_BYTES: u64 = 48 << 20;
/// What the smallest file takes on a disk.
const BLOCK_BYTES: u64 = 4096;
const MOST_FILLINGS: usize = 2;

pub(super) struct Copy {
    root: PathBuf,
    tree: PathBuf,
    /// What belongs in the tree, by its relative path.
    entries: FxHashMap<PathBuf, Entry>,
    /// Whether anything can have changed it since it was made.
    is_used: bool,
    /// The project's own files. The others are ignored by git.
    listed: FxHashSet<PathBuf>,
    digests: OnceLock<FxHashMap<PathBuf, u128>>,
    /// How often placeholders have been filled in.
    fillings: usize,
}

#[derive(Clone, PartialEq)]
enum Entry {
    Folder,
    /// An environment or `node_modules`. What is in it is not ours to put right.
    Foreign,
    Link(PathBuf),
    /// With the length and the time of the copy.
    File(u64, Option<SystemTime>),
    /// For an ignored file of this length.
    Placeholder(u64),
}

impl Copy {
    /// Also answers the foreign folders, which it leaves out.
    pub(super) fn new(root: &Path, tree: &Path, listed: &[FilePath]) -> io::Result<(Self, Vec<PathBuf>)> {
        let mut copy = Self {
            root: root.to_owned(),
            tree: tree.to_owned(),
            entries: FxHashMap::default(),
            is_used: false,
            listed: listed.iter().map(|it| it.as_str().into()).collect(),
            digests: OnceLock::new(),
            fillings: 0,
        };
        copy.entries = copy.folder(Path::new(""))?.into_iter().collect();
        copy.add_ignored()?;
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

    /// Of the files' paths and contents. Ignored files count by their lengths and times.
    pub(super) fn digest(&self, overlay: &Overlay) -> u128 {
        let digest = |path: &Path, content: &[u8]| {
            xxh3_128_with_seed(content, xxh3_64(path.as_os_str().as_encoded_bytes()))
        };
        let of_file = |(path, entry): (&PathBuf, &Entry)| {
            let real = self.root.join(path);
            let content = match entry {
                Entry::Folder | Entry::Foreign => return None,
                Entry::Link(target) => target.as_os_str().as_encoded_bytes().to_vec(),
                _ if self.listed.contains(path) => fs::read(real).ok()?,
                _ => real.metadata().map(|it| format!("{} {:?}", it.len(), it.modified())).ok()?.into_bytes(),
            };
            Some((path.clone(), digest(path, &content)))
        };
        let on_disk = self.digests.get_or_init(|| self.entries.par_iter().filter_map(of_file).collect());
        let laid_over = overlay.iter().flat_map(|(path, content)| {
            let path = Path::new(path.as_str());
            [on_disk.get(path).copied(), content.as_ref().map(|it| digest(path, it))]
        });
        on_disk.values().copied().chain(laid_over.flatten()).fold(0, |all, it| all ^ it)
    }

    pub(super) fn fill_in(&mut self) -> bool {
        let is_placeholder = |entry: &Entry| matches!(entry, Entry::Placeholder(_));
        let placeholders = self.entries.iter().filter(|it| is_placeholder(it.1));
        let used: FxHashSet<_> = placeholders
            .filter(|it| placeholders::was_used(&self.tree.join(it.0)))
            .map(|it| it.0.clone())
            .collect();
        // A program may stop at each wrong content in turn.
        let takes_all = self.fillings >= MOST_FILLINGS && !used.is_empty();
        for (_, entry) in
            self.entries.iter_mut().filter(|it| is_placeholder(it.1) && (takes_all || used.contains(it.0)))
        {
            *entry = Entry::File(0, None);
        }
        self.fillings += usize::from(!used.is_empty());
        !used.is_empty()
    }

    pub(super) fn is_untouched(&self, relative: &Path) -> bool {
        self.tree.join(relative).metadata().is_ok_and(|it| self.entries.get(relative) == Some(&stamp(&it)))
    }

    /// The smallest are copied. The rest get placeholders, where the file system tells that one was read.
    fn add_ignored(&mut self) -> io::Result<()> {
        let lengths = self.entries.iter().filter_map(|(path, entry)| match entry {
            Entry::Placeholder(length) => Some((*length, path.clone())),
            _ => None,
        });
        let mut ignored: Vec<_> = lengths.collect();
        ignored.sort();
        let sums = ignored.iter().scan(0, |sum, it| Some((*sum += it.0.max(BLOCK_BYTES), *sum).1));
        let mut fitting = sums.take_while(|it| *it <= MOST_IGNORED_BYTES).count();
        if fitting < ignored.len() && !placeholders::can_tell_use(&self.tree)? {
            fitting = ignored.len();
        }
        let made = ignored.into_par_iter().enumerate().map(|(rank, (length, path))| {
            let entry = match rank < fitting {
                true => self.file(&path),
                false => {
                    placeholders::create(&self.tree.join(&path), length).map(|()| Entry::Placeholder(length))
                }
            };
            Ok((path, unless_unreadable(entry.map(Some))?))
        });
        for (path, entry) in made.collect::<io::Result<Vec<_>>>()? {
            match entry {
                Some(entry) => self.entries.insert(path, entry),
                None => self.entries.remove(&path),
            };
        }
        Ok(())
    }

    fn folder(&self, relative: &Path) -> io::Result<Vec<(PathBuf, Entry)>> {
        fs::create_dir(self.tree.join(relative))?;
        let listed: Vec<_> = fs::read_dir(self.root.join(relative)).into_iter().flatten().flatten().collect();
        let copied =
            listed.par_iter().map(|it| unless_unreadable(self.entry(it, relative.join(it.file_name()))));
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
            () if kind.is_file() && self.listed.contains(&relative) => self.file(&relative)?,
            () if kind.is_file() => Entry::Placeholder(entry.metadata()?.len()),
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
        let intact: FxHashSet<_> = self.weed(Path::new(""))?.into_iter().collect();
        let mut lost: Vec<_> = self.entries.keys().filter(|it| !intact.contains(*it)).cloned().collect();
        lost.sort();
        for relative in lost {
            match &self.entries[&relative] {
                Entry::Folder | Entry::Foreign => fs::create_dir_all(self.tree.join(&relative))?,
                Entry::Link(target) => link(target, &self.tree.join(&relative))?,
                Entry::Placeholder(length) => placeholders::create(&self.tree.join(&relative), *length)?,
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
                Some(Entry::Placeholder(_)) if !placeholders::was_used(&entry.path()) => Ok(vec![relative]),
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

/// A symbolic link needs a privilege there. A junction needs none, and nor does a copy.
#[cfg(windows)]
pub(super) fn link(target: &Path, at: &Path) -> io::Result<()> {
    let real = std::path::absolute(at.with_file_name("").join(target))?;
    match real.is_file() {
        true => std::os::windows::fs::symlink_file(target, at).or_else(|_| fs::copy(&real, at).map(drop)),
        false => std::os::windows::fs::symlink_dir(target, at).or_else(|_| junction::create(&real, at)),
    }
}

/// What the user cannot read, their tests cannot either.
fn unless_unreadable<T: Default>(copied: io::Result<T>) -> io::Result<T> {
    match copied {
        Err(error) if matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::NotFound) => {
            Ok(T::default())
        }
        copied => copied,
    }
}

fn stamp(metadata: &Metadata) -> Entry {
    Entry::File(metadata.len(), metadata.modified().ok())
}
