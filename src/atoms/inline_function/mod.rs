//! Replaces the calls of a function with its body, and removes the function.

mod python;
pub(super) mod typescript;

use super::{Context, Cursor, Offer};
use crate::analysis::Analysed;
use crate::plan::{Action, InlineFunction};
use crate::report::{Code, Refusal};
use crate::text::TextRange;

pub(super) fn apply(cx: &mut Context<'_>, step: &InlineFunction) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    let subject =
        python::behind_alias(cx.program, cx.subject(module, &step.function_name, step.line, step.column)?);
    let at = cx.pointed_at(module, step.line, step.column)?;
    if !step.only_this_call {
        return python::inline_all(cx, &subject, &step.function_name, at.map(|at| (module, at)));
    }
    let at = at.ok_or_else(missing_line)?;
    python::inline_one(cx, &subject, &step.function_name, module, at)
}

pub(super) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let name = python::function_name_at(cursor.module, cursor.range);
    name.map(|(name, is_call)| offers_at(cursor, name, is_call)).unwrap_or_default()
}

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
        };
        Offer { title, action: Action::InlineFunction(step) }
    };
    let this_call = is_call.then(|| offer("Inline this call".to_owned(), true));
    [offer(format!("Inline function `{function_name}`"), false)].into_iter().chain(this_call).collect()
}
