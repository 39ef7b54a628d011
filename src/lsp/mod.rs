//! The language server. It turns requests into plans, and outcomes into edits that the editor applies.
//!
//! Not here: any knowledge of refactoring, and any write to a project's file.

mod actions;
mod document;
mod edit;
mod editor;
mod file_moves;
mod gates;
mod messages;
mod preview;
mod server;
mod session;
mod symbols;
mod transport;
mod view;
mod work;

use std::process::ExitCode;
use std::time::Duration;

use tower_lsp::LspService;

use server::Server;

/// With the default of four, a few slow requests would hold up all others, cancellations included.
const CONCURRENT_MESSAGES: usize = 64;
/// How long unanswered requests may take once the input has ended.
const GRACE: Duration = Duration::from_secs(1);

/// Serves one editor on standard input and output. Succeeds if the editor asked to shut down.
pub(crate) fn serve(stack_bytes: usize) -> ExitCode {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    match builder.enable_time().thread_stack_size(stack_bytes).build() {
        Ok(runtime) => {
            let status = runtime.block_on(converse());
            runtime.shutdown_background();
            crate::verify::wait_for_removal();
            status
        }
        Err(error) => {
            tracing::error!("cannot start: {error}");
            ExitCode::FAILURE
        }
    }
}

async fn converse() -> ExitCode {
    let (input, ended) = transport::input();
    let (service, socket) = LspService::build(Server::new)
        .custom_method("resect/preview", Server::preview)
        .custom_method("window/workDoneProgress/cancel", Server::cancel_progress)
        .finish();
    let server = tower_lsp::Server::new(input, transport::Output, socket);
    let serving = tokio::spawn(server.concurrency_level(CONCURRENT_MESSAGES).serve(service));
    let status = ended.await.unwrap_or(ExitCode::FAILURE);
    if tokio::time::timeout(GRACE, serving).await.is_err() {
        tracing::warn!("leaving with requests unanswered");
    }
    status
}
