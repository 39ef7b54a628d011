//! Commits the files of one write, and leaves the rest of the index and the working tree as it is.

use std::path::{Path, PathBuf};

use git2::build::TreeUpdateBuilder;
use git2::{AttrCheckFlags, AttrValue, FileMode, RepositoryState};

use crate::git::{Checkout, is_unwatched};
use crate::text::FileUpdate;
use crate::workspace::RealPath;

/// Files, from the top, that hold nothing uncommitted.
pub(crate) struct Clean(Vec<PathBuf>);

impl Checkout {
    /// To be asked before the write. The error says why a commit would hold more than the change.
    pub(crate) fn clean_files(&self, updates: &[FileUpdate]) -> Result<Clean, String> {
        if self.repository.state() != RepositoryState::Clean {
            return Err("a merge, a rebase or the like is under way".to_owned());
        }
        let mut paths = Vec::new();
        // An ignored file that only follows, such as local settings, is written and stays out of the commit.
        let is_private = |update: &FileUpdate| {
            let path = update
                .before
                .as_ref()
                .map(|it| &it.path)
                .filter(|&it| update.after.as_ref().is_some_and(|new| new.path == *it));
            let native = path.map(|it| self.root.join(it.as_str()));
            let status =
                native.and_then(|it| self.repository.status_file(it.strip_prefix(&self.top).ok()?).ok());
            status.is_some_and(|it| it.is_ignored())
        };
        let shared: Vec<_> = updates.iter().filter(|it| !is_private(it)).collect();
        if shared.is_empty() {
            return Err("its files are ignored by git".to_owned());
        }
        for source in shared.iter().flat_map(|it| [&it.before, &it.after]).flatten() {
            let spelled = self.root.join(source.path.as_str());
            let real = spelled.real().unwrap_or(spelled);
            let path = real
                .strip_prefix(&self.top)
                .map_err(|_| format!("{} is outside the repository", source.path))?;
            if let Some(fault) = self.obstacle(path).map_err(|it| it.message().to_owned())? {
                return Err(format!("{} {fault}", source.path));
            }
            paths.push(path.to_owned());
        }
        paths.sort();
        paths.dedup();
        Ok(Clean(paths))
    }

    /// Answers the new commit's id.
    pub(crate) fn commit(&self, Clean(paths): Clean, message: &str) -> Result<String, git2::Error> {
        let repository = &self.repository;
        let (parent, mut index) = (repository.head()?.peel_to_commit()?, repository.index()?);
        let (author, committer) = (repository.author_from_env()?, repository.committer_from_env()?);
        index.read(true)?;
        let mut tree = TreeUpdateBuilder::new();
        for path in &paths {
            if self.top.join(path).exists() { index.add_path(path) } else { index.remove_path(path) }?;
            match index.get_path(path, 0) {
                Some(it) if it.mode == u32::from(FileMode::BlobExecutable) => {
                    tree.upsert(path, it.id, FileMode::BlobExecutable)
                }
                Some(it) => tree.upsert(path, it.id, FileMode::Blob),
                None => tree.remove(path),
            }?;
        }
        let tree = repository.find_tree(tree.create_updated(repository, &parent.tree()?)?)?;
        // First, since a new commit over an old index would show as the change taken back.
        index.write()?;
        let message = git2::message_prettify(message.replace('\0', ""), None)?;
        Ok(repository.commit(Some("HEAD"), &author, &committer, &message, &tree, &[&parent])?.to_string())
    }

    pub(crate) fn signs_commits(&self) -> bool {
        self.repository.config().and_then(|it| it.get_bool("commit.gpgsign")).unwrap_or(false)
    }

    fn obstacle(&self, path: &Path) -> Result<Option<&'static str>, git2::Error> {
        let repository = &self.repository;
        let is_unwatched = repository.index()?.get_path(path, 0).is_some_and(|it| is_unwatched(&it));
        let filter =
            AttrValue::from_string(repository.get_attr(path, "filter", AttrCheckFlags::default())?);
        let is_nested =
            path.ancestors().skip(1).any(|it| it != "" && self.top.join(it).join(".git").exists());
        Ok(match repository.status_file(path) {
            _ if is_nested => Some("belongs to another repository"),
            // Such a filter may be what encrypts the file.
            _ if matches!(filter, AttrValue::String(_)) => Some("has a filter that only git itself can run"),
            _ if is_unwatched => Some("is marked so that git does not see its edits"),
            Ok(status) if status.is_ignored() => Some("is ignored by git"),
            Ok(status) => (!status.is_empty()).then_some("had uncommitted edits"),
            Err(error) if error.code() != git2::ErrorCode::NotFound => return Err(error),
            Err(_) => repository.is_path_ignored(path)?.then_some("is ignored by git"),
        })
    }
}
