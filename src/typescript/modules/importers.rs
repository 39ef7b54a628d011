//! From a file to those that name it, without analysing the whole project.
//!
//! A specifier holds the last part of its file's path, or a name that settings give to the file.

use rayon::prelude::*;

use super::paths::{self, folder_of};
use crate::report::Refusal;
use crate::text::{FilePath, TextRange, is_word_char, offset, word_ranges};
use crate::typescript::scopes::Request;
use crate::typescript::syntax::names::may_end_with_line_comment;
use crate::typescript::{Module, Program};
use crate::workspace::{Excerpter, FileKind};

/// The files with a specifier such as `".."`.
const WORDLESS: Excerpter<'_> = Excerpter {
    kind: FileKind::TypeScript,
    words: &["import", "export", "require", "mock"],
    excerpts: |text, _| wordless_specifiers(text).map(|it| text[it].to_owned()).collect(),
};

/// A request, and the file that makes it.
pub(crate) struct Requester<'p> {
    pub(crate) module: &'p Module,
    pub(crate) request: &'p Request,
}

impl Program {
    /// The requests in the project that lead to one of `files`.
    pub(crate) fn requesters(&self, files: &[FilePath]) -> Result<Vec<Requester<'_>>, Refusal> {
        self.requesters_where(files, |_, _| true)
    }

    /// Only from the files in which `suits` accepts the text before and after the start of such a specifier.
    pub(crate) fn requesters_where(
        &self,
        files: &[FilePath],
        suits: impl Fn(&str, &str) -> bool + Sync,
    ) -> Result<Vec<Requester<'_>>, Refusal> {
        let mut found = Vec::new();
        for module in self.modules_for(&self.requesting_files(files, suits), |_| false)? {
            for request in &module.scopes.links.requests {
                let located =
                    self.locate_request(module.path(), request).filter(|it| files.contains(&it.path));
                found.extend(located.map(|_| Requester { module, request }));
            }
        }
        Ok(found)
    }

    /// The files of [`Self::requesters_where`], judging by their text.
    pub(crate) fn requesting_files(
        &self,
        files: &[FilePath],
        suits: impl Fn(&str, &str) -> bool + Sync,
    ) -> Vec<FilePath> {
        if files.is_empty() {
            return Vec::new();
        }
        let (words, mut inside) = self.specifier_words(files);
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        inside.sort();
        let mut wordless = if inside.is_empty() { Vec::new() } else { self.snapshot.excerpts(&WORDLESS) };
        wordless.retain(|(path, _)| inside.binary_search(path).is_ok());
        let leads_there = |path: &FilePath, specifier: &str| {
            let is_one = |it: &str| self.locate(path, it).is_some_and(|it| files.contains(&it.path));
            is_one(specifier) || specifier.contains('.') && is_one(&format!("./{specifier}"))
        };
        // A word such as `index` is common, and a specifier with it is rare.
        let spelled = self.snapshot.excerpts(&Excerpter {
            kind: FileKind::TypeScript,
            words: &words,
            excerpts: specifiers_with,
        });
        let spelled = spelled.into_par_iter().chain(wordless);
        let spelled = spelled.filter(|(path, specifiers)| specifiers.iter().any(|it| leads_there(path, it)));
        let mut candidates: Vec<_> = spelled.map(|(path, _)| path).collect();
        candidates.sort();
        candidates.dedup();
        let names_one = |path: &FilePath| {
            let Ok(source) = self.snapshot.read(path) else { return true };
            let is_request = |range: TextRange| {
                let (specifier, (before, after)) =
                    (&source[range], source.text().split_at(range.start().to_usize() - 1));
                suits(before, after) && leads_there(path, specifier)
            };
            words.iter().flat_map(|it| specifiers_around(source.text(), it)).any(is_request)
                || inside.binary_search(path).is_ok() && wordless_specifiers(source.text()).any(is_request)
        };
        candidates.into_par_iter().filter(names_one).collect()
    }

    /// One of these words is in each specifier of one of `files`, except in the files that come with them,
    /// which may say `.` or `..`.
    pub(crate) fn specifier_words(&self, files: &[FilePath]) -> (Vec<String>, Vec<FilePath>) {
        let (mut names, mut inside) = (Vec::new(), Vec::new());
        for file in files {
            let unsuffixed = self.without_suffix(file);
            let stem = paths::split_ending(unsuffixed.file_name()).0;
            names.push(stem.strip_suffix(".json").unwrap_or(stem).to_owned());
            let package = self.package_of(file);
            let entered = package
                .iter()
                .filter(|it| self.entry_of(&it.0).as_ref() == Some(file))
                .map(|it| it.0.clone());
            for folder in (stem == "index").then(|| folder_of(file)).into_iter().chain(entered) {
                names.push(folder.file_name().to_owned());
                inside.extend(self.snapshot.files_below(&folder).into_iter().filter(FilePath::is_typescript));
            }
            if let Some((folder, json)) = package {
                names.extend(json["name"].as_str().map(str::to_owned));
                names.extend(self.aliases_of(&folder).iter().cloned());
                names.extend(json["imports"].as_object().into_iter().flatten().map(|it| it.0.clone()));
            }
        }
        for config in self.all_configs() {
            for (pattern, mut targets) in config.aliases().filter(|it| !it.0.contains('*')) {
                if targets.any(|it| self.file_for(&it).is_some_and(|it| files.contains(&it))) {
                    names.push(pattern.clone());
                }
            }
        }
        let longest =
            |name: &String| name.split(|it| !is_word_char(it)).max_by_key(|it| it.len()).map(str::to_owned);
        let mut words: Vec<_> = names.iter().filter_map(longest).collect();
        // A file such as `$.ts`, or an alias such as `@`, has no word to look for.
        if names.iter().zip(&words).any(|(name, word)| word.is_empty() && !name.is_empty()) {
            inside.extend(self.files_mentioning(&["import", "export", "require"]));
        }
        words.sort();
        words.dedup();
        (words, inside)
    }
}

