//! Whether a change makes the effects of loading happen more often, less often or in another order.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::script::Kind;
use super::{Graph, changed_modules, former_path, with_packages};
use crate::python::imports::load_effects::{self, Target};
use crate::python::imports::paths;
use crate::python::{Module, Program};
use crate::report::Place;
use crate::text::{AppliedChange, FilePath, Provenance, Ranged, TextRange, TextSize};

/// A top-level statement with an effect that would not run as it did.
pub(crate) struct Disturbance {
    /// In the file as it was before the change.
    pub(crate) place: Place,
    /// What becomes of it, for the user.
    pub(crate) reason: String,
    /// Whether it would no longer run at all.
    pub(crate) is_lost: bool,
}

/// Compares what each program of the project does as it starts. A program is a module that no other loads.
pub(crate) fn disturbed_effect(
    before: &Program,
    after: &Program,
    change: &AppliedChange,
) -> Option<Disturbance> {
    // Finding the programs takes the whole project, so first see whether the changed files load differently.
    compare(before, after, change, &changed_modules(after, change))?;
    let mut files = before.snapshot.files_below(&FilePath::default());
    files.retain(|path| path.extension() == "py");
    let modules: Vec<_> = files.par_iter().filter_map(|path| before.module(path).ok()).collect();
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
    let mut programs: Vec<_> = modules.into_iter().filter(is_program).collect();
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
    if programs.iter().any(|it| starts(it)) {
        programs.retain(|it| starts(it));
    }
    compare(before, after, change, &programs.into_iter().filter_map(now).collect::<Vec<_>>())
}

/// A statement, by where it stood before the change.
type Origin = (FilePath, TextSize);

/// The effects of one run, by the name of what they act on; the world has none.
type Trace<'p> = BTreeMap<Option<&'p str>, Vec<&'p Origin>>;

struct Effect<'p> {
    statement: TextRange,
    origin: Origin,
    targets: Vec<Target<'p>>,
}

struct Tracer<'p> {
    graph: Graph<'p>,
    effects: FxHashMap<&'p Module, Vec<Effect<'p>>>,
}

fn compare<'p>(
    before: &'p Program,
    after: &'p Program,
    change: &AppliedChange,
    entries: &[&'p Module],
) -> Option<Disturbance> {
    let former = |module: &Module| before.module(&former_path(change, module.path())?).ok();
    let pairs: Vec<_> = entries.iter().filter_map(|&it| Some((former(it)?, it))).collect();
    let old =
        Tracer::new(before, &pairs.iter().map(|it| it.0).collect::<Vec<_>>(), &AppliedChange::default());
    let new = Tracer::new(after, entries, change);
    pairs.par_iter().find_map_first(|&(was, is)| {
        let (then, now) = (old.trace(was), new.trace(is));
        let (origin, fate) =
            then.keys().chain(now.keys()).find_map(|target| match (then.get(target), now.get(target)) {
                (Some(then), Some(now)) => difference(then, now),
                // Nobody sees the state of a module that is not loaded.
                _ => None,
            })?;
        let module = before.module(&origin.0).ok()?;
        let statement = module.scopes.statements.iter().find(|it| it.contains_inclusive(origin.1))?;
        let line = TextRange::new(statement.start(), module.source.line_end(statement.start()));
        let reason = format!("when {} starts, this would {fate}", was.path());
        Some(Disturbance { place: module.place(line), reason, is_lost: fate == LOST })
    })
}

const LOST: &str = "no longer run";

fn difference<'p>(then: &[&'p Origin], now: &[&'p Origin]) -> Option<(&'p Origin, &'static str)> {
    let first = (0..then.len().max(now.len())).find(|&index| then.get(index) != now.get(index))?;
    let count = |list: &[&Origin], origin: &Origin| list.iter().filter(|it| **it == origin).count();
    let lost = then[first..].iter().find(|it| count(now, it) < count(then, it)).map(|&it| (it, LOST));
    let added = || now[first..].iter().find(|it| count(now, it) > count(then, it));
    lost.or_else(|| {
        added()
            .map(|&it| (it, if count(then, it) > 0 { "run twice" } else { "run, which it did not before" }))
    })
    .or_else(|| Some((*now.get(first)?, "run in another order")))
}

impl<'p> Tracer<'p> {
    fn new(program: &'p Program, entries: &[&'p Module], change: &AppliedChange) -> Self {
        let graph = Graph::from(program, entries);
        let effects_of = |module: &'p Module| {
            let effects = module.tree().body().iter().filter_map(|statement| {
                let mut targets = load_effects::of_statement(program, module, statement);
                targets.dedup();
                // A name in the statement may be rewritten, but hardly every character.
                let mut offsets = (statement.start().to_u32()..statement.end().to_u32()).map(TextSize::new);
                let origin = (!targets.is_empty())
                    .then(|| offsets.find_map(|at| origin_of(change, module.path(), at)))??;
                Some(Effect { statement: statement.range(), origin, targets })
            });
            (module, effects.collect())
        };
        Self { effects: graph.scripts.par_iter().map(|(&module, _)| effects_of(module)).collect(), graph }
    }

    fn trace(&'p self, entry: &'p Module) -> Trace<'p> {
        let (mut started, mut effects) = (FxHashSet::default(), Vec::new());
        let is_script =
            entry.path().stem() != "__init__" && with_packages(self.graph.program, entry).count() == 1;
        // A script runs as `__main__`, so importing it runs it again.
        if is_script {
            self.run(entry, &mut started, &mut effects);
        } else {
            with_packages(self.graph.program, entry).for_each(|it| self.load(it, &mut started, &mut effects));
        }
        let mut trace = Trace::from([(None, Vec::new())]);
        for effect in effects {
            for target in &effect.targets {
                let name = if let Target::State(variable) = target { Some(variable.name()) } else { None };
                trace.entry(name).or_default().push(&effect.origin);
            }
        }
        trace
    }

    fn load(
        &'p self,
        module: &'p Module,
        started: &mut FxHashSet<&'p Module>,
        log: &mut Vec<&'p Effect<'p>>,
    ) {
        if started.insert(module) {
            self.run(module, started, log);
        }
    }

    fn run(&'p self, module: &'p Module, started: &mut FxHashSet<&'p Module>, log: &mut Vec<&'p Effect<'p>>) {
        let mut effects = self.effects.get(module).into_iter().flatten().peekable();
        for event in self.graph.script(module).iter().filter(|it| it.kind == Kind::Load) {
            log.extend(std::iter::from_fn(|| effects.next_if(|it| it.statement.end() <= event.progress)));
            self.load(event.module, started, log);
        }
        log.extend(effects);
    }
}

/// Where the character now at `at` stood before the change.
fn origin_of(change: &AppliedChange, path: &FilePath, at: TextSize) -> Option<Origin> {
    let Some(file) = change.to(path) else { return Some((path.clone(), at)) };
    match file.provenance(at) {
        Provenance::Kept(was) => Some((file.before.as_ref()?.path.clone(), was)),
        Provenance::Copied(from, was) => Some((from.clone(), was)),
        Provenance::Written => None,
    }
}
