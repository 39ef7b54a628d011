//! Finds the imports that a change leaves without a use, and that may therefore go.

use std::sync::Arc;

use ruff_python_ast::Expr;

use super::importer::FileEdits;
use super::{Spec, list, load_effects, paths, stars, strings, users};
use crate::analysis::Gap;
use crate::python::frameworks::{Aspect, files};
use crate::python::libraries::{self, Observer};
use crate::python::modules::ModuleRef;
use crate::python::scopes::{Import, Role, ScopeId, ScopeKind, Setting, SymbolId, TYPING_MODULES};
use crate::python::syntax::nodes;
use crate::python::types::Types;
use crate::python::{Module, Program};
use crate::report::Refusal;
use crate::text::{AppliedFile, FilePath, Ranged, Source, mentions};
use crate::workspace::FileKind;

/// `drafted` is the file with the atom's own edits, which `file` describes.
pub(super) fn prune<'p>(
    program: &'p Program,
    edits: &mut FileEdits<'p>,
    file: &AppliedFile,
    drafted: &Module,
) -> Result<(), Refusal> {
    let module = edits.module;
    if !drafted.scopes.damage.is_empty() {
        return Ok(());
    }
    let mut others: Vec<_> = edits.additions.iter().map(|it| it.spec.clone()).collect();
    let lasting = module.scopes.imports.iter().filter(|it| it.scope == ScopeId::MODULE && !edits.removes(it));
    others.extend(lasting.map(|it| Spec::of(module, it)));
    let with_typing = with_typing_imports(drafted, &others[..edits.additions.len()]);
    edits.additions.retain(|addition| {
        let drafted = with_typing.as_ref().unwrap_or(drafted);
        let symbol = drafted.scopes.symbol_in(ScopeId::MODULE, addition.spec.bound_name());
        !addition.on_demand
            || addition.placement.scope(module) != ScopeId::MODULE
            || symbol.is_some_and(|symbol| serves(drafted, symbol, &addition.spec, &others))
            || is_read_ahead(drafted, addition.spec.bound_name())
    });
    let old: Vec<_> = module.scopes.imports.iter().map(|it| Spec::of(module, it)).collect();
    for (import, spec) in module.scopes.imports.iter().zip(&old) {
        let Some(binding) = import.binding(module) else { continue };
        let Some(now) = file.follow(binding.start()).ok().and_then(|at| drafted.scopes.occurrence_at(at))
        else {
            continue;
        };
        if !edits.removes(import)
            && !edits.kept.iter().any(|it| it.imported == import.imported)
            && serves(module, binding.symbol, spec, &old)
            && !serves(drafted, now.symbol, spec, &others)
            && !is_named_in_text(drafted, spec.bound_name())
            && !has_other_purpose(program, edits, import, spec)?
        {
            edits.removals.push(import);
        }
    }
    Ok(())
}

/// Notes a gap where `pruned` imports are the project's last of a library that may act as it loads.
pub(super) fn ask_about_libraries<'p>(
    program: &'p Program,
    files: &[&FileEdits<'p>],
    pruned: &[(&'p Module, &'p Import)],
) {
    for &(module, import) in
        pruned.iter().filter(|(module, import)| !import.for_types_only && !module.is_stub())
    {
        let package = libraries::top_package(&import.module);
        let may_act = || match program.imported_module(module.path(), import) {
            ModuleRef::File(path) => {
                !path.is_in_project()
                    && program
                        .module(&path)
                        .ok()
                        .is_none_or(|loaded| !load_effects::outward(program, loaded).is_empty())
            }
            other => matches!(other, ModuleRef::Unknown(_)),
        };
        let is_added = |edits: &&FileEdits<'p>| {
            edits.additions.iter().any(|added| added.spec.module.parts().next() == Some(package))
        };
        let imports_it = |path: &FilePath| {
            let Ok(other) = program.module_for(path, |_| false) else { return false };
            other.scopes.imports.iter().any(|kept| {
                libraries::top_package(&kept.module) == package
                    && !kept.for_types_only
                    && !files.iter().any(|edits| edits.module == other && edits.removes(kept))
            })
        };
        if import.level == 0
            && !libraries::is_known(program, package)
            && !files.iter().any(is_added)
            && may_act()
            && !program.snapshot.files_mentioning(FileKind::Python, &[package]).iter().any(imports_it)
        {
            let reason =
                format!("this last import of `{package}` would go, and loading that may register something");
            program.gaps.note(Gap::new(module.place(import.imported), reason));
        }
    }
}

