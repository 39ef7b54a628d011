//! Builds the scopes of a file from its tree.

use oxc_ast::AstKind;
use oxc_ast::ast::{
    IdentifierReference, Statement, TSEnumMemberName, TSLiteral, TSType, TSTypePredicateName,
};
use oxc_semantic::{AstNodes, NodeId, ScopeId, Semantic, SymbolFlags, SymbolId};
use oxc_span::Span;
use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::{Declaration, Declared, Form, Links, Occurrence, Role, Scope, ScopeKind, Scopes, Space};
use crate::text::{Source, TextLen, TextRange};
use crate::typescript::syntax::{Spanned, Tree, nodes};

impl Scopes {
    pub(crate) fn build(source: &Source, tree: &Tree) -> Self {
        let semantic = tree.semantic();
        let scoping = semantic.scoping();
        let mut scopes = Self {
            scopes: scoping.scope_descendants_from_root().map(|it| scope(source, semantic, it)).collect(),
            documentation: semantic
                .comments()
                .iter()
                .map(|it| it.span.range())
                .filter(|it| source[*it].starts_with("/**"))
                .collect(),
            has_jsdoc: tree.has_jsdoc,
            damage: tree.damage.clone(),
            faults: tree.faults.clone(),
            ..Self::default()
        };
        scopes.symbols = scoping.symbol_ids().map(|it| declared(semantic, it)).collect();
        scopes.place_typedefs(semantic);
        let mut order: Vec<_> = scoping.symbol_ids().map(|it| scopes.order_of(it)).collect();
        order.sort_unstable();
        scopes.by_name = order.into_iter().map(|it| it.2).collect();
        scopes.add_occurrences(semantic);
        scopes.links = Links::collect(source, semantic, &scopes);
        scopes.outline = crate::typescript::outline::build(semantic.nodes(), &scopes);
        scopes
    }

    fn add_occurrences(&mut self, semantic: &Semantic<'_>) {
        let nodes = semantic.nodes();
        self.occurrences.reserve_exact(semantic.scoping().references_len() + self.symbols.len());
        // Quicker than a search for each use.
        let scoping = semantic.scoping();
        let by_name = self.by_name.clone();
        let groups = by_name.chunk_by(|&a, &b| self.declared(a).name == self.declared(b).name);
        let named: FxHashMap<_, _> = groups.map(|it| (scoping.symbol_name(it[0]), it)).collect();
        // The last decorator of a parameter, which is evaluated outside the function.
        let mut decorator = None;
        for node in nodes.iter() {
            let (id, scope) = (node.id(), node.scope_id());
            match node.kind() {
                AstKind::Decorator(it) if matches!(nodes.parent_kind(id), AstKind::FormalParameter(_)) => {
                    decorator = Some((it.range(), nodes.get_node(nodes.parent_id(id)).scope_id()));
                }
                AstKind::IdentifierReference(it) => {
                    let is_outside =
                        decorator.is_some_and(|(range, of)| of == scope && range.contains(it.start()));
                    let outer = self.scope(scope).parent.filter(|_| is_outside);
                    self.add_use(
                        semantic,
                        it,
                        outer.unwrap_or(scope),
                        named.get(it.name.as_str()).unwrap_or(&&[][..]),
                    );
                }
                AstKind::BindingIdentifier(it) => {
                    self.add_declaration(it.symbol_id.get(), it.range(), id, form(nodes, id));
                }
                AstKind::TSEnumMember(it) => {
                    let symbol = self.binding(scope, &it.id.static_name());
                    self.add_declaration(symbol, enum_member_name(&it.id), id, Form::Plain);
                }
                AstKind::TSTypePredicate(it) => {
                    let TSTypePredicateName::Identifier(name) = &it.parameter_name else { continue };
                    let (range, space) = (name.span.range(), Space::VALUE);
                    let symbol = self.lookup(scope, range.start(), &name.name, space);
                    let (role, form, node) = (Role::Erased, Form::Plain, name.node_id());
                    self.occurrences.push(Occurrence {
                        range,
                        node,
                        scope,
                        symbol,
                        space,
                        role,
                        form,
                        members: 0..0,
                    });
                }
                _ => {}
            }
        }
        self.occurrences.sort_by_key(|it| it.range.start());
        let straddles = |pair: &[Occurrence]| {
            self.members_after(&pair[0]).last().is_some_and(|it| pair[1].range.start() < it.end())
        };
        self.straddling =
            self.occurrences.windows(2).zip(0..).filter(|it| straddles(it.0)).map(|it| it.1).collect();
    }

