//! Which function a call reaches, and what its signature promises.

use oxc_ast::AstKind;

use super::typed;
use crate::typescript::syntax::{Callable, Node};
use crate::typescript::types::Types;
use crate::typescript::{Program, Space, Symbol};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Verdict {
    /// `value is T`.
    Predicate,
    /// `asserts value`.
    Assertion,
}

/// The variable, function or class that a name or a path through namespaces means, with imports followed.
pub(crate) fn meant<'p>(program: &'p Program, name: Node<'p>) -> Option<Symbol<'p>> {
    match name.kind() {
        AstKind::IdentifierReference(it) => program.meaning_of(name.module, it).symbol(),
        _ => typed::qualified(program, name),
    }
}

/// The expression itself, or the value of the constant that it names.
pub(crate) fn value<'p>(program: &'p Program, expression: Node<'p>) -> Node<'p> {
    let (mut value, mut passed) = (expression.unwrapped(), Vec::new());
    while let Some(next) =
        meant(program, value).and_then(Symbol::only_value).filter(|it| !passed.contains(it))
    {
        passed.push(next);
        value = next.unwrapped();
    }
    value
}

/// The function with a body, or the class, that `callee` always is.
pub(crate) fn definition<'p>(program: &'p Program, callee: Node<'p>) -> Option<Node<'p>> {
    let value = value(program, callee);
    let declared = meant(program, value).filter(|it| !it.is_reassigned() && !it.flags().is_ambient());
    let definitions = declared.into_iter().flat_map(|it| {
        it.nodes(Space::VALUE).map(move |node| Node { module: it.module, id: node.node_id() })
    });
    let has_code = |it: &Node<'p>| {
        it.callable().is_some_and(|it| it.body.is_some()) || matches!(it.kind(), AstKind::Class(_))
    };
    std::iter::once(value).chain(definitions).find(has_code).filter(|it| !it.module.is_declaration_file())
}

/// `Math.max`, if that is the host's.
pub(crate) fn global_path(callee: Node<'_>) -> Option<String> {
    let callee = callee.unwrapped();
    match callee.access() {
        Some(access) => Some(format!("{}.{}", global_path(access.object)?, access.name?)),
        None if typed::is_global(callee) => Some(callee.text().to_owned()),
        None => {
            // `const { isArray } = Array`.
            let symbol = callee.symbol().filter(|it| it.flags().is_const_variable())?;
            let property = symbol.mentions().find(|it| !it.is_name())?.parent();
            let (binder, key) = (symbol.binder()?, property.kind().as_binding_property()?.key.static_name()?);
            let owner = binder
                .value
                .map(Node::unwrapped)
                .filter(|it| property.parent() == binder.pattern && typed::is_global(*it))?;
            Some(format!("{}.{key}", owner.text()))
        }
    }
}

pub(crate) fn never_returns<'p>(types: &Types<'p>, call: Node<'p>) -> bool {
    let is_dotted =
        call.kind().as_call_expression().is_some_and(|it| call.of(&it.callee).dotted_path().is_some());
    let is_never = |it: &Callable<'p>| {
        it.written_result().is_some_and(|it| matches!(it.kind(), AstKind::TSNeverKeyword(_)))
    };
    is_dotted && typed::signature(types, call).as_ref().is_some_and(is_never)
}

/// Whether the call may narrow an argument or its receiver.
pub(crate) fn may_give<'p>(types: &Types<'p>, call: Node<'p>, verdict: Verdict) -> bool {
    let Some(callee) = call.callee() else { return false };
    let gives = |signature: &Callable<'p>| match signature.written_result().map(Node::kind) {
        Some(AstKind::TSTypePredicate(it)) => it.asserts == (verdict == Verdict::Assertion),
        Some(_) => false,
        None => verdict == Verdict::Predicate && may_infer_predicate(signature),
    };
    match typed::signature(types, call) {
        Some(signature) => gives(&signature),
        None if verdict == Verdict::Assertion => types.may_be_unread_assertion(callee),
        None => !typed::is_any(types, callee),
    }
}

/// The compiler infers a predicate for a function whose only result tests a parameter.
fn may_infer_predicate(function: &Callable<'_>) -> bool {
    let [result] = function.results()[..] else { return false };
    let is_tested =
        |it: Node<'_>| it.symbol().and_then(Symbol::own_binder).is_some_and(|it| it.is_parameter());
    let result = result.bare();
    !function.is_async && !result.is_name() && result.access().is_none() && result.own_code().any(is_tested)
}
