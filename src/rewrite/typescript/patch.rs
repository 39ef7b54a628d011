//! Edits to one file that may nest, and the code that they make of any part of it.

use oxc_ast::AstKind;

use super::{dialect, lines};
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
    phrases: Vec<(Node<'p>, Phrase)>,
    assertions: Vec<(Node<'p>, Assertion)>,
    texts: Vec<(TextRange, Snippet)>,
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
        Self { module, destination, phrases: Vec::new(), assertions: Vec::new(), texts: Vec::new() }
    }

    pub(crate) fn replace(&mut self, expression: Node<'p>, phrase: Phrase) {
        let node = whole(expression);
        self.phrases.retain(|it| it.0 != node);
        self.phrases.push((node, phrase));
    }

    /// Replaces an expression that has been moved away, with its assertion.
    pub(crate) fn take(&mut self, expression: Node<'p>, instead: Phrase) -> Phrase {
        let taken = self.phrase(expression);
        self.assertions.retain(|it| it.0 != whole(expression));
        self.replace(expression, instead);
        taken
    }

    pub(crate) fn assert(&mut self, expression: Node<'p>, assertion: Assertion) {
        let node = whole(expression);
        if self.assertions.iter().all(|it| it.0 != node) {
            self.assertions.push((node, assertion));
        }
    }

    /// `code` is indented as the line on which `range` starts.
    pub(crate) fn write_text(&mut self, range: impl Spanned, code: impl Into<Snippet>) {
        let range = range.range();
        self.write_indented(range, code.into().reindented("", self.module.source.indentation(range.start())));
    }

    pub(crate) fn write_indented(&mut self, range: TextRange, code: Snippet) {
        self.texts.retain(|it| it.0 != range || range.is_empty());
        self.texts.push((range, code));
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
        self.assertions.iter().filter_map(move |(node, assertion)| match assertion {
            Assertion::Cast(to) if range.contains_range(node.range()) => Some(to.to_string()),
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
        self.phrases.iter().any(|it| it.0 == node) || self.assertions.iter().any(|it| it.0 == node)
    }

    fn indented(&self, range: TextRange, below: Option<Node<'p>>) -> Snippet {
        self.module.copy_with(range, self.outermost(range, below))
    }

    fn indented_phrase(&self, node: Node<'p>) -> Phrase {
        let phrase = match self.phrases.iter().find(|it| it.0 == node) {
            Some((_, it)) => Phrase::new(
                it.code.clone().reindented("", self.module.source.indentation(node.start())),
                it.level,
            ),
            None => {
                let range = TextRange::new(dialect::start_with_cast(node), node.end());
                Phrase::new(self.indented(range, Some(node)), Level::of(node))
            }
        };
        self.assertions
            .iter()
            .filter(|it| it.0 == node)
            .fold(phrase, |phrase, it| it.1.around(phrase, self.destination))
    }

    /// The edits in `range` that no other there holds. With `below`, only those inside that node.
    fn outermost(&self, range: TextRange, below: Option<Node<'p>>) -> Vec<(TextRange, Snippet)> {
        let is_inside =
            |it: &Node<'p>| range.contains_range(it.range()) && below.is_none_or(|below| it.id > below.id);
        let nodes =
            self.phrases.iter().map(|it| it.0).chain(self.assertions.iter().map(|it| it.0)).filter(is_inside);
        let is_text_inside = |it: &&(TextRange, Snippet)| {
            range.contains_range(it.0)
                && (below.is_none() || it.0 != range && !(it.0.is_empty() && it.0.start() == range.start()))
        };
        let texts = self.texts.iter().filter(is_text_inside).map(|it| (it.0, None, Some(&it.1)));
        let mut edits: Vec<_> = texts.chain(nodes.map(|it| (it.range(), Some(it.id), None))).collect();
        edits.sort_by_key(|(range, node, _)| {
            (range.start(), !range.is_empty(), std::cmp::Reverse(range.end()), *node)
        });
        let (mut done, mut result) = (range.start(), Vec::new());
        for (edited, id, text) in edits {
            if edited.start() < done {
                continue;
            }
            let edit = match id {
                Some(id) => {
                    self.fitted(Node { module: self.module, id }, TextRange::new(done, range.end()), below)
                }
                None => (edited, text.cloned().unwrap_or_default()),
            };
            done = edit.0.end();
            result.push(edit);
        }
        result
    }

    fn fitted(&self, node: Node<'p>, within: TextRange, below: Option<Node<'p>>) -> (TextRange, Snippet) {
        let (phrase, grouped) = (self.indented_phrase(node), node.grouped());
        let sheds_parentheses = phrase.level >= Level::Open
            && within.contains_range(grouped.range())
            && below.is_none_or(|it| grouped.id > it.id)
            && !self.has_comments_around(node, grouped);
        let slot = if sheds_parentheses { grouped } else { node };
        let (code, text) = (phrase.fitted(slot), self.module.source.text());
        let led = slot.ancestors().take_while(|it| it.start() == slot.start());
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
