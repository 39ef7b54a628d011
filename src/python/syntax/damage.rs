//! Sets apart the statements of a half-typed file that do not parse.
//!
//! Indentation, and then tree-sitter, propose runs of statements around the first error, and ruff judges
//! each by parsing the text with that run overwritten by zeros. So the run becomes one number: a statement
//! with the run's own range, in the block where the run stands, and every other offset stays.
//!
//! A header is never parted from its block, whose names would then be bound in the wrong scope.

use ruff_python_ast::ModModule;
use ruff_python_ast::token::TokenKind;
use ruff_python_parser::{ParseError, Parsed};

use super::{Damage, Tree, parse};
use crate::analysis::Limit;
use crate::text::{Ranged, Source, TextLen, TextRange, TextSize, is_word_char, offset};

/// With more damaged places than this, the rest of the file counts as damaged.
const MOST_PLACES: Limit = Limit::new(16);
/// How many statements above an error may be its cause.
const MOST_SUSPECTS: Limit = Limit::new(5);

/// The tree without `known`, and without all else that does not parse.
pub(super) fn isolate(source: &Source, known: Vec<Damage>) -> Tree {
    let mut tree = leaving_out(source, known);
    while let Some(error) = first_error(&tree.parsed) {
        tree = DamageFinder { source, tree: &tree, error }.repair();
    }
    tree
}

fn leaving_out(source: &Source, damage: Vec<Damage>) -> Tree {
    let mut text = std::borrow::Cow::Borrowed(source.text());
    for it in &damage {
        text.to_mut().replace_range(it.range.to_std_range(), &"0".repeat(it.range.len().to_usize()));
    }
    Tree { parsed: parse(&text), damage }
}

fn first_error(parsed: &Parsed<ModModule>) -> Option<&ParseError> {
    parsed.errors().iter().min_by_key(|error| error.location.start())
}

/// The search for the run that causes `error`, the first that is left in `tree`.
struct DamageFinder<'a> {
    source: &'a Source,
    tree: &'a Tree,
    error: &'a ParseError,
}

