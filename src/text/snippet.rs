//! Text for an edit that remembers which parts were copied, and from where.
//!
//! The origins let the binding guard check moved code, and let later steps find it by its old position.

use std::fmt;

use super::{FilePath, Source, TextLen, TextRange, TextSize};

/// Line ends are abstract: they take the form of the file that the snippet lands in.
#[derive(Clone, Debug, Default)]
pub(crate) struct Snippet {
    pieces: Vec<Piece>,
}

#[derive(Clone, Debug)]
enum Piece {
    /// Never empty, and without a line end.
    Text { text: String, origin: Option<(FilePath, TextSize)> },
    /// The line after a `verbatim` line end is part of a string, so its indentation is content.
    LineEnd { verbatim: bool },
}

/// A stretch of new text that is a copy of old text.
#[derive(Clone, Debug)]
pub(crate) struct Copied {
    pub(crate) from: FilePath,
    pub(crate) range: TextRange,
    pub(crate) to: TextSize,
}

impl Snippet {
    pub(crate) fn new() -> Self {
        Self::default()
    }

    /// Copies `range`. Lines that start inside one of `verbatim` are never indented again.
    pub(crate) fn copy(source: &Source, range: TextRange, verbatim: &[TextRange]) -> Self {
        let mut snippet = Self::new();
        let mut start = range.start();
        while start < range.end() {
            let end = source.line_end(start).min(range.end());
            snippet.push_text(&source[TextRange::new(start, end)], Some((source.path.clone(), start)));
            if end == range.end() {
                break;
            }
            let verbatim = verbatim.iter().any(|string| string.contains(end));
            snippet.pieces.push(Piece::LineEnd { verbatim });
            start = source.next_line_start(end);
        }
        snippet
    }

    /// What `copy` makes of `range`, with some disjoint parts of it replaced.
    pub(crate) fn spliced(
        range: TextRange,
        mut replacements: Vec<(TextRange, Self)>,
        copy: impl Fn(TextRange) -> Self,
    ) -> Self {
        replacements.sort_by_key(|(range, _)| (range.start(), range.end()));
        let (mut result, mut done) = (Self::new(), range.start());
        for (range, replacement) in replacements {
            result.push(copy(TextRange::new(done, range.start())).then(replacement));
            done = range.end();
        }
        result.then(copy(TextRange::new(done, range.end())))
    }

    pub(crate) fn join(parts: impl IntoIterator<Item = impl Into<Self>>, separator: &str) -> Self {
        let mut joined = Self::new();
        for (index, part) in parts.into_iter().enumerate() {
            joined.push(if index == 0 { "" } else { separator });
            joined.push(part);
        }
        joined
    }

    pub(crate) fn push(&mut self, more: impl Into<Self>) {
        self.pieces.extend(more.into().pieces);
    }

    #[must_use]
    pub(crate) fn then(mut self, more: impl Into<Self>) -> Self {
        self.push(more);
        self
    }

    #[must_use]
    pub(crate) fn parenthesized(self) -> Self {
        Self::from("(").then(self).then(")")
    }

    /// Swaps the indentation `from` for `to` on each line but the first. A line that is indented less
    /// loses what it has; an empty line stays empty.
    #[must_use]
    pub(crate) fn reindented(self, from: &str, to: &str) -> Self {
        let mut result = Self::new();
        let mut to_strip = None;
        for piece in self.pieces {
            match (piece, to_strip) {
                (Piece::LineEnd { verbatim }, _) => {
                    to_strip = (!verbatim).then_some(from);
                    result.pieces.push(Piece::LineEnd { verbatim });
                }
                (Piece::Text { text, origin }, Some(margin)) => {
                    let shared = text.bytes().zip(margin.bytes()).take_while(|(a, b)| a == b).count();
                    to_strip = (shared == text.len()).then(|| &margin[shared..]);
                    if to_strip.is_none() {
                        result.push_text(to, None);
                        let origin = origin.map(|(file, at)| (file, at + super::offset(shared)));
                        result.push_text(&text[shared..], origin);
                    }
                }
                (piece, None) => result.pieces.push(piece),
            }
        }
        result
    }

