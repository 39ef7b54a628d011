//! Which files and definitions a sentence is likeliest to be about. An identifier outranks any everyday word.
//!
//! These are guesses by text, for a prompt. What a plan names is then looked up exactly.

use std::collections::BTreeMap;
use std::sync::Arc;

use dashmap::DashMap;
use rayon::prelude::*;

use super::Intent;
use super::listing::{self, Listed, is_test};
use super::paths::Paths;
use super::symbols::{files_mentioning, is_for_models};
use super::terms::{Form, Name, Terms, capitalised, parts_of};
use crate::text::{FilePath, TextRange, is_word_char};
use crate::workspace::{FileKind, Snapshot};

/// How many of the files that may define a name are parsed.
const MOST_FOR_AN_IDENTIFIER: usize = 150;
const MOST_FOR_A_WORD: usize = 4;
/// For the map of the rest: how many files are ranked again by their text, and how many of those are outlined.
const MOST_READ: usize = 1000;
const MOST_OUTLINED: usize = 40;

/// A file that the user names or points at, and a definition whose owner they name, outweigh all else.
const NAMED: f64 = 100.0;

pub(super) struct Ranking<'a> {
    snapshot: &'a Snapshot,
    pub(super) terms: Terms,
    scores: BTreeMap<FilePath, f64>,
    outlines: DashMap<FilePath, Arc<[Listed]>>,
}

pub(super) struct Found<'a> {
    pub(super) name: &'a Name,
    /// The likeliest first.
    pub(super) definitions: Vec<Listed>,
    /// Whether the first is likely to be meant.
    pub(super) is_sure: bool,
}

impl<'a> Ranking<'a> {
    pub(super) fn new(snapshot: &'a Snapshot, intent: &Intent) -> Self {
        let mut paths = Paths::of(snapshot);
        paths.0.retain(FilePath::is_code);
        let terms =
            Terms::of(&format!("{}\n{}", intent.text, intent.context.as_deref().unwrap_or_default()), &paths);
        let pointed_at = || intent.focus.iter().map(|focus| &focus.source).chain(&intent.files);
        let by_path = |path: &FilePath| {
            let is_named = pointed_at().any(|source| source.path == *path) || terms.holds(path);
            let folders = path
                .split(['/', '.'])
                .filter(|part| terms.parts.contains(part.to_lowercase().trim_end_matches('s')));
            let is_aside = is_test(path) || path.extension() == "pyi" || path.ends_with(".d.ts");
            NAMED * f64::from(is_named) + 6.0 * folders.count() as f64
                - 15.0 * f64::from(is_aside)
                - 0.1 * path.matches('/').count() as f64
        };
        let mut scores: BTreeMap<_, _> = paths.0.iter().map(|path| (path.clone(), by_path(path))).collect();
        for Name { own, form, .. } in terms.names.iter().filter(|name| name.form != Form::Phrase) {
            let (files, weight) = match form {
                Form::Identifier => (files_mentioning(snapshot, &[own]), 3.0),
                _ => (files_mentioning(snapshot, &[own, &capitalised(own), &own.to_uppercase()]), 0.5),
            };
            let rarity = (scores.len() as f64 / files.len().max(1) as f64).ln();
            files.iter().for_each(|file| _ = scores.get_mut(file).map(|score| *score += weight * rarity));
        }
        Self { snapshot, terms, scores, outlines: DashMap::new() }
    }

