//! A function that is handed on as a value. If all that gets the value can be read and only calls it, the change
//! may not matter, or a lambda with the old parameters stands in for it. Elsewhere the lambda needs consent.

use ruff_python_ast::{self as ast, AnyNodeRef, CmpOp, Expr, UnaryOp};

use super::arrangement::{Arrangement, Origin};
use super::site::Site;
use super::{Definition, Work};
use crate::atoms::python::Context;
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::references::{Family, Reference};
use crate::python::scopes::{Role, ScopeKind};
use crate::python::signature::{Feed, Form, Kind, Signature};
use crate::python::syntax::{nodes, precedence};
use crate::python::types::{Function, Types, Value};
use crate::report::{Grade, Refusal};
use crate::rewrite::python::path_to_expression;
use crate::text::{Ranged, Snippet, TextRange};

pub(super) fn settle<'p>(
    cx: &mut Context<'p>,
    work: &mut Work<'_, 'p>,
    definitions: &[Definition<'p>],
    escape: &Reference<'p>,
) -> Result<(), Refusal> {
    let (module, Grade::Uncertain(reason)) = (escape.module, &escape.grade) else { return Ok(()) };
    let Some(value) = handed_on(&cx.types, definitions, escape) else {
        return cx.ask_unless_it_breaks(escape.place(), reason);
    };
    let definitions = &work.definitions_at(cx, definitions, module.place(value))?;
    // A lambda reads the name when it is called, and by then a loop may have bound it again.
    let is_bound_once = root(module, value).is_some_and(|it| it.bindings().all(|it| !it.conditional));
    let mut trail =
        Trail { types: &cx.types, may_wait: is_bound_once, followed: Vec::new(), calls: Vec::new() };
    let calls = trail.is_only_called(module, value.range()).then_some(trail.calls);
    let changes: Vec<_> = definitions.iter().map(|definition| &definition.change).collect();
    let is_spared = |call: &Vec<Form>| {
        !call.contains(&Form::Unpacked)
            && Arrangement::all(call, changes[0], &changes).first().is_some_and(|it| it.is_unchanged(call))
    };
    if calls.as_ref().is_some_and(|calls| calls.iter().all(is_spared)) {
        return Ok(());
    }
    let Some((parameters, arrangement)) = adapter(module, value, definitions, calls.as_deref()) else {
        return cx.ask_unless_it_breaks(escape.place(), reason);
    };
    let grade = match calls {
        Some(_) => Grade::Inferred(
            "what gets the function here only calls it, so a lambda keeps the old parameters".to_owned(),
        ),
        None => escape.grade.clone(),
    };
    if cx.decide(escape.place(), &grade) {
        let arrangement = work.spelled(cx, arrangement, module, value.range())?;
        let code = lambda(module, value, &definitions[0].change.old, &parameters, &arrangement);
        let (range, code) = precedence::fit(module, value.range(), code, cx.program.environment().version)?;
        work.edits.replace(module, range, code);
    }
    Ok(())
}

/// The expression at the escape, if it is surely the function, with its receiver if it has one.
fn handed_on<'p>(
    types: &Types<'p>,
    definitions: &[Definition<'p>],
    escape: &Reference<'p>,
) -> Option<&'p Expr> {
    let [.., parent, own] = escape.module.tree().path_to(escape.range)[..] else { return None };
    let is_read = own.expr_name().map(|it| it.ctx).or(own.expr_attribute().map(|it| it.ctx))?.is_load();
    let value = precedence::expression_at(escape.module, own.range())?;
    let is_ours = |it: &Value<'p>| match it {
        Value::Function(function, receiver) => {
            receiver.is_some() == function.receiver().is_some()
                && definitions.iter().any(|definition| definition.function == *function)
        }
        _ => false,
    };
    let found = types.of(escape.module, value);
    let is_value = is_read && !matches!(parent, AnyNodeRef::Decorator(_) | AnyNodeRef::ExprAttribute(_));
    (is_value && found.is_known() && found.values().iter().all(is_ours)).then_some(value)
}

