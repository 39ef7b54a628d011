//! The guards for a step on TypeScript: syntax, bindings, scope and the order of loading.

mod binding;
mod impact;
mod scope;

pub(super) use binding::due;

use super::allowed::Loading;
use super::revision::{self, Guarded};
use super::{PendingNames, Step};
use crate::analysis::Rebinding;
use crate::atoms::Past;
use crate::report::{Code, Refusal};
use crate::text::{Provenance, Source, TextRange, TextSize};
use crate::typescript::imports::cycles;
use crate::typescript::{Module, Program};

type Revision<'p> = revision::Revision<'p, Module>;

/// Answers with the names that are pending after the step.
pub(crate) fn check(
    step: &Step<'_, Program>,
    past: &Past,
    rebindings: &[Rebinding],
    pending: &PendingNames,
) -> Result<PendingNames, Refusal> {
    let changed = Revision::all(step);
    changed.iter().try_for_each(require_parsing)?;
    let pending = binding::check(step, &changed, rebindings, pending)?;
    changed.iter().try_for_each(require_no_new_fault)?;
    super::scope::check(step, &changed, past)?;
    let allowed = step.allowed();
    // Code that moves, and a new callee, may read a name too early though all imports stay.
    let reads_otherwise = allowed.moves_definitions.is_some() || allowed.new_callee.is_some();
    if allowed.loading != Loading::Same
        && (reads_otherwise || changed.iter().any(|file| file.loads_otherwise(step)))
    {
        past.cycles
            .judge(step.instruction, cycles::require_no_early_read(step.before, step.after, step.change))?;
        if allowed.loading == Loading::Unnoticed {
            cycles::require_same_effects(step.before, step.after, step.change)?;
        }
    }
    Ok(pending)
}

impl Guarded for Module {
    type Program = Program;

    fn of<'p>(program: &'p Program, source: &Source) -> Option<&'p Self> {
        source.path.is_typescript().then(|| program.module_for(&source.path, |_| false).ok())?
    }

    fn name_at(&self, at: TextSize) -> Option<TextRange> {
        Some(self.scopes.occurrence_at(at)?.range)
    }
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
