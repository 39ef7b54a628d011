//! The scope guard for a change that someone else has made: it is compared with what the plan gives on the same files.

use std::collections::BTreeSet;

use super::fingerprints::Fingerprints;
use crate::atoms::Programs;
use crate::text::{AppliedChange, FilePath, FileUpdate, Source};

/// Each as `path: node`. What concerns a whole file stands in angle brackets.
#[derive(Default)]
pub(crate) struct Deviations {
    /// What has changed, and not as the plan changes it.
    pub(crate) unexplained: Vec<String>,
    /// What the plan changes, and has stayed as it was.
    pub(crate) unmade: Vec<String>,
}

pub(crate) fn compare(base: &Programs, planned: &[FileUpdate], made: &[FileUpdate]) -> Deviations {
    let [as_planned, as_made] = [planned, made].map(|it| base.after(&AppliedChange::of(it)));
    let both = || planned.iter().chain(made);
    let paths: BTreeSet<_> =
        both().flat_map(|it| [&it.before, &it.after]).flatten().map(|it| &it.path).collect();
    let mut found = Deviations::default();
    for path in paths {
        let was = original([planned, made], path);
        let [wanted, now] = [planned, made].map(|it| version(it, path).unwrap_or(was));
        let label = |node: &str| format!("{path}: {node}");
        let is_moved = |it: &&FileUpdate| {
            it.before.as_ref().zip(it.after.as_ref()).is_some_and(|it| it.0.path != it.1.path)
        };
        let moved = made.iter().filter(is_moved).find(|it| version(std::slice::from_ref(it), path).is_some());
        match (wanted, now) {
            _ if is_same(wanted, now) => {}
            _ if is_same(was, now) && (wanted.zip(now).is_none() || !path.is_code()) => {
                found.unmade.push(label("<file>"))
            }
            // It is reported under its new name, unless the plan makes that file too.
            (_, None)
                if moved.and_then(FileUpdate::path).is_some_and(|it| version(planned, it).is_none()) => {}
            (_, None) => found.unexplained.push(label("<deleted>")),
            (None, _) if was.is_none() => {
                found.unexplained.push(label(if moved.is_some() { "<renamed>" } else { "<created>" }));
            }
            (Some(_), _) if path.is_code() => {
                let [was, wanted, now] = [(base, was), (&as_planned, wanted), (&as_made, now)]
                    .map(|it| Fingerprints::of(it.0, it.1));
                if now.fault.is_some() {
                    found.unexplained.push(label("<unparsable>"));
                    continue;
                }
                let changed = was.differing(&now);
                for node in wanted.differing(&now) {
                    let list =
                        if changed.contains(&node) { &mut found.unexplained } else { &mut found.unmade };
                    list.push(label(&node));
                }
            }
            _ => found.unexplained.push(label("<text>")),
        }
    }
    found
}

impl Deviations {
    pub(crate) fn count(&self) -> usize {
        self.unexplained.len() + self.unmade.len()
    }
}

/// The file at `path` before either change, if one of them touches it.
pub(crate) fn original<'a>(changes: [&'a [FileUpdate]; 2], path: &FilePath) -> Option<&'a Source> {
    changes.into_iter().flatten().filter_map(|it| it.before.as_deref()).find(|it| it.path == *path)
}

/// What `updates` leave at `path`, if they touch it.
pub(crate) fn version<'a>(updates: &'a [FileUpdate], path: &FilePath) -> Option<Option<&'a Source>> {
    let written = updates.iter().filter_map(|it| it.after.as_deref()).find(|it| it.path == *path);
    let is_touched = || updates.iter().filter_map(|it| it.before.as_deref()).any(|it| it.path == *path);
    (written.is_some() || is_touched()).then_some(written)
}

/// Git may convert line ends on the way to the working tree.
fn is_same(one: Option<&Source>, other: Option<&Source>) -> bool {
    match (one, other) {
        (Some(one), Some(other)) => one.text().lines().eq(other.text().lines()),
        _ => one.is_none() && other.is_none(),
    }
}
