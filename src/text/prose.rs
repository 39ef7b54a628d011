//! How prose marks a word as code.

use super::{Source, TextRange, mentions};

/// Whether it could be a word of any sentence.
pub(crate) fn is_everyday(name: &str) -> bool {
    name.chars().all(char::is_alphabetic) && !name.chars().skip(1).any(char::is_uppercase)
}

impl Source {
    /// The rest of the line on either side.
    pub(crate) fn around(&self, word: TextRange) -> (&str, &str) {
        let (start, end) = (self.line_start(word.start()), self.line_end(word.end()));
        (&self[TextRange::new(start, word.start())], &self[TextRange::new(word.end(), end)])
    }

    pub(crate) fn is_marked_as_code(&self, word: TextRange) -> bool {
        let (before, after) = self.around(word);
        before.ends_with(['.', ':', '`'])
            || after.starts_with(['(', '`'])
            || mentions(before, "import") && self.is_example(word)
    }

    /// Whether its line reads as an import or a command, and not as a sentence.
    pub(crate) fn is_example(&self, word: TextRange) -> bool {
        let (before, after) = self.around(word);
        let code = before
            .rsplit(['`', '"', '\''])
            .next()
            .unwrap_or(before)
            .trim_start_matches([' ', '\t', '>', '#', '*', '/']);
        code.starts_with("import ")
            || code.starts_with("from ") && mentions(&format!("{code} {after}"), "import")
            || code.ends_with("-m ")
    }
}
