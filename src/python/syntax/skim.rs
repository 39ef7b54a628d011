//! Looks at the text around a word, to spare most files the parse.
//!
//! Invariant: no layout makes a `may_` function answer no where the tree says yes. The tree then decides.

use crate::text::{TextRange, is_word_char};

const BLANKS: [char; 6] = [' ', '\t', '\r', '\n', '\x0c', '\\'];

/// `text` from its first token on.
pub(crate) fn skip_trivia(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(BLANKS);
        if !text.starts_with('#') {
            return text;
        }
        text = &text[text.find(['\r', '\n']).unwrap_or(text.len())..];
    }
}

/// `text` from its first token that is no closing parenthesis.
pub(crate) fn skip_closers(mut text: &str) -> &str {
    while let Some(rest) = skip_trivia(text).strip_prefix(')') {
        text = rest;
    }
    skip_trivia(text)
}

/// Whether `token` may be the last one before `word`, opening parentheses aside.
pub(crate) fn may_follow(text: &str, word: TextRange, token: &str) -> bool {
    let mut candidates = vec![&text[..word.start().to_usize()]];
    while let Some(before) = candidates.pop() {
        let code = before.trim_end_matches(|it| BLANKS.contains(&it) || it == '(');
        if code.ends_with(token) {
            return true;
        } else if before[code.len()..].contains(['\r', '\n']) {
            // Any `#` of the line above may start its comment.
            let line = code.rfind(['\r', '\n']).map_or(0, |end| end + 1);
            candidates.extend(code[line..].match_indices('#').map(|(at, _)| &code[..line + at]));
        }
    }
    false
}

/// Whether the name or attribute that ends in `word` may be assigned or deleted.
pub(crate) fn may_be_target(text: &str, word: TextRange) -> bool {
    let (before, after) = (&text[..word.start().to_usize()], &text[word.end().to_usize()..]);
    if after.starts_with(['.', '(', '[']) {
        return false;
    }
    let rest = skip_targets(after, true);
    let operator = rest.trim_start_matches(['+', '-', '/', '%', '@', '&', '|', '^', '<', '>']);
    let is_assigned = operator.starts_with('=') && !["==", "<=", ">="].iter().any(|it| rest.starts_with(it));
    let is_annotated =
        rest.strip_prefix(':').is_some_and(|it| !it.trim_start_matches(' ').starts_with(['\r', '\n', '#']));
    let is_listed_after = |keyword: &str| {
        let mut ends =
            memchr::memmem::rfind_iter(before.as_bytes(), keyword).map(|at| (at, at + keyword.len()));
        ends.find(|&(start, end)| {
            !text[..start].ends_with(is_word_char) && !text[end..].starts_with(is_word_char)
        })
        .is_some_and(|(_, end)| skip_targets(&text[end..], false).len() <= after.len())
    };
    is_assigned || is_annotated || ["del", "as", "for"].into_iter().any(is_listed_after)
}

/// The dotted name that starts the value which may be assigned to `word`, with its parentheses.
pub(crate) fn assigned_callee(text: &str, word: TextRange) -> Option<&str> {
    let after = skip_closers(&text[word.end().to_usize()..]);
    let value = after.strip_prefix('=').or_else(|| Some(after.strip_prefix(':')?.split_once('=')?.1))?;
    let mut rest = value;
    loop {
        while let Some(inside) = skip_trivia(rest).strip_prefix('(') {
            rest = inside;
        }
        rest = skip_trivia(rest).trim_start_matches(is_word_char);
        match skip_closers(rest).strip_prefix('.') {
            Some(attribute) => rest = attribute,
            None => return Some(&value[..value.len() - rest.len()]),
        }
    }
}

/// `text` behind the list of targets that it goes on with. Two operands without a comma end the list.
fn skip_targets(mut text: &str, mut follows_operand: bool) -> &str {
    let mut depth = 0_usize;
    loop {
        text = skip_trivia(text);
        let Some(next) = text.chars().next() else { return text };
        let mut length = next.len_utf8();
        match next {
            '(' | '[' => depth += 1,
            ')' | ']' => (depth, follows_operand) = (depth.saturating_sub(1), true),
            '"' | '\'' if depth > 0 => length += text[1..].find(next).map_or(0, |end| end + 1),
            _ if depth > 0 => {}
            ',' | '.' | '*' => follows_operand = false,
            _ if is_word_char(next) && !follows_operand => {
                (length, follows_operand) = (text.find(|it| !is_word_char(it)).unwrap_or(text.len()), true);
            }
            _ => return text,
        }
        text = &text[length..];
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::word_ranges;

    fn hit(text: &str) -> TextRange {
        word_ranges(text, "size").next().unwrap()
    }

    #[test]
    fn a_target_is_found_in_any_layout() {
        for text in [
            "a.size=1",
            "(a.size) \\\n  //= 2",
            "a.size: int = 1",
            "(\n    a.size,  # wide\n    b[')'].c,\n) = pair",
            "for (b,\n  a.size) in pairs: pass",
            "del b[0], \\\n  a.size\nc()",
            "with b as (a.size):\n    pass",
        ] {
            assert!(may_be_target(text, hit(text)), "{text}");
        }
        for text in
            ["b = a.size\nc = 1", "if a.size:\n    b = 1", "a.size == 1", "a.size[0] = 1", "del b\nf(a.size)"]
        {
            assert!(!may_be_target(text, hit(text)), "{text}");
        }
    }

    #[test]
    fn comments_hide_no_token() {
        for text in
            ["a.size", "a . \\\n size", "(a.  # one # two\n  # three\n  size)", "(a['#'].  # b\n size)"]
        {
            assert!(may_follow(text, hit(text), "."), "{text}");
        }
        assert!(!may_follow("a.b  # c.d\nsize", hit("a.b  # c.d\nsize"), "."));
    }

    #[test]
    fn the_callee_of_a_value_is_found_in_any_layout() {
        for text in ["size=property(f)", "(size): int = ((tools)  # b\n  .property) (f)"] {
            assert!(assigned_callee(text, hit(text)).is_some_and(|it| it.ends_with("property")), "{text}");
        }
    }
}
