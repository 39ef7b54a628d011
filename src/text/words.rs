//! Finds a name in text as a whole word.

use aho_corasick::{AhoCorasick, MatchKind};
use memchr::memmem;

use super::{TextLen, TextRange, TextSize, offset};

#[inline]
pub(crate) fn is_word_char(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || character == '_'
        || !character.is_ascii() && unicode_ident::is_xid_continue(character)
}

/// Where `word` stands with no letter, digit or underscore on either side.
pub(crate) fn word_ranges<'a>(text: &'a str, word: &'a str) -> impl Iterator<Item = TextRange> + 'a {
    memmem::find_iter(text.as_bytes(), word)
        .filter_map(move |start| as_whole_word(text, start..start + word.len()))
}

pub(crate) fn all_words(text: &str) -> impl Iterator<Item = TextRange> {
    let words = text.split(|it| !is_word_char(it)).filter(|it| !it.is_empty());
    words.map(move |word| TextRange::at(offset(word.as_ptr().addr() - text.as_ptr().addr()), word.text_len()))
}

/// Words to look for together.
pub(crate) struct Words<'a> {
    /// Each is looked for on its own.
    few: Vec<&'a str>,
    /// All in one pass. A whole word is the longest match at its start.
    many: Option<AhoCorasick>,
}

impl<'a> Words<'a> {
    pub(crate) fn new(words: &[&'a str]) -> Self {
        let is_plain = |word: &&str| words.len() > 3 && !word.is_empty() && word.chars().all(is_word_char);
        let (many, few): (Vec<_>, _) = words.iter().copied().partition(is_plain);
        let build = || AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&many).ok();
        match (!many.is_empty()).then(build).flatten() {
            None => Self { few: words.to_vec(), many: None },
            many => Self { few, many },
        }
    }

    /// In no particular order.
    pub(crate) fn ranges<'t>(&'t self, text: &'t str) -> impl Iterator<Item = TextRange> {
        let hits = self.many.iter().flat_map(move |many| many.find_iter(text));
        let whole = hits.filter_map(move |hit| as_whole_word(text, hit.range()));
        self.few.iter().flat_map(move |word| word_ranges(text, word)).chain(whole)
    }
}

fn as_whole_word(text: &str, hit: std::ops::Range<usize>) -> Option<TextRange> {
    let is_whole = !hit.is_empty()
        && !text[..hit.start].ends_with(is_word_char)
        && !text[hit.end..].starts_with(is_word_char);
    is_whole.then(|| TextRange::new(offset(hit.start), offset(hit.end)))
}

/// `stem`, numbered if `text` has that word.
pub(crate) fn unused_name(stem: &str, text: &str) -> String {
    let numbered = (2..).map(|number| format!("{stem}_{number}"));
    std::iter::once(stem.to_owned()).chain(numbered).find(|name| !mentions(text, name)).unwrap_or_default()
}

pub(crate) fn snake_case(name: &str) -> String {
    let letters: Vec<_> = name.chars().collect();
    let mut snake = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let previous = index.checked_sub(1).and_then(|before| letters.get(before));
        let opens_word = |previous: &char| {
            previous.is_lowercase()
                || previous.is_ascii_digit()
                || previous.is_uppercase() && letters.get(index + 1).is_some_and(|next| next.is_lowercase())
        };
        if letter.is_uppercase() && previous.is_some_and(opens_word) {
            snake.push('_');
        }
        snake.extend(letter.to_lowercase());
    }
    snake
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

pub(crate) fn last_characters(text: &str, most: usize) -> &str {
    &text[text.char_indices().rev().take(most).last().map_or(0, |it| it.0)..]
}

/// A project's text must not steer a terminal.
pub(crate) fn printable(line: &str) -> String {
    line.replace(|it: char| it.is_control() && it != '\t', "\u{fffd}")
}

/// Empty if no word touches `at`.
pub(crate) fn word_around(text: &str, at: TextSize) -> TextRange {
    let (before, after) = text.split_at(at.into());
    let end = text.len() - after.trim_start_matches(is_word_char).len();
    TextRange::new(offset(before.trim_end_matches(is_word_char).len()), offset(end))
}

/// The length of the string that `code` starts with, quotes included. For one that is not closed, the error tells where
/// its line ends, or with tripled quotes the text.
pub(crate) fn string_length(code: &[u8], may_triple: bool) -> Result<usize, usize> {
    let quote = code[0];
    let marks = if may_triple && code.starts_with(&[quote; 3]) { 3 } else { 1 };
    let mut at = marks;
    while let Some(found) = code.get(at..).and_then(|rest| memchr::memchr3(quote, b'\\', b'\n', rest)) {
        at += found;
        match code[at] {
            b'\\' => at += 2,
            b'\n' if marks == 1 => return Err(at),
            _ if code[at..].starts_with(&code[..marks]) => return Ok(at + marks),
            _ => at += 1,
        }
    }
    Err(code.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn many_words_are_found_where_each_alone_is() {
        let names: Vec<_> = (0..40).map(|it| format!("é{it}")).chain(["a.b".to_owned()]).collect();
        let (words, text) =
            (names.iter().map(String::as_str).collect::<Vec<_>>(), "é1 é11(é2_) →é39,a.b é40 é0");
        let mut found: Vec<_> = Words::new(&words).ranges(text).map(|it| &text[it]).collect();
        found.sort_unstable();
        assert_eq!(found, ["a.b", "é0", "é1", "é11", "é39"]);
    }
}
