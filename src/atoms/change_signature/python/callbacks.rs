//! A function that is handed on as a value. A lambda with the old parameters can stand in for it: on request,
//! or when all that gets the value can be read and only calls it.

use ruff_python_ast::{self as ast, AnyNodeRef, CmpOp, Expr, UnaryOp};

use super::arrangement::{Arrangement, Origin};
use super::edits::Edits;
use super::signature::{Form, Kind};
use super::{Definition, unseen};
use crate::atoms::Context;
use crate::atoms::motion::path_to_expression;
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::references::{Family, Reference};
use crate::python::scopes::{Role, ScopeKind};
use crate::python::syntax::{nodes, precedence};
use crate::python::types::{Function, Types, Value};
use crate::report::{Grade, Refusal};
use crate::text::{Ranged, Snippet, TextRange};

pub(super) fn settle<'p>(
    cx: &mut Context<'p>,
    edits: &mut Edits<'p>,
    definitions: &[Definition<'p>],
    escape: &Reference<'p>,
) -> Result<(), Refusal> {
    let (module, Grade::Uncertain(reason)) = (escape.module, &escape.grade) else { return Ok(()) };
    let Some((value, code)) = adapter(&cx.types, definitions, escape) else {
        return unseen::ask(cx, escape.place(), reason);
    };
    // A lambda reads the name when it is called, and by then a loop may have bound it again.
    let is_bound_once = root(module, value).is_some_and(|it| it.bindings().all(|it| !it.conditional));
    let mut trail = Trail { types: &cx.types, may_wait: is_bound_once, followed: Vec::new() };
    let grade = match trail.is_only_called(module, value.range()) {
        true => Grade::Inferred(
            "what gets the function here only calls it, so a lambda keeps the old parameters".to_owned(),
        ),
        false => escape.grade.clone(),
    };
    if cx.decide(escape.place(), &grade) {
        let (range, code) = precedence::fit(module, value.range(), code, cx.program.environment().version)?;
        edits.replace(module, range, code);
    }
    Ok(())
}

/// The expression that is surely the function, and a lambda that can take its place.
fn adapter<'p>(
    types: &Types<'p>,
    definitions: &[Definition<'p>],
    escape: &Reference<'p>,
) -> Option<(&'p Expr, Snippet)> {
    let (module, change) = (escape.module, &definitions[0].change);
    let [.., parent, own] = module.tree().path_to(escape.range)[..] else { return None };
    let is_read = own.expr_name().map(|it| it.ctx).or(own.expr_attribute().map(|it| it.ctx))?.is_load();
    let value = precedence::expression_at(module, own.range())?;
    let is_ours = |it: &Value<'p>| match it {
        Value::Function(function, receiver) => {
            receiver.is_some() == function.receiver().is_some()
                && definitions.iter().any(|it| it.function == *function)
        }
        _ => false,
    };
    let (found, name) = (types.of(module, value), root(module, value)?);
    let is_steady = name.bindings().count() <= 1
        && name.scope_kind() != ScopeKind::Class
        && module.scopes.scope(module.scopes.scope_at(value.range())).kind != ScopeKind::Class
        && value.as_attribute_expr().is_none_or(|it| it.value.is_name_expr());
    let is_plain = change
        .old
        .iter()
        .all(|it| it.kind == Kind::Either && it.default.is_some() == it.literal_default().is_some())
        && definitions.iter().all(|it| it.change.old == change.old && !it.function.node.is_async);
    let is_value = is_read && !matches!(parent, AnyNodeRef::Decorator(_) | AnyNodeRef::ExprAttribute(_));
    if !(is_value && is_steady && is_plain && found.is_known() && found.values().iter().all(is_ours))
        || change.old.has(name.name())
    {
        return None;
    }
    let arrangement =
        Arrangement::all(&vec![Form::Positional; change.old.0.len()], change, &[]).into_iter().next()?;
    let arguments = arrangement.0.iter().map(|(origin, form)| {
        let passed = match origin {
            Origin::Argument(index) => &change.old.0[*index].name,
            Origin::Literal(text) => text,
        };
        if let Form::Keyword(name) = form { format!("{name}={passed}") } else { passed.clone() }
    });
    let parameters = change.old.iter().map(|it| {
        it.literal_default().map_or(format!(" {}", it.name), |default| format!(" {}={default}", it.name))
    });
    let code =
        Snippet::from("lambda").then(Snippet::join(parameters, ",")).then(": ").then(module.copy(value));
    Some((value, code.then(Snippet::join(arguments, ", ").parenthesized())))
}

fn root<'p>(module: &'p Module, value: &Expr) -> Option<Variable<'p>> {
    Variable::at(module, value.as_attribute_expr().map_or(value, |it| &it.value).as_name_expr()?)
}

/// Follows a value through locals and through the parameters of the project's functions.
struct Trail<'t, 'p> {
    types: &'t Types<'p>,
    /// Whether the value may be called after the function that gets it has returned.
    may_wait: bool,
    followed: Vec<Variable<'p>>,
}

impl<'p> Trail<'_, 'p> {
    /// Whether the value of the expression at `range` is only called, or tested for being there.
    fn is_only_called(&mut self, module: &'p Module, range: TextRange) -> bool {
        match path_to_expression(module, range)[..] {
            [.., AnyNodeRef::ExprCall(_), _] => true,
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
                    .and_then(|it| Variable::at(module, it))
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
        let mut reads = variable.occurrences().filter(|it| !matches!(it.role, Role::Bind(_)));
        variable.scope_kind() == ScopeKind::Function
            && reads.all(|it| {
                (self.may_wait || it.scope == variable.scope())
                    && self.is_only_called(variable.module, it.range)
            })
    }

    fn argument(&mut self, module: &'p Module, call: &'p ast::ExprCall, argument: TextRange) -> bool {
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
        let mut names = node.parameters.iter_non_variadic_params().map(ast::ParameterWithDefault::name);
        let name = names.find(|it| {
            taker.argument_for(it, &call.arguments, bound).is_some_and(|it| it.range() == argument)
        });
        node.decorator_list
            .iter()
            .all(|it| matches!(module.text(&it.expression), "staticmethod" | "classmethod"))
            && (self.may_wait || !node.is_async && !nodes::is_generator(node))
            && name.and_then(|it| Variable::at(module, it)).is_some_and(|it| self.holder(it))
    }
}