    fn add_declaration(&mut self, symbol: Option<SymbolId>, range: TextRange, node: NodeId, form: Form) {
        // A parameter of Closure's `function(T)` has no name.
        let Some(declared) = symbol.map(|it| self.declared(it)).filter(|_| !range.is_empty()) else { return };
        let declaration = declared.declarations.iter().find(|it| it.name == range);
        let (scope, space) =
            (declared.scope, declaration.map_or_else(|| declared.space(), Declaration::space));
        let role = Role::Declaration;
        self.occurrences.push(Occurrence { range, node, scope, symbol, space, role, form, members: 0..0 });
    }

    fn add_use(
        &mut self,
        semantic: &Semantic<'_>,
        name: &IdentifierReference<'_>,
        scope: ScopeId,
        named: &[SymbolId],
    ) {
        let Some(reference_id) = name.reference_id.get() else { return };
        let (nodes, reference) = (semantic.nodes(), semantic.scoping().get_reference(reference_id));
        let (node, range) = (name.node_id(), name.range());
        let (mut space, is_erased) = space_of_use(nodes, node);
        let mut symbol = self.lookup_among(named, scope, range.start(), space);
        if symbol.is_none() && self.has_jsdoc && is_erased {
            (symbol, space) = self.value_as_type(semantic, named, scope, range.start(), space);
        }
        if symbol != reference.symbol_id() {
            self.corrections.push((reference_id, symbol));
        }
        let role = match () {
            () if reference.is_write() => Role::Write,
            () if is_erased => Role::Erased,
            () => Role::Read,
        };
        let first = self.member_names.len() as u32;
        add_member_names(nodes, node, &mut self.member_names);
        let (form, members) = (form(nodes, node), first..self.member_names.len() as u32);
        self.occurrences.push(Occurrence { range, node, scope, symbol, space, role, form, members });
    }
}

fn scope(source: &Source, semantic: &Semantic<'_>, id: ScopeId) -> Scope {
    let (scoping, nodes) = (semantic.scoping(), semantic.nodes());
    let node = scoping.get_node_id(id);
    let mut range = nodes.kind(node).range();
    let members = |owner: Option<SymbolId>| owner.map_or(ScopeKind::Block, ScopeKind::Members);
    let (kind, body_start) = match nodes.kind(node) {
        AstKind::Program(_) => {
            range = TextRange::up_to(source.text().text_len());
            (ScopeKind::Module, None)
        }
        AstKind::Function(it) => (ScopeKind::Function, it.body.as_ref().map(|it| it.span.start())),
        AstKind::ArrowFunctionExpression(it) => (ScopeKind::Function, Some(it.body.start())),
        AstKind::Class(_) => (ScopeKind::Class, None),
        AstKind::TSNamespaceDeclaration(it) => (members(it.id.symbol_id.get()), None),
        AstKind::TSEnumBody(_) => (
            members(nodes.parent_kind(node).as_ts_enum_declaration().and_then(|it| it.id.symbol_id.get())),
            None,
        ),
        AstKind::TSExternalModuleDeclaration(it) => {
            (ScopeKind::AmbientModule(it.id.value.as_str().into()), None)
        }
        AstKind::TSGlobalDeclaration(_) => (ScopeKind::Global, None),
        AstKind::TSConditionalType(it) => {
            range = TextRange::new(it.check_type.end(), it.true_type.end());
            (ScopeKind::ConditionalType, Some(it.true_type.start()))
        }
        AstKind::SwitchStatement(it) => {
            range = TextRange::new(it.discriminant.end(), range.end());
            (ScopeKind::Block, None)
        }
        _ => (ScopeKind::Block, None),
    };
    let flags = scoping.scope_flags(id);
    Scope {
        kind,
        parent: scoping.scope_parent_id(id),
        range,
        node,
        body_start: body_start.unwrap_or_default(),
        is_dynamic: flags.contains_direct_eval() || flags.is_with(),
    }
}

