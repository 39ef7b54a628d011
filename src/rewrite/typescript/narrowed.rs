//! Keeps the type of a reference that is parted from the tests that narrow it.

use oxc_ast::AstKind;

use super::typing::{Breadth, Narrowed};
use super::{Assertion, Mover, Patch, refusal};
use crate::report::{Code, Refusal};
use crate::typescript::flow::narrowing::{self, Fact, FactKind, Path};
use crate::typescript::syntax::{Binder, Node};

impl<'p> Mover<'_, 'p> {
    /// Those of `facts` that may change the type of `reference`.
    pub(crate) fn effective(&self, reference: Node<'p>, mut facts: Vec<Fact<'p>>) -> Vec<Fact<'p>> {
        if facts.is_empty() || !self.is_checked(reference.module) {
            return Vec::new();
        }
        let breadth = self.breadth(reference);
        facts.retain(|fact| match (breadth, fact.kind) {
            // Narrowing `any` matters only where a callback gets the types of its parameters from it.
            (Breadth::Any, _) => fact.kind == FactKind::Guarded && gives_types_to_callback(reference),
            (_, FactKind::Guarded) => true,
            // A comparison narrows `string` to a literal, which only a place that wants one relies on.
            (Breadth::Single, FactKind::Compared) => self.expects_literal(reference),
            (Breadth::Single, _) | (Breadth::Nullable, FactKind::Discriminated) => false,
            (Breadth::Unknown, FactKind::Discriminated) => fact.subject.last_name() != Some("length"),
            _ => true,
        });
        facts
    }

    /// Refuses an expression whose type rests on a test outside it, or on which the type of other code rests.
    pub(crate) fn require_no_narrowing(&self, value: Node<'p>) -> Result<(), Refusal> {
        let facts = |reference: Node<'p>| self.effective(reference, self.facts(reference));
        let is_tested = |other: Node<'p>| {
            !value.holds(other)
                && facts(other).iter().any(|fact| fact.test.holds(value) || value.holds(fact.test))
        };
        match narrowing::references(value)
            .find(|&reference| facts(reference).iter().any(|fact| !value.holds(fact.test)))
        {
            Some(narrowed) => Err(refusal(
                Code::NotApplicable,
                narrowed,
                "has its type here only after a test; select less",
            )),
            None if concerned(value.frame(), &[value]).into_iter().any(is_tested) => Err(refusal(
                Code::NotApplicable,
                value,
                "tells the compiler the type of something, which a name would not",
            )),
            None => Ok(()),
        }
    }

    /// Whether the type of `value` makes no difference to the code around it.
    pub(crate) fn is_indifferent(&self, value: Node<'p>) -> bool {
        is_indifferent(value) || self.takes_anything(value)
    }

    /// Asserts the type that `reference` loses with the `lost` facts.
    pub(crate) fn restore(
        &self,
        patch: &mut Patch<'p>,
        reference: Node<'p>,
        lost: Vec<Fact<'p>>,
        at: Node<'p>,
    ) -> Result<(), Refusal> {
        self.restoration(reference, lost, at)?.map_or(Ok(()), |it| self.assert(patch, reference, it, at))
    }

    /// No test narrows the members of a cast, so those need assertions of their own.
    pub(crate) fn assert(
        &self,
        patch: &mut Patch<'p>,
        reference: Node<'p>,
        assertion: Assertion,
        at: Node<'p>,
    ) -> Result<(), Refusal> {
        let is_cast = matches!(assertion, Assertion::Cast(_));
        patch.assert(reference, assertion);
        let longer = narrowing::longer_paths(reference).filter(|_| is_cast);
        for member in longer.filter(|it| it.access().is_some() && !it.is_target()) {
            self.restoration(member, self.facts(member), at)?
                .into_iter()
                .for_each(|it| patch.assert(member, it));
        }
        Ok(())
    }

    /// What to write around `reference` if the `lost` facts no longer reach it. The type is spelled for `at`.
    pub(crate) fn restoration(
        &self,
        reference: Node<'p>,
        lost: Vec<Fact<'p>>,
        at: Node<'p>,
    ) -> Result<Option<Assertion>, Refusal> {
        let lost = self.effective(reference, lost);
        let Some(cause) = lost.iter().find(|fact| !is_negative(fact)) else { return Ok(None) };
        if !self.is_checked(at.module) || self.is_indifferent(reference) || is_tested_again(reference, &lost)
        {
            return Ok(None);
        }
        let is_presence = |it: &Fact<'p>| match it.kind {
            FactKind::Present | FactKind::Absent => true,
            FactKind::Guarded => false,
            _ => self.breadth(reference) == Breadth::Nullable,
        };
        let assertion = match self.narrowed(reference) {
            Narrowed::Same => return Ok(None),
            Narrowed::NonNull => Some(Assertion::NonNull),
            Narrowed::Unknown if lost.iter().all(is_presence) => Some(Assertion::NonNull),
            Narrowed::Other => self.spell_type_of(reference, at).map(Assertion::Cast),
            Narrowed::Unknown => None,
        };
        let is_tag = matches!(
            reference.parent().kind(),
            AstKind::JSXOpeningElement(_) | AstKind::JSXMemberExpression(_)
        );
        match assertion {
            Some(Assertion::NonNull) if copes_with_absence(reference) => Ok(None),
            Some(Assertion::NonNull) if at.module.is_javascript() && !is_tag => {
                let by_name = || Some(format!("NonNullable<typeof {}>", reference.dotted_path()?).into());
                let ty = self.spell_type_of(reference, at).or_else(by_name).unwrap_or("any".into());
                Ok(Some(Assertion::Cast(ty)))
            }
            Some(assertion) if !is_tag => Ok(Some(assertion)),
            _ => {
                let problem = "would lose the narrower type that it has here; put it into a constant with an annotation first";
                Err(refusal(Code::NotApplicable, reference, problem)
                    .related(cause.test.place(), "this narrows it"))
            }
        }
    }
}

