//! The files that may load a changed one.

use std::collections::BTreeSet;

use super::change::{Change, Side, holds_tests, sets_tests_up};
use crate::python::imports::paths;
use crate::text::FilePath;
use crate::workspace::FileKind;

/// In Python, those that mention its name, or that of a file which does, and so on. Sorted.
pub(super) fn of(change: &Change<'_>) -> Vec<FilePath> {
    let (snapshot, typescript) = (change.after.snapshot(), &change.after.typescript);
    let mut pending: Vec<_> = change.sources(Side::After).map(|it| it.path.clone()).collect();
    let mut reached: BTreeSet<_> = pending.iter().cloned().collect();
    while !pending.is_empty() {
        let (python, others): (Vec<_>, Vec<_>) = pending.into_iter().partition(FilePath::is_python);
        let names: Vec<_> = python.iter().map(paths::last_name).collect();
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        pending =
            if names.is_empty() { Vec::new() } else { snapshot.files_mentioning(FileKind::Python, &names) };
        let importers =
            if others.is_empty() { Vec::new() } else { typescript.requesters(&others).unwrap_or_default() };
        pending.extend(importers.iter().map(|it| it.module.path().clone()));
        pending.retain(|it| reached.insert(it.clone()));
    }
    // What sets the tests up is loaded for them without being named.
    for folder in
        reached.iter().filter(|it| sets_tests_up(it)).filter_map(FilePath::parent).collect::<Vec<_>>()
    {
        reached.extend(snapshot.files_below(&folder).into_iter().filter(holds_tests));
    }
    reached.into_iter().collect()
}
