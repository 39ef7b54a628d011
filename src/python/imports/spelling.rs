//! How code in one place can refer to a global of any module, with a new import if it needs one.

use super::importer::Addition;
use super::load_order::is_for_types;
use super::{Address, Importer, Placement, Spec, paths, stars, users};
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::{Import, Occurrence, ScopeId, ScopeKind};
use crate::python::{Module, stdlib};
use crate::report::{Code, Refusal};
use crate::text::{FilePath, Ranged, TextRange};

/// The place that needs a name.
#[derive(Clone, Copy)]
struct Spot<'p> {
    module: &'p Module,
    scope: ScopeId,
    at: TextRange,
}

impl<'p> Importer<'p> {
    /// The text by which the code at `at` in `module` means what the global `variable` means in its own file,
    /// be that a definition, an import or a builtin.
    ///
    /// It is a name or a dotted name that is in sight already, or else one that a new import binds, under
    /// an alias if the name is taken. A variable that functions rebind is read through its module.
    pub(crate) fn spell(
        &mut self,
        variable: Variable<'p>,
        module: &'p Module,
        at: TextRange,
    ) -> Result<String, Refusal> {
        self.spell_placed(
            variable,
            module,
            at,
            if is_for_types(variable) { Placement::TypesOnly } else { Placement::Top },
        )
    }

    /// Like [`Self::spell`], with the place for a new import given.
    pub(crate) fn spell_placed(
        &mut self,
        variable: Variable<'p>,
        module: &'p Module,
        at: TextRange,
        placement: Placement,
    ) -> Result<String, Refusal> {
        let spot = Spot::new(module, at);
        let name = variable.name();
        if variable.module == module && spot.finds(name) == Some(variable) {
            return Ok(name.to_owned());
        }
        let meaning = self.program.meaning(variable);
        if matches!(&meaning, Meaning::Standard { module, .. } if module == "builtins")
            && !stdlib::is_module_attribute(name)
            && variable.bindings().next().is_none()
        {
            let here = spot
                .finds(name)
                .map_or_else(|| self.program.unbound_name(module, name), |it| self.program.meaning(it));
            if here == meaning && self.pending(spot, name).is_none() {
                return Ok(name.to_owned());
            }
            let builtins = self.bind(spot, Spec::plain(Address::parse("builtins")), Placement::Top);
            return Ok(format!("{builtins}.{name}"));
        }
        if variable.is_rebound_by_function() && variable.module != module {
            return Ok(format!(
                "{}.{name}",
                self.spell_module(variable.module.path(), module, at, Placement::Top)?
            ));
        }
        if let Meaning::Variable(origin) = meaning
            && origin.module == module
            && variable.module != module
            && (origin.is_rebound_by_function() || users::is_patched(self.program, origin))
        {
            let message = format!(
                "`{name}` keeps the value that it was imported with, but here it would follow each new one"
            );
            return Err(Refusal::new(Code::NameCapture, message).at(module.place(at)));
        }
        let specs = self.specs(variable, module)?;

        if let [spec] = &specs[..]
            && (!spec.binds_top_package() || !spec.module.dotted.contains('.'))
            && let Some(spelling) = self.in_sight(spot, &meaning, spec, placement)
        {
            return Ok(spelling);
        }
        let mut spelling = name.to_owned();
        for spec in specs {
            if spec.binds_top_package() && spec.module.dotted.contains('.') && !self.is_free(spot, &spec) {
                let message = format!(
                    "`{name}` means something else here, so `{spec}` cannot be added; rename that first"
                );
                return Err(Refusal::new(Code::NameCapture, message).at(module.place(at)));
            }
            let is_dotted = spec.binds_top_package() && spec.module.dotted.contains('.');
            let bound = self.bind(spot, spec, placement);
            if !is_dotted {
                spelling = bound;
            }
        }
        Ok(spelling)
    }

    /// The text by which the code at `at` in `module` means the module in the project's file `path`.
    pub(crate) fn spell_module(
        &mut self,
        path: &FilePath,
        module: &'p Module,
        at: TextRange,
        placement: Placement,
    ) -> Result<String, Refusal> {
        let spot = Spot::new(module, at);
        if let Some(spelling) = self.module_in_sight(spot, &ModuleRef::File(path.clone()), placement) {
            return Ok(spelling);
        }
        Ok(self.bind(spot, self.module_spec(module, path)?, placement))
    }

