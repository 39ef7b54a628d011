//! Which parentheses an expression needs in the place of another.

use oxc_ast::AstKind;
use oxc_ast::ast::{BinaryOperator, LogicalOperator};

use super::{Node, Spanned, names};
use crate::text::Snippet;

/// An expression to be written, at the left margin.
#[derive(Clone, Debug)]
pub(crate) struct Phrase {
    pub(crate) code: Snippet,
    pub(crate) level: Level,
}

/// How tightly an expression holds together, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Level {
    Sequence,
    /// Also arrow functions and `yield`.
    Assignment,
    Conditional,
    /// It binds as `<` does, but its type would swallow a following `<`, `|` or `&`.
    Cast,
    Coalesce,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Relation,
    Shift,
    Sum,
    Product,
    Power,
    Unary,
    Update,
    /// What a following dot or call would change: `new A`, `a?.b`, `f<T>`, `1`, a function expression.
    Open,
    /// It holds a call, so it cannot follow `new`.
    Call,
    Primary,
}

impl Phrase {
    pub(crate) fn new(code: impl Into<Snippet>, level: Level) -> Self {
        Self { code: code.into(), level }
    }

    pub(crate) fn name(name: &str) -> Self {
        Self::new(name, Level::Primary)
    }

    /// In parentheses, unless it holds together at least as `level` does.
    pub(crate) fn at_least(self, level: Level) -> Snippet {
        if self.level < level { self.code.parenthesized() } else { self.code }
    }

    /// As an argument, an element or an initial value.
    pub(crate) fn item(self) -> Snippet {
        self.at_least(Level::Assignment)
    }

    /// As the expression of a statement.
    pub(crate) fn statement(self) -> Snippet {
        if opens_like_a_statement(&self.code.to_string()) { self.code.parenthesized() } else { self.code }
    }

    /// After `return` or `throw`, where a line end would end the statement.
    pub(crate) fn returned(self) -> Snippet {
        if self.code.to_string().starts_with("//") || opens_with_lines_of_comment(&self.code.to_string()) {
            self.code.parenthesized()
        } else {
            self.code
        }
    }

    #[must_use]
    pub(crate) fn cast(self, to: impl Into<Snippet>) -> Self {
        let code = if self.level == Level::Cast { self.code } else { self.at_least(Level::Unary) };
        Self::new(code.then(" as ").then(to), Level::Cast)
    }

    #[must_use]
    pub(crate) fn non_null(self) -> Self {
        let level = self.level.max(Level::Open);
        Self::new(self.at_least(Level::Open).then("!"), level)
    }

    #[must_use]
    pub(crate) fn negated(self) -> Self {
        Self::new(Snippet::from("!").then(self.at_least(Level::Unary)), Level::Unary)
    }

    /// What to write in the place of `slot`.
    pub(crate) fn fitted(self, slot: Node<'_>) -> Snippet {
        let text = self.code.to_string();
        match slot.parent().kind() {
            AstKind::ObjectProperty(it) if it.shorthand && text != slot.text() => {
                return Snippet::from(format!("{}: ", slot.text())).then(self.item());
            }
            AstKind::JSXElement(_) | AstKind::JSXFragment(_) | AstKind::JSXAttribute(_)
                if !text.starts_with('<') =>
            {
                return Snippet::from("{").then(self.item()).then("}");
            }
            _ => {}
        }
        let needs_parentheses = !fits(self.level, slot) || misreads(&text, slot);
        if needs_parentheses { self.code.parenthesized() } else { self.code }
    }
}

impl Level {
    pub(crate) fn of(node: Node<'_>) -> Self {
        match node.kind() {
            _ if node.is_jsdoc_cast()
                && let Some(operand) = node.operand() =>
            {
                Self::of(operand)
            }
            AstKind::SequenceExpression(_) => Self::Sequence,
            AstKind::AssignmentExpression(_)
            | AstKind::ArrowFunctionExpression(_)
            | AstKind::YieldExpression(_) => Self::Assignment,
            AstKind::ConditionalExpression(_) => Self::Conditional,
            AstKind::TSAsExpression(_) | AstKind::TSSatisfiesExpression(_) => Self::Cast,
            AstKind::LogicalExpression(it) => match it.operator {
                LogicalOperator::Coalesce => Self::Coalesce,
                LogicalOperator::Or => Self::Or,
                LogicalOperator::And => Self::And,
            },
            AstKind::BinaryExpression(it) => Self::of_operator(it.operator),
            AstKind::PrivateInExpression(_) => Self::Relation,
            AstKind::UnaryExpression(_) | AstKind::AwaitExpression(_) | AstKind::TSTypeAssertion(_) => {
                Self::Unary
            }
            AstKind::UpdateExpression(_) => Self::Update,
            AstKind::NewExpression(_) if node.children().any(|it| it.end() == node.end()) => Self::Open,
            AstKind::ChainExpression(_)
            | AstKind::TSInstantiationExpression(_)
            | AstKind::NumericLiteral(_)
            | AstKind::Function(_)
            | AstKind::Class(_)
            | AstKind::JSXElement(_)
            | AstKind::JSXFragment(_) => Self::Open,
            AstKind::CallExpression(_)
            | AstKind::ImportExpression(_)
            | AstKind::TaggedTemplateExpression(_) => Self::Call,
            // Its first operand may have been replaced by a call.
            AstKind::TSNonNullExpression(_) => Self::Call,
            _ if node.access().is_some() => Self::Call,
            _ => Self::Primary,
        }
    }

