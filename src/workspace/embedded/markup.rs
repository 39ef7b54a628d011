//! Reads the markup of a component: its elements and attributes, and where its scripts and expressions are.

use super::script_text::{self, Tokens};
use super::template::{Part, Template};
use crate::text::{FilePath, TextRange, offset};

const VOID_ELEMENTS: &str = "area base br col embed hr img input link meta param source track wbr";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Vue,
    Svelte,
    Astro,
}

pub(super) struct Markup<'a> {
    text: &'a str,
    at: usize,
    dialect: Dialect,
    /// The open elements, each with what closes the scopes that it has opened.
    open: Vec<(&'a str, Vec<&'static str>)>,
    pub(super) scripts: Vec<Script<'a>>,
    pub(super) template: Template<'a>,
}

pub(super) struct Script<'a> {
    pub(super) content: TextRange,
    pub(super) language: &'a str,
    /// Whether the template sees its names.
    pub(super) serves_template: bool,
}

pub(super) struct Attribute {
    /// Empty for `{name}` and `{...rest}`.
    pub(super) name: TextRange,
    /// Without its quotes.
    pub(super) text: Option<TextRange>,
    /// The code in its braces.
    pub(super) expressions: Vec<Vec<Part>>,
}

impl Dialect {
    pub(super) fn of(path: &FilePath) -> Option<Self> {
        match path.extension() {
            "vue" => Some(Self::Vue),
            "svelte" => Some(Self::Svelte),
            "astro" => Some(Self::Astro),
            _ => None,
        }
    }
}

/// Files are read on threads of any size, and their text decides how deep this goes.
pub(super) fn with_room<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 << 10, 1 << 20, work)
}

impl<'a> Markup<'a> {
    pub(super) fn read(text: &'a str, dialect: Dialect) -> Self {
        let template = Template::new(text, dialect);
        let mut markup = Self { text, at: 0, dialect, open: Vec::new(), scripts: Vec::new(), template };
        if dialect == Dialect::Astro {
            markup.frontmatter();
        }
        while markup.at < text.len() {
            markup.node();
        }
        markup.close_down_to(0);
        markup
    }

    fn frontmatter(&mut self) {
        let Some(rest) = self.text.trim_start().strip_prefix("---") else { return };
        self.at = self.text.len() - rest.len();
        let content = self.up_to("\n---");
        let content = TextRange::new(content.start(), offset(self.at.min(content.end().to_usize() + 1)));
        self.scripts.push(Script { content, language: "ts", serves_template: true });
    }

    /// A tag, a comment, an expression, or the text up to one.
    fn node(&mut self) {
        let rest = &self.text[self.at..];
        if self.skip("<!--") {
            self.up_to("-->");
        } else if self.skip("</") {
            self.closing_tag();
        } else if opens_element(rest) {
            self.element();
        } else if self.dialect == Dialect::Vue && self.skip("{{") {
            let expression = self.up_to("}}");
            self.template.shown(vec![Part::Code(expression)]);
        } else if self.dialect != Dialect::Vue && self.skip("{") {
            let expression = self.expression();
            self.template.in_text(expression);
        } else {
            let next = rest.char_indices().skip(1).find(|(_, it)| matches!(it, '<' | '{'));
            self.at += next.map_or(rest.len(), |(at, _)| at);
        }
    }

    fn element(&mut self) {
        self.at += 1;
        let tag = self.take_while(|it| !it.is_whitespace() && !matches!(it, '/' | '>'));
        let (name, mut attributes) = (&self.text[tag], Vec::new());
        let has_braces = self.dialect != Dialect::Vue && !matches!(name, "script" | "style");
        let is_closed = loop {
            self.take_while(char::is_whitespace);
            match () {
                () if self.skip("/>") => break true,
                () if self.skip(">") || self.at == self.text.len() => break false,
                () => attributes.push(self.attribute(has_braces)),
            }
        };
        let text = self.text;
        let value = |key: &str| attributes.iter().find(|it| text[it.name] == *key).map(|it| it.text);
        let language = value("lang").flatten().map_or("", |it| &text[it]);
        let is_vue_block = self.dialect == Dialect::Vue && self.open.is_empty();
        let is_foreign_template = is_vue_block && name == "template" && !matches!(language, "" | "html");
        let is_raw =
            matches!(name, "script" | "style") || is_vue_block && name != "template" || is_foreign_template;
        if is_raw && !is_closed {
            let content = self.up_to(&format!("</{name}"));
            let is_code = value("type")
                .flatten()
                .is_none_or(|it| text[it] == *"module" || text[it].ends_with("script"));
            match name {
                "script" if is_code && (self.open.is_empty() || self.dialect == Dialect::Astro) => {
                    let serves_template = self.dialect == Dialect::Svelte || value("setup").is_some();
                    let language = if self.dialect == Dialect::Astro { "ts" } else { language };
                    self.scripts.push(Script { content, language, serves_template });
                }
                "style" => self.template.style(content),
                _ if is_foreign_template => self.template.unreadable(content),
                _ => {}
            }
        }
        let closers = self.template.element(tag, attributes);
        self.open.push((name, closers));
        if is_closed || is_raw || VOID_ELEMENTS.split(' ').any(|it| it == name) {
            self.close_down_to(self.open.len() - 1);
        }
    }

