//! Keywords in templates, which call a function under the name that it was registered with.

use super::Search;
use crate::python::Module;
use crate::python::references::mention::{Mention, mentions, open_callee};
use crate::python::references::strings::Quoted;
use crate::python::references::{Form, References, outside};
use crate::text::{self, Ranged, TextRange};
use crate::workspace::FileKind;

const REASON: &str = "the function is used as a value, and may be what this template calls";

impl<'p> Search<'_, 'p> {
    /// `{{ rows | arrange(name=1) }}`, in a template or in a string, given `FILTERS = {"arrange": function}`.
    pub(super) fn add_calls_in_templates(&self, modules: &[&'p Module], found: &mut References<'p>) {
        let is_registered = |callee: &str| {
            self.takers.iter().any(|it| it.name() == callee)
                || self
                    .escapes
                    .iter()
                    .any(|it| text::mentions(it.module.source.line_text(it.start()), callee))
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
