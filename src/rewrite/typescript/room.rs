//! Where new statements can stand, so that they run just before some code or in its stead.

use oxc_ast::AstKind;

use super::lines::{self, Lines};
use super::patch::Patch;
use crate::report::{Code, Refusal};
use crate::text::{Snippet, TextLen, TextRange, TextSize};
use crate::typescript::Module;
use crate::typescript::syntax::{Node, Spanned, drafts, layout};

/// A statement, or the expression that an arrow function has for a body.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Room<'p> {
    pub(crate) anchor: Node<'p>,
}

impl<'p> Room<'p> {
    /// `None` in a parameter or a field.
    pub(crate) fn around(code: Node<'p>) -> Option<Self> {
        let is_anchor = |it: Node<'p>| {
            it.is_listed()
                || it.is_arrow_body()
                || it.is_body() && !matches!(it.parent().kind(), AstKind::LabeledStatement(_))
        };
        let anchor = code.upward().find(|&outer| is_anchor(outer) || outer.parent().is_frame())?;
        is_anchor(anchor).then_some(Self { anchor })
    }

    /// Puts `new` before the anchor, which has all its edits by now.
    pub(crate) fn insert(self, patch: &mut Patch<'p>, mut new: Lines<'p>) {
        let (anchor, source) = (self.anchor, &patch.module.source);
        if new.is_empty() {
            return;
        } else if anchor.is_arrow_body() {
            new.give_back(patch.phrase(anchor));
            return self.replace(patch, new);
        } else if let Some(anchor) = overload_above(anchor) {
            return Self { anchor }.insert(patch, new);
        }
        let range = lines::guarded_extent(anchor);
        let own = patch.code(lines::extent(anchor));
        if !anchor.is_listed()
            || !source.opens_line(range.start())
            || range != lines::extent(anchor)
            || lines::continues(&own.to_string())
        {
            new.push(own);
            return self.replace(patch, new);
        }
        let code = new.after(anchor);
        let start = start_with_bound_comments(anchor.module, range);
        let margin = source.indentation(start);
        patch.write_indented(TextRange::empty(start), code.reindented("", margin).then("\n").then(margin));
    }

    /// Puts `new` in the place of the anchor.
    pub(crate) fn replace(self, patch: &mut Patch<'p>, new: Lines<'p>) {
        if self.anchor.is_listed() {
            return replace_run(patch, self.anchor, self.anchor, new);
        }
        let (anchor, source) = (self.anchor, &patch.module.source);
        let range = lines::extent(anchor);
        let text = new.clone().code().to_string();
        if anchor.is_body() && !text.contains('\n') && drafts::is_one_simple_statement(&text, anchor.module) {
            return patch.write_text(range, new.instead_of(anchor));
        }
        let (before, after) =
            (&source.text()[..range.start().to_usize()], &source.text()[range.end().to_usize()..]);
        let head = before.trim_end().text_len();
        let start = if anchor.module.is_in_comment(head - TextSize::new(1)) { range.start() } else { head };
        let is_before_else =
            anchor.parent().kind().as_if_statement().is_some_and(|branching| branching.alternate.is_some())
                && anchor.end() < anchor.parent().end()
                && after.trim_start().starts_with("else");
        let gap = if is_before_else { after.text_len() - after.trim_start().text_len() } else { 0.into() };
        let block = Snippet::from(if start == head { " " } else { "" })
            .then(new.block())
            .then(if is_before_else { " " } else { "" });
        let margin = source.indentation(if anchor.is_arrow_body() || source.opens_line(range.start()) {
            start
        } else {
            range.start()
        });
        patch.write_indented(TextRange::new(start, range.end() + gap), block.reindented("", margin));
    }
}

/// Nothing may stand between an overload and the next declaration of its function.
fn overload_above(statement: Node<'_>) -> Option<Node<'_>> {
    let previous = statement.parent().statements().into_iter().take_while(|it| *it != statement).last()?;
    let is_overload = previous.is_function_overload() || previous.children().any(Node::is_function_overload);
    (statement.is_listed() && is_overload).then_some(previous)
}

/// Puts `new` in the place of some statements of a list.
pub(crate) fn replace_run<'p>(patch: &mut Patch<'p>, first: Node<'p>, last: Node<'p>, new: Lines<'p>) {
    replace_range(patch, first, lines::guarded_extent(first).cover(lines::extent(last)), new);
}