fn declared(semantic: &Semantic<'_>, id: SymbolId) -> Declared {
    let (scoping, nodes) = (semantic.scoping(), semantic.nodes());
    let declaration = |span: Span, node: NodeId, flags: SymbolFlags| {
        let name = nodes.kind(node).as_ts_enum_member().map_or(span.range(), |it| enum_member_name(&it.id));
        let is_exported = is_exported(semantic, node, flags);
        Declaration { name, node, range: nodes.kind(node).range(), flags, is_exported }
    };
    let flags = scoping.symbol_flags(id);
    let declarations = match scoping.symbol_redeclarations(id) {
        [] => smallvec![declaration(scoping.symbol_span(id), scoping.symbol_declaration(id), flags)],
        several => several.iter().map(|it| declaration(it.span, it.declaration, it.flags)).collect(),
    };
    let mut scope = scoping.symbol_scope_id(id);
    if flags.is_catch_variable() {
        // oxc puts it into the block, where the defaults of its own pattern would not find it.
        scope = nodes.get_node(scoping.symbol_declaration(id)).scope_id();
    }
    Declared { name: scoping.symbol_name(id).into(), scope, declarations }
}

fn is_exported(semantic: &Semantic<'_>, node: NodeId, flags: SymbolFlags) -> bool {
    let nodes = semantic.nodes();
    let statement = match nodes.kind(node) {
        AstKind::TSEnumMember(_) => return true,
        AstKind::VariableDeclarator(_) => nodes.parent_id(node),
        _ => node,
    };
    let body = match nodes.parent_kind(statement) {
        AstKind::ExportDeclaration(_) | AstKind::TSNamespaceDeclaration(_) => {
            return !flags.is_type_parameter();
        }
        AstKind::Program(it) if semantic.source_type().is_typescript_definition() => &it.body,
        AstKind::TSModuleBlock(it) if is_ambient(semantic, statement) => &it.body,
        _ => return false,
    };
    !flags.is_import() && !body.iter().rev().any(lists_exports)
}

fn is_ambient(semantic: &Semantic<'_>, node: NodeId) -> bool {
    semantic.source_type().is_typescript_definition()
        || semantic.nodes().ancestor_kinds(node).any(|it| match it {
            AstKind::TSNamespaceDeclaration(it) => it.declare,
            AstKind::TSExternalModuleDeclaration(_) | AstKind::TSGlobalDeclaration(_) => true,
            _ => false,
        })
}

/// Whether the statement stops an ambient block from exporting all that it declares.
fn lists_exports(statement: &Statement<'_>) -> bool {
    match statement {
        Statement::ExportDefaultDeclaration(it) => it.declaration.is_expression(),
        Statement::ExportNamedDeclaration(_)
        | Statement::ExportFromDeclaration(_)
        | Statement::ExportAllDeclaration(_)
        | Statement::TSExportAssignment(_) => true,
        _ => false,
    }
}

fn enum_member_name(name: &TSEnumMemberName<'_>) -> TextRange {
    match name {
        TSEnumMemberName::Identifier(_) => name.range(),
        _ => nodes::unquoted(name.range()),
    }
}

