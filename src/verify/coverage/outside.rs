//! The names that the outside knows and that a change takes away. Tests that pass say nothing of a column or a query key
//! that they never spell.

use super::{Needs, USERS_GATE};
use crate::libraries::OutsideName;
use crate::report::OutsideChange;
use crate::text::{Source, word_ranges};
use crate::verify::change::{Change, Side, serves_tests};

pub(super) fn add(change: &Change<'_>, needs: &mut Needs) {
    let changes = if change.plan.is_some() { change.outcome.outside.clone() } else { of_diff(change) };
    for OutsideChange { kind, old, new } in changes {
        let uses = |side| change.sources(side).map(|source| uses_in_tests(source, &new)).sum::<usize>();
        let fate = match new.is_empty() {
            true => "goes, and no test shows who relies on it".to_owned(),
            false if uses(Side::After) > uses(Side::Before) => continue,
            false => format!("becomes `{new}`, which the change's tests do not use"),
        };
        needs.doubt(USERS_GATE, format!("the {kind} `{old}` {fate}"));
    }
}

/// A name that goes is taken to become one of its kind that comes, the nearest first. If none does, `new` is empty.
fn of_diff(change: &Change<'_>) -> Vec<OutsideChange> {
    let [mut gone, mut come] = Side::BOTH.map(|side| {
        let sources = change.sources(side).filter(|source| !serves_tests(&source.path));
        sources.flat_map(|source| names(change, side, source)).collect::<Vec<_>>()
    });
    gone.retain(|old| {
        let same = come.iter().position(|new| (&new.kind, &new.name) == (&old.kind, &old.name));
        same.map(|index| come.remove(index)).is_none()
    });
    let successor = |old: OutsideName| {
        let distance = |new: &OutsideName| {
            (
                new.place.source.path != old.place.source.path,
                new.place.line_and_column().0.abs_diff(old.place.line_and_column().0),
            )
        };
        let nearest = (0..come.len())
            .filter(|&index| come[index].kind == old.kind)
            .min_by_key(|&index| distance(&come[index]));
        let new = nearest.map(|index| come.remove(index).name).unwrap_or_default();
        OutsideChange { kind: old.kind, old: old.name, new }
    };
    gone.into_iter().map(successor).collect()
}

fn names(change: &Change<'_>, side: Side, source: &Source) -> Vec<OutsideName> {
    let (programs, path) = (change.programs(side), &source.path);
    let mut found = programs.outside_names(path);
    if path.is_typescript() {
        let other = if side == Side::Before { Side::After } else { Side::Before };
        let other = change.file_at(side, path).and_then(|file| file.source(other)).map_or("", Source::text);
        found.extend(crate::typescript::frameworks::outside_keys(&programs.typescript, path, other));
    }
    found
}

/// Only a string counts, since the code's own name is often the same word.
fn uses_in_tests(source: &Source, name: &str) -> usize {
    let is_quoted =
        |before: &str| ['"', '\'', '`'].iter().any(|&quote| before.matches(quote).count() % 2 == 1);
    let lines = source.text().lines().filter(|_| serves_tests(&source.path));
    lines
        .map(|line| word_ranges(line, name).filter(|hit| is_quoted(&line[..hit.start().to_usize()])).count())
        .sum()
}
