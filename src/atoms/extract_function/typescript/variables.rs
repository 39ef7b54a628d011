//! Sorts the variables that the selection uses into parameters, results, and those that stay shared.

use oxc_ast::AstKind;
use oxc_semantic::SymbolId;

use super::{Home, Selected};
use crate::analysis::flow::{Exit, Jump, Region};
use crate::atoms::extract_function::relay::RETURN;
use crate::atoms::extract_function::transfer::{Traits, Transfer};
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{Mover, refusal};
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::{Space, Symbol};

pub(super) struct Variable<'p> {
    pub(super) symbol: Symbol<'p>,
    /// Its first mention in the selection.
    pub(super) first: Node<'p>,
    pub(super) role: Role,
    pub(super) is_assigned: bool,
    pub(super) may_be_unassigned: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// The host's. The new function has a variable of its own for it.
    Copied { is_input: bool, is_result: bool },
    /// The host's, and the new function sees it.
    Shared,
    /// The selection declares it, and the host declares it again from the result.
    Declared,
    /// The selection declares it, but its declaration stays in the host as it is.
    Left,
    /// The same, but its first value is assigned by the new function.
    Split,
}

struct Sorter<'a, 't, 'p> {
    mover: &'a Mover<'t, 'p>,
    selected: &'a Selected<'p>,
    region: &'a Region<'a, SymbolId>,
    home: Home<'p>,
}

/// In the order of their first mentions. Those that only the selection knows are not among them.
pub(super) fn sort<'p>(
    mover: &Mover<'_, 'p>,
    selected: &Selected<'p>,
    region: &Region<'_, SymbolId>,
    home: Home<'p>,
) -> Result<Vec<Variable<'p>>, Refusal> {
    let (sorter, module) = (Sorter { mover, selected, region, home }, selected.module());
    let (mut seen, mut variables) = (Vec::new(), Vec::new());
    for occurrence in module.scopes.occurrences_in(selected.range()) {
        let Some(symbol) = occurrence.symbol.map(|it| module.symbol(it)).filter(|it| !seen.contains(it))
        else {
            continue;
        };
        seen.push(symbol);
        let first = selected.first().to(occurrence.node);
        let is_declared = symbol.declared().declarations.iter().any(|it| selected.holds(it.name));
        let role =
            if is_declared { sorter.of_inner(symbol, first)? } else { sorter.of_outer(symbol, first)? };
        let is_assigned = symbol.assignments().any(|it| selected.holds(it));
        let may_be_unassigned = symbol.own_binder().is_some_and(|it| {
            it.value.is_none() && !it.is_parameter() && !it.node.parent().parent().is_loop()
        }) && symbol
            .own_binder()
            .and_then(|it| it.written_type())
            .is_some_and(|it| !it.admits_undefined())
            && (is_declared || region.reaching(symbol.id).may_be_unbound);
        variables.extend(role.map(|role| Variable { symbol, first, role, is_assigned, may_be_unassigned }));
    }
    Ok(variables)
}

impl Variable<'_> {
    pub(super) fn is_input(&self) -> bool {
        matches!(self.role, Role::Copied { is_input: true, .. })
    }

    pub(super) fn is_result(&self) -> bool {
        matches!(self.role, Role::Copied { is_result: true, .. } | Role::Declared)
    }
}

impl<'p> Sorter<'_, '_, 'p> {
    fn of_outer(&self, symbol: Symbol<'p>, first: Node<'p>) -> Result<Option<Role>, Refusal> {
        if self.home.sees(self.selected, symbol) {
            return Ok(Some(Role::Shared).filter(|_| symbol.flags().is_variable()));
        } else if symbol.flags().is_type_parameter() {
            return Ok(None);
        }
        let is_plain_value = symbol.declared().space() == Space::VALUE
            && symbol.declarations(Space::VALUE).count() == 1
            || symbol.flags().is_variable();
        let reason = match self.transfer(symbol) {
            _ if !is_plain_value => "is declared inside the function",
            Transfer::Shared(reason) => reason,
            Transfer::Copied { outputs, .. }
                if !outputs.is_empty() && self.selected.expression().is_some() =>
            {
                "is assigned where no result can be returned"
            }
            Transfer::Copied { outputs, .. }
                if !outputs.is_empty() && self.is_assigned_in_clean_up(symbol) =>
            {
                "is assigned after the results have been gathered"
            }
            Transfer::Copied { is_input, outputs } => {
                let exits = [Exit::Jump(Jump::Break), Exit::Jump(Jump::Continue), Exit::End];
                // A result is assigned after every way out, so each needs a value to hand back.
                let is_whole = outputs.is_empty()
                    || is_input
                    || exits.iter().all(|it| outputs.contains(it) || !self.region.has_exit(*it));
                let is_used = is_input || symbol.assignments().any(|it| self.selected.holds(it));
                if is_whole && is_used && !(outputs.contains(&RETURN) && self.region.has_exit(RETURN)) {
                    return Ok(Some(Role::Copied { is_input, is_result: !outputs.is_empty() }));
                }
                "has no value on some ways out"
            }
        };
        Err(refusal(Code::NameCapture, first, reason))
    }

    fn transfer(&self, symbol: Symbol<'p>) -> Transfer {
        let is_fixed = !symbol.is_reassigned() && !symbol.binder().is_some_and(|it| it.is_var());
        let is_parameter = symbol.binder().is_some_and(|it| it.is_parameter());
        let input = Transfer::Copied { is_input: true, outputs: Vec::new() };
        if self.mover.effects.may_be_assigned_unseen(symbol) {
            Transfer::Shared("may be assigned by a text that is run as code")
        } else if is_fixed
            && (symbol.flags().is_function()
                || self.is_initialised(symbol)
                || is_parameter && symbol.place().range.end() <= self.selected.first().start())
        {
            input
        } else if is_fixed {
            Transfer::Shared("may have no value yet")
        } else if symbol.frame() != self.selected.frame() {
            Transfer::Shared("belongs to an outer function, which may assign it")
        } else if symbol.place().range.start() > self.selected.first().start() {
            Transfer::Shared("may have no value yet")
        } else {
            Transfer::of(
                self.region,
                symbol.id,
                Traits { outlives: false, falls_back: false, has_tame_readers: false },
            )
        }
    }

