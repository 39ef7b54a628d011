//! The folders that the server may act in: those that the user or the client has given it.

// The protocol deprecates roots, but clients still say by them which project is open.
#![expect(deprecated)]

use std::path::{Path, PathBuf};
use std::time::Duration;

use lsp_types::Url;
use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, InputRequest, InputRequiredResult, ListRootsRequest, ListRootsResult,
};
use rmcp::service::RequestContext;

use crate::workflows::Roots;
use crate::workspace::RealPath;

const QUESTION: &str = "roots";
const PATIENCE: Duration = Duration::from_secs(10);

/// The error is the answer that makes a client of the stateless protocol call again, with its roots.
pub(super) async fn of_client(
    request: &CallToolRequestParams,
    context: &RequestContext<RoleServer>,
) -> Result<Vec<PathBuf>, InputRequiredResult> {
    let listed = match request.input_responses.as_ref() {
        _ if context.client_capabilities().is_none_or(|it| it.roots.is_none()) => None,
        Some(answers) => {
            answers.get(QUESTION).and_then(|it| serde_json::from_value::<ListRootsResult>(it.clone()).ok())
        }
        None if context.protocol_version().is_none_or(|it| it.has_initialize()) => {
            tokio::time::timeout(PATIENCE, context.peer.list_roots()).await.ok().and_then(Result::ok)
        }
        None => {
            let question = (QUESTION.to_owned(), InputRequest::ListRoots(ListRootsRequest::default()));
            return Err(InputRequiredResult::from_input_requests([question].into()));
        }
    };
    let folder =
        |uri: &str| Url::parse(uri).ok().filter(|it| it.scheme() == "file")?.to_file_path().ok()?.real().ok();
    Ok(listed.iter().flat_map(|it| &it.roots).filter_map(|it| folder(&it.uri)).collect())
}

/// With none, it is the folder that the server was started in, unless that is too wide to be anyone's choice.
pub(super) fn joined(of_user: &[PathBuf], of_client: &[PathBuf]) -> Roots {
    let mut roots = [of_user, of_client].concat();
    let home = std::env::home_dir().and_then(|it| it.real().ok()).unwrap_or_default();
    let here = Path::new(".").real().ok().filter(|it| it.parent().is_some() && !home.starts_with(it));
    roots.extend(here.filter(|_| of_user.is_empty() && of_client.is_empty()));
    Roots(roots)
}
