//! The workspace commands. They do what takes too long for a request that waits for an edit, or needs typed input.

use lsp_types::{ExecuteCommandParams, MessageType, Position, Range};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tower_lsp::jsonrpc::{Error, Result};

use super::order::Order;
use super::server::Server;
use super::view::View;

pub(super) const RUN: &str = "resect.run";
/// The same as [`RUN`], under the name that someone looks for who has a sentence.
pub(super) const AI: &str = "resect.ai";
pub(super) const VERIFY: &str = "resect.verify";
pub(super) const VERIFY_NEXT: &str = "resect.verifyNext";
pub(super) const APPLY: &str = "resect.apply";
pub(super) const DISCARD: &str = "resect.discard";
pub(super) const DECIDE: &str = "resect.decide";
pub(super) const TRACE: &str = "resect.trace";
pub(super) const ANYWAY: &str = "resect.anyway";
pub(super) const ALL: [&str; 9] = [AI, RUN, VERIFY, VERIFY_NEXT, APPLY, DISCARD, DECIDE, TRACE, ANYWAY];
/// A plug-in's command, not the server's.
pub(super) const PROMPT: &str = "resect.prompt";

impl Server {
    pub(super) async fn execute(
        &self,
        ExecuteCommandParams { command, arguments, .. }: ExecuteCommandParams,
    ) -> Result<Option<Value>> {
        let server = self.clone();
        let argument = |index: usize| arguments.get(index).cloned().unwrap_or_default();
        // Each runs in a task of its own, which no cancellation drops while it waits for the editor.
        let (task, cancel) = match command.as_str() {
            VERIFY_NEXT if argument(0) == false => {
                self.set_verifies_next(false).await;
                return Ok(None);
            }
            VERIFY | VERIFY_NEXT if !self.settings().trusted => {
                let message = "the gates run the project's code, so trust the workspace first";
                self.say(MessageType::WARNING, message).await;
                return Ok(None);
            }
            VERIFY_NEXT => {
                self.set_verifies_next(true).await;
                self.say(MessageType::INFO, "the next refactoring will be verified").await;
                return Ok(None);
            }
            RUN | AI | VERIFY => {
                let order = self.order(&arguments)?;
                let view = View::take(&self.session, &self.project_uri(order.uri.clone())?);
                let view = view.map_err(|it| Error::invalid_params(it.message))?;
                let (guard, verifies) =
                    (view.snapshot.cancel().on_drop(), self.wants_gates() || command == VERIFY);
                (
                    tokio::spawn(async move {
                        Some(server.carry_out(view, verifies, |view| order.wish(view)).await)
                    }),
                    Some(guard),
                )
            }
            APPLY | DISCARD => {
                let (id, applies) = (parsed(argument(0))?, command == APPLY);
                (tokio::spawn(async move { server.close_preview(id, applies).await }), None)
            }
            DECIDE => {
                let (id, included) = (parsed(argument(0))?, parsed(argument(1))?);
                (tokio::spawn(async move { server.decide(id, included).await }), None)
            }
            TRACE if !self.settings().trusted => {
                self.say(
                    MessageType::WARNING,
                    "a trace runs the project's code, so trust the workspace first",
                )
                .await;
                return Ok(None);
            }
            TRACE => {
                let id = parsed(argument(0))?;
                (tokio::spawn(async move { server.trace(id).await }), None)
            }
            ANYWAY => {
                let id = parsed(argument(0))?;
                (tokio::spawn(async move { server.go_ahead(id).await }), None)
            }
            other => return Err(Error::invalid_params(format!("there is no command `{other}`"))),
        };
        let report = task.await.map_err(|_| Error::internal_error())?;
        cancel.into_iter().for_each(|it| it.disarm());
        Ok(report.map(|it| json!(it)))
    }

    /// An order; or an intent, alone or after an order, or after a file's name and two lines, as Helix can give them.
    fn order(&self, arguments: &[Value]) -> Result<Order> {
        match arguments {
            [Value::String(intent)] => Ok(Order { intent: Some(intent.clone()), ..Order::default() }),
            [order] => parsed(order.clone()),
            [order, Value::String(intent)] => {
                Ok(Order { intent: Some(intent.clone()), ..parsed(order.clone())? })
            }
            [Value::String(file), first, last, Value::String(intent)] => {
                let uri = self
                    .session
                    .lock()
                    .uri_named(file)
                    .ok_or_else(|| Error::invalid_params(format!("{file} is not open")))?;
                let [first, last]: [u32; 2] = parsed(json!([first, last]))?;
                let range = Range::new(Position::new(first.saturating_sub(1), 0), Position::new(last, 0));
                Ok(Order {
                    uri: Some(uri),
                    range: Some(range),
                    intent: Some(intent.clone()),
                    ..Order::default()
                })
            }
            _ => Err(Error::invalid_params(
                "expected an intent in quotes, or an object with `plan` or `intent`",
            )),
        }
    }
}

fn parsed<T: DeserializeOwned>(argument: Value) -> Result<T> {
    serde_json::from_value(argument).map_err(|it| Error::invalid_params(it.to_string()))
}
