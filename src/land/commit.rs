//! Commits the files of one write, and leaves the rest of the index and the working tree as it is.

use std::path::{Path, PathBuf};

use git2::RepositoryState;

use crate::git::{Checkout, is_unwatched};
use crate::report::Refusal;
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

    /// With the user's hooks, filters and signature. Answers the new commit's id.
    pub(crate) fn commit(&self, Clean(paths): Clean, message: &str) -> Result<String, Refusal> {
        let with_paths = |arguments: &[&str], paths: &[&PathBuf]| {
            let listed: Vec<_> = paths
                .iter()
                .flat_map(|it| [b":(literal)", it.as_os_str().as_encoded_bytes(), b"\0"].concat())
                .collect();
            let arguments = [arguments, &["--pathspec-from-file=-", "--pathspec-file-nul"]].concat();
            if paths.is_empty() { Ok(String::new()) } else { self.git(arguments, &listed) }
        };
        let index = self.repository.index()?;
        // A commit of some files takes only those that git knows.
        let new: Vec<_> = paths.iter().filter(|it| index.get_path(it, 0).is_none()).collect();
        with_paths(&["add", "--intent-to-add", "--sparse"], &new)?;
        let message = format!("--message={}", message.replace('\0', ""));
        if let Err(refusal) = with_paths(
            &["commit", "--quiet", "--only", "--cleanup=whitespace", &message],
            &paths.iter().collect::<Vec<_>>(),
        ) {
            let taken_back = with_paths(&["rm", "--quiet", "--cached", "--sparse"], &new).map(drop);
            return Err(self.blaming_hooks(refusal, &["pre-commit", "commit-msg"]).despite(taken_back));
        }
        self.git(["rev-parse", "HEAD"], b"")
    }

    fn obstacle(&self, path: &Path) -> Result<Option<&'static str>, git2::Error> {
        let repository = &self.repository;
        let is_unwatched = repository.index()?.get_path(path, 0).is_some_and(|it| is_unwatched(&it));
        let is_nested =
            path.ancestors().skip(1).any(|it| it != "" && self.top.join(it).join(".git").exists());
        Ok(match repository.status_file(path) {
            _ if is_nested => Some("belongs to another repository"),
            _ if is_unwatched => Some("is marked so that git does not see its edits"),
            Ok(status) if status.is_ignored() => Some("is ignored by git"),
            Ok(status) => (!status.is_empty()).then_some("had uncommitted edits"),
            Err(error) if error.code() != git2::ErrorCode::NotFound => return Err(error),
            Err(_) => repository.is_path_ignored(path)?.then_some("is ignored by git"),
        })
    }
}
