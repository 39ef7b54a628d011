//! Whether a value may be evaluated where it is used, and not where it is now.

use ruff_python_ast::AnyNodeRef;

use super::{excerpt, hoist};
use crate::analysis::evaluation::Failure;
use crate::python::effects::{
    Earlier, Effects, Footprint, Freshness, GuardKind, Handlers, Hazard, LeadUp, State, Usage,
};
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Occurrence, Role, ScopeId};
use crate::python::{Module, flow};
use crate::report::{Code, Refusal};
use crate::text::{Ranged, TextRange};

const NEW_OBJECT: &str = "may make a new object each time, where all uses now share one";

pub(crate) struct Value<'p> {
    pub(crate) module: &'p Module,
    pub(crate) range: TextRange,
    pub(crate) footprint: Footprint<'p>,
    pub(crate) freshness: Freshness,
}

pub(crate) struct Use<'p> {
    pub(crate) module: &'p Module,
    /// Down to the expression that the value would replace.
    pub(crate) path: Vec<AnyNodeRef<'p>>,
    /// From where the value is evaluated now.
    pub(crate) lead: LeadUp<'p>,
}

impl<'p> Value<'p> {
    pub(crate) fn of(
        effects: &Effects<'_, 'p>,
        module: &'p Module,
        value: &'p ruff_python_ast::Expr,
    ) -> Self {
        let (footprint, freshness) = (effects.of(module, value), effects.freshness(module, value));
        Self { module, range: value.range(), footprint, freshness }
    }

    /// Refuses unless each of `uses`, which are in source order, gets the same value with the same effects.
    /// `advice` says what to do instead.
    pub(crate) fn sink(
        &self,
        effects: &Effects<'_, 'p>,
        uses: &[Use<'p>],
        advice: &str,
    ) -> Result<(), Refusal> {
        let check = Check { effects, value: self, advice };
        check.copies(uses)?;
        let mut footprint = self.footprint.clone();
        // Uses that are sure to run go first: once the value has been had, it cannot fail again.
        let mut uses: Vec<_> = uses.iter().collect();
        uses.sort_by_key(|usage| !usage.lead.guards.is_empty());
        for each in uses {
            if check.way(&footprint, each)? {
                footprint.failure = Failure::Never;
            }
        }
        Ok(())
    }
}

impl Use<'_> {
    pub(crate) fn repeats(&self) -> bool {
        self.lead.guard(&[GuardKind::Repeated, GuardKind::Deferred]).is_some()
    }
}

impl Ranged for Use<'_> {
    fn range(&self) -> TextRange {
        self.path.last().map(Ranged::range).unwrap_or_default()
    }
}

struct Check<'c, 't, 'p> {
    effects: &'c Effects<'t, 'p>,
    value: &'c Value<'p>,
    advice: &'c str,
}

