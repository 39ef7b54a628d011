//! The uses of an export that only a component's framework ties to it.

use super::names::Target;
use super::{Form, References};
use crate::typescript::syntax::names::name_ranges;
use crate::typescript::{Module, Space};
use crate::workspace::template_of;

/// `module` mentions the name of `target`, which other files can import.
pub(super) fn add<'p>(
    module: &'p Module,
    target: &Target<'p>,
    homes: &[&'p Module],
    found: &mut References<'p>,
) {
    let Some(template) = template_of(&module.source) else { return };
    let is_property = target.space.meets(Space::VALUE) && homes.iter().any(|it| it.path().embeds_code());
    for hit in name_ranges(module.source.text(), target.name) {
        match module.scopes.occurrence_at(hit.start()).filter(|it| it.range == hit) {
            Some(name) if name.symbol.is_none() && target.space.meets(name.space) => {
                found.doubt(
                    module,
                    hit,
                    Form::Name,
                    "nothing here declares it, so a tool may import it by its name",
                );
            }
            None if is_property && template.contains_range(hit) => {
                found.doubt(
                    module,
                    hit,
                    Form::Key,
                    "what a component exports is a property, which this may set",
                );
            }
            _ => {}
        }
    }
}
