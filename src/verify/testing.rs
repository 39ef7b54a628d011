//! The fourth gate: no test that passed without the change fails with it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::change::{Change, Side};
use super::child::Ending;
use super::coverage;
use super::gates::{AFTER_A_FAILURE, Log, Session, listed};
use super::suites::{self, Outcome, Run, Suite, WHOLE_RUN};
use crate::report::{Refusal, TestCounts};
use crate::text::{FilePath, counted};

pub(super) const GATE: &str = "tests";

/// The run of each suite without the change, by the suite's name.
#[derive(Default)]
pub(super) struct Baselines(RefCell<BTreeMap<String, Rc<Run>>>);

/// One suite, before and after.
pub(super) struct Trial {
    pub(super) before: Rc<Run>,
    pub(super) after: Run,
}

#[derive(Default)]
struct Findings {
    counts: TestCounts,
    /// Each new failure, with its message.
    faults: Vec<String>,
    doubts: Vec<String>,
    trials: Vec<Trial>,
}

pub(super) fn check(session: &Session<'_>, change: &Change<'_>, log: &mut Log<'_>) -> Result<(), Refusal> {
    let Findings { counts, faults, doubts, trials } = compare(session, change, None)?;
    log.verification.tests = Some(counts.clone());
    if !faults.is_empty() {
        log.verification.tool_output = trials.iter().map(|it| it.after.finished.output.as_str()).collect();
        log.failed(GATE, listed(&faults));
        log.skipped(coverage::GATE, AFTER_A_FAILURE);
        return Ok(());
    }
    match &doubts[..] {
        [] => log.passed(GATE, format!("{} passed", counted(counts.run, "test"))),
        _ => log.unproved(GATE, &doubts),
    }
    coverage::check(change, &trials, log);
    Ok(())
}

/// Runs the tests in `files`, for a part of the change. Answers the first new failure, or else how many ran.
pub(super) fn check_some(
    session: &Session<'_>,
    change: &Change<'_>,
    files: &[FilePath],
) -> Result<Result<usize, String>, Refusal> {
    let findings = compare(session, change, Some(files))?;
    Ok(findings.faults.into_iter().next().map_or(Ok(findings.counts.run), Err))
}

fn compare(
    session: &Session<'_>,
    change: &Change<'_>,
    only: Option<&[FilePath]>,
) -> Result<Findings, Refusal> {
    let (bench, paths) = (session.bench()?, change.paths().collect::<Vec<_>>());
    let detect = |side| {
        let project = change.programs(side).snapshot().files_below(&FilePath::default());
        suites::detect(bench, session.settings, &project, &paths)
    };
    // What is run is the baseline's choice. Only the files that hold tests are those of each side.
    let (old_suites, new_suites) = (detect(Side::Before)?, detect(Side::After)?);
    let mut findings = Findings::default();
    for old in &old_suites {
        let old = match old {
            Ok(suite) => suite,
            Err(lack) => {
                findings.doubts.push(lack.clone());
                continue;
            }
        };
        let new = new_suites.iter().flatten().find(|it| it.name == old.name).unwrap_or(old);
        let selected: Option<Vec<_>> =
            only.map(|all| all.iter().filter(|it| new.files.contains(it)).cloned().collect());
        if selected.as_ref().is_none_or(|it| !it.is_empty() || new.files.is_empty()) {
            findings.add(session, change, [old, new], selected.as_deref().filter(|it| !it.is_empty()))?;
        }
    }
    if old_suites.is_empty() {
        findings.doubts.push("the project has no tests".to_owned());
    }
    Ok(findings)
}

impl Baselines {
    fn of(&self, session: &Session<'_>, suite: &Suite) -> Result<Rc<Run>, Refusal> {
        if let Some(known) = self.0.borrow().get(&suite.name) {
            return Ok(known.clone());
        }
        (session.progress)(&format!("running {} without the change", suite.name));
        let bench = session.showing(session.change, Side::Before)?;
        let run = Rc::new(suite.run(bench, &measured(session.change, Side::Before), None)?);
        self.0.borrow_mut().insert(suite.name.clone(), run.clone());
        Ok(run)
    }
}

