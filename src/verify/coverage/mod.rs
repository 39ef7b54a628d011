//! The fifth and sixth gates: passing tests ran what the change edits, and all that uses what it has altered.

mod edits;
mod left_behind;
mod outside;
mod test_edits;
mod users;
mod witnesses;

use std::collections::{BTreeMap, BTreeSet};

use super::change::{Change, Side};
use super::contracts;
use super::coverage_map::{CoverageMap, Nature};
use super::gates::Log;
use super::instrument::{Instrumented, Statements};
use crate::report::{Coverage, MissingTest, Place, Refusal};
use crate::text::{FilePath, TextRange, counted, shortened};

pub(super) const GATE: &str = "coverage";
pub(super) const USERS_GATE: &str = "users";

/// What SAFE takes, besides tests that pass.
#[derive(Default)]
pub(super) struct Needs {
    all: Vec<Need>,
    /// What no run can settle, each with its gate.
    doubts: Vec<(&'static str, String)>,
}

/// A statement that a passing test has to run.
struct Need {
    side: Side,
    path: FilePath,
    statement: usize,
    /// What to point at.
    range: TextRange,
    cause: Cause,
}

enum Cause {
    Edit,
    /// It uses this declaration. With why that can no longer work, if that is proved.
    Use(String, Option<String>),
    /// It is a site that the engine could not decide.
    Site,
    /// It starts a test that names this function.
    Test(String),
}

impl Needs {
    pub(super) fn of(change: &Change<'_>, has_checked_types: bool) -> Result<Self, Refusal> {
        let mut needs = Self::default();
        if change.plan.is_some() {
            edits::add(change, &change.renames, &mut needs);
        } else {
            let (fates, renames) = contracts::fates(change, has_checked_types);
            edits::add(change, &renames, &mut needs);
            edits::add_load_effects(change, &renames, &fates, &mut needs);
            users::add(change, &fates, &mut needs)?;
        }
        if !change.is_proved() {
            witnesses::add(change, &mut needs);
        }
        outside::add(change, &mut needs);
        left_behind::add(change, &mut needs);
        Ok(needs)
    }

    /// The files of one side with the counters that tell. Before the change, a file gets all that it can have, so
    /// that the run also serves the next change to it.
    pub(super) fn counters(&self, change: &Change<'_>, side: Side) -> Instrumented {
        let (mut wanted, mut instrumented) = (BTreeMap::<_, Vec<_>>::new(), Instrumented::default());
        for need in self.all.iter().filter(|it| it.side == side) {
            if let Ok(Some(counted)) = change.map_of(side, &need.path).counted(need.statement) {
                wanted.entry(&need.path).or_default().push(counted);
            }
        }
        for (path, statements) in wanted {
            let map = change.map_of(side, path);
            match side {
                Side::Before => instrumented.add(
                    map,
                    (0..map.statements.len()).filter(|&it| map.statements[it].nature != Nature::Inert),
                    false,
                ),
                Side::After => instrumented.add(map, statements, change.is_proved()),
            }
        }
        instrumented
    }

    fn require(&mut self, side: Side, map: &CoverageMap, statement: usize, range: TextRange, cause: Cause) {
        self.all.push(Need { side, path: map.source.path.clone(), statement, range, cause });
    }

