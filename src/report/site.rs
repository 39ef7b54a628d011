//! Possible references, and how sure we are of each.

use serde::Serialize;

use super::Place;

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
    #[serde(skip)]
    pub(crate) place: Place,
}

impl Site {
    pub(crate) fn new(step: &str, place: Place, reason: &str) -> Self {
        let text = place.line_text();
        Self { step: step.to_owned(), site: place.to_string(), text, reason: reason.to_owned(), place }
    }
}
