//! Where code that was taken out of another file stands in that file.

use std::sync::Arc;

use super::{Source, TextRange, TextSize};

pub(crate) struct Embedding {
    pub(crate) file: Arc<Source>,
    /// In the order of the code. What lies between them is scaffolding, which the file does not hold.
    pub(crate) pieces: Vec<Piece>,
}

/// A stretch of the code, and the stretch of the file that spells it. Several may share the latter.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Piece {
    pub(crate) code: TextRange,
    pub(crate) file: TextRange,
    pub(crate) spelling: Spelling,
}

/// How a file spells a piece of its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spelling {
    Same,
    /// One character, as an escape.
    Escaped,
    /// `page-title` for `pageTitle` or `PageTitle`. So many characters of the code's name are left out.
    Hyphenated(u8),
    /// A name that is a key too. A new name stands after the old one, between these two.
    Shorthand(&'static str, &'static str),
}

impl Embedding {
    /// The piece that holds all of `range`.
    pub(crate) fn piece_around(&self, range: TextRange) -> Option<&Piece> {
        let started = &self.pieces[..self.pieces.partition_point(|it| it.code.start() <= range.start())];
        started.last().filter(|it| it.code.contains_range(range))
    }

    /// In scaffolding, the answer is the end of the piece before it.
    fn in_file(&self, range: TextRange) -> TextRange {
        let last_before =
            |end: TextSize| self.pieces[..self.pieces.partition_point(|it| it.code.start() < end)].last();
        let Some(first) = last_before(range.start() + TextSize::new(1)) else { return TextRange::default() };
        let start = first.in_file(range.start());
        let end = last_before(range.end()).map_or(start, |last| last.in_file(range.end()));
        TextRange::new(start, end.max(start))
    }
}

impl Piece {
    pub(crate) fn in_file(&self, at: TextSize) -> TextSize {
        match self.spelling {
            _ if at >= self.code.end() => self.file.end(),
            Spelling::Same => self.file.start() + (at - self.code.start()),
            _ => self.file.start(),
        }
    }

    pub(crate) fn in_code(&self, at: TextSize) -> TextSize {
        match self.spelling {
            _ if at >= self.file.end() => self.code.end(),
            Spelling::Same => self.code.start() + (at - self.file.start()),
            _ => self.code.start(),
        }
    }
}

impl Source {
    /// The whole file, of which this may be only the code.
    pub(crate) fn file(self: &Arc<Self>) -> &Arc<Self> {
        self.embedding.as_ref().map_or(self, |it| &it.file)
    }

    /// Where `range` of this text is in [`Self::file`].
    pub(crate) fn range_in_file(&self, range: TextRange) -> TextRange {
        self.embedding.as_ref().map_or(range, |it| it.in_file(range))
    }

    /// The part of this text that `range` of [`Self::file`] holds. `None` if that holds no code.
    pub(crate) fn range_in_code(&self, range: TextRange) -> Option<TextRange> {
        let Some(embedding) = &self.embedding else { return Some(range) };
        let mut touched = embedding.pieces.iter().filter(|it| it.file.intersect(range).is_some());
        let first = touched.next()?;
        // A later piece may repeat an earlier place of the file.
        let last = touched.fold(first, |last, it| if it.file.start() >= last.file.end() { it } else { last });
        let start = first.in_code(range.start().max(first.file.start()));
        Some(TextRange::new(start, last.in_code(range.end().max(last.file.start())).max(start)))
    }
}
