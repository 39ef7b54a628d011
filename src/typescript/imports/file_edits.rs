//! The imports and exports that one file gains and loses in a step, and the edits that come of them.

use oxc_ast::ast::{ImportDeclarationSpecifier, Statement};

use super::{block, list};
use crate::text::{Change, Snippet, TextLen, TextRange, offset};
use crate::typescript::syntax::layout::{self, Habits};
use crate::typescript::syntax::{Spanned, jsdoc};
use crate::typescript::{Module, Program};

/// One name to import or to export again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub(crate) verb: Verb,
    /// Empty for an export of the file's own name.
    pub(crate) specifier: String,
    pub(crate) binding: Binding,
    pub(crate) is_type_only: bool,
    /// ` with { type: "json" }`, or nothing.
    pub(crate) attributes: String,
    pub(crate) position: Position,
}

/// Where a new statement goes. Modules load in the order of their statements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Position {
    Sorted,
    /// Next to this statement.
    Beside(TextRange),
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verb {
    Import,
    Require,
    /// `import name = require("m")`.
    ImportRequired,
    Export,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Binding {
    /// The module is only loaded.
    None,
    /// What the module calls it, which may be `default`, and what this file does.
    Name(String, String),
    Namespace(String),
}

#[derive(Clone)]
pub(super) struct FileEdits<'p> {
    pub(super) module: &'p Module,
    pub(super) added: Vec<Entry>,
    /// A range in each specifier that goes.
    pub(super) removed: Vec<TextRange>,
    /// The statements that go, whatever they hold.
    pub(super) dropped: Vec<TextRange>,
    /// The statements that stay as `import "m"` if they lose all their names.
    pub(super) still_loading: Vec<TextRange>,
    pub(super) gains_export: bool,
    /// The globals that new code uses, which no import may hide.
    pub(super) globals: Vec<&'p str>,
}

/// An import or export statement with a list of names.
struct Listing<'a> {
    verb: Verb,
    range: TextRange,
    specifier: Option<(&'a str, TextRange)>,
    is_type_only: bool,
    /// The default and the namespace import.
    heads: Vec<TextRange>,
    braces: Option<TextRange>,
    items: Vec<TextRange>,
}

impl Entry {
    pub(crate) fn new(verb: Verb, specifier: String, binding: Binding, is_type_only: bool) -> Self {
        Self { verb, specifier, binding, is_type_only, attributes: String::new(), position: Position::Sorted }
    }

    pub(crate) fn local(&self) -> Option<&str> {
        match &self.binding {
            Binding::None => None,
            Binding::Name(_, local) | Binding::Namespace(local) => Some(local),
        }
    }

    /// How it stands between braces, if it does.
    fn item(&self, is_in_type_statement: bool) -> Option<String> {
        let Binding::Name(name, local) = &self.binding else { return None };
        let mark = if self.is_type_only && !is_in_type_statement { "type " } else { "" };
        match self.verb {
            Verb::Import if name == "default" => None,
            _ if name == local => Some(format!("{mark}{name}")),
            Verb::Require => Some(format!("{name}: {local}")),
            _ => Some(format!("{mark}{name} as {local}")),
        }
    }

    fn head(&self) -> Option<String> {
        match &self.binding {
            Binding::Namespace(local) if matches!(self.verb, Verb::Import | Verb::Export) => {
                Some(format!("* as {local}"))
            }
            _ => self.local().filter(|_| self.item(false).is_none()).map(str::to_owned),
        }
    }
}

impl<'p> FileEdits<'p> {
    pub(super) fn new(module: &'p Module) -> Self {
        Self {
            module,
            added: Vec::new(),
            removed: Vec::new(),
            dropped: Vec::new(),
            still_loading: Vec::new(),
            gains_export: false,
            globals: Vec::new(),
        }
    }

