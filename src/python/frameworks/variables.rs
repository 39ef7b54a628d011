//! The references to a variable that only a framework's model explains.

use super::{call_around, django, model_of};
use crate::libraries::python::Grammar;
use crate::python::modules::Variable;
use crate::python::references::{Form, References};
use crate::python::scopes::ScopeId;
use crate::python::types::Types;
use crate::report::Grade;
use crate::text::{Ranged, TextRange};

/// Adds them to `found`, and takes out the doubts that they settle.
pub(crate) fn refine_variable<'p>(types: &Types<'p>, variable: Variable<'p>, found: &mut References<'p>) {
    if variable.scope() == ScopeId::MODULE {
        django::settings::add_references(types, variable, found);
    }
    for site in found.sites.iter_mut().filter(|site| site.form == Form::String) {
        let module = site.module;
        let is_marked = module.text(TextRange::up_to(site.start())).ends_with('@');
        // Other keywords say where else to look for the variable.
        let query = is_marked.then(|| call_around(module, site.range)).flatten().filter(|call| {
            call.arguments
                .keywords
                .iter()
                .all(|keyword| matches!(keyword.arg.as_deref(), Some("inplace" | "engine")))
        });
        let model = query.and_then(|call| model_of(types, module, &call.func));
        if model.is_some_and(|model| model.grammar == Some(Grammar::FrameQuery)) {
            site.grade = Grade::Resolved;
        }
    }
}
