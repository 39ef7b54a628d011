//! What the conditions on the way to an expression say about it.

use ruff_python_ast::comparable::ComparableExpr;
use ruff_python_ast::{self as ast, AnyNodeRef, BoolOp, CmpOp, Expr, Pattern, Stmt, UnaryOp};

use super::{Type, Types, Value};
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::syntax::nodes;
use crate::text::{Ranged, TextRange};

enum Condition<'p> {
    Is(&'p Expr, bool),
    Matches(&'p Expr, &'p Pattern),
}

impl<'p> Types<'p> {
    pub(super) fn narrowed(&self, module: &'p Module, expression: &'p Expr) -> Type<'p> {
        let wide = self.unnarrowed(module, expression);
        let Some(root) = root_name(expression).and_then(|name| Variable::at(module, name)) else {
            return wide;
        };
        let at = expression.range();
        let path = module.tree().path_to(at);
        let stays_bound = |since: TextRange| {
            let later_loop = path.iter().find(|node| {
                matches!(node, AnyNodeRef::StmtFor(_) | AnyNodeRef::StmtWhile(_))
                    && node.start() > since.end()
            });
            let statement = path.iter().rev().find(|node| matches!(node, AnyNodeRef::StmtAssign(_)));
            let until = later_loop.map_or(statement.map_or(at.start(), Ranged::start), Ranged::end);
            !root.bindings().any(|it| since.end() <= it.start() && it.start() < until)
        };
        let (subject, name) = (expression, module.text(root_name(expression).map_or(at, Ranged::range)));
        path.iter().flat_map(|&node| conditions(node, at)).fold(wide, |known, condition| match condition {
            Condition::Is(test, holds) if module.text(test).contains(name) && stays_bound(test.range()) => {
                self.given(module, subject, known, test, holds)
            }
            Condition::Matches(matched, pattern)
                if is_same(matched, subject) && stays_bound(pattern.range()) =>
            {
                self.matching(module, pattern)
                    .map_or(known.clone(), |classes| self.restricted(&known, &classes))
            }
            _ => known,
        })
    }

    /// What `subject` may be if `test` comes out as `holds`.
    fn given(
        &self,
        module: &'p Module,
        subject: &Expr,
        known: Type<'p>,
        test: &'p Expr,
        holds: bool,
    ) -> Type<'p> {
        let is_subject = |it: &Expr| is_same(it.as_named_expr().map_or(it, |walrus| &walrus.target), subject);
        match test {
            Expr::UnaryOp(not) if not.op == UnaryOp::Not => {
                self.given(module, subject, known, &not.operand, !holds)
            }
            Expr::BoolOp(chain) if (chain.op == BoolOp::And) == holds => {
                chain.values.iter().fold(known, |known, part| self.given(module, subject, known, part, holds))
            }
            Expr::BoolOp(chain) => {
                chain.values.iter().map(|it| self.given(module, subject, known.clone(), it, holds)).collect()
            }
            Expr::Call(call)
                if let [value, classes] = &*call.arguments.args
                    && module.text(&*call.func) == "isinstance"
                    && is_subject(value) =>
            {
                let classes = self.instances_of(module, classes);
                if holds {
                    self.restricted(&known, &classes)
                } else {
                    known.filter(|it| !self.is_surely_one_of(it, &classes))
                }
            }
            Expr::Compare(compare)
                if let ([operator], [class]) = (&*compare.ops, &*compare.comparators)
                    && (holds && matches!(operator, CmpOp::Is | CmpOp::Eq)
                        || !holds && matches!(operator, CmpOp::IsNot | CmpOp::NotEq))
                    && let Expr::Call(call) = &*compare.left
                    && module.text(&*call.func) == "type"
                    && matches!(&*call.arguments.args, [value] if is_subject(value)) =>
            {
                self.restricted(&known, &self.instances_of(module, class))
            }
            _ => known,
        }
    }

    fn matching(&self, module: &'p Module, pattern: &'p Pattern) -> Option<Type<'p>> {
        match pattern {
            Pattern::MatchClass(it) => Some(self.instances_of(module, &it.cls)),
            Pattern::MatchAs(it) => self.matching(module, it.pattern.as_ref()?),
            Pattern::MatchOr(it) => it.patterns.iter().map(|it| self.matching(module, it)).collect(),
            _ => None,
        }
    }

    fn restricted(&self, known: &Type<'p>, classes: &Type<'p>) -> Type<'p> {
        let kept = known.flat_map(|value| match value {
            _ if self.is_surely_one_of(value, classes) || !classes.is_known() => value.clone().into(),
            Value::Instance(..) => {
                classes.filter(|class| self.is_surely_one_of(class, &value.clone().into()))
            }
            Value::None => Type::default(),
            _ => classes.clone(),
        });
        if kept.values().is_empty() { classes.clone() } else { kept }
    }

    fn is_surely_one_of(&self, value: &Value<'p>, classes: &Type<'p>) -> bool {
        let Value::Instance(class, _) = value else { return false };
        classes.values().iter().filter_map(Value::class).any(|other| self.hierarchy(*class).includes(other))
    }
}

