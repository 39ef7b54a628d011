//! The project at one moment: a plan's changes, over the editor's buffers, over the disk.

use std::any::Any;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use dashmap::DashSet;
use rayon::prelude::*;

use super::buffers::Buffer;
use super::planned_words::PlannedWords;
use super::search::{Search, Test};
use super::settings::Memo;
use super::view::{FILES_PER_JOB, View};
use super::walk::Entry;
use super::{Cancel, Excerpter, FileKind, Reads, SettingsReader, embedded, paths, search, sources, unseen};
use crate::report::{Code, Place, Refusal, Remedy};
use crate::text::{AppliedChange, FilePath, Source};

/// Files in place of those on disk. `None` takes one away.
pub(crate) type Files = BTreeMap<FilePath, Option<Arc<Source>>>;

/// Cheap to clone.
#[derive(Clone)]
pub(crate) struct Snapshot {
    planned: Arc<Files>,
    planned_words: Arc<PlannedWords>,
    /// What stands for the disk in another version of the project, and the settings there. `planned` starts as this.
    version: Option<Arc<(Files, Memo)>>,
    buffers: Arc<BTreeMap<FilePath, Arc<Buffer>>>,
    view: Arc<View>,
    cancel: Cancel,
    /// A search that would go through more files than this cancels the work.
    widest_search: Option<usize>,
    reads: Vec<Arc<Reads>>,
    /// The words that it was searched for, or a snapshot that shares this.
    searched: Arc<DashSet<Box<str>>>,
}

impl Snapshot {
    pub(super) fn new(view: View, buffers: BTreeMap<FilePath, Arc<Buffer>>, cancel: Cancel) -> Self {
        Self {
            planned: Arc::default(),
            planned_words: Arc::default(),
            version: None,
            buffers: Arc::new(buffers),
            view: Arc::new(view),
            cancel,
            widest_search: None,
            reads: Vec::new(),
            searched: Arc::default(),
        }
    }

    pub(crate) fn root(&self) -> &Path {
        &self.view.disk.root
    }

    /// The true name of a path as a plan spells it, which need not exist. Refused if it, or a link on its
    /// way, leaves the project, or if it lies in an environment.
    pub(crate) fn project_path(&self, spelled: &str) -> Result<FilePath, Refusal> {
        let refuse = |why: &str| Refusal::new(Code::OutsideProject, format!("{spelled} {why}"));
        let path = paths::normalised(self.root(), spelled).ok_or_else(|| {
            refuse(&format!(
                "is outside the project; give a path below its root, {}",
                Remedy::CHOOSE_THE_ROOT
            ))
        })?;
        let real = self.view.real(&path);
        if real.is_in_project() {
            return Ok(real);
        }
        let native = Path::new(real.as_str());
        Err(refuse(if native.ancestors().any(|it| it.is_symlink() && !it.exists()) {
            "is a link that leads nowhere; repair or remove it"
        } else if native.starts_with(self.root()) {
            "belongs to an environment or a tool, and is never edited"
        } else {
            "is a link that leads outside the project, where nothing is edited"
        }))
    }

    /// A project's or a library's file. The same path gives the same `Arc` for as long as the snapshot lives.
    /// Of a notebook or a component it is the code, and [`Source::file`] the whole. The source bears the file's true name, which differs from `path` if that goes through a link.
    pub(crate) fn read(&self, path: &FilePath) -> Result<Arc<Source>, Refusal> {
        let real = if self.is_replaced(path) { path.clone() } else { self.view.real(path) };
        self.reads.iter().for_each(|it| it.note_file(&real));
        match self.replacement(&real) {
            Some(source) => source.cloned().ok_or_else(|| sources::missing(path)),
            None => self.view.read(&real),
        }
    }

    /// All of a file, also where it embeds code.
    pub(crate) fn read_file(&self, path: &FilePath) -> Result<Arc<Source>, Refusal> {
        Ok(self.read(path)?.file().clone())
    }

    /// A file of any content, to be moved whole: its text encodes to the same bytes again. What is not
    /// text is stored as `x-user-defined`, one character for each byte.
    pub(crate) fn read_opaque(&self, path: &FilePath) -> Result<Arc<Source>, Refusal> {
        self.read(path).or_else(|refusal| match refusal.code {
            Code::UnreadableFile => self.view.read_opaque(&self.view.real(path)),
            _ => Err(refusal),
        })
    }

