//! Edits to one file that may nest, and the code that they make of any part of it.

use std::collections::BTreeMap;

use oxc_ast::AstKind;
use oxc_semantic::NodeId;

use super::{dialect, lines};
use crate::rewrite::NestedEdits;
use crate::text::{Change, Snippet, TextRange, TextSize, is_word_char};
use crate::typescript::Module;
use crate::typescript::syntax::precedence::{Level, Phrase};
use crate::typescript::syntax::{Node, Spanned};

/// Where edits nest, the outer one wins, unless it is an [`Assertion`]. All new code is given at the left margin.
#[derive(Clone)]
pub(crate) struct Patch<'p> {
    pub(crate) module: &'p Module,
    /// The file that the code is for.
    destination: &'p Module,
    edits: NestedEdits<Edit<'p>>,
    phrases: BTreeMap<NodeId, Phrase>,
    assertions: BTreeMap<NodeId, Assertion>,
}

#[derive(Clone)]
enum Edit<'p> {
    Text(Snippet),
    /// It has a new phrase, an assertion or both, and is fitted to its place when it is written.
    Expression(Node<'p>),
}

/// What tells the compiler the type of an expression, and changes nothing at run time.
#[derive(Clone, Debug)]
pub(crate) enum Assertion {
    NonNull,
    Cast(Snippet),
}

impl Assertion {
    fn around(&self, phrase: Phrase, module: &Module) -> Phrase {
        match self {
            Self::NonNull => phrase.non_null(),
            Self::Cast(to) => dialect::cast(phrase, to.clone(), module),
        }
    }
}

impl<'p> Patch<'p> {
    pub(crate) fn new(module: &'p Module) -> Self {
        Self::bound_for(module, module)
    }

    /// For code of `module` that is copied to `destination`.
    pub(crate) fn bound_for(module: &'p Module, destination: &'p Module) -> Self {
        let (edits, phrases, assertions) = Default::default();
        Self { module, destination, edits, phrases, assertions }
    }

    pub(crate) fn replace(&mut self, expression: Node<'p>, phrase: Phrase) {
        let id = self.mark(expression);
        self.phrases.insert(id, phrase);
    }

    /// Replaces an expression that has been moved away, with its assertion.
    pub(crate) fn take(&mut self, expression: Node<'p>, instead: Phrase) -> Phrase {
        let taken = self.phrase(expression);
        self.assertions.remove(&whole(expression).id);
        self.replace(expression, instead);
        taken
    }

    pub(crate) fn assert(&mut self, expression: Node<'p>, assertion: Assertion) {
        let id = self.mark(expression);
        self.assertions.entry(id).or_insert(assertion);
    }

    /// `code` is indented as the line on which `range` starts.
    pub(crate) fn write_text(&mut self, range: impl Spanned, code: impl Into<Snippet>) {
        let range = range.range();
        self.write_indented(range, code.into().reindented("", self.module.source.indentation(range.start())));
    }

    pub(crate) fn write_indented(&mut self, range: TextRange, code: Snippet) {
        self.edits.replace(range, Edit::Text(code));
    }

    /// The edited expression, without its parentheses unless they hold a comment.
    pub(crate) fn phrase(&self, expression: Node<'p>) -> Phrase {
        let inner = whole(expression.bare());
        let is_plain = !self.has_comments_around(inner, expression);
        let node =
            whole(if is_plain && !self.is_edited(expression) { expression.bare() } else { expression });
        let phrase = self.indented_phrase(node);
        Phrase::new(phrase.code.reindented(self.module.source.indentation(node.start()), ""), phrase.level)
    }

    pub(crate) fn code(&self, range: impl Spanned) -> Snippet {
        let range = range.range();
        self.indented(range, None).reindented(self.module.source.indentation(range.start()), "")
    }

    pub(crate) fn write(&self, change: &mut Change) {
        let whole = TextRange::up_to(crate::text::offset(self.module.source.text().len()));
        for (range, code) in self.outermost(whole, None) {
            change.replace(&self.module.source, range, code);
        }
    }

