//! The runs of text that may be a path, in files that have no tree here and in the strings of code.

use crate::text::{FilePath, Source, TextRange, is_word_char, offset, word_ranges};
use crate::workspace::FileKind;

/// What comes before the address in a link. Spaces and a quote may stand between.
const LINK_OPENERS: [&str; 9] =
    ["src=", "href=", "poster=", "url(", "@import", "@use", "@forward", " from", "import("];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Page,
    StyleSheet,
    /// Settings and scripts.
    Tool,
    Code,
}

impl Format {
    pub(super) fn of(source: &Source) -> Self {
        match FileKind::of_source(source) {
            _ if is_style_sheet(&source.path) => Self::StyleSheet,
            Some(FileKind::Template) => Self::Page,
            Some(FileKind::Python | FileKind::TypeScript | FileKind::Component) => Self::Code,
            Some(FileKind::Configuration | FileKind::Document) | None => Self::Tool,
        }
    }

    pub(super) fn has_links(self) -> bool {
        matches!(self, Self::Page | Self::StyleSheet)
    }
}

pub(super) fn is_style_sheet(path: &FilePath) -> bool {
    matches!(path.extension(), "css" | "scss" | "sass" | "less" | "pcss" | "styl")
}

/// The addresses of `src`, `href`, `url()` and `@import`, without a query or a fragment.
pub(super) fn links(source: &Source) -> Vec<TextRange> {
    let text = source.text().to_ascii_lowercase();
    let address = |start: usize, opener: &str| {
        let rest = text[start + opener.len()..].trim_start();
        let (address, ends): (_, &[char]) = match rest.strip_prefix(['"', '\'']) {
            Some(quoted) => (quoted, &['"', '\'', '?', '#', '\n']),
            None if opener.ends_with(['=', '(']) => (rest, &[')', ' ', '>', '?', '#', '\r', '\n']),
            None => return None,
        };
        let length = address.find(ends).filter(|&it| it > 0 && !address[..it].contains([':', '{', '$']))?;
        Some(TextRange::at(offset(text.len() - address.len()), offset(length)))
    };
    let openers = LINK_OPENERS.iter().flat_map(|opener| text.match_indices(opener));
    openers.filter_map(|(start, opener)| address(start, opener)).collect()
}

/// Each path with `word` in it.
pub(super) fn around(source: &Source, word: &str) -> Vec<TextRange> {
    holding(source, word_ranges(source.text(), word))
}

/// Each path that goes up.
pub(super) fn climbing(source: &Source) -> Vec<TextRange> {
    holding(source, source.text().match_indices("../").map(|(start, _)| TextRange::empty(offset(start))))
}

/// A pattern counts up to the folder before its first wildcard.
fn holding(source: &Source, hits: impl Iterator<Item = TextRange>) -> Vec<TextRange> {
    let (text, is_part) = (source.text(), |it: char| is_word_char(it) || "./-@$~+".contains(it));
    let path = |hit: TextRange| {
        let start = text[..hit.start().to_usize()].trim_end_matches(is_part).len();
        let end = text.len() - text[hit.end().to_usize()..].trim_start_matches(is_part).len();
        let (before, mut run) = (&text[..start], &text[start..end]);
        if text[end..].starts_with('*') {
            run = &run[..run.rfind('/')? + 1];
        }
        let is_address = before.ends_with(':') && run.starts_with("//");
        let range = TextRange::at(offset(start), offset(run.trim_end_matches('.').len()));
        (!is_address && range.contains_range(hit)).then_some(range)
    };
    let mut found: Vec<_> = hits.filter_map(path).collect();
    found.dedup();
    found
}
