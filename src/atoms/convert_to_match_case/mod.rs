//! Turns a chain of `if`s that tests one value into a `match` or a `switch`.

pub(super) mod python;
pub(super) mod typescript;

use super::{Cursor, Offer, Selection};
use crate::analysis::Analysed;
use crate::plan::{Action, ConvertToMatchCase};
use crate::text::TextRange;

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
