//! A temporary copy of the project, in which its code may run.
//!
//! Files are copied, never linked, so that nothing a test writes reaches the project. One tree shows the project
//! before or after the change in turn, and forgets what was written to it in between.

mod copy;
mod environment;
mod folder;
mod packages;
mod placeholders;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use copy::Copy;
use folder::Folder;
pub(crate) use folder::wait_for_removal;

use crate::engine::file_content;
use crate::report::{Code, Refusal};
use crate::text::FilePath;
use crate::workspace::Snapshot;

/// Files in place of those on disk. `None` takes one away.
pub(super) type Overlay = BTreeMap<FilePath, Option<Vec<u8>>>;

pub(super) struct Shadow {
    /// The real project.
    pub(super) root: PathBuf,
    pub(super) tree: PathBuf,
    /// For what the tools write, beside the tree.
    pub(super) scratch: PathBuf,
    /// Environments and installed packages, which are too large to copy: each real folder, and its place in the tree.
    pub(super) borrowed: Vec<(PathBuf, PathBuf)>,
    copy: RefCell<Copy>,
    unsaved: Overlay,
    folder: Folder,
}

impl Shadow {
    /// With `is_mounted`, the tree will be mounted over the project, and the borrowed folders into the tree.
    pub(super) fn new(snapshot: &Snapshot, is_mounted: bool) -> Result<Self, Refusal> {
        let (folder, root) = (Folder::new().map_err(failure)?, snapshot.root().to_owned());
        let (tree, scratch) = (folder.path().join("tree"), folder.path().join("scratch"));
        fs::create_dir_all(scratch.join("tmp")).map_err(failure)?;
        let (copy, foreign) =
            Copy::new(&root, &tree, &snapshot.files_below(&FilePath::default())).map_err(failure)?;
        snapshot.check_cancelled()?;
        let mut borrowed = Vec::new();
        for relative in foreign {
            let place = packages::lend(&root, &tree, &relative, is_mounted).map_err(failure)?;
            borrowed.extend(place.map(|it| (root.join(&relative), it)));
        }
        let unsaved =
            snapshot.unsaved().map(|(path, it)| Ok((path.clone(), it.map(file_content).transpose()?)));
        let unsaved = unsaved.collect::<Result<_, Refusal>>()?;
        Ok(Self { root, tree, scratch, borrowed, copy: copy.into(), unsaved, folder })
    }

    /// Makes the tree the project with what is unsaved and `overlay`, and nothing else.
    pub(super) fn show(&self, overlay: &Overlay) -> Result<(), Refusal> {
        let mut wanted = self.unsaved.clone();
        wanted.extend(overlay.clone());
        self.copy.borrow_mut().show(&wanted).map_err(failure)
    }

    /// Of all that [`Self::show`] would show.
    pub(super) fn digest(&self, overlay: &Overlay) -> u128 {
        let mut wanted = self.unsaved.clone();
        wanted.extend(overlay.clone());
        self.copy.borrow().digest(&wanted)
    }

    /// Has the large files that a program has looked into copied from now on. Answers whether there were any.
    pub(super) fn fill_in(&self) -> bool {
        self.copy.borrow_mut().fill_in()
    }

    /// Whether the tree still holds this file as the project does.
    pub(super) fn is_untouched(&self, path: &FilePath) -> bool {
        self.copy.borrow().is_untouched(Path::new(path.as_str()))
    }

    /// What a program may take for the environment at `real`, and may install into.
    pub(super) fn stand_in_for(&self, real: &Path) -> Result<PathBuf, Refusal> {
        let own = real.strip_prefix(&self.root).ok().map(|it| self.tree.join(it)).filter(|it| it.is_dir());
        let name = xxhash_rust::xxh3::xxh3_64(real.as_os_str().as_encoded_bytes());
        let place = own.unwrap_or_else(|| self.scratch.join(format!("environment-{name:x}")));
        environment::stand_in(real, &place).map_err(failure)
    }

    /// It holds the tree and the scratch folder.
    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Writes a file for a tool, and answers its path.
    pub(super) fn provide(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf, Refusal> {
        let path = self.scratch.join(name);
        path.parent()
            .map_or(Ok(()), fs::create_dir_all)
            .and_then(|()| fs::write(&path, content))
            .map_err(failure)?;
        Ok(path)
    }

    /// An empty folder for the results of one run.
    pub(super) fn fresh_folder(&self) -> Result<PathBuf, Refusal> {
        Ok(tempfile::tempdir_in(&self.scratch).map_err(failure)?.keep())
    }
}

fn failure(error: io::Error) -> Refusal {
    let message =
        format!("cannot set up a copy of the project in {}: {error}", std::env::temp_dir().display());
    Refusal::new(Code::InvalidCall, message)
}
