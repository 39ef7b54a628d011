//! Runs a request's work off the thread that reads messages, with cancellation and progress.

use std::sync::atomic::{AtomicI32, AtomicUsize, Ordering};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use lsp_types::notification::Progress;
use lsp_types::request::WorkDoneProgressCreate;
use lsp_types::{
    ProgressParams, ProgressParamsValue, ProgressToken, WorkDoneProgress, WorkDoneProgressBegin,
    WorkDoneProgressCreateParams, WorkDoneProgressEnd, WorkDoneProgressReport,
};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tower_lsp::Client;

use super::session::Project;
use super::view::View;
use crate::analysis::Pace;
use crate::report::{Code, Refusal};

/// Long enough for an answer to be on its way.
const TRIM_DELAY: Duration = Duration::from_millis(2);
const REST_DELAY: Duration = Duration::from_secs(120);

/// A panic in `job` costs this one answer. With a `title`, progress is shown if it takes long.
pub(super) async fn run<T: Send + 'static>(
    client: &Client,
    title: Option<&'static str>,
    view: Arc<View>,
    job: impl FnOnce(&View) -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    let (started, project, cancel) = (Instant::now(), view.project.clone(), view.snapshot.cancel().on_drop());
    let patience = Duration::from_millis(view.session.lock().settings.progress_after_ms);
    let (shows_progress, title) =
        (view.editor.shows_progress && title.is_some(), title.unwrap_or("A command"));
    let mut running = tokio::task::spawn_blocking(move || job(&view));
    let joined = match tokio::time::timeout(patience, &mut running).await {
        Ok(joined) => joined,
        Err(_) => {
            let _until_done = shows_progress.then(|| show_progress(client.clone(), title, None));
            running.await
        }
    };
    cancel.disarm();
    tracing::debug!("{title} took {:?}", started.elapsed());
    tokio::spawn(trim(Arc::downgrade(&project)));
    joined.unwrap_or_else(|panic| {
        tracing::error!("{title} failed: {panic}");
        Err(Refusal::new(Code::Internal, format!("this is a bug, please report it: {panic}")))
    })
}

/// Frees memory once an answer is on its way, and more if no other request follows.
async fn trim(project: Weak<Project>) {
    static REQUESTS: AtomicUsize = AtomicUsize::new(0);
    let own = REQUESTS.fetch_add(1, Ordering::Relaxed) + 1;
    for (delay, pace) in [(TRIM_DELAY, Pace::AtWork), (REST_DELAY, Pace::AtRest)] {
        tokio::time::sleep(delay).await;
        let is_due = pace == Pace::AtWork || REQUESTS.load(Ordering::Relaxed) == own;
        if let Some(project) = project.upgrade().filter(|_| is_due) {
            tokio::task::spawn_blocking(move || project.engine.trim(pace));
        }
    }
}

/// Shows what is sent, until the sender is dropped. Its end wipes the last message off Helix's screen, so it does not
/// begin once the work is done, and a message should wait for the task.
///
/// With a view, the user can cancel its work. It has a task of its
/// own because tower-lsp panics if the editor answers a request that nobody awaits any more.
pub(super) fn show_progress(
    client: Client,
    title: &'static str,
    view: Option<&View>,
) -> (mpsc::UnboundedSender<String>, JoinHandle<()>) {
    static TOKENS: AtomicI32 = AtomicI32::new(0);
    let name = format!("resect/{}", TOKENS.fetch_add(1, Ordering::Relaxed));
    let session = view.map(|view| {
        view.session.lock().cancels.insert(name.clone(), view.snapshot.cancel().clone());
        view.session.clone()
    });
    let (sender, mut messages) = mpsc::unbounded_channel();
    let task = tokio::spawn(async move {
        let (token, cancellable) = (ProgressToken::String(name.clone()), session.as_ref().map(|_| true));
        let report = |progress| {
            let value = ProgressParamsValue::WorkDone(progress);
            client.send_notification::<Progress>(ProgressParams { token: token.clone(), value })
        };
        if client
            .send_request::<WorkDoneProgressCreate>(WorkDoneProgressCreateParams { token: token.clone() })
            .await
            .is_ok()
            && !messages.is_closed()
        {
            report(WorkDoneProgress::Begin(WorkDoneProgressBegin {
                title: title.into(),
                cancellable,
                ..Default::default()
            }))
            .await;
            while let message @ Some(_) = messages.recv().await {
                report(WorkDoneProgress::Report(WorkDoneProgressReport {
                    message,
                    cancellable,
                    percentage: None,
                }))
                .await;
            }
            report(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
        }
        if let Some(session) = session {
            session.lock().cancels.remove(&name);
        }
    });
    (sender, task)
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use lsp_types::Url;
    use tower_lsp::LspService;

    use super::*;
    use crate::lsp::server::Server;
    use crate::lsp::session::SharedSession;

    fn client() -> Client {
        let mut kept = None;
        let _service = LspService::new(|client| Server {
            client: kept.insert(client).clone(),
            session: SharedSession::default(),
        });
        kept.unwrap()
    }

    fn view(folder: &tempfile::TempDir) -> Arc<View> {
        let (session, uri) = (SharedSession::default(), Url::from_file_path(folder.path()).unwrap());
        session.lock().add_folder(&uri);
        View::take(&session, &uri).unwrap()
    }

    #[tokio::test]
    async fn a_panic_becomes_a_refusal() {
        let folder = tempfile::tempdir().unwrap();
        let result = run::<()>(&client(), Some("Testing"), view(&folder), |_| panic!("on purpose")).await;
        assert_eq!(result.unwrap_err().code, Code::Internal);
    }

    #[tokio::test]
    async fn dropping_a_request_cancels_its_work() {
        let (folder, client) = (tempfile::tempdir().unwrap(), client());
        let ((resume, paused), (tell, told)) = (mpsc::channel(), mpsc::channel());
        let request = run(&client, Some("Testing"), view(&folder), move |view| {
            paused.recv().unwrap();
            tell.send(view.snapshot.check_cancelled()).unwrap();
            Ok(())
        });
        assert!(tokio::time::timeout(Duration::ZERO, request).await.is_err());
        resume.send(()).unwrap();
        assert_eq!(told.recv().unwrap().unwrap_err().code, Code::Cancelled);
    }
}
