//! One Python file with its scopes, and its tree once that is asked for.

use std::sync::{Arc, OnceLock};

use super::scopes::Scopes;
use super::syntax::Tree;
use super::syntax::nodes;
use crate::analysis::{Analysed, known_by_address};
use crate::report::Place;
use crate::text::{FilePath, Ranged, Snippet, Source, TextRange};
use ruff_python_ast::Expr;
use ruff_python_ast::helpers::map_callable;

pub(crate) struct Module {
    pub(crate) source: Arc<Source>,
    pub(crate) scopes: Arc<Scopes>,
    tree: OnceLock<Tree>,
}

impl Module {
    pub(crate) fn parse(source: Arc<Source>) -> Self {
        let tree = Tree::parse(&source);
        Self { scopes: Arc::new(Scopes::build(&source, &tree)), tree: tree.into(), source }
    }

    pub(super) fn without_tree(source: Arc<Source>, scopes: Arc<Scopes>) -> Self {
        Self { source, scopes, tree: OnceLock::new() }
    }

    pub(crate) fn has_tree(&self) -> bool {
        self.tree.get().is_some()
    }

    pub(crate) fn path(&self) -> &FilePath {
        &self.source.path
    }

    pub(crate) fn tree(&self) -> &Tree {
        self.tree.get_or_init(|| Tree::parse(&self.source))
    }

    pub(crate) fn text(&self, node: impl Ranged) -> &str {
        &self.source[node.range()]
    }

    pub(crate) fn place(&self, node: impl Ranged) -> Place {
        Place::new(&self.source, node)
    }

    /// The last name of `callee`; for an alias that this file gives, by an import or an assignment, that of the original.
    pub(crate) fn original_name<'a>(&'a self, mut callee: &'a Expr) -> Option<&'a str> {
        let mut passed = Vec::new();
        while let Some(name) = callee.as_name_expr().and_then(|name| self.scopes.occurrence_at(name.start()))
            && let [binding] = self.scopes.bindings(name.symbol).collect::<Vec<_>>()[..]
            && !passed.contains(&name.symbol)
        {
            passed.push(name.symbol);
            if let Some(import) = self.scopes.import_of(binding) {
                return import.member.as_deref();
            }
            match nodes::assigned_value(&self.tree().path_to(binding.range)).map(map_callable) {
                Some(original @ (Expr::Name(_) | Expr::Attribute(_))) => callee = original,
                _ => break,
            }
        }
        nodes::last_name(callee)
    }

    pub(crate) fn is_stub(&self) -> bool {
        self.path().extension() == "pyi"
    }

    /// The code of `node`, to be put elsewhere.
    pub(crate) fn copy(&self, node: impl Ranged) -> Snippet {
        Snippet::copy(&self.source, node.range(), &self.tree().string_parts(node.range()))
    }

    /// The code of `node` with some disjoint parts of it replaced.
    pub(crate) fn copy_with(&self, node: impl Ranged, replacements: Vec<(TextRange, Snippet)>) -> Snippet {
        Snippet::spliced(node.range(), replacements, |range| self.copy(range))
    }
}

impl Analysed for Module {
    fn parse(source: Arc<Source>) -> Self {
        Self::parse(source)
    }

    fn source(&self) -> &Arc<Source> {
        &self.source
    }

    fn has_tree(&self) -> bool {
        self.has_tree()
    }

    fn shed_tree(&self) -> Self {
        Self::without_tree(self.source.clone(), self.scopes.clone())
    }
}

known_by_address!(Module);
