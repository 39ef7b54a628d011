//! Lets the imports, paths and patches that take the symbol from the source follow it.

use super::deferral::Deferral;
use super::draft::Writer;

use crate::python::Module;
use crate::python::imports::users::{self, User, Way};
use crate::python::imports::{Address, Placement, Spec, paths};
use crate::python::modules::Variable;
use crate::python::scopes::{Import, ScopeId};
use crate::report::{Code, Refusal};
use crate::text::{Ranged, TextRange};

impl<'p> Writer<'_, 'p> {
    /// `is_kept` says that the source still has the symbol as a global.
    pub(super) fn follow_users(&mut self, is_kept: bool) -> Result<(), Refusal> {
        let (survey, moved) = (self.survey, &self.choices.moved);
        let is_read_there = moved.left_behind(self.survey.moved.variables[0]).any(|it| it.role.reads());
        // A patch has to replace what the source's own code reads, so whoever reads late keeps reading there.
        let is_fixed = survey.users.iter().any(|user| matches!(user.way, Way::Fixed));
        let stays_patched = is_kept && (is_read_there || is_fixed) && survey.is_patched();
        if let Some(patch) =
            survey.users.iter().find(|it| it.patches()).filter(|_| stays_patched && self.is_read_in_target())
        {
            let reason = format!(
                "this replaces `{}` in {} only, and code in {} reads it too",
                self.survey.moved.name(),
                moved.module.path(),
                survey.target.path()
            );
            self.draft.doubts.push((patch.place(), reason));
        }
        for user in &survey.users {
            let is_inside = user.module == moved.module && moved.holds(user.range);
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
                    Spec::member(address, self.survey.moved.name()),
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
                (paths::extent(module, owner, user.range), name.to_owned())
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
        let root = module.scopes.occurrences_in(owner).first();
        let import = root.and_then(|it| Variable { module, id: it.symbol }.imports().next());
        let placement = import.map_or(Placement::Top, |it| {
            self.importer.placement_like(module, it, self.choices.loading.in_place)
        });
        if import.is_none_or(|import| import.scope == ScopeId::MODULE && !import.for_types_only) {
            self.edge(module, target, None);
        }
        if self.choices.loading.keeps_source {
            import.into_iter().for_each(|import| self.importer.keep(module, import));
        }
        let absolute = Address::of_file(self.program, target, module.path(), false)?;
        let is_dotted = import.is_some_and(|import| import.member.is_none() && import.alias.is_none())
            && absolute.parts().next() == root.map(|it| module.text(it));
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
        let is_loaded_at_once =
            import.scope == ScopeId::MODULE && !import.for_types_only && !module.is_stub();
        if is_loaded_at_once
            && let Some(deferral) = self.edge(module, target.path(), self.deferral_of(module, import))
        {
            self.importer.remove(module, import);
            self.defer(module, &spec, &deferral);
            return Ok(());
        }
        self.importer.redirect(module, import, spec, self.choices.loading.in_place);
        Ok(())
    }

    /// How `module` could do without a top-level import, unless others take the name from it.
    fn deferral_of(&self, module: &'p Module, import: &Import) -> Option<Deferral> {
        let binding = import.binding(module)?;
        let variable = Variable { module, id: binding.symbol };
        let uses: Vec<_> = variable.occurrences().filter(|it| it.start() != binding.start()).collect();
        let is_passed_on = || {
            module.path().stem() == "__init__"
                || !users::find(self.program, module, variable.name()).is_ok_and(|it| it.is_empty())
        };
        // Finding that out is only worth it for a file on a cycle.
        let is_chosen = self.choices.deferred.iter().any(|it| it.0 == module);
        self.deferral(module, &uses).filter(|_| !(is_chosen && is_passed_on()))
    }

    /// Has `module` import `loaded` for the effect alone.
    pub(super) fn load_only(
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

    /// Whether code that is in the target afterwards reads the symbol from its module each time.
    fn is_read_in_target(&self) -> bool {
        let moved = &self.choices.moved;
        self.survey.moved.variables[0]
            .occurrences()
            .any(|it| it.role.reads() && it.scope != ScopeId::MODULE && moved.holds(it.range()))
    }
}
