//! Inlines in rounds. A round takes the calls that do not get in each other's way, innermost first; the
//! one that takes the last call also removes the function.

mod arguments;
mod binding;
mod body;
mod callee;
mod expansion;
mod folding;
mod generators;
mod hazards;
mod placement;
mod site;

use ruff_python_ast::{AnyNodeRef, Expr};
use rustc_hash::FxHashMap;

use crate::analysis::Rebinding;
use crate::atoms::Offer;
use crate::atoms::python::{Context, Cursor, require_intact};
use crate::plan::InlineFunction;
use crate::python::effects::Effects;
use crate::python::imports::Importer;
use crate::python::modules::Meaning;
use crate::python::references::Subject;
use crate::python::scopes::{Binder, Role, ScopeId};
use crate::python::syntax::{layout, names};
use crate::python::types::Function;
use crate::python::{Module, Program, references};
use crate::report::{Code, Refusal, Remedy};
use crate::rewrite::python::users::Users;
use crate::text::{Ranged, TextRange};
pub(in crate::atoms) use callee::Callee;
use placement::Placement;
use site::Site;

/// What one round has done so far.
struct Round<'p> {
    importer: Importer<'p>,
    /// Text that has been edited.
    claims: Vec<(&'p Module, TextRange)>,
    /// Statements that go without a trace.
    removals: Vec<(&'p Module, TextRange)>,
    /// New variables that may still be needed when another copy of the body runs.
    variables: Vec<(&'p Module, ScopeId, String)>,
    /// The `global` and `nonlocal` statements that functions have been given.
    declarations: Vec<(&'p Module, ScopeId, String)>,
    /// For each caller, a call that sees its variables by their names.
    introspections: FxHashMap<(&'p Module, ScopeId), Option<TextRange>>,
    is_last: bool,
}

pub(in crate::atoms) fn apply(cx: &mut Context<'_>, step: &InlineFunction) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    let subject = behind_alias(cx.program, cx.subject(module, &step.function_name, step.line, step.column)?);
    let at = cx.pointed_at(module, step.line, step.column)?;
    if !step.only_this_call {
        return inline_all(
            cx,
            &subject,
            &step.function_name,
            at.map(|at| (module, at)),
            step.keep_definition,
        );
    }
    let at = at.ok_or_else(super::missing_line)?;
    inline_one(cx, &subject, &step.function_name, module, at)
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let name = function_name_at(cursor.module, cursor.range);
    name.map(|(name, is_call)| super::offers_at(cursor, name, is_call)).unwrap_or_default()
}

/// What `subject` imports, if it is an alias.
fn behind_alias<'p>(program: &'p Program, subject: Subject<'p>) -> Subject<'p> {
    match subject {
        Subject::Variable(alias) if let Meaning::Variable(imported) = program.meaning(alias) => {
            Subject::Variable(imported)
        }
        _ => subject,
    }
}

/// `anchor` is where the step points. Each round finds the function from there, so a call there goes last.
fn inline_all<'p>(
    cx: &mut Context<'p>,
    subject: &Subject<'p>,
    name: &str,
    anchor: Option<(&Module, TextRange)>,
    keeps_definition: bool,
) -> Result<(), Refusal> {
    let callee = Callee::of(cx, subject, name)?;
    if !keeps_definition {
        callee.require_unknown_to_tools(&cx.types)?;
    }
    for place in callee.wrappers(&cx.types) {
        cx.ask(place, format!("this may wrap `{name}`, and an inlined call would pass it by"));
    }
    let (home, definition) = (callee.module, callee.module.place(&callee.node.name));
    let mut users = Users::of(cx, subject, &definition, keeps_definition)?;
    // What is not a call goes on using the function.
    users.reads.retain(|&(module, range)| !keeps_definition || matches!(module.tree().path_to(range)[..], [.., AnyNodeRef::ExprCall(call), _] if call.func.range() == range));
    let sites = users.reads.iter().map(|&(module, range)| Site::at(cx.program, &callee, module, range));
    let sites = sites.collect::<Result<Vec<_>, _>>()?;
    if let Some(site) =
        sites.iter().find(|site| site.module == home && callee.node.range.contains_range(site.range))
    {
        let message =
            format!("`{name}` calls itself, so its body cannot replace every call; inline one call instead");
        return Err(Refusal::new(Code::NotApplicable, message).at(home.place(site.range)));
    }
    let forwarders = callee.forwarders(&cx.types);
    let has_variables =
        home.scopes.occurrences_in(callee.node.range).iter().filter(|it| it.role.binds()).count() > 1;
    for site in sites.iter().filter(|site| site.module.scopes.scope_at(site.range) == ScopeId::MODULE) {
        if (has_variables || site.module != home) && references::is_listed(&cx.types, site.module) {
            let reason = "the body may add names to this module, and some code lists its names".to_owned();
            cx.ask(site.module.place(site.range), reason);
        }
    }
    sites.iter().for_each(|site| ask_about_forwarders(cx, &forwarders, site.module, &site.call.func));
    if sites.is_empty() && !cx.has_undecided_sites() {
        let message = format!("nothing calls `{name}`; {}", Remedy::REMOVE_INSTEAD);
        return Err(Refusal::new(Code::NotApplicable, message).at(definition));
    }
    let types = cx.types.clone();
    let (effects, mut round) = (Effects::new(&types), Round::new(cx));
    if !keeps_definition {
        callee.require_idle_definition(&effects)?;
    }
    let is_anchor = |it: &&Site<'p>| {
        anchor.is_some_and(|(module, at)| module == it.module && it.call.func.range().intersect(at).is_some())
    };
    let last = sites.iter().find(is_anchor);
    let others: Vec<_> = sites.iter().filter(|it| last.is_none_or(|last| !std::ptr::eq(*it, last))).collect();
    for site in &others {
        let is_inside = |it: &&Site<'p>| {
            it.module == site.module && it.range != site.range && site.range.contains_range(it.range)
        };
        if others.iter().any(is_inside) {
            round.is_last = false;
        } else {
            round.take(cx, &effects, &callee, site)?;
        }
    }
    if let Some(site) = last.filter(|_| round.is_last) {
        round.take(cx, &effects, &callee, site)?;
    }
    if round.is_last && !keeps_definition {
        users.forget(&mut round.importer, &mut cx.draft.change)?;
        round.removals.extend(callee.definitions().map(|definition| (home, definition.node.range)));
    }
    round.finish(cx, &callee)
}

fn inline_one<'p>(
    cx: &mut Context<'p>,
    subject: &Subject<'p>,
    name: &str,
    module: &'p Module,
    at: TextRange,
) -> Result<(), Refusal> {
    let callee = Callee::of(cx, subject, name)?;
    let called = name.rsplit('.').next().unwrap_or(name);
    let mut mentions =
        crate::text::word_ranges(module.source.text(), called).filter(|it| it.intersect(at).is_some());
    let read = mentions.find_map(|mention| callee_expression(module, mention)).ok_or_else(|| {
        Refusal::new(Code::InvalidSelection, format!("there is no call of `{name}` here; point at one"))
            .at(module.place(at))
    })?;
    let (types, mut round) = (cx.types.clone(), Round::new(cx));
    let (site, forwarders) =
        (Site::at(cx.program, &callee, module, read.range())?, callee.forwarders(&cx.types));
    ask_about_forwarders(cx, &forwarders, module, &site.call.func);
    round.take(cx, &Effects::new(&types), &callee, &site)?;
    round.finish(cx, &callee)
}

