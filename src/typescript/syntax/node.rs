//! A node together with its file, from which the tree can be walked in any direction.

use oxc_ast::AstKind;
use oxc_ast::ast::{Expression, UnaryOperator};
use oxc_semantic::NodeId;

use super::{Spanned, nodes};
use crate::report::Place;
use crate::text::TextRange;
use crate::typescript::{Module, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node<'p> {
    pub(crate) module: &'p Module,
    pub(crate) id: NodeId,
}

/// `a.b`, `a.#b` or `a[b]`.
#[derive(Clone, Copy)]
pub(crate) struct Access<'p> {
    pub(crate) object: Node<'p>,
    /// `None` if it is computed.
    pub(crate) name: Option<&'p str>,
    /// What stands after the dot, or between the brackets.
    pub(crate) key: Node<'p>,
    pub(crate) is_optional: bool,
}

impl<'p> Node<'p> {
    /// The innermost node that holds `range`.
    pub(crate) fn around(module: &'p Module, range: TextRange) -> Self {
        Self { module, id: module.node_at(range).node_id() }
    }

    /// Another node of the same file.
    pub(crate) fn to(self, id: NodeId) -> Self {
        Self { id, ..self }
    }

    pub(crate) fn of(self, expression: &Expression<'_>) -> Self {
        self.to(expression.node_id())
    }

    pub(crate) fn is(self, expression: &Expression<'_>) -> bool {
        self.id == expression.node_id()
    }

