//! The paths through expressions, in the order of evaluation, and what closures do to outer variables.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, AnyNodeRef, BoolOp, Expr, ExprContext, UnaryOp};

use super::{Builder, known};
use crate::analysis::flow::{Event, NodeId};
use crate::python::scopes::{Occurrence, Role, ScopeId, ScopeKind};
use crate::python::syntax::nodes;
use crate::text::{Ranged, TextRange};

impl Builder<'_, '_> {
    pub(super) fn expressions<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Expr>) {
        expressions.into_iter().for_each(|expression| self.expression(expression));
    }

    /// Also the target of an assignment or a deletion.
    pub(super) fn expression(&mut self, expression: &Expr) {
        match expression {
            Expr::Name(name) => self.name(name),
            Expr::Named(walrus) => self.expressions([&*walrus.value, &*walrus.target]),
            Expr::BoolOp(_) => {
                let falsy = self.condition(expression);
                self.open.extend(falsy);
            }
            Expr::If(choice) => {
                let otherwise = self.condition(&choice.test);
                self.expression(&choice.body);
                let chosen = std::mem::replace(&mut self.open, otherwise);
                self.expression(&choice.orelse);
                self.open.extend(chosen);
            }
            Expr::Compare(chain) => self.comparison(chain),
            Expr::Tuple(ast::ExprTuple { elts, ctx, .. }) | Expr::List(ast::ExprList { elts, ctx, .. }) => {
                self.emit(expression, if ctx.is_store() { Event::Operation } else { Event::Pass });
                self.expressions(elts);
            }
            Expr::Starred(starred) if starred.ctx.is_store() => self.expression(&starred.value),
            Expr::Lambda(lambda) => {
                let parameters = lambda.parameters.iter().flat_map(|it| it.iter());
                self.emit(lambda, Event::Pass);
                self.expressions(parameters.filter_map(ast::AnyParameterRef::default));
                self.note_consumed_within(expression);
                self.closure(lambda.body.range());
            }
            Expr::Generator(generator) => self.generator(expression, generator),
            Expr::ListComp(it) => self.comprehension(it.range, &it.generators, &[&it.elt]),
            Expr::SetComp(it) => self.comprehension(it.range, &it.generators, &[&it.elt]),
            Expr::DictComp(it) => {
                let results: Vec<_> = it.key.as_deref().into_iter().chain([&*it.value]).collect();
                self.comprehension(it.range, &it.generators, &results);
            }
            Expr::Call(call) => self.call(call),
            Expr::Await(_) | Expr::Yield(_) | Expr::YieldFrom(_) => {
                visitor::walk_expr(self, expression);
                self.emit(expression, Event::Call);
            }
            _ => {
                visitor::walk_expr(self, expression);
                self.emit(
                    expression,
                    if expression.is_literal_expr() { Event::Pass } else { Event::Operation },
                );
            }
        }
    }

    /// Leaves the paths on which `test` is true open, and returns those on which it is false.
    pub(super) fn condition(&mut self, test: &Expr) -> Vec<NodeId> {
        match test {
            Expr::BoolOp(chain) => {
                let mut decided = Vec::new();
                for operand in &chain.values {
                    let mut falsy = self.condition(operand);
                    if chain.op == BoolOp::Or {
                        std::mem::swap(&mut falsy, &mut self.open);
                    }
                    decided.extend(falsy);
                }
                if chain.op == BoolOp::Or { std::mem::replace(&mut self.open, decided) } else { decided }
            }
            Expr::UnaryOp(negation) if negation.op == UnaryOp::Not => {
                let falsy = self.condition(&negation.operand);
                std::mem::replace(&mut self.open, falsy)
            }
            _ => {
                self.expression(test);
                let is_true = ast::helpers::is_const_true(test) || nodes::is_nonzero_number(test);
                if is_true { Vec::new() } else { vec![self.emit(test, Event::Operation)] }
            }
        }
    }

    /// The loops of a comprehension, whose first iterable has been evaluated.
    pub(super) fn clauses(&mut self, whole: TextRange, clauses: &[ast::Comprehension], results: &[&Expr]) {
        let Some((clause, inner)) = clauses.split_first() else {
            return self.expressions(results.iter().copied());
        };
        let head = self.emit(whole, Event::Call);
        self.expression(&clause.target);
        let skipped: Vec<_> = clause.ifs.iter().flat_map(|test| self.condition(test)).collect();
        self.expressions(inner.first().map(|next| &next.iter));
        self.clauses(whole, inner, results);
        self.open.extend(skipped);
        self.go_to(head);
        self.open.push(head);
    }

    /// Notes what the code at `range` does to outer variables, without following its paths. It is the body
    /// of a closure or a class, or an annotation.
    pub(super) fn closure(&mut self, range: TextRange) {
        let scopes = &self.module.scopes;
        for name in scopes.occurrences_in(range) {
            let owner = scopes.symbol(name.symbol).scope;
            let mut between = scopes.ancestors(name.scope).take_while(|&scope| scope != self.scope);
            if between.any(|scope| scope == owner && !self.runs_in_line(scope, range)) {
                continue;
            }
            let writes = name.role.binds() || name.role == Role::Delete;
            if !self.runs_at_once(name) {
                self.emit_name(name, if writes { Event::CaptureWrite } else { Event::Capture });
                continue;
            }
            self.emit_name(name, Event::Read);
            if writes {
                self.optionally(|this| this.emit_name(name, Event::Write));
            }
        }
    }

    /// Whether `scope` is a comprehension of this very body, around the code at `range`.
    fn runs_in_line(&self, scope: ScopeId, range: TextRange) -> bool {
        let scopes = &self.module.scopes;
        super::frame(scopes, scope) == self.scope && scopes.scope(scope).range.contains_range(range)
    }

    fn runs_at_once(&self, name: &Occurrence) -> bool {
        let scopes = &self.module.scopes;
        let between = scopes.ancestors(name.scope).take_while(|&scope| scope != self.scope);
        between.map(|scope| scopes.scope(scope)).all(|scope| match scope.kind {
            ScopeKind::Function => false,
            ScopeKind::Lambda | ScopeKind::Generator => self.consumed.contains(&scope.range),
            _ => true,
        })
    }

    fn name(&mut self, name: &ast::ExprName) {
        self.emit_name(name, if name.ctx == ExprContext::Store { Event::Write } else { Event::Read });
        if name.ctx == ExprContext::Del {
            self.emit_name(name, Event::Unbind);
        }
    }

    fn comparison(&mut self, chain: &ast::ExprCompare) {
        self.expression(&chain.left);
        let mut decided = Vec::new();
        for operand in &chain.comparators {
            self.expression(operand);
            decided.push(self.emit(chain, Event::Operation));
        }
        self.open = decided;
    }

    fn call(&mut self, call: &ast::ExprCall) {
        self.consumed.extend(known::consumed_closures(self.program, self.module, call));
        self.expression(&call.func);
        self.expressions(
            call.arguments.args.iter().chain(call.arguments.keywords.iter().map(|it| &it.value)),
        );
        for (variable, at) in known::queried_variables(self.module, call.arguments.range()) {
            self.emit(at, Event::Read(variable));
        }
        if known::reads_variables_by_name(self.program, self.module, call) {
            self.emit(call, Event::ReadAll);
        }
        self.emit(call, Event::Call);
    }

    fn comprehension(&mut self, whole: TextRange, clauses: &[ast::Comprehension], results: &[&Expr]) {
        self.expressions(clauses.first().map(|first| &first.iter));
        self.clauses(whole, clauses, results);
    }

    fn generator(&mut self, whole: &Expr, generator: &ast::ExprGenerator) {
        let Some(first) = generator.generators.first() else { return };
        self.expression(&first.iter);
        self.emit(whole, Event::Operation);
        self.note_consumed_within(whole);
        self.closure(generator.elt.range());
        self.closure(first.target.range());
        self.closure(TextRange::new(first.iter.end(), whole.end()));
    }

    fn note_consumed_within(&mut self, closure: &Expr) {
        nodes::walk(closure, &mut |node| {
            if let AnyNodeRef::ExprCall(call) = node {
                self.consumed.extend(known::consumed_closures(self.program, self.module, call));
            }
            true
        });
    }
}

/// Lets the tree's own walk list the operands of the plain expressions.
impl Visitor<'_> for Builder<'_, '_> {
    fn visit_expr(&mut self, expression: &Expr) {
        self.expression(expression);
    }
}
