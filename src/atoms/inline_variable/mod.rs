//! Replaces each read of a variable with its value and removes the variable.

mod exit;
mod python;
mod removal;
pub(super) mod typescript;

use super::{Context, Cursor, Offer};
use crate::analysis::Analysed;
use crate::plan::{Action, InlineVariable};
use crate::report::Refusal;
use crate::text::TextRange;

pub(super) fn apply(cx: &mut Context<'_>, step: &InlineVariable) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    let subject = cx.subject(module, &step.variable_name, step.line, step.column)?;
    python::inline(cx, &subject, &step.variable_name)
}

pub(super) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    python::inlinable_at(cursor.module, cursor.range).map(|name| offer(cursor, name)).into_iter().collect()
}

fn offer(cursor: &Cursor<'_, impl Analysed>, name: TextRange) -> Offer {
    let (variable_name, (line, column)) =
        (cursor.module.source()[name].to_owned(), cursor.line_and_column(name.start()));
    let title = format!("Inline variable `{variable_name}`");
    let step =
        InlineVariable { target_file: cursor.file(), variable_name, line: Some(line), column: Some(column) };
    Offer { title, action: Action::InlineVariable(step) }
}
