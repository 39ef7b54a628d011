//! What some work has asked of a snapshot, to tell later whether a change would have altered its result.

use std::sync::Mutex;

use rustc_hash::FxHashSet;

use super::{lock, search};
use crate::text::{AppliedChange, AppliedFile, FilePath};

#[derive(Default)]
pub(crate) struct Reads {
    files: Mutex<FxHashSet<FilePath>>,
    /// The words that the project was searched for.
    words: Mutex<FxHashSet<String>>,
}

impl Reads {
    /// Whether every question would get the same answer after `change`. Which files exist is asked too often
    /// to be noted, so a change to that spoils everything.
    pub(crate) fn outlast(&self, change: &AppliedChange) -> bool {
        let (files, words) = (lock(&self.files), lock(&self.words));
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        change.files.iter().all(|file| {
            let AppliedFile { before: Some(before), after: Some(after), .. } = file else { return false };
            before.path == after.path
                && !files.contains(&before.path)
                && ![before, after].iter().any(|it| search::mentions_any(it.text(), &words))
        })
    }

    pub(super) fn note_file(&self, path: &FilePath) {
        lock(&self.files).insert(path.clone());
    }

    pub(super) fn note_search(&self, words: &[&str]) {
        lock(&self.words).extend(words.iter().map(|&word| word.to_owned()));
    }
}
