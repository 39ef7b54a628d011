//! Which tests and assignments may narrow the type of a reference. Moving code can part the two.
//!
//! It goes by syntax and errs towards finding too many. Not here: what the narrowed type is.

use oxc_ast::AstKind;
use oxc_ast::ast::{LogicalOperator, VariableDeclarationKind};
use oxc_semantic::SymbolId;
use rustc_hash::{FxHashMap, FxHashSet};

use super::jumps;
use crate::analysis::interrupt;
use crate::typescript::Symbol;
use crate::typescript::effects::callees::{self, Verdict};
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::types::Types;

/// What the compiler tracks: a variable or `this`, then members.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Path<'p> {
    root: Option<SymbolId>,
    steps: Vec<Step<'p>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Step<'p> {
    Name(&'p str),
    /// A number, or a variable that never changes.
    Key(&'p str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Fact<'p> {
    pub(crate) kind: FactKind,
    /// The comparison, call, reference, assignment or declarator.
    pub(crate) test: Node<'p>,
    /// The reference that it looks at or assigns.
    pub(crate) subject: Node<'p>,
    /// The use of a constant that stands for the test or for its subject.
    pub(crate) alias: Option<Node<'p>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FactKind {
    /// It is neither `null` nor `undefined`, at least on some of the ways here.
    Present,
    /// It is falsy.
    Absent,
    /// It is compared with a value, or `typeof` has looked at it.
    Compared,
    /// One of its members tells which alternative of a union it is.
    Discriminated,
    /// `instanceof`, `in` or a type predicate. These narrow any type.
    Guarded,
    Assigned,
}

/// For a block and a path, how many of its first statements say nothing of that. Each of many uses would pass them again.
#[derive(Default)]
pub(crate) struct Silences<'p>(FxHashMap<(Node<'p>, Path<'p>), usize>);

pub(super) struct FactFinder<'t, 'p> {
    pub(super) types: &'t Types<'p>,
    pub(super) path: Path<'p>,
    pub(super) reference: Node<'p>,
    pub(super) facts: Vec<Fact<'p>>,
    pub(super) alias: Option<Node<'p>>,
}

impl<'p> Path<'p> {
    pub(crate) fn of(node: Node<'p>) -> Option<Self> {
        match node.kind() {
            AstKind::IdentifierReference(_) | AstKind::BindingIdentifier(_) | AstKind::ThisExpression(_) => {
                Some(Self { root: node.symbol().map(|it| it.id), steps: vec![Step::Name(node.text())] })
            }
            AstKind::ParenthesizedExpression(_)
            | AstKind::TSNonNullExpression(_)
            | AstKind::ChainExpression(_) => Self::of(node.operand()?),
            _ => {
                let access = node.access()?;
                let key = access.key.bare();
                let is_fixed =
                    key.is_literal() || key.is_name() && key.symbol().is_none_or(|it| !it.is_reassigned());
                let mut path = Self::of(access.object)?;
                path.steps.push(access.name.map(Step::Name).or(is_fixed.then(|| Step::Key(key.text())))?);
                Some(path)
            }
        }
    }

    pub(crate) fn is_variable(&self) -> bool {
        self.steps.len() == 1
    }

    /// By how many members it is longer than `prefix`.
    pub(crate) fn beyond(&self, prefix: &Self) -> Option<usize> {
        let rest = self.steps.strip_prefix(&prefix.steps[..]).filter(|_| self.root == prefix.root)?;
        Some(rest.len())
    }

    pub(crate) fn root_name(&self) -> &'p str {
        match self.steps.first() {
            Some(Step::Name(name)) => name,
            _ => "",
        }
    }
}

impl<'p> Fact<'p> {
    /// The nodes that must stay in sight of the reference.
    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node<'p>> + use<'p> {
        std::iter::once(self.test).chain(self.alias)
    }
}

/// The names, `this` and accesses in `code` that are read and can be narrowed.
pub(crate) fn references(code: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let is_reference = |it: &Node<'_>| it.is_name() || it.is_this() || it.access().is_some();
    let values = code.descendants_outside(Node::is_type).filter(is_reference);
    values.filter(|&it| (!it.is_target() || it.is_updated()) && !it.is_nullish() && Path::of(it).is_some())
}

/// `a.b` and `a.b.c` for the `a` of `a.b.c`, with the parentheses on the way.
pub(crate) fn longer_paths(reference: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let goes_on = |it: &Node<'_>| it.parent().operand() == Some(*it) && Path::of(it.parent()).is_some();
    reference.upward().take_while(goes_on).map(Node::parent)
}

/// What may narrow `reference`, nearest first.
pub(crate) fn facts<'p>(types: &Types<'p>, reference: Node<'p>) -> Vec<Fact<'p>> {
    facts_at(types, reference, reference)
}

/// What would narrow `reference` if it stood at `place`.
pub(crate) fn facts_at<'p>(types: &Types<'p>, reference: Node<'p>, place: Node<'p>) -> Vec<Fact<'p>> {
    Silences::default().facts_at(types, reference, place)
}

