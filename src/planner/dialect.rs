//! The three chat APIs: what is sent to each, and where its answer stands.

use reqwest::{Method, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::answer;
use super::settings::Model;
use crate::http::{Failure, Reply};
use crate::report::{Code, Refusal};
use crate::secrets::Secrets;
use crate::workspace::Cancel;

/// Source code takes more tokens than prose does.
pub(super) const BYTES_PER_TOKEN: usize = 3;
const OLLAMA_REPLY_TOKENS: usize = 2048;
/// Ollama loads the model again whenever the size of its context changes.
const OLLAMA_CONTEXT_STEP: usize = 4096;
/// Thinking counts too.
const ANTHROPIC_REPLY_TOKENS: usize = 16_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Dialect {
    #[default]
    Ollama,
    Openai,
    Anthropic,
}

#[derive(Serialize)]
pub(crate) struct Message {
    pub(crate) role: &'static str,
    pub(crate) content: String,
}

pub(super) struct Completion {
    pub(super) text: String,
    pub(super) is_cut_off: bool,
}

/// A conversation with one model.
pub(super) struct Chat<'a> {
    model: &'a Model,
    /// The first is the system's.
    pub(super) messages: Vec<Message>,
    takes_schema: bool,
}

impl Dialect {
    pub(super) fn default_url(self) -> &'static str {
        match self {
            Self::Ollama => "http://localhost:11434",
            Self::Openai => "https://api.openai.com/v1",
            Self::Anthropic => "https://api.anthropic.com",
        }
    }

    pub(super) fn default_model(self) -> Option<&'static str> {
        (self == Self::Ollama).then_some("qwen2.5-coder:7b")
    }

    /// The vendor's own variables for the key, and for the address that it belongs to.
    pub(super) fn variables(self) -> Option<[&'static str; 2]> {
        match self {
            Self::Ollama => None,
            Self::Openai => Some(["OPENAI_API_KEY", "OPENAI_BASE_URL"]),
            Self::Anthropic => Some(["ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"]),
        }
    }

    pub(super) fn headers(self, key: Option<&str>) -> Vec<(&'static str, String)> {
        match self {
            Self::Anthropic => {
                let key = key.map(|it| ("x-api-key", it.to_owned()));
                key.into_iter().chain([("anthropic-version", "2023-06-01".to_owned())]).collect()
            }
            _ => key.map(|it| ("authorization", format!("Bearer {it}"))).into_iter().collect(),
        }
    }
}

impl<'a> Chat<'a> {
    pub(super) fn new(model: &'a Model, messages: Vec<Message>) -> Self {
        Self { model, messages, takes_schema: true }
    }

    pub(super) fn complete(&mut self, cancel: &Cancel) -> Result<Completion, Refusal> {
        let (path, body) = self.request();
        let reply =
            self.model.service.call(Method::POST, path, Some(&body), cancel).map_err(|it| self.failed(it))?;
        let is_rejected = matches!(reply.status, StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY);
        if is_rejected && self.model.dialect == Dialect::Openai && std::mem::take(&mut self.takes_schema) {
            return self.complete(cancel);
        }
        reply
            .status
            .is_success()
            .then(|| self.completion(&reply.json))
            .flatten()
            .ok_or_else(|| self.unexpected(&reply))
    }

    /// No temperature goes to the hosted APIs, where newer models reject it.
    fn request(&self) -> (&'static str, Value) {
        let secrets = Secrets::of_environment();
        let messages =
            self.messages.iter().map(|it| Message { role: it.role, content: secrets.masked(&it.content) });
        let (model, messages) = (&self.model.name, &messages.collect::<Vec<_>>());
        let base_path = self.model.service.base.path().trim_end_matches('/');
        match self.model.dialect {
            Dialect::Ollama => {
                // Ollama cuts a prompt that does not fit, without a word.
                let tokens = messages.iter().map(|it| it.content.len()).sum::<usize>() / BYTES_PER_TOKEN;
                let context = (tokens + OLLAMA_REPLY_TOKENS).next_multiple_of(OLLAMA_CONTEXT_STEP);
                let options =
                    json!({"temperature": 0, "num_ctx": context, "num_predict": OLLAMA_REPLY_TOKENS});
                let format = answer::schema();
                (
                    "api/chat",
                    json!({"model": model, "messages": messages, "stream": false, "format": format, "options": options}),
                )
            }
            Dialect::Openai => {
                // Not strict, which has no optional fields.
                let format = match self.takes_schema {
                    true => {
                        json!({"type": "json_schema", "json_schema": {"name": "plan", "schema": answer::schema()}})
                    }
                    false => json!({"type": "json_object"}),
                };
                let path = if base_path.is_empty() { "v1/chat/completions" } else { "chat/completions" };
                (path, json!({"model": model, "messages": messages, "response_format": format}))
            }
            Dialect::Anthropic => {
                let (system, turns) = (&messages[0].content, &messages[1..]);
                let path = if base_path.ends_with("/v1") { "messages" } else { "v1/messages" };
                (
                    path,
                    json!({"model": model, "max_tokens": ANTHROPIC_REPLY_TOKENS, "system": system, "messages": turns}),
                )
            }
        }
    }

    fn completion(&self, reply: &Value) -> Option<Completion> {
        let (text, stop) = match self.model.dialect {
            Dialect::Ollama => (reply["message"]["content"].as_str(), &reply["done_reason"]),
            Dialect::Openai => {
                (reply["choices"][0]["message"]["content"].as_str(), &reply["choices"][0]["finish_reason"])
            }
            Dialect::Anthropic => {
                let block = reply["content"].as_array()?.iter().find(|it| it["type"] == "text");
                (block.and_then(|it| it["text"].as_str()), &reply["stop_reason"])
            }
        };
        let is_cut_off =
            matches!(stop.as_str(), Some("length" | "max_tokens" | "model_context_window_exceeded"));
        Some(Completion { text: text.or(is_cut_off.then_some(""))?.to_owned(), is_cut_off })
    }

    fn failed(&self, failure: Failure) -> Refusal {
        let base = &self.model.service.base;
        match failure {
            Failure::Unreachable(cause) => self.unavailable(&format!("no model answers at {base} ({cause})")),
            Failure::Broken(cause) => {
                Refusal::new(Code::ModelFailed, format!("the model at {base} failed: {cause}"))
            }
            Failure::Cancelled => Cancel::refusal(),
        }
    }

    fn unexpected(&self, Reply { status, excerpt, .. }: &Reply) -> Refusal {
        let said = format!("{} answered {status}: {excerpt}", self.model.service.base);
        match *status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::NOT_FOUND => {
                self.unavailable(&said)
            }
            _ if status.is_redirection() => {
                self.unavailable(&format!("{said} (a redirect is never followed)"))
            }
            _ if status.is_success() => {
                Refusal::new(Code::ModelFailed, format!("the reply holds no text; {said}"))
            }
            _ => Refusal::new(Code::ModelFailed, said),
        }
    }

    fn unavailable(&self, cause: &str) -> Refusal {
        let steps = match self.model.dialect {
            Dialect::Ollama => format!(
                "Install Ollama from https://ollama.com, start it with `ollama serve`, and run `ollama pull {}`. For \
                 another provider set RESECT_API_TYPE, RESECT_MODEL, RESECT_BASE_URL and RESECT_API_KEY",
                self.model.name
            ),
            _ => "Check RESECT_BASE_URL, RESECT_MODEL and RESECT_API_KEY, or the flags or settings of those names".to_owned(),
        };
        Refusal::new(Code::ModelUnavailable, format!("{cause}. {steps}"))
    }
}