impl DamageFinder<'_> {
    fn repair(&self) -> Tree {
        let (starts, end) = (self.statement_starts(), self.source.text().text_len());
        if let Some(tree) = self.without_open_quote(&starts) {
            return tree;
        }
        let narrow = (self.tree.damage.len() < MOST_PLACES.get()).then(|| {
            let by_tree_sitter = std::iter::once_with(|| self.enclosing_statements()).flatten();
            self.runs_by_indentation(&starts).into_iter().chain(by_tree_sitter)
        });
        let outermost = starts.iter().filter(|&&start| self.depth(start) == 0);
        let tails = outermost.take(MOST_SUSPECTS.get()).map(|&start| TextRange::new(start, end));
        let repaired = narrow.into_iter().flatten().chain(tails).find_map(|run| self.cured_without(run));
        repaired.unwrap_or_else(|| self.without(TextRange::up_to(end)))
    }

    /// A triple quote that lacks its partner takes the next one, and the error shows in what that one opens.
    fn without_open_quote(&self, starts: &[TextSize]) -> Option<Tree> {
        let opens_string = |start: &&TextSize| {
            ["\"\"\"", "'''"]
                .iter()
                .any(|quote| self.source.line_text(**start).matches(quote).count() % 2 == 1)
        };
        let suspects = starts.iter().take(MOST_SUSPECTS.get()).filter(opens_string);
        suspects.map(|&start| self.without(self.block(start))).find(|tree| tree.parsed.has_valid_syntax())
    }

    /// Where the logical lines up to the error start, the last one first.
    fn statement_starts(&self) -> Vec<TextSize> {
        let (mut starts, mut opens) = (Vec::new(), true);
        let last_line = self.source.line_end(self.error_range().start());
        for token in self.tree.tokens().iter().take_while(|token| token.start() <= last_line) {
            match token.kind() {
                TokenKind::Newline => opens = true,
                TokenKind::Indent | TokenKind::Dedent | TokenKind::Comment | TokenKind::NonLogicalNewline => {
                }
                _ if std::mem::take(&mut opens) => starts.push(self.code_start(token.start())),
                _ => {}
            }
        }
        starts.reverse();
        starts
    }

    /// The statement of the error, and then each one above it, alone and together with the error's.
    fn runs_by_indentation(&self, starts: &[TextSize]) -> Vec<TextRange> {
        let [own, above @ ..] = starts else { return Vec::new() };
        let own = self.block(*own);
        let mut depth = usize::MAX;
        let suspects = above.iter().filter(|&&start| {
            depth = depth.min(self.depth(start));
            self.depth(start) == depth
        });
        let mut runs = vec![own];
        for block in suspects.take(MOST_SUSPECTS.get()).map(|&start| self.block(start)) {
            runs.extend([block, block.cover(own)]);
        }
        runs.dedup();
        runs
    }

    /// The statements around the error, from the inside out. They are right where indentation misleads, as
    /// in a long string, but tree-sitter takes ten times as long as ruff.
    fn enclosing_statements(&self) -> Vec<TextRange> {
        let mut parser = tree_sitter::Parser::new();
        let language = parser.set_language(&tree_sitter_python::LANGUAGE.into());
        let Some(tree) = language.ok().and_then(|()| parser.parse(self.source.text(), None)) else {
            return Vec::new();
        };
        let at = self.error_range().start().to_usize();
        let around =
            std::iter::successors(tree.root_node().descendant_for_byte_range(at, at), |it| it.parent());
        let statements =
            around.filter(|node| node.parent().is_some_and(|it| matches!(it.kind(), "block" | "module")));
        let run = |node: tree_sitter::Node<'_>| {
            let block = self.block(self.code_start(offset(node.start_byte())));
            block.cover_offset(self.source.line_end(offset(node.end_byte())))
        };
        statements.map(run).collect()
    }

    /// The line that opens at `start`, with the deeper lines, closing brackets and clauses that follow it.
    fn block(&self, start: TextSize) -> TextRange {
        let (depth, mut end) = (self.depth(start), self.source.line_end(start));
        for line in self.code_lines_after(start) {
            let code = &self.source[line];
            let word = code.split(|it| !is_word_char(it)).next();
            let continues = code.starts_with([')', ']', '}'])
                || matches!(word, Some("elif" | "else" | "except" | "finally"));
            if self.depth(line.start()) + usize::from(continues) <= depth {
                break;
            }
            end = line.end();
        }
        TextRange::new(start, end)
    }

    /// The tree without `run`, if that ends the error and all is well up to the next statement.
    fn cured_without(&self, run: TextRange) -> Option<Tree> {
        let tree = self.without(run);
        let next = self.code_lines_after(run.end()).next().map_or(run.end(), TextRange::start);
        let sound_until = next.max(self.error.location.start());
        let is_cured = first_error(&tree.parsed).is_none_or(|it| it.location.start() > sound_until);
        (is_cured && !self.has_open_string(&tree)).then_some(tree)
    }

    /// While one triple quote lacks its partner, code may pass for a string, and its names would be missed.
    fn has_open_string(&self, tree: &Tree) -> bool {
        let end = self.source.text().text_len();
        let is_open = |error: &ParseError| {
            let text = self.source.text().get(error.location.to_std_range()).unwrap_or_default();
            error.location.end() == end && text.contains(['\n', '\r']) && !text.trim().is_empty()
        };
        tree.parsed.errors().iter().any(is_open)
    }

    fn without(&self, run: TextRange) -> Tree {
        let (absorbed, mut damage): (Vec<_>, Vec<_>) =
            self.tree.damage.iter().cloned().partition(|it| it.range.intersect(run).is_some());
        let range = absorbed.iter().fold(run, |range, it| range.cover(it.range));
        let (error, message) = match absorbed.into_iter().next() {
            Some(earlier) => (earlier.error, earlier.message),
            None => (self.error_range(), self.error.error.to_string()),
        };
        // The parser may notice an open bracket only lines later.
        let error = range.intersect(error).unwrap_or(TextRange::empty(range.end()));
        damage.push(Damage { range, error, message });
        damage.sort_by_key(|it| it.range.start());
        leaving_out(self.source, damage)
    }

    fn error_range(&self) -> TextRange {
        let boundary = |at: TextSize| offset(self.source.text().floor_char_boundary(at.to_usize()));
        TextRange::new(boundary(self.error.location.start()), boundary(self.error.location.end()))
    }

    /// The lines below `at` that are neither blank nor comments, without their indentation.
    fn code_lines_after(&self, at: TextSize) -> impl Iterator<Item = TextRange> {
        let lines = (self.source.line_of(at) + 1..).map_while(|line| self.source.line_range(line));
        lines
            .map(|line| TextRange::new(self.code_start(line.start()), line.end()))
            .filter(|&code| !code.is_empty() && !self.source[code].starts_with('#'))
    }

    fn code_start(&self, at: TextSize) -> TextSize {
        self.source.line_start(at) + self.source.indentation(at).text_len()
    }

    fn depth(&self, at: TextSize) -> usize {
        self.source.indentation(at).len()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::text::FilePath;

    const SAMPLE: &str = "\
import os

@first
@second
def load(path, mode='é'):
    \"\"\"
    Reads it.
    \"\"\"
    try:
        data = read(
            path,
            f'{mode}',
        )
    except OSError:
        return None
    return data

class Shelf:
    def put(self, item):
        \"\"\"Keeps it.\"\"\"
        if item:
            self.items = [item]
        else:
            self.items = []
";

    /// The damage is what stands between `«` and `»`.
    #[track_caller]
    fn check(marked: &str) {
        for marked in [marked.to_owned(), marked.replace('\n', "\r\n")] {
            let mut text = marked.replace(['«', '»'], "");
            let tree = Tree::parse(&Source::new(FilePath::new("a.py"), text.clone()));
            for damage in tree.damage.iter().rev() {
                text.insert(damage.range.end().to_usize(), '»');
                text.insert(damage.range.start().to_usize(), '«');
            }
            assert_eq!(text, marked);
        }
    }

    #[test]
    fn a_half_typed_statement_is_set_apart() {
        for statement in
            ["x.", "y = é.", "y =", "f(a,", "f(a", "y = [1, {2:", "y = 'abc", "y = f'{a", "import"]
        {
            check(&format!("def f(x):\n    a = 1\n    «{statement}»\n    b = 2\n    g(b)\n\nz = 1\n"));
            check(&format!("def f(x):\n    «{statement}»\n\ndef g():\n    pass\n"));
            check(&format!("a = 1\n«{statement}»"));
        }
    }

    #[test]
    fn a_header_takes_its_block_clauses_and_decorators_along() {
        check("a = 1\n«def f(»\nb = 2\n");
        check("a = 1\n«def f():»\n\ndef g():\n    pass\n");
        check("a = 1\n«@b\n@c\ndef f(x, y\n    a = 2\n    return a»\n\nb = 2\n");
        check("def f():\n    «if a ==\n        b()\n    else:\n        c()»\n    d()\n");
        check("def f():\n    «if a:»\n    d()\n");
        check("a = 1\n«try:\n    b()\nexcept A as\n    c()»\nd()\n");
    }

    #[test]
    fn bad_indentation_stays_inside_its_function() {
        check("def f():\n    z = 0\n    «a = 1\n      b = 2»\n    c = 3\n");
        check("def f():\n    z = 0\n    «a = 1\n  b = 2»\n\nc = 3\n");
    }

    #[test]
    fn an_open_triple_quote_does_not_turn_code_into_text() {
        for opening in ["\"\"\"abc", "a = f\"\"\"abc"] {
            let broken = format!("def f():\n    «{opening}»\n    b = 1\n\ndef g():\n");
            check(&format!("{broken}    pass\n"));
            check(&format!("{broken}    \"\"\"\n    Does it.\n    See #1.\"\"\"\n    return 1\n"));
            check(&format!("{broken}    \"\"\"Does it.\"\"\"\n    return 1\n"));
            check(&format!("{broken}    \"\"\"\n    Does it.\n    Well\n    \"\"\"\n    return 1\n"));
        }
    }

    #[test]
    fn a_long_string_in_a_damaged_statement_goes_with_it() {
        check("def f():\n    a = 1\n    «g(1 2, \"\"\"\ntext\n\"\"\")»\n    b = 2\n");
    }

    #[test]
    fn several_places_are_set_apart_one_by_one() {
        check(
            "def f():\n    «a.»\n    b = 1\n    «g(b,»\n    return b\n\nclass A:\n    «def m(self»\nc = 1\n",
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn whatever_is_typed_the_rest_parses(
            edits in prop::collection::vec((0..SAMPLE.len(), 0..12usize, "(\"\"\"|[(\\[\\]'é.:\\\\ \t\n]){0,2}"), 1..4),
        ) {
            let mut text = SAMPLE.to_owned();
            for (start, length, typed) in edits {
                let range = text.floor_char_boundary(start)..text.floor_char_boundary(start + length);
                text.replace_range(range, &typed);
            }
            let tree = Tree::parse(&Source::new(FilePath::new("a.py"), text.clone()));
            prop_assert!(tree.parsed.has_valid_syntax());
            prop_assert_eq!(tree.damage.is_empty(), parse(&text).has_valid_syntax());
            for damage in &tree.damage {
                prop_assert!(damage.range.contains_range(damage.error));
                prop_assert!(text.get(damage.error.to_std_range()).is_some());
            }
        }
    }
}