    /// The import by which `module` binds the module in the project's file `path`.
    pub(crate) fn module_spec(&self, module: &Module, path: &FilePath) -> Result<Spec, Refusal> {
        let address = self.address(module, path, false)?;
        let absolute = || Address::of_file(self.program, path, module.path(), false);
        Ok(Spec::module_itself(if address.dotted.is_empty() { absolute()? } else { address }))
    }

    /// Whether `module` already binds, as it loads, what `variable` means, and under the same name.
    pub(crate) fn has(&self, variable: Variable<'p>, module: &'p Module) -> bool {
        let theirs =
            module.scopes.bound_in(ScopeId::MODULE, variable.name()).map(|id| Variable { module, id });
        let leaves = |import: &Import| self.edits(module).is_some_and(|edits| edits.removes(import));
        theirs
            .filter(|it| !it.imports().any(leaves))
            .is_some_and(|it| !is_for_types(it) && self.program.meaning(it) == self.program.meaning(variable))
    }

    /// `spec`, under an alias if its name is taken at the top of `module`.
    pub(crate) fn freed(&self, spec: Spec, module: &'p Module) -> Spec {
        self.with_free_name(Spot::new(module, TextRange::default()), spec)
    }

    /// Imports `spec` for the code at `at`, and answers with its spelling there: an alias if the name is taken.
    pub(crate) fn import(
        &mut self,
        spec: Spec,
        module: &'p Module,
        at: TextRange,
        placement: Placement,
    ) -> String {
        self.bind(Spot::new(module, at), spec, placement)
    }

    /// The imports by which `module` can bind the global `variable` under its name: its own file's imports
    /// if those are plain, else one from that file. There are several for `import a.b` with `import a.c`.
    pub(crate) fn specs(&self, variable: Variable<'p>, module: &Module) -> Result<Vec<Spec>, Refusal> {
        let (home, name) = (variable.module, variable.name());
        let is_plain = variable.bindings().all(|it| {
            home.scopes
                .import_of(it)
                .is_some_and(|import| import.for_types_only || !it.conditional && it.scope == ScopeId::MODULE)
        });
        let is_bound = variable.bindings().next().is_some();
        if is_bound && is_plain && self.program.one_hop(variable).is_some() {
            let mut specs = variable
                .imports()
                .map(|it| self.translate(home, it, module))
                .collect::<Result<Vec<_>, _>>()?;
            specs.dedup();
            return Ok(specs);
        }
        let refuse = |code, message: String| {
            let refusal = Refusal::new(code, message);
            Err(variable.occurrences().take(1).fold(refusal, |refusal, it| refusal.at(home.place(it))))
        };
        if !is_bound && stdlib::is_module_attribute(name) {
            let message =
                format!("`{name}` has another value in {}; pass it in as an argument first", module.path());
            return refuse(Code::NameIsBehavior, message);
        }
        if !is_bound && self.program.meaning(variable) == Meaning::Unbound {
            return refuse(
                Code::UnboundName,
                format!("`{name}` is not defined in {}; fix this first", home.path()),
            );
        }
        if home == module {
            return refuse(
                Code::NameCapture,
                format!("another `{name}` hides this one where it is needed; rename one of them first"),
            );
        }
        if let Some(star) = self.providing_star(variable).filter(|_| !is_bound) {
            return Ok(vec![Spec::member(self.translate(home, star, module)?.module, name)]);
        }
        Ok(vec![Spec::member(self.address(module, home.path(), false)?, name)])
    }

    /// An import of `home`, as `module` has to write it.
    pub(crate) fn translate(&self, home: &Module, import: &Import, module: &Module) -> Result<Spec, Refusal> {
        // `import a as a` marks a re-export, which is the old file's business.
        let spec = Spec::of(home, import);
        let spec = spec.alias.clone().map_or(spec.clone(), |alias| spec.named(&alias));
        let from = self.program.imported_module(home.path(), import);
        let means_the_same = spec.module.resolve(self.program, module.path()) == from;
        let path = match &from {
            ModuleRef::File(path) if path.is_in_project() && (import.member.is_some() || !means_the_same) => {
                path.clone()
            }
            _ if import.level == 0 || home.path().parent() == module.path().parent() => return Ok(spec),
            // A folder without an `__init__`, or a compiled module.
            _ => {
                let folder = std::iter::successors(home.path().parent(), FilePath::parent)
                    .nth(import.level as usize - 1);
                let folder =
                    spec.module.parts().fold(folder.unwrap_or_default(), |folder, part| folder.join(part));
                folder.join("__init__.py")
            }
        };
        if import.member.is_none() {
            let address = Address::of_file(self.program, &path, module.path(), false)?;
            return Ok(Spec::module_itself(address).named(spec.bound_name()));
        }
        match self.address(module, &path, import.level > 0)? {
            address if address.level == 0 && import.level == 0 && means_the_same => Ok(spec),
            address => Ok(Spec { module: address, ..spec }),
        }
    }