impl<'p> Silences<'p> {
    /// [`facts_at`] for one of many references.
    pub(crate) fn facts_at(
        &mut self,
        types: &Types<'p>,
        reference: Node<'p>,
        place: Node<'p>,
    ) -> Vec<Fact<'p>> {
        interrupt::check();
        let Some(path) = Path::of(reference) else { return Vec::new() };
        let mut search = FactFinder { types, path, reference, facts: Vec::new(), alias: None };
        place.upward().take_while(|it| *it != it.parent()).all(|it| search.climb(it, self));
        search.facts
    }
}

/// Whether a test in the expression `code` may narrow anything after it. It may if the value gets to a condition
/// or an assertion, perhaps by way of constants. This costs far less than the [`facts`] of all that follows.
pub(crate) fn may_narrow_what_follows<'p>(types: &Types<'p>, code: Node<'p>) -> bool {
    let (mut pending, mut followed) = (vec![code], FxHashSet::default());
    while let Some(value) = pending.pop() {
        for holder in value.ancestors() {
            match holder.kind() {
                AstKind::IfStatement(_)
                | AstKind::ConditionalExpression(_)
                | AstKind::LogicalExpression(_)
                | AstKind::SwitchStatement(_)
                | AstKind::SwitchCase(_)
                | AstKind::WhileStatement(_)
                | AstKind::ForStatement(_) => return true,
                AstKind::ExpressionStatement(statement) => {
                    if callees::may_give(types, holder.of(&statement.expression).bare(), Verdict::Assertion) {
                        return true;
                    }
                    break;
                }
                AstKind::VariableDeclarator(_) => {
                    let variable = holder.binder().and_then(|binder| binder.variable());
                    pending.extend(
                        variable.filter(|&alias| followed.insert(alias)).into_iter().flat_map(Symbol::uses),
                    );
                    break;
                }
                _ if holder.is_listed() || holder.is_frame() => break,
                _ => {}
            }
        }
    }
    false
}

/// Whether a closure made at `place` still sees how `reference` is narrowed.
pub(crate) fn survives_closure(reference: Node<'_>, place: impl Spanned) -> bool {
    let is_settled = |symbol: Symbol<'_>| {
        let is_done = |it: Node<'_>| {
            let mut around =
                it.ancestors().take_while(|it| !it.is_frame() && it.start() > symbol.place().range.start());
            it.frame() == symbol.frame() && around.all(|it| it.end() <= place.start())
        };
        let is_local = symbol
            .binder()
            .is_some_and(|it| it.is_parameter() || it.keyword() == Some(VariableDeclarationKind::Let));
        symbol.flags().is_const_variable()
            || is_local && !symbol.declared().is_exported() && symbol.assignments().all(is_done)
    };
    reference.is_this() || reference.symbol().is_some_and(is_settled)
}

/// Whether a test that was put into a constant still narrows `reference`.
pub(crate) fn is_constant(reference: Node<'_>) -> bool {
    reference.is_this() || reference.symbol().is_some_and(|it| it.binder().is_some() && !it.is_reassigned())
}