/// The same, for a `range` that starts with `first` or with comments before it.
pub(crate) fn replace_range<'p>(patch: &mut Patch<'p>, first: Node<'p>, range: TextRange, new: Lines<'p>) {
    let source = &patch.module.source;
    let after = &source.text()[range.end().to_usize()..];
    let previous = first.parent().statements().into_iter().take_while(|statement| *statement != first).last();
    let is_open = lines::follows_open_statement(first) || previous.is_some_and(|it| it.end() > range.start());
    if new.is_empty() {
        // Without a semicolon, the statement above would run on into the one below.
        let is_needed = is_open && lines::continues(after);
        let removed = if is_needed { vec![range] } else { layout::removal_ranges(patch.module, &[range]) };
        return removed
            .into_iter()
            .for_each(|it| patch.write_indented(it, if is_needed { ";" } else { "" }.into()));
    }
    let indent = new.habits.indent;
    let mut code = if is_open { lines::guarded(new.code()) } else { new.code() };
    let rest = source[TextRange::new(range.end(), source.line_end(range.end()))].trim();
    let is_followed = lines::continues(after) || !rest.is_empty() && !rest.starts_with(['}', '/', ';']);
    let text = code.to_string();
    if text.lines().last().is_some_and(|line| line.contains("//"))
        && !rest.is_empty()
        && !rest.starts_with("//")
    {
        code.push("\n");
    } else if is_followed && !text.ends_with(';') {
        code.push(";");
    }
    let (block, opening) = (first.parent(), first.parent().start() + TextSize::new(1));
    // A block on one line is opened up to take code of several.
    let is_crowded =
        block.text().starts_with('{') && source.line_of(block.start()) == source.line_of(range.start());
    if is_crowded && code.is_multiline() && source.line_of(block.end()) == source.line_of(range.end()) {
        let (before, after) = (
            TextRange::new(opening, range.start()),
            TextRange::new(range.end(), block.end() - TextSize::new(1)),
        );
        let others = [before, after]
            .map(|it| Some(source.trimmed(it)).filter(|it| !it.is_empty()).map(|it| patch.code(it)));
        let [before, after] = others;
        let all = Snippet::join([before, Some(code), after].into_iter().flatten(), "\n");
        return patch.write_text(block, Snippet::from("{\n").then(all).reindented("", indent).then("\n}"));
    }
    patch.write_text(range, code);
}

/// The statement with those of its comments that lie in `limit`.
pub(crate) fn with_comments_in(statement: Node<'_>, limit: TextRange) -> TextRange {
    let own = lines::extent(statement);
    layout::with_comments(statement.module, own).intersect(limit).unwrap_or(own)
}

/// The parts of `range` that are left without some statements and their comments.
pub(crate) fn around(module: &Module, range: TextRange, statements: &[Node<'_>]) -> Vec<TextRange> {
    let mut gaps: Vec<_> = statements.iter().map(|statement| with_comments_in(*statement, range)).collect();
    gaps.sort_by_key(|gap| gap.start());
    let starts = std::iter::once(range.start()).chain(gaps.iter().map(|gap| gap.end()));
    let ends = gaps.iter().map(|gap| gap.start()).chain([range.end()]);
    starts
        .zip(ends)
        .filter(|(start, end)| start < end)
        .map(|(start, end)| module.source.trimmed(TextRange::new(start, end)))
        .collect()
}

/// Refuses to move or split `code` if a comment tells the compiler to overlook errors on its first line.
pub(crate) fn require_unsuppressed(code: Node<'_>) -> Result<(), Refusal> {
    suppression_above(code.module, code.start()).map_or(Ok(()), |comment| {
        let message = "a comment hides a type error on this line, and it is not known which part of the line has it; fix the error first";
        Err(Refusal::new(Code::NotApplicable, message).at(code.module.place(comment)))
    })
}

pub(crate) fn has_suppression(comments: &str) -> bool {
    ["@ts-ignore", "@ts-expect-error"].iter().any(|mark| comments.contains(mark))
}

pub(crate) fn suppression_above(module: &Module, at: TextSize) -> Option<TextRange> {
    let line = module.source.line_start(at);
    let mut above =
        module.comments().iter().map(|comment| comment.span.range()).take_while(|it| it.end() <= line);
    above.find(|&it| {
        let is_blank =
            |line: &str| line.trim().trim_matches('}').is_empty() || line.trim_start().starts_with("//");
        let is_next = || module.source[TextRange::new(it.end(), line)].lines().all(is_blank);
        has_suppression(module.text(it)) && is_next()
    })
}

/// Documentation and directives stay with the statement below them.
pub(crate) fn start_with_bound_comments(module: &Module, statement: TextRange) -> TextSize {
    let start = layout::with_comments(module, statement).start();
    let comments = &module.source[TextRange::new(start, statement.start())];
    let is_bound = ["/**", "@ts-", "-next-line", "-ignore"].iter().any(|it| comments.contains(it));
    if is_bound { start } else { statement.start() }
}