impl<'p> Check<'_, '_, 'p> {
    fn copies(&self, uses: &[Use<'p>]) -> Result<(), Refusal> {
        let Some(again) = uses.get(1).or(uses.iter().find(|usage| usage.repeats())) else { return Ok(()) };
        let footprint = &self.value.footprint;
        if !footprint.writes().is_empty() {
            self.refusal(Code::RepeatedEffect, "would not run exactly once", again, "it may run again here")
                .unless_accepted()?;
        }
        // Two evaluations of `1000` or `a + b` are equal, but `is` may tell them apart.
        let is_computed = !matches!(
            self.value.module.tree().path_to(self.value.range).pop(),
            Some(
                AnyNodeRef::ExprName(_)
                    | AnyNodeRef::ExprAttribute(_)
                    | AnyNodeRef::ExprSubscript(_)
                    | AnyNodeRef::ExprCompare(_)
                    | AnyNodeRef::ExprNoneLiteral(_)
                    | AnyNodeRef::ExprBooleanLiteral(_)
            )
        );
        if let Some(comparison) =
            uses.iter().find(|usage| is_computed && super::is_compared_by_identity(&usage.path))
        {
            self.refusal(Code::RepeatedEffect, NEW_OBJECT, comparison, "this compares it by identity")
                .unless_accepted()?;
        }
        let mut holders =
            uses.iter().filter(|usage| self.effects.usage(usage.module, &usage.path) != Usage::Inspected);
        // One use may keep or change an equal copy, as long as no other use could have seen that afterwards.
        let is_last = |holder: &Use<'p>| {
            let statement = hoist::statement_of(&holder.path);
            let is_quiet = || {
                statement.is_some_and(|it| {
                    self.effects
                        .of(holder.module, it)
                        .writes()
                        .iter()
                        .all(|state| matches!(state, State::Variable(_)))
                })
            };
            let start = statement.map_or(holder.start(), |it| it.start());
            !holder.repeats()
                && uses.iter().all(|usage| {
                    usage.range() == holder.range()
                        || usage.lead.guard(&[GuardKind::Deferred]).is_none()
                            && (usage.end() <= start
                                || statement.is_some_and(|own| usage.end() <= own.end()) && is_quiet())
                })
        };
        let holder = match (self.value.freshness, holders.next(), holders.next()) {
            (Freshness::Same, ..) | (Freshness::Equal, None, _) => return Ok(()),
            (Freshness::Equal, Some(only), None) if is_last(only) => return Ok(()),
            (_, holder, _) => holder.unwrap_or(again),
        };
        self.refusal(Code::RepeatedEffect, NEW_OBJECT, holder, "this would have an object of its own")
            .unless_accepted()
    }

    /// Checks the way to one use, and answers whether that use is sure to be reached.
    fn way(&self, footprint: &Footprint<'p>, to: &Use<'p>) -> Result<bool, Refusal> {
        let around = Handlers::around(self.value.module, self.value.range);
        let may_be_skipped = around.watching(footprint).may_be_skipped();
        let skipped = "may raise or has an effect, and would no longer be sure to run";
        for guard in &to.lead.guards {
            let place = TextRange::empty(guard.node.start());
            match guard.kind {
                GuardKind::Protected if !Handlers::of(guard.node).watching(footprint).may_be_skipped() => {
                    let problem = "may raise, and would be moved into or out of a `try` or a `with`";
                    self.refusal_at(Code::ControlFlow, problem, to.module, place, "this block")
                        .unless_accepted()?;
                }
                GuardKind::Protected => {}
                // Under any other guard it may run less often than once.
                _ if !may_be_skipped => {
                    self.refusal(Code::EvaluationOrder, skipped, to, "this may not be reached")
                        .unless_accepted()?;
                }
                GuardKind::Deferred => self.lasts(to)?,
                GuardKind::Repeated if self.may_be_kept(to, guard.node) => self.lasts(to)?,
                _ => {}
            }
        }
        let mut is_sure = to.lead.guards.is_empty();
        if footprint.is_constant() {
            return Ok(is_sure);
        }
        for &earlier in &to.lead.earlier {
            let crossed = self.effects.of_earlier(to.module, earlier);
            let (problem, label) = match self.effects.hazard(footprint, &crossed, around) {
                Some(Hazard::Shared(state)) => (
                    format!("would change places with code that may also touch {}", described(&state)),
                    "this would run first",
                ),
                Some(Hazard::Failure) => (
                    "would change places with other code, and one of the two may raise".to_owned(),
                    "this would run first",
                ),
                None if crossed.jumps && !may_be_skipped => (skipped.to_owned(), "this may leave first"),
                None => {
                    is_sure &= !crossed.jumps;
                    continue;
                }
            };
            self.refusal_at(
                Code::EvaluationOrder,
                &problem,
                to.module,
                first_line(to.module, earlier),
                label,
            )
            .unless_accepted()?;
        }
        Ok(is_sure)
    }