    /// Whether the declaration has run by the time the selection does.
    fn is_initialised(&self, symbol: Symbol<'p>) -> bool {
        let Some(end) = symbol.definition().map(Spanned::end) else { return false };
        let hoisted = self.selected.first().ancestors().take_while(|it| *it != symbol.frame());
        let mut names =
            hoisted.filter_map(|it| it.kind().as_function().filter(|it| it.is_declaration())?.id.as_ref());
        end <= self.selected.first().start()
            && names.all(|name| {
                symbol.module.declared_by(name).is_some_and(|it| it.uses().all(|it| it.start() >= end))
            })
    }

    fn is_assigned_in_clean_up(&self, symbol: Symbol<'p>) -> bool {
        let is_clean_up = |it: Node<'p>| {
            it.parent()
                .kind()
                .as_try_statement()
                .and_then(|it| it.finalizer.as_ref())
                .is_some_and(|last| last.node_id() == it.id)
        };
        !self.selected.jumps.is_empty()
            && symbol
                .assignments()
                .any(|it| it.ancestors().any(|it| self.selected.holds(it) && is_clean_up(it)))
    }

    fn of_inner(&self, symbol: Symbol<'p>, first: Node<'p>) -> Result<Option<Role>, Refusal> {
        let (selected, frame) = (self.selected, self.selected.frame());
        let outside: Vec<_> = symbol.mentions().filter(|it| !selected.holds(*it)).collect();
        let is_hoisted = symbol.frame() == frame && symbol.binder().is_some_and(|it| it.is_var());
        let is_global = symbol.is_top_level()
            && !symbol.module.scopes.links.is_ecmascript
            && !symbol.module.scopes.links.is_commonjs;
        // A `var` in a loop keeps its value for the next turn.
        let outlives = is_hoisted
            && selected.first().ancestors().take_while(|it| *it != frame).any(Node::is_loop)
            && (self.region.reads_incoming(symbol.id) || symbol.uses().any(|it| it.frame() != frame));
        if outside.is_empty() && !outlives && !is_global {
            return Ok(None);
        }
        let refuse = |problem| {
            let refusal = refusal(
                Code::NotApplicable,
                first,
                format!("{problem}; leave its declaration out of the selection"),
            );
            Err(outside
                .iter()
                .take(1)
                .fold(refusal, |refusal, it| refusal.related(it.place(), "it is used here")))
        };
        let Some(definition) = symbol
            .definition()
            .filter(|it| selected.nodes.contains(it) || selected.nodes.contains(&it.parent()))
        else {
            return refuse("is a type or a `var` that other code uses");
        };
        let is_early = |it: &Node<'p>| {
            let is_declaration = |it: Node<'p>| {
                it.kind().as_function().is_some_and(|it| it.is_declaration()) && it.frame() == frame
            };
            it.start() < selected.first().start()
                || it.ancestors().any(|it| is_declaration(it) && !it.holds(selected.first()))
        };
        let is_type =
            symbol.occurrences().any(|it| !selected.holds(it.range) && !it.space.meets(Space::VALUE))
                || symbol.flags().is_enum();
        if is_type
            || outlives
            || outside.iter().any(|it| !it.is_name())
            || (is_hoisted || symbol.flags().is_function()) && outside.iter().any(is_early)
        {
            return refuse("is used as a type, or before its declaration");
        }
        let is_captured = symbol.uses().any(|it| selected.holds(it) && it.frame() != frame);
        let changes_later = symbol.assignments().any(|it| !selected.holds(it) || it.frame() != frame);
        let runs_code = |it: Node<'p>| {
            it.start() >= definition.end()
                && (it.callee().is_some()
                    || matches!(it.kind(), AstKind::AwaitExpression(_) | AstKind::YieldExpression(_)))
        };
        let runs_hooks =
            |it: &Node<'p>| it.start() >= definition.end() && self.mover.effects.runs_functions(*it);
        // A function that is hoisted above the selection could read it before the host has the result.
        let is_watched = outside.iter().any(is_early)
            && (selected.own_code().any(runs_code)
                || selected.nodes.iter().any(runs_hooks)
                || !selected.jumps.is_empty());
        let is_unassigned = self.region.reaching_exit(symbol.id, Exit::End).may_be_unbound;
        let binder = symbol.own_binder().filter(|it| it.node.parent().children().count() == 1);
        let is_idle =
            binder.is_some_and(|it| it.value.is_none()) && symbol.uses().all(|it| !selected.holds(it));
        let reason = if is_idle {
            return Ok(Some(Role::Left));
        } else if is_captured && changes_later {
            "is assigned again after a closure has taken it"
        } else if is_watched || !self.region.has_exit(Exit::End) {
            "may be read by a closure while the selection runs"
        } else if is_unassigned {
            "may have no value"
        } else {
            return Ok(Some(Role::Declared));
        };
        match binder {
            _ if self.home != Home::Nested => Err(refusal(Code::NameCapture, first, reason)),
            Some(binder)
                if binder.value.is_none_or(|it| it.unwrapped().is_literal() || it.is_empty_list()) =>
            {
                Ok(Some(Role::Left))
            }
            Some(_) => Ok(Some(Role::Split)),
            None => refuse(reason),
        }
    }
}
