//! The runs of the console: one at a time in each project, whose last preview waits to be applied, and whose last
//! write can be taken back.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use serde::Serialize;
use serde_json::{Value, json};

use super::answer::Answer;
use crate::atoms::Uncertain;
use crate::engine::{Engine, Outcome};
use crate::land::Writer;
use crate::plan::Plan;
use crate::report::{Code, Refusal, Status};
use crate::text::FileUpdate;
use crate::workflows::{Checks, Defaults, Goal, Job, Landing, Roots};
use crate::workspace::{Cancel, Snapshot, Workspace};

/// Is told an event's name and its data.
pub(super) type Listener = Arc<dyn Fn(&'static str, Value) + Send + Sync>;

pub(super) struct Console {
    pub(super) roots: Roots,
    defaults: Defaults,
    running: Mutex<BTreeMap<PathBuf, Cancel>>,
    previews: Mutex<BTreeMap<PathBuf, Preview>>,
    writes: Mutex<BTreeMap<PathBuf, Written>>,
    last_id: AtomicU64,
}

/// The right to work in a project, until it is dropped.
pub(super) struct Turn {
    console: Arc<Console>,
    root: PathBuf,
    pub(super) cancel: Cancel,
}

/// What a page needs to know that has missed an answer.
#[derive(Serialize)]
pub(super) struct Standing {
    running: bool,
    /// The preview that can still be applied.
    preview: Option<u64>,
    written: Option<Written>,
}

/// The last preview that was applied, unless it has been taken back.
#[derive(Clone, Serialize)]
struct Written {
    preview: u64,
    goal: String,
    files: usize,
    #[serde(skip)]
    updates: Vec<FileUpdate>,
}

struct Preview {
    id: u64,
    snapshot: Snapshot,
    outcome: Outcome,
    plan: Plan,
}

impl Console {
    pub(super) fn new(roots: Roots, defaults: Defaults) -> Self {
        let (running, previews, writes, last_id) = Default::default();
        Self { roots, defaults, running, previews, writes, last_id }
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

    pub(super) fn standing(&self, spelled: Option<&Path>) -> Result<Standing, Refusal> {
        let root = self.roots.project(spelled)?;
        // While this is held, no run starts or ends.
        let running = lock(&self.running);
        Ok(Standing {
            running: running.contains_key(&root),
            preview: lock(&self.previews).get(&root).map(|preview| preview.id),
            written: lock(&self.writes).get(&root).cloned(),
        })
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
            let (outcome, plan) = job.run(plan, uncertain);
            if outcome.refusal.is_none() {
                tell("edits", json!(Answer::new(&job, &outcome, Some(&plan))));
            }
            job.checked(outcome, Some((&plan, uncertain)))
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
    pub(super) fn apply(self, id: u64) -> Result<Answer, Refusal> {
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
        if outcome.written {
            let (updates, goal) = (outcome.updates.clone(), plan.goal());
            let written = Written { preview: id, goal, files: updates.len(), updates };
            lock(&self.console.writes).insert(self.root.clone(), written);
        }
        Ok(self.answer(&outcome))
    }

    /// Writes the reverse of what preview `id` wrote. The journal's last write may by now be someone else's.
    pub(super) fn undo(self, id: u64) -> Result<Answer, Refusal> {
        let written = lock(&self.console.writes).get(&self.root).filter(|last| last.preview == id).cloned();
        let written = written.ok_or_else(|| {
            Refusal::new(Code::NothingToUndo, "this change has been taken back, or another has followed it")
        })?;
        let reverse = |update: FileUpdate| FileUpdate::between(update.after, update.before);
        let updates: Vec<_> = written.updates.into_iter().map(reverse).collect();
        let warnings = Writer::new(&self.root).write(&updates).map_err(|refusal| match refusal.code {
            Code::FileChanged => {
                Refusal { message: format!("an undo would lose later edits: {refusal}"), ..refusal }
            }
            _ => refusal,
        })?;
        lock(&self.console.writes).remove(&self.root);
        Ok(self.answer(&Outcome { updates, warnings, written: true, ..Outcome::default() }))
    }

    fn answer(&self, outcome: &Outcome) -> Answer {
        let mut answer = Answer::from(outcome.report());
        answer.repository = Some(self.root.display().to_string());
        answer
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        lock(&self.console.running).remove(&self.root);
    }
}

/// What these guard is whole wherever a panic can happen.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
