//! What Python evaluates before a node, in its real order, and what decides whether the node runs at all.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};

pub(crate) use crate::analysis::evaluation::GuardKind;
use crate::python::syntax::nodes;
use crate::text::{Ranged, TextRange};

/// The way from the start of an outer node to an inner one.
#[derive(Default)]
pub(crate) struct LeadUp<'a> {
    /// In the order of evaluation.
    pub(crate) earlier: Vec<Earlier<'a>>,
    /// Outermost first.
    pub(crate) guards: Vec<Guard<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Earlier<'a> {
    /// Its value waits to be used, so a variable could stand for it.
    Operand(&'a Expr),
    /// An operand that waits to be called.
    Callee(&'a Expr),
    /// It is evaluated and its elements are taken.
    Unpacked(&'a Expr),
    /// A statement that has run to its end: a branch of it that jumps was not taken.
    Passed(&'a Stmt),
    /// Any part of it may have run.
    Ran(AnyNodeRef<'a>),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Guard<'a> {
    pub(crate) kind: GuardKind,
    /// The `if`, `and`, loop, lambda or `try`.
    pub(crate) node: AnyNodeRef<'a>,
}

impl Ranged for Earlier<'_> {
    fn range(&self) -> TextRange {
        match self {
            Self::Operand(it) | Self::Callee(it) | Self::Unpacked(it) => it.range(),
            Self::Passed(it) => it.range(),
            Self::Ran(it) => it.range(),
        }
    }
}

impl<'a> LeadUp<'a> {
    /// From the first node of `path` to its last; each node holds the next.
    pub(crate) fn along(path: &[AnyNodeRef<'a>]) -> Self {
        let mut lead = Self::default();
        let Some(goal) = path.last() else { return lead };
        for (depth, pair) in path.windows(2).enumerate() {
            let is_used_up = is_used_up(&path[..depth]);
            let mut step = Step { lead: &mut lead, parent: pair[0], goal: goal.range(), is_used_up };
            step.in_statement();
            step.in_expression();
            step.in_block(pair[1]);
        }
        lead
    }

    /// From the start of the innermost statement of `path`.
    pub(crate) fn in_statement(path: &[AnyNodeRef<'a>]) -> Self {
        Self::along(&path[path.iter().rposition(|node| node.is_statement()).unwrap_or(0)..])
    }

    /// From the start of `statements`, which follow each other, if one of them is on `path`.
    pub(crate) fn in_block(statements: &'a [Stmt], path: &[AnyNodeRef<'a>]) -> Option<Self> {
        let goal = path.last()?.range();
        let index = statements.iter().position(|it| it.range().contains_range(goal))?;
        let depth = path.iter().position(|node| node.ptr_eq((&statements[index]).into()))?;
        let mut lead = Self::along(&path[depth..]);
        lead.earlier.splice(..0, statements[..index].iter().map(Earlier::Passed));
        Some(lead)
    }

    pub(crate) fn guard(&self, kinds: &[GuardKind]) -> Option<&Guard<'a>> {
        self.guards.iter().find(|guard| kinds.contains(&guard.kind))
    }
}

/// One level of the way down to `goal`.
struct Step<'l, 'a> {
    lead: &'l mut LeadUp<'a>,
    parent: AnyNodeRef<'a>,
    goal: TextRange,
    /// If `parent` is a generator or a lambda, it is done with when the call that takes it returns.
    is_used_up: bool,
}

impl<'a> Step<'_, 'a> {
    fn in_statement(&mut self) {
        match self.parent {
            AnyNodeRef::StmtAssign(it) => {
                self.until_goal([operand(&it.value)].into_iter().chain(it.targets.iter().map(ran)));
            }
            AnyNodeRef::StmtAugAssign(it) => self.update(it),
            AnyNodeRef::StmtAnnAssign(it) if self.holds(&*it.annotation) => self.guard(GuardKind::Deferred),
            AnyNodeRef::StmtAnnAssign(it) => self.until_goal(it.value.as_deref().map(operand)),
            AnyNodeRef::StmtDelete(it) => self.until_goal(it.targets.iter().map(ran)),
            AnyNodeRef::StmtRaise(it) => self.until_goal(it.exc.as_deref().map(operand)),
            AnyNodeRef::StmtAssert(it) => self.branches([&*it.test]),
            AnyNodeRef::StmtIf(it) => {
                let later = it.elif_else_clauses.iter().filter_map(|clause| clause.test.as_ref());
                self.branches([&*it.test].into_iter().chain(later));
            }
            AnyNodeRef::StmtMatch(it) => {
                let guards = it.cases.iter().filter_map(|case| case.guard.as_deref());
                self.branches([&*it.subject].into_iter().chain(guards));
                let patterns = it.cases.iter().map(|case| Earlier::Ran((&case.pattern).into()));
                self.before_goal(patterns);
            }
            AnyNodeRef::StmtFor(it) if !self.holds(&*it.iter) => self.repeated(GuardKind::Repeated),
            AnyNodeRef::StmtWhile(_) => self.repeated(GuardKind::Repeated),
            AnyNodeRef::StmtWith(it) if !it.items.first().is_some_and(|it| self.holds(&it.context_expr)) => {
                self.before_goal(it.items.iter().map(ran));
                self.guard(GuardKind::Protected);
            }
            AnyNodeRef::StmtTry(it) => self.attempt(it),
            AnyNodeRef::StmtFunctionDef(it) => {
                let decorators = it.decorator_list.iter().map(|it| &it.expression);
                self.definition(decorators.chain(defaults(&it.parameters)));
            }
            AnyNodeRef::StmtClassDef(it) => {
                let decorators = it.decorator_list.iter().map(|it| &it.expression);
                let keywords = it.keywords().iter().map(|it| &it.value);
                self.definition(decorators.chain(it.bases()).chain(keywords));
            }
            AnyNodeRef::StmtTypeAlias(_) => self.guard(GuardKind::Deferred),
            _ => {}
        }
    }

    fn in_expression(&mut self) {
        match self.parent {
            AnyNodeRef::ExprBoolOp(it) => self.branches(&it.values),
            AnyNodeRef::ExprIf(it) if !self.holds(&*it.test) => {
                self.lead.earlier.push(ran(&*it.test));
                self.guard(GuardKind::Conditional);
            }
            AnyNodeRef::ExprCompare(it) => {
                self.until_goal([&*it.left].into_iter().chain(&it.comparators).map(operand));
                if it.comparators.iter().skip(1).any(|later| self.holds(later)) {
                    self.guard(GuardKind::Conditional);
                }
            }
            AnyNodeRef::ExprBinOp(it) => self.until_goal([operand(&it.left)]),
            AnyNodeRef::ExprSubscript(it) => self.until_goal([operand(&it.value)]),
            AnyNodeRef::ExprSlice(it) => {
                self.before_goal([&it.lower, &it.upper].into_iter().flatten().map(|it| operand(it)));
            }
            // Positional arguments come first, even a `*rest` that is written after a keyword.
            AnyNodeRef::ExprCall(it) => {
                let keywords = it.arguments.keywords.iter().map(|it| entry(it.arg.is_some(), &it.value));
                let arguments = it.arguments.args.iter().map(operand).chain(keywords);
                self.until_goal([Earlier::Callee(&it.func)].into_iter().chain(arguments));
            }
            AnyNodeRef::ExprTuple(ast::ExprTuple { elts, ctx, .. })
            | AnyNodeRef::ExprList(ast::ExprList { elts, ctx, .. }) => {
                self.until_goal(elts.iter().map(|it| if ctx.is_load() { operand(it) } else { ran(it) }));
            }
            AnyNodeRef::ExprSet(it) => self.until_goal(it.elts.iter().map(operand)),
            AnyNodeRef::ExprDict(it) => self.until_goal(
                it.items
                    .iter()
                    .flat_map(|it| it.key.iter().map(operand).chain([entry(it.key.is_some(), &it.value)])),
            ),
            AnyNodeRef::ExprFString(it) => self.fields(it.value.elements()),
            AnyNodeRef::ExprTString(it) => self.fields(it.value.elements()),
            AnyNodeRef::InterpolatedElement(it) => {
                self.until_goal([operand(&it.expression)]);
                self.fields(it.format_spec.iter().flat_map(|spec| spec.elements.iter()));
            }
            AnyNodeRef::ExprLambda(it) if self.is_used_up && self.holds(&*it.body) => {
                self.lead.earlier.push(ran(&*it.body));
                self.guard(GuardKind::Repeated);
            }
            AnyNodeRef::ExprLambda(it) => self.definition(it.parameters.iter().flat_map(|it| defaults(it))),
            AnyNodeRef::ExprListComp(ast::ExprListComp { generators, .. })
            | AnyNodeRef::ExprSetComp(ast::ExprSetComp { generators, .. })
            | AnyNodeRef::ExprDictComp(ast::ExprDictComp { generators, .. }) => {
                self.comprehension(generators, GuardKind::Repeated);
            }
            AnyNodeRef::ExprGenerator(it) if self.is_used_up => {
                self.comprehension(&it.generators, GuardKind::Repeated)
            }
            AnyNodeRef::ExprGenerator(it) => self.comprehension(&it.generators, GuardKind::Deferred),
            _ => {}
        }
    }

    fn in_block(&mut self, child: AnyNodeRef<'a>) {
        let holder =
            nodes::blocks(self.parent).into_iter().find(|it| it.iter().any(|it| child.ptr_eq(it.into())));
        self.until_goal(holder.into_iter().flatten().map(Earlier::Passed));
    }

    /// `target += value` reads the target before it evaluates the value.
    fn update(&mut self, update: &'a ast::StmtAugAssign) {
        if !self.holds(&*update.target) {
            self.lead.earlier.push(Earlier::Ran((&*update.target).into()));
        }
    }

    /// Only the first of `tests` is sure to run.
    fn branches(&mut self, tests: impl IntoIterator<Item = &'a Expr>) {
        let before = self.lead.earlier.len();
        self.before_goal(tests.into_iter().map(ran));
        if self.lead.earlier.len() > before {
            self.guard(GuardKind::Conditional);
        }
    }

    fn attempt(&mut self, attempt: &'a ast::StmtTry) {
        let holds = |block: &[Stmt]| block.iter().any(|it| self.holds(it));
        let (in_body, in_finally) = (holds(&attempt.body), holds(&attempt.finalbody));
        if !in_body {
            self.lead.earlier.extend(attempt.body.iter().map(ran));
            self.guard(GuardKind::Conditional);
        }
        if in_finally {
            self.lead.earlier.extend(attempt.handlers.iter().map(ran).chain(attempt.orelse.iter().map(ran)));
        }
        self.guard(GuardKind::Protected);
    }

    /// Of a function, class or lambda only the `header` is evaluated on the spot.
    fn definition(&mut self, header: impl Iterator<Item = &'a Expr>) {
        let header: Vec<_> = header.collect();
        if header.iter().any(|it| self.holds(*it)) {
            self.until_goal(header.into_iter().map(operand));
        } else {
            self.guard(GuardKind::Deferred);
        }
    }

    fn comprehension(&mut self, generators: &'a [ast::Comprehension], kind: GuardKind) {
        if generators.first().is_some_and(|first| self.holds(&first.iter)) {
            return;
        }
        self.repeated(kind);
        let in_clause = generators.iter().any(|it| self.holds(it));
        let mut filters = generators.iter().flat_map(|it| &it.ifs);
        if filters.any(|filter| !in_clause || filter.end() <= self.goal.start()) {
            self.guard(GuardKind::Conditional);
        }
    }

    fn fields(&mut self, elements: impl Iterator<Item = &'a ast::InterpolatedStringElement>) {
        self.before_goal(elements.filter_map(|it| it.as_interpolation()).map(ran));
    }

    fn repeated(&mut self, kind: GuardKind) {
        self.lead.earlier.push(Earlier::Ran(self.parent));
        self.guard(kind);
    }

    fn guard(&mut self, kind: GuardKind) {
        self.lead.guards.push(Guard { kind, node: self.parent });
    }

    /// Takes `parts`, which are in the order of evaluation, up to the one that holds the goal.
    fn until_goal(&mut self, parts: impl IntoIterator<Item = Earlier<'a>>) {
        let goal = self.goal;
        let holds = |part: &Earlier| part.range().intersect(goal).is_some_and(|it| !it.is_empty());
        self.lead.earlier.extend(parts.into_iter().take_while(|part| !holds(part)));
    }

    /// Takes those of `parts` that are written before the goal.
    fn before_goal(&mut self, parts: impl IntoIterator<Item = Earlier<'a>>) {
        let goal = self.goal;
        self.lead.earlier.extend(parts.into_iter().filter(|part| part.end() <= goal.start()));
    }

    fn holds(&self, node: impl Ranged) -> bool {
        node.range().contains_range(self.goal)
    }
}

/// Whether `path` ends in the arguments of a call that keeps none of them, such as `sum` or `sorted`.
fn is_used_up(path: &[AnyNodeRef<'_>]) -> bool {
    match path {
        [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_)]
        | [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_), AnyNodeRef::Keyword(_)] => {
            nodes::last_name(&call.func).is_some_and(super::library::uses_up)
        }
        _ => false,
    }
}

fn ran<'a>(node: impl Into<AnyNodeRef<'a>>) -> Earlier<'a> {
    Earlier::Ran(node.into())
}

fn operand(expression: &Expr) -> Earlier<'_> {
    match expression {
        Expr::Starred(starred) => Earlier::Unpacked(&starred.value),
        _ => Earlier::Operand(expression),
    }
}

/// The value of `key: value` or `key=value`, or else of `**value`.
fn entry(has_key: bool, value: &Expr) -> Earlier<'_> {
    if has_key { Earlier::Operand(value) } else { Earlier::Unpacked(value) }
}

fn defaults(parameters: &ast::Parameters) -> impl Iterator<Item = &Expr> {
    parameters.iter().filter_map(ast::AnyParameterRef::default)
}
