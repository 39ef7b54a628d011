//! Whether a change makes the effects of loading happen more often, less often or in another order.

use std::collections::BTreeMap;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::script::Kind;
use super::{Graph, changed_modules, former_path, with_packages};
use crate::python::imports::load_effects::{self, Target};
use crate::python::imports::paths;
use crate::python::modules::Meaning;
use crate::python::scopes::ScopeId;
use crate::python::{Module, Program};
use crate::report::Place;
use crate::text::{AppliedChange, FilePath, Provenance, Ranged, TextRange, TextSize};

/// A top-level statement with an effect that would not run as it did.
pub(crate) struct Disturbance {
    /// In the file as it was before the change.
    pub(crate) place: Place,
    /// What becomes of it, for the user.
    pub(crate) reason: String,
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

/// One run of a program.
struct Trace<'p> {
    /// By the name of what they act on; the world has none.
    effects: BTreeMap<Option<&'p str>, Vec<&'p Origin>>,
    loaded: FxHashSet<&'p Module>,
}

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
        // Nobody sees the state of a module that is not loaded.
        let is_seen =
            |target: &&Option<&str>| target.is_none_or(|name| then.has_global(name) && now.has_global(name));
        let mut targets = then.effects.keys().chain(now.effects.keys()).filter(is_seen);
        let (origin, fate) = targets.find_map(|target| difference(then.on(*target), now.on(*target)))?;
        let module = before.module(&origin.0).ok()?;
        let statement = module.scopes.statements.iter().find(|it| it.contains_inclusive(origin.1))?;
        let line = TextRange::new(statement.start(), module.source.line_end(statement.start()));
        let reason = format!("when {} starts, this would {fate}", was.path());
        Some(Disturbance { place: module.place(line), reason })
    })
}

fn difference<'p>(then: &[&'p Origin], now: &[&'p Origin]) -> Option<(&'p Origin, &'static str)> {
    let first = (0..then.len().max(now.len())).find(|&index| then.get(index) != now.get(index))?;
    let count = |list: &[&Origin], origin: &Origin| list.iter().filter(|it| **it == origin).count();
    let lost =
        then[first..].iter().find(|it| count(now, it) < count(then, it)).map(|&it| (it, "no longer run"));
    let added = || now[first..].iter().find(|it| count(now, it) > count(then, it));
    lost.or_else(|| {
        added()
            .map(|&it| (it, if count(then, it) > 0 { "run twice" } else { "run, which it did not before" }))
    })
    .or_else(|| Some((*now.get(first)?, "run in another order")))
}

impl<'p> Trace<'p> {
    fn on(&self, target: Option<&'p str>) -> &[&'p Origin] {
        self.effects.get(&target).map_or(&[], Vec::as_slice)
    }

    fn has_global(&self, name: &str) -> bool {
        self.loaded.iter().any(|module| module.scopes.bound_in(ScopeId::MODULE, name).is_some())
    }
}

/// The names of the classes that are asked for their subclasses. Defining one registers it.
fn enumerated_classes(program: &Program) -> Vec<&str> {
    let modules = program.modules_mentioning(&["__subclasses__"]).unwrap_or_default();
    let reads =
        modules.into_iter().flat_map(|module| module.scopes.occurrences().iter().map(move |it| (module, it)));
    let names = reads.filter_map(|(module, read)| {
        let mut path = paths::names_from(module, read.range).map(|it| module.text(it)).peekable();
        let owner = std::iter::from_fn(|| path.next_if(|&it| it != "__subclasses__"))
            .last()
            .filter(|_| path.peek().is_some())?;
        let class = module
            .scopes
            .class_around(read.scope)
            .and_then(|it| module.scopes.scope(it).name)
            .filter(|_| owner == "cls");
        Some(class.map_or(owner, |it| module.text(it)))
    });
    names.collect()
}

impl<'p> Tracer<'p> {
    fn new(program: &'p Program, entries: &[&'p Module], change: &AppliedChange) -> Self {
        let graph = Graph::from(program, entries);
        let enumerated = enumerated_classes(program);
        let effects_of = |module: &'p Module| {
            let effects = module.tree().body().iter().filter_map(|statement| {
                let mut targets = load_effects::of_statement(program, module, statement);
                let bases = statement.as_class_def_stmt().into_iter().flat_map(|it| it.bases());
                targets.extend(bases.filter_map(|base| match program.meaning_of(module, base)? {
                    Meaning::Variable(base) if enumerated.contains(&base.name()) => Some(Target::State(base)),
                    _ => None,
                }));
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
        let mut trace = Trace { effects: BTreeMap::new(), loaded: started };
        trace.loaded.insert(entry);
        for effect in effects {
            for target in &effect.targets {
                let name = if let Target::State(variable) = target { Some(variable.name()) } else { None };
                trace.effects.entry(name).or_default().push(&effect.origin);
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
