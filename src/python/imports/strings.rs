//! Strings that spell a module's dotted name: whole, or inside code, an entry point or a docstring.

use ruff_python_ast::{AnyNodeRef, ExprCall};

use super::paths;
use crate::python::references::{self, Mention, Quoted};
use crate::python::scopes::ScopeId;
use crate::python::syntax::nodes;
use crate::python::{Module, Program, flow, pytest};
use crate::text::{Ranged, TextRange, is_word_char, word_ranges};

/// Functions that import the module which a string names.
pub(crate) const LOADERS: [&str; 8] = [
    "import_module",
    "__import__",
    "import_string",
    "find_spec",
    "run_module",
    "importorskip",
    "resolve_name",
    "locate",
];

/// Why a place of [`in_expectations`] is uncertain.
pub(crate) const EXPECTED: &str = "this test may expect the module's name in a message";

/// A string that is a dotted name, perhaps with the colon of `package.module:name`.
pub(crate) struct PathString<'p> {
    pub(crate) names: Vec<TextRange>,
    /// The call that it is an argument of.
    pub(crate) call: Option<&'p ExprCall>,
    pub(crate) purpose: Purpose,
}

/// What a call does with a dotted name in a string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Puts another value under the last name.
    Patch,
    Load,
    /// Prints it, or takes it for the name of a file.
    Text,
    Unknown,
}

/// How a longer string holds a module's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Embedding {
    /// `import name`, `from name import ...` or `-m name`.
    Import,
    /// `command = name:function`.
    EntryPoint,
    /// `"name." + rest`.
    Prefix,
    /// In backquotes.
    CrossReference,
    /// Elsewhere in a line of a doctest.
    Example,
}

impl Purpose {
    pub(crate) fn of(call: &ExprCall, string: TextRange) -> Self {
        let first =
            call.arguments.args.first().or_else(|| Some(&call.arguments.find_keyword("target")?.value));
        let is_first = first.is_some_and(|it| it.range().contains_range(string));
        match nodes::last_name(&call.func).unwrap_or_default() {
            "print" | "open" | "Path" | "join" => Self::Text,
            _ if !is_first => Self::Unknown,
            "patch" | "setattr" | "delattr" => Self::Patch,
            "dict" | "multiple" if nodes::names_any(&*call.func, &["patch"]) => Self::Load,
            callee if LOADERS.contains(&callee) => Self::Load,
            _ => Self::Unknown,
        }
    }

    pub(crate) fn is_lookup(self) -> bool {
        matches!(self, Self::Patch | Self::Load)
    }
}

/// The strings of the file that are nothing but a dotted name with `word` in it, short of docstrings and
/// quoted types.
pub(crate) fn dotted<'p>(module: &'p Module, word: &str) -> Vec<PathString<'p>> {
    let text = module.source.text();
    // Spares most files the parse.
    let is_quoted = |hit: &TextRange| {
        let before =
            text[..hit.start().to_usize()].trim_end_matches(|it| is_word_char(it) || ".:".contains(it));
        before.ends_with(['"', '\'']) && text[hit.end().to_usize()..].starts_with(['"', '\'', '.', ':'])
    };
    let mut found: Vec<_> =
        word_ranges(text, word).filter(is_quoted).filter_map(|hit| dotted_at(module, hit)).collect();
    found.dedup_by(|a, b| a.names == b.names);
    found
}

/// The places where a longer string holds the dotted `name`.
pub(crate) fn embedded(module: &Module, name: &str) -> Vec<(TextRange, Embedding)> {
    word_ranges(module.source.text(), name)
        .filter_map(|range| Some((range, embedding(module, range)?)))
        .filter(|it| is_in_longer_string(module, it.0))
        .collect()
}

/// The places where a test's string has the module `dotted` before a name that `is_member` accepts, as the
/// text of an error or a `repr` does. Each comes with the dot that it uses: a pattern escapes it.
pub(crate) fn in_expectations(
    module: &Module,
    dotted: &str,
    is_member: impl Fn(&str) -> bool,
) -> Vec<(TextRange, &'static str)> {
    let text = module.source.text();
    let is_expectation = |&(range, dot): &(TextRange, &str)| {
        let rest =
            text[range.end().to_usize()..].strip_prefix(dot).map(|it| it.trim_start_matches([')', '?']));
        rest.and_then(|it| it.split(|it| !is_word_char(it)).next()).is_some_and(&is_member)
            && !text[..range.start().to_usize()].ends_with('.')
            && embedding(module, range).is_none_or(|it| it == Embedding::Prefix)
            && is_in_longer_string(module, range)
            && !module
                .tree()
                .path_to(range)
                .iter()
                .any(|it| it.stmt_expr().is_some_and(|it| it.value.is_literal_expr()))
    };
    let dots = [".", r"\."].into_iter().filter(|_| pytest::is_test_file(module.path()));
    let hits = dots
        .flat_map(|dot| word_ranges(text, &dotted.replace('.', dot)).map(|it| (it, dot)).collect::<Vec<_>>());
    hits.filter(is_expectation).collect()
}

