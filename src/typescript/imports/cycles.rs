//! What a change does to the order in which modules load.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::graph::LoadGraph;
use super::load_reads::LoadRead;
use crate::report::{Code, Refusal};
use crate::text::{AppliedChange, FilePath, TextRange};
use crate::typescript::syntax::Spanned;
use crate::typescript::{Module, Program, Space, Symbol};

/// The reads that a module makes as it loads, and that some order of loading may make too early.
type RiskyReads<'p> = FxHashMap<&'p Module, Vec<(LoadRead<'p>, Symbol<'p>)>>;

/// Pairs the modules after a change with those before it.
pub(super) struct Revisions<'p> {
    before: &'p Program,
    pub(super) changed: Vec<&'p Module>,
    /// Of the changed files. A new one has none.
    former_paths: FxHashMap<&'p FilePath, Option<&'p FilePath>>,
}

/// Refuses if, with some module loaded first, a name would be read before it is set, and was not so before.
pub(crate) fn require_no_early_read(
    before: &Program,
    after: &Program,
    change: &AppliedChange,
) -> Result<(), Refusal> {
    let revisions = Revisions::new(before, after, change);
    let (mut old, mut new) = (LoadGraph::new(before), LoadGraph::new(after));
    let cycles = new.cycles(&revisions.changed);
    let touched: FxHashSet<_> = revisions.changed.iter().filter_map(|module| cycles.get(module)).collect();
    let mut watched: Vec<_> =
        cycles.iter().filter(|(_, cycle)| touched.contains(cycle)).map(|(&module, _)| module).collect();
    // A changed file explains a fault best.
    watched.sort_by_key(|module| (!revisions.former_paths.contains_key(module.path()), module.path()));
    let risky = risky_reads(&mut new, &watched);
    // Nothing that the change leaves alone imports a new file, so that is never loaded first.
    let (entries, former): (Vec<_>, Vec<_>) =
        watched.iter().filter_map(|&module| Some((module, revisions.former(module)?))).unzip();
    let mut formerly_risky = None;
    for (&entry, &was) in entries.iter().zip(&former).filter(|_| !risky.is_empty()) {
        let early = early_reads(&mut new, entry, &risky);
        if early.is_empty() {
            continue;
        }
        let formerly_risky = formerly_risky.get_or_insert_with(|| risky_reads(&mut old, &former));
        // From another file, such a read may only give `undefined`. In the same file, it throws.
        let kind = |(read, symbol): &(LoadRead<'_>, Symbol<'_>)| {
            (symbol.name().to_owned(), read.module == symbol.module)
        };
        let known: FxHashSet<_> = early_reads(&mut old, was, formerly_risky).iter().map(kind).collect();
        if let Some((read, symbol)) = early.into_iter().find(|read| !known.contains(&kind(read))) {
            let message = format!(
                "`{}` would be read before {} has set it, when {} is loaded; move what it needs too, or choose another file",
                symbol.name(),
                symbol.module.path(),
                entry.path()
            );
            return Err(Refusal::new(Code::ImportCycle, message)
                .at(read.module.place(read.name.range))
                .related(symbol.place(), "it is set here"));
        }
    }
    Ok(())
}

