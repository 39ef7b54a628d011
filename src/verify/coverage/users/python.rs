//! The uses of a Python declaration, and those that are proved to fit it no longer.

use ruff_python_ast::{self as ast, AnyNodeRef};
use rustc_hash::FxHashSet;

use super::{Role, Use, Uses};
use crate::python::modules::{Meaning, Variable};
use crate::python::references::{self, Form, Reach, Reference, Subject};
use crate::python::scopes::{self, Binder, ScopeId, Setting};
use crate::python::syntax::nodes;
use crate::python::types::{Function, SourceClass, Types, Value};
use crate::python::{Module, Program};
use crate::report::{Code, Grade, Refusal};
use crate::text::{FilePath, Ranged, TextRange, word_ranges};
use crate::verify::contracts::{Declaration, Kind};

pub(super) fn uses(program: &Program, declaration: &Declaration) -> Result<Uses, Refusal> {
    let (types, module, name) =
        (&Types::new(program), program.module(&declaration.path)?, declaration.name_range);
    let function =
        Function::around(module, name).filter(|it| it.node.name.range == name && !it.is_property());
    let mut uses = function.map(|it| calls(types, it, declaration)).transpose()?.unwrap_or_default();
    if function.is_some_and(|it| matches!(it.name(), "__init__" | "__new__")) {
        return Ok(uses);
    }
    let subject = match declaration.kind {
        // It stands for itself here, and not for what it imports.
        Kind::Import(_) => Variable::at(module, name).map(Subject::Variable),
        _ => Subject::at(types, module, name.start()).map(|it| it.0),
    };
    let subject = subject
        .ok_or_else(|| Refusal::new(Code::SymbolNotFound, "it is no symbol that can be searched for"))?;
    let found = references::find(types, &subject, Reach::ThroughAliases)?;
    let is_elsewhere = |it: &&Reference<'_>| it.module != module || it.range != name;
    let sites = found.sites.iter().filter(is_elsewhere).filter_map(|it| Some(use_at(it, role(it)?)));
    // To compare a function or to test its truth is no call, and means something else if it was a property.
    let called: FxHashSet<_> = uses.sites.iter().map(|it| (it.path.clone(), it.range)).collect();
    uses.sites.extend(sites.filter(|it| !called.contains(&(it.path.clone(), it.range))));
    uses.unseen.extend(found.obstacles());
    if let Subject::Member { class, .. } = subject
        && declaration.is_reflected
        && is_default_unused(types, class, name)?
    {
        uses.unseen.push((
            module.place(name),
            "each call of its class passes a value in place of this default".to_owned(),
        ));
    }
    Ok(uses)
}

/// Each name that a file reads, with whether it is bound.
pub(super) fn names(program: &Program, path: &FilePath) -> Vec<(TextRange, bool)> {
    let Ok(module) = program.module(path) else { return Vec::new() };
    let reads =
        module.scopes.occurrences().iter().filter(|it| it.role.reads() && it.setting == Setting::Code);
    let names = reads.map(|read| {
        let is_unbound = !module.scopes.is_bound(read.symbol)
            && program.meaning(Variable { module, id: read.symbol }) == Meaning::Unbound
            && !is_guarded(module, read.range);
        (read.range, !is_unbound)
    });
    names.collect()
}

/// Of the local variables that the statement at `range` sets.
pub(super) fn later_reads(program: &Program, path: &FilePath, range: TextRange) -> Vec<TextRange> {
    let Ok(Module { scopes, .. }) = program.module(path) else { return Vec::new() };
    let sets = scopes.occurrences_in(range).iter().filter(|it| {
        matches!(
            it.role,
            scopes::Role::Update
                | scopes::Role::Bind(Binder::Assignment | Binder::Loop | Binder::With | Binder::Walrus)
        ) && scopes.symbol(it.symbol).scope != ScopeId::MODULE
    });
    let all = sets.flat_map(|it| scopes.occurrences_of(it.symbol));
    all.filter(|it| it.role.reads() && it.start() >= range.end()).map(Ranged::range).collect()
}

/// Whether the attribute that is read at `range` is proved not to be there.
pub(super) fn is_lost_attribute(program: &Program, path: &FilePath, range: TextRange) -> bool {
    let Ok(module) = program.module(path) else { return false };
    let Some(read) = attribute_read_at(module, range).filter(|_| !is_guarded(module, range)) else {
        return false;
    };
    let (types, name) = (Types::new(program), read.attr.as_str());
    let receiver = types.of(module, &read.value);
    let is_lacking = receiver.values().iter().all(|value| match value {
        Value::Module(owner) => program.module_attribute(owner, name) == Meaning::Unbound,
        Value::Instance(class, _) | Value::Class(class) => {
            class.in_project().is_some_and(|it| lacks(&types, it, name))
        }
        _ => false,
    });
    // Any other code could give it to the object, by an assignment or by its name in a string.
    let may_set_it = |module: &&Module| {
        word_ranges(module.source.text(), name).any(|hit| {
            let node = module.tree().path_to(hit).pop();
            node.is_some_and(|it| {
                it.is_string_literal()
                    || it.is_expr_string_literal()
                    || it.as_expr_attribute().is_some_and(|it| it.ctx.is_store())
            })
        })
    };
    receiver.is_known()
        && is_lacking
        && program.modules_mentioning(&[name]).is_ok_and(|all| !all.iter().any(may_set_it))
}

