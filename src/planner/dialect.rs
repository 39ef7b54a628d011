//! The three chat APIs: what is sent to each, and where its answer stands.

use reqwest::{Method, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::settings::Model;
use super::syllabus;
use crate::http::{Failure, Reply};
use crate::report::{Code, Refusal};
use crate::secrets::Secrets;
use crate::workspace::Cancel;

/// Source code takes more tokens than prose does.
pub(super) const BYTES_PER_TOKEN: usize = 3;
const OLLAMA_REPLY_TOKENS: usize = 2048;
/// For a model that thinks although it is told not to.
const OLLAMA_THINKING_TOKENS: usize = 8192;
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
    form: Form,
    reply_tokens: usize,
    /// Other tools want Ollama's address with `/v1`, which its own API is not below.
    is_above_base: bool,
}

/// What the server is asked to hold the reply to. One that rejects a form gets the next.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Schema,
    Json,
    Any,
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
        Self { model, messages, form: Form::Schema, reply_tokens: OLLAMA_REPLY_TOKENS, is_above_base: false }
    }

    pub(super) fn complete(&mut self, schema: &Value, cancel: &Cancel) -> Result<Completion, Refusal> {
        let (dialect, service) = (self.model.dialect, &self.model.service);
        loop {
            let (path, body) = self.request(schema);
            let reply = service
                .call(Method::POST, path, Some(&body), cancel)
                .map_err(|failure| self.failed(failure))?;
            let completion = reply.status.is_success().then(|| self.completion(&reply.json)).flatten();
            let is_ollama = dialect == Dialect::Ollama;
            match (reply.status, completion) {
                (StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY, _) if self.form != Form::Any => {
                    let has_json_mode = self.form == Form::Schema && dialect != Dialect::Anthropic;
                    self.form = if has_json_mode { Form::Json } else { Form::Any };
                }
                (StatusCode::NOT_FOUND, _)
                    if is_ollama && !self.is_above_base && self.base_path().ends_with("/v1") =>
                {
                    self.is_above_base = true;
                }
                (_, Some((completion, has_thought)))
                    if has_thought && completion.is_cut_off && completion.text.trim().is_empty() =>
                {
                    if !is_ollama
                        || std::mem::replace(&mut self.reply_tokens, OLLAMA_THINKING_TOKENS)
                            == OLLAMA_THINKING_TOKENS
                    {
                        let message = "the reply was cut off while the model was still thinking; choose one that thinks less";
                        return Err(Refusal::new(Code::ModelFailed, message));
                    }
                }
                (_, Some((completion, _))) => return Ok(completion),
                (_, None) => return Err(self.unexpected(&reply)),
            }
        }
    }

    fn base_path(&self) -> &str {
        self.model.service.base.path().trim_end_matches('/')
    }

    /// No temperature goes to the hosted APIs, where newer models reject it.
    fn request(&self, schema: &Value) -> (&'static str, Value) {
        let secrets = Secrets::of_environment();
        let masked =
            |message: &Message| Message { role: message.role, content: secrets.masked(&message.content) };
        let (model, messages) = (&self.model.name, &self.messages.iter().map(masked).collect::<Vec<_>>());
        let (path, mut body, field, format) = match self.model.dialect {
            Dialect::Ollama => {
                // Ollama cuts a prompt that does not fit, without a word.
                let tokens =
                    messages.iter().map(|message| message.content.len()).sum::<usize>() / BYTES_PER_TOKEN;
                let context = (tokens + self.reply_tokens).next_multiple_of(OLLAMA_CONTEXT_STEP);
                let options = json!({"temperature": 0, "num_ctx": context, "num_predict": self.reply_tokens});
                let body = json!({"model": model, "messages": messages, "stream": false, "think": false, "options": options});
                let format = if self.form == Form::Schema { schema.clone() } else { json!("json") };
                (if self.is_above_base { "../api/chat" } else { "api/chat" }, body, "format", format)
            }
            Dialect::Openai => {
                // Not strict, which has no optional fields: a small model behind this API would fill them all in.
                let format = match self.form {
                    Form::Schema => {
                        json!({"type": "json_schema", "json_schema": {"name": "plan", "schema": schema}})
                    }
                    _ => json!({"type": "json_object"}),
                };
                let path =
                    if self.base_path().is_empty() { "v1/chat/completions" } else { "chat/completions" };
                (path, json!({"model": model, "messages": messages}), "response_format", format)
            }
            Dialect::Anthropic => {
                let (system, turns) = (&messages[0].content, &messages[1..]);
                let path = if self.base_path().ends_with("/v1") { "messages" } else { "v1/messages" };
                let body = json!({"model": model, "max_tokens": ANTHROPIC_REPLY_TOKENS, "system": system, "messages": turns});
                // It takes 24 optional fields at most.
                let mut schema = schema.clone();
                syllabus::require_all(&mut schema);
                (path, body, "output_config", json!({"format": {"type": "json_schema", "schema": schema}}))
            }
        };
        if self.form != Form::Any {
            body[field] = format;
        }
        (path, body)
    }

    /// With whether the model has thought before it.
    fn completion(&self, reply: &Value) -> Option<(Completion, bool)> {
        let (message, stop) = match self.model.dialect {
            Dialect::Ollama => (&reply["message"], &reply["done_reason"]),
            Dialect::Openai => (&reply["choices"][0]["message"], &reply["choices"][0]["finish_reason"]),
            Dialect::Anthropic => (reply, &reply["stop_reason"]),
        };
        let is_cut_off =
            matches!(stop.as_str(), Some("length" | "max_tokens" | "model_context_window_exceeded"));
        let parts = || message["content"].as_array().into_iter().flatten();
        let of_parts = parts().filter(|part| part["type"] == "text").filter_map(|part| part["text"].as_str());
        let texts: Vec<_> = message["content"].as_str().into_iter().chain(of_parts).collect();
        let mut text = (!texts.is_empty() || is_cut_off).then(|| texts.concat())?;
        let is_still_thinking = text.trim_start().starts_with("<think>") && !text.contains("</think>");
        if is_still_thinking {
            text.clear();
        }
        let has_thought = is_still_thinking
            || parts().any(|part| part["type"] != "text")
            || ["thinking", "reasoning", "reasoning_content"]
                .iter()
                .any(|field| message[field].as_str().is_some_and(|thought| !thought.is_empty()));
        Some((Completion { text, is_cut_off }, has_thought))
    }

    fn failed(&self, failure: Failure) -> Refusal {
        let base = &self.model.service.base;
        match failure {
            Failure::Unreachable(cause) => self.unavailable(&format!("no model answers at {base} ({cause})")),
            Failure::Broken(cause) | Failure::Dropped(cause) => {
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
