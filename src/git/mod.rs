//! A project's repository: its other versions, new commits and branches, its remote and its hook.
//!
//! libgit2 reads, and the `git` program makes commits and pushes them.
//!
//! Invariant: nothing here changes the working tree, the index or the branch that is checked out.

mod difference;
mod history;
mod hook;
mod index;
mod program;
mod remote;
mod versions;

use std::cell::RefCell;
use std::path::{Path, PathBuf};

pub(crate) use difference::{Difference, Version};
use git2::{Commit, IndexEntry, IndexEntryExtendedFlag, IndexEntryFlag, Repository};
pub(crate) use history::describe;
pub(crate) use remote::Remote;

use crate::report::{Code, Refusal};
use crate::workspace::RealPath;

/// The working tree that a project lies in.
pub(crate) struct Checkout {
    pub(crate) repository: Repository,
    /// Without links.
    pub(crate) top: PathBuf,
    pub(crate) root: PathBuf,
    index_copies: RefCell<Vec<tempfile::TempDir>>,
}

impl Checkout {
    pub(crate) fn open(root: &Path) -> Result<Self, Refusal> {
        let missing = |why: &str| {
            Refusal::new(
                Code::NoRepository,
                format!("{} is not in a git working tree: {why}", root.display()),
            )
        };
        let repository = Repository::discover(root).map_err(|error| missing(error.message()))?;
        let top = repository.workdir().and_then(|it| it.real().ok());
        let top = top.ok_or_else(|| missing("the repository is bare"))?;
        let checkout = Self { top, repository, root: root.to_owned(), index_copies: RefCell::default() };
        if checkout.repository.index().is_err() {
            checkout
                .repository
                .set_index(&mut checkout.read_index(&checkout.repository.path().join("index"))?)?;
        }
        Ok(checkout)
    }

    pub(crate) fn with_commit(root: &Path) -> Result<Self, Refusal> {
        let checkout = Self::open(root)?;
        if checkout.repository.head().is_err() {
            return Err(Refusal::new(Code::NoRepository, "the repository has no commit yet; make one first"));
        }
        Ok(checkout)
    }

    /// `revision` is spelled as git takes it.
    pub(crate) fn find_commit(&self, revision: &str) -> Result<Commit<'_>, Refusal> {
        let commit =
            self.repository.revparse_single(revision).and_then(|it| it.peel_to_commit()).map_err(|_| {
                let cause = self.shallowness().map(|it| format!("; {it}")).unwrap_or_default();
                Refusal::new(
                    Code::InvalidCall,
                    format!("`{revision}` is no commit of this repository{cause}"),
                )
            })?;
        commit.tree().map(drop).or_else(|_| self.fetch_missing(&[commit.id().to_string()]))?;
        Ok(commit)
    }

    pub(crate) fn shallowness(&self) -> Option<&'static str> {
        self.repository
            .is_shallow()
            .then_some("the clone is shallow, and `git fetch --unshallow` gets the rest")
    }

    /// A partial clone lacks old files until git is asked for them. `versions` are what `git diff` takes.
    fn fetch_missing(&self, versions: &[String]) -> Result<(), Refusal> {
        let config = self.repository.config()?;
        let is_partial = config.entries(Some(r"\.promisor$|^extensions\.partialclone$"))?.next().is_some();
        if !is_partial || versions.is_empty() {
            return Ok(());
        }
        let arguments = ["diff", "--shortstat", "--no-ext-diff", "--no-textconv"].map(str::to_owned);
        self.git(arguments.iter().chain(versions), b"").map(drop).map_err(|refusal| Refusal {
            message: format!(
                "the clone is partial, and the files that it lacks cannot be fetched: {refusal}"
            ),
            ..refusal
        })
    }

    /// The project's folder, from the top.
    fn prefix(&self) -> &Path {
        self.root.strip_prefix(&self.top).unwrap_or(Path::new(""))
    }
}

/// Whether git has been told not to look at the file on disk.
pub(crate) fn is_unwatched(entry: &IndexEntry) -> bool {
    IndexEntryFlag::from_bits_truncate(entry.flags).is_valid()
        || IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended).is_skip_worktree()
}

impl From<git2::Error> for Refusal {
    fn from(error: git2::Error) -> Self {
        Self::new(Code::GitFailed, format!("git has failed: {}", error.message()))
    }
}
