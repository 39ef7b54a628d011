//! Adds an import to a file's import block.

mod python;
pub(super) mod typescript;

use super::Context;
use crate::plan::AddImport;
use crate::report::Refusal;

pub(super) fn apply(cx: &mut Context<'_>, step: &AddImport) -> Result<(), Refusal> {
    python::add(cx, cx.module(&step.target_file)?, step)
}