    /// `model` shows the habits of a file that is still empty.
    pub(super) fn write(mut self, program: &Program, model: &Module, change: &mut Change) {
        let module = self.module;
        let model = if module.ast().body.is_empty() { model } else { module };
        let statements = module.ast().body.iter().chain(module.jsdoc_statements());
        let listings: Vec<_> = statements.filter_map(|it| Listing::of(module, it)).collect();
        if module.is_javascript() {
            self.added.iter_mut().filter(|it| it.is_type_only).for_each(|it| it.verb = Verb::Import);
        }
        let marks_inline = model
            .ast()
            .body
            .iter()
            .filter_map(|it| Listing::of(model, it))
            .any(|it| it.items.iter().any(|it| model.text(*it).starts_with("type ")));
        let mut gone = self.dropped.clone();
        // A statement of types takes types before one of values is asked to.
        let (of_types, of_values): (Vec<_>, Vec<_>) = listings.iter().partition(|it| it.is_type_only);
        for listing in of_types.into_iter().chain(of_values).filter(|it| !self.dropped.contains(&it.range)) {
            let fits = |entry: &mut Entry| {
                listing.specifier.is_some_and(|it| program.is_same_module(module, it.0, &entry.specifier))
                    && listing.takes(module, entry)
                    && (entry.is_type_only == listing.is_type_only || entry.is_type_only && marks_inline)
            };
            let mut joining: Vec<_> = self.added.extract_if(.., fits).collect();
            let defaults = joining.iter().filter(|it| it.head().is_some()).count();
            self.added.extend(joining.extract_if(.., |it| defaults > 1 && it.head().is_some()));
            if !listing.rewrite(&self, &joining, change) {
                gone.push(listing.range);
            }
        }
        let statements = new_statements(std::mem::take(&mut self.added), module, model, marks_inline);
        let is_link = |it: &Statement<'_>| {
            it.is_module_declaration() && !gone.iter().any(|gone| gone.contains(it.start()))
        };
        // Without any import or export the file would be a script.
        let turns_script = module.scopes.links.is_ecmascript
            && statements.iter().all(|it| it.0.is_type_only && module.is_javascript())
            && !self.gains_export
            && !module.ast().body.iter().any(is_link);
        let is_emptied = module.ast().body.iter().all(|it| gone.iter().any(|gone| gone.contains(it.start())));
        block::place(module, model, statements, with_whole_tags(module, &gone), change);
        if turns_script {
            let gap = if is_emptied { "" } else { "\n" };
            change.insert(
                &module.source,
                module.source.text().text_len(),
                format!("{gap}export {{}}{}\n", model.habits().semicolon),
            );
        }
    }
}

impl<'a> Listing<'a> {
    fn of(module: &'a Module, statement: &'a Statement<'a>) -> Option<Self> {
        let range = layout::statement_range(module, statement);
        let (mut heads, mut items) = (Vec::new(), Vec::new());
        let (verb, source, is_type_only) = match statement {
            Statement::ImportDeclaration(it) => {
                for specifier in it.specifiers.iter().flatten() {
                    let is_named = matches!(specifier, ImportDeclarationSpecifier::ImportSpecifier(_));
                    if is_named { &mut items } else { &mut heads }.push(specifier.range());
                }
                (Verb::Import, Some(&it.source), it.import_kind.is_type())
            }
            Statement::ExportFromDeclaration(it) => {
                items.extend(it.specifiers.iter().map(Spanned::range));
                (Verb::Export, Some(&it.source), it.export_kind.is_type())
            }
            Statement::ExportNamedDeclaration(it) => {
                items.extend(it.specifiers.iter().map(Spanned::range));
                (Verb::Export, None, it.export_kind.is_type())
            }
            _ => return Self::of_require(module, statement, range),
        };
        let specifier = source.map(|it| (it.value.as_str(), it.range()));
        let braces = list::braces(
            module,
            TextRange::new(range.start(), specifier.map_or(range.end(), |it| it.1.start())),
        );
        Some(Self { verb, range, specifier, is_type_only, heads, braces, items })
    }

