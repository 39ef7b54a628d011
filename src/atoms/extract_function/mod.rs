//! Turns statements, or an expression, into a function and a call of it.
//!
//! Variables go in as arguments and come back as results wherever a copy cannot be told from the original.
//! The others stay shared, and then the new function stands where it can see them.

mod passage;
mod python;
mod relay;
pub(super) mod typescript;

use super::{Context, Cursor, Offer, Selection, require_usable_name};
use crate::analysis::Analysed;
use crate::plan::{Action, ExtractFunction};
use crate::report::Refusal;

pub(super) fn apply(cx: &mut Context<'_>, step: &ExtractFunction) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    require_usable_name(&step.function_name)?;
    let range = cx.selected(module, selection(step))?;
    python::extract(cx, module, range, &step.function_name)
}

pub(super) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    python::proposal(cursor).map(|(title, name)| offer(cursor, title, name)).into_iter().collect()
}

fn selection(step: &ExtractFunction) -> Selection {
    Selection { start: (step.start_line, step.start_column), end: (step.end_line, step.end_column) }
}

fn offer(cursor: &Cursor<'_, impl Analysed>, title: &str, function_name: String) -> Offer {
    let (start_line, start_column) = cursor.line_and_column(cursor.range.start());
    let (end_line, end_column) = cursor.line_and_column(cursor.range.end());
    let step = ExtractFunction {
        target_file: cursor.file(),
        function_name,
        start_line,
        end_line,
        start_column: Some(start_column),
        end_column: Some(end_column),
    };
    Offer { title: title.to_owned(), action: Action::ExtractFunction(step) }
}
