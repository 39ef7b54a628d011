//! Code that uses a module's namespace as a whole, and so a global without spelling it as a name.

use ruff_python_ast::{AnyNodeRef, Expr, Operator};

use super::mention::{Mention, mentions};
use super::reflection::Lookup;
use super::strings::{Owner, opens_field};
use super::{Form, References, is_listed};
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Role, ScopeId};
use crate::python::types::Types;
use crate::report::Grade;
use crate::text::{Ranged, TextRange, word_ranges};

/// `"{name}".format(**globals())` and `"%(name)s" % globals()`.
pub(super) fn add_format_fields<'p>(variable: Variable<'p>, found: &mut References<'p>) {
    let module = variable.module;
    if module.scopes.symbol_in(ScopeId::MODULE, "globals").is_none() {
        return;
    }
    for (word, mention) in mentions(module, variable.name()) {
        if opens_field(module, word)
            && matches!(mention, Mention::Quoted(_))
            && !module.scopes.is_in_docstring(word)
        {
            let grade = match is_filled_from_globals(module, word) {
                true => Grade::Resolved,
                false => Grade::Uncertain("this field may be filled from `globals()`".to_owned()),
            };
            found.add(module, word, Form::String, grade);
        }
    }
}

/// `name = wrap(other.name)` in a module whose names are listed, as a check that two modules agree does.
/// `namesake` is the symbol itself, or another global that is made from it.
pub(super) fn add_mirror<'p>(types: &Types<'p>, namesake: Variable<'p>, found: &mut References<'p>) {
    let module = namesake.module;
    for binding in namesake.bindings().filter(|it| it.role == Role::Bind(Binder::Assignment)) {
        let mut statements = module.scopes.statements.iter();
        let Some(&statement) = statements.find(|it| it.start() == binding.start()) else { continue };
        let mut words = word_ranges(module.text(statement), namesake.name()).map(|it| it + statement.start());
        let original = words.find(|&it| matches!(Mention::at(module, it), Mention::Attribute(..)));
        if original.is_some_and(|it| found.has(module, it) != found.has(module, binding.range))
            && is_listed(types, module)
        {
            let reason = "this repeats another module's name, and some code lists the names of this one";
            found.doubt(module, statement, Form::Indirect, reason);
        }
    }
}

/// Whether `globals()` only fills a template that is written out, whose fields are judged for themselves.
pub(super) fn fills_literal(lookup: &Lookup<'_>) -> bool {
    let mut around =
        lookup.module.tree().path_to(lookup.range).into_iter().rev().filter(|it| it.is_expression()).skip(2);
    lookup.lists_all()
        && match around.next() {
            Some(AnyNodeRef::ExprBinOp(it)) => it.left.is_string_literal_expr(),
            Some(AnyNodeRef::ExprCall(call)) => {
                call.func.as_attribute_expr().is_some_and(|it| it.value.is_string_literal_expr())
            }
            _ => false,
        }
}

fn is_filled_from_globals(module: &Module, field: TextRange) -> bool {
    let is_globals = |it: &Expr| matches!(Owner::of_namespace(it), Some(Owner::ThisModule));
    match module.tree().path_to(field)[..] {
        [.., AnyNodeRef::ExprBinOp(it), _, _] => it.op == Operator::Mod && is_globals(&it.right),
        [.., AnyNodeRef::ExprCall(call), AnyNodeRef::ExprAttribute(_), _, _] => {
            !call.arguments.is_empty() && call.arguments.iter_source_order().all(|it| is_globals(it.value()))
        }
        _ => false,
    }
}
