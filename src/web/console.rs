//! The runs of the console: one at a time in each project, whose last preview waits to be applied.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};

use crate::atoms::Uncertain;
use crate::engine::{Engine, Outcome};
use crate::guard::fingerprints::{self, ChangedFile};
use crate::land::Writer;
use crate::plan::Plan;
use crate::report::{Code, Refusal, Report, Review, Status};
use crate::verify::{self, Subject};
use crate::workflows::{Checks, Defaults, Goal, Job, Landing, Roots};
use crate::workspace::{Cancel, Snapshot, Workspace};

/// Is told an event's name and its data.
pub(super) type Listener = Arc<dyn Fn(&'static str, Value) + Send + Sync>;

pub(super) struct Console {
    pub(super) roots: Roots,
    defaults: Defaults,
    running: Mutex<BTreeMap<PathBuf, Cancel>>,
    previews: Mutex<BTreeMap<PathBuf, Preview>>,
    last_id: AtomicU64,
}

/// The right to work in a project, until it is dropped.
pub(super) struct Turn {
    console: Arc<Console>,
    root: PathBuf,
    pub(super) cancel: Cancel,
}

#[derive(Serialize)]
pub(super) struct Answer {
    #[serde(flatten)]
    pub(super) report: Report,
    plan: Option<Plan>,
    files: Vec<ChangedFile>,
    review: Option<Review>,
    /// What to apply it by, if it may be applied.
    preview: Option<u64>,
}

struct Preview {
    id: u64,
    snapshot: Snapshot,
    outcome: Outcome,
    plan: Plan,
}

impl Console {
    pub(super) fn new(roots: Roots, defaults: Defaults) -> Self {
        let (running, previews, last_id) = Default::default();
        Self { roots, defaults, running, previews, last_id }
    }

    pub(super) fn turn(self: &Arc<Self>, spelled: Option<&Path>) -> Result<Turn, Refusal> {
        let (root, cancel, mut running) =
            (self.roots.project(spelled)?, Cancel::default(), lock(&self.running));
        if let Some(busy) = running.keys().find(|it| it.starts_with(&root) || root.starts_with(it)) {
            return Err(Refusal::new(
                Code::Busy,
                format!("another run in {} has not ended; wait, or cancel it", busy.display()),
            ));
        }
        running.insert(root.clone(), cancel.clone());
        Ok(Turn { console: self.clone(), root, cancel })
    }

    /// Whether there was a run to cancel.
    pub(super) fn cancel(&self, spelled: Option<&Path>) -> Result<bool, Refusal> {
        Ok(lock(&self.running).get(&self.roots.project(spelled)?).map(Cancel::cancel).is_some())
    }

    /// Ends the runs, and lets a write finish.
    pub(super) async fn shut_down(&self) {
        while lock(&self.running).values().map(Cancel::cancel).count() > 0 {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    }
}

impl Turn {
    pub(super) fn preview(
        self,
        goal: &Goal,
        uncertain: Uncertain,
        verifies: bool,
        tell: &Listener,
    ) -> Result<Answer, Refusal> {
        let Console { defaults, previews, last_id, .. } = &*self.console;
        lock(previews).remove(&self.root);
        let (workspace, mut checks) = (Workspace::open(&self.root)?, defaults.checks(verifies));
        let recovery = Writer::new(workspace.root()).recover()?;
        if let Some(gates) = &mut checks.gates {
            let tell = tell.clone();
            gates.on_gate = Some(Arc::new(move |gate| tell("gate", json!(gate))));
        }
        let (engine, snapshot) = (&Engine::default(), workspace.snapshot(self.cancel.clone()));
        let job =
            Job { engine, snapshot: &snapshot, checks, progress: &|doing| tell("progress", json!(doing)) };
        let (mut outcome, plan) = job.reach(goal, &defaults.model, &mut |plan| {
            tell("plan", json!(plan));
            let outcome = engine.run(&snapshot, plan, uncertain);
            if outcome.refusal.is_none() {
                tell("edits", json!(Answer::new(&job, &outcome, Some(plan))));
            }
            job.checked(outcome, Some((plan, uncertain)))
        });
        outcome.warnings.extend(recovery);
        let mut answer = Answer::new(&job, &outcome, plan.as_ref());
        if let Some(plan) =
            plan.filter(|_| outcome.status() == Status::Applied && !outcome.updates.is_empty())
        {
            let id = *answer.preview.insert(last_id.fetch_add(1, Ordering::Relaxed) + 1);
            lock(previews).insert(self.root.clone(), Preview { id, snapshot, outcome, plan });
        }
        Ok(answer)
    }

    /// Writes what was shown, and nothing that was worked out since.
    pub(super) fn apply(self, id: u64) -> Result<Report, Refusal> {
        let outdated =
            |why| Refusal::new(Code::FileChanged, format!("{why}, so nothing was written; preview again"));
        let taken =
            lock(&self.console.previews).extract_if(.., |root, it| *root == self.root && it.id == id).next();
        let (_, Preview { snapshot, mut outcome, plan, .. }) =
            taken.ok_or_else(|| outdated("this preview has been applied, or replaced by another"))?;
        if snapshot.changed_on_disk() {
            return Err(outdated("the project has changed since the preview"));
        }
        let job = Job {
            engine: &Engine::default(),
            snapshot: &snapshot,
            checks: Checks::default(),
            progress: &|_| (),
        };
        job.land(&mut outcome, &plan, &Landing::Write);
        Ok(outcome.report())
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        lock(&self.console.running).remove(&self.root);
    }
}

impl Answer {
    fn new(&Job { engine, snapshot, .. }: &Job<'_>, outcome: &Outcome, plan: Option<&Plan>) -> Self {
        let subject = Subject { engine, snapshot, outcome, plan: plan.map(|it| (it, Uncertain::Ask)) };
        Self {
            report: outcome.report(),
            plan: plan.cloned(),
            files: fingerprints::changed_files(&engine.programs(snapshot), &outcome.updates),
            review: outcome.refusal.is_none().then(|| verify::review(subject)),
            preview: None,
        }
    }
}

impl From<Report> for Answer {
    fn from(report: Report) -> Self {
        Self { report, plan: None, files: Vec::new(), review: None, preview: None }
    }
}

/// What these guard is whole wherever a panic can happen.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
