//! Runs a plan on a snapshot, and answers an editor's questions about one. It never writes.

mod ahead;
mod by_hand;
pub(crate) mod documents;
mod encoding;
mod report;
mod round;
mod run;
mod symbols;

use std::sync::Arc;

pub(crate) use encoding::file_content;
pub use run::Outcome;

use crate::analysis::interrupt;
use crate::atoms::{self, Cursor, Offer, Past, Programs, Turn, Uncertain};
use crate::plan::{Action, Instruction, Plan};
use crate::python::references::{self, Reach, Subject};
use crate::python::types::Types;
use crate::python::{ModuleCache, Program};
use crate::report::{Code, Grade, Place, Refusal};
use crate::text::{Change, FilePath, History, TextRange, TextSize};
use crate::typescript;
use crate::workspace::Snapshot;

/// Analysis recurses over syntax trees, and generated code nests thousands deep. Untouched stack is free.
pub(crate) const STACK_BYTES: usize = 256 << 20;

/// Holds what is worth keeping between requests. One engine serves one workspace.
#[derive(Default)]
pub(crate) struct Engine {
    python: Arc<ModuleCache>,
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
        let deletion = comment.and_then(|it| {
            let mut change = Change::default();
            change.delete(&it.source, it.range);
            change.apply().ok()
        });
        encoding::checked(run::run(self.programs(snapshot), deletion, plan, uncertain))
    }

    pub(crate) fn programs(&self, snapshot: &Snapshot) -> Programs {
        Programs { python: self.program(snapshot), typescript: self.typescript(snapshot) }
    }

    /// The menu for a selection. Looks at this file only.
    pub(crate) fn offers(
        &self,
        snapshot: &Snapshot,
        path: &FilePath,
        range: TextRange,
    ) -> Result<Vec<Offer>, Refusal> {
        let Some(range) = snapshot.read(path)?.range_in_code(range) else { return Ok(Vec::new()) };
        if path.is_typescript() {
            let program = self.typescript(snapshot);
            let module = program.module(path)?;
            return Ok(atoms::typescript_offers(&Cursor { module, range: module.source.trimmed(range) }));
        }
        atoms::require_python(snapshot, path)?;
        let program = self.program(snapshot);
        let module = program.module(path)?;
        Ok(atoms::offers(&Cursor { module, range: module.source.trimmed(range) }))
    }

    /// Why the atom refuses `action`, if it does. It costs less than a run, since no guard is asked.
    pub(crate) fn objection(&self, snapshot: &Snapshot, action: Action) -> Option<Refusal> {
        let step = Instruction::new(String::new(), action);
        let past = Past { original: snapshot.clone(), history: History::default() };
        let turn = Turn { step: &step, past: &past, uncertain: Uncertain::Ask };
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
        if path.is_typescript() {
            return Ok(symbols::name_at(&self.typescript(snapshot), path, at)?.in_file());
        }
        let program = self.program(snapshot);
        Ok(subject_at(&Types::new(&program), path, at)?.1.in_file())
    }

    /// Every possible reference to a symbol, with its grade and whether it is a definition.
    pub(crate) fn references(
        &self,
        snapshot: &Snapshot,
        path: &FilePath,
        symbol: Pointer<'_>,
    ) -> Result<Vec<(Place, Grade, bool)>, Refusal> {
        let symbol = match symbol {
            Pointer::At(at) => Pointer::At(in_code(snapshot, path, TextRange::empty(at))?.start()),
            Pointer::Named(name, near) => {
                Pointer::Named(name, near.map(|it| in_code(snapshot, path, it)).transpose()?)
            }
        };
        if path.is_typescript() {
            return symbols::references(&self.typescript(snapshot), path, symbol);
        }
        atoms::require_python(snapshot, path)?;
        let program = self.program(snapshot);
        let types = Types::new(&program);
        let subject = match symbol {
            Pointer::At(at) => subject_at(&types, path, at)?.0,
            Pointer::Named(name, near) => Subject::named(&types, program.module(path)?, name, near)?,
        };
        let found = references::find(&types, &subject, Reach::ThroughAliases)?;
        let sites = found.sites.into_iter().map(|site| {
            let occurrence = site.module.scopes.occurrence_at(site.range.start());
            let defines =
                occurrence.is_some_and(|it| it.role.binds() && site.module.scopes.import_of(it).is_none());
            (site.place(), site.grade, defines)
        });
        Ok(sites.collect())
    }

    /// Frees what exceeds the cache's budget. Best called once an answer has been sent.
    pub(crate) fn trim(&self) {
        self.python.trim();
        self.typescript.trim();
    }

    fn typescript(&self, snapshot: &Snapshot) -> typescript::Program {
        typescript::Program::new(snapshot.clone(), self.typescript.clone())
    }

    fn program(&self, snapshot: &Snapshot) -> Program {
        Program::new(snapshot.clone(), self.python.clone())
    }
}

/// Callers count in the whole file, of which a module may be only a part.
fn in_code(snapshot: &Snapshot, path: &FilePath, range: TextRange) -> Result<TextRange, Refusal> {
    let missing = || Refusal::new(Code::SymbolNotFound, "there is no code here");
    snapshot.read(path)?.range_in_code(range).ok_or_else(missing)
}

fn subject_at<'p>(types: &Types<'p>, path: &FilePath, at: TextSize) -> Result<(Subject<'p>, Place), Refusal> {
    atoms::require_python(&types.program.snapshot, path)?;
    let module = types.program.module(path)?;
    atoms::require_intact(module, TextRange::empty(at))?;
    let (subject, range) = Subject::at(types, module, at).ok_or_else(|| {
        Refusal::new(Code::SymbolNotFound, "there is no symbol of this project here")
            .at(module.place(TextRange::empty(at)))
    })?;
    Ok((subject, module.place(range)))
}