    fn doubt(&mut self, gate: &'static str, doubt: String) {
        if !self.doubts.iter().any(|it| it.1 == doubt) {
            self.doubts.push((gate, doubt));
        }
    }
}

/// `runs` holds, for each side, what each suite has run.
pub(super) fn check(change: &Change<'_>, needs: &Needs, runs: &[Vec<&Statements>; 2], log: &mut Log<'_>) {
    let (mut coverage, mut missing, mut faults) = (Coverage::default(), Vec::new(), Vec::new());
    let (mut doubts, mut hinted, mut uses) = (needs.doubts.clone(), BTreeSet::new(), 0);
    for need in &needs.all {
        let map = change.map_of(need.side, &need.path);
        let has_run = |index| {
            runs[need.side as usize]
                .iter()
                .any(|it| it.get(&*need.path).is_some_and(|it| it.contains(&index)))
        };
        let ran = map.counted(need.statement).map(|it| it.is_none_or(has_run));
        match need.cause {
            Cause::Edit => count(need, map, ran, &mut coverage),
            Cause::Use(..) | Cause::Site => uses += 1,
            Cause::Test(_) => {}
        }
        if ran == Ok(true) {
            continue;
        }
        let place = Place::new(&map.source, need.range).in_file();
        match &need.cause {
            Cause::Edit => {}
            Cause::Use(_, Some(misfit)) => faults.push(format!("{place}: {misfit}")),
            Cause::Use(name, None) => {
                doubts.push((USERS_GATE, format!("no test runs {place}, which relies on what `{name}` was")));
            }
            Cause::Site => doubts
                .push((USERS_GATE, format!("no test runs {place}, which may or may not mean the symbol"))),
            Cause::Test(name) => {
                doubts.push((
                    GATE,
                    format!("the test at {place} may check `{name}`, and did not run or did not pass"),
                ));
                continue;
            }
        }
        let line = place.line_and_column().0;
        if hinted.insert((&need.path, line)) {
            missing.push(MissingTest { path: need.path.to_string(), line, hint: hint(need, map, ran.err()) });
        }
    }
    let lacks = [
        (coverage.changed - coverage.changed_run, "changed"),
        (coverage.deleted - coverage.deleted_run, "deleted"),
    ];
    let lacks =
        lacks.iter().filter(|it| it.0 > 0).map(|(count, fate)| counted(*count, &format!("{fate} statement")));
    let lacks = lacks.collect::<Vec<_>>().join(" and ");
    if let Some(first) = missing.first().filter(|_| !lacks.is_empty()) {
        doubts.push((GATE, format!("no test is seen to run {lacks}, such as {}:{}", first.path, first.line)));
    }
    let edits = format!(
        "{} ran, and {} had",
        counted(coverage.changed, "changed statement"),
        counted(coverage.deleted, "deleted one")
    );
    for (gate, success) in
        [(GATE, edits), (USERS_GATE, format!("{} had to run, and did", counted(uses, "use")))]
    {
        let own: Vec<_> = doubts.iter().filter(|it| it.0 == gate).map(|it| it.1.clone()).collect();
        let faults = if gate == USERS_GATE { &faults[..] } else { &[] };
        if faults.is_empty() && !own.is_empty() {
            log.unproved(gate, &own)
        } else {
            log.judged(gate, faults, success)
        }
    }
    (log.verification.coverage, log.verification.missing_tests) = (Some(coverage), missing);
}

fn count(need: &Need, map: &CoverageMap, ran: Result<bool, &str>, coverage: &mut Coverage) {
    let (all, run) = match need.side {
        Side::After => (&mut coverage.changed, &mut coverage.changed_run),
        Side::Before => (&mut coverage.deleted, &mut coverage.deleted_run),
    };
    *all += 1;
    *run += usize::from(ran == Ok(true));
    let statement = &map.statements[need.statement];
    let is_header = matches!(statement.nature, Nature::Executable | Nature::Declaration)
        && map.definitions.iter().any(|it| it.is_function() && statement.range.contains_range(it.name_range));
    coverage.may_be_reached |= ran == Ok(true) && !is_header;
}

/// `obstacle` says why the statement cannot be counted.
fn hint(need: &Need, map: &CoverageMap, obstacle: Option<&str>) -> String {
    let statement = &map.statements[need.statement];
    let excerpt = shortened(map.source[statement.range].lines().next().unwrap_or_default(), 60);
    let within =
        map.definition_around(statement.range).map(|it| format!(" in `{}`", it.name)).unwrap_or_default();
    match (obstacle, need.side) {
        (Some(obstacle), _) => format!("`{excerpt}` {obstacle}"),
        (None, Side::Before) => format!("no test ran `{excerpt}`{within} before it was deleted"),
        (None, Side::After) if statement.nature == Nature::Outcome => {
            let truth = statement.code.split(' ').next().unwrap_or_default();
            format!("add a test in which `{excerpt}`{within} is {truth}")
        }
        (None, Side::After) => format!("add a test that runs `{excerpt}`{within}"),
    }
}
