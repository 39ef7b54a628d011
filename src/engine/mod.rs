//! Runs a plan on a snapshot, and answers an editor's questions about one. It never writes.

mod ahead;
mod by_hand;
pub(crate) mod documents;
mod drafting;
mod encoding;
mod groups;
mod named_sites;
mod report;
mod round;
mod run;
mod symbols;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub(crate) use encoding::file_content;
pub use run::Outcome;

use crate::analysis::interrupt;
use crate::analysis::language::{Found, Language};
use crate::atoms::{self, Cursor, Offer, Past, Programs, Uncertain};
use crate::plan::{Action, Instruction, Plan};
use crate::python;
use crate::report::{Code, Place, Refusal};
use crate::rewrite::{Choices, Turn};
use crate::text::{Change, FilePath, TextRange, TextSize};
use crate::typescript;
use crate::workspace::Snapshot;

/// Analysis recurses over syntax trees, and generated code nests thousands deep. Untouched stack is free.
pub(crate) const STACK_BYTES: usize = 256 << 20;

/// Holds what is worth keeping between requests. One engine serves one workspace.
#[derive(Default)]
pub(crate) struct Engine {
    python: Arc<python::Cache>,
    typescript: Arc<typescript::ModuleCache>,
}

/// Picks a symbol in a file.
#[derive(Clone, Copy)]
pub(crate) enum Pointer<'a> {
    At(TextSize),
    /// As a plan names it, perhaps with a place to pick among several.
    Named(&'a str, Option<TextRange>),
}

impl Engine {
    pub(crate) fn run(&self, snapshot: &Snapshot, plan: &Plan, uncertain: Uncertain) -> Outcome {
        self.run_without(snapshot, None, plan, uncertain)
    }

    /// First deletes the comment that asked for the plan. Positions still count it.
    pub(crate) fn run_without(
        &self,
        snapshot: &Snapshot,
        comment: Option<&Place>,
        plan: &Plan,
        uncertain: Uncertain,
    ) -> Outcome {
        let deletion = || {
            let (Place { source, range }, mut change) = (comment?, Change::default());
            change.delete(source, *range);
            change.apply().ok()
        };
        encoding::checked(run::run(|| self.programs(snapshot), deletion, plan, uncertain))
    }

    pub(crate) fn programs(&self, snapshot: &Snapshot) -> Programs {
        Programs { python: self.python(snapshot), typescript: self.typescript(snapshot) }
    }

    /// The menu for a selection. Looks at this file only.
    pub(crate) fn offers(
        &self,
        snapshot: &Snapshot,
        path: &FilePath,
        range: TextRange,
    ) -> Result<Vec<Offer>, Refusal> {
        let Some(range) = snapshot.read(path)?.range_in_code(range) else { return Ok(Vec::new()) };
        Ok(match path.is_typescript() {
            true => {
                atoms::typescript_offers(&Cursor::new(self.typescript(snapshot).own_module(path)?, range))
            }
            false => atoms::python_offers(&Cursor::new(self.python(snapshot).own_module(path)?, range)),
        })
    }

    /// Why the atom refuses `action`, if it does. It costs less than a run, since no guard is asked.
    pub(crate) fn objection(&self, snapshot: &Snapshot, action: Action) -> Option<Refusal> {
        let step = Instruction::new(String::new(), action);
        let past = Past::new(snapshot.clone());
        let turn = Turn { step: &step, past: &past, choices: &Choices::of(&step, Uncertain::Ask) };
        interrupt::run(snapshot.cancel(), || atoms::apply(&self.programs(snapshot), turn)).err()
    }

    /// The name of the symbol at a position.
    pub(crate) fn name_at(
        &self,
        snapshot: &Snapshot,
        path: &FilePath,
        at: TextSize,
    ) -> Result<Place, Refusal> {
        let at = in_code(snapshot, path, TextRange::empty(at))?.start();
        match path.is_typescript() {
            true => symbols::name_at(&self.typescript(snapshot), path, at),
            false => symbols::name_at(&self.python(snapshot), path, at),
        }
    }

    /// Every possible reference to a symbol, with its grade and whether it is a definition.
    pub(crate) fn references(
        &self,
        snapshot: &Snapshot,
        path: &FilePath,
        symbol: Pointer<'_>,
    ) -> Result<Vec<Found>, Refusal> {
        let symbol = match symbol {
            Pointer::At(at) => Pointer::At(in_code(snapshot, path, TextRange::empty(at))?.start()),
            Pointer::Named(name, near) => {
                Pointer::Named(name, near.map(|it| in_code(snapshot, path, it)).transpose()?)
            }
        };
        interrupt::run(snapshot.cancel(), || match path.is_typescript() {
            true => symbols::references(&self.typescript(snapshot), path, symbol),
            false => symbols::references(&self.python(snapshot), path, symbol),
        })
    }

    /// Frees what exceeds the cache's budget. Best called once an answer has been sent.
    pub(crate) fn trim(&self, pace: crate::analysis::Pace) {
        self.python.modules.trim(pace);
        self.typescript.trim(pace);
    }

    fn typescript(&self, snapshot: &Snapshot) -> typescript::Program {
        typescript::Program::new(snapshot.clone(), self.typescript.clone())
    }

    fn python(&self, snapshot: &Snapshot) -> python::Program {
        python::Program::new(snapshot.clone(), self.python.clone())
    }
}

/// Callers count in the whole file, of which a module may be only a part.
fn in_code(snapshot: &Snapshot, path: &FilePath, range: TextRange) -> Result<TextRange, Refusal> {
    let missing = || Refusal::new(Code::SymbolNotFound, "there is no code here");
    snapshot.read(path)?.range_in_code(range).ok_or_else(missing)
}
