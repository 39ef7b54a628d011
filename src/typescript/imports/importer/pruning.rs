//! Finds the imports that a step leaves without a use, and what would be missed if their modules were not loaded.

use oxc_semantic::SymbolId;

use super::Importer;
use crate::analysis::Gap;
use crate::text::{FilePath, TextRange};
use crate::typescript::imports::graph::LoadGraph;
use crate::typescript::modules::paths;
use crate::typescript::scopes::{Occurrence, Request, Role};
use crate::typescript::{Module, Symbol, libraries};

impl<'p> Importer<'p> {
    /// Drops the imports that are used only in `gone`, unless [`Self::name_for`] hands them out.
    pub(crate) fn drop_unused(&mut self, module: &'p Module, gone: &[TextRange]) {
        let mut used: Vec<SymbolId> =
            gone.iter().flat_map(|it| module.scopes.occurrences_in(*it)).filter_map(|it| it.symbol).collect();
        used.sort();
        used.dedup();
        used.into_iter().for_each(|it| self.drop_if_unused(module.symbol(it), gone));
    }

    /// [`Self::drop_unused`] for one symbol.
    pub(crate) fn drop_if_unused(&mut self, symbol: Symbol<'p>, gone: &[TextRange]) {
        let is_gone = |it: &Occurrence| gone.iter().any(|gone| gone.contains_range(it.range));
        let is_idle = || symbol.occurrences().all(|it| is_gone(it) != (it.role == Role::Declaration));
        if symbol.is_top_level()
            && symbol.import().is_some()
            && is_idle()
            && !self.program.is_used_by_jsx(symbol, gone)
        {
            self.unused.push(symbol);
        }
    }

    /// Keeps an import that [`Self::drop_unused`] would drop.
    pub(crate) fn keep(&mut self, import: Symbol<'p>) {
        self.claimed.push(import);
    }

    /// Whether an import of `module` would lose a name, and stay for what its module does as it loads.
    pub(crate) fn keeps_loading(&self, module: &Module) -> bool {
        self.idle_imports().iter().any(|(own, _, still_loads)| *own == module && *still_loads)
    }

    /// Says that what the idle imports of `module` load is loaded through a new one.
    pub(crate) fn load_indirectly(&mut self, module: &'p Module) {
        self.loading_indirectly = Some(module);
    }

    /// The names that go, each with whether its module has to be loaded all the same.
    pub(super) fn idle_imports(&self) -> Vec<(&'p Module, TextRange, bool)> {
        let unclaimed = self.unused.iter().filter(|it| !self.claimed.contains(it));
        let mut graph = LoadGraph::new(self.program);
        let each = unclaimed.filter_map(|symbol| {
            let import = symbol.import()?;
            // Nothing drops an import from JavaScript, whatever uses it.
            let is_loaded = symbol.occurrences().any(|it| it.role == Role::Read)
                || symbol.module.is_javascript() && !import.is_type_only;
            let still_loads = is_loaded && graph.has_effects_on_import(symbol.module, import.request);
            Some((symbol.module, import.local, still_loads))
        });
        each.collect()
    }

    /// Notes a gap where the idle imports are the project's last of a library that may act as it loads.
    pub(super) fn ask_about_libraries(&self) {
        let program = self.program;
        let idle: Vec<_> = self.unused.iter().filter(|symbol| !self.claimed.contains(symbol)).collect();
        for symbol in idle.iter().filter(|symbol| symbol.occurrences().any(|name| name.role == Role::Read)) {
            let Some(request) =
                symbol.import().map(|import| &symbol.module.scopes.links.requests[import.request])
            else {
                continue;
            };
            let (from, package) = (symbol.module.path(), paths::split_package(&request.specifier).0);
            let is_of_package = |specifier: &str| paths::split_package(specifier).0 == package;
            let is_inert = || {
                let installed =
                    program.locate(from, package).and_then(|entry| program.package_of(&entry.path));
                installed.is_some_and(|(_, manifest)| manifest["sideEffects"] == false)
            };
            let loads_it = |path: &FilePath| {
                let Ok(module) = program.module_for(path, |_| false) else { return false };
                let links = &module.scopes.links;
                let stays = |(index, request): (usize, &Request)| {
                    let mut names = links.imports.iter().filter(|import| import.request == index).peekable();
                    is_of_package(&request.specifier)
                        && !request.is_type_only
                        && (names.peek().is_none()
                            || names.any(|import| !idle.contains(&&module.symbol(import.symbol))))
                };
                links.requests.iter().enumerate().any(stays)
            };
            if !paths::is_relative(package)
                && !libraries::is_known(program, package)
                && program.is_dependency(from, package)
                && !is_inert()
                && !self
                    .files
                    .values()
                    .flat_map(|edits| &edits.added)
                    .any(|entry| is_of_package(&entry.specifier))
                && !program.files_mentioning(&[package]).iter().any(loads_it)
            {
                let reason = format!(
                    "this last import of `{package}` would go, and loading that may register something"
                );
                program.gaps.note(Gap::new(symbol.module.place(request.range), reason));
            }
        }
    }
}
