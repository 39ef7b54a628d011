//! Chooses how the body gets to one call: as an expression, as statements, or after the caller's statement
//! has been unfolded to make room for them.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};

use super::arguments::{self, Matcher};
use super::body::{self, Ending, Outlet, Writer, followed};
use super::callee::Callee;
use super::expansion::Expansion;
use super::generators::{self, Consumer};
use super::site::{Destination, Site};
use super::{Round, hazards};
use crate::analysis::Rebinding;
use crate::atoms::python::Context;
use crate::python::effects::{Effects, Footprint};
use crate::python::flow;
use crate::python::flow::exits::has_return;
use crate::python::modules::Variable;
use crate::python::scopes::Role;
use crate::python::syntax::nodes;
use crate::report::{Code, Refusal};
use crate::rewrite::python::hoist::{self, Hoist};
use crate::rewrite::python::loops::{self, Loops};
use crate::rewrite::python::naming::{self, Names};
use crate::rewrite::python::room::Preparation;
use crate::rewrite::python::unfold::Unfolding;
use crate::rewrite::python::{self as rewrite, excerpt};
use crate::text::{Ranged, Snippet, TextRange, TextSize};

/// A choice among results that is longer than this stays an `if` statement, where one can stand.
const LONGEST_CHOICE: usize = 60;

pub(super) struct Placement<'p> {
    form: Form<'p>,
    names: Names<'p>,
    /// Whether the new variables are done with when the statement ends.
    is_passing: bool,
    /// `global x` and `nonlocal x`, for the caller.
    declarations: Vec<String>,
    adopted: Vec<TextSize>,
}

