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
    pub(crate) fn refusal(&self, source: &Arc<Source>) -> Refusal {
        let message = format!("{} does not parse; fix this first", source.path);
        Refusal::new(Code::SyntaxError, message).related(Place::new(source, self.error), &self.message)
    }
}
