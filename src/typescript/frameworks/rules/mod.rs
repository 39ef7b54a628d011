//! The rules that frameworks set for the form and the place of code, which no type enforces.
//!
//! Each is judged on the files before and after a draft, whichever action made it. Only what a step makes worse counts.

mod exports;
mod hooks;
mod mocks;
mod sides;

pub(crate) use mocks::is_in_factory;

use super::generated::Generator;
use crate::report::Refusal;
use crate::text::{AppliedFile, Change};
use crate::typescript::{Module, Program};

/// A file that the draft changes.
#[derive(Clone, Copy)]
struct Revision<'p> {
    /// `None` for a new one.
    old: Option<&'p Module>,
    new: &'p Module,
}

/// Answers with warnings. What may or may not matter is noted as a gap.
pub(crate) fn check(before: &Program, change: &Change) -> Result<Vec<String>, Refusal> {
    if change.paths().all(|path| before.modelled_dependencies(path).is_empty()) {
        return Ok(Vec::new());
    }
    // The engine refuses a change that cannot be applied.
    let Ok(change) = change.clone().apply() else { return Ok(Vec::new()) };
    for file in
        change.files.iter().filter(|file| !file.replaced.is_empty()).filter_map(|file| file.before.as_ref())
    {
        if let Some(generator) =
            Generator::all(before, &file.path).into_iter().find(|maker| maker.has_made(file))
        {
            return Err(generator.refusal(&file.path));
        }
    }
    let after = before.after(&change, before.snapshot.after(&change));
    // To parse is the cost, so each rule first picks its files by their text.
    let revisions = |may_matter: &dyn Fn(&AppliedFile) -> bool| -> Vec<Revision<'_>> {
        let files = change.files.iter().filter(|file| may_matter(file));
        let revisions = files.filter_map(|file| {
            let new = after.module(&file.after.as_ref().filter(|new| new.path.is_typescript())?.path).ok()?;
            Some(Revision { old: file.before.as_ref().and_then(|old| before.module(&old.path).ok()), new })
        });
        revisions.collect()
    };
    exports::check(before, &after, &revisions(&|file| exports::may_matter(before, file)))?;
    mocks::check(before, &after, &revisions(&mocks::may_matter))?;
    sides::check(before, &after, &revisions(&|file| sides::may_matter(before, file)))?;
    hooks::check(before, &after, &revisions(&|file| hooks::may_matter(before, file)))
}

/// The first of the breaches afterwards, if there are more than before. One whose code is new goes first.
fn new_breach<'p, T>(
    [before, after]: [&'p Program; 2],
    revisions: &[Revision<'p>],
    breaches: impl Fn(&'p Program, &'p Module) -> Vec<(crate::typescript::syntax::Node<'p>, T)>,
) -> Option<(crate::typescript::syntax::Node<'p>, T)> {
    let old: Vec<_> =
        revisions.iter().filter_map(|file| file.old).flat_map(|old| breaches(before, old)).collect();
    let mut new: Vec<_> = revisions.iter().flat_map(|file| breaches(after, file.new)).collect();
    new.sort_by_key(|(node, _)| old.iter().any(|(known, _)| known.text() == node.text()));
    (new.len() > old.len()).then(|| new.swap_remove(0))
}
