//! Chooses where the binding goes: before the statement, in the statement once it is unfolded, or, where a
//! guard cannot be unfolded, in place with `:=`.

mod constant;
mod repeats;

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, OperatorPrecedence, PythonVersion};

use crate::analysis::evaluation::Failure;
use crate::atoms::Offer;
use crate::atoms::python::{Context, Cursor, require_intact};
use crate::plan::ExtractVariable;
use crate::python::effects::{Effects, GuardKind, LeadUp, lifetimes};
use crate::python::imports::load_order;
use crate::python::modules::Variable;
use crate::python::scopes::{Occurrence, Role, ScopeId, ScopeKind};
use crate::python::syntax::{nodes, precedence};
use crate::python::{Module, Program, flow};
use crate::report::{Code, Refusal};
use crate::rewrite::python::hoist::{self, Hoist};
use crate::rewrite::python::naming::{self, Names};
use crate::rewrite::python::room::Preparation;
use crate::rewrite::python::sink::{Use, Value};
use crate::rewrite::python::unfold::Unfolding;
use crate::rewrite::python::{self as rewrite, excerpt, transplant};
use crate::text::{Ranged, Snippet, TextRange};

/// Rather than indent more lines than this, the name is bound in place.
const MOST_INDENTED: u32 = 20;

enum Method<'p> {
    Hoist(Hoist<'p>),
    Prepare(Preparation<'p>),
    /// With the code that keeps it from moving.
    InPlace(TextRange),
}

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &ExtractVariable) -> Result<(), Refusal> {
    let ((module, range), name) = (super::selected(cx, step)?, step.variable_name.as_str());
    require_intact(module, range)?;
    let (value, path) = selected(module, range)?;
    let (range, scope) = (value.range(), naming::statement_scope(module, range));
    if scope != ScopeId::MODULE {
        require_intact(module, module.scopes.scope(scope).range)?;
    }
    if step.scope.is_some_and(|home| home != crate::plan::Scope::Local) {
        return constant::extract(cx, step, module, value);
    } else if let [.., statement @ AnyNodeRef::StmtAssign(binding), _] = path[..]
        && cx.round() > 0
        && binding
            .targets
            .iter()
            .any(|target| module.text(target) == name && cx.is_new(&module.place(target)))
    {
        return repeats::replace(cx, step, module, value, statement);
    }
    // Equal code is looked for once the variable stands.
    cx.draft.runs_again |= step.duplicates;
    require_independent(module, range, scope)?;
    require_free(cx, module, range, scope, name)?;
    require_unnoticed_end(cx, module, value, &path)?;
    if let Some(early) = load_order::annotation_needing_deferral(cx.program, module, range) {
        let message = format!(
            "`{}` works here only because the annotation is not evaluated; write a type alias instead",
            module.text(early)
        );
        return Err(Refusal::new(Code::EvaluationOrder, message).at(module.place(early)));
    }
    if !step.duplicates && cx.round() == 0 {
        let count = repeats::after(cx, module, value, hoist::statement_of(&path).unwrap_or(path[0])).len();
        crate::atoms::extract_function::warn_of_repeats(cx, count);
    }
    let binding = hoist::assignment(module, name, hoist::copy_value(module, range));
    if let [.., AnyNodeRef::StmtExpr(statement), _] = path[..] {
        let margin = module.source.indentation(range.start());
        cx.draft.change.replace(&module.source, statement.range, binding.reindented("", margin));
        return Ok(());
    }
    let mut names = Names::at(module, range);
    names.taken.push(name.to_owned());
    match method(&Effects::new(&cx.types), module, value, path)? {
        Method::Hoist(hoist) => {
            hoist.write(cx, &mut names, vec![binding])?;
            rewrite::substitute(cx, module, range, name.into())
        }
        Method::Prepare(step) => step.write(cx, &mut names),
        Method::InPlace(obstacle) => {
            cx.draft.runs_again = false;
            bind_in_place(cx, module, range, name, obstacle)
        }
    }
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let proposal = proposal(cursor.module, cursor.range);
    proposal.map(|(range, name)| super::offer(cursor, range, name)).into_iter().collect()
}