    fn of_require(module: &'a Module, statement: &'a Statement<'a>, range: TextRange) -> Option<Self> {
        let links = &module.scopes.links;
        let (head, pattern) = match statement {
            Statement::TSImportEqualsDeclaration(it) => (it.id.range(), None),
            Statement::VariableDeclaration(it) if let [only] = &it.declarations[..] => {
                (only.id.range(), module.node(only.id.node_id()).as_object_pattern())
            }
            _ => return None,
        };
        let import = links.imports.iter().find(|it| head.contains_range(it.local))?;
        let request = &links.requests[import.request];
        let items = pattern.iter().flat_map(|it| {
            it.properties.iter().map(Spanned::range).chain(it.rest.iter().map(|it| it.span.range()))
        });
        Some(Self {
            verb: Verb::Require,
            range,
            specifier: Some((&request.specifier, request.range)),
            is_type_only: false,
            heads: pattern.is_none().then_some(head).into_iter().collect(),
            braces: pattern.map(|_| head),
            items: items.collect(),
        })
    }

    fn takes(&self, module: &Module, entry: &Entry) -> bool {
        let has_namespace = self.heads.iter().any(|it| module.text(*it).starts_with('*'));
        let is_import = self.verb == Verb::Import;
        self.verb == entry.verb
            && match &entry.binding {
                Binding::Name(..) if entry.item(false).is_some() => {
                    self.braces.is_some()
                        || is_import && !self.is_type_only && !has_namespace && !self.heads.is_empty()
                }
                Binding::Name(..) => {
                    is_import && !entry.is_type_only && self.heads.is_empty() && self.braces.is_some()
                }
                _ => false,
            }
    }

    /// Answers whether anything is left of it.
    fn rewrite(&self, edits: &FileEdits<'_>, joining: &[Entry], change: &mut Change) -> bool {
        let module = edits.module;
        let goes = |part: &&TextRange| edits.removed.iter().any(|it| part.contains_range(*it));
        let removed: Vec<_> = self.heads.iter().chain(&self.items).filter(goes).copied().collect();
        if removed.is_empty() && joining.is_empty() {
            return true;
        }
        let added: Vec<_> = joining.iter().filter_map(|it| it.item(self.is_type_only)).collect();
        let mut parts: Vec<Snippet> = joining.iter().filter_map(Entry::head).map(Snippet::from).collect();
        parts.extend(self.heads.iter().filter(|it| !removed.contains(it)).map(|it| module.copy(*it)));
        if !added.is_empty() || self.items.iter().any(|it| !removed.contains(it)) {
            parts.push(match self.braces {
                Some(braces) => Snippet::from("{")
                    .then(list::rewritten(module, braces, &self.items, &removed, &added))
                    .then("}"),
                None => braced(module, &added).into(),
            });
        }
        let clause =
            self.heads.iter().copied().chain(self.braces).reduce(TextRange::cover).unwrap_or(self.range);
        let width =
            self.range.len() - clause.len() + Snippet::join(parts.clone(), ", ").to_string().text_len();
        if !added.is_empty()
            && !module.is_in_comment(self.range.start())
            && u32::from(width) > line_width(module)
            && let Some(list) = parts.pop_if(|it| !it.is_multiline() && !it.to_string().contains("/*"))
        {
            parts.push(list::spread(&list, module.habits().indent));
        }
        match self.specifier {
            _ if !parts.is_empty() => change.replace(&module.source, clause, Snippet::join(parts, ", ")),
            Some((_, quoted)) if edits.still_loading.iter().any(|it| it.intersect(quoted).is_some()) => {
                let call = module
                    .scopes
                    .links
                    .requests
                    .iter()
                    .find(|it| it.range == quoted)
                    .map(|it| it.holder.start());
                let lead = TextRange::new(self.range.start(), call.unwrap_or(quoted.start()));
                change.replace(&module.source, lead, if call.is_some() { "" } else { "import " });
            }
            _ => return false,
        }
        true
    }
}