    /// The types that new casts in `range` name.
    pub(crate) fn casts_in(&self, range: TextRange) -> impl Iterator<Item = String> {
        self.assertions.iter().filter_map(move |(&id, assertion)| match assertion {
            Assertion::Cast(to) if range.contains_range(self.module.node(id).range()) => Some(to.to_string()),
            _ => None,
        })
    }

    /// Whether a comment stands between the parentheses of `outer` and the expression in them.
    fn has_comments_around(&self, inner: Node<'p>, outer: Node<'p>) -> bool {
        let has_any = |start: TextSize, end: TextSize| {
            start < end
                && self.module.semantic().has_comments_between(oxc_span::Span::new(start.into(), end.into()))
        };
        has_any(outer.start(), dialect::start_with_cast(inner)) || has_any(inner.end(), outer.end())
    }

    fn is_edited(&self, node: Node<'p>) -> bool {
        self.phrases.contains_key(&node.id) || self.assertions.contains_key(&node.id)
    }

    fn mark(&mut self, expression: Node<'p>) -> NodeId {
        let node = whole(expression);
        // Ids grow from the top down, and a text of the same range lies outside them all.
        self.edits.replace_at_depth(node.range(), node.id.index() + 1, Edit::Expression(node));
        node.id
    }

    fn indented(&self, range: TextRange, below: Option<Node<'p>>) -> Snippet {
        self.module.copy_with(range, self.outermost(range, below))
    }

    fn indented_phrase(&self, node: Node<'p>) -> Phrase {
        let phrase = match self.phrases.get(&node.id) {
            Some(new) => Phrase::new(
                new.code.clone().reindented("", self.module.source.indentation(node.start())),
                new.level,
            ),
            None => {
                let range = TextRange::new(dialect::start_with_cast(node), node.end());
                Phrase::new(self.indented(range, Some(node)), Level::of(node))
            }
        };
        match self.assertions.get(&node.id) {
            Some(assertion) => assertion.around(phrase, self.destination),
            None => phrase,
        }
    }

    /// The edits in `range` that no other there holds. With `below`, only those inside that node.
    fn outermost(&self, range: TextRange, below: Option<Node<'p>>) -> Vec<(TextRange, Snippet)> {
        self.edits.outermost(range, |edited, edit, free| match edit {
            Edit::Expression(node) => {
                below.is_none_or(|outer| node.id > outer.id).then(|| self.fitted(*node, free, below))
            }
            Edit::Text(code) => {
                // A text that replaces the node, or is put before it, is no part of it.
                let is_outside =
                    below.is_some() && (edited == range || edited == TextRange::empty(range.start()));
                (!is_outside).then(|| (edited, code.clone()))
            }
        })
    }

    fn fitted(&self, node: Node<'p>, within: TextRange, below: Option<Node<'p>>) -> (TextRange, Snippet) {
        let (phrase, grouped) = (self.indented_phrase(node), node.grouped());
        let sheds_parentheses = phrase.level >= Level::Open
            && within.contains_range(grouped.range())
            && below.is_none_or(|it| grouped.id > it.id)
            && !self.has_comments_around(node, grouped);
        let slot = if sheds_parentheses { grouped } else { node };
        let (code, text) = (phrase.fitted(slot), self.module.source.text());
        let led = slot.ancestors().take_while(|outer| outer.start() == slot.start());
        let statement = led
            .filter(|_| slot.start() > within.start())
            .find(|it| matches!(it.kind(), AstKind::ExpressionStatement(_)));
        let code =
            if statement.is_some_and(lines::follows_open_statement) { lines::guarded(code) } else { code };
        let before = if text[..slot.start().to_usize()].ends_with(is_word_char) { " " } else { "" };
        let after = if text[slot.end().to_usize()..].starts_with(is_word_char) { " " } else { "" };
        let start =
            Some(dialect::start_with_cast(slot)).filter(|it| *it >= within.start()).unwrap_or(slot.start());
        (TextRange::new(start, slot.end()), Snippet::from(before).then(code).then(after))
    }
}

/// An optional chain with its end, and a JSDoc cast with its parentheses.
fn whole(node: Node<'_>) -> Node<'_> {
    match node.parent().kind() {
        AstKind::ChainExpression(_) => node.parent(),
        AstKind::ParenthesizedExpression(_) if node.is_jsdoc_cast() => node.parent(),
        _ => node,
    }
}
