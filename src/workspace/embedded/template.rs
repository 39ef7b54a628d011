//! What a component's template does with names, as statements with the same reads, writes and scopes.

use super::markup::{Attribute, Dialect};
use super::script_text::{is_name_char, outer_tokens};
use crate::text::{Spelling, TextLen, TextRange, TextSize, all_words, offset};

/// Vue takes these for elements, whatever the script declares.
const NATIVE_TAGS: &str = "a abbr address animate area article aside audio b base bdi bdo blockquote body br button \
    canvas caption circle cite code col colgroup component data datalist dd defs del desc details dfn dialog div dl dt \
    ellipse em embed fieldset figcaption figure filter footer form g h1 h2 h3 h4 h5 h6 head header hgroup hr html i \
    iframe image img input ins kbd label legend li line link main map mark marker mask math menu meta metadata meter nav \
    noscript object ol optgroup option output p param path pattern picture polygon polyline pre progress q rect rp rt \
    ruby s samp script section select set slot small source span stop strong style sub summary sup svg switch symbol \
    table tbody td template text textarea tfoot th thead time title tr track tspan u ul use var video view wbr";

pub(super) enum Part {
    Scaffold(&'static str),
    Code(TextRange),
    /// A name that the file spells in another way.
    Name(TextRange, String, Spelling),
    /// A Vue tag in lower case. Which name it means depends on what the script declares.
    Tag(TextRange),
    /// `ref="name"`, which sets the variable if there is one.
    Ref(TextRange),
}

pub(super) struct Template<'a> {
    text: &'a str,
    dialect: Dialect,
    pub(super) parts: Vec<Part>,
    /// The attributes of other components, which name their members.
    pub(super) properties: Vec<TextRange>,
    /// Paths of other files.
    pub(super) paths: Vec<TextRange>,
    /// The type parameters of the script.
    pub(super) generics: Option<TextRange>,
}

impl<'a> Template<'a> {
    pub(super) fn new(text: &'a str, dialect: Dialect) -> Self {
        Self { text, dialect, parts: Vec::new(), properties: Vec::new(), paths: Vec::new(), generics: None }
    }

