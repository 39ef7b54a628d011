//! Strings of which only some parts are known.

/// Stands for a computed part in a pattern.
pub(crate) const HOLE: char = '*';

pub(crate) fn fits(pattern: &str, name: &str) -> bool {
    match pattern.split_once(HOLE) {
        None => pattern == name,
        Some((literal, rest)) => name.strip_prefix(literal).is_some_and(|name| {
            (0..=name.len()).filter_map(|start| name.get(start..)).any(|remainder| fits(rest, remainder))
        }),
    }
}
