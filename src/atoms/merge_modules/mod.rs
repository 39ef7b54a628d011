//! Puts all of one module into another, and deletes the first.
//!
//! The definitions go as in one `move_symbol`. What is left then only passes names on, so its users can be given the target.

pub(super) mod python;
pub(super) mod typescript;

use crate::analysis::language::Language;
use crate::plan::{MergeModules, MoveSymbol};
use crate::report::{Code, Refusal};
use crate::rewrite::Context;

fn modules<'p, L: Language>(cx: &Context<'p, L>, step: &MergeModules) -> Result<[&'p L::Module; 2], Refusal> {
    let (source, target) = (cx.module(&step.source_file)?, cx.module(&step.target_file)?);
    if std::ptr::eq(source, target) {
        return Err(Refusal::new(Code::NotApplicable, "a module cannot be merged into itself; name another"));
    }
    Ok([source, target])
}

fn as_move(step: &MergeModules, symbol_names: Vec<String>) -> MoveSymbol {
    let (source_file, target_file) = (step.source_file.clone(), step.target_file.clone());
    MoveSymbol { source_file, target_file, symbol_names, outside: step.outside, ..MoveSymbol::default() }
}
