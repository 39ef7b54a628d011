//! The functions and classes whose name a library may read, since it decorates them, is their base or is handed them.

use super::own_name::{is_plainly_inert, only_tests, taking_call};
use crate::python::frameworks::Aspect;
use crate::python::libraries::{self, Observer};
use crate::python::modules::Variable;
use crate::python::references::{Family, Form, References};
use crate::python::types::Types;

/// Adds one question at most about the libraries without a model. `definition` is the symbol, if that is a function or a class.
pub(super) fn add<'p>(
    types: &Types<'p>,
    definition: Option<Variable<'p>>,
    family: Option<&Family<'p>>,
    found: &mut References<'p>,
) {
    let Some(definition) = definition else { return };
    let overrides = family.into_iter().flat_map(Family::functions);
    let overrides = overrides.filter_map(|method| Observer::of_function(types, method, Aspect::Name));
    if let Some(observer) = Observer::least_known(
        Observer::of_variable(types, definition, Aspect::Name).into_iter().chain(overrides),
    ) {
        found.doubt(observer.module, observer.range, Form::Indirect, observer.reason("its name"));
        if !observer.library.is_described {
            return;
        }
    }
    // `registry.add(handler)` is a decorator written out.
    let values = found.sites.iter().filter(|site| matches!(site.form, Form::Name | Form::Attribute));
    let mut handovers = Vec::new();
    for site in values.filter(|site| !is_plainly_inert(site)) {
        let Some(call) = taking_call(site.module, site.range).filter(|call| !only_tests(call)) else {
            continue;
        };
        let Some(library) = libraries::behind(types, site.module, &call.func, Aspect::Name) else { continue };
        let reason = format!("{library} gets `{}` here, and may go by its name", definition.name());
        handovers.push((site.module, &*call.func, reason));
        if !library.is_described {
            break;
        }
    }
    handovers
        .into_iter()
        .for_each(|(module, callee, reason)| found.doubt(module, callee, Form::Indirect, reason));
}