    /// Also true of ignored files and of libraries' files.
    pub(crate) fn is_file(&self, path: &FilePath) -> bool {
        if let Some(planned) = self.planned.get(path) {
            return planned.is_some();
        }
        let is_removed =
            || !self.planned.is_empty() && matches!(self.planned.get(&self.view.real(path)), Some(None));
        self.buffers.contains_key(path) || (self.view.entry(path) == Entry::File && !is_removed())
    }

    /// A folder that the plan has emptied is gone; one that it has put a file in exists.
    pub(crate) fn is_folder(&self, path: &FilePath) -> bool {
        if self.replaced_below(path).any(|file| self.is_file(file)) {
            return true;
        }
        let has_lost_files = self.replaced_below(path).next().is_some();
        self.view.entry(path) == Entry::Folder && !(has_lost_files && self.files_below(path).is_empty())
    }

    /// Whether the file is open in an editor.
    pub(crate) fn is_buffer(&self, path: &FilePath) -> bool {
        !self.buffers.is_empty() && self.buffers.contains_key(&self.view.real(path))
    }

    /// The editor's text of each open file of the project.
    pub(crate) fn buffers(&self) -> impl Iterator<Item = &Source> {
        self.buffers.iter().filter(|it| it.0.is_in_project()).map(|it| &**it.1.source().file())
    }

    /// How the project differs from the disk before any plan.
    pub(crate) fn unsaved(&self) -> impl Iterator<Item = (&FilePath, Option<&Source>)> {
        let of_version =
            self.version.iter().flat_map(|it| &it.0).map(|(path, source)| (path, source.as_deref()));
        of_version.chain(self.buffers().map(|it| (&it.path, Some(it))))
    }

    /// The project as it would be with `files` saved. It keeps its environment and its ignored files.
    #[must_use]
    pub(crate) fn with_saved(&self, files: Files) -> Self {
        Self {
            planned: Arc::new(
                files
                    .iter()
                    .map(|(path, file)| (path.clone(), file.clone().map(embedded::code_if_any)))
                    .collect(),
            ),
            version: Some(Arc::new((files, Memo::default()))),
            ..self.clone()
        }
    }

    /// The project's files of any kind below `folder`, sorted, without links. Of the ignored ones, only those
    /// that are open, and the modules in folders of sources.
    pub(crate) fn files_below(&self, folder: &FilePath) -> Vec<FilePath> {
        let replaced = self.replaced_below(folder).filter(|path| self.is_file(path));
        self.merged(self.view.files_below(folder), replaced)
    }

    /// The project's files that hold one of `words` as a whole word, sorted. The rest is [`Self::unseen`].
    pub(crate) fn files_mentioning(&self, kind: FileKind, words: &[&str]) -> Vec<FilePath> {
        self.files_passing(kind, words, search::any_mention)
    }

    /// Those of them in which a mention passes `test`. The files on disk are searched once, and not in each request.
    pub(crate) fn files_passing(&self, kind: FileKind, words: &[&str], test: Test) -> Vec<FilePath> {
        let words = self.begin_search(kind, words);
        let replaced = self.replaced_mentioning(kind, words).into_iter();
        let replaced = replaced.filter(|source| search::passes(source.text(), words, test));
        self.merged(
            self.view.files_passing(kind, Search::new(words, test)),
            replaced.map(|source| &source.path),
        )
    }

    pub(crate) fn forget_searches(&mut self) {
        self.searched = Arc::default();
    }

    pub(crate) fn has_searched(&self, word: &str) -> bool {
        self.searched.contains(word)
    }

    /// Where code that cannot be analysed may mention one of `words`, of those that have been searched for.
    /// Each place comes with its reason.
    pub(crate) fn unseen(&self, kind: FileKind, words: &[&str]) -> Vec<(Place, String)> {
        let words: Vec<_> = words.iter().copied().filter(|it| self.has_searched(it)).collect();
        let mut places = if words.is_empty() { Vec::new() } else { unseen::places(&self.view, kind, &words) };
        places.retain(|(place, _)| !self.is_replaced(&place.source.path));
        places
    }

    /// By its name, or else by its first line.
    pub(crate) fn kind_of(&self, path: &FilePath) -> Option<FileKind> {
        let script = || path.may_be_script().then(|| self.read_opaque(path).ok()).flatten();
        FileKind::of(path).or_else(|| FileKind::of_source(&*script()?))
    }

