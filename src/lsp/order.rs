//! What the user has asked for, as it travels in a code action or in a command's argument.

use lsp_types::{Range, Url};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::edit;
use super::view::View;
use crate::plan::{Parameter, Plan};
use crate::planner::Intent;
use crate::report::{Code, Place, Refusal};
use crate::text::Source;

/// It has an `action`, a `plan`, an `intent`, or a `range` with a `resect:` comment.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Order {
    /// The default is the first folder.
    pub(super) uri: Option<Url>,
    /// Of the text that the positions refer to. Unlike a version, a closed file has one too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) fingerprint: Option<String>,
    /// A step without its id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) action: Option<Map<String, Value>>,
    #[serde(skip_serializing)]
    pub(super) plan: Option<Value>,
    #[serde(skip_serializing)]
    pub(super) intent: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) range: Option<Range>,
    /// What the user has typed for fields of the action, or for `intent`.
    #[serde(skip_serializing)]
    pub(super) answers: Map<String, Value>,
}

pub(super) enum Wish {
    Plan(Plan),
    Intent(Intent),
}

impl Order {
    pub(super) fn wish(mut self, view: &View) -> Result<Wish, Refusal> {
        if let Some(expected) = &self.fingerprint
            && fingerprint(&*view.source()?) != *expected
        {
            return Err(edit::outdated(&view.path));
        }
        if let Some(mut step) = self.action {
            if let Some(Value::String(text)) = self.answers.get("parameters") {
                self.answers["parameters"] = json!(Parameter::list_from_spelling(text));
            }
            step.extend(self.answers);
            step.insert("id".to_owned(), json!("step"));
            return Plan::from_value(json!({"instructions": [step]})).map(Wish::Plan);
        }
        if let Some(plan) = self.plan {
            return Plan::from_value(plan).map(Wish::Plan);
        }
        let focus = self
            .range
            .map(|range| view.source().map(|it| Place::new(&it, view.selection(&it, range))))
            .transpose()?;
        let typed = self.answers.get("intent").and_then(Value::as_str).or(self.intent.as_deref());
        let intent = match typed.filter(|it| !it.trim().is_empty()) {
            Some(text) => {
                let focus = focus.map(|it| Place::new(&it.source, it.source.trimmed(it.range)));
                Some(Intent { text: text.to_owned(), focus, ..Intent::default() })
            }
            None => focus.and_then(|it| Intent::from_comment(&it.source, it.range)),
        };
        intent.map(Wish::Intent).ok_or_else(|| {
            let mark = if view.path.is_typescript() { "//" } else { "#" };
            let message = format!("write what you want in a comment, such as `{mark} resect: extract as total`, and pick this action there");
            Refusal::new(Code::InvalidCall, message)
        })
    }
}

/// A string, since editors round large numbers.
pub(super) fn fingerprint(source: &Source) -> String {
    format!("{:x}", xxh3_64(source.text().as_bytes()))
}