/// The string in `cast("Cart", item)` holds a name only once `cast` is imported.
fn with_typing_imports(drafted: &Module, additions: &[Spec]) -> Option<Module> {
    let typing = additions.iter().filter(|it| TYPING_MODULES.contains(&&*it.module.to_string()));
    let lines: String = typing.map(|it| format!("{it}\n")).collect();
    let source = |text| Arc::new(Source::new(drafted.path().clone(), text));
    (!lines.is_empty()).then(|| Module::parse(source(lines + drafted.source.text())))
}

/// Whether a use of `symbol` relies on `spec`. Of `import a.b` and `import a.c`, `a.b.f` needs the first.
fn serves(module: &Module, symbol: SymbolId, spec: &Spec, others: &[Spec]) -> bool {
    let mut uses = module.scopes.occurrences_of(symbol).filter(|it| !matches!(it.role, Role::Bind(_)));
    uses.any(|root| {
        let path: Vec<_> = paths::names_from(module, root.range).map(|it| module.text(it)).collect();
        let fit = |spec: &Spec| {
            let shared = spec.module.parts().zip(&path).take_while(|(part, name)| part == *name).count();
            (shared, shared == spec.module.parts().count())
        };
        let is_better = |other: &Spec| other.binds_top_package() && fit(other) > fit(spec);
        !spec.binds_top_package() || path.len() == 1 || !others.iter().any(is_better)
    })
}

/// Type comments, doctests and `eval` use names where the parser sees none.
fn is_named_in_text(module: &Module, name: &str) -> bool {
    let mut comments = module.source.text().lines().filter_map(|line| line.split_once("# type:"));
    comments.any(|(_, comment)| mentions(comment, name))
        || !strings::in_code(module, name).is_empty()
        || is_listed(module, name)
}

/// A top-level list of names, like `__all__`, may offer it to generated code or to `getattr`.
fn is_listed(module: &Module, name: &str) -> bool {
    let values = module.tree().body().iter().filter_map(|it| match &*it.as_assign_stmt()?.value {
        Expr::List(list) => Some(&list.elts),
        Expr::Tuple(tuple) => Some(&tuple.elts),
        _ => None,
    });
    values.flatten().any(|it| nodes::string_value(it) == Some(name))
}

/// For want of a global, an annotation in a class is taken to mean the member below it: `def date(day: date)`.
fn is_read_ahead(module: &Module, name: &str) -> bool {
    let scopes = &module.scopes;
    let classes = scopes.scopes().filter(|(_, scope)| scope.kind == ScopeKind::Class);
    let mut members = classes.filter_map(|(class, _)| scopes.symbol_in(class, name));
    members
        .any(|member| scopes.occurrences_of(member).any(|it| it.role.reads() && it.setting != Setting::Code))
}

fn has_other_purpose<'p>(
    program: &'p Program,
    edits: &FileEdits<'p>,
    import: &Import,
    spec: &Spec,
) -> Result<bool, Refusal> {
    let module = edits.module;
    let is_probe = module.tree().path_to(import.statement).iter().any(|node| node.is_stmt_try());
    let is_marked = spec.alias.as_deref() == Some(module.text(import.imported))
        || ["F401", "unused-import"].iter().any(|mark| list::comment_of(module, import).contains(mark));
    if is_probe || is_marked || module.scopes.scope(import.scope).kind == ScopeKind::Class {
        return Ok(true);
    }
    let loaded = paths::loaded_file(program, module, import);
    if let Some(loaded) = loaded.filter(|_| !import.for_types_only) {
        let loads_too = |other: &Import| {
            other.imported != import.imported
                && !edits.removes(other)
                && !other.for_types_only
                && other.scope == ScopeId::MODULE
                && paths::loaded_file(program, module, other) == Some(loaded)
        };
        if !module.scopes.imports.iter().any(loads_too)
            && (!load_effects::outward(program, loaded).is_empty()
                || Observer::first_in(&Types::new(program), loaded, Aspect::Presence).is_some()
                    && files::finding(program, loaded.path()).is_none())
        {
            return Ok(true);
        }
    }
    if import.scope != ScopeId::MODULE {
        return Ok(false);
    }
    // A package offers what it takes from its own modules.
    let is_published = module.path().stem() == "__init__"
        && loaded.is_some_and(|it| it.path().below(&module.path().parent().unwrap_or_default()).is_some())
        && !import.for_types_only
        && stars::is_starred(module, spec.bound_name());
    Ok(is_published || !users::find(program, module, spec.bound_name())?.is_empty())
}