    /// The answer closes the scopes that the element opens for its children.
    pub(super) fn element(&mut self, tag: TextRange, mut attributes: Vec<Attribute>) -> Vec<&'static str> {
        let (text, mut closers) = (self.text, Vec::new());
        self.tag(tag);
        // `v-for` declares names for the other attributes, but not for `v-if`; a slot's are for the children alone.
        attributes.sort_by_key(|it| match &text[it.name] {
            "v-if" | "v-else-if" => 0,
            "v-for" => 1,
            name if name.starts_with(['#']) || name.starts_with("v-slot") || name.starts_with("let:") => 3,
            _ => 2,
        });
        for attribute in attributes {
            let name = &text[attribute.name];
            if !is_native(&text[tag]) || matches!(&text[tag], "component" | "slot") {
                let key = name.rsplit([':', '@', '#']).next().unwrap_or(name);
                self.properties.push(self.range_of(key.split(['.', '|']).next().unwrap_or(key)));
            }
            match (name, attribute.text) {
                ("generic" | "generics", Some(value)) if text[tag] == *"script" => {
                    self.generics = Some(value)
                }
                ("src" | "href" | "poster", Some(value)) if text[value].starts_with(['.', '@', '~']) => {
                    self.paths.push(value)
                }
                _ if self.dialect == Dialect::Vue => closers.extend(self.vue_attribute(name, attribute.text)),
                _ => closers.extend(self.braced_attribute(attribute)),
            }
        }
        closers
    }

    pub(super) fn tag(&mut self, tag: TextRange) {
        let name = &self.text[tag];
        if name.chars().all(|it| is_name_char(it) || it == '.')
            && (name.starts_with(char::is_uppercase) || name.contains('.'))
        {
            self.read(vec![Part::Code(tag)]);
        } else if self.dialect == Dialect::Vue && !is_native(name) {
            self.parts.push(Part::Tag(tag));
        }
    }

    /// A value whose keys may be shown, or become the attributes of an element.
    pub(super) fn shown(&mut self, value: Vec<Part>) {
        self.wrapped("JSON.stringify(", value, "\n);\n");
    }

    /// What stands in braces between tags.
    pub(super) fn in_text(&mut self, expression: Vec<Part>) {
        let code = match expression[..] {
            [Part::Code(range)] if self.dialect == Dialect::Svelte => self.text[range].trim(),
            _ => "",
        };
        if !code.starts_with(['#', ':', '/', '@']) || code.starts_with("/*") || code.starts_with("//") {
            return self.read(expression);
        }
        let (keyword, rest) =
            code.split_at(code[1..].find(|it| !is_name_char(it)).map_or(code.len(), |it| it + 1));
        let rest = rest.trim_start();
        match keyword {
            "#if" => self.code("if (", rest, "\n) {\n"),
            ":else" if let Some(test) = rest.strip_prefix("if") => self.code("} if (", test, "\n) {\n"),
            ":else" => self.parts.push(Part::Scaffold("} {\n")),
            "#each" => self.svelte_loop(rest),
            "#await" => {
                let (promise, result) = split_at_token(rest, &["then", "catch"]).unwrap_or((rest, ""));
                self.code("[", promise, "\n];\n");
                self.declare(result);
            }
            ":then" | ":catch" => {
                self.parts.push(Part::Scaffold("}\n"));
                self.declare(rest);
            }
            "#snippet" => self.code("function ", rest, " {\n"),
            "@const" => self.code("const ", rest, ";\n"),
            _ if keyword.starts_with('#') => self.code("[", rest, "\n];\n{\n"),
            _ if keyword.starts_with('/') => self.parts.push(Part::Scaffold("}\n")),
            _ => self.code("[", rest, "\n];\n"),
        }
    }

    pub(super) fn style(&mut self, sheet: TextRange) {
        let (text, blanks) = (&self.text[sheet], [' ', '\t', '\r', '\n']);
        let after = |opening: &'static str| {
            text.match_indices(opening).map(move |(at, _)| &text[at + opening.len()..])
        };
        let unquoted = |rest: &'a str| rest.trim_start_matches(blanks).trim_start_matches(['"', '\'']);
        for rest in ["url(", "@import", "@use", "@forward"].into_iter().flat_map(after).map(unquoted) {
            let path = rest.split(['"', '\'', ')', ';', '\r', '\n']).next().unwrap_or_default().trim_end();
            if !path.is_empty() && !path.starts_with(['/', '#']) && !path.contains([':', '(', '\\']) {
                self.paths.push(self.range_of(path));
            }
        }
        for rest in after("v-bind(").filter(|_| self.dialect == Dialect::Vue).collect::<Vec<_>>() {
            let rest = rest.trim_start_matches(blanks);
            let end = rest.chars().next().filter(|it| matches!(it, '"' | '\'')).unwrap_or(')');
            self.code("[", unquoted(rest).split(end).next().unwrap_or_default(), "\n];\n");
        }
    }

    /// A template in another language, such as Pug. As code that does not parse, each word in it is asked about.
    pub(super) fn unreadable(&mut self, content: TextRange) {
        self.parts.push(Part::Scaffold("@"));
        for word in all_words(&self.text[content]) {
            self.parts.extend([Part::Scaffold("@ "), Part::Code(word + content.start())]);
        }
        self.parts.push(Part::Scaffold(";\n"));
    }

    fn vue_attribute(&mut self, name: &'a str, value: Option<TextRange>) -> Option<&'static str> {
        let (directive, argument) = match name.split_at_checked(1)? {
            (":" | ".", argument) => ("v-bind", argument),
            ("@", argument) => ("v-on", argument),
            ("#", argument) => ("v-slot", argument),
            _ => name.split_once(':').unwrap_or((name, "")),
        };
        if let Some((key, _)) = argument.strip_prefix('[').and_then(|it| it.rsplit_once(']')) {
            self.code("[", key, "\n];\n");
        }
        let directive = directive.split('.').next().unwrap_or(directive);
        let built_in = "bind cloak else else-if for html if is memo model on once pre show slot text";
        if let Some(own) = directive.strip_prefix("v-").filter(|own| built_in.split(' ').all(|it| it != *own))
        {
            self.read(vec![Part::Name(self.range_of(own), camel_case(directive), Spelling::Hyphenated(1))]);
        }
        let Some(value) = value.filter(|it| !self.text[*it].trim().is_empty()) else {
            if directive == "v-bind" && !argument.is_empty() && !argument.starts_with('[') {
                let key = argument.split('.').next().unwrap_or(argument);
                self.read(vec![Part::Name(
                    self.range_of(argument),
                    camel_case(key),
                    Spelling::Shorthand("=\"", "\""),
                )]);
            }
            return None;
        };
        let code = &self.text[value];
        match directive {
            "ref" => self.parts.push(Part::Ref(value)),
            "v-for" if let Some((names, items)) = split_at_token(code, &["in", "of"]) => {
                let names = names.trim();
                self.each(
                    names.strip_prefix('(').and_then(|it| it.strip_suffix(')')).unwrap_or(names),
                    items,
                );
                return Some("}\n");
            }
            "v-slot" | "slot-scope" => {
                self.code("((", code, "\n) => {\n");
                return Some("});\n");
            }
            "v-model" => self.written(vec![Part::Code(value)]),
            "v-on" if outer_tokens(code).any(|(_, it)| matches!(it, ";" | "if")) => {
                self.code("($event => {", code, "\n});\n")
            }
            "v-on" => self.code("($event => [", code, "\n]);\n"),
            "v-bind" if argument.is_empty() => self.shown(vec![Part::Code(value)]),
            _ if directive.starts_with("v-") => self.read(vec![Part::Code(value)]),
            _ => {}
        }
        None
    }

    /// Svelte's and Astro's.
    fn braced_attribute(
        &mut self,
        Attribute { name, text, mut expressions }: Attribute,
    ) -> Option<&'static str> {
        let spelled = Some(&self.text[name]).filter(|_| self.dialect == Dialect::Svelte);
        let (directive, key) = spelled.and_then(|it| it.split_once(':')).unwrap_or_default();
        let target = key.split('|').next().unwrap_or(key);
        let code = match expressions.first().map(Vec::as_slice) {
            Some(&[Part::Code(range)]) => self.text[range].trim(),
            _ => "",
        };
        let is_name = |text: &str| !text.is_empty() && text.chars().all(is_name_char);
        if matches!(directive, "bind" | "class" | "style" | "let")
            && expressions.is_empty()
            && text.is_none()
            && is_name(target)
        {
            expressions.push(vec![Part::Name(
                self.range_of(key),
                target.to_owned(),
                Spelling::Shorthand("={", "}"),
            )]);
        }
        match directive {
            "" if name.is_empty() && is_name(code) => {
                let braces = TextRange::new(name.start(), self.end_of_braces(code));
                self.read(vec![Part::Name(braces, code.to_owned(), Spelling::Shorthand("={", "}"))]);
            }
            "" if name.is_empty()
                && let Some(spread) = code.strip_prefix("...") =>
            {
                self.shown(vec![Part::Code(self.range_of(spread))]);
            }
            "let" => {
                self.wrapped("for (const ", expressions.pop()?, " of $values) {\n");
                return Some("}\n");
            }
            // With a comma, it binds two functions.
            "bind" if outer_tokens(code).all(|(_, it)| it != ",") => self.written(expressions.pop()?),
            _ => {
                if matches!(directive, "use" | "transition" | "in" | "out" | "animate") {
                    self.code("[", target, "\n];\n");
                }
                expressions.into_iter().for_each(|it| self.in_text(it));
            }
        }
        None
    }

    /// `items as item, index (key)`.
    fn svelte_loop(&mut self, header: &'a str) {
        let last_as = outer_tokens(header).filter(|(_, it)| *it == "as").last();
        let (items, names) = match last_as {
            Some((at, _)) => (&header[..at], &header[at + "as".len()..]),
            None => split_at_token(header, &[","]).unwrap_or((header, &header[..0])),
        };
        let key = outer_tokens(names).find(|(_, it)| *it == "(").map_or(names.len(), |(at, _)| at);
        self.each(&names[..key], items);
        self.code("[", &names[key..], "\n];\n");
    }

    fn each(&mut self, names: &'a str, items: &'a str) {
        // Not in the loop's header, where its own names would hide those that `items` reads.
        self.code("for (const $item of ", items, "\n)\n");
        self.code("for (const [", names, "\n] of [[$item]]) {\n");
    }

    fn declare(&mut self, pattern: &'a str) {
        match pattern.trim() {
            "" => self.parts.push(Part::Scaffold("{\n")),
            pattern => self.code("for (const ", pattern, " of $values) {\n"),
        }
    }

    /// In brackets, since the braces may hold only a comment.
    fn read(&mut self, value: Vec<Part>) {
        self.wrapped("[", value, "\n];\n");
    }

    fn written(&mut self, target: Vec<Part>) {
        self.wrapped("(", target, "\n) = $values;\n");
    }

    fn code(&mut self, before: &'static str, code: &'a str, after: &'static str) {
        self.wrapped(before, vec![Part::Code(self.range_of(code))], after);
    }

    fn wrapped(&mut self, before: &'static str, inner: Vec<Part>, after: &'static str) {
        self.parts.push(Part::Scaffold(before));
        self.parts.extend(inner);
        self.parts.push(Part::Scaffold(after));
    }

    /// Just after the `}` that follows `code`.
    fn end_of_braces(&self, code: &str) -> TextSize {
        let end = self.range_of(code).end();
        end + offset(self.text[end.to_usize()..].find('}').map_or(0, |it| it + 1))
    }

    /// `part` is a slice of the file.
    fn range_of(&self, part: &str) -> TextRange {
        TextRange::at(offset(part.as_ptr().addr() - self.text.as_ptr().addr()), part.text_len())
    }
}

pub(super) fn camel_case(hyphenated: &str) -> String {
    let mut words = hyphenated.split('-');
    words.next().map(str::to_owned).into_iter().chain(words.map(capitalised)).collect()
}

pub(super) fn capitalised(name: &str) -> String {
    name.chars().take(1).flat_map(char::to_uppercase).chain(name.chars().skip(1)).collect()
}

fn is_native(tag: &str) -> bool {
    NATIVE_TAGS.split(' ').any(|it| it == tag)
}

fn split_at_token<'a>(code: &'a str, tokens: &[&str]) -> Option<(&'a str, &'a str)> {
    let mut previous = "";
    let (at, token) = outer_tokens(code)
        .find(|(_, it)| std::mem::replace(&mut previous, it) != "." && tokens.contains(it))?;
    Some((&code[..at], &code[at + token.len()..]))
}
