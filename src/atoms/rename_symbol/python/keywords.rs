//! Whether a parameter's new name is free among the keywords that reach its function.

use ruff_python_ast::{self as ast, AnyNodeRef};

use super::Renaming;
use crate::python::Module;
use crate::python::references::{self, Form};
use crate::python::scopes::{Binder, Role};
use crate::python::syntax::nodes;
use crate::python::types::{Function, Types, Value};
use crate::report::{Code, Refusal};
use crate::text::{Ranged, TextRange, word_ranges};

pub(super) fn require_free<'p>(types: &Types<'p>, renaming: &Renaming<'_, 'p>) -> Result<(), Refusal> {
    let name = renaming.new_name;
    let taken = |module: &Module, range: TextRange| {
        let message = format!("`{name}` is already a keyword of this function's calls; choose another name");
        Err(Refusal::new(Code::NameCollision, message).at(module.place(range)))
    };
    for site in renaming.sites.iter().filter(|site| site.form == Form::Keyword) {
        let [.., AnyNodeRef::ExprCall(call), _, _] = site.module.tree().path_to(site.range)[..] else {
            continue;
        };
        // A function that passes its keywords on would keep this one for itself.
        let keeps_it = |it: &Value<'p>| matches!(it, Value::Function(callee, _) if callee.has_keyword(name));
        if call.arguments.find_keyword(name).is_some()
            || types.of(site.module, &call.func).values().iter().any(keeps_it)
        {
            return taken(site.module, call.range());
        }
    }
    let Some(function) = collecting_function(renaming) else { return Ok(()) };
    let module = function.module;
    let mut keys = word_ranges(module.text(function.node), name).map(|word| word + function.node.start());
    let is_key = |word: &TextRange| matches!(module.tree().path_to(*word).last(), Some(AnyNodeRef::StringLiteral(it)) if &*it.value == name);
    if let Some(key) = keys.find(is_key) {
        return taken(module, key);
    }
    let calls = references::calls(types, function)?.calls;
    let passed = calls.iter().find_map(|call| {
        let is_key = |it: &ast::DictItem| it.key.as_ref().and_then(nodes::string_value) == Some(name);
        let passes_it = |it: &&ast::Keyword| match &it.arg {
            Some(keyword) => keyword == name,
            None => it.value.as_dict_expr().is_some_and(|it| it.iter().any(is_key)),
        };
        Some((call.module, call.node.arguments.keywords.iter().find(passes_it)?))
    });
    passed.map_or(Ok(()), |(module, keyword)| taken(module, keyword.range))
}

/// The function whose parameter is renamed, if it collects other keywords in `**kwargs`.
fn collecting_function<'p>(renaming: &Renaming<'_, 'p>) -> Option<Function<'p>> {
    let variable = renaming.subject.variable()?;
    let binding = variable.bindings().find(|it| it.role == Role::Bind(Binder::Parameter))?;
    Function::around(variable.module, binding.range)
        .filter(|it| it.node.parameters.kwarg.is_some() && it.has_keyword(variable.name()))
}
