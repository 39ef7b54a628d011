//! Decides what a changed meaning comes to: nothing, a debt or a refusal, and words the refusal.

use super::Review;
use crate::guard::Revision;
use crate::guard::pending::{Lack, PendingName};
use crate::guard::python::meanings;
use crate::plan::Action;
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::Occurrence;
use crate::report::{Code, Place, Refusal};
use crate::text::TextRange;

impl<'p> Review<'_, 'p> {
    /// The name at `old` meant `was`. Now it stands at `word` and means `is`.
    pub(super) fn require_same(
        &mut self,
        old: Place,
        was: &Meaning<'p>,
        word: TextRange,
        is: &Meaning<'p>,
    ) -> Result<(), Refusal> {
        let name = self.file.module.text(word);
        if let Some(debt) = self.pending.find(&old.source.path, &old.source[old.range]) {
            // Copied code takes its debts along, and any binding pays them.
            self.incurred.push(PendingName { file: self.file.module.path().clone(), ..debt.clone() });
            return Ok(());
        }
        let is_unknown = matches!(was, Meaning::Unknown(_) | Meaning::Module(ModuleRef::Unknown(_)));
        match &self.step.instruction.action {
            _ if self.lineage.continues(&self.file, was, is) => Ok(()),
            _ if *was == Meaning::Unbound && !self.is_chosen(name) => Ok(()),
            Action::AddImport(_) if is_unknown => Ok(()),
            _ if *is == Meaning::Unbound => self.owe(word, None, old),
            Action::RemoveImport(_) => self.owe(word, Some(meanings::described(is)), old),
            _ => Err(self.capture(old, was, is)),
        }
    }

    /// For a name that the step wrote.
    pub(super) fn require_resolved(&mut self, word: TextRange, is: &Meaning<'p>) -> Result<(), Refusal> {
        if *is != Meaning::Unbound {
            return Ok(());
        }
        let (name, before) = (self.file.module.text(word), self.step.before);
        // The project may bind it in a way that cannot be seen, and the step may merely repeat it.
        let was_unbound = self.lineage.former_modules().any(|module| {
            let last = name.rsplit('.').next();
            let imports = module.scopes.imports.iter().filter(|it| it.module.rsplit('.').next() == last);
            let of_imports = imports.map(|it| meanings::of_import(before, module, it));
            self.pending.find(module.path(), name).is_none()
                && meanings::of_name(before, module, name)
                    .map(|it| it.1)
                    .chain(of_imports)
                    .any(|it| it == Meaning::Unbound)
        });
        if was_unbound && !self.may_owe() { Ok(()) } else { self.owe(word, None, self.file.place(word)) }
    }

    /// Whether the instruction defines something new called `name`.
    pub(super) fn introduces(&self, name: &str) -> bool {
        match &self.step.instruction.action {
            Action::ExtractFunction(it) => it.function_name == name,
            Action::ExtractVariable(it) => it.variable_name == name,
            Action::SplitClass(it) => it.new_class_name == name,
            _ => false,
        }
    }

    /// `other` is the variable that had the name first.
    pub(super) fn collision(
        &self,
        variable: Variable<'p>,
        at: Option<Place>,
        other: Variable<'p>,
    ) -> Refusal {
        let (name, holder) = (variable.name(), meanings::described(&Meaning::Variable(other)));
        let message =
            format!("after this step, `{name}` and {holder} would be one variable; {}", self.advice(name));
        let refusal = at.into_iter().fold(Refusal::new(Code::NameCollision, message), Refusal::at);
        definition(other).into_iter().fold(refusal, |it, place| it.related(place, "the name is taken here"))
    }

    pub(super) fn capture(&self, at: Place, was: &Meaning<'p>, is: &Meaning<'p>) -> Refusal {
        let name = at.source[at.range].to_owned();
        let other = if let Meaning::Variable(it) = is { Some(*it) } else { None };
        let (was, is) = (meanings::described(was), meanings::described(is));
        let is = if is == was { format!("another `{name}`") } else { is };
        let advice = self.advice(other.map_or(&name, |it| it.name()));
        let message = format!("after this step, `{name}` here would mean {is} instead of {was}; {advice}");
        let binding = other.filter(|it| it.module == self.file.module).and_then(|it| it.bindings().next());
        binding.into_iter().fold(Refusal::new(Code::NameCapture, message).at(at), |refusal, it| {
            refusal.related(self.file.place(it.range), "it would mean this")
        })
    }

    fn owe(&mut self, word: TextRange, stand_in: Option<String>, at: Place) -> Result<(), Refusal> {
        let (file, name) = (self.file.module.path().clone(), self.file.module.text(word).to_owned());
        if !self.may_owe() {
            let message =
                format!("after this step, nothing would bind `{name}` in {file}; change this use first");
            return Err(Refusal::new(Code::UnboundName, message).at(at));
        }
        self.incurred.push(PendingName {
            step: self.step.instruction.id.clone(),
            file,
            name,
            lack: Lack::Binding(stand_in),
        });
        Ok(())
    }

    /// The actions that leave it to the plan to bind a name. All others keep the program whole.
    fn may_owe(&self) -> bool {
        matches!(
            self.step.instruction.action,
            Action::ReplaceCall(_)
                | Action::AddImport(_)
                | Action::RemoveImport(_)
                | Action::ChangeSignature(_)
        )
    }

    pub(super) fn is_chosen(&self, name: &str) -> bool {
        match &self.step.instruction.action {
            Action::RenameSymbol(it) => it.new_name == name,
            Action::ChangeSignature(it) => it.parameters.iter().any(|it| it.name == name),
            _ => self.introduces(name),
        }
    }

    fn advice(&self, name: &str) -> &'static str {
        let renames = matches!(self.step.instruction.action, Action::RenameSymbol(_));
        if renames || self.is_chosen(name) { "choose another name" } else { "rename one of the two first" }
    }
}

/// The step wrote `read` to reach what it defines, and an older variable is in the way.
pub(super) fn hidden(file: &Revision<'_>, read: &Occurrence, hider: &Occurrence) -> Refusal {
    let name = file.module.text(read);
    Refusal::new(
        Code::NameCapture,
        format!("after this step, another `{name}` would hide the new one here; choose another name"),
    )
    .at(file.place(read.range))
    .related(file.place(hider.range), "the other one")
}

pub(super) fn definition(variable: Variable<'_>) -> Option<Place> {
    variable.bindings().chain(variable.occurrences()).next().map(|it| variable.module.place(it))
}
