//! Refuses a text before it is parsed, if its tree could be so large or deep as to exhaust memory or the stack.
//!
//! Depth is bounded from above, by brackets and by the tokens since the last separator in each. No tree is needed.

use crate::index::MOST_BYTES;
use crate::report::{Code, Refusal};
use crate::text::Source;
use crate::text::string_length;

const MOST_BRACKETS: usize = 1000;
/// In one chain, such as `a + b + c` or `if … else if`.
const MOST_TOKENS: u32 = 50_000;

/// The words after which an expression goes on.
const OPERATORS: [&[u8]; 11] = [
    b"await",
    b"new",
    b"typeof",
    b"void",
    b"delete",
    b"in",
    b"instanceof",
    b"as",
    b"satisfies",
    b"keyof",
    b"extends",
];

#[derive(Clone, Copy, Default)]
struct Level {
    /// What the levels around this one have reached.
    around: u32,
    tokens: u32,
    /// The words that a statement can hang from without a block.
    heads: u32,
}

pub(crate) fn require_within(source: &Source) -> Result<(), Refusal> {
    let fault = match source.text().len() {
        length if length as u64 > MOST_BYTES => {
            format!("is larger than the limit of {} MiB", MOST_BYTES >> 20)
        }
        length
            if length > MOST_BRACKETS
                && is_too_deep(source.text().as_bytes(), !source.path.is_typescript()) =>
        {
            format!(
                "nests deeper than the limit of {MOST_BRACKETS} brackets, or {MOST_TOKENS} tokens in one chain"
            )
        }
        _ => return Ok(()),
    };
    Err(Refusal::new(Code::UnreadableFile, format!("{} {fault}", source.path)))
}

fn is_too_deep(text: &[u8], is_python: bool) -> bool {
    let (mut level, mut outer, mut at) = (Level::default(), Vec::new(), 0);
    // The last token, and whether a line has ended since.
    let (mut last, mut is_new_line): (&[u8], bool) = (b";", false);
    while let Some(&byte) = text.get(at) {
        let rest = &text[at..];
        let length = match byte {
            b' ' | b'\t' | b'\n' | b'\r' => {
                is_new_line |= byte == b'\n' || byte == b'\r';
                at += 1;
                continue;
            }
            b'#' | b'/' if let Some(length) = comment_length(rest, is_python) => {
                at += length;
                continue;
            }
            // A quote that is not closed, as in a regular expression or in JSX, is a token by itself.
            b'"' | b'\'' => string_length(rest, is_python).unwrap_or(1),
            _ if is_word_byte(byte) => rest.iter().position(|&it| !is_word_byte(it)).unwrap_or(rest.len()),
            _ => 1,
        };
        let token = &rest[..length];
        let starts_statement = match is_python {
            true => is_new_line && outer.is_empty() && last != b"\\",
            false => is_new_line && is_word_byte(byte) && ends_operand(last) && !OPERATORS.contains(&token),
        };
        if starts_statement || matches!(last, b"," | b";") {
            level.tokens = 0;
        }
        if matches!(last, b";" | b"}") && token != b"else" {
            level.heads = 0;
        }
        level.tokens += 1;
        level.heads += u32::from(!is_python && matches!(token, b"if" | b"while" | b"for" | b"do" | b"with"));
        let depth = level.around + level.tokens + level.heads;
        match byte {
            b'(' | b'[' | b'{' => {
                outer.push(std::mem::replace(&mut level, Level { around: depth, ..Level::default() }))
            }
            b')' | b']' | b'}' => level = outer.pop().unwrap_or(level),
            _ => {}
        }
        if depth > MOST_TOKENS || outer.len() > MOST_BRACKETS {
            return true;
        }
        (last, is_new_line, at) = (token, false, at + length);
    }
    false
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn ends_operand(token: &[u8]) -> bool {
    token.last().is_some_and(|&it| is_word_byte(it) || b")]}\"'`".contains(&it))
        && !OPERATORS.contains(&token)
}

fn comment_length(text: &[u8], is_python: bool) -> Option<usize> {
    let end = match (text, is_python) {
        ([b'#', ..], true) | ([b'/', b'/', ..], false) => memchr::memchr2(b'\n', b'\r', text),
        ([b'/', b'*', ..], false) => memchr::memmem::find(&text[2..], b"*/").map(|it| it + 4),
        _ => return None,
    };
    Some(end.unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_flat_code_strings_and_comments_are_not_deep() {
        let noise = "( + ".repeat(60_000);
        for (text, is_python) in [
            ("x = f(1)\n".repeat(60_000), true),
            (format!("x = [{}]", "(1, 2), ".repeat(60_000)), true),
            (format!("# {noise}\nx = '''\n{noise}'''"), true),
            ("const x = f(1)\nif (x) { y() }\n".repeat(60_000), false),
            (format!("/* {noise} */ // {noise}\nx = \"\\\"{noise}\""), false),
        ] {
            assert!(!is_too_deep(text.as_bytes(), is_python), "{text:.40}");
        }
    }
}
