//! The types that annotations and declarations spell.

use std::rc::Rc;

use oxc_ast::AstKind;
use oxc_ast::ast::{TSImportTypeQualifier, TSTupleElement, TSType, TSTypeOperatorOperator, TSTypePredicate};

use super::shape::{Arity, Element, Mutability, Origin, Shape, Value};
use super::{Node, Type, Types};
use crate::typescript::Space;
use crate::typescript::modules::Meaning;

/// The members through which libraries hand over data from outside.
const PARSERS: [&str; 10] =
    ["parse", "json", "data", "body", "load", "safeLoad", "response", "readJson", "decode", "deserialize"];

impl<'p> Types<'p> {
    pub(crate) fn written(&self, node: Node<'p>) -> Type {
        self.questions.turn_to(node);
        self.ask(&self.tables.written, node, || self.read(node))
    }

    /// The type that is written for a variable, a parameter or a property.
    pub(crate) fn annotated(&self, node: Node<'p>) -> Option<Type> {
        Some(self.written(node.to(node.annotation()?.node_id())))
    }

    /// A class, interface, alias or enum, as its own body sees it.
    pub(crate) fn own_type(&self, declaration: Node<'p>) -> Type {
        self.questions.turn_to(declaration);
        let arguments: Vec<_> =
            declaration.type_parameters().map(|it| self.make(Shape::Parameter(it))).collect();
        self.applied(self.parts(declaration)[0], &arguments)
    }

    /// A type of the standard library.
    pub(crate) fn standard(&self, name: &'static str, arguments: &[Type]) -> Type {
        self.standard_declaration(name).map_or(Type::UNRESOLVED, |it| self.applied(it, arguments))
    }

