//! The rounds in Python: move the code, join the lists of exports, let the remaining imports follow and delete.

use ruff_python_ast::Stmt;

use crate::analysis::Rebinding;
use crate::atoms::move_symbol::python::{carry, listing};
use crate::atoms::python::Context;
use crate::atoms::remove_dead_code::python::file;
use crate::plan::MergeModules;
use crate::python::Module;
use crate::python::imports::{Importer, Placement, Spec, load_effects, load_order, paths, stars};
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::{Exports, Import, Role, ScopeId};
use crate::python::syntax::nodes;
use crate::report::{Code, Refusal};
use crate::text::{Ranged, TextRange};

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &MergeModules) -> Result<(), Refusal> {
    let [source, target] = super::modules(cx, step)?;
    match cx.round() {
        0 => move_code(cx, step, source)?,
        1 => join_exports(cx, source, target)?,
        _ => return retire(cx, source, target),
    }
    cx.run_again();
    Ok(())
}

fn move_code<'p>(cx: &mut Context<'p>, step: &MergeModules, source: &'p Module) -> Result<(), Refusal> {
    let refuse = |problem: &str, at: TextRange| {
        Err(Refusal::new(Code::NotApplicable, format!("{} {problem}", source.path())).at(source.place(at)))
    };
    if matches!(source.path().stem(), "__init__" | "__main__") || cx.program.twin(source).is_some() {
        return refuse(
            "stands for a package or has a stub, so it has to stay; move its definitions instead",
            TextRange::default(),
        );
    } else if let Some(&block) = source.scopes.main_blocks.first() {
        return refuse("is run as a script, which could no longer be done; move this block first", block);
    } else if source.scopes.exports == Exports::Computed {
        return refuse("computes its `__all__`; list the names first", TextRange::default());
    }
    let globals = source.scopes.symbols().map(|id| Variable { module: source, id });
    let is_defined = |own: &Variable<'p>| {
        own.scope() == ScopeId::MODULE
            && own.name() != "__all__"
            && own.bindings().any(|binding| {
                binding.scope == ScopeId::MODULE
                    && source
                        .scopes
                        .import_of(binding)
                        .is_none_or(|import| binding.conditional && !import.for_types_only)
            })
    };
    let names: Vec<_> = globals.filter(is_defined).map(|own| own.name().to_owned()).collect();
    match code_of(source).next() {
        None => Ok(()),
        Some(first) if names.is_empty() => {
            refuse("only runs code, and defines nothing; move that by hand", first.range())
        }
        Some(_) => carry(cx, &super::as_move(step, names), true),
    }
}

/// The top-level statements but for the docstring, the imports and `__all__`.
pub(in crate::atoms) fn code_of(module: &Module) -> impl Iterator<Item = &Stmt> {
    let (body, scopes) = (module.tree().body(), &module.scopes);
    let is_linkage = |statement: &Stmt| match statement {
        Stmt::Import(_) | Stmt::ImportFrom(_) | Stmt::Pass(_) => true,
        Stmt::If(block) => {
            let is_for_types = |inner: &Stmt| {
                scopes.imports.iter().any(|import| import.for_types_only && import.statement == inner.range())
            };
            block.elif_else_clauses.is_empty() && block.body.iter().all(is_for_types)
        }
        _ => scopes.occurrence_at(statement.start()).is_some_and(|name| module.text(name) == "__all__"),
    };
    body.iter()
        .skip(usize::from(nodes::docstring(body).is_some()))
        .filter(move |statement| !is_linkage(statement))
}

/// The move has added to a list that the target had. A target without one gets one.
fn join_exports<'p>(cx: &mut Context<'p>, source: &'p Module, target: &'p Module) -> Result<(), Refusal> {
    let entries = source.scopes.occurrences().iter().filter(|entry| entry.role == Role::Export);
    let (mut importer, mut names) = (Importer::new(cx.program), Vec::new());
    for variable in entries.map(|entry| Variable { module: source, id: entry.symbol }) {
        names.push(variable.name());
        if !importer.has(variable, target) {
            supply(&mut importer, variable, target)?;
        }
    }
    if !names.is_empty() {
        listing::list(cx, target, &names)?;
    }
    importer.write_exactly(&mut cx.draft.change)
}

/// Has the target import what the source only imports, under the same name.
fn supply<'p>(
    importer: &mut Importer<'p>,
    variable: Variable<'p>,
    target: &'p Module,
) -> Result<(), Refusal> {
    for spec in importer.specs(variable, target)? {
        if importer.freed(spec.clone(), target) != spec {
            let message =
                format!("{} already has a `{}`; rename one of them first", target.path(), variable.name());
            return Err(Refusal::new(Code::NameCollision, message));
        }
        importer.add(target, spec, Placement::Top);
    }
    Ok(())
}

