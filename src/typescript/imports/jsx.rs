//! The names that JSX uses without spelling them: `<a />` is a call of `React.createElement`, or of another factory.

use oxc_ast::AstKind;

use crate::text::TextRange;
use crate::typescript::syntax::Spanned;
use crate::typescript::{Module, Program, Symbol};

impl Program {
    /// The variables that the module's JSX needs in scope. The automatic runtime needs none.
    pub(crate) fn jsx_factories(&self, module: &Module) -> Vec<String> {
        if matches!(module.path().extension(), "ts" | "mts" | "cts") {
            return Vec::new();
        }
        let (config, text) = (self.config(module), module.source.text());
        let pragma = |name: &str| {
            let mut comments = text.contains(name).then(|| module.comments()).into_iter().flatten();
            comments.find_map(|it| module.text(it.span).split_once(name)?.1.split_whitespace().next())
        };
        let has_fragment = || module.nodes().iter().any(|it| matches!(it.kind(), AstKind::JSXFragment(_)));
        if config.text("jsx").is_some_and(|it| it.starts_with("react-jsx")) && pragma("@jsx ").is_none() {
            return Vec::new();
        }
        let element = pragma("@jsx ")
            .or(config.text("jsxFactory"))
            .or(config.text("reactNamespace"))
            .unwrap_or("React");
        let fragment = pragma("@jsxFrag ").or(config.text("jsxFragmentFactory")).filter(|_| has_fragment());
        let roots = [element].into_iter().chain(fragment).filter_map(|it| it.split(['.', '*']).next());
        roots.map(str::to_owned).collect()
    }

    /// Whether JSX outside `gone` needs the symbol.
    pub(crate) fn is_used_by_jsx(&self, symbol: Symbol<'_>, gone: &[TextRange]) -> bool {
        self.jsx_using(symbol).any(|it| !gone.iter().any(|gone| gone.contains_range(it)))
    }

    /// The elements and fragments that are compiled to calls of the symbol.
    pub(crate) fn jsx_using(&self, symbol: Symbol<'_>) -> impl Iterator<Item = TextRange> {
        let is_factory = self.jsx_factories(symbol.module).iter().any(|it| it == symbol.name());
        let scope = symbol.module.scopes.scope(symbol.scope()).range;
        is_factory
            .then(|| symbol.module.jsx())
            .into_iter()
            .flatten()
            .filter(move |it| scope.contains_range(*it))
    }
}

impl Module {
    /// The comments that say how its JSX is compiled.
    pub(crate) fn jsx_pragmas(&self) -> impl Iterator<Item = TextRange> {
        let first = self.ast().body.first().map(Spanned::start);
        let leading = self
            .comments()
            .iter()
            .map(|it| it.span.range())
            .take_while(move |it| first.is_none_or(|first| it.end() <= first));
        leading.filter(|it| self.text(*it).contains("@jsx"))
    }

    /// The elements and fragments.
    pub(crate) fn jsx(&self) -> impl Iterator<Item = TextRange> {
        let nodes = self.nodes().iter().map(|it| it.kind());
        nodes.filter(|it| matches!(it, AstKind::JSXElement(_) | AstKind::JSXFragment(_))).map(Spanned::range)
    }
}
