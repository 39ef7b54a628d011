//! Remembers what a fixed question about a file's text gives, so that asking it again reads no file.

use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use crate::index::Facts;
use crate::text::FilePath;

/// Picks pieces out of the Python files that mention one of `words`.
pub(crate) struct Excerpter {
    pub(crate) words: &'static [&'static str],
    pub(crate) excerpts: fn(&str) -> Vec<String>,
}

/// An excerpter's words, and a file.
type Question = (&'static [&'static str], FilePath);

/// A file has the same filter for as long as it has the same content.
#[derive(Default)]
pub(super) struct Excerpts(DashMap<Question, (Facts, Vec<String>), FxBuildHasher>);

impl Excerpts {
    pub(super) fn get(
        &self,
        excerpter: &Excerpter,
        (path, filter): (&FilePath, &Facts),
        compute: impl FnOnce() -> Vec<String>,
    ) -> Vec<String> {
        let key = (excerpter.words, path.clone());
        if let Some(known) = self.0.get(&key).filter(|known| Arc::ptr_eq(&known.0, filter)) {
            return known.1.clone();
        }
        let found = compute();
        self.0.insert(key, (filter.clone(), found.clone()));
        found
    }
}