/// Refuses if a module that does something as it loads would be loaded in another order, anew or no more.
pub(crate) fn require_same_effects(
    before: &Program,
    after: &Program,
    change: &AppliedChange,
) -> Result<(), Refusal> {
    let revisions = Revisions::new(before, after, change);
    let (mut old, mut new) = (LoadGraph::new(before), LoadGraph::new(after));
    let effects = RefCell::new(FxHashMap::default());
    // A file that only gains or loses a definition is judged as it was.
    let effect = |module: &Module| {
        let find = || {
            let (program, module) =
                revisions.former(module).map_or((after, module), |former| (before, former));
            program.first_effect(module).map(|statement| module.place(statement))
        };
        effects.borrow_mut().entry(std::ptr::from_ref(module)).or_insert_with(find).clone()
    };
    // The order of loading is worked out only for the files that load something that acts.
    let former: Vec<_> = revisions.changed.iter().filter_map(|module| revisions.former(module)).collect();
    let (all_then, all_now) = (old.order(&former), new.order(&revisions.changed));
    let acted = old.leading_to(&all_then, |module| effect(module).is_some());
    let acts = new.leading_to(&all_now, |module| effect(module).is_some());
    let (mut pending, mut seen) = (revisions.changed.clone(), FxHashSet::default());
    pending.retain(|module| {
        acts.contains(module) || revisions.former(module).is_some_and(|was| acted.contains(was))
    });
    while let Some(entry) = pending.pop() {
        let Some(was) = revisions.former(entry).filter(|_| seen.insert(entry)) else { continue };
        let (mut then, mut now) = (old.order(&[was]), new.order(&[entry]));
        let loaded: FxHashSet<_> = now.iter().copied().collect();
        now.retain(|module| !revisions.is_new(module) || effect(module).is_some());
        let same = then.iter().zip(&now).take_while(|(a, b)| a.path() == b.path()).count();
        for order in [&mut then, &mut now] {
            order.drain(..same);
            order.retain(|it| effect(it).is_some());
        }
        let index = then.iter().zip(&now).take_while(|(a, b)| a.path() == b.path()).count();
        let Some(disturbed) = now.get(index).or(then.get(index)) else { continue };
        // What counts is the order in the programs that use it.
        let users = after
            .requesters(std::slice::from_ref(entry.path()))?
            .into_iter()
            .map(|requester| requester.module);
        let users: Vec<_> =
            users.filter(|user| new.loaded(user).contains(&entry) && !loaded.contains(user)).collect();
        if users.is_empty() {
            let message = format!(
                "{} does something as it loads, and for {} that would happen at another time, or not as often; choose another file",
                disturbed.path(),
                entry.path()
            );
            return Err(Refusal::new(Code::EvaluationOrder, message)
                .at(effect(disturbed).unwrap_or_else(|| disturbed.place(TextRange::default()))));
        }
        pending.extend(users);
    }
    Ok(())
}

impl<'p> Revisions<'p> {
    pub(super) fn new(before: &'p Program, after: &'p Program, change: &'p AppliedChange) -> Self {
        let paths = change
            .files
            .iter()
            .filter_map(|file| Some((&file.after.as_ref()?.path, file.before.as_ref().map(|was| &was.path))));
        let code = paths.clone().map(|(path, _)| path).filter(|path| path.is_typescript());
        Self {
            before,
            changed: code.filter_map(|path| after.module(path).ok()).collect(),
            former_paths: paths.collect(),
        }
    }

    pub(super) fn former(&self, module: &Module) -> Option<&'p Module> {
        self.before.module(self.former_paths.get(module.path()).copied().unwrap_or(Some(module.path()))?).ok()
    }

    fn is_new(&self, module: &Module) -> bool {
        self.former_paths.get(module.path()) == Some(&None)
    }
}

fn risky_reads<'p>(graph: &mut LoadGraph<'p>, modules: &[&'p Module]) -> RiskyReads<'p> {
    let (cycles, mut risky) = (graph.cycles(modules), RiskyReads::default());
    for &module in modules {
        let loaded = graph.loaded(module);
        for statement in module.ast().body.iter().map(Spanned::range) {
            let is_risky = |symbol: &Symbol<'p>| match symbol.module == module {
                true => {
                    !symbol.flags().is_function()
                        && symbol
                            .declarations(Space::VALUE)
                            .all(|declaration| declaration.name.start() > statement.end())
                }
                // What it imports from outside its own cycle has run before it, whatever is loaded first.
                false => cycles.get(symbol.module) == cycles.get(module) || !loaded.contains(&symbol.module),
            };
            for read in graph.program.load_reads(module, statement) {
                if let Some(symbol) = read.symbol.filter(is_risky) {
                    risky.entry(module).or_default().push((read, symbol));
                }
            }
        }
    }
    risky
}

/// Those of the `risky` reads that come before their name is set, when `entry` is loaded first.
fn early_reads<'p>(
    graph: &mut LoadGraph<'p>,
    entry: &'p Module,
    risky: &RiskyReads<'p>,
) -> Vec<(LoadRead<'p>, Symbol<'p>)> {
    let order = graph.order(&[entry]);
    let turns: FxHashMap<_, _> = order.iter().copied().zip(0..).collect();
    let mut found = Vec::new();
    for (module, turn) in order.iter().zip(0..) {
        let reads = risky.get(module).into_iter().flatten();
        found.extend(reads.filter(|(_, symbol)| turns.get(symbol.module) >= Some(&turn)));
    }
    found
}
