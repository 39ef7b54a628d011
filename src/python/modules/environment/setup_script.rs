//! The literal arguments that a `setup.py` gives to setuptools. The script is never run.

use std::sync::Arc;

use ruff_python_ast::{AnyNodeRef, Expr, Stmt};
use toml::{Table, Value};

use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::syntax::nodes;
use crate::text::{FilePath, Source};

/// Only setuptools has keys of these names, so they count in any call or dictionary.
const KEYS: [&str; 3] = ["package_dir", "py_modules", "python_requires"];

/// An argument that is computed is `false`. `None` if the script does not parse.
pub(super) fn arguments(text: String) -> Option<Table> {
    let script = Module::parse(Arc::new(Source::new(FilePath::new("setup.py"), text)));
    let mut found = Vec::new();
    nodes::walk(script.tree().root(), &mut |node| {
        match node {
            AnyNodeRef::ExprCall(call) => {
                let is_setup = nodes::last_name(&call.func) == Some("setup");
                let named = call.arguments.keywords.iter();
                let named = named.filter_map(|it| Some((it.arg.as_ref()?.as_str(), &it.value)));
                found.extend(named.filter(|(key, _)| KEYS.contains(key) || is_setup && *key == "name"));
            }
            AnyNodeRef::ExprDict(dictionary) => {
                let items = dictionary.items.iter();
                let named = items.filter_map(|it| Some((nodes::string_value(it.key.as_ref()?)?, &it.value)));
                found.extend(named.filter(|(key, _)| KEYS.contains(key)));
            }
            _ => {}
        }
        true
    });
    let value = |expression| literal(&script, expression).unwrap_or(Value::Boolean(false));
    let table = found.into_iter().map(|(key, expression)| (key.to_owned(), value(expression))).collect();
    script.scopes.damage.is_empty().then_some(table)
}

/// A string, or a list or a dictionary of strings.
fn literal(script: &Module, expression: &Expr) -> Option<Value> {
    let text = |expression| nodes::string_value(constant(script, expression)).map(str::to_owned);
    let table = |entries: Option<Table>| entries.map(Value::Table);
    match constant(script, expression) {
        Expr::List(list) => list.elts.iter().map(text).collect::<Option<Vec<_>>>().map(Value::from),
        Expr::Dict(dictionary) => table(
            dictionary
                .items
                .iter()
                .map(|it| Some((text(it.key.as_ref()?)?, text(&it.value)?.into())))
                .collect(),
        ),
        Expr::Call(call)
            if nodes::last_name(&call.func) == Some("dict") && call.arguments.args.is_empty() =>
        {
            let keywords = call.arguments.keywords.iter();
            table(keywords.map(|it| Some((it.arg.as_ref()?.to_string(), text(&it.value)?.into()))).collect())
        }
        other => text(other).map(Value::from),
    }
}

/// The value of a global that is assigned once, and that nothing else can change; any other expression itself.
fn constant<'s>(script: &'s Module, expression: &'s Expr) -> &'s Expr {
    let value = expression.as_name_expr().and_then(|name| {
        let variable = Variable::at(script, name).filter(|it| it.bindings().count() == 1)?;
        let mut assignments = script.tree().body().iter().filter_map(Stmt::as_assign_stmt);
        let is_it = |target: &Expr| target.as_name_expr().is_some_and(|it| it.id == name.id);
        let value = &*assignments.find(|it| it.targets.iter().any(is_it))?.value;
        (value.is_string_literal_expr() || variable.occurrences().count() == 2).then_some(value)
    });
    value.unwrap_or(expression)
}
