//! The commands that serve a team: the console, the bot and the handler. The comments of their flags are `--help`.

use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;

use super::arguments::{GateOptions, ModelFlags};
use super::process::{self, setting};
use super::{bad_call, diagnostics, output, read_input, roots, settings};
use crate::github::Github;
use crate::report::Refusal;
use crate::workflows::bot::Bot;
use crate::workflows::{Defaults, event};
use crate::workspace::Cancel;

const MOST_EVENT_BYTES: usize = 16 << 20;

#[derive(Args)]
pub(super) struct WebOptions {
    /// With 0, any that is free
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// Whoever reaches the console and has its token can run the projects' code
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
    /// Another folder whose projects it offers, besides --path (repeatable)
    #[arg(long, value_name = "DIR")]
    root: Vec<PathBuf>,
    #[command(flatten)]
    model: ModelFlags,
}

#[derive(Args)]
pub(super) struct BotOptions {
    /// Its title is the intent, and its body the context
    #[arg(long, value_name = "N")]
    issue: NonZeroU64,
    /// On GitHub. Needs GITHUB_TOKEN
    #[arg(long, value_name = "OWNER/NAME")]
    repo: String,
    /// Also close the issue if no change can be made [default: RESECT_BOT_CLOSE_ISSUE]
    #[arg(long)]
    close_on_failure: bool,
    #[command(flatten)]
    gates: GateOptions,
    #[command(flatten)]
    model: ModelFlags,
}

pub(super) fn web(path: Option<PathBuf>, options: WebOptions) -> Result<ExitCode, Refusal> {
    let WebOptions { port, host, no_open, root, model } = options;
    let first = path.or_else(|| root.is_empty().then(|| ".".into()));
    let (roots, defaults) = (roots(first.iter().chain(&root))?, settings::for_server(&model)?);
    crate::web::serve(crate::web::Options { host, port, opens_browser: !no_open, roots, defaults })
}

pub(super) fn bot(options: &BotOptions, json: bool) -> Result<ExitCode, Refusal> {
    let text = |name: &str| setting::<String>(&format!("RESECT_BOT_{name}"), "text");
    let text_or = |name, default: &str| Ok::<_, Refusal>(text(name)?.unwrap_or_else(|| default.to_owned()));
    let closes = match text_or("CLOSE_ISSUE", "false")?.to_lowercase().as_str() {
        "true" | "yes" | "1" => true,
        "false" | "no" | "0" => false,
        _ => return Err(bad_call("RESECT_BOT_CLOSE_ISSUE must be true or false")),
    };
    let (mut model, cancel) = (settings::model(&options.model, options.gates.timeout)?, Cancel::default());
    model.max_attempts = model.max_attempts.or(setting("RESECT_BOT_MAX_ATTEMPTS", "a number from 1 up")?);
    cancel.on_signals();
    let bot = Bot {
        github: Github::from_environment(&options.repo, &cancel)?,
        issue: options.issue.get(),
        base_branch: text("BASE_BRANCH")?,
        branch_prefix: text_or("BRANCH_PREFIX", "resect-bot")?,
        failure_label: text_or("FAILURE_LABEL", "needs-human")?,
        closes_on_failure: options.close_on_failure || closes,
        git_name: text_or("GIT_NAME", "resect")?,
        git_email: text_or("GIT_EMAIL", "resect-bot@users.noreply.github.com")?,
        defaults: Defaults { model, gates: settings::gates(&options.gates)? },
        require_safe: options.gates.require_safe,
        cancel,
        progress: &output::progress,
    };
    let outcome = bot.run()?;
    // The output of a refusal leaves its warnings out.
    let unshown = outcome
        .warnings
        .iter()
        .filter(|_| !json && outcome.refusal.is_some() && outcome.verification.is_none());
    unshown.for_each(|it| output::tell(&diagnostics::warning(it)));
    Ok(output::verified(&outcome, json))
}

/// A failure is a response too, and so no failure of the command.
pub(super) fn handle() -> ExitCode {
    let response = process::on_large_stack(|| {
        let (event, cancel) = (read_input(Path::new("-"), "event", MOST_EVENT_BYTES)?, Cancel::default());
        cancel.on_signals();
        Ok(event::handle(&event, &settings::for_server(&ModelFlags::default())?, cancel, &output::progress))
    });
    output::json(&response.unwrap_or_else(event::refused), ExitCode::SUCCESS)
}
