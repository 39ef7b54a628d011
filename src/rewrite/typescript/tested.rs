//! Tests that the compiler rejects, because it can tell how they come out.

use oxc_ast::AstKind;

use super::{Mover, refusal};
use crate::report::{Code, Refusal};
use crate::text::TextRange;
use crate::typescript::flow::narrowing::{self, FactKind};
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::types::{Type, Verdict};

impl<'p> Mover<'_, 'p> {
    /// Whether the compiler would reject `value` at `slot`, where it accepts what stands there now.
    pub(crate) fn trips_the_compiler(&self, value: Node<'p>, slot: Node<'p>) -> bool {
        let is_needless_test =
            || guarded_by(slot).is_some() && self.always_exists(value) && !self.always_exists(slot);
        self.is_checked(slot.module)
            && (cannot_vary(value, slot) || is_needless_test() || self.cuts_off_narrowing(value, slot))
    }

    /// The compiler accepts a test of a function that always exists only if the branch goes on to use it, under the
    /// same name. `part` is to leave the code at `first`, and a new name is to stand for it.
    pub(crate) fn require_tested_function_used(
        &self,
        first: Node<'p>,
        part: TextRange,
        stays_in_branch: impl Fn(Node<'p>) -> bool,
    ) -> Result<(), Refusal> {
        let around = first.upward().take_while(|outer| !outer.is_frame() && self.is_checked(outer.module));
        let tests = around.filter_map(|it| match it.kind() {
            AstKind::IfStatement(_) | AstKind::ConditionalExpression(_) => it.operand(),
            AstKind::LogicalExpression(own) if own.operator.is_and() => it.operand(),
            _ => None,
        });
        for tested in tests.flat_map(operands).filter(|it| narrowing::Path::of(*it).is_some()) {
            let Some(branch) = guarded_by(tested).filter(|it| !part.contains_range(it.range())) else {
                continue;
            };
            let is_use = |it: &Node<'p>| it.start() >= tested.end() && it.is_same_code(tested);
            let uses: Vec<_> = branch.descendants().filter(is_use).collect();
            let is_lost = |it: &Node<'p>| {
                it.range().contains_range(part) || part.contains_range(it.range()) && !stays_in_branch(branch)
            };
            let is_moved = |it: &Node<'p>| part.contains_range(it.range());
            let is_parted =
                tested.range().contains_range(part) || is_moved(&tested) && !uses.iter().any(is_moved);
            if !uses.is_empty() && (is_parted || uses.iter().all(is_lost)) && self.always_exists(tested) {
                let problem = "always exists by its type, so the compiler rejects its test unless the branch uses it; select both";
                return Err(refusal(Code::NotApplicable, tested, problem));
            }
        }
        Ok(())
    }

    /// Refuses to put `reference` at `place` if the compiler knows so much about it there that a test of it, or a
    /// use behind such a test, would be an error.
    pub(crate) fn require_testable_at(&self, reference: Node<'p>, place: Node<'p>) -> Result<(), Refusal> {
        let (types, parent) = (self.types, reference.grouped().parent());
        if reference.module != place.module || !self.is_checked(place.module) {
            return Ok(());
        }
        let (own, there) = (types.of_node(reference), types.of_reference_before(reference, place));
        let others: Vec<_> = match parent.kind() {
            _ if own == there => Vec::new(),
            AstKind::BinaryExpression(it) if it.operator.is_equality() => {
                parent.children().filter(|child| !child.holds(reference)).collect()
            }
            AstKind::SwitchStatement(it) => {
                it.cases.iter().filter_map(|case| Some(parent.of(case.test.as_ref()?))).collect()
            }
            _ if reference.grouped().accessed().is_some() || reference.called().is_some() => vec![reference],
            _ => Vec::new(),
        };
        let excludes = |other: &Node<'p>| {
            !other.bare().is_nullish() && !self.may_overlap(there, types.non_nullish(types.of_node(*other)))
        };
        let is_assigned = || {
            narrowing::facts(types, reference)
                .iter()
                .any(|fact| fact.kind == FactKind::Assigned && fact.test.binder().is_none())
        };
        if others.iter().any(excludes) && !is_assigned() {
            let problem = "has a narrower type at its new place, where the compiler would reject this use; keep the code where it is";
            return Err(refusal(Code::NotApplicable, reference, problem)
                .related(place.place(), "it would stand here"));
        }
        Ok(())
    }

    /// Nothing is narrowed in the code that a `true` or a `false` makes unreachable.
    fn cuts_off_narrowing(&self, value: Node<'p>, slot: Node<'p>) -> bool {
        let is_link = |it: &Node<'p>| {
            matches!(
                it.kind(),
                AstKind::LogicalExpression(_)
                    | AstKind::ParenthesizedExpression(_)
                    | AstKind::UnaryExpression(_)
            )
        };
        let test = slot.ancestors().take_while(is_link).last().unwrap_or(slot);
        let decided = guarded_by(test).unwrap_or(test);
        let is_narrowed =
            |it: Node<'p>| it.start() >= slot.end() && !self.effective(it, self.facts(it)).is_empty();
        matches!(value.bare().kind(), AstKind::BooleanLiteral(_))
            && narrowing::references(decided).any(is_narrowed)
    }

    fn may_overlap(&self, one: Type, other: Type) -> bool {
        let types = self.types;
        let meets = |a: Type, b: Type| types.assignable(a, b).max(types.assignable(b, a)) != Verdict::No;
        let [ours, theirs] = [one, other].map(|it| types.alternatives(types.upper_bound(it)));
        theirs.is_empty() || ours.iter().any(|a| theirs.iter().any(|b| meets(*a, *b)))
    }

    /// Whether its type is that of a function or a promise, and of nothing else.
    fn always_exists(&self, value: Node<'p>) -> bool {
        let types = self.types;
        let options = types.alternatives(types.upper_bound(types.of_node(value)));
        let exists = |it: &Type| types.is_callable(*it) || types.is_standard(*it, &["Promise"]);
        !options.is_empty() && options.iter().all(exists)
    }
}

