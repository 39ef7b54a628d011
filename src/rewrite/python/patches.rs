//! Edits to several files that may nest. Inner ones are made first, and an outer one is built from their result.
//!
//! All code here is indented as it is in its file.

use ruff_python_ast::token::parenthesized_range;
use ruff_python_ast::{self as ast, ArgOrKeyword, Expr, OperatorPrecedence as Level, PythonVersion};
use rustc_hash::FxHashMap;

use super::lists::{Entry, List};
use crate::python::syntax::precedence;
use crate::python::{Module, Program};
use crate::report::Refusal;
use crate::rewrite::NestedEdits;
use crate::text::{Change, Ranged, Snippet, TextLen, TextRange};

pub(crate) struct Patches<'p> {
    files: FxHashMap<&'p Module, NestedEdits>,
    /// The code that goes, so that the edits in it only count in its copies.
    taken: Vec<(&'p Module, TextRange)>,
    version: PythonVersion,
}

impl<'p> Patches<'p> {
    pub(crate) fn new(program: &Program) -> Self {
        Self { files: FxHashMap::default(), taken: Vec::new(), version: program.environment().version }
    }

    pub(crate) fn text(&mut self, module: &'p Module, range: TextRange, code: impl Into<Snippet>) {
        self.files.entry(module).or_default().replace(range, code.into());
    }

    /// Replaces the expression at `range`, with the parentheses that its place needs.
    pub(crate) fn expression(
        &mut self,
        module: &'p Module,
        range: TextRange,
        code: impl Into<Snippet>,
    ) -> Result<(), Refusal> {
        let (range, code) = precedence::fit(module, range, code.into(), self.version)?;
        self.text(module, range, code);
        Ok(())
    }

    /// Says that the code at `range` goes, so that the edits in it count only in its copies.
    pub(crate) fn take(&mut self, module: &'p Module, range: TextRange) {
        self.taken.push((module, range));
    }

    pub(crate) fn code(&self, module: &Module, range: impl Ranged) -> Snippet {
        let edits = self.files.get(module).map(|edits| edits.within(range.range()));
        module.copy_with(range, edits.unwrap_or_default())
    }

    /// The edited expression, without the parentheses that it no longer needs.
    pub(crate) fn value(&self, module: &Module, value: &Expr) -> Snippet {
        let outer = precedence::with_parentheses(module, value.range());
        let is_whole = self
            .files
            .get(module)
            .is_some_and(|edits| edits.replaces(outer) || edits.replaces(value.range()));
        let keeps_parentheses = is_whole || module.text(outer).contains(['\n', '\r']);
        self.code(module, if keeps_parentheses { outer } else { value.range() })
    }

    /// The parentheses of `call` around other arguments, in the layout that it has.
    pub(crate) fn list(module: &Module, call: &ast::ExprCall, mut entries: Vec<Entry>) -> Snippet {
        if let [Expr::Generator(only)] = &*call.arguments.args
            && !only.parenthesized
            && entries.len() > 1
        {
            for entry in entries.iter_mut().filter(|entry| entry.item == Some(0)) {
                // One that the caller has given a keyword is no expression, and has its parentheses.
                if ruff_python_parser::parse_expression(&format!("({})", entry.code)).is_ok() {
                    entry.code = precedence::as_operand(std::mem::take(&mut entry.code), Level::Lambda);
                }
            }
        }
        List::new(module, call.arguments.range, argument_ranges(module, call))
            .rewritten(entries)
            .parenthesized()
    }

    pub(crate) fn write(self, change: &mut Change) {
        for (module, edits) in self.files {
            let is_taken = |range| {
                self.taken.iter().any(|&(owner, taken)| owner == module && taken.contains_range(range))
            };
            for (range, code) in edits.within(TextRange::up_to(module.source.text().text_len())) {
                if !is_taken(range) {
                    change.replace(&module.source, range, code);
                }
            }
        }
    }
}

/// In the order in which they are written, with their parentheses and keywords.
pub(crate) fn argument_ranges(module: &Module, call: &ast::ExprCall) -> Vec<TextRange> {
    let ranges = call.arguments.iter_source_order().map(|argument| match argument {
        ArgOrKeyword::Arg(value) => {
            parenthesized_range(value.into(), (&call.arguments).into(), module.tree().tokens())
                .unwrap_or(value.range())
        }
        ArgOrKeyword::Keyword(keyword) => keyword.range,
    });
    ranges.collect()
}

/// `code` before a dot or a call.
pub(crate) fn as_receiver(code: Snippet) -> Snippet {
    let is_integer = code.to_string().chars().all(|letter| letter.is_ascii_digit());
    if is_integer { code.parenthesized() } else { precedence::as_operand(code, Level::CallAttribute) }
}
