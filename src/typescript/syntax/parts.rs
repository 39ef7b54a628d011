//! The parts of functions and of variables, whatever syntax declares them.

use oxc_ast::AstKind;
use oxc_ast::ast::{FormalParameters, TSTypeAnnotation, TSTypeParameterDeclaration};
use oxc_semantic::NodeId;

use super::Node;
use crate::typescript::scopes::Role;
use crate::typescript::{Space, Symbol};

/// A function, an arrow function, or a signature in a type.
#[derive(Clone, Copy)]
pub(crate) struct Callable<'p> {
    pub(crate) node: Node<'p>,
    pub(crate) is_async: bool,
    pub(crate) is_generator: bool,
    /// A block, or an arrow's expression.
    pub(crate) body: Option<Node<'p>>,
    pub(crate) returns: Option<Node<'p>>,
    pub(crate) type_parameters: Option<&'p TSTypeParameterDeclaration<'p>>,
    pub(crate) parameters: &'p FormalParameters<'p>,
}

/// A declarator or a parameter.
#[derive(Clone, Copy)]
pub(crate) struct Binder<'p> {
    pub(crate) node: Node<'p>,
    pub(crate) pattern: Node<'p>,
    pub(crate) annotation: Option<Node<'p>>,
    /// The initial value, or the default.
    pub(crate) value: Option<Node<'p>>,
    pub(crate) is_optional: bool,
    pub(crate) is_rest: bool,
}

impl<'p> Node<'p> {
    pub(crate) fn callable(self) -> Option<Callable<'p>> {
        let (type_parameters, parameters, returns) = match self.kind() {
            AstKind::Function(it) => (&it.type_parameters, &it.params, it.return_type.as_deref()),
            AstKind::ArrowFunctionExpression(it) => {
                (&it.type_parameters, &it.params, it.return_type.as_deref())
            }
            AstKind::TSMethodSignature(it) => (&it.type_parameters, &it.params, it.return_type.as_deref()),
            AstKind::TSCallSignatureDeclaration(it) => {
                (&it.type_parameters, &it.params, it.return_type.as_deref())
            }
            AstKind::TSConstructSignatureDeclaration(it) => {
                (&it.type_parameters, &it.params, it.return_type.as_deref())
            }
            AstKind::TSFunctionType(it) => (&it.type_parameters, &it.params, Some(&*it.return_type)),
            _ => return None,
        };
        let (is_async, is_generator, body) = match self.kind() {
            AstKind::Function(it) => (it.r#async, it.generator, it.body.as_ref().map(|it| it.node_id())),
            AstKind::ArrowFunctionExpression(it) => (it.r#async, false, Some(it.body.node_id())),
            _ => (false, false, None),
        };
        Some(Callable {
            node: self,
            is_async,
            is_generator,
            body: body.map(|id| self.to(id)),
            returns: self.annotated(returns),
            type_parameters: type_parameters.as_deref().filter(|it| self.is_code(it.node_id())),
            parameters,
        })
    }

    pub(crate) fn binder(self) -> Option<Binder<'p>> {
        let (pattern, annotation, value, is_optional) = match self.kind() {
            AstKind::VariableDeclarator(it) => (&it.id, &it.type_annotation, it.init.as_ref(), false),
            AstKind::FormalParameter(it) => {
                (&it.pattern, &it.type_annotation, it.initializer.as_deref(), it.optional)
            }
            AstKind::FormalParameterRest(it) => (&it.rest.argument, &it.type_annotation, None, false),
            AstKind::CatchParameter(it) => (&it.pattern, &it.type_annotation, None, false),
            _ => return None,
        };
        Some(Binder {
            node: self,
            pattern: self.to(pattern.node_id()),
            annotation: self.annotated(annotation.as_deref()),
            value: value.map(|it| self.of(it)),
            is_optional,
            is_rest: matches!(self.kind(), AstKind::FormalParameterRest(_)),
        })
    }

    /// A type that is written in code. One from a JSDoc comment is for inference alone, and cannot be copied.
    pub(crate) fn annotated(self, annotation: Option<&TSTypeAnnotation<'_>>) -> Option<Self> {
        annotation.filter(|it| self.is_code(it.node_id())).map(|it| self.to(it.type_annotation.node_id()))
    }

    /// Whether this child stands in a comment only if the node does.
    fn is_code(self, child: NodeId) -> bool {
        self.is_jsdoc() == self.to(child).is_jsdoc()
    }

