//! Works out each definition's new parameters, then rearranges each call so that every value reaches the
//! parameter that had it, in every definition that the call may run.

mod arrangement;
mod callbacks;
mod callers;

mod documentation;

mod examples;
mod header;

mod passing;
mod reshaping;
mod site;
mod supplier;
mod unseen;

use super::Variant;
use super::values::Values;
use crate::atoms::Offer;
use crate::atoms::python::{Context, Cursor, require_intact};
use crate::plan::{self, ChangeSignature};
use crate::python::Module;
use crate::python::callers::constructors;
use crate::python::imports::Importer;
use crate::python::modules::Variable;
use crate::python::references::{self, Calls, Subject};
use crate::python::signature::{Fallback, Signature};
use crate::python::syntax::{names, nodes};
use crate::python::types::{Function, SourceClass};
use crate::report::{Code, Refusal};
use crate::rewrite::python::list_edits::Edits;
use crate::text::{Ranged, TextRange};
pub(in crate::atoms) use passing::is_constant;
use reshaping::Reshaping;
pub(in crate::atoms) use supplier::{Passed, Supplier};

/// One `def`, and what becomes of its parameters.
#[derive(Clone)]
struct Definition<'p> {
    function: Function<'p>,
    change: Reshaping,
}

struct Work<'s, 'p> {
    /// The function that the plan names.
    home: Function<'p>,
    values: Values<'s>,
    supplier: &'s dyn Supplier<'p>,
    edits: &'s mut Edits<'p>,
    importer: &'s mut Importer<'p>,
    /// The arguments that go.
    dropped: Vec<(&'p Module, TextRange)>,
    /// The functions that pass their arguments on, and whose own calls have followed.
    forwarders: Vec<Function<'p>>,
}

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &ChangeSignature) -> Result<(), Refusal> {
    let subject = &cx.subject(cx.module(&step.target_file)?, &step.function_name, step.line, step.column)?;
    let function = named_function(cx, subject, step)?;
    let (mut edits, mut importer) = (Edits::default(), Importer::new(cx.program));
    change(cx, (&mut edits, &mut importer), function, &step.parameters, &supplier::Planned)?;
    edits.write(cx)?;
    importer.write(&mut cx.draft.change)
}

/// Gives `function` these parameters. Answers each `def` that has changed with it, and the parameters that it has lost.
pub(in crate::atoms) fn change<'p>(
    cx: &mut Context<'p>,
    (edits, importer): (&mut Edits<'p>, &mut Importer<'p>),
    function: Function<'p>,
    parameters: &[plan::Parameter],
    supplier: &dyn Supplier<'p>,
) -> Result<Vec<(Function<'p>, Vec<String>)>, Refusal> {
    let change = Reshaping::planned(function, parameters)
        .map_err(|refusal| refusal.at(function.module.place(&*function.node.parameters)))?;
    let named = Definition { function, change };
    named.require_fitting_relatives(cx)?;
    let Definition { change, .. } = named;
    let mut found = references::calls(&cx.types, function)?;
    if !change.is_compatible() {
        unseen::require_own(cx, function, &found)?;
    }
    add_partners(cx, function, &mut found)?;
    let mut definitions = vec![Definition { function, change }];
    for &other in found.definitions.iter().filter(|&&it| it != function && it.module.path().is_in_project()) {
        definitions.push(definitions[0].follower(other)?);
    }

    let (values, dropped, forwarders) = (Values::new(parameters), Vec::new(), Vec::new());
    let mut work = Work { home: function, values, supplier, edits, importer, dropped, forwarders };
    work.follow(cx, &definitions, &found)?;
    for definition in &definitions {
        require_intact(definition.function.module, definition.function.node.range)?;
        unseen::settle_variadics(cx, definition, &found)?;
        work.rewrite_header(cx, definition)?;
    }
    work.values.require_used(cx)?;
    let lost = |definition: &Definition<'p>| {
        definition.change.removed().map(|parameter| parameter.name.clone()).collect()
    };
    Ok(definitions.iter().map(|definition| (definition.function, lost(definition))).collect())
}

/// The changes that need no typed input, for a cursor on a parameter.
pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    variants_at(cursor.module, cursor.range)
        .map_or_else(Vec::new, |(name, variants)| super::offers_for(cursor, name, variants))
}

/// The function's name and the changes that need no typed input, if `range` is on one of its parameters.
fn variants_at(module: &Module, range: TextRange) -> Option<(TextRange, Vec<Variant>)> {
    let function = Function::around(module, range)?;
    let is_special = names::is_dunder(function.name()) && function.name() != "__init__";
    let written =
        function.node.parameters.iter().find(|parameter| parameter.range().contains_range(range))?;
    let old = Signature::of(function);
    let index = old.iter().position(|it| it.name == written.name().as_str())?;
    let (name, mut variants) = (written.name(), Vec::new());
    if is_special || function.is_property() {
        return None;
    }
    if Variable::at(module, name)?.occurrences().count() == 1 {
        let mut new = old.clone();
        new.0.remove(index);
        variants.push((format!("Remove unused parameter `{name}`"), new));
    }
    for (side, other) in [("left", index.checked_sub(1)), ("right", Some(index + 1))] {
        if let Some(other) = other.filter(|&it| it < old.0.len()) {
            let mut new = old.clone();
            new.0.swap(index, other);
            variants.push((format!("Move `{name}` {side}"), new));
        }
    }
    let valid = variants.into_iter().filter(|(_, new)| new.fault().is_none());
    let named = valid.map(|(title, new)| (title, new.0.into_iter().map(|it| it.name).collect()));
    Some((function.node.name.range, named.collect()))
}

