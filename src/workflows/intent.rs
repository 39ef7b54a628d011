//! From a sentence to a change: plan, try, and hand what failed back to the model.

use super::Job;
use crate::atoms::{Past, Selection};
use crate::engine::Outcome;
use crate::plan::Plan;
use crate::planner::{self, Intent, Model, ModelOptions, Planner};
use crate::report::{Basis, Code, Place, Planning, Refusal, Status};
use crate::text::counted;
use crate::workspace::Snapshot;

type Attempt<'a> = &'a mut dyn FnMut(&Plan) -> Outcome;

/// What a user asks for.
pub(crate) enum Goal {
    Intent(Box<Intent>),
    Plan(Plan),
}

impl Goal {
    /// From a request that has to give exactly one of the two.
    pub(crate) fn new(intent: Option<String>, plan: Option<Plan>) -> Result<Self, Refusal> {
        match (intent, plan) {
            (Some(text), None) => Ok(Self::Intent(Box::new(Intent { text, ..Intent::default() }))),
            (None, Some(plan)) => Ok(Self::Plan(plan)),
            _ => Err(Refusal::new(Code::InvalidCall, "give either an intent or a plan")),
        }
    }
}

impl Job<'_> {
    /// Like [`Self::pursue`]. A plan is tried once.
    pub(crate) fn reach(
        &self,
        goal: &Goal,
        model: &ModelOptions,
        attempt: Attempt<'_>,
    ) -> (Outcome, Option<Plan>) {
        match goal {
            Goal::Intent(intent) => self.pursue(intent, model, attempt),
            Goal::Plan(plan) => (attempt(plan), Some(plan.clone())),
        }
    }

    /// Gives what came of the last plan, and that plan. `attempt` runs and checks one.
    pub(crate) fn pursue(
        &self,
        intent: &Intent,
        model: &ModelOptions,
        attempt: Attempt<'_>,
    ) -> (Outcome, Option<Plan>) {
        let (mut planning, mut last) = (Planning::default(), None);
        let mut counted_attempt = |plan: &Plan| {
            planning.attempts += 1;
            attempt(last.insert(plan.clone()))
        };
        let mut name = None;
        let outcome = match planner::commands::read(self.engine, self.snapshot, intent) {
            _ if intent.text.trim().is_empty() => {
                Err(Refusal::new(Code::InvalidCall, "the intent is empty; say what to do"))
            }
            Ok(Some(action)) => Ok(counted_attempt(&Plan::single(action))),
            Ok(None) => Model::new(model, self.snapshot).and_then(|model| {
                name = Some(model.name.clone());
                self.converse(&model, intent, &mut counted_attempt)
            }),
            Err(refusal) => Err(refusal),
        };
        let planning = Planning {
            model: name,
            plan: last.as_ref().and_then(|it| serde_json::to_value(it).ok()),
            ..planning
        };
        (Outcome { planning: Some(planning), ..outcome.unwrap_or_else(Outcome::from) }, last)
    }

    fn converse(&self, model: &Model, intent: &Intent, attempt: Attempt<'_>) -> Result<Outcome, Refusal> {
        let (mut planner, mut rejected) = (Planner::new(model, self.snapshot, intent), None);
        for round in 1..=model.most_attempts {
            (self.progress)(&format!("asking {} (attempt {round} of {})", model.name, model.most_attempts));
            let mut plan = planner.ask(&|look| self.shown(look))?;
            // To give up is no success: what stopped the plan before is the answer.
            if planner::does_nothing(&plan) && rejected.is_some() {
                break;
            }
            for step in plan.instructions.iter_mut().filter(|_| intent.leaves_sites_to_user) {
                (step.include_sites, step.exclude_sites) = Default::default();
            }
            let mut outcome = attempt(&plan);
            let entries = plan.instructions.iter().flat_map(|step| step.site_entries()).count();
            // An entry may stand for a group, or for an inferred site.
            let sites = outcome.uncertain.iter().filter(|site| site.basis == Basis::Plan).count();
            let decided = if entries > 0 { entries.max(sites) } else { 0 };
            if decided > 0 {
                outcome.warnings.push(format!(
                    "the model decided {}; look them over",
                    counted(decided, "uncertain site")
                ));
            }
            let code = outcome.refusal.as_ref().map(|it| it.code);
            if outcome.status() == Status::Applied
                || matches!(code, Some(Code::Cancelled | Code::InvalidCall | Code::NotProved))
                || intent.leaves_sites_to_user && code == Some(Code::UncertainSites)
            {
                return Ok(outcome);
            }
            planner.reject(&outcome);
            rejected = Some(outcome);
        }
        Ok(rejected.unwrap_or_default())
    }
}

/// Adds files to an intent. One that is spelled `FILE:LINE-LINE`, or with `LINE:COLUMN`, is the selection.
pub(crate) fn read_files(
    snapshot: &Snapshot,
    spelled: &[String],
    intent: &mut Intent,
) -> Result<(), Refusal> {
    for text in spelled {
        let split = text
            .match_indices(':')
            .find_map(|(at, _)| Some((&text[..at], text[at + 1..].parse::<Selection>().ok()?)));
        let source = snapshot.read(&planner::paths::one(snapshot, split.map_or(text, |it| it.0))?)?;
        match split {
            Some((_, selection)) => {
                let past = Past::new(snapshot.clone());
                intent.focus = Some(Place::new(&source, past.selected(&source.path, selection)?).in_file());
            }
            None => intent.files.push(source.file().clone()),
        }
    }
    Ok(())
}
