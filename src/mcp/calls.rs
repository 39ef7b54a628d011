//! What each tool does.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;

use super::arguments::{
    Edit, ExecutePlan, FindReferences, PreviewPlan, Project, RefactorSmart, TracePlan, VerifyChange,
};
use super::results;
use crate::atoms::Uncertain;
use crate::engine::{Engine, Outcome};
use crate::land::Writer;
use crate::plan::Plan;
use crate::planner::Intent;
use crate::report::{Code, Refusal};
use crate::text::{FilePath, Source};
use crate::verify::{self, Options};
use crate::workflows::{self, Checks, Defaults, Job, Landing, Roots};
use crate::workspace::{Cancel, Snapshot, Workspace};

type Answer = Result<Value, Refusal>;

pub(super) struct Call {
    pub(super) roots: Roots,
    pub(super) defaults: Defaults,
    pub(super) cancel: Cancel,
    pub(super) progress: UnboundedSender<String>,
}

impl Call {
    pub(super) fn find_references(
        &self,
        FindReferences { repo_root, file, symbol, line }: FindReferences,
    ) -> Answer {
        self.with_job(repo_root, Checks::default(), |job| {
            Ok(results::references(&job.references(&file, &symbol, line)?))
        })
    }

    pub(super) fn preview_plan(&self, PreviewPlan { repo_root, plan, uncertain }: PreviewPlan) -> Answer {
        if uncertain == Uncertain::Trace {
            return Err(invalid("preview_plan runs no code; call trace_plan".to_owned()));
        }
        let plan = Plan::from_field(plan)?;
        self.with_job(repo_root, Checks::default(), |job| {
            Ok(results::report(&job.try_plan(&plan, uncertain).report()))
        })
    }

    pub(super) fn trace_plan(&self, TracePlan { repo_root, plan, test_cmd }: TracePlan) -> Answer {
        let plan = Plan::from_field(plan)?;
        self.with_job(repo_root, Checks { gates: None, ..self.gates(test_cmd, None) }, |job| {
            Ok(results::report(&job.try_plan(&plan, Uncertain::Trace).report()))
        })
    }

    pub(super) fn execute_plan(&self, arguments: ExecutePlan) -> Answer {
        let ExecutePlan { repo_root, plan, uncertain, commit, require_safe, test_cmd } = arguments;
        let plan = Plan::from_field(plan)?;
        self.with_job(repo_root, Checks { require_safe, ..self.gates(test_cmd, None) }, |job| {
            let landing = Landing::new(job.snapshot.root(), true, commit)?;
            let mut outcome = job.try_plan(&plan, uncertain);
            job.land(&mut outcome, &plan, &landing);
            Ok(results::report(&outcome.report()))
        })
    }

    pub(super) fn verify_change(&self, arguments: VerifyChange) -> Answer {
        let VerifyChange { repo_root, edits, unified_diff, test_cmd, differential } = arguments;
        self.with_job(repo_root, self.gates(test_cmd, differential.then_some(true)), |job| {
            let outcome = match (edits, unified_diff) {
                (Some(edits), None) => edited(job.snapshot, edits)?,
                (None, Some(diff)) => verify::read_diff(job.snapshot, diff.as_bytes())?,
                _ => return Err(invalid("give exactly one of `edits` and `unifiedDiff`".to_owned())),
            };
            Ok(results::verdict(&job.checked(outcome, None).report()))
        })
    }

    pub(super) fn refactor_smart(&self, arguments: RefactorSmart) -> Answer {
        let RefactorSmart { repo_root, intent, context, files, dry_run, commit, allow_untested } = arguments;
        let checks = Checks { allows_untested: allow_untested, ..self.gates(None, None) };
        self.with_job(repo_root, if dry_run { Checks::default() } else { checks }, |job| {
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
            plan.inspect(|it| job.land(&mut outcome, it, &landing));
            Ok(results::report(&outcome.report()))
        })
    }

    pub(super) fn undo(&self, Project { repo_root }: Project) -> Answer {
        Ok(results::report(&workflows::undo(&self.roots.project(repo_root.as_deref())?)?))
    }

    fn gates(&self, test_command: Option<String>, differential: Option<bool>) -> Checks {
        let tools = Options { test_command, differential, ..self.defaults.gates.clone() };
        Checks { gates: Some(tools.clone()), tools, ..Checks::default() }
    }

    fn with_job(
        &self,
        root: Option<PathBuf>,
        checks: Checks,
        work: impl FnOnce(&Job<'_>) -> Answer,
    ) -> Answer {
        let workspace = Workspace::open(&self.roots.project(root.as_deref())?)?;
        let recovery = Writer::new(workspace.root()).recover()?;
        let (engine, snapshot) = (&Engine::default(), &workspace.snapshot(self.cancel.clone()));
        let progress = &|doing: &str| _ = self.progress.send(doing.to_owned());
        let mut answer = work(&Job { engine, snapshot, checks, progress })
            .unwrap_or_else(|it| results::report(&it.into()));
        if let Some(warnings) = answer["warnings"].as_array_mut() {
            warnings.extend(recovery.into_iter().map(Value::from));
        }
        Ok(answer)
    }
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