    /// The class of which this function, field or static block is a member, and the member.
    pub(crate) fn class_and_member(self) -> Option<(Self, Self)> {
        let member = if matches!(self.kind(), AstKind::Function(_)) { self.parent() } else { self };
        matches!(member.parent().kind(), AstKind::ClassBody(_)).then(|| (member.parent().parent(), member))
    }

    pub(crate) fn is_constructor(self) -> bool {
        self.is_function()
            && self.parent().kind().as_method_definition().is_some_and(|it| it.kind.is_constructor())
    }

    /// Whether a variable of this written type may be read before it is assigned.
    pub(crate) fn admits_undefined(self) -> bool {
        match self.kind() {
            AstKind::TSUnionType(_) | AstKind::TSParenthesizedType(_) => {
                self.children().any(Self::admits_undefined)
            }
            _ => matches!(self.text(), "undefined" | "any" | "unknown" | "void"),
        }
    }

    /// The `value` of `return value` or of `throw value`.
    pub(crate) fn operand(self) -> Option<Self> {
        self.children().next()
    }
}

impl<'p> Callable<'p> {
    pub(crate) fn binders(&self) -> Vec<Binder<'p>> {
        self.node.to(self.parameters.node_id()).children().filter_map(Node::binder).collect()
    }

    pub(crate) fn type_variables(&self) -> Vec<Node<'p>> {
        self.type_parameters.iter().flat_map(|it| &it.params).map(|it| self.node.to(it.node_id())).collect()
    }

    pub(crate) fn return_statements(&self) -> impl Iterator<Item = Node<'p>> + use<'p> {
        let code = self.body.into_iter().flat_map(Node::own_code);
        code.filter(|it| matches!(it.kind(), AstKind::ReturnStatement(_)))
    }

    /// The expressions that it returns.
    pub(crate) fn results(&self) -> Vec<Node<'p>> {
        match self.body {
            Some(body) if body.is_arrow_body() => vec![body],
            _ => self.return_statements().filter_map(Node::operand).collect(),
        }
    }
}

impl<'p> Binder<'p> {
    /// The variable, unless it is a pattern.
    pub(crate) fn variable(&self) -> Option<Symbol<'p>> {
        self.pattern.symbol()
    }

    pub(crate) fn is_parameter(&self) -> bool {
        matches!(self.node.parent().kind(), AstKind::FormalParameters(_))
    }
}

impl<'p> Symbol<'p> {
    /// The identifiers that spell it in its own file, declarations included.
    pub(crate) fn mentions(self) -> impl Iterator<Item = Node<'p>> {
        self.occurrences().map(move |it| Node { module: self.module, id: it.node })
    }

    pub(crate) fn uses(self) -> impl Iterator<Item = Node<'p>> {
        self.mentions().filter(|it| it.is_name())
    }

    pub(crate) fn assignments(self) -> impl Iterator<Item = Node<'p>> {
        let writes = self.occurrences().filter(|it| it.role == Role::Write);
        writes.map(move |it| Node { module: self.module, id: it.node })
    }

    /// The node of its last declaration as a value, which for an overloaded function has the body.
    pub(crate) fn definition(self) -> Option<Node<'p>> {
        self.declarations(Space::VALUE).last().map(|it| Node { module: self.module, id: it.node })
    }

    /// The declarator or parameter whose pattern holds it.
    pub(crate) fn binder(self) -> Option<Binder<'p>> {
        let definition = self.definition()?;
        definition.binder().or_else(|| {
            let is_rest = matches!(definition.kind(), AstKind::BindingRestElement(_));
            definition.ancestors().filter(|_| is_rest).find_map(Node::binder)
        })
    }

    /// The declarator or parameter that declares it alone.
    pub(crate) fn own_binder(self) -> Option<Binder<'p>> {
        self.binder().filter(|it| it.variable() == Some(self))
    }

    /// The value of a variable that has only one.
    pub(crate) fn only_value(self) -> Option<Node<'p>> {
        // An assignment to a constant throws, so there is no need to look for one.
        let is_fixed = self.declarations(Space::VALUE).count() == 1
            && (self.flags().is_const_variable() || !self.is_reassigned());
        self.own_binder().filter(|it| is_fixed && !it.is_parameter())?.value
    }

    /// The frame of which it is a variable.
    pub(crate) fn frame(self) -> Node<'p> {
        let scope = Node { module: self.module, id: self.module.scopes.scope(self.scope()).node };
        let body = scope.children().find(|it| matches!(it.kind(), AstKind::TSModuleBlock(_)));
        if scope.is_frame() { scope } else { body.unwrap_or_else(|| scope.frame()) }
    }
}
