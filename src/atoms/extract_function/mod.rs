//! Turns statements, or an expression, into a function and a call of it.
//!
//! Variables go in as arguments and come back as results wherever a copy cannot be told from the original.
//! The others stay shared, and then the new function stands where it can see them.

pub(super) mod python;
mod relay;
mod transfer;
pub(super) mod typescript;

use super::{Cursor, Offer};
use crate::analysis::Analysed;
use crate::analysis::language::Language;
use crate::plan::{Action, ExtractFunction};
use crate::report::Refusal;
use crate::rewrite::{Context, Selection};
use crate::text::TextRange;

/// The code that the step selects, if its new name can be used.
fn selected<'p, L: Language>(
    cx: &Context<'p, L>,
    step: &ExtractFunction,
) -> Result<(&'p L::Module, TextRange), Refusal> {
    let module = cx.module(&step.target_file)?;
    L::require_usable_name(&step.function_name)?;
    let selection =
        Selection { start: (step.start_line, step.start_column), end: (step.end_line, step.end_column) };
    Ok((module, cx.selected(module, selection)?))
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
        duplicates: false,
    };
    Offer { title: title.to_owned(), action: Action::ExtractFunction(step) }
}

/// Tells of equal code that stays as it is.
pub(super) fn warn_of_repeats<L: Language>(cx: &mut Context<'_, L>, count: usize) {
    if count > 0 {
        let places = crate::text::counted(count, "other place");
        cx.warn(format!("the same code stands in {places}; {}", crate::report::Remedy::REPLACE_DUPLICATES));
    }
}
