//! Adds, removes and reorders the parameters of a function. Its overrides and its calls follow.

pub(super) mod python;
pub(super) mod typescript;
mod values;

use super::{Cursor, Offer};
use crate::analysis::Analysed;
use crate::plan::{Action, ChangeSignature, Parameter};
use crate::text::TextRange;

/// Stands for the value, the default or the type of a new parameter that a step works out, where a plan would give it.
pub(super) const SUPPLIED: &str = "\0";

/// A title for the menu, and the parameters that remain.
type Variant = (String, Vec<String>);

fn offers_for(cursor: &Cursor<'_, impl Analysed>, name: TextRange, variants: Vec<Variant>) -> Vec<Offer> {
    let (line, column) = cursor.line_and_column(name.start());
    let offer = |(title, names): Variant| {
        let step = ChangeSignature {
            target_file: cursor.file(),
            function_name: cursor.module.source()[name].to_owned(),
            parameters: names.into_iter().map(|name| Parameter { name, ..Parameter::default() }).collect(),
            line: Some(line),
            column: Some(column),
        };
        Offer { title, action: Action::ChangeSignature(step) }
    };
    variants.into_iter().map(offer).collect()
}