    pub(crate) fn kind(self) -> AstKind<'p> {
        self.module.node(self.id)
    }

    pub(crate) fn text(self) -> &'p str {
        self.module.text(self)
    }

    pub(crate) fn place(self) -> Place {
        self.module.place(self)
    }

    /// Its first line, short enough for a message.
    pub(crate) fn excerpt(self) -> String {
        let line: String = self.text().chars().take_while(|it| !matches!(it, '\n' | '\r')).take(40).collect();
        if line.len() < self.text().len() { format!("`{line}...`") } else { format!("`{line}`") }
    }

    /// The program is its own parent.
    pub(crate) fn parent(self) -> Self {
        self.to(self.module.nodes().parent_id(self.id))
    }

    /// From the parent up to the program.
    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> + Clone {
        self.module.nodes().ancestor_ids(self.id).map(move |id| self.to(id))
    }

    /// The node itself, then its ancestors.
    pub(crate) fn upward(self) -> impl Iterator<Item = Self> + Clone {
        std::iter::once(self).chain(self.ancestors())
    }

    /// Without those that a comment adds to code.
    pub(crate) fn children(self) -> impl Iterator<Item = Self> {
        let is_jsdoc = self.is_jsdoc();
        self.descendants().skip(1).filter(move |it| it.parent() == self && it.is_jsdoc() == is_jsdoc)
    }

    /// The node and all below it, each before its children.
    pub(crate) fn descendants(self) -> impl Iterator<Item = Self> {
        self.module.descendants(self.id).map(move |it| self.to(it.node_id()))
    }

    /// The same, without what lies below a node that `is_closed`.
    pub(crate) fn descendants_outside(self, is_closed: impl Fn(Self) -> bool) -> impl Iterator<Item = Self> {
        let mut closed: Option<NodeId> = None;
        self.descendants().filter(move |&it| {
            if closed.is_some_and(|closed| it.parent().id >= closed) {
                return false;
            }
            closed = is_closed(it).then_some(it.id);
            true
        })
    }

    /// The node and those below it that run in the same frame.
    pub(crate) fn own_code(self) -> impl Iterator<Item = Self> {
        self.descendants_outside(|it| it.is_frame() || it.is_type())
    }

    pub(crate) fn holds(self, other: Self) -> bool {
        self.module == other.module && self.range().contains_range(other.range())
    }

    /// Without its parentheses.
    pub(crate) fn bare(self) -> Self {
        match self.kind() {
            AstKind::ParenthesizedExpression(it) => self.of(&it.expression).bare(),
            _ => self,
        }
    }

    /// With its parentheses.
    pub(crate) fn grouped(self) -> Self {
        let is_group = |it: &Self| matches!(it.kind(), AstKind::ParenthesizedExpression(_));
        self.ancestors().take_while(is_group).last().unwrap_or(self)
    }

    /// Without parentheses, casts and `!`.
    pub(crate) fn unwrapped(self) -> Self {
        let inner = self.is_wrapper().then(|| self.children().find(|it| !it.is_type())).flatten();
        inner.map_or(self, Self::unwrapped)
    }

    /// With the parentheses, casts and `!` around it.
    pub(crate) fn wrapped(self) -> Self {
        self.ancestors().take_while(|it| it.is_wrapper()).last().unwrap_or(self)
    }

    /// What an identifier declares or refers to.
    pub(crate) fn symbol(self) -> Option<Symbol<'p>> {
        match self.kind() {
            AstKind::IdentifierReference(it) => self.module.symbol_of(it),
            AstKind::BindingIdentifier(it) => self.module.declared_by(it),
            _ => None,
        }
    }

    pub(crate) fn is_name(self) -> bool {
        matches!(self.kind(), AstKind::IdentifierReference(_))
    }

    pub(crate) fn is_this(self) -> bool {
        matches!(self.kind(), AstKind::ThisExpression(_))
    }

    pub(crate) fn access(self) -> Option<Access<'p>> {
        let (object, key, is_optional) = match self.kind() {
            AstKind::StaticMemberExpression(it) => (&it.object, it.property.node_id(), it.optional),
            AstKind::PrivateFieldExpression(it) => (&it.object, it.field.node_id(), it.optional),
            AstKind::ComputedMemberExpression(it) => (&it.object, it.expression.node_id(), it.optional),
            _ => return None,
        };
        let name = match self.kind() {
            AstKind::ComputedMemberExpression(it) => nodes::string_value(&it.expression).map(|it| it.0),
            _ => Some(self.to(key).text()),
        };
        Some(Access { object: self.of(object), name, key: self.to(key), is_optional })
    }

    /// The access of which this is the object.
    pub(crate) fn accessed(self) -> Option<Access<'p>> {
        self.parent().access().filter(|it| it.object == self)
    }

    /// The longest chain of accesses that starts with this: `a.b.c` for `a`.
    pub(crate) fn whole_access(self) -> Option<Self> {
        let outer = |it: &Self| it.wrapped().accessed().map(|_| it.wrapped().parent());
        std::iter::successors(outer(&self), outer).last()
    }

    /// What a call, a `new` or a tagged template calls.
    pub(crate) fn callee(self) -> Option<Self> {
        match self.kind() {
            AstKind::CallExpression(it) => Some(self.of(&it.callee)),
            AstKind::NewExpression(it) => Some(self.of(&it.callee)),
            AstKind::TaggedTemplateExpression(it) => Some(self.of(&it.tag)),
            _ => None,
        }
    }

    pub(crate) fn arguments(self) -> Vec<Self> {
        let arguments = match self.kind() {
            AstKind::CallExpression(it) => &it.arguments[..],
            AstKind::NewExpression(it) => &it.arguments[..],
            _ => &[],
        };
        arguments.iter().map(|it| self.to(it.node_id())).collect()
    }

    /// The call of which this is the callee.
    pub(crate) fn called(self) -> Option<Self> {
        let whole = self.wrapped();
        Some(whole.parent()).filter(|it| it.callee() == Some(whole))
    }

    /// The call of which this is an argument, and which one.
    pub(crate) fn passed(self) -> Option<(Self, usize)> {
        Some((self.parent(), self.parent().arguments().iter().position(|it| *it == self)?))
    }

    /// Whether this name or access is assigned, updated or deleted.
    pub(crate) fn is_target(self) -> bool {
        let whole = self.wrapped();
        match whole.parent().kind() {
            AstKind::AssignmentExpression(it) => !whole.is(&it.right),
            AstKind::AssignmentTargetWithDefault(it) => !whole.is(&it.init),
            AstKind::AssignmentTargetPropertyIdentifier(it) => whole.id == it.binding.node_id(),
            AstKind::AssignmentTargetPropertyProperty(it) => whole.range() == it.binding.range(),
            AstKind::ForInStatement(it) => whole.range() == it.left.range(),
            AstKind::ForOfStatement(it) => whole.range() == it.left.range(),
            AstKind::UnaryExpression(it) => it.operator == UnaryOperator::Delete,
            AstKind::UpdateExpression(_)
            | AstKind::ArrayAssignmentTarget(_)
            | AstKind::AssignmentTargetRest(_) => true,
            _ => false,
        }
    }

    /// Whether this target's old value is read, as by `+=`.
    pub(crate) fn is_updated(self) -> bool {
        match self.wrapped().parent().kind() {
            AstKind::AssignmentExpression(it) => !it.operator.is_assign(),
            parent => matches!(parent, AstKind::UpdateExpression(_)),
        }
    }

    pub(crate) fn is_function(self) -> bool {
        self.kind().is_function_like()
    }

    /// A `function` statement without a body, which is not merely declared.
    pub(crate) fn is_function_overload(self) -> bool {
        self.kind().as_function().is_some_and(|it| it.is_ts_declare_function() && !it.declare)
    }

    /// Whether the code in it has variables and a flow of control of its own.
    pub(crate) fn is_frame(self) -> bool {
        self.is_function()
            || matches!(
                self.kind(),
                AstKind::Program(_)
                    | AstKind::StaticBlock(_)
                    | AstKind::TSModuleBlock(_)
                    | AstKind::PropertyDefinition(_)
                    | AstKind::AccessorProperty(_)
            )
    }

    pub(crate) fn frame(self) -> Self {
        self.ancestors().find(|it| it.is_frame()).unwrap_or(self)
    }

    /// The frame that gives `this`, `super` and `arguments` their meaning here.
    pub(crate) fn this_frame(self) -> Self {
        let binds = |it: &Self| it.is_frame() && !matches!(it.kind(), AstKind::ArrowFunctionExpression(_));
        self.ancestors().find(binds).unwrap_or(self)
    }

    /// Whether it is `this`, `super`, `arguments` or `new.target`.
    pub(crate) fn depends_on_call(self) -> bool {
        matches!(self.kind(), AstKind::ThisExpression(_) | AstKind::Super(_) | AstKind::NewTarget(_))
            || self.is_name() && self.text() == "arguments"
    }

    /// Whether it is erased, with all below it.
    pub(crate) fn is_type(self) -> bool {
        match self.kind() {
            AstKind::TSTypeAnnotation(_)
            | AstKind::TSTypeParameterInstantiation(_)
            | AstKind::TSTypeParameterDeclaration(_)
            | AstKind::TSTypeAliasDeclaration(_)
            | AstKind::TSInterfaceDeclaration(_)
            | AstKind::TSClassImplements(_)
            | AstKind::TSIndexSignature(_)
            | AstKind::TSThisParameter(_) => true,
            _ if self.is_jsdoc() => true,
            _ => match self.parent().kind() {
                AstKind::TSAsExpression(it) => !self.is(&it.expression),
                AstKind::TSSatisfiesExpression(it) => !self.is(&it.expression),
                AstKind::TSTypeAssertion(it) => !self.is(&it.expression),
                _ => false,
            },
        }
    }

    pub(crate) fn is_in_type(self) -> bool {
        self.upward().any(Self::is_type)
    }

    /// The statements that it holds directly.
    pub(crate) fn statements(self) -> Vec<Self> {
        let list = nodes::statements_of(self.kind()).unwrap_or_default();
        list.iter().map(|it| self.to(it.node_id())).collect()
    }

    /// Whether it is one of a list of statements.
    pub(crate) fn is_listed(self) -> bool {
        nodes::statements_of(self.parent().kind())
            .is_some_and(|list| list.iter().any(|it| it.node_id() == self.id))
    }

    /// Whether it is the body of an `if`, an `else`, a loop or a label.
    pub(crate) fn is_body(self) -> bool {
        let body = match self.parent().kind() {
            AstKind::IfStatement(it) => return !self.is(&it.test),
            AstKind::WhileStatement(it) => &it.body,
            AstKind::DoWhileStatement(it) => &it.body,
            AstKind::ForStatement(it) => &it.body,
            AstKind::ForInStatement(it) => &it.body,
            AstKind::ForOfStatement(it) => &it.body,
            AstKind::LabeledStatement(it) => &it.body,
            AstKind::WithStatement(it) => &it.body,
            _ => return false,
        };
        body.node_id() == self.id
    }

    /// Whether it is the expression that an arrow function has for a body.
    pub(crate) fn is_arrow_body(self) -> bool {
        let arrow = self.parent().kind().as_arrow_function_expression();
        arrow.and_then(|it| it.get_expression()).is_some_and(|it| self.is(it))
    }

    pub(crate) fn is_loop(self) -> bool {
        self.kind().is_iteration_statement()
    }

    pub(crate) fn is_expression(self) -> bool {
        use AstKind::*;
        match self.kind() {
            Function(it) => it.is_expression(),
            Class(it) => it.is_expression(),
            kind => {
                kind.is_literal()
                    || self.is_wrapper()
                    || self.access().is_some()
                    || self.callee().is_some()
                    || matches!(
                        kind,
                        IdentifierReference(_) | ThisExpression(_) | ArrayExpression(_) | ObjectExpression(_)
                    )
                    || matches!(
                        kind,
                        ArrowFunctionExpression(_) | AssignmentExpression(_) | AwaitExpression(_)
                    )
                    || matches!(kind, BinaryExpression(_) | ConditionalExpression(_) | ImportExpression(_))
                    || matches!(kind, LogicalExpression(_) | SequenceExpression(_) | UnaryExpression(_))
                    || matches!(kind, UpdateExpression(_) | YieldExpression(_) | PrivateInExpression(_))
                    || matches!(kind, ImportMeta(_) | NewTarget(_) | JSXElement(_) | JSXFragment(_))
                    || matches!(kind, TSInstantiationExpression(_) | TemplateLiteral(_))
            }
        }
    }

    /// A number, a string, a boolean, `null` or `undefined`, spelled out.
    pub(crate) fn is_literal(self) -> bool {
        match self.kind() {
            AstKind::TemplateLiteral(it) => it.expressions.is_empty(),
            AstKind::UnaryExpression(it) => it.operator.is_arithmetic() && it.argument.is_number_literal(),
            AstKind::RegExpLiteral(_) => false,
            kind => kind.is_literal() || self.is_nullish(),
        }
    }

    pub(crate) fn is_nullish(self) -> bool {
        match self.kind() {
            AstKind::NullLiteral(_) => true,
            AstKind::UnaryExpression(it) => it.operator.is_void() && it.argument.is_literal(),
            _ => self.is_name() && self.text() == "undefined",
        }
    }

    fn is_wrapper(self) -> bool {
        nodes::is_wrapper(self.kind()) || matches!(self.kind(), AstKind::ChainExpression(_))
    }
}

impl Spanned for Node<'_> {
    fn range(self) -> TextRange {
        self.kind().range()
    }
}