/// The references in `scope` that tests or assignments in `code` may narrow.
pub(crate) fn concerned<'p>(scope: Node<'p>, code: &[Node<'p>]) -> Vec<Node<'p>> {
    let names = |code: Node<'p>| {
        code.descendants().filter(|inner| inner.is_name() || inner.is_this() || inner.symbol().is_some())
    };
    let mut found: Vec<_> = code.iter().flat_map(|it| names(*it)).collect();
    // A constant may stand for a test, or for a member that tells alternatives apart.
    let mut done = 0;
    while let Some(name) = found.get(done) {
        let is_alias = |it: &Binder<'p>| it.value.is_none_or(|it| !it.bare().is_function());
        for next in name
            .symbol()
            .and_then(|symbol| symbol.binder())
            .filter(is_alias)
            .into_iter()
            .flat_map(|it| names(it.node))
        {
            if found.iter().all(|it| it.text() != next.text() || it.symbol() != next.symbol()) {
                found.push(next);
            }
        }
        done += 1;
    }
    let is_concerned = |it: &Node<'p>| {
        Path::of(*it).is_some_and(|path| found.iter().any(|it| it.text() == path.root_name()))
    };
    narrowing::references(scope).filter(is_concerned).collect()
}

/// Whether the code around `value` takes any type, and hands none of it on.
fn is_indifferent(value: Node<'_>) -> bool {
    let (value, parent) = (value.grouped(), value.grouped().parent());
    match parent.kind() {
        AstKind::UnaryExpression(it) => !it.operator.is_arithmetic() && !it.operator.is_bitwise(),
        AstKind::BinaryExpression(it) => it.operator.is_equality(),
        AstKind::TemplateLiteral(_) => parent.parent().callee().is_none(),
        AstKind::TSAsExpression(_) => parent.is_cast_to_top(),
        AstKind::ConditionalExpression(it) if value.is(&it.test) => true,
        AstKind::LogicalExpression(_) | AstKind::ChainExpression(_) | AstKind::ConditionalExpression(_) => {
            is_indifferent(parent)
        }
        AstKind::IfStatement(_) | AstKind::WhileStatement(_) | AstKind::DoWhileStatement(_) => true,
        AstKind::ForStatement(_) | AstKind::ExpressionStatement(_) | AstKind::ThrowStatement(_) => true,
        _ => false,
    }
}

/// Code seldom relies on a value being absent, or being the constant that was just assigned.
fn is_negative(fact: &Fact<'_>) -> bool {
    let is_blank = |it: Node<'_>| it.is_nullish() || matches!(it.kind(), AstKind::BooleanLiteral(_));
    fact.kind == FactKind::Absent
        || fact.kind == FactKind::Assigned
            && fact.test.children().last().map(Node::bare).is_some_and(is_blank)
}

/// `a` in another test of `a.kind`.
fn is_tested_again(reference: Node<'_>, lost: &[Fact<'_>]) -> bool {
    let member = reference.grouped().parent();
    let is_same = |it: &Fact<'_>| it.kind == FactKind::Discriminated && it.subject.is_same_code(member);
    lost.iter().all(is_same) && is_indifferent(member)
}

fn copes_with_absence(reference: Node<'_>) -> bool {
    let (whole, parent) = (reference.grouped(), reference.grouped().parent());
    match parent.kind() {
        AstKind::CallExpression(it) => it.optional && whole.is(&it.callee),
        AstKind::LogicalExpression(it) => !it.operator.is_and() && whole.is(&it.left),
        AstKind::TSNonNullExpression(_) | AstKind::TSAsExpression(_) => true,
        _ => whole.accessed().is_some_and(|access| access.is_optional),
    }
}

/// A callback that is passed to a method of `any` has no types for its parameters.
fn gives_types_to_callback(reference: Node<'_>) -> bool {
    let chain = reference
        .upward()
        .take_while(|outer| outer.grouped().accessed().is_some() || outer.called().is_some());
    let mut callbacks =
        chain.filter_map(Node::called).flat_map(Node::arguments).filter_map(|it| it.bare().callable());
    callbacks.any(|it| it.binders().iter().any(|parameter| parameter.written_type().is_none()))
}