enum Form<'p> {
    /// It takes the place of the call.
    Expression(Snippet),
    /// They take the place of the call's statement.
    Statements(Vec<Snippet>),
    /// Statements go before the call's statement, and an expression takes the place of the call.
    Before(Hoist<'p>, Vec<Snippet>, Snippet),
    /// The caller is rearranged, and the call is taken in a later round.
    Prepare(Preparation<'p>),
    /// `*values` is unpacked into variables for these parameters, and the call is taken in a later round.
    Unpack(Hoist<'p>, &'p ast::ExprStarred, Vec<&'p str>),
}

struct Chooser<'c, 't, 'p> {
    effects: &'c Effects<'t, 'p>,
    callee: &'c Callee<'p>,
    site: &'c Site<'p>,
}

impl<'p> Placement<'p> {
    pub(super) fn choose(
        cx: &Context<'p>,
        effects: &Effects<'_, 'p>,
        round: &mut Round<'p>,
        callee: &Callee<'p>,
        site: &Site<'p>,
    ) -> Result<Self, Refusal> {
        let chooser = Chooser { effects, callee, site };
        let mut names = Names::at(site.module, site.range);
        let in_use = round.variables.iter().filter(|it| it.0 == site.module && it.1 == site.scope);
        names.taken.extend(in_use.map(|it| it.2.clone()));
        let preparing = |form, names| Self {
            form,
            names,
            is_passing: false,
            declarations: Vec::new(),
            adopted: Vec::new(),
        };
        if let Some(form) = chooser.preparation()? {
            return Ok(preparing(form, names));
        }
        let arguments = Matcher { cx, effects, callee, site }.arguments(&mut round.importer)?;
        let mut expansion = Expansion::new(&cx.types, callee, site, names.clone());
        expansion.bind(effects, arguments);
        expansion.rewrite(&mut round.importer)?;
        let form = chooser.form(&mut expansion)?;
        let code = match &form {
            Form::Expression(code) => code.clone(),
            Form::Statements(lines) => Snippet::join(lines.clone(), "\n"),
            Form::Before(_, lines, result) => {
                Snippet::join(lines.clone(), "\n").then("\n").then(result.clone())
            }
            Form::Prepare(_) | Form::Unpack(..) => return Ok(preparing(form, names)),
        };
        hazards::check(cx, round, &expansion, &code.to_string())?;
        let is_passing = expansion.capture().is_none() && !is_compound(site.statement);
        Ok(Self {
            form,
            is_passing,
            declarations: chooser.declarations(),
            names: expansion.names,
            adopted: expansion.adopted,
        })
    }

    /// The text that no other call may touch in this round.
    pub(super) fn claim(&self, site: &Site<'p>) -> TextRange {
        match &self.form {
            Form::Expression(_) => site.range,
            Form::Prepare(step) if is_compound(site.statement) => step.range(),
            Form::Prepare(step) => step.range().cover(site.statement.range()),
            Form::Statements(_) => site.statement.range(),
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
        round.is_last &= !matches!(self.form, Form::Prepare(_) | Form::Unpack(..));
        self.declarations.iter().for_each(|declaration| declare(cx, round, site, declaration));
        for &at in &self.adopted {
            cx.declare(Rebinding::Carried { file: module.path().clone(), at });
        }
        match self.form {
            Form::Expression(code) => rewrite::substitute(cx, module, site.range, code)?,
            Form::Statements(lines) if body::is_empty(&lines) => round.removals.push((module, statement)),
            Form::Statements(lines) => {
                let code =
                    Snippet::join(lines, "\n").reindented("", module.source.indentation(statement.start()));
                // The body of a loop has taken its last comment along.
                let end = if is_compound(site.statement) {
                    module.source.line_end(statement.end())
                } else {
                    statement.end()
                };
                cx.draft.change.replace(&module.source, statement.cover_offset(end), code);
            }
            Form::Before(hoist, lines, result) => {
                hoist.write(cx, &mut self.names, lines)?;
                rewrite::substitute(cx, module, site.range, result)?;
            }
            Form::Prepare(step) => step.write(cx, &mut self.names)?,
            Form::Unpack(hoist, starred, parameters) => {
                let targets = parameters.iter().map(|it| self.names.fresh(it)).collect::<Vec<_>>().join(", ");
                let pattern = if parameters.len() == 1 { format!("({targets},)") } else { targets.clone() };
                let unpacking =
                    hoist::assignment(module, pattern, hoist::copy_value(module, starred.value.range()));
                hoist.write(cx, &mut self.names, vec![unpacking])?;
                cx.draft.change.replace(&module.source, starred.range, targets);
            }
        }
        if !self.is_passing {
            round.variables.extend(self.names.taken.into_iter().map(|name| (module, site.scope, name)));
        }
        Ok(())
    }
}

impl<'p> Chooser<'_, '_, 'p> {
    /// What has to happen to the caller before the arguments can be matched.
    fn preparation(&self) -> Result<Option<Form<'p>>, Refusal> {
        let site = self.site;
        let form = match (site.consumer, arguments::unpacked_parameters(self.callee, site)) {
            (None | Some(Consumer::Loop(_) | Consumer::Collector), None) => return Ok(None),
            _ if !site.has_room() => self.making_room()?,
            (_, Some((starred, parameters))) => {
                let unpacking = self.effects.of(site.module, starred);
                Form::Unpack(self.hoist(starred.range, &unpacking)?, starred, parameters)
            }
            (Some(Consumer::Comprehension(range)), None) => {
                let loops = Loops::plan(self.effects, site.module, range);
                Form::Prepare(Preparation::Loops(loops.ok_or_else(|| self.no_room("this comprehension"))?))
            }
        };
        Ok(Some(
            Unfolding::of_line(site.module, &site.path)
                .map_or(form, |it| Form::Prepare(Preparation::Unfold(it))),
        ))
    }

    fn form(&self, expansion: &mut Expansion<'_, 'p>) -> Result<Form<'p>, Refusal> {
        let (site, statements) = (self.site, followed(self.callee.body, &[]));
        let line = Unfolding::of_line(site.module, &site.path);
        let has_room = site.has_room();
        let is_inner = site.module.scopes.scope_at(site.range) != site.scope;
        let expression = Writer::new(expansion, self.effects, Outlet::Return).expression(&statements);
        let expression = expression.filter(|_| {
            expansion.preamble.is_empty()
                && site.consumer.is_none()
                && !(is_inner && expansion.has_variables())
        });
        let has_comment =
            self.callee.module.tree().comments().any(|comment| self.callee.range().contains_range(comment));
        let is_neat = |code: &Snippet| match site.destination() {
            Destination::Dropped => false,
            _ if matches!(statements[..], [Stmt::Return(_)]) => true,
            _ => code.to_string().len() <= LONGEST_CHOICE && !has_comment,
        };
        if let Some(code) = expression.filter(|code| !has_room || is_neat(code)) {
            return Ok(Form::Expression(code));
        }
        let form = match site.consumer {
            _ if !has_room => self.making_room()?,
            Some(consumer) => self.generating(expansion, &statements, consumer)?,
            None => self.statements(expansion, &statements)?,
        };
        let stays_on_line = matches!(&form, Form::Statements(lines) if matches!(&lines[..], [only] if !only.is_multiline() && !only.to_string().contains('#')));
        Ok(line.filter(|_| !stays_on_line).map_or(form, |it| Form::Prepare(Preparation::Unfold(it))))
    }

    fn statements(
        &self,
        expansion: &mut Expansion<'_, 'p>,
        statements: &[&'p Stmt],
    ) -> Result<Form<'p>, Refusal> {
        let (site, body) = (self.site, self.callee.body);
        let last = body.split_last().and_then(|(last, others)| Some((Some(last.as_return_stmt()?), others)));
        let sole_exit = Some(last.unwrap_or((None, body))).filter(|(_, others)| !has_return(others));
        let outlet = match site.destination() {
            Destination::Returned => Some(Outlet::Return),
            Destination::Dropped => Some(Outlet::Drop),
            Destination::Assigned(target) if sole_exit.is_some() || self.may_assign_early(target) => {
                Some(Outlet::Assign(rewrite::unindented(site.module, target, site.module.copy(target))))
            }
            _ => None,
        };
        let result = (outlet.is_none() && sole_exit.is_none())
            .then(|| expansion.fresh_name(&naming::result_of(self.callee.name())));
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
                lines.extend(exit.iter().flat_map(|it| self.callee.leading(it.start(), false)));
                exit.and_then(|it| it.value.as_ref()).map_or_else(|| "None".into(), |it| expansion.value(it))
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
        if !matches!(statements, [Stmt::Return(_)]) {
            moved.add(&self.whole_call());
        }
        let update =
            || Preparation::within_update(self.effects, site.module, site.statement.stmt_aug_assign()?);
        match self.hoist(site.range, &moved) {
            Ok(hoist) => Ok(Form::Before(hoist, lines, result)),
            Err(refusal) => update().map(Form::Prepare).ok_or(refusal),
        }
    }

    fn generating(
        &self,
        expansion: &mut Expansion<'_, 'p>,
        statements: &[&'p Stmt],
        consumer: Consumer<'p>,
    ) -> Result<Form<'p>, Refusal> {
        let (site, mut lines) = (self.site, expansion.preamble.clone());
        let mut list = None;
        if let Consumer::Loop(each) = consumer {
            generators::fuse(expansion, each)?;
        } else {
            let target = loops::buildable_target(site.module, &site.path).filter(|it| !expansion.spells(it));
            let name = target.map_or_else(|| expansion.fresh_name("items"), str::to_owned);
            generators::collect(expansion, &name)?;
            lines.push(format!("{name} = []").into());
            list = target.is_none().then_some(name);
        }
        lines.extend(Writer::new(expansion, self.effects, Outlet::Drop).block(statements, Ending::Function)?);
        Ok(match list {
            Some(name) => Form::Before(self.hoist(site.range, &self.whole_call())?, lines, name.into()),
            None => Form::Statements(lines),
        })
    }

    fn whole_call(&self) -> Footprint<'p> {
        self.site.path.last().map(|call| self.effects.of(self.site.module, *call)).unwrap_or_default()
    }

    /// Whether nothing that runs after a `return`, or catches its failure, can tell that `target` is assigned.
    fn may_assign_early(&self, target: &Expr) -> bool {
        let is_guarded = self.callee.find(|node| node.is_stmt_try() || node.is_stmt_with()).is_some();
        let variable = target.as_name_expr().and_then(|name| Variable::at(self.site.module, name));
        !is_guarded || variable.is_some_and(|it| !self.site.mentions(it.name()) && it.bindings().count() == 1)
    }

    fn making_room(&self) -> Result<Form<'p>, Refusal> {
        let site = self.site;
        let guard =
            site.guards.first().ok_or_else(|| self.no_room("a class body without becoming members"))?;
        let place = match guard.node {
            AnyNodeRef::ExprLambda(_) => "a lambda",
            AnyNodeRef::ExprGenerator(_) => "a generator expression",
            _ => "this part of the statement",
        };
        Preparation::against(self.effects, site.module, &site.path, guard)
            .map(Form::Prepare)
            .ok_or_else(|| self.no_room(place))
    }

    fn no_room(&self, place: &str) -> Refusal {
        let name = self.callee.name();
        let message = format!(
            "`{name}` needs statements, and none can stand in {place}; move the call out of it first"
        );
        self.site.refusal(Code::EvaluationOrder, message)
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

    /// The `global` and `nonlocal` statements that the caller lacks.
    fn declarations(&self) -> Vec<String> {
        let (callee, site) = (self.callee, self.site);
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
        missing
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
