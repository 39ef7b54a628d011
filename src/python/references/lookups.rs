//! Code that may reach a symbol in ways that a search for references does not follow.

use ruff_python_ast::AnyNodeRef;

use super::exposure::is_in_message;
use super::mention::{Mention, call_at};
use super::strings::Quoted;
use crate::python::glance::Glance;
use crate::python::scopes::ScopeId;
use crate::python::types::{SourceClass, Type, Types};
use crate::python::{Module, Program, pytest};
use crate::text::{TextRange, word_ranges};
/// Strings that spell a call of `name`, if the project runs code that it writes as text.
pub(crate) fn generated_calls<'p>(
    program: &'p Program,
    name: &str,
    is_member: bool,
) -> Vec<(&'p Module, TextRange)> {
    let is_call = |text: &str, hit: TextRange| {
        text[hit.end().to_usize()..].starts_with('(')
            && text[..hit.start().to_usize()].ends_with('.') == is_member
    };
    let may_run = |text: &str, hit: TextRange| {
        let is_method = [".", "def "].iter().any(|lead| text[..hit.start().to_usize()].ends_with(lead));
        !is_method && Glance::at(text, hit).may_precede("(")
    };
    let runs_text = |module: &Module| {
        ["exec", "eval"].iter().any(|it| module.scopes.symbol_in(ScopeId::MODULE, it).is_some())
    };
    if !program
        .each_passing(&["exec", "eval"], may_run)
        .filter(|it| !pytest::is_test_file(it.path()))
        .any(runs_text)
    {
        return Vec::new();
    }
    let is_code = |module: &Module, hit: TextRange| {
        let path = module.tree().path_to(hit);
        matches!(Mention::at(module, hit), Mention::Quoted(Quoted::Prose | Quoted::Code))
            && !matches!(path[..], [.., AnyNodeRef::StmtExpr(_), _, _])
            && !is_in_message(module, hit)
    };
    let modules =
        program.modules_where(&[name], is_call).into_iter().filter(|it| !pytest::is_test_file(it.path()));
    let hits =
        modules.flat_map(|module| word_ranges(module.source.text(), name).map(move |hit| (module, hit)));
    hits.filter(|&(module, hit)| is_call(module.source.text(), hit) && is_code(module, hit)).collect()
}

/// Each call of `__subclasses__`, with the type of its receiver.
pub(crate) fn subclass_listings<'p>(types: &Types<'p>) -> Vec<(&'p Module, TextRange, Type<'p>)> {
    let mut found = Vec::new();
    for module in types.program.modules_passing(&["__subclasses__"], |_, _| true) {
        for hit in word_ranges(module.source.text(), "__subclasses__") {
            let method = call_at(module, hit).and_then(|it| it.func.as_attribute_expr());
            found.extend(method.map(|it| (module, hit, types.of(module, &it.value))));
        }
    }
    found
}

/// Whether a receiver of this type lists one of `classes`, or a class that leads to it.
pub(crate) fn lists_any<'p>(receiver: &Type<'p>, classes: &[SourceClass<'p>]) -> bool {
    receiver.values().iter().filter_map(|it| it.class()?.source()).any(|it| classes.contains(&it))
}
