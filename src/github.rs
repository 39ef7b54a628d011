//! The few calls to GitHub's REST API that an issue and a pull request need.

use std::time::{Duration, UNIX_EPOCH};

use reqwest::{Method, StatusCode, Url};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::http::{self, Failure, Reply, Service};
use crate::report::{Code, Refusal};
use crate::secrets::Secrets;
use crate::workspace::Cancel;

const TIMEOUT: Duration = Duration::from_secs(30);
/// GitHub takes 65,536 characters.
const LONGEST_BODY: usize = 60_000;

/// One repository there.
pub(crate) struct Github {
    service: Service,
    /// As `OWNER/NAME`.
    repository: String,
    pub(crate) token: String,
    cancel: Cancel,
}

#[derive(Deserialize)]
pub(crate) struct Issue {
    pub(crate) title: String,
    pub(crate) body: Option<String>,
    pub(crate) state: Option<String>,
    pub(crate) author_association: Option<String>,
    /// The API counts pull requests as issues.
    pub(crate) pull_request: Option<Value>,
}

pub(crate) struct PullRequest<'a> {
    pub(crate) head: &'a str,
    pub(crate) base: &'a str,
    pub(crate) title: &'a str,
    pub(crate) body: &'a str,
}

#[derive(Deserialize)]
struct Opened {
    number: u64,
    html_url: String,
}

impl Github {
    pub(crate) fn from_environment(repository: &str, cancel: &Cancel) -> Result<Self, Refusal> {
        let is_name = |it: &str| {
            !matches!(it, "" | "." | "..")
                && it.chars().all(|it| it.is_ascii_alphanumeric() || "-_.".contains(it))
        };
        if !repository.split_once('/').is_some_and(|(owner, name)| is_name(owner) && is_name(name)) {
            return Err(invalid(format!("`{repository}` is no repository of the form OWNER/NAME")));
        }
        let token =
            variable("GITHUB_TOKEN").ok_or_else(|| invalid("set GITHUB_TOKEN to reach GitHub".to_owned()))?;
        let headers = vec![
            ("authorization", format!("Bearer {token}")),
            ("accept", "application/vnd.github+json".to_owned()),
            ("x-github-api-version", "2022-11-28".to_owned()),
        ];
        let base = endpoint("GITHUB_API_URL", "https://api.github.com")?;
        let service = Service {
            base,
            timeout: TIMEOUT,
            secret: Some(token.clone()),
            headers,
            pause,
            may_repeat_posts: false,
        };
        Ok(Self { service, repository: repository.to_owned(), token, cancel: cancel.clone() })
    }

    /// The repository that a remote's URL names, in any of git's spellings, unless GITHUB_REPOSITORY names one.
    pub(crate) fn of_remote(url: &str, cancel: &Cancel) -> Result<Self, Refusal> {
        let mut parts = url.trim_end_matches('/').trim_end_matches(".git").rsplit(['/', ':', '\\']);
        let (name, owner) = (parts.next().unwrap_or_default(), parts.next().filter(|it| !it.contains('@')));
        let named = || format!("{}/{name}", owner.unwrap_or_default());
        Self::from_environment(&variable("GITHUB_REPOSITORY").unwrap_or_else(named), cancel)
    }

    pub(crate) fn clone_url(&self) -> Result<String, Refusal> {
        const NAME: &str = "GITHUB_SERVER_URL";
        let on_disk = variable(NAME).filter(|it| it.starts_with("file:///"));
        let server = on_disk.map_or_else(|| endpoint(NAME, "https://github.com").map(String::from), Ok)?;
        Ok(format!("{}/{}.git", server.trim_end_matches('/'), self.repository))
    }

    pub(crate) fn default_branch(&self) -> Result<String, Refusal> {
        #[derive(Deserialize)]
        struct Repository {
            default_branch: String,
        }
        self.call::<Repository>(Method::GET, "", None).map(|it| it.default_branch)
    }

    pub(crate) fn issue(&self, number: u64) -> Result<Issue, Refusal> {
        self.call(Method::GET, &format!("/issues/{number}"), None)
    }

    pub(crate) fn comment(&self, issue: u64, markdown: &str) -> Result<(), Refusal> {
        self.send(Method::POST, &format!("/issues/{issue}/comments"), json!({"body": fitted(markdown)}))
    }

    pub(crate) fn label(&self, issue: u64, label: &str) -> Result<(), Refusal> {
        self.send(Method::POST, &format!("/issues/{issue}/labels"), json!({"labels": [label]}))
    }

    pub(crate) fn close(&self, issue: u64) -> Result<(), Refusal> {
        self.send(
            Method::PATCH,
            &format!("/issues/{issue}"),
            json!({"state": "closed", "state_reason": "not_planned"}),
        )
    }

