//! Keywords in templates, which call a function under the name that it was registered with.

use ruff_python_ast::AnyNodeRef;

use super::Search;
use crate::python::Module;
use crate::python::references::mention::{Mention, mentions, open_callee};
use crate::python::references::strings::Quoted;
use crate::python::references::{Form, Reference, References, outside};
use crate::text::{self, Ranged, TextRange};
use crate::workspace::FileKind;

const REASON: &str = "the function is used as a value, and may be what this template calls";

impl<'p> Search<'_, 'p> {
    /// `{{ rows | arrange(name=1) }}`, in a template or in a string, given `FILTERS = {"arrange": function}`.
    pub(super) fn add_calls_in_templates(&self, modules: &[&'p Module], found: &mut References<'p>) {
        let is_registered = |callee: &str| {
            self.takers.iter().any(|it| it.name() == callee)
                || self.escapes.iter().any(|it| text::mentions(it.module.text(registration(it)), callee))
        };
        let is_argument = |before: &str| {
            before.trim_end().ends_with(['(', ',']) && open_callee(before).is_some_and(is_registered)
        };
        // In `f"{{ rows | arrange({arguments}) }}"`, they are a string of their own.
        let fills_in_arguments = |module: &Module| {
            let text = module.source.text();
            let mut holes = ["({", "(%s"].into_iter().flat_map(|it| text.match_indices(it));
            holes.any(|(at, _)| is_argument(&text[..=at]))
        };
        for &module in modules {
            for (word, mention) in mentions(module, self.name) {
                let before = module.text(TextRange::up_to(word.start()));
                let after = module.source.text()[word.end().to_usize()..].trim_start();
                if matches!(mention, Mention::Quoted(Quoted::Prose | Quoted::Code))
                    && !module.scopes.is_in_docstring(word)
                    && after.starts_with('=')
                    && (is_argument(before) || before.ends_with(['"', '\'']) && fills_in_arguments(module))
                {
                    found.doubt(module, word, Form::String, REASON);
                }
            }
        }
        outside::add(self.types.program, FileKind::Template, self.name, REASON, found, is_argument);
    }
}

/// The entry of a dictionary, or else the statement or the decorator, in which the function is a value.
fn registration(escape: &Reference<'_>) -> TextRange {
    let around = escape.module.tree().path_to(escape.range).into_iter().rev().find_map(|node| match node {
        AnyNodeRef::ExprDict(table) => {
            table.iter().map(Ranged::range).find(|it| it.contains_range(escape.range))
        }
        _ => (node.is_statement() || node.is_decorator() || node.is_keyword()).then(|| node.range()),
    });
    around.unwrap_or(escape.range)
}
