//! The places that name the definition: which keep it alive, and which go with it.

use ruff_python_ast::AnyNodeRef;

use super::Dead;
use crate::atoms::python::{Context, require_intact};
use crate::python::Module;
use crate::python::imports::{load_effects, paths};
use crate::python::references::{self, Form, Reach, Reference, Subject};
use crate::python::scopes::{Import, Role};
use crate::python::types::{Class, SourceClass, Types, Value};
use crate::report::{Code, Grade, Refusal};
use crate::text::{Ranged, TextRange};

/// What names the definition without using it.
#[derive(Default)]
pub(super) struct Remains<'p> {
    pub(super) imports: Vec<(&'p Module, &'p Import)>,
    /// The statements that declare it in a stub.
    pub(super) declarations: Vec<(&'p Module, TextRange)>,
}

enum Mention<'p> {
    /// With the reason why the definition has to stay.
    Use(&'static str),
    Import(&'p Import),
    Declaration(TextRange),
    Harmless,
}

pub(super) fn require_none<'p>(cx: &mut Context<'p>, dead: &Dead<'_, 'p>) -> Result<Remains<'p>, Refusal> {
    if let Some(site) = use_nearby(&cx.types, dead) {
        return Err(dead.kept(Code::StillUsed, site.place(), "it is used here"));
    }
    let found = references::find(&cx.types, dead.subject, Reach::ThroughAliases)?;
    let mut remains = Remains::default();
    for site in found.sites.iter().filter(|it| !dead.holds(it.module, it.range)) {
        match mention(cx, dead, site) {
            Mention::Harmless => {}
            _ if !cx.decide(site.place(), &site.grade) => {}
            Mention::Use(reason) => {
                let reason = if let Grade::Uncertain(doubt) = &site.grade { doubt } else { reason };
                return Err(dead.kept(Code::StillUsed, site.place(), reason));
            }
            Mention::Import(import) => {
                require_intact(site.module, import.statement)?;
                remains.imports.push((site.module, import));
            }
            Mention::Declaration(statement) => remains.declarations.push((site.module, statement)),
        }
    }
    remains.imports.dedup_by_key(|(module, import)| (*module, import.imported));
    for (place, reason) in found.obstacles() {
        dead.ask(cx, place, &reason)?;
    }
    found.warnings.into_iter().for_each(|warning| cx.warn(warning));
    Ok(remains)
}

/// A proved use of a member in its own file. One is enough, and spares the search of the project.
fn use_nearby<'p>(types: &Types<'p>, dead: &Dead<'_, 'p>) -> Option<Reference<'p>> {
    let (module, Subject::Member { class: owner, name }) = (dead.module, dead.subject) else { return None };
    let has_it =
        |value: &Value<'p>| value.class().is_some_and(|class| types.hierarchy(class).includes(*owner));
    references::mentions(module, name).find_map(|(range, mention)| {
        let references::Mention::Attribute(read, _) = mention else { return None };
        let receiver = (!dead.holds(module, range)).then(|| types.of(module, &read.value))?;
        let site = Reference { module, range, form: Form::Attribute, grade: Grade::Resolved };
        (receiver.is_known() && receiver.values().iter().all(has_it) && !is_shadowed(types, dead, &site))
            .then_some(site)
    })
}

fn mention<'p>(cx: &Context<'p>, dead: &Dead<'_, 'p>, site: &Reference<'p>) -> Mention<'p> {
    let (module, scopes) = (site.module, &site.module.scopes);
    let import = scopes.imports.iter().find(|it| it.imported == site.range || it.alias == Some(site.range));
    let occurrence = scopes.occurrence_at(site.start()).filter(|_| site.form == Form::Name);
    match (site.form, occurrence.map(|it| it.role)) {
        _ if let Some(import) = import => of_import(cx, module, import),
        (_, Some(Role::Export)) => Mention::Use("`__all__` exports it"),
        (_, Some(Role::Bind(_))) if is_declaration(cx, dead, site) => {
            let statement = module.tree().path_to(site.range).into_iter().rfind(|it| it.is_statement());
            statement.map_or(Mention::Harmless, |it| Mention::Declaration(it.range()))
        }
        (_, Some(Role::Bind(_) | Role::Global | Role::Nonlocal)) => Mention::Harmless,
        (Form::Attribute, _) if is_shadowed(&cx.types, dead, site) => Mention::Harmless,
        (Form::Documentation, _) => Mention::Use("a doctest or a type comment uses it"),
        (Form::String | Form::Indirect, _) => Mention::Use("it is looked up by its name"),
        _ => Mention::Use("it is used here"),
    }
}

/// An import that nothing reads goes too, unless it is there for another reason.
fn of_import<'p>(cx: &Context<'p>, module: &'p Module, import: &'p Import) -> Mention<'p> {
    let is_marked = import.alias.is_some_and(|it| module.text(it) == module.text(import.imported))
        || [import.statement.start(), import.imported.start(), import.statement.end()]
            .iter()
            .any(|&at| module.source.line_text(at).contains("noqa"));
    let is_alone = module.scopes.imports.iter().filter(|it| it.statement == import.statement).count() == 1;
    let acts = |loaded| !load_effects::outward(cx.program, loaded).is_empty();
    if module.path().stem() == "__init__" && !import.for_types_only || is_marked && !module.is_stub() {
        Mention::Use("this import exports it")
    } else if module
        .tree()
        .path_to(import.statement)
        .iter()
        .any(|it| it.is_stmt_try() || it.is_stmt_class_def())
    {
        Mention::Use("this import tests for it, or makes an attribute of it")
    } else if is_alone
        && !import.for_types_only
        && paths::loaded_file(cx.program, module, import).is_some_and(acts)
    {
        Mention::Use("without this import, its module might no longer be loaded, which has effects")
    } else {
        Mention::Import(import)
    }
}

/// Whether the binding is the definition's own, in the stub of its module.
fn is_declaration<'p>(cx: &Context<'p>, dead: &Dead<'_, 'p>, site: &Reference<'p>) -> bool {
    let owner = |module: &Module, name: TextRange| {
        module.scopes.qualified_name(&module.source, module.scopes.scope_at(name))
    };
    let statement =
        |module: &'p Module, name| module.tree().path_to(name).pop().map_or(name, |it| it.range());
    site.module.is_stub()
        && cx.program.twin(dead.module) == Some(site.module)
        && owner(site.module, statement(site.module, site.range))
            == owner(dead.module, statement(dead.module, dead.name))
}

/// Whether each class that the receiver may be of finds another definition of the member.
fn is_shadowed<'p>(types: &Types<'p>, dead: &Dead<'_, 'p>, site: &Reference<'p>) -> bool {
    let Subject::Member { class: owner, name } = dead.subject else { return false };
    let Some(AnyNodeRef::ExprAttribute(attribute)) = site.module.tree().path_to(site.range).pop() else {
        return false;
    };
    let is_in_body = |it: &Class<'p>| it.source().is_none_or(|it| it.member_variable(name).is_some());
    let finds_ours = |class: SourceClass<'p>| {
        types.definers(class, name).into_iter().find(is_in_body) == Some((*owner).into())
    };
    let misses_ours = |value: &Value<'p>| {
        value.class().and_then(Class::in_project).is_some_and(|class| {
            !types.hierarchy(class).is_protocol()
                && !types.subclasses(class).iter().chain([&class]).any(|&it| finds_ours(it))
        })
    };
    let receiver = types.of(site.module, &attribute.value);
    site.grade == Grade::Resolved && receiver.is_known() && receiver.values().iter().all(misses_ours)
}
