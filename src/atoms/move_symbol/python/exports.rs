//! Edits the list in `__all__`.

use ruff_python_ast::AnyNodeRef;

use crate::python::Module;
use crate::python::scopes::{Occurrence, Role};
use crate::python::syntax::precedence;
use crate::text::{Change, Ranged, TextRange};

/// Lists `name`, if the module has a list and the name is not in it; in order, if the list is.
pub(super) fn add(change: &mut Change, module: &Module, name: &str) {
    let mut exports = module.scopes.occurrences().iter().filter(|occurrence| occurrence.role == Role::Export);
    let Some((_, entries)) = exports.clone().next().and_then(|it| list_around(module, it)) else { return };
    let Some(last) = entries.last().filter(|_| !exports.any(|it| module.text(it) == name)) else { return };
    let quote = if module.text(last).starts_with('\'') { '\'' } else { '"' };
    let entry = format!("{quote}{name}{quote}");
    let is_sorted = entries.is_sorted_by_key(|it| module.text(it));
    let source = &module.source;
    let gap = |it: &TextRange| {
        if has_own_line(module, it) {
            format!("\n{}", source.indentation(it.start()))
        } else {
            " ".to_owned()
        }
    };
    match entries.iter().find(|it| is_sorted && module.text(*it) > entry.as_str()) {
        Some(next) => change.insert(source, next.start(), format!("{entry},{}", gap(next))),
        None if has_own_line(module, last) => {
            change.insert(source, source.line_end(last.end()), format!("{}{entry},", gap(last)))
        }
        None => change.insert(source, last.end(), format!(", {entry}")),
    }
}

pub(super) fn has_entries(module: &Module) -> bool {
    let first = module.scopes.occurrences().iter().find(|occurrence| occurrence.role == Role::Export);
    first.is_some_and(|entry| list_around(module, entry).is_some())
}

pub(super) fn can_remove(module: &Module, entry: &Occurrence) -> bool {
    list_around(module, entry).is_some()
}

pub(super) fn remove(change: &mut Change, module: &Module, entry: &Occurrence) {
    let Some((list, entries)) = list_around(module, entry) else { return };
    let Some(index) = entries.iter().position(|it| it.contains_range(entry.range)) else { return };
    let (own, source) = (&entries[index], &module.source);
    let is_tuple = !module.text(list).starts_with('[');
    match (index.checked_sub(1).map(|it| &entries[it]), entries.get(index + 1)) {
        _ if has_own_line(module, own) => change.delete(source, source.full_lines(*own)),
        (None, None) => change.replace(source, list, if is_tuple { "()" } else { "[]" }),
        (Some(other), None) | (None, Some(other)) if is_tuple && entries.len() == 2 => {
            change.replace(source, list, module.copy(other).then(",").parenthesized());
        }
        (_, Some(next)) => change.delete(source, TextRange::new(own.start(), next.start())),
        (Some(previous), None) => change.delete(source, TextRange::new(previous.end(), own.end())),
    }
}

/// The list or tuple around `entry`, and its entries with their parentheses.
fn list_around(module: &Module, entry: &Occurrence) -> Option<(TextRange, Vec<TextRange>)> {
    let (list, entries) =
        module.tree().path_to(entry.range).into_iter().rev().find_map(|node| match node {
            AnyNodeRef::ExprList(list) => Some((list.range(), &list.elts)),
            AnyNodeRef::ExprTuple(tuple) => Some((tuple.range(), &tuple.elts)),
            _ => None,
        })?;
    Some((list, entries.iter().map(|entry| precedence::with_parentheses(module, entry.range())).collect()))
}

/// Whether the entry and its comma have a line to themselves.
fn has_own_line(module: &Module, entry: &TextRange) -> bool {
    let rest = module.text(TextRange::new(entry.end(), module.source.line_end(entry.end())));
    let rest = rest.strip_prefix(',').map(str::trim_start);
    module.source.opens_line(entry.start()) && rest.is_some_and(|it| it.is_empty() || it.starts_with('#'))
}
