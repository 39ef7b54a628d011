//! The tags of a template, as far as Django's language and Jinja agree.

use crate::text::{TextRange, TextSize, is_word_char, offset};

#[derive(Clone, Copy)]
pub(crate) struct Tag {
    /// Between its delimiters.
    pub(crate) inside: TextRange,
    is_statement: bool,
    /// Whether it is Mako's `${...}`, or stands where the engine copies text as it is.
    pub(crate) is_foreign: bool,
}

pub(crate) fn tags(text: &str) -> Vec<Tag> {
    let (mut found, mut done, mut is_verbatim) = (Vec::new(), 0, false);
    for (at, _) in text.match_indices(['{', '$']).filter(|&(at, _)| text.is_char_boundary(at + 2)) {
        let closer = match text.get(at..at + 2) {
            _ if at < done => continue,
            Some("{{") => "}}",
            Some("{%") => "%}",
            Some("${") if !text[at + 2..].starts_with(['{', '%']) => "}",
            _ => continue,
        };
        let Some(length) = text[at + 2..].find(closer) else { continue };
        let inside = TextRange::at(offset(at + 2), offset(length));
        let tag = Tag { inside, is_statement: closer == "%}", is_foreign: is_verbatim || closer == "}" };
        match tag.keyword(text) {
            "verbatim" | "raw" => is_verbatim = true,
            "endverbatim" | "endraw" => is_verbatim = false,
            _ => {}
        }
        found.push(tag);
        // JavaScript's `${...}` may hold a tag of the template.
        done = if closer == "}" && text[inside].contains('{') { at + 2 } else { inside.end().to_usize() };
    }
    found.dedup_by(|later, earlier| {
        let is_nested = earlier.inside.contains(later.inside.start());
        *earlier = if is_nested { *later } else { *earlier };
        is_nested
    });
    found
}

/// `["a", "b"]` for the word in `a.b.word` or `a.b().word`. `None` if something else stands before it.
pub(super) fn chain_before(text: &str, word: TextRange) -> Option<Vec<&str>> {
    let before = text[..word.start().to_usize()].strip_suffix('.')?;
    let mut start = before;
    loop {
        let shorter =
            start.trim_end_matches("()").trim_end_matches(|letter| is_word_char(letter) || letter == '.');
        if shorter.len() == start.len() {
            return chain(&before[start.len()..]);
        }
        start = shorter;
    }
}

/// `None` unless the expression is a dotted name, perhaps with empty calls.
pub(super) fn chain(expression: &str) -> Option<Vec<&str>> {
    let parts: Vec<_> = expression.split('.').map(|part| part.trim_end_matches("()")).collect();
    parts.iter().all(|part| !part.is_empty() && part.chars().all(is_word_char)).then_some(parts)
}

impl Tag {
    /// Its first word, if it is a statement.
    pub(crate) fn keyword(self, text: &str) -> &str {
        self.words(text).next().filter(|_| self.is_statement).unwrap_or_default()
    }

    /// Parted by blanks, without the marks that control white space.
    pub(crate) fn words(self, text: &str) -> impl Iterator<Item = &str> {
        text[self.inside].trim_matches(['-', '+']).split_whitespace()
    }

    /// The first string in it, without its quotes.
    pub(crate) fn first_string(self, text: &str) -> Option<&str> {
        text[self.inside].split(['"', '\'']).nth(1)
    }

    pub(crate) fn is_quoted(self, text: &str, word: TextRange) -> bool {
        let toggle = |open: Option<char>, letter: char| match open {
            None => matches!(letter, '"' | '\'').then_some(letter),
            Some(quote) => (quote != letter).then_some(quote),
        };
        self.before(text, word.start()).chars().fold(None, toggle).is_some()
    }

    /// For a word in a string: `rows|dictsort:"name"`, `rows|map(attribute="name")`, `row["name"]`.
    pub(super) fn may_take_attribute(self, text: &str, word: TextRange) -> bool {
        let before =
            self.before(text, word.start()).trim_end_matches(|letter| is_word_char(letter) || letter == '.');
        let Some(lead) = before
            .strip_suffix(['"', '\''])
            .filter(|_| text[word.end().to_usize()..].starts_with(['"', '\'', '.']))
        else {
            return false;
        };
        let lead = lead.trim_end().trim_end_matches(['(', ':', '=']);
        lead.ends_with('[')
            || ["attr", "attribute", "sort", "sortreversed", "groupby"].iter().any(|end| lead.ends_with(end))
    }

    pub(crate) fn before(self, text: &str, at: TextSize) -> &str {
        &text[TextRange::new(self.inside.start(), at)]
    }
}
