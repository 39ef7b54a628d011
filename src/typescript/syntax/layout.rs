//! How a file is laid out, and edits that keep to that.

use oxc_ast::AstKind;
use oxc_ast::ast::Statement;

use super::{Node, Spanned, nodes};
use crate::text::{Change, Source, TextLen, TextRange, TextSize};
use crate::typescript::Module;

/// How the author of a file writes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Habits<'m> {
    /// One level of indentation.
    pub(crate) indent: &'m str,
    pub(crate) quote: char,
    /// `;`, or nothing.
    pub(crate) semicolon: &'static str,
}

impl Module {
    /// Walks the whole tree, so keep the answer.
    pub(crate) fn habits(&self) -> Habits<'_> {
        let (mut indent, mut single_quotes, mut semicolons) = (None, 0, 0);
        let template = crate::workspace::template_of(&self.source).unwrap_or_default();
        let written =
            self.nodes().iter().filter(|it| !Node::new(self, it.id()).is_jsdoc()).map(|it| it.kind());
        for node in written.filter(|it| !template.contains(it.start())) {
            let is_statement = match node {
                AstKind::StringLiteral(it)
                    if !matches!(self.parent(it.node_id()), AstKind::JSXAttribute(_)) =>
                {
                    single_quotes += if self.text(it).starts_with('\'') { 1 } else { -1 };
                    false
                }
                AstKind::VariableDeclaration(it) => nodes::statements_of(self.parent(it.node_id())).is_some(),
                AstKind::ExportDeclaration(it) => {
                    matches!(it.declaration, oxc_ast::ast::Declaration::VariableDeclaration(_))
                }
                AstKind::ExpressionStatement(_)
                | AstKind::ReturnStatement(_)
                | AstKind::ImportDeclaration(_)
                | AstKind::ExportFromDeclaration(_)
                | AstKind::ExportAllDeclaration(_)
                | AstKind::TSTypeAliasDeclaration(_) => true,
                _ => false,
            };
            if is_statement {
                semicolons += if self.text(node).ends_with(';') { 1 } else { -1 };
            }
            indent = indent.or_else(|| self.indent_inside(node));
        }
        Habits {
            indent: indent.unwrap_or("  "),
            quote: if single_quotes > 0 { '\'' } else { '"' },
            semicolon: if semicolons < 0 { "" } else { ";" },
        }
    }

    /// By how much the first thing between the node's braces is indented.
    fn indent_inside(&self, node: AstKind<'_>) -> Option<&str> {
        let first = match node {
            AstKind::BlockStatement(it) => it.body.first()?.start(),
            AstKind::FunctionBody(it) => it.statements.first()?.start(),
            AstKind::ClassBody(it) => it.body.first()?.start(),
            AstKind::TSInterfaceBody(it) => it.body.first()?.start(),
            AstKind::TSModuleBlock(it) => it.body.first()?.start(),
            AstKind::TSEnumBody(it) => it.members.first()?.start(),
            AstKind::ObjectExpression(it) => it.properties.first()?.start(),
            _ => return None,
        };
        let outer = self.source.indentation(node.end());
        let unit = self.source.indentation(first).strip_prefix(outer)?;
        (self.source.opens_line(first) && !unit.is_empty()).then_some(unit)
    }
}

impl Habits<'_> {
    /// `text` as a string literal.
    pub(crate) fn quoted(&self, text: &str) -> String {
        let escaped = text.replace('\\', "\\\\").replace(self.quote, &format!("\\{}", self.quote));
        format!("{0}{escaped}{0}", self.quote)
    }
}

/// The range of a statement with the decorators that stand before its `export`, and without a semicolon that
/// guards the next line.
pub(crate) fn statement_range(module: &Module, statement: &Statement<'_>) -> TextRange {
    let class = module.descendants(statement.node_id()).take(2).find_map(AstKind::as_class);
    let decorator = class.and_then(|it| it.decorators.first());
    let range = decorator.map_or(statement.range(), |it| statement.range().cover(it.range()));
    let last = range.end() - TextSize::new(1);
    if !module.text(range).ends_with(';') || range.start() == last || !module.source.opens_line(last) {
        return range;
    }
    let mut end = module.source.trimmed(TextRange::new(range.start(), last)).end();
    while let Some(comment) = module.comments().iter().find(|it| it.span.end() == end) {
        end = module.source.trimmed(TextRange::new(range.start(), comment.span.start())).end();
    }
    TextRange::new(range.start(), end)
}

/// Whether nothing but a comment shares its first and last line.
pub(crate) fn has_own_lines(source: &Source, range: TextRange) -> bool {
    let rest = source[TextRange::new(range.end(), source.line_end(range.end()))].trim();
    source.opens_line(range.start())
        && (rest.is_empty() || rest.starts_with("//") || rest.starts_with("/*") && rest.ends_with("*/"))
}

