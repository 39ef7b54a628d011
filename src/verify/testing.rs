//! The fourth gate: no test that passed without the change fails with it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::change::{Change, Side};
use super::child::{self, Ending};
use super::coverage::{self, Needs};
use super::gates::{AFTER_A_FAILURE, Log, Session, listed};
use super::instrument::{Instrumented, Statements};
use super::suites::{self, Lack, Outcome, Run, Suite, Task, WHOLE_RUN};
use super::{baselines, checkers, packages};
use crate::report::{Refusal, TestCounts};
use crate::text::{FilePath, counted};
use crate::workspace::FileKind;

pub(super) const GATE: &str = "tests";

/// A run that passes its time limit is the change's fault if it took less than this part of it before.
const QUICK: u32 = 10;
const MOST_VARIABLES: usize = 12;

/// What is asked of the runs of one change.
struct Comparison<'a, 's> {
    session: &'a Session<'s>,
    change: &'a Change<'a>,
    /// For each side.
    counters: [Instrumented; 2],
    /// The test files to run, if not all.
    only: Option<&'a [FilePath]>,
}

#[derive(Default)]
struct Findings {
    counts: TestCounts,
    /// Each new failure, with its message.
    faults: Vec<String>,
    doubts: Vec<String>,
    /// Why a suite could not be run at all.
    obstacle: Option<String>,
    /// Each suite, before and after.
    runs: Vec<(Rc<Run>, Run)>,
}

/// The tests that fail with the change, and did not without it.
#[derive(Default)]
struct Failures {
    sure: Vec<String>,
    flaky: Vec<String>,
}

pub(super) fn check(session: &Session<'_>, change: &Change<'_>, log: &mut Log<'_>) -> Result<(), Refusal> {
    let needs = Needs::of(change, checkers::has_checked_types(log.verification))?;
    let mut counters = Side::BOTH.map(|it| needs.counters(change, it));
    session.builds.add_counted(session, &mut counters[Side::After as usize])?;
    let Findings { counts, faults, doubts, obstacle, runs } =
        Comparison { session, change, counters, only: None }.run()?;
    log.verification.tests = Some(counts.clone());
    if !faults.is_empty() {
        log.verification.tool_output = runs.iter().map(|it| it.1.finished.output.as_str()).collect();
        log.failed(GATE, listed(&faults));
        [coverage::GATE, coverage::USERS_GATE].iter().for_each(|it| log.skipped(it, AFTER_A_FAILURE));
        return Ok(());
    }
    log.verification.tests_not_run = obstacle;
    match &doubts[..] {
        [] => log.passed(GATE, format!("{} passed", counted(counts.run, "test"))),
        _ => log.unproved(GATE, &doubts),
    }
    let ran = [runs.iter().map(|it| &it.0.ran).collect(), runs.iter().map(|it| &it.1.ran).collect()];
    coverage::check(change, &needs, &ran, log);
    Ok(())
}

/// Runs the tests in `files`, for a part of the change. Answers the first new failure, or else how many ran.
pub(super) fn check_some(
    session: &Session<'_>,
    change: &Change<'_>,
    files: &[FilePath],
) -> Result<Result<usize, String>, Refusal> {
    let findings = Comparison { session, change, counters: Default::default(), only: Some(files) }.run()?;
    Ok(findings.faults.into_iter().next().map_or(Ok(findings.counts.run), Err))
}

/// The suites that have a say in the change, with the files that hold their tests on one side.
pub(super) fn suites_of(
    session: &Session<'_>,
    change: &Change<'_>,
    side: Side,
) -> Result<Vec<Result<Suite, Lack>>, Refusal> {
    let (project, paths) = (
        change.programs(side).snapshot().files_below(&FilePath::default()),
        change.paths().collect::<Vec<_>>(),
    );
    suites::detect(session.bench()?, session.settings, &project, &paths, &|| packages::affected_files(change))
}

