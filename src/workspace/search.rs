//! Looks for whole words: first in a file's filter, then in its text.

#![allow(unpredictable_function_pointer_comparisons, reason = "a test with two addresses only runs twice")]

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use dashmap::DashMap;
use memchr::memmem;
use rustc_hash::FxBuildHasher;

use super::encoding;
use super::filter::{self, Needle};
use crate::index::Facts;
use crate::text::{FilePath, TextRange, mentions, word_ranges};

/// A file that cannot be read as text is searched in pieces of this size, up to a limit.
const PIECE: u64 = 4 << 20;
const MOST_PIECES: usize = 256;

const MOST_REMEMBERED: usize = 8192;

pub(super) struct Filters {
    /// Sorted. A file that could not be read has no filter.
    pub(super) files: Vec<(FilePath, Option<Facts>)>,
    /// For the words that were asked for, the files that may hold each. Requests ask for much the same.
    passed: DashMap<Box<str>, Arc<[u32]>, FxBuildHasher>,
    /// What searches of the text have found. It lasts as long as no file changes.
    found: DashMap<Search, Arc<[u32]>, FxBuildHasher>,
}

/// Judges a mention by the text alone.
pub(crate) type Test = fn(&str, TextRange) -> bool;

/// For the files that have one of some words, in a place that passes a test.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Search {
    pub(super) words: Vec<Box<str>>,
    pub(super) test: Test,
}

/// A file, with those of the words that its filter lets through.
pub(super) struct Candidate<'a> {
    pub(super) index: u32,
    pub(super) path: &'a FilePath,
    pub(super) filter: Option<&'a Facts>,
    pub(super) words: Vec<&'a str>,
}

impl Filters {
    pub(super) fn new(files: Vec<(FilePath, Option<Facts>)>) -> Self {
        Self { files, passed: DashMap::default(), found: DashMap::default() }
    }

    pub(super) fn of(&self, path: &FilePath) -> Option<&Facts> {
        self.files[self.files.binary_search_by_key(&path, |file| &file.0).ok()?].1.as_ref()
    }

    /// `run` gives the indices of the files, and whether the same will hold next time.
    pub(super) fn remember(&self, search: &Search, run: impl FnOnce() -> (Vec<u32>, bool)) -> Vec<FilePath> {
        let known = self.found.get(search).map(|known| known.clone());
        let found = known.unwrap_or_else(|| {
            let (found, is_lasting) = run();
            if self.found.len() >= MOST_REMEMBERED {
                self.found.clear();
            }
            let found = Arc::<[_]>::from(found);
            is_lasting.then(|| self.found.insert(search.clone(), found.clone()));
            found
        });
        found.iter().map(|&index| self.files[index as usize].0.clone()).collect()
    }

    fn passed_by(&self, word: &str) -> Arc<[u32]> {
        if let Some(known) = self.passed.get(word) {
            return known.clone();
        }
        let needle = Needle::new(word);
        let passed = self
            .files
            .iter()
            .zip(0..)
            .filter(|((_, it), _)| it.as_ref().is_none_or(|it| needle.may_be_in(it)));
        let passed: Arc<[u32]> = passed.map(|it| it.1).collect();
        if self.passed.len() >= MOST_REMEMBERED {
            self.passed.clear();
        }
        self.passed.insert(word.into(), passed.clone());
        passed
    }
}

pub(super) fn candidates<'a>(filters: &'a Filters, words: &[&'a str]) -> Vec<Candidate<'a>> {
    let mut passed = Vec::new();
    for &word in words.iter().filter(|word| !word.is_empty()) {
        passed.extend(filters.passed_by(word).iter().map(|&file| (file, word)));
    }
    passed.sort_by_key(|it| it.0);
    let candidates = passed.chunk_by(|a, b| a.0 == b.0).map(|of_file| {
        let (path, filter) = &filters.files[of_file[0].0 as usize];
        Candidate {
            index: of_file[0].0,
            path,
            filter: filter.as_ref(),
            words: of_file.iter().map(|it| it.1).collect(),
        }
    });
    candidates.collect()
}

pub(super) fn lacking(filters: &Filters, words: &[&str]) -> Vec<FilePath> {
    let needles: Vec<_> = words.iter().map(|it| Needle::new(it)).collect();
    let lacks = |filter: &Facts| !needles.iter().any(|it| it.may_be_in(filter));
    filters.files.iter().filter(|it| it.1.as_ref().is_some_and(lacks)).map(|it| it.0.clone()).collect()
}

pub(super) fn mentions_any(text: &str, words: &[&str]) -> bool {
    words.iter().any(|word| mentions(text, word))
}

impl Search {
    pub(super) fn new(words: &[&str], test: Test) -> Self {
        Self { words: words.iter().map(|&word| word.into()).collect(), test }
    }

    pub(super) fn words(&self) -> Vec<&str> {
        self.words.iter().map(|word| &**word).collect()
    }
}

pub(super) fn passes(text: &str, words: &[&str], test: Test) -> bool {
    words.iter().flat_map(|word| word_ranges(text, word)).any(|hit| test(text, hit))
}

pub(super) fn any_mention(_: &str, _: TextRange) -> bool {
    true
}

/// For a file that is too large or not text. One that cannot even be opened may hold anything.
pub(super) fn bytes_may_match(path: &FilePath, native: &Path, words: &[&str]) -> bool {
    let search_pieces = || {
        let (mut file, mut piece) = (File::open(native)?, Vec::new());
        let overlap = words.iter().map(|word| word.len()).max().unwrap_or(0);
        for _ in 0..MOST_PIECES {
            piece.drain(..piece.len().saturating_sub(overlap));
            if file.by_ref().take(PIECE).read_to_end(&mut piece)? == 0 {
                return Ok(false);
            }
            let bytes = encoding::searchable(path, &piece);
            if words.iter().any(|word| may_spell(&bytes, word)) {
                return Ok(true);
            }
        }
        io::Result::Ok(true)
    };
    search_pieces().unwrap_or(true)
}

/// Only the ASCII parts of a name are known to be spelled the same in an unknown encoding. In a notebook, a
/// line may start after the escape of a line end.
fn may_spell(bytes: &[u8], name: &str) -> bool {
    let is_gap = |byte: Option<&u8>| byte.is_none_or(|&byte| !filter::is_word_byte(byte));
    let holds = |word: &[u8]| {
        memmem::find_iter(bytes, word).any(|at| {
            (is_gap(bytes[..at].last()) || bytes[..at].ends_with(b"\\n"))
                && is_gap(bytes.get(at + word.len()))
        })
    };
    (name.is_ascii() || !bytes.is_ascii()) && filter::words_of(name).all(holds)
}
