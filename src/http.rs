//! Calls to a JSON service that the user has named, with a time limit, cancellation and patience with a busy server.
//!
//! Invariant: the secret goes to that address only, and is in no text that leaves this module.

use std::error::Error;
use std::time::{Duration, SystemTime};

use reqwest::header::{HeaderMap, HeaderName, HeaderValue};
use reqwest::{Client, Method, StatusCode, Url};
use serde_json::Value;

use crate::text::shortened;
use crate::workspace::Cancel;

const MOST_TRIES: u32 = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MOST_BYTES: usize = 8 << 20;
/// A shorter secret is a placeholder, and may be a word of an honest reply.
const SHORTEST_SECRET: usize = 12;

pub(crate) struct Service {
    pub(crate) base: Url,
    pub(crate) timeout: Duration,
    pub(crate) secret: Option<String>,
    pub(crate) headers: Vec<(&'static str, String)>,
    /// How long to wait after so many tries, if another may fare better.
    pub(crate) pause: fn(&Method, &Reply, u32) -> Option<Duration>,
    /// Whether a POST whose connection was dropped may be sent again. It may have had its effect.
    pub(crate) may_repeat_posts: bool,
}

pub(crate) struct Reply {
    pub(crate) status: StatusCode,
    /// Null if the body is not JSON.
    pub(crate) json: Value,
    /// The start of the body, for a message.
    pub(crate) excerpt: String,
    headers: HeaderMap,
}

pub(crate) enum Failure {
    Unreachable(String),
    /// The connection ended before the reply did.
    Dropped(String),
    Broken(String),
    Cancelled,
}

/// The error does not repeat the text, which may hold a secret.
pub(crate) fn base_url(text: &str) -> Result<Url, &'static str> {
    match Url::parse(text.trim()) {
        Ok(url) if !matches!(url.scheme(), "http" | "https") => Err("must start with http:// or https://"),
        Ok(url) if !url.username().is_empty() || url.password().is_some() => Err("must not hold credentials"),
        Ok(url) if url.query().is_some() || url.fragment().is_some() => {
            Err("must not have a query or a fragment")
        }
        Ok(url) => Ok(url),
        Err(_) => Err("is not a URL such as http://host:port"),
    }
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default();
    host == "localhost"
        || host.trim_matches(['[', ']']).parse().is_ok_and(|it: std::net::IpAddr| it.is_loopback())
}

