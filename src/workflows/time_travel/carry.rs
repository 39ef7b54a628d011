//! What a plan means for later versions of its files.

use crate::plan::Selector;
use crate::plan::{Action, MoveSymbol, Plan, RenameSymbol};
use crate::text::{AppliedChange, FilePath, FileUpdate};

/// The plan with its positions as they are after `since`. `None` if it would not mean the same there: only renames
/// and moves do, whatever has become of the code.
pub(super) fn moved_along(plan: &Plan, since: &[FileUpdate]) -> Option<Plan> {
    let (change, mut plan) = (AppliedChange::of(since), plan.clone());
    for step in &mut plan.instructions {
        match &mut step.action {
            Action::RenameSymbol(RenameSymbol { target_file: path, line, .. })
            | Action::MoveSymbol(MoveSymbol { source_file: path, line, .. }) => {
                *line = line.map(|it| line_after(&change, path, it).ok_or(())).transpose().ok()?;
            }
            Action::MoveFile(_) | Action::Noop(_) => {}
            _ => return None,
        }
        // A site whose line was edited is undecided again.
        for sites in [&mut step.include_sites, &mut step.exclude_sites] {
            *sites = sites
                .iter()
                .filter_map(|entry| match Selector::of(entry) {
                    Selector::Site { .. } => site_after(&change, entry),
                    Selector::Group(_) | Selector::Glob(_) => Some(entry.clone()),
                })
                .collect();
        }
    }
    Some(plan)
}

/// The words that code written without the plan in mind uses wrongly, or may clash with.
pub(super) fn outdated_names(plan: &Plan) -> Vec<&str> {
    let names = plan.instructions.iter().flat_map(|step| match &step.action {
        Action::RenameSymbol(it) => vec![&*it.old_name, &it.new_name],
        Action::InlineVariable(it) => vec![&*it.variable_name],
        Action::InlineFunction(it) if !it.only_this_call => vec![&*it.function_name],
        Action::MoveSymbol(it) => it.names(),
        Action::MoveFile(it) => it
            .source_file
            .rsplit('/')
            .filter_map(|it| it.split('.').next())
            .filter(|it| !matches!(*it, "" | "__init__" | "index"))
            .take(1)
            .collect(),
        Action::ChangeSignature(it) => vec![&*it.function_name],
        Action::RemoveDeadCode(it) => Vec::from_iter(it.name()),
        Action::RemoveImport(it) => vec![it.name.as_deref().unwrap_or(&it.module)],
        _ => Vec::new(),
    });
    names.filter_map(|it| it.rsplit('.').next()).collect()
}

fn site_after(change: &AppliedChange, site: &str) -> Option<String> {
    let (rest, column) = site.rsplit_once(':')?;
    let (path, line) = rest.rsplit_once(':')?;
    Some(format!("{path}:{}:{column}", line_after(change, path, line.parse().ok()?)?))
}

fn line_after(change: &AppliedChange, path: &str, line: u32) -> Option<u32> {
    let Some(file) = change.from(&FilePath::new(path.trim_start_matches("./"))) else { return Some(line) };
    let start = file.before.as_ref()?.line_range(line.checked_sub(1)?)?.start();
    Some(file.after.as_ref()?.line_of(file.follow(start).ok()?) + 1)
}
