//! The Model Context Protocol server, for coding agents. Each call opens its project afresh.

mod arguments;
mod calls;
mod input;
mod results;
mod roots;
mod tools;

use std::path::PathBuf;
use std::process::ExitCode;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, Implementation, ListToolsResult, PaginatedRequestParams,
    ProgressNotificationParam, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;

use self::calls::Call;
use crate::report::Refusal;
use crate::workflows::{self, Defaults};
use crate::workspace::Cancel;

const INSTRUCTIONS: &str = "Refactors Python and TypeScript across a whole project, and refuses where that would break \
    it. Prefer it to editing by hand for renames, moves, extractions, inlining and signatures. Write a plan of typed \
    steps that name symbols (list_available_actions), look at it with preview_plan, and land it with execute_plan. \
    verify_change runs the project's checks on edits of your own without writing them.";

struct Server {
    roots: Vec<PathBuf>,
    defaults: Defaults,
}

/// `roots` are those that the user has named, without links.
pub(crate) fn serve(roots: Vec<PathBuf>, defaults: Defaults) -> Result<ExitCode, Refusal> {
    workflows::host(async {
        let failed = |error: &dyn std::fmt::Display| {
            tracing::error!("the session has failed: {error}");
            ExitCode::FAILURE
        };
        match (Server { roots, defaults }).serve((input::bounded(), tokio::io::stdout())).await {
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
        let (cancel, (progress, mut doings)) = (Cancel::default(), tokio::sync::mpsc::unbounded_channel());
        let _cancel = cancel.on_drop();
        let call = Call { roots, defaults: self.defaults.clone(), cancel: cancel.clone(), progress };
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let (mut running, mut steps) =
            (tokio::task::spawn_blocking(move || (tool.run)(&call, arguments)), 0.0);
        let joined = loop {
            tokio::select! {
                joined = &mut running => break joined,
                () = context.ct.cancelled(), if !cancel.is_cancelled() => cancel.cancel(),
                Some(doing) = doings.recv() => if let Some(token) = context.meta.get_progress_token() {
                    steps += 1.0;
                    // A client that has gone misses nothing.
                    let _ = context.peer.notify_progress(ProgressNotificationParam::new(token, steps).with_message(doing)).await;
                },
            }
        };
        Ok(results::of(joined.unwrap_or_else(|panic| Err(Refusal::bug(panic)))).into())
    }
}