    /// For each name of the sentence. Only an identifier may have no definitions.
    pub(super) fn found(&self) -> Vec<Found<'_>> {
        let found = self.terms.names.par_iter().map(|name| self.definitions(name));
        found.filter(|found| found.name.form == Form::Identifier || !found.definitions.is_empty()).collect()
    }

    pub(super) fn best(&self, mut files: Vec<FilePath>, most: usize) -> Vec<FilePath> {
        files.sort_by(|a, b| self.score(b).total_cmp(&self.score(a)));
        files.truncate(most);
        files
    }

    pub(super) fn files_below(&self, folder: &FilePath) -> Vec<FilePath> {
        self.scores.keys().filter(|file| file.below(folder).is_some()).cloned().collect()
    }

    pub(super) fn outline(&self, path: &FilePath) -> Arc<[Listed]> {
        let known = self.outlines.get(path).map(|known| known.clone());
        known.unwrap_or_else(|| {
            let outline: Arc<[_]> =
                self.snapshot.read(path).map(|source| listing::of(&source)).unwrap_or_default().into();
            self.outlines.insert(path.clone(), outline.clone());
            outline
        })
    }

    /// How much of a name the sentence has.
    pub(super) fn likeness(&self, name: &str) -> usize {
        let is_said = self.terms.names.iter().any(|said| said.own == name);
        4 * usize::from(is_said)
            + parts_of(name).iter().filter(|part| self.terms.parts.contains(*part)).count()
    }

    /// The files that may have what the sentence describes without naming it. `share` is of the usual effort.
    pub(super) fn related(&self, share: usize) -> Vec<FilePath> {
        let files = self.best(self.scores.keys().cloned().collect(), MOST_READ / share);
        let words = self.terms.names.iter().filter(|name| name.form != Form::Phrase);
        let parts: Vec<_> = words.flat_map(|name| parts_of(&name.own)).collect();
        // The index finds whole words only, and `cart` may be a part of `cartTotal`.
        let read = files.into_par_iter().filter_map(|path| {
            let text = self.snapshot.read(&path).ok()?.text().to_lowercase();
            let hits =
                parts.iter().filter(|part| memchr::memmem::find(text.as_bytes(), part.as_bytes()).is_some());
            Some((self.score(&path) + hits.count() as f64, path))
        });
        let mut read = descending(read.collect());
        read.truncate(MOST_OUTLINED / share);
        let outlined = read.into_par_iter().map(|(score, path)| {
            let best = self.outline(&path).iter().map(|entry| self.likeness(entry.own_name())).max();
            (score + 3.0 * best.unwrap_or(0) as f64, path)
        });
        descending(outlined.collect()).into_iter().map(|(_, path)| path).collect()
    }

    fn score(&self, path: &FilePath) -> f64 {
        self.scores.get(path).copied().unwrap_or_default()
    }

    fn definitions<'n>(&self, name: &'n Name) -> Found<'n> {
        let (test, most): (fn(&str, TextRange) -> bool, _) = match name.form {
            Form::Identifier => (may_define, MOST_FOR_AN_IDENTIFIER),
            Form::Phrase => (may_define, MOST_FOR_A_WORD),
            Form::Word => (declares, MOST_FOR_A_WORD),
        };
        let word = [name.own.trim_matches('$')];
        let mut files = [FileKind::Python, FileKind::TypeScript]
            .map(|kind| self.snapshot.files_passing(kind, &word, test))
            .concat();
        files.retain(|file| is_for_models(self.snapshot, file));
        let is_rare = files.len() <= MOST_FOR_A_WORD;
        let outlines: Vec<_> = self.best(files, most).par_iter().map(|file| self.outline(file)).collect();
        let own = outlines.iter().flat_map(|outline| outline.iter());
        let own = own.filter(|entry| entry.own_name().trim_start_matches('#') == name.own);
        let scored = descending(own.map(|entry| (self.weight(name, entry), entry.clone())).collect());
        let is_singled_out = scored.first().is_some_and(|(score, _)| *score >= NAMED * 0.8);
        let is_sure = name.form == Form::Identifier || is_singled_out || is_rare && scored.len() <= 2;
        Found { name, definitions: scored.into_iter().map(|(_, entry)| entry).collect(), is_sure }
    }

    fn weight(&self, name: &Name, entry: &Listed) -> f64 {
        let owner = entry.owner().and_then(|owner| owner.rsplit('.').next());
        let is_owner_said = self
            .terms
            .names
            .iter()
            .any(|said| owner.is_some_and(|owner| said.own.eq_ignore_ascii_case(owner)));
        let is_as_qualified = !name.qualifiers.is_empty() && entry.is_under(&name.qualifiers);
        self.score(&entry.source.path)
            + NAMED * (2.0 * f64::from(is_as_qualified) + f64::from(is_owner_said))
            + owner.map_or(8.0, |owner| 4.0 * self.likeness(owner) as f64)
            - 20.0 * f64::from(entry.is_local)
    }
}

impl Terms {
    /// Whether the sentence names the file, or a folder around it.
    pub(super) fn holds(&self, file: &FilePath) -> bool {
        self.places.iter().flatten().any(|place| file == place || file.below(place).is_some())
    }
}

fn descending<T>(mut scored: Vec<(f64, T)>) -> Vec<(f64, T)> {
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored
}

/// The text of its line before a word and after it.
fn around(text: &str, word: TextRange) -> (&str, &str) {
    let (before, after) = (&text[..word.start().to_usize()], &text[word.end().to_usize()..]);
    let before = before.rsplit(['\n', '\r']).next().unwrap_or_default();
    (
        before.trim_end_matches(['#', '$']),
        after.split(['\n', '\r']).next().unwrap_or_default().trim_start_matches('$').trim(),
    )
}

/// Whether the word looks like the name of a function, a class or something at the top of a file.
fn declares(text: &str, word: TextRange) -> bool {
    const KEYWORDS: [&str; 7] = ["def", "class", "function", "type", "interface", "enum", "namespace"];
    let (before, after) = around(text, word);
    let is_only_keywords = before.chars().all(|letter| is_word_char(letter) || " \t*".contains(letter));
    let is_method = after.starts_with(['(', '<']) && after.ends_with(['{', '(', '}']);
    let is_outermost = !before.starts_with([' ', '\t']) && after.starts_with(['=', ':']);
    let last = before.trim_end_matches([' ', '\t', '*']).rsplit([' ', '\t']).next().unwrap_or_default();
    is_only_keywords && (KEYWORDS.contains(&last) || is_method || is_outermost)
}

/// Or like that of any member or variable.
fn may_define(text: &str, word: TextRange) -> bool {
    let (before, after) = around(text, word);
    let is_only_names = before.chars().all(|letter| is_word_char(letter) || " \t,{[".contains(letter));
    declares(text, word)
        || is_only_names
            && (after.is_empty() || after.starts_with(['=', ':', '?', '!', ',', ';', '<', '(', '}']))
}
