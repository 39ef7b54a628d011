//! What leads from a commit to another version of the project, as updates to a snapshot.

use std::collections::BTreeSet;
use std::path::Path;

use git2::{Delta, Diff, DiffDelta, DiffFile, DiffFindOptions, DiffOptions, FileMode, Index, Tree};

use super::{Checkout, is_unwatched};
use crate::index;
use crate::report::{Code, Refusal};
use crate::text::{FilePath, FileUpdate};
use crate::verify::update_between;
use crate::workspace::{Snapshot, decode_any};

pub(crate) enum Version<'a> {
    Tree(&'a Tree<'a>),
    /// What a commit would hold now.
    Staged,
    /// With the files that git does not know yet.
    Working,
}

#[derive(Default)]
pub(crate) struct Difference {
    pub(crate) updates: Vec<FileUpdate>,
    /// The paths before and after of what changes other than as text: a link, a submodule, a mode, a huge file.
    pub(crate) special: Vec<(Option<FilePath>, Option<FilePath>)>,
}

impl Checkout {
    /// `base` is the snapshot at `tree`.
    pub(crate) fn difference(
        &self,
        base: &Snapshot,
        tree: Option<&Tree<'_>>,
        to: &Version<'_>,
    ) -> Result<Difference, Refusal> {
        let (mut diff, index, mut found) =
            (self.diff(tree, to)?, self.repository.index()?, Difference::default());
        diff.find_similar(Some(DiffFindOptions::new().renames(true).for_untracked(true)))?;
        let laid_over: BTreeSet<_> = base.unsaved().map(|it| it.0).collect();
        let is_working = matches!(to, Version::Working);
        for delta in diff.deltas() {
            let path = |it: DiffFile<'_>| self.in_project(it.path().filter(|_| it.exists())?);
            let (old, new) = (path(delta.old_file()), path(delta.new_file()));
            let Some(name) = new.as_ref().or(old.as_ref()) else { continue };
            let is_sparse =
                || index.get_path(&self.prefix().join(name.as_str()), 0).is_some_and(|it| is_unwatched(&it));
            match delta.status() {
                Delta::Conflicted => {
                    return Err(Refusal::new(
                        Code::InvalidCall,
                        format!("{name} has a conflict; resolve it first"),
                    ));
                }
                // Such as a link to an environment, or a file in one.
                Delta::Untracked if !laid_over.contains(name) => continue,
                Delta::Deleted if is_working && is_sparse() => continue,
                _ => {}
            }
            let update = self.update(base, &delta, [old.as_ref(), new.as_ref()], is_working);
            let changes_mode =
                old.is_some() && new.is_some() && delta.old_file().mode() != delta.new_file().mode();
            if update.is_none() || changes_mode {
                found.special.push((old, new));
            }
            found.updates.extend(update.filter(|it| !is_idle(it)));
        }
        Ok(found)
    }

    /// Of the project's folder alone.
    pub(crate) fn diff(&self, from: Option<&Tree<'_>>, to: &Version<'_>) -> Result<Diff<'_>, Refusal> {
        let (repository, mut options) = (&self.repository, DiffOptions::new());
        let other = if let Version::Tree(tree) = to { Some(*tree) } else { None };
        self.fetch_missing(&from.into_iter().chain(other).map(|it| it.id().to_string()).collect::<Vec<_>>())?;
        // By default, a diff writes what it learns of the files' times into the index.
        options.update_index(false);
        options.include_typechange(true).include_untracked(true).recurse_untracked_dirs(true);
        if self.prefix() != "" {
            options.pathspec(self.prefix())?.disable_pathspec_match(true);
        }
        Ok(match to {
            Version::Tree(tree) => repository.diff_tree_to_tree(from, Some(tree), Some(&mut options)),
            Version::Staged => repository.diff_tree_to_index(from, Some(&self.staged()?), Some(&mut options)),
            Version::Working => repository.diff_tree_to_workdir_with_index(from, Some(&mut options)),
        }?)
    }

    /// `git commit --all` and `git commit FILE` give their hooks an index of their own.
    fn staged(&self) -> Result<Index, Refusal> {
        let named = std::env::var_os("GIT_INDEX_FILE").filter(|it| !it.is_empty());
        named.map_or_else(
            || Ok(self.repository.index()?),
            |it| self.read_index(&self.top.join(Path::new(&it))),
        )
    }

    /// `None` if a side is no file that can be read.
    fn update(
        &self,
        base: &Snapshot,
        delta: &DiffDelta<'_>,
        [old, new]: [Option<&FilePath>; 2],
        is_working: bool,
    ) -> Option<FileUpdate> {
        let is_plain =
            |it: DiffFile<'_>| !matches!(it.mode(), FileMode::Link | FileMode::Commit | FileMode::Tree);
        (is_plain(delta.old_file()) && is_plain(delta.new_file())).then_some(())?;
        let content = |path: &FilePath| {
            let mut bytes = Vec::new();
            match is_working {
                true => drop(index::read_file(&self.root.join(path.as_str()), &mut bytes).ok()?),
                false => bytes.extend(self.repository.find_blob(delta.new_file().id()).ok()?.content()),
            }
            Some(decode_any(path, &bytes))
        };
        let after = new.map(|it| content(it).ok_or(())).transpose().ok()?;
        update_between(
            old.map(|it| base.read_opaque(it)).transpose().ok()?.map(|it| it.file().clone()),
            after,
        )
        .ok()
    }
}

fn is_idle(FileUpdate { before, after, edits }: &FileUpdate) -> bool {
    let sides = before.as_ref().zip(after.as_ref());
    edits.is_empty() && sides.is_some_and(|(old, new)| old.path == new.path && old.storage == new.storage)
}