    pub(super) fn standard_declaration(&self, name: &'static str) -> Option<Node<'p>> {
        self.tables.standard.get_or(name, || self.type_declaration(self.global(name, Space::TYPE)))
    }

    /// `declaration` with these type arguments, and its defaults for the rest.
    pub(super) fn applied(&self, declaration: Node<'p>, given: &[Type]) -> Type {
        let mut bound: Vec<(Type, Type)> = Vec::new();
        for (index, parameter) in declaration.type_parameters().enumerate() {
            let default = || {
                let parts = self.parts(declaration);
                let default = parts.iter().find_map(|it| self.default_of(it.type_parameters().nth(index)?));
                default.map_or(Type::ANY, |it| self.instantiate(it, &bound))
            };
            let argument = given.get(index).copied().unwrap_or_else(default);
            bound.push((self.make(Shape::Parameter(parameter)), argument));
        }
        let arguments = bound.into_iter().map(|it| it.1).collect();
        match declaration.kind() {
            AstKind::Class(_) | AstKind::TSInterfaceDeclaration(_) | AstKind::Function(_) => {
                self.make(Shape::Instance(declaration, arguments))
            }
            AstKind::TSTypeAliasDeclaration(_) | AstKind::TSEnumDeclaration(_) => {
                self.make(Shape::Alias(declaration, arguments))
            }
            AstKind::TSTypeParameter(_) | AstKind::TSMappedType(_) => {
                self.make(Shape::Parameter(declaration))
            }
            AstKind::TSEnumMember(_) => self.literal(Value::EnumMember(declaration), false),
            _ => Type::UNRESOLVED,
        }
    }

    pub(super) fn default_of(&self, parameter: Node<'p>) -> Option<Type> {
        Some(self.written(parameter.to(parameter.kind().as_ts_type_parameter()?.default.as_ref()?.node_id())))
    }

    /// What a type parameter extends.
    pub(crate) fn constraint(&self, parameter: Node<'p>) -> Option<Type> {
        match parameter.kind() {
            AstKind::TSTypeParameter(it) => {
                Some(self.written(parameter.to(it.constraint.as_ref()?.node_id())))
            }
            AstKind::TSMappedType(it) => Some(self.written(parameter.to(it.constraint.node_id()))),
            _ => Some(self.own_type(parameter)),
        }
    }

    fn read(&self, node: Node<'p>) -> Type {
        let inner = |it: &TSType<'p>| self.written(node.to(it.node_id()));
        let unbound = || Rc::from([]);
        match node.kind() {
            AstKind::TSAnyKeyword(_) => self.make(Shape::Any(origin_of_any(node))),
            AstKind::TSUnknownKeyword(_)
                if origin_of_any(node) == Origin::Parsed && self.traced.is_some() =>
            {
                self.make(Shape::Any(Origin::Parsed))
            }
            AstKind::TSUnknownKeyword(_) => Type::UNKNOWN,
            AstKind::TSBigIntKeyword(_) => Type::BIGINT,
            AstKind::TSBooleanKeyword(_) => Type::BOOLEAN,
            AstKind::TSNeverKeyword(_) => Type::NEVER,
            AstKind::TSNullKeyword(_) => Type::NULL,
            AstKind::TSNumberKeyword(_) => Type::NUMBER,
            AstKind::TSObjectKeyword(_) if node.is_jsdoc() => self.make(Shape::Any(origin_of_any(node))),
            AstKind::JSDocNullableType(it) => self.union([inner(&it.type_annotation), Type::NULL]),
            AstKind::JSDocNonNullableType(it) => inner(&it.type_annotation),
            AstKind::TSTypeReference(_) if let Some(ty) = self.jsdoc_meaning(node) => ty,
            AstKind::TSObjectKeyword(_) => Type::NON_PRIMITIVE,
            AstKind::TSStringKeyword(_) => Type::STRING,
            AstKind::TSSymbolKeyword(_) => Type::SYMBOL,
            AstKind::TSUndefinedKeyword(_) => Type::UNDEFINED,
            AstKind::TSVoidKeyword(_) | AstKind::TSTypePredicate(TSTypePredicate { asserts: true, .. }) => {
                Type::VOID
            }
            AstKind::TSTypePredicate(_) => Type::BOOLEAN,
            AstKind::TSTypeAnnotation(it) => inner(&it.type_annotation),
            AstKind::TSParenthesizedType(it) => inner(&it.type_annotation),
            AstKind::TSLiteralType(it) => self.regular(self.of_node(node.to(it.literal.node_id()))),
            AstKind::TSArrayType(it) => self.array(inner(&it.element_type)),
            AstKind::TSUnionType(it) => self.union(it.types.iter().map(inner)),
            AstKind::TSIntersectionType(it) => self.intersection(it.types.iter().map(inner)),
            AstKind::TSIndexedAccessType(it) => {
                self.make(Shape::Indexed(inner(&it.object_type), inner(&it.index_type)))
            }
            AstKind::TSTupleType(it) => {
                let elements = it.element_types.iter().map(|it| self.element(node, it));
                self.make(Shape::Tuple(elements.collect(), Mutability::Mutable))
            }
            AstKind::TSTypeOperator(it) => match it.operator {
                TSTypeOperatorOperator::Keyof => self.make(Shape::Keyof(inner(&it.type_annotation))),
                TSTypeOperatorOperator::Unique => Type::SYMBOL,
                TSTypeOperatorOperator::Readonly => self.readonly(inner(&it.type_annotation)),
            },
            AstKind::TSTypeLiteral(it) if it.members.is_empty() => Type::EMPTY,
            AstKind::TSTypeLiteral(_) => self.make(Shape::Object(node, unbound())),
            AstKind::TSFunctionType(_) | AstKind::TSConstructorType(_) => {
                self.make(Shape::Function(node, unbound()))
            }
            AstKind::TSMappedType(_) => self.make(Shape::Mapped(node, unbound())),
            AstKind::TSConditionalType(_) => self.make(Shape::Conditional(node, unbound())),
            AstKind::TSTemplateLiteralType(_) => self.make(Shape::Template(node, unbound())),
            AstKind::TSInferType(it) => {
                self.make(Shape::Parameter(self.first_infer(node.to(it.type_parameter.node_id()))))
            }
            AstKind::TSThisType(_) => {
                let is_owner = |it: &Node<'p>| {
                    matches!(it.kind(), AstKind::Class(_) | AstKind::TSInterfaceDeclaration(_))
                };
                node.ancestors().find(is_owner).map_or(Type::UNRESOLVED, |it| self.make(Shape::Parameter(it)))
            }
            AstKind::TSTypeReference(it) => {
                self.referenced(node, self.entity(node.to(it.type_name.node_id()), Space::TYPE))
            }
            AstKind::TSInterfaceHeritage(it) => {
                self.referenced(node, self.entity(node.to(it.type_name.node_id()), Space::TYPE))
            }
            AstKind::TSClassImplements(it) => {
                self.referenced(node, self.entity(node.to(it.expression.node_id()), Space::TYPE))
            }
            AstKind::TSImportType(it) => {
                let module = self.imported(node);
                let Some(name) = &it.qualifier else { return Type::UNRESOLVED };
                self.referenced(node, self.qualified(module, name, Space::TYPE))
            }
            // It stands only in `Window & typeof globalThis`.
            AstKind::TSTypeQuery(_) if node.text() == "typeof globalThis" && !node.is_in_project() => {
                Type::UNKNOWN
            }
            AstKind::TSTypeQuery(it) if it.type_arguments.is_some() => Type::UNRESOLVED,
            AstKind::TSTypeQuery(it) => {
                let name = node.to(it.expr_name.node_id());
                let Some(import) = name.kind().as_ts_import_type() else {
                    return self.regular(self.of_node(name));
                };
                let module = self.imported(name);
                self.of_entity(
                    import.qualifier.as_ref().map_or(module, |it| self.qualified(module, it, Space::VALUE)),
                )
            }
            _ => Type::UNRESOLVED,
        }
    }

