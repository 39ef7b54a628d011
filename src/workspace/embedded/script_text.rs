//! Finds where a piece of JavaScript ends inside markup. What it means is left to the parser.

use crate::text::{is_word_char, string_length};

/// Steps through JavaScript, over its strings, comments and regular expressions.
pub(super) struct Tokens<'a> {
    text: &'a str,
    pub(super) at: usize,
    /// How many brackets are open.
    pub(super) depth: usize,
    /// Whether an operand comes next, so that `/` starts a regular expression and `<` an element.
    pub(super) expects_operand: bool,
}

impl<'a> Tokens<'a> {
    pub(super) fn new(text: &'a str, at: usize) -> Self {
        Self { text, at, depth: 0, expects_operand: true }
    }

    /// Whether the next token is the `}` that ends the code, or there is none.
    pub(super) fn is_at_end(&self) -> bool {
        self.at == self.text.len() || self.depth == 0 && self.text[self.at..].starts_with('}')
    }

    /// A blank and a comment are tokens too.
    pub(super) fn advance(&mut self) -> &'a str {
        let rest = &self.text[self.at..];
        let through = |end: &str| rest[2..].find(end).map_or(rest.len(), |it| it + 2 + end.len());
        let (length, is_trivia) = match rest.chars().next() {
            None => (0, true),
            Some('/') if rest.starts_with("//") => (through("\n"), true),
            Some('/') if rest.starts_with("/*") => (through("*/"), true),
            Some('/') if self.expects_operand => (quoted_length(rest), false),
            Some('"' | '\'') => (quoted_length(rest), false),
            Some('`') => (template_length(rest), false),
            Some(first) if is_name_char(first) => {
                (rest.find(|it| !is_name_char(it)).unwrap_or(rest.len()), false)
            }
            Some(other) => (other.len_utf8(), other.is_whitespace()),
        };
        let token = &rest[..length];
        match token {
            "(" | "[" | "{" => self.depth += 1,
            ")" | "]" | "}" => self.depth = self.depth.saturating_sub(1),
            _ => {}
        }
        if !is_trivia {
            self.expects_operand = token == "return" || length == 1 && "([{,;:?=>&|!+-*%".contains(token);
        }
        self.at += length;
        token
    }
}

pub(super) fn is_name_char(character: char) -> bool {
    is_word_char(character) || character == '$'
}

/// Where the `}` is that ends the code which starts at `start`.
pub(super) fn closing_brace(text: &str, start: usize) -> usize {
    let mut tokens = Tokens::new(text, start);
    while !tokens.is_at_end() {
        tokens.advance();
    }
    tokens.at
}

/// The tokens of `code` that no bracket holds, each with its offset. An opening bracket is one.
pub(super) fn outer_tokens(code: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut tokens = Tokens::new(code, 0);
    let all = std::iter::from_fn(move || {
        (tokens.at < code.len()).then(|| (tokens.depth, tokens.at, tokens.advance()))
    });
    all.filter(|(depth, ..)| *depth == 0).map(|(_, at, token)| (at, token))
}

/// A quote that its line does not close is a token by itself.
fn quoted_length(text: &str) -> usize {
    string_length(text.as_bytes(), false).unwrap_or(1)
}

fn template_length(text: &str) -> usize {
    crate::workspace::embedded::markup::with_room(|| {
        let (bytes, mut at) = (text.as_bytes(), 1);
        loop {
            match bytes.get(at..).unwrap_or_default() {
                [] => return text.len(),
                [b'`', ..] => return at + 1,
                [b'\\', ..] => at += 2,
                [b'$', b'{', ..] => at = closing_brace(text, at + 2),
                _ => at += 1,
            }
        }
    })
}
