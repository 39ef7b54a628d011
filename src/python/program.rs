//! The Python files of one snapshot, analysed as they are asked for.

use std::sync::{Arc, Mutex, OnceLock};

use dashmap::DashMap;
use elsa::sync::FrozenMap;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::Module;
use super::facts::uses::{self, Use, Uses};
use super::modules::{Environment, Resolutions};
use super::planned::Planned;
use super::scopes::SymbolId;
use super::types::ClassGraph;
use crate::analysis::ModuleCache;
use crate::analysis::{Gaps, if_readable};
use crate::report::Refusal;
use crate::text::{AppliedChange, FilePath, TextRange, Words};
use crate::workspace::{FileKind, Reads, Snapshot, Test};

const MOST_AT_ONCE: usize = 32;

/// What is kept from one request to the next.
#[derive(Default)]
pub(crate) struct Cache {
    pub(crate) modules: ModuleCache<Module>,
    pub(super) class_graph: Mutex<Option<Arc<ClassGraph>>>,
}

pub(crate) struct Program {
    pub(crate) snapshot: Snapshot,
    pub(crate) gaps: Gaps,
    pub(super) cache: Arc<Cache>,
    modules: FrozenMap<FilePath, Arc<Module>>,
    /// The files that a plan has changed: their text is not worth caching beyond the plan.
    changed: FxHashMap<FilePath, Arc<Planned>>,
    environment: Arc<OnceLock<Environment>>,
    pub(super) resolutions: Resolutions,
    verdicts: DashMap<(FilePath, Question), bool>,
}

/// About one module. Each takes a search of the project, and many places of a step ask the same.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Question {
    ShowsGlobals,
    IsPatched(SymbolId),
}

impl Program {
    pub(crate) fn new(snapshot: Snapshot, cache: Arc<Cache>) -> Self {
        Self {
            snapshot,
            gaps: Gaps::default(),
            cache,
            modules: FrozenMap::new(),
            changed: FxHashMap::default(),
            environment: Arc::default(),
            resolutions: Resolutions::default(),
            verdicts: DashMap::new(),
        }
    }

    /// The program after a step.
    pub(crate) fn after(&self, change: &AppliedChange) -> Self {
        let mut next = Self { gaps: self.gaps.clone(), ..self.on(self.snapshot.after(change)) };
        next.changed.extend(change.files.iter().filter_map(|file| {
            let known = file.before.as_ref().and_then(|it| self.modules.map_get(&it.path, Arc::clone));
            Some((file.after.as_ref()?.path.clone(), Arc::new(Planned::new(known, file))))
        }));
        next
    }

    /// The same program with nothing looked at yet, noting in `reads` what is.
    pub(crate) fn recording(&self, reads: Arc<Reads>) -> Self {
        self.on(self.snapshot.recording(reads))
    }

    pub(crate) fn environment(&self) -> &Environment {
        self.environment.get_or_init(|| Environment::detect(&self.snapshot))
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
        let module = match self.changed.get(&source.path) {
            Some(planned) => planned.module(source),
            None => self.cache.modules.analyse(source, needs_tree).inspect_err(note)?,
        };
        Ok(self.modules.insert(path.clone(), module))
    }

    /// Analyses the files in parallel. One that cannot be read is a gap.
    pub(crate) fn modules(&self, paths: &[FilePath]) -> Result<Vec<&Module>, Refusal> {
        paths
            .par_iter()
            .filter_map(|path| if_readable(self.snapshot.check_cancelled().and_then(|()| self.module(path))))
            .collect()
    }

    /// The project's modules that hold one of `words`.
    pub(crate) fn modules_mentioning(&self, words: &[&str]) -> Result<Vec<&Module>, Refusal> {
        self.modules(&self.snapshot.files_mentioning(FileKind::Python, words))
    }

