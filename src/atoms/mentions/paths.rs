//! Which mentions in text spell a module's path, with dots or slashes, and how its new path is spelled there.

use super::{Hit, Setting};
use crate::report::Place;
use crate::text::{FilePath, TextLen, TextRange, all_words, is_word_char};
use crate::workspace::Snapshot;

pub(in crate::atoms) struct ModulePath {
    path: FilePath,
    /// Without the file's ending. A package's file stands for its folder.
    parts: Vec<String>,
    ending: String,
    /// The most parts at its end that another file or folder has too.
    shared: usize,
}

/// A tail of the path, as some text spells it.
struct Spelled {
    range: TextRange,
    count: usize,
    separator: char,
    /// After `./` or an alias, from which another folder cannot be told.
    is_anchored: bool,
}

impl ModulePath {
    pub(in crate::atoms) fn of(snapshot: &Snapshot, path: &FilePath) -> Self {
        let (parts, ending) = split(path, snapshot.is_folder(path));
        let word = parts.last().cloned().unwrap_or_default();
        let others = snapshot
            .files_below(&FilePath::default())
            .into_iter()
            .filter(|other| other.contains(&*word) && other != path);
        let alike = others
            .filter(|other| other.below(path).is_none())
            .map(|other| split(&other, false).0)
            .flat_map(|other| {
                let ends = (1..=other.len()).filter(|&end| other[..end] != parts[..]);
                ends.map(|end| {
                    other[..end]
                        .iter()
                        .rev()
                        .zip(parts.iter().rev())
                        .take_while(|(one, own)| one == own)
                        .count()
                })
                .max()
            });
        Self { path: path.clone(), shared: alike.max().unwrap_or(0), parts, ending }
    }

    /// One that every mention holds.
    pub(in crate::atoms) fn word(&self) -> &str {
        let last = self.parts.last().map_or("", String::as_str);
        all_words(last).last().map_or(last, |range| &last[range])
    }

    pub(in crate::atoms) fn is_spelled(&self, hit: &Hit) -> bool {
        self.spelled(hit).is_some()
    }

    pub(super) fn respelled(&self, hit: &Hit, to: &FilePath) -> Option<(Place, String)> {
        let Spelled { mut range, count, separator, is_anchored } = self.spelled(hit)?;
        let (parts, ending) =
            split(to, self.ending.is_empty() && !matches!(self.path.stem(), "__init__" | "index"));
        let left_out = self.parts.len() - count;
        let shared = self.parts[..left_out]
            .iter()
            .zip(&parts[..parts.len() - 1])
            .take_while(|(old, new)| old == new)
            .count();
        let is_module = count == 1
            && self.path.is_python()
            && (self.ending.is_empty() || !hit.around().1.starts_with(&self.ending));
        let mut text = parts[shared..].join(&if is_module { '.' } else { separator }.to_string());
        if !self.ending.is_empty() && hit.around().1.starts_with(&self.ending) {
            range = range.cover_offset(range.end() + self.ending.text_len());
            text.push_str(if ending.is_empty() { &to[parts.join("/").len()..] } else { &ending });
        }
        (shared == left_out || !is_anchored).then(|| (Place::new(&hit.source, range), text))
    }

    /// The same where the path only leads to some of `names`: `a.b.name`, `a.b:name` or `from a.b import name`.
    pub(super) fn before_names(&self, hit: &Hit, to: &FilePath, names: &[&str]) -> Option<(Place, String)> {
        let (before, after) = hit.around();
        let after =
            after.strip_prefix(&*self.ending).filter(|rest| !rest.starts_with(is_word_char)).unwrap_or(after);
        let listed = match (
            after.strip_prefix(" import "),
            before.split_once("import {").and_then(|(_, rest)| rest.split_once('}')),
        ) {
            (Some(list), _) => list.split(['`', '#', ';']).next()?,
            (_, Some((list, _))) => list,
            _ => after
                .strip_prefix(['.', ':', '#'])?
                .trim_start_matches(':')
                .split(|letter| !is_word_char(letter))
                .next()?,
        };
        listed.split(',').all(|name| names.contains(&name.trim())).then(|| self.respelled(hit, to))?
    }

    fn spelled(&self, hit: &Hit) -> Option<Spelled> {
        let (line, after) = hit.around();
        let last = self.parts.last()?;
        let whole = format!("{line}{}", &hit.source[hit.range]);
        let (mut before, mut count) = (whole.strip_suffix(last.as_str())?, 1);
        let separator = if before.ends_with('.') { '.' } else { '/' };
        for part in self.parts.iter().rev().skip(1) {
            let Some(rest) = before.strip_suffix(separator).and_then(|rest| rest.strip_suffix(part.as_str()))
            else {
                break;
            };
            (before, count) = (rest, count + 1);
        }
        let is_part = |letter: char| is_word_char(letter) || letter == '-';
        let has_ending = !self.ending.is_empty()
            && after.strip_prefix(&*self.ending).is_some_and(|rest| !rest.starts_with(is_word_char));
        let goes_on = after.strip_prefix(['.', '/', ':']).is_some_and(|rest| rest.starts_with(is_word_char));
        let is_whole = count == self.parts.len();
        let is_imported = ["import ", "from ", "-m "].iter().any(|lead| before.ends_with(lead));
        // `cart.total` may be an object's, and `cart.css` is another file.
        let is_path = has_ending
            || count > 1 && (separator == '.' || !after.starts_with('.') || !goes_on)
            || is_whole
                && self.path.is_python()
                && (is_imported && hit.source.is_example(hit.range)
                    || goes_on
                        && hit.setting != Setting::String
                        && (after.starts_with(':') || before.ends_with('`')));
        let is_longer = before.ends_with(is_part)
            || before.strip_suffix(['.', '/']).is_some_and(|rest| rest.ends_with(is_part));
        let range = TextRange::new(hit.range.end() - whole[before.len()..].text_len(), hit.range.end());
        (is_path && !is_longer && !after.starts_with('-') && (count > self.shared || is_whole))
            .then_some(Spelled { range, count, separator, is_anchored: before.ends_with(['.', '/']) })
    }
}

fn split(path: &FilePath, is_folder: bool) -> (Vec<String>, String) {
    let mut parts: Vec<_> = path.split('/').map(str::to_owned).collect();
    if is_folder || path.extension().is_empty() {
        return (parts, String::new());
    }
    parts.pop();
    if path.is_code() && matches!(path.stem(), "__init__" | "index") && !parts.is_empty() {
        return (parts, String::new());
    }
    parts.push(path.stem().to_owned());
    (parts, format!(".{}", path.extension()))
}
