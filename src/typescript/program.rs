//! The TypeScript and JavaScript files of one snapshot, analysed as they are asked for.

use std::sync::{Arc, OnceLock};

use elsa::sync::FrozenMap;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Module;
use super::modules::Resolutions;
use crate::analysis::{self, Analysed, Gaps};
use crate::report::Refusal;
use crate::text::{AppliedChange, FilePath, Source, TextRange};
use crate::workspace::{FileKind, Snapshot};

pub(crate) type ModuleCache = analysis::ModuleCache<Module>;

pub(crate) struct Program {
    pub(crate) snapshot: Snapshot,
    pub(crate) gaps: Gaps,
    cache: Arc<ModuleCache>,
    modules: FrozenMap<FilePath, Arc<Module>>,
    /// The files that a plan has changed: analysed once for all later steps, and not cached beyond the plan.
    changed: FxHashMap<FilePath, Arc<Planned>>,
    blanks: FrozenMap<FilePath, Arc<Module>>,
    pub(super) resolutions: Resolutions,
}

/// A file as a step left it.
struct Planned {
    /// The file before the step, if that only swapped words.
    former: Option<Arc<Module>>,
    swaps: Vec<(TextRange, TextRange)>,
    module: OnceLock<Arc<Module>>,
}

impl Program {
    pub(crate) fn new(snapshot: Snapshot, cache: Arc<ModuleCache>) -> Self {
        Self {
            snapshot,
            gaps: Gaps::default(),
            cache,
            modules: FrozenMap::new(),
            changed: FxHashMap::default(),
            blanks: FrozenMap::new(),
            resolutions: Resolutions::default(),
        }
    }

    /// The program after a step, which has led to `snapshot`.
    pub(crate) fn after(&self, change: &AppliedChange, snapshot: Snapshot) -> Self {
        let mut next = Self { gaps: self.gaps.clone(), ..self.on(snapshot) };
        for file in &change.files {
            let Some(path) = file.after.as_ref().map(|it| &it.path).filter(|it| it.is_typescript()) else {
                continue;
            };
            let former = file.only_swaps_words().then(|| self.modules.map_get(path, Arc::clone)).flatten();
            let swaps = if former.is_some() { file.replaced.clone() } else { Vec::new() };
            next.changed.insert(path.clone(), Arc::new(Planned { former, swaps, module: OnceLock::new() }));
        }
        next
    }

    pub(crate) fn module(&self, path: &FilePath) -> Result<&Module, Refusal> {
        self.module_for(path, |_| true)
    }

    /// If the file has to be parsed, its tree is kept only if `needs_tree`. Trees take most of the memory.
    pub(crate) fn module_for(
        &self,
        path: &FilePath,
        needs_tree: impl FnOnce(&Module) -> bool,
    ) -> Result<&Module, Refusal> {
        if let Some(module) = self.modules.get(path) {
            return Ok(module);
        }
        let note = |failure: &Refusal| self.gaps.note_failure(path, failure);
        let source = self.snapshot.read(path).inspect_err(note)?;
        if source.path != *path {
            return self.module_for(&source.path, needs_tree);
        }
        let module = match self.changed.get(path) {
            Some(planned) => planned
                .module
                .get_or_init(|| {
                    let swapped =
                        planned.former.as_ref().and_then(|it| it.with_swaps(&source, &planned.swaps));
                    let parsed = swapped.unwrap_or_else(|| Module::parse(source));
                    Arc::new(if !parsed.has_tree() || needs_tree(&parsed) {
                        parsed
                    } else {
                        parsed.shed_tree()
                    })
                })
                .clone(),
            None => self.cache.analyse(source, needs_tree).inspect_err(note)?,
        };
        Ok(self.modules.insert(path.clone(), module))
    }

    /// The module of a file that a step is creating, from `Change::create_file`.
    pub(crate) fn blank(&self, source: Arc<Source>) -> &Module {
        self.blanks.insert(source.path.clone(), Arc::new(Module::parse(source)))
    }

    /// Analyses the files in parallel. One that cannot be read is a gap.
    pub(crate) fn modules(&self, paths: &[FilePath]) -> Result<Vec<&Module>, Refusal> {
        self.modules_for(paths, |_| true)
    }

    /// [`Self::module_for`] in parallel.
    pub(crate) fn modules_for(
        &self,
        paths: &[FilePath],
        needs_tree: impl Fn(&Module) -> bool + Sync,
    ) -> Result<Vec<&Module>, Refusal> {
        let analyse =
            |path| self.snapshot.check_cancelled().and_then(|()| self.module_for(path, &needs_tree));
        paths.par_iter().map(analyse).filter_map(analysis::if_readable).collect()
    }

    /// The project's modules that hold one of `words`.
    pub(crate) fn modules_mentioning(&self, words: &[&str]) -> Result<Vec<&Module>, Refusal> {
        self.modules(&self.files_mentioning(words))
    }

    /// `$` and `#` are not parts of a word, so `$a` is also found in `b$a`.
    pub(crate) fn files_mentioning(&self, words: &[&str]) -> Vec<FilePath> {
        self.snapshot.files_mentioning(FileKind::TypeScript, words)
    }

    /// The same program with nothing looked at yet.
    pub(crate) fn on(&self, snapshot: Snapshot) -> Self {
        Self { changed: self.changed.clone(), ..Self::new(snapshot, self.cache.clone()) }
    }
}
