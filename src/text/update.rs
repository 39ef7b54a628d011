//! The steps of a plan so far: maps positions through them, and sums them up file by file.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use similar::{Algorithm, DiffTag};

use super::{
    AppliedChange, AppliedFile, Change, FilePath, Provenance, Source, TextEdit, TextLen, TextRange, TextSize,
};

#[derive(Default)]
pub(crate) struct History {
    steps: Vec<AppliedChange>,
}

/// What a whole plan does to one file.
#[derive(Clone, Debug)]
pub(crate) struct FileUpdate {
    /// `None` for a created file.
    pub(crate) before: Option<Arc<Source>>,
    /// `None` for a deleted file. It has another path if the file moved.
    pub(crate) after: Option<Arc<Source>>,
    /// Sorted and disjoint. They turn the text before (or no text) into the text after.
    pub(crate) edits: Vec<TextEdit>,
}

impl History {
    pub(crate) fn push(&mut self, step: AppliedChange) {
        self.steps.push(step);
    }

    pub(crate) fn steps(&self) -> &[AppliedChange] {
        &self.steps
    }

    /// The path that the file now at `path` had before the plan; `None` if the plan created it.
    pub(crate) fn original_path(&self, path: &FilePath) -> Option<FilePath> {
        self.steps.iter().rev().try_fold(path.clone(), |path, step| match step.to(&path) {
            Some(file) => Some(file.before.as_ref()?.path.clone()),
            None => Some(path),
        })
    }

    /// Where the text that `range` held before the plan is now. `None` if an end of it is gone, or if it
    /// was torn apart.
    pub(crate) fn follow(&self, path: &FilePath, range: TextRange) -> Option<(FilePath, TextRange)> {
        self.follow_since(0, path, range)
    }

    /// The same for a range as it was after so many steps.
    pub(crate) fn follow_since(
        &self,
        steps: usize,
        path: &FilePath,
        range: TextRange,
    ) -> Option<(FilePath, TextRange)> {
        self.steps[steps..].iter().try_fold((path.clone(), range), |(path, range), step| {
            let (now, first) = step.follow(&path, range.start())?;
            if range.is_empty() {
                return Some((now, TextRange::empty(first.start())));
            }
            let (same, last) = step.follow(&path, range.end() - TextSize::new(1))?;
            (same == now && first.start() < last.end()).then(|| (now, first.cover(last)))
        })
    }

    /// Where the character now at `at` stood before the plan; `None` if a step wrote it.
    pub(crate) fn trace_back(&self, path: &FilePath, at: TextSize) -> Option<(FilePath, TextSize)> {
        self.steps.iter().rev().try_fold((path.clone(), at), |(path, at), step| {
            let Some(file) = step.to(&path) else { return Some((path, at)) };
            match file.provenance(at) {
                Provenance::Kept(was) => Some((file.before.as_ref()?.path.clone(), was)),
                Provenance::Copied(from, was) => Some((from.clone(), was)),
                Provenance::Written => None,
            }
        })
    }

    /// Each file that differs from what it was before the plan, by path.
    pub(crate) fn updates(&self) -> Vec<FileUpdate> {
        let mut lives: Vec<Vec<&AppliedFile>> = Vec::new();
        // The life that each path is now the end of.
        let mut ends = FxHashMap::default();
        for step in &self.steps {
            let continued: Vec<_> =
                step.files.iter().map(|file| ends.remove(&file.before.as_ref()?.path)).collect();
            for (file, index) in step.files.iter().zip(continued) {
                let index = index.unwrap_or(lives.len());
                lives.resize_with(lives.len().max(index + 1), Vec::new);
                lives[index].push(file);
                ends.extend(file.after.as_ref().map(|after| (&after.path, index)));
            }
        }
        let mut updates: Vec<_> = lives.iter().filter_map(|life| FileUpdate::of(life)).collect();
        updates.sort_by(|a, b| a.path().cmp(&b.path()));
        updates
    }
}

impl FileUpdate {
    /// Its edits replace whole lines.
    pub(crate) fn between(before: Option<Arc<Source>>, after: Option<Arc<Source>>) -> Self {
        let edits =
            after.as_ref().map(|new| line_edits(before.as_deref().map_or("", Source::text), new.text()));
        Self { before, after, edits: edits.unwrap_or_default() }
    }

    /// This update, and then `edits` to its result. They are sorted and disjoint.
    pub(crate) fn followed_by(&self, edits: Vec<TextEdit>) -> Option<Self> {
        let (after, mut change) = (self.after.as_ref()?, Change::default());
        edits.into_iter().for_each(|edit| change.replace(after, edit.range, edit.text));
        Self::of(&[&AppliedFile::of(self), change.apply().ok()?.files.first()?])
    }

