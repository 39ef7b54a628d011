//! The tree of the project's folders, read in parallel and shared between versions where nothing changed.
//!
//! Links are never followed. What one leads to inside the project is listed under its own name, so no file
//! is listed twice and no loop is entered.

use std::fs::FileType;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::FileKind;
use super::rules::{self, IGNORE_FILE, Rules, Standing};
use super::watcher::{Changes, Watcher};
use crate::index::Facts;
use crate::text::FilePath;

pub(super) struct Folder {
    /// Those of the folder above, and those with this one's added.
    inherited: Rules,
    rules: Rules,
    /// Sorted. `None` if the folder is unreadable or generated.
    children: Option<Vec<Child>>,
    pub(super) is_forbidden: bool,
}

struct Child {
    /// With a final `/` for a [`Node::Folder`], so that the tree is in the order of its files' paths.
    path: FilePath,
    node: Node,
}

#[derive(Clone)]
pub(super) enum Node {
    File(Arc<File>),
    Folder(Arc<Folder>),
    Link,
    /// Ignored, foreign or a device.
    Unlisted,
}

/// A file for as long as it is known not to have changed.
pub(super) struct File {
    pub(super) kind: Option<FileKind>,
    pub(super) is_ignored: bool,
    /// `None` inside if it could not be read.
    pub(super) facts: OnceLock<Option<Facts>>,
}

/// What a path leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Entry {
    File,
    Folder,
    Missing,
}

pub(super) struct Walk<'a> {
    pub(super) root: &'a Path,
    /// False for an installed package, all of whose files count.
    pub(super) reads_ignore_files: bool,
    pub(super) watcher: Option<&'a Watcher>,
    /// Since the earlier tree was read.
    pub(super) changes: &'a Changes,
}

impl Walk<'_> {
    /// `prefix` is the folder's path with a final `/`, or empty for the root.
    pub(super) fn folder(
        &self,
        prefix: &FilePath,
        inherited: &Rules,
        earlier: Option<&Arc<Folder>>,
    ) -> Arc<Folder> {
        if let Some(earlier) = earlier
            && earlier.inherited == *inherited
            && !self.changes.reach_below(prefix)
        {
            return earlier.clone();
        }
        let native = self.root.join(prefix.as_str()).components().as_path().to_owned();
        // Watching comes first, or a file made between the two would never be seen.
        if let Some(watcher) = self.watcher {
            watcher.watch(&native, prefix);
        }
        let is_generated = |(name, _): &(String, FileType)| rules::marks_as_generated(&native, name);
        let entries = entries_of(&native);
        let is_forbidden =
            entries.as_ref().is_err_and(|it| it.kind() == std::io::ErrorKind::PermissionDenied);
        let entries = entries.ok().filter(|it| prefix.is_empty() || !it.iter().any(is_generated));
        let rules = match self.reads_ignore_files
            && entries.iter().flatten().any(|(name, _)| name == IGNORE_FILE)
        {
            true => {
                inherited.with(&native, &native.join(IGNORE_FILE), earlier.map_or(inherited, |it| &it.rules))
            }
            false => inherited.clone(),
        };
        let is_repository = !prefix.is_empty() && entries.iter().flatten().any(|(name, _)| name == ".git");
        let rules = match is_repository {
            true => rules.in_repository(&native, earlier.map_or(inherited, |it| &it.rules)),
            false => rules,
        };
        let children =
            entries.map(|entries| self.children(prefix, entries, &rules, earlier.map(Arc::as_ref)));
        Arc::new(Folder { inherited: inherited.clone(), rules, children, is_forbidden })
    }

    fn children(
        &self,
        prefix: &str,
        entries: Vec<(String, FileType)>,
        rules: &Rules,
        earlier: Option<&Folder>,
    ) -> Vec<Child> {
        let unchanged = |path: &FilePath| {
            earlier?.child(path).filter(|_| !self.changes.include(path.trim_end_matches('/')))
        };
        let (mut children, mut folders) = (Vec::with_capacity(entries.len()), Vec::new());
        let standings = rules.standings(&self.root.join(prefix), prefix.is_empty(), &entries);
        for ((name, kind), standing) in entries.iter().zip(standings) {
            if kind.is_dir() && standing != Standing::Unlisted {
                folders.push((FilePath::new(&[prefix, name, "/"].concat()), rules.inside(standing)));
                continue;
            }
            let (path, is_ignored) =
                (FilePath::new(&[prefix, name].concat()), matches!(standing, Standing::Ignored(_)));
            let node = match unchanged(&path) {
                _ if standing == Standing::Listed && kind.is_symlink() => Node::Link,
                _ if standing == Standing::Unlisted || !kind.is_file() => Node::Unlisted,
                Some(Node::File(file)) if self.changes.are_known() && file.is_ignored == is_ignored => {
                    Node::File(file.clone())
                }
                _ => {
                    let script = || {
                        path.may_be_script()
                            .then(|| FileKind::of_script(&path, &self.root.join(path.as_str())))?
                    };
                    let kind = FileKind::of(&path).or_else(script);
                    Node::File(Arc::new(File { kind, is_ignored, facts: OnceLock::new() }))
                }
            };
            children.push(Child { path, node });
        }
        let descend = |(path, rules): (FilePath, Rules)| {
            let earlier = unchanged(&path).and_then(Node::as_folder);
            Child { node: Node::Folder(self.folder(&path, &rules, earlier)), path }
        };
        children.par_extend(folders.into_par_iter().map(descend));
        children.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        children
    }
}

/// A name that is not Unicode can be neither imported nor named in a plan.
fn entries_of(folder: &Path) -> std::io::Result<Vec<(String, FileType)>> {
    let entries = folder.read_dir()?.map_while(Result::ok);
    Ok(entries.filter_map(|it| Some((it.file_name().into_string().ok()?, it.file_type().ok()?))).collect())
}

impl Folder {
    pub(super) fn inherited(&self) -> &Rules {
        &self.inherited
    }

    /// All that is below it, in the order of the paths.
    pub(super) fn visit(&self, visitor: &mut impl FnMut(&FilePath, &Node)) {
        for Child { path, node } in self.children.iter().flatten() {
            visitor(path, node);
            node.as_folder().into_iter().for_each(|folder| folder.visit(visitor));
        }
    }

    /// For the root's tree. `None` if the path enters something that is not listed.
    pub(super) fn entry(&self, path: &str) -> Option<Entry> {
        let path = [path, "/"].concat();
        let mut folder = self;
        for end in memchr::memchr_iter(b'/', path.as_bytes()).filter(|&end| end > 0) {
            folder.children.as_ref()?;
            match folder.child(&path[..=end]).or_else(|| folder.child(&path[..end])) {
                Some(Node::Folder(inner)) => folder = inner,
                Some(Node::File(_)) if end + 1 == path.len() => return Some(Entry::File),
                Some(Node::Link | Node::Unlisted) => return None,
                Some(Node::File(_)) | None => return Some(Entry::Missing),
            }
        }
        folder.children.as_ref().map(|_| Entry::Folder)
    }

    fn child(&self, path: &str) -> Option<&Node> {
        let children = self.children.as_ref()?;
        let index = children.binary_search_by(|child| child.path.as_str().cmp(path)).ok()?;
        Some(&children[index].node)
    }
}

impl Node {
    fn as_folder(&self) -> Option<&Arc<Folder>> {
        match self {
            Self::Folder(folder) => Some(folder),
            Self::File(_) | Self::Link | Self::Unlisted => None,
        }
    }
}
