//! Remembers what was worked out from settings files, until one of the paths that it looked at changes.
//!
//! Settings are read as saved: a half-typed buffer does not count.

use std::any::Any;
use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use super::snapshot::Files;
use super::{RealPath, lock};
use crate::index::{self, Stamp};
use crate::text::{FilePath, Source};

/// Looks at the disk, and notes where. Paths are absolute, or relative to the root.
pub(crate) struct SettingsReader<'a> {
    root: &'a Path,
    replaced: &'a Files,
    seen: RefCell<FxHashMap<PathBuf, Seen>>,
}

#[derive(Default)]
pub(super) struct Memo(Mutex<Vec<Arc<Remembered>>>);

struct Remembered {
    value: Box<dyn Any + Send + Sync>,
    seen: FxHashMap<PathBuf, Seen>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Seen {
    Missing,
    Settled(Stamp),
    Fresh,
}

impl<'a> SettingsReader<'a> {
    pub(crate) fn new(root: &'a Path, replaced: &'a Files) -> Self {
        Self { root, replaced, seen: RefCell::default() }
    }

    pub(crate) fn root(&self) -> &Path {
        self.root
    }

    pub(crate) fn text(&self, file: impl AsRef<Path>) -> Option<String> {
        let file = self.note(file.as_ref());
        self.replacement(&file).map_or_else(|| read_text(&file), |it| Some(it?.text().to_owned()))
    }

    /// Sorted. Empty if it is no folder.
    pub(crate) fn names_in(&self, folder: impl AsRef<Path>) -> Vec<String> {
        let entries = self.note(folder.as_ref()).read_dir().into_iter().flatten().map_while(Result::ok);
        let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort_unstable();
        names
    }

    pub(crate) fn holds(&self, folder: impl AsRef<Path>, name: &str) -> bool {
        let path = self.note(folder.as_ref()).join(name);
        self.replacement(&path).map_or_else(|| path.exists(), |it| it.is_some())
    }

    /// The absolute path of an existing folder, with links resolved.
    pub(crate) fn folder(&self, path: impl AsRef<Path>) -> Option<PathBuf> {
        self.note(path.as_ref()).real().ok().filter(|path| path.is_dir())
    }

    fn replacement(&self, file: &Path) -> Option<Option<&Source>> {
        Some(self.replaced.get(&FilePath::from_native(file.strip_prefix(self.root).ok()?)?)?.as_deref())
    }

    fn note(&self, path: &Path) -> PathBuf {
        let path = self.root.join(path);
        self.seen.borrow_mut().entry(path.clone()).or_insert_with(|| Seen::of(&path));
        path
    }
}

impl Memo {
    /// Holds one value of each type.
    pub(super) fn get<T: Any + Clone + Send + Sync>(
        &self,
        root: &Path,
        replaced: &Files,
        compute: fn(&SettingsReader) -> T,
    ) -> T {
        let known = lock(&self.0).iter().find(|known| known.value.is::<T>()).cloned();
        let still_holds = |(path, seen): (&PathBuf, &Seen)| *seen != Seen::Fresh && Seen::of(path) == *seen;
        let current = known.filter(|known| known.seen.iter().all(still_holds));
        if let Some(value) = current.and_then(|known| known.value.downcast_ref().cloned()) {
            return value;
        }
        let reader = SettingsReader::new(root, replaced);
        let value = compute(&reader);
        let mut all = lock(&self.0);
        all.retain(|known| !known.value.is::<T>());
        all.push(Arc::new(Remembered { value: Box::new(value.clone()), seen: reader.seen.into_inner() }));
        value
    }
}

impl Seen {
    fn of(path: &Path) -> Self {
        path.metadata()
            .map_or(Self::Missing, |metadata| Stamp::of(&metadata).map_or(Self::Fresh, Self::Settled))
    }
}

/// A file that is only consulted, never written back.
pub(super) fn read_text(file: &Path) -> Option<String> {
    let mut bytes = Vec::new();
    file.is_file().then(|| index::read_file(file, &mut bytes).ok())??;
    Some(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}
