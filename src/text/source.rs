//! One version of one file.

use std::ops::Index;
use std::sync::OnceLock;

use encoding_rs::Encoding;

use super::{Embedding, FilePath, Interpreter, TextRange, TextSize, interpreter, lines};

/// The decoded text of a file, line ends as saved, without its byte order mark. Or the code that a file embeds.
pub(crate) struct Source {
    pub(crate) path: FilePath,
    pub(crate) storage: Storage,
    /// For embedded code that no step has changed.
    pub(crate) embedding: Option<Box<Embedding>>,
    text: String,
    line_starts: OnceLock<Vec<TextSize>>,
}

/// How a text is turned back into the bytes of its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Storage {
    pub(crate) encoding: &'static Encoding,
    pub(crate) byte_order_mark: bool,
    /// For embedded code: the ending of a file in its language.
    pub(crate) embedded_as: Option<&'static str>,
}

impl Default for Storage {
    fn default() -> Self {
        Self { encoding: encoding_rs::UTF_8, byte_order_mark: false, embedded_as: None }
    }
}

impl Source {
    pub(crate) fn new(path: FilePath, text: String) -> Self {
        Self::stored_as(path, text, Storage::default())
    }

    pub(crate) fn stored_as(path: FilePath, text: String, storage: Storage) -> Self {
        Self { path, storage, embedding: None, text, line_starts: OnceLock::new() }
    }

    #[must_use]
    pub(crate) fn embedded_in(self, embedding: Embedding) -> Self {
        Self { embedding: Some(Box::new(embedding)), ..self }
    }

    /// Whether the two would be saved as the same bytes.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        let [file, other_file] = [self, other].map(|it| it.embedding.as_ref().map(|it| it.file.text()));
        std::ptr::eq(self, other)
            || self.storage == other.storage && self.text == other.text && file == other_file
    }

    /// Whether it is a whole notebook or component, and not yet its code.
    pub(crate) fn holds_embedded_code(&self) -> bool {
        self.path.embeds_code() && self.storage.embedded_as.is_none() && !self.is_opaque()
    }

    /// By its name, or by its first line.
    pub(crate) fn is_python(&self) -> bool {
        self.path.is_python() || interpreter(&self.path, self.text.as_bytes()) == Some(Interpreter::Python)
    }

    /// The ending that tells its language.
    pub(crate) fn ending(&self) -> &str {
        self.storage.embedded_as.unwrap_or(self.path.extension())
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
