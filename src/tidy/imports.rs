//! Sorts the names of an import again, if they were sorted before the plan.

use rustc_hash::FxHashSet;

use crate::analysis::outline::{Item, Kind};
use crate::python;
use crate::python::imports::member_rank;
use crate::python::modules::Meaning;
use crate::python::scopes::Import;
use crate::text::{
    AppliedFile, FileUpdate, Provenance, Source, TextEdit, TextRange, TextSize, is_word_char, offset,
};
use crate::typescript;

/// What a name is sorted by.
type Order = fn(&str) -> (u8, String);

const IGNORING_CASE: Order = |name| (0, name.to_lowercase());
const BY_CASE: Order = |name| (0, name.to_owned());
/// No list of names is longer.
const LONGEST_LIST: usize = 10_000;

pub(super) fn sort_python(before: &python::Program, after: &python::Program, update: &mut FileUpdate) {
    let (Some(old), Some(new), file) = (&update.before, &update.after, AppliedFile::of(update)) else {
        return;
    };
    let Ok(module) = after.module_for(&new.path, |_| false) else { return };
    let mut edits = Vec::new();
    for imports in module.scopes.imports.chunk_by(|one, other| one.statement == other.statement) {
        let statement = imports[0].statement;
        let is_edited = file.replaced.iter().any(|(_, range)| statement.contains_range(*range));
        if !is_edited || imports.len() < 2 || imports[0].member.is_none() || new[statement].contains('#') {
            continue;
        }
        let (Provenance::Kept(start), Ok(former)) =
            (file.provenance(statement.start()), before.module_for(&old.path, |_| false))
        else {
            continue;
        };
        let was = former.scopes.imports.iter().filter(|import| import.statement.start() == start);
        let extent = |import: &Import| import.imported.cover(import.alias.unwrap_or(import.imported));
        let (was, now): (Vec<_>, Vec<_>) = (was.map(extent).collect(), imports.iter().map(extent).collect());
        let sorting = sorted(old, &was, new, &now, &[member_rank, IGNORING_CASE, BY_CASE]);
        // Modules load in the order of the list, and of two that bind one name the last counts.
        let is_free = || {
            let bound: FxHashSet<_> =
                imports.iter().map(|import| &new[import.alias.unwrap_or(import.imported)]).collect();
            bound.len() == imports.len()
                && imports.iter().all(|import| !matches!(after.imported(module, import), Meaning::Module(_)))
        };
        if !sorting.is_empty() && is_free() {
            edits.extend(sorting);
        }
    }
    follow(update, edits);
}

pub(super) fn sort_typescript(after: &typescript::Program, update: &mut FileUpdate) {
    let (Some(old), Some(new), file) = (&update.before, &update.after, AppliedFile::of(update)) else {
        return;
    };
    let mut lists: Vec<_> =
        file.replaced.iter().filter_map(|(_, range)| list_around(new, range.start())).collect();
    lists.dedup();
    let mut edits = Vec::new();
    for (opener, now) in lists {
        let Provenance::Kept(start) = file.provenance(opener) else { continue };
        let Some((_, was)) = list_around(old, start + offset(1)) else { continue };
        let sorting = sorted(old, &was, new, &now, &[IGNORING_CASE, BY_CASE]);
        // Text has found the list, and the outline says whether it is one.
        let holds = |item: &&Item| item.holder.is_none() && item.range.contains(opener);
        let is_of_a_module =
            || {
                let module = after.module(&new.path);
                module.is_ok_and(|module| {
                    module.scopes.outline.items.iter().find(holds).is_some_and(|item| {
                        item.kind == Kind::Linkage && new[item.range].starts_with(['i', 'e'])
                    })
                })
            };
        if !sorting.is_empty() && is_of_a_module() {
            edits.extend(sorting);
        }
    }
    follow(update, edits);
}

fn follow(update: &mut FileUpdate, edits: Vec<TextEdit>) {
    if let Some(sorted) = (!edits.is_empty()).then(|| update.followed_by(edits)).flatten() {
        *update = sorted;
    }
}

/// The edits that put the items `now` into the first of `orders` that the items had before.
fn sorted(
    old: &Source,
    was: &[TextRange],
    new: &Source,
    now: &[TextRange],
    orders: &[Order],
) -> Vec<TextEdit> {
    fn name(item: &str) -> &str {
        item.strip_prefix("type ").unwrap_or(item).split_whitespace().next().unwrap_or_default()
    }
    let order =
        orders.iter().find(|order| was.len() > 1 && was.is_sorted_by_key(|&item| order(name(&old[item]))));
    let Some(order) = order else { return Vec::new() };
    let mut items = now.to_vec();
    items.sort_by_cached_key(|&item| order(name(&new[item])));
    let moved = now.iter().zip(items).filter(|(slot, item)| *slot != item);
    moved.map(|(&range, item)| TextEdit { range, text: new[item].to_owned() }).collect()
}

/// The opening brace and the items of what looks like a list of imports or exports, without comments.
fn list_around(source: &Source, at: TextSize) -> Option<(TextSize, Vec<TextRange>)> {
    let is_inside = |character: char| {
        is_word_char(character) || character.is_whitespace() || matches!(character, ',' | '$')
    };
    let (head, tail) = source.text().split_at(at.into());
    let lead = head.trim_end_matches(is_inside).strip_suffix('{')?;
    let (opener, closer) =
        (offset(lead.len()), source.text().len() - tail.trim_start_matches(is_inside).len());
    let is_statement =
        ["import", "export"].iter().any(|verb| source.line_text(opener).trim_start().starts_with(verb));
    (is_statement && source.text()[closer..].starts_with('}') && closer - lead.len() < LONGEST_LIST)
        .then_some(())?;
    let mut start = opener + offset(1);
    let items = source.text()[start.to_usize()..closer].split(',').map(|item| {
        let range = source.trimmed(TextRange::at(start, offset(item.len())));
        start += offset(item.len() + 1);
        range
    });
    Some((opener, items.filter(|item| !item.is_empty()).collect()))
}
