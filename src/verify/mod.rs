//! Runs the project's own checks on a change, in a copy of the project, and says what they did not show.
//!
//! Invariant: a gate blames only what the change introduced, and whatever could not be measured stands in the way
//! of SAFE. Nothing here writes to the project.

mod baselines;
mod builds;
mod change;
mod checkers;
mod child;
mod contracts;
mod coverage;
mod coverage_map;
pub(crate) mod diagnostics;
mod differential;
mod doctor;
mod environments;
mod format;
mod gates;
mod imports;
mod install;
mod instrument;
mod layers;
mod masking;
mod packages;
mod patch;
mod reach;
mod renames;
mod review;
mod scope;
mod settings;
mod shadow;
mod suites;
mod syntax;
mod testing;
mod tools;
mod trace;

use std::time::Instant;

use change::Change;
pub(crate) use doctor::doctor;
pub(crate) use format::format;
use gates::Session;
pub(crate) use install::install_locked;
pub(crate) use patch::{read_diff, update_between};
pub(crate) use scope::require_scope;
pub(crate) use settings::Options;
use settings::Settings;
pub(crate) use shadow::wait_for_removal;
pub(crate) use trace::trace;

use crate::atoms::Uncertain;
use crate::engine::{Engine, Outcome};
use crate::plan::Plan;
use crate::report::{Recommendation, Refusal, Review, Verdict, Verification};
use crate::workspace::Snapshot;

/// A change to a snapshot, from a plan or from anyone's diff.
#[derive(Clone, Copy)]
pub(crate) struct Subject<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) snapshot: &'a Snapshot,
    pub(crate) outcome: &'a Outcome,
    /// With what was decided about its uncertain sites.
    pub(crate) plan: Option<(&'a Plan, Uncertain)>,
}

/// Is told what is about to run.
pub(crate) type Progress<'a> = &'a (dyn Fn(&str) + Sync);

pub(crate) fn review(subject: Subject<'_>) -> Review {
    review::of(&Change::new(subject), subject.outcome)
}

/// Refused only if it is cancelled, or cannot be set up.
pub(crate) fn verify(
    subject: Subject<'_>,
    options: &Options,
    progress: Progress<'_>,
) -> Result<Verification, Refusal> {
    let (started, change) = (Instant::now(), Change::new(subject));
    let settings = Settings::new(subject.snapshot, options, subject.plan.map(|it| it.0))?;
    let mut verification =
        Verification { review: review::of(&change, subject.outcome), ..Default::default() };
    let session = Session::new(&change, &settings, progress);
    layers::run(&session, subject, &mut verification)?;
    (verification.confined, verification.tool_seconds) = session.close();
    masking::mask(subject.snapshot, &mut verification);
    conclude(&mut verification);
    verification.seconds = started.elapsed().as_secs_f64();
    Ok(verification)
}

/// Gives the verdict that the gates and what is unproved come to.
pub(crate) fn conclude(verification: &mut Verification) {
    let (verdict, reason) = match (verification.failure(), &verification.unproved[..]) {
        (Some(gate), _) => {
            (Verdict::Unsafe, format!("{}: {}", gate.name, gate.detail.lines().next().unwrap_or_default()))
        }
        (None, [first, ..]) => (Verdict::Unproven, first.clone()),
        (None, []) => (Verdict::Safe, "the tests pass, and they run every changed statement".to_owned()),
    };
    let review = &verification.review;
    let needs_eyes = !review.warnings.is_empty() || !review.not_searched.is_empty();
    verification.recommendation = match verdict {
        Verdict::Unsafe => Recommendation::Abort,
        Verdict::Safe if !needs_eyes => Recommendation::Commit,
        _ => Recommendation::Review,
    };
    (verification.verdict, verification.reason) = (verdict, reason);
}
