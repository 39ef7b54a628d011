//! The tests that would notice a change to a function. If one of them is skipped, another that merely runs the
//! function does not make up for it.

use std::collections::BTreeMap;

use super::{Cause, Needs};
use crate::text::{TextRange, Words};
use crate::verify::change::{Change, Side, serves_tests};
use crate::verify::outline::{Definition, Nature, Outline};

/// A test counts if it names a changed function, or a function that does.
pub(super) fn add(change: &Change<'_>, needs: &mut Needs) {
    // Each name, with the changed function that it leads to.
    let mut names = BTreeMap::new();
    for (file, side) in change.files.iter().flat_map(|it| Side::BOTH.map(|side| (it, side))) {
        let outline = file.outline(side);
        let edited = file.differing(side).filter_map(|(_, it)| outline.definition_around(it.range));
        names.extend(
            edited.filter(|_| !serves_tests(&outline.source.path)).map(|it| (called_as(it), &it.name)),
        );
    }
    if names.is_empty() {
        return;
    }
    for (outline, range, changed) in mentions(change, &names.clone()) {
        let caller = outline
            .definition_around(range)
            .filter(|it| it.is_function && test_around(outline, range).is_none());
        if let Some(caller) = caller {
            names.entry(called_as(caller)).or_insert(changed);
        }
    }
    let mut seen = BTreeMap::new();
    for (outline, range, changed) in mentions(change, &names) {
        if let Some(test) = test_around(outline, range)
            && seen.insert((&outline.source.path, test), ()).is_none()
        {
            needs.require(
                Side::After,
                outline,
                test,
                outline.statements[test].range,
                Cause::Test(changed.clone()),
            );
        }
    }
}

/// In the files that may load the change.
fn mentions<'c>(
    change: &'c Change<'_>,
    names: &BTreeMap<&str, &'c String>,
) -> Vec<(&'c Outline, TextRange, &'c String)> {
    let words: Vec<_> = names.keys().copied().collect();
    let (words, mut found) = (Words::new(&words), Vec::new());
    for path in change.reach() {
        let Ok(source) = change.after.snapshot().read(path) else { continue };
        let hits = Words::ranges(&words, source.text()).collect::<Vec<_>>();
        found.extend(
            hits.into_iter().map(|hit| (change.outline(Side::After, path), hit, names[&source[hit]])),
        );
    }
    found
}

/// A constructor or a special method is reached through the name of its class.
fn called_as(definition: &Definition) -> &str {
    let mut parts = definition.name.rsplit('.');
    parts.find(|it| *it != "constructor" && !it.ends_with("__")).unwrap_or(&definition.name)
}

fn test_around(outline: &Outline, range: TextRange) -> Option<usize> {
    outline.tests.iter().copied().rfind(|&index| {
        let test = &outline.statements[index];
        matches!(test.nature, Nature::Parameters(end) if test.range.end() <= range.start() && range.end() <= end)
    })
}