/// The places where code in a string, for `eval`, in a query or in a doctest, uses the global `name` of its module.
pub(crate) fn in_code(module: &Module, name: &str) -> Vec<TextRange> {
    let (mut found, text) = (in_examples(module, name), module.source.text());
    if ["eval", "exec"].iter().any(|it| module.scopes.symbol_in(ScopeId::MODULE, it).is_some()) {
        let code =
            references::mentions(module, name).filter(|it| matches!(it.1, Mention::Quoted(Quoted::Code)));
        found.extend(code.map(|it| it.0).filter(|it| !text[..it.start().to_usize()].ends_with('.')));
    }
    if word_ranges(text, name).any(|hit| text[..hit.start().to_usize()].ends_with('@')) {
        let queried = references::names_in_query_strings(module, module.tree().root().range());
        found.extend(queried.into_iter().filter(|it| it.0 == name).map(|it| it.1));
    }
    found
}

/// The calls that run a text which is put together as the program runs, and can read any global of `module`.
pub(crate) fn computed_code(program: &Program, module: &Module) -> Vec<TextRange> {
    let runners = ["eval", "exec"].into_iter().filter_map(|it| module.scopes.symbol_in(ScopeId::MODULE, it));
    let calls = runners
        .flat_map(|it| module.scopes.occurrences_of(it))
        .filter_map(|runner| module.tree().path_to(runner.range).into_iter().rev().nth(1)?.expr_call());
    let is_computed = |call: &&ExprCall| {
        flow::reads_variables_by_name(program, module, call)
            && call.arguments.args.first().is_some_and(|code| !code.is_string_literal_expr())
    };
    calls.filter(is_computed).map(Ranged::range).collect()
}

/// The strings of `module` by which some code may load `loaded`, and then read any of its names.
pub(crate) fn naming(program: &Program, module: &Module, loaded: &Module) -> Vec<TextRange> {
    let may_load = |string: &PathString<'_>| match string.purpose {
        Purpose::Load => true,
        Purpose::Unknown => {
            let library = string.call.and_then(|call| program.library_name(module, &call.func));
            string.names.len() > 1 && !library.is_some_and(|it| it.starts_with("logging."))
        }
        Purpose::Patch | Purpose::Text => false,
    };
    let strings = dotted(module, &paths::last_name(loaded.path())).into_iter().filter(may_load);
    let ends = strings.filter_map(|string| paths::in_string(program, module, &string.names).pop());
    ends.filter(|end| end.module().is_some_and(|it| paths::is_file(it, loaded.path())))
        .map(|end| end.range)
        .collect()
}

/// The places where doctests use the global `name` of their module, rather than one that they import.
fn in_examples(module: &Module, name: &str) -> Vec<TextRange> {
    let (source, text) = (&module.source, module.source.text());
    let hits = word_ranges(text, name).filter(|hit| !text[..hit.start().to_usize()].ends_with('.'));
    let is_bound = |hit: &TextRange| {
        source.line_text(hit.start()).contains("import ") || text[hit.end().to_usize()..].starts_with(" = ")
    };
    let (bound, mut used): (Vec<_>, Vec<_>) =
        hits.filter(|hit| is_example(source.line_text(hit.start()))).partition(is_bound);
    used.retain(|&hit| {
        let is_own = |string: &TextRange| bound.iter().any(|&it| string.contains_range(it));
        module.tree().path_to(hit).last().map(Ranged::range).is_some_and(|it| !is_own(&it))
    });
    used
}

pub(crate) fn is_example(line: &str) -> bool {
    [">>> ", "... "].iter().any(|prompt| line.trim_start().starts_with(prompt))
}

fn is_in_longer_string(module: &Module, range: TextRange) -> bool {
    !module.tree().string_parts(range).is_empty()
        && module.scopes.occurrences_in(range).is_empty()
        && dotted_at(module, range).is_none()
}

fn dotted_at(module: &Module, word: TextRange) -> Option<PathString<'_>> {
    let path = module.tree().path_to(word);
    let index = path.iter().rposition(|it| it.is_expr_string_literal())?;
    let string = path[index].expr_string_literal()?;
    let call = match path[..index] {
        [.., AnyNodeRef::StmtExpr(_)] => return None,
        [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_)]
        | [.., AnyNodeRef::ExprCall(call), _, AnyNodeRef::Keyword(_)] => Some(call),
        _ => None,
    };
    let content = nodes::plain_content(string).filter(|&it| module.scopes.occurrences_in(it).is_empty())?;
    let purpose = call.map_or(Purpose::Unknown, |call| Purpose::of(call, string.range));
    Some(PathString { names: paths::split(module.text(content), content.start())?, call, purpose })
}

fn embedding(module: &Module, range: TextRange) -> Option<Embedding> {
    let before = module.text(TextRange::new(module.source.line_start(range.start()), range.start()));
    let after = &module.source.text()[range.end().to_usize()..];
    let after_path = after.trim_start_matches(|it| it == '.' || is_word_char(it));
    let opens = |word: &str| {
        let lead = before.strip_suffix(word).map(str::trim);
        lead.is_some_and(|it| it.is_empty() || it.ends_with(['"', '\'', '>', ';']))
    };
    if opens("import ") && (after.starts_with(['.', ';', '"', '\'', '\r', '\n']) || after.starts_with(" as "))
        || opens("from ") && after_path.starts_with(" import ")
        || before.ends_with("-m ")
    {
        Some(Embedding::Import)
    } else if before.trim_end().ends_with('=') && after_path.starts_with(':') {
        Some(Embedding::EntryPoint)
    } else if before.ends_with(['"', '\''])
        && [".{", ".%", ".\"", ".'"].iter().any(|it| after.starts_with(it))
    {
        Some(Embedding::Prefix)
    } else if before.ends_with(['`', '~']) {
        Some(Embedding::CrossReference)
    } else {
        (is_example(before) && !before.ends_with('.')).then_some(Embedding::Example)
    }
}
