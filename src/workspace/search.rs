//! Looks for whole words: first in a file's filter, then in its text.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use memchr::memmem;

use super::encoding;
use super::filter::{self, Needle};
use super::listing::Filters;
use crate::index::Facts;
use crate::text::{FilePath, mentions};

/// A file that cannot be read as text is searched in pieces of this size, up to a limit.
const PIECE: u64 = 4 << 20;
const MOST_PIECES: usize = 256;

/// A file, with those of the words that its filter lets through.
pub(super) struct Candidate<'a> {
    pub(super) path: &'a FilePath,
    pub(super) filter: Option<&'a Facts>,
    words: Vec<&'a str>,
}

pub(super) fn candidates<'a>(filters: &'a Filters, words: &[&'a str]) -> Vec<Candidate<'a>> {
    let needles: Vec<_> =
        words.iter().filter(|word| !word.is_empty()).map(|&it| (it, Needle::new(it))).collect();
    let mut found = Vec::new();
    for (path, filter) in filters {
        let passes = |(_, needle): &&(&str, Needle)| filter.as_ref().is_none_or(|it| needle.may_be_in(it));
        if needles.iter().any(|it| passes(&it)) {
            let words = needles.iter().filter(passes).map(|it| it.0).collect();
            found.push(Candidate { path, filter: filter.as_ref(), words });
        }
    }
    found
}

pub(super) fn lacking(filters: &Filters, words: &[&str]) -> Vec<FilePath> {
    let needles: Vec<_> = words.iter().map(|it| Needle::new(it)).collect();
    let lacks = |filter: &Facts| !needles.iter().any(|it| it.may_be_in(filter));
    filters.iter().filter(|it| it.1.as_ref().is_some_and(lacks)).map(|it| it.0.clone()).collect()
}

pub(super) fn mentions_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| mentions(text, word))
}

impl Candidate<'_> {
    pub(super) fn is_confirmed_by(&self, text: &str) -> bool {
        mentions_any(text, &self.words)
    }

    /// For a file that is too large or not text. One that cannot even be opened may hold anything.
    pub(super) fn bytes_may_match(&self, native: &Path) -> bool {
        self.search_pieces(native).unwrap_or(true)
    }

    fn search_pieces(&self, native: &Path) -> io::Result<bool> {
        let (mut file, mut piece) = (File::open(native)?, Vec::new());
        let overlap = self.words.iter().map(|word| word.len()).max().unwrap_or(0);
        for _ in 0..MOST_PIECES {
            piece.drain(..piece.len().saturating_sub(overlap));
            if file.by_ref().take(PIECE).read_to_end(&mut piece)? == 0 {
                return Ok(false);
            }
            let bytes = encoding::searchable(self.path, &piece);
            if self.words.iter().any(|word| may_spell(&bytes, word)) {
                return Ok(true);
            }
        }
        Ok(true)
    }
}

/// Only the ASCII parts of a name are known to be spelled the same in an unknown encoding.
fn may_spell(bytes: &[u8], name: &str) -> bool {
    let is_gap = |byte: Option<&u8>| byte.is_none_or(|&byte| !filter::is_word_byte(byte));
    let holds = |word: &[u8]| {
        memmem::find_iter(bytes, word)
            .any(|at| is_gap(bytes[..at].last()) && is_gap(bytes.get(at + word.len())))
    };
    (name.is_ascii() || !bytes.is_ascii()) && filter::words_of(name).all(holds)
}
