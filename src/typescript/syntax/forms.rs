//! Forms of code that mean the same whatever their spaces, comments and parentheses.

use oxc_ast::AstKind;
use oxc_ast::ast::{RegExpFlags, VariableDeclarationKind};

use super::{Binder, Callable, Node, Spanned};

impl<'p> Node<'p> {
    /// `[]`.
    pub(crate) fn is_empty_list(self) -> bool {
        self.bare().kind().as_array_expression().is_some_and(|it| it.elements.is_empty())
    }

    pub(crate) fn is_true(self) -> bool {
        self.bare().kind().as_boolean_literal().is_some_and(|it| it.value)
    }

    /// A regular expression remembers where it stopped only with the flag `g` or `y`.
    pub(crate) fn is_stateless_pattern(self) -> bool {
        let literal = self.kind().as_reg_exp_literal();
        literal.is_some_and(|it| !it.regex.flags.intersects(RegExpFlags::G | RegExpFlags::Y))
    }

    pub(crate) fn has_decorator(self) -> bool {
        self.children().any(|it| matches!(it.kind(), AstKind::Decorator(_)))
    }

    pub(crate) fn has_comments(self) -> bool {
        let span = oxc_span::Span::new(self.start().into(), self.end().into());
        self.module.semantic().has_comments_between(span)
    }

    /// The type of `value as T` or `<T>value`.
    pub(crate) fn cast_type(self) -> Option<Self> {
        let written = match self.kind() {
            AstKind::TSAsExpression(it) => &it.type_annotation,
            AstKind::TSTypeAssertion(it) => &it.type_annotation,
            _ => return None,
        };
        Some(self.to(written.without_parenthesized().node_id()))
    }

    /// `value as const`.
    pub(crate) fn is_const_cast(self) -> bool {
        let reference = self.cast_type().and_then(|it| it.kind().as_ts_type_reference());
        reference.is_some_and(|it| it.type_name.is_const())
    }

    /// `value as any` or `value as unknown`.
    pub(crate) fn is_cast_to_top(self) -> bool {
        let written = self.cast_type().map(Self::kind);
        matches!(written, Some(AstKind::TSAnyKeyword(_) | AstKind::TSUnknownKeyword(_)))
    }

    /// `useName(...)` or `use(...)`, as React's hooks are called.
    pub(crate) fn looks_like_hook_call(self) -> bool {
        let rest = self.callee().and_then(Self::last_name).and_then(|name| name.strip_prefix("use"));
        rest.is_some_and(|rest| {
            rest.starts_with(char::is_uppercase)
                || rest.is_empty() && self.callee().is_some_and(Self::is_name)
        })
    }

    /// `a.b.c`, if the expression is only that.
    pub(crate) fn dotted_path(self) -> Option<String> {
        let node = self.bare();
        match node.kind() {
            AstKind::StaticMemberExpression(it) if !it.optional => {
                Some(format!("{}.{}", node.of(&it.object).dotted_path()?, it.property.name))
            }
            _ => (node.is_name() || node.is_this()).then(|| node.text().to_owned()),
        }
    }

    /// Whether the two have the same tree.
    pub(crate) fn is_same_code(self, other: Self) -> bool {
        let (one, other) = (self.bare(), other.bare());
        if one.kind().ty() != other.kind().ty() || one.token() != other.token() {
            return false;
        }
        let [ours, theirs] = [one, other].map(|it| it.children().collect::<Vec<_>>());
        ours.len() == theirs.len() && ours.into_iter().zip(theirs).all(|(a, b)| a.is_same_code(b))
    }

    /// What tells the node from others of its kind with the same children.
    fn token(self) -> &'p str {
        let link = |is_optional| if is_optional { "?." } else { "" };
        match self.kind() {
            AstKind::BinaryExpression(it) => it.operator.as_str(),
            AstKind::LogicalExpression(it) => it.operator.as_str(),
            AstKind::UnaryExpression(it) => it.operator.as_str(),
            AstKind::CallExpression(it) => link(it.optional),
            AstKind::StringLiteral(it) => it.value.as_str(),
            _ if let Some(access) = self.access() => link(access.is_optional),
            AstKind::ChainExpression(_)
            | AstKind::ConditionalExpression(_)
            | AstKind::TSNonNullExpression(_)
            | AstKind::TSAsExpression(_)
            | AstKind::AwaitExpression(_)
            | AstKind::SpreadElement(_)
            | AstKind::NewExpression(_)
            | AstKind::ArrayExpression(_)
            | AstKind::TemplateLiteral(_) => "",
            _ => self.text(),
        }
    }
}

impl<'p> Callable<'p> {
    /// The type that is given to its result, in code or in a JSDoc comment.
    pub(crate) fn written_result(&self) -> Option<Node<'p>> {
        Some(self.node.to(self.node.header()?.result?.type_annotation.node_id()))
    }
}

impl<'p> Binder<'p> {
    /// In code or in a JSDoc comment.
    pub(crate) fn written_type(&self) -> Option<Node<'p>> {
        Some(self.node.to(self.node.annotation()?.node_id()))
    }

    /// `None` for a parameter.
    pub(crate) fn keyword(&self) -> Option<VariableDeclarationKind> {
        self.node.parent().kind().as_variable_declaration().map(|it| it.kind)
    }

    pub(crate) fn is_var(&self) -> bool {
        self.keyword() == Some(VariableDeclarationKind::Var)
    }
}
