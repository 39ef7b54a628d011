//! Splits a pattern into tokens.

use super::Literal;
use crate::text::{is_word_char, string_length};

/// Longer ones come first.
const MARKS: [&str; 38] = [
    ">>>", "===", "!==", "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "??", "+", "-", "*",
    "/", "%", "@", "&", "|", "^", "~", "!", "<", ">", "=", "?", ":", ".", ",", "(", ")", "[", "]", "{", "}",
];

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Kind {
    Word,
    Hole,
    Rest,
    Literal(Literal),
    Mark,
}

#[derive(Clone, Debug)]
pub(super) struct Token<'t> {
    pub(super) kind: Kind,
    pub(super) text: &'t str,
}

pub(super) fn split(text: &str) -> Result<Vec<Token<'_>>, String> {
    let (mut rest, mut tokens) = (text.trim_start(), Vec::new());
    while let Some(first) = rest.chars().next() {
        let word_end = |start: usize| {
            rest[start..].find(|letter| !is_word_char(letter)).map_or(rest.len(), |end| start + end)
        };
        let (kind, length) = match first {
            '$' if rest.starts_with("$$") && word_end(2) > 2 => (Kind::Rest, word_end(2)),
            '$' if word_end(1) > 1 => (Kind::Hole, word_end(1)),
            '$' => (Kind::Word, 1),
            '"' | '\'' => {
                let length = string_length(rest.as_bytes(), false).map_err(|_| "a string is not closed")?;
                (Kind::Literal(Literal::Text(unescaped(&rest[1..length - 1])?)), length)
            }
            '0'..='9' => {
                let whole = word_end(0);
                let has_fraction =
                    rest[whole..].strip_prefix('.').is_some_and(|after| after.starts_with(char::is_numeric));
                let length = if has_fraction { word_end(whole + 1) } else { whole };
                let digits = rest[..length].replace('_', "").to_lowercase();
                let is_hexadecimal =
                    digits.strip_prefix("0x").is_some_and(|hex| u128::from_str_radix(hex, 16).is_ok());
                if !is_hexadecimal && digits.trim_end_matches('n').parse::<f64>().is_err() {
                    return Err(format!("`{}` is no number", &rest[..length]));
                }
                (Kind::Literal(Literal::Number(digits)), length)
            }
            _ if is_word_char(first) => (Kind::Word, word_end(0)),
            _ => {
                let mark = MARKS.iter().find(|mark| rest.starts_with(**mark));
                (Kind::Mark, mark.ok_or_else(|| format!("it has {first:?}"))?.len())
            }
        };
        tokens.push(Token { kind, text: &rest[..length] });
        rest = rest[length..].trim_start();
    }
    Ok(tokens)
}

/// Only the escapes that both languages read alike.
fn unescaped(content: &str) -> Result<String, String> {
    let (mut value, mut letters) = (String::new(), content.chars());
    while let Some(letter) = letters.next() {
        value.push(match if letter == '\\' { letters.next() } else { None } {
            None if letter.is_control() => return Err(format!("a string has {letter:?}")),
            None => letter,
            Some('n') => '\n',
            Some('r') => '\r',
            Some('t') => '\t',
            Some(plain @ ('\\' | '"' | '\'')) => plain,
            Some(other) => return Err(format!("a string has the escape `\\{other}`")),
        });
    }
    Ok(value)
}
