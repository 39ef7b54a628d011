//! Copies one later commit onto the refactored history.
//!
//! A plan of renames and moves is run again on the commit's own files, so that new uses of an old name follow, under
//! the guards. Where that cannot be done, the commit is merged in as text, if it adds no use of what the plan changes.

use git2::{Commit, DiffFindOptions, DiffLineType, Tree};

use super::carry;
use crate::atoms::Uncertain;
use crate::git::{self, Checkout, Version};
use crate::plan::Plan;
use crate::report::{Code, Refusal};
use crate::text::{FilePath, mentions};
use crate::workflows::Job;
use crate::workspace::Snapshot;

pub(super) struct Replayed<'r> {
    pub(super) original: Commit<'r>,
    pub(super) copy: Commit<'r>,
    /// What makes the one into the other, if a plan does.
    pub(super) plan: Option<Plan>,
}

impl Job<'_> {
    /// `plan` was made for `start`, whose snapshot is `base`.
    pub(super) fn replay<'r>(
        &self,
        checkout: &'r Checkout,
        original: &Commit<'r>,
        onto: &Commit<'_>,
        (plan, start, base): (&Plan, &Commit<'_>, &Snapshot),
    ) -> Result<Replayed<'r>, Refusal> {
        let (tree, mut obstacle) = (original.tree()?, None);
        let since = checkout.difference(base, Some(&start.tree()?), &Version::Tree(&tree))?.updates;
        if let Some(plan) = carry::moved_along(plan, &since) {
            let outcome =
                self.engine.run(&checkout.snapshot_at(self.snapshot, Some(&tree))?, &plan, Uncertain::Ask);
            if outcome.refusal.is_none() {
                let copy =
                    checkout.copied_commit(original, onto, &checkout.tree_after(&tree, &outcome.updates)?)?;
                return Ok(Replayed { original: original.clone(), copy, plan: Some(plan) });
            }
            obstacle = outcome.refusal;
        }
        self.snapshot.check_cancelled()?;
        let stop = |fault: String| {
            let message = format!("{} {fault}; nothing was changed", git::describe(original));
            let refusal = Refusal::new(Code::Conflict, message);
            obstacle.iter().fold(refusal, |refusal, cause| Refusal {
                message: format!("{}. The plan does not apply there: {cause}", refusal.message),
                locations: cause.locations.clone(),
                ..refusal
            })
        };
        let (repository, parent) = (&checkout.repository, original.parent(0)?.tree()?);
        let mut merged = repository.merge_trees(&parent, &onto.tree()?, &tree, None)?;
        if let Some(conflict) =
            merged.conflicts()?.flatten().find_map(|it| it.their.or(it.our).or(it.ancestor))
        {
            return Err(stop(format!(
                "conflicts with the refactoring in {}",
                String::from_utf8_lossy(&conflict.path)
            )));
        }
        if let Some((path, name)) = added_mention(checkout, [&parent, &tree], &carry::outdated_names(plan))? {
            return Err(stop(format!("uses `{name}` in {path}, which the refactoring changes")));
        }
        // It may turn an old use into one of the symbol without spelling the name.
        if obstacle.as_ref().is_some_and(|it| it.code == Code::UncertainSites) {
            return Err(stop("leaves a use in doubt".to_owned()));
        }
        let copy = checkout.copied_commit(
            original,
            onto,
            &repository.find_tree(merged.write_tree_to(repository)?)?,
        )?;
        Ok(Replayed { original: original.clone(), copy, plan: None })
    }
}

/// The first of `names` in a line of code that the second tree adds, with its file.
fn added_mention<'a>(
    checkout: &Checkout,
    [old, new]: [&Tree<'_>; 2],
    names: &[&'a str],
) -> Result<Option<(FilePath, &'a str)>, Refusal> {
    let (mut diff, mut found) = (checkout.diff(Some(old), &Version::Tree(new))?, None);
    diff.find_similar(Some(DiffFindOptions::new().renames(true)))?;
    diff.print(git2::DiffFormat::Patch, |delta, _, line| {
        let path = delta.new_file().path().and_then(FilePath::from_native).filter(FilePath::is_code);
        if found.is_none() && line.origin_value() == DiffLineType::Addition {
            let text = String::from_utf8_lossy(line.content());
            found = path.zip(names.iter().copied().find(|it| mentions(&text, it)));
        }
        true
    })?;
    Ok(found)
}
