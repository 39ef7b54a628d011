//! Where the names after a step come from, and what has become of each definition.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Rebinding;
use crate::guard::Step;
use crate::guard::python::Revision;
use crate::guard::python::meanings;
use crate::guard::scope::is_or_is_twin;
use crate::python::imports::paths;
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::{Occurrence, ScopeId};
use crate::python::{Module, Program};
use crate::text::{FilePath, Ranged, TextRange, TextSize, is_word_char};

pub(super) struct Lineage<'p> {
    before: &'p Program,
    after: &'p Program,
    /// By the path before the step.
    changed: FxHashMap<&'p FilePath, Revision<'p>>,
    rebindings: &'p [Rebinding],
    carried: FxHashSet<Variable<'p>>,
    deliberate: Vec<(&'p FilePath, TextRange)>,
    renames: bool,
    moves_files: bool,
}

/// Where a word stood before the step.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Origin<'p> {
    pub(super) module: &'p Module,
    pub(super) at: TextSize,
}

impl<'p> Origin<'p> {
    pub(super) fn occurrence(self) -> Option<&'p Occurrence> {
        self.module.scopes.occurrence_at(self.at)
    }

    fn variable(self) -> Option<Variable<'p>> {
        Variable::at(self.module, TextRange::empty(self.at))
    }
}

