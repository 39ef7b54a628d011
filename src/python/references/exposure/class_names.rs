//! Code anywhere in the project that makes something of the name of whatever class comes its way.

use super::name_reads::{NameOwner, name_reads};
use crate::python::glance::Glance;
use crate::python::references::computed;
use crate::python::references::{Form, References, reflection};
use crate::python::types::{Function, SourceClass, Types};
use crate::python::{Module, Program};
use crate::text::HOLE;
use crate::text::{TextRange, is_word_char, mentions, word_ranges};
use crate::workspace::{Excerpter, FileKind};

const OWN_NAME: &str = "__name__";
/// The patterns into which a file may put a `__name__` to look something up.
const PATTERNS: Excerpter<'_> =
    Excerpter { kind: FileKind::Python, words: &[OWN_NAME], excerpts: |text, _| patterns_for_names(text) };

/// `getattr(self, "visit_" + type(node).__name__)`, where the project has a `visit_` for the class `name`.
pub(super) fn add_lookups<'p>(types: &Types<'p>, name: &str, found: &mut References<'p>) {
    let (program, spellings) = (types.program, [name.to_owned(), name.to_lowercase()]);
    let is_in_project = |words: &[String]| {
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        !words.is_empty() && !program.files_passing(&words, |_, _| true).is_empty()
    };
    let candidates = |patterns: &[String]| -> Vec<_> {
        patterns
            .iter()
            .flat_map(|pattern| spellings.clone().map(|it| pattern.replacen(HOLE, &it, 1)))
            .collect()
    };
    let files = program.snapshot.excerpts(&PATTERNS);
    if !is_in_project(&files.iter().flat_map(|(_, patterns)| candidates(patterns)).collect::<Vec<_>>()) {
        return;
    }
    let builders = files.iter().filter(|(_, patterns)| is_in_project(&candidates(patterns)));
    for module in builders.filter_map(|(path, _)| program.module(path).ok()) {
        for read in name_reads(module) {
            let Some((built, pattern)) = computed::pattern_around(module, read) else { continue };
            let function = Function::around(module, read);
            let words = spellings.clone().map(|it| pattern.replacen(HOLE, &it, 1));
            if function.is_some_and(|it| !reflection::lookups_within(module, it.node.range).is_empty())
                && is_in_project(&words)
            {
                let reason =
                    format!("this builds a name from the class's name, and finds `{}` or its like", words[0]);
                found.doubt(module, built, Form::Indirect, reason);
            }
        }
    }
}

/// The functions that name an ancestor of `class`, and read the name of some object's class.
pub(super) fn readers_of_ancestors<'p>(
    types: &Types<'p>,
    class: SourceClass<'p>,
) -> Vec<(&'p Module, TextRange)> {
    let hierarchy = types.hierarchy(class);
    let ancestors = hierarchy.order.iter().skip(1).filter_map(|it| it.in_project());
    let names: Vec<_> = ancestors.map(SourceClass::name).collect();

    if names.is_empty() {
        return Vec::new();
    }
    let reads_one = |text: &str, _| may_read_class_name(text);
    let mut found = Vec::new();
    for module in types.program.modules_where(&names, reads_one) {
        let reads =
            name_reads(module).filter(|&it| NameOwner::at(module, it) == Some(NameOwner::ClassOfObject));
        let functions = reads.filter_map(|it| Function::around(module, it)).map(|it| it.node.range);
        let readers = functions.filter(|&it| names.iter().any(|name| mentions(module.text(it), name)));
        found.extend(readers.map(|it| (module, it)));
    }
    found
}

/// The modules that may print the name of a class, as those do that report any exception.
pub(super) fn catchers(program: &Program) -> Vec<&Module> {
    program.modules_passing(&["print"], |text, hit| {
        Glance::at(text, hit).may_precede("(") && may_read_class_name(text)
    })
}

fn may_read_class_name(text: &str) -> bool {
    word_ranges(text, OWN_NAME).any(|read| Glance::at(text, read).may_follow(&["."]))
        && ["type", "__class__"].iter().any(|it| mentions(text, it))
}

fn patterns_for_names(text: &str) -> Vec<String> {
    let looks_up = |word| word_ranges(text, word).any(|hit| reflection::may_be_computed(text, hit));
    let reads_name = word_ranges(text, OWN_NAME).any(|read| Glance::at(text, read).may_follow(&["."]));
    if !reads_name || !reflection::LOOKUP_WORDS.into_iter().any(looks_up) {
        return Vec::new();
    }
    let mut patterns: Vec<_> =
        text.lines().filter(|line| line.contains(['"', '\''])).flat_map(patterns_in).collect();
    patterns.sort_unstable();
    patterns.dedup();
    patterns
}

/// `visit_*` for each `visit_` that ends at a quote or a field, and likewise `*_handler`.
fn patterns_in(line: &str) -> impl Iterator<Item = String> {
    let pieces = line.split(['"', '\'', '{', '}']).flat_map(|it| it.split("%s"));
    let words = pieces.filter(|it| it.chars().all(is_word_char) && it.contains(char::is_alphabetic));
    let words: Vec<_> = words.collect();
    let (starts, ends) =
        (words.iter().filter(|it| it.ends_with('_')), words.iter().filter(|it| it.starts_with('_')));
    let pairs = starts
        .chain([&""])
        .flat_map(|start| ends.clone().chain([&""]).map(move |end| format!("{start}{HOLE}{end}")));
    pairs.filter(|it| it.len() > 1).collect::<Vec<_>>().into_iter()
}
