//! Names that a step has left unbound. A later step may bind them; at the end of the plan they are due.

use std::sync::Arc;

use super::python::meanings;
use crate::python::imports::load_order;
use crate::python::modules::Meaning;
use crate::python::{Module, Program};
use crate::report::{Code, Place, Refusal};
use crate::text::{AppliedChange, FilePath, Source, TextRange};
use crate::typescript;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct PendingNames(Vec<PendingName>);

#[derive(Clone, PartialEq)]
pub(super) struct PendingName {
    /// The id of the step that incurred it.
    pub(super) step: String,
    pub(super) file: FilePath,
    pub(super) name: String,
    pub(super) lack: Lack,
}

#[derive(Clone, PartialEq)]
pub(super) enum Lack {
    /// With what the name falls back on without one, such as a builtin.
    Binding(Option<String>),
    /// The name is that of a submodule, and nothing loads it.
    Loading,
}

impl PendingNames {
    pub(crate) fn require_bound(&self, program: &Program) -> Result<(), Refusal> {
        self.0.iter().filter(|it| !it.file.is_typescript()).try_for_each(|debt| debt.require_bound(program))
    }

    pub(crate) fn require_bound_in_typescript(&self, program: &typescript::Program) -> Result<(), Refusal> {
        self.0.iter().filter(|it| it.file.is_typescript()).try_for_each(|debt| {
            let module = program.module(&debt.file)?;
            debt.require_none(&module.source, super::typescript::due(program, module, &debt.name))
        })
    }

    pub(super) fn find(&self, file: &FilePath, name: &str) -> Option<&PendingName> {
        self.0.iter().find(|it| it.file == *file && it.name == name)
    }

    pub(super) fn with(mut self, debt: Option<PendingName>) -> Self {
        self.0.extend(debt);
        self
    }

    /// The debts after a step that made `change` and incurred `new`.
    pub(super) fn after(&self, change: &AppliedChange, new: impl IntoIterator<Item = PendingName>) -> Self {
        let moved = |debt: &PendingName| match change.from(&debt.file) {
            Some(file) => Some(PendingName { file: file.after.as_ref()?.path.clone(), ..debt.clone() }),
            None => Some(debt.clone()),
        };
        let mut pending = Vec::new();
        for debt in self.0.iter().filter_map(moved).chain(new) {
            if !pending.contains(&debt) {
                pending.push(debt);
            }
        }
        Self(pending)
    }
}

impl PendingName {
    fn require_bound(&self, program: &Program) -> Result<(), Refusal> {
        let module = program.module(&self.file)?;
        let due = match &self.lack {
            Lack::Binding(stand_in) => self.unbound_uses(program, module, stand_in.as_deref()),
            Lack::Loading => load_order::unloaded_use(program, module, &self.name).map(|range| {
                let Self { file, name, .. } = self;
                (
                    format!(
                        "{file} would use `{name}`, and nothing would load it; import it in the same plan"
                    ),
                    vec![range],
                )
            }),
        };
        self.require_none(&module.source, due)
    }

    /// `due` is what to say, and where.
    fn require_none(
        &self,
        source: &Arc<Source>,
        due: Option<(String, Vec<TextRange>)>,
    ) -> Result<(), Refusal> {
        let Some((message, ranges)) = due else { return Ok(()) };
        let refusal = Refusal { step: Some(self.step.clone()), ..Refusal::new(Code::UnboundName, message) };
        Err(ranges.into_iter().fold(refusal, |refusal, it| refusal.at(Place::new(source, it))))
    }

    /// What to say, and where.
    fn unbound_uses(
        &self,
        program: &Program,
        module: &Module,
        stand_in: Option<&str>,
    ) -> Option<(String, Vec<TextRange>)> {
        const ADVICE: &str = "import it or replace its uses in the same plan";
        let Self { file, name, .. } = self;
        let is_due = |it: &Meaning<'_>| *it == Meaning::Unbound || stand_in == Some(&meanings::described(it));
        let (ranges, due): (Vec<_>, Vec<_>) =
            meanings::of_name(program, module, name).filter(|it| is_due(&it.1)).unzip();
        let message = match due.first()? {
            _ if module.scopes.imports.iter().any(|it| ranges.contains(&it.imported)) => {
                format!(
                    "{file} would import `{name}`, which does not exist there; check the module and the name"
                )
            }
            Meaning::Unbound => format!("{file} would use `{name}`, and nothing would bind it; {ADVICE}"),
            other => {
                format!("`{name}` in {file} would mean {} instead; {ADVICE}", meanings::described(other))
            }
        };
        Some((message, ranges))
    }
}
