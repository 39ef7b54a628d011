//! Removes the folders that a move has emptied. Left behind, Python would import them as namespace packages.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io, iter};

use crate::text::{FilePath, FileUpdate};

const BYTECODE_FOLDER: &str = "__pycache__";

/// The answer is a warning for each package that is gone, but whose folder has to stay.
pub(super) fn remove_emptied(root: &Path, updates: &[FileUpdate]) -> Vec<String> {
    let sources = updates.iter().filter_map(|update| Some(&update.before.as_ref()?.path));
    let gone: Vec<_> = sources.filter(|path| !root.join(path.as_str()).exists()).collect();
    let above = gone.iter().flat_map(|path| iter::successors(path.parent(), FilePath::parent));
    let folders: BTreeSet<_> = above.filter(|folder| !folder.is_empty()).collect();
    for folder in folders.iter().rev() {
        // A folder that holds anything else stays, as it should.
        let _ = remove_if_empty(&root.join(folder.as_str()));
    }
    let packages = gone.iter().filter(|path| path.file_name() == "__init__.py").filter_map(|it| it.parent());
    packages
        .filter(|folder| !folder.is_empty() && root.join(folder.as_str()).exists())
        .map(|folder| {
            format!("{folder}/ still holds something that did not move, so Python can still import it")
        })
        .collect()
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
