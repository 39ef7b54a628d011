//! Lets the users of the moved symbol follow it: the code left in the source, and every other file.

use super::draft::Writer;
use super::exports;
use crate::python::Module;
use crate::python::imports::users::{self, User, Way};
use crate::python::imports::{Address, Placement, Spec, paths, stars};
use crate::python::modules::Variable;
use crate::python::scopes::{Import, Role, ScopeId};
use crate::report::{Code, Place, Refusal};
use crate::text::{Ranged, TextRange, word_ranges};

impl<'p> Writer<'_, 'p> {
    /// Imports the symbol back into the source if that still needs it. Answers whether it stays a global there.
    pub(super) fn serve_source(&mut self) -> Result<bool, Refusal> {
        let (survey, cargo) = (self.survey, &self.choices.cargo);
        let (source, target, name) = (cargo.module, survey.target, cargo.name());
        let (entries, uses): (Vec<_>, Vec<_>) =
            cargo.left_behind(cargo.variables[0]).partition(|it| it.role == Role::Export);
        let is_published = source.path().stem() == "__init__" && stars::is_starred(source, name);
        let is_wanted = !entries.is_empty() || survey.hidden_use.is_some() || is_published;
        if !entries.is_empty() {
            exports::add(&mut self.draft.change, target, name);
        }
        let keeps_order = self.choices.loading.at_definition;
        let place = cargo
            .statements
            .last()
            .and_then(|last| source.scopes.statements.iter().find(|it| it.start() > last.start()));
        let in_place = place.map_or(Placement::End, |&it| Placement::Before(it));
        if uses.is_empty() && !is_wanted {
            if keeps_order {
                self.load_only(source, target, in_place)?;
            }
            return Ok(false);
        }
        let spec = Spec::member(self.importer.address(source, target.path(), false)?, name);
        let mut deferral =
            self.deferral(source, &uses).filter(|_| entries.iter().all(|it| exports::can_remove(source, it)));
        if let Some(deferral) = &mut deferral {
            deferral.penalty = 6 * entries.len() + if survey.hidden_use.is_some() { 100 } else { 0 };
        }
        let Some(deferral) = self.edge(source, target.path(), deferral) else {
            let is_late = keeps_order
                || source.scopes.imports.iter().any(Import::is_star) && self.is_starred_in(source, name);
            self.doubt_filter_by_module();
            let placement = if is_late { in_place } else { Placement::Top };
            match survey.hidden_use.as_ref().filter(|_| uses.is_empty() && entries.is_empty()) {
                Some(place) => {
                    self.draft.warnings.push(format!(
                        "{} still imports `{name}`, since {place} may look it up there",
                        source.path()
                    ));
                    self.importer.add_unread(source, spec, placement);
                }
                None if uses.is_empty() && entries.is_empty() => {
                    self.importer.add(source, spec.re_exported(), placement)
                }
                None => self.importer.add(source, spec, placement),
            }
            return Ok(true);
        };
        self.defer(source, &spec, &deferral);
        if keeps_order {
            self.load_only(source, target, in_place)?;
        }
        self.draft.unpublishes = is_published || !entries.is_empty();
        if is_published && entries.is_empty() {
            self.draft.warnings.push(format!(
                "{} no longer has `{name}`, which it cannot import without a cycle",
                source.path()
            ));
        }
        for entry in entries {
            exports::remove(&mut self.draft.change, source, entry);
            self.draft.warnings.push(format!(
                "`{name}` leaves the `__all__` of {}, which cannot import it without a cycle",
                source.path()
            ));
        }
        let reason =
            format!("this may look up `{name}` in {}, which cannot import it without a cycle", source.path());
        self.draft.doubts.extend(survey.hidden_use.clone().map(|place| (place, reason)));
        Ok(false)
    }

    /// Code that walks over a module's names often leaves out those that the module only imports.
    fn doubt_filter_by_module(&mut self) {
        let Some(place) = &self.survey.hidden_use else { return };
        let filter = word_ranges(place.source.text(), "__module__").find(|it| {
            let line = place.source.line_text(it.start());
            line.contains("__name__") && ["==", "!="].iter().any(|sign| line.contains(sign))
        });
        let reason = format!("this may pass over `{}` once it is only imported", self.choices.cargo.name());
        self.draft.doubts.extend(filter.map(|it| (Place::new(&place.source, it), reason)));
    }

    /// `is_kept` says that the source still has the symbol as a global.
    pub(super) fn follow_users(&mut self, is_kept: bool) -> Result<(), Refusal> {
        let (survey, cargo) = (self.survey, &self.choices.cargo);
        let is_read_there = cargo.left_behind(cargo.variables[0]).any(|it| it.role.reads());
        // A patch has to replace what the source's own code reads, so whoever reads late keeps reading there.
        let is_fixed = survey.users.iter().any(|it| matches!(it.way, Way::Fixed));
        let stays_patched = is_kept && (is_read_there || is_fixed) && survey.is_patched();
        if let Some(patch) =
            survey.users.iter().find(|it| it.patches()).filter(|_| stays_patched && self.is_read_in_target())
        {
            let reason = format!(
                "this replaces `{}` in {} only, and code in {} reads it too",
                cargo.name(),
                cargo.module.path(),
                survey.target.path()
            );
            self.draft.doubts.push((patch.place(), reason));
        }
        for user in &survey.users {
            let is_inside = user.module == cargo.module && cargo.holds(user.range);
            match user.way {
                Way::Import(import)
                    if user.module != survey.target
                        && !(stays_patched && import.scope != ScopeId::MODULE) =>
                {
                    self.follow_import(user.module, import)?;
                }
                Way::Attribute { .. } | Way::Path { .. } | Way::Lookup { .. }
                    if !stays_patched && !is_inside =>
                {
                    self.retarget(user)?
                }
                _ => {}
            }
        }
        if !is_kept {
            for (module, star) in survey.star_users()? {
                let address = self.importer.address(module, survey.target.path(), star.level > 0)?;
                self.importer.add(
                    module,
                    Spec::member(address, cargo.name()),
                    Placement::Beside(star.statement),
                );
            }
        }
        Ok(())
    }

    /// Makes a dotted path, a string or a lookup go to the target module instead of the source.
    pub(super) fn retarget(&mut self, user: &User<'p>) -> Result<(), Refusal> {
        let (module, target) = (user.module, self.survey.target);
        let (owner, text) = match user.way {
            Way::Path { owner, .. } => {
                (owner, Address::of_file(self.program, target.path(), module.path(), false)?.to_string())
            }
            Way::Attribute { owner, is_written: false } if module == target => {
                let (scope, name) = (module.scopes.scope_at(owner), module.text(user.range));
                if module
                    .scopes
                    .lookup(&module.source, scope, name)
                    .is_some_and(|it| module.scopes.symbol(it).scope != ScopeId::MODULE)
                {
                    let message =
                        format!("a local `{name}` would hide the moved definition here; rename it first");
                    return Err(Refusal::new(Code::NameCapture, message).at(user.place()));
                }
                (owner.cover(user.range), name.to_owned())
            }
            Way::Attribute { owner, .. } | Way::Lookup { owner, .. } => {
                (owner, self.spell_target(module, owner)?)
            }
            Way::Import(_) | Way::Star | Way::Fixed => return Ok(()),
        };
        self.draft.change.replace(&module.source, owner, text);
        self.rebind(module, owner);
        Ok(())
    }

    /// The target module, imported where and how the source is for the text at `owner`.
    fn spell_target(&mut self, module: &'p Module, owner: TextRange) -> Result<String, Refusal> {
        let target = self.survey.target.path();
        let import = Variable::at(module, owner).and_then(|it| it.imports().next());
        let placement = import.map_or(Placement::Top, |it| {
            self.importer.placement_like(module, it, self.choices.loading.in_place)
        });
        if import.is_none_or(|it| it.scope == ScopeId::MODULE && !it.for_types_only) {
            self.edge(module, target, None);
        }
        if self.choices.loading.keeps_source {
            import.into_iter().for_each(|it| self.importer.keep(module, it));
        }
        let absolute = Address::of_file(self.program, target, module.path(), false)?;
        let is_dotted = import.is_some_and(|it| it.member.is_none() && it.alias.is_none())
            && absolute.parts().next() == module.text(owner).split('.').next();
        let is_reachable = |address: &Address| {
            address.split_last().is_none_or(|(package, name)| {
                paths::submodule(self.program, &package.resolve(self.program, module.path()), name).is_some()
            })
        };
        if !is_reachable(&absolute) {
            let message = format!(
                "a variable of its package hides the module {target}, so it cannot be named here; choose another file"
            );
            return Err(Refusal::new(Code::NameCollision, message).at(module.place(owner)));
        }
        if is_dotted && absolute.level == 0 {
            return Ok(self.importer.import(Spec::plain(absolute), module, owner, placement));
        }
        self.importer.spell_module(target, module, owner, placement)
    }

    fn follow_import(&mut self, module: &'p Module, import: &'p Import) -> Result<(), Refusal> {
        let (program, source, target) = (self.program, self.survey.source(), self.survey.target);
        let address = self.importer.address_like(module, target.path(), import)?;
        let spec = Spec { module: address, ..Spec::of(module, import) };
        let loads_source = |it: &Import| {
            it.imported != import.imported
                && it.scope == import.scope
                && !it.for_types_only
                && paths::loaded_file(program, module, it) == Some(source)
        };
        if self.choices.loading.keeps_source
            && !import.for_types_only
            && !module.scopes.imports.iter().any(loads_source)
        {
            self.load_only(module, source, Placement::Beside(import.statement))?;
        }
        if let Some(binding) = import
            .binding(module)
            .filter(|_| import.scope == ScopeId::MODULE && !import.for_types_only && !module.is_stub())
        {
            let variable = Variable { module, id: binding.symbol };
            let uses: Vec<_> = variable.occurrences().filter(|it| it.start() != binding.start()).collect();
            let is_passed_on = || {
                module.path().stem() == "__init__"
                    || !users::find(program, module, variable.name()).is_ok_and(|it| it.is_empty())
            };
            // Finding out whether others rely on the import is only worth it for a file on a cycle.
            let is_chosen = self.choices.deferred.iter().any(|it| it.0 == module);
            let deferral = self.deferral(module, &uses).filter(|_| !(is_chosen && is_passed_on()));
            if let Some(deferral) = self.edge(module, target.path(), deferral) {
                self.importer.remove(module, import);
                self.defer(module, &spec, &deferral);
                return Ok(());
            }
        }
        self.importer.redirect(module, import, spec, self.choices.loading.in_place);
        Ok(())
    }

    /// Has `module` import `loaded` for the effect alone.
    fn load_only(
        &mut self,
        module: &'p Module,
        loaded: &Module,
        placement: Placement,
    ) -> Result<(), Refusal> {
        let spec = self.importer.module_spec(module, loaded.path())?;
        let spec = self.importer.freed(spec, module);
        self.importer.add_unread(module, spec, placement);
        Ok(())
    }

    /// Whether a star import of `module` binds `name` too, so that the order of the imports matters.
    fn is_starred_in(&self, module: &'p Module, name: &str) -> bool {
        self.program.star_imported(module, name, &mut Vec::new()).is_some()
    }

    /// Whether code that is in the target afterwards reads the symbol from its module each time.
    fn is_read_in_target(&self) -> bool {
        let cargo = &self.choices.cargo;
        cargo.variables[0]
            .occurrences()
            .any(|it| it.role.reads() && it.scope != ScopeId::MODULE && cargo.holds(it.range()))
    }
}
