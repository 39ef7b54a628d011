//! Gives one name of `a, b = x, y` an assignment of its own. The step then runs again.

use ruff_python_ast::{AnyNodeRef, Expr, OperatorPrecedence};

use crate::atoms::python::Context;
use crate::python::modules::Variable;
use crate::python::syntax::{layout, precedence};
use crate::rewrite::python::hoist;
use crate::text::{Ranged, Snippet};

/// Whether it has. No value may read a target, which is now bound before it.
pub(super) fn split<'p>(cx: &mut Context<'p>, variable: Variable<'p>) -> bool {
    let (module, Some(name)) =
        (variable.module, variable.bindings().next().filter(|_| variable.bindings().count() == 1))
    else {
        return false;
    };
    let [.., AnyNodeRef::StmtAssign(statement), AnyNodeRef::ExprTuple(targets), _] =
        module.tree().path_to(name.range)[..]
    else {
        return false;
    };
    let (Expr::Tuple(values), [_]) = (&*statement.value, &statement.targets[..]) else { return false };
    let bound: Vec<_> =
        targets.iter().filter_map(|target| Variable::at(module, target.as_name_expr()?)).collect();
    let is_read = |target: &Variable<'p>| {
        target.occurrences().any(|read| values.range.contains_range(read.range) || read.scope != name.scope)
            && target.bindings().count() > 1
    };
    let is_plain = bound.len() == targets.len()
        && values.len() == targets.len()
        && !values.iter().any(Expr::is_starred_expr)
        && module.scopes.comments_in(statement.range).is_empty();
    let is_guarded = module.tree().path_to(statement.range).iter().any(|node| node.is_stmt_try())
        && !values.iter().all(|value| value.is_literal_expr() || value.is_name_expr());
    if !is_plain
        || is_guarded
        || bound.iter().any(is_read)
        || !layout::has_own_lines(&module.source, statement.range)
    {
        return false;
    }
    let (index, all) = (
        bound.iter().position(|other| *other == variable).unwrap_or_default(),
        targets.iter().zip(values).collect::<Vec<_>>(),
    );
    let assignment = |pairs: &[(&Expr, &Expr)]| {
        let value = |(_, value): &(&Expr, &Expr)| {
            precedence::as_operand(hoist::copy_value(module, value.range()), OperatorPrecedence::Lambda)
        };
        hoist::assignment(
            module,
            Snippet::join(pairs.iter().map(|(target, _)| module.copy(*target)), ", "),
            Snippet::join(pairs.iter().map(value), ", "),
        )
    };
    let parts = [&all[..index], &all[index..=index], &all[index + 1..]]
        .into_iter()
        .filter(|pairs| !pairs.is_empty())
        .map(assignment);
    cx.draft.change.replace(
        &module.source,
        statement.range,
        Snippet::join(parts, "\n").reindented("", module.source.indentation(statement.start())),
    );
    cx.run_again();
    true
}