/// The expression that the editor offers to extract, with a name for it.
fn proposal(module: &Module, range: TextRange) -> Option<(TextRange, String)> {
    let (value, path) = selected(module, range).ok().filter(|(value, _)| !value.is_name_expr())?;
    require_independent(module, value.range(), naming::statement_scope(module, range)).ok()?;
    let keyword = path.iter().rev().nth(1).and_then(|it| it.as_keyword()?.arg.as_ref());
    let base = keyword.map_or_else(|| naming::describing(value), ToString::to_string);
    Some((value.range(), Names::at(module, range).fresh(&base)))
}

/// The expression that `range` covers, with or without its parentheses, and the path to it.
fn selected(module: &Module, range: TextRange) -> Result<(&Expr, Vec<AnyNodeRef<'_>>), Refusal> {
    let invalid = |message: &str| Refusal::new(Code::InvalidSelection, message).at(module.place(range));
    let value = precedence::expression_at(module, range)
        .filter(|it| hoist::is_value(it))
        .ok_or_else(|| invalid("the selection is not one whole expression; select all of one"))?;
    let path = module.tree().path_to_expression(value.range());
    let is_docstring = |node: &AnyNodeRef<'_>| {
        nodes::blocks(*node)
            .first()
            .and_then(|it| nodes::docstring(it))
            .is_some_and(|it| it.range == value.range())
    };
    if hoist::is_target(value) {
        Err(invalid("the selection is assigned to, not evaluated; select a value"))
    } else if path.iter().any(|node| node.is_pattern()) {
        Err(invalid(
            "a variable in a pattern would capture the subject instead of comparing it; select a value",
        ))
    } else if path.iter().any(is_docstring) {
        Err(invalid("the selection is a docstring; select a value"))
    } else {
        Ok((value, path))
    }
}

fn method<'p>(
    effects: &Effects<'_, 'p>,
    module: &'p Module,
    expression: &'p Expr,
    path: Vec<AnyNodeRef<'p>>,
) -> Result<Method<'p>, Refusal> {
    let value = Value::of(effects, module, expression);
    let mut lead = LeadUp::in_statement(&path);
    let (guards, line) = (lead.guards.clone(), Unfolding::of_line(module, &path));
    let unfoldings: Option<Vec<_>> =
        guards.iter().map(|guard| Unfolding::of_guard(module, &path, guard)).collect();
    if let Some(first) = guards.first() {
        let is_inner = guards.iter().any(|it| {
            it.kind != GuardKind::Conditional && !it.node.is_stmt_while() && !it.node.is_stmt_with()
        });
        // A guard may be just what keeps the value from failing.
        let is_shielded = guards.iter().any(|it| it.kind == GuardKind::Conditional)
            && value.footprint.failure != Failure::Never
            || !is_total(effects, module, expression)
            || first.node.stmt_while().is_some_and(|it| waits(effects, module, it));
        lead.earlier.retain(|it| it.end() > first.node.start());
        let moves =
            value.sink(effects, &[Use { module, path: path.clone(), lead }], "extract a function instead");
        let may_stay = allows_walrus(effects.program(), module, value.range);
        let unfolding = unfoldings.and_then(|it| it.into_iter().next());
        match (moves, unfolding.filter(|it| !may_stay || it.indented_lines() <= MOST_INDENTED)) {
            (Ok(()), _) if !is_shielded => {}
            (Err(refusal), _) if is_inner => return Err(refusal),
            _ if is_inner => {
                let message = format!(
                    "{} is evaluated only for some elements or calls, and may raise when it is evaluated ahead of them; extract a function instead",
                    excerpt(module, expression)
                );
                Refusal::new(Code::EvaluationOrder, message)
                    .at(module.place(expression))
                    .unless_accepted()?;
            }
            (_, Some(unfolding)) => {
                return Ok(Method::Prepare(Preparation::Unfold(line.unwrap_or(unfolding))));
            }
            (_, None) => {
                let step = (!may_stay).then(|| Preparation::against(effects, module, &path, first));
                return Ok(step.flatten().map_or(Method::InPlace(first.node.range()), Method::Prepare));
            }
        }
    }
    Ok(match Hoist::plan(effects, module, value.range, &value.footprint) {
        Ok(hoist) => line
            .filter(|_| !module.source.opens_line(hoist.statement.start()))
            .map_or(Method::Hoist(hoist), |it| Method::Prepare(Preparation::Unfold(it))),
        Err(obstacle) => Method::InPlace(obstacle),
    })
}

