//! Whether a change makes the effects of loading happen more often, less often or in another order.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::trace::{Extent, Tracer};
use super::{changed_modules, former_path, submodules};
use crate::analysis::interrupt;
use crate::python::imports::load_effects::{self, Target};
use crate::python::imports::paths;
use crate::python::{Module, Program};
use crate::report::Place;
use crate::text::{AppliedChange, FilePath, Ranged, TextRange};

/// A top-level statement with an effect that would not run as it did.
pub(crate) struct Disturbance {
    /// In the file as it was before the change.
    pub(crate) place: Place,
    /// What becomes of it, for the user.
    pub(crate) reason: String,
}

/// The first effect of loading that `change` disturbs.
pub(crate) fn disturbed_effect(
    before: &Program,
    after: &Program,
    change: &AppliedChange,
) -> Option<Disturbance> {
    submodules::no_longer_loaded(before, after, change).or_else(|| compare_programs(before, after, change))
}

/// Compares what each program of the project does as it starts. A program is a module that no other loads.
fn compare_programs(before: &Program, after: &Program, change: &AppliedChange) -> Option<Disturbance> {
    // Finding the programs takes the whole project, so first see whether the changed files load differently.
    compare(before, after, change, &changed_modules(after, change), Extent::Part)?;
    let mut files = before.snapshot.files_below(&FilePath::default());
    files.retain(super::is_run);
    let check = interrupt::checker();
    let modules: Vec<_> =
        files.par_iter().inspect(|_| check()).filter_map(|path| before.module(path).ok()).collect();
    let imports = modules.par_iter().flat_map_iter(|&it| {
        it.scopes.imports.iter().filter_map(move |import| paths::loaded_file(before, it, import))
    });
    let imported: FxHashSet<_> = imports.collect();
    let is_program = |module: &&Module| {
        !imported.contains(module) && module.path().stem() != "__init__"
            || module.scopes.statements.iter().any(|&it| load_effects::is_main_block(module, it))
    };
    let now = |module: &Module| {
        after
            .module(
                change
                    .from(module.path())
                    .map_or(Some(module.path()), |it| Some(&it.after.as_ref()?.path))?,
            )
            .ok()
    };
    let programs: Vec<_> = modules.into_iter().filter(is_program).collect();
    // A plain module that nothing imports is likelier unused than a program.
    let starts = |module: &Module| {
        module.path().stem().contains("test")
            || module.scopes.statements.iter().any(|&it| load_effects::is_main_block(module, it))
            || module
                .tree()
                .body()
                .iter()
                .any(|it| load_effects::of_statement(before, module, it).contains(&Target::World))
    };
    let starting: Vec<_> =
        programs.par_iter().inspect(|_| check()).copied().filter(|it| starts(it)).collect();
    let programs = if starting.is_empty() { programs } else { starting };
    compare(before, after, change, &programs.into_iter().filter_map(now).collect::<Vec<_>>(), Extent::Whole)
}

fn compare<'p>(
    before: &'p Program,
    after: &'p Program,
    change: &AppliedChange,
    entries: &[&'p Module],
    extent: Extent,
) -> Option<Disturbance> {
    let former = |module: &Module| before.module(&former_path(change, module.path())?).ok();
    let pairs: Vec<_> = entries.iter().filter_map(|&it| Some((former(it)?, it))).collect();
    let old =
        Tracer::new(before, &pairs.iter().map(|it| it.0).collect::<Vec<_>>(), &AppliedChange::default());
    let new = Tracer::new(after, entries, change);
    let check = interrupt::checker();
    pairs.par_iter().find_map_first(|&(was, is)| {
        check();
        let (origin, fate) = old.trace(was).difference(&new.trace(is), extent)?;
        let module = before.module(&origin.0).ok()?;
        let statement = module.scopes.statements.iter().find(|it| it.contains_inclusive(origin.1))?;
        let line = TextRange::new(statement.start(), module.source.line_end(statement.start()));
        let reason = format!("when {} starts, this would {fate}", was.path());
        Some(Disturbance { place: module.place(line), reason })
    })
}
