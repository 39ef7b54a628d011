//! Names that a step has left unbound. A later step may bind them; at the end of the plan they are due.

use super::meanings;
use crate::python::Program;
use crate::python::imports::load_order;
use crate::python::modules::Meaning;
use crate::report::{Code, Refusal};
use crate::text::{AppliedChange, FilePath};

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Debts(Vec<Debt>);

#[derive(Clone, PartialEq)]
pub(super) struct Debt {
    /// The id of the step that incurred it.
    pub(super) step: String,
    pub(super) file: FilePath,
    /// Dotted, for a submodule that has to be loaded.
    pub(super) name: String,
    /// What the name falls back on for want of its binding, such as a builtin.
    pub(super) stand_in: Option<String>,
}

impl Debts {
    pub(crate) fn require_paid(&self, program: &Program) -> Result<(), Refusal> {
        self.0.iter().try_for_each(|debt| debt.require_paid(program))
    }

    pub(super) fn find(&self, file: &FilePath, name: &str) -> Option<&Debt> {
        self.0.iter().find(|it| it.file == *file && it.name == name)
    }

    pub(super) fn with(mut self, debt: Option<Debt>) -> Self {
        self.0.extend(debt);
        self
    }

    /// The debts after a step that made `change` and incurred `new`.
    pub(super) fn after(&self, change: &AppliedChange, new: impl IntoIterator<Item = Debt>) -> Self {
        let moved = |debt: &Debt| match change.from(&debt.file) {
            Some(file) => Some(Debt { file: file.after.as_ref()?.path.clone(), ..debt.clone() }),
            None => Some(debt.clone()),
        };
        let mut debts = Vec::new();
        for debt in self.0.iter().filter_map(moved).chain(new) {
            if !debts.contains(&debt) {
                debts.push(debt);
            }
        }
        Self(debts)
    }
}

impl Debt {
    fn require_paid(&self, program: &Program) -> Result<(), Refusal> {
        let Self { file, name, .. } = self;
        let module = program.module(file)?;
        if name.contains('.') {
            let Some(range) = load_order::unloaded_use(program, module, name) else { return Ok(()) };
            let message =
                format!("{file} would use `{name}`, and nothing would load it; import it in the same plan");
            let refusal = Refusal::new(Code::UnboundName, message).at(module.place(range));
            return Err(Refusal { step: Some(self.step.clone()), ..refusal });
        }
        let is_due = |meaning: &Meaning<'_>| {
            *meaning == Meaning::Unbound || self.stand_in == Some(meanings::described(meaning))
        };
        let due: Vec<_> = meanings::of_name(program, module, name).filter(|it| is_due(&it.1)).collect();
        let Some((first, meaning)) = due.first() else { return Ok(()) };
        let message = match meaning {
            _ if module.scopes.imports.iter().any(|it| it.imported == *first) => {
                format!(
                    "{file} would import `{name}`, which does not exist there; check the module and the name"
                )
            }
            Meaning::Unbound => format!(
                "{file} would use `{name}`, and nothing would bind it; import it or replace its uses in the same plan"
            ),
            other => format!(
                "`{name}` in {file} would mean {} instead; import it or replace its uses in the same plan",
                meanings::described(other)
            ),
        };
        let refusal = Refusal { step: Some(self.step.clone()), ..Refusal::new(Code::UnboundName, message) };
        Err(due.iter().fold(refusal, |refusal, it| refusal.at(module.place(it.0))))
    }
}
