//! What a file imports and exports, as it spells it: in ECMAScript's way or in CommonJS's.

use oxc_ast::AstKind;
use oxc_ast::ast::{
    AssignmentExpression, AssignmentTarget, BindingIdentifier, BindingPattern, ExportDefaultDeclarationKind,
    Expression, ImportDeclaration, ImportDeclarationSpecifier, ModuleExportName, ObjectPropertyKind,
    PropertyKey,
};
use oxc_semantic::{NodeId, ScopeId, Semantic, SymbolId};

use super::{Request, RequestKind, Scopes, Space, TOP};
use crate::text::{Source, TextRange};
use crate::typescript::syntax::{Spanned, nodes};

/// The name under which `export =` and `module.exports =` are listed.
pub(crate) const WHOLE_MODULE: &str = "export=";

#[derive(Clone, Default)]
pub(crate) struct Links {
    pub(crate) requests: Vec<Request>,
    /// Sorted by symbol.
    pub(crate) imports: Vec<Import>,
    /// Of the file, and of the namespaces and ambient modules in it. Sorted by name.
    pub(crate) exports: Vec<Export>,
    pub(crate) stars: Vec<Star>,
    /// Whether it has an `import` or `export` statement of its own.
    pub(crate) is_ecmascript: bool,
    /// Whether it requires a module, or assigns to `exports`.
    pub(crate) is_commonjs: bool,
}

/// A name that an import binds, or a variable that holds what `require` or `await import` gave and nothing else.
#[derive(Clone, Debug)]
pub(crate) struct Import {
    pub(crate) symbol: SymbolId,
    pub(crate) local: TextRange,
    /// An index into the requests.
    pub(crate) request: usize,
    pub(crate) imported: Imported,
    pub(crate) is_type_only: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Imported {
    /// With where it is spelled. A default import is `default`, and is not spelled.
    Name(Box<str>, Option<TextRange>),
    Namespace,
}

#[derive(Clone, Debug)]
pub(crate) struct Export {
    pub(crate) name: Box<str>,
    /// Where the name is spelled; for a default export, the statement.
    pub(crate) range: TextRange,
    pub(crate) scope: ScopeId,
    pub(crate) target: Exported,
    /// The specifier, statement or assignment that exports it.
    pub(crate) node: NodeId,
    pub(crate) is_type_only: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Exported {
    /// `export const name`: these spaces of the symbol.
    Declared(SymbolId, Space),
    /// `export { local }`, `export default local`, with where `local` stands.
    Local(SymbolId, TextRange),
    /// `export { name } from`, with the index of the request.
    From(usize, Box<str>, TextRange),
    /// `export * as name from`.
    Namespace(usize),
    /// An expression, or a function or class without a name.
    Value(NodeId),
}

/// `export * from`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Star {
    pub(crate) request: usize,
    pub(crate) scope: ScopeId,
}

struct Collector<'a> {
    links: Links,
    semantic: &'a Semantic<'a>,
    scopes: &'a Scopes,
    /// Of the node at hand.
    scope: ScopeId,
    node: NodeId,
}

impl Links {
    pub(crate) fn import_of(&self, symbol: SymbolId) -> Option<&Import> {
        Some(&self.imports[self.imports.binary_search_by_key(&symbol, |it| it.symbol).ok()?])
    }

    pub(crate) fn exports_named(&self, name: &str) -> &[Export] {
        let rest = &self.exports[self.exports.partition_point(|it| *it.name < *name)..];
        &rest[..rest.partition_point(|it| *it.name == *name)]
    }

    /// The exports of the file itself that hand out `symbol`.
    pub(crate) fn exports_of(&self, symbol: SymbolId) -> impl Iterator<Item = &Export> {
        self.exports.iter().filter(move |it| it.scope == TOP && it.symbol() == Some(symbol))
    }

    pub(super) fn collect<'a>(source: &Source, semantic: &'a Semantic<'a>, scopes: &'a Scopes) -> Self {
        let mut collector =
            Collector { links: Self::default(), semantic, scopes, scope: TOP, node: NodeId::ROOT };
        for node in semantic.nodes().iter() {
            (collector.scope, collector.node) = (node.scope_id(), node.id());
            collector.visit(node.kind());
        }
        let mut links = collector.links;
        for (id, declared) in scopes.symbols() {
            let mut exported = declared.declarations.iter().filter(|it| it.is_exported).peekable();
            let Some((range, node)) = exported.peek().map(|it| (it.name, it.node)) else { continue };
            let target = Exported::Declared(id, exported.fold(Space::NONE, |space, it| space | it.space()));
            let (name, scope) = (declared.name.as_str().into(), declared.scope);
            let is_type_only = scopes.documentation_at(range.start()).is_some()
                && declared.declarations.iter().all(|it| !it.is_exported || it.flags.is_type_alias());
            links.exports.push(Export { name, range, scope, target, node, is_type_only });
        }
        let mut mentions = Request::in_comments(source, semantic);
        mentions
            .retain(|mention| !scopes.has_jsdoc || links.requests.iter().all(|it| it.range != mention.range));
        links.requests.extend(mentions);
        links.imports.sort_by_key(|it| it.symbol);
        links.exports.sort_by(|a, b| a.name.cmp(&b.name));
        links
    }
}

