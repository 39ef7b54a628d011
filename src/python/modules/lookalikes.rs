//! Imports that lead nowhere or to a library, and may yet mean a module of the project: the program may
//! change its import path, or the library may be an installed copy.

use super::{Meaning, ModuleRef, Variable};
use crate::python::imports::{Address, paths};
use crate::python::scopes::Import;
use crate::python::{Module, Program};
use crate::text::TextRange;

/// A name that such an import takes, or that is read from the module which it binds.
pub(crate) struct LookalikeUse<'p> {
    pub(crate) import: &'p Import,
    pub(crate) name: TextRange,
    /// For the user.
    pub(crate) reason: String,
}

impl Program {
    /// Where `module` may, by these of its imports, take one of the names that `is_wanted` accepts from `home`.
    pub(crate) fn lookalike_uses<'p>(
        &'p self,
        module: &'p Module,
        imports: impl IntoIterator<Item = &'p Import>,
        home: &Module,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Vec<LookalikeUse<'p>> {
        let (scopes, mut found) = (&module.scopes, Vec::new());
        for import in imports {
            let from = Address::of(import);
            let mut add = |names: Vec<TextRange>, address: &Address| {
                let names: Vec<_> = names.into_iter().filter(|&it| is_wanted(module.text(it))).collect();
                let reason = (!names.is_empty()).then(|| self.may_stand_for(module, address, home)).flatten();
                if let Some(reason) = reason {
                    found.extend(names.into_iter().map(|name| LookalikeUse {
                        import,
                        name,
                        reason: reason.clone(),
                    }));
                }
            };
            let members_at = |index: usize| {
                let bound = import.binding(module).map(|it| Variable { module, id: it.symbol });
                let reads = bound.into_iter().flat_map(Variable::occurrences).filter(|it| it.role.reads());
                reads.filter_map(|it| paths::names_from(module, it.range).nth(index)).collect()
            };
            match &import.member {
                Some(_) if import.is_star() => {
                    let free = scopes.occurrences().iter().filter(|it| !scopes.is_bound(it.symbol));
                    add(free.map(|it| it.range).collect(), &from);
                }
                Some(member) => {
                    add(vec![import.imported], &from);
                    // The module may have it by a star from one that is not found.
                    if is_wanted(member)
                        && let Meaning::Unknown(dotted) = self.imported(module, import)
                        && let Some((source, _)) =
                            Address::parse(&dotted).split_last().filter(|it| it.0 != from)
                    {
                        add(vec![import.imported], &source);
                    }
                    if **member == paths::last_name(home.path())
                        && matches!(
                            self.imported(module, import),
                            Meaning::Module(_) | Meaning::Unknown(_) | Meaning::Unbound
                        )
                    {
                        add(members_at(1), &from.child(member));
                    }
                }
                None => add(members_at(if import.alias.is_some() { 1 } else { from.parts().count() }), &from),
            }
        }
        found
    }

    /// Why the module that `importer` names by `address` may be `home`, although it does not resolve to that.
    pub(crate) fn may_stand_for(
        &self,
        importer: &Module,
        address: &Address,
        home: &Module,
    ) -> Option<String> {
        let path = home.path();
        let has_its_name = address.parts().last() == Some(&paths::last_name(path));
        // A module that wraps a library is not that library.
        let is_wrapped = || home.scopes.imports.iter().any(|it| it.level == 0 && Address::of(it) == *address);
        if importer == home || !(has_its_name || self.may_have_any_name(path)) || is_wrapped() {
            return None;
        }
        let is_copy = || {
            // The top-level package may be installed under another name than its folder has.
            let folders = path.rsplit('/').skip(if path.stem() == "__init__" { 2 } else { 1 });
            let parts: Vec<_> = address.parts().skip(1).collect();
            has_its_name
                && parts.iter().rev().skip(1).copied().eq(folders.take(parts.len().saturating_sub(1)))
        };
        let is_standard =
            || matches!(address.prefix(1).resolve(self, importer.path()), ModuleRef::Standard(_));
        match address.resolve(self, importer.path()) {
            ModuleRef::Unknown(name) if !is_standard() => {
                Some(format!("`{name}` is not on any import path in sight, and may be {path}"))
            }
            ModuleRef::File(library) if !library.is_in_project() && is_copy() => {
                Some(format!("`{address}` is installed, and may be a copy of {path}"))
            }
            _ => None,
        }
    }
}