/// Through a wrapper the method gets the wrapped object as its receiver, but its body elsewhere would get the wrapper.
pub(in crate::atoms) fn ask_about_forwarders<'p>(
    cx: &mut Context<'p>,
    forwarders: &[Function<'p>],
    module: &'p Module,
    read: &Expr,
) {
    let (Some(hook), Expr::Attribute(method)) = (forwarders.first(), read) else { return };
    let caller = Function::around(module, read.range()).filter(|it| it.owner() != hook.owner());
    let is_own_receiver =
        caller.and_then(Function::receiver).is_some_and(|it| it.name.as_str() == module.text(&*method.value));
    if !is_own_receiver {
        let reason = format!(
            "the receiver may be a wrapper that only forwards `{}`, by the hook at {}",
            method.attr,
            hook.module.place(&hook.node.name)
        );
        cx.ask(module.place(read), reason);
    }
}

/// The name at `range` if it may be that of one of the project's functions, and whether it is called there.
fn function_name_at(module: &Module, range: TextRange) -> Option<(TextRange, bool)> {
    let name = match module.tree().path_to(range).pop()? {
        AnyNodeRef::StmtFunctionDef(it) => it.name.range,
        AnyNodeRef::ExprAttribute(it) => it.attr.range,
        AnyNodeRef::ExprName(it) => it.range,
        _ => return None,
    };
    let is_call = callee_expression(module, name).is_some();
    let may_be_function = match module.scopes.occurrence_at(name.start()) {
        Some(occurrence) => module.scopes.bindings(occurrence.symbol).any(|binding| {
            matches!(binding.role, Role::Bind(Binder::Function | Binder::Import(_)))
                && (is_call || binding.range == name)
        }),
        None => is_call,
    };
    (may_be_function && name.contains_range(range) && !names::is_dunder(module.text(name)))
        .then_some((name, is_call))
}

/// `a.f` or `f`, if the name at `name` is called.
fn callee_expression(module: &Module, name: TextRange) -> Option<&Expr> {
    match module.tree().path_to(name)[..] {
        [.., AnyNodeRef::ExprCall(call), callee]
            if call.func.range() == callee.range() && callee.end() == name.end() =>
        {
            Some(&call.func)
        }
        _ => None,
    }
}

impl<'p> Round<'p> {
    fn new(cx: &Context<'p>) -> Self {
        let (claims, removals, variables, declarations, introspections) = Default::default();
        Self {
            importer: Importer::new(cx.program),
            claims,
            removals,
            variables,
            declarations,
            introspections,
            is_last: true,
        }
    }

    fn take(
        &mut self,
        cx: &mut Context<'p>,
        effects: &Effects<'_, 'p>,
        callee: &Callee<'p>,
        site: &Site<'p>,
    ) -> Result<(), Refusal> {
        let extent = if site.scope == ScopeId::MODULE {
            site.range
        } else {
            site.module.scopes.scope(site.scope).range
        };
        require_intact(site.module, extent)?;
        let placement = Placement::choose(cx, effects, self, callee, site)?;
        let claim = placement.claim(site);
        if self
            .claims
            .iter()
            .any(|&(module, range)| module == site.module && range.intersect(claim).is_some())
        {
            self.is_last = false;
            return Ok(());
        }
        self.claims.push((site.module, claim));
        placement.write(cx, self, site)
    }

    fn finish(mut self, cx: &mut Context<'p>, callee: &Callee<'p>) -> Result<(), Refusal> {
        self.removals.sort_by_key(|(module, _)| module.path());
        layout::remove_in_files(&mut cx.draft.change, &self.removals);
        for first in callee.locals().filter_map(|local| local.occurrences().next()) {
            cx.declare(Rebinding::Carried { file: callee.module.path().clone(), at: first.start() });
        }
        if !self.is_last {
            cx.run_again();
        }
        self.importer.write(&mut cx.draft.change)
    }
}
