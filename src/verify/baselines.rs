//! The runs of the suites without the change. One that passed is kept, by the content of the project.
//!
//! Invariant: a kept run can only vouch. Whatever speaks against a change is compared with a fresh one.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_128;

use super::change::Side;
use super::child::{Ending, Finished};
use super::gates::Session;
use super::instrument::{Instrumented, Statements};
use super::suites::{Run, Suite, Task, Test};
use crate::index;
use crate::report::Refusal;

/// For each project.
const MOST_KEPT: usize = 24;

/// By the suite's name, each with whether it is from an earlier verification.
#[derive(Default)]
pub(super) struct Baselines(RefCell<BTreeMap<String, (Rc<Run>, bool)>>);

#[derive(Serialize, Deserialize)]
struct Kept {
    tests: BTreeMap<String, Test>,
    ran: Statements,
    time: Duration,
}

impl Baselines {
    /// One in which the files of `counters` were counted, and whether it is from an earlier verification.
    pub(super) fn of(
        &self,
        session: &Session<'_>,
        suite: &Suite,
        counters: &Instrumented,
    ) -> Result<(Rc<Run>, bool), Refusal> {
        let known = self.0.borrow().get(&suite.name).cloned();
        let known = known.or_else(|| Some((Rc::new(read(&file_of(session, suite, Side::Before)?)?), true)));
        match known.filter(|(run, _)| counters.files.iter().all(|it| run.ran.contains_key(it.0.as_str()))) {
            Some(known) => Ok(self.0.borrow_mut().entry(suite.name.clone()).or_insert(known).clone()),
            None => Ok((self.fresh(session, suite, counters)?, false)),
        }
    }

    pub(super) fn fresh(
        &self,
        session: &Session<'_>,
        suite: &Suite,
        counters: &Instrumented,
    ) -> Result<Rc<Run>, Refusal> {
        (session.progress)(&format!("running {} without the change", suite.name));
        let run = |counters| {
            session.run(session.change, Side::Before, |bench| {
                suite.run(bench, &Task { counters, ..Task::default() })
            })
        };
        let mut baseline = run(Some(counters))?;
        // The counters may be to blame.
        if baseline.failures().next().is_some()
            && !counters.files.is_empty()
            && baseline.finished.ending != Ending::TimedOut
        {
            baseline = Run { ran: baseline.ran, ..run(None)? };
        }
        keep(session, suite, Side::Before, &baseline, baseline.ran.clone());
        let baseline = Rc::new(baseline);
        self.0.borrow_mut().insert(suite.name.clone(), (baseline.clone(), false));
        Ok(baseline)
    }
}

/// The run with the change is the baseline of the next one. What cannot be kept is only run again.
pub(super) fn keep(session: &Session<'_>, suite: &Suite, side: Side, run: &Run, ran: Statements) {
    let Some(file) = file_of(session, suite, side) else { return };
    if !run.finished.succeeded()
        || run.failures().next().is_some()
        || !run.originals.is_empty()
        || run.count() == 0
    {
        fs::remove_file(file).ok();
        return;
    }
    let (folder, kept) =
        (file.with_file_name(""), Kept { tests: run.tests.clone(), ran, time: run.finished.time });
    let written = fs::create_dir_all(&folder).and_then(|()| {
        let draft = tempfile::NamedTempFile::new_in(&folder)?;
        serde_json::to_writer(std::io::BufWriter::new(&draft), &kept)?;
        Ok(draft.persist(file).map(drop)?)
    });
    written.unwrap_or_else(|error| {
        tracing::warn!("cannot keep the run of the tests in {}: {error}", folder.display())
    });
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut all: Vec<_> =
        entries.map(|it| (it.metadata().and_then(|it| it.modified()).ok(), it.path())).collect();
    all.sort();
    all.iter().rev().skip(MOST_KEPT).for_each(|it| _ = fs::remove_file(&it.1));
}

fn read(file: &PathBuf) -> Option<Run> {
    let Kept { tests, ran, time } = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
    Some(Run {
        tests,
        ran,
        ..Run::new(Finished { ending: Ending::Status(0), output: String::new(), is_cut: false, time })
    })
}

fn file_of(session: &Session<'_>, suite: &Suite, side: Side) -> Option<PathBuf> {
    let (root, runner) = (session.change.snapshot().root(), &session.bench().ok()?.runner);
    let content = runner.shadow.digest(&session.change.overlay(side).ok()?);
    let way =
        (env!("CARGO_PKG_VERSION"), &suite.job, runner.sandbox.is_ok(), &session.settings.passed_variables);
    let key = xxh3_128(format!("{content} {way:?} {:?}", std::env::var_os("PYTEST_ADDOPTS")).as_bytes());
    let project = format!("baselines/{:032x}", xxh3_128(root.as_os_str().as_encoded_bytes()));
    Some(
        index::cache_folder()
            .filter(|it| !it.starts_with(root))?
            .join(project)
            .join(format!("{key:032x}.json")),
    )
}
