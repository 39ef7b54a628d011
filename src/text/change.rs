//! What one step does to files, and where each position goes when it is applied.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::snippet::Copied;
use super::{FilePath, FileUpdate, Snippet, Source, Storage, TextLen, TextRange, TextSize};

/// Edits and file operations, all in terms of the files before the step.
#[derive(Clone, Default)]
pub(crate) struct Change {
    files: BTreeMap<FilePath, FileChange>,
    /// For files that have no line end yet, where no other file of the change shows one.
    newline: Option<&'static str>,
}

#[derive(Clone)]
struct FileChange {
    before: Arc<Source>,
    created: bool,
    /// `None` once the file is deleted.
    destination: Option<FilePath>,
    edits: Vec<(TextRange, Snippet)>,
}

/// Two edits of one step claim the same text.
#[derive(Debug)]
pub(crate) struct Overlap {
    pub(crate) source: Arc<Source>,
    pub(crate) range: TextRange,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct TextEdit {
    pub(crate) range: TextRange,
    pub(crate) text: String,
}

/// The files before and after a [`Change`].
#[derive(Default)]
pub(crate) struct AppliedChange {
    pub(crate) files: Vec<AppliedFile>,
}

pub(crate) struct AppliedFile {
    /// `None` for a created file.
    pub(crate) before: Option<Arc<Source>>,
    /// `None` for a deleted file. It has another path if the file moved.
    pub(crate) after: Option<Arc<Source>>,
    /// Each replaced range with the range of what replaces it, in order.
    pub(crate) replaced: Vec<(TextRange, TextRange)>,
    copies: Vec<Copied>,
}

impl Change {
    /// Insertions at one offset keep the order in which they were made. An edit made twice counts once.
    pub(crate) fn replace(&mut self, source: &Arc<Source>, range: TextRange, text: impl Into<Snippet>) {
        self.file(source).edits.push((range, text.into()));
    }

    pub(crate) fn insert(&mut self, source: &Arc<Source>, at: TextSize, text: impl Into<Snippet>) {
        self.replace(source, TextRange::empty(at), text);
    }

    /// Inserts ahead of what has been inserted at `at` so far.
    pub(crate) fn insert_first(&mut self, source: &Arc<Source>, at: TextSize, text: impl Into<Snippet>) {
        self.file(source).edits.insert(0, (TextRange::empty(at), text.into()));
    }

    pub(crate) fn delete(&mut self, source: &Arc<Source>, range: TextRange) {
        self.replace(source, range, Snippet::new());
    }

    /// Creates an empty file, to be filled by insertions into the source that is returned.
    /// It takes its line ends from the files beside it in this change.
    pub(crate) fn create_file(&mut self, path: FilePath) -> Arc<Source> {
        let empty = Arc::new(Source::new(path, String::new()));
        self.file(&empty).created = true;
        empty
    }

    /// Lets files that have no line end yet take those of `model`.
    pub(crate) fn end_lines_like(&mut self, model: &Source) {
        self.newline = Some(model.newline());
    }

    pub(crate) fn move_file(&mut self, source: &Arc<Source>, to: FilePath) {
        self.file(source).destination = Some(to);
    }

    pub(crate) fn delete_file(&mut self, source: &Arc<Source>) {
        self.file(source).destination = None;
    }

    /// The files that it touches, as they are called before it.
    pub(crate) fn paths(&self) -> impl Iterator<Item = &FilePath> {
        self.files.keys()
    }

    pub(crate) fn edits_file(&self, source: &Source) -> bool {
        self.files.get(&source.path).is_some_and(|it| !it.edits.is_empty())
    }

    pub(crate) fn apply(self) -> Result<AppliedChange, Overlap> {
        let mut with_lines = self.files.values().filter(|file| file.before.text().contains(['\n', '\r']));
        let usual_newline =
            with_lines.next().map_or(self.newline.unwrap_or("\n"), |file| file.before.newline());
        let files = self.files.into_values().map(|file| file.apply(usual_newline));
        Ok(AppliedChange { files: files.collect::<Result<_, _>>()? })
    }

    fn file(&mut self, source: &Arc<Source>) -> &mut FileChange {
        self.files.entry(source.path.clone()).or_insert_with(|| FileChange {
            before: source.clone(),
            created: false,
            destination: Some(source.path.clone()),
            edits: Vec::new(),
        })
    }
}

impl FileChange {
    fn apply(mut self, usual_newline: &str) -> Result<AppliedFile, Overlap> {
        let old = self.before.text();
        let newline = if old.contains(['\n', '\r']) { self.before.newline() } else { usual_newline };
        self.edits.sort_by_key(|(range, _)| (range.start(), range.end()));
        self.edits.dedup_by(|a, b| a.0 == b.0 && !a.0.is_empty() && a.1.to_string() == b.1.to_string());

        let mut text = String::with_capacity(old.len() + 256);
        let (mut replaced, mut copies, mut done) = (Vec::new(), Vec::new(), TextSize::new(0));
        for (range, snippet) in &self.edits {
            if range.start() < done {
                return Err(Overlap { source: self.before, range: *range });
            }
            text.push_str(&old[TextRange::new(done, range.start())]);
            let start = text.text_len();
            snippet.render(newline, &mut text, &mut copies);
            replaced.push((*range, TextRange::new(start, text.text_len())));
            done = range.end();
        }
        text.push_str(&old[done.to_usize()..]);

        let storage = if self.created { Storage::default() } else { self.before.storage };
        let after = self.destination.map(|path| Arc::new(Source::stored_as(path, text, storage)));
        Ok(AppliedFile { before: (!self.created).then_some(self.before), after, replaced, copies })
    }
}

/// Where a stretch of the text after a change came from.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Provenance<'a> {
    /// It stayed in place, or replaced one word by another.
    Kept(TextSize),
    Copied(&'a FilePath, TextSize),
    Written,
}

impl AppliedFile {
    pub(crate) fn of(update: &FileUpdate) -> Self {
        let (mut old_done, mut new_done) = (TextSize::new(0), TextSize::new(0));
        let replaced = update.edits.iter().map(|edit| {
            let new = TextRange::at(new_done + (edit.range.start() - old_done), edit.text.text_len());
            (old_done, new_done) = (edit.range.end(), new.end());
            (edit.range, new)
        });
        Self {
            before: update.before.clone(),
            after: update.after.clone(),
            replaced: replaced.collect(),
            copies: Vec::new(),
        }
    }

