//! The paths that code puts together from pieces, and the folders that it lists.

use super::Relocation;
use super::mentions::Mention;
use crate::analysis::interrupt;
use crate::report::{Grade, Place};
use crate::text::{FilePath, HOLE, all_words, fits, mentions, word_ranges};
use crate::typescript::modules::paths::{self, folder_of};
use crate::workspace::{FileKind, Snapshot};

/// Stands for the project's root in a pattern that starts from the place of its own file.
pub(super) const ROOT: &str = "\0";

pub(super) struct ComputedPath {
    pub(super) place: Place,
    /// With a hole for each part that is not known.
    pub(super) pattern: String,
    pub(super) usage: Usage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    /// Only its ending tells that it is a path.
    Text,
    Path,
    Listing,
    /// The folders below are listed too.
    DeepListing,
}

/// The files that may compute the path of what moves. They lie beside it or quote a part of its path, and hold one of
/// `signs`, unless they quote its ending.
pub(super) fn readers(
    snapshot: &Snapshot,
    relocation: &Relocation,
    kind: FileKind,
    signs: &[&str],
) -> Vec<FilePath> {
    let from = &relocation.from;
    let words: Vec<_> =
        all_words(from).map(|word| &from[word]).filter(|word| *word != from.extension()).collect();
    let endings = [".py", ".js", ".ts", ".mjs", ".cjs"];
    let may_compute = |path: &FilePath| {
        interrupt::check();
        let Ok(source) = snapshot.read(path) else { return false };
        let text = source.text();
        let is_quoted = |word: &&str| {
            word_ranges(text, word).any(|hit| {
                let (before, after) = (&text[..hit.start().to_usize()], &text[hit.end().to_usize()..]);
                let line = before.rsplit('\n').next().unwrap_or_default().trim_start();
                let is_import = ["import ", "export * ", "export {", "} from "]
                    .iter()
                    .any(|start| line.starts_with(start));
                !is_import
                    && before.ends_with(['"', '\'', '`', '/'])
                    && after.starts_with(['"', '\'', '`', '/', '.'])
            })
        };
        let lists_own_folder =
            || folder_of(from).below(&folder_of(path)).is_some() || path.parent() == from.parent();
        let has_sign = || signs.iter().any(|sign| mentions(text, sign));
        match words.iter().any(is_quoted) {
            true => has_sign() || endings.iter().any(|ending| text.contains(ending)),
            false => {
                lists_own_folder()
                    && ["__file__", "__dirname", "dirname", "url"].iter().any(|own| mentions(text, own))
                    && has_sign()
            }
        }
    };
    let mut files =
        snapshot.files_mentioning(kind, &[&words[..], &["__file__", "__dirname", "meta"]].concat());
    files.retain(may_compute);
    files
}

/// Adds a question for each of `computed` that may lead to one of `files`, where `known` has none.
pub(super) fn add_lost(
    computed: impl Iterator<Item = ComputedPath>,
    relocation: &Relocation,
    files: &[FilePath],
    known: &mut Vec<Mention>,
) {
    for path in computed {
        if let Some(lost) =
            path.lost(relocation, files).filter(|_| !known.iter().any(|known| known.overlaps(&path.place)))
        {
            let reason = match path.usage {
                Usage::Text | Usage::Path => {
                    format!("the path that is put together here may be that of {lost}")
                }
                Usage::Listing | Usage::DeepListing => {
                    format!("this lists {lost}, which would have another path")
                }
            };
            known.push(Mention { place: path.place, new: None, grade: Grade::Uncertain(reason) });
        }
    }
}

impl ComputedPath {
    fn lost<'f>(&self, relocation: &'f Relocation, files: &'f [FilePath]) -> Option<&'f FilePath> {
        let (from, reader) = (&relocation.from, &self.place.source.path);
        let normal = paths::joined("", self.pattern.trim_start_matches('/'));
        let anchored = normal.strip_prefix(ROOT).map(|rest| rest.trim_start_matches('/'));
        // Code that moves and reads its own place is asked about for that.
        if anchored.is_some() && relocation.moved(reader).is_some() {
            return None;
        }
        // Without a known start, only the end of a path can be compared.
        let is_vague = |part: &&str| *part == ".." || part.chars().all(|letter| letter == HOLE);
        let loose = normal.split('/').skip_while(is_vague).collect::<Vec<_>>().join("/");
        let pattern = anchored.unwrap_or(&loose);
        let leads_to = |path: &str| match anchored {
            Some(_) => fits(pattern, path),
            None => !pattern.is_empty() && tails(path).any(|tail| fits(pattern, tail)),
        };
        if matches!(self.usage, Usage::Listing | Usage::DeepListing) {
            let is_deep = self.usage == Usage::DeepListing;
            let mut above = std::iter::successors(from.parent(), FilePath::parent).take(if is_deep {
                usize::MAX
            } else {
                1
            });
            let keeps_it = |folder: &FilePath| {
                is_deep
                    && relocation.to.below(folder).is_some()
                    && relocation.to.file_name() == from.file_name()
            };
            if above.any(|folder| leads_to(&folder) && !keeps_it(&folder)) {
                return Some(from);
            }
        }
        // `HERE / name` is how code finds the data beside it, and `f"{name}.py"` is any file.
        let own_name = if relocation.is_folder { from.file_name() } else { from.stem() };
        let names = [
            own_name,
            from.parent().map_or("", |folder| &from[folder.len() - folder.file_name().len()..folder.len()]),
        ];
        let is_spelled = |name: &&str| !name.is_empty() && mentions(pattern, name);
        let is_specific = match anchored {
            Some(_) => !pattern.strip_suffix(HOLE).is_some_and(|folder| reader.starts_with(folder)),
            None => {
                names[..if relocation.is_folder { 1 } else { 2 }].iter().any(is_spelled)
                    || is_affix(pattern, own_name)
            }
        };
        let is_lost = |file: &&FilePath| {
            let (stem, ending) = paths::split_ending(file);
            let compiled = format!("{stem}{}", paths::compiled_ending(ending));
            let has_ending = |path: &str| {
                path.rsplit_once('.').is_some_and(|(_, ending)| pattern.ends_with(&format!(".{ending}")))
            };
            let spellings =
                [file.as_str(), &compiled].into_iter().chain(pattern.contains('/').then_some(stem));
            spellings.filter(|path| self.usage != Usage::Text || has_ending(path)).any(leads_to)
        };
        let folder = relocation.is_folder.then_some(from);
        folder.into_iter().chain(files).filter(|_| is_specific).find(is_lost)
    }
}

/// Whether the last part of `pattern` spells the start or the end of `name`, as `job_*.py` does.
fn is_affix(pattern: &str, name: &str) -> bool {
    let last = pattern.rsplit('/').next().unwrap_or(pattern);
    let stem = last.rsplit_once('.').map_or(last, |(stem, _)| stem);
    stem.contains(char::is_alphanumeric) && fits(stem, name)
}

/// The path, and the same from each folder in it.
fn tails(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| Some(path.split_once('/')?.1))
}
