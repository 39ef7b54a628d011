//! Which of a function's definitions the plan is about, and which of its doubtful callers the change concerns.

use super::order::Order;
use crate::atoms::typescript::Context;
use crate::report::{Code, Refusal};
use crate::typescript::callers::Callers;
use crate::typescript::references::Subject;
use crate::typescript::syntax::Node;

/// The definition whose parameters the plan names: the subject's own, and of overloads the implementation.
pub(super) fn principal<'p>(callers: &Callers<'p>, subject: Subject<'p>) -> Result<Node<'p>, Refusal> {
    let owner = |it: Node<'p>| it.owner().filter(|_| matches!(subject, Subject::Member(..)));
    let own_owner = owner(Node::around(subject.module(), subject.range()));
    let rank = |it: &&Node<'p>| {
        (
            it.module != subject.module(),
            owner(**it) != own_owner,
            it.header().is_some_and(|header| header.body.is_none()),
        )
    };
    callers.definitions.iter().min_by_key(rank).copied().ok_or_else(|| {
        callers.obstacles.first().cloned().unwrap_or_else(|| {
            let message = format!(
                "`{}` is not a function, a method or a class with a constructor; name one",
                subject.name()
            );
            Refusal::new(Code::NotApplicable, message).at(subject.place())
        })
    })
}

/// Refuses, or has the doubtful places decided, as far as this change concerns them.
pub(super) fn settle<'p>(
    callers: &mut Callers<'p>,
    cx: &mut Context<'p>,
    order: &Order<'_>,
) -> Result<(), Refusal> {
    let is_shared_type = |it: &Refusal| {
        it.code == Code::NotApplicable
            && callers.definitions.iter().any(|definition| definition.parent().annotation().is_some())
    };
    let is_noticed = !order.is_compatible() || callers.most_given > order.old_count();
    if let Some(obstacle) = callers.obstacles.iter().find(|it| is_noticed || is_shared_type(it)) {
        return Err(obstacle.clone());
    }
    for (call, place, grade) in std::mem::take(&mut callers.graded) {
        if !order.suits(call.arguments().len()) && cx.decide(place, &grade) {
            callers.calls.push(call);
        }
    }
    for (place, reason) in std::mem::take(&mut callers.doubts).into_iter().filter(|_| !order.is_compatible())
    {
        cx.ask(place, reason);
    }
    for &(node, reason) in &callers.unseen_uses {
        let fits = |call: Node<'p>| {
            let arguments = call.arguments();
            arguments.iter().all(|it| it.kind().as_spread_element().is_none()) && order.suits(arguments.len())
        };
        if !(order.is_compatible() && node.called().is_some_and(fits)) {
            cx.ask(node.place(), reason);
        }
    }
    Ok(())
}
