//! Binds each name in one file to its declaration, and lists what the file imports and exports.
//!
//! Invariant: depends on the file's text alone and holds no node, so it outlasts the tree. Its ids are those of
//! the tree. Not here: imports stay symbolic, and `modules` follows them across files.

mod collect;
mod jsdoc;
mod links;
mod lookup;
mod requests;
mod swap;
mod symbol;

use compact_str::CompactString;
use oxc_semantic::{NodeId, Reference, ReferenceId, ScopeId, SymbolFlags, SymbolId};
use smallvec::SmallVec;

pub(crate) use links::{Export, Exported, Import, Imported, Links, WHOLE_MODULE};
pub(crate) use requests::{Request, RequestKind, reference_directive};
pub(crate) use symbol::{Space, Symbol};

use super::syntax::{Fault, Tree};
use crate::analysis::Damage;
use crate::analysis::outline::Outline;
use crate::text::{TextRange, TextSize};

pub(crate) const TOP: ScopeId = ScopeId::new(0);

#[derive(Clone, Default)]
pub(crate) struct Scopes {
    scopes: Vec<Scope>,
    symbols: Vec<Declared>,
    /// Sorted by name, then by scope.
    by_name: Vec<SymbolId>,
    /// Every declaration and every use of a variable, type or namespace, in order.
    pub(crate) occurrences: Vec<Occurrence>,
    member_names: Vec<TextRange>,
    /// The indices of the occurrences that have others before their last member, as `a` has in `(a as B).c`.
    straddling: Vec<u32>,
    /// The comments that start with `/**`.
    documentation: Vec<TextRange>,
    /// Whether types in them are nodes of the tree, as they are in JavaScript.
    pub(crate) has_jsdoc: bool,
    pub(crate) links: Links,
    pub(crate) outline: Outline,
    pub(crate) damage: Vec<Damage>,
    pub(crate) faults: Vec<Fault>,
    /// Where oxc binds a reference otherwise than TypeScript does.
    corrections: Vec<(ReferenceId, Option<SymbolId>)>,
}

#[derive(Clone)]
pub(crate) struct Scope {
    pub(crate) kind: ScopeKind,
    pub(crate) parent: Option<ScopeId>,
    pub(crate) range: TextRange,
    pub(crate) node: NodeId,
    /// Where a function's body or a conditional type's first branch starts.
    body_start: TextSize,
    /// Whether a direct `eval` or a `with` can reach its names.
    pub(crate) is_dynamic: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum ScopeKind {
    Module,
    Function,
    Class,
    /// One block of a namespace or of an enum.
    Members(SymbolId),
    /// `declare module "name"`.
    AmbientModule(Box<str>),
    /// `declare global`.
    Global,
    ConditionalType,
    Block,
}

/// All that one scope declares under one name. A type and a value share an entry.
#[derive(Clone)]
pub(crate) struct Declared {
    pub(crate) name: CompactString,
    pub(crate) scope: ScopeId,
    pub(crate) declarations: SmallVec<[Declaration; 1]>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Declaration {
    pub(crate) name: TextRange,
    /// The declarator, parameter, function, class, import specifier and so on.
    pub(crate) node: NodeId,
    pub(crate) range: TextRange,
    pub(crate) flags: SymbolFlags,
    /// By its own `export`, or as all in an ambient block are. Not by `export { name }`.
    pub(crate) is_exported: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Occurrence {
    pub(crate) range: TextRange,
    pub(crate) node: NodeId,
    pub(crate) scope: ScopeId,
    /// `None` if this file neither declares nor imports it.
    pub(crate) symbol: Option<SymbolId>,
    pub(crate) space: Space,
    pub(crate) role: Role,
    pub(crate) form: Form,
    members: std::ops::Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Declaration,
    Read,
    /// Perhaps a read too.
    Write,
    /// In a type, which the compiler erases.
    Erased,
}

/// What else a name says, where it stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Plain,
    /// `{ name }` in an object or a pattern: it is the key too.
    Shorthand,
    /// `import { name }`.
    ImportShorthand,
    /// `export { name }`.
    ExportShorthand,
    /// `<Name>`, where the first letter counts.
    Tag,
}

impl Scopes {
    pub(crate) fn scope(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.index()]
    }

