//! Which arguments stand in for their parameters, which need a variable, and which of the caller's variables
//! the body may use as its own.

use ruff_python_ast::{AnyNodeRef, Expr};

use super::arguments::Argument;
use super::expansion::Expansion;
use super::folding;
use super::generators::Consumer;
use super::site::Destination;
use crate::analysis::flow::Exit;
use crate::python::effects::{Effects, Footprint, Handlers, State};
use crate::python::flow;
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Role, ScopeId, ScopeKind, Setting};
use crate::python::syntax::{nodes, precedence};
use crate::rewrite::python::sink::Use;
use crate::rewrite::python::{self as rewrite, hoist};
use crate::text::Ranged;

/// An argument longer than this is given a name rather than repeated, where a statement can stand.
const LONGEST_REPEATED: usize = 24;

impl<'p> Expansion<'_, 'p> {
    pub(super) fn bind(&mut self, effects: &Effects<'_, 'p>, arguments: Vec<Argument<'p>>) {
        self.merge_result();
        self.merge_loop_variable();
        // From the last to the first, since each argument has to get past the later ones.
        let mut kept = Vec::new();
        for argument in arguments.into_iter().rev() {
            if self.may_substitute(effects, &argument) {
                self.substituted.push(argument);
            } else if let Some(name) = self.spare_variable(&argument) {
                self.renamed.extend(argument.parameter.map(|parameter| (parameter, name.to_owned())));
                self.adopted.push(argument.value.range.start());
            } else {
                self.preamble_does.add(&argument.value.footprint);
                kept.insert(0, argument);
            }
        }
        for argument in kept {
            let used = argument.parameter.filter(|it| !self.callee.uses(*it).is_empty());
            let line = match used {
                Some(parameter) => {
                    hoist::assignment(self.site.module, self.name_of(parameter), argument.code)
                }
                None => precedence::as_value(argument.code),
            };
            self.preamble.push(line);
        }
    }

    fn may_substitute(&self, effects: &Effects<'_, 'p>, argument: &Argument<'p>) -> bool {
        let footprint = &argument.value.footprint;
        let uses = argument.parameter.map(|it| self.callee.uses(it)).unwrap_or_default();
        let handlers = Handlers::around(self.site.module, self.site.range);
        let (Some(parameter), false) = (argument.parameter, uses.is_empty()) else {
            return handlers.watching(footprint).may_be_skipped();
        };
        let clashes = |other: &Footprint<'p>| effects.hazard(footprint, other, handlers).is_some();
        let passes = |later: &Argument<'p>| {
            let read = later.parameter.map(State::Variable);
            let mut before = uses.iter().flat_map(|usage| &usage.lead.earlier);
            before.any(|it| {
                read.as_ref()
                    .is_some_and(|read| effects.of_earlier(self.callee.module, *it).reads().contains(read))
            })
        };
        // The body of a loop over a generator runs between the uses.
        let meets_loop = || {
            let comes_first =
                matches!(&uses[..], [only] if only.lead.earlier.is_empty() && only.lead.guards.is_empty());
            !comes_first
                && matches!(self.site.consumer, Some(Consumer::Loop(each)) if clashes(&effects.of(self.site.module, each)))
        };
        let is_plain = argument.collected.is_some()
            || argument
                .expression
                .is_none_or(|it| !it.is_call_expr() && it.range().len().to_usize() <= LONGEST_REPEATED);
        parameter.occurrences().all(|it| {
            matches!(it.role, Role::Read | Role::Bind(Binder::Parameter)) && it.setting != Setting::Quoted
        }) && self.merged != Some(parameter)
            && (is_plain || uses.len() == 1 && !uses.iter().any(Use::repeats) || !self.site.guards.is_empty())
            && uses.iter().all(|usage| self.suits(argument, usage))
            && !clashes(&self.preamble_does)
            && !meets_loop()
            && !self.substituted.iter().any(|later| clashes(&later.value.footprint) && passes(later))
            && argument.value.sink(effects, &uses, "").is_ok()
    }

    /// Whether the text of `argument` can stand at `each`.
    fn suits(&self, argument: &Argument<'p>, each: &Use<'p>) -> bool {
        let (home, scopes) = (self.callee.module, &self.callee.module.scopes);
        let mut inner = scopes
            .ancestors(scopes.scope_at(each.range()))
            .take_while(|&outer| outer != self.callee.scope)
            .peekable();
        let is_nested = inner.peek().is_some();
        let is_hidden = inner.filter(|&it| !scopes.scope(it).kind.is_comprehension()).any(|scope| {
            let code = argument.code.to_string();
            scopes
                .symbols()
                .any(|it| scopes.symbol(it).scope == scope && crate::text::mentions(&code, scopes.name(it)))
        });
        let is_misplaced =
            argument.expression.is_some_and(|it| rewrite::is_misplaced_literal(it, &each.path))
                && !folding::settles(argument, &each.path);
        // Only a class body itself sees the class's variables.
        let in_class = self.site.module.scopes.scope(self.site.scope).kind == ScopeKind::Class;
        let is_tied = argument.is_tied_to_scope() || in_class && !argument.value.footprint.reads().is_empty();
        let is_dotted = argument.expression.is_some_and(|it| nodes::dotted_name(it).is_some());
        !(is_hidden || is_nested && is_tied || is_misplaced)
            && (is_dotted || !each.path.iter().any(|it| it.is_pattern()))
            && precedence::fit(
                home,
                each.range(),
                argument.code.clone(),
                self.types.program.environment().version,
            )
            .is_ok()
    }

    /// The caller's variable that is passed as `argument`, if the body may do with it as it likes.
    fn spare_variable(&self, argument: &Argument<'p>) -> Option<&'p str> {
        let (site, parameter) = (self.site, argument.parameter.filter(|it| self.merged != Some(*it))?);
        let name = argument
            .expression
            .filter(|_| {
                argument.value.module == site.module && site.range.contains_range(argument.value.range)
            })?
            .as_name_expr()?;
        let variable = Variable::at(site.module, name).filter(|it| self.is_private(*it))?;
        let reads = variable
            .occurrences()
            .filter(|it| it.role.reads() && site.statement.range().contains_range(it.range));
        let is_spare = site.guards.is_empty()
            && site.consumer.is_none()
            && reads.count() == 1
            && variable.bindings().all(|binding| !site.range.contains_range(binding.range))
            && self.callee.capture(parameter).is_none()
            && !self.spells_other(&name.id, parameter)
            && !flow::of(self.types, site.module, site.scope)
                .region(site.range)
                .is_live_after(variable.id, Exit::End);
        is_spare.then_some(name.id.as_str())
    }

    /// In `x = f()`, lets the variable that `f` builds up and returns be `x` itself.
    fn merge_result(&mut self) {
        let (callee, site) = (self.callee, self.site);
        let (Destination::Assigned(Expr::Name(target)), None) = (site.destination(), site.consumer) else {
            return;
        };
        let returned = |node: AnyNodeRef<'p>| {
            Variable::at(callee.module, node.as_stmt_return()?.value.as_ref()?.as_name_expr()?)
        };
        let Some(result) = callee.body.last().and_then(|it| returned(it.into())) else { return };
        let is_safe = result.scope() == callee.scope
            && result.bindings().all(|it| matches!(it.role, Role::Bind(Binder::Assignment) | Role::Update))
            && callee.capture(result).is_none()
            && !site.mentions(&target.id)
            && !self.spells_other(&target.id, result)
            && Variable::at(site.module, target).is_some_and(|it| {
                self.is_private(it) || it.occurrences().all(|occurrence| occurrence.scope == ScopeId::MODULE)
            });
        if is_safe && Handlers::around(site.module, site.range) == Handlers::None {
            self.merged = Some(result);
            self.adopted.push(target.start());
            self.renamed.push((result, target.id.to_string()));
        }
    }

    /// In `for x in f()`, lets the variable that `f` yields be `x` itself.
    fn merge_loop_variable(&mut self) {
        let (callee, site) = (self.callee, self.site);
        let Some(Consumer::Loop(each)) = site.consumer else { return };
        let yielded = callee
            .find(|callee| callee.is_expr_yield())
            .and_then(|callee| callee.expr_yield()?.value.as_ref()?.as_name_expr());
        let target = each.target.as_name_expr().and_then(|name| Variable::at(site.module, name));
        let Some((yielded, target)) = yielded.and_then(|it| Variable::at(callee.module, it)).zip(target)
        else {
            return;
        };
        let is_safe = yielded.scope() == callee.scope
            && yielded.bindings().all(|it| matches!(it.role, Role::Bind(Binder::Assignment | Binder::Loop)))
            && callee.capture(yielded).is_none()
            && !self.spells_other(target.name(), yielded)
            && !site.mentions(target.name())
            && target.bindings().count() == 1
            && self.is_private(target)
            && target.occurrences().all(|occurrence| each.range.contains_range(occurrence.range));
        if is_safe {
            self.renamed.push((yielded, target.name().to_owned()));
            self.adopted.push(each.target.start());
        }
    }

    /// Whether it is a local of the caller that no closure and no handler sees.
    fn is_private(&self, variable: Variable<'p>) -> bool {
        let scopes = &variable.module.scopes;
        variable.scope() == self.site.scope
            && variable.scope_kind() == ScopeKind::Function
            && variable.occurrences().all(|it| flow::frame(scopes, it.scope) == self.site.scope)
            && Handlers::around(self.site.module, self.site.range) == Handlers::None
    }
}
