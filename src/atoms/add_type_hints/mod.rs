//! Adds the return types that are certain.

pub(super) mod python;
pub(super) mod typescript;

use super::Offer;
use crate::plan::{Action, AddTypeHints};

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
