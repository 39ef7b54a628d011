//! The functions and classes whose name a library may read, since it decorates them, is their base or is handed them.

use super::own_name::{is_plainly_inert, only_tests, taking_call};
use crate::python::libraries::{self, Observer};
use crate::python::modules::Variable;
use crate::python::references::{Family, Form, References};
use crate::python::types::Types;

/// Adds one question at most. `definition` is the symbol, if that is a function or a class.
pub(super) fn add<'p>(
    types: &Types<'p>,
    definition: Option<Variable<'p>>,
    family: Option<&Family<'p>>,
    found: &mut References<'p>,
) {
    let Some(definition) = definition else { return };
    let mut overrides = family.into_iter().flat_map(Family::functions);
    let observer = Observer::of_variable(types, definition)
        .or_else(|| overrides.find_map(|method| Observer::of_function(types, method)));
    if let Some(observer) = observer {
        return found.doubt(observer.module, observer.range, Form::Indirect, observer.reason("its name"));
    }
    // `registry.add(handler)` is a decorator written out.
    let values = found.sites.iter().filter(|site| matches!(site.form, Form::Name | Form::Attribute));
    let handover = values.filter(|site| !is_plainly_inert(site)).find_map(|site| {
        let call = taking_call(site.module, site.range).filter(|call| !only_tests(call))?;
        Some((site.module, &*call.func, libraries::behind(types, site.module, &call.func)?))
    });
    if let Some((module, callee, library)) = handover {
        let reason = format!("{library} gets `{}` here, and may go by its name", definition.name());
        found.doubt(module, callee, Form::Indirect, reason);
    }
}
