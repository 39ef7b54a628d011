//! The routes: each reads a request, hands it to the console, and answers with a report.

use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use axum::extract::rejection::JsonRejection;
use axum::http::StatusCode;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::{Value, json};

use super::answer::Answer;
use super::console::{Console, Listener, Turn};
use super::projects;
use crate::atoms::Uncertain;
use crate::plan::Plan;
use crate::report::{Code, Refusal, Report};
use crate::workflows::Goal;

type Shared = State<Arc<Console>>;
type Body<T> = Result<Json<T>, JsonRejection>;
type Reply = Result<Response, Failure>;

pub(super) enum Failure {
    Refused(Refusal),
    Unreadable(JsonRejection),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Refactor {
    repo_path: Option<PathBuf>,
    intent: Option<String>,
    plan: Option<Value>,
    #[serde(default)]
    uncertain: Uncertain,
    /// True by default.
    verify: Option<bool>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Apply {
    repo_path: Option<PathBuf>,
    preview: u64,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Project {
    repo_path: Option<PathBuf>,
}

pub(super) async fn repositories(State(console): Shared) -> Reply {
    let found = blocking(move || Ok(projects::below(&console.roots))).await?;
    Ok(Json(json!({"repositories": found.iter().filter_map(|it| it.to_str()).collect::<Vec<_>>()}))
        .into_response())
}

pub(super) async fn refactor(State(console): Shared, body: Body<Refactor>) -> Reply {
    Ok(answered(&start(&console, body?.0, Arc::new(|_, _| ()))?.await))
}

/// The same as events. The last is `done`, with the answer.
pub(super) async fn refactor_with_events(State(console): Shared, body: Body<Refactor>) -> Reply {
    let (sender, mut events) = tokio::sync::mpsc::unbounded_channel();
    let closed = sender.clone();
    let tell: Listener =
        Arc::new(move |name, data| _ = sender.send(Event::default().event(name).data(data.to_string())));
    let run = start(&console, body?.0, tell.clone())?;
    tokio::spawn(async move {
        tokio::select! {
            answer = run => tell("done", json!(answer)),
            () = closed.closed() => {}
        }
    });
    let stream = futures_util::stream::poll_fn(move |context| {
        events.poll_recv(context).map(|it| it.map(Ok::<_, Infallible>))
    });
    Ok(Sse::new(stream).keep_alive(KeepAlive::default()).into_response())
}

pub(super) async fn apply(State(console): Shared, body: Body<Apply>) -> Reply {
    let Apply { repo_path, preview } = body?.0;
    let turn = console.turn(repo_path.as_deref())?;
    Ok(answered(&blocking(move || turn.apply(preview)).await?))
}

pub(super) async fn undo(State(console): Shared, body: Body<Apply>) -> Reply {
    let Apply { repo_path, preview } = body?.0;
    let turn = console.turn(repo_path.as_deref())?;
    Ok(answered(&blocking(move || turn.undo(preview)).await?))
}

pub(super) async fn status(State(console): Shared, body: Body<Project>) -> Reply {
    Ok(Json(console.standing(body?.repo_path.as_deref())?).into_response())
}

pub(super) async fn cancel(State(console): Shared, body: Body<Project>) -> Reply {
    Ok(Json(json!({"cancelled": console.cancel(body?.repo_path.as_deref())?})).into_response())
}

pub(super) fn rejection(status: StatusCode, refusal: Refusal) -> Response {
    (status, Json(Report::from(refusal))).into_response()
}

/// The run is cancelled if its answer is no longer awaited.
fn start(
    console: &Arc<Console>,
    request: Refactor,
    tell: Listener,
) -> Result<impl Future<Output = Answer> + use<>, Refusal> {
    let Refactor { repo_path, intent, plan, uncertain, verify } = request;
    let mut goal = Goal::new(intent, plan.map(Plan::from_field).transpose()?)?;
    if let Goal::Intent(intent) = &mut goal {
        intent.leaves_sites_to_user = matches!(uncertain, Uncertain::Ask | Uncertain::Trace);
    }
    let turn: Turn = console.turn(repo_path.as_deref())?;
    let abandoned = turn.cancel.on_drop();
    Ok(async move {
        let answer = blocking(move || turn.preview(&goal, uncertain, verify.unwrap_or(true), &tell)).await;
        abandoned.disarm();
        answer.unwrap_or_else(|it| Report::from(it).into())
    })
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Refusal> + Send + 'static,
) -> Result<T, Refusal> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|panic| Err(Refusal::bug(panic)))
}

fn answered(answer: &Answer) -> Response {
    (StatusCode::from_u16(answer.report.http_status()).unwrap_or_default(), Json(answer)).into_response()
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        match self {
            Self::Refused(refusal) => answered(&Report::from(refusal).into()),
            Self::Unreadable(fault) => {
                let status = Some(fault.status()).filter(|it| *it != StatusCode::UNPROCESSABLE_ENTITY);
                rejection(
                    status.unwrap_or(StatusCode::BAD_REQUEST),
                    Refusal::new(Code::InvalidCall, fault.body_text()),
                )
            }
        }
    }
}

impl From<Refusal> for Failure {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

impl From<JsonRejection> for Failure {
    fn from(fault: JsonRejection) -> Self {
        Self::Unreadable(fault)
    }
}