/// Whether only another thread or a signal handler can end the loop by its test.
fn waits<'p>(effects: &Effects<'_, 'p>, module: &'p Module, each: &'p ast::StmtWhile) -> bool {
    effects.of(module, each).changes(&effects.of(module, &*each.test), effects).is_none()
}

/// Whether it reads no attribute of something that may be `None`, and no variable that is only set further down.
fn is_total<'p>(effects: &Effects<'_, 'p>, module: &'p Module, expression: &'p Expr) -> bool {
    let may_fail =
        |it: AnyNodeRef<'p>| it.expr_attribute().is_some_and(|it| !effects.is_never_none(module, &it.value));
    let is_set_later = |read: &Occurrence| {
        let variable = Variable { module, id: read.symbol };
        variable.scope_kind() == ScopeKind::Function
            && variable.bindings().all(|it| it.start() > expression.end())
    };
    nodes::find(expression, may_fail).is_none()
        && !module.scopes.occurrences_in(expression.range()).iter().any(is_set_later)
}

fn allows_walrus(program: &Program, module: &Module, range: TextRange) -> bool {
    program.environment().version >= PythonVersion::PY38
        && !module.tree().path_to(range).iter().any(|node| node.is_comprehension())
        && module.scopes.scope_at(range) == naming::statement_scope(module, range)
}

fn bind_in_place(
    cx: &mut Context<'_>,
    module: &Module,
    range: TextRange,
    name: &str,
    obstacle: TextRange,
) -> Result<(), Refusal> {
    let reason = format!("{} cannot run ahead of its statement", excerpt(module, range));
    if !allows_walrus(cx.program, module, range) {
        let refusal = Refusal::new(Code::EvaluationOrder, format!("{reason}; split the statement first"));
        return Err(refusal
            .at(module.place(range))
            .related(module.place(TextRange::empty(obstacle.start())), "this comes first"));
    }
    cx.warn(format!("{reason}, so `{name}` is bound in place with `:=`"));
    let value = precedence::as_operand(module.copy(range), OperatorPrecedence::Lambda);
    let binding = Snippet::from(format!("{name} := ")).then(value);
    rewrite::substitute(cx, module, range, rewrite::unindented(module, range, binding))
}

