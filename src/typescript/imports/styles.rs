//! The order in which imported style sheets load. Of two rules that are as specific, the later one wins.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::cycles::Revisions;
use crate::analysis::Gap;
use crate::report::Place;
use crate::text::{AppliedFile, Change, FilePath, Source, TextRange, mentions};
use crate::typescript::{Module, Program};

pub(crate) const ENDINGS: [&str; 6] = ["css", "less", "pcss", "sass", "scss", "styl"];

/// Notes a gap if `change` lets two style sheets change places.
pub(crate) fn ask_about_order(before: &Program, change: &Change) {
    // The engine refuses a change that cannot be applied.
    let Some(change) =
        change.clone().apply().ok().filter(|change| change.files.iter().any(may_change_loading))
    else {
        return;
    };
    let is_ending = |text: &str| {
        ENDINGS
            .iter()
            .any(|ending| ["\"", "'"].iter().any(|quote| text.contains(&format!(".{ending}{quote}"))))
    };
    let files = before.files_mentioning(&ENDINGS);
    if !files.iter().any(|path| before.snapshot.read(path).is_ok_and(|source| is_ending(source.text()))) {
        return;
    }
    let after = before.after(&change, before.snapshot.after(&change));
    let revisions = Revisions::new(before, &after, &change);
    for &entry in &revisions.changed {
        let Some(former) = revisions.former(entry) else { continue };
        let (mut then, mut now) = (loaded_sheets(before, former), loaded_sheets(&after, entry));
        then.retain(|(sheet, _)| now.iter().any(|(kept, _)| kept == sheet));
        now.retain(|(sheet, _)| then.iter().any(|(kept, _)| kept == sheet));
        if let Some(((sheet, place), (other, _))) =
            then.into_iter().zip(now).find(|(old, new)| old.0 != new.0)
        {
            before
                .gaps
                .note(Gap::new(place, format!("{other} would load before {sheet}, so other rules may win")));
            break;
        }
    }
}

/// Whether a statement that loads a module comes or goes.
fn may_change_loading(file: &AppliedFile) -> bool {
    let loads = |source: &Option<Arc<Source>>, range: TextRange| {
        source
            .iter()
            .any(|source| ["import", "require", "from"].iter().any(|word| mentions(&source[range], word)))
    };
    file.replaced.iter().any(|&(old, new)| loads(&file.before, old) || loads(&file.after, new))
}

/// Those that load with `entry`, in their order, each with the import that loads it first.
fn loaded_sheets<'p>(program: &'p Program, entry: &'p Module) -> Vec<(FilePath, Place)> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::from_iter([entry.path().clone()]));
    let mut stack = vec![(entry, program.loading_requests(entry).into_iter())];
    while let Some((module, rest)) = stack.last_mut() {
        let (module, Some(request)) = (*module, rest.next()) else {
            stack.pop();
            continue;
        };
        let located = program.locate(module.path(), &request.specifier).map(|located| located.path);
        let Some(path) = located.filter(|path| seen.insert(path.clone())) else { continue };
        if ENDINGS.contains(&path.extension()) {
            found.push((path, module.place(request.range)));
        } else if path.is_in_project()
            && path.is_typescript()
            && let Ok(next) = program.module_for(&path, |_| false)
        {
            stack.push((next, program.loading_requests(next).into_iter()));
        }
    }
    found
}
