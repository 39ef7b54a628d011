//! Edits to one file that may lie inside each other, as those of `f(f(a, b), c)` do.
//!
//! The outer one wins. It keeps those inside it by being made from a copy of the old code that has them applied.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::text::{Snippet, TextRange, TextSize};

#[derive(Clone)]
pub(crate) struct NestedEdits<E = Snippet>(BTreeMap<Position, (TextRange, E)>);

/// Sorts an edit before those inside it, and an insertion before the code that starts there.
type Position = (TextSize, bool, Reverse<TextSize>, usize);

/// A part of some new code.
#[derive(Clone, PartialEq)]
pub(crate) enum Piece {
    /// Old code, with the edits inside it.
    Copy(TextRange),
    Text(String),
}

/// An item of a list that is rewritten, such as an argument.
pub(crate) struct Item {
    /// The old item whose comments it takes.
    pub(crate) was: Option<usize>,
    pub(crate) pieces: Vec<Piece>,
}

impl<E> Default for NestedEdits<E> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<E> NestedEdits<E> {
    /// It takes the place of an earlier edit of the same range. Insertions all count, in their order.
    pub(crate) fn replace(&mut self, range: TextRange, edit: E) {
        self.replace_at_depth(range, if range.is_empty() { self.0.len() } else { 0 }, edit);
    }

    /// For nodes that share a range: the deeper one lies inside the other.
    pub(crate) fn replace_at_depth(&mut self, range: TextRange, depth: usize, edit: E) {
        self.0.insert((range.start(), !range.is_empty(), Reverse(range.end()), depth), (range, edit));
    }

    pub(crate) fn replaces(&self, range: TextRange) -> bool {
        self.0.contains_key(&(range.start(), true, Reverse(range.end()), 0))
    }

    /// The edits in `range` that lie in no other, as `write` gives them. It may pass over one, or widen it
    /// within the range that is still free, which is its last argument.
    pub(crate) fn outermost(
        &self,
        range: TextRange,
        mut write: impl FnMut(TextRange, &E, TextRange) -> Option<(TextRange, Snippet)>,
    ) -> Vec<(TextRange, Snippet)> {
        let later = self.0.range((range.start(), false, Reverse(range.start()), 0)..).map(|(_, edit)| edit);
        let (mut free, mut found) = (range, Vec::new());
        for (edited, edit) in later.take_while(|(edited, _)| edited.start() <= range.end()) {
            if free.contains_range(*edited)
                && let Some((written, code)) = write(*edited, edit, free)
            {
                free = TextRange::new(written.end(), range.end());
                found.push((written, code));
            }
        }
        found
    }
}

impl NestedEdits {
    /// What a copy of `range` has to replace.
    pub(crate) fn within(&self, range: TextRange) -> Vec<(TextRange, Snippet)> {
        self.outermost(range, |edited, code, _| Some((edited, code.clone())))
    }

    /// The code of `pieces`. `copy_with` is that of the file's module.
    pub(crate) fn joined(
        &self,
        pieces: &[Piece],
        copy_with: impl Fn(TextRange, Vec<(TextRange, Snippet)>) -> Snippet,
    ) -> Snippet {
        let code = |piece: &Piece| match piece {
            Piece::Copy(old) => copy_with(*old, self.within(*old)),
            Piece::Text(text) => text.as_str().into(),
        };
        Snippet::join(pieces.iter().map(code), "")
    }
}

impl Extend<(TextRange, Snippet)> for NestedEdits {
    fn extend<T: IntoIterator<Item = (TextRange, Snippet)>>(&mut self, edits: T) {
        edits.into_iter().for_each(|(range, code)| self.replace(range, code));
    }
}

impl Item {
    pub(crate) fn kept(index: usize, range: TextRange) -> Self {
        Self { was: Some(index), pieces: vec![Piece::Copy(range)] }
    }

    pub(crate) fn written(text: impl Into<String>) -> Self {
        Self { was: None, pieces: vec![Piece::Text(text.into())] }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::{FilePath, Source};

    #[test]
    fn an_outer_edit_keeps_the_inner_ones_that_it_copies() {
        let source = Source::new(FilePath::new("a.py"), "f(f(a, b), c)".to_owned());
        let copy = |range, edits| Snippet::spliced(range, edits, |part| Snippet::copy(&source, part, &[]));
        let range = |start: u32, end: u32| TextRange::new(start.into(), end.into());
        let mut edits = NestedEdits::default();
        edits.extend([(range(2, 2), "*".into()), (range(11, 12), "lost".into())]);
        edits.replace(range(4, 8), edits.joined(&[Piece::Copy(range(7, 8))], copy));
        assert_eq!(copy(range(0, 13), edits.within(range(0, 13))).to_string(), "f(*f(b), lost)");
        let pieces = [Piece::Text("x, ".to_owned()), Piece::Copy(range(2, 9))];
        edits.replace(range(1, 12), Snippet::from("(").then(edits.joined(&pieces, copy)));
        assert_eq!(copy(range(0, 13), edits.within(range(0, 13))).to_string(), "f(x, *f(b))");
    }
}
