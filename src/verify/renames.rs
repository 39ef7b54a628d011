//! What a change calls things afterwards, so that tests, diagnostics and results can be compared across it.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use similar::{Algorithm, DiffOp};

use crate::plan::{Action, Plan};
use crate::text::{FilePath, FileUpdate, is_word_char};

#[derive(Default)]
pub(super) struct Renames {
    /// Each name that the plan renames, with what it ends up as.
    pub(super) names: BTreeMap<String, String>,
    files: BTreeMap<FilePath, FilePath>,
    /// Each word that an edit replaces by another. In a diff, that is all there is to tell of a rename.
    swaps: FxHashSet<(String, String)>,
}

impl Renames {
    pub(super) fn new(plan: Option<&Plan>, updates: &[FileUpdate]) -> Self {
        let mut renames = Self::default();
        for step in plan.and_then(|it| it.validated_steps().ok()).unwrap_or_default() {
            if let Action::RenameSymbol(rename) = &step.action {
                let [old, new] =
                    [&rename.old_name, &rename.new_name].map(|it| words(it).last().unwrap_or_default());
                renames.names.values_mut().filter(|it| *it == old).for_each(|it| new.clone_into(it));
                renames.names.entry(old.to_owned()).or_insert_with(|| new.to_owned());
            }
        }
        for update in updates {
            let Some((old, new)) = update.before.as_ref().zip(update.after.as_ref()) else { continue };
            if old.path != new.path {
                renames.files.insert(old.path.clone(), new.path.clone());
                renames.add_swaps(&old.path, &new.path);
            }
            update.edits.iter().for_each(|edit| renames.add_swaps(&old[edit.range], &edit.text));
        }
        renames
    }

    pub(super) fn path<'a>(&'a self, old: &'a str) -> &'a str {
        self.files.get(old).map_or(old, FilePath::as_str)
    }

    /// With the plan's new name for each old one. Texts from both sides can be compared in this form.
    pub(super) fn applied_to(&self, text: &str) -> String {
        let pieces = text.split_inclusive(|it| !is_word_char(it)).flat_map(|piece| {
            let word = piece.trim_end_matches(|it| !is_word_char(it));
            [self.names.get(word).map_or(word, String::as_str), &piece[word.len()..]]
        });
        pieces.collect()
    }

    /// Whether the texts differ only in words that the change has swapped somewhere.
    pub(super) fn may_become(&self, old: &str, new: &str) -> bool {
        words(old).count() == words(new).count()
            && words(old).zip(words(new)).all(|(old, new)| {
                old == new
                    || self.names.get(old).is_some_and(|it| it == new)
                    || self.swaps.contains(&(old.to_owned(), new.to_owned()))
            })
    }

    fn add_swaps(&mut self, old: &str, new: &str) {
        let [old, new] = [old, new].map(|it| words(it).collect::<Vec<_>>());
        for operation in similar::capture_diff_slices(Algorithm::Myers, &old, &new) {
            if matches!(operation, DiffOp::Replace { old_len, new_len, .. } if old_len == new_len) {
                let pairs = old[operation.old_range()].iter().zip(&new[operation.new_range()]);
                self.swaps.extend(pairs.map(|(old, new)| ((*old).to_owned(), (*new).to_owned())));
            }
        }
    }
}

pub(super) fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it| !is_word_char(it)).filter(|it| !it.is_empty())
}