    /// The project's files in which `suits` accepts a mention of one of `words`, judging by the text alone.
    pub(crate) fn files_where(
        &self,
        words: &[&str],
        suits: impl Fn(&str, TextRange) -> bool + Sync,
    ) -> Vec<FilePath> {
        let files = self.snapshot.files_mentioning(FileKind::Python, words).into_par_iter();
        let words = Words::new(words);
        let suited = files.filter(|path| {
            self.snapshot
                .read(path)
                .is_ok_and(|source| words.ranges(source.text()).any(|hit| suits(source.text(), hit)))
        });
        suited.collect()
    }

    /// The modules of [`Self::files_where`].
    pub(crate) fn modules_where(
        &self,
        words: &[&str],
        suits: impl Fn(&str, TextRange) -> bool + Sync,
    ) -> Vec<&Module> {
        self.readable(&self.files_where(words, suits))
    }

    /// [`Self::files_where`] for a test that needs nothing but the text. Its result lasts beyond the request.
    pub(crate) fn files_passing(&self, words: &[&str], test: Test) -> Vec<FilePath> {
        self.snapshot.files_passing(FileKind::Python, words, test)
    }

    pub(crate) fn modules_passing(&self, words: &[&str], test: Test) -> Vec<&Module> {
        self.readable(&self.files_passing(words, test))
    }

    /// [`Self::files_passing`], each with whether it may make one of these uses of a word.
    pub(super) fn files_using(&self, words: &[&str], test: Test, kinds: &[Use]) -> Vec<(FilePath, bool)> {
        let paths = self.files_passing(words, test);
        let has_one =
            |found: Arc<Uses>| words.iter().any(|word| kinds.iter().any(|&kind| found.may_have(word, kind)));
        let known = self.snapshot.saved_facts(FileKind::Python, &paths, uses::of);
        paths.into_iter().zip(known).map(|(path, found)| (path, found.is_none_or(has_one))).collect()
    }

    pub(super) fn once(&self, module: &Module, question: Question, answer: impl FnOnce() -> bool) -> bool {
        let key = (module.path().clone(), question);
        let known = self.verdicts.get(&key).map(|known| *known);
        known.unwrap_or_else(|| {
            let verdict = answer();
            self.verdicts.insert(key, verdict);
            verdict
        })
    }

    /// The stub of a module, or the module of a stub.
    pub(crate) fn twin(&self, module: &Module) -> Option<&Module> {
        let path = module.path();
        let twin = FilePath::new(&path.strip_suffix('i').map_or_else(|| format!("{path}i"), str::to_owned));
        self.snapshot.is_file(&twin).then(|| self.module(&twin).ok())?
    }

    /// Analyses the files in parallel.
    pub(crate) fn readable(&self, paths: &[FilePath]) -> Vec<&Module> {
        let check = crate::analysis::interrupt::checker();
        // To wake another thread costs more than to look many of them up.
        if let Some(known) = paths.iter().map(|path| self.modules.get(path)).collect() {
            return known;
        }
        paths.par_iter().inspect(|_| check()).filter_map(|path| self.module(path).ok()).collect()
    }

    /// [`Self::modules_passing`] for a search that may end early. It analyses few at first, and then more at once.
    pub(crate) fn each_passing<'p>(
        &'p self,
        words: &[&str],
        test: Test,
    ) -> impl Iterator<Item = &'p Module> + use<'p> {
        let (mut rest, mut count) = (self.files_passing(words, test).into_iter(), 1);
        let batches = std::iter::from_fn(move || {
            count = MOST_AT_ONCE.min(count * 2);
            (rest.len() > 0).then(|| self.readable(&rest.by_ref().take(count).collect::<Vec<_>>()))
        });
        batches.flatten()
    }

    fn on(&self, snapshot: Snapshot) -> Self {
        let (environment, changed) = (self.environment.clone(), self.changed.clone());
        Self { environment, changed, ..Self::new(snapshot, self.cache.clone()) }
    }
}
