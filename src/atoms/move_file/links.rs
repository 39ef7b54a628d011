//! The symbolic links that a move would leave behind, or leave dangling. No step writes a link.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::Relocation;
use crate::analysis::language::Language;
use crate::report::{Code, Place, Refusal};
use crate::rewrite::Context;
use crate::text::{FilePath, TextRange};
use crate::workspace::{ENVIRONMENT_MARKERS, RealPath, Snapshot, is_foreign};

/// Refuses a link inside a folder that moves, and asks about those that lead to one of `files` or to that folder.
pub(super) fn check(
    cx: &mut Context<'_, impl Language>,
    snapshot: &Snapshot,
    relocation: &Relocation,
    files: &[FilePath],
) -> Result<(), Refusal> {
    let root = snapshot.root();
    let inside = |native: &Path| FilePath::from_native(native.strip_prefix(root).ok()?);
    let mut dangling = Vec::new();
    for native in links_below(snapshot, relocation) {
        let Some(link) = inside(&native) else { continue };
        if relocation.moved(&link).is_some() {
            let message = format!(
                "{link} is a symbolic link, which would stay behind; remove it, and make it again afterwards"
            );
            return Err(Refusal::new(Code::NotApplicable, message));
        }
        let target = native.real().ok().as_deref().and_then(inside);
        if let Some(target) = target.filter(|it| relocation.moved(it).is_some() || files.contains(it)) {
            dangling.push((format!("{link} is a symbolic link to {target}"), target));
        }
    }
    dangling.sort();
    let file =
        dangling.first().and_then(|(_, target)| files.iter().find(|it| *it == target).or(files.first()));
    if let Some(file) = file {
        let links: Vec<_> = dangling.into_iter().map(|(link, _)| link).collect();
        let reason = format!("{}, and would lead nowhere; make it again afterwards", links.join("; "));
        cx.ask(Place::new(&snapshot.read_opaque(file)?, TextRange::default()), reason);
    }
    Ok(())
}

/// In the folders that git does not ignore, that hold a file of the project or that move, short of environments and
/// tools' own.
fn links_below(snapshot: &Snapshot, relocation: &Relocation) -> Vec<PathBuf> {
    let root = snapshot.root();
    let is_own_folder = |entry: &ignore::DirEntry| {
        entry.file_type().is_some_and(|it| it.is_dir())
            && !entry.file_name().to_str().is_some_and(is_foreign)
            && !ENVIRONMENT_MARKERS.iter().any(|marker| entry.path().join(marker).exists())
    };
    let walk = |start: &Path, obeys_git: bool| {
        let mut walk = ignore::WalkBuilder::new(start);
        walk.standard_filters(false).git_ignore(obeys_git).require_git(false).filter_entry(is_own_folder);
        walk.build().flatten().map(ignore::DirEntry::into_path)
    };
    let mut folders: BTreeSet<_> =
        walk(root, true).chain(walk(&root.join(relocation.from.as_str()), false)).collect();
    let mut holders: Vec<_> =
        snapshot.files_below(&FilePath::default()).iter().filter_map(FilePath::parent).collect();
    holders.dedup();
    folders.extend(holders.iter().map(|folder| root.join(folder.as_str())));
    // A link that is ignored dangles too, so each folder is listed without the filters.
    let entries = folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
    let links = entries.filter(|it| it.file_type().is_ok_and(|it| it.is_symlink()));
    links.filter(|it| !it.file_name().to_str().is_some_and(is_foreign)).map(|it| it.path()).collect()
}
