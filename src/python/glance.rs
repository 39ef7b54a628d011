//! A look at the tokens around a word, which spares the tree of a file where the word cannot be what is sought.
//!
//! Invariant: it only rules out. Spaces, line breaks, comments and parentheses never turn a yes into a no.

use crate::text::{Ranged, is_word_char};

#[derive(Clone, Copy)]
pub(crate) struct Glance<'t> {
    before: &'t str,
    after: &'t str,
}

/// Words, strings and operators, without the comments and the space between them.
#[derive(Clone)]
pub(crate) struct Tokens<'t>(&'t str);

/// Whether `code` has the tokens of one of `phrases` in a row, parentheses aside.
pub(crate) fn spells(code: &str, phrases: &[&str]) -> bool {
    fn significant(text: &str) -> Vec<&str> {
        Tokens(text).filter(|token| !matches!(*token, "(" | ")")).collect()
    }
    let tokens = significant(code);
    phrases
        .iter()
        .map(|it| significant(it))
        .any(|phrase| tokens.windows(phrase.len()).any(|run| run == phrase))
}

impl<'t> Glance<'t> {
    pub(crate) fn at(text: &'t str, word: impl Ranged) -> Self {
        Self { before: &text[..word.start().to_usize()], after: &text[word.end().to_usize()..] }
    }

    pub(crate) fn tokens_after(self) -> Tokens<'t> {
        Tokens(self.after)
    }

    /// The tokens after the word and the parentheses that close behind it.
    pub(crate) fn following(self) -> Tokens<'t> {
        let mut tokens = self.tokens_after();
        while tokens.take_if(")") {}
        tokens
    }

    pub(crate) fn may_precede(self, token: &str) -> bool {
        self.following().next() == Some(token)
    }

    /// Whether one of `endings` may stand before the word and the parentheses that open in front of it.
    pub(crate) fn may_follow(self, endings: &[&str]) -> bool {
        let is_skipped = |it: char| it.is_whitespace() || it == '\\' || it == '(' && !endings.contains(&"(");
        let code = self.before.trim_end_matches(is_skipped);
        let may_be_comment = self.before[code.len()..].contains('\n')
            && code.rsplit('\n').next().is_some_and(|line| line.contains('#'));
        may_be_comment || endings.iter().any(|ending| code.ends_with(ending))
    }

    /// From the start of the dotted name that the word ends.
    pub(crate) fn with_qualifier(self) -> Self {
        let mut before = self.before;
        while let Some(owner) = before.trim_end().strip_suffix('.') {
            before = owner.trim_end_matches(|it: char| it.is_whitespace() || it == ')');
            before = before.trim_end_matches(is_word_char);
        }
        Self { before, ..self }
    }

    /// Whether it may be an item in brackets, as an argument or a base is.
    pub(crate) fn may_be_listed(self) -> bool {
        matches!(self.tokens_after().next(), Some("," | ")" | "]" | "}"))
    }

    /// Whether a string may start or end at it.
    pub(crate) fn touches_quote(self) -> bool {
        self.before.ends_with(['"', '\'']) || self.after.starts_with(['"', '\''])
    }

    /// As in `"shop.cart.Cart"` and `"shop.cart:Cart"`.
    pub(crate) fn ends_quoted_path(self) -> bool {
        self.before.ends_with(['.', ':']) && self.after.starts_with(['"', '\''])
    }

    /// Whether it is the module of a `from`, or among those of an `import`.
    pub(crate) fn is_imported(self) -> bool {
        let mut breaks = self.before.rmatch_indices(['\n', ';', ':']).map(|(at, _)| at);
        let start = breaks.find(|&at| !self.before[..at].trim_end_matches('\r').ends_with('\\'));
        let mut statement = Tokens(&self.before[start.map_or(0, |at| at + 1)..]);
        statement.take_if("import") || statement.take_if("from") && statement.next().is_none()
    }

    /// Whether it may end the target of an assignment, a loop or a `with`.
    pub(crate) fn may_be_stored(self) -> bool {
        let (mut tokens, mut is_later_target) = (self.tokens_after(), false);
        loop {
            match tokens.next() {
                Some(")" | "]") => {}
                Some(",") => {
                    is_later_target = true;
                    tokens.take_if("*");
                    tokens.take_word();
                }
                Some(".") if is_later_target => _ = tokens.take_word(),
                Some("(" | "[") if is_later_target => tokens.close_bracket(),
                Some(":") => return tokens.has_more_on_line() || self.line_mentions("as") || is_later_target,
                Some("==" | "!=" | "<=" | ">=") | None => return false,
                Some(token) => return token == "in" || token.ends_with('='),
            }
        }
    }

    /// Whether the line, or the one that it continues, has `word` before this one.
    fn line_mentions(self, word: &str) -> bool {
        self.before.rsplit('\n').take(2).any(|line| crate::text::mentions(line, word))
            || self.with_qualifier().may_follow(&[word])
    }
}

