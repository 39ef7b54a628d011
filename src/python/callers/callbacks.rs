//! Follows a function that is handed on as a value.

use ruff_python_ast::{self as ast, AnyNodeRef, CmpOp, Expr, UnaryOp};

use crate::python::modules::Variable;
use crate::python::references::Family;
use crate::python::scopes::{Role, ScopeKind};
use crate::python::signature::Form;
use crate::python::syntax::nodes;
use crate::python::types::{Function, Types, Value};
use crate::python::{Module, signature};
use crate::text::{Ranged, TextRange};

/// The arguments of each call that the value at `range` gets, if nothing else is done with it. `may_wait` allows a
/// call after the function that is given the value has returned.
pub(crate) fn calls_of<'p>(
    types: &Types<'p>,
    module: &'p Module,
    range: TextRange,
    may_wait: bool,
) -> Option<Vec<Vec<Form>>> {
    let mut trail = Trail { types, may_wait, followed: Vec::new(), calls: Vec::new() };
    trail.is_only_called(module, range).then_some(trail.calls)
}

/// Follows a value through locals and through the parameters of the project's functions.
struct Trail<'t, 'p> {
    types: &'t Types<'p>,
    /// Whether the value may be called after the function that gets it has returned.
    may_wait: bool,
    followed: Vec<Variable<'p>>,
    calls: Vec<Vec<Form>>,
}

impl<'p> Trail<'_, 'p> {
    /// Whether the value of the expression at `range` is only called, or tested for being there.
    fn is_only_called(&mut self, module: &'p Module, range: TextRange) -> bool {
        match module.tree().path_to_expression(range)[..] {
            [.., AnyNodeRef::ExprCall(call), _] => {
                self.calls.push(signature::in_order(&call.arguments).map(Form::of).collect());
                true
            }
            [.., AnyNodeRef::StmtIf(_) | AnyNodeRef::ElifElseClause(_) | AnyNodeRef::StmtAssert(_), _] => {
                true
            }
            [.., AnyNodeRef::ExprUnaryOp(it), _] => it.op == UnaryOp::Not,
            [.., AnyNodeRef::ExprCompare(it), _] => {
                matches!((&*it.ops, &*it.comparators), ([CmpOp::Is | CmpOp::IsNot], [Expr::NoneLiteral(_)]))
            }
            [.., AnyNodeRef::ExprIf(it), _] => {
                it.test.range() == range || self.is_only_called(module, it.range)
            }
            [.., AnyNodeRef::ExprBoolOp(it), _] => self.is_only_called(module, it.range),
            [.., AnyNodeRef::StmtAssign(it), _] => it.targets.iter().all(|target| {
                target
                    .as_name_expr()
                    .and_then(|name| Variable::at(module, name))
                    .is_some_and(|it| self.holder(it))
            }),
            [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_), _]
            | [.., AnyNodeRef::ExprCall(call), _, AnyNodeRef::Keyword(_), _] => {
                self.argument(module, call, range)
            }
            _ => false,
        }
    }

    fn holder(&mut self, variable: Variable<'p>) -> bool {
        if self.followed.contains(&variable) {
            return true;
        }
        self.followed.push(variable);
        let mut reads = variable.occurrences().filter(|occurrence| !matches!(occurrence.role, Role::Bind(_)));
        variable.scope_kind() == ScopeKind::Function
            && reads.all(|read| {
                (self.may_wait || read.scope == variable.scope())
                    && self.is_only_called(variable.module, read.range)
            })
    }

    fn argument(&mut self, module: &'p Module, call: &'p ast::ExprCall, argument: TextRange) -> bool {
        let is_key = call.arguments.find_keyword("key").is_some_and(|key| key.value.range() == argument);
        let is_first = call.arguments.args.first().is_some_and(|first| first.range() == argument);
        let is_plain = !call.arguments.args.iter().any(Expr::is_starred_expr);
        let given = match self.types.program.library_name(module, &call.func).as_deref() {
            Some("sorted" | "min" | "max") if is_key => Some(1),
            Some("map" | "filter") if is_first && is_plain && self.may_wait => {
                Some(call.arguments.args.len() - 1)
            }
            _ => None,
        };
        if let Some(count) = given {
            self.calls.push(vec![Form::Positional; count]);
            return true;
        }
        let callee = self.types.of(module, &call.func);
        callee.is_known()
            && callee.values().iter().all(|value| {
                let Value::Function(function, receiver) = value else { return false };
                let takers = self.with_overrides(*function);
                !takers.is_empty()
                    && takers.into_iter().all(|it| self.parameter(it, call, receiver.is_some(), argument))
            })
    }

    /// Empty if a library may get the call.
    fn with_overrides(&self, function: Function<'p>) -> Vec<Function<'p>> {
        match (function.owner(), function.variable().filter(|it| it.module.path().is_in_project())) {
            (Some(class), Some(variable)) => Family::of(self.types, class, variable.name())
                .map(|it| if it.library_definers.is_empty() { it.functions().collect() } else { Vec::new() })
                .unwrap_or_default(),
            (_, variable) => {
                variable.into_iter().filter(|it| !it.module.is_stub()).flat_map(Function::all_of).collect()
            }
        }
    }

    fn parameter(
        &mut self,
        taker: Function<'p>,
        call: &ast::ExprCall,
        bound: bool,
        argument: TextRange,
    ) -> bool {
        let Function { module, node } = taker;

        node.decorator_list
            .iter()
            .all(|decorator| matches!(module.text(&decorator.expression), "staticmethod" | "classmethod"))
            && (self.may_wait || !node.is_async && !nodes::is_generator(node))
            && taker.parameter_fed_by(argument, &call.arguments, bound).is_some_and(|it| self.holder(it))
    }
}