/// Refuses an object that is freed with its statement now, and does something then.
fn require_unnoticed_end<'p>(
    cx: &Context<'p>,
    module: &'p Module,
    value: &'p Expr,
    path: &[AnyNodeRef<'p>],
) -> Result<(), Refusal> {
    let is_let_go = |target: &Expr| {
        let variable = target.as_name_expr().and_then(|it| Variable::at(module, it));
        variable.is_none_or(|it| {
            it.occurrences()
                .any(|it| !it.role.reads() && it.range != target.range() || it.role == Role::Delete)
        })
    };
    // A bound method holds its object.
    let object = match (value, path) {
        (Expr::Attribute(method), [.., AnyNodeRef::ExprCall(_), _]) => &*method.value,
        (_, [.., AnyNodeRef::ExprAttribute(_) | AnyNodeRef::StmtExpr(_), _]) => value,
        (_, [.., AnyNodeRef::StmtExpr(_), AnyNodeRef::ExprCall(_), AnyNodeRef::Arguments(_), _])
            if value.as_call_expr().is_some_and(|it| nodes::last_name(&it.func) == Some("open")) =>
        {
            value
        }
        (_, [.., AnyNodeRef::StmtAssign(it), _]) if it.targets.iter().any(is_let_go) => value,
        _ => return Ok(()),
    };
    let is_last = hoist::statement_of(path).is_some_and(|it| it.is_stmt_return());
    if is_last || lifetimes::is_file_to_read(object) || !lifetimes::has_noticed_end(&cx.types, module, object)
    {
        return Ok(());
    }
    let message = format!(
        "{} does something when it is freed, which a variable would put off; use a `with` statement",
        excerpt(module, object)
    );
    Refusal::new(Code::EvaluationOrder, message).at(module.place(object)).unless_accepted()
}

/// Refuses an expression that uses a variable of a comprehension or a lambda around it.
fn require_independent(module: &Module, range: TextRange, scope: ScopeId) -> Result<(), Refusal> {
    let scopes = &module.scopes;
    let inner: Vec<_> = scopes.ancestors(scopes.scope_at(range)).take_while(|&it| it != scope).collect();
    let mut occurrences = scopes.occurrences_in(range).iter();
    occurrences.find(|it| inner.contains(&scopes.symbol(it.symbol).scope)).map_or(Ok(()), |occurrence| {
        let message = format!(
            "`{}` has a value only inside the comprehension or lambda, where no statement can stand; extract a function instead",
            module.text(occurrence)
        );
        Err(Refusal::new(Code::UnboundName, message).at(module.place(occurrence)))
    })
}

fn require_free(
    cx: &Context<'_>,
    module: &Module,
    range: TextRange,
    scope: ScopeId,
    name: &str,
) -> Result<(), Refusal> {
    let scopes = &module.scopes;
    if let AnyNodeRef::StmtClassDef(class) = flow::node_of(module, scope)
        && (class.arguments.is_some() || !class.decorator_list.is_empty())
    {
        let message = format!(
            "`{name}` would become a member of `{}`, which its bases or decorators may act on; bind it above the class",
            class.name
        );
        Refusal::new(Code::NameIsBehavior, message).at(module.place(range)).unless_accepted()?;
    }
    if let Some(call) =
        transplant::introspection(cx.program, module, scope).filter(|_| scope != ScopeId::MODULE)
    {
        let message =
            format!("{} would see the new variable; pass the values by name first", excerpt(module, call));
        Refusal::new(Code::NameIsBehavior, message).at(module.place(call)).unless_accepted()?;
    }
    let seen_from = |scope| scopes.lookup(&module.source, scope, name);
    let own = seen_from(scopes.scope_at(range)).into_iter().chain(seen_from(scope));
    let mut own = own.filter(|&it| scopes.ancestors(scopes.symbol(it).scope).any(|it| it == scope));
    if let Some(binding) = own.find_map(|it| scopes.bindings(it).next()) {
        let message = format!("`{name}` is already a variable here; choose another name");
        return Err(Refusal::new(Code::NameCollision, message).at(module.place(binding)));
    }
    let is_hidden = |it: &&Occurrence| match scopes.scope(scope).kind {
        ScopeKind::Class => it.scope == scope,
        _ => scopes.ancestors(it.scope).any(|it| it == scope),
    };
    seen_from(scope).and_then(|outer| scopes.occurrences_of(outer).find(is_hidden)).map_or(Ok(()), |read| {
        let message =
            format!("the new variable would hide the `{name}` that is used here; choose another name");
        Err(Refusal::new(Code::NameCapture, message).at(module.place(read)))
    })
}
