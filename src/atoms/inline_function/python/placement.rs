//! Chooses how the body gets to one call: as an expression, as statements, or after the caller's statement
//! has been unfolded to make room for them.

use ruff_python_ast::{AnyNodeRef, Expr, Stmt};

use super::Round;
use super::arguments::Matcher;
use super::body::{self, Ending, Outlet, Writer, followed};
use super::callee::Callee;
use super::exits::has_return;
use super::expansion::Expansion;
use super::site::{Destination, Site};
use crate::atoms::Context;
use crate::atoms::motion::hoist::{self, Hoist};
use crate::atoms::motion::naming::{self, Names};
use crate::atoms::motion::unfold::Unfolding;
use crate::atoms::motion::{self, excerpt, transplant};
use crate::python::effects::{Effects, Footprint, GuardKind};
use crate::python::flow;
use crate::python::modules::Variable;
use crate::python::scopes::{Role, ScopeId, ScopeKind};
use crate::python::syntax::nodes;
use crate::python::types::Function;
use crate::report::{Code, Refusal};
use crate::text::{Ranged, Snippet, TextRange};

/// A choice among results that is longer than this stays an `if` statement, where one can stand.
const LONGEST_CHOICE: usize = 60;

pub(super) struct Placement<'p> {
    form: Form<'p>,
    names: Names<'p>,
    /// Whether the new variables are done with when the statement ends.
    is_passing: bool,
    /// `global x` and `nonlocal x`, for the caller.
    declarations: Vec<String>,
}

