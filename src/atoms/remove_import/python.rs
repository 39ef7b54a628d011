//! Removes Python imports. A name that is left unbound is for the guard: a later step may still bind it.
//!
//! What is checked here is the reliance that leaves no unbound name behind.

use ruff_python_ast::{AnyNodeRef, PythonVersion, Stmt};

use crate::analysis::Gap;
use crate::atoms::python::Context;
use crate::plan::RemoveImport;
use crate::python::frameworks::Aspect;
use crate::python::imports::users::{self, Way};
use crate::python::imports::{Address, Importer, Spec, load_effects, load_order, paths, strings};
use crate::python::libraries::Observer;
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::{Import, Role, ScopeId, Setting};
use crate::python::{Module, Program, pytest};
use crate::rewrite::python::users::ask_about_unnamed_readers;

use crate::python::types::{Function, Types};
use crate::report::{Code, Place, Refusal};
use crate::text::{Ranged, TextLen, TextRange};

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &RemoveImport) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    let program = cx.program;
    let was_there = || {
        cx.former_source(module).is_some_and(|former| named(program, &Module::parse(former), step).is_ok())
    };
    let going = match named(program, module, step) {
        // An earlier step has dropped it.
        Err(_) if was_there() => return Ok(()),
        found => found?,
    };
    let mut importer = Importer::new(program);
    for &import in &going {
        require_no_probe(module, import, &going)?;
        require_deferral_unneeded(program, module, import)?;
        if let Some(binding) = import.binding(module) {
            let variable = Variable { module, id: binding.symbol };
            require_same_value(program, variable, import, &going)?;
            require_no_use_in_strings(variable, &going)?;
            redirect_users(program, &mut importer, variable, import, &going)?;
            if is_orphaned(variable, &going) {
                ask_about_unnamed_readers(&cx.types, variable);
                ask_about_fixture(program, variable);
            }
        }
        importer.remove(module, import);
    }
    importer.write(&mut cx.draft.change)?;

    let is_unused = |it: &Import| {
        it.binding(module).is_none_or(|it| module.scopes.occurrences_of(it.symbol).all(|it| it.role.binds()))
    };
    let idle = going.iter().filter(|it| is_unused(it) && !it.for_types_only);
    let idle: Vec<_> = idle.filter_map(|&it| Some((it, paths::loaded_file(program, module, it)?))).collect();
    if !idle.is_empty() {
        let change = Importer::preview(&cx.draft.change)?;
        let after = program.after(&change);
        let effect = match load_order::disturbed_effect(program, &after, &change) {
            Some(effect) => Some((effect.place, effect.reason)),
            None => {
                unseen_effect(&cx.types, &idle, &load_order::loaded_by(&after, after.module(module.path())?))
            }
        };
        if let Some((place, reason)) = effect {
            cx.ask(place, reason);
        }
    }
    Ok(())
}

/// What loading the modules of the `idle` imports does, where the model of how programs start does not tell: it
/// knows no imports in functions, and no libraries. `kept` are the modules that the file still loads.
fn unseen_effect<'p>(
    types: &Types<'p>,
    idle: &[(&Import, &'p Module)],
    kept: &[&Module],
) -> Option<(Place, String)> {
    let program = types.program;
    idle.iter().find_map(|&(import, loaded)| {
        // Whoever takes a name means to use it. If others import the module too, it is not loaded for its effects here.
        let takes_name =
            import.member.as_ref().is_some_and(|it| *it != paths::last_name(loaded.path()) && it != "*");
        if takes_name && has_several_importers(program, loaded) {
            return None;
        }
        let all = load_order::loaded_by(program, loaded).into_iter();
        all.filter(|module| kept.iter().all(|it| it.path() != module.path())).find_map(|module| {
            let own = (import.scope != ScopeId::MODULE)
                .then(|| load_effects::outward(program, module).into_iter().next());
            let effect =
                own.flatten().or_else(|| Some(Observer::first_in(types, module, Aspect::Presence)?.range))?;
            let reason = format!(
                "this may register something as {} loads, which this import no longer sees to",
                module.path()
            );
            Some((module.place(effect), reason))
        })
    })
}

fn has_several_importers(program: &Program, loaded: &Module) -> bool {
    let imports_it = |other: &&Module| {
        let mut imports = other.scopes.imports.iter().filter(|it| !it.for_types_only);
        imports.any(|it| paths::loaded_file(program, other, it) == Some(loaded))
    };
    program
        .modules_where(&[&paths::last_name(loaded.path())], |_, _| true)
        .into_iter()
        .filter(imports_it)
        .nth(1)
        .is_some()
}

/// pytest finds a fixture among the names of a module, and no test has to read that name.
fn ask_about_fixture<'p>(program: &'p Program, variable: Variable<'p>) {
    let is_fixture = matches!(program.meaning(variable), Meaning::Variable(definition)
        if Function::all_of(definition).any(|function| pytest::fixture_mark(function.module, function.node).is_some()));
    if let Some(binding) = variable.bindings().next().filter(|_| is_fixture) {
        let reason = format!("pytest finds the fixture `{}` by this import", variable.name());
        program.gaps.note(Gap::new(variable.module.place(binding), reason));
    }
}

