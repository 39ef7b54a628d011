//! Makes a method or a nested function a top-level function, which is handed what it could reach before.

pub(super) mod python;
pub(super) mod typescript;

use crate::analysis::Analysed;
use crate::atoms::{Cursor, Offer};
use crate::plan::{Action, MethodToFunction};
use crate::report::{Code, Place, Refusal};
use crate::text::TextRange;

fn offer(cursor: &Cursor<'_, impl Analysed>, name: TextRange) -> Offer {
    let (function_name, (line, column)) =
        (cursor.module.source()[name].to_owned(), cursor.line_and_column(name.start()));
    let title = format!("Make `{function_name}` a top-level function");
    let step = MethodToFunction {
        target_file: cursor.file(),
        function_name,
        line: Some(line),
        column: Some(column),
        ..MethodToFunction::default()
    };
    Offer { title, action: Action::MethodToFunction(step) }
}

fn hidden(name: &str, at: Place) -> Refusal {
    Refusal::new(
        Code::NameCapture,
        format!("`{name}` means something else here; give the function a new name"),
    )
    .at(at)
}
