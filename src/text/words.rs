//! Finds a name in text as a whole word.

use memchr::memmem;

use super::{TextLen, TextRange, TextSize, offset};

pub(crate) fn is_word_char(character: char) -> bool {
    unicode_ident::is_xid_continue(character)
}

/// Where `word` stands with no letter, digit or underscore on either side.
pub(crate) fn word_ranges<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = TextRange> + 'a {
    memmem::find_iter(text.as_bytes(), word)
        .filter(move |&start| {
            !word.is_empty()
                && !text[..start].ends_with(is_word_char)
                && !text[start + word.len()..].starts_with(is_word_char)
        })
        .map(move |start| TextRange::at(offset(start), word.text_len()))
}

/// `stem`, numbered if `text` has that word.
pub(crate) fn unused_name(stem: &str, text: &str) -> String {
    let numbered = (2..).map(|number| format!("{stem}_{number}"));
    std::iter::once(stem.to_owned()).chain(numbered).find(|name| !mentions(text, name)).unwrap_or_default()
}

pub(crate) fn mentions(text: &str, word: &str) -> bool {
    word_ranges(text, word).next().is_some()
}

pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The first `most` characters, with a mark if there were more.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    text.char_indices().nth(most).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}

/// Empty if no word touches `at`.
pub(crate) fn word_around(text: &str, at: TextSize) -> TextRange {
    let (before, after) = text.split_at(at.into());
    let end = text.len() - after.trim_start_matches(is_word_char).len();
    TextRange::new(offset(before.trim_end_matches(is_word_char).len()), offset(end))
}
