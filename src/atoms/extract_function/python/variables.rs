//! Sorts the variables that the selection uses into parameters, results, its own, and shared ones.

use std::cmp::Reverse;

use ruff_python_ast::AnyNodeRef;
use rustc_hash::FxHashSet;

use super::globals::Global;

use super::selected::Selected;
use super::survey::Survey;
use crate::analysis::flow::{Event, Exit, Region};
use crate::atoms::extract_function::transfer::{Traits, Transfer};
use crate::python::effects::lifetimes;
use crate::python::scopes::{Occurrence, Role, ScopeId, ScopeKind, Scopes, SymbolId};
use crate::python::syntax::nodes;
use crate::python::types::Types;
use crate::python::{Module, flow};
use crate::text::{Ranged, TextRange};

pub(super) struct Variables<'p> {
    /// From the innermost scope outwards, then in the order of their declarations. Globals are here only if the selection is module-level code, or
    /// assigns them.
    pub(super) all: Vec<Used<'p>>,
}

pub(super) struct Used<'p> {
    pub(super) symbol: SymbolId,
    pub(super) name: &'p str,
    /// Its first use in the selection, if it has one.
    pub(super) at: TextRange,
    pub(super) owner: ScopeId,
    pub(super) transfer: Transfer,
    /// Where the selection's own code first binds or deletes it.
    pub(super) change: Option<TextRange>,
}

struct Sorter<'a, 'p> {
    types: &'a Types<'p>,
    module: &'p Module,
    scopes: &'p Scopes,
    selected: &'a Selected<'p>,
    survey: &'a Survey<'p>,
    region: &'a Region<'a, SymbolId>,
}

impl<'p> Variables<'p> {
    pub(super) fn of(
        types: &Types<'p>,
        selected: &Selected<'p>,
        survey: &Survey<'p>,
        region: &Region<'_, SymbolId>,
    ) -> Self {
        let module = selected.module;
        let sorter = Sorter { types, module, scopes: &module.scopes, selected, survey, region };
        // `locals()` sees all that the function mentions.
        let seen = if survey.reflection.is_some() {
            module.scopes.scope(selected.frame).range
        } else {
            selected.range
        };
        let (mut all, mut sorted) = (Vec::new(), FxHashSet::default());
        let is_inside =
            |it: &&Occurrence| module.scopes.ancestors(it.scope).any(|scope| scope == selected.frame);
        let queried = survey.queried.iter().filter_map(|(symbol, _)| module.scopes.bindings(*symbol).next());
        for occurrence in module.scopes.occurrences_in(seen).iter().filter(is_inside).chain(queried) {
            if sorted.insert(occurrence.symbol) {
                all.extend(sorter.sort(occurrence));
            }
        }
        all.sort_by_key(|it| {
            (Reverse(it.owner), module.scopes.bindings(it.symbol).next().map(Ranged::start))
        });
        // Some results returned and others declared `global` would be harder to read than either.
        if selected.frame == ScopeId::MODULE && all.iter().any(|it| it.is_shared() && it.change.is_some()) {
            let results = all.iter_mut().filter(|it| it.is_result() && it.owner == ScopeId::MODULE);
            results.for_each(|it| it.transfer = Transfer::Shared("is a global"));
        }
        Self { all }
    }

    /// In the order in which the selection assigns them.
    pub(super) fn results(&self) -> impl Iterator<Item = &Used<'p>> {
        let mut results: Vec<_> = self.all.iter().filter(|it| it.is_result()).collect();
        results.sort_by_key(|it| it.change.map(TextRange::start));
        results.into_iter()
    }

    /// Those that the selection assigns and keeps to itself.
    pub(super) fn made_local(&self) -> impl Iterator<Item = &Used<'p>> {
        self.all.iter().filter(|it| it.change.is_some() && !it.is_shared() && !it.is_result())
    }
}

impl Used<'_> {
    pub(super) fn is_shared(&self) -> bool {
        matches!(self.transfer, Transfer::Shared(_))
    }

    pub(super) fn is_input(&self) -> bool {
        matches!(self.transfer, Transfer::Copied { is_input: true, .. })
    }

    pub(super) fn is_result(&self) -> bool {
        matches!(&self.transfer, Transfer::Copied { outputs, .. } if !outputs.is_empty())
    }

    pub(super) fn is_result_at(&self, exit: Exit) -> bool {
        matches!(&self.transfer, Transfer::Copied { outputs, .. } if outputs.contains(&exit))
    }
}

