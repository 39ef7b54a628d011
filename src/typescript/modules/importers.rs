//! From a file to those that name it, without analysing the whole project.
//!
//! A specifier holds the last part of its file's path, or a name that settings give to the file.

use rayon::prelude::*;

use super::Located;
use super::paths::{self, folder_of};
use crate::report::Refusal;
use crate::text::{FilePath, is_word_char, word_ranges};
use crate::typescript::scopes::Request;
use crate::typescript::{Module, Program};

/// A request, and the file that it leads to.
pub(crate) struct Requester<'p> {
    pub(crate) module: &'p Module,
    pub(crate) request: &'p Request,
    pub(crate) located: Located,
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
        let (words, mut candidates) = self.specifier_words(files);
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        candidates.extend(self.files_mentioning(&words));
        candidates.sort();
        candidates.dedup();
        let names_one = |path: &FilePath| {
            let Ok(source) = self.snapshot.read(path) else { return true };
            quoted_with(source.text(), &words).any(|(start, specifier)| {
                let (before, after) = source.text().split_at(start);
                let leads_there = |it: &str| self.locate(path, it).is_some_and(|it| files.contains(&it.path));
                suits(before, after)
                    && (leads_there(specifier)
                        || specifier.contains('.') && leads_there(&format!("./{specifier}")))
            })
        };
        let paths: Vec<_> = candidates.into_par_iter().filter(names_one).collect();
        let mut found = Vec::new();
        for module in self.modules_for(&paths, |_| false)? {
            for request in &module.scopes.links.requests {
                let located =
                    self.locate_request(module.path(), request).filter(|it| files.contains(&it.path));
                found.extend(located.map(|located| Requester { module, request, located }));
            }
        }
        Ok(found)
    }

    /// One of these words is in each specifier of one of `files`, except in the files that come with them,
    /// which may say `.` or `..`.
    pub(crate) fn specifier_words(&self, files: &[FilePath]) -> (Vec<String>, Vec<FilePath>) {
        let (mut names, mut inside) = (Vec::new(), Vec::new());
        for file in files {
            let stem = paths::split_ending(file.file_name()).0;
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
            if let Some((_, json)) = package {
                names.extend(json["name"].as_str().map(str::to_owned));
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

/// The strings in `text` that could be specifiers, and hold one of `words` or no word at all. Each with where
/// its quote stands.
fn quoted_with<'a>(text: &'a str, words: &'a [&str]) -> impl Iterator<Item = (usize, &'a str)> {
    let quotes: Vec<_> = memchr::memchr3_iter(b'"', b'\'', b'`', text.as_bytes()).collect();
    (1..quotes.len()).filter_map(move |index| {
        let (start, end) = (quotes[index - 1], quotes[index]);
        let before = text[..start].trim_end();
        let follows_request = before.ends_with(['(', '=', '/'])
            || ["from", "import", "module"].iter().any(|it| before.ends_with(it));
        let content = Some(&text[start + 1..end])
            .filter(|it| follows_request && !it.is_empty() && !it.contains('\n'))?;
        let has_word = words.iter().any(|it| word_ranges(content, it).next().is_some());
        (has_word || !content.contains(is_word_char)).then_some((start, content))
    })
}