fn lacks<'p>(types: &Types<'p>, class: SourceClass<'p>, name: &str) -> bool {
    let is_closed = |it: SourceClass<'p>| {
        types.definers(it, name).is_empty()
            && !types.is_dynamic(it.into())
            && types.hierarchy(it).hidden_base.is_none()
    };
    !types.is_declarative(class)
        && is_closed(class)
        && types.subclasses(class).iter().all(|it| is_closed(*it))
}

fn calls<'p>(types: &Types<'p>, function: Function<'p>, declaration: &Declaration) -> Result<Uses, Refusal> {
    let found = references::calls(types, function)?;
    let is_known = !declaration.is_reflected && found.definitions.len() <= 1;
    let calls = found.calls.iter().map(|call| {
        let is_certain = call.grade == Grade::Resolved;
        let is_misfit = is_known
            && is_certain
            && !function.accepts(&call.node.arguments, call.bound)
            && !is_guarded(call.module, call.name);
        let misfit =
            is_misfit.then(|| format!("this call does not fit the parameters of `{}`", declaration.name));
        Use { path: call.module.path().clone(), range: call.name, role: Role::Call, is_certain, misfit }
    });
    let others =
        found.definitions.iter().filter(|it| it.node.range != function.node.range && !it.module.is_stub());
    let overrides =
        others.filter(|it| !nodes::has_decorator(&it.node.decorator_list, &["overload"])).map(|it| Use {
            path: it.module.path().clone(),
            range: it.node.name.range,
            role: Role::Override,
            is_certain: true,
            misfit: None,
        });
    let (implicit, handovers): (Vec<_>, Vec<_>) = found
        .escapes
        .iter()
        .partition(|it| it.module == function.module && it.range == function.node.name.range);
    let sites =
        calls.chain(overrides).chain(handovers.into_iter().map(|it| use_at(it, Role::Handover))).collect();
    let place = || function.module.place(function.node.name.range);
    let by_library = found
        .overridden
        .first()
        .filter(|_| function.name() != "__init__")
        .map(|it| format!("`{}` may call this method", it.name()));
    let by_python = implicit.first().map(|_| "Python itself calls this method".to_owned());
    let unseen = by_python.or(by_library).map(|reason| (place(), reason));
    Ok(Uses { sites, unseen: found.outside_python.iter().cloned().chain(unseen).collect() })
}

/// `None` for what only passes the name on, or talks of it.
fn role(site: &Reference<'_>) -> Option<Role> {
    let occurrence = site.module.scopes.occurrence_at(site.start()).filter(|_| site.form == Form::Name);
    match (site.form, occurrence) {
        _ if site.module.is_stub() => None,
        (Form::Documentation | Form::AliasedImport, _) => None,
        (_, Some(it)) if !it.role.reads() => None,
        (_, Some(it)) if it.setting != Setting::Code => Some(Role::Annotation),
        _ if is_forwarded(site) => Some(Role::Forwarded),
        _ => Some(Role::Other),
    }
}

fn is_forwarded(site: &Reference<'_>) -> bool {
    let value = match site.module.tree().path_to(site.range).into_iter().rfind(|it| it.is_statement()) {
        Some(AnyNodeRef::StmtReturn(it)) => it.value.as_deref(),
        Some(AnyNodeRef::StmtAssign(it)) if it.targets.iter().any(ast::Expr::is_attribute_expr) => {
            Some(&*it.value)
        }
        Some(AnyNodeRef::StmtAnnAssign(it)) if it.target.is_attribute_expr() => it.value.as_deref(),
        _ => None,
    };
    value.is_some_and(|it| it.end() == site.end() && nodes::last_name(it).is_some())
}

fn use_at(site: &Reference<'_>, role: Role) -> Use {
    Use {
        path: site.module.path().clone(),
        range: site.range,
        role,
        is_certain: site.grade == Grade::Resolved,
        misfit: None,
    }
}

/// Whether the field at `name` has a default, and the class is called, but never without that field.
fn is_default_unused<'p>(
    types: &Types<'p>,
    class: SourceClass<'p>,
    name: TextRange,
) -> Result<bool, Refusal> {
    let mut fields = class.node.body.iter().filter_map(ast::Stmt::as_ann_assign_stmt);
    let index = fields.position(|it| it.target.range() == name && it.value.is_some());
    let Some((index, variable)) = index.zip(class.variable()) else { return Ok(false) };
    let found = references::find(types, &Subject::of_variable(types, variable), Reach::ThroughAliases)?;
    let calls = found.sites.iter().filter_map(|site| {
        let around = site.module.tree().path_to(site.range).into_iter();
        around.filter_map(AnyNodeRef::expr_call).rfind(|it| it.func.end() == site.end())
    });
    let passes_it: Vec<_> =
        calls.map(|it| it.arguments.find_argument_value(class.module.text(name), index).is_some()).collect();
    Ok(!passes_it.is_empty() && !passes_it.contains(&false))
}

fn attribute_read_at(module: &Module, name: TextRange) -> Option<&ast::ExprAttribute> {
    module.tree().path_to(name).pop()?.expr_attribute().filter(|it| it.attr.range == name && it.ctx.is_load())
}

/// Whether a handler or a context manager may be waiting for the code to fail.
fn is_guarded(module: &Module, range: TextRange) -> bool {
    module.tree().path_to(range).into_iter().any(|node| match node {
        AnyNodeRef::StmtTry(it) => it.handlers.first().is_some_and(|it| range.start() < it.start()),
        AnyNodeRef::StmtWith(it) => it
            .items
            .iter()
            .any(|it| nodes::names_any(&it.context_expr, &["suppress", "raises", "assertRaises"])),
        _ => false,
    })
}
