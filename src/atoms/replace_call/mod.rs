//! Swaps one callee for another in a file. Arguments and layout stay, and so do the imports.

mod python;
pub(super) mod typescript;

use super::Context;
use crate::analysis::Rebinding;
use crate::plan::ReplaceCall;
use crate::report::{Code, Refusal};
use crate::text::FilePath;

pub(super) fn apply(cx: &mut Context<'_>, step: &ReplaceCall) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    let edits = python::edits(cx, module, step)?;
    if edits.is_empty() {
        return Err(no_call(module.path(), step));
    }
    for (range, text) in edits {
        cx.draft.change.replace(&module.source, range, text);
        cx.declare(Rebinding::Deliberate { file: module.path().clone(), range });
    }
    Ok(())
}

fn no_call(path: &FilePath, step: &ReplaceCall) -> Refusal {
    let message =
        format!("{path} has no call of `{}` to replace; spell the callee as the file does", step.old_call);
    Refusal::new(Code::SymbolNotFound, message)
}
