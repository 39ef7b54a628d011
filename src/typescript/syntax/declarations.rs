//! The parts that all signatures, all members and all kinds of call have.

use std::borrow::Cow;

use oxc_ast::AstKind;
use oxc_ast::ast::{
    FormalParameters, JSXAttributeName, PropertyKey, TSAccessibility, TSEnumMemberName, TSThisParameter,
    TSType, TSTypeAnnotation, TSTypeParameterDeclaration,
};
use oxc_semantic::NodeId;

use super::{Node, Spanned, jsdoc, nodes};
use crate::text::TextRange;
use crate::typescript::Module;

/// A function, an arrow, or a signature in a type.
#[derive(Clone, Copy)]
pub(crate) struct Header<'p> {
    pub(crate) type_parameters: Option<&'p TSTypeParameterDeclaration<'p>>,
    pub(crate) this: Option<&'p TSThisParameter<'p>>,
    pub(crate) parameters: &'p FormalParameters<'p>,
    pub(crate) result: Option<&'p TSTypeAnnotation<'p>>,
    /// What a JSDoc `@type` gives the function as a whole.
    pub(crate) whole: Option<&'p TSType<'p>>,
    /// A block or an expression.
    pub(crate) body: Option<NodeId>,
    pub(crate) is_async: bool,
    pub(crate) is_generator: bool,
}

impl<'p> Node<'p> {
    pub(crate) fn new(module: &'p Module, id: NodeId) -> Self {
        Self { module, id }
    }

    pub(crate) fn is_in_project(self) -> bool {
        self.module.path().is_in_project()
    }

    pub(crate) fn enclosing_function(self) -> Option<Self> {
        self.ancestors().find(|it| it.is_function())
    }

