//! Where docstrings and pytest's marks name a parameter.

use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::pytest;
use crate::python::references::locals;
use crate::python::references::{Form, Reference, References};
use crate::python::scopes::{Binder, Role};
use crate::python::syntax::nodes;
use crate::python::types::Function;
use crate::report::Grade;
use crate::text::{Ranged, TextRange, word_ranges};

/// Where the docstring of `function`, or for a constructor that of its class, has an entry for the parameter.
pub(crate) fn documented_parameter(function: Function<'_>, name: &str) -> Vec<TextRange> {
    let module = function.module;
    let class = function.owner().filter(|_| function.name() == "__init__");
    let docstrings = [&function.node.body]
        .into_iter()
        .chain(class.map(|it| &it.node.body))
        .filter_map(|it| nodes::docstring(it));
    let hits = docstrings
        .flat_map(|it| word_ranges(module.text(it), name).map(move |hit| (it.start(), hit + it.start())));
    let entries = hits.filter(|&(start, hit)| {
        let before = module.text(TextRange::new(module.source.line_start(hit.start()), hit.start()));
        let before = before.trim_start().trim_start_matches(['"', '\'']).trim_end_matches(['*', '\\']);
        let after = module.text(TextRange::new(hit.end(), module.source.line_end(hit.end())));
        let tag = before.strip_prefix([':', '@']).and_then(|it| it.split(' ').next());
        let is_field =
            matches!(tag, Some("param" | "parameter" | "arg" | "argument" | "key" | "keyword" | "type"))
                && !before[1..].contains(':')
                && after.starts_with(':');
        let headings = module.text(TextRange::new(start, hit.start())).lines().rev().map(str::trim);
        let heading = headings
            .filter(|it| !it.contains(' ') || it.starts_with("Keyword A"))
            .find(|it| it.starts_with(char::is_uppercase));
        let is_listed = before.is_empty()
            && [":", " (", " :"].iter().any(|it| after.starts_with(it))
            && heading.is_some_and(|it| ["Arg", "Param", "Keyword"].iter().any(|word| it.starts_with(word)));
        is_field || is_listed
    });
    entries.map(|(_, hit)| hit).collect()
}

pub(super) fn add<'p>(function: Function<'p>, name: &str, found: &mut References<'p>) {
    let module = function.module;
    documented_parameter(function, name)
        .into_iter()
        .for_each(|it| found.add(module, it, Form::Documentation, Grade::Resolved));
    for (mark, tests) in pytest::parametrized(module, function.node, name) {
        found.add(module, mark, Form::String, Grade::Resolved);
        if tests != function.node.range {
            add_other_tests(module, tests, name, found);
        }
    }
}

/// The mark of a class or a module feeds the parameter of each test in it.
fn add_other_tests<'p>(module: &'p Module, tests: TextRange, name: &str, found: &mut References<'p>) {
    let bindings = module.scopes.occurrences_in(tests).iter();
    for parameter in bindings
        .filter(|binding| binding.role == Role::Bind(Binder::Parameter) && module.text(*binding) == name)
    {
        let test = Function::around(module, parameter.range)
            .filter(|test| test.node.parameters.range.contains_range(parameter.range));
        if test.is_some_and(|test| pytest::is_called_by_pytest(module, test.node)) {
            locals::find(Variable { module, id: parameter.symbol }, found);
        }
    }
}

/// The keyword in each doctest that calls the function, whose name is at one of `examples`.
pub(super) fn add_examples<'p>(examples: &[Reference<'p>], name: &str, found: &mut References<'p>) {
    for example in examples {
        let module = example.module;
        let rest = TextRange::new(example.end(), module.source.line_end(example.end()));
        let text = module.text(rest);
        let is_keyword = |word: &TextRange| {
            let (before, after) = (&text[..word.start().to_usize()], &text[word.end().to_usize()..]);
            let depth = before.matches('(').count().checked_sub(before.matches(')').count());
            text.starts_with('(') && depth == Some(1) && after.starts_with('=') && !after.starts_with("==")
        };
        for word in word_ranges(text, name).filter(is_keyword).take(1) {
            found.add(module, word + rest.start(), Form::Documentation, Grade::Resolved);
        }
    }
}