enum Form<'p> {
    /// It takes the place of the call.
    Expression(Snippet),
    /// They take the place of the call's statement.
    Statements(Vec<Snippet>),
    /// Statements go before the call's statement, and an expression takes the place of the call.
    Before(Hoist<'p>, Vec<Snippet>, Snippet),
    Unfold(Unfolding<'p>),
    /// The `and`, `or` or conditional expression around the call gets a statement of its own.
    Lift(Hoist<'p>, TextRange),
}

struct Chooser<'c, 't, 'p> {
    effects: &'c Effects<'t, 'p>,
    callee: &'c Callee<'p>,
    site: &'c Site<'p>,
}

impl<'p> Placement<'p> {
    pub(super) fn choose(
        cx: &Context<'p>,
        round: &mut Round<'p>,
        callee: &Callee<'p>,
        site: &Site<'p>,
    ) -> Result<Self, Refusal> {
        let effects = Effects::new(&cx.types);
        let arguments = Matcher { cx, effects: &effects, callee, site }.arguments(&mut round.importer)?;
        let mut names = Names::at(site.module, site.range);
        let in_use = round.variables.iter().filter(|it| it.0 == site.module && it.1 == site.scope);
        names.taken.extend(in_use.map(|it| it.2.clone()));
        let mut expansion = Expansion::new(cx.program, callee, site, names);
        expansion.bind(cx.program, &effects, arguments);
        expansion.rewrite(&mut round.importer)?;

        let chooser = Chooser { effects: &effects, callee, site };
        chooser.require_same_class(&expansion)?;
        let form = chooser.form(&mut expansion)?;
        let captured = callee
            .locals()
            .filter(|it| !expansion.substituted.iter().any(|argument| argument.parameter == Some(*it)));
        let capture = { captured }.find_map(|it| callee.capture(it));
        if let Some(capture) = capture.filter(|_| site.is_in_loop()) {
            let message = "each call gives this closure a variable of its own, but the turns of a loop would share one; keep the function";
            return Err(site
                .refusal(Code::NameCapture, message)
                .related(callee.module.place(capture), "captured here"));
        }
        if let Some(call) = transplant::introspection(cx.program, site.module, site.scope)
            .filter(|_| expansion.has_variables() && site.scope != ScopeId::MODULE)
        {
            let message = format!(
                "{} would see the variables of `{}`; keep the function",
                excerpt(site.module, call),
                callee.name()
            );
            return Err(Refusal::new(Code::NameIsBehavior, message).at(site.module.place(call)));
        }
        let is_passing = capture.is_none() && !is_compound(site.statement);
        Ok(Self { form, is_passing, declarations: chooser.declarations()?, names: expansion.names })
    }

    /// The text that no other call may touch in this round.
    pub(super) fn claim(&self, site: &Site<'p>) -> TextRange {
        match &self.form {
            Form::Expression(_) => site.range,
            Form::Unfold(unfolding) => unfolding.range,
            Form::Lift(_, range) if is_compound(site.statement) => range.cover_offset(site.statement.start()),
            _ if is_compound(site.statement) => site.range.cover_offset(site.statement.start()),
            _ => site.statement.range(),
        }
    }

    pub(super) fn write(
        mut self,
        cx: &mut Context<'p>,
        round: &mut Round<'p>,
        site: &Site<'p>,
    ) -> Result<(), Refusal> {
        let (module, statement) = (site.module, site.statement.range());
        let is_done = !matches!(self.form, Form::Unfold(_) | Form::Lift(..));
        if is_done {
            self.declarations.iter().for_each(|declaration| declare(cx, round, site, declaration));
        }
        match self.form {
            Form::Expression(code) => motion::substitute(cx, module, site.range, code)?,
            Form::Statements(lines) if body::is_empty(&lines) => round.removals.push((module, statement)),
            Form::Statements(lines) => {
                let code =
                    Snippet::join(lines, "\n").reindented("", module.source.indentation(statement.start()));
                cx.draft.change.replace(&module.source, statement, code);
            }
            Form::Before(hoist, lines, result) => {
                hoist.write(cx, &mut self.names, lines)?;
                motion::substitute(cx, module, site.range, result)?;
            }
            Form::Unfold(unfolding) => unfolding.write(&mut cx.draft.change),
            Form::Lift(hoist, range) => {
                let name = self.names.fresh(if site.statement.is_stmt_if() { "condition" } else { "value" });
                hoist.write(
                    cx,
                    &mut self.names,
                    vec![hoist::assignment(module, name.as_str(), hoist::copy_value(module, range))],
                )?;
                motion::substitute(cx, module, range, name.into())?;
            }
        }
        round.is_last &= is_done;
        if !self.is_passing {
            round.variables.extend(self.names.taken.into_iter().map(|name| (module, site.scope, name)));
        }
        Ok(())
    }
}

impl<'p> Chooser<'_, '_, 'p> {
    fn form(&self, expansion: &mut Expansion<'_, 'p>) -> Result<Form<'p>, Refusal> {
        let (site, statements) = (self.site, followed(self.callee.body, &[]));
        let line = Unfolding::of_line(site.module, &site.path);
        let has_room =
            site.guards.is_empty() && site.module.scopes.scope(site.scope).kind != ScopeKind::Class;
        let is_inner = site.module.scopes.scope_at(site.range) != site.scope;
        let expression = Writer::new(expansion, self.effects, Outlet::Return).expression(&statements);
        let expression =
            expression.filter(|_| expansion.preamble.is_empty() && !(is_inner && expansion.has_variables()));
        let has_comment =
            self.callee.module.tree().comments().any(|it| self.callee.range().contains_range(it));
        let is_neat = |code: &Snippet| match site.destination() {
            Destination::Dropped => false,
            _ if matches!(statements[..], [Stmt::Return(_)]) => true,
            _ => code.to_string().len() <= LONGEST_CHOICE && !has_comment,
        };
        if let Some(code) = expression.filter(|code| !has_room || is_neat(code)) {
            return Ok(Form::Expression(code));
        }
        let form = if has_room { self.statements(expansion, &statements)? } else { self.making_room()? };
        let stays_on_line = matches!(&form, Form::Statements(lines) if matches!(&lines[..], [only] if !only.is_multiline() && !only.to_string().contains('#')));
        Ok(line.filter(|_| !stays_on_line).map_or(form, Form::Unfold))
    }

    fn statements(
        &self,
        expansion: &mut Expansion<'_, 'p>,
        statements: &[&'p Stmt],
    ) -> Result<Form<'p>, Refusal> {
        let (site, body) = (self.site, self.callee.body);
        let last = body.split_last().and_then(|(last, others)| Some((last.as_return_stmt()?, others)));
        let sole_exit = last.filter(|(_, others)| !has_return(others));
        let outlet = match site.destination() {
            Destination::Returned => Some(Outlet::Return),
            Destination::Dropped => Some(Outlet::Drop),
            Destination::Assigned(target) if sole_exit.is_some() || self.may_assign_early(target) => {
                Some(Outlet::Assign(motion::unindented(site.module, target, site.module.copy(target))))
            }
            _ => None,
        };
        let result = (outlet.is_none() && sole_exit.is_none())
            .then(|| expansion.names.fresh(&naming::result_of(self.callee.name())));
        let mut lines = expansion.preamble.clone();
        if let Some(outlet) = outlet {
            lines.extend(Writer::new(expansion, self.effects, outlet).block(statements, Ending::Function)?);
            return Ok(Form::Statements(lines));
        }
        let name = Snippet::from(result.unwrap_or_default());
        let writer = Writer::new(expansion, self.effects, Outlet::Assign(name.clone()));
        let result = match sole_exit {
            Some((exit, others)) => {
                lines.extend(writer.block(&followed(others, &[]), Ending::Open)?);
                lines.extend(writer.leading(exit.start(), false));
                exit.value.as_ref().map_or_else(|| "None".into(), |it| expansion.value(it))
            }
            None => {
                lines.extend(writer.block(statements, Ending::Function)?);
                name
            }
        };
        if lines.is_empty() {
            return Ok(Form::Expression(result));
        }
        let mut moved = expansion.preamble_does.clone();
        if statements.len() > 1 || sole_exit.is_none() {
            site.path.last().iter().for_each(|call| moved.add(&self.effects.of(site.module, **call)));
        }
        Ok(Form::Before(self.hoist(site.range, &moved)?, lines, result))
    }

    /// Whether nothing that runs after a `return`, or catches its failure, can tell that `target` is assigned.
    fn may_assign_early(&self, target: &Expr) -> bool {
        let is_guarded = self.callee.find(|node| node.is_stmt_try() || node.is_stmt_with()).is_some();
        let variable = target.as_name_expr().and_then(|name| Variable::at(self.site.module, name));
        !is_guarded || variable.is_some_and(|it| !self.site.mentions(it.name()) && it.bindings().count() == 1)
    }

    fn making_room(&self) -> Result<Form<'p>, Refusal> {
        let site = self.site;
        let no_room = |place: &str| {
            let message = format!(
                "`{}` needs statements, and none can stand in {place}; move the call out of it first",
                self.callee.name()
            );
            site.refusal(Code::EvaluationOrder, message)
        };
        if site.module.scopes.scope_at(site.range) != site.scope {
            return Err(no_room("a comprehension or a lambda"));
        }
        let guard =
            site.guards.first().filter(|_| site.module.scopes.scope(site.scope).kind != ScopeKind::Class);
        let guard = guard.ok_or_else(|| no_room("a class body without becoming members"))?;
        if let Some(unfolding) = Unfolding::of_guard(site.module, &site.path, guard) {
            return Ok(Form::Unfold(unfolding));
        }
        let is_operator = matches!(guard.node, AnyNodeRef::ExprBoolOp(_) | AnyNodeRef::ExprIf(_))
            && guard.kind == GuardKind::Conditional;
        let is_lifted = site.statement.as_stmt_assign().is_some_and(|it| {
            it.value.range() == guard.node.range()
                && matches!(&it.targets[..], [Expr::Name(name)] if Variable::at(site.module, name).is_some_and(|it| it.occurrences().count() <= 2 && it.bindings().count() == 1))
        });
        if !is_operator
            || is_lifted
            || site.module.tree().comments().any(|it| guard.node.range().contains_range(it))
        {
            return Err(no_room("this part of the statement"));
        }
        let range = guard.node.range();
        Ok(Form::Lift(self.hoist(range, &self.effects.of(site.module, guard.node))?, range))
    }

    fn hoist(&self, range: TextRange, moved: &Footprint<'p>) -> Result<Hoist<'p>, Refusal> {
        let module = self.site.module;
        Hoist::plan(self.effects, module, range, moved).map_err(|earlier| {
            let message = format!(
                "the body of `{}` would have to run before {}; give the call a statement of its own first",
                self.callee.name(),
                excerpt(module, earlier)
            );
            self.site
                .refusal(Code::EvaluationOrder, message)
                .related(module.place(earlier), "this runs first")
        })
    }

    /// `super()` and `__class__` mean the class that they are written in, and the first parameter.
    fn require_same_class(&self, expansion: &Expansion<'_, 'p>) -> Result<(), Refusal> {
        let (callee, site) = (self.callee, self.site);
        let class_cell =
            callee.occurrences().iter().find(|it| callee.module.text(*it) == "__class__").map(Ranged::range);
        let Some(tied) = callee.body.iter().find_map(transplant::bare_super).or(class_cell) else {
            return Ok(());
        };
        let own = Function::around(callee.module, callee.node.name.range);
        let caller = Function::around(site.module, site.range)
            .filter(|it| it.scope() == Some(site.module.scopes.scope_at(site.range)));
        let receiver = own.and_then(Function::receiver).and_then(|it| Variable::at(callee.module, &it.name));
        let passed =
            expansion.substituted.iter().find(|it| it.parameter == receiver).map(|it| it.code.to_string());
        let is_same = caller.and_then(Function::owner) == own.and_then(Function::owner)
            && caller
                .and_then(Function::receiver)
                .is_some_and(|it| Some(it.name.as_str()) == passed.as_deref());
        if is_same {
            return Ok(());
        }
        let message = format!(
            "{} works only in a method of its own class, on that method's receiver; keep the method",
            excerpt(callee.module, tied)
        );
        Err(site.refusal(Code::NameCapture, message).related(callee.module.place(tied), "used here"))
    }

    /// The `global` and `nonlocal` statements that the caller lacks.
    fn declarations(&self) -> Result<Vec<String>, Refusal> {
        let (callee, site) = (self.callee, self.site);
        if let Some(import) = callee.find(|node| node.as_stmt_import_from().is_some_and(|it| it.level > 0))
            && callee.module.path().parent() != site.module.path().parent()
        {
            let message =
                "this import is relative to another folder than the caller's; make it absolute first";
            return Err(Refusal::new(Code::NameCapture, message).at(callee.module.place(import)));
        }
        let is_declaration = |role| matches!(role, Role::Global | Role::Nonlocal);
        let mut missing = Vec::new();
        for declared in
            callee.occurrences().iter().filter(|it| is_declaration(it.role) && it.scope == callee.scope)
        {
            let variable = Variable { module: callee.module, id: declared.symbol };
            let is_written = variable
                .occurrences()
                .any(|it| it.scope == callee.scope && (it.role.binds() || it.role == Role::Delete));
            if !is_written || site.module != callee.module || variable.scope() == site.scope {
                continue;
            }
            match variable.occurrences().find(|it| is_declaration(it.role) && it.scope == site.scope) {
                Some(own) if own.start() < site.range.start() => {}
                _ => missing.push(format!(
                    "{} {}",
                    if declared.role == Role::Global { "global" } else { "nonlocal" },
                    callee.module.text(declared)
                )),
            }
        }
        Ok(missing)
    }
}

/// Puts a `global` or `nonlocal` statement at the top of the caller.
fn declare<'p>(cx: &mut Context<'p>, round: &mut Round<'p>, site: &Site<'p>, declaration: &str) {
    let (entry, source) = ((site.module, site.scope, declaration.to_owned()), &site.module.source);
    let body = nodes::blocks(flow::node_of(site.module, site.scope)).first().copied().unwrap_or_default();
    if let Some(first) = body
        .get(usize::from(nodes::docstring(body).is_some()))
        .filter(|_| !round.declarations.contains(&entry))
    {
        if source.opens_line(first.start()) {
            let line = format!("{}{declaration}\n", source.indentation(first.start()));
            cx.draft.change.insert(source, source.line_start(first.start()), line);
        } else {
            cx.draft.change.insert(source, first.start(), format!("{declaration}; "));
        }
        round.declarations.push(entry);
    }
}

fn is_compound(statement: AnyNodeRef<'_>) -> bool {
    !nodes::blocks(statement).is_empty() || statement.is_stmt_match()
}