impl<'p> FactFinder<'_, 'p> {
    /// Notes what holds at `child` because of its parent. Answers whether what lies further out matters.
    fn climb(&mut self, child: Node<'p>, silences: &mut Silences<'p>) -> bool {
        let parent = child.parent();
        match parent.kind() {
            AstKind::IfStatement(it) if !child.is(&it.test) => {
                self.test(parent.of(&it.test), Some(child.id == it.consequent.node_id()));
            }
            AstKind::ConditionalExpression(it) if !child.is(&it.test) => {
                self.test(parent.of(&it.test), Some(child.is(&it.consequent)));
            }
            AstKind::LogicalExpression(it) if child.is(&it.right) => {
                self.test(parent.of(&it.left), Some(it.operator == LogicalOperator::And));
            }
            AstKind::SwitchStatement(it) if !child.is(&it.discriminant) => {
                self.switch(parent);
                let earlier = parent.children().skip(1).take_while(|it| *it != child);
                earlier.filter(|it| !jumps::never_ends(*it)).for_each(|it| self.assignments(it));
            }
            _ if parent.is_loop() => {
                let test = match parent.kind() {
                    AstKind::WhileStatement(it) => Some(&it.test),
                    AstKind::ForStatement(it) => it.test.as_ref(),
                    _ => None,
                };
                test.filter(|it| it.end() <= child.start())
                    .into_iter()
                    .for_each(|it| self.test(parent.of(it), Some(true)));
                self.assignments(parent);
            }
            _ if parent.is_frame() && !child.is_listed() => {
                let is_made_here = parent.is_expression() && !self.declares(parent);
                return is_made_here
                    && (parent.called().is_some() || survives_closure(self.reference, parent));
            }
            AstKind::IfStatement(_) | AstKind::VariableDeclarator(_) => {}
            AstKind::AssignmentExpression(_) => {}
            _ => {
                if parent.callee().is_some() && parent.callee() != Some(child)
                    || parent.access().is_some_and(|it| it.key == child)
                {
                    parent.operand().into_iter().for_each(|it| self.optional_links(it, parent, parent));
                }
                // No test above a `let` or a `const` can be about it, unless in a function that is above it as a whole.
                let scoped = self
                    .reference
                    .symbol()
                    .filter(|symbol| symbol.flags().is_block_scoped() && symbol.flags().is_variable());
                let declared = scoped.map(|symbol| symbol.place().range.start());
                let born = declared.filter(|&start| start <= child.start()).unwrap_or_default();
                let earlier: Vec<_> = parent.children().take_while(|sibling| *sibling != child).collect();
                let (silent, known) =
                    (silences.0.entry((parent, self.path.clone())).or_default(), self.facts.len());
                let unheard = earlier.iter().skip(*silent).rev().filter(|sibling| sibling.end() >= born);
                let goes_on = unheard.copied().all(|sibling| self.passed(sibling));
                if goes_on && self.facts.len() == known {
                    *silent = earlier.len().max(*silent);
                }
                return goes_on;
            }
        }
        true
    }

    fn declares(&self, frame: Node<'p>) -> bool {
        self.reference.symbol().map_or(self.reference.this_frame() == frame, |it| it.frame() == frame)
    }

    /// Notes what holds after `code`. Answers whether what came before it still matters.
    fn passed(&mut self, code: Node<'p>) -> bool {
        let part = |it: &oxc_ast::ast::Statement<'_>| code.to(it.node_id());
        match code.kind() {
            AstKind::IfStatement(it) => {
                let (yes, no, known) =
                    (part(&it.consequent), it.alternate.as_ref().map(part), self.facts.len());
                let leaves = |it: Node<'p>| {
                    let last = it.statements().pop().unwrap_or(it).kind().as_expression_statement();
                    jumps::never_ends(it)
                        || last
                            .is_some_and(|last| callees::never_returns(self.types, it.of(&last.expression)))
                };
                let (ends_yes, ends_no) = (!leaves(yes), !no.is_some_and(leaves));
                for branch in [Some(yes).filter(|_| ends_yes), no.filter(|_| ends_no)].into_iter().flatten() {
                    self.passed(branch);
                }
                if ends_yes != ends_no || self.facts.len() > known {
                    self.test(code.of(&it.test), (ends_yes != ends_no).then_some(ends_yes));
                }
                self.assignments(code.of(&it.test));
            }
            AstKind::BlockStatement(_) | AstKind::SwitchCase(_) => {
                return code.statements().into_iter().rev().all(|it| self.passed(it));
            }
            AstKind::TryStatement(_) | AstKind::CatchClause(_) | AstKind::LabeledStatement(_) => {
                code.children().filter(|it| !jumps::never_ends(*it)).for_each(|it| _ = self.passed(it));
            }
            AstKind::SwitchStatement(_) => {
                let known = self.facts.len();
                code.children().skip(1).for_each(|it| _ = self.passed(it));
                let throws = code.own_code().any(|it| matches!(it.kind(), AstKind::ThrowStatement(_)));
                if self.facts.len() > known || throws || jumps::leaving(code).next().is_some() {
                    self.switch(code);
                }
            }
            AstKind::WhileStatement(it) => {
                self.test(code.of(&it.test), Some(false));
                self.assignments(code);
            }
            AstKind::ExpressionStatement(it) => {
                let expression = code.of(&it.expression).bare();
                self.assertion(expression);
                self.assignments(code);
                let target =
                    expression.kind().as_assignment_expression().filter(|it| it.operator.is_assign());
                let target = target.and_then(|it| Path::of(code.to(it.left.node_id())));
                return target.is_none_or(|it| self.path.beyond(&it).is_none());
            }
            _ => self.assignments(code),
        }
        true
    }

    fn assignments(&mut self, code: Node<'p>) {
        if !code.text().contains(self.path.root_name()) {
            return;
        }
        for node in code.own_code() {
            let subject = match node.binder() {
                Some(binder) => {
                    let evolves = binder.value.map(Node::bare).is_none_or(Node::is_nullish);
                    let is_boolean =
                        binder.value.is_some_and(|it| matches!(it.bare().kind(), AstKind::BooleanLiteral(_)));
                    let narrows = if binder.written_type().is_some() {
                        binder.value.is_some()
                    } else {
                        evolves || is_boolean
                    };
                    Some(binder.pattern).filter(|_| narrows && !node.parent().parent().is_loop())
                }
                None => Some(node).filter(|it| (it.is_name() || it.access().is_some()) && it.is_target()),
            };
            if let Some(subject) = subject.filter(|it| Path::of(*it).as_ref() == Some(&self.path)) {
                self.note(FactKind::Assigned, subject.wrapped().parent(), subject);
            }
        }
    }

    pub(super) fn note(&mut self, kind: FactKind, test: Node<'p>, subject: Node<'p>) {
        let fact = Fact { kind, test, subject, alias: self.alias };
        if !self.facts.contains(&fact) && subject != self.reference {
            self.facts.push(fact);
        }
    }
}
