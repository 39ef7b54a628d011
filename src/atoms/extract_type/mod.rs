//! Gives a name to a type that is written out.

pub(super) mod python;
pub(super) mod typescript;

use crate::analysis::Analysed;
use crate::analysis::language::{Language, require_intact};
use crate::atoms::{Cursor, Offer};
use crate::plan::{Action, ExtractType};
use crate::report::{Code, Place, Refusal};
use crate::rewrite::{Context, Selection};
use crate::text::{TextRange, unused_name};

fn selected<'p, L: Language>(
    cx: &Context<'p, L>,
    step: &ExtractType,
) -> Result<(&'p L::Module, TextRange), Refusal> {
    let module = cx.module(&step.target_file)?;
    L::require_usable_name(&step.type_name)?;
    let range = cx.selected(
        module,
        Selection { start: (step.start_line, step.start_column), end: (step.end_line, step.end_column) },
    )?;
    require_intact(module, range).map(|()| (module, range))
}

fn no_type(place: Place) -> Refusal {
    Refusal::new(Code::InvalidSelection, "the selection is not one whole type; select all of one").at(place)
}

fn offer(cursor: &Cursor<'_, impl Analysed>) -> Offer {
    let ((start_line, end_line, start_column, end_column), type_name) =
        (cursor.bounds(), unused_name("NewAlias", cursor.module.source().text()));
    let step =
        ExtractType { target_file: cursor.file(), type_name, start_line, end_line, start_column, end_column };
    Offer { title: "Extract type".to_owned(), action: Action::ExtractType(step) }
}
