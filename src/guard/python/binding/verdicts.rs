//! Decides what a changed meaning comes to: nothing, a pending name or a refusal, and words the refusal.

use super::Review;
use crate::guard::allowed::Imports;
use crate::guard::pending::PendingName;
use crate::guard::python::Revision;
use crate::guard::python::meanings;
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
        if let Some(pending) = self.pending.find(&old.source.path, &old.source[old.range]) {
            // Copied code takes its pending names along, and any binding will do for them.
            self.left_unbound.push(PendingName { file: self.file.module.path().clone(), ..pending.clone() });
            return Ok(());
        }
        let is_unknown = matches!(was, Meaning::Unknown(_) | Meaning::Module(ModuleRef::Unknown(_)));
        match self.allowed.imports {
            _ if self.lineage.continues(&self.file, was, is) => Ok(()),
            // It was broken before, unless the step has made it spell a name of the instruction's.
            _ if *was == Meaning::Unbound && !self.allowed.chooses(name) => Ok(()),
            Imports::Added if is_unknown => Ok(()),
            _ if *is == Meaning::Unbound => self.leave_unbound(word, None, old),
            Imports::Removed => self.leave_unbound(word, Some(meanings::described(is)), old),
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
        if was_unbound && !self.allowed.may_leave_unbound {
            Ok(())
        } else {
            self.leave_unbound(word, None, self.file.place(word))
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

    fn leave_unbound(&mut self, word: TextRange, stand_in: Option<String>, at: Place) -> Result<(), Refusal> {
        let (file, name) = (self.file.module.path(), self.file.module.text(word));
        let pending = PendingName::left_by(self.step, file, name, stand_in).ok_or_else(|| {
            let message =
                format!("after this step, nothing would bind `{name}` in {file}; change this use first");
            Refusal::new(Code::UnboundName, message).at(at)
        })?;
        self.left_unbound.push(pending);
        Ok(())
    }

    fn advice(&self, name: &str) -> &'static str {
        let has_choice = self.allowed.renames_to.is_some() || self.allowed.chooses(name);
        if has_choice { "choose another name" } else { "rename one of the two first" }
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