impl Import {
    /// Whether it binds the name that it imports, with one word for both.
    pub(crate) fn keeps_name(&self) -> bool {
        matches!(self.imported, Imported::Name(_, Some(range)) if range == self.local)
    }
}

impl Export {
    /// Whether it hands out a name as it is, with one word for both.
    pub(crate) fn keeps_name(&self) -> bool {
        match self.target {
            Exported::Declared(..) => true,
            Exported::Local(_, range) | Exported::From(_, _, range) => range == self.range,
            Exported::Namespace(_) | Exported::Value(_) => false,
        }
    }

    pub(crate) fn symbol(&self) -> Option<SymbolId> {
        match self.target {
            Exported::Declared(symbol, _) | Exported::Local(symbol, _) => Some(symbol),
            _ => None,
        }
    }
}

impl Collector<'_> {
    fn visit(&mut self, node: AstKind<'_>) {
        let request = self.links.requests.len();
        self.links.requests.extend(Request::of(node));
        self.links.is_ecmascript |= self.scope == TOP
            && node.is_module_declaration()
            && self.scopes.documentation_at(node.start()).is_none();
        match node {
            AstKind::ImportDeclaration(it) => self.add_imports(it, request),
            AstKind::TSExternalModuleReference(it) => {
                let parent = self.semantic.nodes().parent_kind(it.node_id());
                let Some(parent) = parent.as_ts_import_equals_declaration() else { return };
                self.links.is_ecmascript |= self.scope == TOP;
                self.add_import(&parent.id, request, Imported::Namespace, parent.import_kind.is_type());
            }
            AstKind::CallExpression(_) | AstKind::ImportExpression(_)
                if request < self.links.requests.len() =>
            {
                self.add_loaded(node.node_id(), request);
            }
            AstKind::ExportFromDeclaration(statement) => {
                for it in &statement.specifiers {
                    self.node = it.node_id();
                    let target = Exported::From(request, it.local.name().as_str().into(), spelled(&it.local));
                    let is_type_only = statement.export_kind.is_type() || it.export_kind.is_type();
                    self.add_export(&it.exported.name(), spelled(&it.exported), target, is_type_only);
                }
            }
            AstKind::ExportNamedDeclaration(statement) => {
                for it in &statement.specifiers {
                    self.node = it.node_id();
                    let target = self.target(it.local.range(), it.node_id());
                    let is_type_only = statement.export_kind.is_type() || it.export_kind.is_type();
                    self.add_export(&it.exported.name(), spelled(&it.exported), target, is_type_only);
                }
            }
            AstKind::ExportAllDeclaration(it) => match &it.exported {
                Some(name) => {
                    self.add_export(
                        &name.name(),
                        spelled(name),
                        Exported::Namespace(request),
                        it.export_kind.is_type(),
                    );
                }
                None => self.links.stars.push(Star { request, scope: self.scope }),
            },
            AstKind::ExportDefaultDeclaration(statement) => {
                let name = match &statement.declaration {
                    ExportDefaultDeclarationKind::FunctionDeclaration(it) => it.id.as_ref(),
                    ExportDefaultDeclarationKind::ClassDeclaration(it) => it.id.as_ref(),
                    ExportDefaultDeclarationKind::TSInterfaceDeclaration(it) => Some(&it.id),
                    _ => None,
                };
                let value = &statement.declaration;
                let target = self.target(name.map_or(value.range(), Spanned::range), value.node_id());
                self.add_export("default", statement.range(), target, false);
            }
            AstKind::TSExportAssignment(it) => self.add_value(WHOLE_MODULE, it.range(), &it.expression),
            AstKind::AssignmentExpression(it) => self.add_assigned_exports(it),
            _ => {}
        }
    }

    fn add_imports(&mut self, statement: &ImportDeclaration<'_>, request: usize) {
        for specifier in statement.specifiers.iter().flatten() {
            let (imported, is_type) = match specifier {
                ImportDeclarationSpecifier::ImportSpecifier(it) => {
                    let name = it.imported.name().as_str().into();
                    (Imported::Name(name, Some(spelled(&it.imported))), it.import_kind.is_type())
                }
                ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => {
                    (Imported::Name("default".into(), None), false)
                }
                ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => (Imported::Namespace, false),
            };
            self.add_import(specifier.local(), request, imported, is_type || statement.import_kind.is_type());
        }
    }

    /// The variables that take what `require` or `await import` gives.
    fn add_loaded(&mut self, call: NodeId, request: usize) {
        let kind = self.links.requests[request].kind;
        self.links.is_commonjs |= kind == RequestKind::Require;
        let mut outer = self.semantic.nodes().ancestor_kinds(call).filter(|it| !nodes::is_wrapper(*it));
        let is_loaded = match kind {
            RequestKind::Require => true,
            RequestKind::Dynamic => matches!(outer.next(), Some(AstKind::AwaitExpression(_))),
            _ => false,
        };
        let Some(AstKind::VariableDeclarator(declarator)) = outer.next().filter(|_| is_loaded) else {
            return;
        };
        match &declarator.id {
            BindingPattern::BindingIdentifier(it) => self.add_import(it, request, Imported::Namespace, false),
            BindingPattern::ObjectPattern(pattern) => {
                for it in &pattern.properties {
                    if let (Some((name, range)), BindingPattern::BindingIdentifier(local)) =
                        (key(&it.key), &it.value)
                    {
                        self.add_import(local, request, Imported::Name(name.into(), Some(range)), false);
                    }
                }
            }
            _ => {}
        }
    }

    fn add_import(
        &mut self,
        local: &BindingIdentifier<'_>,
        request: usize,
        imported: Imported,
        is_type_only: bool,
    ) {
        let Some(symbol) = local.symbol_id.get() else { return };
        let declarations = &self.scopes.declared(symbol).declarations;
        let is_constant = || declarations.len() == 1 && !self.semantic.scoping().symbol_is_mutated(symbol);
        if declarations.iter().any(|it| it.is_import()) || is_constant() {
            self.links.imports.push(Import { symbol, local: local.range(), request, imported, is_type_only });
        }
    }

    fn add_assigned_exports(&mut self, assignment: &AssignmentExpression<'_>) {
        let AssignmentTarget::StaticMemberExpression(target) = &assignment.left else { return };
        let is_free = |object: &Expression<'_>, name: &str| {
            object.is_specific_id(name)
                && self.scopes.occurrence_at(object.start()).is_some_and(|it| it.symbol.is_none())
        };
        let is_exports = match &target.object {
            Expression::StaticMemberExpression(it) => {
                it.property.name == "exports" && is_free(&it.object, "module")
            }
            other => is_free(other, "exports"),
        };
        let is_whole = target.property.name == "exports" && is_free(&target.object, "module");
        self.links.is_commonjs |= is_exports || is_whole;
        self.scope = TOP;
        match assignment.right.get_inner_expression() {
            _ if is_exports => {
                self.add_value(&target.property.name, target.property.range(), &assignment.right)
            }
            Expression::ObjectExpression(object) if is_whole => {
                for property in &object.properties {
                    match property {
                        ObjectPropertyKind::ObjectProperty(it) if let Some((name, range)) = key(&it.key) => {
                            self.node = it.node_id();
                            self.add_value(name, range, &it.value);
                        }
                        // The list of names is open.
                        _ => self.add_value(WHOLE_MODULE, assignment.range(), &assignment.right),
                    }
                }
            }
            _ if is_whole => self.add_value(WHOLE_MODULE, assignment.range(), &assignment.right),
            _ => {}
        }
    }

    fn add_value(&mut self, name: &str, range: TextRange, value: &Expression<'_>) {
        self.add_export(name, range, self.target(value.range(), value.node_id()), false);
    }

    fn add_export(&mut self, name: &str, range: TextRange, target: Exported, is_type_only: bool) {
        self.links.exports.push(Export {
            name: name.into(),
            range,
            scope: self.scope,
            target,
            node: self.node,
            is_type_only,
        });
    }

    /// The symbol whose name is all of `range`, or else `node`.
    fn target(&self, range: TextRange, node: NodeId) -> Exported {
        let name = self.scopes.occurrence_at(range.start()).filter(|it| it.range == range);
        name.and_then(|it| it.symbol).map_or(Exported::Value(node), |it| Exported::Local(it, range))
    }
}

fn spelled(name: &ModuleExportName<'_>) -> TextRange {
    match name {
        ModuleExportName::StringLiteral(_) => nodes::unquoted(name.range()),
        _ => name.range(),
    }
}

fn key<'a>(key: &PropertyKey<'a>) -> Option<(&'a str, TextRange)> {
    match key {
        PropertyKey::StaticIdentifier(it) => Some((it.name.as_str(), it.span.range())),
        _ => nodes::string_value(key.as_expression()?),
    }
}
