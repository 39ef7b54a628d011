//! Finds a variable's one assignment and its reads, and checks that the value may stand at each.

mod attribute;
mod exit;
mod removal;
mod unpacking;

use ruff_python_ast::{AnyNodeRef, Expr, PythonVersion};

use crate::atoms::Offer;
use crate::atoms::python::{Context, Cursor, require_intact};
use crate::plan::InlineVariable;
use crate::python::effects::{self, Earlier, Effects, Freshness, Guard, GuardKind, LeadUp, State, lifetimes};
use crate::python::imports::Importer;
use crate::python::modules::Variable;
use crate::python::references::Subject;

use crate::python::scopes::{Binder, Occurrence, Role, ScopeId, ScopeKind, Setting};
use crate::python::syntax::{names, nodes, precedence};
use crate::python::{Module, flow};
use crate::report::{Code, Refusal};
use crate::rewrite::python::sink::{Use, Value};
use crate::rewrite::python::transplant::{self, Transplant};
use crate::rewrite::python::users::{Users, ask_about_loaders};
use crate::rewrite::python::{self as rewrite, excerpt, hoist};
use crate::text::{Ranged, Snippet, TextRange};
use exit::Exit;

const ADVICE: &str = "keep the variable";

/// `name = value`.
pub(super) struct Definition<'p> {
    pub(super) variable: Variable<'p>,
    pub(super) name: TextRange,
    pub(super) statement: AnyNodeRef<'p>,
    pub(super) value: &'p Expr,
}

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &InlineVariable) -> Result<(), Refusal> {
    let name = step.variable_name.as_str();
    let subject = &cx.subject(cx.module(&step.target_file)?, name, step.line, step.column)?;
    let Some(variable) = subject.variable() else { return attribute::inline(cx, step, subject) };
    if unpacking::split(cx, variable) {
        return Ok(());
    }
    let (definition, home) = (Definition::of(variable)?, variable.module);
    definition.require_plain(cx)?;
    let mut importer = Importer::new(cx.program);
    let users = match step.only_this_use {
        true => Users::only(one_read(cx, step, subject)?),
        false => Users::find(cx, subject, &home.place(definition.name))?,
    };
    if users.reads.is_empty() && variable.scope_kind() != ScopeKind::Function && !cx.has_undecided_sites() {
        let message = format!(
            "nothing in the project reads `{name}`, so it may be a setting that a tool looks up; {ADVICE}"
        );
        return Err(Refusal::new(Code::NotApplicable, message).at(home.place(definition.name)));
    }
    ask_about_loaders(cx.program, variable);
    // The variable stays, so its value is evaluated twice.
    let uses = users
        .reads
        .iter()
        .chain(users.reads.iter().filter(|_| step.only_this_use))
        .map(|&(module, range)| definition.use_at(cx, module, range));
    let mut uses = uses.collect::<Result<Vec<_>, _>>()?;

    let effects = Effects::new(&cx.types).about(variable, definition.value);
    definition.require_unnoticed_object(cx, &effects, &uses)?;
    let value = definition.value(&effects);
    let is_lenient = match value.sink(&effects, &uses, ADVICE) {
        Err(_) if let Some(exit) = Exit::of(&definition, &uses).filter(|_| !step.only_this_use) => {
            exit.pull_in(&mut cx.draft.change);
            drop(effects);
            cx.run_again();
            return Ok(());
        }
        Err(refusal) if !definition.moves_unless_it_misses(cx, &uses) => return Err(refusal),
        outcome => outcome.is_err(),
    };
    if let Some(each) = uses.iter().find(|it| !receiver_may_go(&effects, it)) {
        let message = format!(
            "the receiver in {} has an effect, which would be lost; {ADVICE}",
            excerpt(each.module, each.range())
        );
        Refusal::new(Code::RepeatedEffect, message).at(each.module.place(each.range())).unless_accepted()?;
    }
    drop(effects);
    uses.truncate(users.reads.len());
    if is_lenient {
        cx.warn(format!(
            "if a lookup or a division in or near {} fails, which no handler of the project waits for, it may now do so later or not at all",
            excerpt(home, definition.value)
        ));
    }

    for each in &uses {
        let transplant = Transplant { home, module: each.module, at: each.range() };
        let needs_one_line = cx.program.environment().version < PythonVersion::PY312
            && each.path.iter().any(|node| node.is_interpolated_element())
            && home.text(definition.copied_range()).contains(['\n', '\r']);
        if needs_one_line {
            removal::keep_inner_comments(&mut cx.draft.change, home, definition.copied_range(), each);
        }
        let copied = if needs_one_line { definition.value.range() } else { definition.copied_range() };
        let code = transplant.expression(&mut importer, copied)?;
        let code = realigned(code, (home, definition.copied_range()), (each.module, each.range()));
        rewrite::substitute(cx, each.module, each.range(), code)?;
    }
    let must_run = uses.is_empty() && !value.footprint.may_be_skipped();
    if !step.only_this_use {
        removal::remove(&mut cx.draft.change, &definition, uses.first(), must_run);
    }
    users.forget(&mut importer, &mut cx.draft.change)?;
    importer.write(&mut cx.draft.change)
}

