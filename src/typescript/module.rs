//! One TypeScript or JavaScript file with its scopes, and its tree once that is asked for.

use std::sync::{Arc, OnceLock};

use oxc_ast::ast::{self, BindingIdentifier, IdentifierReference};
use oxc_ast::{AstKind, Comment};
use oxc_semantic::{AstNodes, NodeId, Scoping, Semantic, SymbolId};

use super::Symbol;
use super::scopes::{Occurrence, Scopes};
use super::syntax::names::name_ranges;
use super::syntax::{Spanned, Tree};
use crate::analysis::{Analysed, known_by_address};
use crate::report::Place;
use crate::text::{FilePath, Snippet, Source, TextRange};

pub(crate) struct Module {
    pub(crate) source: Arc<Source>,
    pub(crate) scopes: Arc<Scopes>,
    /// Whether it has the scopes of its former self, in which only the swapped words can mean something else.
    pub(crate) is_respelled: bool,
    tree: OnceLock<Tree>,
}

impl Module {
    /// This file once `swaps` have made `source` of it, if that can be told without parsing.
    pub(super) fn with_swaps(&self, source: &Arc<Source>, swaps: &[(TextRange, TextRange)]) -> Option<Self> {
        let scopes = Arc::new(self.scopes.with_swaps(&self.source, source, swaps)?);
        Some(Self { source: source.clone(), scopes, is_respelled: true, tree: OnceLock::new() })
    }

    pub(crate) fn path(&self) -> &FilePath {
        &self.source.path
    }

    pub(crate) fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| {
            let mut tree = Tree::parse(&self.source);
            self.scopes.correct(&mut tree);
            tree
        })
    }

    /// Its references are bound as in [`Self::scopes`].
    pub(crate) fn semantic(&self) -> &Semantic<'_> {
        self.tree().semantic()
    }

    pub(crate) fn ast(&self) -> &ast::Program<'_> {
        self.tree().code()
    }

    pub(crate) fn nodes(&self) -> &AstNodes<'_> {
        self.semantic().nodes()
    }

    pub(crate) fn scoping(&self) -> &Scoping {
        self.semantic().scoping()
    }

    pub(crate) fn comments(&self) -> &[Comment] {
        self.semantic().comments()
    }

    pub(crate) fn node(&self, id: NodeId) -> AstKind<'_> {
        self.nodes().kind(id)
    }

    /// The program is its own parent.
    pub(crate) fn parent(&self, id: NodeId) -> AstKind<'_> {
        self.nodes().parent_kind(id)
    }

    /// From the parent up to the program.
    pub(crate) fn ancestors(&self, id: NodeId) -> impl Iterator<Item = AstKind<'_>> + Clone {
        self.nodes().ancestor_kinds(id)
    }

    pub(crate) fn symbol(&self, id: SymbolId) -> Symbol<'_> {
        Symbol { module: self, id }
    }

    /// `None` if this file does not declare or import the name.
    pub(crate) fn symbol_of(&self, name: &IdentifierReference<'_>) -> Option<Symbol<'_>> {
        Some(self.symbol(self.scoping().get_reference(name.reference_id.get()?).symbol_id()?))
    }

    pub(crate) fn declared_by(&self, name: &BindingIdentifier<'_>) -> Option<Symbol<'_>> {
        Some(self.symbol(name.symbol_id.get()?))
    }

    /// The occurrences that are one of `names`, or have one among their members, in order. It goes by the text, and so
    /// costs far less than a look at each.
    pub(crate) fn occurrences_spelling(&self, names: &[&str]) -> Vec<&Occurrence> {
        let hits = names.iter().flat_map(|it| name_ranges(self.source.text(), it));
        let mut found: Vec<_> = hits.filter_map(|it| self.scopes.occurrence_reaching(it)).collect();
        found.sort_by_key(|it| it.range.start());
        found.dedup_by_key(|it| it.range);
        found
    }

    pub(crate) fn text(&self, node: impl Spanned) -> &str {
        &self.source[node.range()]
    }

    pub(crate) fn place(&self, node: impl Spanned) -> Place {
        Place::new(&self.source, node.range())
    }

    /// `.d.ts` and its kin.
    pub(crate) fn is_declaration_file(&self) -> bool {
        super::syntax::is_declaration_file(self.path())
    }

    pub(crate) fn is_javascript(&self) -> bool {
        matches!(self.source.ending(), "js" | "jsx" | "mjs" | "cjs")
    }

    /// The code of `node`, to be put elsewhere.
    pub(crate) fn copy(&self, node: impl Spanned) -> Snippet {
        let range = node.range();
        Snippet::copy(&self.source, range, self.tree().verbatim_in(range))
    }

    /// The code of `node` with some disjoint parts of it replaced.
    pub(crate) fn copy_with(
        &self,
        node: impl Spanned,
        mut replacements: Vec<(TextRange, Snippet)>,
    ) -> Snippet {
        // The JSDoc before a node belongs to it in the tree, but is not copied with it.
        replacements.retain(|it| !self.scopes.has_jsdoc || it.0.start() >= node.start());
        Snippet::spliced(node.range(), replacements, |range| self.copy(range))
    }
}

impl Analysed for Module {
    fn parse(source: Arc<Source>) -> Self {
        let mut tree = Tree::parse(&source);
        let scopes = Scopes::build(&source, &tree);
        scopes.correct(&mut tree);
        Self { scopes: Arc::new(scopes), is_respelled: false, tree: tree.into(), source }
    }

    fn source(&self) -> &Arc<Source> {
        &self.source
    }

    fn has_tree(&self) -> bool {
        self.tree.get().is_some()
    }

    fn shed_tree(&self) -> Self {
        Self { source: self.source.clone(), scopes: self.scopes.clone(), tree: OnceLock::new(), ..*self }
    }
}

known_by_address!(Module);
