//! Makes an expression a parameter: a change of signature in which each call passes the expression.
//!
//! It is then evaluated before the function starts, so it must have there the value and the effects that it had in place.

pub(super) mod python;
pub(super) mod typescript;

use crate::analysis::Analysed;
use crate::analysis::language::{Language, require_intact};
use crate::atoms::{Cursor, Offer};
use crate::plan::{Action, IntroduceParameter};
use crate::report::{Code, Place, Refusal};
use crate::rewrite::{Context, Selection};
use crate::text::TextRange;

fn selected<'p, L: Language>(
    cx: &Context<'p, L>,
    step: &IntroduceParameter,
) -> Result<(&'p L::Module, TextRange), Refusal> {
    let module = cx.module(&step.target_file)?;
    L::require_usable_name(&step.parameter_name)?;
    let range = cx.selected(
        module,
        Selection { start: (step.start_line, step.start_column), end: (step.end_line, step.end_column) },
    )?;
    require_intact(module, range).map(|()| (module, range))
}

fn no_value(place: Place) -> Refusal {
    Refusal::new(
        Code::InvalidSelection,
        "the selection is not one whole expression in the body of a named function; select one",
    )
    .at(place)
}

fn unrepeatable(name: &str, call: Place) -> Refusal {
    let message = format!(
        "the expression reads `{name}`, and what this call passes for that cannot be written twice; give it a variable first"
    );
    Refusal::new(Code::RepeatedEffect, message).at(call)
}

fn offer(cursor: &Cursor<'_, impl Analysed>, parameter_name: String) -> Offer {
    let (start_line, end_line, start_column, end_column) = cursor.bounds();
    let step = IntroduceParameter {
        target_file: cursor.file(),
        parameter_name,
        start_line,
        end_line,
        start_column,
        end_column,
        as_default: false,
    };
    Offer { title: "Introduce parameter".to_owned(), action: Action::IntroduceParameter(step) }
}
