//! The web console: one page and a JSON API, for the projects below the folders that it is given.

mod access;
mod answer;
mod api;
mod console;
mod projects;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::DefaultBodyLimit;
use axum::http::header::CONTENT_TYPE;
use axum::routing::{get, post};
use axum::{Router, middleware};
use tokio::net::TcpListener;

use self::access::Access;
use self::console::Console;
use crate::report::{Code, Refusal};
use crate::workflows::{self, Defaults, Roots};
use crate::workspace::Cancel;

const MOST_REQUEST_BYTES: usize = 1 << 20;
const SCRIPT: &str = "text/javascript; charset=utf-8";
/// Each with its path and its type.
const ASSETS: [(&str, &str, &str); 6] = [
    ("/", "text/html; charset=utf-8", include_str!("assets/index.html")),
    ("/console.css", "text/css; charset=utf-8", include_str!("assets/console.css")),
    ("/console.js", SCRIPT, include_str!("assets/console.js")),
    ("/page.js", SCRIPT, include_str!("assets/page.js")),
    ("/result.js", SCRIPT, include_str!("assets/result.js")),
    ("/server.js", SCRIPT, include_str!("assets/server.js")),
];

pub(crate) struct Options {
    pub(crate) host: String,
    pub(crate) port: u16,
    pub(crate) opens_browser: bool,
    pub(crate) roots: Vec<PathBuf>,
    pub(crate) defaults: Defaults,
}

pub(crate) fn serve(
    Options { host, port, opens_browser, roots, defaults }: Options,
) -> Result<ExitCode, Refusal> {
    let failed = |error| {
        Refusal::new(
            Code::InvalidCall,
            format!("cannot serve at {host}:{port}: {error}; try another `--port`"),
        )
    };
    let (access, console, stop) =
        (Access::new(&host)?, Arc::new(Console::new(Roots(roots), defaults)), Cancel::default());
    stop.on_signals();
    let served = workflows::host(async {
        let listener = TcpListener::bind((host.as_str(), port)).await?;
        let url = access.url(listener.local_addr()?);
        // Whoever has closed the output can still be led there by the browser.
        writeln!(std::io::stdout(), "{url}").ok();
        if opens_browser && let Err(error) = open::that_detached(&url) {
            tracing::warn!("cannot open a browser: {error}");
        }
        let stopped = async {
            while !stop.is_cancelled() {
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
            console.shut_down().await;
        };
        tokio::select! {
            result = axum::serve(listener, routes(access, console.clone())) => result,
            () = stopped => Ok(()),
        }
    });
    served?.map(|()| ExitCode::SUCCESS).map_err(failed)
}

fn routes(access: Access, console: Arc<Console>) -> Router {
    let api = Router::new()
        .route("/api/repositories", get(api::repositories))
        .route("/api/refactor", post(api::refactor))
        .route("/api/refactor/events", post(api::refactor_with_events))
        .route("/api/apply", post(api::apply))
        .route("/api/undo", post(api::undo))
        .route("/api/status", post(api::status))
        .route("/api/cancel", post(api::cancel));
    let with_asset = |routes: Router<_>, (path, kind, text)| {
        routes.route(path, get(async move || ([(CONTENT_TYPE, kind)], text)))
    };
    (ASSETS.into_iter().fold(api, with_asset))
        .layer(DefaultBodyLimit::max(MOST_REQUEST_BYTES))
        .layer(middleware::from_fn_with_state(Arc::new(access), access::check))
        .with_state(console)
}