/// The imports that the step means, in any scope and however they spell the module.
fn named<'p>(program: &Program, module: &'p Module, step: &RemoveImport) -> Result<Vec<&'p Import>, Refusal> {
    let wanted = Address::parse(&step.module);
    let is_wanted = |address: &Address| {
        *address == wanted
            || address.resolve(program, module.path()) == wanted.resolve(program, module.path())
    };
    let imports = module.scopes.imports.iter().map(|it| (it, Spec::of(module, it)));
    let (of_module, others): (Vec<_>, Vec<_>) = imports.partition(|it| is_wanted(&it.1.module));
    let select = |list: &[(&'p Import, Spec)], accepts: &dyn Fn(&Spec) -> bool| {
        Some(list.iter().filter(|it| accepts(&it.1)).map(|it| it.0).collect::<Vec<_>>())
            .filter(|it| !it.is_empty())
    };
    let found = match step.name.as_deref() {
        Some(name) => select(&of_module, &|it| it.bound_name() == name)
            .or_else(|| select(&of_module, &|it| it.member.as_deref() == Some(name))),
        None => select(&of_module, &|_| true).or_else(|| {
            select(&others, &|it| Spec { alias: None, ..it.clone() } == Spec::module_itself(wanted.clone()))
        }),
    };
    found.ok_or_else(|| {
        let what = step
            .name
            .as_ref()
            .map_or_else(|| format!("`{wanted}`"), |name| format!("`{name}` from `{wanted}`"));
        let refusal = Refusal::new(Code::SymbolNotFound, format!("{} does not import {what}", module.path()));
        of_module
            .iter()
            .fold(refusal, |refusal, it| refusal.related(module.place(it.0.imported), "it imports this"))
    })
}

/// An import in a `try` can be there to find out whether the module exists.
fn require_no_probe(module: &Module, import: &Import, going: &[&Import]) -> Result<(), Refusal> {
    let path = module.tree().path_to(import.statement);
    let Some(AnyNodeRef::StmtTry(attempt)) = path.iter().rfind(|it| it.is_stmt_try()) else { return Ok(()) };
    let is_tried =
        |it: &Import| attempt.body.iter().any(|statement| statement.range().contains_range(it.statement));
    let probes_on = |it: &Import| is_tried(it) && it.module == import.module && !goes(it, going);
    let handlers = attempt.handlers.iter().filter_map(|it| it.as_except_handler());
    let mut reactions = handlers.flat_map(|it| &it.body).chain(&attempt.body).chain(&attempt.orelse);
    let matters =
        |it: &Stmt| !it.is_pass_stmt() && !going.iter().any(|import| import.statement == it.range());
    if !is_tried(import)
        || attempt.handlers.is_empty()
        || module.scopes.imports.iter().any(probes_on)
        || !reactions.any(matters)
    {
        return Ok(());
    }
    let message = "whether this import succeeds decides which branch of the `try` runs; remove the whole statement instead";
    Err(Refusal::new(Code::ControlFlow, message).at(module.place(import.imported)))
}

/// Without `from __future__ import annotations`, annotations are evaluated where they stand.
fn require_deferral_unneeded(program: &Program, module: &Module, import: &Import) -> Result<(), Refusal> {
    if import.module != "__future__" || import.member.as_deref() != Some("annotations") {
        return Ok(());
    }
    let early = load_order::annotation_needing_deferral(
        program,
        module,
        TextRange::up_to(module.source.text().text_len()),
    );
    match early.filter(|_| program.environment().version < PythonVersion::PY314) {
        None => Ok(()),
        Some(range) => {
            let message = "this annotation only works while annotations are deferred; quote it first";
            Err(Refusal::new(Code::StillUsed, message).at(module.place(range)))
        }
    }
}

