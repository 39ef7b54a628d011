//! The part of a half-typed file that is left out of its tree.

use std::sync::Arc;

use crate::report::{Code, Place, Refusal};
use crate::text::{Source, TextRange};

/// Statements that do not parse.
#[derive(Clone, Debug)]
pub(crate) struct Damage {
    pub(crate) range: TextRange,
    /// Where the parser gave up, and why.
    pub(crate) error: TextRange,
    pub(crate) message: String,
}

impl Damage {
    /// For a step that this code may concern, and that can do without it.
    pub(crate) fn gap(&self, source: &Arc<Source>) -> super::Gap {
        super::Gap::new(
            Place::new(source, self.range),
            "this code does not parse, and may need the change too",
        )
    }

    pub(crate) fn refusal(&self, source: &Arc<Source>) -> Refusal {
        let message = format!("{} does not parse; fix this first", source.path);
        Refusal::new(Code::SyntaxError, message).related(Place::new(source, self.error), &self.message)
    }
}