    fn closing_tag(&mut self) {
        let tag = self.take_while(|it| !it.is_whitespace() && it != '>');
        self.up_to(">");
        if let Some(index) = self.open.iter().rposition(|(name, _)| **name == self.text[tag]) {
            self.close_down_to(index);
            self.template.tag(tag);
        }
    }

    fn close_down_to(&mut self, depth: usize) {
        let closers = self.open.drain(depth..).rev().flat_map(|(_, closers)| closers.into_iter().rev());
        self.template.parts.extend(closers.map(Part::Scaffold));
    }

    fn attribute(&mut self, has_braces: bool) -> Attribute {
        let name = self.take_while(|it| !it.is_whitespace() && !matches!(it, '=' | '/' | '>' | '{'));
        let mut attribute = Attribute { name, text: None, expressions: Vec::new() };
        if name.is_empty() {
            match has_braces && self.skip("{") {
                true => attribute.expressions.push(self.expression()),
                false => self.skip_character(),
            }
            return attribute;
        }
        self.take_while(char::is_whitespace);
        if !self.skip("=") {
            return attribute;
        }
        self.take_while(char::is_whitespace);
        let quote = ["\"", "'"].into_iter().find(|it| self.skip(it));
        let start = self.at;
        // Astro takes what is in quotes for text.
        let has_braces = has_braces && (quote.is_none() || self.dialect == Dialect::Svelte);
        let is_end = |rest: &str| match quote {
            Some(quote) => rest.starts_with(quote),
            None => rest.starts_with(|it: char| it.is_whitespace() || it == '>') || rest.starts_with("/>"),
        };
        while self.at < self.text.len() && !is_end(&self.text[self.at..]) {
            if has_braces && self.skip("{") {
                attribute.expressions.push(self.expression());
            } else if has_braces && self.text[self.at..].starts_with('`') {
                let (literal, mut tokens) = (self.at, Tokens::new(self.text, self.at));
                tokens.advance();
                self.at = tokens.at;
                attribute.expressions.push(vec![Part::Code(self.since(literal))]);
            } else {
                self.skip_character();
            }
        }
        attribute.text = attribute.expressions.is_empty().then(|| self.since(start));
        self.skip(quote.unwrap_or_default());
        attribute
    }

    /// The code up to the `}` that ends it, which is passed.
    fn expression(&mut self) -> Vec<Part> {
        let (mut parts, mut start) = (Vec::new(), self.at);
        if self.dialect == Dialect::Astro {
            let mut tokens = Tokens::new(self.text, self.at);
            while !tokens.is_at_end() {
                if !tokens.expects_operand || !opens_element(&self.text[tokens.at..]) {
                    tokens.advance();
                    continue;
                }
                self.at = tokens.at;
                parts.push(Part::Code(self.since(start)));
                parts.extend(with_room(|| self.elements_in_code()));
                (start, tokens.at, tokens.expects_operand) = (self.at, self.at, false);
            }
            self.at = tokens.at;
        } else {
            // The slash of `{/if}` starts no regular expression.
            self.skip("/");
            self.at = script_text::closing_brace(self.text, self.at);
        }
        parts.push(Part::Code(self.since(start)));
        self.skip("}");
        parts
    }

    /// Elements that stand in an expression, as a function that holds their code.
    fn elements_in_code(&mut self) -> Vec<Part> {
        let around = (std::mem::take(&mut self.template.parts), std::mem::take(&mut self.open));
        self.template.parts.push(Part::Scaffold("(() => {\n"));
        while self.at < self.text.len()
            && (!self.open.is_empty() || opens_element(self.text[self.at..].trim_start()))
        {
            self.node();
        }
        self.close_down_to(0);
        self.template.parts.push(Part::Scaffold("})"));
        self.open = around.1;
        std::mem::replace(&mut self.template.parts, around.0)
    }

    fn skip(&mut self, text: &str) -> bool {
        let is_there = self.text[self.at..].starts_with(text);
        self.at += if is_there { text.len() } else { 0 };
        is_there
    }

    fn skip_character(&mut self) {
        self.at += self.text[self.at..].chars().next().map_or(0, char::len_utf8);
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> TextRange {
        let start = self.at;
        self.at = self.text.len() - self.text[start..].trim_start_matches(belongs).len();
        self.since(start)
    }

    /// The text before `end`, which is passed.
    fn up_to(&mut self, end: &str) -> TextRange {
        let start = self.at;
        self.at = self.text[start..].find(end).map_or(self.text.len(), |it| start + it);
        let before = self.since(start);
        self.skip(end);
        before
    }

    fn since(&self, start: usize) -> TextRange {
        TextRange::new(offset(start), offset(self.at))
    }
}

fn opens_element(text: &str) -> bool {
    text.strip_prefix('<').is_some_and(|it| it.starts_with(|it: char| it.is_alphabetic() || it == '>'))
}