    fn of_operator(operator: BinaryOperator) -> Self {
        match operator {
            BinaryOperator::BitwiseOR => Self::BitOr,
            BinaryOperator::BitwiseXOR => Self::BitXor,
            BinaryOperator::BitwiseAnd => Self::BitAnd,
            BinaryOperator::Addition | BinaryOperator::Subtraction => Self::Sum,
            BinaryOperator::Exponential => Self::Power,
            _ if operator.is_equality() => Self::Equality,
            _ if operator.is_bitshift() => Self::Shift,
            _ if operator.is_multiplicative() => Self::Product,
            _ => Self::Relation,
        }
    }
}

/// Whether an expression of this level may stand for `slot` without parentheses.
pub(crate) fn fits(level: Level, slot: Node<'_>) -> bool {
    let (parent, is_first) = (slot.parent(), slot.start() == slot.parent().start());
    let own = Level::of(parent);
    match parent.kind() {
        _ if parent.is_jsdoc_cast() => fits(level, parent),
        AstKind::LogicalExpression(_) if own == Level::Coalesce => level >= Level::BitOr || level == own,
        // These operators are associative, in their values and in the order of their effects.
        AstKind::LogicalExpression(_) => level >= own,
        AstKind::BinaryExpression(_) if own == Level::Power => {
            level >= if is_first { Level::Update } else { own }
        }
        AstKind::BinaryExpression(_) if own == Level::Equality => level > own,
        AstKind::BinaryExpression(_) | AstKind::PrivateInExpression(_) => {
            level > own || is_first && level == own
        }
        AstKind::ConditionalExpression(_) if is_first => level > Level::Cast,
        AstKind::TSAsExpression(_) | AstKind::TSSatisfiesExpression(_) => {
            level == own || level >= Level::Unary
        }
        AstKind::UnaryExpression(_) | AstKind::AwaitExpression(_) | AstKind::TSTypeAssertion(_) => {
            level >= Level::Unary
        }
        AstKind::UpdateExpression(_) | AstKind::Class(_) | AstKind::TSInstantiationExpression(_) => {
            level >= Level::Call
        }
        AstKind::AssignmentExpression(_) if is_first => level >= Level::Call,
        AstKind::TSNonNullExpression(_) => level >= Level::Call,
        AstKind::Decorator(_) => level == Level::Primary,
        _ if parent.callee() == Some(slot) || slot.accessed().is_some() => level >= Level::Call,
        AstKind::ParenthesizedExpression(_)
        | AstKind::ExpressionStatement(_)
        | AstKind::ReturnStatement(_)
        | AstKind::ThrowStatement(_)
        | AstKind::IfStatement(_)
        | AstKind::WhileStatement(_)
        | AstKind::DoWhileStatement(_)
        | AstKind::SwitchStatement(_)
        | AstKind::ForStatement(_) => true,
        _ => level >= Level::Assignment,
    }
}

/// Whether `text` would be taken for something else at `slot`, whatever its level.
fn misreads(text: &str, slot: Node<'_>) -> bool {
    let leads = |it: &Node<'_>| it.start() == slot.start() && it.is_expression();
    let led = slot.upward().take_while(leads).last().unwrap_or(slot);
    let opens_statement =
        matches!(led.parent().kind(), AstKind::ExpressionStatement(_) | AstKind::ExportDefaultDeclaration(_));
    let follows_new = slot.upward().take_while(leads).any(|it| {
        let is_chain = it == slot || it.access().is_some();
        is_chain && matches!(it.parent().kind(), AstKind::NewExpression(new) if it.is(&new.callee))
    });
    let is_loop_header = |it: Node<'_>| {
        it.parent()
            .kind()
            .as_for_statement()
            .and_then(|it| it.init.as_ref())
            .is_some_and(|init| init.range() == it.range())
    };
    let before = slot.module.source.text()[..slot.start().to_usize()].chars().next_back();
    opens_statement && opens_like_a_statement(text)
        || led.is_arrow_body() && text.starts_with('{')
        || follows_new && text.contains(['(', '`']) && !text.starts_with('(')
        || before.is_some_and(|it| matches!(it, '+' | '-' | '/') && text.starts_with(it))
        || names::name_ranges(text, "in").next().is_some() && slot.upward().any(is_loop_header)
}

fn opens_like_a_statement(text: &str) -> bool {
    let opens_with = |word| names::name_ranges(text, word).next().is_some_and(|it| it.start() == 0.into());
    let is_async_function = opens_with("async") && text["async".len()..].trim_start().starts_with("function");
    text.starts_with('{') || is_async_function || ["function", "class"].into_iter().any(opens_with)
}

/// A comment with a line end in it counts as one.
fn opens_with_lines_of_comment(text: &str) -> bool {
    let Some((comment, rest)) = text.strip_prefix("/*").and_then(|it| it.split_once("*/")) else {
        return false;
    };
    let next = rest.trim_start_matches([' ', '\t']);
    comment.contains(['\n', '\r']) || next.starts_with(['\n', '\r', '/'])
}
