//! Gives each collected occurrence its symbol.

use rustc_hash::FxHashMap;

use super::{Binder, NameId, Occurrence, Role, ScopeId, ScopeKind, Scopes, Setting, Symbol, SymbolId};

/// When a module or a class body binds a name.
#[derive(Clone, Copy)]
struct FirstBinding {
    perhaps: u32,
    surely: u32,
}

impl Scopes {
    pub(super) fn resolve(&mut self) {
        let mut occurrences = std::mem::take(&mut self.occurrences);
        self.symbols.clear();
        self.table.clear();
        let first_bindings = self.declare(&occurrences);
        for occurrence in &mut occurrences {
            let (scope, name) = (self.binding_scope(occurrence), occurrence.name);
            occurrence.symbol =
                self.find(scope, name).unwrap_or_else(|| self.add_symbol(ScopeId::MODULE, name));
            occurrence.may_fall_through = false;
            if occurrence.role.reads()
                && self.symbol(occurrence.symbol).scope == scope
                && !matches!(self.scope(scope).kind, ScopeKind::Function)
                && let Some(&first) = first_bindings.get(&occurrence.symbol)
            {
                self.follow_execution(occurrence, first);
            }
        }
        self.occurrences = occurrences;
        self.group_by_symbol();
    }

    /// Makes the symbols, and notes when those of the module and of classes get a value.
    fn declare(&mut self, occurrences: &[Occurrence]) -> FxHashMap<SymbolId, FirstBinding> {
        let mut nonlocals = Vec::new();
        for occurrence in occurrences {
            let (scope, name) = (occurrence.scope, occurrence.name);
            if occurrence.role == Role::Global {
                let known = self.table.get(&(ScopeId::MODULE, name)).copied();
                let global = known.unwrap_or_else(|| self.add_symbol(ScopeId::MODULE, name));
                self.table.insert((scope, name), global);
            } else if occurrence.role == Role::Nonlocal {
                nonlocals.push((scope, name));
            }
        }
        let mut first_bindings = FxHashMap::default();
        for occurrence in occurrences.iter().filter(|it| it.role.binds() || it.role == Role::Delete) {
            let key @ (scope, name) = (self.binding_scope(occurrence), occurrence.name);
            if nonlocals.contains(&key) {
                continue;
            }
            let symbol = self.table.get(&key).copied().unwrap_or_else(|| self.add_symbol(scope, name));
            if matches!(self.scope(scope).kind, ScopeKind::Module | ScopeKind::Class) {
                let first = first_bindings
                    .entry(symbol)
                    .or_insert(FirstBinding { perhaps: u32::MAX, surely: u32::MAX });
                if occurrence.role != Role::Bind(Binder::Declaration) {
                    first.perhaps = first.perhaps.min(occurrence.order);
                    if !occurrence.conditional {
                        first.surely = first.surely.min(occurrence.order);
                    }
                }
            }
        }
        first_bindings
    }

    /// A module and a class body look a name up as they run: until it is bound, it is the outer one.
    fn follow_execution(&mut self, read: &mut Occurrence, first: FirstBinding) {
        if first.surely < read.order {
            return;
        }
        let is_early = read.order <= first.perhaps;
        if read.scope == ScopeId::MODULE || !is_early || read.role == Role::Update {
            read.may_fall_through = read.setting == Setting::Code;
            return;
        }
        let outer = self.table.get(&(ScopeId::MODULE, read.name)).copied();
        // An annotation may name what the class defines further down.
        let looks_ahead = read.setting != Setting::Code
            && outer.is_none()
            && !crate::python::stdlib::is_builtin(&self.names[read.name.0 as usize]);
        if !looks_ahead {
            read.symbol = outer.unwrap_or_else(|| self.add_symbol(ScopeId::MODULE, read.name));
        }
    }

    /// A walrus binds outside the comprehensions that hold it.
    fn binding_scope(&self, occurrence: &Occurrence) -> ScopeId {
        if occurrence.role != Role::Bind(Binder::Walrus) {
            return occurrence.scope;
        }
        let mut outer = self.ancestors(occurrence.scope);
        outer.find(|&scope| !self.scope(scope).kind.is_comprehension()).unwrap_or(ScopeId::MODULE)
    }

    pub(super) fn find(&self, start: ScopeId, name: NameId) -> Option<SymbolId> {
        // Only a class's own body sees its names, and the type parameter lists that stand in it.
        let mut sees_class = true;
        for scope in self.ancestors(start) {
            let kind = self.scope(scope).kind;
            if (sees_class || kind != ScopeKind::Class)
                && let Some(&symbol) = self.table.get(&(scope, name))
            {
                return Some(symbol);
            }
            sees_class &= kind == ScopeKind::TypeParameters;
        }
        None
    }

    fn add_symbol(&mut self, scope: ScopeId, name: NameId) -> SymbolId {
        let id = SymbolId(self.symbols.len() as u32);
        self.symbols.push(Symbol { scope, name, occurrences: 0..0, bindings: 0..0 });
        self.table.insert((scope, name), id);
        id
    }

    fn group_by_symbol(&mut self) {
        for occurrence in &self.occurrences {
            self.symbols[occurrence.symbol.0 as usize].occurrences.end += 1;
        }
        let mut start = 0;
        for symbol in &mut self.symbols {
            let count = symbol.occurrences.end;
            symbol.occurrences = start..start;
            start += count;
        }
        self.by_symbol = vec![0; self.occurrences.len()];
        for (index, occurrence) in self.occurrences.iter().enumerate() {
            let slots = &mut self.symbols[occurrence.symbol.0 as usize].occurrences;
            self.by_symbol[slots.end as usize] = index as u32;
            slots.end += 1;
        }
        self.bindings.clear();
        for Symbol { occurrences, bindings, .. } in &mut self.symbols {
            let own = self.by_symbol[occurrences.start as usize..occurrences.end as usize].iter();
            let start = self.bindings.len() as u32;
            self.bindings.extend(own.filter(|&&index| self.occurrences[index as usize].role.binds()));
            *bindings = start..self.bindings.len() as u32;
        }
    }
}
