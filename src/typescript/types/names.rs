//! From names to declarations, with the standard library behind the project's globals.

use std::rc::Rc;

use oxc_ast::AstKind;
use oxc_ast::ast::BindingIdentifier;

use super::shape::{Name, Origin, Shape, Value};
use super::{Node, Type, Types};
use crate::typescript::modules::Meaning;
use crate::typescript::scopes::{ScopeKind, TOP};
use crate::typescript::{Module, Space, Symbol, stdlib};

impl<'p> Types<'p> {
    /// What an identifier or a qualified name means. A standard global is a symbol too.
    pub(crate) fn entity(&self, name: Node<'p>, space: Space) -> Meaning<'p> {
        match name.kind() {
            AstKind::IdentifierReference(it) => match name.symbol() {
                Some(symbol) => self.program.meaning(symbol, space),
                None => self
                    .in_declared_module(name, space)
                    .unwrap_or_else(|| self.global_in(name.module, &it.name, space)),
            },
            AstKind::TSQualifiedName(it) if name.to(it.left.node_id()).text() == "globalThis" => {
                self.global(&it.right.name, space)
            }
            AstKind::TSQualifiedName(it) => self.entity_member(
                self.entity(name.to(it.left.node_id()), Space::NAMESPACE),
                &it.right.name,
                space,
            ),
            _ => Meaning::Unknown,
        }
    }

    /// The declarations of a class, an interface or an enum that merge, the one that stands for them first.
    pub(crate) fn parts(&self, declaration: Node<'p>) -> Rc<[Node<'p>]> {
        self.tables.parts.get_or(declaration, || {
            let is_merged = !matches!(declaration.kind(), AstKind::TSTypeAliasDeclaration(_));
            let Some(symbol) = declared_symbol(declaration).filter(|_| is_merged) else {
                return [declaration].into();
            };
            let standard =
                self.program.is_global(symbol).then(|| standard_symbol(symbol.name(), Space::TYPE)).flatten();
            let symbols = self.program.merged(standard.unwrap_or(symbol));
            let mut nodes: Vec<_> =
                symbols.into_iter().flat_map(|it| declaration_nodes(it, Space::TYPE)).collect();
            nodes.retain(|it| {
                matches!(
                    it.kind(),
                    AstKind::Class(_) | AstKind::TSInterfaceDeclaration(_) | AstKind::TSEnumDeclaration(_)
                )
            });
            nodes.sort_by_key(|it| {
                (it.is_in_project(), !matches!(it.kind(), AstKind::Class(_)), it.module.path(), it.id)
            });
            if nodes.contains(&declaration) { nodes.into() } else { [declaration].into() }
        })
    }

    pub(super) fn global(&self, name: &str, space: Space) -> Meaning<'p> {
        standard_symbol(name, space)
            .or_else(|| self.program.global(name, space))
            .or_else(|| {
                self.program.library_globals(name).into_iter().find(|it| it.declared().space().meets(space))
            })
            .map(Meaning::Symbol)
            .or_else(|| self.program.global_library(name, space))
            .unwrap_or(Meaning::Global)
    }

