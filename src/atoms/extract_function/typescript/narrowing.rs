//! Keeps the types that tests and assignments narrow across the edge of the selection.

use super::signature::Parameter;
use super::{Extraction, Home, Role};
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{Assertion, Patch, concerned, refusal};
use crate::typescript::flow::narrowing::{self, Fact, FactKind, Path};
use crate::typescript::syntax::{Node, Spanned};

impl<'p> Extraction<'_, '_, 'p> {
    pub(super) fn keep_narrowing(
        &self,
        patch: &mut Patch<'p>,
        parameters: &[Parameter<'p>],
    ) -> Result<(), Refusal> {
        if !self.is_typed() {
            return Ok(());
        }
        let (mover, selected) = (self.mover, self.selected);
        for reference in selected.nodes.iter().flat_map(|it| narrowing::references(*it)) {
            let is_passed =
                parameters.iter().any(|it| it.is_narrowed && Some(it.symbol) == reference.symbol());
            let is_seen =
                self.home == Home::Nested && narrowing::survives_closure(reference, selected.range());
            let mut lost = mover.facts(reference);
            lost.retain(|fact| {
                // What comes later reaches the reference only by way of a loop.
                let is_repeated = |it: Node<'p>| it.is_loop() && selected.holds(it) && it.holds(fact.test);
                let comes_round = fact.test.end() > reference.start()
                    && fact.kind == FactKind::Assigned
                    && !reference.ancestors().any(is_repeated);
                let inside = fact.nodes().filter(|it| self.moves(*it) && !comes_round).count();
                inside < fact.nodes().count() && !(is_seen || is_passed && inside == 0)
            });
            let assertion = mover.restoration(reference, lost, selected.first())?;
            if let Some(Assertion::Cast(to)) = &assertion {
                // A closure needs no cast for a constant.
                if reference.is_name()
                    && self.home != Home::Nested
                    && narrowing::survives_closure(reference, selected.range())
                {
                    return Err(refusal(Code::NotApplicable, reference, "would need a cast"));
                }
                self.require_visible(&to.to_string())?;
            }
            assertion.map_or(Ok(()), |it| mover.assert(patch, reference, it, selected.first()))?;
        }
        for reference in
            concerned(selected.frame(), &selected.nodes).into_iter().filter(|it| !selected.holds(*it))
        {
            let is_result = self.results().any(|it| Some(it.symbol) == reference.symbol());
            // A value that passes through comes back with the parameter's type.
            let is_widened = is_result
                && parameters.iter().any(|it| !it.is_narrowed && Some(it.symbol) == reference.symbol())
                && reference.start() >= selected.range().end();
            let mut lost = mover.facts(reference);
            lost.retain(|fact| {
                is_widened && fact.test.end() <= selected.first().start()
                    || selected.expression().is_some_and(|it| {
                        reference.holds(it)
                            || fact.subject.holds(it)
                            || it.holds(fact.subject) && !it.holds(fact.test)
                    })
                    || fact.nodes().any(|it| self.moves(it))
                        && !(is_result && fact.alias.is_none_or(|it| self.moves(it)))
            });
            if lost.iter().any(|it| it.kind == FactKind::Assigned && self.moves(it.test)) {
                self.forget_earlier(patch, reference)?;
            }
            mover.restore(patch, reference, lost, reference)?;
        }
        Ok(())
    }

    /// What narrows a variable when the selection starts.
    pub(super) fn facts_on_entry(&self, reference: Node<'p>) -> Vec<Fact<'p>> {
        let mut facts = narrowing::facts_at(self.mover.types, reference, self.selected.first());
        facts.retain(|it| !self.selected.holds(it.test));
        self.mover.effective(reference, facts)
    }

    fn moves(&self, node: Node<'p>) -> bool {
        let stays = |it: &super::Variable<'p>| it.role == Role::Left && it.symbol.definition() == Some(node);
        self.selected.holds(node) && !self.variables.iter().any(stays)
    }

    /// The compiler no longer sees the selection assign `reference`, and would go on trusting what it knew before.
    fn forget_earlier(&self, patch: &mut Patch<'p>, reference: Node<'p>) -> Result<(), Refusal> {
        let Some(part) = self.selected.first().upward().find(|it| it.parent().holds(reference)) else {
            return Ok(());
        };
        let place = if reference.start() < part.start() { reference } else { part };
        let mut stale = narrowing::facts_at(self.mover.types, reference, place);
        stale.retain(|it| it.kind != FactKind::Present && !self.selected.holds(it.test));
        let left =
            self.variables.iter().find(|it| it.role == Role::Left && Some(it.symbol) == reference.symbol());
        let mut tests: Vec<_> = self.mover.effective(reference, stale).iter().map(|it| it.test).collect();
        tests.extend(left.and_then(|it| it.symbol.definition()).filter(|_| !self.mover.is_single(reference)));
        for test in tests {
            let value = test.binder().map_or_else(
                || test.kind().as_assignment_expression().map(|it| test.of(&it.right)),
                |it| it.value,
            );
            let is_variable = Path::of(reference).is_some_and(|it| it.is_variable());
            match value
                .filter(|it| it.bare().is_literal() && is_variable)
                .zip(self.mover.spell_declared(reference, test))
            {
                Some((value, declared)) => patch.assert(value, Assertion::Cast(declared)),
                None if test.binder().is_some() && value.is_none() => {}
                None => {
                    let problem = "is assigned by the selection, and the compiler would go on trusting what it knew before; select more or less";
                    return Err(refusal(Code::NotApplicable, reference, problem)
                        .related(test.place(), "this narrows it"));
                }
            }
        }
        Ok(())
    }
}
