//! Swaps one callee for another in a file. Arguments and layout stay, and so do the imports.

pub(super) mod python;
pub(super) mod typescript;

use crate::plan::ReplaceCall;
use crate::report::{Code, Refusal};
use crate::text::FilePath;

fn no_call(path: &FilePath, step: &ReplaceCall) -> Refusal {
    let message =
        format!("{path} has no call of `{}` to replace; spell the callee as the file does", step.old_call);
    Refusal::new(Code::SymbolNotFound, message)
}
