//! Spells tags as TypeScript, has that parsed, and gives each node the range of the comment that it came from.

use oxc_allocator::Allocator;
use oxc_ast::ast::Statement;
use oxc_ast_visit::VisitMut;
use oxc_parser::Parser;
use oxc_span::{SourceType, Span};

use super::tags::{Cursor, Kind, Tag};
use crate::text::{TextLen, TextRange, TextSize};
use crate::typescript::syntax::names::{is_identifier, is_reserved};

/// Parses as a node that has no type.
const UNRESOLVED: &str = "(?)";

/// One statement, made of stretches of a comment and the punctuation between them.
pub(super) struct Sketch<'a> {
    allocator: &'a Allocator,
    file: &'a str,
    code: String,
    /// Where each stretch starts in the code, and its range in the file.
    copies: Vec<(TextSize, TextRange)>,
    /// Where the nodes are put that are punctuation alone.
    anchor: TextSize,
}

/// A type without the marks that say how its parameter is passed: `...T`, `T=`.
struct Marked {
    ty: TextRange,
    is_rest: bool,
    is_optional: bool,
}

impl<'a> Sketch<'a> {
    pub(super) fn new(allocator: &'a Allocator, file: &'a str, tag: &Tag) -> Self {
        Self { allocator, file, code: String::new(), copies: Vec::new(), anchor: tag.range.start() }
    }

