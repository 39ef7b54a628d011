//! The Model Context Protocol server, for coding agents. Each call opens its project afresh.

mod arguments;
mod calls;
mod finding;
mod input;
mod kept;
mod pages;
mod results;
mod roots;
mod tools;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult, PaginatedRequestParams,
    ProgressNotificationParam, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Value, json};
use tokio::time::{self, Instant};

use self::calls::Call;
use self::kept::Shelf;
use crate::report::{Code, Refusal};
use crate::workflows::{self, Defaults};
use crate::workspace::Cancel;

const INSTRUCTIONS: &str = "Refactors Python and TypeScript across a whole project, and refuses where that would break \
    it. Prefer it to editing by hand for renames, moves, extractions, inlining and signatures. Find code with find_symbol and \
    outline, then pass a plan to execute_plan, or first to preview_plan. repoRoot defaults to the first root; timeout is in seconds.";

/// How often a call that has nothing new to say reports that it is still at work.
const HEARTBEAT: Duration = Duration::from_secs(5);

struct Server {
    roots: Vec<PathBuf>,
    defaults: Defaults,
    shelf: Shelf,
}

/// `roots` are those that the user has named, without links.
pub(crate) fn serve(roots: Vec<PathBuf>, defaults: Defaults) -> Result<ExitCode, Refusal> {
    workflows::host(async {
        let failed = |error: &dyn std::fmt::Display| {
            tracing::error!("the session has failed: {error}");
            ExitCode::FAILURE
        };
        match (Server { roots, defaults, shelf: Shelf::default() })
            .serve((input::bounded(), tokio::io::stdout()))
            .await
        {
            Ok(session) => session.waiting().await.map_or_else(|it| failed(&it), |_| ExitCode::SUCCESS),
            Err(error) => failed(&error),
        }
    })
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("resect", env!("CARGO_PKG_VERSION")))
            .with_instructions(INSTRUCTIONS)
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(tools::ALL.iter().map(tools::Entry::described).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = tools::ALL.iter().find(|it| it.name == request.name);
        let tool = tool
            .ok_or_else(|| ErrorData::invalid_params(format!("there is no tool `{}`", request.name), None))?;
        let roots = match roots::of_client(&request, &context).await {
            Ok(of_client) => roots::joined(&self.roots, &of_client),
            Err(question) => return Ok(question.into()),
        };
        let mut arguments = request.arguments.unwrap_or_default();
        let mut take = |name| arguments.shift_remove(name).unwrap_or_default();
        let common =
            tools::parsed(take("repoRoot")).and_then(|root| Ok((root, time_limit(take("timeout"))?)));
        let (root, limit) = match common {
            Ok(common) => common,
            Err(refusal) => return Ok(results::of(Err(refusal)).into()),
        };
        let (cancel, (progress, mut doings)) = (Cancel::default(), tokio::sync::mpsc::unbounded_channel());
        let _cancel = cancel.on_drop();
        let (defaults, shelf) = (self.defaults.clone(), self.shelf.clone());
        let call = Call { roots, root, defaults, shelf, cancel: cancel.clone(), progress };
        let mut running = tokio::task::spawn_blocking(move || (tool.run)(&call, Value::Object(arguments)));
        let (started, mut doing, mut steps) = (Instant::now(), "analysing the project".to_owned(), 0.0);
        let (deadline, mut is_late) = (limit.and_then(|limit| started.checked_add(limit)), false);
        let joined = loop {
            let message = tokio::select! {
                joined = &mut running => break joined,
                () = context.ct.cancelled(), if !cancel.is_cancelled() => {
                    cancel.cancel();
                    continue;
                }
                () = time::sleep_until(deadline.unwrap_or(started)), if deadline.is_some() && !is_late => {
                    is_late = true;
                    cancel.cancel();
                    continue;
                }
                Some(next) = doings.recv() => {
                    doing = next;
                    doing.clone()
                }
                () = time::sleep(HEARTBEAT) => format!("{doing} ({} s so far)", started.elapsed().as_secs()),
            };
            if let Some(token) = context.meta.get_progress_token() {
                steps += 1.0;
                // A client that has gone misses nothing.
                let _ = context
                    .peer
                    .notify_progress(ProgressNotificationParam::new(token, steps).with_message(message))
                    .await;
            }
        };
        let mut answer = joined.unwrap_or_else(|panic| Err(Refusal::bug(panic)));
        // What was done in spite of the limit is told as it is.
        if is_late && answer.as_ref().is_ok_and(|result| result["refusal"]["code"] == json!(Code::Cancelled))
        {
            let message = format!(
                "the time limit passed while {doing}, and nothing was written; raise `timeout`, or ask for `quick`"
            );
            answer = Err(Refusal::new(Code::Cancelled, message));
        }
        Ok(results::of(answer).into())
    }
}

fn time_limit(seconds: Value) -> Result<Option<Duration>, Refusal> {
    let limit = |seconds: f64| {
        let limit = Duration::try_from_secs_f64(seconds).ok().filter(|limit| !limit.is_zero());
        limit.ok_or_else(|| Refusal::new(Code::InvalidCall, "`timeout` must be a number of seconds above 0"))
    };
    tools::parsed::<Option<f64>>(seconds)?.map(limit).transpose()
}
