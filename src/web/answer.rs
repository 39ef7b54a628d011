//! The report, with what the page shows beside it.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::atoms::Uncertain;
use crate::engine::Outcome;
use crate::guard::fingerprints::{self, ChangedFile};
use crate::plan::Plan;
use crate::report::{Audience, Report, Review};
use crate::verify::{self, Subject};
use crate::workflows::Job;

#[derive(Serialize)]
pub(super) struct Answer {
    #[serde(flatten)]
    pub(super) report: Report,
    /// `None` if the request was turned down before it got to one.
    pub(super) repository: Option<String>,
    plan: Option<Plan>,
    /// What each step does, by its id.
    steps: BTreeMap<String, String>,
    explanation: Option<Explanation>,
    files: Vec<ChangedFile>,
    review: Option<Review>,
    /// What to apply it by, if it may be applied.
    pub(super) preview: Option<u64>,
}

/// Of the refusal.
#[derive(Serialize)]
struct Explanation {
    /// For someone who has written no plan.
    message: String,
    /// The line of code at each of its locations.
    lines: Vec<String>,
}

impl Answer {
    pub(super) fn new(
        &Job { engine, snapshot, .. }: &Job<'_>,
        outcome: &Outcome,
        plan: Option<&Plan>,
    ) -> Self {
        let subject = Subject { engine, snapshot, outcome, plan: plan.map(|plan| (plan, Uncertain::Ask)) };
        let steps = plan.iter().flat_map(|plan| &plan.instructions);
        Self {
            repository: Some(snapshot.root().display().to_string()),
            plan: plan.cloned(),
            steps: steps.map(|step| (step.id.clone(), step.action.describe())).collect(),
            files: fingerprints::changed_files(&engine.programs(snapshot), &outcome.updates),
            review: outcome.refusal.is_none().then(|| verify::review(subject)),
            ..outcome.report().into()
        }
    }
}

impl From<Report> for Answer {
    fn from(report: Report) -> Self {
        let explanation = report.refusal.as_ref().map(|refusal| Explanation {
            message: refusal.message_for(Audience::Console),
            lines: refusal.locations.iter().map(|location| location.place.line_text()).collect(),
        });
        let (repository, plan, steps, files, review, preview) = Default::default();
        Self { report, repository, plan, steps, explanation, files, review, preview }
    }
}