impl Service {
    /// `path` follows the base. Any status is a reply, also a redirect, which is never followed.
    pub(crate) fn call(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
        cancel: &Cancel,
    ) -> Result<Reply, Failure> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(|it| Failure::Broken(it.to_string()))?;
        let result = runtime.block_on(async {
            let cancelled = async {
                while !cancel.is_cancelled() {
                    tokio::time::sleep(Duration::from_millis(25)).await;
                }
            };
            tokio::select! {
                result = self.insist(method, path, body) => result,
                () = cancelled => Err(Failure::Cancelled),
            }
        });
        // A name lookup cannot be interrupted.
        runtime.shutdown_background();
        result
    }

    async fn insist(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Reply, Failure> {
        let (client, mut tries) = (self.client()?, 1);
        let url = format!("{}/{path}", self.base.as_str().trim_end_matches('/'));
        loop {
            let request = client.request(method.clone(), &url);
            let reply = self.read(body.into_iter().fold(request, reqwest::RequestBuilder::json)).await;
            let pause = match &reply {
                Ok(reply) => (self.pause)(&method, reply, tries),
                Err(Failure::Dropped(_)) if self.may_repeat_posts || method != Method::POST => {
                    Some(back_off(tries))
                }
                Err(_) => None,
            };
            match pause.filter(|pause| tries < MOST_TRIES && *pause <= LONGEST_PAUSE) {
                Some(pause) => tokio::time::sleep(pause).await,
                None => return reply,
            }
            tries += 1;
        }
    }

    fn client(&self) -> Result<Client, Failure> {
        let mut headers = HeaderMap::new();
        for (name, text) in &self.headers {
            let fault = |_| Failure::Broken("the key holds a character that no header can".to_owned());
            let mut value = HeaderValue::from_str(text).map_err(fault)?;
            value.set_sensitive(true);
            headers.insert(HeaderName::from_static(name), value);
        }
        let mut builder = Client::builder()
            .default_headers(headers)
            .user_agent(concat!("resect/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .timeout(self.timeout);
        if is_loopback(&self.base) {
            builder = builder.no_proxy();
        }
        if self.base.scheme() == "http" {
            // Loading the system's certificates takes time, and fails where it has none.
            builder = builder.tls_certs_only([]);
        }
        builder.build().map_err(|it| self.failure(&it))
    }

    async fn read(&self, request: reqwest::RequestBuilder) -> Result<Reply, Failure> {
        let (mut response, mut bytes) = (request.send().await.map_err(|it| self.failure(&it))?, Vec::new());
        while let Some(chunk) = response.chunk().await.map_err(|it| self.failure(&it))? {
            bytes.extend(chunk);
            if bytes.len() > MOST_BYTES {
                return Err(Failure::Broken(format!("the reply is larger than {} MiB", MOST_BYTES >> 20)));
            }
        }
        let text = String::from_utf8_lossy(&bytes);
        Ok(Reply {
            status: response.status(),
            json: serde_json::from_str(&self.without_secret(&text, SHORTEST_SECRET)).unwrap_or_default(),
            excerpt: shortened(self.without_secret(&text, 1).trim(), 500),
            headers: std::mem::take(response.headers_mut()),
        })
    }

    fn without_secret(&self, text: &str, shortest: usize) -> String {
        self.secret
            .iter()
            .filter(|it| it.len() >= shortest)
            .fold(text.to_owned(), |text, it| text.replace(it, "[secret]"))
    }

    fn failure(&self, error: &reqwest::Error) -> Failure {
        let causes = std::iter::successors(Some(error as &dyn Error), |&it| it.source());
        let cause = self.without_secret(&causes.last().map(ToString::to_string).unwrap_or_default(), 1);
        match () {
            () if error.is_connect() => Failure::Unreachable(cause),
            () if error.is_timeout() => {
                Failure::Broken(format!("no answer came within {} s", self.timeout.as_secs()))
            }
            () if error.is_builder() => Failure::Broken(cause),
            () => Failure::Dropped(cause),
        }
    }
}

impl Reply {
    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        Some(self.headers.get(name)?.to_str().ok()?.trim())
    }

    pub(crate) fn retry_after(&self) -> Option<Duration> {
        let text = self.header("retry-after")?;
        let seconds = text.parse().ok().and_then(|it| Duration::try_from_secs_f64(it).ok());
        seconds.or_else(|| Some(time_until(httpdate::parse_http_date(text).ok()?)))
    }
}

/// For calls that may be repeated without harm.
pub(crate) fn pause_if_busy(_: &Method, reply: &Reply, tries: u32) -> Option<Duration> {
    let is_busy = match reply.status {
        // Waiting refills no account.
        StatusCode::TOO_MANY_REQUESTS => {
            ["type", "code"].iter().all(|field| reply.json["error"][field] != "insufficient_quota")
        }
        StatusCode::REQUEST_TIMEOUT => true,
        StatusCode::NOT_IMPLEMENTED => false,
        status => status.is_server_error(),
    };
    is_busy.then(|| reply.retry_after().unwrap_or(back_off(tries)))
}

fn back_off(tries: u32) -> Duration {
    FIRST_PAUSE * 2u32.pow(tries - 1)
}

pub(crate) fn time_until(moment: SystemTime) -> Duration {
    moment.duration_since(SystemTime::now()).unwrap_or_default()
}
