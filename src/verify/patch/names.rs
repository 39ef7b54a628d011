//! Which of the project's files the names in a diff's header mean.

use std::path::Path;

use diffy::patch_set::FileOperation;

use super::sections::GIT_HEADER;
use super::{Files, lines};
use crate::report::{Code, Refusal};
use crate::text::FilePath;

/// The path before and after. `section` is the text that `operation` was read from.
pub(super) fn of(
    files: &Files<'_>,
    section: &[u8],
    operation: &FileOperation<'_, [u8]>,
) -> Result<[Option<FilePath>; 2], Refusal> {
    let text = |it: &[u8]| String::from_utf8_lossy(it).into_owned();
    let header = lines(section).next().and_then(|it| it.trim_ascii_end().strip_prefix(GIT_HEADER));
    // `--no-prefix` gives the same name twice.
    let has_prefixes = header.map(|it| it[..it.len() / 2] != it[(it.len() / 2 + 1).min(it.len())..]);
    let exists = |it: &String| project_path(files, it).is_ok_and(|it| files.exists(&it));
    let single = |name: &[u8]| {
        let name = text(name);
        let looks_prefixed = || {
            (name.starts_with("a/") || name.starts_with("b/")) && !exists(&name)
                || exists(&without_prefix(&name)) && !exists(&name)
        };
        if has_prefixes.unwrap_or_else(looks_prefixed) { without_prefix(&name) } else { name }
    };
    let names = match operation {
        FileOperation::Create(path) => [None, Some(single(path))],
        FileOperation::Delete(path) => [Some(single(path)), None],
        FileOperation::Rename { from, to } | FileOperation::Copy { from, to } => {
            [from, to].map(|it| Some(text(it)))
        }
        FileOperation::Modify { original, modified } if has_prefixes.is_some() => {
            [original, modified].map(|it| Some(single(it)))
        }
        FileOperation::Modify { original, modified } => {
            let (old, new) = (single(original), single(modified));
            let shared = shared_end(&text(original), &text(modified)).filter(|_| original != modified);
            // `diff -N` dates a file that is not there to the start of 1970.
            let is_absent = |mark: &[u8]| {
                let header = lines(section).find(|it| it.starts_with(mark)).map(text).unwrap_or_default();
                ["\t1970-01-01", "\t1969-12-31"].iter().any(|it| header.contains(it))
            };
            let is_moved =
                FilePath::new(&old).extension() == FilePath::new(&new).extension() && !exists(&new);
            match shared {
                Some(name) => [b"--- ", b"+++ "].map(|mark| (!is_absent(mark)).then(|| name.clone())),
                None if is_moved && exists(&old) => [Some(old), Some(new)],
                // One of the two is a backup, such as `cart.py.orig`.
                None => [(); 2].map(|()| {
                    Some(if exists(&old) && (!exists(&new) || old.len() < new.len()) {
                        old.clone()
                    } else {
                        new.clone()
                    })
                }),
            }
        }
    };
    let [old, new] = names.map(|it| it.map(|it| project_path(files, &it)).transpose());
    Ok([old?, new?])
}

fn without_prefix(name: &str) -> String {
    name.split_once('/').map_or(name, |it| it.1).to_owned()
}

/// The path that two folders have in common.
fn shared_end(old: &str, new: &str) -> Option<String> {
    let count = old.rsplit('/').zip(new.rsplit('/')).take_while(|(old, new)| old == new).count();
    let parts: Vec<_> = new.split('/').collect();
    (count > 0).then(|| parts[parts.len() - count..].join("/"))
}

fn project_path(files: &Files<'_>, spelled: &str) -> Result<FilePath, Refusal> {
    if spelled.split(['/', '\\']).any(|it| it.eq_ignore_ascii_case(".git")) {
        return Err(Refusal::new(
            Code::OutsideProject,
            format!("the diff changes {spelled}, which is git's own"),
        ));
    }
    // git counts from the top of the repository, of which the project may be a folder.
    let snapshot = files.snapshot;
    let is_foreign_start = !snapshot.is_folder(&FilePath::new(spelled.split('/').next().unwrap_or_default()));
    let mut splits = spelled.match_indices('/').map(|(at, _)| (&spelled[..at], &spelled[at + 1..]));
    let below_root = splits.rfind(|(start, _)| {
        is_foreign_start && !start.is_empty() && snapshot.root().ends_with(Path::new(start))
    });
    snapshot.project_path(below_root.map_or(spelled, |it| it.1))
}
