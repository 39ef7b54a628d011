//! The calls of a function that is only ever called by its name. It looks for no computed lookup, as those ask it.

use ruff_python_ast::Arguments;

use super::constructions::{is_used_as_class, makes_instances};
use super::mention::{Mention, call_at, mentions};
use super::strings::Quoted;
use crate::python::Module;
use crate::python::scopes::Setting;
use crate::python::syntax::names;
use crate::python::syntax::nodes::MethodKind;
use crate::python::types::{Function, SourceClass, Types, Value};

/// The arguments of a call, and whether the receiver is passed without one.
type Passing<'p> = (&'p Module, &'p Arguments, bool);

/// Those of namesakes are among them. `None` if the function is a value somewhere, or only unseen code calls it.
pub(super) fn of<'p>(types: &Types<'p>, function: Function<'p>) -> Option<Vec<Passing<'p>>> {
    let name = function.name();
    let is_of_library = |class: SourceClass<'p>| {
        types.hierarchy(class).hidden_base.is_some()
            || types
                .definers(class, name)
                .iter()
                .any(|it| it.in_project().is_none() && (name != "__init__" || it.source().is_some()))
    };
    if !function.node.decorator_list.iter().all(|it| types.is_transparent(function.module, it))
        || function.owner().is_some_and(is_of_library)
    {
        return None;
    }
    let found = match function.owner() {
        Some(class) if name == "__init__" => constructions(types, class)?,
        _ if names::is_dunder(name) => return None,
        _ => by_name(types, function)?,
    };
    Some(found).filter(|it| !it.is_empty())
}

fn by_name<'p>(types: &Types<'p>, function: Function<'p>) -> Option<Vec<Passing<'p>>> {
    let mut found = Vec::new();
    for module in types.program.modules_passing(&[function.name()], |_, _| true) {
        for (word, mention) in mentions(module, function.name()) {
            let bound = match mention {
                Mention::Name(it) if it.role.reads() => false,
                Mention::Attribute(it, _) => {
                    let is_class =
                        types.of(module, &it.value).values().iter().any(|it| matches!(it, Value::Class(_)));
                    function.receiver().is_some()
                        && (!is_class || MethodKind::of(function.node) == MethodKind::Class)
                }
                other if is_inert(&other) => continue,
                _ => return None,
            };
            found.push((module, &call_at(module, word)?.arguments, bound));
        }
    }
    Some(found)
}

/// For a class without subclasses, whose ancestors make no instances of it.
fn constructions<'p>(types: &Types<'p>, class: SourceClass<'p>) -> Option<Vec<Passing<'p>>> {
    if !types.subclasses(class).is_empty()
        || !class.node.decorator_list.is_empty()
        || types.hierarchy(class).sources().any(makes_instances)
    {
        return None;
    }
    let mut found = Vec::new();
    for module in types.program.modules_passing(&[class.name()], |_, _| true) {
        for (word, mention) in mentions(module, class.name()) {
            match mention {
                Mention::Name(it) if !it.role.reads() || it.setting != Setting::Code => {}
                Mention::Name(_) | Mention::Attribute(..) => match call_at(module, word) {
                    Some(call) => found.push((module, &call.arguments, true)),
                    None => is_used_as_class(types, module, word).then_some(())?,
                },
                other => is_inert(&other).then_some(())?,
            }
        }
    }
    Some(found)
}

fn is_inert(mention: &Mention<'_>) -> bool {
    matches!(
        mention,
        Mention::Name(_) | Mention::Comment | Mention::Quoted(Quoted::Prose | Quoted::Example { .. })
    )
}