/// The tests that the code at `at` is only reached after, each with its outcome.
pub(crate) fn tests_passed(module: &Module, at: TextRange) -> Vec<(&Expr, bool)> {
    let all = module.tree().path_to(at).into_iter().flat_map(|node| conditions(node, at));
    all.filter_map(|it| if let Condition::Is(test, holds) = it { Some((test, holds)) } else { None })
        .collect()
}

fn is_same(a: &Expr, b: &Expr) -> bool {
    ComparableExpr::from(a) == ComparableExpr::from(b)
}

fn root_name(expression: &Expr) -> Option<&ast::ExprName> {
    match expression {
        Expr::Name(name) => Some(name),
        Expr::Attribute(ast::ExprAttribute { value, .. })
        | Expr::Subscript(ast::ExprSubscript { value, .. }) => root_name(value),
        _ => None,
    }
}

/// What `node` has tested by the time that the code at `at`, inside it, runs.
fn conditions(node: AnyNodeRef<'_>, at: TextRange) -> Vec<Condition<'_>> {
    let is_past = |test: &Expr| test.end() <= at.start();
    let holds = |block: &[Stmt]| block.iter().any(|statement| statement.range().contains_range(at));
    let filters =
        |generators: &'_ [ast::Comprehension]| generators.first().is_some_and(|it| at.end() <= it.start());
    let mut found = Vec::new();
    match node {
        AnyNodeRef::StmtIf(branch) => {
            let clauses =
                branch.elif_else_clauses.iter().filter_map(|it| Some((it.test.as_ref()?, &it.body)));
            let tests =
                [(&*branch.test, &branch.body)].into_iter().chain(clauses).filter(|(test, _)| is_past(test));
            found.extend(tests.map(|(test, body)| Condition::Is(test, holds(body))));
        }
        AnyNodeRef::StmtWhile(each) if holds(&each.body) => found.push(Condition::Is(&each.test, true)),
        AnyNodeRef::StmtMatch(it) => {
            let case = it
                .cases
                .iter()
                .find(|case| case.range.contains_range(at) && case.pattern.end() <= at.start());
            found.extend(case.map(|case| Condition::Matches(&it.subject, &case.pattern)));
        }
        AnyNodeRef::ExprIf(choice) if !choice.test.range().contains_range(at) => {
            found.push(Condition::Is(&choice.test, choice.body.range().contains_range(at)));
        }
        AnyNodeRef::ExprBoolOp(chain) => {
            found.extend(
                chain
                    .values
                    .iter()
                    .filter(|it| is_past(it))
                    .map(|it| Condition::Is(it, chain.op == BoolOp::And)),
            );
        }
        AnyNodeRef::ExprListComp(ast::ExprListComp { generators, .. })
        | AnyNodeRef::ExprSetComp(ast::ExprSetComp { generators, .. })
        | AnyNodeRef::ExprDictComp(ast::ExprDictComp { generators, .. })
        | AnyNodeRef::ExprGenerator(ast::ExprGenerator { generators, .. }) => {
            let tests =
                generators.iter().flat_map(|it| &it.ifs).filter(|test| filters(generators) || is_past(test));
            found.extend(tests.map(|test| Condition::Is(test, true)));
        }
        _ => {}
    }
    let block = nodes::blocks(node).into_iter().find(|block| holds(block)).unwrap_or_default();
    for statement in block.iter().take_while(|statement| statement.end() <= at.start()) {
        match statement {
            Stmt::Assert(it) => found.push(Condition::Is(&it.test, true)),
            Stmt::If(guard) if guard.body.last().is_some_and(leaves) => {
                found.push(Condition::Is(&guard.test, false))
            }
            _ => {}
        }
    }
    found
}

fn leaves(statement: &Stmt) -> bool {
    matches!(statement, Stmt::Return(_) | Stmt::Raise(_) | Stmt::Continue(_) | Stmt::Break(_))
}