    /// Whether git ignores the file, which may then hold secrets.
    pub(crate) fn is_ignored(&self, path: &FilePath) -> bool {
        self.view.listing().is_ignored(path)
    }

    /// The project's files that hold none of `words`, sorted. It goes by their filters, so it misses a few.
    pub(crate) fn files_lacking(&self, kind: FileKind, words: &[&str]) -> Vec<FilePath> {
        let replaced = self.replaced_sources(kind).filter(|it| !search::mentions_any(it.text(), words));
        self.merged(search::lacking(self.view.filters(kind), words), replaced.map(|it| &it.path))
    }

    /// What `excerpter` picks out of each of the project's files, where that is anything.
    pub(crate) fn excerpts(&self, excerpter: &Excerpter<'_>) -> Vec<(FilePath, Vec<String>)> {
        let excerpter =
            &Excerpter { words: self.begin_search(excerpter.kind, excerpter.words), ..*excerpter };
        let mut found = self.view.excerpts(excerpter);
        found.retain(|(path, _)| !self.is_replaced(path));
        let sources = self.replaced_mentioning(excerpter.kind, excerpter.words).into_iter();
        let fresh = sources.map(|it| (it.path.clone(), (excerpter.excerpts)(it.text(), excerpter.words)));
        found.extend(fresh.filter(|(_, excerpts)| !excerpts.is_empty()));
        found.sort();
        found
    }

    /// What `compute` makes of the project's files that may hold one of `words`, sorted. It runs once for each content.
    pub(crate) fn facts<T: Any + Send + Sync>(
        &self,
        kind: FileKind,
        words: &[&str],
        compute: fn(&str) -> T,
    ) -> Vec<(FilePath, Arc<T>)> {
        let words = self.begin_search(kind, words);
        let mut found =
            self.view.answers(kind, words, &self.view.disk.excerpts.of(compute as usize, &[]), compute);
        found.retain(|(path, _)| !self.is_replaced(path));
        let sources = self.replaced_mentioning(kind, words).into_iter();
        found.extend(sources.map(|source| (source.path.clone(), Arc::new(compute(source.text())))));
        found.sort_by(|a, b| a.0.cmp(&b.0));
        found
    }

    /// The same for each of some files. `None` for one that is not as it is on disk.
    pub(crate) fn saved_facts<T: Any + Send + Sync>(
        &self,
        kind: FileKind,
        paths: &[FilePath],
        compute: fn(&str) -> T,
    ) -> Vec<Option<Arc<T>>> {
        let (known, filters) = (self.view.disk.excerpts.of(compute as usize, &[]), self.view.filters(kind));
        let of_file = |path: &FilePath| {
            let filter = filters.of(path).filter(|_| !self.is_replaced(path))?;
            self.view.answer(kind, path, Some(filter), &known, compute)
        };
        paths.par_iter().with_min_len(FILES_PER_JOB).map(of_file).collect()
    }

    /// The Python files of an installed package, or the one file, that hold one of `words`, sorted.
    pub(crate) fn library_files_mentioning(&self, library: &FilePath, words: &[&str]) -> Vec<FilePath> {
        self.view.library_files_mentioning(library, FileKind::Python, words)
    }

    /// What `compute` makes of the saved settings. It runs again only when something that it looked at has
    /// changed.
    pub(crate) fn settings<T: Any + Clone + Send + Sync>(&self, compute: fn(&SettingsReader) -> T) -> T {
        match self.version.as_deref() {
            Some((files, settings)) => settings.get(self.root(), files, compute),
            None => self.view.disk.settings.get(self.root(), &Files::new(), compute),
        }
    }

    /// Whether the disk now gives another answer to something that this snapshot, or one made from it, asked:
    /// a file that it read has changed, or one more file mentions a word that it looked for.
    pub(crate) fn changed_on_disk(&self) -> bool {
        self.view.is_outdated(|path| self.buffers.contains_key(path))
    }

    /// The project after a step.
    #[must_use]
    pub(crate) fn after(&self, change: &AppliedChange) -> Self {
        let mut planned = BTreeMap::clone(&self.planned);
        planned
            .extend(change.files.iter().filter_map(|file| Some((file.before.as_ref()?.path.clone(), None))));
        let new = change.files.iter().filter_map(|file| file.after.clone()).map(embedded::code_if_any);
        let new: Vec<_> = new.collect();
        self.planned_words.note(new.iter().cloned());
        planned.extend(new.into_iter().map(|source| (source.path.clone(), Some(source))));
        Self { planned: Arc::new(planned), ..self.clone() }
    }

