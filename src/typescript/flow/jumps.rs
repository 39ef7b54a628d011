//! Where a jump leads, and which statements never reach their end.

use oxc_ast::AstKind;

use crate::analysis::flow::Jump;
use crate::typescript::syntax::Node;

pub(crate) fn kind_of(statement: Node<'_>) -> Option<Jump> {
    match statement.kind() {
        AstKind::ReturnStatement(_) => Some(Jump::Return),
        AstKind::BreakStatement(_) => Some(Jump::Break),
        AstKind::ContinueStatement(_) => Some(Jump::Continue),
        _ => None,
    }
}

/// The frame, loop, `switch` or labelled statement that `jump` leaves or goes on with.
pub(crate) fn target(jump: Node<'_>) -> Node<'_> {
    let label = jump.operand().map(Node::text);
    let is_labelled = |it: Node<'_>| {
        it.kind().as_labeled_statement().is_some_and(|it| Some(it.label.name.as_str()) == label)
    };
    let is_target = |&it: &Node<'_>| match (kind_of(jump), label) {
        (Some(Jump::Break), None) => it.is_loop() || matches!(it.kind(), AstKind::SwitchStatement(_)),
        (Some(Jump::Break), Some(_)) => is_labelled(it),
        (Some(Jump::Continue), None) => it.is_loop(),
        (Some(Jump::Continue), Some(_)) => {
            let mut labels =
                it.ancestors().take_while(|it| matches!(it.kind(), AstKind::LabeledStatement(_)));
            it.is_loop() && labels.any(is_labelled)
        }
        _ => false,
    };
    jump.ancestors().find(|it| it.is_frame() || is_target(it)).unwrap_or(jump)
}

/// The jumps in `code` that lead out of it.
pub(crate) fn leaving(code: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    code.own_code().filter(move |&it| kind_of(it).is_some() && !code.holds(target(it)))
}

/// Whether the syntax alone shows that what follows `statement` is not reached from it.
pub(crate) fn never_ends(statement: Node<'_>) -> bool {
    let is_left =
        || statement.own_code().any(|it| kind_of(it) == Some(Jump::Break) && target(it) == statement);
    let never = |it: &oxc_ast::ast::Statement<'_>| never_ends(statement.to(it.node_id()));
    match statement.kind() {
        AstKind::ThrowStatement(_) => true,
        AstKind::IfStatement(it) => never(&it.consequent) && it.alternate.as_ref().is_some_and(never),
        AstKind::TryStatement(it) => {
            let never = |block: &oxc_ast::ast::BlockStatement<'_>| never_ends(statement.to(block.node_id()));
            never(&it.block) && it.handler.as_ref().is_none_or(|it| never(&it.body))
                || it.finalizer.as_deref().is_some_and(never)
        }
        AstKind::SwitchStatement(it) => {
            it.cases.iter().any(|it| it.test.is_none())
                && it.cases.last().is_some_and(|it| it.consequent.iter().any(never))
                && !is_left()
        }
        AstKind::WhileStatement(it) => statement.of(&it.test).is_true() && !is_left(),
        AstKind::ForStatement(it) => it.test.is_none() && !is_left(),
        _ => kind_of(statement).is_some() || statement.statements().into_iter().any(never_ends),
    }
}

/// The jump that comes to the same as running past the end of `statement`, with its target.
pub(crate) fn implied_after(statement: Node<'_>) -> Option<(Jump, Node<'_>)> {
    let parent = statement.parent();
    if statement.is_listed() && parent.statements().last() != Some(&statement) {
        return None;
    }
    match parent.kind() {
        AstKind::FunctionBody(_) => Some((Jump::Return, parent.parent())),
        AstKind::BlockStatement(_) | AstKind::IfStatement(_) | AstKind::CatchClause(_) => {
            implied_after(parent)
        }
        AstKind::TryStatement(it) if it.finalizer.as_ref().is_none_or(|it| it.node_id() != statement.id) => {
            implied_after(parent)
        }
        _ => parent.is_loop().then_some((Jump::Continue, parent)),
    }
}

/// Whether a `catch`, a `finally` or a `using` of the same frame sees what `code` throws.
pub(crate) fn is_protected(code: Node<'_>) -> bool {
    let disposes = |it: &Node<'_>| it.kind().as_variable_declaration().is_some_and(|it| it.kind.is_using());
    code.upward().take_while(|it| *it == code || !it.is_frame()).any(|it| match it.parent().kind() {
        AstKind::TryStatement(outer) => {
            it.id == outer.block.node_id()
                || outer.finalizer.as_ref().is_some_and(|last| last.node_id() != it.id)
        }
        _ => it.parent().statements().iter().take_while(|earlier| **earlier != it).any(disposes),
    })
}
