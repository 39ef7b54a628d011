//! The name of a field or of an enum's member.

use ruff_python_ast::{AnyNodeRef, Expr, StmtFor};

use super::shown::{self, holds};
use crate::libraries::python::Grammar;
use crate::python::Module;
use crate::python::frameworks::{ClassVariable, Lineage};
use crate::python::references::mention::{Mention, call_at};
use crate::python::references::strings::Owner;
use crate::python::references::{Family, Form, References};
use crate::python::syntax::nodes;
use crate::python::types::{Class, SourceClass, Types, Value};
use crate::report::Refusal;
use crate::text::{Ranged, TextRange, word_ranges};

/// What gives all the names of any object, of a record, of a schema and of an enum.
const OF_OBJECTS: [&str; 2] = ["vars", "__dict__"];
const OF_RECORDS: [&str; 5] = ["asdict", "fields", "_asdict", "_fields", "__dataclass_fields__"];
const OF_SCHEMAS: [&str; 4] = ["model_fields", "model_fields_set", "model_computed_fields", "__fields__"];
const OF_ENUMS: [&str; 2] = ["__members__", "name"];

pub(super) fn add<'p>(
    types: &Types<'p>,
    family: &Family<'p>,
    found: &mut References<'p>,
) -> Result<(), Refusal> {
    let Some(&class) = family.definers.first() else { return Ok(()) };
    let (hierarchy, is_record) = (types.hierarchy(class), types.is_record(class));
    let modules = modules_in_sight(types, family, class)?;
    let has_own_text = hierarchy.sources().any(|it| it.member_variable("__repr__").is_some());
    let is_schema = family.heirs.iter().any(|&heir| Lineage::of(types, heir).has(Grammar::Schema))
        && ClassVariable::own(class, &family.name).is_some();
    for &module in &modules {
        if is_schema {
            add_listed_fields(types, family, module, found);
        }
        let holds_it = |value: &'p Expr| holds(types, &family.heirs, &types.of(module, value), is_record);
        let words = OF_OBJECTS.iter().chain(OF_RECORDS.iter().filter(|_| is_record));
        let words = words.chain(OF_ENUMS.iter().filter(|_| hierarchy.is_enum()));
        for word in words.flat_map(|it| word_ranges(module.source.text(), it)) {
            let Some(owner) = listed_at(module, word) else { continue };
            let may_be_it = is_record || module.text(word) != "name" && modules.len() == 1;
            if holds_it(owner) || may_be_it && !types.of(module, owner).is_known() {
                found.doubt(module, word, Form::Indirect, reason(family));
            }
        }
        if hierarchy.is_enum() || is_record && !has_own_text {
            let indexed = if hierarchy.is_enum() { indexed_classes(module) } else { Vec::new() };
            let shown = shown::values(module)
                .into_iter()
                .map(|it| it.value)
                .filter(|it| !shown::is_tested_without(module, it.range(), &family.name));
            for value in shown.chain(indexed).filter(|it| holds_it(it)) {
                found.doubt(module, value, Form::Indirect, reason(family));
            }
        }
    }
    let makes_values = hierarchy.includes_standard("enum:StrEnum")
        || hierarchy.sources().any(|it| it.member_variable("_generate_next_value_").is_some());
    let binding = class.member_variable(&family.name).and_then(|it| it.bindings().next());
    if let Some(binding) = binding.filter(|it| makes_values && is_automatic(class.module, it.range)) {
        let reason = "`auto()` makes the value from the member's name";
        found.doubt(class.module, TextRange::empty(binding.end()), Form::Indirect, reason);
    }
    Ok(())
}

/// A schema's tables, and a loop over its instance, give the fields' own names whatever their aliases.
fn add_listed_fields<'p>(
    types: &Types<'p>,
    family: &Family<'p>,
    module: &'p Module,
    found: &mut References<'p>,
) {
    let is_one = |owner: &'p Expr, or_class: bool| {
        types.of(module, owner).values().iter().any(|value| {
            (or_class || matches!(value, Value::Instance(..)))
                && value.class().and_then(Class::in_project).is_some_and(|class| {
                    family.heirs.iter().any(|&heir| types.hierarchy(heir).includes(class))
                })
        })
    };
    nodes::walk(module.tree().root(), &mut |node| {
        let listed = match node {
            // A key is judged for itself.
            AnyNodeRef::ExprSubscript(item) if item.slice.is_string_literal_expr() => {
                return !nodes::last_name(&item.value).is_some_and(|name| OF_SCHEMAS.contains(&name));
            }
            AnyNodeRef::ExprAttribute(table) if OF_SCHEMAS.contains(&table.attr.as_str()) => {
                is_one(&table.value, true).then_some(table.attr.range)
            }
            AnyNodeRef::StmtFor(StmtFor { iter, .. }) => is_one(iter, false).then(|| iter.range()),
            AnyNodeRef::Comprehension(each) => is_one(&each.iter, false).then(|| each.iter.range()),
            _ => None,
        };
        listed.into_iter().for_each(|range| found.doubt(module, range, Form::Indirect, reason(family)));
        true
    });
}

fn is_automatic(module: &Module, member: TextRange) -> bool {
    let statement = module.tree().path_to(member).into_iter().rfind(|node| node.is_statement());
    statement.is_some_and(|it| crate::text::mentions(module.text(it), "auto"))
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
        Mention::Attribute(it, None) if !matches!(it.attr.as_str(), "fields" | "vars") => &*it.value,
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
    let is_update = |it: &AnyNodeRef<'_>| matches!(it, AnyNodeRef::ExprCall(call) if nodes::dotted_name(&call.func).is_some_and(|it| it.ends_with("__dict__.update")));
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