    /// The same snapshot, noting in `reads` what it, and any made from it, is asked.
    #[must_use]
    pub(crate) fn recording(&self, reads: Arc<Reads>) -> Self {
        Self { reads: [&self.reads[..], &[reads]].concat(), searched: Arc::default(), ..self.clone() }
    }

    /// For work that is only worth doing if it is cheap. It is cancelled on its own, at the latest by a search through
    /// more than `files` files, and its result then means nothing.
    #[must_use]
    pub(crate) fn for_trial(&self, files: usize) -> Self {
        Self { cancel: Cancel::default(), widest_search: Some(files), ..self.clone() }
    }

    pub(crate) fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    pub(crate) fn check_cancelled(&self) -> Result<(), Refusal> {
        match self.cancel.is_cancelled() {
            true => Err(Cancel::refusal()),
            false => Ok(()),
        }
    }

    /// What stands for the file on disk, if anything does: a text, or its removal.
    fn replacement(&self, path: &FilePath) -> Option<Option<&Arc<Source>>> {
        let planned = self.planned.get(path).map(Option::as_ref);
        planned.or_else(|| self.buffers.get(path).map(|buffer| Some(buffer.source())))
    }

    fn is_replaced(&self, path: &FilePath) -> bool {
        self.planned.contains_key(path) || self.buffers.contains_key(path)
    }

    fn replaced_below<'a>(&'a self, folder: &FilePath) -> impl Iterator<Item = &'a FilePath> + use<'a> {
        let open = keys_below(&self.buffers, folder).filter(|path| !self.planned.contains_key(*path));
        keys_below(&self.planned, folder).chain(open).filter(|path| path.is_in_project())
    }

    /// Gives the words to search for: none, if the search is too wide.
    fn begin_search<'w>(&self, kind: FileKind, words: &'w [&'w str]) -> &'w [&'w str] {
        if self
            .widest_search
            .is_some_and(|most| search::candidates(self.view.filters(kind), words).len() > most)
        {
            self.cancel.cancel();
            return &[];
        }
        self.reads.iter().for_each(|it| it.note_search(words));
        for &word in words.iter().filter(|&&it| !self.searched.contains(it)) {
            self.searched.insert(word.into());
        }
        words
    }

    fn replaced_sources(&self, kind: FileKind) -> impl Iterator<Item = &Arc<Source>> {
        let sources =
            self.replaced_below(&FilePath::default()).filter_map(|path| self.replacement(path).flatten());
        sources.filter(move |it| !it.is_opaque() && FileKind::of_source(it) == Some(kind))
    }

    fn replaced_mentioning(&self, kind: FileKind, words: &[&str]) -> Vec<&Arc<Source>> {
        let mentions = |source: &&Arc<Source>| {
            let buffer = self.buffers.get(&source.path).filter(|buffer| Arc::ptr_eq(buffer.source(), source));
            buffer.is_none_or(|buffer| buffer.may_mention(words))
                && search::mentions_any(source.text(), words)
        };
        let is_planned = self.version.is_none() && !self.planned.is_empty();
        let Some(mut paths) = is_planned.then(|| self.planned_words.candidates(words)).flatten() else {
            return self.replaced_sources(kind).filter(mentions).collect();
        };
        paths.extend(self.buffers.keys().cloned());
        let sources = paths
            .iter()
            .filter(|path| path.is_in_project())
            .filter_map(|path| self.replacement(path).flatten());
        sources
            .filter(|source| !source.is_opaque() && FileKind::of_source(source) == Some(kind))
            .filter(mentions)
            .collect()
    }

    fn merged<'a>(
        &self,
        mut on_disk: Vec<FilePath>,
        replaced: impl Iterator<Item = &'a FilePath>,
    ) -> Vec<FilePath> {
        on_disk.retain(|path| !self.is_replaced(path));
        on_disk.extend(replaced.cloned());
        on_disk.sort();
        on_disk
    }
}

fn keys_below<'a, T>(
    files: &'a BTreeMap<FilePath, T>,
    folder: &FilePath,
) -> impl Iterator<Item = &'a FilePath> + use<'a, T> {
    let prefix = folder.join("");
    files
        .range(prefix.clone()..)
        .map(|(path, _)| path)
        .take_while(move |path| path.starts_with(prefix.as_str()))
}
