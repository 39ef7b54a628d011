//! The classes whose members a library fills from the outside, or writes out: those that a route takes or gives.

use ruff_python_ast::AnyNodeRef;

use super::{ClassVariable, Lineage, Sighting, call_around, django, model_of, uses};
use crate::libraries::python::Grammar;
use crate::python::modules::{Meaning, Variable};
use crate::python::syntax::nodes;
use crate::python::types::{Function, SourceClass, Type, Types, Value};
use crate::report::Place;
use crate::text::{Ranged, TextRange, word_ranges};

/// The packages whose routes or models take the members of a plain class for keys.
const SERIALISERS: [&str; 3] = ["fastapi", "flask", "pydantic"];

/// Where a library gets the class as a type or its instance as a result, and what it calls the keys.
pub(crate) fn exposure<'p>(types: &Types<'p>, class: SourceClass<'p>) -> Option<(Place, &'p str)> {
    if !uses(types.program, &SERIALISERS) {
        return None;
    }
    let is_record = types.is_record(class);
    let all = if is_record { holders(types, class) } else { vec![class] };
    let schema = all.iter().find_map(|&holder| {
        let naming = Lineage::of(types, holder).with(Grammar::Schema)?.fields.as_ref()?;
        Some((holder.module.place(&holder.node.name), naming.outside.as_str()))
    });
    schema
        .or_else(|| is_record.then(|| as_annotation(types, &all, false))?)
        .or_else(|| as_result(types, &all))
}

/// Whether a route declares that it answers with the class, or with one that holds it.
pub(crate) fn is_response<'p>(types: &Types<'p>, class: SourceClass<'p>) -> bool {
    as_annotation(types, &holders(types, class), true).is_some()
}

/// Whether a route takes or gives the schema, so that the API's description names it.
pub(crate) fn is_documented<'p>(types: &Types<'p>, class: SourceClass<'p>) -> bool {
    Lineage::of(types, class).has(Grammar::Schema) && as_annotation(types, &[class], false).is_some()
}

/// The class, its subclasses, and the records and schemas that have a field of one of those.
pub(crate) fn holders<'p>(types: &Types<'p>, class: SourceClass<'p>) -> Vec<SourceClass<'p>> {
    let (mut all, mut next) = (vec![class], 0);
    while let Some(&held) = all.get(next) {
        next += 1;
        let outer = namings(types, held).into_iter().filter_map(|(module, word)| {
            let owner = SourceClass::around(module, word)?;
            ClassVariable::all(owner).find(|field| {
                field.annotation.is_some_and(|annotation| annotation.range().contains_range(word))
            })?;
            (types.is_record(owner) || Lineage::of(types, owner).has(Grammar::Schema)).then_some(owner)
        });
        for found in outer.collect::<Vec<_>>().into_iter().chain(types.subclasses(held).iter().copied()) {
            all.extend((!all.contains(&found)).then_some(found));
        }
    }
    all
}

/// Each word that means the class.
pub(crate) fn namings<'p>(
    types: &Types<'p>,
    class: SourceClass<'p>,
) -> Vec<(&'p crate::python::Module, TextRange)> {
    let means_it = |module, word: TextRange| {
        Variable::at(module, word)
            .is_none_or(|named| class.variable().map(Meaning::Variable) == Some(types.program.meaning(named)))
    };
    let modules = types.program.modules_where(&[class.name()], |_, _| true).into_iter();
    let words = modules
        .flat_map(|module| word_ranges(module.source.text(), class.name()).map(move |word| (module, word)));
    words.filter(|&(module, word)| means_it(module, word)).collect()
}

fn as_annotation<'p>(
    types: &Types<'p>,
    classes: &[SourceClass<'p>],
    only_results: bool,
) -> Option<(Place, &'p str)> {
    classes.iter().flat_map(|&class| namings(types, class)).find_map(|(module, word)| {
        let function = Function::around(module, word)
            .filter(|function| function.node.body.first().is_some_and(|first| word.end() <= first.start()))?;
        let parameter = function
            .node
            .parameters
            .iter_non_variadic_params()
            .find(|parameter| parameter.range.contains_range(word));
        // What a function of the project supplies does not come from outside.
        let is_supplied = parameter.is_some_and(|parameter| {
            let calls = super::calls_in(parameter).into_iter();
            let mut supplied = calls
                .filter(|call| !call.arguments.args.is_empty())
                .filter_map(|call| model_of(types, module, &call.func));
            only_results || supplied.any(|model| model.grammar == Some(Grammar::Dependency))
        });
        let route = Sighting::decorators(types, function)
            .into_iter()
            .find(|sighting| sighting.is(Grammar::Request))?;
        let is_argument =
            call_around(module, word).is_some_and(|call| Some(call.range()) != route.call.map(Ranged::range));
        (!is_supplied && !is_argument)
            .then(|| Some((module.place(word), route.model.serialises.as_deref()?)))?
    })
}

/// A route that declares no response writes out whatever it returns.
fn as_result<'p>(types: &Types<'p>, classes: &[SourceClass<'p>]) -> Option<(Place, &'p str)> {
    let is_decorator = |text: &str, hit: TextRange| {
        text[..hit.start().to_usize()]
            .rsplit('\n')
            .next()
            .is_some_and(|line| line.trim_start().starts_with('@'))
    };
    let modules = types
        .program
        .modules_where(&["get", "post", "put", "patch", "delete", "route", "api_route"], is_decorator);
    let mut found = None;
    for module in modules.into_iter().filter(|module| !django::is_migration(module.path())) {
        nodes::walk(module.tree().root(), &mut |node| {
            let AnyNodeRef::StmtFunctionDef(node) = node else {
                return found.is_none() && !node.is_expression();
            };
            let routes = Sighting::decorators(types, Function { module, node }).into_iter();
            let is_declared = |route: &Sighting<'p>| {
                route.call.is_some_and(|call| {
                    call.arguments
                        .find_keyword("response_model")
                        .is_some_and(|given| !given.value.is_none_literal_expr())
                }) || route.is(Grammar::Request)
                    && node
                        .returns
                        .as_ref()
                        .is_some_and(|declared| !nodes::names_any(&**declared, &["Any", "dict", "list"]))
            };
            if let Some(kind) =
                routes.filter(|route| !is_declared(route)).find_map(|route| route.model.serialises.as_deref())
            {
                nodes::walk_own_code(&node.body, &mut |inner| {
                    let value = inner.as_stmt_return().and_then(|exit| exit.value.as_deref());
                    let is_one = value.filter(|value| holds(&types.of(module, value), classes));
                    found = found.take().or(is_one.map(|value| (module.place(value), kind)));
                });
            }
            true
        });
    }
    found
}

fn holds<'p>(found: &Type<'p>, classes: &[SourceClass<'p>]) -> bool {
    found.values().iter().any(|value| match value {
        Value::Instance(class, contents) => {
            class.source().is_some_and(|class| classes.contains(&class))
                || contents.iter().any(|inner| holds(inner, classes))
        }
        _ => false,
    })
}
