//! Binds each identifier in one file to its variable, by Python's rules.
//!
//! Invariant: depends on the file's text alone and holds no node of the tree, so it outlives the tree.
//! Not here: imports stay symbolic (`modules` follows them), and attributes need `types`.

mod collect;
mod resolve;
mod swap;
mod type_strings;

use ruff_python_ast::name::Name;
use rustc_hash::FxHashMap;

use super::syntax::{Damage, Tree, names};
use crate::text::{Ranged, Source, TextRange, TextSize};

/// The modules whose functions and generics take types in strings.
pub(crate) const TYPING_MODULES: [&str; 3] = ["typing", "typing_extensions", "collections.abc"];

#[derive(Clone, Default)]
pub(crate) struct Scopes {
    scopes: Vec<Scope>,
    /// In source order.
    occurrences: Vec<Occurrence>,
    symbols: Vec<Symbol>,
    /// Indices of occurrences, grouped by symbol.
    by_symbol: Vec<u32>,
    /// The same for those that bind. A name may be read thousands of times, and each read asks for them.
    bindings: Vec<u32>,
    table: FxHashMap<(ScopeId, NameId), SymbolId>,
    names: Vec<Name>,
    name_ids: FxHashMap<Name, NameId>,
    pub(crate) imports: Vec<Import>,
    pub(crate) exports: Exports,
    /// The statements at the top of the file.
    pub(crate) statements: Vec<TextRange>,
    comments: Vec<TextRange>,
    /// The strings that are statements of their own.
    docstrings: Vec<TextRange>,
    /// From the end of an operand to the `.` or the `(` that applies to it, where the two do not touch.
    spreads: Vec<TextRange>,
    /// Each `if __name__ == "__main__":`.
    pub(crate) main_blocks: Vec<TextRange>,
    pub(crate) damage: Vec<Damage>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct ScopeId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SymbolId(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct NameId(u32);

#[derive(Clone, Debug)]
pub(crate) struct Scope {
    pub(crate) kind: ScopeKind,
    pub(crate) parent: Option<ScopeId>,
    /// The whole node that opens the scope, decorators included.
    pub(crate) range: TextRange,
    /// Where the name of a function or class stands.
    pub(crate) name: Option<TextRange>,
    /// The part of `range` whose code runs in this scope.
    pub(crate) body: TextRange,
    /// A comprehension's first iterable, which runs in the scope around it.
    outside: Option<TextRange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ScopeKind {
    Module,
    Class,
    Function,
    Lambda,
    /// A list, set or dictionary comprehension: it runs at once.
    Comprehension,
    /// A generator expression: it runs when it is consumed.
    Generator,
    TypeParameters,
}

/// One variable. A name that the file reads and never binds is a symbol of the module scope too.
#[derive(Clone, Debug)]
pub(crate) struct Symbol {
    pub(crate) scope: ScopeId,
    name: NameId,
    occurrences: std::ops::Range<u32>,
    bindings: std::ops::Range<u32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Occurrence {
    pub(crate) range: TextRange,
    /// Where it is written, which may be inside the scope of its symbol.
    pub(crate) scope: ScopeId,
    pub(crate) symbol: SymbolId,
    pub(crate) role: Role,
    pub(crate) setting: Setting,
    /// In a class body or at the top of the file: it may run before the name is bound there, and then
    /// it means a global or a builtin.
    pub(crate) may_fall_through: bool,
    name: NameId,
    /// Its rank in the order of evaluation.
    order: u32,
    /// Under an `if`, a loop, a `try` or a `match` of its own scope.
    pub(crate) conditional: bool,
    /// Under `if TYPE_CHECKING`.
    pub(crate) for_types_only: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Read,
    Bind(Binder),
    /// `x += 1`: a read, then a write.
    Update,
    Delete,
    /// In a `global` statement.
    Global,
    Nonlocal,
    /// A string in `__all__`.
    Export,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Binder {
    Parameter,
    Function,
    Class,
    /// An index into [`Scopes::imports`].
    Import(u32),
    Assignment,
    /// `x: int`, which makes the name local and gives it no value.
    Declaration,
    Walrus,
    Loop,
    With,
    Except,
    Pattern,
    TypeAlias,
    TypeParameter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Setting {
    Code,
    Annotation,
    /// Inside a string that holds a type.
    Quoted,
}

/// One name of an import statement.
#[derive(Clone, Debug)]
pub(crate) struct Import {
    pub(crate) statement: TextRange,
    /// The number of leading dots.
    pub(crate) level: u32,
    /// Dotted; empty in `from . import x`.
    pub(crate) module: Name,
    /// What `from` takes from the module, perhaps `*`.
    pub(crate) member: Option<Name>,
    /// The member, or the module of a plain `import`.
    pub(crate) imported: TextRange,
    /// What follows `as`.
    pub(crate) alias: Option<TextRange>,
    pub(crate) scope: ScopeId,
    /// Under `if TYPE_CHECKING`.
    pub(crate) for_types_only: bool,
}

/// What `__all__` says. Its entries are the occurrences with [`Role::Export`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Exports {
    #[default]
    Unlisted,
    Listed,
    /// It may hold more than its strings.
    Computed,
}

impl ScopeId {
    pub(crate) const MODULE: Self = Self(0);
}

impl ScopeKind {
    pub(crate) fn is_comprehension(self) -> bool {
        matches!(self, Self::Comprehension | Self::Generator)
    }
}

impl Role {
    pub(crate) fn binds(self) -> bool {
        matches!(self, Self::Bind(_) | Self::Update)
    }

    pub(crate) fn reads(self) -> bool {
        matches!(self, Self::Read | Self::Update)
    }
}

impl Ranged for Occurrence {
    fn range(&self) -> TextRange {
        self.range
    }
}

impl Import {
    pub(crate) fn is_star(&self) -> bool {
        self.member.as_deref() == Some("*")
    }
}

impl Scopes {
    pub(crate) fn build(source: &Source, tree: &Tree) -> Self {
        let mut scopes = collect::collect(source, tree);
        scopes.resolve();
        scopes
    }

    pub(crate) fn scope(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.0 as usize]
    }

    pub(crate) fn scopes(&self) -> impl DoubleEndedIterator<Item = (ScopeId, &Scope)> {
        self.scopes.iter().enumerate().map(|(index, scope)| (ScopeId(index as u32), scope))
    }

    /// `scope` and those around it, inside out.
    pub(crate) fn ancestors(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self.scope(scope).parent)
    }

    /// The scope in which the code at `range` runs.
    pub(crate) fn scope_at(&self, range: TextRange) -> ScopeId {
        let holds = |scope: &Scope| {
            scope.body.contains_range(range)
                && scope.range != range
                && !scope.outside.is_some_and(|outside| outside.contains_range(range))
        };
        let inner = self.scopes().skip(1).filter(|(_, scope)| holds(scope));
        inner.min_by_key(|(_, scope)| scope.body.len()).map_or(ScopeId::MODULE, |(id, _)| id)
    }

    /// The scope that a function, class, lambda or comprehension opens.
    pub(crate) fn scope_of(&self, node: impl Ranged) -> Option<ScopeId> {
        let opened = |scope: &Scope| scope.range == node.range() && scope.kind != ScopeKind::TypeParameters;
        self.scopes().skip(1).find(|(_, scope)| opened(scope)).map(|(id, _)| id)
    }

    /// The scope that holds the statement of the function or class that opens `scope`.
    pub(crate) fn holder(&self, scope: ScopeId) -> Option<ScopeId> {
        self.ancestors(scope).skip(1).find(|&outer| self.scope(outer).kind != ScopeKind::TypeParameters)
    }

    /// The innermost class at or around `scope`.
    pub(crate) fn class_around(&self, scope: ScopeId) -> Option<ScopeId> {
        self.ancestors(scope).find(|&outer| self.scope(outer).kind == ScopeKind::Class)
    }

    pub(crate) fn symbol(&self, id: SymbolId) -> &Symbol {
        &self.symbols[id.0 as usize]
    }

    pub(crate) fn symbols(&self) -> impl Iterator<Item = SymbolId> + use<> {
        (0..self.symbols.len() as u32).map(SymbolId)
    }

    /// The name as Python looks it up: normalized and mangled.
    pub(crate) fn name(&self, symbol: SymbolId) -> &str {
        &self.names[self.symbol(symbol).name.0 as usize]
    }

    /// The variable `name` of `scope` itself. In the module scope it may lack a binding.
    pub(crate) fn symbol_in(&self, scope: ScopeId, name: &str) -> Option<SymbolId> {
        let symbol = *self.table.get(&(scope, *self.name_ids.get(name)?))?;
        (self.symbol(symbol).scope == scope).then_some(symbol)
    }

    /// The variable `name` that `scope` itself binds.
    pub(crate) fn bound_in(&self, scope: ScopeId, name: &str) -> Option<SymbolId> {
        self.symbol_in(scope, name).filter(|&symbol| self.is_bound(symbol))
    }

    /// What `name` would mean if it were read in `scope`. `None` if the file has no such variable in sight.
    pub(crate) fn lookup(&self, source: &Source, scope: ScopeId, name: &str) -> Option<SymbolId> {
        self.find(scope, *self.name_ids.get(&*self.mangled(source, scope, name))?)
    }

    /// `name` as code in `scope` means it.
    pub(crate) fn mangled<'a>(
        &self,
        source: &Source,
        scope: ScopeId,
        name: &'a str,
    ) -> std::borrow::Cow<'a, str> {
        let owner = self.class_around(scope).and_then(|class| self.scope(class).name);
        names::mangled(name, owner.map(|range| &source[range]))
    }

    /// In source order.
    pub(crate) fn occurrences(&self) -> &[Occurrence] {
        &self.occurrences
    }

    pub(crate) fn occurrences_in(&self, range: TextRange) -> &[Occurrence] {
        let from = |at| self.occurrences.partition_point(|occurrence| occurrence.start() < at);
        &self.occurrences[from(range.start())..from(range.end())]
    }

    /// The occurrence that starts at `at`.
    pub(crate) fn occurrence_at(&self, at: TextSize) -> Option<&Occurrence> {
        self.occurrences.binary_search_by_key(&at, Ranged::start).ok().map(|index| &self.occurrences[index])
    }

    /// In source order.
    pub(crate) fn occurrences_of(
        &self,
        symbol: SymbolId,
    ) -> impl DoubleEndedIterator<Item = &Occurrence> + Clone {
        let range = &self.symbol(symbol).occurrences;
        let indices = &self.by_symbol[range.start as usize..range.end as usize];
        indices.iter().map(|&index| &self.occurrences[index as usize])
    }

    pub(crate) fn bindings(&self, symbol: SymbolId) -> impl DoubleEndedIterator<Item = &Occurrence> + Clone {
        let range = &self.symbol(symbol).bindings;
        let indices = &self.bindings[range.start as usize..range.end as usize];
        indices.iter().map(|&index| &self.occurrences[index as usize])
    }

    pub(crate) fn is_bound(&self, symbol: SymbolId) -> bool {
        self.bindings(symbol).next().is_some()
    }

    /// The import that `occurrence` is the bound name of.
    pub(crate) fn import_of(&self, occurrence: &Occurrence) -> Option<&Import> {
        match occurrence.role {
            Role::Bind(Binder::Import(index)) => self.imports.get(index as usize),
            _ => None,
        }
    }

    /// Where a `.` or a `(` that applies to the operand which ends at `end` stands, if there is one.
    pub(crate) fn trailer_of(&self, end: TextSize) -> TextSize {
        self.spreads.binary_search_by_key(&end, Ranged::start).map_or(end, |index| self.spreads[index].end())
    }

    pub(crate) fn is_comment(&self, range: TextRange) -> bool {
        let earlier =
            &self.comments[..self.comments.partition_point(|comment| comment.start() <= range.start())];
        !range.is_empty() && earlier.last().is_some_and(|comment| comment.contains_range(range))
    }

    pub(crate) fn is_in_docstring(&self, range: TextRange) -> bool {
        let earlier = &self.docstrings[..self.docstrings.partition_point(|it| it.start() <= range.start())];
        earlier.last().is_some_and(|docstring| docstring.contains_range(range))
    }

    pub(crate) fn comments_in(&self, range: TextRange) -> &[TextRange] {
        let from = |at| self.comments.partition_point(|comment| comment.start() < at);
        &self.comments[from(range.start())..from(range.end())]
    }

    pub(crate) fn damage_at(&self, range: TextRange) -> Option<&Damage> {
        self.damage.iter().find(|damage| damage.range.intersect(range).is_some())
    }

    /// `Cart.total` for the scope of that method; empty for the module.
    pub(crate) fn qualified_name(&self, source: &Source, scope: ScopeId) -> String {
        let named = |scope: ScopeId| self.scope(scope).name.map(|range| (range.start(), &source[range]));
        let mut parts: Vec<_> = self.ancestors(scope).filter_map(named).collect();
        parts.dedup();
        parts.iter().rev().map(|(_, name)| *name).collect::<Vec<_>>().join(".")
    }

    fn intern(&mut self, name: &str) -> NameId {
        if let Some(&id) = self.name_ids.get(name) {
            return id;
        }
        let (id, name) = (NameId(self.names.len() as u32), Name::new(name));
        self.names.push(name.clone());
        self.name_ids.insert(name, id);
        id
    }
}
