//! Turns a chain of `if` and `elif` that tests one value into a `match`.

mod python;

use super::{Context, Cursor, Offer, Selection};
use crate::plan::{Action, ConvertToMatchCase};
use crate::report::Refusal;

pub(super) fn apply(cx: &mut Context<'_>, step: &ConvertToMatchCase) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    let range =
        cx.selected(module, Selection { start: (step.start_line, None), end: (step.end_line, None) })?;
    python::convert(cx, module, range)
}

pub(super) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let offer = python::chain_at(cursor.module, cursor.range).map(|chain| {
        let step = ConvertToMatchCase {
            target_file: cursor.file(),
            start_line: cursor.line_and_column(chain.start()).0,
            end_line: cursor.line_and_column(chain.end()).0,
        };
        Offer { title: "Convert to `match`".to_owned(), action: Action::ConvertToMatchCase(step) }
    });
    offer.into_iter().collect()
}
