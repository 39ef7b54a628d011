//! Comments in a match for which the replacement has no place. They go above the statement.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::matching::{Code, Match};
use crate::text::{Change, Snippet, Source, TextRange, TextSize};

/// Why they cannot be moved, if one may be for a tool: that only works on its own line.
pub(super) fn doubt(source: &Source, loose: &[TextRange]) -> Option<String> {
    let is_for_a_tool = |text: &str| {
        let first_word = text.trim_start_matches(['#', '/', '*', ' ']).split(' ').next().unwrap_or_default();
        first_word.contains([':', '-', '@'])
            || ["noqa", "nosec", "ignore"].iter().any(|word| text.contains(word))
    };
    let directive = loose.iter().map(|&comment| &source[comment]).find(|text| is_for_a_tool(text))?;
    Some(format!("its comment `{directive}` may be for a tool, and would leave its line"))
}

/// `above` gives the start of the nearest statement around this code that opens its line.
pub(super) fn lift<C: Code>(
    change: &mut Change,
    matches: &[Match<C>],
    loose: impl Fn(&Match<C>) -> Vec<TextRange>,
    above: impl Fn(C) -> (Arc<Source>, TextSize),
) {
    let mut files = BTreeMap::<_, Vec<_>>::new();
    for found in matches {
        let place = found.whole.place();
        files.entry(place.source.path.clone()).or_default().push((found, place.range));
    }
    for own in files.values() {
        // A match in a hole that is dropped has its comments in common with the one around it.
        let mut lifted = BTreeSet::new();
        for comment in own.iter().flat_map(|(found, _)| loose(found)).filter(|new| lifted.insert(new.start()))
        {
            let holders = own.iter().filter(|(_, range)| range.contains_range(comment));
            let Some((outermost, _)) = holders.max_by_key(|(_, range)| range.len()) else { continue };
            let (source, start) = above(outermost.whole);
            let line = Snippet::from(source.indentation(start)).then(&source[comment]).then("\n");
            change.insert(&source, source.line_start(start), line);
        }
    }
}
