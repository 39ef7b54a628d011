//! The disk as one request sees it: each question is asked once, when it is first needed, and its answer stays.

#![allow(
    unpredictable_function_pointer_comparisons,
    reason = "a question with two addresses is only asked twice"
)]

use std::any::Any;
use std::sync::{Arc, Mutex, OnceLock};

use dashmap::DashMap;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::disk::Disk;
use super::excerpts::Answers;
use super::listing::{Listing, apart};
use super::rules::Rules;
use super::search::{self, Candidate, Filters, Search, Test};
use super::walk::{Entry, Walk};
use super::watcher::Changes;
use super::{Excerpter, FileKind, lock, paths, sources};
use crate::index::Facts;
use crate::report::{Code, Refusal};
use crate::text::{FilePath, Source};

type ByPath<T> = DashMap<FilePath, T, FxBuildHasher>;

/// Fewer files are not worth waking another thread for.
pub(super) const FILES_PER_JOB: usize = 16;

pub(super) struct View {
    pub(super) disk: Arc<Disk>,
    /// The listing, if it was to be had for nothing at the first look.
    ready: OnceLock<Option<Arc<Listing>>>,
    listing: OnceLock<Arc<Listing>>,
    ignores_case: OnceLock<bool>,
    entries: ByPath<Entry>,
    real_paths: ByPath<FilePath>,
    sources: ByPath<Arc<Source>>,
    opaque: ByPath<Arc<Source>>,
    /// The files that a search has had to leave out, each with the cause.
    unreadable: ByPath<(FileKind, String)>,
    libraries: ByPath<Arc<Listing>>,
    questions: Mutex<FxHashMap<Question, Vec<FilePath>>>,
}

/// Something asked of the whole listing.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Question {
    Below(FilePath),
    Passing(FileKind, Search),
    Excerpts(FileKind, Vec<String>, Picker),
}

type Picker = fn(&str, &[&str]) -> Vec<String>;

impl View {
    pub(super) fn new(disk: Arc<Disk>) -> Self {
        disk.enter();
        Self {
            disk,
            ready: OnceLock::new(),
            listing: OnceLock::new(),
            ignores_case: OnceLock::new(),
            entries: ByPath::default(),
            real_paths: ByPath::default(),
            sources: ByPath::default(),
            opaque: ByPath::default(),
            unreadable: ByPath::default(),
            libraries: ByPath::default(),
            questions: Mutex::default(),
        }
    }

    /// Follows links.
    pub(super) fn entry(&self, path: &FilePath) -> Entry {
        once(&self.entries, path, || {
            self.listed_entry(path).unwrap_or_else(|| match self.disk.native(path).metadata() {
                Ok(metadata) if metadata.is_file() && !self.is_spelled_otherwise(path) => Entry::File,
                Ok(metadata) if metadata.is_dir() => Entry::Folder,
                _ => Entry::Missing,
            })
        })
    }

    /// See [`paths`].
    pub(super) fn real(&self, path: &FilePath) -> FilePath {
        if !path.is_in_project() || self.listed_entry(path).is_some_and(|entry| entry != Entry::Missing) {
            return path.clone();
        }
        let Some(folder) = path.parent() else { return path.clone() };
        once(&self.real_paths, path, || {
            paths::real_in(&self.disk.root, &self.real(&folder), path.file_name())
        })
    }

    pub(super) fn read(&self, path: &FilePath) -> Result<Arc<Source>, Refusal> {
        Ok(keep(&self.sources, self.glance(path)?))
    }

    pub(super) fn read_opaque(&self, path: &FilePath) -> Result<Arc<Source>, Refusal> {
        Ok(keep(&self.opaque, sources::read_opaque(path, &self.disk.native(path))?))
    }

    pub(super) fn files_below(&self, folder: &FilePath) -> Vec<FilePath> {
        let files: Vec<_> = self.listing().files_below(folder).cloned().collect();
        // The whole list is only consulted for hints, and any stray file changes it.
        if !folder.is_empty() {
            self.record(Question::Below(folder.clone()), &files);
        }
        files
    }

    pub(super) fn files_passing(&self, kind: FileKind, search: Search) -> Vec<FilePath> {
        let files = self.search(self.filters(kind), kind, &search);
        self.record(Question::Passing(kind, search), &files);
        files
    }