    /// The path afterwards, or that of a deleted file.
    pub(crate) fn path(&self) -> Option<&FilePath> {
        self.after.as_ref().or(self.before.as_ref()).map(|source| &source.path)
    }

    fn of(life: &[&AppliedFile]) -> Option<Self> {
        let (before, after) = (life.first()?.before.clone(), life.last()?.after.clone());
        let edits = match (&before, &after, life) {
            (None, None, _) => return None,
            (Some(old), Some(new), _) if old.path == new.path && old.text() == new.text() => return None,
            (_, None, _) => Vec::new(),
            (_, _, [only]) => only.edits().collect(),
            (_, Some(new), _) => net_edits(before.as_ref().map_or("", |old| old.text()), new.text(), life),
        };
        Some(Self { before, after, edits })
    }
}

pub(crate) fn line_edits(old: &str, new: &str) -> Vec<TextEdit> {
    let [old, new] = [old, new].map(|it| it.split_inclusive('\n').collect::<Vec<_>>());
    let (mut edits, mut done) = (Vec::new(), TextSize::new(0));
    for operation in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
        let range = TextRange::at(done, old[operation.old_range()].iter().map(|it| it.text_len()).sum());
        if operation.tag() != DiffTag::Equal {
            edits.push(TextEdit { range, text: new[operation.new_range()].concat() });
        }
        done = range.end();
    }
    edits
}

/// The edits between the stretches of `old` that no step touched.
fn net_edits(old: &str, new: &str, life: &[&AppliedFile]) -> Vec<TextEdit> {
    // Each untouched stretch: its start in `old`, and where it is now.
    let mut kept = vec![(TextSize::new(0), TextRange::up_to(old.text_len()))];
    for file in life {
        let mut next = Vec::new();
        for (was, now) in kept {
            let mut start = now.start();
            let cuts = file.replaced.iter().map(|&(cut, _)| cut).filter(|cut| cut.intersect(now).is_some());
            for cut in cuts.chain([TextRange::empty(now.end())]) {
                if let (true, Ok(moved)) = (start < cut.start(), file.follow(start)) {
                    next.push((was + (start - now.start()), TextRange::at(moved, cut.start() - start)));
                }
                start = start.max(cut.end());
            }
        }
        kept = next;
    }
    kept.push((old.text_len(), TextRange::empty(new.text_len())));

    let (mut edits, mut old_done, mut new_done) = (Vec::new(), TextSize::new(0), TextSize::new(0));
    for (was, now) in kept {
        let (range, text) = (TextRange::new(old_done, was), &new[TextRange::new(new_done, now.start())]);
        if old[range] != *text {
            edits.push(TextEdit { range, text: text.to_owned() });
        }
        (old_done, new_done) = (was + now.len(), now.end());
    }
    edits
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::text::{Change, Snippet, offset};

    fn range(start: usize, end: usize) -> TextRange {
        TextRange::new(offset(start), offset(end))
    }

    #[test]
    fn a_position_follows_text_that_moves_and_traces_back() {
        let source = Arc::new(Source::new(FilePath::new("a.py"), "one two three".to_owned()));
        let mut change = Change::default();
        change.delete(&source, range(4, 8));
        change.insert(&source, offset(0), Snippet::copy(&source, range(4, 8), &[]));
        let mut history = History::default();
        history.push(change.apply().unwrap());
        assert_eq!(history.follow(&source.path, range(4, 7)), Some((source.path.clone(), range(0, 3))));
        assert_eq!(history.trace_back(&source.path, offset(4)), Some((source.path.clone(), offset(0))));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_net_edits_give_the_final_text(
            steps in prop::collection::vec((0..20usize, 0..4usize, "[x-z]{0,3}"), 1..6),
        ) {
            let original = "abcdefghijklmnop";
            let mut source = Arc::new(Source::new(FilePath::new("a.py"), original.to_owned()));
            let mut history = History::default();
            for (start, length, text) in steps {
                let (mut change, end) = (Change::default(), source.text().len());
                change.replace(&source, range(start.min(end), (start + length).min(end)), text);
                let applied = change.apply().unwrap();
                source = applied.files[0].after.clone().unwrap();
                history.push(applied);
            }
            let mut text = original.to_owned();
            for edit in history.updates().iter().flat_map(|update| &update.edits).rev() {
                text.replace_range(edit.range.to_std_range(), &edit.text);
            }
            prop_assert_eq!(text, source.text());
        }
    }
}