/// The parameters and the call of a lambda that can take the place of `value`.
/// If all its `calls` are known, it only has to suit those.
fn adapter(
    module: &Module,
    value: &Expr,
    definitions: &[Definition<'_>],
    calls: Option<&[Vec<Form>]>,
) -> Option<(Vec<String>, Arrangement)> {
    let (change, name) = (&definitions[0].change, root(module, value)?);
    let is_steady = name.bindings().count() <= 1
        && module.scopes.scope(module.scopes.scope_at(value.range())).kind != ScopeKind::Class
        && !change.old.has(name.name());
    let is_plain = change.old.iter().all(|it| it.kind == Kind::Either)
        && definitions.iter().all(|it| it.change.old == change.old && !it.function.node.is_async);
    let parameters = old_parameters(&change.old, calls).filter(|_| is_steady && is_plain)?;
    let arrangement =
        Arrangement::all(&vec![Form::Positional; parameters.len()], change, &[]).into_iter().next()?;
    let is_hidden = |origin: &Origin| matches!(origin, Origin::Literal(text) if text.split('.').next().is_some_and(|root| change.old.has(root)));
    (!arrangement.0.iter().any(|(origin, _)| is_hidden(origin))).then_some((parameters, arrangement))
}

fn lambda(
    module: &Module,
    value: &Expr,
    old: &Signature,
    parameters: &[String],
    arrangement: &Arrangement,
) -> Snippet {
    let arguments = arrangement.0.iter().map(|(origin, form)| {
        let passed = match origin {
            Origin::Argument(index) => &old.0[*index].name,
            Origin::Literal(text) => text,
        };
        if let Form::Keyword(name) = form { format!("{name}={passed}") } else { passed.clone() }
    });
    let header = format!("lambda {}", parameters.join(", "));
    let callee = Snippet::from(header.trim_end()).then(": ").then(module.copy(value));
    callee.then(Snippet::join(arguments, ", ").parenthesized())
}

/// As a lambda writes them. A default that is no literal cannot be repeated, so each call must pass its
/// parameter, or none may pass that one or a later one.
fn old_parameters(old: &Signature, calls: Option<&[Vec<Form>]>) -> Option<Vec<String>> {
    let feeds: Option<Vec<_>> = calls.and_then(|calls| calls.iter().map(|call| old.bind(call)).collect());
    let feeds = feeds.filter(|it| it.iter().flatten().all(|it| matches!(it, Feed::Parameter(_))));
    let passing =
        |name: &str| Some(feeds.as_ref()?.iter().filter(|it| it.contains(&Feed::Parameter(name))).count());
    let count = old
        .iter()
        .rposition(|it| it.default.is_none() || passing(&it.name) != Some(0))
        .map_or(0, |it| it + 1);
    let is_always_passed = |name: &str| feeds.is_some() && passing(name) == feeds.as_ref().map(Vec::len);
    let required =
        old.iter().rposition(|it| it.default.is_none() || is_always_passed(&it.name)).map_or(0, |it| it + 1);
    let written = old.iter().take(count).enumerate().map(|(index, it)| match index < required {
        true => (it.default.is_none() || is_always_passed(&it.name)).then(|| it.name.clone()),
        false => Some(format!("{}={}", it.name, it.literal_default()?)),
    });
    written.collect()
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
    calls: Vec<Vec<Form>>,
}

impl<'p> Trail<'_, 'p> {
    /// Whether the value of the expression at `range` is only called, or tested for being there.
    fn is_only_called(&mut self, module: &'p Module, range: TextRange) -> bool {
        match path_to_expression(module, range)[..] {
            [.., AnyNodeRef::ExprCall(call), _] => {
                self.calls
                    .extend(Site::new(&call.arguments, module.tree().tokens(), false).map(|it| it.forms));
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
