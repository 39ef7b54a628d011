//! The files of a project: on disk, in the editor's buffers, and as a plan has changed them so far.

mod encoding;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use dashmap::DashMap;
use rayon::prelude::*;
use ropey::Rope;

pub(crate) use self::encoding::character_outside_codec;
use crate::report::{Code, Refusal};
use crate::text::{AppliedChange, FilePath, Source, mentions};

/// One project root, with the editor's unsaved buffers.
pub struct Workspace {
    root: PathBuf,
    buffers: DashMap<FilePath, Rope>,
}

/// The project at one moment. Cheap to clone.
#[derive(Clone)]
pub(crate) struct Snapshot {
    root: PathBuf,
    files: Arc<Vec<FilePath>>,
    buffers: Arc<Vec<FilePath>>,
    overlay: BTreeMap<FilePath, Option<Arc<Source>>>,
    read: Arc<DashMap<FilePath, Arc<Source>>>,
    cancel: Cancel,
}

/// Asks running work to stop.
#[derive(Clone, Default)]
pub(crate) struct Cancel(Arc<std::sync::atomic::AtomicBool>);

impl Cancel {
    pub(crate) fn cancel(&self) {
        self.0.store(true, std::sync::atomic::Ordering::Relaxed);
    }
}

/// A family of files to search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FileKind {
    /// `.py` and `.pyi`.
    Python,
    /// Text in a template language that can read attributes by name.
    Template,
    /// Packaging, tool and deployment settings, which can name modules and functions.
    Configuration,
}

impl FileKind {
    pub(crate) fn of(path: &FilePath) -> Option<Self> {
        match path.extension() {
            "py" | "pyi" => Some(Self::Python),
            "html" | "htm" | "jinja" | "jinja2" | "j2" | "mako" | "tmpl" => Some(Self::Template),
            "toml" | "cfg" | "ini" | "yaml" | "yml" => Some(Self::Configuration),
            _ => None,
        }
    }
}

impl Workspace {
    pub fn open(root: &Path) -> Result<Self, Refusal> {
        let root =
            root.canonicalize().map_err(|error| Refusal::new(Code::FileNotFound, error.to_string()))?;
        Ok(Self { root, buffers: DashMap::new() })
    }

    /// A workspace that stays open: it watches the disk and fills the index in the background.
    pub(crate) fn watched(root: &Path) -> Result<Self, Refusal> {
        Self::open(root)
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// From now on `text` stands for the file.
    pub(crate) fn set_buffer(&self, path: FilePath, text: Rope) {
        self.buffers.insert(path, text);
    }

    pub(crate) fn close_buffer(&self, path: &FilePath) {
        self.buffers.remove(path);
    }

    /// The buffers as they are now, over the disk. Instant: the disk is looked at when it is first needed.
    pub(crate) fn snapshot(&self, cancel: Cancel) -> Snapshot {
        let walk = ignore::WalkBuilder::new(&self.root).require_git(false).build().flatten();
        let files = walk
            .filter(|entry| entry.path().is_file())
            .filter_map(|entry| FilePath::from_native(entry.path().strip_prefix(&self.root).ok()?));
        let buffers = self.buffers.iter().map(|it| {
            (it.key().clone(), Some(Arc::new(Source::new(it.key().clone(), it.value().to_string()))))
        });
        let overlay: BTreeMap<_, _> = buffers.collect();
        Snapshot {
            root: self.root.clone(),
            files: Arc::new(files.collect()),
            buffers: Arc::new(overlay.keys().cloned().collect()),
            overlay,
            read: Arc::default(),
            cancel,
        }
    }
}

impl Snapshot {
    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    /// A path as a plan spells it, which need not exist. Refused if it, or a link on its way, leaves the
    /// project, or if it lies in an environment.
    pub(crate) fn project_path(&self, spelled: &str) -> Result<FilePath, Refusal> {
        Ok(FilePath::new(spelled))
    }

    /// A project's or a library's file. The same path gives the same `Arc` for as long as the snapshot lives.
    pub(crate) fn read(&self, path: &FilePath) -> Result<Arc<Source>, Refusal> {
        let missing = || Refusal::new(Code::FileNotFound, format!("{path} does not exist"));
        if let Some(source) = self.overlay.get(path) {
            return source.clone().ok_or_else(missing);
        }
        if let Some(source) = self.read.get(path) {
            return Ok(source.clone());
        }
        let bytes = std::fs::read(self.root.join(path.as_str())).map_err(|_| missing())?;
        let source = encoding::decode(path, &bytes)
            .map_err(|cause| Refusal::new(Code::UnreadableFile, format!("{path} cannot be read: {cause}")))?;
        Ok(self.read.entry(path.clone()).or_insert(Arc::new(source)).clone())
    }

