//! Where a program treats a symbol's name as data: prints it, serialises it or makes a key of it.
//!
//! Such places are no references, but a rename changes what they do.

pub(super) mod class_body;
mod class_names;
mod field_name;
mod libraries;
mod name_reads;
mod own_name;
mod shown;

pub(crate) use shown::is_in_message;

use super::{Family, References, Subject};
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Role};
use crate::python::types::Types;
use crate::report::Refusal;

/// Adds them to `found`, the references of `subject`, as uncertain sites or, for messages, as warnings.
/// A member comes with its family.
pub(crate) fn exposures<'p>(
    types: &Types<'p>,
    subject: &Subject<'p>,
    family: Option<&Family<'p>>,
    found: &mut References<'p>,
) -> Result<(), Refusal> {
    let is_named = |it: &Variable<'p>| {
        it.bindings().any(|it| matches!(it.role, Role::Bind(Binder::Class | Binder::Function)))
    };
    libraries::add(types, subject.variable().filter(is_named), family, found);
    match (subject.variable().filter(is_named), subject, family) {
        (Some(variable), ..) => own_name::add(types, variable, found),
        (None, _, Some(family)) => field_name::add(types, family, found)?,
        (None, Subject::Variable(variable), _) => own_name::add_for_made_class(*variable, found),
        (None, ..) => {}
    }
    family.into_iter().for_each(|family| class_body::add(types, family, found));
    found.sort();
    Ok(())
}