    pub(super) fn parse(&mut self) -> Option<Statement<'a>> {
        let mut statement = only_statement(self.allocator, self.allocator.alloc_str(&self.code))?;
        self.visit_statement(&mut statement);
        Some(statement)
    }

    pub(super) fn write(&mut self, punctuation: &str) -> &mut Self {
        self.code.push_str(punctuation);
        self
    }

    pub(super) fn copy(&mut self, range: TextRange) -> &mut Self {
        self.copies.push((self.code.text_len(), range));
        self.write(&self.file[range])
    }

    /// A stretch that may run over several lines.
    pub(super) fn lines(&mut self, range: TextRange) -> &mut Self {
        let mut cursor = Cursor::new(self.file, range);
        while self.space(&mut cursor) {
            self.copy(cursor.token());
        }
        self
    }

    /// The type of a variable, a property or a cast.
    pub(super) fn ty(&mut self, range: TextRange) -> &mut Self {
        let marked = Marked::of(self.file, range);
        match marked.is_optional {
            true => self.write("(").checked(marked.ty, "").write(") | undefined"),
            false => self.checked(marked.ty, ""),
        }
    }

    /// A type, or a predicate.
    pub(super) fn result(&mut self, range: TextRange) -> &mut Self {
        self.checked(range, "() => ")
    }

    /// `<T extends A = B>`, if there are such tags.
    pub(super) fn type_parameters(&mut self, tags: &[Tag]) -> &mut Self {
        let templates = tags.iter().filter(|it| it.kind == Kind::Template);
        let named: Vec<_> = templates.filter_map(|it| Some((self.variable(it)?, it))).collect();
        for (index, (name, tag)) in named.iter().enumerate() {
            self.write(if index == 0 { "<" } else { ", " }).copy(*name);
            for (lead, ty) in [(" extends ", tag.ty), (" = ", tag.default)] {
                if let Some(ty) = ty {
                    self.write(lead).ty(ty);
                }
            }
        }
        self.write(if named.is_empty() { "" } else { " >" })
    }

    /// The type of a parameter as its function sees it.
    pub(super) fn parameter(&mut self, tag: &Tag, tags: &[Tag], may_be_missing: bool) -> &mut Self {
        let marked = tag.ty.map(|it| Marked::of(self.file, it));
        match () {
            () if marked.is_some_and(|it| it.is_rest) => self.write("(").described(tag, tags).write(")[]"),
            () if may_be_missing && self.is_optional(tag) => {
                self.write("(").described(tag, tags).write(") | undefined")
            }
            () => self.described(tag, tags),
        }
    }

    /// The function type that the tags after `@callback` describe.
    pub(super) fn callback(&mut self, tags: &[Tag]) -> &mut Self {
        let ty = |kind| tags.iter().find(|it| it.kind == kind).and_then(|it| it.ty);
        self.write("(");
        if let Some(this) = ty(Kind::This) {
            self.write("this: ").ty(this).write(", ");
        }
        let mut is_optional = false;
        for (index, tag) in parameters(self.file, tags).enumerate() {
            let is_rest = tag.ty.is_some_and(|it| Marked::of(self.file, it).is_rest);
            is_optional |= self.is_optional(tag);
            self.write(if index == 0 { "" } else { ", " }).write(if is_rest { "..." } else { "" });
            match self.variable(tag) {
                Some(name) => self.copy(name),
                None => self.write(&format!("arg{index}")),
            };
            self.write(if is_optional && !is_rest { "?: " } else { ": " }).parameter(tag, tags, false);
        }
        match ty(Kind::Returns) {
            Some(result) => self.write(") => ").result(result),
            None => self.write(") => any"),
        }
    }

    /// The object type of the tags whose names go on from `path`, which is empty or ends with a dot.
    pub(super) fn object(&mut self, path: &str, tags: &[Tag]) -> &mut Self {
        self.write("{ ");
        for tag in tags {
            let Some(rest) = tag.name.and_then(|it| below(self.file, it, path)) else { continue };
            let key = Cursor::new(self.file, rest).token();
            if key != rest {
                // `a.b` spells `a` too, and adds nothing to its type.
                self.copy(key).write(": unknown; ");
            } else if self.file[key].starts_with(|it: char| !it.is_ascii_digit()) {
                let colon = if self.is_optional(tag) { "?: " } else { ": " };
                self.copy(key).write(colon).described(tag, tags).write("; ");
            }
        }
        self.write("}")
    }

    /// The tag's type, or that of the tags that describe its members.
    fn described(&mut self, tag: &Tag, tags: &[Tag]) -> &mut Self {
        let name = tag.name.map_or("", |it| &self.file[it]);
        for (joint, suffix) in [(".", ""), ("[].", "[]")] {
            let path = format!("{name}{joint}");
            if tags.iter().any(|it| it.name.is_some_and(|it| below(self.file, it, &path).is_some()))
                && tag.ty.is_none_or(|it| is_any_object(&self.file[it]))
            {
                return self.object(&path, tags).write(suffix);
            }
        }
        match tag.ty {
            Some(ty) => self.checked(Marked::of(self.file, ty).ty, ""),
            None => self.write("any"),
        }
    }

    fn is_optional(&self, tag: &Tag) -> bool {
        tag.is_optional || tag.ty.is_some_and(|it| Marked::of(self.file, it).is_optional)
    }

    fn variable(&self, tag: &Tag) -> Option<TextRange> {
        tag.name.filter(|it| is_plain_name(&self.file[*it]))
    }

    /// A type that does not parse after `lead` is unresolved, and leaves the rest of the statement whole.
    fn checked(&mut self, range: TextRange, lead: &str) -> &mut Self {
        let (length, copies) = (self.code.len(), self.copies.len());
        self.translate(range);
        let written = self.code[length..].trim();
        let parses = || only_statement(self.allocator, &format!("type _ = {lead}{written} ;")).is_some();
        if !is_plain_name(written) && !parses() {
            self.code.truncate(length);
            self.copies.truncate(copies);
            self.write(UNRESOLVED);
        }
        // Lest `>` and `=` run together.
        self.write(" ")
    }

    /// Writes what Closure's syntax has in TypeScript's.
    fn translate(&mut self, range: TextRange) {
        crate::analysis::stack::require_room();
        let mut cursor = Cursor::new(self.file, range);
        while self.space(&mut cursor) {
            let (token, mut ahead) = (cursor.token(), cursor);
            ahead.skip_space();
            match &self.file[token] {
                "*" => _ = self.write("any"),
                "." if cursor.peek() == Some('<') => {}
                "function" if ahead.eat("(") => cursor = self.closure_function(ahead),
                _ => _ = self.copy(token),
            }
        }
    }

    /// `function(this: A, B=, ...C): D`, from after the parenthesis. Answers with what follows it.
    fn closure_function(&mut self, mut cursor: Cursor<'a>) -> Cursor<'a> {
        self.write("((");
        for index in 0.. {
            cursor.skip_space();
            let is_this = cursor.eat("this:");
            let marked = Marked::of(self.file, cursor.balanced(&[',']));
            match () {
                () if marked.ty.is_empty() => break,
                () if is_this => self.write("this: ("),
                () if marked.is_rest => self.write("...rest: ("),
                () => self.write(&format!("arg{index}{}: (", if marked.is_optional { "?" } else { "" })),
            };
            self.translate(marked.ty);
            self.write(if marked.is_rest { ")[]" } else { ")" });
            if !cursor.eat(",") {
                break;
            }
            self.write(", ");
        }
        cursor.eat(")");
        cursor.skip_space();
        self.write(") => ");
        match cursor.eat(":") {
            true => self.translate(cursor.balanced(&[',', ';', '>'])),
            false => _ = self.write("any"),
        }
        self.write(")");
        cursor
    }

    /// Passes white space. Answers whether a token follows.
    fn space(&mut self, cursor: &mut Cursor<'_>) -> bool {
        let start = cursor.position();
        cursor.skip_space();
        match &self.file[cursor.since(start)] {
            "" => {}
            space => _ = self.write(if space.contains(['\n', '\r']) { "\n" } else { " " }),
        }
        cursor.peek().is_some()
    }
}

