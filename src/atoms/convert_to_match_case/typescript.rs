//! Turns a chain of `if`s that compare one value into a `switch`.

use oxc_ast::AstKind;
use oxc_ast::ast::BinaryOperator;

use crate::analysis::flow::Jump;
use crate::atoms::Offer;
use crate::atoms::typescript::{Context, Cursor, require_intact};
use crate::plan::ConvertToMatchCase;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{Lines, Mover, Patch, Room, extent, refusal, room};
use crate::text::{Snippet, TextRange};
use crate::typescript::Module;
use crate::typescript::effects::callees::{self, Verdict};
use crate::typescript::effects::typed;
use crate::typescript::flow::jumps;
use crate::typescript::syntax::{Node, Spanned, names};

/// The tests of a chain, up to the first that is not a comparison of its subject.
struct Chain<'p> {
    /// The statements that it is made of: one, or several that each leave.
    statements: Vec<Node<'p>>,
    subject: Node<'p>,
    branches: Vec<Branch<'p>>,
    otherwise: Option<Node<'p>>,
}

struct Branch<'p> {
    comparisons: Vec<Node<'p>>,
    body: Node<'p>,
}

pub(in crate::atoms) fn apply(cx: &mut Context<'_>, step: &ConvertToMatchCase) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    let range = cx.selected(module, super::selection(step))?;
    require_intact(module, range)?;
    let (chain, mover, mut patch) =
        (Chain::within(module, range)?, Mover::new(&cx.types), Patch::new(module));
    chain.require_strict(&mover)?;
    chain.require_repeatable(&mover)?;
    chain.require_same_narrowing(&mover)?;
    chain.label_breaks(&mut patch);
    chain.write(&mover, &mut patch);
    patch.write(&mut cx.draft.change);
    Ok(())
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let is_if = |it: &Node<'_>| matches!(it.kind(), AstKind::IfStatement(_));
    let innermost = Node::around(cursor.module, cursor.range)
        .upward()
        .take_while(|it| is_if(it) || !it.is_listed())
        .find(is_if);
    let head = innermost.and_then(|it| it.upward().take_while(is_if).last());
    let chain = head.and_then(|it| Chain::within(cursor.module, it.range().cover(cursor.range)).ok());
    let chain = chain.filter(|it| it.branches.iter().map(|it| it.comparisons.len()).sum::<usize>() > 1);
    chain.map(|it| super::offer(cursor, it.range(), "switch")).into_iter().collect()
}

