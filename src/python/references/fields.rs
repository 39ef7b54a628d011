//! The further ways to name a field of a dataclass, a named tuple, a typed dictionary or a model.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::members::Search;
use super::mention::call_at;
use super::strings::{Quoted, opens_field};
use super::{Form, References};
use crate::python::Module;
use crate::python::frameworks::Lineage;
use crate::python::syntax::nodes;
use crate::python::types::{Class, Function, SourceClass, Type, Value};
use crate::report::{Grade, Refusal};
use crate::text::{Ranged, TextRange, word_ranges};

/// Whether `name=` in the call is the field.
pub(super) fn grade_keyword<'p>(
    search: &Search<'_, 'p>,
    module: &'p Module,
    call: &'p ast::ExprCall,
) -> Option<Grade> {
    let (types, name) = (search.types, &search.family.name);
    let callee = || types.of(module, &call.func);
    if !is_record_field(search) {
        let takes_any =
            |function: Function<'p>| function.node.parameters.kwarg.is_some() && !function.has_keyword(name);
        let sets_attributes = |function: Function<'p>| {
            let is_of_kin = function.owner().is_none_or(|it| search.family.may_be_had_by(it.into()));
            let text = function.module.text(function.node);
            takes_any(function) && is_of_kin && ["setattr", "__dict__"].iter().any(|word| text.contains(word))
        };
        let initializer = |class: Class<'p>| {
            let variable = types.hierarchy(class).sources().find_map(|it| it.member_variable("__init__"));
            Function::all_of(variable?).last()
        };
        let is_possible = |value: &Value<'p>| match value {
            Value::Class(class) if search.family.may_be_had_by(*class) && class.source().is_some() => {
                is_declared_field(search) || initializer(*class).is_some_and(sets_attributes)
            }
            Value::Function(function, _) => {
                takes_any(*function) && is_declared_field(search) || sets_attributes(*function)
            }
            Value::Unknown | Value::Foreign => is_declared_field(search),
            _ => false,
        };
        let reason = "this keyword may become the attribute of the same name";
        return callee().values().iter().any(is_possible).then(|| Grade::Uncertain(reason.to_owned()));
    }
    let copied = match (&*call.func, nodes::last_name(&call.func), call.arguments.args.first()) {
        (Expr::Attribute(method), Some("_replace" | "update"), _) => Some(&*method.value),
        (_, Some("replace" | "evolve" | "partial"), Some(original))
            if types.program.library_name(module, &call.func).is_some() =>
        {
            Some(original)
        }
        _ => None,
    };
    if let Some(original) = copied {
        return search.grade(&types.of(module, original));
    }
    let callee = callee();
    let grades = callee.values().iter().map(|value| match value {
        Value::Class(class) if class.is(":dict") => {
            grade_dictionary(search, types.expected(module, call.range()))
        }
        Value::Class(class) if has_own_initializer(search, *class) => None,
        Value::Class(_) => search.grade(&value.clone().into()).filter(|it| *it == Grade::Resolved),
        Value::Function(function, _)
            if function.node.parameters.kwarg.is_some() && !function.has_keyword(name) =>
        {
            Some(Grade::Uncertain(format!("`{}` may pass this keyword on to the class", function.name())))
        }
        Value::Unknown => Some(Grade::Uncertain("the callee is unknown, and may be the class".to_owned())),
        _ => None,
    });
    let grades: Vec<_> = grades.collect();
    let grade = grades.iter().flatten().max().cloned()?;
    Some(if grades.contains(&None) {
        Grade::Uncertain("the callee may be this class or something else".to_owned())
    } else {
        grade
    })
}

/// The grade of a string as the key of a typed dictionary or the name of an enum's member. `None` if the
/// family is neither, or the string is not used so.
pub(super) fn grade_key<'p>(
    search: &Search<'_, 'p>,
    module: &'p Module,
    word: TextRange,
    quoted: &Quoted<'p>,
) -> Option<Option<Grade>> {
    let types = search.types;
    let hierarchy = types.hierarchy(*search.family.definers.first()?);
    match quoted {
        Quoted::KeyInto(container) if hierarchy.is_enum() => {
            let container = types.of(module, container);
            matches!(container.values(), [Value::Class(_)]).then(|| search.grade(&container))
        }
        _ if !hierarchy.is_typed_dict() => None,
        Quoted::KeyInto(container) => Some(grade_dictionary(search, Some(types.of(module, container)))),
        Quoted::KeyOf(dictionary) => Some(grade_dictionary(search, types.expected(module, *dictionary))),
        Quoted::Prose if opens_field(module, word) && !module.scopes.is_in_docstring(word) => {
            Some(Some(Grade::Uncertain("this field may be filled from the dictionary".to_owned())))
        }
        Quoted::Alone => Some(Some(Grade::Uncertain("this string may be used as the key".to_owned()))),
        _ => None,
    }
}