impl<'p> Lineage<'p> {
    pub(super) fn new(step: &Step<'p>, changed: &[Revision<'p>], rebindings: &'p [Rebinding]) -> Self {
        let (mut carried, mut deliberate) = (FxHashSet::default(), Vec::new());
        for rebinding in rebindings {
            match rebinding {
                Rebinding::Carried { file, at } => {
                    carried.extend(
                        step.before
                            .module(file)
                            .ok()
                            .and_then(|module| Origin { module, at: *at }.variable()),
                    );
                }
                Rebinding::Deliberate { file, range } => deliberate.push((file, *range)),
                Rebinding::TopLevel { .. } => {}
            }
        }
        Self {
            before: step.before,
            after: step.after,
            changed: changed.iter().filter_map(|it| Some((it.former?.path(), *it))).collect(),
            rebindings,
            carried,
            deliberate,
            renames: step.allowed().renames_to.is_some(),
            moves_files: changed.iter().any(|it| it.former.is_some_and(|old| old.path() != it.module.path())),
        }
    }

    /// `None` if the step wrote the word, or meant to change its meaning.
    pub(super) fn origin(&self, file: &Revision<'p>, word: TextRange) -> Option<Origin<'p>> {
        let (module, at) = file.stood_at(|path| self.before.module(path).ok(), word.start())?;
        let rest = module.source.text().get(at.to_usize()..)?.strip_prefix(file.module.text(word));
        let is_same = self.renames || rest.is_some_and(|it| !it.starts_with(is_word_char));
        (is_same && !self.is_deliberate(module, at)).then_some(Origin { module, at })
    }

    pub(super) fn is_deliberate(&self, module: &Module, at: TextSize) -> bool {
        self.deliberate.iter().any(|(file, range)| range.contains(at) && *file == module.path())
    }

    pub(super) fn is_carried(&self, variable: Variable<'p>) -> bool {
        self.carried.contains(&variable)
    }

    /// Whether the step edits the line of an occurrence in `module`, a file from before the step.
    pub(super) fn touches(&self, module: &Module, occurrence: &Occurrence) -> bool {
        let replaced = self.changed.get(module.path()).and_then(|it| it.edits).map(|it| &it.replaced);
        let line = module.source.full_lines(occurrence.range);
        replaced.into_iter().flatten().any(|(old, _)| old.start() < line.end() && line.start() <= old.end())
    }

    /// The changed files as they were.
    pub(super) fn former_modules(&self) -> impl Iterator<Item = &'p Module> {
        self.changed.values().filter_map(|it| it.former)
    }

    /// Whether `new` is what has become of `old`.
    pub(super) fn continues(&self, file: &Revision<'p>, old: &Meaning<'p>, new: &Meaning<'p>) -> bool {
        match (old, new) {
            // A module that several folders provide has no members that could be told apart.
            (Meaning::Unknown(name), other) | (other, Meaning::Unknown(name))
                if !name.contains('.') && *other != Meaning::Unbound =>
            {
                true
            }
            (Meaning::Variable(old), _) => {
                let heir = self.heir(*old);
                heir.is_some_and(|it| are_twins(&meanings::of_variable(self.after, it), new))
                    || matches!(new, Meaning::Variable(new) if self.is_replica(file, *old, *new, heir.is_some()))
            }
            (Meaning::Module(old), Meaning::Module(new)) => self.continues_module(old, new),
            _ => match (foreign_name(old), foreign_name(new)) {
                (Some(old), Some(new)) => self.continues_foreign(&old, &new),
                _ => old == new,
            },
        }
    }

    /// The variable that the atom declares in place of `old`; else the one that has a binding of it in the
    /// old place; else the global of its name.
    pub(super) fn heir(&self, old: Variable<'p>) -> Option<Variable<'p>> {
        let global = |path: &FilePath, name: &str| {
            let module = self.after.module(path).ok()?;
            Some(Variable { module, id: module.scopes.bound_in(ScopeId::MODULE, name)? })
        };
        let is_global = old.scope() == ScopeId::MODULE;
        for rebinding in self.rebindings.iter().filter(|_| is_global) {
            if let Rebinding::TopLevel { file, name, new_file, new_name } = rebinding
                && (file, name.as_str()) == (old.module.path(), old.name())
            {
                return global(new_file, new_name)
                    .or_else(|| global(&FilePath::new(new_file.trim_end_matches('i')), new_name));
            }
        }
        let Some(file) = self.changed.get(old.module.path()) else {
            return Some(Variable { module: self.after.module(old.module.path()).ok()?, id: old.id });
        };
        let in_place = old.bindings().find_map(|binding| {
            let at = file.edits?.follow(binding.start()).unwrap_or_else(TextRange::start);
            let now = file.module.scopes.occurrence_at(at).filter(|it| it.role.binds())?;
            let is_same =
                self.origin(file, now.range) == Some(Origin { module: old.module, at: binding.start() });
            is_same.then_some(Variable { module: file.module, id: now.symbol })
        });
        in_place.or_else(|| global(file.module.path(), old.name()).filter(|_| is_global))
    }

    /// Whether `new` has all the bindings of `old`: as copies, or in new or carried code.
    fn is_replica(&self, file: &Revision<'p>, old: Variable<'p>, new: Variable<'p>, has_heir: bool) -> bool {
        let home = self.changed.values().chain([file]).find(|it| it.module == new.module);
        let Some(home) = home else { return false };
        let origins = || new.bindings().map(|it| self.origin(home, it.range).and_then(Origin::variable));
        let copied = origins().filter(|it| *it == Some(old)).count();
        let written = origins().filter(|it| it.is_none_or(|it| it != old && self.is_carried(it))).count();
        // With no binding copied, only a look-alike of a variable that has left no heir can stand for it.
        let is_alike = (self.renames || old.name() == new.name())
            && (old.scope_kind() == new.scope_kind() || !meanings::is_definition(old));
        copied + written >= old.bindings().count() && (copied > 0 || !has_heir && is_alike)
    }

    fn continues_module(&self, old: &ModuleRef, new: &ModuleRef) -> bool {
        match (old, new) {
            (_, ModuleRef::OneOf(candidates))
                if candidates.iter().any(|it| self.continues_module(old, it)) =>
            {
                true
            }
            (ModuleRef::File(path), _) => {
                paths::is_file(new, self.changed.get(path).map_or(path, |it| it.module.path()))
            }
            (ModuleRef::Unknown(old), ModuleRef::Unknown(new)) => self.continues_foreign(old, new),
            (ModuleRef::Standard(_) | ModuleRef::Unknown(_), _) => old == new,
            // Folders have no identity that a move or a new `__init__` would keep.
            (ModuleRef::Namespace(_) | ModuleRef::OneOf(_), _) => true,
        }
    }

    /// For what cannot be read, such as a compiled module: it may be named by another way now.
    fn continues_foreign(&self, old: &str, new: &str) -> bool {
        let [old_last, new_last] = [old, new].map(|it| it.rsplit('.').next().unwrap_or(it));
        let is_renamed = |it: &Rebinding| matches!(it, Rebinding::TopLevel { name, new_name, .. } if name == old_last && new_name == new_last);
        old == new
            || old_last == new_last && (self.moves_files || old.starts_with('.') || new.starts_with('.'))
            || self.rebindings.iter().any(is_renamed)
    }
}

/// A stub's global and that of its module are one.
fn are_twins(one: &Meaning<'_>, other: &Meaning<'_>) -> bool {
    let (Meaning::Variable(one), Meaning::Variable(other)) = (one, other) else { return one == other };
    one == other
        || [one, other].iter().all(|it| it.scope() == ScopeId::MODULE)
            && one.name() == other.name()
            && is_or_is_twin(one.module.path(), other.module.path())
}

fn foreign_name(meaning: &Meaning<'_>) -> Option<String> {
    match meaning {
        Meaning::Standard { module, name } => Some(format!("{module}.{name}")),
        Meaning::Unknown(name) | Meaning::Module(ModuleRef::Unknown(name) | ModuleRef::Standard(name)) => {
            Some(name.clone())
        }
        _ => None,
    }
}