/// The strings in `text` that stand where a specifier can, without their quotes.
pub(crate) fn quoted_specifiers(text: &str) -> impl Iterator<Item = TextRange> {
    let mut quotes = memchr::memchr3_iter(b'"', b'\'', b'`', text.as_bytes()).peekable();
    std::iter::from_fn(move || Some((quotes.next()?, *quotes.peek()?)))
        .filter_map(|(start, end)| specifier_between(text, start, end))
}

fn specifiers_with(text: &str, words: &[&str]) -> Vec<String> {
    words.iter().flat_map(|it| specifiers_around(text, it)).map(|it| text[it].to_owned()).collect()
}

/// Whether the string after this text is only assigned, or goes to a method of strings or lists.
fn is_operand(before: &str) -> bool {
    let methods = [".split(", ".join(", ".includes(", ".indexOf(", ".startsWith(", ".endsWith(", "="];
    methods.iter().any(|it| before.trim_end_matches(' ').ends_with(it))
}

fn wordless_specifiers(text: &str) -> impl Iterator<Item = TextRange> {
    // Most strings start with a letter or end at once, and need no closer look.
    let (bytes, quotes) = (text.as_bytes(), b"\"'`");
    memchr::memchr3_iter(quotes[0], quotes[1], quotes[2], bytes).filter_map(move |start| {
        let length = bytes[start + 1..]
            .iter()
            .take_while(|it| it.is_ascii_punctuation() && !quotes.contains(it))
            .count();
        let end = start + 1 + length;
        (length > 0 && bytes.get(end) == Some(&bytes[start]) && !is_operand(&text[..start]))
            .then(|| specifier_between(text, start, end))?
    })
}

/// Those of [`quoted_specifiers`] that hold `word`.
fn specifiers_around<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = TextRange> {
    let (bytes, is_stop) = (text.as_bytes(), |it: &u8| matches!(it, b'"' | b'\'' | b'`' | b'\n'));
    // A minified line has the word many times between two stops, and is read only once.
    let mut end = 0;
    word_ranges(text, word).filter_map(move |hit| {
        let (before, after) = (&bytes[..hit.start().into()], &bytes[hit.end().into()..]);
        if before.len() < end {
            return None;
        }
        end = after.iter().position(is_stop).map_or(bytes.len(), |it| hit.end().to_usize() + it);
        let start = before.iter().rposition(is_stop).filter(|&it| bytes[it] != b'\n')?;
        bytes.get(end).filter(|&&it| it != b'\n').and_then(|_| specifier_between(text, start, end))
    })
}

/// `start` and `end` are those of two quotes with no other between them.
fn specifier_between(text: &str, start: usize, end: usize) -> Option<TextRange> {
    let before = text[..start].trim_end();
    let follows_request = before.ends_with(['(', '=', '/'])
        || ["from", "import", "module"].iter().any(|it| before.ends_with(it));
    ((follows_request || may_end_with_line_comment(&text[..start]))
        && start + 1 < end
        && !text[start..end].contains('\n'))
    .then(|| TextRange::new(offset(start + 1), offset(end)))
}