impl Comparison<'_, '_> {
    fn run(&self) -> Result<Findings, Refusal> {
        // What is run is the baseline's choice. Only the files that hold tests are those of each side.
        let [old_suites, new_suites] = Side::BOTH.map(|it| suites_of(self.session, self.change, it));
        let (old_suites, new_suites, mut findings) = (old_suites?, new_suites?, Findings::default());
        for old in &old_suites {
            let old = match old {
                Ok(suite) => suite,
                Err(Lack { reason, has_tests }) => {
                    findings.doubts.push(reason.clone());
                    findings.obstacle = findings.obstacle.or(has_tests.then(|| reason.clone()));
                    continue;
                }
            };
            let new = new_suites.iter().flatten().find(|it| it.name == old.name).unwrap_or(old);
            let selected: Option<Vec<_>> =
                self.only.map(|all| all.iter().filter(|it| new.files.contains(it)).cloned().collect());
            if selected.as_ref().is_none_or(|it| !it.is_empty() || new.files.is_empty()) {
                self.add([old, new], selected.as_deref().unwrap_or_default(), &mut findings)?;
            }
        }
        if old_suites.is_empty() {
            findings.doubts.push("the project has no tests".to_owned());
        }
        Ok(findings)
    }

    fn add(
        &self,
        [old, new]: [&Suite; 2],
        only: &[FilePath],
        findings: &mut Findings,
    ) -> Result<(), Refusal> {
        let Self { session, change, counters: [old_counters, counters], .. } = self;
        let (mut before, is_kept) = session.baselines.of(session, old, old_counters)?;
        if before.finished.ending == Ending::TimedOut {
            let reason = format!(
                "{}: {}; `--timeout` gives it more",
                old.name,
                before.finished.summary().lines().next().unwrap_or_default()
            );
            findings.doubts.push(findings.obstacle.insert(reason).clone());
            return Ok(());
        }
        let run = |what: &str, counters| {
            (session.progress)(&format!("running {}{what}", new.name));
            session
                .run(change, Side::After, |bench| new.run(bench, &Task { counters, only, ..Task::default() }))
        };
        let mut after = run("", Some(counters))?;
        findings.doubts.extend(session.builds.stale(session.bench()?));
        if is_kept
            && (after.failures().next().is_some()
                || only.is_empty() && !self.lost(&before, &after).is_empty())
        {
            before = session.baselines.fresh(session, old, old_counters)?;
        }
        let mut failures = Failures { sure: self.blamed(&before, &after), ..Failures::default() };
        if after.finished.ending == Ending::TimedOut {
            failures.sure.retain(|_| before.finished.time * QUICK < session.settings.timeout);
        } else if !failures.sure.is_empty() {
            // Without counters, so that a test which minds them blames nothing.
            let plain = run(" again, to rule out chance", None)?;
            failures = self.confirmed(failures.sure, self.blamed(&before, &plain), run)?;
            after = Run { ran: after.ran, ..plain };
        }
        let Failures { sure, flaky } = failures;
        findings.faults.extend(sure.iter().map(|id| format!("{id} fails: {}", after.tests[id].message)));
        findings
            .doubts
            .extend(flaky.iter().map(|id| format!("{id} is flaky: it failed once, and passed once")));
        let doubts = self.doubts(&new.name, &before, &after);
        let has_passed = after.tests.values().any(|it| it.outcome == Outcome::Passed);
        let has_tests = after.tests.keys().any(|it| it != WHOLE_RUN || !new.files.is_empty());
        findings.obstacle =
            findings.obstacle.take().or(doubts.first().filter(|_| has_tests && !has_passed).cloned());
        findings.doubts.extend(doubts);
        if self.only.is_none() {
            baselines::keep(session, new, Side::After, &after, Statements::new());
        }
        let counts = &mut findings.counts;
        counts.new_failures.extend(sure);
        counts.flaky.extend(flaky);
        counts.old_failures.extend(before.failures().map(str::to_owned));
        (counts.run, counts.run_before) = (counts.run + after.count(), counts.run_before + before.count());
        findings.runs.push((before, after));
        Ok(())
    }

