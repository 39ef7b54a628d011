//! What a change does to the order in which modules load.

use rustc_hash::{FxHashMap, FxHashSet};

use super::load_reads::LoadRead;
use super::loading::order_from;
use crate::report::{Code, Refusal};
use crate::text::{AppliedChange, FilePath, TextRange};
use crate::typescript::syntax::Spanned;
use crate::typescript::{Module, Program, Space, Symbol};

/// The imports of one program, followed as they are asked for.
struct Graph<'p> {
    program: &'p Program,
    edges: FxHashMap<&'p Module, Vec<&'p Module>>,
    reads: FxHashMap<&'p Module, Vec<(TextRange, LoadRead<'p>)>>,
}

/// Refuses if, with some module loaded first, a name would be read before it is set, and was not so before.
pub(crate) fn require_no_early_read(
    before: &Program,
    after: &Program,
    change: &AppliedChange,
) -> Result<(), Refusal> {
    let (mut old, mut new) = (Graph::new(before), Graph::new(after));
    let changed = changed_modules(after, change);
    let mut watched = changed.clone();
    for &module in &changed {
        let cycle = new.cycle_of(module);
        watched.extend(cycle.into_iter().filter(|it| !changed.contains(it)));
    }
    let mut seen = FxHashSet::default();
    watched.retain(|it| seen.insert(*it));
    let former: Vec<_> = watched.iter().filter_map(|it| former_self(before, change, it)).collect();
    // Nothing that the change leaves alone imports a new file, so that is never loaded first.
    for (&entry, was) in watched.iter().filter_map(|it| Some((it, former_self(before, change, it)?))) {
        let early = new.early_reads(entry, &watched);
        if early.is_empty() {
            continue;
        }
        let known: Vec<_> = old.early_reads(was, &former).iter().map(|it| it.1.name()).collect();
        if let Some((read, symbol)) = early.into_iter().find(|it| !known.contains(&it.1.name())) {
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
    let (mut old, mut new) = (Graph::new(before), Graph::new(after));
    let (mut pending, mut seen) = (changed_modules(after, change), FxHashSet::default());
    // A file that only gains or loses a definition is judged as it was.
    let effect = |module: &Module| {
        let (program, module) =
            former_self(before, change, module).map_or((after, module), |it| (before, it));
        program.first_effect(module).map(|it| module.place(it))
    };
    while let Some(entry) = pending.pop() {
        let Some(was) = former_self(before, change, entry).filter(|_| seen.insert(entry)) else { continue };
        let (mut then, mut now) = (old.order(was), new.order(entry));
        let is_quiet_newcomer =
            |it: &Module| former_self(before, change, it).is_none() && after.first_effect(it).is_none();
        now.retain(|it| !is_quiet_newcomer(it));
        let same = then.iter().zip(&now).take_while(|(a, b)| a.path() == b.path()).count();
        for order in [&mut then, &mut now] {
            order.drain(..same);
            order.retain(|it| effect(it).is_some());
        }
        let index = then.iter().zip(&now).take_while(|(a, b)| a.path() == b.path()).count();
        let Some(disturbed) = now.get(index).or(then.get(index)) else { continue };
        // What counts is the order in the programs that use it.
        let users = after.requesters(std::slice::from_ref(entry.path()))?.into_iter().map(|it| it.module);
        let users: Vec<_> =
            users.filter(|it| new.loaded(it).contains(&entry) && !new.order(entry).contains(it)).collect();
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

pub(super) fn changed_modules<'p>(after: &'p Program, change: &AppliedChange) -> Vec<&'p Module> {
    let paths =
        change.files.iter().filter_map(|it| Some(&it.after.as_ref()?.path)).filter(|it| it.is_typescript());
    paths.filter_map(|it| after.module(it).ok()).collect()
}

pub(super) fn former_self<'p>(
    before: &'p Program,
    change: &AppliedChange,
    module: &Module,
) -> Option<&'p Module> {
    let path: &FilePath =
        change.to(module.path()).map_or(Some(module.path()), |it| Some(&it.before.as_ref()?.path))?;
    before.module(path).ok()
}

impl<'p> Graph<'p> {
    fn new(program: &'p Program) -> Self {
        Self { program, edges: FxHashMap::default(), reads: FxHashMap::default() }
    }

    fn loaded(&mut self, module: &'p Module) -> Vec<&'p Module> {
        let follow = || self.program.loaded_by(module).into_iter().map(|it| it.0).collect();
        self.edges.entry(module).or_insert_with(follow).clone()
    }

    fn order(&mut self, entry: &'p Module) -> Vec<&'p Module> {
        order_from(entry, |it| self.loaded(it))
    }

    /// The modules that it loads and that load it.
    fn cycle_of(&mut self, module: &'p Module) -> Vec<&'p Module> {
        let mut users = FxHashMap::<_, Vec<_>>::default();
        for user in self.order(module) {
            self.loaded(user).into_iter().for_each(|it| users.entry(it).or_default().push(user));
        }
        order_from(module, |it| users.remove(it).unwrap_or_default())
    }

    /// The reads by `watched` of what is not set yet, when `entry` is loaded first.
    fn early_reads(&mut self, entry: &'p Module, watched: &[&'p Module]) -> Vec<(LoadRead<'p>, Symbol<'p>)> {
        let (program, order) = (self.program, self.order(entry));
        let turns: FxHashMap<_, _> = order.iter().zip(0..).map(|(&it, turn)| (it, turn)).collect();
        let mut found = Vec::new();
        for &module in order.iter().filter(|it| watched.contains(it)) {
            let reads = self.reads.entry(module).or_insert_with(|| {
                let statements = module.ast().body.iter().map(Spanned::range);
                statements
                    .flat_map(|it| program.load_reads(module, it).into_iter().map(move |read| (it, read)))
                    .collect()
            });
            for &(statement, read) in &*reads {
                let is_early = |symbol: &Symbol<'p>| match symbol.module == module {
                    true => {
                        !symbol.flags().is_function()
                            && symbol.declarations(Space::VALUE).all(|it| it.name.start() > statement.end())
                    }
                    false => turns.get(symbol.module) > turns.get(module),
                };
                found.extend(read.symbol.filter(is_early).map(|it| (read, it)));
            }
        }
        found
    }
}
