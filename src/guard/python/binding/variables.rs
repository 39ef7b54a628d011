//! Checks each variable of a file against the variables that its occurrences belonged to before.

use super::impact::stars;
use super::{Review, verdicts};
use crate::guard::python::meanings;
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::{Binder, Import, Occurrence, Role, ScopeId};
use crate::report::Refusal;
use crate::text::Ranged;

/// A variable from before the step that has an occurrence in the one under review.
#[derive(Clone, Copy)]
struct Forebear<'p> {
    variable: Variable<'p>,
    /// That occurrence, before and after: a read, if there is one.
    was: &'p Occurrence,
    is: &'p Occurrence,
    /// Whether one of its bindings is among them.
    binds: bool,
}

impl<'p> Review<'_, 'p> {
    pub(super) fn variables(&mut self) -> Result<(), Refusal> {
        let (module, is_rewritten) = (self.file.module, self.is_rewritten());
        let mut swapped = Vec::new();
        if let (Some(former), Some(edits), false) = (self.file.former, self.file.edits, is_rewritten) {
            swapped
                .extend(edits.replaced.iter().flat_map(|&(old, new)| [former.text(old), module.text(new)]));
            swapped.sort_unstable();
            swapped.dedup();
        }
        let mut variables: Vec<_> = module.scopes.symbols().map(|id| Variable { module, id }).collect();
        variables.retain(|it| {
            is_rewritten
                || swapped.contains(&it.name())
                || it.scope() == ScopeId::MODULE && self.impact.is_on(it.name())
        });
        variables.into_iter().try_for_each(|it| self.variable(it))
    }

    fn variable(&mut self, variable: Variable<'p>) -> Result<(), Refusal> {
        let (forebears, written) = self.sources(variable);
        self.require_unmerged(variable, &forebears, &written)?;
        for &forebear in &forebears {
            self.require_continuity(variable, forebear, &forebears)?;
        }
        self.require_unstarred(variable)?;
        let Some(read) = written.iter().find(|it| it.role.reads() || it.role == Role::Export) else {
            return Ok(());
        };
        let is_old = !written.iter().any(|it| it.role.binds())
            && !forebears.iter().any(|it| self.lineage.is_carried(it.variable));
        if let Some(hider) = variable
            .bindings()
            .next()
            .filter(|_| is_old && self.allowed.new_definition == Some(variable.name()))
        {
            return Err(verdicts::hidden(&self.file, read, hider));
        }
        self.require_resolved(read.range, &meanings::of_variable(self.step.after, variable))
    }

    /// Where the occurrences of `variable` come from, and those that the step wrote.
    fn sources(&self, variable: Variable<'p>) -> (Vec<Forebear<'p>>, Vec<&'p Occurrence>) {
        let (mut forebears, mut written) = (Vec::<Forebear<'p>>::new(), Vec::new());
        for is in variable.occurrences() {
            let origin = self.lineage.origin(&self.file, is.range);
            let found = origin.and_then(|it| Some((it.module, it.occurrence()?)));
            let Some((module, was)) = found.or_else(|| self.replaced_import(variable, is)) else {
                written.push(is);
                continue;
            };
            let old = Variable { module, id: was.symbol };
            // It may always have meant the builtin or the global, and is left to that.
            if was.may_fall_through && old.name() == variable.name() && self.is_outer(variable, old) {
                continue;
            }
            match forebears.iter_mut().find(|it| it.variable == old) {
                Some(known) if known.is.role.reads() || !is.role.reads() => known.binds |= is.role.binds(),
                Some(known) => *known = Forebear { was, is, binds: known.binds || is.role.binds(), ..*known },
                None => forebears.push(Forebear { variable: old, was, is, binds: is.role.binds() }),
            }
        }
        (forebears, written)
    }

    /// A new import of a global stands for the old one, since other files may take the name from here.
    fn replaced_import(
        &self,
        variable: Variable<'p>,
        binding: &Occurrence,
    ) -> Option<(&'p crate::python::Module, &'p Occurrence)> {
        variable.module.scopes.import_of(binding).filter(|_| variable.scope() == ScopeId::MODULE)?;
        let former = self.file.former?;
        let old =
            former.scopes.bindings(former.scopes.symbol_in(ScopeId::MODULE, variable.name())?).next()?;
        (!self.lineage.is_deliberate(former, old.start())).then_some((former, old))
    }

    fn is_outer(&self, variable: Variable<'p>, old: Variable<'p>) -> bool {
        variable.scope() == ScopeId::MODULE
            && (old.scope() != ScopeId::MODULE
                || self.lineage.heir(old).is_some_and(|it| it.name() != old.name()))
    }

    /// Two variables stay two, and a new one does not take the name of an old one.
    fn require_unmerged(
        &self,
        variable: Variable<'p>,
        forebears: &[Forebear<'p>],
        written: &[&'p Occurrence],
    ) -> Result<(), Refusal> {
        let scopes = &variable.module.scopes;
        let mut owners = forebears.iter().filter(|it| {
            it.binds && meanings::is_definition(it.variable) && !self.lineage.is_carried(it.variable)
        });
        let Some(first) = owners.next().map(|it| it.variable) else { return Ok(()) };
        if let Some(second) = owners.next().map(|it| it.variable) {
            let (moving, staying) =
                if second.name() == variable.name() { (first, second) } else { (second, first) };
            return Err(self.collision(variable, verdicts::definition(moving), staying));
        }
        // An edited statement may get its targets written anew, and may reuse a variable that it passes on.
        let is_at_hand = first.occurrences().any(|it| {
            (it.role.binds() || !self.allowed.chooses(variable.name()))
                && self.lineage.touches(first.module, it)
        });
        let newcomer = written.iter().find(|it| it.role.binds() && scopes.import_of(it).is_none());
        match newcomer.filter(|_| !is_at_hand) {
            Some(binding) => Err(self.collision(variable, Some(self.file.place(binding.range)), first)),
            None => Ok(()),
        }
    }

    fn require_continuity(
        &mut self,
        variable: Variable<'p>,
        forebear: Forebear<'p>,
        all: &[Forebear<'p>],
    ) -> Result<(), Refusal> {
        let old = forebear.variable;
        if self.is_undisturbed(old, variable) {
            return Ok(());
        }
        let (was, is) =
            (meanings::of_variable(self.step.before, old), meanings::of_variable(self.step.after, variable));
        if self.lineage.is_carried(old) && is != Meaning::Unbound {
            // A parameter stands for whatever is passed. Any other variable needs a binding, and may only
            // join a variable that the edited statement names.
            let is_parameter = old.bindings().any(|it| it.role == Role::Bind(Binder::Parameter));
            if is_parameter && !forebear.binds {
                return Ok(());
            }
            let is_stranger = |it: &Variable<'p>| {
                !self.lineage.is_carried(*it)
                    && !it.occurrences().any(|occurrence| self.lineage.touches(it.module, occurrence))
            };
            match all.iter().map(|it| it.variable).find(is_stranger) {
                _ if self.lineage.continues(&self.file, &was, &is) && !forebear.binds => return Ok(()),
                Some(stranger) => return Err(self.collision(variable, verdicts::definition(old), stranger)),
                None if variable.bindings().next().is_some() => return Ok(()),
                None => {}
            }
        }
        self.require_same(old.module.place(forebear.was), &was, forebear.is.range, &is)
    }

    /// The short way: the variable is its old self, so nothing has to be looked up in other files.
    fn is_undisturbed(&self, old: Variable<'p>, new: Variable<'p>) -> bool {
        let spelling = |it: &'p Import| (it.level, &it.module, &it.member, it.alias.is_some());
        if !self.is_in_place() || Some(old.module) != self.file.former || self.impact.is_on(new.name()) {
            false
        } else if meanings::is_definition(old) || meanings::is_definition(new) {
            self.lineage.heir(old) == Some(new)
                && meanings::is_definition(old)
                && !self.lineage.is_carried(old)
        } else {
            let has_same_stars = || stars(old.module).map(spelling).eq(stars(new.module).map(spelling));
            old.name() == new.name()
                && old.imports().map(spelling).eq(new.imports().map(spelling))
                && !new.imports().any(|it| self.impact.is_on_import(it))
                && (new.imports().next().is_some() || has_same_stars())
        }
    }

    /// A star import replaces the globals above it.
    fn require_unstarred(&self, variable: Variable<'p>) -> Result<(), Refusal> {
        let (module, name, after) = (variable.module, variable.name(), self.step.after);
        let last = variable.bindings().next_back().filter(|_| variable.scope() == ScopeId::MODULE);
        let (Some(last), Some(former), true) = (last, self.file.former, self.impact.is_on(name)) else {
            return Ok(());
        };
        let starred = |star: &Import| {
            let from = after.imported_module(module.path(), star);
            after.through_star(from, name, &mut vec![module]).map(|it| after.follow(it))
        };
        let own = meanings::of_variable(after, variable);
        let mut later = stars(module).filter(|it| it.statement.start() > last.start()).filter_map(starred);
        let Some(other) = later.find(|it| *it != own && !matches!(it, Meaning::Unknown(_))) else {
            return Ok(());
        };
        let did_so = former.scopes.bound_in(ScopeId::MODULE, name).is_some()
            && self.step.before.star_imported(former, name, &mut Vec::new()).is_some();
        if did_so { Ok(()) } else { Err(self.capture(self.file.place(last.range), &own, &other)) }
    }
}
