//! A declared name, and the spaces in which a name can live.

use oxc_ast::AstKind;
use oxc_semantic::{ScopeId, SymbolFlags, SymbolId};

use super::{Declaration, Declared, Import, Occurrence, Role, TOP};
use crate::report::Place;
use crate::typescript::Module;

/// A set of the three kinds of meaning. One name can have a different declaration for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Space(u8);

/// What one scope of one file declares or imports under one name, in any [`Space`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol<'p> {
    pub(crate) module: &'p Module,
    pub(crate) id: SymbolId,
}

impl Space {
    pub(crate) const NONE: Self = Self(0);
    pub(crate) const VALUE: Self = Self(1);
    pub(crate) const TYPE: Self = Self(2);
    /// What stands before a dot in a type.
    pub(crate) const NAMESPACE: Self = Self(4);
    pub(crate) const ALL: Self = Self(7);

    pub(crate) fn of(flags: SymbolFlags) -> Self {
        if flags.is_import() {
            return Self::ALL;
        }
        let has = |kinds, space| if flags.intersects(kinds) { space } else { Self::NONE };
        has(SymbolFlags::Value | SymbolFlags::CatchVariable, Self::VALUE)
            | has(SymbolFlags::Type, Self::TYPE)
            | has(SymbolFlags::Namespace, Self::NAMESPACE)
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(crate) fn each(self) -> impl Iterator<Item = Self> {
        [Self::VALUE, Self::TYPE, Self::NAMESPACE].into_iter().filter(move |it| it.meets(self))
    }
}

impl std::ops::BitOr for Space {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::ops::BitAnd for Space {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl<'p> Symbol<'p> {
    pub(crate) fn declared(self) -> &'p Declared {
        self.module.scopes.declared(self.id)
    }

    pub(crate) fn name(self) -> &'p str {
        &self.declared().name
    }

    pub(crate) fn scope(self) -> ScopeId {
        self.declared().scope
    }

    pub(crate) fn is_top_level(self) -> bool {
        self.scope() == TOP
    }

    /// Those of all its declarations together.
    pub(crate) fn flags(self) -> SymbolFlags {
        self.declared().declarations.iter().fold(SymbolFlags::None, |flags, it| flags | it.flags)
    }

    pub(crate) fn declarations(self, space: Space) -> impl Iterator<Item = &'p Declaration> {
        self.declared().declarations.iter().filter(move |it| it.space().meets(space))
    }

    /// The nodes of [`Self::declarations`].
    pub(crate) fn nodes(self, space: Space) -> impl Iterator<Item = AstKind<'p>> {
        self.declarations(space).map(move |it| self.module.node(it.node))
    }

    /// In its own file, declarations included.
    pub(crate) fn occurrences(self) -> impl Iterator<Item = &'p Occurrence> {
        self.module.scopes.occurrences.iter().filter(move |it| it.symbol == Some(self.id))
    }

    pub(crate) fn is_reassigned(self) -> bool {
        self.occurrences().any(|it| it.role == Role::Write)
    }

    /// The `import`, or the `require`, that binds it.
    pub(crate) fn import(self) -> Option<&'p Import> {
        self.module.scopes.links.import_of(self.id)
    }

    /// The name in its first declaration.
    pub(crate) fn place(self) -> Place {
        self.module.place(self.declared().declarations.first().map(|it| it.name).unwrap_or_default())
    }
}
