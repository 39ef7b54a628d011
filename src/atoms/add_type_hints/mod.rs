//! Adds the return types that are certain.

mod python;
pub(super) mod typescript;

use super::{Context, Cursor, Offer};
use crate::plan::{Action, AddTypeHints};
use crate::report::Refusal;

pub(super) fn apply(cx: &mut Context<'_>, step: &AddTypeHints) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    match &step.function_name {
        Some(name) => {
            let subject = cx.subject(module, name, step.line, step.column)?;
            python::annotate_one(cx, module, &subject)
        }
        None => python::annotate_all(cx, module),
    }
}

pub(super) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let Some(name) = python::unannotated_at(cursor.module, cursor.range) else { return Vec::new() };
    offers_for(cursor.file(), cursor.module.text(name), cursor.line_and_column(name.start()))
}

fn offers_for(target_file: String, function: &str, (line, column): (u32, u32)) -> Vec<Offer> {
    let all = AddTypeHints { target_file, ..AddTypeHints::default() };
    let one = AddTypeHints {
        function_name: Some(function.to_owned()),
        line: Some(line),
        column: Some(column),
        ..all.clone()
    };
    let titled = [
        (format!("Add the return type of `{function}`"), one),
        ("Add the certain return types in this file".to_owned(), all),
    ];
    titled.into_iter().map(|(title, step)| Offer { title, action: Action::AddTypeHints(step) }).collect()
}
