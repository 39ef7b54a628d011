//! Drops one imported name, or every import of a module.

mod python;
pub(super) mod typescript;

use super::Context;
use crate::plan::RemoveImport;
use crate::report::Refusal;

pub(super) fn apply(cx: &mut Context<'_>, step: &RemoveImport) -> Result<(), Refusal> {
    python::remove(cx, cx.module(&step.target_file)?, step)
}
