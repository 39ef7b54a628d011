//! What a variable stands for once imports, star imports and re-exports are followed.

use ruff_python_ast::Expr;
use smallvec::SmallVec;

use super::ModuleRef;
use crate::python::scopes::{Exports, Import, Occurrence, Role, ScopeId, ScopeKind, SymbolId};
use crate::python::{Module, Program, stdlib};
use crate::text::{FilePath, Ranged};

/// A variable of one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Variable<'p> {
    pub(crate) module: &'p Module,
    pub(crate) id: SymbolId,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Meaning<'p> {
    Variable(Variable<'p>),
    Module(ModuleRef),
    /// A name in a module of the standard library; builtins are in `builtins`.
    Standard {
        module: String,
        name: String,
    },
    /// Comes from a module that cannot be read, under this dotted name.
    Unknown(String),
    Unbound,
}

impl<'p> Variable<'p> {
    pub(crate) fn at(module: &'p Module, name: impl Ranged) -> Option<Self> {
        Some(Self { module, id: module.scopes.occurrence_at(name.start())?.symbol })
    }

    pub(crate) fn name(self) -> &'p str {
        self.module.scopes.name(self.id)
    }

    pub(crate) fn scope(self) -> ScopeId {
        self.module.scopes.symbol(self.id).scope
    }

    pub(crate) fn scope_kind(self) -> ScopeKind {
        self.module.scopes.scope(self.scope()).kind
    }

    pub(crate) fn occurrences(self) -> impl DoubleEndedIterator<Item = &'p Occurrence> + Clone {
        self.module.scopes.occurrences_of(self.id)
    }

    pub(crate) fn bindings(self) -> impl DoubleEndedIterator<Item = &'p Occurrence> + Clone {
        self.module.scopes.bindings(self.id)
    }

    pub(crate) fn imports(self) -> impl Iterator<Item = &'p Import> {
        self.bindings().filter_map(|binding| self.module.scopes.import_of(binding))
    }

    /// Whether a function assigns this global.
    pub(crate) fn is_rebound_by_function(self) -> bool {
        self.bindings().any(|it| it.scope != ScopeId::MODULE)
    }

    pub(crate) fn is_exported(self) -> bool {
        self.occurrences().any(|occurrence| occurrence.role == Role::Export)
    }
}

impl Program {
    /// The definition behind `variable`: itself, unless it only stands for something imported or built in.
    pub(crate) fn meaning<'p>(&'p self, variable: Variable<'p>) -> Meaning<'p> {
        self.follow(Meaning::Variable(variable))
    }

    /// The meaning of a name, or of a dotted name that only goes through modules.
    pub(crate) fn meaning_of<'p>(&'p self, module: &'p Module, expression: &Expr) -> Option<Meaning<'p>> {
        match expression {
            Expr::Name(name) => Some(self.meaning(Variable::at(module, name)?)),
            Expr::Attribute(attribute) => match self.meaning_of(module, &attribute.value)? {
                Meaning::Module(owner) => Some(self.follow(self.module_attribute(&owner, &attribute.attr))),
                Meaning::Unknown(owner) => Some(Meaning::Unknown(format!("{owner}.{}", attribute.attr))),
                _ => None,
            },
            _ => None,
        }
    }

    /// The dotted name of what `expression` means, if that is not the project's: `len`, `os.getcwd`,
    /// `pytest.fixture`. It is the name that the project imports, whether or not the library is installed.
    pub(crate) fn library_name(&self, module: &Module, expression: &Expr) -> Option<String> {
        match expression {
            Expr::Attribute(it) => Some(format!("{}.{}", self.library_name(module, &it.value)?, it.attr)),
            Expr::Name(name) => {
                let mut variable = Variable::at(module, name)?;
                let mut passed = SmallVec::<[_; 4]>::new();
                while !passed.contains(&variable) {
                    passed.push(variable);
                    let import = variable.imports().next();
                    if let Some(import) = import.filter(|it| !self.is_of_project(variable.module.path(), it))
                    {
                        return Some(match (&import.member, import.alias) {
                            (Some(member), _) => format!("{}.{member}", import.module),
                            (None, Some(_)) => import.module.to_string(),
                            (None, None) => variable.name().to_owned(),
                        });
                    }
                    match self.one_hop(variable)? {
                        Meaning::Variable(next) => variable = next,
                        Meaning::Standard { module, name } if module == "builtins" => return Some(name),
                        Meaning::Standard { module, name } => return Some(format!("{module}.{name}")),
                        _ => return None,
                    }
                }
                None
            }
            _ => None,
        }
    }

    /// Follows `meaning` through imports as far as it goes.
    pub(crate) fn follow<'p>(&'p self, mut meaning: Meaning<'p>) -> Meaning<'p> {
        crate::analysis::stack::require_room();
        // Re-exports may go round in a circle.
        let mut passed = SmallVec::<[_; 4]>::new();
        while let Meaning::Variable(variable) = meaning
            && !passed.contains(&variable)
            && let Some(next) = self.one_hop(variable)
        {
            passed.push(variable);
            meaning = next;
        }
        meaning
    }

    /// What `variable` stands for, if the file does not define it: what it imports, or a builtin.
    pub(crate) fn one_hop<'p>(&'p self, variable: Variable<'p>) -> Option<Meaning<'p>> {
        let module = variable.module;
        let mut targets = variable.bindings().map(|binding| module.scopes.import_of(binding));
        let Some(first) = targets.next() else { return Some(self.unbound_name(module, variable.name())) };
        let first = self.imported(module, first?);
        targets.all(|import| import.is_some_and(|it| self.imported(module, it) == first)).then_some(first)
    }