/// With whether the compiler erases it.
fn space_of_use(nodes: &AstNodes<'_>, node: NodeId) -> (Space, bool) {
    let is_qualified = matches!(nodes.parent_kind(node), AstKind::TSQualifiedName(_));
    let is_path =
        |it: &AstKind<'_>| matches!(it, AstKind::TSQualifiedName(_) | AstKind::StaticMemberExpression(_));
    let Some(holder) = nodes.ancestor_kinds(node).find(|it| !is_path(it)) else {
        return (Space::VALUE, false);
    };
    let is_direct = holder.node_id() == nodes.parent_id(node);
    match holder {
        AstKind::TSTypeQuery(_) | AstKind::TSPropertySignature(_) | AstKind::TSMethodSignature(_) => {
            (Space::VALUE, true)
        }
        AstKind::TSImportEqualsDeclaration(_) => (Space::NAMESPACE, false),
        _ if is_qualified => (Space::NAMESPACE, true),
        AstKind::TSTypeReference(_) | AstKind::TSInterfaceHeritage(_) | AstKind::TSClassImplements(_) => {
            (Space::TYPE, true)
        }
        AstKind::ExportSpecifier(it) => {
            let statement = nodes.parent_kind(it.node_id()).as_export_named_declaration();
            (Space::ALL, it.export_kind.is_type() || statement.is_some_and(|it| it.export_kind.is_type()))
        }
        AstKind::ExportDefaultDeclaration(_) | AstKind::TSExportAssignment(_) if is_direct => {
            (Space::ALL, false)
        }
        AstKind::Class(it) => (Space::VALUE, it.declare),
        _ => (Space::VALUE, false),
    }
}

fn form(nodes: &AstNodes<'_>, node: NodeId) -> Form {
    let range = nodes.kind(node).range();
    let parent = match nodes.parent_kind(node) {
        AstKind::AssignmentPattern(it) => nodes.parent_kind(it.node_id()),
        parent => parent,
    };
    match parent {
        AstKind::ObjectProperty(it) if it.shorthand => Form::Shorthand,
        AstKind::BindingProperty(it) if it.shorthand && it.key.range() == range => Form::Shorthand,
        AstKind::AssignmentTargetPropertyIdentifier(it) if it.binding.range() == range => Form::Shorthand,
        AstKind::ImportSpecifier(it) if it.imported.range() == range => Form::ImportShorthand,
        AstKind::ExportSpecifier(it) if it.exported.range() == range => Form::ExportShorthand,
        AstKind::JSXOpeningElement(_) | AstKind::JSXClosingElement(_) => Form::Tag,
        _ => Form::Plain,
    }
}

fn add_member_names(nodes: &AstNodes<'_>, node: NodeId, names: &mut Vec<TextRange>) {
    let mut inner = nodes.kind(node).range();
    for outer in nodes.ancestor_kinds(node) {
        let name = match outer {
            AstKind::StaticMemberExpression(it) => Some(it.property.range()),
            AstKind::TSQualifiedName(it) => Some(it.right.range()),
            AstKind::JSXMemberExpression(it) => Some(it.property.range()),
            AstKind::ComputedMemberExpression(it) if it.object.range() == inner => {
                let Some((_, key)) = nodes::string_value(&it.expression) else { return };
                Some(key)
            }
            AstKind::TSIndexedAccessType(it) if it.object_type.range() == inner => {
                let TSType::TSLiteralType(index) = &it.index_type else { return };
                let TSLiteral::StringLiteral(key) = &index.literal else { return };
                Some(nodes::unquoted(key.span.range()))
            }
            AstKind::TSTypeQuery(_) | AstKind::TSParenthesizedType(_) | AstKind::ChainExpression(_) => None,
            AstKind::TSAsExpression(it) if it.expression.range() != inner => return,
            _ if nodes::is_wrapper(outer) => None,
            _ => return,
        };
        names.extend(name);
        inner = outer.range();
    }
}
