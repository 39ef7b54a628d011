//! Which of the files that a plan has changed may hold a word, so that a step need not look through them all.

use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};

use super::lock;
use crate::text::{FilePath, Source, all_words};

/// To list the words of a text takes as long as about so many searches through it.
const FEW_SEARCHES: usize = 128;

/// Shared by all snapshots of one request, so a file counts for the words of each version that it has had.
#[derive(Default)]
pub(super) struct PlannedWords(Mutex<State>);

#[derive(Default)]
struct State {
    searches: usize,
    unread: Vec<Arc<Source>>,
    files: FxHashMap<String, FxHashSet<FilePath>>,
}

impl PlannedWords {
    pub(super) fn note(&self, sources: impl Iterator<Item = Arc<Source>>) {
        lock(&self.0).unread.extend(sources);
    }

    /// `None` if all have to be looked through.
    pub(super) fn candidates(&self, words: &[&str]) -> Option<FxHashSet<FilePath>> {
        let State { searches, unread, files } = &mut *lock(&self.0);
        *searches += 1;
        if *searches <= FEW_SEARCHES {
            return None;
        }
        for source in unread.drain(..).filter(|source| !source.is_opaque()) {
            let words: FxHashSet<_> = all_words(source.text()).map(|word| &source[word]).collect();
            for word in words {
                files.entry(word.to_owned()).or_default().insert(source.path.clone());
            }
        }
        // Of `a.b`, the first part has to be there.
        let parts: Vec<_> =
            words.iter().map(|word| Some(&word[all_words(word).next()?])).collect::<Option<_>>()?;
        Some(parts.into_iter().filter_map(|part| files.get(part)).flatten().cloned().collect())
    }
}
