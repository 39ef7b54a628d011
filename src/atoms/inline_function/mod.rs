//! Replaces the calls of a function with its body, and removes the function.

pub(super) mod python;
pub(super) mod typescript;

use super::{Cursor, Offer};
use crate::analysis::Analysed;
use crate::plan::{Action, InlineFunction};
use crate::report::{Code, Refusal};
use crate::text::TextRange;

fn missing_line() -> Refusal {
    Refusal::new(Code::InvalidSelection, "`only_this_call` needs the `line` of the call; add it")
}

fn offers_at(cursor: &Cursor<'_, impl Analysed>, name: TextRange, is_call: bool) -> Vec<Offer> {
    let (function_name, (line, column)) =
        (&cursor.module.source()[name], cursor.line_and_column(name.start()));
    let offer = |title: String, only_this_call| {
        let step = InlineFunction {
            target_file: cursor.file(),
            function_name: function_name.to_owned(),
            line: Some(line),
            column: Some(column),
            only_this_call,
            keep_definition: false,
        };
        Offer { title, action: Action::InlineFunction(step) }
    };
    let this_call = is_call.then(|| offer("Inline this call".to_owned(), true));
    [offer(format!("Inline function `{function_name}`"), false)].into_iter().chain(this_call).collect()
}
