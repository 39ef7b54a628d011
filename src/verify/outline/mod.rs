//! A file as its statements and definitions, the same for both languages, and which statements two versions share.

mod python;
mod typescript;

use similar::{Algorithm, DiffOp};

use crate::atoms::Programs;
use crate::text::{FilePath, TextRange, TextSize};

#[derive(Default)]
pub(super) struct Outline {
    /// In the order of the text, without code that only a type checker sees.
    pub(super) statements: Vec<Statement>,
    pub(super) definitions: Vec<Definition>,
    /// Imports and annotations.
    pub(super) imports: Vec<TextRange>,
    pub(super) types: Vec<TextRange>,
}

pub(super) struct Statement {
    /// Of a compound statement in Python, only the header.
    pub(super) range: TextRange,
    /// Its own code, without comments, layout and the statements inside it.
    code: String,
    /// The index of the statement or clause that holds it.
    pub(super) parent: Option<usize>,
    pub(super) nature: Nature,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Nature {
    Executable,
    /// It takes effect with the code around it, and no tool counts it.
    Declaration,
    /// A function's parameters, without types. They take effect when it is called. It ends at this offset.
    Parameters(TextSize),
    /// It only gives the others their place, as `else:` does.
    Inert,
}

/// A class, or a function that lies in no other.
pub(super) struct Definition {
    /// With those of the classes around it.
    pub(super) name: String,
    pub(super) name_range: TextRange,
    pub(super) range: TextRange,
    pub(super) is_function: bool,
}

impl Outline {
    pub(super) fn of(programs: &Programs, path: &FilePath) -> Self {
        let outline = match () {
            () if path.is_python() => programs.python.module(path).map(python::outline).ok(),
            () if path.is_typescript() => programs.typescript.module(path).map(typescript::outline).ok(),
            () => None,
        };
        outline.unwrap_or_default()
    }

    /// The innermost one around `range`.
    pub(super) fn definition_around(&self, range: TextRange) -> Option<&Definition> {
        self.definitions.iter().filter(|it| it.range.contains_range(range)).min_by_key(|it| it.range.len())
    }

    /// The statement and those around it, from the inside out.
    pub(super) fn outward<'a>(&'a self, statement: &'a Statement) -> impl Iterator<Item = &'a Statement> {
        std::iter::successors(Some(statement), |it| Some(&self.statements[it.parent?]))
    }

    fn add(
        &mut self,
        range: TextRange,
        code: String,
        parent: Option<usize>,
        nature: Nature,
    ) -> Option<usize> {
        self.statements.push(Statement { range, code, parent, nature });
        Some(self.statements.len() - 1)
    }
}

/// The indices of the old statements that are gone, and of the new ones that were not there. One that has come
/// under another statement is both.
pub(super) fn unmatched(old: &[Statement], new: &[Statement]) -> (Vec<usize>, Vec<usize>) {
    let (mut successors, mut predecessors) = (vec![None; old.len()], vec![None; new.len()]);
    for operation in similar::capture_diff_slices(Algorithm::Myers, &keys(old), &keys(new)) {
        if let DiffOp::Equal { .. } = operation {
            for (was, now) in operation.old_range().zip(operation.new_range()) {
                (successors[was], predecessors[now]) = (Some(now), Some(was));
            }
        }
    }
    for was in 0..old.len() {
        let Some(now) = successors[was] else { continue };
        // A parent that was only edited is unmatched on both sides.
        let keeps_parent = old[was].parent.zip(new[now].parent).is_none_or(|(old, new)| {
            successors[old] == Some(new) || successors[old].is_none() && predecessors[new].is_none()
        });
        if !keeps_parent {
            (successors[was], predecessors[now]) = (None, None);
        }
    }
    let alone =
        |partners: Vec<Option<usize>>| (0..partners.len()).filter(|&it| partners[it].is_none()).collect();
    (alone(successors), alone(predecessors))
}

/// Each statement's code, with its depth and the kind of clause that it stands in.
fn keys(statements: &[Statement]) -> Vec<(usize, &str, &str)> {
    let keys = statements.iter().map(|Statement { parent, code, .. }| {
        let depth = std::iter::successors(*parent, |&it| statements[it].parent).count();
        let clause = parent.map(|it| &statements[it]).filter(|it| it.nature == Nature::Inert);
        (depth, clause.map_or("", |it| it.code.as_str()), code.as_str())
    });
    keys.collect()
}
