//! Other systems deliver events late, so there is no watcher, and each snapshot checks sizes and times.

use std::path::Path;

use super::Changes;
use crate::text::FilePath;

pub(crate) struct Watcher;

impl Watcher {
    pub(crate) fn new(_root: &Path) -> Option<Self> {
        None
    }

    pub(crate) fn watch(&self, _folder: &Path, _prefix: &FilePath) {}

    pub(crate) fn is_sound(&self, _root: &Path) -> bool {
        false
    }

    pub(crate) fn drain(&mut self, _changes: &mut Changes) {}
}
