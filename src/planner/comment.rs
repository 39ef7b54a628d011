//! An intent written into the code, as `# resect: ...` or `// resect: ...`.

use std::sync::Arc;

use super::{Intent, tolerant};
use crate::report::Place;
use crate::text::{Source, TextRange, TextSize, offset};

const MARK: &str = "resect:";

impl Intent {
    /// The comment on a line of the selection, or on the line above it. A cursor in a comment on a line of its own
    /// stands for the code below, up to a blank line or the end of the block.
    pub(crate) fn from_comment(source: &Arc<Source>, selection: TextRange) -> Option<Self> {
        let selection = source.trimmed(selection);
        let lines = source.full_lines(selection);
        let above = lines.start().checked_sub(1.into()).map(|it| source.line_range(source.line_of(it)));
        let above =
            above.flatten().and_then(|it| comment_in(source, it)).filter(|it| source.opens_line(it.start()));
        let comment = comment_in(source, lines).or(above)?;
        let text = source[comment].split_once(MARK)?.1.trim().to_owned();
        let line = source.full_lines(comment);
        let (removed, subject) = match source.opens_line(comment.start()) {
            true => (line, paragraph(source, line.end())),
            false => {
                let code = source.trimmed(TextRange::new(line.start(), comment.start()));
                (TextRange::new(code.end(), comment.end()), code)
            }
        };
        let focus = match () {
            () if removed.contains_range(selection) => subject,
            () if removed.contains(selection.start()) => TextRange::new(removed.end(), selection.end()),
            () if removed.contains_inclusive(selection.end()) => {
                TextRange::new(selection.start(), removed.start())
            }
            () => selection,
        };
        let (focus, comment) = (Place::new(source, source.trimmed(focus)), Place::new(source, removed));
        (!text.is_empty()).then(|| Self {
            text,
            focus: Some(focus),
            comment: Some(comment),
            ..Self::default()
        })
    }
}

/// The file is parsed only if the mark is there, to tell a comment from a string.
fn comment_in(source: &Source, lines: TextRange) -> Option<TextRange> {
    let mut marks = source[lines].match_indices(MARK).map(|it| lines.start().to_usize() + it.0).peekable();
    let tree = marks.peek().and_then(|_| tolerant::parse(source))?;
    marks.find_map(|at| {
        let node = tree
            .root_node()
            .descendant_for_byte_range(at, at + MARK.len())
            .filter(|it| it.kind() == "comment")?;
        let is_first = matches!(source.text()[node.start_byte()..at].trim_end(), "#" | "//");
        is_first.then(|| TextRange::new(offset(node.start_byte()), source.line_end(offset(at))))
    })
}

/// The statements from `start` on that are not parted by a blank line.
fn paragraph(source: &Source, start: TextSize) -> TextRange {
    let first = source.trimmed(TextRange::new(start, offset(source.text().len()))).start();
    let Some(tree) = tolerant::parse(source) else { return TextRange::empty(first) };
    let leaf = tree.root_node().descendant_for_byte_range(first.into(), first.to_usize() + 1);
    let is_statement = |it: &tree_sitter::Node<'_>| {
        it.parent().is_some_and(|it| {
            matches!(
                it.kind(),
                "module" | "block" | "program" | "statement_block" | "class_body" | "switch_case"
            )
        })
    };
    let statement = std::iter::successors(leaf, tree_sitter::Node::parent)
        .find(is_statement)
        .filter(|it| it.start_byte() == first.to_usize());
    let run = std::iter::successors(statement, |it| {
        it.next_named_sibling().filter(|next| next.start_position().row <= it.end_position().row + 1)
    });
    run.last().map_or(TextRange::empty(first), |last| TextRange::new(first, tolerant::range(last).end()))
}
