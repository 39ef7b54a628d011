//! Replaces each read of a variable with its value and removes the variable.

pub(super) mod python;

pub(super) mod typescript;

use super::{Cursor, Offer};
use crate::analysis::Analysed;
use crate::plan::{Action, InlineVariable};
use crate::report::{Code, Place, Refusal};
use crate::text::TextRange;

fn offer(cursor: &Cursor<'_, impl Analysed>, name: TextRange) -> Offer {
    let (variable_name, (line, column)) =
        (cursor.module.source()[name].to_owned(), cursor.line_and_column(name.start()));
    let title = format!("Inline variable `{variable_name}`");
    let step = InlineVariable {
        target_file: cursor.file(),
        variable_name,
        line: Some(line),
        column: Some(column),
        only_this_use: false,
    };
    Offer { title, action: Action::InlineVariable(step) }
}

fn no_read(step: &InlineVariable, place: Place) -> Refusal {
    Refusal::new(
        Code::InvalidSelection,
        format!("there is no read of `{}` here; point at one", step.variable_name),
    )
    .at(place)
}
