//! Where the names in JSDoc types are bound otherwise than those in TypeScript's.

use oxc_ast::ast::Statement;
use oxc_semantic::{ScopeId, Semantic, SymbolId};

use super::{Scopes, Space};
use crate::text::TextSize;
use crate::typescript::stdlib;
use crate::typescript::syntax::{Spanned, jsdoc};

impl Scopes {
    /// A typedef at the top is exported. Any other belongs to the block around its comment, and not to the one that
    /// holds it in the tree.
    pub(super) fn place_typedefs(&mut self, semantic: &Semantic<'_>) {
        for statement in jsdoc::split_body(semantic.nodes().program()).1 {
            match statement {
                Statement::TSTypeAliasDeclaration(alias) if let Some(symbol) = alias.id.symbol_id.get() => {
                    let declarations = self.symbols[symbol.index()].declarations.iter_mut();
                    declarations.filter(|it| it.node == alias.node_id()).for_each(|it| it.is_exported = true);
                }
                Statement::BlockStatement(block) => {
                    let (own, home) = (block.scope_id(), self.scope_at(statement.start()));
                    self.scopes[own.index()].parent = Some(home);
                    self.symbols.iter_mut().filter(|it| it.scope == own).for_each(|it| it.scope = home);
                }
                _ => {}
            }
        }
    }

    /// A name that no type has may mean a value: a constructor function, an `@enum`, or what `require` gave.
    pub(super) fn value_as_type(
        &self,
        semantic: &Semantic<'_>,
        named: &[SymbolId],
        scope: ScopeId,
        at: TextSize,
        space: Space,
    ) -> (Option<SymbolId>, Space) {
        let Some(symbol) = self.lookup_among(named, scope, at, Space::VALUE) else { return (None, space) };
        let declared = self.declared(symbol);
        let declarators = declared.declarations.iter().map(|it| semantic.nodes().kind(it.node));
        let mut values = declarators.filter_map(|it| it.as_variable_declarator()?.init.as_ref());
        match values.any(|it| it.get_inner_expression().is_require_call()) {
            true => (Some(symbol), space),
            false if stdlib::has_type(&declared.name) => (None, space),
            false => (Some(symbol), Space::VALUE),
        }
    }
}
