//! Adds, removes and reorders the parameters of a function. Its overrides and its calls follow.

mod python;

use super::{Context, Cursor, Offer};
use crate::plan::{Action, ChangeSignature, Parameter};
use crate::report::Refusal;

pub(super) fn apply(cx: &mut Context<'_>, step: &ChangeSignature) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    let subject = cx.subject(module, &step.function_name, step.line, step.column)?;
    python::change(cx, &subject, step)
}

pub(super) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let Some((function, variants)) = python::variants_at(cursor.module, cursor.range) else {
        return Vec::new();
    };
    let (line, column) = cursor.line_and_column(function.start());
    let offer = |(title, names): (String, Vec<String>)| {
        let step = ChangeSignature {
            target_file: cursor.file(),
            function_name: cursor.module.text(function).to_owned(),
            parameters: names.into_iter().map(|name| Parameter { name, ..Parameter::default() }).collect(),
            line: Some(line),
            column: Some(column),
        };
        Offer { title, action: Action::ChangeSignature(step) }
    };
    variants.into_iter().map(offer).collect()
}