    pub(super) fn readonly(&self, list: Type) -> Type {
        match self.shape(list) {
            Shape::Tuple(elements, _) => self.make(Shape::Tuple(elements.clone(), Mutability::Readonly)),
            Shape::Instance(_, arguments) => self.standard("ReadonlyArray", arguments),
            _ => list,
        }
    }

    fn referenced(&self, reference: Node<'p>, entity: Meaning<'p>) -> Type {
        let arguments: Vec<_> = reference.type_arguments().into_iter().map(|it| self.written(it)).collect();
        self.type_declaration(entity).map_or(Type::UNRESOLVED, |it| self.applied(it, &arguments))
    }

    fn qualified(&self, module: Meaning<'p>, name: &TSImportTypeQualifier<'p>, space: Space) -> Meaning<'p> {
        match name {
            TSImportTypeQualifier::Identifier(it) => self.entity_member(module, &it.name, space),
            TSImportTypeQualifier::QualifiedName(it) => {
                self.entity_member(self.qualified(module, &it.left, Space::NAMESPACE), &it.right.name, space)
            }
        }
    }

    /// Several `infer T` of one name are one parameter.
    fn first_infer(&self, parameter: Node<'p>) -> Node<'p> {
        let symbol =
            parameter.kind().as_ts_type_parameter().and_then(|it| parameter.module.declared_by(&it.name));
        symbol
            .and_then(|it| it.declarations(Space::TYPE).next())
            .map_or(parameter, |it| parameter.to(it.node))
    }

    fn element(&self, tuple: Node<'p>, element: &TSTupleElement<'p>) -> Element {
        let (ty, arity) = match element {
            TSTupleElement::TSOptionalType(it) => (it.type_annotation.node_id(), Arity::Optional),
            TSTupleElement::TSRestType(it) => (it.type_annotation.node_id(), Arity::Rest),
            other => (other.node_id(), Arity::Required),
        };
        let Some(named) = tuple.to(ty).kind().as_ts_named_tuple_member() else {
            return Element { ty: self.written(tuple.to(ty)), arity };
        };
        let inner = self.element(tuple, &named.element_type);
        match arity {
            Arity::Required if named.optional => Element { arity: Arity::Optional, ..inner },
            Arity::Required => inner,
            _ => Element { arity, ..inner },
        }
    }
}

pub(super) fn origin_of_any(node: Node<'_>) -> Origin {
    if node.is_in_project() {
        return Origin::Project;
    }
    let holder = node.ancestors().find(|it| it.header().is_some() || it.annotation().is_some());
    let name = holder.and_then(|it| match it.kind() {
        AstKind::FormalParameter(_) => None,
        AstKind::Function(function) if function.id.is_some() => Some(function.name()?.as_str().into()),
        AstKind::Function(_) => Some(it.parent().member_name()?.0),
        _ => Some(it.member_name()?.0),
    });
    // Its `data` is `any` by the default of a type parameter.
    let is_message =
        |it: Node<'_>| it.kind().as_ts_interface_declaration().is_some_and(|it| it.id.name == "MessageEvent");
    if name.map_or_else(|| node.ancestors().any(is_message), |it| PARSERS.contains(&&*it)) {
        Origin::Parsed
    } else {
        Origin::Library
    }
}
