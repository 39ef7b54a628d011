//! What one program changes and reads of shared state as it starts, in order.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use rayon::prelude::*;
use ruff_python_ast::{AnyNodeRef, Stmt};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::script::Kind;
use super::{Graph, with_packages};
use crate::analysis::interrupt;
use crate::python::imports::load_effects::{self, Target};
use crate::python::imports::paths;
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::ScopeId;
use crate::python::syntax::nodes;
use crate::python::{Module, Program};
use crate::text::{AppliedChange, FilePath, Provenance, Ranged, TextRange, TextSize, offset};

/// Some code, by where it stood before the change.
pub(super) type Origin = (FilePath, TextSize);

/// What is acted on, in a form that outlasts a move.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Shared<'p> {
    World,
    /// The variables of the process.
    Environment,
    Global(Name<'p>),
    /// A global that holds a set, so that the order of its changes does not show.
    Set(Name<'p>),
}

/// A global's name, and what tells it from its namesakes: a hash of where it was first bound before the change.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Name<'p>(&'p str, u64);

impl<'p> Name<'p> {
    fn of(variable: Variable<'p>, change: &AppliedChange) -> Self {
        let first = variable.bindings().next();
        let origin = first.and_then(|name| origin_of(change, variable.module.path(), name.start()));
        Self(variable.name(), FxBuildHasher.hash_one(origin))
    }
}

/// One run of a program.
#[derive(Default)]
pub(super) struct Trace<'p> {
    changes: BTreeMap<Shared<'p>, Vec<&'p Origin>>,
    /// With the number of changes that each read sees.
    reads: BTreeMap<(&'p Origin, Shared<'p>), usize>,
    loaded: FxHashSet<&'p Module>,
    /// The globals that another module than their own changes.
    registries: FxHashSet<Shared<'p>>,
}

/// How much of a program a run stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    Whole,
    /// Other code may load a registry that this run does not.
    Part,
}

pub(super) struct Tracer<'p> {
    graph: Graph<'p>,
    /// In order.
    accesses: FxHashMap<&'p Module, Vec<Access<'p>>>,
}

struct Access<'p> {
    /// How far the module has got by then.
    progress: TextSize,
    origin: Origin,
    shared: Shared<'p>,
    is_change: bool,
    is_outward: bool,
}

impl<'p> Trace<'p> {
    /// The first code that fares otherwise in the run `now`, and how.
    pub(super) fn difference(&self, now: &Self, extent: Extent) -> Option<(&'p Origin, &'static str)> {
        // Nobody sees the state of a module that is not loaded.
        let is_seen = |shared: &&Shared<'_>| match shared {
            _ if extent == Extent::Part && self.registries.contains(shared) => true,
            Shared::Global(name) | Shared::Set(name) => self.has_global(name.0) && now.has_global(name.0),
            Shared::World | Shared::Environment => true,
        };
        let mut changed = self.changes.keys().chain(now.changes.keys()).filter(is_seen);
        changed.find_map(|&it| difference(self.on(it), now.on(it))).or_else(|| {
            let mut reads = self.reads.iter();
            let (read, _) = reads.find(|(read, seen)| now.reads.get(read).is_some_and(|it| it != *seen))?;
            Some((read.0, "see another value"))
        })
    }

    fn on(&self, shared: Shared<'p>) -> &[&'p Origin] {
        self.changes.get(&shared).map_or(&[], Vec::as_slice)
    }

    fn has_global(&self, name: &str) -> bool {
        self.loaded.iter().any(|module| module.scopes.bound_in(ScopeId::MODULE, name).is_some())
    }

    fn record(&mut self, access: &'p Access<'p>) {
        if !access.is_change {
            let seen = self.on(access.shared).len();
            self.reads.entry((&access.origin, access.shared)).or_insert(seen);
            return;
        }
        self.registries.extend(access.is_outward.then_some(access.shared));
        let changes = self.changes.entry(access.shared).or_default();
        changes.push(&access.origin);
        if matches!(access.shared, Shared::Set(_)) {
            changes.sort();
        }
    }
}

