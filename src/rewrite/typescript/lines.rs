//! New statements, and their semicolons.

use oxc_ast::AstKind;

use crate::text::{Snippet, TextLen, TextRange, offset};
use crate::typescript::syntax::layout::{self, Habits};
use crate::typescript::syntax::precedence::Phrase;
use crate::typescript::syntax::{Node, Spanned, nodes};

/// A line that starts with one of these goes on with the statement before it.
const CONTINUERS: [char; 7] = ['(', '[', '`', '+', '-', '/', '<'];

/// Statements at the left margin.
#[derive(Clone)]
pub(crate) struct Lines<'p> {
    pub(crate) habits: Habits<'p>,
    items: Vec<Snippet>,
}

impl<'p> Lines<'p> {
    pub(crate) fn new(habits: Habits<'p>) -> Self {
        Self { habits, items: Vec::new() }
    }

    /// Adds code that is complete as it is.
    pub(crate) fn push(&mut self, code: impl Into<Snippet>) {
        let code = code.into();
        let is_open = self.items.last().is_some_and(|item| may_be_open(&item.to_string()));
        if !code.is_empty() {
            self.items.push(if is_open { guarded(code) } else { code });
        }
    }

    pub(crate) fn statement(&mut self, code: impl Into<Snippet>) {
        self.push(code.into().then(self.habits.semicolon));
    }

    pub(crate) fn give_back(&mut self, value: Phrase) {
        let mut value = value.returned();
        // The tags of an element that spans lines stand below each other.
        if value.is_multiline() && value.to_string().starts_with('<') {
            value = Snippet::from("(\n").then(value).reindented("", self.habits.indent).then("\n)");
        }
        self.statement(Snippet::from("return ").then(value));
    }

    pub(crate) fn extend(&mut self, more: Self) {
        more.items.into_iter().for_each(|item| self.push(item));
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub(crate) fn code(self) -> Snippet {
        Snippet::join(self.items, "\n")
    }

    /// To stand where `statement` does.
    pub(crate) fn after(self, statement: Node<'_>) -> Snippet {
        if follows_open_statement(statement) { guarded(self.code()) } else { self.code() }
    }

    /// The same, where more code may follow `statement` on its line.
    pub(crate) fn instead_of(self, statement: Node<'_>) -> Snippet {
        let is_open = self.items.last().is_some_and(|item| may_be_open(&item.to_string()));
        self.after(statement).then(if is_open && statement.module.text(extent(statement)).ends_with(';') {
            ";"
        } else {
            ""
        })
    }

    /// Between braces.
    pub(crate) fn block(self) -> Snippet {
        if self.is_empty() {
            return "{}".into();
        }
        let indent = self.habits.indent;
        Snippet::from("{\n").then(self.code()).reindented("", indent).then("\n}")
    }
}

/// With a semicolon in front, if it would otherwise go on with the statement before it.
pub(crate) fn guarded(code: Snippet) -> Snippet {
    let text = code.to_string();
    let rest = without_leading_comments(&text);
    if !rest.starts_with(CONTINUERS) {
        return code;
    }
    let (at, end) = (offset(text.len() - rest.len()), text.text_len());
    code.slice(TextRange::up_to(at)).then(";").then(code.slice(TextRange::new(at, end)))
}

pub(crate) fn continues(code: &str) -> bool {
    without_leading_comments(code).starts_with(CONTINUERS)
}

/// Whether only a line end closes the statement before this one.
pub(crate) fn follows_open_statement(statement: Node<'_>) -> bool {
    let previous = statement.parent().statements().into_iter().take_while(|it| *it != statement).last();
    previous.is_some_and(|it| !it.text().ends_with(';') && !ends_with_block(it))
}

/// The statement without a semicolon that guards the next line.
pub(crate) fn extent(statement: Node<'_>) -> TextRange {
    let list = nodes::statements_of(statement.parent().kind()).unwrap_or_default();
    let listed = list.iter().find(|it| it.node_id() == statement.id);
    listed.map_or_else(
        || match statement.ancestors().find(|outer| outer.is_listed()).map(extent) {
            Some(outer) => outer.intersect(statement.range()).unwrap_or(statement.range()),
            None => statement.range(),
        },
        |it| layout::statement_range(statement.module, it),
    )
}

/// The same, with the semicolon that guards its own line.
pub(crate) fn guarded_extent(statement: Node<'_>) -> TextRange {
    let (source, range) = (&statement.module.source, extent(statement));
    let before = source[TextRange::new(source.line_start(range.start()), range.start())].trim_start();
    if before.trim_end() == ";" { range.sub_start(before.text_len()) } else { range }
}

/// Whether a semicolon may be missing at the end of `code`. One in a comment does not count.
fn may_be_open(code: &str) -> bool {
    !code.ends_with(';') || code.lines().last().is_some_and(|line| line.contains("//"))
}

fn ends_with_block(statement: Node<'_>) -> bool {
    match statement.kind() {
        AstKind::IfStatement(_) | AstKind::LabeledStatement(_) | AstKind::ExportDeclaration(_) => {
            statement.children().last().is_some_and(ends_with_block)
        }
        AstKind::DoWhileStatement(_) => false,
        _ if statement.is_loop() => statement.children().last().is_some_and(ends_with_block),
        AstKind::BlockStatement(_)
        | AstKind::SwitchStatement(_)
        | AstKind::TryStatement(_)
        | AstKind::Class(_) => true,
        kind => kind.as_function().is_some_and(|function| function.body.is_some()),
    }
}

pub(crate) fn without_leading_comments(mut code: &str) -> &str {
    loop {
        code = code.trim_start();
        let end = if code.starts_with("//") {
            "\n"
        } else if code.starts_with("/*") {
            "*/"
        } else {
            return code;
        };
        code = code.split_once(end).map_or("", |it| it.1);
    }
}