impl<'p> Sorter<'_, 'p> {
    /// `None` if the variable needs no thought: it is private to a closure, or a global that is only read.
    fn sort(&self, first: &Occurrence) -> Option<Used<'p>> {
        let (symbol, owner) = (first.symbol, self.scopes.symbol(first.symbol).scope);
        if !self.scopes.ancestors(self.selected.scope).any(|it| it == owner)
            || self.scopes.scope(owner).kind == ScopeKind::TypeParameters
        {
            return None;
        }
        let change = self.selected.uses_of(symbol).find(|it| self.is_own_change(it)).map(Ranged::range);
        let transfer = match (flow::frame(self.scopes, owner) == self.selected.frame, owner, change) {
            (false, ScopeId::MODULE, None) => return None,
            (true, ScopeId::MODULE, None) if !self.global(symbol).is_plain() => return None,
            (false, _, Some(_)) => Transfer::Shared("is assigned in an outer scope"),
            (false, _, None) => self.outer_transfer(symbol, owner, first.range),
            (true, ..) => self.own_transfer(symbol, change.is_some()),
        };
        Some(Used { symbol, name: self.module.text(first), at: first.range, owner, transfer, change })
    }

    fn own_transfer(&self, symbol: SymbolId, is_changed: bool) -> Transfer {
        if let Some(reason) = self.why_pinned(symbol) {
            return Transfer::Shared(reason);
        }
        let kind = self.scopes.scope(self.scopes.symbol(symbol).scope).kind;
        let outlives = match kind {
            _ if !is_changed => false,
            ScopeKind::Class => true,
            ScopeKind::Module if self.global(symbol).may_be_imported() => true,
            _ => self.selected.uses_of(symbol).any(|it| lifetimes::keeps_alive(self.types, self.module, it)),
        };
        let falls_back = matches!(kind, ScopeKind::Module | ScopeKind::Class);
        let traits = Traits { outlives, falls_back, has_tame_readers: self.has_tame_readers(symbol) };
        let transfer = Transfer::of(self.region, symbol, traits);
        let Transfer::Copied { is_input, outputs } = &transfer else { return transfer };
        let is_cleaned_up =
            |it: &Occurrence| self.survey.clean_ups.iter().any(|block| block.contains_range(it.range));
        if !is_input && !is_changed && self.selected.uses_of(symbol).next().is_some() {
            Transfer::Shared("has no value yet")
        } else if outputs.is_empty() {
            transfer
        } else if self.selected.expression().is_some() || self.survey.yields_asynchronously {
            Transfer::Shared("is assigned where no result can be returned")
        } else if !self.survey.jumps.is_empty()
            && self.selected.uses_of(symbol).any(|it| it.role.binds() && is_cleaned_up(it))
        {
            Transfer::Shared("is assigned after the results have been gathered")
        } else {
            transfer
        }
    }

    /// What ties a variable to its scope, whatever the flow.
    fn why_pinned(&self, symbol: SymbolId) -> Option<&'static str> {
        let has = |wanted: fn(Role) -> bool| self.selected.uses_of(symbol).any(|it| wanted(it.role));
        let earlier = self.region.reaching(symbol).writes;
        let mut bindings = earlier.iter().filter_map(|it| self.scopes.occurrence_at(it.start()));
        let deletes = has(|role| role == Role::Delete) && !earlier.is_empty();
        if deletes
            || has(Role::binds) && bindings.any(|it| lifetimes::keeps_alive(self.types, self.module, it))
        {
            return Some("would keep its old value alive");
        }
        let is_global = self.scopes.symbol(symbol).scope == ScopeId::MODULE;
        (is_global
            && (self.region.contains(Event::Capture(symbol)) || self.global(symbol).must_stay_global()))
        .then_some("is a global")
    }

    /// A variable of an outer function can be passed if it has a value and keeps it for long enough.
    fn outer_transfer(&self, symbol: SymbolId, owner: ScopeId, at: TextRange) -> Transfer {
        let home = flow::frame(self.scopes, owner);
        let is_foreign_write = |it: &Occurrence| {
            (it.role.binds() || it.role == Role::Delete) && flow::frame(self.scopes, it.scope) != home
        };
        if self.scopes.occurrences_of(symbol).any(is_foreign_write)
            || self.selected.uses_of(symbol).any(|it| it.role == Role::Nonlocal)
        {
            return Transfer::Shared("is assigned by a closure");
        }
        let flow = flow::of(self.types, self.module, owner);
        let capture = flow.region(at);
        let lingers = self.survey.suspends() || self.region.contains(Event::Capture(symbol));
        // A function may run in another thread while the outer one goes on.
        let is_function = |scope| self.scopes.scope(scope).kind == ScopeKind::Function;
        let may_race =
            is_function(self.selected.frame) && is_function(owner) && !capture.is_written_right_after(symbol);
        if (lingers || may_race) && capture.is_changed_later(symbol) {
            Transfer::Shared("is assigned again after a closure has taken it")
        } else if capture.reaching(symbol).may_be_unbound
            && !capture.is_written_right_after(symbol)
            && !self.region.needs_at_once(symbol)
        {
            Transfer::Shared("may have no value")
        } else {
            Transfer::Copied { is_input: true, outputs: Vec::new() }
        }
    }

    fn global(&self, symbol: SymbolId) -> Global<'_, 'p> {
        Global { program: self.types.program, selected: self.selected, symbol }
    }

    fn has_tame_readers(&self, symbol: SymbolId) -> bool {
        let frame = self.selected.frame;
        let readers = self.scopes.occurrences_of(symbol).filter(|it| !self.selected.holds(it));
        readers.map(|it| flow::frame(self.scopes, it.scope)).filter(|&it| it != frame).all(|reader| {
            let AnyNodeRef::StmtFunctionDef(function) = flow::node_of(self.module, reader) else {
                return false;
            };
            let Some(name) = self.scopes.occurrence_at(function.name.start()) else { return false };
            let is_called_elsewhere = |it: &Occurrence| {
                it.scope == frame
                    && !self.selected.holds(it)
                    && matches!(
                        self.module.tree().path_to(it.range)[..],
                        [.., AnyNodeRef::ExprCall(_), _] | [.., AnyNodeRef::StmtFunctionDef(_)]
                    )
            };
            function.decorator_list.is_empty()
                && !function.is_async
                && !nodes::is_generator(function)
                && self.scopes.occurrences_of(name.symbol).all(is_called_elsewhere)
        })
    }

    fn is_own_change(&self, occurrence: &Occurrence) -> bool {
        let mut scopes = self.scopes.ancestors(occurrence.scope).take_while(|&it| it != self.selected.scope);
        (occurrence.role.binds() || occurrence.role == Role::Delete)
            && scopes.all(|it| self.scopes.scope(it).kind.is_comprehension())
    }
}