impl Findings {
    fn add(
        &mut self,
        session: &Session<'_>,
        change: &Change<'_>,
        [old, new]: [&Suite; 2],
        only: Option<&[FilePath]>,
    ) -> Result<(), Refusal> {
        let run = |what: &str| {
            (session.progress)(&format!("running {}{what}", new.name));
            new.run(session.showing(change, Side::After)?, &measured(change, Side::After), only)
        };
        let before = session.baselines.of(session, old)?;
        let after = run("")?;
        let known: BTreeMap<_, _> =
            before.tests.iter().map(|(id, test)| (id_after(change, id), test.outcome)).collect();
        let fails = |id: &str| known.get(&id_after(change, id)) == Some(&Outcome::Failed);
        // What failed as a whole tells nothing of its parts.
        let was_red = |id: &str| {
            fails(id)
                || fails(id.split("::").next().unwrap_or(id))
                || fails(WHOLE_RUN) && !known.contains_key(id)
        };
        let was_quick = before.finished.time * 3 < session.bench()?.runner.timeout();
        let is_blamable = |id: &&str| {
            !was_red(id) && (*id != WHOLE_RUN || after.finished.ending != Ending::TimedOut || was_quick)
        };
        let suspects: Vec<_> = after.failures().filter(is_blamable).collect();
        if !suspects.is_empty() {
            let again = run(" again, to rule out chance")?;
            let (sure, flaky): (Vec<_>, Vec<_>) =
                suspects.into_iter().partition(|id| again.failures().any(|it| it == *id));
            self.faults.extend(sure.iter().map(|id| format!("{id} fails: {}", after.tests[*id].message)));
            self.doubts
                .extend(flaky.iter().map(|id| format!("{id} is flaky: it failed once, and then passed")));
            self.counts.new_failures.extend(sure.into_iter().map(str::to_owned));
            self.counts.flaky.extend(flaky.into_iter().map(str::to_owned));
        }
        self.counts.run += after.count();
        self.counts.run_before += before.count();
        self.counts.old_failures.extend(before.failures().map(str::to_owned));
        self.doubts.extend(doubts(change, &new.name, &before, &after));
        self.trials.push(Trial { before, after });
        Ok(())
    }
}

/// Why a run without a new failure proves less than it seems to.
fn doubts(change: &Change<'_>, name: &str, before: &Run, after: &Run) -> Vec<String> {
    let passed = |run: &Run| {
        let passing = run.tests.iter().filter(|it| it.1.outcome != Outcome::Skipped);
        passing.map(|it| id_after(change, it.0)).collect::<BTreeSet<_>>()
    };
    let lost: Vec<_> = passed(before).difference(&passed(after)).cloned().collect();
    let red = before.failures().next().map(|id| {
        let count = counted(before.failures().count(), "failure");
        format!("the tests fail without the change too ({count}, such as {id})\n{}", before.tests[id].message)
    });
    let unfinished =
        (after.finished.ending == Ending::TimedOut).then(|| format!("{name}: {}", after.finished.summary()));
    let none =
        (after.count() == 0).then(|| format!("`{name}` ran no tests, or none that could be told apart"));
    let narrowed = after.narrowing.as_ref().map(|it| format!("the test command is narrowed by `{it}`"));
    // Ids may hold values that a plan changes in ways that cannot be followed, so there the number has to do.
    let is_fewer = after.count() < before.count() || change.plan.is_none() && !lost.is_empty();
    let fewer =
        is_fewer.then(|| format!("fewer of the tests ran than without the change\n{}", listed(&lost)));
    let original = before.originals.iter().chain(&after.originals).next();
    let strayed = original.map(|it| {
        format!("the tests loaded the real {it} and not its copy; install bubblewrap, which prevents that")
    });
    [red, unfinished, none, narrowed, fewer, strayed].into_iter().flatten().collect()
}

/// The id of a test, in a form that is the same before and after.
fn id_after(change: &Change<'_>, id: &str) -> String {
    let (file, rest) = id.split_at(id.find("::").unwrap_or(id.len()));
    let moved = change.files.iter().filter_map(|it| it.source(Side::Before).zip(it.source(Side::After)));
    let dotted = |it: &FilePath| format!("{}.", it.trim_end_matches(".py").replace('/', "."));
    // unittest names a test by its module.
    let by_module = moved
        .into_iter()
        .find_map(|(old, new)| Some(dotted(&new.path) + file.strip_prefix(&dotted(&old.path))?));
    let file = by_module
        .filter(|_| rest.is_empty() && !FilePath::new(file).is_code())
        .unwrap_or_else(|| change.renames.path(file).to_owned());
    change.renames.applied_to(&(file + rest))
}

fn measured<'a>(change: &Change<'a>, side: Side) -> Vec<&'a FilePath> {
    change.sources(side).map(|it| &it.path).filter(|it| it.is_code()).collect()
}
