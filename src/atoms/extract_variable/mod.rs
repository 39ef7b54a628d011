//! Binds an expression to a new variable, keeping the order and the number of evaluations.

pub(super) mod python;
pub(super) mod typescript;

use super::{Cursor, Offer};
use crate::analysis::Analysed;
use crate::analysis::language::Language;
use crate::plan::{Action, ExtractVariable};
use crate::report::Refusal;
use crate::rewrite::{Context, Selection};
use crate::text::TextRange;

/// The code that the step selects, if its new name can be used.
fn selected<'p, L: Language>(
    cx: &Context<'p, L>,
    step: &ExtractVariable,
) -> Result<(&'p L::Module, TextRange), Refusal> {
    let module = cx.module(&step.target_file)?;
    L::require_usable_name(&step.variable_name)?;
    let selection = Selection {
        start: (step.start_line, Some(step.start_column)),
        end: (step.end_line, Some(step.end_column)),
    };
    Ok((module, cx.selected(module, selection)?))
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
        ..ExtractVariable::default()
    };
    Offer { title, action: Action::ExtractVariable(step) }
}
