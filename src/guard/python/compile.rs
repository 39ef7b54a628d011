//! Refuses a step that leaves a file which Python would not compile, for a reason that it did not have before.

use ruff_python_ast::PythonVersion;

use crate::guard::Step;
use crate::guard::python::Revision;
use crate::python::syntax::{CompileError, Damage, compile_errors};
use crate::report::{Code, Refusal};
use crate::text::{Provenance, TextRange, mentions};

pub(in crate::guard) fn require_parsing(file: &Revision<'_>) -> Result<(), Refusal> {
    let was_there = |damage: &&Damage| {
        let old = file.former.iter().flat_map(|it| &it.scopes.damage);
        old.filter_map(|it| followed(file, it.range)).any(|it| it.intersect(damage.range).is_some())
    };
    file.module.scopes.damage.iter().find(|it| !was_there(it)).map_or(Ok(()), |damage| {
        let (path, cause) = (file.module.path(), &damage.message);
        let message = format!("after this step, {path} would not parse ({cause}); please report this");
        Err(Refusal::new(Code::Internal, message).at(file.place(damage.error)))
    })
}

pub(in crate::guard) fn require_compiling(step: &Step<'_>, changed: &[Revision<'_>]) -> Result<(), Refusal> {
    let version = step.after.environment().version;
    let mut known: Option<Vec<(Revision<'_>, CompileError)>> = None;
    for file in changed.iter().filter(|it| may_compile_differently(it)) {
        for error in compile_errors(file.module, version) {
            let known = known.get_or_insert_with(|| {
                let former = changed.iter().filter_map(|it| Some((*it, it.former?)));
                former
                    .flat_map(|(file, it)| compile_errors(it, version).into_iter().map(move |it| (file, it)))
                    .collect()
            });
            // Code takes its old faults along, and a rename changes their wording.
            let stood_at = file.edits.map(|it| it.provenance(error.range.start()));
            let is_same = |(other, old): &(Revision<'_>, CompileError)| {
                old.message == error.message
                    || other.module == file.module && stood_at == Some(Provenance::Kept(old.range.start()))
            };
            if !known.iter().any(is_same) {
                return Err(refusal(step, file, &error));
            }
        }
    }
    Ok(())
}

fn followed(file: &Revision<'_>, range: TextRange) -> Option<TextRange> {
    let edits = file.edits?;
    let start = edits.follow(range.start()).unwrap_or_else(TextRange::start);
    Some(TextRange::empty(start).cover_offset(edits.follow(range.end()).unwrap_or_else(TextRange::end)))
}

/// A file that was bound again without parsing has its old tree. A word in it can only clash with the same
/// word in the same statement.
fn may_compile_differently(file: &Revision<'_>) -> bool {
    let (Some(former), Some(edits), false) = (file.former, file.edits, file.module.has_tree()) else {
        return true;
    };
    let statements = &former.scopes.statements;
    let mut words: Vec<_> = edits
        .replaced
        .iter()
        .map(|&(old, new)| (statements.partition_point(|it| it.end() <= old.start()), file.module.text(new)))
        .collect();
    words.dedup();
    words.iter().any(|&(index, word)| statements.get(index).is_some_and(|it| mentions(former.text(it), word)))
}

fn refusal(step: &Step<'_>, file: &Revision<'_>, error: &CompileError) -> Refusal {
    let lasting = compile_errors(file.module, PythonVersion::latest());
    let (code, advice) = if lasting.iter().all(|other| other.range != error.range) {
        (Code::LanguageVersion, "raise `requires-python`, or leave this code as it is")
    } else if step.allowed().renames_to.is_some_and(|name| mentions(file.module.text(error.range), name)) {
        (Code::NameCollision, "choose another name")
    } else {
        (Code::Internal, "please report this")
    };
    let (path, cause) = (file.module.path(), &error.message);
    Refusal::new(code, format!("after this step, {path} would not compile ({cause}); {advice}"))
        .at(file.place(error.range))
}
