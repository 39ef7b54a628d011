//! Keeps analysed files from one request to the next, within a budget of memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use dashmap::DashMap;

use super::Module;
use crate::text::{FilePath, Source};

/// In bytes of source. A tree takes about ten times its source, and scopes about twice.
const WITH_TREES: usize = 1 << 20;
const WITH_SCOPES: usize = 6 << 20;

#[derive(Default)]
pub(crate) struct ModuleCache {
    entries: DashMap<FilePath, Entry>,
    clock: AtomicU64,
}

struct Entry {
    module: Arc<Module>,
    used: u64,
}

impl ModuleCache {
    pub(crate) fn analyse(
        &self,
        source: Arc<Source>,
        needs_tree: impl FnOnce(&Module) -> bool,
    ) -> Arc<Module> {
        let used = self.clock.fetch_add(1, Ordering::Relaxed);
        if let Some(mut entry) = self.entries.get_mut(&source.path) {
            let known = &entry.module.source;
            if Arc::ptr_eq(known, &source)
                || (known.storage == source.storage && known.text() == source.text())
            {
                entry.used = used;
                return entry.module.clone();
            }
        }
        let parsed = Module::parse(source);
        let module = Arc::new(if needs_tree(&parsed) {
            parsed
        } else {
            Module::without_tree(parsed.source, parsed.scopes)
        });
        self.entries.insert(module.path().clone(), Entry { module: module.clone(), used });
        module
    }

    /// Drops the trees, and then the scopes, that were used longest ago.
    pub(crate) fn trim(&self) {
        let mut by_age: Vec<_> =
            self.entries.iter().map(|entry| (entry.used, entry.module.clone())).collect();
        by_age.sort_by_key(|(used, _)| std::cmp::Reverse(*used));
        let (mut with_trees, mut with_scopes) = (0, 0);
        for (used, module) in by_age {
            let size = module.source.text().len();
            with_scopes += size;
            with_trees += if module.has_tree() { size } else { 0 };
            if with_scopes > WITH_SCOPES {
                self.entries.remove(module.path());
            } else if with_trees > WITH_TREES && module.has_tree() {
                let module = Arc::new(Module::without_tree(module.source.clone(), module.scopes.clone()));
                self.entries.insert(module.path().clone(), Entry { module, used });
            }
        }
    }
}
