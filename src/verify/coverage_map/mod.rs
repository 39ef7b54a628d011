//! A file as the statements that tests can run, each with the way to count it. The same for both languages.

mod matching;
mod python;
mod typescript;

use std::sync::Arc;

pub(super) use matching::Matching;
pub(super) use python::code as python_code;
pub(super) use typescript::{code as typescript_code, is_erased};

use crate::analysis::outline::{Definition, Kind, Outline};
use crate::atoms::Programs;
use crate::text::{FilePath, Source, TextRange, TextSize};
use crate::workspace::FileKind;

pub(super) struct CoverageMap {
    /// What the ranges count in. Of a notebook or a component, that is its code.
    pub(super) source: Arc<Source>,
    /// Each after the one that holds it, without code that only a type checker sees.
    pub(super) statements: Vec<Statement>,
    /// The classes and functions that lie in no function, and are there as the program runs.
    pub(super) definitions: Vec<Definition>,
    /// Imports and annotations.
    pub(super) imports: Vec<TextRange>,
    pub(super) types: Vec<TextRange>,
    /// The indices of the parameters of the functions that are tests.
    pub(super) tests: Vec<usize>,
}

pub(super) struct Statement {
    /// Of a compound statement in Python, only the header.
    pub(super) range: TextRange,
    /// Its own code, without comments, layout and the statements inside it. Strings stand as their hashes.
    pub(super) code: String,
    /// The index of the statement or clause that holds it.
    pub(super) parent: Option<usize>,
    pub(super) nature: Nature,
    pub(super) counter: Counter,
    pub(super) is_in_function: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Nature {
    Executable,
    /// It takes effect with the code around it.
    Declaration,
    /// A function's parameters, without types. They take effect when it is called. It ends at this offset.
    Parameters(TextSize),
    /// A part that its statement may not get to: an arm of a conditional, a lambda's body, a default.
    Operand,
    /// One of the two ways that the condition of an `if` can go, or a turn of a loop.
    Outcome,
    /// It only gives the others their place, as `else:` does.
    Inert,
}

/// How a run can show that a statement ran.
#[derive(Clone, Copy)]
pub(super) enum Counter {
    Inserted(Insertion),
    /// Python evaluates a default once. It counts when `parameter` has that value at the function's `entry`.
    Default {
        parameter: TextRange,
        entry: Insertion,
    },
    /// By the statement that holds it.
    Outer,
    /// By the first statement in it.
    Inner,
    /// It cannot, for this reason.
    Missing(&'static str),
}

/// Code to go around `range`. In it, `§` is the call that counts, and `¶` starts a line at the same indentation.
#[derive(Clone, Copy)]
pub(super) struct Insertion {
    pub(super) range: TextRange,
    pub(super) before: &'static str,
    pub(super) after: &'static str,
}

/// Python or TypeScript, also in a notebook, a component or a script without an ending.
pub(super) fn language_of(source: &Source) -> Option<FileKind> {
    FileKind::of_source(source).filter(|it| matches!(it, FileKind::Python | FileKind::TypeScript))
}

impl CoverageMap {
    /// Empty for a file that is no code, or cannot be read.
    pub(super) fn of(programs: &Programs, path: &FilePath) -> Self {
        let map = match programs.snapshot().kind_of(path) {
            Some(FileKind::Python) => programs.python.module(path).map(python::read).ok(),
            Some(FileKind::TypeScript) => programs.typescript.module(path).map(typescript::read).ok(),
            _ => None,
        };
        map.unwrap_or_else(|| Self::empty(path))
    }

    pub(super) fn empty(path: &FilePath) -> Self {
        Self::new(&Arc::new(Source::new(path.clone(), String::new())))
    }

    fn new(source: &Arc<Source>) -> Self {
        let (statements, definitions, imports, types, tests) = Default::default();
        Self { source: source.clone(), statements, definitions, imports, types, tests }
    }

    /// The innermost one around `range`.
    pub(super) fn definition_around(&self, range: TextRange) -> Option<&Definition> {
        self.definitions.iter().filter(|it| it.range.contains_range(range)).min_by_key(|it| it.range.len())
    }

    /// The index of the innermost statement or operand that evaluates the code at `range`.
    pub(super) fn statement_at(&self, range: TextRange) -> Option<usize> {
        let evaluates = |it: &Statement| {
            matches!(it.nature, Nature::Executable | Nature::Declaration | Nature::Operand)
                && it.range.contains_range(range)
        };
        let holders = self.statements.iter().enumerate().rev().filter(|(_, it)| evaluates(it));
        holders.min_by_key(|(_, it)| it.range.len()).map(|(index, _)| index)
    }

    /// Whether importing the module is enough to run the statement. To run a notebook, a script or a component is to use it.
    pub(super) fn runs_on_load(&self, index: usize) -> bool {
        !self.statements[index].is_in_function && self.source.path.is_code()
    }

    /// The statement and those around it, from the inside out.
    pub(super) fn outward<'a>(&'a self, statement: &'a Statement) -> impl Iterator<Item = &'a Statement> {
        std::iter::successors(Some(statement), |it| Some(&self.statements[it.parent?]))
    }

    /// The statement whose counter shows that the one at `index` ran. `None` if there is nothing in it to run.
    pub(super) fn counted(&self, index: usize) -> Result<Option<usize>, &'static str> {
        let statement = &self.statements[index];
        let next = match statement.counter {
            Counter::Inserted(_) | Counter::Default { .. } => return Ok(Some(index)),
            Counter::Missing(reason) => return Err(reason),
            Counter::Outer => statement.parent,
            Counter::Inner => self.first_inside(index),
        };
        next.map_or(Ok(None), |it| self.counted(it))
    }

    fn first_inside(&self, index: usize) -> Option<usize> {
        let outer = &self.statements[index];
        let (holder, body) = match outer.nature {
            Nature::Parameters(end) => (outer.parent, outer.range.end()..end),
            _ => (Some(index), outer.range.start()..TextSize::new(u32::MAX)),
        };
        let is_first = |statement: &Statement| {
            let mut parents = std::iter::successors(statement.parent, |&it| self.statements[it].parent);
            statement.nature == Nature::Executable
                && body.contains(&statement.range.start())
                && parents.find(|&it| self.statements[it].nature != Nature::Inert) == holder
        };
        (index + 1..self.statements.len()).find(|&it| is_first(&self.statements[it]))
    }

    fn add(&mut self, mut statement: Statement) -> Option<usize> {
        // Some of the code of a notebook or a component is scaffolding, which its file does not hold.
        if self.source.range_in_file(statement.range).is_empty() {
            statement.nature = Nature::Inert;
        }
        self.statements.push(statement);
        Some(self.statements.len() - 1)
    }
}

impl Statement {
    pub(super) fn is_part(&self) -> bool {
        matches!(self.nature, Nature::Operand | Nature::Outcome)
    }
}

impl Counter {
    fn around(range: TextRange, (before, after): (&'static str, &'static str)) -> Self {
        Self::Inserted(Insertion { range, before, after })
    }
}

fn outer_definitions<'a>(outline: &'a Outline, source: &'a Source) -> impl Iterator<Item = Definition> {
    let all = outline.definitions(source);
    all.filter(|definition| !definition.is_local && matches!(definition.kind, Kind::Function | Kind::Class))
}

/// So that a renamed word is not taken for the same in a string.
fn hashed(string: &str) -> String {
    xxhash_rust::xxh3::xxh3_64(string.replace("\r\n", "\n").as_bytes()).to_string()
}
