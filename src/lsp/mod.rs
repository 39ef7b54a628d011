//! The language server. It turns requests into plans, and outcomes into edits that the editor applies.
//!
//! Not here: any knowledge of refactoring, and any write to a project's file.

mod actions;
mod anyway;
mod capabilities;
mod commands;
mod delivery;
mod document;
mod edit;
mod editor;
mod file_moves;
mod messages;
mod order;
mod pending;
mod places;
mod preview;
mod questions;
mod scratch;
mod server;
mod session;
mod settings;
mod symbols;
pub(crate) mod transport;
mod trials;
mod view;
mod widening;
mod work;

use std::process::ExitCode;
use std::time::Duration;

use tower_lsp::LspService;

use self::server::Server;
use self::session::SharedSession;
use crate::report::Refusal;
use crate::workflows::{self, Defaults};

/// With the default of four, a few slow requests would hold up all others, cancellations included.
const CONCURRENT_MESSAGES: usize = 64;
/// How long unanswered requests may take once the input has ended.
const GRACE: Duration = Duration::from_secs(1);

/// Serves one editor on standard input and output. Succeeds if the editor asked to shut down.
pub(crate) fn serve(defaults: Defaults) -> Result<ExitCode, Refusal> {
    let session = SharedSession::default();
    session.lock().defaults = defaults;
    let status = workflows::host(converse(session.clone()));
    session.end();
    status
}

async fn converse(session: SharedSession) -> ExitCode {
    let (input, ended) = transport::input();
    let (service, socket) = LspService::build(|client| Server { client, session })
        .custom_method("resect/preview", Server::preview)
        .custom_method("resect/check", Server::check)
        .custom_method("window/workDoneProgress/cancel", Server::cancel_progress)
        .custom_method(transport::MISSED, Server::miss_message)
        .finish();
    let server = tower_lsp::Server::new(input, transport::Output, socket);
    let serving = tokio::spawn(server.concurrency_level(CONCURRENT_MESSAGES).serve(service));
    let status = ended.await.unwrap_or(ExitCode::FAILURE);
    if tokio::time::timeout(GRACE, serving).await.is_err() {
        tracing::warn!("leaving with requests unanswered");
    }
    status
}
