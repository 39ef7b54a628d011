//! Adds, removes and reorders the parameters of a function. Its overrides and its calls follow.

mod python;
pub(super) mod typescript;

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
    offers_for(
        &cursor.file(),
        cursor.module.text(function),
        cursor.line_and_column(function.start()),
        variants,
    )
}

/// A title for the menu, and the parameters that remain.
type Variant = (String, Vec<String>);

fn offers_for(file: &str, function: &str, (line, column): (u32, u32), variants: Vec<Variant>) -> Vec<Offer> {
    let offer = |(title, names): Variant| {
        let step = ChangeSignature {
            target_file: file.to_owned(),
            function_name: function.to_owned(),
            parameters: names.into_iter().map(|name| Parameter { name, ..Parameter::default() }).collect(),
            line: Some(line),
            column: Some(column),
        };
        Offer { title, action: Action::ChangeSignature(step) }
    };
    variants.into_iter().map(offer).collect()
}
