//! Which of the project's modules load which. Each module's imports are followed once, however much is asked.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::interrupt;
use crate::typescript::frameworks::decorators;
use crate::typescript::{Module, Program};

pub(super) struct LoadGraph<'p> {
    pub(super) program: &'p Program,
    edges: FxHashMap<&'p Module, Rc<[&'p Module]>>,
    acts: FxHashMap<&'p Module, bool>,
}

impl<'p> LoadGraph<'p> {
    pub(super) fn new(program: &'p Program) -> Self {
        Self { program, edges: FxHashMap::default(), acts: FxHashMap::default() }
    }

    pub(super) fn loaded(&mut self, module: &'p Module) -> Rc<[&'p Module]> {
        self.edges.entry(module).or_insert_with(|| self.program.loaded_by(module).into()).clone()
    }

    /// The modules that run when `entries` are loaded, in the order in which they do.
    pub(super) fn order(&mut self, entries: &[&'p Module]) -> Vec<&'p Module> {
        depth_first(entries, |module| self.loaded(module))
    }

    /// Those of `modules`, which load no others, that load one that `is_sought`, or are one.
    pub(super) fn leading_to(
        &mut self,
        modules: &[&'p Module],
        mut is_sought: impl FnMut(&'p Module) -> bool,
    ) -> FxHashSet<&'p Module> {
        let sought: Vec<_> = modules.iter().copied().filter(|module| is_sought(module)).collect();
        let mut importers = self.importers(modules);
        depth_first(&sought, |module| importers.remove(module).unwrap_or_default().into())
            .into_iter()
            .collect()
    }

    /// For all that `entries` load, a number that only the modules of one cycle share. This is Kosaraju's algorithm.
    pub(super) fn cycles(&mut self, entries: &[&'p Module]) -> FxHashMap<&'p Module, usize> {
        let order = self.order(entries);
        let (mut importers, mut cycles) = (self.importers(&order), FxHashMap::default());
        for (number, &root) in order.iter().rev().enumerate() {
            // A module that has its number has given up its importers, so the search ends there.
            for member in depth_first(&[root], |module| importers.remove(module).unwrap_or_default().into()) {
                cycles.entry(member).or_insert(number);
            }
        }
        cycles
    }

    /// Whether something would be missed if the module's request of this index were not loaded.
    pub(super) fn has_effects_on_import(&mut self, module: &'p Module, request: usize) -> bool {
        let requested = self.program.requested(module, &module.scopes.links.requests[request]);
        requested.is_some_and(|exporter| self.acts_on_load(exporter.module))
    }

    /// Whether loading the module does more than define things. What a library does is not known.
    pub(super) fn acts_on_load(&mut self, module: &'p Module) -> bool {
        if module.path().is_in_project() && !self.acts.contains_key(module) {
            let (program, order) = (self.program, self.order(&[module]));
            let mut known = std::mem::take(&mut self.acts);
            let acts = |loaded| {
                known.get(loaded).copied().unwrap_or_else(|| {
                    program.first_effect(loaded).is_some()
                        || decorators::registration(program, loaded).is_some()
                })
            };
            let acting = self.leading_to(&order, acts);
            known.extend(order.into_iter().map(|loaded| (loaded, acting.contains(loaded))));
            self.acts = known;
        }
        self.acts.get(module) == Some(&true)
    }

    fn importers(&mut self, modules: &[&'p Module]) -> FxHashMap<&'p Module, Vec<&'p Module>> {
        let mut importers = FxHashMap::<_, Vec<_>>::default();
        for &importer in modules {
            self.loaded(importer)
                .iter()
                .for_each(|&loaded| importers.entry(loaded).or_default().push(importer));
        }
        importers
    }
}

/// Each module after those that it leads to.
fn depth_first<'p>(
    entries: &[&'p Module],
    mut next: impl FnMut(&'p Module) -> Rc<[&'p Module]>,
) -> Vec<&'p Module> {
    interrupt::check();
    let (mut order, mut seen) = (Vec::new(), FxHashSet::default());
    let mut stack = vec![(None, Rc::<[_]>::from(entries), 0)];
    while let Some((module, targets, done)) = stack.last_mut() {
        match targets[*done..].iter().copied().inspect(|_| *done += 1).find(|&target| seen.insert(target)) {
            Some(target) => stack.push((Some(target), next(target), 0)),
            None => {
                order.extend(*module);
                stack.pop();
            }
        }
    }
    order
}
