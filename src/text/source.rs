//! One version of one file.

use std::ops::Index;
use std::sync::OnceLock;

use encoding_rs::Encoding;

use super::{FilePath, TextRange, TextSize, lines};

/// The decoded text of a file, line ends as saved, without its byte order mark.
pub(crate) struct Source {
    pub(crate) path: FilePath,
    pub(crate) storage: Storage,
    text: String,
    line_starts: OnceLock<Vec<TextSize>>,
}

/// How a text is turned back into the bytes of its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Storage {
    pub(crate) encoding: &'static Encoding,
    pub(crate) byte_order_mark: bool,
}

impl Default for Storage {
    fn default() -> Self {
        Self { encoding: encoding_rs::UTF_8, byte_order_mark: false }
    }
}

impl Source {
    pub(crate) fn new(path: FilePath, text: String) -> Self {
        Self::stored_as(path, text, Storage::default())
    }

    pub(crate) fn stored_as(path: FilePath, text: String, storage: Storage) -> Self {
        Self { path, storage, text, line_starts: OnceLock::new() }
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    /// Whether its bytes are no text, and each stands as one character.
    pub(crate) fn is_opaque(&self) -> bool {
        self.storage.encoding == encoding_rs::X_USER_DEFINED
    }

    /// The line end that new lines should have: that of the first line.
    pub(crate) fn newline(&self) -> &'static str {
        let end = self.line_end(TextSize::new(0));
        match &self[TextRange::new(end, self.next_line_start(end))] {
            "\r\n" => "\r\n",
            "\r" => "\r",
            _ => "\n",
        }
    }

    pub(super) fn line_starts(&self) -> &[TextSize] {
        self.line_starts.get_or_init(|| lines::line_starts(&self.text))
    }
}

impl Index<TextRange> for Source {
    type Output = str;

    fn index(&self, range: TextRange) -> &str {
        &self.text[range]
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.fmt(formatter)
    }
}
