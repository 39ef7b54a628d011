//! Text and changes to it, in byte offsets. Knows no language and does no IO.

mod change;
mod diff;
mod embedding;
mod encode;
mod lines;
mod path;
mod pattern;
mod prose;
mod shebang;
mod snippet;
mod source;
mod update;
mod words;

pub(crate) use change::{AppliedChange, AppliedFile, Change, Overlap, Provenance, TextEdit};
pub(crate) use diff::Diff;
pub(crate) use embedding::{Embedding, Piece, Spelling};
pub(crate) use lines::{Columns, Position};
pub(crate) use path::FilePath;
pub(crate) use pattern::{HOLE, fits};
pub(crate) use prose::is_everyday;
pub(crate) use ruff_text_size::{Ranged, TextLen, TextRange, TextSize};
pub(crate) use shebang::{Interpreter, interpreter};
pub(crate) use snippet::Snippet;
pub(crate) use source::{Source, Storage};
pub(crate) use update::{FileUpdate, History, line_edits};
pub(crate) use words::{
    Words, all_words, counted, is_word_char, last_characters, mentions, printable, shortened, snake_case,
    string_length, unused_name, word_around, word_ranges,
};

/// The offset of a byte index. Files are far smaller than 4 GiB, so nothing is cut off.
pub(crate) fn offset(index: usize) -> TextSize {
    TextSize::new(index as u32)
}