/// The read that the step points at, if nothing else gives the symbol a value.
fn one_read<'p>(
    cx: &mut Context<'p>,
    step: &InlineVariable,
    subject: &Subject<'p>,
) -> Result<(&'p Module, TextRange), Refusal> {
    let module = cx.module(&step.target_file)?;
    let (at, definition) =
        (cx.pointed_at(module, step.line, step.column)?.unwrap_or_default(), subject.place(&cx.types));
    let reads = Users::of(cx, subject, &definition, true)?.reads.into_iter();
    let read = reads
        .filter(|(own, range)| *own == module && range.intersect(at).is_some())
        .min_by_key(|(_, range)| range.len());
    read.ok_or_else(|| super::no_read(step, module.place(at)))
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    inlinable_at(cursor.module, cursor.range).map(|name| super::offer(cursor, name)).into_iter().collect()
}

/// Lines that stand under an opening bracket of the first keep doing so.
fn realigned(code: Snippet, from: (&Module, TextRange), to: (&Module, TextRange)) -> Snippet {
    let [old, new] = [from, to].map(|(module, range)| {
        let before = TextRange::new(module.source.line_start(range.start()), range.start());
        " ".repeat(module.source[before].trim_start().chars().count())
    });
    let text = code.to_string();
    let is_aligned = text.lines().skip(1).all(|it| it.starts_with(&old))
        && !text.lines().next().is_some_and(|it| it.ends_with(['(', '[', '{']));
    if is_aligned { code.reindented(&old, &new) } else { code }
}

/// The name at `range`, if it is that of a variable with one plain assignment in this file.
fn inlinable_at(module: &Module, range: TextRange) -> Option<TextRange> {
    let is_picked =
        |it: &&Occurrence| it.range.contains_range(range) || it.role.binds() && it.start() == range.start();
    let occurrence = module.scopes.occurrences().iter().find(is_picked)?;
    let variable = Variable { module, id: occurrence.symbol };
    let is_read =
        variable.scope() == ScopeId::MODULE || variable.occurrences().any(|it| it.role == Role::Read);
    (is_read && Definition::of(variable).is_ok()).then_some(occurrence.range)
}

impl<'p> Definition<'p> {
    fn of(variable: Variable<'p>) -> Result<Self, Refusal> {
        let (module, name) = (variable.module, variable.name());
        let mut changes = variable
            .occurrences()
            .filter(|it| !matches!(it.role, Role::Read | Role::Export | Role::Bind(Binder::Declaration)));
        let first = changes.next().ok_or_else(|| {
            Refusal::new(Code::NotApplicable, format!("`{name}` is given no value in {}", module.path()))
        })?;
        if let Some(second) = changes.next() {
            let message = format!(
                "`{name}` may change after it is assigned, so no one value stands for it; give each value its own variable first"
            );
            return Err(Refusal::new(Code::NotApplicable, message)
                .at(module.place(first))
                .related(module.place(second), "it may change here"));
        }
        let (statement, value) = match module.tree().path_to(first.range)[..] {
            [.., statement @ AnyNodeRef::StmtAssign(it), _] if it.targets.len() == 1 => {
                (statement, &*it.value)
            }
            [.., statement @ AnyNodeRef::StmtAnnAssign(it), _] if let Some(value) = &it.value => {
                (statement, &**value)
            }
            _ => {
                let message = format!(
                    "`{name}` is not bound by a plain `{name} = value`, so there is no value to put in its place"
                );
                return Err(Refusal::new(Code::NotApplicable, message).at(module.place(first)));
            }
        };
        Ok(Self { variable, name: first.range, statement, value })
    }

    /// Refuses a variable that is known by its name to code that cannot be edited.
    fn require_plain(&self, cx: &Context<'p>) -> Result<(), Refusal> {
        let (module, name, scope) = (self.variable.module, self.variable.name(), self.variable.scope());
        let extent =
            if scope == ScopeId::MODULE { self.statement.range() } else { module.scopes.scope(scope).range };
        require_intact(module, extent)?;
        let is_field = flow::node_of(module, scope)
            .as_stmt_class_def()
            .is_some_and(|class| class.arguments.is_some() || !class.decorator_list.is_empty());
        if names::is_dunder(name) || is_field || module.is_stub() {
            let message =
                format!("Python, a base class or a decorator may look `{name}` up by its name; {ADVICE}");
            Refusal::new(Code::NameIsBehavior, message).at(module.place(self.name)).unless_accepted()?;
        }
        if let Some(read) = self.variable.occurrences().find(|it| self.value.range().contains_range(it.range))
        {
            let message = format!("the value of `{name}` mentions `{name}` itself; {ADVICE}");
            return Err(Refusal::new(Code::NotApplicable, message).at(module.place(read)));
        }
        transplant::introspection(cx.program, module, scope).map_or(Ok(()), |call| {
            let message = format!("{} may read `{name}` by its name; {ADVICE}", excerpt(module, call));
            Refusal::new(Code::NameIsBehavior, message).at(module.place(call)).unless_accepted()
        })
    }

