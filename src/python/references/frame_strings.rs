//! Strings from which the function that gets them reads its caller's variables, as in `query("age > @floor")`.

use ruff_python_ast::AnyNodeRef;

use crate::python::Module;
use crate::python::modules::Variable;
use crate::text::{Ranged, TextRange, all_words, is_word_char};

/// Each `name` of an `@name` within `range`, in a string that is handed to a call.
pub(crate) fn names_in_query_strings(module: &Module, range: TextRange) -> Vec<(&str, TextRange)> {
    if !module.text(range).contains('@') {
        return Vec::new();
    }
    let is_marked = |word: &TextRange| {
        let before = module.text(TextRange::up_to(word.start())).strip_suffix('@');
        // No expression has a colon after a variable outside brackets: that is a message about a decorator.
        let is_heading = |it: &str| {
            it.ends_with(['"', '\'']) && module.source.text()[word.end().to_usize()..].starts_with(": ")
        };
        before.is_some_and(|address| !address.ends_with(is_word_char) && !is_heading(address))
    };
    let strings = module.tree().string_parts(range).into_iter();
    let words = strings.flat_map(|string| all_words(module.text(string)).map(move |it| it + string.start()));
    let marked = words.filter(|word| range.contains_range(*word) && is_marked(word));
    marked.filter(|&word| is_handed_to_call(module, word)).map(|word| (module.text(word), word)).collect()
}

/// Whether the text at `word` is in an argument, or in the value of a variable that is.
fn is_handed_to_call(module: &Module, word: TextRange) -> bool {
    let is_in_argument = |range| module.tree().path_to(range).iter().any(|node| node.is_arguments());
    let holders = module.tree().path_to(word).into_iter().flat_map(|node| match node {
        AnyNodeRef::StmtAssign(assignment) => &assignment.targets[..],
        AnyNodeRef::StmtAnnAssign(assignment) => std::slice::from_ref(&*assignment.target),
        AnyNodeRef::StmtAugAssign(assignment) => std::slice::from_ref(&*assignment.target),
        _ => &[],
    });
    let mut uses = holders.filter_map(|target| Variable::at(module, target)).flat_map(Variable::occurrences);
    is_in_argument(word) || uses.any(|it| it.role.reads() && is_in_argument(it.range()))
}