impl<'p> Definition<'p> {
    /// The refusals that need no search for calls, which takes far longer.
    fn require_fitting_relatives(&self, cx: &Context<'p>) -> Result<(), Refusal> {
        let function = self.function;
        let Some((class, member)) = function.owner().zip(function.variable()) else { return Ok(()) };
        if names::is_dunder(function.name()) {
            return Ok(());
        }
        let family = references::Family::of(&cx.types, class, member.name())?;
        if !self.change.is_compatible() {
            let overridden = family.library_definers.clone();
            unseen::require_own(cx, function, &Calls { overridden, ..Calls::default() })?;
        }
        let mut others =
            family.functions().filter(|&other| other != function && other.module.path().is_in_project());
        others.try_for_each(|other| self.follower(other).map(drop))
    }

    fn follower(&self, function: Function<'p>) -> Result<Self, Refusal> {
        let mut own = Signature::of(function);
        for parameter in &mut own.0 {
            // In a stub or an overload, `...` stands for the default of the implementation.
            let is_elided = header::default_of(function, &parameter.name) == Some("...");
            let is_other = header::default_of(function, &parameter.name)
                != header::default_of(self.function, &parameter.name);
            match self
                .change
                .refilled()
                .find(|refilled| refilled.name == parameter.name)
                .and_then(|new| self.change.old.get(&new.name))
            {
                Some(leading) if is_elided => parameter.default.clone_from(&leading.default),
                Some(_)
                    if parameter.default == Some(Fallback::Computed)
                        && (is_other || function.module != self.function.module) =>
                {
                    parameter.default = Some(Fallback::Literal(String::new()));
                }
                _ => {}
            }
        }
        let change = self.change.followed_by(own, nodes::is_overload(function.node)).map_err(|fault| {
            let message = format!(
                "another definition of `{}` cannot follow: {fault}; make its parameters like these first",
                self.function.name()
            );
            Refusal::new(Code::NotApplicable, message).at(function.module.place(&function.node.name))
        })?;
        Ok(Self { function, change })
    }

    /// Whether its `*args` or `**kwargs` stand for parameters that the named function spells out.
    fn absorbs(&self) -> bool {
        self.change.old.iter().chain(self.change.new.iter()).any(|it| it.is_absorbed)
    }
}

/// The `def` that the plan's list is about: the one pointed at, else the implementation of overloads. A
/// class stands for its `__init__`.
pub(in crate::atoms) fn named_function<'p>(
    cx: &Context<'p>,
    subject: &Subject<'p>,
    step: &ChangeSignature,
) -> Result<Function<'p>, Refusal> {
    let name = &step.function_name;
    let constructor = |variable: Variable<'p>| {
        let node =
            variable.module.tree().path_to(variable.bindings().next()?.range).pop()?.stmt_class_def()?;
        SourceClass::of_node(variable.module, node)?.member_variable("__init__")
    };
    let variable = subject.variable().map(|variable| constructor(variable).unwrap_or(variable));
    let all: Vec<_> = variable.into_iter().flat_map(Function::all_of).collect();
    let pointed = cx.pointed_at(cx.module(&step.target_file)?, step.line, step.column)?;
    let is_pointed =
        |it: &&Function<'p>| pointed.is_some_and(|at| it.node.name.range.intersect(at).is_some());
    let concrete = || all.iter().filter(|&&it| !nodes::is_overload(it.node));
    let Some(&function) = all.iter().find(is_pointed).or_else(|| concrete().next()).or(all.last()) else {
        let message =
            format!("`{name}` is not defined with `def`; name a function, a method or an `__init__`");
        return Err(Refusal::new(Code::NotApplicable, message).at(subject.place(&cx.types)));
    };
    if !function.module.path().is_in_project() {
        let message = format!("`{name}` belongs to a library, so its parameters cannot be changed");
        return Err(Refusal::new(Code::LibrarySymbol, message));
    }
    Ok(function)
}

/// `__new__` and `__init__` get the same arguments, so they change together. One that ignores them is spared.
fn add_partners<'p>(cx: &Context<'p>, function: Function<'p>, found: &mut Calls<'p>) -> Result<(), Refusal> {
    let partners = constructors::partners(&cx.types, function);
    let spells_out = |it: &&Function<'p>| Signature::of(**it).iter().any(|it| !it.kind.is_variadic());
    if let Some(&partner) = partners.iter().find(spells_out) {
        let theirs = references::calls(&cx.types, partner)?;
        let is_known = |node| found.calls.iter().any(|call| std::ptr::eq(call.node, node));
        let more: Vec<_> = theirs.calls.into_iter().filter(|call| !is_known(call.node)).collect();
        found.calls.extend(more);
    }
    found.definitions.extend(partners);
    Ok(())
}