    /// `first` failed with counters, and `second` without. A third run tells chance from the counters' doing.
    fn confirmed<'c>(
        &'c self,
        first: Vec<String>,
        second: Vec<String>,
        run: impl Fn(&str, Option<&'c Instrumented>) -> Result<Run, Refusal>,
    ) -> Result<Failures, Refusal> {
        let counters = &self.counters[Side::After as usize];
        let (mut sure, mut flaky): (Vec<_>, Vec<_>) = first.into_iter().partition(|it| second.contains(it));
        if sure.is_empty() && !counters.files.is_empty() {
            let third = run(" a third time", second.is_empty().then_some(counters))?;
            let fails = |id: &String| third.failures().any(|it| it == id);
            match second.is_empty() {
                true => flaky.retain(|it| !fails(it)),
                false => (sure, flaky) = second.into_iter().partition(fails),
            }
        }
        Ok(Failures { sure, flaky })
    }

    fn blamed(&self, before: &Run, after: &Run) -> Vec<String> {
        let known: BTreeMap<_, _> =
            before.tests.iter().map(|(id, test)| (id_after(self.change, id), test.outcome)).collect();
        let fails = |id: &str| known.get(&id_after(self.change, id)) == Some(&Outcome::Failed);
        // What failed as a whole tells nothing of its parts.
        let was_red = |id: &str| {
            fails(id)
                || fails(id.split("::").next().unwrap_or(id))
                || fails(WHOLE_RUN) && !known.contains_key(id)
        };
        after.failures().filter(|it| !was_red(it)).map(str::to_owned).collect()
    }

    /// The tests that came to a result before the change, and do not with it.
    fn lost(&self, before: &Run, after: &Run) -> Vec<String> {
        let ended = |run: &Run| {
            let ended = run.tests.iter().filter(|it| it.1.outcome != Outcome::Skipped);
            ended.map(|it| id_after(self.change, it.0)).collect::<BTreeSet<_>>()
        };
        // Ids may hold values that a plan changes in ways that cannot be followed, so there the number has to do.
        let is_fewer = after.count() < before.count() || self.change.plan.is_none();
        ended(before).difference(&ended(after)).filter(|_| is_fewer).cloned().collect()
    }

    /// Why a run without a new failure proves less than it seems to.
    fn doubts(&self, name: &str, before: &Run, after: &Run) -> Vec<String> {
        let red = before.failures().next().map(|id| {
            let (count, message) = (counted(before.failures().count(), "failure"), &before.tests[id].message);
            format!(
                "the tests fail without the change too ({count}, such as {id}){}\n{message}",
                self.restrictions()
            )
        });
        let unfinished = (after.finished.ending == Ending::TimedOut)
            .then(|| format!("{name}: {}", after.finished.summary()));
        let none = (after.count() == 0 && red.is_none()).then(|| match after.tests.is_empty() {
            true => format!("`{name}` ran no tests, or none that could be told apart"),
            false => format!("`{name}` ran no tests to their end{}", self.restrictions()),
        });
        let narrowed = after.narrowing.as_ref().map(|it| format!("the test command is narrowed by `{it}`"));
        let lost = Some(self.lost(before, after)).filter(|it| !it.is_empty());
        let fewer = lost.map(|it| format!("fewer of the tests ran than without the change\n{}", listed(&it)));
        let original = before.originals.iter().chain(&after.originals).next();
        let strayed = original.map(|it| {
            format!(
                "the tests loaded the real {it} and not its copy; install bubblewrap, which prevents that"
            )
        });
        [red, unfinished, none, narrowed, fewer, strayed].into_iter().flatten().collect()
    }

    /// What the tests lack here that they have in the user's own shell.
    fn restrictions(&self) -> String {
        let (snapshot, mut names) =
            (self.change.snapshot(), child::withheld(&self.session.settings.passed_variables));
        let kinds = [FileKind::Python, FileKind::TypeScript, FileKind::Configuration];
        names.sort_by_cached_key(|name| {
            kinds.iter().all(|it| snapshot.files_mentioning(*it, &[name]).is_empty())
        });
        let more = if names.len() > MOST_VARIABLES { " and more" } else { "" };
        names.truncate(MOST_VARIABLES);
        let variables = names.first().map(|_| {
            format!("; they did not get {}{more}, which `--pass-env` lets through", names.join(", "))
        });
        let is_confined = self.session.bench().is_ok_and(|it| it.runner.sandbox.is_ok());
        variables.unwrap_or_default()
            + if is_confined { "; `--no-confine` gives them the network" } else { "" }
    }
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
