//! Turns text back into the bytes of its file.

use std::borrow::Cow;

use super::{Source, Storage};

impl Source {
    /// The text after its byte order mark, if the file has one.
    pub(crate) fn marked_text(&self) -> Cow<'_, str> {
        match self.storage.byte_order_mark {
            true => format!("\u{feff}{}", self.text()).into(),
            false => self.text().into(),
        }
    }
}

impl Storage {
    /// Fails with the first character that the encoding lacks.
    pub(crate) fn encode(self, text: &str) -> Result<Vec<u8>, char> {
        let (bytes, _, is_lossy) = self.encoding.encode(text);
        let lacks = |character: &char| self.encoding.encode(character.encode_utf8(&mut [0; 4])).2;
        is_lossy.then(|| text.chars().find(lacks)).flatten().map_or_else(|| Ok(bytes.into_owned()), Err)
    }
}
