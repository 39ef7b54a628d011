//! The only writer of users' files. It changes all the files of a plan, or none.
//!
//! Whatever can fail for lack of space or of rights happens first, on copies beside the targets. What is left
//! are renames, and each of them is undone if a later one fails.

mod folders;
#[cfg(test)]
mod tests;
mod transaction;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use transaction::{Operation, Transaction};

use crate::engine::file_content;
use crate::report::{Code, Refusal};
use crate::text::{FileUpdate, Source};

/// Writes `updates` below `root`, which has no links in it. The answer is warnings for the user.
pub(crate) fn write(root: &Path, updates: &[FileUpdate]) -> Result<Vec<String>, Refusal> {
    let mut transaction = Transaction::new(root);
    for operation in operations(root, updates)? {
        transaction.stage(operation)?;
    }
    // As late as can be, to leave an editor the least time to save in between.
    let mut sources = updates.iter().filter_map(|update| update.before.as_ref());
    sources.try_for_each(|source| require_unchanged(root, source))?;
    transaction.commit()?;
    Ok(folders::remove_emptied(root, updates))
}

/// Removals come first, since they may free a path for a new file.
fn operations(root: &Path, updates: &[FileUpdate]) -> Result<Vec<Operation>, Refusal> {
    let (mut removals, mut creations, mut replacements) = (Vec::new(), Vec::new(), BTreeMap::new());
    for FileUpdate { before, after, .. } in updates {
        if let (Some(old), Some(new)) = (before, after)
            && old.path == new.path
        {
            let content = file_content(new)?;
            if replacements.insert(real_path(root, old)?, content.clone()).is_some_and(|it| it != content) {
                return Err(linked(old, "is a link to a file that the plan changes in another way"));
            }
            continue;
        }
        if let Some(old) = before {
            if root.join(&*old.path).is_symlink() {
                return Err(linked(old, "is a symbolic link, which could point elsewhere after a move"));
            }
            removals.push(Operation::Remove { path: real_path(root, old)? });
        }
        if let Some(new) = after {
            let like = before.as_ref().map(|old| root.join(&*old.path));
            creations.push(Operation::Create {
                path: root.join(&*new.path),
                content: file_content(new)?,
                like,
            });
        }
    }
    let replacements = replacements.into_iter().map(|(path, content)| Operation::Replace { path, content });
    Ok(removals.into_iter().chain(creations).chain(replacements).collect())
}

/// The file behind any links, which are thereby kept.
fn real_path(root: &Path, source: &Source) -> Result<PathBuf, Refusal> {
    let path = root.join(&*source.path).canonicalize().map_err(|_| changed(source))?;
    if !path.starts_with(root) {
        let message =
            format!("{} is a link to a file outside the project, which is never written", source.path);
        return Err(Refusal::new(Code::OutsideProject, message));
    }
    Ok(path)
}

fn require_unchanged(root: &Path, source: &Source) -> Result<(), Refusal> {
    let expected = file_content(source)?;
    match fs::read(root.join(&*source.path)) {
        Ok(content) if content == expected => Ok(()),
        _ => Err(changed(source)),
    }
}

fn changed(source: &Source) -> Refusal {
    let message = format!("{} changed after it was read, so nothing was written; run again", source.path);
    Refusal::new(Code::FileChanged, message)
}

fn linked(source: &Source, fault: &str) -> Refusal {
    Refusal::new(Code::WriteFailed, format!("{} {fault}; replace the link by a file first", source.path))
}
