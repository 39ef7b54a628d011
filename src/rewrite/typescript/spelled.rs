//! Expressions that the compiler reads by their spelling, so that no variable or call can stand for them.

use oxc_ast::AstKind;

use super::{Mover, refusal};
use crate::report::{Code, Refusal};
use crate::typescript::Symbol;
use crate::typescript::effects::callees::{self, Verdict};
use crate::typescript::effects::typed;
use crate::typescript::syntax::Node;

pub(crate) const RECURSION: &str =
    "would make the type of its function depend on itself; give the function a return type first";

impl<'p> Mover<'_, 'p> {
    pub(crate) fn require_unspelled(&self, value: Node<'p>) -> Result<(), Refusal> {
        let (whole, parent) = (value.grouped(), value.grouped().parent());
        let is_typeof = |it: Node<'p>| {
            it.bare().kind().as_unary_expression().is_some_and(|unary| unary.operator.is_typeof())
        };
        let access = whole.ancestors().take_while(|outer| outer.access().is_some()).last().unwrap_or(whole);
        let problem = match parent.kind() {
            _ if !self.is_checked(value.module) => return Ok(()),
            AstKind::BinaryExpression(it)
                if it.operator.is_equality() && value.is_literal() && parent.children().any(is_typeof) =>
            {
                "narrows a type only as a literal"
            }
            AstKind::BinaryExpression(it)
                if it.operator.is_in() && whole.is(&it.left) && value.is_literal() =>
            {
                "narrows a type only as a literal"
            }
            AstKind::SwitchCase(_) if parent.parent().operand().is_some_and(is_typeof) => {
                "narrows a type only as a literal"
            }
            AstKind::SwitchStatement(_) if value.is_literal() => "narrows a type only as a literal",
            _ if access.called().is_some_and(|call| self.steers_the_flow(call)) => {
                "asserts something or never returns, which the compiler sees only under this name"
            }
            _ if parent.is_target()
                && whole.accessed().is_some()
                && (declares_by_assignment(value)
                    || value.symbol().is_some_and(|symbol| self.is_given_members(symbol))) =>
            {
                "gets a member by this assignment, which the compiler sees only under this name"
            }
            _ if parent.binder().is_some() && is_open_list(value)
                || holds_open_list(value)
                || value.access().is_some_and(|access| holds_open_list(access.object.bare()))
                    && value.called().is_some() =>
            {
                "gets its type from what is put into it; give it an annotation first"
            }
            _ if value.kind().as_object_expression().is_some()
                && parent.binder().is_some_and(|binder| {
                    binder.written_type().is_none()
                        && binder
                            .pattern
                            .descendants()
                            .any(|inner| matches!(inner.kind(), AstKind::AssignmentPattern(_)))
                }) =>
            {
                "gets its optional members from the defaults of the pattern; give that an annotation first"
            }
            _ if callees::meant(self.program, value).is_some_and(|it| it.flags().is_const_enum()) => {
                "is a constant enum, which is no value"
            }
            _ if value.is_function()
                && parent.binder().is_some_and(|binder| {
                    binder.written_type().is_none() && binder.variable().is_some_and(is_given_members)
                }) =>
            {
                "is given members, which the compiler sees only for a function that is written here"
            }
            _ if parent
                .binder()
                .and_then(|binder| binder.variable())
                .is_some_and(|it| self.is_given_members(it)) =>
            {
                "is given members, which the compiler sees only for an object that is written here"
            }
            _ if makes_unique_symbol(value) || value.called().is_some_and(makes_unique_symbol) => {
                "makes a symbol that has a type of its own only as the value of this constant"
            }
            _ if is_tail_recursion(value) => return Err(refusal(Code::NotApplicable, value, RECURSION)),
            _ if value.text() == "Symbol" && typed::is_global(value) => "names a symbol only under this name",
            _ if value.called().is_some() && matches!(parent.parent().kind(), AstKind::Decorator(_)) => {
                "is a decorator, which has to be a name"
            }
            _ => return Ok(()),
        };
        Err(refusal(Code::InvalidSelection, value, format!("{problem}; select more")))
    }

    /// Refuses what has to stay a statement of its own.
    pub(crate) fn require_useful_result(&self, value: Node<'p>) -> Result<(), Refusal> {
        let is_alone = matches!(value.grouped().parent().kind(), AstKind::ExpressionStatement(_));
        if is_alone
            && self.is_checked(value.module)
            && (is_untyped_yield(value) || self.steers_the_flow(value))
        {
            return Err(refusal(
                Code::InvalidSelection,
                value,
                "gives no value to keep; select a part of it",
            ));
        }
        if is_alone && self.program.config(value.module).is_on("noUnusedLocals") {
            let problem =
                "is a whole statement, so nothing would read the variable, which `noUnusedLocals` rejects";
            return Err(refusal(Code::InvalidSelection, value, problem));
        }
        self.require_typed_yield(value)
    }

    /// Where its generator says nothing, a `yield` has the type that its place asks for.
    pub(crate) fn require_typed_yield(&self, value: Node<'p>) -> Result<(), Refusal> {
        if is_untyped_yield(value) && self.types.expected(value).is_some() && self.is_checked(value.module) {
            let problem = "has a type only where it stands; give the generator a return type first";
            return Err(refusal(Code::NotApplicable, value, problem));
        }
        Ok(())
    }

    fn steers_the_flow(&self, call: Node<'p>) -> bool {
        matches!(call.grouped().parent().kind(), AstKind::ExpressionStatement(_))
            && (callees::never_returns(self.types, call)
                || callees::may_give(self.types, call, Verdict::Assertion))
    }
}