fn retire<'p>(cx: &mut Context<'p>, source: &'p Module, target: &'p Module) -> Result<(), Refusal> {
    let (program, mut importer) = (cx.program, Importer::new(cx.program));
    if let Some(left) = code_of(source).next() {
        return Err(Refusal::bug("a merge has left code behind").at(source.place(left)));
    }
    for (place, reason) in file::loaders(cx, source)? {
        if cx.ask(place.clone(), &reason) {
            return Err(Refusal::new(
                Code::StillUsed,
                format!("{reason}; make it name {} first", target.path()),
            )
            .at(place));
        }
    }
    for (module, import) in file::importers(program, source)? {
        follow(cx, &mut importer, (module, import), source, target)?;
    }
    // An import that is there for its effect goes along.
    for import in
        source.scopes.imports.iter().filter(|import| !import.for_types_only && import.module != "__future__")
    {
        let loaded = paths::loaded_file(program, source, import);
        let acts = loaded.map_or_else(
            || !crate::python::libraries::is_known(program, &import.module),
            |loaded| loaded != target && !load_effects::outward(program, loaded).is_empty(),
        );
        let variable = import.binding(source).map(|binding| Variable { module: source, id: binding.symbol });
        if acts && variable.is_some_and(|variable| !importer.has(variable, target)) {
            let spec = importer.freed(importer.translate(source, import, target)?, target);
            importer.add_unread(target, spec, Placement::Top);
        }
    }
    if nodes::docstring(source.tree().body()).is_some() || source.tree().comments().next().is_some() {
        cx.warn(format!("the docstring and the opening comments of {} go with the file", source.path()));
    }
    importer.write(&mut cx.draft.change)?;
    cx.draft.change.delete_file(&source.source);
    let change = Importer::preview(&cx.draft.change)?;
    if let Some(effect) = load_order::disturbed_effect(program, &program.after(&change), &change) {
        cx.ask(effect.place, effect.reason);
    }
    Ok(())
}

/// Makes one import of the source do without it.
fn follow<'p>(
    cx: &mut Context<'p>,
    importer: &mut Importer<'p>,
    (module, import): (&'p Module, &'p Import),
    source: &'p Module,
    target: &'p Module,
) -> Result<(), Refusal> {
    let (program, own) = (cx.program, Spec::of(module, import));
    let address = || importer.address_like(module, target.path(), import);
    let stuck = |problem: &str| {
        Err(Refusal::new(Code::StillUsed, format!("this {problem}; change it first"))
            .at(module.place(import.imported)))
    };
    let spec = match program.imported(module, import) {
        _ if import.is_star() => {
            let reads = module
                .scopes
                .symbols()
                .map(|id| Variable { module, id })
                .filter(|own| own.scope() == ScopeId::MODULE && own.bindings().next().is_none());
            let offered = reads
                .filter(|own| stars::is_starred(source, own.name()))
                .filter_map(|own| source.scopes.bound_in(ScopeId::MODULE, own.name()));
            for variable in offered.map(|id| Variable { module: source, id }).filter(|_| module != target) {
                importer
                    .specs(variable, module)?
                    .into_iter()
                    .for_each(|spec| importer.add(module, spec, Placement::Beside(import.statement)));
            }
            importer.remove(module, import);
            return Ok(());
        }
        Meaning::Variable(passed) if passed.module == source => match &importer.specs(passed, module)?[..] {
            [spec] if !spec.binds_top_package() || !spec.module.dotted.contains('.') => {
                spec.clone().named(own.bound_name())
            }
            _ => return stuck("takes a package that the source only imports"),
        },
        _ if module == target => return stuck("would make the module import itself"),
        _ => {
            let binding = import.binding(module).map(|binding| Variable { module, id: binding.symbol });
            let reads: Vec<_> = binding
                .into_iter()
                .flat_map(Variable::occurrences)
                .filter(|name| !name.role.binds())
                .collect();
            let is_source = |link: &paths::Link<'_>| {
                link.module().is_some_and(|found| paths::is_file(found, source.path()))
            };
            let is_dotted = own.binds_top_package() && own.module.dotted.contains('.');
            for read in reads {
                let Some(link) = paths::in_code(program, module, read).into_iter().find(is_source) else {
                    continue;
                };
                if is_dotted {
                    return stuck("module is still used by its full name");
                }
                cx.ask(
                    module.place(link.range),
                    format!("this would be {}, which has other names too", target.path()),
                );
                cx.declare(Rebinding::Deliberate { file: module.path().clone(), range: read.range });
            }
            match is_dotted {
                true => Spec::plain(address()?),
                false => importer.module_spec(module, target.path())?.named(own.bound_name()),
            }
        }
    };
    cx.declare(Rebinding::Deliberate { file: module.path().clone(), range: import.statement });
    importer.redirect(module, import, spec, true);
    Ok(())
}