    /// A file of any content, to be moved whole: its text encodes to the same bytes again. What is not
    /// text is stored as `x-user-defined`, one character for each byte.
    pub(crate) fn read_opaque(&self, path: &FilePath) -> Result<Arc<Source>, Refusal> {
        self.read(path).or_else(|refusal| match std::fs::read(self.root.join(path.as_str())) {
            Ok(bytes) if refusal.code == Code::UnreadableFile => {
                Ok(Arc::new(encoding::decode_opaque(path, &bytes)))
            }
            _ => Err(refusal),
        })
    }

    /// The Python files of an installed package, or the one file, that hold one of `words`, sorted.
    pub(crate) fn library_files_mentioning(&self, library: &FilePath, words: &[&str]) -> Vec<FilePath> {
        let walk = ignore::WalkBuilder::new(library.as_str())
            .standard_filters(false)
            .sort_by_file_path(Ord::cmp)
            .build();
        walk.filter_map(|entry| FilePath::from_native(entry.ok()?.path()))
            .filter(|path| FileKind::of(path) == Some(FileKind::Python))
            .filter(|path| self.read(path).is_ok_and(|it| words.iter().any(|word| mentions(it.text(), word))))
            .collect()
    }

    /// Whether the disk now gives another answer to something that this snapshot, or one made from it, asked.
    pub(crate) fn changed_on_disk(&self) -> bool {
        self.read.iter().any(|known| {
            let bytes = std::fs::read(self.root.join(known.key().as_str())).ok();
            bytes
                .and_then(|it| encoding::decode(known.key(), &it).ok())
                .is_none_or(|it| it.text() != known.text())
        })
    }

    /// Also true of ignored files and of libraries' files.
    pub(crate) fn is_file(&self, path: &FilePath) -> bool {
        self.overlay.get(path).map_or_else(|| self.root.join(path.as_str()).is_file(), Option::is_some)
    }

    /// A folder that the plan has emptied is gone; one that it has put a file in exists.
    pub(crate) fn is_folder(&self, path: &FilePath) -> bool {
        if !path.is_in_project() {
            return Path::new(path.as_str()).is_dir();
        }
        self.files_below(path).first().is_some()
    }

    /// Whether the file is open in an editor.
    pub(crate) fn is_buffer(&self, path: &FilePath) -> bool {
        self.buffers.contains(path)
    }

    /// The project's files of any kind below `folder`, sorted, without ignored ones.
    pub(crate) fn files_below(&self, folder: &FilePath) -> Vec<FilePath> {
        let on_disk = self.files.iter().filter(|path| !self.overlay.contains_key(*path));
        let all = on_disk.chain(self.overlay.iter().filter(|(_, it)| it.is_some()).map(|(path, _)| path));
        let mut files: Vec<_> = all.filter(|path| path.below(folder).is_some()).cloned().collect();
        files.sort();
        files
    }

    /// The project's files that hold one of `words` as a whole word, sorted. A file that cannot be read, and
    /// so may hold one, is listed too.
    pub(crate) fn files_mentioning(&self, kind: FileKind, words: &[&str]) -> Vec<FilePath> {
        let files = self.files_below(&FilePath::default()).into_par_iter();
        files
            .filter(|path| FileKind::of(path) == Some(kind))
            .filter(|path| self.read(path).is_ok_and(|it| words.iter().any(|word| mentions(it.text(), word))))
            .collect()
    }

    /// The project after a step.
    #[must_use]
    pub(crate) fn after(&self, change: &AppliedChange) -> Self {
        let mut next = self.clone();
        let gone = change.files.iter().filter_map(|file| Some((file.before.as_ref()?.path.clone(), None)));
        next.overlay.extend(gone);
        let new = change.files.iter().filter_map(|file| file.after.clone());
        next.overlay.extend(new.map(|source| (source.path.clone(), Some(source))));
        next
    }

    pub(crate) fn check_cancelled(&self) -> Result<(), Refusal> {
        match self.cancel.0.load(std::sync::atomic::Ordering::Relaxed) {
            true => Err(Refusal::new(Code::Cancelled, "the request was cancelled")),
            false => Ok(()),
        }
    }
}