    /// Opens it, or updates the one that is open for its head. Answers its address.
    pub(crate) fn propose(
        &self,
        PullRequest { head, base, title, body }: &PullRequest<'_>,
    ) -> Result<String, Refusal> {
        let owner = self.repository.split('/').next().unwrap_or_default();
        let mut query = self.service.base.clone();
        query.query_pairs_mut().append_pair("state", "open").append_pair("head", &format!("{owner}:{head}"));
        let open: Vec<Opened> =
            self.call(Method::GET, &format!("/pulls?{}", query.query().unwrap_or_default()), None)?;
        let mut fields = json!({"base": base, "title": title, "body": fitted(body)});
        let opened: Opened = match open.first() {
            Some(open) => self.call(Method::PATCH, &format!("/pulls/{}", open.number), Some(&fields))?,
            None => {
                fields["head"] = json!(head);
                self.call(Method::POST, "/pulls", Some(&fields))?
            }
        };
        Ok(opened.html_url)
    }

    fn send(&self, method: Method, path: &str, body: Value) -> Result<(), Refusal> {
        self.call::<Value>(method, path, Some(&body)).map(drop)
    }

    fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<T, Refusal> {
        let path = format!("repos/{}{path}", self.repository);
        let failed =
            |cause: String| Refusal::new(Code::GithubFailed, format!("GitHub, {method} /{path}: {cause}"));
        match self.service.call(method.clone(), &path, body, &self.cancel) {
            Ok(reply) if reply.status.is_success() => serde_json::from_value(reply.json)
                .map_err(|it| failed(format!("the reply is not as expected: {it}"))),
            Ok(reply) => Err(failed(explained(&reply))),
            Err(Failure::Unreachable(cause) | Failure::Broken(cause) | Failure::Dropped(cause)) => {
                Err(failed(cause))
            }
            Err(Failure::Cancelled) => Err(Cancel::refusal()),
        }
    }
}

/// For a title or a commit's message, where no markup can stop a mention or a reference to an issue.
pub(crate) fn without_mentions(text: &str) -> String {
    text.replace('@', "@\u{200b}").replace('#', "#\u{200b}")
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|it| it.trim().to_owned()).filter(|it| !it.is_empty())
}

fn endpoint(name: &str, default: &str) -> Result<Url, Refusal> {
    let url = http::base_url(variable(name).as_deref().unwrap_or(default))
        .map_err(|it| invalid(format!("{name} {it}")))?;
    match url.scheme() == "https" || http::is_loopback(&url) {
        true => Ok(url),
        false => Err(invalid(format!("{name} must start with https://, since the token is sent there"))),
    }
}

/// A POST that the server has failed on may have had its effect, and is not repeated.
fn pause(method: &Method, reply: &Reply, tries: u32) -> Option<Duration> {
    rate_limit(reply, tries)
        .or_else(|| http::pause_if_busy(method, reply, tries).filter(|_| method != Method::POST))
}

/// How long GitHub wants no request, if the reply is about a rate limit.
fn rate_limit(reply: &Reply, tries: u32) -> Option<Duration> {
    matches!(reply.status, StatusCode::FORBIDDEN | StatusCode::TOO_MANY_REQUESTS).then_some(())?;
    let reset = || {
        reply.header("x-ratelimit-remaining").filter(|it| *it == "0")?;
        let moment =
            UNIX_EPOCH.checked_add(Duration::from_secs(reply.header("x-ratelimit-reset")?.parse().ok()?))?;
        Some(http::time_until(moment) + Duration::from_secs(1))
    };
    let is_secondary = reply.status == StatusCode::TOO_MANY_REQUESTS || reply.excerpt.contains("rate limit");
    reply.retry_after().or_else(reset).or(is_secondary.then(|| Duration::from_secs(30 << tries)))
}

fn explained(reply: &Reply) -> String {
    let advice = match (reply.status.as_u16(), rate_limit(reply, 1)) {
        (_, Some(wait)) => format!("; the rate limit is reached, so try again in {} s", wait.as_secs()),
        (301 | 302 | 307, _) => "; it has moved, so give its new name".to_owned(),
        (401, _) => "; GITHUB_TOKEN is not valid".to_owned(),
        (403, _) => "; the token needs write access to contents, issues and pull requests".to_owned(),
        (404, _) => "; it does not exist, or the token may not see it".to_owned(),
        _ => String::new(),
    };
    let details =
        reply.json["errors"].as_array().into_iter().flatten().filter_map(|it| it["message"].as_str());
    let said: Vec<_> =
        [reply.json["message"].as_str().unwrap_or(&reply.excerpt)].into_iter().chain(details).collect();
    format!("status {}, {}{advice}", reply.status.as_u16(), said.join(": "))
}

/// Without credentials. Cut between lines, since half a span of code would be markup again.
fn fitted(markdown: &str) -> String {
    let mut markdown = Secrets::of_environment().masked(markdown);
    if markdown.len() > LONGEST_BODY {
        markdown.truncate(markdown[..markdown.floor_char_boundary(LONGEST_BODY)].rfind('\n').unwrap_or(0));
    }
    markdown
}

fn invalid(message: String) -> Refusal {
    Refusal::new(Code::InvalidCall, message)
}