    fn value(&self, effects: &Effects<'_, 'p>) -> Value<'p> {
        let mut value = Value::of(effects, self.variable.module, self.value);
        // A number or a text is not made of containers.
        let is_arithmetic = nodes::find(self.value, |it| {
            it.is_expr_call()
                || it.is_expr_subscript()
                || it.is_expr_compare()
                || it.is_expr_bool_op()
                || it.is_expr_if()
                || it.is_expr_string_literal()
                || it.is_expr_unary_op()
                || it.is_expr_f_string()
        })
        .is_none();
        if self.value.is_bin_op_expr() && is_arithmetic && effects.holds_scalar(self.variable) {
            value.footprint.retain(|it| *it != State::Contents);
            value.freshness = Freshness::Same;
        }
        value
    }

    /// Refuses an object that acts when it is freed, or when it is looked up in a class.
    fn require_unnoticed_object(
        &self,
        cx: &Context<'p>,
        effects: &Effects<'_, 'p>,
        uses: &[Use<'p>],
    ) -> Result<(), Refusal> {
        let module = self.variable.module;
        let is_kept = |each: &Use<'p>| match each.path[..] {
            [.., AnyNodeRef::StmtReturn(_), AnyNodeRef::ExprCall(_), AnyNodeRef::Arguments(_), _] => true,
            [.., parent, _] => {
                parent.is_statement()
                    || parent.is_with_item()
                    || parent.is_expr_await()
                    || parent.is_comprehension()
            }
            _ => false,
        };

        let is_freed_early = !lifetimes::is_file_to_read(self.value)
            && !uses.iter().any(is_kept)
            && lifetimes::has_noticed_end(&cx.types, module, self.value);
        let is_looked_up = uses.iter().any(|it| it.path.last().is_some_and(|it| it.is_expr_attribute()));
        let problem = if is_freed_early {
            "does something when it is freed, which would be sooner"
        } else if self.variable.scope_kind() == ScopeKind::Class
            && is_looked_up
            && !effects.is_data(module, self.value)
        {
            "may be a function or another descriptor, which a lookup in the class binds"
        } else {
            return Ok(());
        };
        let message = format!("{} {problem}; {ADVICE}", excerpt(module, self.value));
        Refusal::new(Code::EvaluationOrder, message).at(module.place(self.value)).unless_accepted()
    }

    /// Whether only a failed lookup or division could tell that the value has moved, and nobody is known to
    /// expect one. A handler that may is asked about.
    fn moves_unless_it_misses(&self, cx: &Context<'p>, uses: &[Use<'p>]) -> bool {
        let home = self.variable.module;
        // The blocks between the assignment and a use are checked on the way there.
        let elsewhere = uses.iter().filter(|it| it.lead.guard(&[GuardKind::Deferred]).is_some());
        let places = elsewhere.map(|it| (it.module, it.range())).chain([(home, self.name)]);
        let mut waiting = effects::Waiting::default();
        places.for_each(|(module, at)| waiting.add_callers(&cx.types, module, at));
        uses.iter().for_each(|it| waiting.add_own(&cx.types, it.module, it.range()));
        let moves = |expected| {
            let effects = Effects::expecting(&cx.types, expected).about(self.variable, self.value);
            self.value(&effects).sink(&effects, uses, ADVICE).is_ok()
        };
        if !moves(waiting.near.clone()) {
            return false;
        }
        let doubt = waiting.far.iter().find(|(error, _)| !moves([&waiting.near[..], &[*error]].concat()));
        // Two lookups may each be expected, and change places.
        let doubt = doubt.or_else(|| waiting.far.first().filter(|_| !moves(waiting.all())));
        if let Some((_, gap)) = doubt {
            cx.program.gaps.note(gap.clone());
        }
        true
    }

    /// The value, with its parentheses if they hold lines together or hold comments.
    fn copied_range(&self) -> TextRange {
        let (module, range) = (self.variable.module, self.value.range());
        let whole = precedence::with_parentheses(module, range);
        let has_comment =
            module.tree().comments().any(|it| whole.contains_range(it) && !range.contains_range(it));
        if has_comment || precedence::breaks_line(&module.copy(range)) { whole } else { range }
    }

    fn use_at(&self, cx: &Context<'p>, module: &'p Module, range: TextRange) -> Result<Use<'p>, Refusal> {
        let path = module.tree().path_to_expression(range);
        let refuse = |code, problem: &str| {
            let message = format!("{} {problem}; {ADVICE}", excerpt(self.variable.module, self.value));
            Err(Refusal::new(code, message).at(module.place(range)))
        };
        let occurrence = module.scopes.occurrence_at(range.start());
        if occurrence.is_some_and(|it| it.setting == Setting::Quoted) {
            return refuse(Code::NameIsBehavior, "cannot be put into a quoted annotation");
        } else if rewrite::is_misplaced_literal(self.value, &path) {
            return refuse(Code::RepeatedEffect, "is a literal, and Python would warn of it here");
        } else if path.iter().any(|it| it.is_pattern()) && !self.suits_pattern() {
            return refuse(Code::NotApplicable, "cannot stand in a pattern");
        } else if transplant::bare_super(self.value).is_some()
            && module.scopes.scope_at(range) != self.variable.scope()
        {
            return refuse(Code::NameCapture, "calls `super()`, which works only in the method itself");
        }
        let Some(lead) = self.lead_to(cx, module, &path) else {
            return refuse(Code::UnboundName, "may not have been assigned when this is read");
        };
        Ok(Use { module, path, lead })
    }

    fn suits_pattern(&self) -> bool {
        match self.value {
            Expr::UnaryOp(it) => it.operand.is_number_literal_expr(),
            Expr::Attribute(_) => nodes::dotted_name(self.value).is_some(),
            Expr::NumberLiteral(_) | Expr::StringLiteral(_) | Expr::BytesLiteral(_) => true,
            _ => false,
        }
    }

    /// What runs between the assignment and a read. `None` if the read may come first.
    fn lead_to(&self, cx: &Context<'p>, module: &'p Module, path: &[AnyNodeRef<'p>]) -> Option<LeadUp<'p>> {
        let home = self.variable.module;
        let after = |statement: AnyNodeRef<'p>| {
            let (block, index) = home.tree().block_of(statement.range()).filter(|_| module == home)?;
            LeadUp::in_block(&block[index + 1..], path)
        };
        if let Some(lead) = after(self.statement) {
            return Some(lead);
        }
        let (range, scope) = (path.last()?.range(), self.variable.scope());
        let is_later = module != home
            || flow::frame(&home.scopes, home.scopes.scope_at(range)) != scope
            || self.variable.scope_kind() == ScopeKind::Class && range.start() > self.name.end();
        if is_later {
            let guards = vec![Guard { kind: GuardKind::Deferred, node: hoist::statement_of(path)? }];
            let is_sure = !home.scopes.occurrence_at(self.name.start())?.conditional;
            return is_sure.then_some(LeadUp { earlier: Vec::new(), guards });
        }
        if flow::of(&cx.types, home, scope).region(range).reaching(self.variable.id).may_be_unbound {
            return None;
        }
        // The value leaves the blocks that hold it.
        let holders = home.tree().path_to(self.statement.range());
        let left: Vec<_> =
            holders.into_iter().filter(|it| it.is_statement() && !it.range().contains_range(range)).collect();
        let shared =
            path.iter().rfind(|it| it.is_statement() && it.range().contains_range(self.name)).copied();
        let (mut lead, outermost) = match after(*left.first()?) {
            Some(lead) => (lead, *left.first()?),
            None => (LeadUp::along(&path[path.iter().position(|it| Some(*it) == shared)?..]), shared?),
        };
        lead.earlier.insert(0, Earlier::Ran(outermost));
        let kind = |node: &AnyNodeRef<'_>| {
            if node.is_stmt_try() || node.is_stmt_with() {
                GuardKind::Protected
            } else {
                GuardKind::Conditional
            }
        };
        lead.guards.extend(left.iter().map(|node| Guard { kind: kind(node), node: *node }));
        Some(lead)
    }
}

/// Whether `a` in a read of the form `a.NAME` can be left out.
fn receiver_may_go<'p>(effects: &Effects<'_, 'p>, each: &Use<'p>) -> bool {
    let receiver = each.path.last().and_then(|it| it.as_expr_attribute().copied());
    receiver.is_none_or(|it| effects.of(each.module, &*it.value).may_be_skipped())
}

/// The declarations `name: int` of the variable.
pub(super) fn declarations(variable: Variable<'_>) -> impl Iterator<Item = TextRange> {
    let names = variable.bindings().filter(|it| it.role == Role::Bind(Binder::Declaration));
    names
        .filter_map(move |it| hoist::statement_of(&variable.module.tree().path_to(it.range)))
        .map(|it| it.range())
}
