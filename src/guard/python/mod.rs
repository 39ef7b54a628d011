//! The guards' part for Python.

pub(super) mod binding;
pub(super) mod compile;
pub(super) mod meanings;
mod scope;

use super::revision::{self, Guarded};
use crate::python::{Module, Program};
use crate::text::{Source, TextRange, TextSize};

pub(super) type Revision<'p> = revision::Revision<'p, Module>;

impl Guarded for Module {
    type Program = Program;

    fn of<'p>(program: &'p Program, source: &Source) -> Option<&'p Self> {
        source.is_python().then(|| program.module(&source.path).ok())?
    }

    fn name_at(&self, at: TextSize) -> Option<TextRange> {
        Some(self.scopes.occurrence_at(at)?.range)
    }
}
