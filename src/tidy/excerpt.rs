//! A large file without the statements that lie far from a plan's edits. A formatter lays each statement out by
//! itself, so it needs to see no more.

use crate::text::{AppliedFile, Source, TextEdit, TextRange, TextSize};

/// So many bytes on either side of an edit stay. They show whether the file is formatted at all.
const CONTEXT: TextSize = TextSize::new(1000);

/// The statements of a file, or the members of a class, in order.
pub(super) type Siblings = Vec<TextRange>;

pub(super) struct Excerpt {
    pub(super) text: String,
    /// Whole lines of the file, in order.
    cuts: Vec<TextRange>,
}

impl Excerpt {
    /// Of the file before the update and after it, around those of its `edits` that count.
    pub(super) fn pair(
        file: &AppliedFile,
        edits: &[TextRange],
        [before, after]: [&Source; 2],
        blocks: Vec<Siblings>,
    ) -> [Self; 2] {
        let is_far = |range: TextRange| {
            let next = edits.partition_point(|old| old.end() + CONTEXT < range.start());
            edits.get(next).is_none_or(|old| old.start() > range.end() + CONTEXT)
        };
        let mut cuts: Vec<TextRange> = Vec::new();
        // The first of each block stays, so that the block is not empty.
        for (next, pair) in blocks.iter().flat_map(|block| {
            block.windows(2).enumerate().map(move |(index, pair)| (block.get(index + 2), pair))
        }) {
            let [start, end] = [pair[0], pair[1]].map(|item| before.next_line_start(item.end()));
            let has_own_lines = start <= pair[1].start() && next.is_none_or(|next| end <= next.start());
            if has_own_lines && is_far(TextRange::new(start, end)) {
                cuts.push(TextRange::new(start, end));
            }
        }
        cuts.sort_by_key(|cut| (cut.start(), std::cmp::Reverse(cut.end())));
        cuts.dedup_by(|next, last| {
            let joins = next.start() <= last.end();
            *last = if joins { last.cover(*next) } else { *last };
            joins
        });
        let follow = |at| file.follow(at).unwrap_or_else(TextRange::start);
        let moved = |cut: &TextRange| TextRange::new(follow(cut.start()), follow(cut.end()));
        let later = cuts.iter().map(moved).collect();
        [Self::new(before, cuts), Self::new(after, later)]
    }

    pub(super) fn new(source: &Source, cuts: Vec<TextRange>) -> Self {
        let whole = TextRange::up_to(crate::text::offset(source.text().len()));
        let kept = crate::analysis::outline::outside(whole, cuts.iter().copied());
        Self { text: kept.into_iter().map(|range| &source[range]).collect(), cuts }
    }

    /// The same edit of the file. `None` if it touches a cut.
    pub(super) fn in_file(&self, mut hunk: TextEdit) -> Option<TextEdit> {
        for cut in &self.cuts {
            if hunk.range.contains_inclusive(cut.start()) {
                return None;
            } else if cut.start() < hunk.range.start() {
                hunk.range += cut.len();
            }
        }
        Some(hunk)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::text::{Change, FilePath, offset};

    #[test]
    fn a_hunk_of_the_excerpt_is_found_in_the_file() {
        let text: String = (0..1000).map(|number| format!("a{number:03} = 1\n")).collect();
        let (before, line) = (Arc::new(Source::new(FilePath::new("a.py"), text)), |index: usize| {
            TextRange::at(offset(9 * index), offset(8))
        });
        let mut change = Change::default();
        [100, 700].into_iter().for_each(|index| change.replace(&before, line(index), "longer = 2"));
        let file = change.apply().ok().unwrap().files.remove(0);
        let after = file.after.clone().unwrap();
        let [old, new] =
            Excerpt::pair(&file, &[line(700)], [&before, &after], vec![(0..1000).map(line).collect()]);
        assert!(old.text.len() < 2100 && old.text.starts_with("a000 = 1\na5"), "{}", old.text);
        assert_eq!(new.text, old.text.replace("a700 = 1", "longer = 2"));

        let hunk = |at: usize| {
            new.in_file(TextEdit { range: TextRange::at(offset(at), offset(6)), text: String::new() })
        };
        assert_eq!(
            hunk(new.text.find("longer").unwrap()).map(|hunk| hunk.range.start().to_usize()),
            after.text().rfind("longer")
        );
        assert!(hunk(5).is_none(), "it reaches over a cut");
    }
}
