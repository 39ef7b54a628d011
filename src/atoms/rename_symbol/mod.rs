//! Renames a symbol, with every reference in the project.

mod python;
pub(super) mod typescript;

use super::{Context, require_usable_name};
use crate::plan::RenameSymbol;
use crate::report::Refusal;

pub(super) fn apply(cx: &mut Context<'_>, step: &RenameSymbol) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    let subject = cx.subject(module, &step.old_name, step.line, step.column)?;
    require_usable_name(&step.new_name)?;
    python::rename(cx, subject, &step.new_name)
}
