//! The name of a field or of an enum's member, and any name in a class body that other code goes through.

use ruff_python_ast::{AnyNodeRef, Expr};

use super::shown::{self, holds};
use crate::python::Module;
use crate::python::references::mention::{Mention, call_at};
use crate::python::references::strings::Owner;
use crate::python::references::{Family, Form, References};
use crate::python::syntax::nodes;
use crate::python::types::{Class, Function, Hook, SourceClass, Types, Value};
use crate::report::Refusal;
use crate::text::{Ranged, TextRange, word_ranges};

/// What gives all the names of an object or a class.
const LISTERS: [&str; 8] =
    ["asdict", "fields", "vars", "__dict__", "_asdict", "_fields", "__dataclass_fields__", "__members__"];

pub(super) fn add<'p>(
    types: &Types<'p>,
    family: &Family<'p>,
    found: &mut References<'p>,
) -> Result<(), Refusal> {
    let Some(&class) = family.definers.first() else { return Ok(()) };
    let (hierarchy, is_record) = (types.hierarchy(class), types.is_record(class));
    let modules = modules_in_sight(types, family, class)?;
    let has_own_text = hierarchy.sources().any(|it| it.member_variable("__repr__").is_some());
    for &module in &modules {
        let holds_it = |value: &'p Expr| holds(types, &family.heirs, &types.of(module, value), is_record);
        let words = LISTERS.iter().chain(hierarchy.is_enum().then_some(&"name"));
        for word in words.flat_map(|it| word_ranges(module.source.text(), it)) {
            let Some(owner) = listed_at(module, word) else { continue };
            let may_be_it = is_record || module.text(word) != "name" && modules.len() == 1;
            if holds_it(owner) || may_be_it && !types.of(module, owner).is_known() {
                found.doubt(module, word, Form::Indirect, reason(family));
            }
        }
        if hierarchy.is_enum() || is_record && !has_own_text {
            let indexed = hierarchy.is_enum().then(|| indexed_classes(module)).unwrap_or_default();
            for value in
                shown::values(module).iter().map(|it| it.value).chain(indexed).filter(|it| holds_it(it))
            {
                found.doubt(module, value, Form::Indirect, reason(family));
            }
        }
    }
    let makes_values = hierarchy.includes_standard("enum:StrEnum")
        || hierarchy.sources().any(|it| it.member_variable("_generate_next_value_").is_some());
    let binding = class.member_variable(&family.name).and_then(|it| it.bindings().next());
    if let Some(binding) =
        binding.filter(|it| makes_values && class.module.source.line_text(it.start()).contains("auto()"))
    {
        let reason = "`auto()` makes the value from the member's name";
        found.doubt(class.module, TextRange::empty(binding.end()), Form::Indirect, reason);
    }
    Ok(())
}

/// A descriptor is told its name, and a metaclass or a decorator may go through all the names of a class.
pub(super) fn add_readers_of_the_body<'p>(
    types: &Types<'p>,
    family: &Family<'p>,
    found: &mut References<'p>,
) {
    for &class in &family.definers {
        let Some(variable) = class.member_variable(&family.name) else { continue };
        let (is_method, value) = (Function::all_of(variable).next().is_some(), types.of_variable(variable));
        let objects: Vec<_> =
            value.values().iter().filter(|it| !it.class().is_some_and(|it| it.source().is_none())).collect();
        let is_told = |it: &&Value<'p>| matches!(it, Value::Instance(class, _) if types.definers(*class, "__set_name__").iter().any(|it| matches!(it, Class::Source(_))));
        let takes_it = |hook: &Hook<'p>| {
            let takes_all = !hook.uses(&["isinstance", "hasattr"]);
            let takes_methods = || hook.uses(&["callable", "isfunction", "FunctionType"]);
            let may_be_field = || objects.iter().any(|it| **it != Value::None);
            hook.lists_members() && (takes_all || if is_method { takes_methods() } else { may_be_field() })
        };
        let reason = match types.hooks(class).into_iter().find(takes_it) {
            _ if objects.iter().any(is_told) => "`__set_name__` hands this name to the descriptor".to_owned(),
            Some(hook) if !family.name.starts_with('_') => {
                format!("the code at {} goes through the names of this class", hook.place)
            }
            _ => continue,
        };
        for binding in variable.bindings().take(1) {
            found.doubt(class.module, TextRange::empty(binding.end()), Form::Indirect, &reason);
        }
    }
}

fn reason(family: &Family<'_>) -> String {
    format!("this makes data of the name `{}`", family.name)
}

/// Those that mention the member or one of its classes, and those of the ancestors.
fn modules_in_sight<'p>(
    types: &Types<'p>,
    family: &Family<'p>,
    class: SourceClass<'p>,
) -> Result<Vec<&'p Module>, Refusal> {
    let words: Vec<_> = family.heirs.iter().map(|it| it.name()).collect();
    let mut modules = types.program.modules_mentioning(&words)?;
    modules.extend(types.hierarchy(class).order.iter().filter_map(|it| it.in_project()).map(|it| it.module));
    modules.extend(&family.modules);
    modules.sort_by_key(|it| it.path());
    modules.dedup();
    Ok(modules)
}

/// The object whose names the word at `word` gives.
fn listed_at(module: &Module, word: TextRange) -> Option<&Expr> {
    let owner = match Mention::at(module, word) {
        Mention::Attribute(it, None) if it.attr.as_str() != "fields" => &*it.value,
        Mention::Attribute(it, Some(_)) if it.attr.as_str() == "_asdict" => &*it.value,
        _ if module.text(word) == "name" => return None,
        _ => call_at(module, word)?.arguments.args.first()?,
    };
    (!is_indifferent_to_names(module, word)).then_some(owner)
}

/// Whether the namespace at `word` is only copied, compared, or indexed by a key that is judged for itself.
fn is_indifferent_to_names(module: &Module, word: TextRange) -> bool {
    let path = module.tree().path_to(word);
    let is_copy = |it: &AnyNodeRef<'_>| matches!(it, AnyNodeRef::StmtFunctionDef(it) if matches!(it.name.as_str(), "__eq__" | "__hash__" | "__copy__" | "__deepcopy__" | "__getstate__" | "__setstate__" | "__reduce__"));
    let is_update = |it: &AnyNodeRef<'_>| matches!(it, AnyNodeRef::ExprCall(call) if module.text(&*call.func).ends_with("__dict__.update"));
    path.iter().any(is_copy)
        || path.iter().rev().take(4).any(|it| is_update(it) || Owner::of_lookup(*it).is_some())
}

/// `Color` in `Color[name]`.
fn indexed_classes(module: &Module) -> Vec<&Expr> {
    let is_class_like =
        |name: &str| name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    let mut found = Vec::new();
    nodes::walk(module.tree().root(), &mut |node| {
        if let AnyNodeRef::ExprSubscript(it) = node
            && !it.slice.is_string_literal_expr()
            && nodes::last_name(&it.value).is_some_and(is_class_like)
        {
            found.push(&*it.value);
        }
        true
    });
    found
}
