//! Mentions of a member inside longer strings: in a path such as `"mail.sender"`, and in code that is evaluated.

use oxc_ast::AstKind;
use oxc_syntax::identifier::is_identifier_part;

use super::Family;
use super::spellings::{Role, spellings};
use crate::report::{Grade, Refusal};
use crate::text::TextRange;
use crate::typescript::Module;
use crate::typescript::references::foreign::{evaluated_mentions, is_in_string};
use crate::typescript::syntax::Node;
use crate::typescript::syntax::names::name_ranges;
use crate::typescript::types::{Type, Types};

pub(super) fn add<'p>(
    types: &Types<'p>,
    modules: &[&'p Module],
    name: &str,
    family: &mut Family<'p>,
) -> Result<(), Refusal> {
    for &module in modules {
        let evaluated = evaluated_mentions(types.program, module, name);
        for hit in name_ranges(module.source.text(), name) {
            let is_known = family.settled.contains(&(module, hit))
                || family.sites.iter().any(|it| it.node.module == module && it.range == hit)
                || family.prose.iter().any(|it| it.0.source.path == *module.path() && it.0.range == hit);
            let reason = if is_known {
                continue;
            } else if evaluated.contains(&hit) {
                "this text may be run as code"
            } else if is_step_of_path(types, module, hit, family)? {
                "this string may be a path that leads through it"
            } else {
                continue;
            };
            family.prose.push((module.place(hit), Grade::Uncertain(reason.to_owned())));
        }
    }
    Ok(())
}

/// Whether the step before the word names something that has the member, or the member has the step after it.
fn is_step_of_path<'p>(
    types: &Types<'p>,
    module: &'p Module,
    word: TextRange,
    family: &Family<'p>,
) -> Result<bool, Refusal> {
    if !is_in_string(module, word) {
        return Ok(false);
    }
    let (name, steps) = (module.text(word), steps_of(Node::around(module, word)));
    for index in (0..steps.len()).filter(|&it| steps[it] == name) {
        let fits = match (index.checked_sub(1), steps.get(index + 1)) {
            (Some(before), _) => leads_to(types, &steps[before], name, family)?,
            (None, Some(after)) => {
                let mut values =
                    family.declarations.iter().flat_map(|&it| entries(types, types.declared(it)));
                values.any(|it| types.property(it, after).found().is_some())
            }
            (None, None) => false,
        };
        if fits {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The names in a string such as `orders[0].lines.*.price`. Nothing if it is any other text.
fn steps_of(string: Node<'_>) -> Vec<String> {
    let text = match (string.kind(), string.parent().kind()) {
        (AstKind::StringLiteral(it), _) => it.value.to_string(),
        (_, AstKind::TemplateLiteral(it)) => {
            it.quasis.iter().map(|it| it.value.raw.as_str()).collect::<Vec<_>>().join("*")
        }
        _ => return Vec::new(),
    };
    let is_path = text.chars().all(|it| is_identifier_part(it) || ".[]*".contains(it));
    let names = text.split(['.', '[', ']', '*']).filter(|it| it.starts_with(|it: char| !it.is_ascii_digit()));
    names.filter(|_| is_path).map(str::to_owned).collect()
}

/// Whether some member called `step` holds an object that has the family's member.
fn leads_to<'p>(types: &Types<'p>, step: &str, name: &str, family: &Family<'p>) -> Result<bool, Refusal> {
    let modules = types.program.modules_mentioning(&[step])?;
    let declared =
        modules.into_iter().flat_map(|it| spellings(it, step)).filter(|it| it.role == Role::Declaration);
    let mut values = declared.flat_map(|it| entries(types, types.declared(it.node)));
    Ok(values.any(|value| family.is_member_of(types, value, name)))
}

/// The type itself, and what it holds as a list or a dictionary.
fn entries(types: &Types<'_>, ty: Type) -> impl Iterator<Item = Type> + use<> {
    let whole = types.upper_bound(types.non_nullish(ty));
    [whole].into_iter().chain(types.index_signature(whole, Type::NUMBER))
}
