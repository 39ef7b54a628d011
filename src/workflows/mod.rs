//! What the front ends do with the engine: try a plan, pursue an intent, land the result, and work on a repository.

pub(crate) mod audit;
pub(crate) mod bot;
pub(crate) mod event;
mod intent;
mod landing;
mod locating;
mod looking;
mod references;
mod roots;
pub(crate) mod samples;
mod search;
mod summary;
pub(crate) mod time_travel;
mod trace;
mod unused;

pub(crate) use intent::{Goal, read_files};
pub(crate) use landing::{Landing, is_untested, require_tested, undo};
pub(crate) use references::Reference;
pub(crate) use roots::Roots;
pub(crate) use summary::Summary;

use crate::atoms::Uncertain;
use crate::engine::{Engine, Outcome, STACK_BYTES};
use crate::plan::Plan;
use crate::planner::ModelOptions;
use crate::report::{Code, Refusal, Verdict};
use crate::verify::{self, Progress, Subject};
use crate::workspace::Snapshot;

/// One request's work on one state of a project.
pub(crate) struct Job<'a> {
    pub(crate) engine: &'a Engine,
    pub(crate) snapshot: &'a Snapshot,
    pub(crate) checks: Checks,
    pub(crate) progress: Progress<'a>,
}

/// What a change must pass, besides the guards.
#[derive(Clone, Default)]
pub(crate) struct Checks {
    pub(crate) scope: Vec<String>,
    /// `None` runs none.
    pub(crate) gates: Option<verify::Options>,
    pub(crate) require_safe: bool,
    /// The user wants it written, even if the tests cannot be run.
    pub(crate) allows_untested: bool,
    /// Whether the project's formatter runs. By default it does with the gates.
    pub(crate) formats: Option<bool>,
    /// How the formatter and a trace are run.
    pub(crate) tools: verify::Options,
}

/// What a server was started with.
#[derive(Clone, Default)]
pub(crate) struct Defaults {
    pub(crate) model: ModelOptions,
    pub(crate) gates: verify::Options,
}

impl Defaults {
    pub(crate) fn checks(&self, with_gates: bool) -> Checks {
        Checks {
            gates: with_gates.then(|| self.gates.clone()),
            tools: self.gates.clone(),
            ..Checks::default()
        }
    }
}

impl<'a> Job<'a> {
    /// The same work on another state of the project.
    fn on<'b>(&self, snapshot: &'b Snapshot) -> Job<'b>
    where
        'a: 'b,
    {
        Job { engine: self.engine, snapshot, checks: self.checks.clone(), progress: self.progress }
    }

    pub(crate) fn try_plan(&self, plan: &Plan, uncertain: Uncertain) -> Outcome {
        let (outcome, plan) = self.run(plan, uncertain);
        self.checked(outcome, Some((&plan, uncertain)))
    }

    /// Formatted and with its verdict, as the checks ask, or refused.
    pub(crate) fn checked(&self, mut outcome: Outcome, plan: Option<(&Plan, Uncertain)>) -> Outcome {
        if let Err(refusal) = self.check(&mut outcome, plan) {
            outcome.refuse(refusal);
        }
        outcome
    }

    fn format(&self, outcome: &mut Outcome) -> Result<(), Refusal> {
        let subject = Subject { engine: self.engine, snapshot: self.snapshot, outcome, plan: None };
        let formatted =
            verify::format(subject, &self.checks.tools, self.checks.formats.is_some(), self.progress)?;
        outcome.warnings.extend(formatted.warnings);
        if let Some(updates) = formatted.updates {
            let plain = std::mem::replace(&mut outcome.updates, updates);
            outcome.unformatted.get_or_insert(plain);
        }
        Ok(())
    }

    fn check(&self, outcome: &mut Outcome, plan: Option<(&Plan, Uncertain)>) -> Result<(), Refusal> {
        verify::require_scope(outcome, &self.checks.scope)?;
        if plan.is_some()
            && self.checks.formats.unwrap_or(self.checks.gates.is_some())
            && !outcome.updates.is_empty()
        {
            self.format(outcome)?;
        }
        let Some(options) = self.checks.gates.as_ref().filter(|_| !outcome.updates.is_empty()) else {
            return Ok(());
        };
        let subject = Subject { engine: self.engine, snapshot: self.snapshot, outcome, plan };
        let verification = verify::verify(subject, options, self.progress)?;
        let verification = outcome.verification.insert(verification);
        if self.checks.require_safe && verification.verdict == Verdict::Unproven {
            return Err(Refusal::new(
                Code::NotProved,
                format!("the change is not proved safe: {}", verification.reason),
            ));
        }
        Ok(())
    }
}

/// Runs a server to its end. Work that is still running is cancelled by then, and gets time to clean up.
pub(crate) fn host<T>(server: impl Future<Output = T>) -> Result<T, Refusal> {
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().thread_stack_size(STACK_BYTES).build();
    let runtime =
        runtime.map_err(|error| Refusal::new(Code::InvalidCall, format!("cannot start: {error}")))?;
    let result = runtime.block_on(server);
    runtime.shutdown_background();
    verify::wait_for_removal();
    Ok(result)
}