/// For each `@import` among `gone`, its tag, or its comment if that says nothing else.
fn with_whole_tags(module: &Module, gone: &[TextRange]) -> Vec<TextRange> {
    let is_margin = |it: char| it.is_whitespace() || matches!(it, '/' | '*' | '@');
    let widened = |&range: &TextRange| {
        let Some(comment) =
            module.scopes.documentation_at(range.start()).filter(|it| it.start() < range.start())
        else {
            return range;
        };
        let mut characters = module.text(comment).char_indices();
        let is_gone = |at: usize| gone.iter().any(|it| it.contains(comment.start() + offset(at)));
        if characters.all(|(at, it)| is_margin(it) || is_gone(at)) {
            return comment;
        }
        let line = module.source.trimmed(TextRange::new(
            module.source.line_start(range.start()),
            module.source.line_end(range.end()),
        ));
        let is_alone = line.start() > comment.start()
            && line.end() == range.end()
            && module.text(TextRange::new(line.start(), range.start())).chars().all(is_margin);
        if is_alone { line } else { range.sub_start(1.into()) }
    };
    gone.iter().map(widened).collect()
}

/// How long an import may grow before it is broken. A file that breaks none gives no reason to.
fn line_width(module: &Module) -> u32 {
    let statements = module.scopes.links.requests.iter().map(|it| module.text(it.holder));
    let (broken, whole): (Vec<_>, Vec<_>) = statements.partition(|it| it.contains('\n'));
    whole.iter().map(|it| it.len() as u32).fold(if broken.is_empty() { 120 } else { 80 }, u32::max)
}

fn braced(model: &Module, items: &[String]) -> String {
    let lists = model.source.text().split("import {").skip(1).filter(|rest| !rest.starts_with(['\r', '\n']));
    let (padded, tight): (Vec<_>, Vec<_>) = lists.partition(|rest| rest.starts_with(' '));
    let padding = if tight.len() > padded.len() { "" } else { " " };
    format!("{{{padding}{}{padding}}}", items.join(", "))
}

/// Each statement, with its first entry.
fn new_statements(
    mut entries: Vec<Entry>,
    module: &Module,
    model: &Module,
    marks_inline: bool,
) -> Vec<(Entry, String)> {
    let (habits, mut statements) = (model.habits(), Vec::new());
    while !entries.is_empty() {
        // Types can join a statement of values, but not the other way round.
        let of_values =
            entries.iter().position(|it| !it.is_type_only && it.specifier == entries[0].specifier);
        let first = entries.remove(of_values.unwrap_or(0));
        let has_room = first.verb != Verb::Require
            && !first.is_type_only
            && !matches!(first.binding, Binding::Namespace(_) | Binding::None);
        let joins = |it: &mut Entry| {
            (it.verb, &it.specifier) == (first.verb, &first.specifier)
                && it.item(false).is_some()
                && (first.item(false).is_some() || has_room)
                && (it.is_type_only == first.is_type_only || marks_inline)
        };
        let others: Vec<_> = entries.extract_if(.., joins).collect();
        let mut items: Vec<_> =
            [&first].into_iter().chain(&others).filter_map(|it| it.item(first.is_type_only)).collect();
        items.sort_by_key(|it| list::key_ignoring_case(it));
        let parts: Vec<_> =
            first.head().into_iter().chain((!items.is_empty()).then(|| braced(model, &items))).collect();
        let text = match first.is_type_only && module.is_javascript() {
            true => jsdoc::import_comment(&parts.join(", "), &habits.quoted(&first.specifier)),
            false => statement(&first, &parts.join(", "), habits),
        };
        statements.push((first, text));
    }
    statements
}

fn statement(entry: &Entry, clause: &str, habits: Habits<'_>) -> String {
    let from = if entry.specifier.is_empty() {
        String::new()
    } else {
        format!(" from {}", habits.quoted(&entry.specifier))
    };
    let (quoted, end) = (habits.quoted(&entry.specifier), habits.semicolon);
    let (mark, attributes) = (if entry.is_type_only { "type " } else { "" }, &entry.attributes);
    match entry.verb {
        Verb::Require if clause.is_empty() => format!("require({quoted}){end}"),
        Verb::Require => format!("const {clause} = require({quoted}){end}"),
        Verb::ImportRequired => format!("import {mark}{clause} = require({quoted}){end}"),
        _ if clause.is_empty() => format!("import {quoted}{attributes}{end}"),
        Verb::Import => format!("import {mark}{clause}{from}{attributes}{end}"),
        Verb::Export => format!("export {mark}{clause}{from}{attributes}{end}"),
    }
}
