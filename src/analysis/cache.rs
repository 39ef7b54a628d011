//! Keeps analysed files from one request to the next, within a budget of memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use dashmap::DashMap;

use crate::report::Refusal;
use crate::text::{FilePath, Source};

/// In bytes of source. A tree takes about ten times its source, and scopes about twice.
const WITH_TREES_AT_REST: usize = 1 << 20;
/// While the user is at work. The next step mostly needs the trees of the last, which were in memory already.
const WITH_TREES_AT_WORK: usize = 32 << 20;
/// Enough for a name that 500 large files use: with less, each of its renames would parse them all again.
const WITH_SCOPES: usize = 48 << 20;

/// Whether another request is likely to come soon.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pace {
    AtWork,
    AtRest,
}

/// A file with its scopes, and perhaps its tree.
pub(crate) trait Analysed {
    fn parse(source: Arc<Source>) -> Self;

    fn source(&self) -> &Arc<Source>;

    fn has_tree(&self) -> bool;

    /// The same module, which parses its text again if its tree is asked for.
    fn shed_tree(&self) -> Self;
}

pub(crate) struct ModuleCache<Module> {
    entries: DashMap<FilePath, Entry<Module>>,
    /// Former versions. To free a tree takes a tenth of the time that building it does, so `trim` does that.
    outdated: DashMap<FilePath, Entry<Module>>,
    clock: AtomicU64,
}

struct Entry<Module> {
    module: Arc<Module>,
    used: u64,
}

impl<Module> Default for ModuleCache<Module> {
    fn default() -> Self {
        Self { entries: DashMap::new(), outdated: DashMap::new(), clock: AtomicU64::new(0) }
    }
}

impl<Module: Analysed> ModuleCache<Module> {
    pub(crate) fn analyse(
        &self,
        source: Arc<Source>,
        needs_tree: impl FnOnce(&Module) -> bool,
    ) -> Result<Arc<Module>, Refusal> {
        let used = self.clock.fetch_add(1, Ordering::Relaxed);
        if let Some(mut entry) =
            self.entries.get_mut(&source.path).filter(|it| it.module.source().is_same(&source))
        {
            entry.used = used;
            return Ok(entry.module.clone());
        }
        super::limits::require_within(&source)?;
        let parsed = Module::parse(source);
        let module = Arc::new(if needs_tree(&parsed) { parsed } else { parsed.shed_tree() });
        let path = &module.source().path;
        if let Some(former) = self.entries.insert(path.clone(), Entry { module: module.clone(), used }) {
            self.outdated.insert(path.clone(), former);
        }
        Ok(module)
    }

    /// Drops the trees, and then the scopes, that were used longest ago.
    pub(crate) fn trim(&self, pace: Pace) {
        let most_with_trees = if pace == Pace::AtWork { WITH_TREES_AT_WORK } else { WITH_TREES_AT_REST };
        self.outdated.clear();
        let mut by_age: Vec<_> =
            self.entries.iter().map(|entry| (entry.used, entry.module.clone())).collect();
        by_age.sort_by_key(|(used, _)| std::cmp::Reverse(*used));
        let (mut with_trees, mut with_scopes) = (0, 0);
        for (used, module) in by_age {
            let size = module.source().text().len();
            with_scopes += size;
            with_trees += if module.has_tree() { size } else { 0 };
            if with_scopes > WITH_SCOPES {
                self.entries.remove(&module.source().path);
            } else if with_trees > most_with_trees && module.has_tree() {
                let module = Arc::new(module.shed_tree());
                self.entries.insert(module.source().path.clone(), Entry { module, used });
            }
        }
    }
}
