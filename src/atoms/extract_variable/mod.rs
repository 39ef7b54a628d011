//! Binds an expression to a new variable, keeping the order and the number of evaluations.

mod python;
pub(super) mod typescript;

use super::{Context, Cursor, Offer, Selection, require_usable_name};
use crate::analysis::Analysed;
use crate::plan::{Action, ExtractVariable};
use crate::report::Refusal;
use crate::text::TextRange;

pub(super) fn apply(cx: &mut Context<'_>, step: &ExtractVariable) -> Result<(), Refusal> {
    require_usable_name(&step.variable_name)?;
    let module = cx.module(&step.target_file)?;
    let range = cx.selected(module, selection(step))?;
    python::extract(cx, module, range, &step.variable_name)
}

pub(super) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let proposal = python::proposal(cursor.module, cursor.range);
    proposal.map(|(range, name)| offer(cursor, range, name)).into_iter().collect()
}

fn selection(step: &ExtractVariable) -> Selection {
    Selection {
        start: (step.start_line, Some(step.start_column)),
        end: (step.end_line, Some(step.end_column)),
    }
}

fn offer(cursor: &Cursor<'_, impl Analysed>, range: TextRange, variable_name: String) -> Offer {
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
    Offer { title, action: Action::ExtractVariable(step) }
}