    /// A `declare module` block sees what the other parts of its module export, and so does a namespace.
    fn in_declared_module(&self, name: Node<'p>, space: Space) -> Option<Meaning<'p>> {
        (!stdlib::is_global(name.text())).then_some(())?;
        let mut namespaces = name.ancestors().filter_map(|it| it.kind().as_ts_namespace_declaration());
        let in_namespace = namespaces.find_map(|it| {
            self.program
                .member(Meaning::Symbol(name.module.declared_by(&it.id)?), name.text(), space)
                .symbol()
        });
        if let Some(symbol) = in_namespace {
            return Some(Meaning::Symbol(symbol));
        }
        let block = name.ancestors().find_map(|it| it.kind().as_ts_external_module_declaration())?;
        let exporter = self.program.resolve(name.module, &block.id.value)?;
        self.program.export(exporter, name.text(), space).symbol().map(Meaning::Symbol)
    }

    /// The `declare global` of a library that is only imported is seen from its own file, and the globals of a
    /// JavaScript file from other such files.
    fn global_in(&self, module: &'p Module, name: &str, space: Space) -> Meaning<'p> {
        let named = module.scopes.named(name).iter().map(|&it| module.symbol(it));
        let mut own = named.filter(|it| {
            module.scopes.scope(it.scope()).kind == ScopeKind::Global && it.declared().space().meets(space)
        });
        let of_script = || {
            let declared = module.path().is_in_project().then(|| self.program.globals_in_any_script(name))?;
            let is_seen = |it: &Symbol<'p>| module.is_javascript() || !it.module.is_javascript();
            declared.into_iter().filter(is_seen).find(|it| it.declared().space().meets(space))
        };
        match self.global(name, space) {
            Meaning::Global => own.next().or_else(of_script).map_or(Meaning::Global, Meaning::Symbol),
            found => found,
        }
    }

    pub(super) fn entity_member(&self, owner: Meaning<'p>, name: &str, space: Space) -> Meaning<'p> {
        self.program.member(owner, name, space)
    }

    /// The module that `import("m")` names, as a type or as a value.
    pub(super) fn imported(&self, import: Node<'p>) -> Meaning<'p> {
        let request = import.module.scopes.links.requests.iter().find(|it| it.node == import.id);
        request
            .and_then(|it| self.program.requested(import.module, it))
            .map_or(Meaning::Unknown, Meaning::Module)
    }

    pub(crate) fn type_declaration(&self, entity: Meaning<'p>) -> Option<Node<'p>> {
        let first = match entity {
            Meaning::Symbol(symbol) => declaration_nodes(symbol, Space::TYPE).next()?,
            Meaning::Value(module, id) => Node::new(module, id),
            _ => return None,
        };
        Some(self.parts(first)[0])
    }

    /// The type of what a name means, as a value.
    pub(crate) fn of_entity(&self, entity: Meaning<'p>) -> Type {
        match entity {
            Meaning::Symbol(symbol) => self.of_symbol(symbol),
            Meaning::Module(_) => self.make(Shape::Namespace(entity)),
            Meaning::Value(module, id) => self.widen(self.of_node(Node::new(module, id))),
            // Nothing is known of it but that it is not the project's.
            Meaning::Global | Meaning::Unknown if self.traced.is_some() => {
                self.make(Shape::Any(Origin::Library))
            }
            _ => Type::UNRESOLVED,
        }
    }

    pub(crate) fn is_enum(&self, entity: Meaning<'p>) -> bool {
        entity.symbol().is_some_and(|it| it.flags().is_enum())
    }

    /// With its declaration, which for an enum member counts as that of a property.
    pub(super) fn namespace_member(&self, owner: Meaning<'p>, name: &str) -> Option<(Type, Vec<Node<'p>>)> {
        let declaration = self.type_declaration(owner).filter(|_| self.is_enum(owner));
        let member = declaration.and_then(|it| {
            self.parts(it).iter().find_map(|&it| self.members(it, false).named(name).first().copied())
        });
        if let Some(member) = member {
            return Some((self.literal(Value::EnumMember(member), true), vec![member]));
        }
        match self.program.member(owner, name, Space::VALUE) {
            Meaning::Missing => None,
            Meaning::Symbol(symbol) => {
                let names = symbol
                    .declarations(Space::VALUE)
                    .filter_map(|it| symbol.module.scopes.occurrence_at(it.name.start()));
                Some((self.of_symbol(symbol), names.map(|it| Node::new(symbol.module, it.node)).collect()))
            }
            other => Some((self.of_entity(other), Vec::new())),
        }
    }

    pub(super) fn namespace_keys(&self, owner: Meaning<'p>) -> Option<Vec<Name>> {
        let names = match owner {
            Meaning::Module(exporter) => self.program.export_names(exporter),
            _ => {
                let blocks =
                    self.program.merged(owner.symbol()?).into_iter().flat_map(|Symbol { module, id }| {
                        let scopes = module.scopes.blocks(id);
                        module
                            .scopes
                            .links
                            .exports
                            .iter()
                            .filter(move |it| scopes.contains(&it.scope))
                            .map(|it| &*it.name)
                    });
                blocks.collect()
            }
        };
        Some(
            names
                .into_iter()
                .filter(|it| self.namespace_member(owner, it).is_some())
                .map(Name::from)
                .collect(),
        )
    }

    /// `JSX.name`, as the file sees it.
    pub(super) fn jsx_type(&self, module: &'p Module, name: &str) -> Type {
        let config = self.program.config(module);
        let library = self.program.resolve(module, config.text("jsxImportSource").unwrap_or("react"));
        let spaces = [
            library.map(|it| self.program.export(it, "JSX", Space::NAMESPACE)),
            Some(self.global_in(library.map_or(module, |it| it.module), "JSX", Space::NAMESPACE)),
        ];
        let found = spaces
            .into_iter()
            .flatten()
            .find_map(|it| self.type_declaration(self.entity_member(it, name, Space::TYPE)));
        found.map_or(Type::UNRESOLVED, |it| self.applied(it, &[]))
    }
}

/// The symbol that a declaration of a type or a function introduces.
pub(super) fn declared_symbol(declaration: Node<'_>) -> Option<Symbol<'_>> {
    let name: &BindingIdentifier<'_> = match declaration.kind() {
        AstKind::Class(it) => it.id.as_ref()?,
        AstKind::Function(it) => it.id.as_ref()?,
        AstKind::TSInterfaceDeclaration(it) => &it.id,
        AstKind::TSEnumDeclaration(it) => &it.id,
        AstKind::TSTypeAliasDeclaration(it) => &it.id,
        AstKind::TSTypeParameter(it) => &it.name,
        _ => return None,
    };
    declaration.module.declared_by(name)
}

fn declaration_nodes(symbol: Symbol<'_>, space: Space) -> impl Iterator<Item = Node<'_>> {
    symbol.declarations(space).filter(|it| !it.is_import()).map(move |it| Node::new(symbol.module, it.node))
}

fn standard_symbol(name: &str, space: Space) -> Option<Symbol<'static>> {
    let module = stdlib::module(name)?;
    Some(module.symbol(module.scopes.binding(TOP, name)?)).filter(|it| it.declared().space().meets(space))
}
