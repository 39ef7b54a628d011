//! The editor's open documents.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use ropey::Rope;

use super::filter::{self, Needle};
use super::{embedded, paths};
use crate::index::Facts;
use crate::text::{FilePath, Source};

/// By the path that the editor uses.
#[derive(Default)]
pub(super) struct Buffers(DashMap<FilePath, Arc<Buffer>>);

/// One version of a document. It becomes one string only when it is read, not on each keystroke.
pub(super) struct Buffer {
    real_path: FilePath,
    text: Rope,
    source: OnceLock<Arc<Source>>,
    filter: OnceLock<Facts>,
}

impl Buffers {
    pub(super) fn set(&self, root: &Path, path: FilePath, text: Rope) {
        let real_path = match self.0.get(&path) {
            Some(open) if open.text == text => return,
            Some(open) => open.real_path.clone(),
            None => paths::real(root, &path),
        };
        self.0.insert(
            path,
            Arc::new(Buffer { real_path, text, source: OnceLock::new(), filter: OnceLock::new() }),
        );
    }

    pub(super) fn close(&self, path: &FilePath) {
        self.0.remove(path);
    }

    /// By true name. If a file is also open through a link, the document under its own name counts.
    pub(super) fn frozen(&self) -> BTreeMap<FilePath, Arc<Buffer>> {
        let mut frozen = BTreeMap::new();
        for open in &self.0 {
            if *open.key() == open.real_path || !frozen.contains_key(&open.real_path) {
                frozen.insert(open.real_path.clone(), open.value().clone());
            }
        }
        frozen
    }
}

impl Buffer {
    /// A step searches for dozens of words, and an editor may have dozens of files open.
    pub(super) fn may_mention(&self, words: &[&str]) -> bool {
        let filter = self.filter.get_or_init(|| filter::of_text(self.source().text().as_bytes()));
        words.iter().any(|word| Needle::new(word).may_be_in(filter))
    }

    pub(super) fn source(&self) -> &Arc<Source> {
        let file = || Arc::new(Source::new(self.real_path.clone(), String::from(&self.text)));
        self.source.get_or_init(|| embedded::code_if_any(file()))
    }
}
