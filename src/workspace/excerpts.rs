//! Remembers what a question about a file's text gives, so that asking it again reads no file.

use std::any::Any;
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

/// By the address of a question's function, and its words.
#[derive(Default)]
pub(super) struct Excerpts(DashMap<(usize, String), Arc<Answers>, FxBuildHasher>);

/// A file has the same filter for as long as it has the same content.
#[derive(Default)]
pub(super) struct Answers(DashMap<FilePath, (Facts, Arc<dyn Any + Send + Sync>), FxBuildHasher>);

impl Excerpts {
    /// Questions without words are few and the dearest, so they stay.
    pub(super) fn of(&self, function: usize, words: &[&str]) -> Arc<Answers> {
        if self.0.len() > MOST_QUESTIONS {
            self.0.retain(|(_, words), _| words.is_empty());
        }
        self.0.entry((function, words.join(" "))).or_default().clone()
    }
}

impl Answers {
    pub(super) fn get<T: Any + Send + Sync, Error>(
        &self,
        path: &FilePath,
        filter: Option<&Facts>,
        compute: impl FnOnce() -> Result<T, Error>,
    ) -> Result<Arc<T>, Error> {
        let known =
            self.0.get(path).filter(|known| filter.is_some_and(|filter| Arc::ptr_eq(&known.0, filter)));
        if let Some(known) = known.and_then(|known| known.1.clone().downcast().ok()) {
            return Ok(known);
        }
        let found = Arc::new(compute()?);
        filter.map(|filter| self.0.insert(path.clone(), (filter.clone(), found.clone())));
        Ok(found)
    }
}