    pub(super) fn excerpts(&self, excerpter: &Excerpter<'_>) -> Vec<(FilePath, Vec<String>)> {
        let Excerpter { kind, words, excerpts: pick } = *excerpter;
        let answers = self.disk.excerpts.of(pick as usize, words);
        let found = self.answers(kind, words, &answers, |text| pick(text, words)).into_iter();
        let found: Vec<_> =
            found.filter(|it| !it.1.is_empty()).map(|(path, all)| (path, all.to_vec())).collect();
        let files: Vec<_> = found.iter().map(|(path, _)| path.clone()).collect();
        self.record(
            Question::Excerpts(kind, words.iter().map(|&word| word.to_owned()).collect(), pick),
            &files,
        );
        found
    }

    /// What `compute` makes of each file whose filter lets one of `words` through.
    pub(super) fn answers<T: Any + Send + Sync>(
        &self,
        kind: FileKind,
        words: &[&str],
        known: &Answers,
        compute: impl Fn(&str) -> T + Sync,
    ) -> Vec<(FilePath, Arc<T>)> {
        let candidates = search::candidates(self.filters(kind), words).into_par_iter();
        let found =
            candidates.with_min_len(FILES_PER_JOB).filter_map(|Candidate { path, filter, .. }| {
                Some((path.clone(), self.answer(kind, path, filter, known, &compute)?))
            });
        found.collect()
    }

    pub(super) fn answer<T: Any + Send + Sync>(
        &self,
        kind: FileKind,
        path: &FilePath,
        filter: Option<&Facts>,
        known: &Answers,
        compute: impl Fn(&str) -> T,
    ) -> Option<Arc<T>> {
        let answer = known.get(path, filter, || self.glance(path).map(|source| compute(source.text())));
        answer.inspect_err(|failure| self.note_failure(path, kind, failure)).ok()
    }

    pub(super) fn library_files_mentioning(
        &self,
        library: &FilePath,
        kind: FileKind,
        words: &[&str],
    ) -> Vec<FilePath> {
        let search = Search::new(words, search::any_mention);
        if self.entry(library) == Entry::File {
            return self.search(&Filters::new(vec![(library.clone(), None)]), kind, &search);
        }
        let listing = once(&self.libraries, library, || {
            let walk = Walk {
                root: &self.disk.native(library),
                reads_ignore_files: false,
                watcher: None,
                changes: &Changes::default(),
            };
            Arc::new(Listing::new(apart(|| walk.folder(&FilePath::default(), &Rules::default(), None))))
        });
        self.search(listing.filters(kind, &self.disk.library_index, library), kind, &search)
    }

    pub(super) fn filters(&self, kind: FileKind) -> &Filters {
        self.listing().filters(kind, &self.disk.index, &FilePath::default())
    }

    /// The project's files that the searches so far could not read, sorted, each with the cause.
    pub(super) fn unreadable_files(&self, kind: FileKind) -> Vec<(FilePath, String)> {
        let of_kind = self.unreadable.iter().filter(|it| it.0 == kind);
        let mut files: Vec<_> = of_kind.map(|it| (it.key().clone(), it.1.clone())).collect();
        files.sort();
        files
    }

    /// Asks again all that was asked of the project's files.
    pub(super) fn is_outdated(&self, is_buffer: impl Fn(&FilePath) -> bool) -> bool {
        let now = Self::new(self.disk.clone());
        let differs = |known: &Source, again: Result<Arc<Source>, Refusal>| {
            !again.is_ok_and(|again| known.is_same(&again))
        };
        let counts = |path: &FilePath| path.is_in_project() && !is_buffer(path);
        if self.sources.iter().any(|it| counts(it.key()) && differs(&it, now.glance(it.key())))
            || self.opaque.iter().any(|it| differs(&it, now.read_opaque(it.key())))
        {
            return true;
        }
        let seen = self.listing.get().or(self.ready());
        let nothing_happened = seen.zip(now.ready()).is_some_and(|(then, now)| Arc::ptr_eq(then, now));
        if nothing_happened {
            return false;
        }
        let questions = lock(&self.questions).clone();
        self.entries.iter().any(|it| it.key().is_in_project() && now.entry(it.key()) != *it)
            || questions.iter().any(|(question, answer)| now.adds_to(question, answer))
    }

