//! What the frameworks that have a model make of a project's code.
//!
//! Invariant: what is not recognised here stays a question. This only adds references, and settles those doubts that
//! it can answer. Not here: pins and migrations, which `rewrite` writes.

pub(crate) mod declarations;
pub(crate) mod django;
mod fields;
pub(crate) mod files;
mod lineage;
mod listing;
pub(crate) mod mapped;
mod names;
pub(crate) mod requests;
pub(crate) mod schemas;
mod sightings;
mod strings;
pub(crate) mod templates;
mod variables;
pub(crate) mod wire;

pub(crate) use fields::{ClassVariable, UNPACKED_KEY, refine_member};
pub(crate) use lineage::Lineage;
pub(crate) use listing::outside_names;
pub(crate) use names::{Aspect, call_model, decorator_model, member_model, model_of, named_model};
pub(crate) use sightings::Sighting;
pub(crate) use strings::{is_module_name, may_name_member};
pub(crate) use variables::refine_variable;

use ruff_python_ast::{self as ast, AnyNodeRef};

use super::syntax::nodes;
use super::{Module, Program};
use crate::text::{Ranged, TextRange};
use crate::workspace::FileKind;

/// Whether some Python file of the project has one of the words.
pub(crate) fn uses(program: &Program, words: &[&str]) -> bool {
    !program.snapshot.files_mentioning(FileKind::Python, words).is_empty()
}

/// The innermost call that has `range` in its arguments, within one statement.
pub(crate) fn call_around(module: &Module, range: TextRange) -> Option<&ast::ExprCall> {
    let around = module.tree().path_to(range).into_iter().rev().take_while(|node| !node.is_statement());
    around.filter_map(AnyNodeRef::expr_call).find(|call| call.arguments.range().contains_range(range))
}

/// The plain string that holds `range`: the range between its quotes.
pub(crate) fn string_around(module: &Module, range: TextRange) -> Option<TextRange> {
    let string = module.tree().path_to(range).into_iter().rev().find_map(AnyNodeRef::expr_string_literal)?;
    nodes::plain_content(string).filter(|_| !module.scopes.is_in_docstring(range))
}

/// The value of a keyword, if that is a string.
pub(crate) fn keyword_text<'a>(call: &'a ast::ExprCall, keyword: &str) -> Option<&'a str> {
    nodes::string_value(&call.arguments.find_keyword(keyword)?.value)
}

pub(crate) fn calls_in<'a>(code: impl Into<AnyNodeRef<'a>>) -> Vec<&'a ast::ExprCall> {
    let mut calls = Vec::new();
    nodes::walk(code, &mut |node| {
        calls.extend(node.expr_call());
        true
    });
    calls
}
