//! The outline of a Python file. It reads the scopes only, so a file that was bound without parsing stays unparsed.

use std::cmp::Reverse;

use super::Module;
use super::scopes::{Binder, Role, ScopeKind};
use crate::analysis::outline::{Item, Kind, Outline};
use crate::text::{Ranged, TextRange};

impl Module {
    pub(crate) fn outline(&self) -> Outline {
        let mut found: Vec<_> = self.definitions().chain(self.statements()).collect();
        found.sort_by_key(|item| (item.range.start(), Reverse(item.range.end())));
        // The statement of a function or a class is that definition.
        found.dedup_by_key(|item| item.range);
        found.extend(self.variables());
        found.sort_by_key(|item| item.range.start());

        let (mut items, mut open) = (Vec::<Item>::new(), Vec::<usize>::new());
        for mut item in found {
            open.retain(|&index| item.range.start() < items[index].range.end());
            item.holder = open.last().copied();
            item.is_local = open.iter().any(|&index| items[index].kind == Kind::Function);
            match item.kind {
                Kind::Variable if item.is_local => continue,
                Kind::Variable => {}
                _ => open.push(items.len()),
            }
            items.push(item);
        }
        Outline { items }
    }

    fn definitions(&self) -> impl Iterator<Item = Item> {
        self.scopes.scopes().filter_map(|(_, scope)| {
            let kind = match scope.kind {
                ScopeKind::Function => Kind::Function,
                ScopeKind::Class => Kind::Class,
                _ => return None,
            };
            Some(Item { body_start: scope.body.start(), ..Item::new(kind, scope.range, scope.name) })
        })
    }

    fn statements(&self) -> impl Iterator<Item = Item> {
        let scopes = &self.scopes;
        scopes.statements.iter().map(|&range| {
            let import =
                scopes.imports.binary_search_by_key(&range.start(), |import| import.statement.start());
            let target = scopes.occurrence_at(range.start()).filter(|name| name.role.binds());
            let kind = if import.is_ok() { Kind::Linkage } else { Kind::Statement };
            Item::new(kind, range, target.map(Ranged::range))
        })
    }

    /// Of the module and of classes. Scopes do not tell where an assignment ends, so each has the rest of its line.
    fn variables(&self) -> impl Iterator<Item = Item> {
        let assigned = self.scopes.occurrences().iter().filter(|name| {
            matches!(name.role, Role::Bind(Binder::Assignment | Binder::Declaration | Binder::TypeAlias))
                && matches!(self.scopes.scope(name.scope).kind, ScopeKind::Module | ScopeKind::Class)
        });
        assigned.map(|name| {
            let range = TextRange::new(name.start(), self.source.line_end(name.end()));
            Item { stands_alone: false, ..Item::new(Kind::Variable, range, Some(name.range)) }
        })
    }
}