    /// The star import that brings `variable` into its file, if that is certain.
    fn providing_star(&self, variable: Variable<'p>) -> Option<&'p Import> {
        let meaning = self.program.meaning(variable);
        let mut stars = variable.module.scopes.imports.iter().rev().filter(|it| it.is_star());
        let is_only = stars.clone().count() == 1;
        stars.find(|star| {
            let from = self.program.imported_module(variable.module.path(), star);
            self.program.follow(self.program.module_attribute(&from, variable.name())) == meaning
                && (is_only || !matches!(meaning, Meaning::Unknown(_)))
        })
    }

    /// A way to say `meaning`, which `spec` would import, without a new import.
    fn in_sight(
        &self,
        spot: Spot<'p>,
        meaning: &Meaning<'p>,
        spec: &Spec,
        placement: Placement,
    ) -> Option<String> {
        let module = spot.module;
        let aliases = module.scopes.imports.iter().filter_map(|it| Some(module.text(it.binding(module)?)));
        let mut names = [spec.bound_name()].into_iter().chain(spec.member.as_deref()).chain(aliases);
        let means_it = |name: &&str| match spot.finds(name) {
            Some(found) => self.program.meaning(found) == *meaning && self.is_usable(spot, found, placement),
            // A package has a submodule only once something has loaded that.
            None if matches!(meaning, Meaning::Module(_))
                && self.program.star_imported(module, name, &mut Vec::new()).is_none() =>
            {
                false
            }
            None => self.program.unbound_name(module, name) == *meaning,
        };
        let owner =
            || self.module_in_sight(spot, &spec.module.resolve(self.program, module.path()), placement);
        names.find(means_it).map(str::to_owned).or_else(|| {
            let member = spec.member.as_ref().filter(|_| !matches!(meaning, Meaning::Module(_)))?;
            let is_listed =
                module.scopes.imports.iter().any(|it| it.member.is_some() && Address::of(it) == spec.module);
            Some(format!("{}.{member}", owner().filter(|_| !is_listed || !self.is_free(spot, spec))?))
        })
    }

    fn module_in_sight(&self, spot: Spot<'p>, wanted: &ModuleRef, placement: Placement) -> Option<String> {
        let module = spot.module;
        module.scopes.imports.iter().find_map(|import| {
            let spec = Spec::of(module, import);
            let variable = Variable { module, id: import.binding(module)?.symbol };
            let found = match self.program.meaning(variable) {
                Meaning::Module(_) if spec.binds_top_package() => {
                    self.program.imported_module(module.path(), import)
                }
                Meaning::Module(found) => found,
                _ => return None,
            };
            let is_it =
                found == *wanted || matches!(wanted, ModuleRef::File(path) if paths::is_file(&found, path));
            (is_it
                && spot.finds(spec.bound_name()) == Some(variable)
                && self.is_usable(spot, variable, placement))
            .then(|| spec.spelling().to_owned())
        })
    }

    /// Whether the variable surely has its value by the time the code at `spot` runs.
    fn is_usable(&self, spot: Spot<'p>, variable: Variable<'p>, placement: Placement) -> bool {
        let scopes = &spot.module.scopes;
        let mut between = scopes.ancestors(spot.scope).take_while(|&scope| scope != variable.scope());
        let runs_later =
            between.any(|it| matches!(scopes.scope(it).kind, ScopeKind::Function | ScopeKind::Lambda));
        let is_ready = |binding: &Occurrence| match scopes.import_of(binding) {
            Some(import) if self.edits(spot.module).is_some_and(|edits| edits.removes(import)) => false,
            Some(import) if import.for_types_only => placement == Placement::TypesOnly,
            Some(_) if binding.conditional && variable.scope() != ScopeId::MODULE => false,
            _ => runs_later || binding.end() <= spot.at.start(),
        };
        variable.bindings().next().is_none() || variable.bindings().any(is_ready)
    }

    fn with_free_name(&self, spot: Spot<'p>, spec: Spec) -> Spec {
        let owner = spec.module.parts().last().unwrap_or_default();
        let base = match &spec.member {
            Some(member) if !owner.is_empty() => format!("{owner}_{}", member.trim_start_matches('_')),
            _ => format!("{}_module", spec.member.as_deref().unwrap_or(owner)),
        };
        let aliases = (1..).map(|count| if count == 1 { base.clone() } else { format!("{base}_{count}") });
        let mut candidates = std::iter::once(spec.clone()).chain(aliases.map(|it| spec.clone().named(&it)));
        candidates.find(|it| self.is_free(spot, it)).unwrap_or_else(|| spec.clone())
    }

    fn bind(&mut self, spot: Spot<'p>, spec: Spec, placement: Placement) -> String {
        let spec = self.with_free_name(spot, spec);
        let spelling = spec.spelling().to_owned();
        let module = spot.module;
        let file = self.file(module);
        let same = |import: &&Import| {
            import.scope == ScopeId::MODULE && Spec::of(module, import) == spec && !file.removes(import)
        };
        let existing: Vec<_> = module.scopes.imports.iter().filter(same).collect();
        let is_there = existing.iter().any(|it| {
            let is_early = it.statement.end() <= spot.at.start() || spot.scope != ScopeId::MODULE;
            if it.for_types_only {
                placement == Placement::TypesOnly
            } else {
                is_early && module.scopes.statements.contains(&it.statement)
            }
        });
        if !is_there {
            // An import that only served the type checker is now needed for real.
            file.removals
                .extend(existing.into_iter().filter(|it| it.for_types_only && placement == Placement::Top));
            file.add(Addition { spec, placement, comment: String::new(), on_demand: true });
        }
        spelling
    }

    /// Whether binding the name of `spec` changes the meaning of nothing, and is seen from `spot`.
    fn is_free(&self, spot: Spot<'p>, spec: &Spec) -> bool {
        let (module, name) = (spot.module, spec.bound_name());
        let agrees = |other: &Spec| {
            other.binds_top_package() && spec.binds_top_package()
                || other.is_same(spec, self.program, module.path())
        };
        if let Some(pending) = self.pending(spot, name) {
            return agrees(pending)
                && spot
                    .finds(name)
                    .is_none_or(|it| it.scope() == ScopeId::MODULE || it.imports().next().is_some());
        }
        let global = module.scopes.symbol_in(ScopeId::MODULE, name).map(|id| Variable { module, id });
        let leaves = |import: &Import| self.edits(module).is_some_and(|edits| edits.removes(import));
        let is_harmless = |variable: Variable<'p>| match variable.bindings().next() {
            None => self.program.meaning(variable) == Meaning::Unbound,
            Some(_) => variable.bindings().all(|binding| {
                module.scopes.import_of(binding).is_some_and(|it| {
                    agrees(&Spec::of(module, it))
                        || leaves(it) && !variable.occurrences().any(|it| it.role.reads())
                })
            }),
        };
        let package = ModuleRef::File(module.path().clone());
        let is_submodule = self.program.submodule(&package, name).is_some()
            && spec.module.resolve(self.program, module.path()) != package;
        let leaks = || {
            let meaning = spec.meaning(self.program, module.path());
            stars::captured(self.program, module, name, &meaning).is_ok_and(|it| it.is_some())
        };
        !is_submodule
            && spot.finds(name).into_iter().chain(global).all(is_harmless)
            && (global.is_some() || !leaks())
    }

    /// The import that this step adds under `name`, in sight of `spot`.
    fn pending(&self, spot: Spot<'p>, name: &str) -> Option<&Spec> {
        let mut additions = self.edits(spot.module)?.additions.iter();
        let is_seen = |it: &Addition| {
            spot.module.scopes.ancestors(spot.scope).any(|scope| scope == it.placement.scope(spot.module))
        };
        additions.find(|it| it.spec.bound_name() == name && is_seen(it)).map(|it| &it.spec)
    }
}

impl<'p> Spot<'p> {
    /// An empty range at the start of a top-level line, or at the end of the file, is in no function.
    fn new(module: &'p Module, at: TextRange) -> Self {
        let is_inside =
            module.scopes.statements.iter().any(|it| it.start() < at.start() && at.start() < it.end());
        Self {
            module,
            scope: if is_inside || !at.is_empty() { module.scopes.scope_at(at) } else { ScopeId::MODULE },
            at,
        }
    }

    fn finds(self, name: &str) -> Option<Variable<'p>> {
        let id = self.module.scopes.lookup(&self.module.source, self.scope, name)?;
        Some(Variable { module: self.module, id })
    }
}