impl<'p> Chain<'p> {
    fn within(module: &'p Module, range: TextRange) -> Result<Self, Refusal> {
        let is_if =
            |it: &Node<'p>| matches!(it.kind(), AstKind::IfStatement(_)) && range.contains(it.start());
        let invalid = |message: &str| Refusal::new(Code::InvalidSelection, message).at(module.place(range));
        let first = Node::around(module, range)
            .descendants()
            .find(is_if)
            .ok_or_else(|| invalid("these lines hold no `if`"))?;
        let following =
            first.parent().statements().into_iter().filter(|it| it.start() > first.start()).take_while(is_if);
        let statements: Vec<_> = std::iter::once(first).chain(following).collect();
        let mut links = Vec::new();
        for (index, &statement) in statements.iter().enumerate() {
            let next = |it: &Node<'p>| {
                it.children().nth(2).filter(|it| matches!(it.kind(), AstKind::IfStatement(_)))
            };
            links.extend(std::iter::successors(Some(statement), next));
            let leaves = |it: &Node<'p>| it.children().nth(1).is_some_and(jumps::never_ends);
            let is_open =
                links.last().is_some_and(|it| it.children().count() == 2) && links.iter().all(leaves);
            if index + 1 < statements.len() && !is_open {
                return Err(invalid(
                    "more than one of these `if`s may run, and a `switch` takes one branch; select one chain",
                ));
            }
        }
        let sides = comparisons(first.operand().unwrap_or(first))
            .and_then(|it| it.first().copied())
            .into_iter()
            .flat_map(Node::children);
        let branches_of = |subject: Node<'p>| {
            let branch = |link: &Node<'p>| {
                let comparisons = comparisons(link.operand()?)
                    .filter(|all| all.iter().all(|it| other_side(*it, subject).is_some()))?;
                Some(Branch { comparisons, body: link.children().nth(1)? })
            };
            (subject.bare(), links.iter().map_while(branch).collect::<Vec<_>>())
        };
        let candidates: Vec<_> = sides.filter(|it| !it.bare().is_literal()).map(branches_of).collect();
        let best = candidates.into_iter().rev().max_by_key(|it| it.1.len()).filter(|it| !it.1.is_empty());
        let (subject, branches) = best.ok_or_else(|| {
            refusal(
                Code::NotApplicable,
                first.operand().unwrap_or(first),
                "does not compare one value with `===`, as a `switch` does",
            )
        })?;
        let last = links[branches.len() - 1];
        let statements = statements.into_iter().filter(|it| it.start() <= last.start()).collect();
        Ok(Self { statements, subject, branches, otherwise: last.children().nth(2) })
    }

    fn range(&self) -> TextRange {
        self.statements.iter().map(|it| extent(*it)).reduce(TextRange::cover).unwrap_or_default()
    }

    fn comparisons(&self) -> impl Iterator<Item = Node<'p>> {
        self.branches.iter().flat_map(|it| &it.comparisons).copied()
    }

    /// `==` is `===` only between two strings or two numbers.
    fn require_strict(&self, mover: &Mover<'_, 'p>) -> Result<(), Refusal> {
        let is_loose = |it: &Node<'p>| {
            let are_all = |test: fn(&_, Node<'p>) -> bool| it.children().all(|it| test(mover.types, it));
            it.kind().as_binary_expression().is_some_and(|it| it.operator == BinaryOperator::Equality)
                && !are_all(typed::is_number)
                && !are_all(typed::is_string)
        };
        self.comparisons().find(is_loose).map_or(Ok(()), |it| {
            Err(refusal(
                Code::NotApplicable,
                it,
                "may convert its operands, and a `switch` compares strictly; use `===` first",
            ))
        })
    }

    fn require_same_narrowing(&self, mover: &Mover<'_, 'p>) -> Result<(), Refusal> {
        let types = mover.types;
        let subject = self.subject.bare();
        if subject.callee().is_some() && callees::may_give(types, subject, Verdict::Predicate) {
            let problem = "narrows a type in an `if`, but not in a `switch`; keep the `if`s";
            return Err(refusal(Code::NotApplicable, self.subject, problem));
        }
        let mut values = self.comparisons().filter_map(|it| other_side(it, self.subject));
        let Some(absence) = values.find(|it| it.is_nullish()) else { return Ok(()) };
        let problem = if subject.kind().as_chain_expression().is_some() {
            "tells after `===` that the object of `?.` is there, but not after a `case`; keep the `if`s"
        } else if types.alternatives(types.of_node(self.subject)).into_iter().any(|it| types.is_generic(it)) {
            "is taken out of a type parameter by `===`, but not by a `case`; keep the `if`s"
        } else {
            return Ok(());
        };
        Err(refusal(Code::NotApplicable, absence, problem))
    }

    fn require_repeatable(&self, mover: &Mover<'_, 'p>) -> Result<(), Refusal> {
        let subject = mover.effects.of(self.subject);
        if !subject.writes().is_empty() && self.comparisons().count() > 1 {
            let problem = "may have an effect, and a `switch` would evaluate it only once; put it into a variable first";
            refusal(Code::RepeatedEffect, self.subject, problem).unless_accepted()?;
        }
        let mut values = self.comparisons().filter_map(|it| other_side(it, self.subject));
        values.find(|it| mover.effects.of(*it).changes(&subject, &mover.effects).is_some()).map_or(
            Ok(()),
            |it| {
                refusal(
                    Code::EvaluationOrder,
                    it,
                    "may change the value that later tests read; keep the `if`s",
                )
                .unless_accepted()
            },
        )
    }

    /// A plain `break` would leave only the new `switch`.
    fn label_breaks(&self, patch: &mut Patch<'p>) {
        let is_plain = |it: &Node<'p>| jumps::kind_of(*it) == Some(Jump::Break) && it.operand().is_none();
        let breaks: Vec<_> =
            self.statements.iter().flat_map(|it| jumps::leaving(*it)).filter(is_plain).collect();
        let Some(target) = breaks.first().map(|it| jumps::target(*it)) else { return };
        let label = target.parent().kind().as_labeled_statement().map_or_else(
            || {
                let label = names::unused_name(
                    if target.is_loop() { "loop" } else { "outer" },
                    target.frame().text(),
                );
                patch.write_text(TextRange::empty(target.start()), format!("{label}: "));
                label
            },
            |it| it.label.name.to_string(),
        );
        for statement in breaks {
            patch.write_text(TextRange::at(statement.start(), 5.into()), format!("break {label}"));
        }
    }

    fn write(&self, mover: &Mover<'_, 'p>, patch: &mut Patch<'p>) {
        let (module, range) = (self.subject.module, self.range());
        let (mut clauses, mut done) = (mover.lines(module), range.start());
        let branches = self.branches.iter().map(|it| (Some(it), it.body));
        for (branch, body) in branches.chain(self.otherwise.map(|it| (None, it))) {
            let values: Vec<_> = branch
                .iter()
                .flat_map(|it| &it.comparisons)
                .filter_map(|it| other_side(*it, self.subject))
                .collect();
            let is_kept = |comment: TextRange| {
                values.iter().chain([&self.subject]).any(|it| it.range().contains_range(comment))
            };
            let comments = module.comments().iter().map(|it| it.span.range());
            comments
                .filter(|it| TextRange::new(done, body.start()).contains_range(*it) && !is_kept(*it))
                .for_each(|it| clauses.push(patch.code(it)));
            let labels =
                values.iter().map(|it| Snippet::from("case ").then(patch.phrase(*it).item()).then(":"));
            let labels = if branch.is_some() { Snippet::join(labels, "\n") } else { "default:".into() };
            clauses.push(labels.then(self.clause(mover, patch, body, branch.is_some())));
            done = body.end();
        }
        let mut lines = mover.lines(module);
        lines.push(
            Snippet::from("switch (").then(patch.phrase(self.subject).code).then(") ").then(clauses.block()),
        );
        match self.statements[..] {
            [first, .., last] => room::replace_run(patch, first, last, lines),
            [only] => Room { anchor: only }.replace(patch, lines),
            [] => {}
        }
    }

    /// What follows the labels.
    fn clause(&self, mover: &Mover<'_, 'p>, patch: &Patch<'p>, body: Node<'p>, must_end: bool) -> Snippet {
        let (source, mut lines): (_, Lines<'p>) = (&body.module.source, mover.lines(body.module));
        let is_block = matches!(body.kind(), AstKind::BlockStatement(_));
        let inside = if is_block {
            source.trimmed(body.range().add_start(1.into()).sub_end(1.into()))
        } else {
            extent(body)
        };
        let first = body.statements().first().copied().unwrap_or(body);
        let model = if source.opens_line(inside.start()) || !source.opens_line(first.start()) {
            inside.start()
        } else {
            first.start()
        };
        let own_margin = source.indentation(inside.start());
        let code = patch.code(inside);
        lines.push(if model == inside.start() {
            code
        } else {
            code.reindented("", own_margin).reindented(source.indentation(model), "")
        });
        let last = body.statements().pop().unwrap_or(body);
        let fails = last
            .operand()
            .filter(|_| last.kind().as_expression_statement().is_some())
            .is_some_and(|it| callees::never_returns(mover.types, it));
        if (must_end || lines.is_empty()) && !jumps::never_ends(body) && !fails {
            lines.statement("break");
        }
        if body.statements().iter().any(|it| it.kind().is_declaration()) {
            Snippet::from(" ").then(lines.block())
        } else {
            let indent = lines.habits.indent;
            Snippet::from("\n").then(lines.code()).reindented("", indent)
        }
    }
}

/// The comparisons of `a === 1 || a === 2`.
fn comparisons(test: Node<'_>) -> Option<Vec<Node<'_>>> {
    let test = test.bare();
    match test.kind() {
        AstKind::LogicalExpression(it) if it.operator.is_or() => {
            Some([comparisons(test.of(&it.left))?, comparisons(test.of(&it.right))?].concat())
        }
        AstKind::BinaryExpression(it)
            if matches!(it.operator, BinaryOperator::Equality | BinaryOperator::StrictEquality) =>
        {
            Some(vec![test])
        }
        _ => None,
    }
}

fn other_side<'p>(comparison: Node<'p>, subject: Node<'p>) -> Option<Node<'p>> {
    let sides: Vec<_> = comparison.children().map(Node::bare).collect();
    let index = sides.iter().position(|it| it.is_same_code(subject))?;
    sides.get(1 - index).copied()
}
