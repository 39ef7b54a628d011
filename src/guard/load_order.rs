//! Refuses a step after which importing some module reads a name before it is bound.

use super::Step;
use super::pending::{Lack, PendingName};
use crate::analysis::Rebinding;
use crate::python::imports::{Spec, load_order, paths};
use crate::python::{Module, Program};
use crate::report::Refusal;
use crate::text::AppliedFile;

pub(super) fn check(step: &Step<'_>, rebindings: &[Rebinding]) -> Result<(), Refusal> {
    let moves = |it: &Rebinding| matches!(it, Rebinding::TopLevel { file, new_file, .. } if file != new_file);
    if !rebindings.iter().any(moves) && !step.change.files.iter().any(|file| loads_differently(step, file)) {
        return Ok(());
    }
    let advice = "break the cycle first, by importing inside the function that needs the name";
    load_order::new_fault(step.before, step.after, step.change)
        .map_or(Ok(()), |fault| Err(fault.refusal(advice)))
}

/// `package.module.name` needs an import of the module, which a later step may add.
pub(super) fn pending_import(step: &Step<'_>) -> Option<PendingName> {
    let (owner, _) = step.allowed().new_callee?.rsplit_once('.').filter(|it| it.0.contains('.'))?;
    let file = step.change.files.first()?.after.as_ref()?.path.clone();
    let did_work = load_order::unloaded_use(step.before, step.before.module(&file).ok()?, owner).is_some();
    (!did_work).then(|| PendingName {
        step: step.instruction.id.clone(),
        file,
        name: owner.to_owned(),
        lack: Lack::Loading,
    })
}

fn loads_differently(step: &Step<'_>, file: &AppliedFile) -> bool {
    let (Some(before), Some(after)) = (&file.before, &file.after) else { return true };
    if before.path != after.path {
        return true;
    }
    if !load_order::is_run(&after.path) || file.replaced.iter().all(|&(old, new)| file.swaps_word(old, new)) {
        return false;
    }
    let (Ok(before), Ok(after)) = (step.before.module(&before.path), step.after.module(&after.path)) else {
        return false;
    };
    project_imports(step.before, before).ne(project_imports(step.after, after))
}

/// Each with whether only the type checker sees it.
fn project_imports<'p>(program: &'p Program, module: &'p Module) -> impl Iterator<Item = (Spec, bool)> {
    let imports =
        module.scopes.imports.iter().filter(move |it| paths::loaded_file(program, module, it).is_some());
    imports.map(|it| (Spec::of(module, it), it.for_types_only))
}
