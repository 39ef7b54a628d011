//! Binds an expression to a new variable, keeping the order and the number of evaluations.

mod python;

use super::{Context, Cursor, Offer, Selection, require_usable_name};
use crate::plan::{Action, ExtractVariable};
use crate::report::Refusal;

pub(super) fn apply(cx: &mut Context<'_>, step: &ExtractVariable) -> Result<(), Refusal> {
    require_usable_name(&step.variable_name)?;
    let module = cx.module(&step.target_file)?;
    let (start, end) = ((step.start_line, Some(step.start_column)), (step.end_line, Some(step.end_column)));
    let range = cx.selected(module, Selection { start, end })?;
    python::extract(cx, module, range, &step.variable_name)
}

pub(super) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let Some((range, variable_name)) = python::proposal(cursor.module, cursor.range) else {
        return Vec::new();
    };
    let ((start_line, start_column), (end_line, end_column)) =
        (cursor.line_and_column(range.start()), cursor.line_and_column(range.end()));
    let title = format!("Extract variable `{variable_name}`");
    let step = ExtractVariable {
        target_file: cursor.file(),
        variable_name,
        start_line,
        start_column,
        end_line,
        end_column,
    };
    vec![Offer { title, action: Action::ExtractVariable(step) }]
}