    /// Where the character now at `at` stood before.
    pub(crate) fn provenance(&self, at: TextSize) -> Provenance<'_> {
        let index = self.replaced.partition_point(|(_, new)| new.start() <= at);
        let Some(&(old, new)) = self.replaced[..index].last() else { return Provenance::Kept(at) };
        if at >= new.end() {
            return Provenance::Kept(old.end() + (at - new.end()));
        }
        let copy = self.copies[..self.copies.partition_point(|copy| copy.to <= at)].last();
        match copy.filter(|copy| at < copy.to + copy.range.len()) {
            Some(copy) => Provenance::Copied(&copy.from, copy.range.start() + (at - copy.to)),
            None if at == new.start() && self.swaps_word(old, new) => Provenance::Kept(old.start()),
            None => Provenance::Written,
        }
    }

    /// What the last edit that starts at or before `at`, in the text afterwards, replaced.
    pub(crate) fn replaced_at(&self, at: TextSize) -> TextRange {
        self.replaced.iter().rfind(|it| it.1.start() <= at).map(|it| it.0).unwrap_or_default()
    }

    /// Whether its new text holds a copy of the character at `at` of the file `path`.
    pub(crate) fn has_copy_of(&self, path: &FilePath, at: TextSize) -> bool {
        self.copies.iter().any(|copy| copy.from == *path && copy.range.contains(at))
    }

    /// Whether the code's old scopes still fit, once they are shifted.
    pub(crate) fn only_swaps_words(&self) -> bool {
        self.before.as_ref().is_some_and(|it| !it.holds_embedded_code())
            && self.replaced.iter().all(|&(old, new)| self.swaps_word(old, new))
    }

    /// Whether the edit from `old` to `new` replaces one word by another.
    pub(crate) fn swaps_word(&self, old: TextRange, new: TextRange) -> bool {
        let is_word = |source: &Option<Arc<Source>>, range: TextRange| {
            !range.is_empty()
                && source
                    .as_ref()
                    .is_some_and(|it| it[range].chars().all(|it| super::is_word_char(it) || it == '$'))
        };
        is_word(&self.before, old) && is_word(&self.after, new)
    }

    /// Where the character that stood at `at` is now, if it stayed in place. Inside replaced text, the
    /// answer is the replacement, as an error.
    pub(crate) fn follow(&self, at: TextSize) -> Result<TextSize, TextRange> {
        let index = self.replaced.partition_point(|(old, _)| old.start() <= at);
        match self.replaced[..index].last() {
            None => Ok(at),
            Some(&(old, new)) if at >= old.end() => Ok(new.end() + (at - old.end())),
            Some(&(_, new)) => Err(new),
        }
    }

    pub(crate) fn edits(&self) -> impl Iterator<Item = TextEdit> {
        self.after.iter().flat_map(|after| {
            self.replaced.iter().map(|&(range, new)| TextEdit { range, text: after[new].to_owned() })
        })
    }
}

impl AppliedChange {
    pub(crate) fn of(updates: &[FileUpdate]) -> Self {
        Self { files: updates.iter().map(AppliedFile::of).collect() }
    }

    /// The file that was at `path` before the change.
    pub(crate) fn from(&self, path: &FilePath) -> Option<&AppliedFile> {
        self.files.iter().find(|file| file.before.as_ref().is_some_and(|before| before.path == *path))
    }

    /// The file that is at `path` after the change.
    pub(crate) fn to(&self, path: &FilePath) -> Option<&AppliedFile> {
        self.files.iter().find(|file| file.after.as_ref().is_some_and(|after| after.path == *path))
    }

    /// Where the character that stood at `at` is now: in place, in its only copy, or as what replaced it.
    /// `None` if it is gone.
    pub(crate) fn follow(&self, path: &FilePath, at: TextSize) -> Option<(FilePath, TextRange)> {
        let character = |at| TextRange::at(at, TextSize::new(1));
        let Some(file) = self.from(path) else { return Some((path.clone(), character(at))) };
        let after = file.after.as_ref()?.path.clone();
        let replacement = match file.follow(at) {
            Ok(now) => return Some((after, character(now))),
            Err(replacement) => replacement,
        };
        let mut copies = self.files.iter().flat_map(|file| {
            let of_it = file.copies.iter().filter(|copy| copy.from == *path && copy.range.contains(at));
            of_it.filter_map(|copy| Some((file.after.as_ref()?, copy.to + (at - copy.range.start()))))
        });
        match (copies.next(), copies.next()) {
            (Some((source, now)), None) => Some((source.path.clone(), character(now))),
            _ => (!replacement.is_empty()).then_some((after, replacement)),
        }
    }
}
