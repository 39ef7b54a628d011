//! Swaps one callee for another in a file. Arguments and layout stay, and so do the imports.

mod python;

use super::Context;
use crate::analysis::Rebinding;
use crate::plan::ReplaceCall;
use crate::report::{Code, Refusal};

pub(super) fn apply(cx: &mut Context<'_>, step: &ReplaceCall) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    let edits = python::edits(cx, module, step)?;
    if edits.is_empty() {
        let message = format!(
            "{} has no call of `{}` to replace; spell the callee as the file does",
            module.path(),
            step.old_call
        );
        return Err(Refusal::new(Code::SymbolNotFound, message));
    }
    for (range, text) in edits {
        cx.draft.change.replace(&module.source, range, text);
        cx.declare(Rebinding::Deliberate { file: module.path().clone(), range });
    }
    Ok(())
}