impl<'p> Tracer<'p> {
    /// `change` is what led to `program`.
    pub(super) fn new(program: &'p Program, entries: &[&'p Module], change: &AppliedChange) -> Self {
        let (graph, enumerated) = (Graph::from(program, entries), enumerated_classes(program));
        let of_statements = |module: &'p Module| {
            let body = module.tree().body().iter();
            body.flat_map(|it| accesses(program, module, it, &enumerated, change)).collect::<Vec<_>>()
        };
        let check = interrupt::checker();
        let mut accesses: FxHashMap<_, _> =
            graph.scripts.par_iter().inspect(|_| check()).map(|(&it, _)| (it, of_statements(it))).collect();
        let changed: FxHashSet<_> = accesses.values().flatten().map(|it| it.shared).collect();
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for shared in changed {
            if let Shared::Global(name) | Shared::Set(name) = shared {
                by_name.entry(name.0).or_default().push((name, shared));
            }
        }
        for (&module, accesses) in &mut accesses {
            let reads = graph.script(module).iter().filter(|it| matches!(it.kind, Kind::Read(_)));
            let reads = reads.flat_map(|event| {
                let name = event.site.0.text(event.site.1);
                let namesakes = by_name.get(name).map_or(&[][..], Vec::as_slice);
                let own = namesakes.first().and_then(|_| {
                    let owner = ModuleRef::File(event.module.path().clone());
                    match program.follow(program.module_attribute(&owner, name)) {
                        Meaning::Variable(variable) => Some(Name::of(variable, change)),
                        _ => None,
                    }
                });
                let read = namesakes.iter().filter(move |(other, _)| own.is_none_or(|own| own == *other));
                read.map(move |&(_, shared)| (event, shared))
            });
            accesses.extend(reads.filter_map(|(event, shared)| {
                let (home, range) = event.site;
                // An import reads after it has loaded.
                let progress = event.progress + offset(1);
                Some(Access {
                    progress,
                    origin: origin_of(change, home.path(), range.start())?,
                    shared,
                    is_change: false,
                    is_outward: false,
                })
            }));
            accesses.sort_by_key(|it| it.progress);
        }
        Self { graph, accesses }
    }

    pub(super) fn trace(&'p self, entry: &'p Module) -> Trace<'p> {
        let (mut trace, program) = (Trace::default(), self.graph.program);
        // A script runs as `__main__`, so importing it runs it again.
        if entry.path().stem() != "__init__" && with_packages(program, entry).count() == 1 {
            self.run(entry, &mut trace);
        } else {
            with_packages(program, entry).for_each(|it| self.load(it, &mut trace));
        }
        trace.loaded.insert(entry);
        trace
    }

    fn load(&'p self, module: &'p Module, trace: &mut Trace<'p>) {
        if trace.loaded.insert(module) {
            self.run(module, trace);
        }
    }

    fn run(&'p self, module: &'p Module, trace: &mut Trace<'p>) {
        let mut accesses = self.accesses.get(module).into_iter().flatten().peekable();
        for event in self.graph.script(module).iter().filter(|it| it.kind == Kind::Load) {
            while let Some(access) = accesses.next_if(|it| it.progress <= event.progress) {
                trace.record(access);
            }
            self.load(event.module, trace);
        }
        accesses.for_each(|it| trace.record(it));
    }
}

/// What a top-level statement changes, and whether it reads the environment.
fn accesses<'p>(
    program: &'p Program,
    module: &'p Module,
    statement: &'p Stmt,
    enumerated: &[&str],
    change: &AppliedChange,
) -> Vec<Access<'p>> {
    let mut targets = load_effects::of_statement(program, module, statement);
    let bases = statement.as_class_def_stmt().into_iter().flat_map(|it| it.bases());
    targets.extend(bases.filter_map(|base| match program.meaning_of(module, base)? {
        Meaning::Variable(base) if enumerated.contains(&base.name()) => Some(Target::State(base)),
        _ => None,
    }));
    targets.dedup();
    let names_environment = |node: AnyNodeRef<'_>| {
        (node.is_expr_name() || node.is_identifier())
            && ["environ", "getenv", "dotenv"].iter().any(|it| module.text(node).contains(it))
    };
    let shared = |target: &Target<'p>| match *target {
        Target::World => Shared::World,
        Target::State(variable) if holds_set(variable) => Shared::Set(Name::of(variable, change)),
        Target::State(variable) => Shared::Global(Name::of(variable, change)),
    };
    let mut found: Vec<_> = targets.iter().map(|it| (shared(it), true)).collect();

    if !statement.is_function_def_stmt() && nodes::contains(statement, names_environment) {
        found.push((Shared::Environment, targets.contains(&Target::World)));
    }
    let access = |(shared, is_change)| {
        let origin = origin_within(change, module, statement.range())?;
        let is_outward = targets.iter().any(|it| matches!(it, Target::State(it) if it.module != module));
        Some(Access { progress: statement.end(), origin, shared, is_change, is_outward })
    };
    found.into_iter().filter_map(access).collect()
}

fn holds_set(variable: Variable<'_>) -> bool {
    variable.bindings().all(|binding| {
        nodes::assigned_value(&variable.module.tree().path_to(binding.range))
            .is_some_and(|it| nodes::is_bare_call(it, "set"))
    })
}

fn difference<'p>(then: &[&'p Origin], now: &[&'p Origin]) -> Option<(&'p Origin, &'static str)> {
    let first = (0..then.len().max(now.len())).find(|&index| then.get(index) != now.get(index))?;
    let count = |list: &[&Origin], origin: &Origin| list.iter().filter(|it| **it == origin).count();
    if let Some(lost) = then[first..].iter().find(|it| count(now, it) < count(then, it)) {
        return Some((lost, "no longer run"));
    }
    Some(match now[first..].iter().find(|it| count(now, it) > count(then, it)) {
        Some(added) if count(then, added) > 0 => (added, "run twice"),
        Some(added) => (added, "run, which it did not before"),
        None => (now.get(first)?, "run in another order"),
    })
}

/// The names of the classes that are asked for their subclasses. Defining one registers it.
fn enumerated_classes(program: &Program) -> Vec<&str> {
    let modules = program.modules_passing(&["__subclasses__"], |_, _| true);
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

/// A name in the statement may be rewritten, but hardly every character.
fn origin_within(change: &AppliedChange, module: &Module, statement: TextRange) -> Option<Origin> {
    let mut offsets = (statement.start().to_u32()..statement.end().to_u32()).map(TextSize::new);
    offsets.find_map(|at| origin_of(change, module.path(), at))
}

/// Where the character now at `at` stood before the change.
pub(super) fn origin_of(change: &AppliedChange, path: &FilePath, at: TextSize) -> Option<Origin> {
    let Some(file) = change.to(path) else { return Some((path.clone(), at)) };
    match file.provenance(at) {
        Provenance::Kept(was) => Some((file.before.as_ref()?.path.clone(), was)),
        Provenance::Copied(from, was) => Some((from.clone(), was)),
        Provenance::Written => None,
    }
}