    pub(crate) fn header(self) -> Option<Header<'p>> {
        macro_rules! signature {
            ($it:ident, $this:expr, $result:expr) => {
                Header {
                    type_parameters: $it.type_parameters.as_deref(),
                    this: $this,
                    parameters: &$it.params,
                    result: $result,
                    whole: None,
                    body: None,
                    is_async: false,
                    is_generator: false,
                }
            };
        }
        let header = match self.kind() {
            AstKind::Function(it) => Header {
                body: it.body.as_ref().map(|it| it.node_id()),
                is_async: it.r#async,
                is_generator: it.generator,
                ..signature!(it, it.this_param.as_deref(), it.return_type.as_deref())
            },
            AstKind::ArrowFunctionExpression(it) => Header {
                body: Some(it.body.node_id()),
                is_async: it.r#async,
                ..signature!(it, None, it.return_type.as_deref())
            },
            AstKind::TSFunctionType(it) => signature!(it, it.this_param.as_deref(), Some(&it.return_type)),
            AstKind::TSConstructorType(it) => signature!(it, None, Some(&it.return_type)),
            AstKind::TSMethodSignature(it) => {
                signature!(it, it.this_param.as_deref(), it.return_type.as_deref())
            }
            AstKind::TSCallSignatureDeclaration(it) => {
                signature!(it, it.this_param.as_deref(), it.return_type.as_deref())
            }
            AstKind::TSConstructSignatureDeclaration(it) => signature!(it, None, it.return_type.as_deref()),
            _ => return None,
        };
        let whole = header.result.and_then(|it| jsdoc::whole_type(it, self.range()));
        Some(Header { result: header.result.filter(|_| whole.is_none()), whole, ..header })
    }

    /// Those that the node itself declares.
    pub(crate) fn type_parameters(self) -> impl Iterator<Item = Self> {
        let list = match self.kind() {
            AstKind::Class(it) => it.type_parameters.as_deref(),
            AstKind::TSInterfaceDeclaration(it) => it.type_parameters.as_deref(),
            AstKind::TSTypeAliasDeclaration(it) => it.type_parameters.as_deref(),
            _ => self.header().and_then(|it| it.type_parameters),
        };
        list.into_iter().flat_map(move |it| it.params.iter().map(move |it| self.to(it.node_id())))
    }

    /// The type that is written for a variable, a parameter or a property.
    pub(crate) fn annotation(self) -> Option<&'p TSType<'p>> {
        let annotation = match self.kind() {
            AstKind::VariableDeclarator(it) => &it.type_annotation,
            AstKind::FormalParameter(it) => &it.type_annotation,
            AstKind::FormalParameterRest(it) => &it.type_annotation,
            AstKind::CatchParameter(it) => &it.type_annotation,
            AstKind::PropertyDefinition(it) => &it.type_annotation,
            AstKind::AccessorProperty(it) => &it.type_annotation,
            AstKind::TSPropertySignature(it) => &it.type_annotation,
            AstKind::TSThisParameter(it) => &it.type_annotation,
            _ => return None,
        };
        annotation.as_ref().map(|it| &it.type_annotation)
    }

    /// The value that a variable, a parameter, a property or a method starts with.
    pub(crate) fn initializer(self) -> Option<Self> {
        let value = match self.kind() {
            AstKind::VariableDeclarator(it) => it.init.as_ref()?.node_id(),
            AstKind::FormalParameter(it) => it.initializer.as_ref()?.node_id(),
            AstKind::PropertyDefinition(it) => it.value.as_ref()?.node_id(),
            AstKind::AccessorProperty(it) => it.value.as_ref()?.node_id(),
            AstKind::MethodDefinition(it) => it.value.node_id(),
            AstKind::ObjectProperty(it) => it.value.node_id(),
            AstKind::JSXAttribute(it) => it.value.as_ref()?.node_id(),
            _ => return None,
        };
        Some(self.to(value))
    }

    pub(crate) fn key(self) -> Option<&'p PropertyKey<'p>> {
        Some(match self.kind() {
            AstKind::PropertyDefinition(it) => &it.key,
            AstKind::AccessorProperty(it) => &it.key,
            AstKind::MethodDefinition(it) => &it.key,
            AstKind::TSPropertySignature(it) => &it.key,
            AstKind::TSMethodSignature(it) => &it.key,
            AstKind::ObjectProperty(it) => &it.key,
            AstKind::BindingProperty(it) => &it.key,
            AstKind::AssignmentTargetPropertyProperty(it) => &it.name,
            _ => return None,
        })
    }

    /// The name of the member that the node declares or uses, with where it is spelled. A private name has its `#`.
    pub(crate) fn member_name(self) -> Option<(Cow<'p, str>, TextRange)> {
        let spelled = |range: TextRange| Some((Cow::Borrowed(self.module.text(range)), range));
        match self.kind() {
            AstKind::FormalParameter(it) => spelled(it.pattern.get_binding_identifier()?.range()),
            AstKind::StaticMemberExpression(it) => spelled(it.property.range()),
            AstKind::PrivateFieldExpression(it) => spelled(it.field.range()),
            AstKind::PrivateInExpression(it) => spelled(it.left.range()),
            AstKind::JSXMemberExpression(it) => spelled(it.property.range()),
            AstKind::TSQualifiedName(it) => spelled(it.right.range()),
            AstKind::AssignmentTargetPropertyIdentifier(it) => spelled(it.binding.range()),
            AstKind::JSXAttribute(it) if matches!(it.name, JSXAttributeName::Identifier(_)) => {
                spelled(it.name.range())
            }
            AstKind::TSEnumMember(it) if matches!(it.id, TSEnumMemberName::Identifier(_)) => {
                spelled(it.id.range())
            }
            AstKind::TSEnumMember(it) => spelled(nodes::unquoted(it.id.range())),
            AstKind::StringLiteral(it) => {
                Some((Cow::Borrowed(it.value.as_str()), nodes::unquoted(it.range())))
            }
            AstKind::TemplateLiteral(it) if it.expressions.is_empty() => spelled(nodes::unquoted(it.range())),
            _ => match self.key()? {
                key if key.is_identifier() => spelled(key.range()),
                key @ PropertyKey::NumericLiteral(_) => Some((key.static_name()?, key.range())),
                key => Some((key.static_name()?, nodes::unquoted(key.range()))),
            },
        }
    }

    pub(crate) fn is_static(self) -> bool {
        match self.kind() {
            AstKind::PropertyDefinition(it) => it.r#static,
            AstKind::AccessorProperty(it) => it.r#static,
            AstKind::MethodDefinition(it) => it.r#static,
            AstKind::TSIndexSignature(it) => it.r#static,
            AstKind::StaticBlock(_) => true,
            _ => false,
        }
    }

    pub(crate) fn is_optional(self) -> bool {
        match self.kind() {
            AstKind::PropertyDefinition(it) => it.optional,
            AstKind::MethodDefinition(it) => it.optional,
            AstKind::TSPropertySignature(it) => it.optional,
            AstKind::TSMethodSignature(it) => it.optional,
            AstKind::FormalParameter(it) => it.optional,
            _ => false,
        }
    }

    pub(crate) fn is_readonly(self) -> bool {
        match self.kind() {
            AstKind::PropertyDefinition(it) => it.readonly,
            AstKind::TSPropertySignature(it) => it.readonly,
            AstKind::FormalParameter(it) => it.readonly,
            _ => false,
        }
    }

    pub(crate) fn accessibility(self) -> Option<TSAccessibility> {
        match self.kind() {
            _ if self.key().is_some_and(PropertyKey::is_private_identifier) => Some(TSAccessibility::Private),
            AstKind::PropertyDefinition(it) => it.accessibility,
            AstKind::AccessorProperty(it) => it.accessibility,
            AstKind::MethodDefinition(it) => it.accessibility,
            AstKind::FormalParameter(it) => it.accessibility,
            _ => None,
        }
    }

    /// Private or protected.
    pub(crate) fn is_hidden(self) -> bool {
        self.accessibility().is_some_and(|it| it != TSAccessibility::Public)
    }

    /// The class, interface, enum, type literal, object literal or JSX tag that has this member.
    pub(crate) fn owner(self) -> Option<Self> {
        use AstKind as K;
        match self.kind() {
            K::StaticMemberExpression(it)
                if matches!(it.object, oxc_ast::ast::Expression::ThisExpression(_)) =>
            {
                self.ancestors().find(|it| matches!(it.kind(), K::Class(_)))
            }
            K::StaticMemberExpression(_)
            | K::StringLiteral(_)
            | K::TemplateLiteral(_)
            | K::BindingIdentifier(_) => None,
            _ => self.ancestors().find(|it| {
                matches!(it.kind(), K::Class(_) | K::TSInterfaceDeclaration(_) | K::TSEnumDeclaration(_))
                    || matches!(
                        it.kind(),
                        K::TSTypeLiteral(_) | K::ObjectExpression(_) | K::JSXOpeningElement(_)
                    )
            }),
        }
    }

    /// The object of a member access, also in a JSX tag.
    pub(crate) fn receiver(self) -> Option<Self> {
        match self.kind() {
            AstKind::JSXMemberExpression(it) => Some(self.to(it.object.node_id())),
            _ => Some(self.access()?.object),
        }
    }

    /// The callee, or the component of a JSX tag.
    pub(crate) fn invoked(self) -> Option<Self> {
        self.kind().as_jsx_opening_element().map(|it| self.to(it.name.node_id())).or_else(|| self.callee())
    }

    /// What [`Self::invoked`] is given. A JSX tag is its own only operand: it stands for its attributes.
    pub(crate) fn operands(self) -> Vec<Self> {
        match self.kind() {
            AstKind::TaggedTemplateExpression(it) => {
                let holes = it.quasi.expressions.iter().map(|it| it.node_id());
                std::iter::once(it.quasi.node_id()).chain(holes).map(|id| self.to(id)).collect()
            }
            AstKind::JSXOpeningElement(_) => vec![self],
            _ => self.arguments(),
        }
    }

    pub(crate) fn type_arguments(self) -> Vec<Self> {
        let list = match self.kind() {
            AstKind::CallExpression(it) => it.type_arguments.as_deref(),
            AstKind::NewExpression(it) => it.type_arguments.as_deref(),
            AstKind::TaggedTemplateExpression(it) => it.type_arguments.as_deref(),
            AstKind::JSXOpeningElement(it) => it.type_arguments.as_deref(),
            AstKind::TSTypeReference(it) => it.type_arguments.as_deref(),
            AstKind::TSImportType(it) => it.type_arguments.as_deref(),
            AstKind::TSInterfaceHeritage(it) => it.type_arguments.as_deref(),
            AstKind::TSClassImplements(it) => it.type_arguments.as_deref(),
            AstKind::Class(it) if it.heritage_type_arguments().is_none() => {
                return self.jsdoc_base_arguments();
            }
            AstKind::Class(it) => it.heritage_type_arguments(),
            _ => None,
        };
        list.into_iter().flat_map(|it| &it.params).map(|it| self.to(it.node_id())).collect()
    }

    /// The last name of an identifier or a member access.
    pub(crate) fn last_name(self) -> Option<&'p str> {
        match self.unwrapped().kind() {
            AstKind::IdentifierReference(it) => Some(it.name.as_str()),
            AstKind::StaticMemberExpression(it) => Some(it.property.name.as_str()),
            _ => None,
        }
    }
}
