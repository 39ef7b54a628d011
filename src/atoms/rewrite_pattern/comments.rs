//! Comments in a match for which the replacement has no place. They go above the statement.

use std::collections::BTreeSet;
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
    let mut lifted = BTreeSet::new();
    for found in matches {
        for comment in loose(found) {
            let path = found.whole.place().source.path.clone();
            let holders = matches.iter().map(|other| (other.whole, other.whole.place()));
            let holders =
                holders.filter(|(_, at)| at.source.path == path && at.range.contains_range(comment));
            let outermost =
                holders.max_by_key(|(_, at)| at.range.len()).map_or(found.whole, |(code, _)| code);
            let (source, start) = above(outermost);
            if lifted.insert((path, comment.start())) {
                let line = Snippet::from(source.indentation(start)).then(&source[comment]).then("\n");
                change.insert(&source, source.line_start(start), line);
            }
        }
    }
}
