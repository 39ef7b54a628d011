//! In `const { total } = cart`, the variable follows the renamed property wherever that is plainly harmless.

use crate::analysis::language::Language;
use crate::report::{Grade, Refusal};
use crate::text::mentions;
use crate::typescript::references::{self, Form, Reach, Reference};
use crate::typescript::syntax::{Node, names};
use crate::typescript::{Program, Space};

/// All mentions of the variable that `property` declares, if it can have the new name. Otherwise it keeps its own.
pub(super) fn following<'p>(
    program: &'p Program,
    property: Node<'p>,
    new_name: &str,
) -> Result<Vec<Reference<'p>>, Refusal> {
    let module = property.module;
    let binding = property.kind().as_binding_property().filter(|property| property.shorthand);
    let Some(symbol) =
        binding.and_then(|property| module.declared_by(property.value.get_binding_identifier()?))
    else {
        return Ok(Vec::new());
    };
    let code = module.text(module.scopes.scope(symbol.scope()).range);
    let is_free =
        Program::fault_of_name(new_name).is_none() && !mentions(code, new_name) && !mentions(code, "eval");
    let is_alone = symbol.declarations(Space::ALL).count() == 1;
    // A function that is its default, or is assigned to it, takes its name.
    let is_plain = !symbol.is_reassigned() && !property.descendants().any(|inner| inner.is_frame());
    let becomes_html = names::is_intrinsic_tag(new_name) && code.contains(&format!("<{}", symbol.name()));
    if symbol.is_top_level()
        || module.path().embeds_code()
        || !is_free
        || !is_alone
        || !is_plain
        || becomes_html
    {
        return Ok(Vec::new());
    }
    let sites = references::find(program, symbol, Space::VALUE, Reach::SameName)?.sites;
    let are_proved = sites.iter().all(|site| site.grade == Grade::Resolved && site.form != Form::Indirect);
    Ok(if are_proved { sites } else { Vec::new() })
}
