//! Possible references, and how sure we are of each.

use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::{Group, Place};

/// How sure it is that a site means the symbol. The text is the reason, for the user.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Grade {
    /// Proved by binding or by type.
    Resolved,
    /// The receiver is unknown, but nothing else in sight has that name.
    Inferred(String),
    /// It may be this symbol or another.
    Uncertain(String),
}

/// A site that could not be proved.
#[derive(Clone, Debug, Serialize)]
pub struct Site {
    pub step: String,
    /// `path:line:column`, in the files as they were before the plan.
    pub site: String,
    /// Its line of code.
    pub text: String,
    pub reason: String,
    /// `None` unless it is uncertain and has been decided.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision: Option<Decision>,
    /// `None` unless it is uncertain. The report has its id.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "id_of")]
    pub group: Option<Arc<Group>>,
    #[serde(skip)]
    pub(crate) basis: Basis,
    #[serde(skip)]
    pub(crate) place: Place,
}

/// What becomes of an uncertain site.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Decision {
    Included,
    /// It was included, and resect has no edit for it.
    ByHand,
    Left,
}

impl Site {
    pub(crate) fn new(step: &str, place: Place, reason: &str) -> Self {
        let (text, reason) = (place.line_text(), reason.to_owned());
        Self {
            step: step.to_owned(),
            site: place.to_string(),
            text,
            reason,
            decision: None,
            group: None,
            basis: Basis::Default,
            place,
        }
    }
}

/// What has decided an uncertain site.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Basis {
    /// The answer for all that the plan leaves open, or nothing yet.
    Default,
    Plan,
    Observation,
}

fn id_of<S: Serializer>(group: &Option<Arc<Group>>, serializer: S) -> Result<S::Ok, S::Error> {
    group.as_ref().map(|group| &group.id).serialize(serializer)
}