    fn adds_to(&self, question: &Question, answer: &[FilePath]) -> bool {
        let is_known = |path: &FilePath| answer.binary_search(path).is_ok();
        let files = match question {
            Question::Below(folder) => self.files_below(folder),
            Question::Passing(kind, search) => self.search(self.filters(*kind), *kind, search),
            Question::Excerpts(kind, words, excerpts) => {
                let words: Vec<_> = words.iter().map(String::as_str).collect();
                let found = self.excerpts(&Excerpter { kind: *kind, words: &words, excerpts: *excerpts });
                found.into_iter().map(|(path, _)| path).collect()
            }
        };
        !files.iter().all(is_known)
    }

    fn record(&self, question: Question, answer: &[FilePath]) {
        lock(&self.questions).entry(question).or_insert_with(|| answer.to_vec());
    }

    fn search(&self, filters: &Filters, kind: FileKind, search: &Search) -> Vec<FilePath> {
        filters.remember(search, || {
            let candidates = search::candidates(filters, &search.words()).into_par_iter();
            let judge = |file: Candidate| (file.index, self.confirm(&file, kind, search.test));
            let judged: Vec<_> = candidates.with_min_len(FILES_PER_JOB).map(judge).collect();
            let found = judged.iter().filter(|(_, passes)| *passes == Some(true)).map(|&(index, _)| index);
            // Each view has to come upon the files that cannot be read.
            (found.collect(), judged.iter().all(|(_, passes)| passes.is_some()))
        })
    }

    /// `None` for a file of the project that cannot be read.
    fn confirm(&self, Candidate { path, words, .. }: &Candidate, kind: FileKind, test: Test) -> Option<bool> {
        match self.glance(path) {
            Ok(source) => Some(
                search::passes(source.text(), words, test).then(|| keep(&self.sources, source)).is_some(),
            ),
            Err(failure) if failure.code == Code::FileNotFound || path.is_in_project() => {
                self.note_failure(path, kind, &failure);
                None
            }
            Err(_) => Some(search::bytes_may_match(path, &self.disk.native(path), words)),
        }
    }

    fn note_failure(&self, path: &FilePath, kind: FileKind, failure: &Refusal) {
        if failure.code != Code::FileNotFound {
            self.unreadable.insert(path.clone(), (kind, failure.message.clone()));
        }
    }

    /// Reads a file without holding on to it.
    fn glance(&self, path: &FilePath) -> Result<Arc<Source>, Refusal> {
        let known = self.sources.get(path).map(|source| source.clone());
        known.map_or_else(|| self.disk.sources.read(path, &self.disk.native(path)), Ok)
    }

    /// Where names ignore case, a file counts only under its own spelling, as it does in the listing.
    fn is_spelled_otherwise(&self, path: &FilePath) -> bool {
        path.is_in_project()
            && *self.ignores_case.get_or_init(|| paths::ignores_case(&self.disk.root))
            && paths::has_other_case(&self.disk.native(path))
    }

    fn listed_entry(&self, path: &FilePath) -> Option<Entry> {
        self.ready().filter(|_| path.is_in_project())?.tree.entry(path)
    }

    fn ready(&self) -> Option<&Arc<Listing>> {
        self.ready.get_or_init(|| self.disk.listing_if_ready()).as_ref()
    }

    pub(super) fn listing(&self) -> &Listing {
        self.listing.get_or_init(|| self.ready().cloned().unwrap_or_else(|| self.disk.listing()))
    }
}

impl Drop for View {
    fn drop(&mut self) {
        self.disk.leave();
    }
}

/// The first answer stands. No lock is held while one is worked out.
fn once<T: Clone>(answers: &ByPath<T>, path: &FilePath, ask: impl FnOnce() -> T) -> T {
    if let Some(answer) = answers.get(path) {
        return answer.clone();
    }
    let answer = ask();
    answers.entry(path.clone()).or_insert(answer).clone()
}

fn keep(sources: &ByPath<Arc<Source>>, source: Arc<Source>) -> Arc<Source> {
    once(sources, &source.path.clone(), || source)
}
