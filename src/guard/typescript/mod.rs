//! The guards for a step on TypeScript: syntax, bindings, scope and the order of loading.

mod binding;
mod impact;
mod scope;

use rayon::prelude::*;

pub(super) use binding::due;

use super::{PendingNames, Step};
use crate::analysis::Rebinding;
use crate::atoms::Past;
use crate::plan::Action;
use crate::report::{Code, Place, Refusal};
use crate::text::{AppliedFile, Provenance, Source, TextRange};
use crate::typescript::imports::cycles;
use crate::typescript::{Module, Program};

/// A file that exists after the step, with what it was before.
#[derive(Clone, Copy)]
struct Revision<'p> {
    /// `None` for a created file.
    former: Option<&'p Module>,
    module: &'p Module,
    /// `None` if the step left the file alone.
    edits: Option<&'p AppliedFile>,
}

/// Answers with the names that are pending after the step.
pub(crate) fn check(
    step: &Step<'_, Program>,
    past: &Past,
    rebindings: &[Rebinding],
    pending: &PendingNames,
) -> Result<PendingNames, Refusal> {
    let changed = revisions(step);
    changed.iter().try_for_each(require_parsing)?;
    let pending = binding::check(step, &changed, rebindings, pending)?;
    changed.iter().try_for_each(require_no_new_fault)?;
    scope::check(step, &changed, past)?;
    match step.instruction.action {
        // Their specifiers lead to the same files as before, which the binding guard has seen to.
        Action::RenameSymbol(_) | Action::MoveFile(_) => {}
        // These are meant to load other things, or at another time.
        Action::AddImport(_) | Action::RemoveImport(_)
            if !changed.iter().any(|it| it.loads_otherwise(step)) => {}
        Action::AddImport(_) | Action::RemoveImport(_) | Action::ReplaceCall(_) => {
            cycles::require_no_early_read(step.before, step.after, step.change)?;
        }
        _ if changed.iter().any(|it| it.loads_otherwise(step))
            || matches!(step.instruction.action, Action::MoveSymbol(_)) =>
        {
            cycles::require_no_early_read(step.before, step.after, step.change)?;
            cycles::require_same_effects(step.before, step.after, step.change)?;
        }
        _ => {}
    }
    Ok(pending)
}

fn revisions<'p>(step: &Step<'p, Program>) -> Vec<Revision<'p>> {
    let module = |program: &'p Program, source: &Source| {
        source.path.is_typescript().then(|| program.module_for(&source.path, |_| false).ok())?
    };
    let revisions = step.change.files.par_iter().filter_map(|file| {
        let former = file.before.as_deref().and_then(|it| module(step.before, it));
        Some(Revision { former, module: module(step.after, file.after.as_ref()?)?, edits: Some(file) })
    });
    revisions.collect()
}

fn require_parsing(revision: &Revision<'_>) -> Result<(), Refusal> {
    let (known, damage) =
        (revision.former.map_or(0, |it| it.scopes.damage.len()), &revision.module.scopes.damage);
    let is_old = |range: TextRange| {
        let was = revision.former.zip(revision.edits.map(|it| it.provenance(range.start())));
        matches!(was, Some((former, Provenance::Kept(at))) if former.scopes.damage_at(TextRange::empty(at)).is_some())
    };
    match damage.iter().find(|it| !is_old(it.range)).or(damage.get(known)) {
        Some(new) => Err(revision.broken(new.error, &new.message)),
        None => Ok(()),
    }
}

fn require_no_new_fault(revision: &Revision<'_>) -> Result<(), Refusal> {
    let (known, faults) =
        (revision.former.map_or(&[][..], |it| &it.scopes.faults), &revision.module.scopes.faults);
    let new = faults.iter().find(|it| known.iter().all(|old| old.message != it.message)).or(faults.last());
    match new.filter(|_| faults.len() > known.len()) {
        Some(fault)
            if fault.message.contains("already been declared") || fault.message.starts_with("Duplicate") =>
        {
            let message = format!("{}; choose another name", fault.message.trim_end_matches('.'));
            Err(Refusal::new(Code::NameCollision, message).at(revision.place(fault.range)))
        }
        Some(fault) => Err(revision.broken(fault.range, &fault.message)),
        None => Ok(()),
    }
}

impl Revision<'_> {
    /// The place to show for `range`, which is in the text afterwards: its old self, or what it replaces.
    fn place(&self, range: TextRange) -> Place {
        let (Some(former), Some(edits)) = (self.former, self.edits) else { return self.module.place(range) };
        former.place(match edits.provenance(range.start()) {
            Provenance::Kept(at) => {
                former.scopes.occurrence_at(at).map_or(TextRange::empty(at), |it| it.range)
            }
            _ => edits.replaced_at(range.start()),
        })
    }

    fn broken(&self, range: TextRange, why: &str) -> Refusal {
        let line = self.module.source.line_text(range.start()).trim();
        let message = format!("the result would not compile ({why}): `{line}`; please report this");
        Refusal::new(Code::Internal, message).at(self.place(range))
    }

    /// Whether the file loads other modules of the project than it did.
    fn loads_otherwise(&self, step: &Step<'_, Program>) -> bool {
        let loaded = |program: &Program, module: &Module| {
            let requests = program.loading_requests(module).into_iter();
            let paths = requests.filter_map(|it| Some(program.locate(module.path(), &it.specifier)?.path));
            paths.filter(|it| it.is_in_project()).collect::<Vec<_>>()
        };
        self.former.is_none_or(|it| loaded(step.before, it) != loaded(step.after, self.module))
    }
}
