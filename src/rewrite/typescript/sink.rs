//! Whether a value may be evaluated where it is used, and not where it is now.

use super::{Mover, refusal};
use crate::analysis::evaluation::Failure;
use crate::report::{Code, Refusal};
use crate::typescript::Symbol;
use crate::typescript::effects::{self, Footprint, GuardKind, Hazard, LeadUp, State};
use crate::typescript::flow::jumps;
use crate::typescript::syntax::{Node, Spanned};

const ADVICE: &str = "keep the variable";

pub(crate) struct Use<'p> {
    /// The expression that the value would replace.
    pub(crate) node: Node<'p>,
    /// From where the value is evaluated now.
    pub(crate) lead: LeadUp<'p>,
}

impl<'p> Mover<'_, 'p> {
    /// Refuses unless each of `uses` gets the same value with the same effects.
    pub(crate) fn sink(&self, value: Node<'p>, uses: &[Use<'p>]) -> Result<(), Refusal> {
        let mut footprint = self.effects.of(value);
        self.check_copies(value, &footprint, uses)?;
        for each in uses {
            // Once the value has been had, it cannot fail again.
            if self.check_way(value, &footprint, each)? {
                footprint.failure = Failure::Never;
            }
        }
        Ok(())
    }

    /// Checks the way to one use, and answers whether that use is sure to be reached.
    pub(super) fn check_way(
        &self,
        value: Node<'p>,
        footprint: &Footprint<'p>,
        to: &Use<'p>,
    ) -> Result<bool, Refusal> {
        let refuse = |code, problem: &str, other: Node<'p>, label| {
            refusal(code, value, format!("{problem}; {ADVICE}"))
                .related(other.place(), label)
                .unless_accepted()
        };
        let is_protected = jumps::is_protected(value);
        let may_be_skipped = effects::watched(footprint, is_protected).may_be_skipped();
        let skipped = "may throw or has an effect, and would no longer be sure to run";
        for guard in &to.lead.guards {
            match guard.kind {
                GuardKind::Protected if footprint.failure != Failure::Never => {
                    refuse(
                        Code::ControlFlow,
                        "may throw, and would be moved into a `try`",
                        guard.node,
                        "this block",
                    )?;
                }
                GuardKind::Protected => {}
                _ if !may_be_skipped => {
                    refuse(Code::EvaluationOrder, skipped, to.node, "this may not be reached")?;
                }
                GuardKind::Deferred if let Some(state) = self.changes_later(value, footprint) => {
                    let problem = format!("depends on {}, which may change", effects::described(&state));
                    refuse(Code::EvaluationOrder, &problem, to.node, "this runs later")?;
                }
                _ => {}
            }
        }
        let mut is_sure = to.lead.guards.is_empty();
        for &earlier in to.lead.earlier.iter().filter(|_| !footprint.is_constant()) {
            let crossed = self.effects.of_earlier(earlier);
            let problem = match self.effects.hazard(footprint, &crossed, is_protected) {
                Some(Hazard::Shared(state)) => format!(
                    "would change places with code that may also touch {}",
                    effects::described(&state)
                ),
                Some(Hazard::Failure) => {
                    "would change places with other code, and one of the two may throw".to_owned()
                }
                None if crossed.jumps && !may_be_skipped => skipped.to_owned(),
                None => {
                    is_sure &= !crossed.jumps;
                    continue;
                }
            };
            refuse(Code::EvaluationOrder, &problem, earlier.node(), "this would run first")?;
        }
        Ok(is_sure)
    }

    fn check_copies(
        &self,
        value: Node<'p>,
        footprint: &Footprint<'p>,
        uses: &[Use<'p>],
    ) -> Result<(), Refusal> {
        let Some(again) = uses.get(1).or(uses.iter().find(|usage| usage.lead.repeats())) else {
            return Ok(());
        };
        let is_harmless = |it: &Use<'p>| {
            if value.unwrapped().is_function() {
                self.effects.only_calls(it.node)
            } else {
                self.effects.only_inspects(it.node)
            }
        };
        let keeps_position = value.unwrapped().is_stateless_pattern()
            && uses.iter().all(|it| {
                it.node.grouped().accessed().is_some()
                    || it
                        .node
                        .grouped()
                        .passed()
                        .is_some_and(|it| it.0.callee().map(Node::bare).and_then(Node::access).is_some())
            });
        let (problem, at) = if !footprint.writes().is_empty() {
            ("would not run exactly once", again)
        } else if let Some(holder) =
            uses.iter().find(|usage| !keeps_position && self.effects.is_fresh(value) && !is_harmless(usage))
        {
            ("may make a new object each time, where all uses now share one", holder)
        } else {
            return Ok(());
        };
        refusal(Code::RepeatedEffect, value, format!("{problem}; {ADVICE}"))
            .related(at.node.place(), "it would be evaluated here")
            .unless_accepted()
    }

    /// Something that `value` reads and that may be different at a later time.
    fn changes_later(&self, value: Node<'p>, footprint: &Footprint<'p>) -> Option<State<'p>> {
        let is_settled = |variable: Symbol<'p>| {
            let shares_loop = |it: Node<'p>| {
                it.ancestors().any(|outer| {
                    outer.is_loop()
                        && outer.holds(value)
                        && !outer.range().contains_range(variable.place().range)
                })
            };
            let is_done = |it: Node<'p>| {
                it.frame() == variable.frame()
                    && it.frame() == value.frame()
                    && it.end() <= value.start()
                    && !shares_loop(it)
            };
            let is_hoisted = variable.binder().is_some_and(|binder| binder.is_var());
            variable
                .assignments()
                .chain(
                    self.effects
                        .list_changes(variable)
                        .filter(|_| footprint.reads().contains(&State::ContentsOf(variable))),
                )
                .all(is_done)
                && !self.effects.may_be_assigned_unseen(variable)
                && !(is_hoisted && value.ancestors().any(Node::is_loop))
        };
        let mut rest = footprint.clone();
        rest.retain(|it| !matches!(it, State::Variable(_)));
        let variable =
            footprint.reads().iter().find(|it| matches!(it, State::Variable(it) if !is_settled(*it)));
        variable.cloned().or_else(|| self.effects.changeable(&rest))
    }
}
