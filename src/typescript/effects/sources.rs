//! Picks the files that may hold some code. Text only rules a file out, and only where that is certain.

use crate::text::FilePath;
use crate::typescript::syntax::{Node, names};
use crate::typescript::{Module, Program};

/// How many files are parsed at once, for a search that ends with its first find.
const BATCH: usize = 16;

/// Each is parsed only when the search gets to it.
type Modules<'p> = Box<dyn Iterator<Item = &'p Module> + 'p>;

/// The modules that hold one of `words` at a place that `suits`, given the text before and after the word.
pub(super) fn mentioning<'p>(
    program: &'p Program,
    words: &[&str],
    suits: impl Fn(&str, &str, &str) -> bool,
) -> Modules<'p> {
    holding(program, words, |text| {
        words.iter().any(|word| has_word(text, word, |before, after| suits(before, word, after)))
    })
}

/// The modules that hold one of `words`, and whose text `suits`.
pub(super) fn holding<'p>(program: &'p Program, words: &[&str], suits: impl Fn(&str) -> bool) -> Modules<'p> {
    let mut paths = program.files_mentioning(words);
    paths.retain(|path| program.snapshot.read(path).ok().is_none_or(|it| suits(it.text())));
    parsed(program, &paths)
}

/// Whether `word` stands in `text` at a place that `suits`, given the text before and after it.
pub(super) fn has_word(text: &str, word: &str, suits: impl Fn(&str, &str) -> bool) -> bool {
    names::name_ranges(text, word)
        .any(|it| suits(&text[..it.start().to_usize()], &text[it.end().to_usize()..]))
}

/// Without declaration files, which hold no code. The program notes a gap for a file that cannot be read.
pub(super) fn parsed<'p>(program: &'p Program, paths: &[FilePath]) -> Modules<'p> {
    let batches: Vec<_> = paths.chunks(BATCH).map(<[_]>::to_vec).collect();
    let modules = batches.into_iter().flat_map(move |batch| {
        let one_by_one = |_| batch.iter().filter_map(|it| program.module(it).ok()).collect();
        program.modules(&batch).unwrap_or_else(one_by_one)
    });
    Box::new(modules.filter(|it| !it.is_declaration_file()))
}

pub(super) fn all_nodes(module: &Module) -> impl Iterator<Item = Node<'_>> {
    module.nodes().iter().map(move |it| Node::new(module, it.id()))
}

/// Whether `word` stands in code that does not parse, where it may do anything.
pub(super) fn is_in_damage(module: &Module, word: &str) -> bool {
    module.scopes.damage.iter().any(|it| names::name_ranges(module.text(it.range), word).next().is_some())
}

/// Whether the code before a word may end with `token`. A comment could hide that it does.
pub(super) fn may_follow(before: &str, token: &str) -> bool {
    let is_opening = |it: char| "([\"'`#".contains(it);
    let code = before.trim_end_matches(|it: char| it.is_whitespace() || is_opening(it));
    code.ends_with(token)
        || code.ends_with("*/")
        || names::may_end_with_line_comment(before.trim_end_matches(is_opening))
}
