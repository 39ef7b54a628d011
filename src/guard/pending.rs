//! Names that a step has left unbound. A later step may bind them; at the end of the plan they are due.

use std::sync::Arc;

use rayon::prelude::*;

use super::Step;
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
    /// The id of the step that left it.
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
        self.0
            .iter()
            .filter(|it| !it.file.is_typescript())
            .try_for_each(|pending| pending.require_bound(program))
    }

    pub(crate) fn require_bound_in_typescript(&self, program: &typescript::Program) -> Result<(), Refusal> {
        self.0.iter().filter(|it| it.file.is_typescript()).try_for_each(|pending| {
            let module = program.module(&pending.file)?;
            pending.require_none(&module.source, super::typescript::due(program, module, &pending.name))
        })
    }

    pub(super) fn find(&self, file: &FilePath, name: &str) -> Option<&PendingName> {
        self.0.iter().find(|it| it.file == *file && it.name == name)
    }

    pub(super) fn with(mut self, pending: Option<PendingName>) -> Self {
        self.0.extend(pending);
        self
    }

    /// Those after a step that made `change`. `review` checks a file, and answers with the names that are left unbound.
    pub(super) fn after<File: Sync>(
        &self,
        change: &AppliedChange,
        files: &[File],
        review: impl Fn(&File) -> Result<Vec<PendingName>, Refusal> + Sync + Send,
    ) -> Result<Self, Refusal> {
        // Collected first, so that the refusal does not depend on which thread is faster.
        let verdicts: Vec<_> = files.par_iter().map(review).collect();
        let new = verdicts.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten();
        let moved = |name: &PendingName| match change.from(&name.file) {
            Some(file) => Some(PendingName { file: file.after.as_ref()?.path.clone(), ..name.clone() }),
            None => Some(name.clone()),
        };
        let mut names = Vec::new();
        for name in self.0.iter().filter_map(moved).chain(new) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        Ok(Self(names))
    }
}

impl PendingName {
    /// `None` if the step may not leave a name unbound.
    pub(super) fn left_by<P>(
        step: &Step<'_, P>,
        file: &FilePath,
        name: &str,
        stand_in: Option<String>,
    ) -> Option<Self> {
        let (id, lack) = (step.instruction.id.clone(), Lack::Binding(stand_in));
        step.allowed().may_leave_unbound.then(|| Self {
            step: id,
            file: file.clone(),
            name: name.to_owned(),
            lack,
        })
    }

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