    /// What one import binds, without following it further.
    pub(crate) fn imported<'p>(&'p self, importer: &'p Module, import: &Import) -> Meaning<'p> {
        let path = importer.path();
        let Some(member) = &import.member else {
            let bound = if import.alias.is_some() {
                &import.module
            } else {
                import.module.split('.').next().unwrap_or("")
            };
            return Meaning::Module(self.find_module(path, 0, bound));
        };
        let from = self.imported_module(path, import);
        // `from . import x` in a package's `__init__` loads the submodule.
        let is_own = matches!(&from, ModuleRef::File(file) if file.trim_end_matches('i') == path.trim_end_matches('i'));
        match is_own.then(|| self.submodule(&from, member)).flatten() {
            Some(submodule) => Meaning::Module(submodule),
            None => self.module_attribute(&from, member),
        }
    }

    /// What `owner.name` is, without following it further.
    pub(crate) fn module_attribute<'p>(&'p self, owner: &ModuleRef, name: &str) -> Meaning<'p> {
        let submodule = || self.submodule(owner, name).map(Meaning::Module);
        match owner {
            ModuleRef::File(path) => {
                let unknown = || Meaning::Unknown(format!("{}.{name}", path.stem()));
                let Ok(module) = self.module(path) else { return unknown() };
                let defined = |module: &'p Module| {
                    Some(Meaning::Variable(Variable {
                        module,
                        id: module.scopes.bound_in(ScopeId::MODULE, name)?,
                    }))
                };
                let found = defined(module).or_else(|| self.star_imported(module, name, &mut Vec::new()));
                let is_dynamic = || {
                    module.scopes.bound_in(ScopeId::MODULE, "__getattr__").is_some()
                        || !module.scopes.damage.is_empty()
                        || stdlib::is_module_attribute(name)
                };
                match found {
                    Some(Meaning::Unknown(_)) | None => submodule()
                        .or_else(|| defined(self.twin(module)?))
                        .or(found)
                        .unwrap_or_else(|| if is_dynamic() { unknown() } else { Meaning::Unbound }),
                    Some(found) => found,
                }
            }
            ModuleRef::Namespace(_) => submodule().unwrap_or(Meaning::Unbound),
            ModuleRef::Standard(module) => submodule()
                .unwrap_or_else(|| Meaning::Standard { module: module.clone(), name: name.to_owned() }),
            ModuleRef::Unknown(module) => Meaning::Unknown(format!("{module}.{name}")),
            ModuleRef::OneOf(_) => submodule().unwrap_or_else(|| Meaning::Unknown(name.to_owned())),
        }
    }

    /// What a global name means that `module` does not bind.
    pub(crate) fn unbound_name<'p>(&'p self, module: &'p Module, name: &str) -> Meaning<'p> {
        let builtin = || Meaning::Standard { module: "builtins".to_owned(), name: name.to_owned() };
        match self.star_imported(module, name, &mut Vec::new()) {
            Some(Meaning::Unknown(_)) | None if stdlib::is_builtin(name) => builtin(),
            Some(found) => found,
            // Loading a submodule binds its name in the package.
            None if module.path().stem() == "__init__" => self
                .submodule(&ModuleRef::File(module.path().clone()), name)
                .map_or(Meaning::Unbound, Meaning::Module),
            None => Meaning::Unbound,
        }
    }

    /// What the star imports of `module` bring in as `name`.
    pub(crate) fn star_imported<'p>(
        &'p self,
        module: &'p Module,
        name: &str,
        visited: &mut Vec<&'p Module>,
    ) -> Option<Meaning<'p>> {
        if visited.contains(&module) {
            return None;
        }
        visited.push(module);
        let mut unknown = None;
        for star in module.scopes.imports.iter().rev().filter(|import| import.is_star()) {
            match self.through_star(self.imported_module(module.path(), star), name, visited) {
                Some(found @ Meaning::Unknown(_)) => unknown = Some(found),
                Some(found) => return Some(found),
                None => {}
            }
        }
        unknown
    }

    pub(crate) fn through_star<'p>(
        &'p self,
        from: ModuleRef,
        name: &str,
        visited: &mut Vec<&'p Module>,
    ) -> Option<Meaning<'p>> {
        let is_public = !name.starts_with('_');
        match &from {
            ModuleRef::File(path) => {
                let Ok(module) = self.module(path) else {
                    return is_public.then(|| self.module_attribute(&from, name));
                };
                let variable =
                    module.scopes.symbol_in(ScopeId::MODULE, name).map(|id| Variable { module, id });
                let is_listed = variable.is_some_and(Variable::is_exported);
                if !(is_listed || is_public && module.scopes.exports != Exports::Listed) {
                    return None;
                }
                let own = variable.filter(|it| module.scopes.is_bound(it.id)).map(Meaning::Variable);
                own.or_else(|| self.star_imported(module, name, visited))
                    .or_else(|| self.submodule(&from, name).filter(|_| is_listed).map(Meaning::Module))
            }
            ModuleRef::Standard(module) => (is_public && stdlib::item(module, name).is_some())
                .then(|| self.module_attribute(&from, name)),
            ModuleRef::Namespace(_) => None,
            ModuleRef::Unknown(_) | ModuleRef::OneOf(_) => {
                is_public.then(|| self.module_attribute(&from, name))
            }
        }
    }

    fn is_of_project(&self, importer: &FilePath, import: &Import) -> bool {
        match self.imported_module(importer, import) {
            ModuleRef::File(path) => path.is_in_project(),
            ModuleRef::Namespace(folders) => folders.iter().any(FilePath::is_in_project),
            ModuleRef::OneOf(_) => true,
            ModuleRef::Standard(_) | ModuleRef::Unknown(_) => import.level > 0,
        }
    }
}
