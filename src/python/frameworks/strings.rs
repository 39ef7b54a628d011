//! What a framework may take a string for, where no grammar reads it.

use ruff_python_ast::{self as ast, AnyNodeRef};

use super::{ClassVariable, Lineage, call_around, call_model, mapped, named_model};
use crate::libraries::python::{Grammar, Model};
use crate::python::references::{Family, Mention, Quoted};
use crate::python::syntax::nodes;
use crate::python::types::{Function, Types};
use crate::python::{Module, Program, libraries};
use crate::text::{Ranged, TextRange};

/// The keywords of a model's field whose strings are texts, values or names of other kinds.
const TEXTS: [&str; 9] = [
    "verbose_name",
    "help_text",
    "related_name",
    "related_query_name",
    "db_column",
    "db_table",
    "default",
    "choices",
    "upload_to",
];

/// Whether a string that spells a member of a plain class may get to where the framework takes it for that member.
pub(crate) fn may_name_member<'p>(
    types: &Types<'p>,
    family: &Family<'p>,
    module: &'p Module,
    word: TextRange,
) -> bool {
    let variable = ClassVariable::around(module, word);
    let call = call_around(module, word);
    let is_validated = || {
        let mut around =
            family.heirs.iter().filter(|heir| heir.module == module && heir.node.range.contains_range(word));
        around.any(|&heir| Lineage::of(types, heir).has(Grammar::Schema))
    };
    // The keys that are unpacked into a call are traced from there.
    let (is_key, may_be_name) = match Mention::at(module, word) {
        Mention::Quoted(Quoted::KeyInto(table)) => {
            (true, is_validated() || module.text(table).contains("field"))
        }
        Mention::Quoted(Quoted::KeyOf(_)) => (true, is_validated() || variable.is_some()),
        _ => (false, variable.is_none_or(|variable| variable.name.id != "__tablename__")),
    };
    // The keys of a validation's errors are fields.
    let raises_them = || {
        family.heirs.iter().any(|heir| heir.module == module && heir.node.range.contains_range(word))
            && Function::around(module, word)
                .is_some_and(|method| nodes::names_any(method.node, &["ValidationError"]))
    };
    if is_key && raises_them() {
        return true;
    }
    let Some(call) = call else { return may_be_name };
    match call_model(types, module, call) {
        Some(model) if is_field(model) => {
            keyword_around(call, word).is_some_and(|keyword| !TEXTS.contains(&keyword))
        }
        Some(model) if matches!(model.grammar, Some(Grammar::Request | Grammar::SchemaField)) => {
            keyword_around(call, word).is_some_and(|keyword| model.options.iter().any(|it| it == keyword))
        }
        Some(model) => {
            model.strings || !model.options.is_empty() || !is_key && mapped::is_its_call(types, module, call)
        }
        None if is_key => {
            may_be_name || libraries::is_out_of_sight(types, module, &call.func) && takes_names(call, word)
        }
        None => !nodes::last_name(&call.func)
            .is_some_and(|callee| callee == "print" || callee.starts_with("assert")),
    }
}

/// Whether a library takes the string at the end of `around` for the dotted name of a module.
pub(crate) fn is_module_name(program: &Program, module: &Module, around: &[AnyNodeRef<'_>]) -> bool {
    let loads = || {
        let call = around.iter().rev().find_map(|node| node.expr_call())?;
        let keyword = keyword_around(call, around.last()?.range()).unwrap_or_default();
        Some(named_model(program, module, &call.func)?.loads.iter().any(|argument| argument == keyword))
    };
    loads() == Some(true)
}

fn is_field(model: &Model) -> bool {
    matches!(
        model.grammar,
        Some(Grammar::DjangoField | Grammar::ForeignKey | Grammar::OneToOne | Grammar::ManyToMany)
    )
}

/// A dictionary that a test's client sends is data. Other calls may take its keys for fields.
fn takes_names(call: &ast::ExprCall, word: TextRange) -> bool {
    !matches!(nodes::last_name(&call.func), Some("get" | "post" | "put" | "patch" | "delete" | "request"))
        && keyword_around(call, word).is_some()
}

fn keyword_around(call: &ast::ExprCall, word: TextRange) -> Option<&str> {
    call.arguments.keywords.iter().find(|keyword| keyword.range.contains_range(word))?.arg.as_deref()
}
