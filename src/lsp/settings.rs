//! What the user has asked for. A setting stays until a message names it.

use lsp_types::{ConfigurationItem, MessageType};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::server::Server;
use crate::planner::ModelOptions;

const SECTION: &str = "resect";

#[derive(Clone, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Settings {
    pub(super) rename: bool,
    pub(super) update_imports_on_move: bool,
    pub(super) progress_after_ms: u64,
    pub(super) check_within_ms: u64,
    pub(super) verify: bool,
    pub(super) format: bool,
    pub(super) preview: Previewing,
    /// If not, no code of the project is run.
    pub(super) trusted: bool,
    #[serde(flatten)]
    pub(super) model: ModelOptions,
    /// The values that all this was read from.
    #[serde(skip)]
    given: Map<String, Value>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Previewing {
    /// For several files, a model's plan, and uncertain sites.
    #[default]
    Auto,
    Always,
    Never,
}

impl Settings {
    /// `null` stands for the default. A bad value changes nothing.
    fn set(&mut self, name: &str, value: &Value) -> Result<(), serde_json::Error> {
        let mut given = self.given.clone();
        given.insert(name.to_owned(), value.clone());
        given.retain(|_, value| !value.is_null());
        let read = Self::deserialize(&given)?;
        *self = Self { given, ..read };
        Ok(())
    }

    /// Gives what is wrong with each of `values` that could not be taken.
    fn merge(&mut self, values: &Map<String, Value>) -> Vec<String> {
        let mut faults = Vec::new();
        for (name, value) in values {
            let Err(error) = self.set(name, value) else { continue };
            // Whatever it was meant to say, it does not say that the project's code may run.
            let is_distrusted = name == "trusted" && self.set(name, &json!(false)).is_ok();
            let fate = if is_distrusted { "counts as false" } else { "is ignored" };
            faults.push(format!("the setting `{name}` {fate}: {error}"));
        }
        faults
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            rename: true,
            update_imports_on_move: true,
            progress_after_ms: 300,
            check_within_ms: 40,
            verify: false,
            format: false,
            preview: Previewing::Auto,
            trusted: true,
            model: ModelOptions::default(),
            given: Map::new(),
        }
    }
}

impl Server {
    pub(super) fn settings(&self) -> Settings {
        self.session.lock().settings.clone()
    }

    /// Takes the settings, bare or in their section.
    pub(super) async fn configure(&self, value: &Value) {
        let Some(values) = value.get(SECTION).unwrap_or(value).as_object() else { return };
        let faults = self.session.lock().settings.merge(values);
        if !faults.is_empty() {
            self.say(MessageType::ERROR, &faults.join("; ")).await;
        }
    }

    /// A message without our section may only be a sign that something has changed.
    pub(super) async fn reconfigure(&self, value: &Value) {
        self.configure(value).await;
        if !value[SECTION].is_object() {
            self.fetch_settings();
        }
    }

    /// In a task of its own, so that no cancellation drops a request to the editor.
    pub(super) fn fetch_settings(&self) {
        if self.session.lock().editor.serves_settings {
            let server = self.clone();
            tokio::spawn(async move {
                let section = ConfigurationItem { scope_uri: None, section: Some(SECTION.into()) };
                for value in server.client.configuration(vec![section]).await.unwrap_or_default() {
                    server.configure(&value).await;
                }
            });
        }
    }
}
