//! Code anywhere in the project that makes something of the name of whatever class comes its way.

use super::own_name::name_reads;
use crate::python::references::computed::{self, HOLE};
use crate::python::references::{Form, References, reflection};
use crate::python::types::{Function, SourceClass, Types};
use crate::python::{Module, Program};
use crate::text::{TextRange, is_word_char, mentions, word_ranges};
use crate::workspace::Excerpter;

/// The lines that may build a name from a `__name__`, or print one.
const OWN_NAME: &str = "__name__";
const LINES: Excerpter = Excerpter { words: &[OWN_NAME], excerpts: telling_lines };

/// `getattr(self, "visit_" + type(node).__name__)`, where the project has a `visit_` for the class `name`.
pub(super) fn add_lookups<'p>(types: &Types<'p>, name: &str, found: &mut References<'p>) {
    let (program, spellings) = (types.program, [name.to_owned(), name.to_lowercase()]);
    let is_in_project = |words: &[String]| {
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        !words.is_empty() && !program.files_where(&words, |_, _| true).is_empty()
    };
    let candidates = |lines: &[String]| -> Vec<_> {
        let patterns = lines.iter().flat_map(|line| patterns_in(line));
        patterns.flat_map(|pattern| spellings.clone().map(|it| pattern.replacen(HOLE, &it, 1))).collect()
    };
    let files = program.snapshot.excerpts(&LINES);
    if !is_in_project(&files.iter().flat_map(|(_, lines)| candidates(lines)).collect::<Vec<_>>()) {
        return;
    }
    let builders = files.iter().filter(|(_, lines)| is_in_project(&candidates(lines)));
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
    let is_of_an_object = |text: &str, read: TextRange| {
        let before = &text[..read.start().to_usize()];
        [").", ".__class__."].iter().any(|it| before.ends_with(it))
            && !["type(self).", "self.__class__."].iter().any(|it| before.ends_with(it))
    };
    if names.is_empty() {
        return Vec::new();
    }
    let reads_one = |text: &str, _| word_ranges(text, OWN_NAME).any(|read| is_of_an_object(text, read));
    let mut found = Vec::new();
    for module in types.program.modules_where(&names, reads_one) {
        let reads = name_reads(module).filter(|&it| is_of_an_object(module.source.text(), it));
        let functions = reads.filter_map(|it| Function::around(module, it)).map(|it| it.node.range);
        let readers = functions.filter(|&it| names.iter().any(|name| mentions(module.text(it), name)));
        found.extend(readers.map(|it| (module, it)));
    }
    found
}

/// The modules that print the name of a class, as those do that report any exception.
pub(super) fn catchers(program: &Program) -> Vec<&Module> {
    let files = program.snapshot.excerpts(&LINES).into_iter();
    let printing = files.filter(|(_, lines)| lines.iter().any(|line| is_printed(line)));
    printing.filter_map(|(path, _)| program.module(&path).ok()).collect()
}

pub(super) fn is_printed(line: &str) -> bool {
    line.trim_start().starts_with("print(")
        && [").__name__", "__class__.__name__"].iter().any(|it| line.contains(it))
}

fn telling_lines(text: &str) -> Vec<String> {
    let lines = word_ranges(text, OWN_NAME).filter_map(|hit| {
        let (before, after) = text.split_at(hit.start().to_usize());
        let start = before.rfind('\n').map_or(0, |at| at + 1);
        before.ends_with('.').then(|| &text[start..before.len() + after.find('\n').unwrap_or(after.len())])
    });
    lines.filter(|line| is_printed(line) || patterns_in(line).next().is_some()).map(str::to_owned).collect()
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