    /// Swaps each level of indentation `from` for `to`, on each line but the first.
    #[must_use]
    pub(crate) fn with_indent_unit(self, from: &str, to: &str) -> Self {
        let (mut result, mut margin) = (Self::new(), None::<String>);
        for piece in self.pieces {
            match (piece, &mut margin) {
                (Piece::LineEnd { verbatim }, _) => {
                    margin = (!verbatim).then(String::new);
                    result.pieces.push(Piece::LineEnd { verbatim });
                }
                (Piece::Text { text, origin }, Some(blanks)) => {
                    let code = text.trim_start_matches([' ', '\t']);
                    let length = text.len() - code.len();
                    blanks.push_str(&text[..length]);
                    if !code.is_empty() {
                        result.push_text(&blanks.replace(from, to), None);
                        result.push_text(code, origin.map(|(file, at)| (file, at + super::offset(length))));
                        margin = None;
                    }
                }
                (piece, None) => result.pieces.push(piece),
            }
        }
        result
    }

    /// The part that `range` covers in the snippet's text.
    pub(crate) fn slice(&self, range: TextRange) -> Self {
        let (mut part, mut start) = (Self::new(), TextSize::new(0));
        for piece in &self.pieces {
            let length = if let Piece::Text { text, .. } = piece { text.text_len() } else { "\n".text_len() };
            let shared = range.intersect(TextRange::at(start, length)).filter(|shared| !shared.is_empty());
            match (piece, shared.map(|shared| shared - start)) {
                (Piece::Text { text, origin }, Some(shared)) => {
                    let origin = origin.clone().map(|(file, at)| (file, at + shared.start()));
                    part.push_text(&text[shared], origin);
                }
                (Piece::LineEnd { .. }, Some(_)) => part.pieces.push(piece.clone()),
                (_, None) => {}
            }
            start += length;
        }
        part
    }

    /// Swaps one text for another of the same length, so that origins hold.
    #[must_use]
    pub(crate) fn replaced(mut self, old: &str, new: &str) -> Self {
        for piece in &mut self.pieces {
            if let Piece::Text { text, .. } = piece {
                *text = text.replace(old, new);
            }
        }
        self
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.pieces.is_empty()
    }

    pub(crate) fn is_multiline(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::LineEnd { .. }))
    }

    /// Appends the text to `output`, and what was copied to `copies`.
    pub(super) fn render(&self, newline: &str, output: &mut String, copies: &mut Vec<Copied>) {
        for piece in &self.pieces {
            match piece {
                Piece::LineEnd { .. } => output.push_str(newline),
                Piece::Text { text, origin } => {
                    if let Some((from, start)) = origin {
                        let range = TextRange::at(*start, text.text_len());
                        copies.push(Copied { from: from.clone(), range, to: output.text_len() });
                    }
                    output.push_str(text);
                }
            }
        }
    }

    fn push_text(&mut self, text: &str, origin: Option<(FilePath, TextSize)>) {
        if !text.is_empty() {
            self.pieces.push(Piece::Text { text: text.to_owned(), origin });
        }
    }
}

impl From<&str> for Snippet {
    fn from(text: &str) -> Self {
        let mut snippet = Self::new();
        for (index, line) in text.split('\n').enumerate() {
            if index > 0 {
                snippet.pieces.push(Piece::LineEnd { verbatim: false });
            }
            snippet.push_text(line.trim_end_matches('\r'), None);
        }
        snippet
    }
}

impl From<String> for Snippet {
    fn from(text: String) -> Self {
        Self::from(text.as_str())
    }
}

impl fmt::Display for Snippet {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.render("\n", &mut text, &mut Vec::new());
        formatter.write_str(&text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::offset;

    #[test]
    fn reindenting_leaves_strings_and_empty_lines_alone() {
        let text = "a = '''x\r\n    y'''\r\n\r\n    b\r\n  c";
        let source = Source::new(FilePath::new("a.py"), text.to_owned());
        let string = TextRange::new(offset(4), offset(18));
        let copy = Snippet::copy(&source, TextRange::up_to(text.text_len()), &[string]);
        assert_eq!(copy.reindented("    ", "\t").to_string(), "a = '''x\n    y'''\n\n\tb\n\tc");
    }
}
