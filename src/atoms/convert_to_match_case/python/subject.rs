//! The value that the chain tests. `match` evaluates it once, before any test.

use std::cell::Cell;

use ruff_python_ast::comparable::ComparableExpr;
use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::{Expr, UnaryOp};

use super::Case;
use super::chain::Chain;
use crate::python::Module;
use crate::python::effects::{Effects, Footprint, Handlers, Hazard, State};
use crate::python::modules::Variable;
use crate::python::scopes::Role;
use crate::python::syntax::{nodes, precedence};
use crate::python::types::Types;
use crate::report::{Code, Refusal};
use crate::rewrite::python::{excerpt, refusal};
use crate::text::{Ranged, Snippet};

/// As a test writes it. `name := value` stands for the name in later tests.
#[derive(Clone, Copy)]
pub(super) struct Subject<'p>(&'p Expr);

impl<'p> Subject<'p> {
    /// What may be evaluated ahead of the chain: an operand of its first comparison, or a variable that is
    /// sure to have a value.
    pub(super) fn candidates(module: &Module, chain: &Chain<'p>) -> Vec<Self> {
        let has_value = |operand: &&'p Expr| {
            operand.as_name_expr().and_then(|it| Variable::at(module, it)).is_some_and(|variable| {
                variable.bindings().any(|it| !it.conditional && it.start() < chain.range.start())
                    && variable.occurrences().all(|it| it.role != Role::Delete)
            })
        };
        let leaves: Vec<_> = chain.tests().flat_map(leaves).collect();
        let later = leaves.iter().skip(1).flat_map(|it| operands(it)).filter(has_value);
        let all = leaves.first().into_iter().flat_map(|it| operands(it)).chain(later);
        let mut distinct: Vec<Self> = Vec::new();
        for operand in all.filter(|it| !it.is_literal_expr() && !it.is_starred_expr()) {
            distinct.extend((!distinct.iter().any(|it| it.is(operand))).then_some(Self(operand)));
        }
        distinct
    }

    pub(super) fn is(self, expression: &Expr) -> bool {
        std::ptr::eq(self.0, expression)
            || ComparableExpr::from(self.value()) == ComparableExpr::from(expression)
    }

    pub(super) fn is_compared_in(self, test: &Expr) -> bool {
        leaves(test)
            .into_iter()
            .filter(|it| it.is_compare_expr() || it.is_call_expr())
            .flat_map(operands)
            .any(|it| self.is(it))
    }

    pub(super) fn code(self, module: &Module) -> Snippet {
        match self.0 {
            Expr::Yield(_) | Expr::YieldFrom(_) => module.copy(self.0).parenthesized(),
            _ => precedence::as_value(module.copy(self.0)),
        }
    }

    /// Refuses unless one evaluation at the start does what the chain's evaluations did.
    pub(super) fn require_steady(
        self,
        types: &Types<'p>,
        module: &'p Module,
        chain: &Chain<'p>,
        cases: &[Case<'p>],
    ) -> Result<(), Refusal> {
        let (effects, code) = (Effects::new(types), excerpt(module, self.0));
        let in_guards: usize = cases.iter().flat_map(|it| &it.conditions).map(|it| self.count_in(it)).sum();
        let evaluations: usize = chain.tests().map(|it| self.count_in(it)).sum();
        let is_assigned_in_guard = self.0.is_named_expr()
            && cases[0].conditions.iter().any(|it| it.range().contains_range(self.0.range()));
        let value = match self.0.as_named_expr().and_then(|it| Variable::at(module, &*it.target)) {
            Some(variable) => reading(variable),
            None => effects.of(module, self.0),
        };
        if is_assigned_in_guard || (evaluations > 1 || in_guards > 0) && !value.writes().is_empty() {
            let message = format!(
                "{code} may have an effect, and `match` would not run it as often as the tests do; extract it \
                 into a variable first"
            );
            Refusal::new(Code::RepeatedEffect, message).at(module.place(self.0)).unless_accepted()?;
        }
        let last_pattern = cases.iter().rposition(|it| !it.alternatives.is_empty()).unwrap_or(0);
        let mut earlier = cases[..last_pattern].iter().flat_map(|it| &it.conditions);
        let changes = |condition: &&&'p Expr| {
            let writing = effects.of(module, **condition);
            matches!(effects.hazard(&writing, &value, Handlers::None), Some(Hazard::Shared(_)))
        };
        earlier.find(changes).map_or(Ok(()), |condition| {
            refusal(
                Code::EvaluationOrder,
                module,
                *condition,
                format!(
                    "may change {code}, which later tests read again and `match` would not; if it does not, \
                 extract {code} into a variable first"
                ),
            )
            .unless_accepted()
        })
    }

    /// What later tests write for it.
    fn value(self) -> &'p Expr {
        self.0.as_named_expr().map_or(self.0, |it| &it.target)
    }

    fn count_in(self, code: &Expr) -> usize {
        let count = Cell::new(0);
        any_over_expr(code, &|it: &Expr| {
            count.set(count.get() + usize::from(self.is(it)));
            false
        });
        count.get()
    }
}

fn reading(variable: Variable<'_>) -> Footprint<'_> {
    let mut footprint = Footprint::default();
    footprint.read(State::Variable(variable));
    footprint
}

/// The operands of `and`, `or` and `not`, from left to right.
fn leaves(test: &Expr) -> Vec<&Expr> {
    match test {
        Expr::BoolOp(it) => it.values.iter().flat_map(leaves).collect(),
        Expr::UnaryOp(it) if it.op == UnaryOp::Not => leaves(&it.operand),
        leaf => vec![leaf],
    }
}

/// What a leaf is sure to evaluate, and may be about. A right operand counts only after a constant or a name.
fn operands(leaf: &Expr) -> Vec<&Expr> {
    match leaf {
        Expr::Compare(it) => {
            let is_plain = it.left.is_literal_expr()
                || it.left.is_unary_op_expr()
                || nodes::dotted_name(&it.left).is_some();
            [&*it.left].into_iter().chain(it.comparators.first().filter(|_| is_plain)).collect()
        }
        Expr::Call(it) if nodes::last_name(&it.func) == Some("isinstance") => {
            it.arguments.args.first().into_iter().collect()
        }
        Expr::Call(_) => Vec::new(),
        other => vec![other],
    }
}
