//! The types of expressions, inferred on demand.

use super::Program;

pub(crate) struct Types<'p> {
    pub(crate) program: &'p Program,
}

impl<'p> Types<'p> {
    pub(crate) fn new(program: &'p Program) -> Self {
        Self { program }
    }
}
