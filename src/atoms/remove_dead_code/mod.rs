//! Deletes a function or class that nothing in the project can reach.

pub(super) mod python;
pub(super) mod typescript;

use super::{Cursor, Offer};
use crate::analysis::Analysed;
use crate::plan::{Action, RemoveDeadCode};
use crate::text::TextRange;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Function,
    Class,
}

fn named(step: &RemoveDeadCode) -> (Kind, &str) {
    match &step.function_name {
        Some(name) => (Kind::Function, name),
        None => (Kind::Class, step.class_name.as_deref().unwrap_or_default()),
    }
}

fn offer(cursor: &Cursor<'_, impl Analysed>, kind: Kind, range: TextRange) -> Offer {
    let (name, (line, column)) = (&cursor.module.source()[range], cursor.line_and_column(range.start()));
    let step = RemoveDeadCode {
        target_file: cursor.file(),
        function_name: (kind == Kind::Function).then(|| name.to_owned()),
        class_name: (kind == Kind::Class).then(|| name.to_owned()),
        line: Some(line),
        column: Some(column),
    };
    Offer { title: format!("Remove `{name}` if nothing uses it"), action: Action::RemoveDeadCode(step) }
}
