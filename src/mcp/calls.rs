//! The tools that try, verify and write a change.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;

use super::arguments::{Edit, ExecutePlan, PreviewPlan, RefactorSmart, ShowResult, TracePlan, VerifyChange};
use super::kept::{Kept, Shelf};
use super::pages;
use super::results::{self, Answer};
use crate::atoms::Uncertain;
use crate::engine::{Engine, Outcome};
use crate::land::Writer;
use crate::plan::Plan;
use crate::planner::Intent;
use crate::report::{Code, Refusal};
use crate::text::{Diff, FilePath, Source};
use crate::verify::{self, Options};
use crate::workflows::{self, Checks, Defaults, Job, Landing, Roots};
use crate::workspace::{Cancel, Snapshot, Workspace};

#[derive(Clone)]
pub(super) struct Call {
    pub(super) roots: Roots,
    /// `None` is the first of the roots.
    pub(super) root: Option<PathBuf>,
    pub(super) defaults: Defaults,
    pub(super) shelf: Shelf,
    pub(super) cancel: Cancel,
    pub(super) progress: UnboundedSender<String>,
}

impl Call {
    pub(super) fn preview_plan(&self, PreviewPlan { plan, uncertain }: PreviewPlan) -> Answer {
        if uncertain == Uncertain::Trace {
            return Err(invalid("preview_plan runs no code; call trace_plan".to_owned()));
        }
        self.preview(plan, uncertain, Checks::default())
    }

    pub(super) fn trace_plan(&self, TracePlan { plan, test_cmd }: TracePlan) -> Answer {
        self.preview(plan, Uncertain::Trace, Checks { gates: None, ..self.gates(test_cmd, false, None) })
    }

    pub(super) fn execute_plan(&self, arguments: ExecutePlan) -> Answer {
        let ExecutePlan { plan, plan_id, uncertain, commit, require_safe, quick, test_cmd } = arguments;
        let previewed = plan_id.map(|id| self.shelf.get(&id)).transpose()?;
        let root = self.root.clone().or(previewed.as_ref().map(|kept| kept.root.clone()));
        let checks = Checks { require_safe, ..self.gates(test_cmd, quick, None) };
        Self { root, ..self.clone() }.with_job(checks, |job| {
            let landing = Landing::new(job.snapshot.root(), true, commit)?;
            let (outcome, plan, uncertain) = match (plan, &previewed) {
                (Some(plan), None) => {
                    let (outcome, plan) = job.run(&job.located(plan)?, uncertain);
                    (outcome, plan, uncertain)
                }
                (None, Some(kept)) => run_again(job, kept)?,
                _ => return Err(invalid("give exactly one of `plan` and `planId`".to_owned())),
            };
            let mut outcome = job.checked(outcome, Some((&plan, uncertain)));
            job.land(&mut outcome, &plan, &landing);
            Ok(results::of_plan(
                &self.shelf.keep(job.snapshot.root().to_owned(), &outcome, None),
                previewed.is_some(),
            ))
        })
    }

    pub(super) fn show_result(&self, arguments: ShowResult) -> Answer {
        pages::of_result(&*self.shelf.get(&arguments.plan_id)?, arguments)
    }

    pub(super) fn verify_change(&self, arguments: VerifyChange) -> Answer {
        let VerifyChange { edits, unified_diff, test_cmd, quick, differential } = arguments;
        self.with_job(self.gates(test_cmd, quick, differential.then_some(true)), |job| {
            let outcome = match (edits, unified_diff) {
                (Some(edits), None) => edited(job.snapshot, edits)?,
                (None, Some(diff)) => verify::read_diff(job.snapshot, diff.as_bytes())?,
                _ => return Err(invalid("give exactly one of `edits` and `unifiedDiff`".to_owned())),
            };
            Ok(results::verdict(&job.checked(outcome, None).report()))
        })
    }

    pub(super) fn refactor_smart(&self, arguments: RefactorSmart) -> Answer {
        let RefactorSmart { intent, context, files, dry_run, commit, allow_untested } = arguments;
        let checks = Checks { allows_untested: allow_untested, ..self.gates(None, false, None) };
        self.with_job(if dry_run { Checks::default() } else { checks }, |job| {
            let landing = Landing::new(job.snapshot.root(), !dry_run, commit && !dry_run)?;
            let mut intent = Intent { text: intent, context, ..Intent::default() };
            workflows::read_files(job.snapshot, &files, &mut intent)?;
            let (mut outcome, plan) =
                job.pursue(&intent, &self.defaults.model, &mut |plan| job.try_plan(plan, Uncertain::Ask));
            if !allow_untested {
                workflows::require_tested(
                    &mut outcome,
                    "look at it with `dryRun`, and pass `allowUntested` to write it",
                );
            }
            plan.iter().for_each(|plan| job.land(&mut outcome, plan, &landing));
            let previewed = plan.filter(|_| dry_run).map(|plan| (plan, Uncertain::Ask));
            Ok(results::of_plan(&self.shelf.keep(job.snapshot.root().to_owned(), &outcome, previewed), false))
        })
    }

