//! What a Python site hands to the probe: the object before the dot, the arguments of `getattr`, a callee, or keywords.

use ruff_python_ast::{AnyNodeRef, Expr, ExprCall};

use super::Watch;
use crate::python::Module;
use crate::python::syntax::{nodes, precedence};
use crate::text::{Ranged, TextRange};

/// The functions that take an object, and then the name of one of its attributes.
const LOOKUPS: [&str; 6] = ["getattr", "hasattr", "setattr", "delattr", "object", "spy"];

pub(super) fn watch(module: &Module, site: TextRange, name: &str, number: usize) -> Watch {
    let (path, is_spelled) = (module.tree().path_to(site), module.text(site) == name);
    let holders: Vec<_> = path
        .iter()
        .rev()
        .copied()
        .filter(|node| !node.is_identifier() && !node.is_string_literal())
        .collect();
    // An older Python takes no string inside a field. Elsewhere, a process that has no probe must get by without it.
    let is_in_field = path.iter().any(|node| node.is_interpolated_element());
    let wrap = |range: TextRange, role: &str, brackets: [&str; 3]| {
        let [star, opener, closer] = brackets;
        let function = match is_in_field {
            true => format!("__resect_{role}__"),
            false if star.is_empty() => {
                format!("__build_class__.__self__.__dict__.get('__resect_{role}__',lambda _,given:given)")
            }
            false => {
                format!("__build_class__.__self__.__dict__.get('__resect_{role}__',lambda _,*given:given)")
            }
        };
        let can_call = !path.iter().any(|node| node.is_pattern());
        can_call.then(|| (range, format!("{star}{function}({number},{opener}"), format!("{closer})")))
    };
    let (value, own) = (["", "(", ")"], is_spelled.then(String::new));
    match holders[..] {
        [AnyNodeRef::ExprAttribute(access), ..] if is_spelled && access.attr.range == site => {
            let is_store = access.ctx.is_store();
            let wrapping = wrap(access.value.range(), if is_store { "target" } else { "owner" }, value);
            Watch { wrapping, names: own.filter(|_| is_store), ties: false }
        }
        [AnyNodeRef::Keyword(keyword), _, AnyNodeRef::ExprCall(call), ..]
            if is_spelled && keyword.arg.is_some() =>
        {
            Watch { wrapping: wrap(call.func.range(), "callee", value), names: own, ties: false }
        }
        [AnyNodeRef::Keyword(keyword), ..] | [_, AnyNodeRef::Keyword(keyword), ..]
            if keyword.arg.is_none() && !is_spelled =>
        {
            Watch { wrapping: wrap(keyword.value.range(), "keywords", value), ..Watch::default() }
        }
        _ if let Some((call, owner, key)) =
            holders.iter().find_map(|node| lookup(node.expr_call()?, site)) =>
        {
            let [owner, key] = [owner, key].map(|part| precedence::with_parentheses(module, part.range()));
            let is_literal = is_spelled && call.arguments.args[1].is_string_literal_expr();
            let wrapping =
                wrap(owner.cover(key), if is_literal { "named" } else { "computed" }, ["*", "", ""]);
            let is_store = nodes::last_name(&call.func) == Some("setattr");
            Watch { wrapping, names: own.filter(|_| is_store), ties: false }
        }
        _ => {
            let definer =
                holders.iter().skip(1).find(|node| node.is_stmt_class_def() || node.is_stmt_function_def());
            let class = definer
                .and_then(|node| node.stmt_class_def())
                .filter(|_| module.scopes.occurrence_at(site.start()).is_some());
            Watch {
                names: own.map(|own| class.map_or(own, |class| class.name.to_string())),
                ..Watch::default()
            }
        }
    }
}

/// If the site is a lookup by name, or lies in its name: the call, the object and the name.
fn lookup(call: &ExprCall, site: TextRange) -> Option<(&ExprCall, &Expr, &Expr)> {
    let [owner, key, ..] = &*call.arguments.args else { return None };
    let is_it = [call.range(), call.func.range()].contains(&site) || key.range().contains_range(site);
    let is_plain = !owner.is_starred_expr() && !key.is_starred_expr();
    (is_it && is_plain && LOOKUPS.contains(&nodes::last_name(&call.func)?)).then_some((call, owner, key))
}
