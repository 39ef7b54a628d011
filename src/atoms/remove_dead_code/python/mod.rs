//! A definition is dead if no code names it, nobody finds it without naming it, and running it does nothing.

mod discovery;
pub(in crate::atoms) mod file;
mod registration;
mod uses;
mod variables;

use ruff_python_ast::AnyNodeRef;

use super::Kind;
use crate::atoms::Offer;
use crate::atoms::python::{Context, Cursor, require_intact};
use crate::plan::RemoveDeadCode;
use crate::python::imports::Importer;
use crate::python::references::Subject;
use crate::python::scopes::{Binder, Role, ScopeId};
use crate::python::syntax::{layout, names};
use crate::python::{Module, Program};
use crate::report::{Code, Place, Refusal, Remedy};
use crate::text::{Ranged, TextRange, word_ranges};

const ALIVE: &str = "is not dead";

/// What is to go.
struct Dead<'s, 'p> {
    module: &'p Module,
    subject: &'s Subject<'p>,
    /// Where the first definition names it.
    name: TextRange,
    /// Several for overloads, accessors and the branches of an `if`.
    definitions: Vec<AnyNodeRef<'p>>,
    /// What a refusal says of it.
    verdict: &'static str,
}

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &RemoveDeadCode) -> Result<(), Refusal> {
    let ((kind, name), module) = (super::named(step), cx.module(&step.target_file)?);
    if step.whole_file {
        return file::remove(cx, module);
    }
    let subject = &cx.subject(module, name, step.line, step.column)?;
    let dead = Dead::of(cx, module, subject, kind)?;
    discovery::require_unknown_to_tools(cx, &dead)?;
    for &definition in &dead.definitions {
        require_intact(module, definition.range())?;
        registration::require_inert(cx, &dead, definition)?;
    }
    let remains = uses::require_none(cx, &dead)?;
    discovery::ask_about_unseen_users(cx, &dead)?;
    variables::ask_about_readers(cx, &dead)?;

    let mut importer = Importer::new(cx.program);
    remains.imports.iter().try_for_each(|&(module, import)| importer.remove_but_load(module, import))?;
    let mut statements = remains.declarations;
    statements.extend(dead.definitions.iter().map(|it| (module, it.range())));
    layout::remove_in_files(&mut cx.draft.change, &statements);
    if dead.is_published(cx.program) {
        cx.warn(format!("the package publishes `{}`; code outside the project may use it", dead.spelled()));
    }
    importer.write(&mut cx.draft.change)
}

/// For a function that leaves its place, and whose named uses follow: refuses, or asks, if others may find it there.
pub(in crate::atoms) fn require_only_named_uses<'p>(
    cx: &mut Context<'p>,
    subject: &Subject<'p>,
) -> Result<(), Refusal> {
    let dead = Dead { verdict: "has to stay", ..Dead::of(cx, subject.module(), subject, Kind::Any)? };
    discovery::require_unknown_to_tools(cx, &dead)?;
    discovery::ask_about_unseen_users(cx, &dead)
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let definition = unused_definition_at(cursor.module, cursor.range);
    definition.map(|(kind, name)| super::offer(cursor, kind, name)).into_iter().collect()
}

/// The name of the definition that `range` is on, if the rest of the file does not mention it.
fn unused_definition_at(module: &Module, range: TextRange) -> Option<(Kind, TextRange)> {
    let definition = module.tree().path_to(range).pop()?;
    let (kind, name) = match definition {
        AnyNodeRef::StmtFunctionDef(it) => (Kind::Function, &it.name),
        AnyNodeRef::StmtClassDef(it) => (Kind::Class, &it.name),
        _ => return None,
    };
    let is_outside = |it: TextRange| !definition.range().contains_range(it);
    let variable = module.scopes.occurrence_at(name.start())?.symbol;
    let is_attribute =
        |it: &TextRange| matches!(module.tree().path_to(*it).pop(), Some(AnyNodeRef::ExprAttribute(_)));
    let is_member = module.scopes.class_around(module.scopes.symbol(variable).scope).is_some();
    let is_used = module.scopes.occurrences_of(variable).any(|it| !it.role.binds() && is_outside(it.range))
        || is_member && word_ranges(module.source.text(), name).filter(is_attribute).any(is_outside);
    (name.range.contains_range(range) && !is_used && !names::is_dunder(name)).then_some((kind, name.range))
}

impl<'s, 'p> Dead<'s, 'p> {
    fn of(
        cx: &Context<'p>,
        module: &'p Module,
        subject: &'s Subject<'p>,
        kind: Kind,
    ) -> Result<Self, Refusal> {
        let is_bound_by = |binder| {
            subject.variable().is_some_and(|own| own.bindings().any(|name| name.role == Role::Bind(binder)))
        };
        let (binder, what) = match kind {
            Kind::Any if is_bound_by(Binder::Function) => (Binder::Function, "function"),
            Kind::Any if is_bound_by(Binder::Class) => (Binder::Class, "class"),
            Kind::Any => return variables::dead(cx, module, subject),
            Kind::Function => (Binder::Function, "function"),
            Kind::Class => (Binder::Class, "class"),
        };
        let bindings =
            subject.variable().filter(|it| it.module == module).into_iter().flat_map(|it| it.bindings());
        let names: Vec<_> = bindings.filter(|it| it.role == Role::Bind(binder)).map(Ranged::range).collect();
        let Some(&name) = names.first() else {
            let message = format!(
                "`{}` is not a {what} that {} defines; {}",
                subject.name(),
                module.path(),
                Remedy::NAME_A_DEFINITION
            );
            return Err(Refusal::new(Code::NotApplicable, message).at(subject.place(&cx.types)));
        };
        let definitions = names.iter().filter_map(|&name| module.tree().path_to(name).pop()).collect();
        Ok(Self { module, subject, name, definitions, verdict: ALIVE })
    }

    fn spelled(&self) -> &'p str {
        self.module.text(self.name)
    }

    fn holds(&self, module: &Module, range: TextRange) -> bool {
        module == self.module && self.definitions.iter().any(|it| it.range().contains_range(range))
    }

    fn is_global(&self) -> bool {
        self.subject.variable().is_some_and(|it| it.scope() == ScopeId::MODULE)
    }

    /// Whether it is a public name of its package's `__init__.py`, defined there or brought in by a star.
    fn is_published(&self, program: &'p Program) -> bool {
        let package = self.module.path().parent().and_then(|it| program.module(&it.join("__init__.py")).ok());
        let has_it = |it: &'p Module| {
            it == self.module || program.star_imported(it, self.spelled(), &mut Vec::new()).is_some()
        };
        self.is_global() && !self.spelled().starts_with('_') && package.is_some_and(has_it)
    }

    /// The refusal for a definition that is alive. `reason` says why, as a sentence.
    fn kept(&self, code: Code, place: Place, reason: &str) -> Refusal {
        let advice = if code == Code::StillUsed { "remove that use first" } else { "keep it" };
        let message = format!("`{}` {}: {reason}; {advice}", self.spelled(), self.verdict);
        Refusal::new(code, message).at(place)
    }

    /// Makes an uncertain site of code that may keep the definition alive.
    fn ask(&self, cx: &mut Context<'p>, place: Place, reason: &str) -> Result<(), Refusal> {
        match cx.ask(place.clone(), reason) {
            true => Err(self.kept(Code::StillUsed, place, reason)),
            false => Ok(()),
        }
    }
}