    pub(crate) fn scopes(&self) -> impl Iterator<Item = (ScopeId, &Scope)> {
        self.scopes.iter().enumerate().map(|(index, scope)| (ScopeId::from_usize(index), scope))
    }

    /// The scope itself, then those around it.
    pub(crate) fn outward(&self, id: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(id), |&it| self.scope(it).parent)
    }

    /// The innermost scope in which a name at `at` would be looked up.
    pub(crate) fn scope_at(&self, at: TextSize) -> ScopeId {
        let around = self.scopes().filter(|(_, it)| it.range.start() < at && at < it.range.end());
        around.last().map_or(TOP, |(id, _)| id)
    }

    pub(crate) fn declared(&self, id: SymbolId) -> &Declared {
        &self.symbols[id.index()]
    }

    pub(crate) fn symbols(&self) -> impl Iterator<Item = (SymbolId, &Declared)> {
        self.symbols.iter().enumerate().map(|(index, it)| (SymbolId::from_usize(index), it))
    }

    /// The occurrence that holds `at`, or ends there.
    pub(crate) fn occurrence_at(&self, at: TextSize) -> Option<&Occurrence> {
        let before = &self.occurrences[..self.occurrences.partition_point(|it| it.range.start() <= at)];
        before.last().filter(|it| at <= it.range.end())
    }

    pub(crate) fn occurrences_in(&self, range: TextRange) -> &[Occurrence] {
        let rest =
            &self.occurrences[self.occurrences.partition_point(|it| it.range.start() < range.start())..];
        &rest[..rest.partition_point(|it| it.range.end() <= range.end())]
    }

    /// The names that follow an occurrence as members: `b` and `c` in `a.b["c"]`.
    pub(crate) fn members_after(&self, occurrence: &Occurrence) -> &[TextRange] {
        &self.member_names[occurrence.members.start as usize..occurrence.members.end as usize]
    }

    /// The occurrence that is at `name`, or has it among its members.
    pub(crate) fn occurrence_reaching(&self, name: TextRange) -> Option<&Occurrence> {
        self.occurrences_up_to(name.start())
            .find(|it| it.range == name || self.members_after(it).contains(&name))
    }

    /// The only ones that can start at `at`, or have a member there.
    pub(crate) fn occurrences_up_to(&self, at: TextSize) -> impl Iterator<Item = &Occurrence> {
        let last = self.occurrences[..self.occurrences.partition_point(|it| it.range.start() <= at)].last();
        last.into_iter().chain(self.straddling.iter().map(|&it| &self.occurrences[it as usize]))
    }

    /// The documentation comment that holds `at`.
    pub(crate) fn documentation_at(&self, at: TextSize) -> Option<TextRange> {
        self.documentation
            .get(self.documentation.partition_point(|it| it.end() <= at))
            .copied()
            .filter(|it| it.contains(at))
    }

    pub(crate) fn damage_at(&self, range: TextRange) -> Option<&Damage> {
        self.damage.iter().find(|it| it.range.intersect(range).is_some())
    }

    /// What `by_name` is sorted by.
    fn order_of(&self, id: SymbolId) -> (&str, ScopeId, SymbolId) {
        (self.declared(id).name.as_str(), self.declared(id).scope, id)
    }

    /// Makes the tree's own bindings agree with these.
    pub(super) fn correct(&self, tree: &mut Tree) {
        tree.with_scoping(|scoping| {
            for &(id, symbol) in &self.corrections {
                let old = scoping.get_reference(id);
                let (former, mut new) =
                    (old.symbol_id(), Reference::new(old.node_id(), old.scope_id(), old.flags()));
                former.into_iter().for_each(|it| scoping.delete_resolved_reference(it, id));
                if let Some(symbol) = symbol {
                    new.set_symbol_id(symbol);
                    scoping.add_resolved_reference(symbol, id);
                }
                *scoping.get_reference_mut(id) = new;
            }
        });
    }
}

impl Declared {
    pub(crate) fn space(&self) -> Space {
        self.declarations.iter().fold(Space::NONE, |space, it| space | it.space())
    }

    pub(crate) fn is_exported(&self) -> bool {
        self.declarations.iter().any(|it| it.is_exported)
    }
}

impl Declaration {
    pub(crate) fn space(&self) -> Space {
        Space::of(self.flags)
    }

    pub(crate) fn is_import(&self) -> bool {
        self.flags.is_import()
    }
}
