//! The exact tree of one file, and ways to look into it.

mod compile_errors;
mod damage;
pub(crate) mod labels;
pub(crate) mod layout;

mod magics;
pub(crate) mod names;
pub(crate) mod nodes;
pub(crate) mod precedence;
pub(crate) mod skim;

use ruff_python_ast::token::{TokenKind, Tokens};
use ruff_python_ast::{AnyNodeRef, ModModule, PySourceType, Stmt};
use ruff_python_parser::{Parsed, parse_unchecked_source};

pub(crate) use compile_errors::{CompileError, compile_errors};

pub(crate) use crate::analysis::Damage;
use crate::text::{Ranged, Source, TextRange};

pub(crate) struct Tree {
    parsed: Parsed<ModModule>,
    /// What does not parse. The tree leaves it out and is exact for the rest.
    pub(crate) damage: Vec<Damage>,
}

impl Tree {
    pub(crate) fn parse(source: &Source) -> Self {
        match source.storage.embedded_as {
            Some(_) => magics::parse_cells(source),
            None => damage::isolate(source, Vec::new()),
        }
    }

    pub(crate) fn root(&self) -> AnyNodeRef<'_> {
        self.parsed.syntax().into()
    }

    pub(crate) fn body(&self) -> &[Stmt] {
        self.parsed.suite()
    }

    pub(crate) fn tokens(&self) -> &Tokens {
        self.parsed.tokens()
    }

    pub(crate) fn comments(&self) -> impl Iterator<Item = TextRange> {
        self.tokens().iter().filter(|token| token.kind() == TokenKind::Comment).map(Ranged::range)
    }

    /// The strings that `range` touches. Blanks and line ends inside them are content.
    pub(crate) fn string_parts(&self, range: TextRange) -> Vec<TextRange> {
        let tokens = &self.tokens()[self.tokens().partition_point(|token| token.end() <= range.start())..];
        let within = tokens.iter().take_while(|token| token.start() < range.end());
        let is_text =
            |kind| matches!(kind, TokenKind::String | TokenKind::FStringMiddle | TokenKind::TStringMiddle);
        within.filter(|token| is_text(token.kind())).map(Ranged::range).collect()
    }
}

fn parse(text: &str) -> Parsed<ModModule> {
    parse_unchecked_source(text, PySourceType::Python)
}
