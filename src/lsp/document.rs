//! A buffer of the editor, kept in step with it.

use std::io::ErrorKind;
use std::path::Path;

use lsp_types::{Position, TextDocumentContentChangeEvent, TextDocumentItem, Url};
use ropey::Rope;

use crate::text::Columns;

const BYTE_ORDER_MARK: char = '\u{feff}';

#[derive(Clone)]
pub(super) struct Document {
    /// As the editor spells it.
    pub(super) uri: Url,
    pub(super) version: i32,
    /// Whether an edit to it may have been missed.
    pub(super) is_in_doubt: bool,
    /// Its file has been deleted, and it holds nothing unsaved. Editors keep such a buffer, even out of sight.
    pub(super) is_gone: bool,
    rope: Rope,
    /// The last of its texts that is known to have been on disk.
    saved: Option<Rope>,
}

impl Document {
    pub(super) fn new(item: TextDocumentItem) -> Self {
        let TextDocumentItem { uri, version, text, .. } = item;
        Self { uri, version, is_in_doubt: false, is_gone: false, rope: Rope::from_str(&text), saved: None }
    }

    pub(super) fn note_saved(&mut self) {
        self.saved = Some(self.rope.clone());
    }

    /// Brings [`Self::is_gone`] up to date. An editor does not tell a reload from typing, so the disk has to.
    pub(super) fn compare_with(&mut self, file: &Path) {
        let is_saved =
            self.saved.as_ref().is_some_and(|saved| saved.is_instance(&self.rope) || *saved == self.rope);
        let metadata = file.metadata();
        let has_length = metadata
            .as_ref()
            .is_ok_and(|found| found.is_file() && found.len() == self.rope.len_bytes() as u64);
        if !is_saved && has_length && std::fs::read_to_string(file).is_ok_and(|text| self.rope == text) {
            self.note_saved();
        }
        self.is_gone = is_saved
            && metadata
                .is_err_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory));
    }

    pub(super) fn line_count(&self) -> u32 {
        self.rope.len_lines() as u32
    }

    pub(super) fn change(&mut self, change: &TextDocumentContentChangeEvent, columns: Columns) {
        let Some(range) = change.range else {
            self.rope = Rope::from_str(&change.text);
            return;
        };
        let (start, end) = (self.index(range.start, columns), self.index(range.end, columns));
        self.rope.remove(start.min(end)..start.max(end));
        self.rope.insert(start.min(end), &change.text);
    }

    /// Without a byte order mark.
    pub(super) fn text(&self) -> Rope {
        let mut text = self.rope.clone();
        if self.has_byte_order_mark() {
            text.remove(..1);
        }
        text
    }

    /// The columns that the editor counts on `line` before [`Self::text`] begins.
    pub(super) fn hidden_columns(&self, line: u32, columns: Columns) -> u32 {
        if line == 0 && self.has_byte_order_mark() { columns.width(BYTE_ORDER_MARK) } else { 0 }
    }

    fn has_byte_order_mark(&self) -> bool {
        self.rope.get_char(0) == Some(BYTE_ORDER_MARK)
    }

    /// A position past its line's end means that end; one past the last line, the end of the text.
    fn index(&self, position: Position, columns: Columns) -> usize {
        let Some(line) = self.rope.get_line(position.line as usize) else { return self.rope.len_chars() };
        let mut column = 0;
        let before = line.chars().take_while(|&character| {
            column += columns.width(character);
            column <= position.character && !matches!(character, '\n' | '\r')
        });
        self.rope.line_to_char(position.line as usize) + before.count()
    }
}

#[cfg(test)]
mod tests {
    use lsp_types::Range;

    use super::*;

    fn typed(text: &str, line: u32, character: u32, columns: Columns) -> String {
        let uri = Url::parse("file:///a.py").unwrap();
        let mut document = Document::new(TextDocumentItem::new(uri, String::new(), 0, text.to_owned()));
        let range = Some(Range::new(Position::new(line, character), Position::new(line, character)));
        document
            .change(&TextDocumentContentChangeEvent { range, range_length: None, text: "|".into() }, columns);
        document.text().to_string()
    }

    #[test]
    fn lines_end_where_the_protocol_says() {
        assert_eq!(typed("a\x0cb\u{2028}c\rd\r\ne", 2, 0, Columns::Utf16), "a\x0cb\u{2028}c\rd\r\n|e");
    }

    #[test]
    fn positions_out_of_bounds_are_clamped() {
        assert_eq!(typed("a\r\nb", 0, 9, Columns::Utf16), "a|\r\nb");
        assert_eq!(typed("a\r\nb", 9, 0, Columns::Utf16), "a\r\nb|");
        assert_eq!(typed("a🙂", 0, 2, Columns::Utf16), "a|🙂");
    }
}
