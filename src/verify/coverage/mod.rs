//! The fifth gate: the tests ran each statement that the change adds or edits, and had run each that it deletes.

mod evidence;
mod test_edits;

use evidence::Evidence;

use super::change::{Change, File, Side, holds_tests, serves_tests, sets_tests_up};
use super::gates::Log;
use super::outline::Nature;
use super::testing::Trial;
use crate::report::{Coverage, MissingTest};
use crate::text::counted;

pub(super) const GATE: &str = "coverage";

pub(super) fn check(change: &Change<'_>, trials: &[Trial], log: &mut Log<'_>) {
    let (mut coverage, mut missing, mut doubts) = (Coverage::default(), Vec::new(), Vec::new());
    let [before, after] = Side::BOTH.map(|side| Evidence::new(change, trials, side));
    for file in &change.files {
        doubts.extend(unmeasurable(change, file));
        // Nothing tests a test.
        let is_own_proof = change.plan.is_none() && file.update.path().is_some_and(serves_tests);
        for evidence in [&after, &before].into_iter().filter(|_| !is_own_proof) {
            doubts.extend(add_statements(file, evidence, &mut coverage, &mut missing));
        }
    }
    let lacks = [
        (coverage.changed - coverage.changed_run, "changed"),
        (coverage.deleted - coverage.deleted_run, "deleted"),
    ];
    let lacks =
        lacks.iter().filter(|it| it.0 > 0).map(|(count, fate)| counted(*count, &format!("{fate} statement")));
    if let Some(first) = missing.first() {
        let lacks = lacks.collect::<Vec<_>>().join(" and ");
        doubts.push(format!("no test is seen to run {lacks}, such as {}:{}", first.path, first.line));
    }
    let mut seen = std::collections::BTreeSet::new();
    doubts.retain(|it| seen.insert(it.clone()));
    match &doubts[..] {
        [] => log.passed(
            GATE,
            format!(
                "{} ran, and {} had",
                counted(coverage.changed, "changed statement"),
                counted(coverage.deleted, "deleted one")
            ),
        ),
        _ => log.unproved(GATE, &doubts),
    }
    (log.verification.coverage, log.verification.missing_tests) = (Some(coverage), missing);
}

/// Counts the statements that only one side of `file` has. Answers why they could not be measured.
fn add_statements(
    file: &File<'_>,
    evidence: &Evidence<'_>,
    coverage: &mut Coverage,
    missing: &mut Vec<MissingTest>,
) -> Option<String> {
    let (side, source) = (evidence.side, file.source(evidence.side)?);
    let (outline, mut lack) = (file.outline(side), None);
    for statement in file.differing(side).filter(|it| it.nature != Nature::Inert) {
        let ran = evidence.ran(source, outline, statement);
        let (all, run) = match side {
            Side::After => (&mut coverage.changed, &mut coverage.changed_run),
            Side::Before => (&mut coverage.deleted, &mut coverage.deleted_run),
        };
        *all += 1;
        *run += usize::from(ran == Ok(true));
        let is_header = matches!(statement.nature, Nature::Executable | Nature::Declaration)
            && outline
                .definitions
                .iter()
                .any(|it| it.is_function && statement.range.contains_range(it.name_range));
        coverage.may_be_reached |=
            ran == Ok(true) && !is_header || matches!(ran, Err(evidence::Lack::Tool(_)));
        let line = source.line_of(statement.range.start()) + 1;
        let excerpt: String =
            source[statement.range].lines().next().unwrap_or_default().chars().take(60).collect();
        let within = outline
            .definition_around(statement.range)
            .map(|it| format!(" in `{}`", it.name))
            .unwrap_or_default();
        let hint = match (ran, side) {
            (Ok(true), _) => continue,
            (Ok(false), Side::After) => format!("add a test that runs `{excerpt}`{within}"),
            (Ok(false), Side::Before) => {
                format!("no test ran `{excerpt}`{within} before it was changed or deleted")
            }
            (Err(evidence::Lack::Here(cause)), _) => format!("`{excerpt}` {cause}"),
            (Err(evidence::Lack::Tool(cause)), _) => lack.insert(cause).clone(),
        };
        if missing.iter().all(|it| it.path != source.path.as_str() || it.line != line) {
            missing.push(MissingTest { path: source.path.to_string(), line, hint });
        }
    }
    lack
}

/// What a change to this file may do that no count of statements shows.
fn unmeasurable(change: &Change<'_>, file: &File<'_>) -> Option<String> {
    let path = file.update.path()?;
    let is_new = file.source(Side::Before).is_none();
    let was = file.source(Side::Before).map_or(path, |it| &it.path);
    Some(match () {
        () if !path.is_code() || !was.is_code() => {
            format!("{path} is not code, so no run shows what its change does")
        }
        () if change.plan.is_some() => return None,
        () if sets_tests_up(path) || sets_tests_up(was) => {
            format!("the change edits {path}, which sets the tests up")
        }
        () if is_new || !serves_tests(path) && !serves_tests(was) => return None,
        () if was == path && holds_tests(path) && test_edits::only_adds_tests(file) => return None,
        () => format!("the change edits the tests in {was}, so they cannot vouch for it"),
    })
}
