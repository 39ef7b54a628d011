//! Makes trees and commits that no reference leads to yet, and at last a branch.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::process::Command;

use git2::build::TreeUpdateBuilder;
use git2::{Commit, FileMode, Oid, Repository, Tree};

use super::Checkout;
use super::program::{git_in, output};
use crate::engine::file_content;
use crate::report::{Code, Refusal};
use crate::text::{FileUpdate, shortened};

/// Its short id and its subject.
pub(crate) fn describe(commit: &Commit<'_>) -> String {
    let subject = String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default());
    format!("{:.10} ({})", commit.id().to_string(), shortened(&subject, 72))
}

impl Checkout {
    /// `updates` are to the snapshot at `base`.
    pub(crate) fn tree_after(&self, base: &Tree<'_>, updates: &[FileUpdate]) -> Result<Tree<'_>, Refusal> {
        let (repository, mut removed, mut written) = (&self.repository, Vec::new(), BTreeMap::new());
        let mut is_converted = false;
        for FileUpdate { before, after, .. } in updates {
            let mut mode = FileMode::Blob;
            if let Some(before) = before {
                let (path, content) = (self.prefix().join(before.path.as_str()), file_content(before)?);
                let refuse = |why| {
                    Refusal::new(Code::GitFailed, format!("the change edits {}, which {why}", before.path))
                };
                let entry = base.get_path(&path).map_err(|_| refuse("this repository does not track"))?;
                let blob = repository.find_blob(entry.id())?;
                is_converted = blob.content() != content;
                if is_converted && blob.content() != with_line_feeds(&content) {
                    return Err(refuse("has a filter that only git itself can run"));
                }
                mode = if entry.filemode() == i32::from(FileMode::BlobExecutable) {
                    FileMode::BlobExecutable
                } else {
                    mode
                };
                removed.push(path);
            }
            if let Some(after) = after {
                let content = file_content(after)?;
                let blob =
                    repository.blob(&if is_converted { with_line_feeds(&content) } else { content })?;
                written.insert(self.prefix().join(after.path.as_str()), (blob, mode));
            }
        }
        let mut tree = TreeUpdateBuilder::new();
        for path in removed.iter().filter(|it| !written.contains_key(*it)) {
            tree.remove(path)?;
        }
        for (path, (blob, mode)) in &written {
            tree.upsert(path, *blob, *mode)?;
        }
        Ok(repository.find_tree(tree.create_updated(repository, base)?)?)
    }

    /// By the user, unless a name and an address are given.
    pub(crate) fn new_commit(
        &self,
        parent: &Commit<'_>,
        tree: &Tree<'_>,
        by: Option<[&str; 2]>,
        message: &str,
    ) -> Result<Commit<'_>, Refusal> {
        let mut command = git_in(&self.top);
        for (role, [name, email]) in by.iter().flat_map(|it| [("AUTHOR", it), ("COMMITTER", it)]) {
            command.env(format!("GIT_{role}_NAME"), name).env(format!("GIT_{role}_EMAIL"), email);
        }
        command.args(["-c", "i18n.commitEncoding=UTF-8"]);
        self.commit_tree(
            command,
            parent,
            tree,
            git2::message_prettify(message.replace('\0', ""), None)?.as_bytes(),
        )
    }

    /// `original` with another tree and parent, and the user as its committer, as in a rebase.
    pub(crate) fn copied_commit(
        &self,
        original: &Commit<'_>,
        parent: &Commit<'_>,
        tree: &Tree<'_>,
    ) -> Result<Commit<'_>, Refusal> {
        let (mut command, author) = (git_in(&self.top), original.author());
        let (time, zone) = (author.when(), author.when().offset_minutes().abs());
        command
            .env("GIT_AUTHOR_NAME", native(author.name_bytes()))
            .env("GIT_AUTHOR_EMAIL", native(author.email_bytes()));
        command.env(
            "GIT_AUTHOR_DATE",
            format!("@{} {}{:02}{:02}", time.seconds(), time.sign(), zone / 60, zone % 60),
        );
        let encoding = original
            .header_field_bytes("encoding")
            .map_or("UTF-8".into(), |it| String::from_utf8_lossy(&it).into_owned());
        command.args(["-c", &format!("i18n.commitEncoding={encoding}")]);
        self.commit_tree(command, parent, tree, original.message_raw_bytes())
    }

    fn commit_tree(
        &self,
        mut command: Command,
        parent: &Commit<'_>,
        tree: &Tree<'_>,
        message: &[u8],
    ) -> Result<Commit<'_>, Refusal> {
        // This command does not heed the setting by itself.
        let signs = self.git(["config", "--type=bool", "--default=false", "commit.gpgSign"], b"")? == "true";
        command.arg("commit-tree").args(signs.then_some("-S")).args([
            "-p",
            &parent.id().to_string(),
            &tree.id().to_string(),
        ]);
        Ok(self.repository.find_commit(output(&mut command, message, &[])?.parse()?)?)
    }

    /// The working tree, of all that the repository has, in which a branch is checked out.
    pub(crate) fn user_of(&self, reference: &str) -> Result<Option<std::path::PathBuf>, Refusal> {
        let main = Repository::open(self.repository.commondir())?;
        let names = main.worktrees()?;
        let linked = names.iter_bytes().filter_map(|name| {
            Repository::open_from_worktree(&main.find_worktree(str::from_utf8(name).ok()?).ok()?).ok()
        });
        let linked: Vec<_> = linked.collect();
        let is_on_it = |it: &&Repository| {
            it.find_reference("HEAD").is_ok_and(|it| it.symbolic_target_bytes() == Some(reference.as_bytes()))
        };
        Ok(linked.iter().chain([&main]).filter(is_on_it).find_map(|it| Some(it.workdir()?.to_owned())))
    }

    /// Refused if the reference has moved from `former` in the meantime. `None` for either means that it is not there.
    pub(crate) fn move_reference(
        &self,
        name: &str,
        former: Option<Oid>,
        target: Option<Oid>,
    ) -> Result<(), Refusal> {
        let (repository, reason) = (&self.repository, "resect time-travel");
        Ok(match (former, target) {
            (_, None) => repository.find_reference(name)?.delete(),
            (Some(former), Some(target)) => {
                repository.reference_matching(name, target, true, former, reason).map(drop)
            }
            (None, Some(target)) => repository.reference(name, target, false, reason).map(drop),
        }?)
    }
}

/// An old name may be in any encoding.
fn native(bytes: &[u8]) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes.to_vec());
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}

/// What git stores of a file whose line ends it converts.
fn with_line_feeds(content: &[u8]) -> Vec<u8> {
    let is_kept = |&(at, &byte): &(usize, &u8)| byte != b'\r' || content.get(at + 1) != Some(&b'\n');
    content.iter().enumerate().filter(is_kept).map(|it| *it.1).collect()
}
