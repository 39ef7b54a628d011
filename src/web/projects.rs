//! The projects that the console offers.

use std::path::{Path, PathBuf};

use crate::workflows::Roots;
use crate::workspace::{PROJECT_FILES, is_foreign};

const DEEPEST: usize = 2;

/// Each root, and the folders not far below it that are a repository or have a project's settings.
pub(super) fn below(roots: &Roots) -> Vec<PathBuf> {
    let is_project = |folder: &Path| PROJECT_FILES.iter().chain(&[".git"]).any(|it| folder.join(it).exists());
    let found = roots.0.iter().flat_map(|root| {
        let mut walk = ignore::WalkBuilder::new(root);
        walk.max_depth(Some(DEEPEST)).sort_by_file_name(Ord::cmp).filter_entry(|it| {
            it.file_type().is_some_and(|it| it.is_dir()) && !is_foreign(&it.file_name().to_string_lossy())
        });
        let mut folders: Vec<_> =
            walk.build().flatten().map(ignore::DirEntry::into_path).filter(|it| is_project(it)).collect();
        // A root that only holds projects is seldom the one that is meant.
        if !is_project(root) {
            folders.push(root.clone());
        }
        folders
    });
    found.collect()
}