    pub(super) fn undo(&self) -> Answer {
        Ok(results::report(&workflows::undo(&self.roots.project(self.root.as_deref())?)?))
    }

    pub(super) fn with_job(&self, checks: Checks, work: impl FnOnce(&Job<'_>) -> Answer) -> Answer {
        let workspace = Workspace::open(&self.roots.project(self.root.as_deref())?)?;
        let recovery = Writer::new(workspace.root()).recover()?;
        let (engine, snapshot) = (&Engine::default(), &workspace.snapshot(self.cancel.clone()));
        let progress = &|doing: &str| _ = self.progress.send(doing.to_owned());
        let mut answer = work(&Job { engine, snapshot, checks, progress })
            .unwrap_or_else(|refusal| results::report(&refusal.into()));
        for warning in recovery {
            let earlier = answer["warnings"].as_array().cloned().unwrap_or_default();
            answer["warnings"] = earlier.into_iter().chain([Value::from(warning)]).collect();
        }
        Ok(answer)
    }

    fn preview(&self, plan: Value, uncertain: Uncertain, checks: Checks) -> Answer {
        self.with_job(checks, |job| {
            let (outcome, plan) = job.run(&job.located(plan)?, uncertain);
            // The plan now holds what a trace has shown.
            let uncertain = if uncertain == Uncertain::Trace { Uncertain::Ask } else { uncertain };
            Ok(results::of_plan(
                &self.shelf.keep(job.snapshot.root().to_owned(), &outcome, Some((plan, uncertain))),
                false,
            ))
        })
    }

    fn gates(&self, test_command: Option<String>, quick: bool, differential: Option<bool>) -> Checks {
        let tools = Options { test_command, quick, differential, ..self.defaults.gates.clone() };
        Checks { gates: Some(tools.clone()), tools, ..Checks::default() }
    }
}

/// Runs a previewed plan on the project as it is now. It has to come to what the agent has seen.
fn run_again(job: &Job<'_>, kept: &Kept) -> Result<(Outcome, Plan, Uncertain), Refusal> {
    let (plan, uncertain) =
        kept.executable.clone().filter(|_| kept.root == job.snapshot.root()).ok_or_else(|| {
            invalid(format!("`{}` is no preview of a change to this project; send the plan itself", kept.id))
        })?;
    let (outcome, plan) = job.run(&plan, uncertain);
    job.snapshot.check_cancelled()?;
    let is_asked_anew = outcome.unobserved().count() != kept.report.uncertain.len();
    if Diff::of(&outcome.updates).to_string() != kept.report.diff || is_asked_anew {
        let message =
            "the project has changed since the preview, so nothing was written; preview the plan again";
        return Err(Refusal::new(Code::FileChanged, message));
    }
    Ok((outcome, plan, uncertain))
}

/// Edits of one file apply in turn.
fn edited(snapshot: &Snapshot, edits: Vec<Edit>) -> Result<Outcome, Refusal> {
    let mut texts = BTreeMap::<FilePath, Option<String>>::new();
    for Edit { path: spelled, new_content, old_text, new_text, delete } in edits {
        let path = snapshot.project_path(&spelled)?;
        let text = match (new_content, old_text.zip(new_text), delete) {
            (Some(whole), None, false) => Some(whole),
            (None, None, true) => None,
            (None, Some((old, new)), false) => {
                let source = texts.remove(&path).flatten().map_or_else(
                    || snapshot.read_file(&path),
                    |it| Ok(Source::new(path.clone(), it).into()),
                )?;
                let [old, new] =
                    [old, new].map(|it| it.replace("\r\n", "\n").replace('\n', source.newline()));
                match source.text().matches(&old).count() {
                    1 => Some(source.text().replace(&old, &new)),
                    count => {
                        return Err(invalid(format!(
                            "`oldText` stands {count} times in {spelled}, and must stand there once"
                        )));
                    }
                }
            }
            _ => {
                return Err(invalid(format!(
                    "the edit of {spelled} needs `newContent`, or `oldText` with `newText`, or `delete`"
                )));
            }
        };
        texts.insert(path, text);
    }
    let mut outcome = Outcome::default();
    for (path, text) in texts {
        let before =
            (snapshot.is_file(&path) || text.is_none()).then(|| snapshot.read_file(&path)).transpose()?;
        let storage = before.as_ref().map(|it| it.storage).unwrap_or_default();
        let after = text.map(|it| Source::stored_as(path, it, storage));
        if before.as_deref().map(Source::text) != after.as_ref().map(Source::text) {
            outcome.updates.push(verify::update_between(before, after)?);
        }
    }
    if outcome.updates.is_empty() {
        return Err(invalid("the edits change nothing; were they written already?".to_owned()));
    }
    Ok(outcome)
}

fn invalid(message: String) -> Refusal {
    Refusal::new(Code::InvalidCall, message)
}
