//! What is special about the variables of module-level code: any other code may look them up.

use super::selected::Selected;
use crate::python::imports::{stars, strings};
use crate::python::scopes::{Binder, Occurrence, Role, ScopeId, SymbolId};
use crate::python::syntax::names;
use crate::python::{Module, Program};
use crate::text::{TextRange, mentions, word_ranges};

/// A variable of the module, as the module-level selection uses it.
pub(super) struct Global<'a, 'p> {
    pub(super) program: &'p Program,
    pub(super) selected: &'a Selected<'p>,
    pub(super) symbol: SymbolId,
}

impl Global<'_, '_> {
    /// Whether it is a script's working data, rather than a definition, an import or a constant.
    pub(super) fn is_plain(&self) -> bool {
        let scopes = &self.selected.module.scopes;
        let is_definition = |it: &Occurrence| {
            matches!(
                it.role,
                Role::Bind(Binder::Function | Binder::Class | Binder::Import(_) | Binder::TypeAlias)
            )
        };
        scopes.is_bound(self.symbol)
            && !self.name().contains(char::is_uppercase)
            && !scopes.bindings(self.symbol).any(is_definition)
    }

    /// Whether the new function must use the module's own variable, rather than a copy.
    pub(super) fn must_stay_global(&self) -> bool {
        let (module, scopes) = (self.selected.module, &self.selected.module.scopes);
        // `global` keeps the qualified name, by which pickle finds a definition.
        let defines = self
            .selected
            .uses_of(self.symbol)
            .any(|it| matches!(it.role, Role::Global | Role::Bind(Binder::Function | Binder::Class)));
        let calls_back = |other: &&Module| {
            let imports_it =
                [module.path().stem(), "__main__"].iter().any(|it| mentions(other.source.text(), it));
            imports_it
                && scopes.imports.iter().any(|it| mentions(module.text(it.statement), other.path().stem()))
        };
        defines
            || names::is_dunder(self.name())
            || scopes.symbol_in(ScopeId::MODULE, "globals").is_some()
            || !strings::computed_code(self.program, module).is_empty()
            || self.other_mentions().iter().any(calls_back)
    }

    /// Whether anything may look for it afterwards. Only a temporary is safe to take out of the module.
    pub(super) fn may_be_imported(&self) -> bool {
        let (module, scopes) = (self.selected.module, &self.selected.module.scopes);
        let uses = || self.selected.uses_of(self.symbol);
        let is_temporary = self.is_plain()
            && (uses().any(|it| it.role == Role::Read)
                || uses().all(|it| it.role != Role::Bind(Binder::Assignment)));
        let is_in_string_or_attribute = |word: TextRange| {
            !self.selected.extent.contains_range(word)
                && !scopes.is_comment(word)
                && scopes.occurrence_at(word.start()).is_none_or(|it| it.role == Role::Export)
        };
        !is_temporary
            || word_ranges(module.source.text(), self.name()).any(is_in_string_or_attribute)
            || !self.other_mentions().is_empty()
    }

    /// The other files that mention both the variable and its module.
    fn other_mentions(&self) -> Vec<&Module> {
        let module = self.selected.module;
        let is_package = module.path().stem() == "__init__";
        let names_module = |text: &str, _| {
            is_package
                || stars::has_star_import(text)
                || [module.path().stem(), "__main__"].iter().any(|it| text.contains(it))
        };
        let mut modules = self.program.modules_where(&[self.name()], names_module);
        modules.retain(|other| *other != module);
        modules
    }

    fn name(&self) -> &str {
        self.selected.module.scopes.name(self.symbol)
    }
}