impl<'t> Tokens<'t> {
    pub(crate) fn take_if(&mut self, token: &str) -> bool {
        self.take_where(|next| next == token)
    }

    pub(crate) fn take_word(&mut self) -> bool {
        self.take_where(|next| next.chars().all(is_word_char))
    }

    /// Passes the end of the bracket that is open.
    pub(crate) fn close_bracket(&mut self) {
        let mut depth = 1;
        self.find(|token| {
            depth +=
                i32::from(matches!(*token, "(" | "[" | "{")) - i32::from(matches!(*token, ")" | "]" | "}"));
            depth == 0
        });
    }

    fn take_where(&mut self, suits: impl Fn(&str) -> bool) -> bool {
        let mut rest = self.clone();
        rest.next().is_some_and(suits).then(|| *self = rest).is_some()
    }

    fn has_more_on_line(&self) -> bool {
        !self.0.trim_start_matches([' ', '\t']).starts_with(['\n', '\r', '#'])
    }
}

impl<'t> Iterator for Tokens<'t> {
    type Item = &'t str;

    fn next(&mut self) -> Option<&'t str> {
        let skip_space = |text: &'t str| text.trim_start_matches(|it: char| it.is_whitespace() || it == '\\');
        let mut code = skip_space(self.0);
        while code.starts_with('#') {
            code = skip_space(code.trim_start_matches(|it| it != '\n'));
        }
        let first = code.chars().next()?;
        let length = match first {
            '"' | '\'' => crate::text::string_length(code.as_bytes(), true).unwrap_or_else(|end| end),
            _ if is_word_char(first) => code.len() - code.trim_start_matches(is_word_char).len(),
            _ if ["**=", "//=", "<<=", ">>="].iter().any(|it| code.starts_with(it)) => 3,
            _ if "=!<>+-*/%&|^@".contains(first) && code[1..].starts_with('=') => 2,
            _ => first.len_utf8(),
        };
        let token;
        (token, self.0) = code.split_at(length);
        Some(token)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::word_ranges;

    fn at_tool(code: &str) -> Glance<'_> {
        Glance::at(code, word_ranges(code, "tool").next().unwrap())
    }

    #[test]
    fn every_kind_of_target_may_be_stored() {
        for code in [
            "a.tool=b",
            "(a.tool  # why\n) = b",
            "a.tool \\\n  //= b",
            "a.tool: Pen = b",
            "[a.tool, *c(')').d[0], (e, f)] = b",
            "for a.tool in b: pass",
            "with b as (a\n\n.tool):\n    pass",
        ] {
            assert!(at_tool(code).may_be_stored(), "{code}");
        }
    }

    #[test]
    fn a_plain_read_is_ruled_out() {
        for code in
            ["a.tool()", "a.tool == b", "f(a.tool, b)\nc = d", "if a.tool:\n    b = c", "a.tool.b = c"]
        {
            assert!(!at_tool(code).may_be_stored(), "{code}");
        }
    }

    #[test]
    fn a_comment_hides_nothing_before_the_word() {
        assert!(at_tool("(a.  # why\n tool)").may_follow(&["."]));
        assert!(!at_tool("b = (\n tool)").may_follow(&["."]));
    }
}
