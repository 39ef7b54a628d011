//! Remembers what a question about a file's text gives, so that asking it again reads no file.

use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;

use super::FileKind;
use crate::index::Facts;
use crate::text::FilePath;

const MOST_QUESTIONS: usize = 64;

/// Picks pieces out of the files of a kind that mention one of `words`.
pub(crate) struct Excerpter<'a> {
    pub(crate) kind: FileKind,
    pub(crate) words: &'a [&'a str],
    /// Of a text and the words.
    pub(crate) excerpts: fn(&str, &[&str]) -> Vec<String>,
}

/// By the address of an excerpter's function, and its words.
#[derive(Default)]
pub(super) struct Excerpts(DashMap<(usize, String), Arc<Answers>, FxBuildHasher>);

/// A file has the same filter for as long as it has the same content.
#[derive(Default)]
pub(super) struct Answers(DashMap<FilePath, (Facts, Vec<String>), FxBuildHasher>);

/// The excerpts of a question that only asks yes or no.
pub(crate) fn passes_if(is_passing: bool) -> Vec<String> {
    Vec::from_iter(is_passing.then(String::new))
}

impl Excerpts {
    pub(super) fn of(&self, excerpter: &Excerpter<'_>) -> Arc<Answers> {
        if self.0.len() > MOST_QUESTIONS {
            self.0.clear();
        }
        self.0.entry((excerpter.excerpts as usize, excerpter.words.join(" "))).or_default().clone()
    }
}

impl Answers {
    pub(super) fn get<Error>(
        &self,
        path: &FilePath,
        filter: &Facts,
        compute: impl FnOnce() -> Result<Vec<String>, Error>,
    ) -> Result<Vec<String>, Error> {
        if let Some(known) = self.0.get(path).filter(|known| Arc::ptr_eq(&known.0, filter)) {
            return Ok(known.1.clone());
        }
        let found = compute()?;
        self.0.insert(path.clone(), (filter.clone(), found.clone()));
        Ok(found)
    }
}
