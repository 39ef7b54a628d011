//! Lines and columns. A line ends at `\n`, `\r\n` or `\r`, as in Python and in LSP.

use super::{Source, TextLen, TextRange, TextSize, offset};

/// A line and a column, both counted from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Position {
    pub(crate) line: u32,
    pub(crate) column: u32,
}

/// What a column counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Columns {
    Utf8,
    Utf16,
    CodePoints,
}

impl Columns {
    pub(crate) fn width(self, character: char) -> u32 {
        match self {
            Self::Utf8 => character.len_utf8() as u32,
            Self::Utf16 => character.len_utf16() as u32,
            Self::CodePoints => 1,
        }
    }
}

pub(super) fn line_starts(text: &str) -> Vec<TextSize> {
    let bytes = text.as_bytes();
    let ends = memchr::memchr2_iter(b'\n', b'\r', bytes)
        .filter(|&index| bytes[index] == b'\n' || bytes.get(index + 1) != Some(&b'\n'));
    std::iter::once(0).chain(ends.map(|index| index + 1)).map(offset).collect()
}

impl Source {
    /// Counts the empty line after a final line end.
    pub(crate) fn line_count(&self) -> u32 {
        self.line_starts().len() as u32
    }

    pub(crate) fn line_of(&self, at: TextSize) -> u32 {
        self.line_starts().partition_point(|&start| start <= at) as u32 - 1
    }

    /// The line without its line end.
    pub(crate) fn line_range(&self, line: u32) -> Option<TextRange> {
        let start = *self.line_starts().get(line as usize)?;
        Some(TextRange::new(start, self.line_end(start)))
    }

    pub(crate) fn line_start(&self, at: TextSize) -> TextSize {
        let before = &self.text().as_bytes()[..at.to_usize()];
        offset(memchr::memrchr2(b'\n', b'\r', before).map_or(0, |index| index + 1))
    }

    /// Just before the line end.
    pub(crate) fn line_end(&self, at: TextSize) -> TextSize {
        let after = &self.text().as_bytes()[at.to_usize()..];
        at + offset(memchr::memchr2(b'\n', b'\r', after).unwrap_or(after.len()))
    }

    /// Just after the line end, or the end of the text.
    pub(crate) fn next_line_start(&self, at: TextSize) -> TextSize {
        let end = self.line_end(at);
        let rest = &self.text()[end.to_usize()..];
        end + offset(if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) })
    }

    /// The whole lines that `range` touches, with the last line end.
    pub(crate) fn full_lines(&self, range: TextRange) -> TextRange {
        TextRange::new(self.line_start(range.start()), self.next_line_start(range.end()))
    }

    /// The line around `at`, without its line end.
    pub(crate) fn line_text(&self, at: TextSize) -> &str {
        &self.text()[TextRange::new(self.line_start(at), self.line_end(at))]
    }

    /// The blanks that open the line around `at`.
    pub(crate) fn indentation(&self, at: TextSize) -> &str {
        let line = self.line_text(at);
        &line[..line.len() - line.trim_start_matches([' ', '\t', '\x0c']).len()]
    }

    /// Whether only blanks stand before `at` on its line.
    pub(crate) fn opens_line(&self, at: TextSize) -> bool {
        self.line_start(at) + self.indentation(at).text_len() >= at
    }

    pub(crate) fn position(&self, at: TextSize, columns: Columns) -> Position {
        let line = self.line_of(at);
        let before = &self.text()[TextRange::new(self.line_starts()[line as usize], at)];
        Position { line, column: before.chars().map(|character| columns.width(character)).sum() }
    }

    /// A position past its line's end means that end; one past the last line, the end of the text.
    pub(crate) fn offset(&self, position: Position, columns: Columns) -> TextSize {
        let Some(line) = self.line_range(position.line) else { return self.text().text_len() };
        let mut column = 0;
        for (index, character) in self.text()[line].char_indices() {
            column += columns.width(character);
            if column > position.column {
                return line.start() + offset(index);
            }
        }
        line.end()
    }

    /// `range` without the white space at its ends.
    pub(crate) fn trimmed(&self, range: TextRange) -> TextRange {
        let rest = self.text()[range].trim_start();
        TextRange::at(range.end() - rest.text_len(), rest.trim_end().text_len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::FilePath;

    #[test]
    fn every_line_end_counts_once_and_a_form_feed_does_not() {
        let source = Source::new(FilePath::new("a.py"), "a\r\nb\rc\x0cd\ne".to_owned());
        let lines: Vec<_> = (0..4).filter_map(|line| source.line_range(line)).map(|it| &source[it]).collect();
        assert_eq!(lines, ["a", "b", "c\x0cd", "e"]);
    }

    #[test]
    fn columns_follow_the_encoding_and_are_clamped() {
        let source = Source::new(FilePath::new("a.py"), "é🙂x\ny".to_owned());
        for (columns, column) in [(Columns::Utf8, 6), (Columns::Utf16, 3), (Columns::CodePoints, 2)] {
            assert_eq!(source.position(offset(6), columns), Position { line: 0, column });
            assert_eq!(source.offset(Position { line: 0, column }, columns), offset(6));
            assert_eq!(source.offset(Position { line: 0, column: 99 }, columns), offset(7));
        }
    }
}
