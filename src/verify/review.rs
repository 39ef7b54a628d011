//! Sums a change up for whoever has to approve it.

use super::change::{Change, File, Side, serves_tests};
use super::coverage_map::CoverageMap;
use crate::analysis::outline::Definition;
use crate::engine::Outcome;
use crate::plan::Plan;
use crate::report::{Review, SiteCounts, SymbolChanges};
use crate::text::{AppliedFile, Source, TextRange};

/// Beyond this, nobody reads each one.
const MANY_SITES: usize = 50;

/// A definition on one side of the change.
#[derive(Clone, Copy)]
pub(super) struct Symbol<'c> {
    pub(super) file: &'c File<'c>,
    pub(super) source: &'c Source,
    pub(super) definition: &'c Definition,
}

/// Each definition in the changed files with what it became. Either may be missing.
pub(super) type Fate<'c> = (Option<Symbol<'c>>, Option<Symbol<'c>>);

pub(super) fn of(change: &Change<'_>, outcome: &Outcome) -> Review {
    let mut sites = SiteCounts::default();
    change.files.iter().for_each(|it| count_sites(it, &mut sites));
    let total = sites.total();
    let undecided = outcome.uncertain.iter().map(|it| format!("{}: {}", it.site, it.reason));
    let too_many = format!("{total} sites change, more than {MANY_SITES}; consider smaller steps");
    Review {
        goal: change.plan.map(Plan::goal),
        files: outcome.updates.iter().filter_map(|it| Some(it.path()?.to_string())).collect(),
        sites,
        symbols: symbol_changes(change),
        not_searched: outcome.warnings.iter().cloned().chain(undecided).collect(),
        warnings: (total > MANY_SITES).then_some(too_many).into_iter().collect(),
    }
}

pub(super) fn fates<'c>(change: &'c Change<'c>) -> Vec<Fate<'c>> {
    let [old, mut new] = Side::BOTH.map(|side| symbols(change, side));
    let mut fates: Vec<Fate<'c>> = old.into_iter().map(|it| (Some(it), None)).collect();
    let is_same = |old: Symbol<'_>, new: Symbol<'_>| old.definition.name == new.definition.name;
    let is_renamed = |old: Symbol<'_>, new: Symbol<'_>| {
        let [old, new] = [old, new].map(|it| &it.definition.name);
        match change.plan {
            Some(_) => change.renames.applied_to(old) == change.renames.applied_to(new),
            None => change.renames.may_become(old, new),
        }
    };
    for (stays, may_be_renamed) in [(true, false), (true, true), (false, false), (false, true)] {
        let fits = |old: Symbol<'_>, new: Symbol<'_>| {
            if may_be_renamed { is_renamed(old, new) } else { is_same(old, new) }
        };
        for (old, successor) in fates.iter_mut().filter(|it| it.1.is_none()) {
            let is_it = |new: &Symbol<'_>| {
                old.is_some_and(|old| stays == std::ptr::eq(old.file, new.file) && fits(old, *new))
            };
            *successor = new.iter().position(is_it).map(|it| new.remove(it));
        }
    }
    fates.extend(new.into_iter().map(|it| (None, Some(it))));
    fates
}

fn symbols<'c>(change: &'c Change<'c>, side: Side) -> Vec<Symbol<'c>> {
    let symbols = change.files.iter().flat_map(|file| {
        let CoverageMap { source, definitions, .. } = file.map_of(side);
        definitions.iter().map(move |definition| Symbol { file, source, definition })
    });
    symbols.collect()
}

fn symbol_changes(change: &Change<'_>) -> SymbolChanges {
    let label = |it: Symbol<'_>| format!("{}: {}", it.source.path, it.definition.name);
    let own_name = |it: Symbol<'_>| it.source[it.definition.name_range].to_owned();
    let mut changes = SymbolChanges::default();
    for fate in fates(change) {
        match fate {
            (Some(old), None) => changes.removed.push(label(old)),
            (None, Some(new)) => changes.added.push(label(new)),
            (Some(old), Some(new)) if own_name(old) != own_name(new) => {
                changes.renamed.push(format!("{} -> {}", label(old), label(new)));
            }
            // A method goes where its class does.
            (Some(old), Some(new))
                if old.source.path != new.source.path && !new.definition.name.contains('.') =>
            {
                changes.moved.push(format!("{} -> {}", label(old), label(new)));
            }
            _ => {}
        }
    }
    changes
}

fn count_sites(file: &File<'_>, counts: &mut SiteCounts) {
    for (old, new) in AppliedFile::of(file.update).replaced {
        let (side, range) = if new.is_empty() { (Side::Before, old) } else { (Side::After, new) };
        let Some(source) = file.source(side) else { continue };
        let (map, range) = (file.map_of(side), source.trimmed(range));
        let range = map.source.range_in_code(range).unwrap_or(range);
        let overlaps = |it: &TextRange| it.intersect(range).is_some_and(|it| !it.is_empty());
        *match () {
            () if range.is_empty() => continue,
            () if serves_tests(&source.path) => &mut counts.test,
            () if map.definitions.iter().any(|it| overlaps(&it.name_range)) => &mut counts.definition,
            () if map.imports.iter().any(overlaps) => &mut counts.import,
            () if map.types.iter().any(|it| it.contains_range(range)) => &mut counts.r#type,
            () => &mut counts.r#use,
        } += 1;
    }
}
