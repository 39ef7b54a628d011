//! Refusals and warnings in one line each, which is all that some editors show.
//!
//! A message is the one form that every editor shows: some swallow an error, and some hand the request to another server.

use lsp_types::MessageType;
use lsp_types::notification::{Notification, ShowMessage};
use serde::{Deserialize, Serialize};

use super::places::{ShownPlace, relabelled};
use super::server::Server;
use super::view::View;
use crate::report::{Audience, Code, Location, Place, Refusal};

/// How many places a message names.
const MOST_PLACES: usize = 10;

/// An answer, with what the user should know about it.
#[derive(Default)]
pub(super) struct Answer<T> {
    pub(super) value: T,
    pub(super) warnings: Vec<String>,
    /// Those that the warnings name in a file as it will be.
    pub(super) places: Vec<Place>,
}

/// The protocol's message, with the places that it names, for a plug-in to lead to.
#[derive(Serialize, Deserialize)]
struct Message {
    r#type: MessageType,
    message: String,
    places: Vec<ShownPlace>,
    /// The argument of `resect.anyway`, for a refusal that can be accepted.
    #[serde(skip_serializing_if = "Option::is_none")]
    anyway: Option<u64>,
}

impl Notification for Message {
    type Params = Self;
    const METHOD: &str = ShowMessage::METHOD;
}

impl<T> Answer<T> {
    pub(super) fn plain(value: T) -> Self {
        Self { value, warnings: Vec::new(), places: Vec::new() }
    }

    pub(super) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Answer<U> {
        Answer { value: convert(self.value), warnings: self.warnings, places: self.places }
    }
}

impl Server {
    /// Shows the warnings, or the refusal.
    pub(super) async fn present<T>(&self, view: &View, attempt: Result<Answer<T>, Refusal>) -> Option<T> {
        match attempt {
            Ok(Answer { value, warnings, places }) => {
                if !warnings.is_empty() {
                    self.say_with_places(view, MessageType::WARNING, &list(warnings), &places).await;
                }
                Some(value)
            }
            Err(refusal) => {
                self.complain(view, &refusal).await;
                None
            }
        }
    }

    pub(super) async fn complain(&self, view: &View, refusal: &Refusal) {
        self.complain_with(view, refusal, None).await;
    }

    pub(super) async fn complain_with(&self, view: &View, refusal: &Refusal, anyway: Option<u64>) {
        let kind = if refusal.code == Code::Internal { MessageType::ERROR } else { MessageType::WARNING };
        let (mut text, locations) = (refusal.message_for(Audience::Editor), &refusal.locations);
        if !locations.is_empty() {
            text = format!("{text}. See {}", list(locations.iter().map(describe).collect()));
        }
        let places: Vec<_> =
            locations.iter().take(MOST_PLACES).map(|location| location.place.clone()).collect();
        if anyway.is_some() && !view.editor.plugin.offers_anyway {
            text += &format!(". To go ahead, pick “{}” among the code actions", super::anyway::TITLE);
        }
        self.send_message(view, kind, &text, &places, anyway).await;
    }

    pub(super) async fn say(&self, kind: MessageType, text: &str) {
        tracing::info!("{text}");
        self.client.show_message(kind, one_line(text)).await;
    }

    pub(super) async fn say_with_places(&self, view: &View, kind: MessageType, text: &str, known: &[Place]) {
        self.send_message(view, kind, text, known, None).await;
    }

    async fn send_message(
        &self,
        view: &View,
        kind: MessageType,
        text: &str,
        known: &[Place],
        anyway: Option<u64>,
    ) {
        tracing::info!("{text}");
        let (text, places) = relabelled(view, text, known);
        self.client
            .send_notification::<Message>(Message { r#type: kind, message: one_line(&text), places, anyway })
            .await;
    }
}

/// For a menu or an input box, which have no room for a list of places.
pub(super) fn reason(view: &View, refusal: &Refusal) -> String {
    without_links(&relabelled(view, &refusal.message_for(Audience::Editor), &[]).0)
}

pub(super) fn list(mut items: Vec<String>) -> String {
    if items.len() > MOST_PLACES {
        let more = items.split_off(MOST_PLACES).len();
        items.push(format!("and {more} more"));
    }
    items.join("; ")
}

pub(super) fn one_line(text: &str) -> String {
    format!("resect: {}", without_links(text))
}

/// In one line. VS Code would turn `[text](command:name)` in a project's or a model's words into a link that runs it.
pub(super) fn without_links(text: &str) -> String {
    text.lines().map(str::trim).collect::<Vec<_>>().join(" ").replace("](", "] (")
}

fn describe(location: &Location) -> String {
    match location.label.as_str() {
        "" => location.place.to_string(),
        label => format!("{} ({label})", location.place),
    }
}