/// The operands of a chain of logical operators.
fn operands(test: Node<'_>) -> Vec<Node<'_>> {
    match test.bare().kind() {
        AstKind::LogicalExpression(_) => test.bare().children().flat_map(operands).collect(),
        _ => vec![test.bare()],
    }
}

/// The `if`, `?:` or `&&` whose outcome the truth of `operand` decides.
fn guarded_by(operand: Node<'_>) -> Option<Node<'_>> {
    let is_link = |it: &Node<'_>| {
        matches!(it.kind(), AstKind::LogicalExpression(_) | AstKind::ParenthesizedExpression(_))
    };
    let test = operand.ancestors().take_while(is_link).last().unwrap_or(operand);
    let is_branching =
        matches!(test.parent().kind(), AstKind::IfStatement(_) | AstKind::ConditionalExpression(_));
    let is_conjunct = operand
        .grouped()
        .parent()
        .kind()
        .as_logical_expression()
        .is_some_and(|logical| logical.operator.is_and());
    if is_branching && test.parent().operand() == Some(test) {
        Some(test.parent())
    } else {
        (is_conjunct && operand.grouped().end() < test.bare().end()).then_some(test)
    }
}

/// Whether the compiler would reject `value` at `slot` for its syntax: as a condition that cannot vary, or as a
/// literal that is compared with another.
fn cannot_vary(value: Node<'_>, slot: Node<'_>) -> bool {
    let (inner, whole) = (value.unwrapped(), slot.wrapped());
    let is_object = matches!(
        inner.kind(),
        AstKind::ObjectExpression(_) | AstKind::ArrayExpression(_) | AstKind::RegExpLiteral(_)
    ) || inner.is_function()
        || matches!(inner.kind(), AstKind::Class(_) | AstKind::JSXElement(_));
    let is_fixed = is_object || inner.is_literal() && !matches!(inner.text(), "true" | "false" | "0" | "1");
    let is_computed = matches!(
        inner.kind(),
        AstKind::BinaryExpression(_) | AstKind::UnaryExpression(_) | AstKind::TemplateLiteral(_)
    );
    let is_widened = value.bare() != inner;
    match whole.parent().kind() {
        AstKind::LogicalExpression(it) if it.operator.is_coalesce() => {
            whole.is(&it.left) && (is_object || is_computed || inner.is_literal())
        }
        AstKind::LogicalExpression(it) => whole.is(&it.left) && is_fixed,
        AstKind::ConditionalExpression(it) => whole.is(&it.test) && is_fixed,
        AstKind::UnaryExpression(it) => it.operator.is_not() && is_fixed,
        AstKind::IfStatement(_)
        | AstKind::WhileStatement(_)
        | AstKind::DoWhileStatement(_)
        | AstKind::ForStatement(_) => is_fixed,
        AstKind::BinaryExpression(it) if it.operator.is_equality() => {
            is_object
                || inner.is_literal()
                    && !is_widened
                    && whole.parent().children().all(|child| child == whole || child.bare().is_literal())
        }
        AstKind::SwitchStatement(_) => inner.is_literal() && !is_widened,
        _ => inner.is_nullish() && !is_widened && (whole.accessed().is_some() || whole.called().is_some()),
    }
}
