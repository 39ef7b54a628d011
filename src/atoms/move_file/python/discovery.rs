//! Who finds a module, or a definition in it, by its place: a library, a framework or a test runner.

use rustc_hash::FxHashSet;

use super::layout::Layout;
use crate::atoms::move_file::{LOST_TEST, UNCLAIMED};
use crate::atoms::python::Context;
use crate::python::imports::{load_effects, paths};
use crate::python::modules::Variable;
use crate::python::scopes::ScopeId;
use crate::python::{Module, Program, pytest};
use crate::report::Refusal;
use crate::rewrite::python::outside::moves;
use crate::text::TextRange;

/// Asks once. `neighbors` may import what moves; `is_named` says that a string or a setting names it.
pub(super) fn check<'p>(
    cx: &mut Context<'p>,
    layout: &Layout<'p>,
    neighbors: &[&'p Module],
    is_named: bool,
) -> Result<(), Refusal> {
    // A module that becomes a package keeps its name.
    if layout.old == layout.new {
        return Ok(());
    }
    let (program, mut moved) = (cx.program, Vec::new());
    for module in layout.modules()? {
        let to = layout.path(module.path());
        if cx.has_undecided_sites() {
            return Ok(());
        }
        let is_found = moves::file(cx, module, &to);
        if !pytest::holds_tests(module) && !cx.has_undecided_sites() {
            let statements: Vec<_> = module.tree().body().iter().collect();
            moves::definitions(
                cx,
                module,
                &statements,
                (&to, &layout.after.module_name(&to, &to).unwrap_or_default()),
            );
        }
        moved.extend((!is_found).then_some(module));
    }
    if cx.has_undecided_sites() {
        return Ok(());
    }
    let imports =
        neighbors.iter().flat_map(|&module| module.scopes.imports.iter().map(move |import| (module, import)));
    let loaded = imports.filter_map(|(module, import)| {
        paths::loaded_file(program, module, import).filter(|&file| file != module)
    });
    let loaded: FxHashSet<_> = loaded.map(|module| module.path().trim_end_matches('i')).collect();
    let doubt = |&module: &&'p Module| {
        let (path, start) = (module.path(), module.place(TextRange::default()));
        if pytest::holds_tests(module) {
            return (!pytest::is_test_file(&layout.path(path))).then(|| (start, LOST_TEST.to_owned()));
        }
        let is_claimed = loaded.contains(path.trim_end_matches('i'))
            || is_named && !layout.is_folder()
            || is_exported(program, module)
            || path.stem() == "__init__" && layout.is_folder();
        (!is_claimed && !load_effects::is_run_directly(program, module))
            .then(|| (start, UNCLAIMED.to_owned()))
    };
    if let Some((place, reason)) = moved.iter().find_map(doubt) {
        cx.ask(place, reason);
    }
    Ok(())
}

/// Whether the `__all__` of its package lists it.
fn is_exported(program: &Program, module: &Module) -> bool {
    let init = module.path().parent().unwrap_or_default().join("__init__.py");
    let Some(package) = program.snapshot.is_file(&init).then(|| program.module(&init).ok()).flatten() else {
        return false;
    };
    let name = package.scopes.symbol_in(ScopeId::MODULE, module.path().stem());
    name.is_some_and(|id| Variable { module: package, id }.is_exported())
}
