//! Turns a chain of `if`s that tests one value into a `match` or a `switch`.

mod python;
pub(super) mod typescript;

use super::{Context, Cursor, Offer, Selection};
use crate::analysis::Analysed;
use crate::plan::{Action, ConvertToMatchCase};
use crate::report::Refusal;
use crate::text::TextRange;

pub(super) fn apply(cx: &mut Context<'_>, step: &ConvertToMatchCase) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    let range = cx.selected(module, selection(step))?;
    python::convert(cx, module, range)
}

pub(super) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    python::chain_at(cursor.module, cursor.range)
        .map(|chain| offer(cursor, chain, "match"))
        .into_iter()
        .collect()
}

fn selection(step: &ConvertToMatchCase) -> Selection {
    Selection { start: (step.start_line, None), end: (step.end_line, None) }
}

fn offer(cursor: &Cursor<'_, impl Analysed>, chain: TextRange, keyword: &str) -> Offer {
    let step = ConvertToMatchCase {
        target_file: cursor.file(),
        start_line: cursor.line_and_column(chain.start()).0,
        end_line: cursor.line_and_column(chain.end()).0,
    };
    Offer { title: format!("Convert to `{keyword}`"), action: Action::ConvertToMatchCase(step) }
}