/// `Record(**data)`, and keywords such as `field__gt=`.
pub(super) fn add_indirect_uses<'p>(
    search: &Search<'_, 'p>,
    found: &mut References<'p>,
) -> Result<(), Refusal> {
    let (types, name) = (search.types, &search.family.name);
    if is_declared_field(search)
        && !search.family.definers.iter().all(|&class| Lineage::of(types, class).is_described())
    {
        add_lookups(search, found);
    }
    if !is_record_field(search) {
        return Ok(());
    }
    let words: Vec<_> = search.family.heirs.iter().map(|it| it.name()).collect();
    for module in types.program.modules_mentioning(&words)? {
        let hits = words
            .iter()
            .chain(&["cls", "replace", "_replace"])
            .flat_map(|word| word_ranges(module.source.text(), word));
        for call in
            hits.filter_map(|hit| call_at(module, hit)).filter(|it| it.arguments.find_keyword(name).is_none())
        {
            for unpacked in call.arguments.keywords.iter().filter(|it| it.arg.is_none()) {
                if grade_keyword(search, module, call) == Some(Grade::Resolved) {
                    found.doubt(
                        module,
                        unpacked,
                        Form::Indirect,
                        format!("these keywords may include `{name}`"),
                    );
                }
            }
        }
    }
    Ok(())
}

/// Whether it is a value in the body of a class that a metaclass or a library reads, as a model's field is.
pub(super) fn is_declared_field(search: &Search<'_, '_>) -> bool {
    search.family.definers.iter().any(|&class| {
        let is_library = |it: SourceClass<'_>| !it.module.path().is_in_project();
        is_value_in_body(search, class)
            && (search.types.is_declarative(class) || search.types.hierarchy(class).sources().any(is_library))
    })
}

fn is_record_field(search: &Search<'_, '_>) -> bool {
    search.family.definers.iter().any(|&class| {
        search.types.is_record(class)
            && (is_value_in_body(search, class) || class.node.bases().iter().any(Expr::is_call_expr))
    })
}

fn is_value_in_body(search: &Search<'_, '_>, class: SourceClass<'_>) -> bool {
    class.member_variable(&search.family.name).is_some_and(|it| Function::all_of(it).next().is_none())
}

fn has_own_initializer<'p>(search: &Search<'_, 'p>, class: Class<'p>) -> bool {
    let hierarchy = search.types.hierarchy(class);
    let mut below_record = hierarchy.sources().take_while(|&it| {
        !search.types.generates_initializer(it) || it.member_variable("__init__").is_some()
    });
    below_record.any(|it| {
        it.member_variable("__init__")
            .into_iter()
            .flat_map(Function::all_of)
            .any(|it| it.has_keyword(&search.family.name))
    })
}

/// A plain dictionary may still be passed where the typed one is expected.
fn grade_dictionary<'p>(search: &Search<'_, 'p>, known: Option<Type<'p>>) -> Option<Grade> {
    let is_typed =
        |value: &Value<'p>| *value == Value::None || value.class().is_some_and(|it| !it.is(":dict"));
    match known {
        Some(known) if known.values().iter().all(is_typed) => search.grade(&known),
        _ => Some(Grade::Uncertain("nothing says whether this dictionary is the typed one".to_owned())),
    }
}

fn add_lookups<'p>(search: &Search<'_, 'p>, found: &mut References<'p>) {
    let name = &search.family.name;
    let parts = [format!("{name}__"), format!("__{name}"), format!("{name}_id")];
    // The name is not a whole word here, so the search goes by the calls that take such queries.
    let queries = ["objects", "filter", "exclude", "order_by", "values", "values_list", "annotate", "Q", "F"];
    for module in search.types.program.modules_passing(&queries, |_, _| true) {
        if !parts.iter().any(|part| module.source.text().contains(part)) {
            continue;
        }
        nodes::walk(module.tree().root(), &mut |node| {
            let spelled = match node {
                AnyNodeRef::Keyword(keyword) => keyword.arg.as_ref().map(Ranged::range),
                AnyNodeRef::StringLiteral(string) => Some(string.content_range()),
                _ => None,
            };
            let Some(spelled) = spelled.filter(|&it| module.text(it) != name) else { return true };
            let mut start = spelled.start();
            for part in module.text(spelled).split("__") {
                if part.strip_suffix("_id").unwrap_or(part) == name {
                    let word = TextRange::at(start, crate::text::offset(name.len()));
                    found.doubt(module, word, Form::String, "this query may name the field");
                }
                start += crate::text::offset(part.len() + 2);
            }
            true
        });
    }
}
