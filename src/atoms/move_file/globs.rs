//! Patterns of paths that find a file before a move, and not after it.

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::Relocation;
use super::spelled_paths::Format;
use crate::text::{FilePath, Source, TextRange, all_words, is_word_char, offset};
use crate::typescript::modules::paths::{self, folder_of};

/// One of these is in each pattern that tells the old path from the new.
pub(super) fn words(relocation: &Relocation) -> Vec<&str> {
    let Relocation { from, to, is_folder } = relocation;
    // The folders that both paths start with tell nothing, but for the last, if the depth below it changes.
    let shared = from.split('/').zip(to.split('/')).take_while(|(old, new)| old == new).count();
    let parts =
        from.split('/').skip(if from.parent() == to.parent() { shared } else { shared.saturating_sub(1) });
    let mut words: Vec<_> = parts.flat_map(|part| all_words(part).map(|it| &part[it])).collect();
    let name = from.file_name();
    if name != to.file_name() {
        // `test_*` and `*Controller`.
        let halves = name.char_indices().skip(1).map(|(at, _)| name.split_at(at));
        let edges = halves.flat_map(|(start, end)| {
            [start.rsplit(|it| !is_word_char(it)).next(), end.split(|it| !is_word_char(it)).next()]
        });
        words.extend(edges.flatten().filter(|it| it.len() > 1));
    }
    let keeps_ending = !is_folder && from.parent() == to.parent() && from.extension() == to.extension();
    words.retain(|it| !(keeps_ending && *it == from.extension()));
    words.sort_unstable();
    words.dedup();
    words
}

/// The patterns in `source` that lose one of `files`, each with that file.
pub(super) fn losing<'f>(
    source: &Source,
    format: Format,
    relocation: &'f Relocation,
    files: &'f [FilePath],
) -> Vec<(TextRange, &'f FilePath)> {
    let folder = folder_of(&source.path);
    let new_folder = folder_of(&relocation.place_of(&source.path));
    // A workspace lists its members by a pattern of folders.
    let moved_folder = relocation.is_folder.then_some(&relocation.from);
    let lost = |range: TextRange| {
        let pattern = source[range].trim_start_matches('!');
        // Its literal parts rule most patterns out before one is compiled.
        let plain = pattern.split(['{', '(', '[']).next().unwrap_or_default();
        let literals = || {
            plain
                .split('/')
                .filter(|it| !it.starts_with('$'))
                .flat_map(|it| it.split(['*', '?', '.', '+', '@', '!']))
        };
        let files: Vec<_> =
            files.iter().chain(moved_folder).filter(|file| literals().all(|it| file.contains(it))).collect();
        files.first()?;
        // Nothing says from where it is matched: from any folder, or from that of its file.
        let tail = pattern.split('/').skip_while(|it| matches!(*it, "" | "." | "..") || it.starts_with('$'));
        let anywhere = matcher(&FilePath::new(&format!("**/{}", tail.collect::<Vec<_>>().join("/"))))?;
        let is_anchored = format == Format::Code || pattern.contains('/');
        let from = |folder: &FilePath| matcher(&paths::joined(folder, pattern.trim_start_matches('/')));
        let beside = is_anchored.then(|| Some((from(&folder)?, from(&new_folder)?))).flatten();
        let is_lost = |file: &&FilePath| {
            let loses = |old: &Gitignore, new: &Gitignore| {
                old.matched(file.as_str(), false).is_ignore()
                    && !new.matched(relocation.place_of(file).as_str(), false).is_ignore()
            };
            loses(&anywhere, &anywhere)
                || beside.as_ref().is_some_and(|(old, new)| **file != source.path && loses(old, new))
        };
        Some((range, files.into_iter().find(is_lost)?))
    };
    patterns(source.text()).into_iter().filter_map(lost).collect()
}

/// The runs of text around a `*` that look like a path, and say more than "anything".
fn patterns(text: &str) -> Vec<TextRange> {
    let is_part = |it: char| !it.is_whitespace() && !"\"'`=;:<>\\".contains(it);
    let mut found: Vec<TextRange> = Vec::new();
    let mut done = 0;
    for star in memchr::memchr_iter(b'*', text.as_bytes()) {
        if star < done {
            continue;
        }
        let start = text[..star].trim_end_matches(is_part).len();
        done = text.len() - text[star..].trim_start_matches(is_part).len();
        let run = &text[start..done];
        // What a variable or a list adds in front of it and behind.
        let lead = run[..star - start]
            .rfind(['}', ')', '['])
            .filter(|_| run.starts_with(['$', '{', '[']))
            .map_or(0, |it| it + 1);
        let run = run[lead..].trim_end_matches([',', ']']);
        let is_quoted = text[..start].ends_with(['"', '\'', '`']);
        let is_path = run.contains('/') || run.contains('.') && (is_quoted || !run.contains('('));
        // `{.*}` is a route's regular expression; the braces of a pattern hold alternatives.
        let is_route = run
            .split('{')
            .skip(1)
            .filter_map(|it| it.split_once('}'))
            .any(|(it, _)| it.contains('*') && !it.contains(','));
        if is_path && !is_route && run.contains(char::is_alphanumeric) {
            found.push(TextRange::at(offset(start + lead), offset(run.len())));
        }
    }
    found
}

/// For paths from the root. The groups of extended patterns, such as `+(a|b)`, match anything here.
fn matcher(pattern: &FilePath) -> Option<Gitignore> {
    let plain = match pattern.split_once('(') {
        Some((start, _)) if start.ends_with(['+', '@', '?', '*', '!']) => {
            format!("{}*", start.trim_end_matches(['+', '@', '?', '*', '!']))
        }
        _ => pattern.to_string(),
    };
    GitignoreBuilder::new("").add_line(None, &format!("/{plain}")).ok()?.build().ok()
}