/// Doctests and `eval` see the globals of their module, and no guard sees them.
fn require_no_use_in_strings(variable: Variable<'_>, going: &[&Import]) -> Result<(), Refusal> {
    let (module, name) = (variable.module, variable.name());
    match strings::in_code(module, name).first().filter(|_| is_orphaned(variable, going)) {
        Some(&range) => {
            let message = format!("the code in this string still uses `{name}`; change it first");
            Err(Refusal::new(Code::StillUsed, message).at(module.place(range)))
        }
        None => Ok(()),
    }
}

/// Whether the global goes for good. One that the file itself reads has to be bound again by a later step.
fn is_orphaned(variable: Variable<'_>, going: &[&Import]) -> bool {
    let scopes = &variable.module.scopes;
    variable.scope() == ScopeId::MODULE
        && variable.occurrences().all(|it| scopes.import_of(it).is_some_and(|it| goes(it, going)))
}

/// Refuses if the variable stays bound, but its readers would get something else or lack a submodule.
fn require_same_value(
    program: &Program,
    variable: Variable<'_>,
    import: &Import,
    going: &[&Import],
) -> Result<(), Refusal> {
    let module = variable.module;
    let spec = Spec::of(module, import);
    let others =
        variable.bindings().filter(|it| !module.scopes.import_of(it).is_some_and(|it| goes(it, going)));
    if others.clone().next().is_none() {
        return Ok(());
    }
    let mut reads = variable.occurrences().filter(|it| it.role.reads() || it.role == Role::Export);
    let reliant = reads.find(|read| {
        let path: Vec<_> = paths::names_from(module, read.range).map(|it| module.text(it)).collect();
        let depth =
            |spec: &Spec| spec.module.parts().zip(&path).take_while(|(part, name)| part == *name).count();
        let waits = !load_order::runs_on_load(program, module, read) && read.scope != variable.scope();
        !others
            .clone()
            .filter(|it| {
                !it.conditional && (waits || read.setting != Setting::Code || it.start() < read.start())
            })
            .any(|other| match module.scopes.import_of(other).map(|it| Spec::of(module, it)) {
                Some(other) if other.binds_top_package() && spec.binds_top_package() => {
                    depth(&other) >= depth(&spec) || spec.module.dotted == "os.path"
                }
                Some(other) if other.is_same(&spec, program, module.path()) => true,
                _ => {
                    other.start() > import.statement.end()
                        && other.scope == import.scope
                        && !read.may_fall_through
                        && !variable.occurrences().any(|it| {
                            it.role.reads() && it.start() < other.start() || it.role == Role::Update
                        })
                }
            })
    });
    reliant.map_or(Ok(()), |read| {
        let message = format!("this code still relies on `{spec}`; change it first");
        Err(Refusal::new(Code::StillUsed, message)
            .at(module.place(read))
            .related(module.place(import.imported), "imported here"))
    })
}

/// Lets the files that import the name from here import it from where it comes.
fn redirect_users<'p>(
    program: &'p Program,
    importer: &mut Importer<'p>,
    variable: Variable<'p>,
    import: &Import,
    going: &[&Import],
) -> Result<(), Refusal> {
    let module = variable.module;
    if !is_orphaned(variable, going) {
        return Ok(());
    }
    for user in users::find(program, module, variable.name())? {
        let spec = importer.translate(module, import, user.module)?;
        match user.way {
            Way::Import(theirs)
                if !import.for_types_only
                    && (theirs.alias.is_none()
                        || !spec.binds_top_package()
                        || !spec.module.dotted.contains('.')) =>
            {
                let spec = match theirs.alias {
                    Some(alias) => spec.named(user.module.text(alias)),
                    None => spec,
                };
                importer.redirect(user.module, theirs, spec, false);
            }
            _ => {
                let message = format!(
                    "{} takes `{}` from {}; make it import the name itself first",
                    user.module.path(),
                    variable.name(),
                    module.path()
                );
                return Err(Refusal::new(Code::StillUsed, message).at(user.place()));
            }
        }
    }
    Ok(())
}

fn goes(import: &Import, going: &[&Import]) -> bool {
    going.iter().any(|it| it.imported == import.imported)
}
