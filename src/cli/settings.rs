//! What the flags ask for, and under them the environment.

use std::num::NonZeroU64;

use clap::ValueEnum;

use super::arguments::{CheckOptions, Decision, GateOptions, ModelFlags};
use super::bad_call;
use super::process::setting;
use crate::atoms::Uncertain;
use crate::planner::{Dialect, ModelOptions};
use crate::report::Refusal;
use crate::verify::Options;
use crate::workflows::{Checks, Defaults};

pub(super) fn for_server(flags: &ModelFlags) -> Result<Defaults, Refusal> {
    Ok(Defaults { model: model(flags, None)?, gates: gates(&GateOptions::default())? })
}

pub(super) fn model(flags: &ModelFlags, timeout: Option<NonZeroU64>) -> Result<ModelOptions, Refusal> {
    let text = |name| std::env::var(name).ok().filter(|it| !it.is_empty());
    let api_type =
        text("RESECT_API_TYPE").filter(|_| flags.api_type.is_none()).map(|it| Dialect::from_str(&it, true));
    let from_environment = ModelOptions {
        api_type: api_type
            .transpose()
            .map_err(|_| bad_call("RESECT_API_TYPE must be ollama, openai or anthropic"))?,
        model: text("RESECT_MODEL"),
        base_url: text("RESECT_BASE_URL"),
        api_key: text("RESECT_API_KEY"),
        max_attempts: None,
        timeout: timeout_variable()?,
    };
    let ModelFlags { api_type, model, base_url, api_key, max_attempts } = flags.clone();
    Ok(ModelOptions { api_type, model, base_url, api_key, max_attempts, timeout }.over(&from_environment))
}

/// For a command whose gates run unless they are turned off.
pub(super) fn checks(flags: &GateOptions, with_gates: bool) -> Result<Checks, Refusal> {
    Ok(Checks {
        scope: Vec::new(),
        gates: with_gates.then(|| gates(flags)).transpose()?,
        require_safe: flags.require_safe,
        allows_untested: false,
        formats: None,
        tools: if with_gates { gates(flags)? } else { Options::default() },
    })
}

pub(super) fn gates(flags: &GateOptions) -> Result<Options, Refusal> {
    let listed = std::env::var("RESECT_PASS_ENV").unwrap_or_default();
    Ok(Options {
        test_command: flags.test_cmd.clone(),
        pytest_arguments: flags.pytest_args.clone(),
        mypy_target: flags.mypy_target.clone(),
        timeout_seconds: flags.timeout.or(timeout_variable()?),
        differential: (flags.differential || flags.no_differential).then_some(flags.differential),
        unconfined: flags.no_confine,
        pass_env: flags
            .pass_env
            .iter()
            .cloned()
            .chain(listed.split(',').map(|it| it.trim().to_owned()))
            .collect(),
        ..Options::default()
    })
}

impl CheckOptions {
    /// Any flag of the gates asks for them.
    pub(super) fn asks_for_gates(&self) -> bool {
        self.verify || self.layers || self.gates != GateOptions::default()
    }

    pub(super) fn checks(&self, with_gates: bool) -> Result<Checks, Refusal> {
        let mut plain = checks(&self.gates, with_gates)?;
        plain.formats = (self.format || self.no_format).then_some(self.format);
        if self.format || matches!(self.uncertain, Some(Decision::Ask | Decision::Trace)) {
            plain.tools = gates(&self.gates)?;
        }
        let gates = plain.gates.map(|it| Options { by_layers: self.layers, ..it });
        Ok(Checks { scope: self.review.scope.clone(), gates, ..plain })
    }

    pub(super) fn uncertain(&self) -> Uncertain {
        match self.uncertain {
            None | Some(Decision::Ask) => Uncertain::Ask,
            Some(Decision::Trace) => Uncertain::Trace,
            Some(Decision::Include) => Uncertain::Include,
            Some(Decision::Skip) => Uncertain::Skip,
        }
    }
}

fn timeout_variable() -> Result<Option<NonZeroU64>, Refusal> {
    setting("RESECT_TIMEOUT", "a number of seconds from 1 up")
}
