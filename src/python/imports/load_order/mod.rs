//! What happens when each module of the project is imported first, and whether a change makes that fail.
//!
//! A module that is imported while it is still loading has only the names that it has bound so far. Only
//! what a change makes worse counts, so a cycle that works, or a mistake of this model, refuses nothing.

mod script;
mod sequence;
mod submodules;
mod timing;
mod trace;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use script::{Event, Kind};
pub(crate) use sequence::disturbed_effect;
pub(crate) use submodules::unloaded_use;
use timing::NEVER;
pub(crate) use timing::{
    annotation_needing_deferral, defers_annotations, is_evaluated, is_for_types, runs_on_load,
};

use crate::analysis::interrupt;
use crate::python::{Module, Program};
use crate::report::{Code, Refusal};
use crate::text::{AppliedChange, FilePath, TextRange, TextSize};

/// A name that is read before it is bound.
pub(crate) struct Fault<'p> {
    /// The module that is imported first.
    entry: &'p Module,
    site: (&'p Module, TextRange),
    /// The module that should have the name.
    owner: &'p Module,
    /// The modules that are loading, from the owner on, each with the code that it is running.
    cycle: Vec<(&'p Module, (&'p Module, TextRange))>,
}

/// The first way of importing the project that fails after `change`, and did not before.
pub(crate) fn new_fault<'p>(
    before: &Program,
    after: &'p Program,
    change: &AppliedChange,
) -> Option<Fault<'p>> {
    let changed = changed_modules(after, change);
    let (graph, check) = (Graph::from(after, &changed), interrupt::checker());
    let mut faulty: Vec<_> = graph
        .reaching(&changed)
        .into_par_iter()
        .inspect(|_| check())
        .map(|entry| graph.faults(entry))
        .filter(|it| !it.is_empty())
        .collect();
    // A module on the cycle explains it best.
    faulty.sort_by_key(|it| !it[0].cycle.iter().any(|step| step.0 == it[0].entry));
    let former = |module: &Module| before.module(&former_path(change, module.path())?).ok();
    let entries = faulty.iter().map(|it| it[0].entry).chain(changed.iter().copied());
    let old =
        Graph::from(before, &entries.filter(|_| !faulty.is_empty()).filter_map(former).collect::<Vec<_>>());
    faulty.into_iter().find_map(|faults| {
        let known = match former(faults[0].entry) {
            Some(entry) => old.faults(entry),
            None => changed.iter().filter_map(|it| former(it)).flat_map(|it| old.faults(it)).collect(),
        };
        let is_new = |fault: &Fault<'_>| !known.iter().any(|it| it.name() == fault.name());
        // A module that is renamed takes its old faults along.
        let is_renamed = |fault: &Fault<'_>| {
            fault.owner.path().stem() == fault.name()
                && known.iter().any(|it| Some(it.owner) == former(fault.owner))
        };
        faults.into_iter().find(|it| is_new(it) && !is_renamed(it))
    })
}

/// The project's modules that importing `entry` loads.
pub(crate) fn loaded_by<'p>(program: &'p Program, entry: &'p Module) -> Vec<&'p Module> {
    let mut loaded: Vec<_> = Graph::from(program, &[entry]).scripts.into_keys().collect();
    loaded.sort_by_key(|module| module.path());
    loaded
}

/// Whether the file holds Python code that runs, which a stub does not.
pub(crate) fn is_run(path: &FilePath) -> bool {
    path.is_python() && path.extension() != "pyi"
}

impl Fault<'_> {
    /// Each file on the cycle, with the next.
    pub(crate) fn steps(&self) -> impl Iterator<Item = (&FilePath, &FilePath)> {
        let files = self.cycle.iter().map(|it| it.0.path());
        files.clone().zip(files.skip(1).chain([self.owner.path()]))
    }

    /// Whether the cycle goes through an import by which `importer` loads the file `loaded`, or its package.
    pub(crate) fn passes(&self, importer: &FilePath, loaded: &FilePath) -> bool {
        let is_package = |next: &FilePath| {
            next.stem() == "__init__" && next.parent().is_some_and(|it| loaded.below(&it).is_some())
        };
        self.steps().any(|(file, next)| file == importer && (next == loaded || is_package(next)))
    }

    /// `advice` says what to do instead.
    pub(crate) fn refusal(&self, advice: &str) -> Refusal {
        let (entry, owner, name) = (self.entry.path(), self.owner.path(), self.name());
        let names = if name == "*" { "a name".to_owned() } else { format!("`{name}`") };
        let message = if self.cycle.len() > 1 {
            let modules: Vec<_> =
                self.cycle.iter().map(|it| it.0.path().as_str()).chain([owner.as_str()]).collect();
            format!(
                "importing {entry} would fail: in the cycle {}, {names} is read before {owner} has bound it; {advice}",
                modules.join(" -> ")
            )
        } else {
            format!("importing {entry} would fail: {names} is read before it is bound; {advice}")
        };
        let refusal = Refusal::new(Code::ImportCycle, message)
            .related(self.site.0.place(self.site.1), "read too early");
        let steps = self.cycle.windows(2).map(|pair| (pair[0].1, pair[1].0.path()));
        steps.fold(refusal, |refusal, ((module, range), next)| {
            refusal.related(module.place(range), format!("loads {next}"))
        })
    }

    fn name(&self) -> &str {
        self.site.0.text(self.site.1)
    }
}

