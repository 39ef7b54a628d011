//! The tests that would notice a change to a function. If one of them is skipped, another that merely runs the
//! function does not make up for it.

use std::collections::BTreeMap;

use super::{Cause, Needs};
use crate::analysis::outline::Definition;
use crate::text::{TextRange, Words};
use crate::verify::change::{Change, Side, serves_tests};
use crate::verify::coverage_map::{CoverageMap, Nature};

/// A test counts if it names a changed function, or a function that does.
pub(super) fn add(change: &Change<'_>, needs: &mut Needs) {
    // Each name, with the changed function that it leads to.
    let mut names = BTreeMap::new();
    for (file, side) in change.files.iter().flat_map(|it| Side::BOTH.map(|side| (it, side))) {
        let map = file.map_of(side);
        let edited = file.differing(side).filter_map(|(_, it)| map.definition_around(it.range));
        names.extend(edited.filter(|_| !serves_tests(&map.source.path)).map(|it| (called_as(it), &it.name)));
    }
    if names.is_empty() {
        return;
    }
    for (map, range, changed) in mentions(change, &names.clone()) {
        let caller =
            map.definition_around(range).filter(|it| it.is_function() && test_around(map, range).is_none());
        if let Some(caller) = caller {
            names.entry(called_as(caller)).or_insert(changed);
        }
    }
    let mut seen = BTreeMap::new();
    for (map, range, changed) in mentions(change, &names) {
        if let Some(test) = test_around(map, range)
            && seen.insert((&map.source.path, test), ()).is_none()
        {
            needs.require(Side::After, map, test, map.statements[test].range, Cause::Test(changed.clone()));
        }
    }
}

/// In the files that may load the change.
fn mentions<'c>(
    change: &'c Change<'_>,
    names: &BTreeMap<&str, &'c String>,
) -> Vec<(&'c CoverageMap, TextRange, &'c String)> {
    let words: Vec<_> = names.keys().copied().collect();
    let (words, mut found) = (Words::new(&words), Vec::new());
    for path in change.reach() {
        let Ok(source) = change.after.snapshot().read(path) else { continue };
        let hits = Words::ranges(&words, source.text()).collect::<Vec<_>>();
        found
            .extend(hits.into_iter().map(|hit| (change.map_of(Side::After, path), hit, names[&source[hit]])));
    }
    found
}

/// A constructor or a special method is reached through the name of its class.
fn called_as(definition: &Definition) -> &str {
    let mut parts = definition.name.rsplit('.');
    parts.find(|it| *it != "constructor" && !it.ends_with("__")).unwrap_or(&definition.name)
}

fn test_around(map: &CoverageMap, range: TextRange) -> Option<usize> {
    map.tests.iter().copied().rfind(|&index| {
        let test = &map.statements[index];
        matches!(test.nature, Nature::Parameters(end) if test.range.end() <= range.start() && range.end() <= end)
    })
}