    /// Whether `closure` goes to a function of the project that only has the name of `sum`, `sort` or the like.
    fn may_be_kept(&self, to: &Use<'p>, closure: AnyNodeRef<'p>) -> bool {
        let (program, around) =
            (self.effects.program(), to.path.iter().take_while(|node| !node.ptr_eq(closure)));
        let call = around.filter_map(|node| node.expr_call()).last();
        call.filter(|_| closure.is_expr_lambda() || closure.is_expr_generator()).is_some_and(|call| {
            program.library_name(to.module, &call.func).is_none()
                && call.func.as_attribute_expr().is_none_or(|method| {
                    !self.effects.is_builtin(to.module, &method.value)
                        && flow::may_be_own_method(program, &method.attr)
                })
        })
    }

    /// Refuses unless the value would be the same at any later time.
    fn lasts(&self, to: &Use<'p>) -> Result<(), Refusal> {
        let footprint = &self.value.footprint;
        let rebound =
            footprint.reads().iter().find(|it| matches!(it, State::Variable(it) if self.is_rebound(*it)));
        rebound.cloned().or_else(|| self.effects.changeable(footprint)).map_or(Ok(()), |state| {
            let problem = format!("depends on {}, which may change", described(&state));
            self.refusal(Code::EvaluationOrder, &problem, to, "this runs later").unless_accepted()
        })
    }

    /// Whether the variable may get another value after the value has read it.
    fn is_rebound(&self, variable: Variable<'p>) -> bool {
        let Value { module, range, .. } = *self.value;
        let changes = variable.occurrences().filter(|occurrence| {
            occurrence.role == Role::Delete
                || occurrence.role.binds() && occurrence.role != Role::Bind(Binder::Declaration)
        });
        let mut changes = changes.filter(|change| {
            variable.module.scopes.import_of(change).is_none_or(|import| import.member.is_some())
        });
        let scopes = &module.scopes;
        let mut between =
            scopes.ancestors(scopes.scope_at(range)).take_while(|&outer| outer != variable.scope());
        if variable.module != module || between.any(|it| !scopes.scope(it).kind.is_comprehension()) {
            // A module may choose among definitions as it loads.
            let is_chosen = |it: &&Occurrence| it.conditional && variable.scope() == ScopeId::MODULE;
            return changes.clone().filter(|change| !is_chosen(change)).count() > 1
                || changes.any(|change| {
                    matches!(change.role, Role::Bind(Binder::Loop) | Role::Update | Role::Delete)
                });
        }
        let path = module.tree().path_to(range);
        let outer_loop = path.iter().find(|node| node.is_stmt_for() || node.is_stmt_while());
        // In a loop, an assignment above the value also runs after it.
        let since = outer_loop.map_or(range.start(), Ranged::start);
        let statement = hoist::statement_of(&path).map_or(range, |it| it.range());
        let is_parameter = |role| role == Role::Bind(Binder::Parameter);
        changes.any(|change| change.start() >= since.min(statement.start()) && !is_parameter(change.role))
            || variable.scope_kind().is_comprehension()
            || variable.bindings().any(|binding| binding.role == Role::Bind(Binder::Except))
    }

    fn refusal(&self, code: Code, problem: &str, at: &Use<'p>, label: &str) -> Refusal {
        self.refusal_at(code, problem, at.module, at.range(), label)
    }

    fn refusal_at(&self, code: Code, problem: &str, module: &Module, at: TextRange, label: &str) -> Refusal {
        let Value { module: home, range, .. } = *self.value;
        let message = format!("{} {problem}; {}", excerpt(home, range), self.advice);
        Refusal::new(code, message).at(home.place(range)).related(module.place(at), label)
    }
}

fn first_line(module: &Module, code: Earlier<'_>) -> TextRange {
    TextRange::new(code.start(), code.end().min(module.source.line_end(code.start())))
}

fn described(state: &State<'_>) -> String {
    match state {
        State::Variable(variable) => format!("`{}`", variable.name()),
        State::Member(name, _) => format!("the attribute `{name}`"),
        State::ContentsOf(variable) => format!("the elements of `{}`", variable.name()),
        State::AnyMember => "an object's attributes".to_owned(),
        State::Contents => "a container's elements".to_owned(),
        State::Progress => "an iterator".to_owned(),
        State::Outside | State::Anything | State::Caller => "shared state".to_owned(),
    }
}