/// A definition with the comments directly above it and the one behind it. What speaks of the whole file, such
/// as a licence or a pragma, is not among them.
pub(crate) fn with_comments(module: &Module, definition: TextRange) -> TextRange {
    let (source, comments) = (&module.source, module.comments());
    let (above, below) =
        comments.split_at(comments.partition_point(|it| it.span.end() <= definition.start()));
    let mut range = definition;
    for comment in above.iter().rev().map(|it| it.span.range()) {
        let gap = &source[TextRange::new(comment.end(), range.start())];
        let lines_between = source.line_of(range.start()) - source.line_of(comment.end());
        let is_attached = gap.trim().is_empty() && lines_between <= 1 && source.opens_line(comment.start());
        let declares = || module.jsdoc_declarations_in(comment).next().is_some();
        if !is_attached
            || is_about_the_file(&source[comment])
            || declares() && !module.is_described_by(definition, comment)
        {
            break;
        }
        range = range.cover(comment);
    }
    let behind = below.iter().map(|it| it.span.range()).find(|it| it.start() >= definition.end());
    let is_behind = |it: &TextRange| {
        source[TextRange::new(definition.end(), it.start())].trim_matches([' ', '\t']).is_empty()
            && source[TextRange::new(it.end(), source.line_end(it.end()))].trim().is_empty()
    };
    behind.filter(is_behind).map_or(range, |it| range.cover(it))
}

pub(crate) fn is_about_the_file(comment: &str) -> bool {
    const MARKS: [&str; 13] = [
        "@license",
        "Copyright",
        "SPDX-",
        "@ts-nocheck",
        "@ts-check",
        "@jsx",
        "@file",
        "@module",
        "@flow",
        "@packageDocumentation",
        "-environment ",
        "eslint-disable ",
        "#region",
    ];
    comment.starts_with("/*!")
        || comment.starts_with("/// <")
        || comment.contains("#endregion")
        || MARKS.iter().any(|it| comment.contains(it))
}

/// Deletes statements or class members, with their lines where they have them to themselves, and with the
/// blank lines that would be left over. Comments go only if the ranges hold them.
pub(crate) fn remove_statements(change: &mut Change, module: &Module, statements: &[TextRange]) {
    for range in removal_ranges(module, statements) {
        change.delete(&module.source, range);
    }
}

/// What [`remove_statements`] deletes, in order.
pub(crate) fn removal_ranges(module: &Module, statements: &[TextRange]) -> Vec<TextRange> {
    let source = &module.source;
    let mut sorted = statements.to_vec();
    sorted.sort_by_key(|it| it.start());
    sorted.dedup_by(|next, run| {
        let joins =
            next.start() <= run.end() || source[TextRange::new(run.end(), next.start())].trim().is_empty();
        *run = if joins { run.cover(*next) } else { *run };
        joins
    });
    sorted.into_iter().map(|it| removal_range(source, it)).collect()
}

fn removal_range(source: &Source, range: TextRange) -> TextRange {
    let (before, after) =
        (&source.text()[..range.start().to_usize()], &source.text()[range.end().to_usize()..]);
    let blanks_after = after.text_len() - after.trim_start_matches([' ', '\t']).text_len();
    let ends_line = range.end() + blanks_after == source.line_end(range.end());
    if !ends_line {
        return range.add_end(blanks_after);
    }
    if !source.opens_line(range.start()) {
        return TextRange::new(before.trim_end_matches([' ', '\t']).text_len(), range.end());
    }
    let lines = source.full_lines(range);
    let code_above = before.trim_end();
    let gap_start =
        if code_above.is_empty() { 0.into() } else { source.next_line_start(code_above.text_len()) };
    let code_below = after.trim_start();
    let gap_end = source.line_start(source.text().text_len() - code_below.text_len()).max(lines.end());
    if code_below.is_empty() || code_below.starts_with('}') {
        TextRange::new(gap_start, gap_end)
    } else if gap_start < lines.start() || code_above.is_empty() || code_above.ends_with('{') {
        TextRange::new(lines.start(), gap_end)
    } else {
        lines
    }
}

/// Whether each comment in `code` lies in one of the parts that are `kept`.
pub(crate) fn keeps_comments(code: Node<'_>, kept: &[TextRange]) -> bool {
    comments_outside(code, kept).is_empty()
}

pub(crate) fn comments_outside(code: Node<'_>, kept: &[TextRange]) -> Vec<TextRange> {
    let comments = code.module.comments().iter().map(|comment| comment.span.range());
    comments
        .filter(|&comment| code.range().contains_range(comment))
        .filter(|&comment| !kept.iter().any(|part| part.contains_range(comment)))
        .collect()
}
