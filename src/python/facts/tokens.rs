//! Cuts a file into statements and those into tokens, several times as fast as the parser. Any text will do.

use crate::text::string_length;

#[derive(Clone, Copy)]
pub(super) struct Token<'t> {
    pub(super) text: &'t [u8],
    pub(super) start: usize,
}

impl Token<'_> {
    pub(super) fn is_word(self) -> bool {
        is_word_byte(self.text[0])
    }

    pub(super) fn ends_operand(self) -> bool {
        matches!(self.text, b")" | b"]")
            || self.is_word() && !matches!(self.text, b"else" | b"or" | b"and" | b"if")
    }

    pub(super) fn nesting(self) -> i32 {
        i32::from(matches!(self.text[0], b'(' | b'[' | b'{'))
            - i32::from(matches!(self.text[0], b')' | b']' | b'}'))
    }
}

/// The tokens of each statement, or header of a block, with a number that grows with its indentation.
pub(super) fn for_each_statement<'t>(text: &'t str, mut found: impl FnMut(usize, &[Token<'t>])) {
    for_each_line(text.as_bytes(), |mut indentation, line| {
        let (mut start, mut depth) = (0, 0);
        // A header and the statements behind it may share the line.
        for (index, token) in line.iter().enumerate() {
            depth += token.nesting();
            if depth == 0 && (token.text == b";" || token.text == b":" && opens_block(line[start].text)) {
                found(indentation, &line[start..index]);
                indentation += usize::from(token.text == b":");
                start = index + 1;
            }
        }
        if start < line.len() {
            found(indentation, &line[start..]);
        }
    });
}

fn opens_block(first: &[u8]) -> bool {
    const KEYWORDS: [&[u8]; 13] = [
        b"async", b"case", b"class", b"def", b"elif", b"else", b"except", b"finally", b"for", b"if", b"try",
        b"while", b"with",
    ];
    KEYWORDS.contains(&first)
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x80
}

/// The tokens of each logical line, with the width of its indentation in bytes.
fn for_each_line<'t>(text: &'t [u8], mut found: impl FnMut(usize, &[Token<'t>])) {
    let (mut line, mut at, mut depth, mut line_start, mut indentation) = (Vec::new(), 0, 0, 0, 0);
    while let Some(&byte) = text.get(at) {
        let rest = &text[at..];
        let length = match byte {
            b' ' | b'\t' | b'\x0c' => {
                at += 1;
                continue;
            }
            b'#' => {
                at += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
                continue;
            }
            b'\\' => {
                at += if rest.starts_with(b"\\\r\n") { 3 } else { 2 };
                continue;
            }
            b'\n' | b'\r' => {
                if depth <= 0 && !line.is_empty() {
                    found(indentation, &line);
                    line.clear();
                }
                (at, line_start) = (at + 1, at + 1);
                continue;
            }
            b'"' | b'\'' => string_length(rest, true).unwrap_or_else(|end| end).min(rest.len()),
            _ if is_word_byte(byte) => {
                rest.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(rest.len())
            }
            b'=' | b'!' | b'<' | b'>' if rest.get(1) == Some(&b'=') => 2,
            _ => 1,
        };
        let token = Token { text: &rest[..length], start: at };
        // No bracket can be open here, so one that half-typed code has left open ends.
        if depth > 0 && matches!(token.text, b"class" | b"def" | b"return") {
            found(indentation, &line);
            line.clear();
        }
        if line.is_empty() {
            (depth, indentation) = (0, at - line_start);
        }
        depth += token.nesting();
        line.push(token);
        at += length;
    }
    found(indentation, &line);
}
