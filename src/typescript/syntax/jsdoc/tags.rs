//! Cuts a JSDoc comment into the tags that say something about types.

use oxc_syntax::identifier::is_identifier_part;

use crate::text::{TextRange, TextSize, offset};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Callback,
    /// `@extends` or `@implements`.
    Heritage,
    Import,
    /// `@throws` and others, whose type says nothing about any value that is followed.
    Loose,
    Overload,
    Parameter,
    Property,
    Returns,
    Satisfies,
    Template,
    This,
    Type,
    Typedef,
}

/// `@template T, U` is two of them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tag {
    pub(super) kind: Kind,
    /// From the `@` to the description.
    pub(super) range: TextRange,
    /// Without its braces.
    pub(super) ty: Option<TextRange>,
    /// It may be a path: `options.size`, `rows[].id`.
    pub(super) name: Option<TextRange>,
    /// Whether the name stands in brackets.
    pub(super) is_optional: bool,
    pub(super) default: Option<TextRange>,
}

/// Reads a stretch of a comment.
#[derive(Clone, Copy)]
pub(super) struct Cursor<'t> {
    /// The file, up to the end of the stretch.
    text: &'t str,
    at: usize,
}

pub(super) fn tags(text: &str, comment: TextRange) -> Vec<Tag> {
    let (mut cursor, mut found) =
        (Cursor::new(text, comment.add_start(2.into()).sub_end(2.into())), Vec::new());
    let mut is_quoted = false;
    while let Some(character) = cursor.peek() {
        let start = cursor.position();
        let opens_word = text[..cursor.at].ends_with(|it: char| it.is_whitespace() || it == '*');
        cursor.bump();
        match character {
            '`' => is_quoted = !is_quoted,
            '\n' | '\r' => is_quoted = false,
            '@' if opens_word && !is_quoted => {
                if let Some(kind) = Kind::of(&text[cursor.take_while(is_identifier_part)]) {
                    cursor.read_tag(kind, start, &mut found);
                }
            }
            _ => {}
        }
    }
    found
}

impl Kind {
    fn of(word: &str) -> Option<Self> {
        Some(match word {
            "callback" => Self::Callback,
            "extends" | "augments" | "implements" => Self::Heritage,
            "import" => Self::Import,
            "throws" | "exception" | "yields" | "yield" | "enum" => Self::Loose,
            "overload" => Self::Overload,
            "param" | "arg" | "argument" => Self::Parameter,
            "property" | "prop" => Self::Property,
            "returns" | "return" => Self::Returns,
            "satisfies" => Self::Satisfies,
            "template" => Self::Template,
            "this" => Self::This,
            "type" => Self::Type,
            "typedef" => Self::Typedef,
            _ => return None,
        })
    }
}

impl<'t> Cursor<'t> {
    pub(super) fn new(text: &'t str, range: TextRange) -> Self {
        Self { text: &text[..range.end().to_usize()], at: range.start().to_usize() }
    }

    pub(super) fn position(&self) -> TextSize {
        offset(self.at)
    }

    pub(super) fn since(&self, start: TextSize) -> TextRange {
        TextRange::new(start, self.position())
    }

    pub(super) fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    pub(super) fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub(super) fn eat(&mut self, expected: &str) -> bool {
        let is_there = self.rest().starts_with(expected);
        self.at += if is_there { expected.len() } else { 0 };
        is_there
    }

    /// Passes white space, and the star that opens a line.
    pub(super) fn skip_space(&mut self) {
        while self.text[self.take_while(char::is_whitespace)].contains(['\n', '\r']) && self.eat("*") {}
    }

    /// A word, a string, `=>` or else one character.
    pub(super) fn token(&mut self) -> TextRange {
        let start = self.position();
        match self.peek() {
            Some(quote @ ('"' | '\'' | '`')) => {
                self.bump();
                self.take_while(|it| it != quote && !matches!(it, '\n' | '\r'));
                self.eat(quote.encode_utf8(&mut [0; 4]));
            }
            Some(first) if is_identifier_part(first) => _ = self.take_while(is_identifier_part),
            _ if self.eat("=>") => {}
            _ => self.bump(),
        }
        self.since(start)
    }

