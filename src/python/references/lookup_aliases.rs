//! The lookups that are made by `getattr` and its kin under another name, or as a value.

use ruff_python_ast::{AnyNodeRef, Expr};

use super::mention::{Mention, call_at, mentions, surroundings};
use super::reflection::Lookup;
use super::trail::Trail;
use crate::analysis::Gap;
use crate::python::Module;
use crate::python::glance::Glance;
use crate::python::scopes::{Role, Setting};
use crate::python::types::Types;
use crate::text::{Ranged, TextRange, word_ranges};

/// Those that take an owner.
const ON_OBJECTS: [&str; 10] = [
    "attrgetter",
    "delattr",
    "dir",
    "getattr",
    "getattr_static",
    "getmembers",
    "hasattr",
    "methodcaller",
    "setattr",
    "vars",
];
/// Those that see the globals of their caller.
const IN_PLACE: [&str; 3] = ["eval", "exec", "globals"];
const HOMES: [&str; 3] = ["builtins", "inspect", "operator"];

/// Those of the whole project.
pub(super) fn on_objects<'p>(types: &Types<'p>) -> Vec<Lookup<'p>> {
    let modules = types.program.modules_passing(&ON_OBJECTS, may_be_value);
    modules.into_iter().flat_map(|module| made_by(types, module, &ON_OBJECTS)).collect()
}

/// Those that may find the globals of `module`.
pub(super) fn in_place<'p>(types: &Types<'p>, module: &'p Module) -> Vec<Lookup<'p>> {
    made_by(types, module, &IN_PLACE)
}

/// The calls that apply one of `functions`, after `module` has taken it as a value.
fn made_by<'p>(types: &Types<'p>, module: &'p Module, functions: &[&'static str]) -> Vec<Lookup<'p>> {
    let mut found = Vec::new();
    for &function in functions {
        let text = module.source.text();
        if !word_ranges(text, function).any(|hit| may_be_value(text, hit)) {
            continue;
        }
        for (word, mention) in mentions(module, function).filter(|(word, _)| may_be_value(text, *word)) {
            let mut trail = Trail::new(types);
            match mention {
                Mention::AliasedImport(import) if HOMES.contains(&&*import.module) => {
                    import.alias.into_iter().for_each(|alias| trail.start_at_name(module, alias));
                }
                Mention::Name(name) if name.role != Role::Read || name.setting != Setting::Code => continue,
                Mention::Name(_) | Mention::Attribute(..)
                    if let Some(value) = standard_value(types, module, word) =>
                {
                    // What `map` or `reduce` gives is the result of the lookups, not the function.
                    if let Some(lookup) = handed_to_library(types, module, value, function) {
                        found.push(lookup);
                        continue;
                    }
                    trail.start_at(module, value);
                }
                _ => continue,
            }
            if trail.is_lost || trail.is_called_back {
                let reason = format!(
                    "`{function}` goes on from here to code that was not followed, and may look it up"
                );
                types.program.gaps.note(Gap::new(module.place(word), reason));
            }
            found.extend(trail.holders().filter_map(|(home, holder)| {
                let call = surroundings(home, holder).0.pop()?.expr_call()?;
                (call.func.range() == holder).then(|| Lookup::applied(home, function, call))
            }));
            found.extend(
                trail.holders().filter_map(|(home, holder)| handed_to_library(types, home, holder, function)),
            );
        }
    }
    found
}

/// The expression that ends at `word`, if that is the standard library's and is not called on the spot.
fn standard_value<'p>(types: &Types<'p>, module: &'p Module, word: TextRange) -> Option<TextRange> {
    let value: Expr = match module.tree().path_to(word).pop().filter(|_| call_at(module, word).is_none())? {
        AnyNodeRef::ExprName(name) => Expr::Name(name.clone()),
        AnyNodeRef::ExprAttribute(member) => Expr::Attribute(member.clone()),
        _ => return None,
    };
    let name = types.program.library_name(module, &value)?;
    name.split_once('.').is_none_or(|(home, _)| HOMES.contains(&home)).then(|| value.range())
}

/// The library applies it to what it is given in the same call, or close by.
fn handed_to_library<'p>(
    types: &Types<'p>,
    module: &'p Module,
    value: TextRange,
    function: &str,
) -> Option<Lookup<'p>> {
    let mut around = surroundings(module, value).0.into_iter().rev().skip_while(|node| node.is_keyword());
    let call = around.next()?.arguments().and(around.next()?.expr_call())?;
    types.program.library_name(module, &call.func)?;
    Some(Lookup::handed_on(module, function, value))
}

/// False where the word is called, assigned or followed by a dot, and for most prose.
fn may_be_value(text: &str, word: TextRange) -> bool {
    let glance = Glance::at(text, word);
    let opens_value =
        glance.with_qualifier().may_follow(&["=", "(", "[", ",", ":", "return", "else", "or", "and"]);
    match glance.tokens_after().next() {
        Some("as") => true,
        Some("(" | "." | "=") => false,
        _ => opens_value,
    }
}
