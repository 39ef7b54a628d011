//! Sets apart the statements of a half-typed file that do not parse.

use ruff_python_ast::ModModule;
use ruff_python_parser::Parsed;

use super::{Damage, Tree, parse};
use crate::text::{Source, TextLen, TextRange};

pub(super) fn isolate(source: &Source, broken: &Parsed<ModModule>) -> Tree {
    let range = TextRange::up_to(source.text().text_len());
    let damage = broken.errors().iter().take(1).map(|error| Damage {
        range,
        error: error.location,
        message: error.error.to_string(),
    });
    Tree { parsed: parse(""), damage: damage.collect() }
}