    /// Up to one of `ends` outside brackets, or to a bracket that closes what was opened earlier.
    pub(super) fn balanced(&mut self, ends: &[char]) -> TextRange {
        let (start, mut open) = (self.position(), Vec::new());
        while let Some(next) = self.peek() {
            match next {
                _ if open.is_empty() && ends.contains(&next) && !self.rest().starts_with("=>") => break,
                '(' | '[' | '{' | '<' => open.push(next),
                '>' if open.last() != Some(&'<') => {}
                ')' | ']' | '}' | '>' if open.pop().is_none() => break,
                _ => {}
            }
            self.token();
        }
        self.since(start)
    }

    fn bump(&mut self) {
        self.at += self.peek().map_or(0, char::len_utf8);
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> TextRange {
        let start = self.position();
        self.at = self.text.len() - self.rest().trim_start_matches(belongs).len();
        self.since(start)
    }

    /// Reads past white space, and stays where it was if nothing is found there.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut ahead = *self;
        ahead.skip_space();
        read(&mut ahead).inspect(|_| *self = ahead)
    }

    fn read_tag(&mut self, kind: Kind, start: TextSize, found: &mut Vec<Tag>) {
        let mut tag =
            Tag { kind, range: self.since(start), ty: None, name: None, is_optional: false, default: None };
        match kind {
            Kind::Overload => {}
            Kind::Import => self.pass_specifier(),
            Kind::Loose | Kind::Returns | Kind::Satisfies => tag.ty = self.braced_type(),
            Kind::Heritage | Kind::This | Kind::Type => {
                tag.ty = self.braced_type().or_else(|| self.bare_type())
            }
            Kind::Template => {
                tag.ty = self.braced_type();
                self.attempt(|it| it.eat("const ").then_some(()));
                self.read_name(&mut tag);
                while self.attempt(|it| it.eat(",").then_some(())).is_some() {
                    found.push(Tag { range: self.since(start), ..tag });
                    (tag.ty, tag.default) = (None, None);
                    self.read_name(&mut tag);
                }
            }
            Kind::Callback | Kind::Parameter | Kind::Property | Kind::Typedef => {
                let leading = self.braced_type();
                self.read_name(&mut tag);
                tag.ty = leading.or_else(|| self.braced_type());
            }
        }
        found.push(Tag { range: self.since(start), ..tag });
    }

    /// An empty range stands for a type whose braces do not close.
    fn braced_type(&mut self) -> Option<TextRange> {
        self.attempt(|cursor| {
            (!cursor.rest().starts_with("{@") && cursor.eat("{")).then_some(())?;
            let opened = *cursor;
            let inner = cursor.balanced(&[]);
            if cursor.eat("}") {
                return Some(inner);
            }
            *cursor = opened;
            Some(TextRange::empty(inner.start()))
        })
    }

    fn bare_type(&mut self) -> Option<TextRange> {
        self.take_while(|it| it == ' ');
        self.peek().is_some_and(is_identifier_part).then(|| self.balanced(&[' ', '\n', '\r']))
    }

    fn read_name(&mut self, tag: &mut Tag) {
        tag.name = self.attempt(|cursor| {
            tag.is_optional = cursor.eat("[");
            cursor.skip_space();
            cursor.eat("...");
            let start = cursor.position();
            while !cursor.take_while(is_identifier_part).is_empty() && (cursor.eat("[].") || cursor.eat("."))
            {
            }
            let name = Some(cursor.since(start)).filter(|it| !it.is_empty())?;
            if tag.is_optional {
                tag.default = cursor.attempt(|it| it.eat("=").then(|| it.balanced(&['\n', '\r'])));
                cursor.attempt(|it| it.eat("]").then_some(()));
            }
            Some(name)
        });
    }

    fn pass_specifier(&mut self) {
        while self.peek().is_some_and(|it| it != '@') {
            if self.text[self.token()].starts_with(['"', '\'']) {
                break;
            }
        }
    }
}
