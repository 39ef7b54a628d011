//! Which declaration a name finds from a place.

use oxc_semantic::{ScopeId, SymbolId};

use super::{Declaration, ScopeKind, Scopes, Space};
use crate::text::TextSize;

impl Scopes {
    /// What `name` would mean at `at`.
    pub(crate) fn lookup_at(&self, at: TextSize, name: &str, space: Space) -> Option<SymbolId> {
        self.lookup(self.scope_at(at), at, name, space)
    }

    /// What `name` means at `at`, which lies in `scope`.
    pub(crate) fn lookup(&self, scope: ScopeId, at: TextSize, name: &str, space: Space) -> Option<SymbolId> {
        self.lookup_among(self.named(name), scope, at, space)
    }

    /// `named` are all the symbols of one name.
    pub(super) fn lookup_among(
        &self,
        named: &[SymbolId],
        scope: ScopeId,
        at: TextSize,
        space: Space,
    ) -> Option<SymbolId> {
        let name = &self.declared(*named.first()?).name;
        self.outward(scope).find_map(|scope| {
            let is_visible = |it: &Declaration| it.space().meets(space) && self.is_visible(it, scope, at);
            let own = self.among(named, scope).iter().copied();
            // A parameter hides the name of its own function expression, which was declared first.
            own.rev().find(|&it| self.declared(it).declarations.iter().any(is_visible)).or_else(|| {
                let ScopeKind::Members(owner) = self.scope(scope).kind else { return None };
                self.members(owner, name).into_iter().find(|&it| self.declared(it).space().meets(space))
            })
        })
    }

    /// Whether a name at `at`, which lies in `scope`, has the symbol in sight unless another hides it.
    pub(crate) fn sees(&self, scope: ScopeId, at: TextSize, symbol: SymbolId) -> bool {
        let declared = self.declared(symbol);
        self.outward(scope).any(|it| it == declared.scope)
            && declared.declarations.iter().any(|it| self.is_visible(it, declared.scope, at))
    }

    /// What `scope` itself declares under `name`.
    pub(crate) fn binding(&self, scope: ScopeId, name: &str) -> Option<SymbolId> {
        self.among(self.named(name), scope).last().copied()
    }

    /// The symbols of this name in any scope.
    pub(crate) fn named(&self, name: &str) -> &[SymbolId] {
        let rest = &self.by_name[self.by_name.partition_point(|&it| *self.declared(it).name < *name)..];
        &rest[..rest.partition_point(|&it| *self.declared(it).name == *name)]
    }

    /// The blocks of a namespace or an enum in this file.
    pub(crate) fn blocks(&self, owner: SymbolId) -> Vec<ScopeId> {
        let owners = self.twins(owner);
        let owned =
            self.scopes().filter(|(_, it)| matches!(it.kind, ScopeKind::Members(it) if owners.contains(&it)));
        owned.map(|(id, _)| id).collect()
    }

    /// What the blocks of a namespace or an enum in this file export under `name`.
    pub(crate) fn members(&self, owner: SymbolId, name: &str) -> Vec<SymbolId> {
        let mut owners = None;
        let mut is_owned = |id: SymbolId| match self.scope(self.declared(id).scope).kind {
            ScopeKind::Members(it) if self.declared(id).is_exported() => {
                it == owner || owners.get_or_insert_with(|| self.twins(owner)).contains(&it)
            }
            _ => false,
        };
        self.named(name).iter().copied().filter(|&it| is_owned(it)).collect()
    }

    /// The symbol, and those in other blocks of its namespace that merge with it.
    pub(crate) fn twins(&self, symbol: SymbolId) -> Vec<SymbolId> {
        let declared = self.declared(symbol);
        match self.scope(declared.scope).kind {
            ScopeKind::Members(owner) if declared.is_exported() => self.members(owner, &declared.name),
            _ => vec![symbol],
        }
    }

    fn among<'a>(&self, named: &'a [SymbolId], scope: ScopeId) -> &'a [SymbolId] {
        let rest = &named[named.partition_point(|&it| self.declared(it).scope < scope)..];
        &rest[..rest.iter().take_while(|&&it| self.declared(it).scope == scope).count()]
    }

    /// A function's header does not see into its body, and `infer` declares for the first branch only.
    fn is_visible(&self, declaration: &Declaration, scope: ScopeId, at: TextSize) -> bool {
        let scope = self.scope(scope);
        match scope.kind {
            _ if at >= scope.body_start => true,
            ScopeKind::ConditionalType => declaration.range.contains(at),
            _ => declaration.name.start() < scope.body_start,
        }
    }
}
