//! The places where a text and its formatted form differ.

use std::ops::Range;

use similar::{Algorithm, DiffTag};

use crate::text::{TextEdit, TextLen, TextRange, TextSize, is_word_char};

/// Whole lines, with what the formatter has for them. Each can be taken without the others.
pub(super) fn between(text: &str, formatted: &str) -> Vec<TextEdit> {
    let [old, new] = [text, formatted].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let mut hunks = Vec::<(Range<usize>, Range<usize>)>::new();
    let depth = |lines: &[&str]| -> isize {
        lines
            .iter()
            .map(|line| {
                line.matches(['(', '[', '{']).count() as isize
                    - line.matches([')', ']', '}']).count() as isize
            })
            .sum()
    };
    for (lines, replacement) in differences(&old, &new, |line| line.trim_end_matches(['\r', '\n'])) {
        match hunks.last_mut() {
            // It has opened a bracket that a later one closes.
            Some((open, opened)) if depth(&old[open.clone()]) != depth(&new[opened.clone()]) => {
                (open.end, opened.end) = (lines.end, replacement.end);
            }
            _ => hunks.push((lines, replacement)),
        }
    }
    edits(&old, &new, hunks)
}

/// The least edits that turn `text` into `formatted`. They leave every word alone, so an editor can still tell which edit
/// is that of an uncertain site.
pub(crate) fn token_edits(text: &str, formatted: &str) -> Vec<TextEdit> {
    between(text, formatted).iter().flat_map(|hunk| refined(text, hunk)).collect()
}

pub(super) fn refined(text: &str, hunk: &TextEdit) -> Vec<TextEdit> {
    let (old, new) = (tokens(&text[hunk.range]), tokens(&hunk.text));
    let found = edits(&old, &new, differences(&old, &new, |token| token.trim_start_matches('\r')));
    found.into_iter().map(|edit| TextEdit { range: edit.range + hunk.range.start(), ..edit }).collect()
}

/// Words, runs of white space, and single marks.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    while let Some(first) = text.chars().next() {
        let rest = match first {
            _ if first.is_whitespace() => text.trim_start(),
            _ if is_word_char(first) => text.trim_start_matches(is_word_char),
            _ => &text[first.len_utf8()..],
        };
        found.push(&text[..text.len() - rest.len()]);
        text = rest;
    }
    found
}

/// No two of them touch.
fn differences(old: &[&str], new: &[&str], key: fn(&str) -> &str) -> Vec<(Range<usize>, Range<usize>)> {
    let [old_keys, new_keys] = [old, new].map(|parts| parts.iter().map(|part| key(part)).collect::<Vec<_>>());
    let operations = similar::capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys);
    let (mut found, mut old_done, mut new_done) = (Vec::new(), 0, 0);
    let equal = operations.iter().filter(|operation| operation.tag() == DiffTag::Equal);
    let equal = equal.map(|operation| (operation.old_range(), operation.new_range()));
    for (same, kept) in equal.chain([(old.len()..old.len(), new.len()..new.len())]) {
        if (old_done, new_done) != (same.start, kept.start) {
            found.push((old_done..same.start, new_done..kept.start));
        }
        (old_done, new_done) = (same.end, kept.end);
    }
    found
}

fn edits(old: &[&str], new: &[&str], differences: Vec<(Range<usize>, Range<usize>)>) -> Vec<TextEdit> {
    let mut starts = vec![TextSize::new(0)];
    starts.extend(old.iter().scan(TextSize::new(0), |end, part| {
        *end += part.text_len();
        Some(*end)
    }));
    let edit = |(parts, replacement): (Range<usize>, Range<usize>)| TextEdit {
        range: TextRange::new(starts[parts.start], starts[parts.end]),
        text: new[replacement].concat(),
    };
    differences.into_iter().map(edit).collect()
}
