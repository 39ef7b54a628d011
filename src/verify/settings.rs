//! How the gates are run: by what the caller asks, or else by the project's settings before the change.

use std::num::NonZeroU64;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::child;
use crate::plan::{Action, Plan};
use crate::report::{Code, Gate, Refusal};
use crate::workspace::{Snapshot, own_settings};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);

/// Is told of each gate as it ends.
pub(super) type GateListener = Arc<dyn Fn(&Gate) + Send + Sync>;

/// What a flag, a variable or an editor's setting says.
#[derive(Clone, Default)]
pub(crate) struct Options {
    pub(crate) test_command: Option<String>,
    pub(crate) pytest_arguments: Option<String>,
    pub(crate) mypy_target: Option<String>,
    pub(crate) timeout_seconds: Option<NonZeroU64>,
    /// By default it is on for a plan and off for a diff.
    pub(crate) differential: Option<bool>,
    pub(crate) by_layers: bool,
    /// Only the gates of syntax and imports run, so the verdict is UNPROVEN at best.
    pub(crate) quick: bool,
    /// Never a project's choice, and nor is the next.
    pub(crate) unconfined: bool,
    /// The names of variables that the gates get, although they look like secrets.
    pub(crate) pass_env: Vec<String>,
    pub(crate) on_gate: Option<GateListener>,
}

pub(super) struct Settings {
    pub(super) test_command: Option<String>,
    pub(super) pytest_arguments: Vec<String>,
    pub(super) mypy_target: Option<Vec<String>>,
    /// Further commands that must not find more fault afterwards.
    pub(super) checks: Vec<String>,
    pub(super) timeout: Duration,
    /// Why there is no differential run.
    pub(super) no_differential: Option<&'static str>,
    pub(super) by_layers: bool,
    pub(super) quick: bool,
    pub(super) unconfined: bool,
    pub(super) passed_variables: Vec<String>,
    pub(super) on_gate: Option<GateListener>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Stored {
    test_cmd: Option<String>,
    pytest_args: Option<String>,
    mypy_target: Option<String>,
    checks: Vec<String>,
    timeout: Option<NonZeroU64>,
}

impl Settings {
    pub(super) fn new(snapshot: &Snapshot, options: &Options, plan: Option<&Plan>) -> Result<Self, Refusal> {
        let (stored, options) = (snapshot.settings(own_settings::<Stored>)?.0, options.clone());
        let changes_behaviour = plan
            .is_some_and(|it| it.instructions.iter().any(|it| matches!(it.action, Action::ReplaceCall(_))));
        let no_differential = match options.differential {
            _ if changes_behaviour => Some("`replace_call` is meant to change behaviour"),
            Some(false) => Some("it is turned off"),
            None if plan.is_none() => Some("it is off for a diff; `--differential` turns it on"),
            _ => None,
        };
        let test_command = options.test_command.or(stored.test_cmd);
        test_command.iter().chain(&stored.checks).try_for_each(|it| require_command(it))?;
        let seconds = options.timeout_seconds.or(stored.timeout);
        Ok(Self {
            test_command,
            pytest_arguments: words(&options.pytest_arguments.or(stored.pytest_args).unwrap_or_default())?,
            mypy_target: options.mypy_target.or(stored.mypy_target).map(|it| words(&it)).transpose()?,
            checks: stored.checks,
            timeout: seconds.map_or(DEFAULT_TIMEOUT, |it| Duration::from_secs(it.get())),
            no_differential,
            by_layers: options.by_layers,
            quick: options.quick,
            unconfined: options.unconfined,
            passed_variables: options.pass_env,
            on_gate: options.on_gate,
        })
    }
}

fn words(line: &str) -> Result<Vec<String>, Refusal> {
    child::split(line, cfg!(windows))
        .ok_or_else(|| Refusal::new(Code::InvalidCall, format!("`{line}` has a quote that is not closed")))
}

fn require_command(line: &str) -> Result<(), Refusal> {
    match words(line)?.is_empty() {
        true => Err(Refusal::new(
            Code::InvalidCall,
            "a command for the gates is empty; give one, or leave it out",
        )),
        false => Ok(()),
    }
}
