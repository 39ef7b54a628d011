//! Finds the statements of a half-typed file that do not parse, so that the rest can be analysed.
//!
//! The exact parser gives up at the first error. tree-sitter and the indentation only suggest what to leave
//! out; a suggestion counts if the exact parser then gets further.

use oxc_allocator::Allocator;
use tree_sitter::{Node, Parser};

use super::Fault;
use crate::analysis::Damage;
use crate::text::{Source, TextLen, TextRange, TextSize, offset};

/// A file with more errors is in another language, and is left out whole.
const MOST_DAMAGE: usize = 8;

/// The text with the damage blanked out, and the damage in order.
pub(super) fn isolate(source: &Source) -> (String, Vec<Damage>) {
    let (mut text, mut damage) = (source.text().to_owned(), Vec::<Damage>::new());
    while let Some(fault) = fatal_error(source, &text) {
        let whole = TextRange::up_to(text.text_len());
        let range = (damage.len() < MOST_DAMAGE).then(|| culprit(source, &text, fault.range.start()));
        let range = range.flatten().unwrap_or(whole);
        text = blanked(&text, range);
        damage.retain(|it| !range.contains_range(it.range));
        damage.push(Damage { range, error: fault.range, message: fault.message });
        if range == whole {
            break;
        }
    }
    damage.sort_by_key(|it| it.range.start());
    (text, damage)
}

fn fatal_error(source: &Source, text: &str) -> Option<Fault> {
    let allocator = Allocator::default();
    let parsed = super::parse(&allocator, text, source);
    let last = parsed.diagnostics.last().filter(|_| parsed.panicked)?;
    let fault = Fault::new(&last.message, &last.labels);
    let start = offset(text.floor_char_boundary(fault.range.start().to_usize()));
    let end = offset(text.floor_char_boundary(fault.range.end().to_usize()));
    Some(Fault { range: TextRange::new(start, end), ..fault })
}

/// The smallest stretch without which the text parses, or else gets well past `error`.
fn culprit(source: &Source, text: &str, error: TextSize) -> Option<TextRange> {
    let mut suspects = statements_with_errors(source, text, error);
    suspects.extend(indented_blocks(source, text, error));
    suspects.sort_by_key(|it| (it.len(), it.start()));
    suspects.dedup();
    let mut partial = None;
    for suspect in suspects {
        let Some(next) = fatal_error(source, &blanked(text, suspect)) else { return Some(suspect) };
        let next = next.range.start();
        let is_another = next > source.line_end(suspect.end().max(error))
            && next < text.trim_end().text_len()
            && is_balanced(&text[suspect]);
        partial = partial.or(is_another.then_some(suspect));
    }
    partial
}

fn is_balanced(code: &str) -> bool {
    code.matches('{').count() == code.matches('}').count()
}

/// The statements and members around the last error that tree-sitter sees up to `error`.
fn statements_with_errors(source: &Source, text: &str, error: TextSize) -> Vec<TextRange> {
    let mut parser = Parser::new();
    let Some(tree) = parser
        .set_language(&crate::typescript::grammar(&source.path))
        .ok()
        .and_then(|()| parser.parse(text, None))
    else {
        return Vec::new();
    };
    let (mut found, mut node) = (Vec::new(), tree.root_node());
    let is_suspect = |it: &Node<'_>| it.has_error() && it.start_byte() <= error.to_usize();
    while let Some(child) = node.children(&mut node.walk()).filter(is_suspect).last() {
        if matches!(node.kind(), "program" | "statement_block" | "class_body" | "interface_body") {
            found.push(TextRange::new(offset(child.start_byte()), offset(child.end_byte())));
        }
        node = child;
    }
    found
}

/// The line of `error` and the one before it, and the blocks that their indentation puts them in.
fn indented_blocks(source: &Source, text: &str, error: TextSize) -> Vec<TextRange> {
    let lines = (0..source.line_count()).filter_map(|line| source.line_range(line));
    let lines: Vec<_> = lines.filter(|&line| !text[line].trim().is_empty()).collect();
    let depth = |index: usize| source.indentation(lines[index].start()).len();
    let closes = |index: usize| text[lines[index]].trim_start().starts_with(['}', ')', ']']);
    let block = |first: usize| {
        let belongs = |&it: &usize| depth(it) > depth(first) || depth(it) == depth(first) && closes(it);
        lines[first].cover(lines[(first + 1..lines.len()).take_while(belongs).last().unwrap_or(first)])
    };
    let mut found = Vec::new();
    for index in (0..lines.partition_point(|line| line.start() <= error)).rev().take(2) {
        found.push(lines[index]);
        let mut within = depth(index) + 1;
        for first in (0..=index).rev() {
            if depth(first) < within && !closes(first) {
                within = depth(first);
                found.push(block(first));
            }
        }
    }
    found.into_iter().map(|it| source.trimmed(it)).collect()
}

/// Offsets and lines stay as they are.
fn blanked(text: &str, range: TextRange) -> String {
    let blanks = text[range].bytes().map(|it| if matches!(it, b'\n' | b'\r') { char::from(it) } else { ' ' });
    let mut result = text.to_owned();
    result.replace_range(range.to_std_range(), &blanks.collect::<String>());
    result
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::FilePath;

    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let source = Source::new(FilePath::new("a.ts"), text.to_owned());
        let damage = isolate(&source).1;
        assert_eq!(damage.iter().map(|it| &source[it.range]).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn only_the_half_typed_statement_is_left_out() {
        check("function f(x) {\n  g(1,\n  return x;\n}\nf(1);\n", &["g(1,"]);
        check("function f(x) {\n  const y = x.\n}\nf(1);\n", &["const y = x."]);
        check("let a = ;\nlet b = 1;\nlet c = é +;\nlet d;\n", &["let a = ;", "let c = é +;"]);
    }
}