/// The scripts of some modules and of all that they load.
struct Graph<'p> {
    program: &'p Program,
    scripts: FxHashMap<&'p Module, Vec<Event<'p>>>,
}

/// One run of the interpreter.
struct Run<'g, 'p> {
    graph: &'g Graph<'p>,
    entry: &'p Module,
    started: FxHashSet<&'p Module>,
    /// The modules that are loading, each with its current event.
    stack: Vec<(&'p Module, &'g Event<'p>)>,
    faults: Vec<Fault<'p>>,
}

impl<'p> Graph<'p> {
    fn from(program: &'p Program, starts: &[&'p Module]) -> Self {
        let (mut scripts, check) = (FxHashMap::default(), interrupt::checker());
        let mut wanted: FxHashSet<_> = starts.iter().flat_map(|&it| with_packages(program, it)).collect();
        while !wanted.is_empty() {
            let modules = wanted.into_par_iter().inspect(|_| check());
            let written: Vec<_> = modules.map(|module| (module, script::of(program, module))).collect();
            wanted = written.iter().flat_map(|(_, events)| loads(events)).collect();
            scripts.extend(written);
            wanted.retain(|module| !scripts.contains_key(module));
        }
        Self { program, scripts }
    }

    fn script(&self, module: &'p Module) -> &[Event<'p>] {
        self.scripts.get(module).map_or(&[], Vec::as_slice)
    }

    /// `targets`, and then the modules that load one of them.
    fn reaching(&self, targets: &[&'p Module]) -> Vec<&'p Module> {
        let mut importers: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for (&module, events) in &self.scripts {
            loads(events).for_each(|loaded| importers.entry(loaded).or_default().push(module));
        }
        let (mut found, mut next) = (targets.to_vec(), 0);
        let mut seen: FxHashSet<_> = targets.iter().copied().collect();
        while let Some(module) = found.get(next) {
            let more = importers.remove(module).unwrap_or_default();
            found.extend(more.into_iter().filter(|&it| seen.insert(it)));
            next += 1;
        }
        found[targets.len()..].sort_by_key(|module| module.path());
        found
    }

    fn faults(&self, entry: &'p Module) -> Vec<Fault<'p>> {
        interrupt::check();
        let mut run =
            Run { graph: self, entry, started: FxHashSet::default(), stack: Vec::new(), faults: Vec::new() };
        with_packages(self.program, entry).for_each(|module| run.load(module));
        run.faults
    }
}

impl<'p> Run<'_, 'p> {
    fn load(&mut self, module: &'p Module) {
        if !self.started.insert(module) {
            return;
        }
        for event in self.graph.script(module) {
            self.stack.push((module, event));
            match event.kind {
                Kind::Load => self.load(event.module),
                Kind::Read(bound_at) => self.require(event, bound_at, bound_at == NEVER),
                Kind::Attribute => self.require(event, NEVER, !self.started.contains(event.module)),
            }
            self.stack.pop();
        }
    }

    fn require(&mut self, event: &Event<'p>, bound_at: TextSize, is_missing: bool) {
        let early =
            self.stack.iter().position(|(module, now)| *module == event.module && now.progress < bound_at);
        if early.is_some() || is_missing {
            let cycle = self.stack[early.unwrap_or(self.stack.len())..]
                .iter()
                .map(|(module, now)| (*module, now.site));
            self.faults.push(Fault {
                entry: self.entry,
                site: event.site,
                owner: event.module,
                cycle: cycle.collect(),
            });
        }
    }
}

fn loads<'p>(events: &[Event<'p>]) -> impl Iterator<Item = &'p Module> {
    events.iter().filter(|event| event.kind == Kind::Load).map(|event| event.module)
}

fn with_packages<'p>(program: &'p Program, module: &'p Module) -> impl Iterator<Item = &'p Module> {
    script::packages(program, module).into_iter().chain([module])
}

fn changed_modules<'p>(after: &'p Program, change: &AppliedChange) -> Vec<&'p Module> {
    let paths = change.files.iter().filter_map(|file| Some(&file.after.as_ref()?.path));
    paths.filter(|path| is_run(path)).filter_map(|path| after.module(path).ok()).collect()
}

/// Where the file at `path` was before the change; `None` if it is new.
fn former_path(change: &AppliedChange, path: &FilePath) -> Option<FilePath> {
    change.to(path).map_or(Some(path.clone()), |file| Some(file.before.as_ref()?.path.clone()))
}
