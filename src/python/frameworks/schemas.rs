//! pydantic's grammar: the aliases of a field, and the settings of a model.

use ruff_python_ast::{self as ast, Expr, Stmt};

use super::{ClassVariable, Lineage, calls_in, model_of};
use crate::libraries::python::Grammar;
use crate::python::modules::Meaning;
use crate::python::syntax::nodes;
use crate::python::types::{SourceClass, Types};

pub(crate) const ALIASES: [&str; 3] = ["alias", "validation_alias", "serialization_alias"];

/// Whether pydantic makes a field of it.
pub(crate) fn is_field(variable: ClassVariable<'_>) -> bool {
    variable.annotation.is_some_and(|annotation| !nodes::names_any(annotation, &["ClassVar"]))
        && !variable.name.id.starts_with('_')
        && variable.name.id != "model_config"
}

/// The call of `Field` that is its value.
pub(crate) fn declaration<'p>(types: &Types<'p>, variable: ClassVariable<'p>) -> Option<&'p ast::ExprCall> {
    variable.call().filter(|_| variable.grammar(types) == Some(Grammar::SchemaField))
}

/// The value of one of [`ALIASES`], in its value or in its annotation.
pub(crate) fn alias<'p>(types: &Types<'p>, variable: ClassVariable<'p>, keyword: &str) -> Option<&'p Expr> {
    let mut calls = calls_in(variable.statement)
        .into_iter()
        .filter(|call| call.arguments.find_keyword(keyword).is_some());
    let call = calls.find(|call| model_of(types, variable.owner.module, &call.func).is_some())?;
    Some(&call.arguments.find_keyword(keyword)?.value)
}

/// A setting of the class or of an ancestor: in `model_config`, in `class Config` or in its header.
pub(crate) fn setting<'p>(types: &Types<'p>, class: SourceClass<'p>, key: &str) -> Option<&'p Expr> {
    let of_one = |class: SourceClass<'p>| {
        let inner = class
            .node
            .body
            .iter()
            .filter_map(Stmt::as_class_def_stmt)
            .find(|inner| inner.name.as_str() == "Config");
        let in_class = || ClassVariable::own(SourceClass::of_node(class.module, inner?)?, key)?.value;
        let in_header = || Some(&class.node.arguments.as_ref()?.find_keyword(key)?.value);
        let in_table = || match ClassVariable::own(class, "model_config")?.value? {
            Expr::Call(call) => Some(&call.arguments.find_keyword(key)?.value),
            Expr::Dict(table) => table
                .iter()
                .find(|entry| entry.key.as_ref().and_then(nodes::string_value) == Some(key))
                .map(|entry| &entry.value),
            // Settings that are kept elsewhere may hold any key, with a value that cannot be read.
            shared => Some(shared),
        };
        in_header().or_else(in_table).or_else(in_class)
    };
    types.hierarchy(class).sources().filter(|base| base.module.path().is_in_project()).find_map(of_one)
}

/// Its fields, with those that it inherits.
pub(crate) fn fields<'p>(types: &Types<'p>, class: SourceClass<'p>) -> Vec<ClassVariable<'p>> {
    let hierarchy = types.hierarchy(class);
    let own = hierarchy.sources().filter(|base| base.module.path().is_in_project());
    own.flat_map(ClassVariable::all).filter(|&variable| is_field(variable)).collect()
}

/// Whether `by_alias` would change any key of the class, or of the models in it.
pub(crate) fn has_aliases<'p>(
    types: &Types<'p>,
    class: SourceClass<'p>,
    passed: &mut Vec<SourceClass<'p>>,
) -> bool {
    if passed.contains(&class) {
        return false;
    }
    passed.push(class);
    let hierarchy = types.hierarchy(class);
    let subclasses = types.subclasses(class);
    let mut relatives = hierarchy
        .sources()
        .filter(|base| base.module.path().is_in_project())
        .chain(subclasses.iter().copied());
    relatives.any(|relative| {
        let module = relative.module;
        let annotations = ClassVariable::all(relative).filter_map(|variable| variable.annotation);
        let names = annotations
            .flat_map(|annotation| module.scopes.occurrences_in(crate::text::Ranged::range(annotation)));
        let mut held = names.filter_map(|name| {
            match types.program.meaning(crate::python::modules::Variable { module, id: name.symbol }) {
                Meaning::Variable(named) => types.of_variable(named).values().first()?.class()?.in_project(),
                _ => None,
            }
        });
        let text = module.text(relative.node);
        ["alias", "serialization_alias", "alias_generator"]
            .iter()
            .any(|word| crate::text::mentions(text, word))
            || held.any(|inner| {
                Lineage::of(types, inner).has(Grammar::Schema) && has_aliases(types, inner, passed)
            })
    })
}