fn is_untyped_yield(value: Node<'_>) -> bool {
    matches!(value.kind(), AstKind::YieldExpression(it) if !it.delegate)
        && value.frame().callable().is_some_and(|function| function.written_result().is_none())
}

/// `this` in a constructor, and a function.
fn declares_by_assignment(owner: Node<'_>) -> bool {
    owner.is_this() && owner.frame().is_constructor()
        || owner.symbol().is_some_and(|symbol| {
            symbol.flags().is_function() || symbol.only_value().is_some_and(Node::is_function)
        })
}

pub(crate) fn makes_unique_symbol(call: Node<'_>) -> bool {
    let (whole, holder) = (call.grouped(), call.grouped().parent());
    call.callee().and_then(callees::global_path).is_some_and(|it| matches!(&*it, "Symbol" | "Symbol.for"))
        && holder.initializer() == Some(whole)
        && holder.kind().as_object_property().is_none()
}

/// `return f(...)` in `f`, which the compiler leaves out when it infers the result.
pub(crate) fn is_tail_recursion(call: Node<'_>) -> bool {
    let callee = call.callee().and_then(|callee| callee.bare().symbol()).and_then(Symbol::definition);
    call.grouped().parent().kind().as_return_statement().is_some()
        && call.frame().callable().is_some_and(|function| function.written_result().is_none())
        && callee.is_some_and(|callee| {
            callee == call.frame() || callee.initializer().map(Node::bare) == Some(call.frame())
        })
}

pub(super) fn is_given_members(variable: Symbol<'_>) -> bool {
    variable.uses().any(|read| read.accessed().is_some() && read.parent().is_target())
}

fn is_open_list(value: Node<'_>) -> bool {
    value.is_empty_list()
        && value.grouped().parent().binder().is_some_and(|binder| binder.written_type().is_none())
}

/// Whether the variable at `name` is an array without a type, and is given an element there.
pub(crate) fn holds_open_list(name: Node<'_>) -> bool {
    let first_value = name.symbol().and_then(|symbol| symbol.own_binder()).filter(|it| !it.is_parameter());
    let is_filled = name
        .grouped()
        .accessed()
        .is_some_and(|access| matches!(access.name, Some("push" | "unshift") | None));
    is_filled && first_value.and_then(|it| it.value).is_some_and(is_open_list)
}