impl<'a> VisitMut<'a> for Sketch<'a> {
    fn visit_span(&mut self, span: &mut Span) {
        let own = TextRange::new(span.start.into(), span.end.into());
        let first = self.copies.partition_point(|(at, copied)| *at + copied.len() <= own.start());
        let touched = self.copies[first..].iter().take_while(|it| it.0 < own.end());
        let parts = touched.filter_map(|&(at, copied)| {
            Some(TextRange::at(at, copied.len()).intersect(own)? - at + copied.start())
        });
        let range = parts.reduce(TextRange::cover).unwrap_or(TextRange::empty(self.anchor));
        *span = Span::new(range.start().into(), range.end().into());
    }
}

impl Marked {
    fn of(file: &str, range: TextRange) -> Self {
        let mut cursor = Cursor::new(file, range);
        cursor.skip_space();
        let is_rest = cursor.eat("...");
        let whole = cursor.rest().trim_end();
        let bare = whole.strip_suffix('=');
        let ty = TextRange::at(cursor.position(), bare.unwrap_or(whole).text_len());
        Self { ty, is_rest, is_optional: bare.is_some() }
    }
}

/// The `@param` tags, without those that describe a member.
pub(super) fn parameters<'t>(file: &'t str, tags: &'t [Tag]) -> impl Iterator<Item = &'t Tag> {
    tags.iter().filter(|it| it.kind == Kind::Parameter && it.name.is_none_or(|it| !file[it].contains('.')))
}

/// Whether the type leaves it to other tags to name the members.
pub(super) fn is_any_object(ty: &str) -> bool {
    let mut words = ty.split(|it: char| !it.is_alphanumeric());
    words.all(|it| matches!(it, "" | "Object" | "object" | "Array"))
}

fn is_plain_name(text: &str) -> bool {
    is_identifier(text) && !is_reserved(text) && !matches!(text, "keyof" | "infer" | "readonly" | "unique")
}

/// What follows `path` in a name.
fn below(file: &str, name: TextRange, path: &str) -> Option<TextRange> {
    file[name].strip_prefix(path).filter(|it| !it.is_empty()).map(|_| name.add_start(path.text_len()))
}

pub(super) fn only_statement<'a>(allocator: &'a Allocator, code: &'a str) -> Option<Statement<'a>> {
    let mut parsed = Parser::new(allocator, code, SourceType::ts()).parse();
    let is_whole = !parsed.panicked && parsed.diagnostics.errors().next().is_none();
    parsed.program.body.pop().filter(|_| is_whole && parsed.program.body.is_empty())
}
