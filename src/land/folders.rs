//! Removes the folders that a move has emptied. Left behind, Python would import them as namespace packages.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::record::{Record, Side};

const BYTECODE_FOLDER: &str = "__pycache__";

/// The answer is a warning for each package that is gone, but whose folder has to stay.
pub(super) fn remove_emptied(root: &Path, record: &Record) -> Vec<String> {
    let gone = || record.files.iter().filter(|it| it.state(Side::New).is_none()).map(|it| it.path.as_path());
    let above: BTreeSet<_> = gone().flat_map(|path| path.ancestors().skip(1)).collect();
    remove_those_empty(root, above.into_iter());
    let packages = gone().filter(|path| path.ends_with("__init__.py")).filter_map(Path::parent);
    packages
        .filter(|folder| *folder != "" && root.join(folder).exists())
        .map(|it| {
            format!(
                "{}/ still holds something that did not move, so Python can still import it",
                it.display()
            )
        })
        .collect()
}

/// For a write that is taken back.
pub(super) fn remove_new(root: &Path, record: &Record) {
    remove_those_empty(root, record.new_folders.iter().map(PathBuf::as_path));
}

/// `folders` are sorted.
fn remove_those_empty<'a>(root: &Path, folders: impl DoubleEndedIterator<Item = &'a Path>) {
    for folder in folders.rev().filter(|it| *it != "") {
        // A folder that holds anything else stays, as it should.
        let _ = remove_if_empty(&root.join(folder));
    }
}

/// Compiled bytecode counts as nothing.
fn remove_if_empty(folder: &Path) -> io::Result<()> {
    let bytecode = folder.join(BYTECODE_FOLDER);
    if entries(folder)? == [bytecode.as_path()] && !bytecode.is_symlink() {
        let compiled =
            entries(&bytecode)?.into_iter().filter(|it| it.extension().is_some_and(|it| it == "pyc"));
        compiled.into_iter().try_for_each(fs::remove_file)?;
        fs::remove_dir(bytecode)?;
    }
    fs::remove_dir(folder)
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect()
}
