//! A file as tokens. The parser keeps none, so the tree tells the strings and the rest is cut by its characters.

use oxc_ast::AstKind;
use oxc_syntax::identifier::is_identifier_part;

use super::Spanned;
use crate::analysis::quotes::{Token, TokenKind};
use crate::text::{TextLen, TextRange, TextSize, offset};
use crate::typescript::Module;

/// The longer come first. `>>` is none of them, since it may close two lists of type arguments.
const OPERATORS: &str =
    "... === !== **= &&= ||= ??= <<= => == != <= >= ++ -- ** && || ?? ?. += -= *= /= %= &= |= ^= <<";

impl Module {
    pub(crate) fn tokens(&self) -> Vec<Token> {
        let comments = self.comments().iter().map(|comment| (comment.span.range(), Some(TokenKind::Comment)));
        let literals = self.nodes().iter().map(|node| node.kind()).filter_map(|node| match node {
            AstKind::StringLiteral(_) | AstKind::RegExpLiteral(_) | AstKind::NumericLiteral(_) => {
                Some((node.range(), Some(TokenKind::Code)))
            }
            AstKind::TemplateElement(_) => Some((node.range(), Some(TokenKind::Text))),
            AstKind::JSXText(_) => Some((node.range(), None)),
            _ => None,
        });
        let mut known: Vec<_> = comments.chain(literals).filter(|(range, _)| !range.is_empty()).collect();
        known.sort_by_key(|(range, _)| range.start());
        let (mut tokens, mut done) = (Vec::new(), TextSize::new(0));
        for (range, kind) in known {
            // The types of a JSDoc comment are nodes too.
            if range.start() >= done {
                self.cut(TextRange::new(done, range.start()), TokenKind::Code, &mut tokens);
                match kind {
                    Some(kind) => tokens.push(Token { range, kind }),
                    None => self.cut(range, TokenKind::Text, &mut tokens),
                }
                done = range.end();
            }
        }
        self.cut(TextRange::new(done, self.source.text().text_len()), TokenKind::Code, &mut tokens);
        tokens
    }

    fn cut(&self, range: TextRange, kind: TokenKind, tokens: &mut Vec<Token>) {
        let mut rest = self.text(range).trim_start();
        while let Some(first) = rest.chars().next() {
            let length = match rest.find(|letter| !is_identifier_part(letter)).unwrap_or(rest.len()) {
                0 => OPERATORS
                    .split(' ')
                    .find(|operator| rest.starts_with(operator))
                    .map_or(first.len_utf8(), str::len),
                word => word,
            };
            tokens.push(Token { range: TextRange::at(range.end() - rest.text_len(), offset(length)), kind });
            rest = rest[length..].trim_start();
        }
    }
}
